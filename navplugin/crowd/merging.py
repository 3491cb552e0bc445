"""Takes what an agent's copy has decided on another thread, as far as that still holds.

The copy thought one tick ahead. It may be late, and the game may have changed anything meanwhile. Nothing here
bears on safety, which is the move check's.
"""

from typing import Final

from navplugin.crowd.edits import is_cut
from navplugin.crowd.memory import copy_waypoints
from navplugin.crowd.reservations import shift_window
from navplugin.crowd.state import CHASING, INTENT, NO_ERRAND, SLOT_TICKS, SLOTS, Crowd, Mover, active_route, walker_of
from navplugin.crowd.tick import review_age
from navplugin.grid.raycast import sees
from navplugin.native.dialect import Ref, kernel, ref, struct
from navplugin.native.geometry import FAR, Box, Point, span
from navplugin.route.route import Route, mend, tether

EVERYWHERE: Final = FAR / 2


@struct
class Base:
    """What an agent was like when it was copied, by which to tell who has changed what since."""

    aims: int
    order: int
    route: int  # editions
    errand: int


@kernel
def take_route(
    crowd: Ref[Crowd], mover: Ref[Mover], own: Ref[Route], new: Ref[Route], feet: Point, edited: bool
) -> bool:
    """Give an agent a route that was made for other feet, unless it cannot join it, or an edit has cut it."""
    walker, has_moved = walker_of(crowd, mover), span(feet, mover.here) > 0
    if has_moved and not sees(walker.view, mover.here, feet, mover.radius):
        return False
    if edited and is_cut(new, walker.view, feet, mover.radius, Box(-EVERYWHERE, -EVERYWHERE, EVERYWHERE, EVERYWHERE)):
        return False
    copy_waypoints(ref(new.stack), ref(own.stack))
    own.frayed, own.beyond, own.edition = new.frayed, new.beyond, own.edition + 1
    if has_moved:
        tether(own, ref(walker), feet, mover.here)
    return True


@kernel
def take_errand(crowd: Ref[Crowd], mover: Ref[Mover], twin: Ref[Mover], base: Base, edited: bool) -> bool:
    """Give an agent its copy's errand, and say whether it could."""
    is_new = twin.errand.kind != NO_ERRAND and twin.errand.route.edition != base.errand
    if is_new and not take_route(crowd, mover, ref(mover.errand.route), ref(twin.errand.route), twin.here, edited):
        return False
    route, until = mover.errand.route, mover.errand.until
    mover.errand = twin.errand
    mover.errand.route, mover.errand.until = route, max(until, twin.errand.until)
    return True


@kernel
def take_progress(mover: Ref[Mover], twin: Ref[Mover]) -> None:
    """Give an agent its copy's passage, progress and wish for a detour."""
    own, samples, avoid = mover.progress, mover.passage.samples, mover.avoid
    mover.progress, mover.passage, mover.avoid = twin.progress, twin.passage, twin.avoid
    twin.passage.samples, twin.avoid, mover.detour_worth = samples, avoid, twin.detour_worth
    mover.progress.neared_at = max(own.neared_at, twin.progress.neared_at)
    mover.progress.gained_at = max(own.gained_at, twin.progress.gained_at)
    mover.progress.moved_at = max(own.moved_at, twin.progress.moved_at)
    mover.progress.hoped_at = max(own.hoped_at, twin.progress.hoped_at)


@kernel
def take_plan(crowd: Ref[Crowd], mover: Ref[Mover], twin: Ref[Mover], thought_at: int, is_alike: bool) -> None:
    """Give an agent its copy's plan, without the slots that have ended since, and the route that it mended for that."""
    mover.plan = twin.plan
    for index in range(INTENT):
        mover.intent[index] = twin.intent[index]
    route, mended = active_route(mover), active_route(twin)
    if twin.plan.age == 0 and route.frayed:
        if is_alike and mover.task != CHASING and span(mover.here, twin.here) == 0:
            copy_waypoints(ref(mended.stack), ref(route.stack))
            route.frayed = mended.frayed
        else:
            walker = walker_of(crowd, mover)
            mend(route, ref(walker), mover.here)
    for _ in range(min(crowd.ticks // SLOT_TICKS - thought_at // SLOT_TICKS, SLOTS)):
        shift_window(ref(mover.plan))
        review_age(crowd, mover)


@kernel
def merge_mover(
    crowd: Ref[Crowd], mover: Ref[Mover], twin: Ref[Mover], base: Base, thought_at: int, edited: bool
) -> bool:
    """Take a copy's decisions, and say whether the agent is still about the same business as it."""
    if mover.aims != base.aims or mover.misplaced or twin.misplaced:
        return False
    is_alike = mover.task == twin.task and mover.route.edition == base.route
    if is_alike and twin.route.edition != base.route and mover.task != CHASING:
        is_alike = take_route(crowd, mover, ref(mover.route), ref(twin.route), twin.here, edited)
    if is_alike:
        mover.claimed, mover.gathering, mover.is_new = twin.claimed, twin.gathering, twin.is_new
    if not take_errand(crowd, mover, twin, base, edited):
        return False
    take_progress(mover, twin)
    take_plan(crowd, mover, twin, thought_at, is_alike)
    return mover.order == base.order
