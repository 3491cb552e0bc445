"""Takes an agent along with a floor that has been moved."""

from navplugin.crowd.progress import shift_progress
from navplugin.crowd.state import AGENT, CHASING, IDLE, INTENT, NO_ERRAND, RIDER, SLOTS, Mover, Sample, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.native.dialect import Ref, kernel, ref, struct
from navplugin.native.geometry import PI, Box, Point, Vec, box_around, box_of_both, boxes_meet, turned
from navplugin.route.route import push_waypoint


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
    mover.drive.offer, mover.push.left = turned(mover.drive.offer, by.turn), turned(mover.push.left, by.turn)
    mover.facing, mover.will_face = mover.facing + by.angle, mover.will_face + by.angle
    mover.track.seen, mover.track.ahead = carried_point(by, mover.track.seen), mover.track.ahead + by.angle
    mover.pursuit.ground, mover.pursuit.bearing = (
        carried_point(by, mover.pursuit.ground),
        mover.pursuit.bearing + by.angle,
    )
    mover.pursuit.pressed_at = carried_point(by, mover.pursuit.pressed_at)
    mover.gaze.final = turned(mover.gaze.final, by.turn)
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


class RideControls:
    """Takes agents along with floors."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def rows_in(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return the agents that stand in a box, and those that are on their way somewhere, which may be in it."""
        crowd, box, found = ref(self.table.crowd), Box(bounds[0], bounds[1], bounds[2], bounds[3]), []
        for row in range(crowd.rows.size):
            mover = mover_at(crowd, row)
            is_near = boxes_meet(box, box_around(mover.here, mover.there, 0.0))
            is_bound = mover.task != IDLE and (mover.task != CHASING or mover.route.beyond > 0 or mover.recording)
            if mover.kind == RIDER or (mover.kind == AGENT and (is_near or is_bound)):
                found.append(row)
        return found

    def carry(self, row: int, shift: tuple[float, float, float], degrees: float, turn: tuple[float, float]) -> None:
        """Turn a row about the origin, by an angle with this cosine and sine, and then shift it. Its route stays."""
        by = Carriage(degrees * PI / 180, Vec(turn[0], turn[1]), Point(shift[0], shift[1], shift[2]))
        carry_mover(ref(by), mover_at(ref(self.table.crowd), row))

    def waypoints(self, row: int) -> list[tuple[float, float, float]]:
        """Return an agent's waypoints, from the end back."""
        stack = ref(mover_at(ref(self.table.crowd), row).route.stack)
        return [(stack.items[n].point.x, stack.items[n].point.y, stack.items[n].point.z) for n in range(stack.size)]

    def set_waypoints(self, row: int, points: list[tuple[float, float, float]]) -> None:
        """Move the waypoints that `waypoints` gave, as neither a gain nor a loss."""
        mover = mover_at(ref(self.table.crowd), row)
        before = mover.route.stack.items[mover.route.stack.size - 1].to_go
        mover.route.stack.size = 0
        mover.aims += 1  # whatever a copy has thought meanwhile was for where it stood before
        for x, y, z in points:
            push_waypoint(ref(mover.route), Point(x, y, z))
        shift_progress(mover, mover.route.stack.items[mover.route.stack.size - 1].to_go - before)
