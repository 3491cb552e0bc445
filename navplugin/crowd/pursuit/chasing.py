"""Keeps a pursuer's goal on its target: straight at it in sight, and otherwise at the end of a route."""

from typing import Final

from navplugin.crowd.progress import shift_progress
from navplugin.crowd.pursuit.courses import (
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
from navplugin.crowd.state import (
    HUNTING,
    IN_FORMATION,
    NOBODY,
    NOTICE_TARGET_REACHED,
    NOTICE_WANTS_ROUTE,
    SLOT_TICKS,
    SLOTS,
    TICK,
    Crowd,
    Mover,
    mover_at,
    notify,
    walker_of,
    way_left,
)
from navplugin.grid.placing import pushed_clear
from navplugin.grid.raycast import sees, sweep
from navplugin.native.dialect import Ref, cos, fabs, kernel, ref, sin
from navplugin.native.geometry import FAR, Point, Vec, blended, clamp, dot, norm, shifted, span, towards
from navplugin.route.route import aim_route, distance_left, end_of, extend_route
from navplugin.route.walker import cost_between

REACH_SLACK: Final = 0.1  # in radii: this near its reach counts as there,
AWAY_RADII: Final = 2.0  # and from this far beyond it the next approach begins
SETTLED_RADII: Final = 0.02  # this near its place, a pursuer of a standing target comes to rest,
RESTLESS_RADII: Final = 0.25  # until it is this far from it;
TRAILING_SHARE: Final = 0.25  # or, a follower, this share of its distance
DRIFT_SHARE: Final = 0.15  # a target that has moved by this share of the route, or a radius, is searched for again;
THRONG_DRIFT_SHARE: Final = 0.5  # or this, by one that its pack holds up anyway
STRAIGHT_SHARE: Final = 1.1  # a way that costs no more than this times the straight line is as good
FOLD_SECONDS: Final = 1.0  # a formation folds this long before a place of it meets a wall
STEP_ROOM: Final = 1.25  # of its target's step in a tick: the least gap that a pursuer can hold
LOOK_AHEAD_RADII: Final = 8.0  # from this far off, a hunter looks where it runs and not at its target
BLIND_SHARE: Final = 0.3  # of its speed: the slowest at which it walks up to a target that it cannot get at


@kernel
def extend_after(crowd: Ref[Crowd], mover: Ref[Mover], centre: Point) -> bool:
    """Carry a route on to where its target is, if its end sees that."""
    walker, route = walker_of(crowd, mover), ref(mover.route)
    place = pushed_clear(walker.view, centre, mover.radius)
    if not place.found or route.beyond > 0 or not sees(walker.view, end_of(route), place.point, mover.radius):
        return False
    if span(end_of(route), place.point) > 0:
        extend_route(route, ref(walker), mover.here, place.point)
    return True


@kernel
def keep_after(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Lengthen a route after a target that is out of sight, and ask for a new one once that has drifted.

    One that is committed to its way keeps to it for as long as it leads there.
    """
    centre = mover.pursuit.ground
    leads_there = extend_after(crowd, mover, centre)
    if leads_there and crowd.now < mover.progress.committed_until:
        return
    share = THRONG_DRIFT_SHARE if leads_there and mover.pursuit.is_behind_pack else DRIFT_SHARE
    drift = span(mover.goal, centre) + fabs(mover.goal.z - centre.z)
    if not mover.recording and drift > max(mover.radius, share * way_left(mover)):
        notify(crowd, NOTICE_WANTS_ROUTE, mover.row, NOBODY)


@kernel
def aim_straight(crowd: Ref[Crowd], mover: Ref[Mover], target: Ref[Mover]) -> bool:
    """Make a pursuer's route the straight line to within its distance of the target, if nothing is better."""
    walker, centre, distance = walker_of(crowd, mover), mover.pursuit.ground, mover.pursuit.distance
    gap = max(span(mover.here, centre) - distance, 0.0)
    is_roundabout = not mover.sees_target and way_left(mover) > STRAIGHT_SHARE * (gap + distance)
    if is_roundabout and crowd.now < mover.progress.committed_until:
        return False
    stop = shifted(mover.here, towards(mover.here, centre), gap if gap > SETTLED_RADII * mover.radius else 0.0)
    hit = sweep(walker.view, mover.here, stop, mover.radius)
    stop.z = hit.z
    if hit.share < 1 or not can_get_at(crowd, stop, target, centre):
        return False
    if cost_between(ref(walker), mover.here, stop) > STRAIGHT_SHARE * gap + distance:
        return False  # a search may know a cheaper way
    aim_route(ref(mover.route), stop)
    return True


@kernel
def aim_at_place(crowd: Ref[Crowd], mover: Ref[Mover], leader: Ref[Mover]) -> bool:
    """Make a follower's route the straight line to its place in a formation, if there is room for it there."""
    view, centre = crowd.views.items[mover.view], mover.pursuit.ground
    place = shifted(centre, offset_in_world(mover, leader), 1.0)
    hit = sweep(view, mover.here, place, mover.radius)
    place.z = hit.z
    if hit.share < 1 or crowd.now < mover.progress.committed_until or not can_get_at(crowd, place, leader, centre):
        return False
    soon = forecast(crowd, centre, leader.track.velocity, FOLD_SECONDS, leader.radius)
    if sweep(view, place, shifted(place, towards(centre, soon), span(centre, soon)), mover.radius).share < 1:
        return False
    aim_route(ref(mover.route), place)
    return True


@kernel
def slack_of(mover: Ref[Mover]) -> float:
    """Return how far its target may draw away from a follower at rest."""
    return max(TRAILING_SHARE * mover.pursuit.distance, mover.radius)


@kernel
def unseen_gain(crowd: Ref[Crowd], mover: Ref[Mover], target: Ref[Mover]) -> float:
    """Return how much nearer a pursuer is than it looks.

    A target that the game moves has had the whole frame already. And no step may end where it still stands, so one
    that draws away is always a step ahead: with less reach than that, a pursuer touches it only in between.
    """
    inwards = towards(mover.here, mover.pursuit.ground)
    step = STEP_ROOM * dot(target.track.velocity, inwards) * TICK
    return dot(head_start(crowd, target), inwards) + max(step - mover.pursuit.reach, 0.0)


@kernel
def set_course(crowd: Ref[Crowd], mover: Ref[Mover], target: Ref[Mover], is_formed: bool) -> None:
    """Choose the velocity of a pursuer that sees its goal, and where it looks; or have it rest."""
    own, aim = ref(mover.pursuit), mover.pursuit.ground
    gap = span(mover.here, aim) - own.distance - own.held_back - unseen_gain(crowd, mover, target)
    off, slack = max(gap, 0.0), slack_of(mover)
    if is_formed:
        place = shifted(end_of(ref(mover.route)), head_start(crowd, target), -1.0)
        off, slack = span(mover.here, place), RESTLESS_RADII * mover.radius
        own.wanted = velocity_in_formation(mover, target, place)
    elif own.style != HUNTING:
        own.wanted = velocity_after(mover, target, aim, gap)
    else:
        off, slack = off * RESTLESS_RADII / REACH_SLACK, RESTLESS_RADII * mover.radius  # it never rests out of reach
        if own.has_place and not heads_off(mover, target):
            off, own.wanted = max(off, fabs(way_round(mover))), velocity_in_ring(mover, target, gap)
        else:
            aim = meeting_point(crowd, mover, target)
            own.wanted = velocity_after(mover, target, aim, gap)
    afar = clamp(gap / (LOOK_AHEAD_RADII * mover.radius), 0.0, 1.0)
    own.look = blended(towards(mover.here, own.ground), towards(mover.here, aim), afar)
    if is_formed:
        is_there = off < AWAY_RADII * mover.radius
        own.look = Vec(cos(target.track.ahead), sin(target.track.ahead)) if is_there else own.wanted
    has_stopped = target.track.stood > 0 or (own.style != HUNTING and not is_formed and (own.is_content or gap < 0))
    own.is_content = has_stopped and off <= (slack if own.is_content else SETTLED_RADII * mover.radius)
    if own.is_content:
        own.wanted = Vec(0.0, 0.0)


@kernel
def set_pace(mover: Ref[Mover], target: Ref[Mover]) -> None:
    """Choose how fast a pursuer follows its route, which ends at its target or leads to a link."""
    own, route = ref(mover.pursuit), ref(mover.route)
    left = way_left(mover) + span(end_of(route), own.ground)
    onwards = towards(route.stack.items[1].point if route.stack.size > 1 else mover.here, end_of(route))
    pace = speed_to_close(mover, target, left - own.distance - own.held_back, onwards)
    own.pace, own.is_content = max(pace, BLIND_SHARE * mover.speed), False


@kernel
def note_approach(crowd: Ref[Crowd], mover: Ref[Mover], target: Ref[Mover], is_formed: bool) -> None:
    """Report that a pursuer has come within reach, or note that it has fallen away."""
    beyond = gap_to(crowd, mover, target) - mover.pursuit.reach - max(unseen_gain(crowd, mover, target), 0.0)
    away = AWAY_RADII * mover.radius if mover.pursuit.style == HUNTING else slack_of(mover)
    if is_formed:
        beyond = span(mover.here, end_of(ref(mover.route))) - RESTLESS_RADII * mover.radius
    if mover.sees_target and beyond <= REACH_SLACK * mover.radius and not mover.at_target:
        mover.at_target, mover.ordered_at = True, crowd.now
        notify(crowd, NOTICE_TARGET_REACHED, mover.row, mover.target)
    elif beyond > away:
        mover.at_target = False


@kernel
def pursue(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Bring a pursuer's goal up to date for this tick."""
    target, saw, last_seen = mover_at(crowd, mover.target), mover.sees_target, mover.pursuit.ground
    mover.pursuit.ground = ground_under(crowd, mover, target)
    before, old_end = distance_left(ref(mover.route), mover.here), end_of(ref(mover.route))
    is_formed = False
    every = SLOT_TICKS if mover.pursuit.is_behind_pack else SLOT_TICKS // 2
    if saw or mover.plan.stale or (crowd.ticks + mover.row) % every == 0:
        is_formed = mover.pursuit.style == IN_FORMATION and aim_at_place(crowd, mover, target)
        mover.sees_target = is_formed or aim_straight(crowd, mover, target)
        if saw and not mover.sees_target:
            mover.goal = Point(FAR, FAR, FAR)  # no search is on its way to where the target now is
            extend_after(crowd, mover, last_seen)
        if not mover.sees_target:
            keep_after(crowd, mover)
    if span(old_end, end_of(ref(mover.route))) > 0:
        shift_progress(mover, distance_left(ref(mover.route), mover.here) - before)
        if mover.plan.to_go[SLOTS] == 0 and span(mover.plan.knots[SLOTS], end_of(ref(mover.route))) > mover.radius / 4:
            mover.plan.stale, mover.plan.is_obsolete = mover.plan.stale or mover.plan.age > 0, True
    most = shuffling_speed(mover, target) * TICK
    mover.pursuit.held_back += clamp(mover.pursuit.second_row - mover.pursuit.held_back, -most, most)
    if mover.sees_target:
        set_course(crowd, mover, target, is_formed)
        mover.pursuit.pace = norm(mover.pursuit.wanted.x, mover.pursuit.wanted.y)
    else:
        set_pace(mover, target)
    note_approach(crowd, mover, target, is_formed)
