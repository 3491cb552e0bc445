"""Takes an agent along with a floor that has been moved."""

from navplugin.crowd.state.agent import Carried, CrowdAgent, RouteSample
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.kinds import NOT_YIELDING
from navplugin.native.dialect import Ref, kernel, ref, struct
from navplugin.native.geometry import Box, Point, Vec, box_around, box_of_both, turned
from navplugin.native.portable import cos, sin
from navplugin.route.route import Route


@struct
class RigidMotion:
    """A turn about the z axis, and then a shift."""

    angle: float  # radians
    turn: Vec  # its cosine and sine
    shift: Point


@kernel
def carried_point(by: Ref[RigidMotion], p: Point) -> Point:
    """Return where a point goes."""
    flat = turned(Vec(p.x, p.y), by.turn)
    return Point(flat.x + by.shift.x, flat.y + by.shift.y, p.z + by.shift.z)


@kernel
def carried_box(by: Ref[RigidMotion], box: Box) -> Box:
    """Return the box round where a box goes."""
    a, b = carried_point(by, Point(box.left, box.bottom, 0.0)), carried_point(by, Point(box.right, box.top, 0.0))
    c, d = carried_point(by, Point(box.left, box.top, 0.0)), carried_point(by, Point(box.right, box.bottom, 0.0))
    return box_of_both(box_around(a, b, 0.0), box_around(c, d, 0.0))


@kernel
def carry_sample(by: Ref[RigidMotion], sample: Ref[RouteSample]) -> None:
    """Move a sample of a route."""
    sample.point, sample.direction = carried_point(by, sample.point), turned(sample.direction, by.turn)


@kernel
def carry_route(by: Ref[RigidMotion], route: Ref[Route]) -> None:
    """Move all of a route."""
    for index in range(route.stack.size):
        route.stack.items[index].point = carried_point(by, route.stack.items[index].point)


@kernel
def carry_agent(by: Ref[RigidMotion], agent: Ref[CrowdAgent]) -> None:
    """Move an agent with its step, its plan, its way aside and its trail, so that it walks on undisturbed."""
    agent.here, agent.there = carried_point(by, agent.here), carried_point(by, agent.there)
    agent.left_from, agent.preferred = carried_point(by, agent.left_from), carried_point(by, agent.preferred)
    agent.exit.turn = carried_point(by, agent.exit.turn)
    agent.way_out, agent.gathering = carried_point(by, agent.way_out), carried_point(by, agent.gathering)
    agent.velocity, agent.course = turned(agent.velocity, by.turn), turned(agent.course, by.turn)
    agent.drive.desired, agent.push.left = turned(agent.drive.desired, by.turn), turned(agent.push.left, by.turn)
    agent.facing, agent.will_face = agent.facing + by.angle, agent.will_face + by.angle
    agent.track.seen, agent.track.ahead = carried_point(by, agent.track.seen), agent.track.ahead + by.angle
    agent.pursuit.ground, agent.pursuit.bearing = (
        carried_point(by, agent.pursuit.ground),
        agent.pursuit.bearing + by.angle,
    )
    agent.pursuit.pressed_at = carried_point(by, agent.pursuit.pressed_at)
    agent.track.velocity, agent.track.drift = turned(agent.track.velocity, by.turn), turned(agent.track.drift, by.turn)
    agent.gaze.final = turned(agent.gaze.final, by.turn)
    agent.plan.box, agent.passage.box = carried_box(by, agent.plan.box), carried_box(by, agent.passage.box)
    for index in range(SLOTS + 1):
        agent.plan.samples[index] = carried_point(by, agent.plan.samples[index])
    for index in range(agent.passage.samples.size):
        carry_sample(by, ref(agent.passage.samples.items[index]))
    for index in range(agent.trail.size):
        agent.trail.items[index] = carried_point(by, agent.trail.items[index])
    if agent.yielding.kind != NOT_YIELDING:
        carry_route(by, ref(agent.yielding.route))
    agent.carried = Carried(agent.carried.angle + by.angle, carried_point(by, agent.carried.shift))


@kernel
def catch_up_with_floor(copy: Ref[CrowdAgent], carried: Carried) -> None:
    """Move the planner's copy of an agent, with all that it has decided, as floors have since moved the agent."""
    if carried.angle != 0 or carried.shift.x != 0 or carried.shift.y != 0 or carried.shift.z != 0:
        by = RigidMotion(carried.angle, Vec(cos(carried.angle), sin(carried.angle)), carried.shift)
        carry_agent(ref(by), copy)
        carry_route(ref(by), ref(copy.route))
