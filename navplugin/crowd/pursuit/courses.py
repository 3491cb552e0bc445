"""Pursuit and arrival steering: a pursuer's velocity if it were alone. It brakes in its goal's own frame."""

from typing import Final

from navplugin.crowd.movement.preferred import BRAKING_SHARE
from navplugin.crowd.pursuit.tracking import DRIFT_SECONDS
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd
from navplugin.crowd.state.kinds import HUNTING
from navplugin.crowd.state.tuning import (
    CIRCLING_SHARE,
    CLOSING_SECONDS,
    CREEPING_SHARE,
    MATCHED_SHARE,
    PLACING_SECONDS,
    TRAILING_SECONDS,
)
from navplugin.grid.placing import HAIR_CELLS
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import Ref, fabs, kernel, sqrt
from navplugin.native.geometry import (
    TINY,
    Point,
    Vec,
    at_most,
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
    unit,
)
from navplugin.native.portable import atan2

NIMBLE_SECONDS: Final = 0.25  # in which a pursuer with no limit gets up to speed
FORECAST_SECONDS: Final = 6.0  # the furthest ahead that a target is led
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
def speed_to_close(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], gap: float, onwards: Vec) -> float:
    """Return how fast a pursuer closes a gap, by a way that ends `onwards`.

    Those who trail partly match their target's pace, so that they do not flag wherever they cut a corner.
    """
    drawing_away, pace = dot(target.track.velocity, onwards), norm(target.track.velocity.x, target.track.velocity.y)
    if agent.pursuit.style != HUNTING:
        speed = closing_speed(agent, gap, TRAILING_SECONDS + agent.pursuit.headway)
        speed += min(MATCHED_SHARE * (pace - speed), speed) if target.track.stood == 0 else 0.0
        speed = max(speed, min(CREEPING_SHARE * agent.speed, closing_speed(agent, gap, TICK)))  # so that it gets there
    elif agent.pursuit.second_row > 0 and target.track.stood == 0 and drawing_away >= 0:
        speed = (drawing_away + pace) / 2 + closing_speed(agent, gap, TRAILING_SECONDS)
    else:
        speed = drawing_away + closing_speed(agent, gap, CLOSING_SECONDS)
    return clamp(speed, 0.0, agent.speed)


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
        seconds = clamp(gap / agent.speed, 0.0, FORECAST_SECONDS)
    if target.track.stood > 0:
        return centre
    meeting = forecast(crowd, centre, velocity, seconds, target.radius)
    clear = sweep(crowd.views.items[agent.view], agent.here, meeting, agent.radius).share
    return meeting if (1 - clear) * span(agent.here, meeting) <= distance else centre


@kernel
def bearing_of(agent: Ref[CrowdAgent]) -> float:
    """Return the bearing of a pursuer from its target."""
    return atan2(agent.here.y - agent.pursuit.ground.y, agent.here.x - agent.pursuit.ground.x)


@kernel
def way_round(agent: Ref[CrowdAgent]) -> float:
    """Return how far anticlockwise round its target a pursuer's place is."""
    radius = min(agent.pursuit.distance, span(agent.here, agent.pursuit.ground))
    return turn_between(bearing_of(agent), agent.pursuit.bearing) * radius


@kernel
def shuffling_speed(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> float:
    """Return how fast a pursuer changes its place in a pack: gently, where that comes on top of a run."""
    return agent.speed * (CIRCLING_SHARE if target.track.stood > 0 else CREEPING_SHARE)


@kernel
def circling_velocity(agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> Vec:
    """Return the velocity that takes a pursuer round its target to its place."""
    inwards, speed = towards(agent.here, agent.pursuit.ground), closing_speed(agent, way_round(agent), PLACING_SECONDS)
    return at_most(scaled(Vec(inwards.y, -inwards.x), speed), shuffling_speed(agent, target))


@kernel
def velocity_in_ring(agent: Ref[CrowdAgent], target: Ref[CrowdAgent], gap: float) -> Vec:
    """Return the velocity of a hunter that has a place round its target."""
    closing = closing_speed(agent, gap if target.track.stood == 0 else max(gap, 0.0), CLOSING_SECONDS)
    approach = plus(circling_velocity(agent, target), towards(agent.here, agent.pursuit.ground), closing)
    return at_most(plus(target.track.velocity, approach, 1.0), agent.speed)


@kernel
def eased(agent: Ref[CrowdAgent], last: Vec, wanted: Vec) -> Vec:
    """Return the velocity nearest the wanted one that a pursuer reaches smoothly in a tick."""
    change = norm(wanted.x - last.x, wanted.y - last.y)
    share = thrust_of(agent) * TICK / (change + TINY)
    return wanted if share >= 1 else swung(last, wanted, share)
