"""What a world's queries return."""

from dataclasses import dataclass

from navplugin._kernels import Earshot, GridView
from navplugin.errors import Xyz, check_thread
from navplugin.layout.parts import Door, Obstacle
from navplugin.sim.places import PlaceLike, point_of
from navplugin.world.handles import Handle, Resolver


@dataclass(frozen=True)
class Hit:
    """Where a ray was stopped.

    Attributes:
        point: On the floor. For a ray with a radius, this is the middle of its disc.
        normal: A unit vector out of what stopped it: level for a wall, and up or down for another deck.
        distance: From the start, seen from above.
        part: The door or the obstacle, or None for anything else.
    """

    point: Xyz
    normal: Xyz
    distance: float
    part: Door | Obstacle | None


class Noise:
    """How loud a noise is everywhere, with the layout as it was when the noise was made."""

    def __init__(self, earshot: Earshot, view: GridView, source: Xyz, carry: float, resolver: Resolver) -> None:
        self._resolver = resolver
        self._earshot, self._view, self._source, self._carry = earshot, view, source, carry

    @property
    def source(self) -> Xyz:
        """Where it was made."""
        return self._source

    def loudness_at(self, listener: PlaceLike | Handle) -> float:
        """Return from 1 at the source to 0 where it is not heard, for a place, an agent or a body."""
        resolver = self._resolver
        check_thread("a noise", resolver.thread)
        if isinstance(listener, Handle):
            where = resolver.position_of(listener)
        else:
            given = resolver.in_layout(listener)
            where = point_of("the listener", given, resolver.sim.layout, self._view, 0.0, self._source[2])
        return max(0.0, 1 - self._earshot.distance_to(where) / self._carry)

    def __repr__(self) -> str:
        """Show the source and the carry."""
        return f"<Noise at {self._source}, carrying {self._carry:g}>"
