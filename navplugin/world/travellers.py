"""What routing knows about each agent."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from navplugin._kernels import GridView
from navplugin.errors import Xyz
from navplugin.grid.live import QueryFilter
from navplugin.layout.moving_floors import FloorMove
from navplugin.search.queue import Request
from navplugin.world.journeys import Stage
from navplugin.world.places import Goal

FREE_DETOURS = 6  # that an agent may take in a row without getting nearer
DETOUR_PAUSE = 2.0  # seconds before the next; it doubles, since each renews hope and patience must run out in the end
MOST_VAIN_DETOURS = 40  # by then the pause is centuries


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
    query_filter: QueryFilter
    target: int | None = None  # the row that it chases
    destination: Goal | None = None  # of a `go_to`
    patience: float = math.inf
    onward: Sequence[Stage] = ()  # from the link at which its route ends
    is_riding: bool = False
    rides: list[tuple[FloorMove, bool]] = field(default_factory=list)  # since its request, and whether it was aboard
    searched_goal: Xyz | None = None  # that its route was found for
    opened_view: GridView | None = None  # in which a way may have opened, and which it has yet to search
    request: Request | None = None
    need: Need = Need.ROUTE  # that the request is for
    worth: float = 0.0  # how much longer a detour may be
    due: float = 0.0  # when the answer may be taken
    restarts: int = 0  # requests withdrawn since the last answer
    shortcuts: int = 0
    shortcuts_from: float = 0.0
    least_cost: float = math.inf  # of what was left of its way, whenever it took a detour
    vain_detours: int = 0  # taken since that last fell
    detours_from: float = 0.0

    @property
    def goal(self) -> Xyz | None:
        """The point of its destination."""
        return self.destination.point if self.destination else None

    def next_try(self, need: Need) -> float:
        """Return the time from which it may look for a detour, or for a shortcut."""
        return self.detours_from if need == Need.DETOUR else self.shortcuts_from

    def forget_detours(self) -> None:
        """Start counting afresh, on a way that owes nothing to the last."""
        self.least_cost, self.vain_detours, self.detours_from = math.inf, 0, 0.0

    def note_detour(self, cost_left: float, now: float) -> None:
        """Count a detour, and put off the next if they are leading nowhere and its order is to end."""
        if cost_left < self.least_cost - self.radius:
            self.least_cost, self.vain_detours = cost_left, 0
        elif self.patience < math.inf:
            self.vain_detours = min(self.vain_detours + 1, MOST_VAIN_DETOURS)
            if self.vain_detours >= FREE_DETOURS:
                self.detours_from = now + DETOUR_PAUSE * 2 ** (self.vain_detours - FREE_DETOURS)
