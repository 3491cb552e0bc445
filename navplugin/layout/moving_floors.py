"""Moving floors: a move of some floors, and who and what goes along."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from navplugin.errors import Xyz
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Flooring, bears, bounds_of

JOIN_CELLS = 3  # a part may open or close the walls of a floor that is this near to it: a door's seam is the widest


@dataclass(eq=False, repr=False)
class FloorContact:
    """The floors that something has been on, which settles the one that carries it where they overlap."""

    carrier: Collection[Flooring] = field(default=())  # that it last moved with
    passed_by: Collection[Flooring] = field(default=())  # that have slid under it while it stood on another


@dataclass(eq=False, repr=False)
class FloorMove:
    """Floors that have moved, each with a copy of how it was before; and how they moved.

    Attributes:
        joins: The bounds of the parts beside them, before or after, that have stayed behind.
    """

    floors: Mapping[Flooring, Flooring]
    motion: Motion
    headroom: float
    joins: Sequence[Bounds] = ()

    @cached_property
    def stops(self) -> list[Bounds]:
        """Where the floors were, and where they went unless that is the same seen from above."""
        bounds, (x, y, _, turn) = Bounds.of_all(map(bounds_of, self.floors.values())), self.motion
        return [bounds, self.motion.of_bounds(bounds)] if x or y or turn else [bounds]

    def carries(self, p: Xyz) -> bool:
        """Say whether a point was on the floors."""
        for floor in self.floors.values() if self.stops[0].holds(p) else ():
            if bounds_of(floor).holds(p) and bears(floor, p, self.headroom):
                return True
        return False

    def of_point(self, p: Xyz) -> Xyz:
        """Return where a point is now, if it went along with any floor that it was on."""
        return self.motion.of_point(p) if self.carries(p) else p

    def takes(self, contact: FloorContact, p: Xyz, under: Collection[Flooring]) -> bool:
        """Decide whether something at a point goes along, given the floors that are under that point now."""
        others = [floor for floor in under if floor not in self.floors]
        is_anothers = others and (
            any(floor in contact.carrier for floor in others) or not self.floors.keys().isdisjoint(contact.passed_by)
        )
        if self.carries(p) and not is_anothers:
            contact.carrier, contact.passed_by = self.floors.keys(), ()
            return True
        if self.carries(self.motion.undone().of_point(p)):
            contact.passed_by = self.floors.keys()
        return False
