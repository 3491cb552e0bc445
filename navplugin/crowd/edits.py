"""What an edit of the layout does to agents."""

from typing import Final

from navplugin.crowd.errands import end_errand
from navplugin.crowd.moving import MoveCheck, clear_the_way, halt
from navplugin.crowd.reservations import change_aim
from navplugin.crowd.state import (
    IDLE,
    NO_ERRAND,
    NOBODY,
    NOTICE_FLOOR_LOST,
    NOTICE_FLOOR_REGAINED,
    NOTICE_WANTS_ROUTE,
    NOTICE_WANTS_SHORTCUT,
    Crowd,
    Mover,
    mover_at,
    notify,
    walker_of,
)
from navplugin.grid.placing import SKIN, WAY_OUT_CELLS, fits, is_on_floor, nearest_place, snap_reach
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, kernel, ref, value_of
from navplugin.native.geometry import FAR, Box, Point, between, box_around, boxes_meet, distance_to_box, span
from navplugin.route.route import Route, aim_route, cost_left, end_of

CLEARLY_SHORTER: Final = 0.9  # an agent changes to a route that is no more than this share of its own


@kernel
def note_floor(crowd: Ref[Crowd], mover: Ref[Mover], is_floorless: bool) -> None:
    """Tell the world if an agent's floor has gone, or come back."""
    if is_floorless != mover.is_floorless:
        mover.is_floorless = is_floorless
        notify(crowd, NOTICE_FLOOR_LOST if is_floorless else NOTICE_FLOOR_REGAINED, mover.row, NOBODY)


@kernel
def check_footing(crowd: Ref[Crowd], mover: Ref[Mover], feet: Point) -> None:
    """Find the way out for an agent that does not fit where it is. One whose floor is gone stays put."""
    view = crowd.views.items[0]
    if fits(view, feet, mover.radius):
        mover.way_out = feet
        note_floor(crowd, mover, False)
        return
    bare = value_of(view)
    bare.ignores_obstacles = True
    has_floor = is_on_floor(ref(bare), feet)
    reach = snap_reach(view, mover.radius) + (WAY_OUT_CELLS * view.grid.lattice.cell if has_floor else 0.0)
    place = nearest_place(view, feet, mover.radius, reach)
    mover.misplaced, mover.way_out = True, place.point
    note_floor(crowd, mover, not has_floor and not place.found)


@kernel
def is_cut(route: Ref[Route], view: Ref[View], feet: Point, radius: float, edit: Box) -> bool:
    """Say whether an edit has blocked a route."""
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        if boxes_meet(box_around(feet, following, radius), edit) and not sees(view, feet, following, radius):
            return True
        feet = following
    return boxes_meet(box_around(feet, feet, radius), edit) and not fits(view, feet, radius)


@kernel
def feel_edit(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, edit: Box, share: float) -> None:
    """Keep an agent safe from an edit made part of the way through its step, and ask for a route if it needs one."""
    mover = mover_at(crowd, row)
    feet, view = between(mover.here, mover.there, share), crowd.views.items[mover.view]
    if mover.misplaced or boxes_meet(box_around(feet, mover.there, mover.radius * SKIN), edit):
        was_misplaced = mover.misplaced
        if not was_misplaced or mover.is_floorless or not fits(crowd.views.items[0], mover.way_out, mover.radius):
            check_footing(crowd, mover, feet)
        if not was_misplaced and (
            mover.misplaced or sweep(crowd.views.items[0], feet, mover.there, mover.radius).share < 1
        ):
            halt(mover, share)
            clear_the_way(crowd, check, row, share)
    if boxes_meet(mover.plan.box, edit) and mover.plan.route_slots == 0:
        mover.plan.stale, mover.plan.is_kept = True, False
    if mover.errand.kind != NO_ERRAND and is_cut(ref(mover.errand.route), view, mover.here, mover.radius, edit):
        end_errand(crowd, mover)
    if mover.misplaced:
        notify(crowd, NOTICE_WANTS_ROUTE, row, NOBODY)
    elif is_cut(ref(mover.route), view, mover.here, mover.radius, edit):
        if mover.task == IDLE:
            aim_route(ref(mover.route), mover.there)
            change_aim(mover)
        else:
            notify(crowd, NOTICE_WANTS_ROUTE, row, NOBODY)


@kernel
def feel_opening(crowd: Ref[Crowd], row: int, opening: Box) -> None:
    """Ask for a search if a way through an opening could be clearly cheaper than an agent's route."""
    mover, walker = mover_at(crowd, row), walker_of(crowd, mover_at(crowd, row))
    if mover.task == IDLE:
        return
    goal = mover.goal if mover.route.beyond > 0 and mover.goal.x < FAR else end_of(ref(mover.route))
    to_link, from_link, quickest = FAR, FAR, FAR
    for index in range(walker.view.link_count):
        link = ref(walker.view.links[index])
        to_link, from_link = min(to_link, span(mover.here, link.start)), min(from_link, span(link.end, goal))
        quickest = min(quickest, link.duration * mover.speed)
    there = min(distance_to_box(mover.here, opening), to_link + quickest)
    least = there + min(distance_to_box(goal, opening), quickest + from_link)
    least = max(least, min(span(mover.here, goal), to_link + quickest + from_link))
    if least < CLEARLY_SHORTER * cost_left(ref(mover.route), ref(walker), mover.here):
        notify(crowd, NOTICE_WANTS_SHORTCUT, row, NOBODY)
