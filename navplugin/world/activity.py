"""Why an agent is not moving. It is worked out when asked, from state that the world keeps anyway."""

import enum
from typing import TYPE_CHECKING, TypeAlias, cast

from navplugin._kernels import AWAITING, PASSING, QUEUING, Reasons
from navplugin.layout.parts import Door, Link
from navplugin.world.duties.state import Approach
from navplugin.world.travellers import Need

if TYPE_CHECKING:
    from navplugin.world.agents import Agent
    from navplugin.world.handles import Body, _Handle

Cause: TypeAlias = "Agent | Body | Door | Link | None"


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


def explain(agent: "Agent") -> tuple[Activity, Cause]:
    """Return an agent's activity, and whom or what it is waiting for."""
    world, table = agent._world, agent._table()
    facts = Reasons(table, agent._row)
    if crossing := agent._crossing:
        return Activity.ON_LINK, None if crossing._is_gliding else _handle(agent, facts.last_waited_for())
    if not table.has_floor(agent._row):
        return Activity.NO_FLOOR, None
    if facts.is_pushed():
        return Activity.PUSHED, None
    if facts.is_unheeded():
        return Activity.STUCK, None
    if table.is_misplaced(agent._row):
        return (Activity.MOVING, None) if facts.is_walking() else _held_up(agent, facts.in_the_way(), Activity.STUCK)
    if agent.is_paused:
        return Activity.PAUSED, None
    if facts.door() >= 0 and agent._order and (door := world._grid.doors.things[facts.door()]):
        return Activity.OPENING_DOOR, door
    if facts.yielding() == PASSING:
        return Activity.MAKING_WAY, _handle(agent, facts.partner())
    if facts.yielding() == AWAITING:
        link = _link_ahead(agent)
        return (Activity.QUEUING, link) if link else (Activity.MAKING_WAY, _handle(agent, facts.passer_by()))
    if facts.is_idle():
        return _without_task(agent, facts)
    if facts.yielding() == QUEUING or (facts.is_kept_out() and not facts.is_walking()):
        return Activity.QUEUING, _handle(agent, facts.last_waited_for())
    return (Activity.MOVING, None) if facts.is_walking() else _standing(agent, facts)


def _without_task(agent: "Agent", facts: Reasons) -> tuple[Activity, Cause]:
    """Explain an agent that has nowhere to go but back to its post."""
    if not facts.is_at_end():
        if other := _handle(agent, facts.passer_by()):
            return Activity.MAKING_WAY, other
        if facts.is_walking():
            return Activity.MOVING, None
    duty = agent._world._roster.duties.get(agent)
    if duty is None:
        return Activity.IDLE, None
    if duty.due <= agent._world._ticks:  # it has yet to choose where to go
        return Activity.SEARCHING, None
    return Activity.NO_ROUTE if isinstance(duty, Approach) else Activity.RESTING, None


def _standing(agent: "Agent", facts: Reasons) -> tuple[Activity, Cause]:
    """Explain an agent that has an order, and is not walking."""
    traveller, router = agent._traveller, agent._world._router
    if facts.is_at_target():
        return Activity.AT_TARGET, None
    if traveller in router.routeless:
        return Activity.NO_ROUTE, None
    is_searching = router.needs.get(traveller) == Need.ROUTE or (traveller.request and traveller.need == Need.ROUTE)
    if is_searching and not agent._target:
        return Activity.SEARCHING, None
    if facts.is_turning():
        return Activity.TURNING, None
    if facts.is_at_end() and (link := _link_ahead(agent)):
        if link in agent._world._queues.crossings.by_link:
            return Activity.QUEUING, link
        return _held_up(agent, facts.last_waited_for(), Activity.MOVING)
    if is_searching or facts.has_lost_sight():  # a chaser searches all the time, whatever holds it up
        return _held_up(agent, -1 if facts.is_at_end() else facts.in_the_way(), Activity.SEARCHING)
    if facts.is_at_end() and agent._target:
        return _held_up(agent, facts.before_target(), Activity.AT_TARGET)
    return _held_up(agent, facts.in_the_way(), Activity.STUCK if facts.is_stalled() else Activity.MOVING)


def _held_up(agent: "Agent", row: int, otherwise: Activity) -> tuple[Activity, Cause]:
    """Explain an agent by whoever is in its way, if anyone is."""
    other = _handle(agent, row)
    if other is None:
        return otherwise, None
    return Activity.WAITING if will_make_way(other, agent) else Activity.BLOCKED, other


def will_make_way(other: "_Handle", agent: "Agent") -> bool:
    """Say whether someone is a team-mate that an agent can count on."""
    if getattr(other, "team", None) != agent.team or other in agent._world._roster.pauses:
        return False
    return not Reasons(agent._world._table, other._row).is_unheeded()


def _handle(agent: "Agent", row: int) -> "Agent | Body | None":
    """Return the other agent or body in a row, if it still has one."""
    found = agent._world._handles.get(row)
    other = found._stands_for if found and found.radius else None
    return None if other is agent else cast("Agent | Body | None", other)


def _link_ahead(agent: "Agent") -> Link | None:
    """Return the link in whose queue an agent is."""
    stages = agent._traveller.onward
    queue = agent._world._queues._queues.get(stages[0].link) if stages else None
    return stages[0].link if queue and agent in queue.tickets else None
