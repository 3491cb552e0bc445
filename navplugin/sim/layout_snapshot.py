"""Remembers a layout as it was at one moment, so that a saved game can hold a view of that moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from navplugin._kernels import Polygon
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Door, Fields, Module, Obstacle, Part, Switched, age_of, changed
from navplugin.layout.store import PartStore, Watcher
from navplugin.sim.soundness import UNSAVED


@dataclass(eq=False, repr=False)
class LayoutSnapshot(Watcher):
    """A copy of each part that has since been changed or removed. It watches for as long as it is kept."""

    parts: Sequence[Part] | None = None  # listed only for a saved game, since that takes longer on a larger level
    formers: dict[Part, Part] = field(default_factory=dict)
    next_age: int = field(default=0, metadata=UNSAVED)  # that of the first part to be added since

    @classmethod
    def from_now(cls, store: PartStore) -> "LayoutSnapshot":
        """Start to watch a layout."""
        store.watchers.add(made := cls(next_age=store.next_age))
        return made

    def listed(self, store: PartStore) -> "LayoutSnapshot":
        """Return it with its `parts`, oldest first and without modules."""
        known = (part for part in {*store.parts.values(), *self.formers} if not isinstance(part, Module))
        older = (part for part in known if age_of(part) < self.next_age)
        return LayoutSnapshot(sorted(older, key=age_of) if self.parts is None else self.parts, self.formers)

    def part_changed(self, part: Part, was: Bounds | None, now: Bounds | None, former: Fields, is_local: bool) -> None:
        """Note that a part has been added, changed or removed."""
        if was and part not in self.formers:
            self.formers[part] = changed(part, former)

    def obstacle_moving(self, obstacle: Obstacle, polygon: Polygon, z: float, height: float) -> None:
        """Note that an obstacle is about to move."""
        if obstacle not in self.formers:
            self.formers[obstacle] = changed(obstacle, {})

    def part_switched(self, part: Switched, is_on: bool) -> None:
        """Note that a door was opened or shut, or a link enabled or disabled."""
        if part not in self.formers:
            self.formers[part] = changed(part, {"is_open" if isinstance(part, Door) else "is_enabled": not is_on})
