"""The duty of following."""

import bisect
import math
from typing import TYPE_CHECKING, NamedTuple

from navplugin._kernels import MARGIN_SHARE, TICK, Reasons
from navplugin.errors import Xyz
from navplugin.world.activity import will_make_way
from navplugin.world.duties.legs import LEG_PATIENCE, LEG_WORK, Shift, goal_at, run_after, stand
from navplugin.world.duties.packs import BESIDE_RADII, is_jostled, is_off_post, mates_beside, rests_with
from navplugin.world.duties.state import Anchor, Follow
from navplugin.world.orders import Outcome

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

FOLLOW_TICKS = 5  # between looks at the target
SLACK_SHARE = 0.25  # of its distance: how far the target may draw away from a follower at rest
STILL_RADII = 0.125  # whoever moves less than this between two looks is standing
PACK_RADII = 9.0  # beyond its distance: the outermost ring of a pack
HELD_LOOKS = 2  # a follower that gets no nearer to a standing target for this long rests beside another that does
CLOSING_SECONDS = 0.75  # a follower walks at the speed that would close up in this long,
SLOWEST_SHARE = 0.2  # but at no less than this share of its own
CHANGE_SHARE = 0.2  # of its own speed: the most by which that changes at one look
FILE_RADII = 3.5  # on the move, each of a pack keeps this much further back than the one before,
FILE_MOST = 25.0  # up to this
CROWDED_RADII = 1.0  # a follower makes room for a target whose rim is this near its own,
ASIDE_RADII = 3.0  # by stepping this far aside


class Look(NamedTuple):
    """What a follower sees."""

    there: Xyz  # where its target is,
    was: Xyz  # and was at the last look
    is_led: bool  # the target is going somewhere
    is_still: bool  # the follower has not moved


def advance_following(shift: Shift, agent: "Agent", duty: Follow) -> None:
    """Look at the target, and choose what to do and how fast."""
    assert agent._target
    here, there = agent.position, shift.world._table.position(agent._target._row)
    before, duty.last_seen, duty.due = duty.last_seen or (here, there), (here, there), shift.now + FOLLOW_TICKS
    still = min(STILL_RADII * agent.radius, agent.speed * TICK)
    is_led = math.dist(there, before[1]) >= still and not is_off_post(agent._target)
    left = walk_left(agent, there) if duty.is_walking else math.inf
    if is_led or left == math.inf or left < duty.least_left - agent.radius / 2:
        duty.least_left, duty.held_looks = left, 0
    else:
        duty.held_looks += 1
    if not agent._crossing:
        choose_following(shift, agent, duty, Look(there, before[1], is_led, math.dist(here, before[0]) < still))
    is_chasing = duty.is_walking and not duty.is_backing
    top_speed = following_speed(shift, agent, duty, there, is_led) if is_chasing else math.inf
    if top_speed != duty.top_speed:
        duty.top_speed = top_speed
        agent._equip()


def walk_left(agent: "Agent", there: Xyz) -> float:
    """Return how far a follower has to walk to its target."""
    route = agent.route._line
    return route.length() + math.dist(route.last(), there)


def choose_following(shift: Shift, agent: "Agent", duty: Follow, look: Look) -> None:
    """Set off after the target, come to rest, or make room for it."""
    gap, slack = math.dist(agent.position, look.there), max(SLACK_SHARE * duty.distance, agent.radius)
    if duty.is_backing and gap < duty.distance + slack:
        if duty.held_looks >= HELD_LOOKS and can_push(agent):
            rest(agent, duty, gap, 0)
        return
    if not duty.is_backing and is_crowded(agent, duty, look) and make_room(shift, agent, duty, look):
        return
    if duty.is_walking and not duty.is_backing:
        if not look.is_led:
            rest_if_there(shift, agent, duty, look)
    elif is_left_behind(agent, duty, look, slack):
        duty.is_walking, duty.is_backing, duty.rests_behind = True, False, 0
        run_after(agent)
        shift.work += LEG_WORK
    elif not look.is_led and gap > duty.distance - slack and is_jostled(agent):
        stay_put(shift, agent, duty, look)


def stay_put(shift: Shift, agent: "Agent", duty: Follow, look: Look) -> None:
    """Have a follower rest where its pack has pushed it. Going back would only push the others in turn."""
    if duty.rests_behind or shift.world.can_see(agent.position, look.there):
        rest(agent, duty, max(math.dist(agent.position, look.there), duty.rest_gap), duty.rests_behind)


def can_push(agent: "Agent") -> bool:
    """Say whether a follower's target can get it out of its way by itself, as a team-mate does."""
    target = agent._target
    return bool(target and will_make_way(target, agent) and not getattr(target, "moved_by_game", False))


def is_crowded(agent: "Agent", duty: Follow, look: Look) -> bool:
    """Say whether a follower should make room for its target."""
    target, radius = agent._target, agent.radius
    assert target
    touch = radius + target.radius
    is_close = math.dist(agent.position, look.there) < touch + CROWDED_RADII * radius
    return (
        bool(target.radius) and is_close and duty.distance > touch + 2 * radius and (look.is_led or not can_push(agent))
    )


def rest_if_there(shift: Shift, agent: "Agent", duty: Follow, look: Look) -> None:
    """Stop a follower of a standing target, if it has got as near as the others let it."""
    target, here, radius = agent._target, agent.position, agent.radius
    assert target
    gap, touch, mates = math.dist(here, look.there), radius + target.radius, mates_beside(shift, agent)
    is_shoving = any(map(is_off_post, [*mates, target] if gap < touch + BESIDE_RADII * radius else mates))
    is_held = is_shoving or (bool(mates) and duty.held_looks >= HELD_LOOKS)
    is_near = gap < max(duty.distance, touch) + PACK_RADII * radius
    is_there = look.is_still or Reasons(shift.world._table, agent._row).is_at_target()
    if (is_held or is_there) and is_near and shift.world.can_see(here, look.there):
        rest(agent, duty, gap, 0)
    elif is_held and mates:
        rest(agent, duty, gap, mates[0].id)


def rest(agent: "Agent", duty: Follow, gap: float, behind: int) -> None:
    """Have a follower stand: in sight of its target, or else behind the follower that has an id."""
    duty.is_walking, duty.rest_gap, duty.rests_behind = False, max(gap, duty.distance), behind
    stand(agent)


def is_left_behind(agent: "Agent", duty: Follow, look: Look, slack: float) -> bool:
    """Say whether a follower that is not chasing should."""
    assert agent._target
    world, here, far = agent._world, agent.position, PACK_RADII * agent.radius
    if duty.rest_gap < 0:
        return True
    if duty.rests_behind:
        mate = world._by_id.get(duty.rests_behind)
        return not (mate and rests_with(mate, agent)) or math.dist(here, mate.position) > mate.radius + far
    drawn_away = math.dist(here, look.there) - duty.rest_gap
    if not look.is_led and (is_off_post(agent) or is_off_post(agent._target)):
        return drawn_away > slack + far
    return drawn_away > slack or not world.can_see(here, look.there)


def following_speed(shift: Shift, agent: "Agent", duty: Follow, there: Xyz, is_led: bool) -> float:
    """Return a speed that falls as a follower closes up. At its own it would catch up, stop and start again."""
    target, position = agent._target, shift.world._table.position
    assert target
    behind = walk_left(agent, there) - duty.distance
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


def make_room(shift: Shift, agent: "Agent", duty: Follow, look: Look) -> bool:
    """Step aside from a target that has walked up to a follower, or else back off. Say whether it could."""
    here, there, was = agent.position, look.there, look.was
    course = complex(*there[:2]) - complex(*was[:2]) or complex(*here[:2]) - complex(*there[:2]) or 1
    side = (complex(*here[:2]) - complex(*there[:2])) / course
    step = course / abs(course) * ASIDE_RADII * agent.radius * (1j if side.imag >= 0 else -1j)
    aim = (here[0] + step.real, here[1] + step.imag, here[2])
    if not shift.world.can_see(here, aim[:2], radius=agent.radius):
        escape = shift.escape(agent, (there,), duty.distance / MARGIN_SHARE)
        aim = escape.aim_from(here, duty.distance) if escape else here
    if math.dist(aim, here) <= agent.radius:
        return False
    duty.is_walking, duty.is_backing, duty.rest_gap, duty.rests_behind = True, True, duty.distance, 0
    shift.walk(agent, goal_at(agent, Anchor(aim)), LEG_PATIENCE)
    return True


def end_following_leg(agent: "Agent", duty: Follow, _outcome: Outcome) -> bool:
    """Rest, after making room. Following ends only if the target is lost."""
    duty.due, duty.is_backing = agent._world._ticks, False
    return True
