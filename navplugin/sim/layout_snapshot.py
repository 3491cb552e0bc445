"""Remembers a layout as it was at one moment, so that a saved game can hold a view of that moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Door, Fields, Part, Switched, changed
from navplugin.layout.store import PartStore, Watcher


@dataclass(eq=False)
class LayoutSnapshot(Watcher):
    """A layout's parts, and a copy of each that has been changed since. It watches for as long as it is kept."""

    parts: Sequence[Part]
    formers: dict[Part, Part] = field(default_factory=dict)

    @classmethod
    def from_now(cls, store: PartStore) -> "LayoutSnapshot":
        """Start to watch a layout."""
        store.watchers.add(made := cls(store.listed()))
        return made

    def part_changed(self, part: Part, was: Bounds | None, now: Bounds | None, former: Fields, is_local: bool) -> None:
        """Note that a part has been added, changed or removed."""
        if was and part not in self.formers:
            self.formers[part] = changed(part, former)

    def part_switched(self, part: Switched, is_on: bool) -> None:
        """Note that a door was opened or shut, or a link enabled or disabled."""
        if part not in self.formers:
            self.formers[part] = changed(part, {"is_open" if isinstance(part, Door) else "is_enabled": not is_on})
