"""What a world's queries return."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from navplugin._kernels import Earshot, GridView, nearest_height
from navplugin.errors import PointLike, Xyz, check_thread, point
from navplugin.layout.parts import Door, Obstacle
from navplugin.world.agents import Agent
from navplugin.world.handles import Body

if TYPE_CHECKING:
    from navplugin.world.queries import Whereabouts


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

    def __init__(
        self, earshot: Earshot, view: GridView, source: Xyz, carry: float, in_layout: Callable[[Any], PointLike]
    ) -> None:
        self._in_layout = in_layout
        self._earshot, self._view, self._source, self._carry = earshot, view, source, carry
        self._thread = threading.get_ident()

    @property
    def source(self) -> Xyz:
        """Where it was made."""
        return self._source

    def loudness_at(self, listener: "Whereabouts") -> float:
        """Return from 1 at the source to 0 where it is not heard, for a point, an agent or a body."""
        check_thread("a noise", self._thread)
        if isinstance(listener, Agent | Body):
            where = listener.position
        else:
            given = self._in_layout(listener)
            where = point("the listener", given, self._source[2])
            where = where if len(given) == 3 else (*where[:2], nearest_height(self._view, where, 0.0))
        return max(0.0, 1 - self._earshot.distance_to(where) / self._carry)

    def __repr__(self) -> str:
        """Show the source and the carry."""
        return f"<Noise at {self._source}, carrying {self._carry:g}>"
