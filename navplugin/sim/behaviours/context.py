"""What behaviours can look at, and one tick's share of work for them."""

import math
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from navplugin._kernels import TICK_RATE, Escape, RegionMesh
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout
from navplugin.search.queue import SearchQueue
from navplugin.sim.clock import Clock
from navplugin.sim.events import Dispatcher
from navplugin.sim.places import Anchor, Goal, goal_of, place_of
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.router import Router

NEVER = 2**62  # a tick: when a behaviour is due that only the end of its leg can change
TICK_WORK = 40_000  # for all behaviours in one tick, in nodes of a flood: 2 or 3 ms. The rest wait their turn
ESCAPES_WORK = 10_000  # no more ways to flee are worked out in a tick that has spent this much on them
LOOK_WORK = 200  # what looking at any behaviour is worth,
LEG_WORK = 1_500  # and setting out on a leg, with the search that it leads to

_Shared = TypeVar("_Shared")


def ticks_in(seconds: float) -> int:
    """Return the ticks that take at least some seconds."""
    return math.ceil(min(seconds * TICK_RATE - 1e-9, NEVER))


class Context:
    """Work is counted and never timed, and nothing outlasts the tick, so runs repeat."""

    def __init__(self, clock: Clock, layout: Layout, meshes: SearchQueue, router: Router, events: Dispatcher) -> None:
        self.clock, self.layout, self.router, self.events, self._meshes = clock, layout, router, events, meshes
        self.end_tick()

    def end_tick(self) -> None:
        """Forget this tick's work."""
        self.work = 0
        self._escapes: dict[Hashable, Escape] = {}
        self._shared: dict[Hashable, Any] = {}

    def position(self, record: Record) -> Xyz:
        """Return where someone is."""
        return self.router.table.position(record.row)

    def goal_at(self, agent: AgentRecord, anchor: Anchor) -> Goal:
        """Return an anchor as a goal, in the layout as it is now."""
        place = place_of(self.layout, anchor) or anchor.point
        goal = goal_of(place, self.layout, self.router.grid.view(), agent.radius, 0.0)
        anchor.point = goal.point if goal.within else anchor.point
        return goal

    def mesh_for(self, agent: AgentRecord) -> RegionMesh:
        """Return the floor as an agent meets it."""
        return self._meshes.mesh_now(self.router.grid.view(agent.query_filter), agent.radius, agent.query_filter)

    def shared(self, agent: AgentRecord, key: Hashable, make: Callable[[], _Shared]) -> _Shared:
        """Return something that all agents of one size and query filter can use in this tick, making it if need be."""
        key = (agent.radius, agent.query_filter, key)
        if key not in self._shared:
            self._shared[key] = make()
        found: _Shared = self._shared[key]
        return found

    def escape(self, agent: AgentRecord, threats: tuple[Xyz, ...], distance: float) -> Escape | None:
        """Return the ways to flee from some points, or None if that must wait for another tick.

        Making these has a budget of its own, or one that took all of the tick's would serve only one agent.
        """
        key = (agent.radius, agent.query_filter, threats, distance)
        if key not in self._escapes and sum(each.work() for each in self._escapes.values()) < ESCAPES_WORK:
            self._escapes[key] = Escape(self.mesh_for(agent), threats, agent.radius, distance)
        return self._escapes.get(key)
