"""The way that an agent faces: what it is told to, or else where it is going, which a sidestep does not change."""

from typing import Final

from navplugin.crowd.pursuit.packs import is_steered
from navplugin.crowd.state import GOING, NOBODY, TICK, WALKING_SHARE, Crowd, Mover, active_route, mover_at
from navplugin.native.dialect import Ref, atan2, fabs, kernel, ref
from navplugin.native.geometry import FAR, PI, Vec, clamp, dot, span, towards, turn_between
from navplugin.route.route import distance_left

FACING_RATE: Final = 4 * PI  # radians a second at which an agent with no turn rate comes round
FACING_EASE: Final = 0.45  # the share of what is left to turn that it turns each tick
FACED: Final = 0.01  # radians: this near is facing that way
SHUFFLE_RADII: Final = 0.25  # it covers this last distance without turning first
LOOK_SLOTS: Final = 3  # one that threads a crowd looks at where it will be after this many slots


@kernel
def is_way(way: Vec) -> bool:
    """Say whether a vector points anywhere."""
    return dot(way, way) > 0


@kernel
def turn_to_face(mover: Ref[Mover], way: Vec) -> float:
    """Return how far an agent has to turn, to face a way; 0 for no way."""
    return turn_between(mover.facing, atan2(way.y, way.x)) if is_way(way) else 0.0


@kernel
def turn_towards(mover: Ref[Mover], way: Vec) -> float:
    """Turn an agent towards a way for this tick, and return how far it then has left to turn."""
    turn = turn_to_face(mover, way)
    step = clamp(turn, -mover.turn_rate * TICK, mover.turn_rate * TICK)
    if mover.turn_rate >= FAR and fabs(turn) > FACED:
        step = clamp(turn * FACING_EASE, -FACING_RATE * TICK, FACING_RATE * TICK)
    mover.will_face = mover.facing + step
    return turn - step


@kernel
def way_told(crowd: Ref[Crowd], mover: Ref[Mover]) -> Vec:
    """Return the way that the game has told an agent to face now, if any."""
    gaze = ref(mover.gaze)
    if mover.is_paused:
        return Vec(0.0, 0.0)
    is_arriving = mover.task == GOING and mover.claimed and distance_left(ref(mover.route), mover.here) <= mover.radius
    if is_arriving and is_way(gaze.final):
        return gaze.final
    if gaze.row == NOBODY and not gaze.has_point:
        return Vec(0.0, 0.0)
    point = gaze.point if gaze.row == NOBODY else mover_at(crowd, gaze.row).here
    return towards(mover.here, point) if span(mover.here, point) > SHUFFLE_RADII * mover.radius else Vec(0.0, 0.0)


@kernel
def way_going(mover: Ref[Mover]) -> Vec:
    """Return the way that an agent is going, given its wish; or none, if it only shuffles."""
    if is_steered(mover) and is_way(mover.pursuit.look):
        return mover.pursuit.look
    step, ahead = span(mover.here, mover.wish), mover.plan.knots[LOOK_SLOTS + 1]
    if step > 0 and mover.plan.is_searched and span(mover.here, ahead) > mover.radius:
        return towards(mover.here, ahead)
    is_walk = step > WALKING_SHARE * mover.speed * TICK
    if mover.turn_rate < FAR:
        is_walk = distance_left(active_route(mover), mover.here) > SHUFFLE_RADII * mover.radius
    return towards(mover.here, mover.wish) if is_walk else Vec(0.0, 0.0)


@kernel
def has_turned(mover: Ref[Mover], way: Vec) -> bool:
    """Say whether an agent faces a way, if that is one."""
    return fabs(turn_to_face(mover, way)) < FACED / 100
