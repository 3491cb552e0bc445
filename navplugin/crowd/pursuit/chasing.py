"""Keeps a pursuer's goal on its target: straight at it in sight, and otherwise at the end of a route."""

from typing import Final

from navplugin.crowd.pursuit.courses import (
    circling_velocity,
    forecast,
    heads_off,
    meeting_point,
    offset_in_world,
    shuffling_speed,
    speed_to_close,
    velocity_after,
    velocity_in_formation,
    velocity_in_ring,
    way_round,
)
from navplugin.crowd.pursuit.reach import can_get_at, gap_to, ground_under
from navplugin.crowd.pursuit.tracking import head_start
from navplugin.crowd.state.agent import CrowdAgent, way_left
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, walker_of, walls_of
from navplugin.crowd.state.kinds import HUNTING, IN_FORMATION, NOBODY
from navplugin.crowd.state.notices import NOTICE_TARGET_REACHED, NOTICE_WANTS_ROUTE
from navplugin.crowd.state.progress import shift_progress
from navplugin.grid.placing import pushed_clear
from navplugin.grid.raycast import sees, sweep
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, Point, Vec, blended, clamp, dot, norm, plus, shifted, span, towards
from navplugin.native.portable import cos, sin
from navplugin.route.route import aim_route, distance_left, end_of, extend_route
from navplugin.route.walker import cost_between

REACH_SLACK: Final = 0.1  # in radii: this near its reach counts as there,
AWAY_RADII: Final = 2.0  # and from this far beyond it the next approach begins
SETTLED_RADII: Final = 0.02  # this near its place, a pursuer of a standing target comes to rest,
RESTLESS_RADII: Final = 0.25  # until it is this far from it;
TRAILING_SHARE: Final = 0.25  # or, a follower, this share of its distance
DRIFT_SHARE: Final = 0.15  # a target that has moved by this share of the route, or a radius, is searched for again;
JAMMED_DRIFT_SHARE: Final = 0.5  # or this, by one that its pack holds up anyway
STRAIGHT_SHARE: Final = 1.1  # a way that costs no more than this times the straight line is as good
FOLD_SECONDS: Final = 1.0  # a formation folds this long before a place of it meets a wall
STEP_ROOM: Final = 1.25  # of its target's step in a tick: the least gap that a pursuer can hold
LOOK_AHEAD_RADII: Final = 8.0  # from this far off, a hunter looks where it runs and not at its target
BLIND_SHARE: Final = 0.3  # of its speed: the slowest at which it walks up to a target that it cannot get at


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
    share = JAMMED_DRIFT_SHARE if leads_there and agent.pursuit.is_behind_pack else DRIFT_SHARE
    drift = span(agent.goal, centre) + fabs(agent.goal.z - centre.z)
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
    place = shifted(centre, offset_in_world(agent, leader), 1.0)
    hit = sweep(view, agent.here, place, agent.radius)
    place.z = hit.z
    if (
        hit.share < 1
        or crowd.now < agent.progress.committed_until
        or not can_get_at(walls_of(crowd, agent), place, leader, centre)
    ):
        return False
    soon = forecast(crowd, centre, leader.track.velocity, FOLD_SECONDS, leader.radius)
    if sweep(view, place, shifted(place, towards(centre, soon), span(centre, soon)), agent.radius).share < 1:
        return False
    aim_route(ref(agent.route), place)
    return True


@kernel
def slack_of(agent: Ref[CrowdAgent]) -> float:
    """Return how far its target may draw away from a follower at rest."""
    return max(TRAILING_SHARE * agent.pursuit.distance, agent.radius)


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
def set_course(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent], is_formed: bool) -> None:
    """Choose the velocity of a pursuer that sees its goal, and where it looks; or have it rest."""
    own, aim = ref(agent.pursuit), agent.pursuit.ground
    gap = span(agent.here, aim) - own.distance - own.held_back - unseen_gain(crowd, agent, target)
    off, slack = max(gap, 0.0), slack_of(agent)
    if is_formed:
        place = shifted(end_of(ref(agent.route)), head_start(crowd, target), -1.0)
        off, slack = span(agent.here, place), RESTLESS_RADII * agent.radius
        own.wanted = velocity_in_formation(agent, target, place)
    elif own.style != HUNTING:
        own.wanted = velocity_after(agent, target, aim, gap)
        own.wanted = plus(own.wanted, circling_velocity(agent, target), 1.0 if own.has_place else 0.0)
    else:
        off, slack = off * RESTLESS_RADII / REACH_SLACK, RESTLESS_RADII * agent.radius  # it never rests out of reach
        if own.has_place and not heads_off(agent, target):
            off, own.wanted = max(off, fabs(way_round(agent))), velocity_in_ring(agent, target, gap)
        else:
            aim = meeting_point(crowd, agent, target)
            own.wanted = velocity_after(agent, target, aim, gap)
    afar = clamp(gap / (LOOK_AHEAD_RADII * agent.radius), 0.0, 1.0)
    own.look = blended(
        towards(agent.here, shifted(own.ground, head_start(crowd, target), -1.0)), towards(agent.here, aim), afar
    )
    if is_formed:
        is_there = off < AWAY_RADII * agent.radius
        own.look = Vec(cos(target.track.ahead), sin(target.track.ahead)) if is_there else own.wanted
    has_stopped = target.track.stood > 0 or (own.style != HUNTING and not is_formed and (own.is_content or gap < 0))
    own.is_content = has_stopped and off <= (slack if own.is_content else SETTLED_RADII * agent.radius)
    if own.is_content:
        own.wanted = Vec(0.0, 0.0)


@kernel
def set_pace(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> None:
    """Choose how fast a pursuer follows its route, which ends at its target or leads to a link."""
    own, route = ref(agent.pursuit), ref(agent.route)
    left = way_left(agent) + span(end_of(route), own.ground)
    onwards = towards(route.stack.items[1].point if route.stack.size > 1 else agent.here, end_of(route))
    pace = speed_to_close(agent, target, left - own.distance - own.held_back, onwards)
    own.pace, own.is_content = max(pace, BLIND_SHARE * agent.speed), False


@kernel
def note_approach(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent], is_formed: bool) -> None:
    """Report that a pursuer has come within reach, or note that it has fallen away."""
    beyond = gap_to(crowd, agent, target) - agent.pursuit.reach - max(unseen_gain(crowd, agent, target), 0.0)
    away = AWAY_RADII * agent.radius if agent.pursuit.style == HUNTING else slack_of(agent)
    if is_formed:
        beyond = span(agent.here, end_of(ref(agent.route))) - RESTLESS_RADII * agent.radius
    if agent.sees_target and beyond <= REACH_SLACK * agent.radius and not agent.at_target:
        agent.at_target, agent.ordered_at = True, crowd.now
        notify(crowd, NOTICE_TARGET_REACHED, agent.row, agent.target)
    elif beyond > away:
        agent.at_target = False


@kernel
def pursue(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Bring a pursuer's goal up to date for this tick."""
    target, saw, last_seen = agent_at(crowd, agent.target), agent.sees_target, agent.pursuit.ground
    agent.pursuit.ground = ground_under(crowd, agent, target)
    before, old_end = distance_left(ref(agent.route), agent.here), end_of(ref(agent.route))
    is_formed = False
    every = SLOT_TICKS if agent.pursuit.is_behind_pack else SLOT_TICKS // 2
    if saw or agent.plan.stale or (crowd.ticks + agent.row) % every == 0:
        is_formed = agent.pursuit.style == IN_FORMATION and aim_at_place(crowd, agent, target)
        agent.sees_target = is_formed or aim_straight(crowd, agent, target)
        if saw and not agent.sees_target:
            agent.goal = Point(FAR, FAR, FAR)  # no search is on its way to where the target now is
            extend_after(crowd, agent, last_seen)
        if not agent.sees_target:
            keep_after(crowd, agent)
    if span(old_end, end_of(ref(agent.route))) > 0:
        shift_progress(agent, distance_left(ref(agent.route), agent.here) - before)
        if (
            agent.plan.to_go[SLOTS] == 0
            and span(agent.plan.samples[SLOTS], end_of(ref(agent.route))) > agent.radius / 4
        ):
            agent.plan.stale = agent.plan.stale or agent.plan.age > 0
    most = shuffling_speed(agent, target) * TICK
    agent.pursuit.held_back += clamp(agent.pursuit.second_row - agent.pursuit.held_back, -most, most)
    if agent.sees_target:
        set_course(crowd, agent, target, is_formed)
        agent.pursuit.pace = norm(agent.pursuit.wanted.x, agent.pursuit.wanted.y)
    else:
        set_pace(agent, target)
    note_approach(crowd, agent, target, is_formed)
