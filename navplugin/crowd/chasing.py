"""Keeps a chaser's route on its target between searches, and spreads a pack round it."""

from typing import Final

from navplugin.crowd.progress import shift_progress
from navplugin.crowd.state import (
    AGENT,
    CHASING,
    NOBODY,
    NOTICE_TARGET_REACHED,
    NOTICE_WANTS_ROUTE,
    SLOT_TICKS,
    SLOTS,
    Crowd,
    mover_at,
    notify,
    walker_of,
)
from navplugin.grid.placing import HAIR_CELLS, on_meant_deck, pushed_clear
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, blank, cos, fabs, free, kernel, ref, sin
from navplugin.native.geometry import FAR, PI, Point, Vec, box_around, shifted, span, towards, turned
from navplugin.route.route import aim_route, distance_left, end_of, extend_route
from navplugin.route.walker import cost_between

PACK_RADII: Final = 14.0  # within this of its target, a chaser picks a place that no other has
PACK_RINGS: Final = 4
RING_PLACES: Final = 24
PACK_GAP: Final = 1.1  # of two radii, between chasers
REACH_SLACK: Final = 0.1  # in radii: this near its reach counts as there
DRIFT_SHARE: Final = 0.15  # a target that has moved by this share of the route, or a radius, is searched for again


@kernel
def is_place_taken(crowd: Ref[Crowd], row: int, pack: Ref[List[int]], place: Point) -> bool:
    """Say whether a chaser that is nearer its own place has this one."""
    mover = mover_at(crowd, row)
    for index in range(pack.size):
        other = mover_at(crowd, pack.items[index])
        if pack.items[index] != row and other.kind == AGENT and other.task == CHASING and other.sees_target:
            theirs = end_of(ref(other.route))
            if (
                other.target == mover.target
                and span(theirs, place) < PACK_GAP * (mover.radius + other.radius)
                and span(other.here, theirs) <= span(mover.here, place)
            ):
                return True
    return False


@kernel
def place_in_pack(crowd: Ref[Crowd], row: int, centre: Point, distance: float, direct: Point) -> Point:
    """Return the free place round a target that is nearest it, and then nearest the chaser."""
    mover, pack = mover_at(crowd, row), blank(List[int])
    view, best = crowd.views.items[mover.view], direct
    find_in(ref(crowd.far), box_around(centre, centre, PACK_RADII * crowd.widest), ref(pack))
    if is_place_taken(crowd, row, ref(pack), direct):
        best = mover.here
        for index in range(PACK_RINGS * RING_PLACES):
            ring = distance + index // RING_PLACES * 2 * PACK_GAP * mover.radius
            if ring > span(mover.here, centre) + mover.radius:
                break  # it is nearer than that already
            angle = (index % RING_PLACES + 1) // 2 * (2 * PI / RING_PLACES) * (1.0 if index % 2 else -1.0)
            place = shifted(centre, turned(towards(centre, mover.here), Vec(cos(angle), sin(angle))), ring)
            if (
                not is_place_taken(crowd, row, ref(pack), place)
                and sees(view, mover.here, place, mover.radius)
                and sees(view, place, centre, HAIR_CELLS * view.grid.lattice.cell)
            ):
                best = place
                break
    free(pack.items)
    return best


@kernel
def steer_straight(crowd: Ref[Crowd], row: int, centre: Point, distance: float) -> bool:
    """Aim a chaser straight at a target in clear sight, to stop at a distance from it. Say whether it is in sight."""
    mover, walker = mover_at(crowd, row), walker_of(crowd, mover_at(crowd, row))
    gap = span(mover.here, centre) - distance
    stop = shifted(mover.here, towards(mover.here, centre), gap) if gap > 1e-6 * mover.radius else mover.here
    stop = on_ground(walker.view.grid, Point(stop.x, stop.y, centre.z)) if gap > distance else stop
    if not sees(walker.view, mover.here, stop, mover.radius):
        return False
    if not sees(walker.view, stop, centre, HAIR_CELLS * walker.view.grid.lattice.cell):
        return False
    if cost_between(ref(walker), mover.here, stop) > 1.1 * max(gap, 0.0) + distance:
        return False  # a search may know a cheaper way
    if gap < PACK_RADII * mover.radius:
        stop = place_in_pack(crowd, row, centre, distance, stop)
    aim_route(ref(mover.route), stop)
    return True


@kernel
def keep_after(crowd: Ref[Crowd], row: int, centre: Point) -> None:
    """Lengthen a route after a target that is out of sight, and ask for a new one once that has drifted."""
    mover, walker = mover_at(crowd, row), walker_of(crowd, mover_at(crowd, row))
    route, place = ref(mover.route), pushed_clear(crowd.views.items[mover.view], centre, mover.radius)
    if (
        place.found
        and route.beyond == 0
        and span(end_of(route), place.point) > 0
        and sees(walker.view, end_of(route), place.point, mover.radius)
    ):
        extend_route(route, ref(walker), mover.here, place.point)
    drift = span(mover.goal, centre) + fabs(mover.goal.z - centre.z)
    if not mover.recording and drift > max(
        mover.radius, DRIFT_SHARE * (distance_left(route, mover.here) + route.beyond)
    ):
        notify(crowd, NOTICE_WANTS_ROUTE, row, NOBODY)


@kernel
def pursue(crowd: Ref[Crowd], row: int) -> None:
    """Bring a chaser's route up to date for this tick."""
    mover = mover_at(crowd, row)
    target, saw = mover_at(crowd, mover.target), mover.sees_target
    centre = on_meant_deck(crowd.views.items[0].grid, target.here, mover.radius)
    distance, before = mover.radius + target.radius + mover.reach, distance_left(ref(mover.route), mover.here)
    on_time, old_end = (crowd.ticks + row) % SLOT_TICKS == 0, end_of(ref(mover.route))
    if saw or on_time or mover.plan.stale:
        mover.sees_target = steer_straight(crowd, row, centre, distance)
    if saw and not mover.sees_target:
        mover.goal = Point(FAR, FAR, FAR)  # no search is on its way to where the target now is
    if not mover.sees_target and (saw or on_time or mover.plan.stale):
        keep_after(crowd, row, centre)
    if span(old_end, end_of(ref(mover.route))) > 0:
        shift_progress(mover, distance_left(ref(mover.route), mover.here) - before)
        if mover.plan.to_go[SLOTS] == 0 and span(mover.plan.knots[SLOTS], end_of(ref(mover.route))) > mover.radius / 4:
            mover.plan.stale, mover.plan.is_obsolete = True, True
    gap = span(mover.here, centre) - distance
    if mover.sees_target and gap <= REACH_SLACK * mover.radius and not mover.at_target:
        mover.at_target, mover.ordered_at = True, crowd.now
        notify(crowd, NOTICE_TARGET_REACHED, row, mover.target)
    elif gap > mover.radius:
        mover.at_target = False
