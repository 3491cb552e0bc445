"""What is known of each agent and body, beyond its row in the crowd. These are plain data, and are saved whole."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from navplugin._kernels import GridView, dist
from navplugin.errors import Xyz, number, positive, time_limit
from navplugin.grid.live import QueryFilter, checked_filter
from navplugin.layout.moving_floors import FloorContact, FloorMove
from navplugin.layout.parts import Door, Lift, Link, Room
from navplugin.search.queue import Request
from navplugin.sim.outcomes import Order, OrderKind
from navplugin.sim.places import Anchor, Goal
from navplugin.sim.soundness import UNSAVED, require
from navplugin.sim.stages import Stage
from navplugin.sim.transits import Transit

FREE_DETOURS = 6  # that an agent may take in a row without getting nearer
DETOUR_PAUSE = 2.0  # seconds before the next; it doubles, since each renews patience, which must run out in the end
MOST_VAIN_DETOURS = 40  # by then the pause is centuries
MOST_SHORTCUTS = 3  # that count towards the pause before the next


class Need(enum.IntEnum):
    """Why an agent wants a search. The greater need wins."""

    QUICKER = 0  # in traffic
    SHORTCUT = 1
    DETOUR = 2
    ROUTE = 3


class NodeOptions(NamedTuple):
    """How a game's node sits on an agent or a body. The simulation only keeps this, for its saves."""

    forward: str | None = None
    turns: bool = True
    origin_height: float = 0
    tilts: bool = False


class Pursuit(NamedTuple):
    """How an agent goes after its target."""

    kind: OrderKind
    distance: float  # a chase's is from rim to rim, and a follower's from centre to centre
    offset: tuple[float, float] | None = None
    flanks: bool = False


@dataclass(eq=False, repr=False)
class Pause:
    """An agent's pause, with what it needs to take up a plain `go_to` again."""

    since: int  # a tick
    goal: Anchor | None = None
    patience: float = 0.0  # seconds


@dataclass(eq=False, repr=False, kw_only=True)
class Record:
    """A body; or what an agent has in common with one. With no radius, it is only a point to chase or face."""

    radius: float
    row: int = -1  # until it is given one, and again once it is removed
    id: int = 0
    chasers: "dict[AgentRecord, None]" = field(default_factory=dict)  # and those who flee from it
    watchers: "dict[AgentRecord, None]" = field(default_factory=dict)  # who face it
    holds_place_of: "AgentRecord | None" = None  # who is on a link, while it keeps others off that link's end
    node_options: NodeOptions | None = field(default=None, metadata=UNSAVED)  # the lasting state has these
    handle: Any = field(default=None, metadata=UNSAVED)  # what the game knows it by
    binding: Any = field(default=None, metadata=UNSAVED)  # to the engine's node


@dataclass(eq=False, repr=False, kw_only=True)
class AgentRecord(Record):
    """An agent."""

    speed: float
    team: str
    priority: float
    mass: float
    acceleration: float
    turn_rate: float  # radians a second
    query_filter: QueryFilter

    order: Order | None = None
    target: Record | None = None
    pursuit: Pursuit | None = None  # of that
    faced: Record | Anchor | None = None
    pause: Pause | None = None

    transit: Transit | None = None  # of a link, while it is on one
    last_room: Room | None = None  # that events have reported it in
    contact: FloorContact = field(default_factory=FloorContact)
    goal_contact: FloorContact = field(default_factory=FloorContact)

    # The rest is the router's.
    chased_row: int | None = None  # it is routed after this,
    destination: Goal | None = None  # or else to this
    patience: float = math.inf
    onward: Sequence[Stage] = ()  # from the link at which its route ends
    floor_moves: tuple[tuple[FloorMove, bool, bool], ...] = ()  # since its request; whether it went, and its goal
    searched_goal: Xyz | None = None  # that its route was found for
    opened_view: GridView | None = None  # in which a way may have opened, and which it has yet to search
    shut_meanwhile: Sequence[Door | Link | Lift] = ()  # since it has had no route: they may be opened again
    counts_on_link: bool = False  # its route was found with a link that was disabled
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
    shunned: Sequence[Xyz] = ()  # the landings that its next detour must keep off

    @property
    def goal(self) -> Xyz | None:
        """The point of its destination."""
        return self.destination.point if self.destination else None

    @property
    def is_in_cabin(self) -> bool:
        """Whether a lift is under way with it. There is then no floor to search from."""
        return self.transit is not None and self.transit.lift is not None

    @property
    def stages_ahead(self) -> Sequence[Stage]:
        """Its stages, from the link that it is on or heads for."""
        return [self.transit.stage, *self.onward] if self.transit else self.onward

    def is_bound_near(self, point: Xyz | None) -> bool:
        """Say whether a point is much the same as its goal."""
        return bool(self.goal and point and dist(self.goal, point) <= self.radius)

    def next_try(self, need: Need) -> float:
        """Return the time from which it may look for a detour, or for a shorter or quicker way."""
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

    def check(self) -> None:
        """Refuse a restored record that no agent could have."""
        positive("speed", self.speed)
        number("priority", self.priority)
        positive("mass", self.mass)
        time_limit("patience", self.pause.patience if self.pause else 0)
        check_filter(self.query_filter)
        require(0 <= self.shortcuts <= MOST_SHORTCUTS, "an agent's shortcuts are out of range")
        require(0 <= self.vain_detours <= MOST_VAIN_DETOURS, "an agent's detours are out of range")
        require(all(len(each.line) for each in self.onward), "a way beyond a link is empty")
        require((self.target is None) == (self.pursuit is None), "a pursuit has no target")
        require(self.chased_row in (None, self.target and self.target.row), "a route is after another")
        require(self.order or not (self.target or self.destination), "an idle agent has somewhere to go")
        require(self.holds_place_of is None and self.target is not self, "an agent stands for another")
        require(self.row >= 0 or not (self.order or self.transit or self.request), "a removed agent is busy")


def check_filter(query_filter: QueryFilter) -> None:
    """Refuse a restored query filter that no game could have given."""
    keys, costs, height, max_slope, _ = query_filter
    require(checked_filter(keys, dict(costs), height, max_slope) == query_filter, "an agent's costs are out of order")
