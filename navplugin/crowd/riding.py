"""Takes an agent along with a floor that has been moved."""

from navplugin.crowd.state import INTENT, NO_ERRAND, SLOTS, Mover, Sample
from navplugin.native.dialect import Ref, kernel, ref, struct
from navplugin.native.geometry import Box, Point, Vec, box_around, box_of_both, turned


@struct
class Carriage:
    """A turn about the z axis, and then a shift."""

    angle: float  # radians
    turn: Vec  # its cosine and sine
    shift: Point


@kernel
def carried_point(by: Ref[Carriage], p: Point) -> Point:
    """Return where a point goes."""
    flat = turned(Vec(p.x, p.y), by.turn)
    return Point(flat.x + by.shift.x, flat.y + by.shift.y, p.z + by.shift.z)


@kernel
def carried_box(by: Ref[Carriage], box: Box) -> Box:
    """Return the box round where a box goes."""
    a, b = carried_point(by, Point(box.left, box.bottom, 0.0)), carried_point(by, Point(box.right, box.top, 0.0))
    c, d = carried_point(by, Point(box.left, box.top, 0.0)), carried_point(by, Point(box.right, box.bottom, 0.0))
    return box_of_both(box_around(a, b, 0.0), box_around(c, d, 0.0))


@kernel
def carry_sample(by: Ref[Carriage], sample: Ref[Sample]) -> None:
    """Move a sample of a route."""
    sample.point, sample.direction = carried_point(by, sample.point), turned(sample.direction, by.turn)


@kernel
def carry_mover(by: Ref[Carriage], mover: Ref[Mover]) -> None:
    """Move an agent with its step, its plan, its errand and its trail, so that it walks on undisturbed."""
    mover.here, mover.there = carried_point(by, mover.here), carried_point(by, mover.there)
    mover.left_from, mover.wish = carried_point(by, mover.left_from), carried_point(by, mover.wish)
    mover.way_out, mover.gathering = carried_point(by, mover.way_out), carried_point(by, mover.gathering)
    mover.velocity, mover.course = turned(mover.velocity, by.turn), turned(mover.course, by.turn)
    mover.facing, mover.will_face = mover.facing + by.angle, mover.will_face + by.angle
    mover.plan.box, mover.passage.box = carried_box(by, mover.plan.box), carried_box(by, mover.passage.box)
    for index in range(SLOTS + 1):
        mover.plan.knots[index] = carried_point(by, mover.plan.knots[index])
    for index in range(INTENT):
        carry_sample(by, ref(mover.intent[index]))
    for index in range(mover.passage.samples.size):
        carry_sample(by, ref(mover.passage.samples.items[index]))
    for index in range(mover.trail.size):
        mover.trail.items[index] = carried_point(by, mover.trail.items[index])
    for index in range(mover.errand.route.stack.size if mover.errand.kind != NO_ERRAND else 0):
        mover.errand.route.stack.items[index].point = carried_point(by, mover.errand.route.stack.items[index].point)
