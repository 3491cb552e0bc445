"""Duties that keep a distance: fleeing, and following."""

import bisect
import math
from typing import TYPE_CHECKING

from navplugin._kernels import MARGIN_SHARE, TICK, Escape
from navplugin.errors import Xyz
from navplugin.world.duties.legs import LEG_WORK, Shift, goal_at, run_after, stand
from navplugin.world.duties.state import Anchor, Flee, Follow
from navplugin.world.orders import Outcome

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

FLEE_TICKS = 8  # between looks at the threats
LEG_SECONDS = 1.5  # of running: the shortest way to the end of a longer leg may be no escape
RENEW_SECONDS = 0.8  # before the end of a leg, the next is added, so that it never slows
LEG_PATIENCE = 1.5  # seconds, after which it thinks again
LOYALTY = 0.4  # of the safe distance: how much better another way must be, for it to turn
THREAT_WORK = 10  # for reading where one is
FLEE_WORK = 600  # for looking a way up
FOLLOW_TICKS = 5  # between looks at the target
SLACK_SHARE = 0.25  # of its distance: how far the target may draw away from a follower at rest
STILL_RADII = 0.125  # whoever moves less than this between two looks is standing
PACK_RADII = 9.0  # beyond its distance: the outermost ring of a pack
CLOSING_SECONDS = 0.75  # a follower walks at the speed that would close up in this long,
SLOWEST_SHARE = 0.2  # but at no less than this share of its own
CHANGE_SHARE = 0.2  # of its own speed: the most by which that changes at one look
FILE_RADII = 3.5  # on the move, each of a pack keeps this much further back than the one before,
FILE_MOST = 25.0  # up to this
CROWDED_RADII = 1.0  # a follower makes room for a target whose rim is this near its own,
ASIDE_RADII = 3.0  # by stepping this far aside


def advance_flight(shift: Shift, agent: "Agent", duty: Flee) -> None:
    """Look at the threats, and act if any is near."""
    world, traveller, here = shift.world, agent._traveller, agent.position
    phase = duty.threats[0].id if duty.threats else 0  # those who flee the same look in one tick, and share the work
    was_due, duty.due = duty.due, shift.now + FLEE_TICKS - (shift.now + phase) % FLEE_TICKS
    threats = (*(world._table.position(each._row) for each in duty.threats), *(each.point for each in duty.spots))
    shift.work += THREAT_WORK * len(threats)
    safe = duty.distance * (MARGIN_SHARE if duty.is_walking else 1)
    is_awaiting = duty.is_walking and traveller.searched_goal != traveller.goal and traveller.request
    if agent._crossing or is_awaiting or min(math.dist(here, each) for each in threats) >= safe:
        return
    if (escape := shift.escape(agent, threats, duty.distance)) is None:
        duty.due = was_due
    elif escape.distance_at(here) < safe:
        shift.work += FLEE_WORK
        choose_flight(shift, agent, duty, escape)


def choose_flight(shift: Shift, agent: "Agent", duty: Flee, escape: Escape) -> None:
    """Keep to the way that it has, carry that on, take a better one, or stand."""
    start = here = agent.position
    traveller, delay = agent._traveller, shift.world._router.delay
    if duty.is_walking and traveller.goal and len(route := agent.route._line) > 1:
        if escape.regret(route) <= LOYALTY * duty.distance:
            start = traveller.goal
            is_far_enough = escape.distance_at(start) >= MARGIN_SHARE * duty.distance - agent.radius
            if is_far_enough or route.length() > agent.speed * (RENEW_SECONDS + delay):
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


def advance_following(shift: Shift, agent: "Agent", duty: Follow) -> None:
    """Look at the target, and choose what to do and how fast."""
    assert agent._target
    here, there = agent.position, shift.world._table.position(agent._target._row)
    before, duty.last_seen, duty.due = duty.last_seen or (here, there), (here, there), shift.now + FOLLOW_TICKS
    still = min(STILL_RADII * agent.radius, agent.speed * TICK)
    is_led = math.dist(there, before[1]) >= still
    if not agent._crossing:
        choose_following(shift, agent, duty, there, before[1], not is_led and math.dist(here, before[0]) < still)
    is_chasing = duty.is_walking and not duty.is_backing
    top_speed = following_speed(shift, agent, duty, there, is_led) if is_chasing else math.inf
    if top_speed != duty.top_speed:
        duty.top_speed = top_speed
        agent._equip()


def choose_following(shift: Shift, agent: "Agent", duty: Follow, there: Xyz, was: Xyz, is_still: bool) -> None:
    """Set off after the target, come to rest, or make room for it. It `was` somewhere else at the last look."""
    assert agent._target
    world, here, radius, size = shift.world, agent.position, agent.radius, agent._target.radius
    gap, touch, slack = math.dist(here, there), radius + size, max(SLACK_SHARE * duty.distance, radius)
    if duty.is_backing and gap < duty.distance + slack:
        return
    is_crowded = size and gap < touch + CROWDED_RADII * radius and duty.distance > touch + 2 * radius
    if is_crowded and not duty.is_backing and make_room(shift, agent, duty, there, was):
        return
    if duty.is_walking and not duty.is_backing:
        if is_still and gap < max(duty.distance, touch) + PACK_RADII * radius and world.can_see(here, there):
            duty.is_walking, duty.rest_gap = False, max(gap, duty.distance)
            stand(agent)
    elif duty.rest_gap < 0 or gap > duty.rest_gap + slack or not world.can_see(here, there):
        duty.is_walking, duty.is_backing = True, False
        run_after(agent)
        shift.work += LEG_WORK


def following_speed(shift: Shift, agent: "Agent", duty: Follow, there: Xyz, is_led: bool) -> float:
    """Return a speed that falls as a follower closes up. At its own it would catch up, stop and start again."""
    target, position, route = agent._target, shift.world._table.position, agent.route._line
    assert target
    behind = route.length() + math.dist(route.last(), there) - duty.distance
    if is_led:  # a pack strings out, so that they do not all jostle for the first place
        pack = (  # those who flee from it are among its `_chasers` too
            math.dist(position(each._row), there)
            for each in target._chasers
            if each._target is target and not each.is_paused
        )
        ahead = bisect.bisect_left(shift.shared(agent, target, lambda: sorted(pack)), math.dist(agent.position, there))
        behind -= min(FILE_RADII * ahead, FILE_MOST) * agent.radius
    wanted, change = max(behind / CLOSING_SECONDS, SLOWEST_SHARE * agent.speed), CHANGE_SHARE * agent.speed
    if duty.top_speed < math.inf:
        wanted = min(max(wanted, duty.top_speed - change), duty.top_speed + change)
    return min(wanted, agent.speed)


def make_room(shift: Shift, agent: "Agent", duty: Follow, there: Xyz, was: Xyz) -> bool:
    """Step aside from a target that has walked up to a follower, or else back off. Say whether it could."""
    here = agent.position
    course = complex(*there[:2]) - complex(*was[:2]) or complex(*here[:2]) - complex(*there[:2]) or 1
    side = (complex(*here[:2]) - complex(*there[:2])) / course
    step = course / abs(course) * ASIDE_RADII * agent.radius * (1j if side.imag >= 0 else -1j)
    aim = (here[0] + step.real, here[1] + step.imag, here[2])
    if not shift.world.can_see(here, aim[:2], radius=agent.radius):
        escape = shift.escape(agent, (there,), duty.distance / MARGIN_SHARE)
        aim = escape.aim_from(here, duty.distance) if escape else here
    if math.dist(aim, here) <= agent.radius:
        return False
    duty.is_walking, duty.is_backing, duty.rest_gap = True, True, duty.distance
    shift.walk(agent, goal_at(agent, Anchor(aim)), LEG_PATIENCE)
    return True


def end_following_leg(agent: "Agent", duty: Follow, _outcome: Outcome) -> bool:
    """Rest, after making room. Following ends only if the target is lost."""
    duty.due, duty.is_backing = agent._world._ticks, False
    return True
