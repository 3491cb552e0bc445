"""The duty of fleeing: a course away from the threats, at a pace that holds the distance."""

import math
from typing import TYPE_CHECKING

from navplugin._kernels import Escape, PursuitControls
from navplugin.errors import Xyz
from navplugin.world.duties.legs import LEG_PATIENCE, Shift, goal_at, stand
from navplugin.world.duties.state import Anchor, Flee
from navplugin.world.orders import Outcome

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

FLEE_TICKS = 8  # between looks at the threats
MARGIN_SHARE = 1.25  # of the safe distance: what it holds once it runs, so that it need not start again at once
REGAIN_SECONDS = 0.6  # the least in which it makes up what it is short of that: its looks are no quicker
ROUGHNESS = 1.15  # the most by which a spread overstates a straight walk, and unevenly
SLOWEST_SHARE = 0.15  # of its speed: it stands rather than go slower, once it is safe
LEG_SECONDS = 1.5  # of running: the shortest way to the end of a longer leg may be no escape
RENEW_SECONDS = 0.8  # before the end of a leg, the next is added, so that it never slows
LOYALTY = 0.4  # of the safe distance: how much better another way must be, for it to turn
THREAT_WORK = 10  # for reading where one is
FLEE_WORK = 600  # for looking a way up


def advance_flight(shift: Shift, agent: "Agent", duty: Flee) -> None:
    """Look at the threats, and act if any is near."""
    world, traveller, here = shift.world, agent._traveller, agent.position
    phase = duty.threats[0].id if duty.threats else 0  # those who flee the same look in one tick, and share the work
    was_due, duty.due = duty.due, shift.now + FLEE_TICKS - (shift.now + phase) % FLEE_TICKS
    threats = (*(world._table.position(each._row) for each in duty.threats), *(each.point for each in duty.spots))
    shift.work += THREAT_WORK * len(threats)
    if agent._crossing or not (duty.is_walking or min(math.dist(here, each) for each in threats) < duty.distance):
        return
    if (escape := shift.escape(agent, threats, duty.distance)) is None:
        duty.due = was_due
        return
    lead = min(escape.distance_at(here), 2 * duty.distance)
    pace, slowest = pace_for(agent, duty, threats, lead), SLOWEST_SHARE * agent.speed
    if lead < duty.distance or (duty.is_walking and pace > slowest):
        agent._steering().set_flight(min(max(pace, slowest), agent.speed), lead)
        if not (duty.is_walking and traveller.searched_goal != traveller.goal and traveller.request):
            shift.work += FLEE_WORK
            choose_flight(shift, agent, duty, escape)
    elif duty.is_walking:
        duty.is_walking, duty.aim = False, None
        stand(agent)


def pace_for(agent: "Agent", duty: Flee, threats: tuple[Xyz, ...], lead: float) -> float:
    """Return the speed at which the nearest threat comes on, and what makes up an agent's lead on top of that."""
    here, coming = agent.position, 0.0
    gap, nearest = min((math.dist(here, each), index) for index, each in enumerate(threats))
    if nearest < len(duty.threats) and gap:
        x, y = PursuitControls(agent._world._table, duty.threats[nearest]._row).motion()
        coming = max(0.0, x * (here[0] - threats[nearest][0]) + y * (here[1] - threats[nearest][1])) / gap
    lead = max(gap, lead / ROUGHNESS)
    margin = (MARGIN_SHARE - 1) * duty.distance
    return coming + (duty.distance + margin - lead) / max(margin / agent.speed, REGAIN_SECONDS)


def choose_flight(shift: Shift, agent: "Agent", duty: Flee, escape: Escape) -> None:
    """Keep to the way that it has, carry that on, take a better one, or stand."""
    start = here = agent.position
    traveller, delay = agent._traveller, shift.world._router.delay
    if duty.is_walking and traveller.goal and len(route := agent.route._line) > 1:
        if escape.regret(route) <= LOYALTY * duty.distance:
            start = traveller.goal
            if route.length() > agent.speed * (RENEW_SECONDS + delay):
                return
        else:
            duty.aim = None
    aim = escape.aim_from(start, max(agent.speed * (LEG_SECONDS + delay), 4 * agent.radius))
    if duty.aim and math.dist(aim, duty.aim.point) < 2 * agent.radius:
        return  # it is cornered, and as near that place as the others let it be
    if math.dist(aim, start) > agent.radius:
        duty.aim, duty.is_walking = Anchor(aim), True
        shift.walk(agent, goal_at(agent, duty.aim), LEG_PATIENCE + delay)
    elif duty.is_walking and start is here:
        duty.is_walking = False
        stand(agent)


def end_flight_leg(_agent: "Agent", duty: Flee, outcome: Outcome) -> bool:
    """Stand until the next look. A flight never fails: one who is cornered waits for a chance."""
    duty.aim = duty.aim if outcome is Outcome.ARRIVED else None
    return True
