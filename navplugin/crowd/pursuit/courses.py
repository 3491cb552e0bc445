"""Pursuit and arrival steering: a pursuer's velocity if it were alone. It brakes in its goal's own frame."""

from typing import Final

from navplugin.crowd.movement.preferred import BRAKING_SHARE
from navplugin.crowd.pursuit.tracking import DRIFT_SECONDS
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd
from navplugin.crowd.state.kinds import HUNTING
from navplugin.grid.placing import HAIR_CELLS
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import Ref, fabs, kernel, sqrt
from navplugin.native.geometry import (
    TINY,
    Point,
    Vec,
    between,
    blended,
    clamp,
    dot,
    norm,
    plus,
    scaled,
    shifted,
    span,
    swung,
    towards,
    turn_between,
    turned,
    unit,
)
from navplugin.native.portable import atan2, cos, sin

NIMBLE_SECONDS: Final = 0.25  # in which a pursuer with no limit gets up to speed
CLOSING_SECONDS: Final = 0.15  # in which the last of a gap is closed;
TRAILING_SECONDS: Final = 0.75  # or, by a follower, all of it
CIRCLING_SECONDS: Final = 0.3  # the same along a ring,
CIRCLING_SHARE: Final = 0.6  # round which it goes at no more than this share of its speed
CREEPING_SHARE: Final = 0.2  # the same on the run, and a follower's slowest until it is all but there
MATCHED_SHARE: Final = 0.4  # of a follower's speed, which comes from its leader's and not from the gap
FORECAST_SECONDS: Final = 6.0  # the furthest ahead that a target is led
LEAD_SECONDS: Final = 0.25  # and the least
AHEAD_COS: Final = 0.6  # a hunter within this angle of its target's course is in its way


@kernel
def thrust_of(agent: Ref[CrowdAgent]) -> float:
    """Return the acceleration with which a pursuer steers."""
    return min(agent.acceleration, agent.speed / NIMBLE_SECONDS)


@kernel
def closing_speed(agent: Ref[CrowdAgent], gap: float, seconds: float) -> float:
    """Return the speed at which to close a gap: one that it can brake from, and then the gap in some seconds."""
    braking = BRAKING_SHARE * thrust_of(agent)
    speed = sqrt(braking * seconds * braking * seconds + 2 * braking * fabs(gap)) - braking * seconds
    return speed if gap > 0 else -speed


@kernel
def hunting_speed(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], gap: float, onwards: Vec) -> float:
    """Return how fast to close a gap on a target, by a way that ends `onwards`. The second row takes its time."""
    velocity = target.track.velocity
    drawing_away = dot(velocity, onwards)
    if drawing_away < 0:
        return drawing_away / 2 + closing_speed(agent, gap, CLOSING_SECONDS)  # the other half is the target's to mind
    if agent.pursuit.second_row > 0 and target.track.stood == 0:
        return (drawing_away + norm(velocity.x, velocity.y)) / 2 + closing_speed(agent, gap, TRAILING_SECONDS)
    return drawing_away + closing_speed(agent, gap, CLOSING_SECONDS)


@kernel
def following_speed(agent: Ref[CrowdAgent], leader: Ref[CrowdAgent], gap: float) -> float:
    """Return how fast to follow a leader that is a gap further off than it should be.

    A follower partly matches its leader's pace, so that it does not flag wherever it cuts a corner. A file closes up
    on a leader that has stopped, without hurrying or dawdling.
    """
    speed = closing_speed(agent, gap, TRAILING_SECONDS + agent.pursuit.headway)
    if leader.track.stood > 0:
        speed = max(speed, min(norm(agent.velocity.x, agent.velocity.y), closing_speed(agent, gap, TRAILING_SECONDS)))
    else:
        speed += min(MATCHED_SHARE * (norm(leader.track.velocity.x, leader.track.velocity.y) - speed), speed)
    return max(speed, min(CREEPING_SHARE * agent.speed, closing_speed(agent, gap, TICK)))


@kernel
def speed_to_close(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], gap: float, onwards: Vec) -> float:
    """Return the speed of a hunter or a follower that has no place of its own."""
    is_hunting = agent.pursuit.style == HUNTING
    speed = hunting_speed(agent, target, gap, onwards) if is_hunting else following_speed(agent, target, gap)
    return clamp(speed, 0.0, agent.speed)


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
def heads_off(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> bool:
    """Say whether a hunter's target is coming at it. It then needs no place, and gives no ground.

    One that it has only turned in front of, as the two ran side by side, keeps running.
    """
    drift = target.track.drift
    if dot(agent.velocity, drift) > dot(drift, drift) / 4 + TINY:
        return False
    course = unit(target.track.velocity.x, target.track.velocity.y)
    return target.track.stood == 0 and dot(course, towards(agent.pursuit.ground, agent.here)) > AHEAD_COS


@kernel
def meeting_point(crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> Point:
    """Return where a hunter can meet its target; or where that is, if the way there is not clear."""
    centre, distance, seconds = agent.pursuit.ground, agent.pursuit.distance, 0.0
    trust = min(1.0, (span(agent.here, centre) - distance) / (agent.speed * DRIFT_SECONDS))
    velocity = blended(target.track.velocity, target.track.drift, max(trust, 0.0))  # from afar, a dodge means little
    for _ in range(8):
        gap = span(agent.here, shifted(centre, velocity, seconds)) - distance
        seconds = clamp(gap / agent.speed, LEAD_SECONDS, FORECAST_SECONDS)
    if target.track.stood > 0 or (seconds == LEAD_SECONDS and heads_off(agent, target)):
        return centre
    meeting = forecast(crowd, centre, velocity, seconds, target.radius)
    short = (1 - sweep(crowd.views.items[agent.view], agent.here, meeting, agent.radius).share) * span(
        agent.here, meeting
    )
    return meeting if short <= distance else centre


@kernel
def velocity_after(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], aim: Point, gap: float) -> Vec:
    """Return the velocity of a pursuer that has no place of its own, and makes for a point on its target's way."""
    way = towards(agent.here, aim)
    return scaled(way, speed_to_close(agent, target, gap, way))


@kernel
def way_round(agent: Ref[CrowdAgent]) -> float:
    """Return how far anticlockwise round its target a hunter's place is."""
    centre = agent.pursuit.ground
    bearing = atan2(agent.here.y - centre.y, agent.here.x - centre.x)
    return turn_between(bearing, agent.pursuit.bearing) * min(agent.pursuit.distance, span(agent.here, centre))


@kernel
def shuffling_speed(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> float:
    """Return how fast a hunter changes its place in a pack: gently, where that comes on top of a run."""
    return agent.speed * (CIRCLING_SHARE if target.track.stood > 0 else CREEPING_SHARE)


@kernel
def circling_velocity(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> Vec:
    """Return the velocity that takes a pursuer round its target to its place."""
    inwards, most = towards(agent.here, agent.pursuit.ground), shuffling_speed(agent, target)
    return scaled(
        Vec(inwards.y, -inwards.x), clamp(closing_speed(agent, way_round(agent), CIRCLING_SECONDS), -most, most)
    )


@kernel
def velocity_in_ring(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], gap: float) -> Vec:
    """Return the velocity of a hunter that has a place round its target."""
    closing = closing_speed(agent, gap if target.track.stood == 0 else max(gap, 0.0), CLOSING_SECONDS)
    approach = plus(circling_velocity(agent, target), towards(agent.here, agent.pursuit.ground), closing)
    return on_top_of(target.track.velocity, approach, agent.speed)


@kernel
def offset_in_world(agent: Ref[CrowdAgent], leader: Ref[CrowdAgent]) -> Vec:
    """Return the vector from a leader to a follower's place."""
    return turned(agent.pursuit.offset, Vec(sin(leader.track.ahead), -cos(leader.track.ahead)))


@kernel
def velocity_in_formation(agent: Ref[CrowdAgent], leader: Ref[CrowdAgent], place: Point) -> Vec:
    """Return the velocity of a follower that has a place in its leader's frame."""
    arm, gap = offset_in_world(agent, leader), span(agent.here, place)
    carry = plus(leader.track.velocity, Vec(-arm.y, arm.x), leader.track.spin / 2)
    approach = scaled(towards(agent.here, place), closing_speed(agent, gap, CIRCLING_SECONDS))
    return on_top_of(carry, approach, agent.speed)


@kernel
def eased(agent: Ref[CrowdAgent], last: Vec, wanted: Vec) -> Vec:
    """Return the velocity nearest the wanted one that a pursuer reaches smoothly in a tick."""
    change = norm(wanted.x - last.x, wanted.y - last.y)
    share = thrust_of(agent) * TICK / (change + TINY)
    return wanted if share >= 1 else swung(last, wanted, share)
