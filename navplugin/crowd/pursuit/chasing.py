"""Keeps a pursuer's goal on its target: straight at it in sight, and otherwise at the end of a route."""

from typing import Final

from navplugin.crowd.pursuit.courses import (
    circling_velocity,
    closing_speed,
    heads_off,
    meeting_point,
    shuffling_speed,
    speed_to_close,
    velocity_in_ring,
    way_round,
)
from navplugin.crowd.pursuit.reach import can_get_at, gap_to, ground_under
from navplugin.crowd.pursuit.tracking import head_start
from navplugin.crowd.state.agent import CrowdAgent, way_left
from navplugin.crowd.state.clock import SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, walker_of, walls_of
from navplugin.crowd.state.kinds import HUNTING, IN_FORMATION, NOBODY
from navplugin.crowd.state.notices import NOTICE_TARGET_REACHED, NOTICE_WANTS_ROUTE
from navplugin.crowd.state.progress import shift_progress
from navplugin.crowd.state.tuning import CREEPING_SHARE, PLACING_SECONDS
from navplugin.grid.placing import pushed_clear
from navplugin.grid.raycast import sees, sweep
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import (
    FAR,
    Point,
    Vec,
    at_most,
    blended,
    clamp,
    dot,
    norm,
    plus,
    scaled,
    shifted,
    span,
    towards,
    turned,
    unit,
)
from navplugin.native.portable import cos, sin
from navplugin.route.route import aim_route, distance_left, end_of, extend_route
from navplugin.route.walker import cost_between

REACH_SLACK: Final = 0.1  # in radii: this near its reach or its place counts as there,
AWAY_RADII: Final = 2.0  # and from this far beyond it the next approach begins
SETTLED_RADII: Final = 0.02  # this near its place, a pursuer of a standing target comes to rest
DRIFT_SHARE: Final = 0.15  # a target that has moved by this share of the route, or a radius, is searched for again;
JAMMED_DRIFT_SHARE: Final = 0.5  # or this, by one that its pack holds up anyway
STRAIGHT_SHARE: Final = 1.1  # a way that costs no more than this times the straight line is as good
STEP_ROOM: Final = 1.25  # of its target's step in a tick: the least gap that a pursuer can hold
LOOK_AHEAD_RADII: Final = 8.0  # from this far off, a pursuer looks only where it runs


@kernel
def extend_after(crowd: Ref[Crowd], agent: Ref[CrowdAgent], centre: Point) -> bool:
    """Carry a route on to where its target is, if its end sees that."""
    walker, route = walker_of(crowd, agent), ref(agent.route)
    place = pushed_clear(walker.view, centre, agent.radius)
    if not place.found or route.beyond > 0 or not sees(walker.view, end_of(route), place.point, agent.radius):
        return False
    if span(end_of(route), place.point) > 0:
        extend_route(route, ref(walker), agent.here, place.point)
    return True


@kernel
def keep_after(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Lengthen a route after a target that is out of sight, and ask for a new one once that has drifted.

    One that is committed to its way keeps to it for as long as it leads there.
    """
    centre = agent.pursuit.ground
    leads_there = extend_after(crowd, agent, centre)
    if leads_there and crowd.now < agent.progress.committed_until:
        return
    drift = span(agent.goal, centre) + fabs(agent.goal.z - centre.z)
    share = JAMMED_DRIFT_SHARE if leads_there and agent.pursuit.is_behind_pack else DRIFT_SHARE
    if not agent.recording and drift > max(agent.radius, share * way_left(agent)):
        notify(crowd, NOTICE_WANTS_ROUTE, agent.row, NOBODY)


@kernel
def aim_straight(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> bool:
    """Make a pursuer's route the straight line to within its distance of the target, if nothing is better."""
    walker, centre, distance = walker_of(crowd, agent), agent.pursuit.ground, agent.pursuit.distance
    gap = max(span(agent.here, centre) - distance, 0.0)
    is_roundabout = not agent.sees_target and way_left(agent) > STRAIGHT_SHARE * (gap + distance)
    if is_roundabout and crowd.now < agent.progress.committed_until:
        return False
    stop = shifted(agent.here, towards(agent.here, centre), gap if gap > SETTLED_RADII * agent.radius else 0.0)
    hit = sweep(walker.view, agent.here, stop, agent.radius)
    stop.z = hit.z
    if hit.share < 1 or not can_get_at(walls_of(crowd, agent), stop, target, centre):
        return False
    if cost_between(ref(walker), agent.here, stop) > STRAIGHT_SHARE * gap + distance:
        return False  # a search may know a cheaper way
    aim_route(ref(agent.route), stop)
    return True


@kernel
def aim_at_place(crowd: Ref[Crowd], agent: Ref[CrowdAgent], leader: Ref[CrowdAgent]) -> bool:
    """Make a follower's route the straight line to its place in a formation, if there is room for it there."""
    view, centre = crowd.views.items[agent.view], agent.pursuit.ground
    right = Vec(sin(leader.track.ahead), -cos(leader.track.ahead))
    place = shifted(centre, turned(agent.pursuit.offset, right), 1.0)
    hit = sweep(view, agent.here, place, agent.radius)
    place.z = hit.z
    is_on_detour = crowd.now < agent.progress.committed_until
    if is_on_detour or hit.share < 1 or not can_get_at(walls_of(crowd, agent), place, leader, centre):
        return False
    aim_route(ref(agent.route), place)
    return True


@kernel
def unseen_gain(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> float:
    """Return how much nearer a pursuer is than it looks.

    A target that the game moves has had the whole frame already. And no step may end where it still stands, so one
    that draws away is always a step ahead: with less reach than that, a pursuer touches it only in between.
    """
    inwards = towards(agent.here, agent.pursuit.ground)
    step = STEP_ROOM * dot(target.track.velocity, inwards) * TICK
    return dot(head_start(crowd, target), inwards) + max(step - agent.pursuit.reach, 0.0)


@kernel
def pace_or_rest(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], off: float) -> None:
    """Set the pace of a pursuer that is some way `off` its place. It rests there while its target stands."""
    own = ref(agent.pursuit)
    slack = REACH_SLACK if own.is_content else SETTLED_RADII
    own.is_content = target.track.stood > 0 and off <= slack * agent.radius
    if own.is_content:
        own.wanted = Vec(0.0, 0.0)
    own.pace = norm(own.wanted.x, own.wanted.y)


@kernel
def remoteness(agent: Ref[CrowdAgent], gap: float) -> float:
    """Return how much a pursuer that is a gap from its place looks where it runs, from 0 to 1."""
    return clamp(gap / (LOOK_AHEAD_RADII * agent.radius), 0.0, 1.0)


@kernel
def keep_formation(crowd: Ref[Crowd], agent: Ref[CrowdAgent], leader: Ref[CrowdAgent]) -> None:
    """Choose the velocity of a follower that sees its place in a formation. Once there, it looks as its leader does."""
    own, place = ref(agent.pursuit), shifted(end_of(ref(agent.route)), head_start(crowd, leader), -1.0)
    way, off = towards(agent.here, place), span(agent.here, place)
    own.wanted = at_most(plus(leader.track.velocity, way, closing_speed(agent, off, PLACING_SECONDS)), agent.speed)
    ahead = Vec(cos(leader.track.ahead), sin(leader.track.ahead))
    own.look = blended(ahead, unit(own.wanted.x, own.wanted.y), remoteness(agent, off))
    pace_or_rest(agent, leader, off)


@kernel
def set_course(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> None:
    """Choose the velocity of a pursuer that sees its target, and where it looks."""
    own, aim = ref(agent.pursuit), agent.pursuit.ground
    gap = span(agent.here, aim) - own.distance - own.held_back - unseen_gain(crowd, agent, target)
    if own.style == HUNTING and own.has_place and not heads_off(agent, target):
        own.wanted = velocity_in_ring(agent, target, gap)
    else:
        aim = meeting_point(crowd, agent, target) if own.style == HUNTING else aim
        own.wanted = scaled(towards(agent.here, aim), speed_to_close(agent, target, gap, towards(agent.here, aim)))
    if own.style != HUNTING and own.has_place:
        own.wanted = plus(own.wanted, circling_velocity(agent, target), 1.0)
    at_target = towards(agent.here, shifted(own.ground, head_start(crowd, target), -1.0))
    own.look = blended(at_target, towards(agent.here, aim), remoteness(agent, gap))
    pace_or_rest(agent, target, max(gap, fabs(way_round(agent))) if own.has_place else gap)


@kernel
def set_pace(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> None:
    """Choose how fast a pursuer follows its route, which ends at its target or leads to a link."""
    own, course = ref(agent.pursuit), unit(target.track.velocity.x, target.track.velocity.y)
    gap = way_left(agent) + span(end_of(ref(agent.route)), own.ground) - own.distance - own.held_back
    own.pace, own.is_content = max(speed_to_close(agent, target, gap, course), CREEPING_SHARE * agent.speed), False


@kernel
def note_approach(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent], is_formed: bool) -> None:
    """Report that a pursuer has come within reach, or note that it has fallen away."""
    beyond = gap_to(crowd, agent, target) - agent.pursuit.reach - max(unseen_gain(crowd, agent, target), 0.0)
    if is_formed:
        beyond = span(agent.here, end_of(ref(agent.route))) - 2 * REACH_SLACK * agent.radius
    if agent.sees_target and beyond <= REACH_SLACK * agent.radius and not agent.at_target:
        agent.at_target, agent.ordered_at = True, crowd.now
        notify(crowd, NOTICE_TARGET_REACHED, agent.row, agent.target)
    elif beyond > AWAY_RADII * agent.radius:
        agent.at_target = False


@kernel
def pursue(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Bring a pursuer's goal up to date for this tick."""
    target, saw, last_seen = agent_at(crowd, agent.target), agent.sees_target, agent.pursuit.ground
    agent.pursuit.ground = ground_under(crowd, agent, target)
    before, old_end = distance_left(ref(agent.route), agent.here), end_of(ref(agent.route))
    is_formed = False
    if saw or agent.plan.stale or (crowd.ticks + agent.row) % SLOT_TICKS == 0:
        is_formed = agent.pursuit.style == IN_FORMATION and aim_at_place(crowd, agent, target)
        agent.sees_target = is_formed or aim_straight(crowd, agent, target)
        if saw and not agent.sees_target:
            agent.goal = Point(FAR, FAR, FAR)  # no search is on its way to where the target now is
            extend_after(crowd, agent, last_seen)
        if not agent.sees_target:
            keep_after(crowd, agent)
    if span(old_end, end_of(ref(agent.route))) > 0:
        shift_progress(agent, distance_left(ref(agent.route), agent.here) - before)
    most = shuffling_speed(agent, target) * TICK
    agent.pursuit.held_back += clamp(agent.pursuit.second_row - agent.pursuit.held_back, -most, most)
    if is_formed:
        keep_formation(crowd, agent, target)
    elif agent.sees_target:
        set_course(crowd, agent, target)
    else:
        set_pace(agent, target)
    note_approach(crowd, agent, target, is_formed)
