"""Agents whose bodies the game moves. Each is planned for like any other, but its step is only offered."""

from typing import Final

from navplugin.crowd.moving import MoveCheck, move_all, take_best_step
from navplugin.crowd.pushing import decide_pushes
from navplugin.crowd.stalls import THRONG_PATIENCES
from navplugin.crowd.state import (
    AGENT,
    CHASING,
    GOING,
    IDLE,
    NO_ERRAND,
    NOBODY,
    NOTICE_BLOCKED,
    TICK,
    WALKING_SHARE,
    Crowd,
    Mover,
    active_route,
    mover_at,
    notify,
)
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import Point, Vec, between, dot, norm, span, towards
from navplugin.route.route import Route, distance_left, end_of

THERE_RADII: Final = 0.1  # a body this near the end of its route is there,
NEAR_RADII: Final = 1.0  # and this near if it has overshot,
NEAR_SECONDS: Final = 0.7  # or has got no nearer for this long
APPROACH_SECONDS: Final = 0.4  # it is offered no more than would take it there in this time, since it may lag;
CREEP_RADII: Final = 2.0  # but at least this many radii a second,
CREEP_SHARE: Final = 0.25  # or this share of its speed
THIN_RADII: Final = 0.5  # of the disc that must clear a move: a body that slides round a corner cuts it a little
STRAY_SECONDS: Final = 0.25  # in which a body that overlaps a wall is steered clear of it
MOTION_EASE: Final = 0.4  # the share of a tick's motion in a body's velocity: frames and ticks are out of step
HEED_RADII: Final = 0.5  # a body that has moved this far has heeded its offers,
HEED_SECONDS: Final = 0.3  # or as far as it walks in this time
STUCK_AFTER: Final = 1.5  # seconds of offers unheeded, after which its team goes round it,
STUCK_FOR: Final = 3.0  # until this long after the last


@kernel
def is_game_moved(mover: Ref[Mover]) -> bool:
    """Say whether a row is an agent that the game moves."""
    return mover.kind == AGENT and mover.drive.by_game


@kernel
def end_here(route: Ref[Route], feet: Point) -> None:
    """Have a route be over, with nothing else about it changed."""
    route.stack.size, route.stack.items[0].point = 1, feet


@kernel
def offer_step(crowd: Ref[Crowd], check: Ref[MoveCheck], mover: Ref[Mover]) -> None:
    """Offer the best step that an agent could take if nobody made way for it."""
    left, length = distance_left(active_route(mover), mover.here), span(mover.here, mover.wish)
    if mover.wish_ahead >= 0 and mover.task != CHASING:
        creep = min(CREEP_RADII * mover.radius, CREEP_SHARE * mover.speed)
        length = min(length, max(creep, left / APPROACH_SECONDS) * TICK)
    mover.drive.offer, mover.drive.climb = Vec(0.0, 0.0), 0.0
    if length > 0:
        mover.wish = between(mover.here, mover.wish, length / span(mover.here, mover.wish))
        take_best_step(crowd, check, mover.row)
        if span(mover.here, mover.there) > 0:
            mover.drive.offer = Vec((mover.there.x - mover.here.x) / TICK, (mover.there.y - mover.here.y) / TICK)
            mover.drive.climb = (on_ground(crowd.views.items[0].grid, mover.there).z - mover.here.z) / TICK
    mover.there, mover.decided, mover.wish_ahead = mover.here, True, -1


@kernel
def offer_steps(crowd: Ref[Crowd], check: Ref[MoveCheck]) -> None:
    """Check the decided steps again, now without counting on anyone that the game moves to take theirs."""
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT:
            if span(mover.there, mover.wish) > 0:
                mover.wish, mover.wish_ahead = mover.there, -1
            mover.there, mover.decided = mover.here, mover.drive.by_game
    decide_pushes(crowd, check)
    move_all(crowd, check)
    for row in range(crowd.rows.size):
        mover_at(crowd, row).decided = True
    for row in range(crowd.rows.size):
        if is_game_moved(mover_at(crowd, row)):
            offer_step(crowd, check, mover_at(crowd, row))


@kernel
def offered_velocity(mover: Ref[Mover]) -> Point:
    """Return what the game is asked for: the offer, bent away from any wall that the body overlaps."""
    drive = ref(mover.drive)
    if drive.offer.x == 0 and drive.offer.y == 0:
        return Point(0.0, 0.0, 0.0)
    x, y = drive.offer.x - drive.stray.x / STRAY_SECONDS, drive.offer.y - drive.stray.y / STRAY_SECONDS
    share = norm(drive.offer.x, drive.offer.y) / max(norm(x, y), norm(drive.offer.x, drive.offer.y))
    return Point(x * share, y * share, drive.climb)


@kernel
def pass_waypoints(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Drop the waypoints that are within a step of a body. It never lands on one, and would be sent back for it."""
    stack, view, thin = ref(active_route(mover).stack), crowd.views.items[mover.view], THIN_RADII * mover.radius
    while (
        stack.size > 1
        and span(mover.here, stack.items[stack.size - 1].point) < mover.speed * TICK
        and sees(view, mover.here, stack.items[stack.size - 2].point, thin)
    ):
        stack.size -= 1


@kernel
def settle_if_there(crowd: Ref[Crowd], mover: Ref[Mover], start: Point) -> None:
    """End the route of a body that is as near its end as it is likely to get."""
    route = active_route(mover)
    left, end = distance_left(route, mover.here), end_of(route)
    is_final = mover.errand.kind != NO_ERRAND or mover.task == IDLE or (mover.task == GOING and mover.claimed)
    if is_final and dot(mover.drive.offer, towards(mover.here, end)) >= 0:  # else it is making way
        is_stalled = crowd.now - mover.progress.moved_at > NEAR_SECONDS
        has_overshot = span(mover.here, end) > span(start, end) + 0.01 * mover.radius
        if left <= (NEAR_RADII if has_overshot or is_stalled else THERE_RADII) * mover.radius:
            end_here(route, mover.here)


@kernel
def note_heed(crowd: Ref[Crowd], mover: Ref[Mover], start: Point) -> None:
    """Note whether the game moves a body as it is asked to, and end the order of one that gets nowhere."""
    drive = ref(mover.drive)
    drive.moved = Vec(drive.moved.x + mover.here.x - start.x, drive.moved.y + mover.here.y - start.y)
    has_heeded = norm(drive.moved.x, drive.moved.y) > min(HEED_RADII * mover.radius, HEED_SECONDS * mover.speed)
    is_asked = norm(drive.offer.x, drive.offer.y) > min(WALKING_SHARE * mover.speed, mover.radius)
    if has_heeded or crowd.now - drive.asked_at > STUCK_FOR:
        drive.moved, drive.unheeded = Vec(0.0, 0.0), 0.0
    if is_asked:
        drive.unheeded, drive.asked_at = drive.unheeded + TICK, crowd.now
    drive.is_stuck = drive.unheeded > STUCK_AFTER
    if is_asked and mover.task == GOING:
        waited = crowd.now - mover.progress.gained_at
        if min(drive.unheeded, waited) > mover.patience or waited > THRONG_PATIENCES * mover.patience:
            notify(crowd, NOTICE_BLOCKED, mover.row, NOBODY)


@kernel
def finish_offer(crowd: Ref[Crowd], mover: Ref[Mover], start: Point) -> None:
    """Take stock of where the game has moved a body in the tick that has just ended."""
    drive = ref(mover.drive)
    drive.motion.x += (mover.velocity.x - drive.motion.x) * MOTION_EASE
    drive.motion.y += (mover.velocity.y - drive.motion.y) * MOTION_EASE
    if norm(drive.motion.x, drive.motion.y) < 1e-3 * mover.speed:
        drive.motion = Vec(0.0, 0.0)
    mover.velocity = drive.motion
    if not mover.misplaced:
        pass_waypoints(crowd, mover)
        settle_if_there(crowd, mover, start)
        note_heed(crowd, mover, start)
