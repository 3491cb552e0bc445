"""What routing knows about each agent."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from navplugin._kernels import GridView
from navplugin.errors import Xyz
from navplugin.grid.live import Access
from navplugin.layout.rides import Ride
from navplugin.search.queue import Request
from navplugin.world.journeys import Stage
from navplugin.world.places import Goal


class Need(enum.IntEnum):
    """Why an agent wants a search. The greater need wins."""

    SHORTCUT = 1
    DETOUR = 2
    ROUTE = 3


@dataclass(eq=False)
class Traveller:
    """What routing knows about one agent."""

    row: int
    radius: float
    speed: float
    access: Access
    target: int | None = None  # the row that it chases
    destination: Goal | None = None  # of a `go_to`
    patience: float = math.inf
    onward: Sequence[Stage] = ()  # from the link at which its route ends
    is_riding: bool = False
    rides: list[tuple[Ride, bool]] = field(default_factory=list)  # since its request, and whether it was aboard
    searched_goal: Xyz | None = None  # that its route was found for
    opened_view: GridView | None = None  # in which a way may have opened, and which it has yet to search
    request: Request | None = None
    need: Need = Need.ROUTE  # that the request is for
    worth: float = 0.0  # how much longer a detour may be
    due: float = 0.0  # when the answer may be taken
    restarts: int = 0  # requests withdrawn since the last answer
    shortcuts: int = 0
    shortcuts_from: float = 0.0

    @property
    def goal(self) -> Xyz | None:
        """The point of its destination."""
        return self.destination.point if self.destination else None
