"""The step that an agent would like to take this tick: along its route, by its plan, or out of a wall."""

from typing import Final

from navplugin.crowd.heading import is_way, turn_towards, way_going, way_told
from navplugin.crowd.pursuit.courses import BRAKING_SHARE
from navplugin.crowd.pursuit.packs import is_steered
from navplugin.crowd.reservations import slot_seconds
from navplugin.crowd.state import (
    CHASING,
    NOTICE_DOOR_OPENED,
    NOTICE_DOOR_OPENING,
    SLOT,
    TICK,
    Crowd,
    Mover,
    active_route,
    notify,
)
from navplugin.grid.raycast import sweep
from navplugin.grid.sliding import slide
from navplugin.grid.view import DOOR_OPENABLE
from navplugin.native.dialect import Ref, cos, fabs, kernel, ref, sin, sqrt, to_int
from navplugin.native.geometry import FAR, PI, Point, Vec, between, norm, scaled, shifted, span, towards, turned
from navplugin.route.route import cursor_at, distance_left, end_of, walked_on

EASE_SECONDS: Final = 0.2  # in which an agent slows to a stop at the end of its route
BEND_SAMPLES: Final = 12
STRAFE_RADII: Final = 4.0  # this near its goal, a pursuer moves any way without turning first


@kernel
def step_towards(mover: Ref[Mover], target: Point, length: float) -> Point:
    """Return the end of a step towards a point, which is the point itself if that is near enough."""
    distance = span(mover.here, target)
    return target if distance <= length else between(mover.here, target, length / distance)


@kernel
def speed_for_bends(mover: Ref[Mover], braking: float) -> float:
    """Return the fastest from which an agent can slow enough to take the bends ahead within its limits."""
    route, speed = active_route(mover), mover.speed
    spacing = max(mover.radius / 2, speed * speed / (2 * braking) / BEND_SAMPLES)
    cursor = cursor_at(route, mover.here)
    for index in range(BEND_SAMPLES):
        before = cursor.direction
        cursor = walked_on(route, cursor, spacing)
        turn = norm(cursor.direction.x - before.x, cursor.direction.y - before.y)  # about its angle
        if turn > 1e-6:
            bend = mover.radius / 2 / turn  # the bend's radius
            at_bend = min(sqrt(braking * bend), BRAKING_SHARE * mover.turn_rate * bend)
            speed = min(speed, sqrt(at_bend * at_bend + 2 * braking * index * spacing))
    return speed


@kernel
def speed_on_route(mover: Ref[Mover]) -> float:
    """Return how fast an agent may walk its route, so as to ease into the bends and the stop."""
    braking = min(BRAKING_SHARE * mover.acceleration, mover.speed / EASE_SECONDS)
    speed = speed_for_bends(mover, braking) if mover.acceleration < FAR or mover.turn_rate < FAR else mover.speed
    if is_steered(mover):
        speed = min(speed, mover.pursuit.pace)
    if mover.task == CHASING and mover.acceleration >= FAR:
        return speed
    half = braking * TICK / 2  # it slows once a tick
    stoppable = sqrt(half * half + 2 * braking * distance_left(active_route(mover), mover.here)) - half
    return min(speed, max(stoppable, 2 * half))


@kernel
def follow_route(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Wish for the next step along the route; a shorter one if the full step would cut a corner."""
    route, view = active_route(mover), crowd.views.items[mover.view]
    length = speed_on_route(mover) * TICK
    for _ in range(4):
        cursor = walked_on(route, cursor_at(route, mover.here), length)
        mover.wish = cursor.point
        if sweep(view, mover.here, cursor.point, mover.radius).share >= 1:
            mover.wish_ahead = cursor.ahead
            return
        if mover.drive.by_game:  # it is often a little off its line, and slides round the corner instead
            return
        length /= 2


@kernel
def follow_plan(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Wish for the next step towards where the plan has the agent at the end of this slot."""
    knot, seconds = mover.plan.knots[1], slot_seconds(crowd, 0)
    if mover.drive.by_game:  # it is never quite where its plan has it, so a near aim would swing about
        knot, seconds = between(knot, mover.plan.knots[2], 1 - seconds / SLOT), SLOT
        if span(mover.plan.knots[0], knot) == 0:
            return
    length = min(span(mover.here, knot) * TICK / seconds, mover.speed * TICK)
    mover.wish = step_towards(mover, knot, length * (1 + 1e-9))


@kernel
def last_velocity(mover: Ref[Mover]) -> Vec:
    """Return the velocity from which an agent's next must be within its acceleration."""
    return mover.drive.offer if mover.drive.by_game else mover.velocity


@kernel
def turn_and_walk(crowd: Ref[Crowd], mover: Ref[Mover], wanted: Vec) -> Vec:
    """Turn an agent for this tick, and return as much of a velocity as its turn rate leaves it."""
    told = way_told(crowd, mover)
    left = turn_towards(mover, told if is_way(told) else way_going(mover))
    is_close = mover.sees_target and distance_left(ref(mover.route), mover.here) < STRAFE_RADII * mover.radius
    if mover.turn_rate >= FAR or left == 0 or is_way(told) or is_close:
        return wanted
    share = max(0.0, 1 - fabs(left) / (PI / 3))  # it turns on the spot until it faces roughly the right way
    return scaled(turned(wanted, Vec(cos(left), -sin(left))), share)


@kernel
def limit_wish(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Hold a wish to the agent's turn rate and acceleration."""
    wanted = Vec((mover.wish.x - mover.here.x) / TICK, (mover.wish.y - mover.here.y) / TICK)
    velocity, last = turn_and_walk(crowd, mover, wanted), last_velocity(mover)
    speed = norm(velocity.x, velocity.y)
    change = norm(velocity.x - last.x, velocity.y - last.y)
    arrives = span(mover.wish, end_of(active_route(mover))) == 0 and speed <= 3 * mover.acceleration * TICK
    if change > mover.acceleration * TICK and not arrives:
        share = mover.acceleration * TICK / change
        velocity.x = last.x + (velocity.x - last.x) * share
        velocity.y = last.y + (velocity.y - last.y) * share
        over = norm(velocity.x, velocity.y) / mover.speed
        if over > 1 + 1e-6:  # its speed has just been lowered, and that holds at once
            velocity = Vec(velocity.x / over, velocity.y / over)
    if velocity.x != wanted.x or velocity.y != wanted.y:
        mover.wish, mover.wish_ahead = shifted(mover.here, velocity, TICK), -1


@kernel
def work_at_door(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """If a door that the agent has a key to is in the way of its wish, stand and open it."""
    view, door = crowd.views.items[mover.view], -1
    if view.has_openable:
        hit = sweep(crowd.views.items[0], mover.here, mover.wish, mover.radius)
        if hit.wall and hit.wall.kind >= 0 and view.door_states[to_int(hit.wall.kind)] == DOOR_OPENABLE:
            door = to_int(hit.wall.kind)
    if door >= 0 and door != mover.door:
        notify(crowd, NOTICE_DOOR_OPENING, mover.row, door)
    mover.door_time = mover.door_time + TICK if door == mover.door else TICK
    mover.door = door
    if door >= 0:
        mover.wish, mover.wish_ahead = mover.here, -1
        mover.progress.moved_at, mover.progress.gained_at, mover.progress.hoped_at = crowd.now, crowd.now, crowd.now
        mover.progress.neared_at = crowd.now
        if mover.door_time >= view.doors[door].open_time:
            notify(crowd, NOTICE_DOOR_OPENED, mover.row, door)


@kernel
def wish_for_way(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Wish for the next step of an agent's plan or route. A pursuer need not wait for a plan."""
    if mover.plan.is_searched if is_steered(mover) else mover.plan.route_slots == 0:
        follow_plan(crowd, mover)
    elif distance_left(active_route(mover), mover.here) > 0:
        follow_route(crowd, mover)


@kernel
def finish_wish(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Turn an agent, and make its wish one that its limits, doors and walls allow."""
    limit_wish(crowd, mover)
    work_at_door(crowd, mover)
    length = span(mover.here, mover.wish)
    if length > 0 and (mover.wish_ahead < 0 or crowd.views.items[mover.view].has_openable):
        end = slide(crowd.views.items[0], mover.here, towards(mover.here, mover.wish), length, mover.radius)
        if span(end, mover.wish) > 1e-9 * length:
            mover.wish, mover.wish_ahead = end, -1


@kernel
def make_wish(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Set the wish of an agent that is not steered. It is clear of walls unless the agent is walking out of one."""
    mover.wish, mover.wish_ahead = mover.here, -1
    if mover.misplaced:
        mover.wish = step_towards(mover, mover.way_out, mover.speed * TICK)
        turn_towards(mover, towards(mover.here, mover.wish))
    else:
        wish_for_way(crowd, mover)
        finish_wish(crowd, mover)
