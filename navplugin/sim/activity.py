"""Why an agent is not moving. It is worked out when asked, from state that is kept anyway."""

import enum
from dataclasses import dataclass
from typing import TypeAlias

from navplugin._kernels import AWAITING, PASSING, QUEUING, Reasons
from navplugin.layout.parts import Door, Lift, Link
from navplugin.sim.behaviours.approach import Approach
from navplugin.sim.clock import Clock
from navplugin.sim.link_queues import LinkQueues, bottleneck_of
from navplugin.sim.orders import Orders
from navplugin.sim.records import AgentRecord, Need, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router


class Activity(enum.Enum):
    """What an agent is doing, or why it is not getting on. Each value is a phrase that can be shown."""

    MOVING = "moving"
    IDLE = "idle"
    RESTING = "resting"
    PAUSED = "paused"
    SEARCHING = "searching"
    NO_ROUTE = "no route"
    TURNING = "turning"
    OPENING_DOOR = "opening a door"
    QUEUING = "queuing"
    ON_LINK = "on a link"
    MAKING_WAY = "making way"
    WAITING = "waiting"
    BLOCKED = "blocked"
    AT_TARGET = "at its target"
    PUSHED = "pushed"
    NO_FLOOR = "no floor"
    STUCK = "stuck"


Explanation: TypeAlias = tuple[Activity, Record | Door | Link | Lift | None]  # with whom or what it waits for


@dataclass(eq=False, repr=False)
class Activities:
    """Explains agents. It changes nothing."""

    clock: Clock
    registry: Registry
    router: Router
    orders: Orders
    queues: LinkQueues

    def explain(self, agent: AgentRecord) -> Explanation:
        """Return an agent's activity, and its cause."""
        table = self.registry.table
        facts = Reasons(table, agent.row)
        if agent.transit:
            return Activity.ON_LINK, None if agent.transit.is_gliding else self._other(agent, facts.last_waited_for())
        if not table.has_floor(agent.row):
            return Activity.NO_FLOOR, None
        if facts.is_pushed():
            return Activity.PUSHED, None
        if facts.is_unheeded():
            return Activity.STUCK, None
        if table.is_misplaced(agent.row):
            is_moving = facts.is_walking()
            return (Activity.MOVING, None) if is_moving else self._held_up(agent, facts.in_the_way(), Activity.STUCK)
        if agent.pause:
            return Activity.PAUSED, None
        if facts.door() >= 0 and agent.order and (door := self.router.grid.doors.things[facts.door()]):
            return Activity.OPENING_DOOR, door
        if facts.yielding() == PASSING:
            return Activity.MAKING_WAY, self._other(agent, facts.partner())
        if facts.yielding() == AWAITING:
            link = self._link_ahead(agent)
            return (Activity.QUEUING, link) if link else (Activity.MAKING_WAY, self._other(agent, facts.passer_by()))
        if facts.is_idle():
            return self._without_task(agent, facts)
        if facts.yielding() == QUEUING or (facts.is_kept_out() and not facts.is_walking()):
            return Activity.QUEUING, self._other(agent, facts.last_waited_for())
        return (Activity.MOVING, None) if facts.is_walking() else self._standing(agent, facts)

    def _without_task(self, agent: AgentRecord, facts: Reasons) -> Explanation:
        """Explain an agent that has nowhere to go but back to its post."""
        if not facts.is_at_end():
            if other := self._other(agent, facts.passer_by()):
                return Activity.MAKING_WAY, other
            if facts.is_walking():
                return Activity.MOVING, None
        if (behaviour := self.orders.behaviours.get(agent)) is None:
            return Activity.IDLE, None
        if behaviour.due <= self.clock.ticks:  # it has yet to choose where to go
            return Activity.SEARCHING, None
        return Activity.NO_ROUTE if isinstance(behaviour, Approach) else Activity.RESTING, None

    def _standing(self, agent: AgentRecord, facts: Reasons) -> Explanation:
        """Explain an agent that has an order, and is not walking."""
        if facts.is_at_target():
            return Activity.AT_TARGET, None
        if agent in self.router.routeless:
            return Activity.NO_ROUTE, None
        is_searching = self.router.needs.get(agent) == Need.ROUTE or (agent.request and agent.need == Need.ROUTE)
        if is_searching and not agent.target:
            return Activity.SEARCHING, None
        if facts.is_turning():
            return Activity.TURNING, None
        if facts.is_at_end() and (link := self._link_ahead(agent)):
            if link in self.queues.crossings.riders:
                return Activity.QUEUING, link
            return self._held_up(agent, facts.last_waited_for(), Activity.MOVING)
        if is_searching or facts.has_lost_sight():  # a chaser searches all the time, whatever holds it up
            return self._held_up(agent, -1 if facts.is_at_end() else facts.in_the_way(), Activity.SEARCHING)
        if facts.is_at_end() and agent.target:
            return self._held_up(agent, facts.before_target(), Activity.AT_TARGET)
        return self._held_up(agent, facts.in_the_way(), Activity.STUCK if facts.is_stalled() else Activity.MOVING)

    def _held_up(self, agent: AgentRecord, row: int, otherwise: Activity) -> Explanation:
        """Explain an agent by whoever is in its way, if anyone is."""
        if (other := self._other(agent, row)) is None:
            return otherwise, None
        return Activity.WAITING if self.orders.will_make_way(other, agent) else Activity.BLOCKED, other

    def _other(self, agent: AgentRecord, row: int) -> Record | None:
        """Return the other agent or body in a row, if it still has one."""
        found = self.registry.whoever_is_at(row)
        return found if found and found.radius and found is not agent else None

    def _link_ahead(self, agent: AgentRecord) -> Link | Lift | None:
        """Return the link or the lift in whose queue an agent is."""
        queue = self.queues.by_link.get(bottleneck_of(agent.onward[0].link)) if agent.onward else None
        return bottleneck_of(agent.onward[0].link) if queue and agent in queue.tickets else None
