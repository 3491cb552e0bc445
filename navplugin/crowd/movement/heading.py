"""The way that an agent faces: what it is told to, or else where it is going, which a sidestep does not change."""

from typing import Final

from navplugin.crowd.state.agent import WALKING_SHARE, CrowdAgent, active_route
from navplugin.crowd.state.clock import SLOT, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import GOING, NOBODY
from navplugin.crowd.state.packs import is_steered
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, PI, Vec, clamp, dot, plus, span, towards, turn_between, turned, unit
from navplugin.native.portable import atan2, cos, sin
from navplugin.route.route import distance_left

FACING_RATE: Final = 4 * PI  # radians a second at which an agent with no turn rate comes round
FACING_EASE: Final = 0.45  # the share of what is left to turn that it turns each tick
FACED: Final = 0.01  # radians: this near is facing that way
SHUFFLE_RADII: Final = 0.25  # it covers this last distance without turning first
SIDESTEP_COS: Final = 0.5  # one with a turn rate steps at most this far off its heading, to get round someone;
LOOK_ANGLE: Final = 0.7  # so it looks no more than this many radians off its step
LOOK_SLOTS: Final = 3  # one that threads a crowd looks at where it will be after this many slots


@kernel
def is_way(way: Vec) -> bool:
    """Say whether a vector points anywhere."""
    return dot(way, way) > 0


@kernel
def turn_to_face(agent: Ref[CrowdAgent], way: Vec) -> float:
    """Return how far an agent has to turn, to face a way; 0 for no way."""
    return turn_between(agent.facing, atan2(way.y, way.x)) if is_way(way) else 0.0


@kernel
def turn_towards(agent: Ref[CrowdAgent], way: Vec) -> float:
    """Turn an agent towards a way for this tick, and return how far it then has left to turn."""
    turn = turn_to_face(agent, way)
    step = clamp(turn, -agent.turn_rate * TICK, agent.turn_rate * TICK)
    if agent.turn_rate >= FAR and fabs(turn) > FACED:
        step = clamp(turn * FACING_EASE, -FACING_RATE * TICK, FACING_RATE * TICK)
    agent.will_face = agent.facing + step
    return turn - step


@kernel
def way_told(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> Vec:
    """Return the way that the game has told an agent to face now, if any."""
    gaze = ref(agent.gaze)
    if agent.is_paused:
        return Vec(0.0, 0.0)
    is_arriving = agent.task == GOING and agent.claimed and distance_left(ref(agent.route), agent.here) <= agent.radius
    if is_arriving and is_way(gaze.final):
        return gaze.final
    if gaze.row == NOBODY and not gaze.has_point:
        return Vec(0.0, 0.0)
    point = gaze.point if gaze.row == NOBODY else agent_at(crowd, gaze.row).here
    return towards(agent.here, point) if span(agent.here, point) > SHUFFLE_RADII * agent.radius else Vec(0.0, 0.0)


@kernel
def is_sidestep(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent that threads a crowd can take its preferred step without turning further."""
    facing = Vec(cos(agent.will_face), sin(agent.will_face))
    return agent.plan.is_searched and dot(towards(agent.here, agent.preferred), facing) > SIDESTEP_COS


@kernel
def way_going(agent: Ref[CrowdAgent]) -> Vec:
    """Return the way that an agent is going, given its preferred step; or none, if it only shuffles."""
    if is_steered(agent) and is_way(agent.pursuit.look):
        return agent.pursuit.look
    step, ahead = span(agent.here, agent.preferred), agent.plan.samples[LOOK_SLOTS + 1]
    is_walk = step > WALKING_SHARE * agent.speed * TICK
    looks_ahead = step > 0 and agent.plan.is_searched and span(agent.here, ahead) > agent.radius
    if looks_ahead and agent.turn_rate >= FAR:
        return towards(agent.here, ahead)
    if looks_ahead:
        soon = plus(agent.velocity, towards(agent.here, agent.preferred), agent.acceleration * SLOT)  # or it would skid
        way, goal = unit(soon.x, soon.y), towards(agent.here, ahead)
        angle = clamp(atan2(way.x * goal.y - way.y * goal.x, dot(way, goal)), -LOOK_ANGLE, LOOK_ANGLE)
        return turned(way, Vec(cos(angle), sin(angle)))
    if agent.turn_rate < FAR and agent.plan.is_searched and step == 0:  # it turns while it waits
        for slot in range(1, SLOTS + 1):
            if span(agent.here, agent.plan.samples[slot]) > SHUFFLE_RADII * agent.radius:
                return towards(agent.here, agent.plan.samples[slot])
    if agent.turn_rate < FAR:  # it walks much the way that it faces, so it must turn for any sharper step
        is_walk = distance_left(active_route(agent), agent.here) > SHUFFLE_RADII * agent.radius
    return towards(agent.here, agent.preferred) if is_walk else Vec(0.0, 0.0)


@kernel
def has_turned(agent: Ref[CrowdAgent], way: Vec) -> bool:
    """Say whether an agent faces a way, if that is one."""
    return fabs(turn_to_face(agent, way)) < FACED / 100
