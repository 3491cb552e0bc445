"""What every duty is carried out with: legs, and one tick's share of work."""

import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from navplugin._kernels import HOLDING, TICK_RATE, Escape, RegionMesh
from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorContact
from navplugin.layout.parts import Area, Room
from navplugin.world.duties.state import Anchor
from navplugin.world.places import Goal, goal_of

if TYPE_CHECKING:
    from navplugin.world.agents import Agent
    from navplugin.world.world import World

NEVER = 2**62  # a tick: when a duty is due that only the end of its leg can change
LEG_PATIENCE = 1.5  # seconds, after which one that flees thinks again
TICK_WORK = 40_000  # for all duties in one tick, in nodes of a flood: 2 or 3 ms. The rest wait their turn
ESCAPES_WORK = 10_000  # no more ways to flee are worked out in a tick that has spent this much on them
LOOK_WORK = 200  # what looking at any duty is worth,
LEG_WORK = 1_500  # and setting out on a leg, with the search that it leads to

_Shared = TypeVar("_Shared")


def ticks_in(seconds: float) -> int:
    """Return the ticks that take at least some seconds."""
    return math.ceil(min(seconds * TICK_RATE - 1e-9, NEVER))


def anchor_of(goal: Goal) -> Anchor:
    """Return a goal in the form in which it is remembered."""
    return Anchor(goal.point, goal.within.name if goal.within else None)


def place_of(world: "World", anchor: Anchor) -> Room | Area | None:
    """Return the room or area that an anchor stands for, if the layout still has it."""
    part = world._layout._store.parts.get(anchor.place) if anchor.place is not None else None
    return part if isinstance(part, Room | Area) else None


def goal_at(agent: "Agent", anchor: Anchor) -> Goal:
    """Return an anchor as a goal, in the layout as it is now."""
    world = agent._world
    goal = goal_of(place_of(world, anchor) or anchor.point, world._layout, world._grid.view(), agent.radius, 0.0)
    anchor.point = goal.point if goal.within else anchor.point
    return goal


def walk(agent: "Agent", goal: Goal, patience: float) -> None:
    """Send an agent to a goal, under the order that it has."""
    agent._goal_contact = FloorContact()
    agent._world._table.begin_order(agent._row, HOLDING, patience, -1)
    agent._world._router.send_to(agent._traveller, goal, patience)


def stand(agent: "Agent", has_arrived: bool = False) -> None:
    """Have an agent stand as an idle one does, whatever becomes of its order."""
    agent._world._router.release(agent._traveller)
    agent._world._table.end_order(agent._row, has_arrived)


class Shift:
    """One tick's work on duties. Work is counted and never timed, and nothing outlasts the tick, so runs repeat."""

    def __init__(self, world: "World") -> None:
        self.world, self.now, self.work = world, world._ticks, 0
        self._escapes: dict[Hashable, Escape] = {}
        self._shared: dict[Hashable, Any] = {}

    def mesh_for(self, agent: "Agent") -> RegionMesh:
        """Return the floor as an agent meets it."""
        query_filter = agent._traveller.query_filter
        return self.world._queries.mesh_now(self.world._grid.view(query_filter), agent.radius, query_filter)

    def shared(self, agent: "Agent", key: Hashable, make: Callable[[], _Shared]) -> _Shared:
        """Return something that all agents of one size and query filter can use in this tick, making it if need be."""
        key = (agent.radius, agent._traveller.query_filter, key)
        if key not in self._shared:
            self._shared[key] = make()
        found: _Shared = self._shared[key]
        return found

    def escape(self, agent: "Agent", threats: tuple[Xyz, ...], distance: float) -> Escape | None:
        """Return the ways to flee from some points, or None if that must wait for another tick.

        Making these has a budget of its own, or one that took all of the tick's would serve only one agent.
        """
        key = (agent.radius, agent._traveller.query_filter, threats, distance)
        if key not in self._escapes and sum(each.work() for each in self._escapes.values()) < ESCAPES_WORK:
            self._escapes[key] = Escape(self.mesh_for(agent), threats, agent.radius, distance)
        return self._escapes.get(key)

    def walk(self, agent: "Agent", goal: Goal, patience: float) -> None:
        """Set an agent out on a leg."""
        walk(agent, goal, patience)
        self.work += LEG_WORK
