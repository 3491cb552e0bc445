"""The velocity at which a pursuer would go if it were alone. It brakes and arrives in its goal's own frame."""

from typing import Final

from navplugin.crowd.state import HUNTING, TICK, Crowd, Mover
from navplugin.grid.placing import HAIR_CELLS
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import Ref, atan2, cos, fabs, kernel, sin, sqrt
from navplugin.native.geometry import (
    TINY,
    Point,
    Vec,
    between,
    blended,
    dot,
    norm,
    plus,
    scaled,
    shifted,
    span,
    towards,
    turn_between,
    turned,
    unit,
)

BRAKING_SHARE: Final = 0.6  # of its limits: it plans on this much, which leaves some for steering
NIMBLE_SECONDS: Final = 0.25  # in which a pursuer with no limit gets up to speed
CLOSING_SECONDS: Final = 0.15  # in which the last of a gap is closed;
TRAILING_SECONDS: Final = 0.75  # or, by a follower, all of it
CIRCLING_SECONDS: Final = 0.3  # the same along a ring,
CIRCLING_SHARE: Final = 0.6  # round which it goes at no more than this share of its speed
CREEPING_SHARE: Final = 0.2  # of its speed: a follower's slowest, until it is all but there
FORECAST_SECONDS: Final = 6.0  # the furthest ahead that a target is led
RETREAT_SHARE: Final = 0.95  # of the speed that it has: the most at which a hunter gives ground


@kernel
def thrust_of(mover: Ref[Mover]) -> float:
    """Return the acceleration with which a pursuer steers."""
    return min(mover.acceleration, mover.speed / NIMBLE_SECONDS)


@kernel
def closing_speed(mover: Ref[Mover], gap: float, seconds: float) -> float:
    """Return the speed at which to close a gap: one that it can brake from, and then the gap in some seconds."""
    braking = BRAKING_SHARE * thrust_of(mover)
    speed = sqrt(braking * seconds * braking * seconds + 2 * braking * fabs(gap)) - braking * seconds
    return speed if gap > 0 else -speed


@kernel
def speed_to_close(mover: Ref[Mover], gap: float, drawing_away: float) -> float:
    """Return how fast to go for a target that is a gap further off than it should be."""
    if mover.pursuit.style == HUNTING:
        return drawing_away + closing_speed(mover, gap, CLOSING_SECONDS)
    creep = min(CREEPING_SHARE * mover.speed, closing_speed(mover, gap, CLOSING_SECONDS))
    return max(closing_speed(mover, gap, TRAILING_SECONDS), creep, 0.0)


@kernel
def on_top_of(carry: Vec, approach: Vec, speed: float) -> Vec:
    """Add as much of an approach to a goal's velocity as a top speed allows. That holds the goal's bearing."""
    both = plus(carry, approach, 1.0)
    if dot(both, both) <= speed * speed:
        return both
    if dot(carry, carry) >= speed * speed:
        return scaled(unit(both.x, both.y), speed)
    along, size = dot(carry, approach), dot(approach, approach)
    return plus(carry, approach, (sqrt(along * along + size * (speed * speed - dot(carry, carry))) - along) / size)


@kernel
def forecast(crowd: Ref[Crowd], start: Point, velocity: Vec, seconds: float, radius: float) -> Point:
    """Return where something will be in some seconds, if it keeps on as far as the walls let it."""
    view, end = crowd.views.items[0], shifted(start, velocity, seconds)
    return between(start, end, sweep(view, start, end, max(radius, HAIR_CELLS * view.grid.lattice.cell)).share)


@kernel
def meeting_point(crowd: Ref[Crowd], mover: Ref[Mover], target: Ref[Mover]) -> Point:
    """Return where a hunter can meet its target; or where that is, if the way there is not clear."""
    centre, distance, seconds = mover.pursuit.ground, mover.pursuit.distance, 0.0
    for _ in range(8):
        gap = span(mover.here, shifted(centre, target.track.drift, seconds)) - distance
        seconds = min(max(gap, 0.0) / mover.speed, FORECAST_SECONDS)
    if seconds == 0 or target.track.stood > 0:
        return centre
    meeting = forecast(crowd, centre, target.track.drift, seconds, target.radius)
    short = (1 - sweep(crowd.views.items[mover.view], mover.here, meeting, mover.radius).share) * span(
        mover.here, meeting
    )
    return meeting if short <= distance else centre


@kernel
def velocity_after(mover: Ref[Mover], target: Ref[Mover], aim: Point, gap: float) -> Vec:
    """Return the velocity of a pursuer that has no place of its own, and makes for a point on its target's way."""
    way = towards(mover.here, aim)
    speed = speed_to_close(mover, gap, dot(target.track.velocity, towards(mover.here, mover.pursuit.ground)))
    return scaled(way, min(max(speed, 0.0), mover.speed))


@kernel
def way_round(mover: Ref[Mover]) -> float:
    """Return how far anticlockwise round its target a hunter's place is."""
    centre = mover.pursuit.ground
    bearing = atan2(mover.here.y - centre.y, mover.here.x - centre.x)
    return turn_between(bearing, mover.pursuit.bearing) * min(mover.pursuit.distance, span(mover.here, centre))


@kernel
def velocity_in_ring(mover: Ref[Mover], target: Ref[Mover], gap: float) -> Vec:
    """Return the velocity of a hunter that has a place round its target.

    It runs along with a target that turns towards it, but never starts to back away from one.
    """
    inwards, most = towards(mover.here, mover.pursuit.ground), CIRCLING_SHARE * mover.speed
    circling = min(max(closing_speed(mover, way_round(mover), CIRCLING_SECONDS), -most), most)
    closing = closing_speed(mover, gap, CLOSING_SECONDS)
    approach = Vec(inwards.x * closing + inwards.y * circling, inwards.y * closing - inwards.x * circling)
    velocity = on_top_of(target.track.velocity, approach, mover.speed)
    retreat = -dot(velocity, inwards) - RETREAT_SHARE * norm(mover.velocity.x, mover.velocity.y)
    return plus(velocity, inwards, max(retreat, 0.0))


@kernel
def offset_in_world(mover: Ref[Mover], leader: Ref[Mover]) -> Vec:
    """Return the vector from a leader to a follower's place."""
    return turned(mover.pursuit.offset, Vec(sin(leader.track.ahead), -cos(leader.track.ahead)))


@kernel
def velocity_in_formation(mover: Ref[Mover], leader: Ref[Mover], place: Point) -> Vec:
    """Return the velocity of a follower that has a place in its leader's frame."""
    arm, gap = offset_in_world(mover, leader), span(mover.here, place)
    carry = plus(leader.track.velocity, Vec(-arm.y, arm.x), leader.track.spin / 2)
    approach = scaled(towards(mover.here, place), closing_speed(mover, gap, CIRCLING_SECONDS))
    return on_top_of(carry, approach, mover.speed)


@kernel
def eased(mover: Ref[Mover], last: Vec, wanted: Vec) -> Vec:
    """Return the velocity nearest the wanted one that a pursuer reaches smoothly in a tick."""
    change = norm(wanted.x - last.x, wanted.y - last.y)
    return blended(last, wanted, min(1.0, thrust_of(mover) * TICK / (change + TINY)))
