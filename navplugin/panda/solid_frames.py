"""A node's frame as the layout has it, and how a solid that is fixed to the node moves from one frame to another."""

from typing import Annotated, Any, Final

from navplugin.layout.plane import DEGREE
from navplugin.layout.polygon import Polygon
from navplugin.native.dialect import Array, Readable, Ref, contents, fabs, floor, kernel, ref, sizeof, sqrt, struct
from navplugin.native.geometry import Point, Vec, turned, unit
from navplugin.native.portable import atan2

SQUARE: Final[Readable[float]] = 1e-5  # axes that are this near to square and level count as that


@struct
class SolidFrame:
    """Three axes and an origin."""

    rows: Annotated[Array[Point], 4]


@kernel
def in_solid_frame(frame: Ref[SolidFrame], p: Point) -> Point:
    """Return where a frame puts a point of its own space."""
    x, y, z, origin = frame.rows[0], frame.rows[1], frame.rows[2], frame.rows[3]
    return Point(
        p.x * x.x + p.y * y.x + p.z * z.x + origin.x,
        p.x * x.y + p.y * y.y + p.z * z.y + origin.y,
        p.x * x.z + p.y * y.z + p.z * z.z + origin.z,
    )


@kernel
def spin_between(before: Ref[SolidFrame], after: Ref[SolidFrame]) -> Vec:
    """Return the cosine and the sine of the turn about z that comes nearest to taking one frame's axes to another's."""
    spin = Vec(0.0, 0.0)
    for row in range(3):
        a, b = before.rows[row], after.rows[row]
        spin = Vec(spin.x + a.x * b.x + a.y * b.y, spin.y + a.x * b.y - a.y * b.x)
    return unit(spin.x, spin.y) if spin.x != 0 or spin.y != 0 else Vec(1.0, 0.0)


@kernel
def volume_of_axes(a: Point, b: Point, c: Point) -> float:
    """Return the determinant of three vectors."""
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x)


@kernel
def length_of_axis(x: float, y: float, z: float) -> float:
    """Return the length of a vector."""
    return sqrt(x * x + y * y + z * z)


@kernel
def carried_upright(before: Ref[SolidFrame], after: Ref[SolidFrame], spin: Vec, p: Point) -> Point:
    """Return where a point goes that only turns about z, and shifts, as one frame becomes another."""
    pivot, shifted_to = before.rows[3], after.rows[3]
    arm = turned(Vec(p.x - pivot.x, p.y - pivot.y), spin)
    return Point(shifted_to.x + arm.x, shifted_to.y + arm.y, p.z + (shifted_to.z - pivot.z))


class NodeFrame:
    """Owns a frame. Points of its own space are given and returned packed, as doubles."""

    data: SolidFrame
    is_finite: Readable[bool]

    def __init__(self, matrix: Any, is_swapped: bool, y_sign: float, z_sign: float) -> None:
        """Take a matrix in a scene's `Axes`."""
        total = 0.0
        for row in range(4):
            cells = matrix.get_row3(row)
            p = Point(*cells)
            self.data.rows[row] = Point(
                p.x, (p.z if is_swapped else p.y) * y_sign, (p.y if is_swapped else p.z) * z_sign
            )
            total += p.x + p.y + p.z
        self.is_finite = total - total == 0

    def bearing(self) -> tuple[float, bool]:
        """Return the turn, in degrees, of its most level axis; and whether even that is not level."""
        axis, least = self.data.rows[0], 1.0
        for row in range(3):
            each = self.data.rows[row]
            rise = fabs(each.z) / length_of_axis(each.x, each.y, each.z)
            if floor(rise / SQUARE + 0.5) < floor(least / SQUARE + 0.5):
                axis = each
            least = min(least, rise)
        return atan2(axis.y, axis.x) / DEGREE, least > SQUARE

    def placed(self, points: bytes) -> bytes:
        """Return where it puts some points."""
        found: bytes = bytes(len(points))
        for index in range(len(points) // sizeof(Point)):
            contents(Point, found)[index] = in_solid_frame(ref(self.data), contents(Point, points)[index])
        return found

    def corners_of(self, polygon: Polygon, low: float, high: float) -> bytes:
        """Return the corners of a prism's base and then of its top. If the frame is flat, all are at its origin."""
        x, y, z, origin = self.data.rows[0], self.data.rows[1], self.data.rows[2], self.data.rows[3]
        corners, count, volume = contents(Vec, polygon.corners), polygon.count, volume_of_axes(x, y, z)
        packed: bytes = bytes(2 * count * sizeof(Point))
        for index in range(2 * count if volume != 0 else 0):
            p = Point(corners[index % count].x, corners[index % count].y, low if index < count else high)
            p = Point(p.x - origin.x, p.y - origin.y, p.z - origin.z)
            contents(Point, packed)[index] = Point(
                volume_of_axes(p, y, z) / volume, volume_of_axes(x, p, z) / volume, volume_of_axes(x, y, p) / volume
            )
        return packed

    def furthest_from(self, before: "NodeFrame", points: bytes, is_upright_free: bool) -> float:
        """Return how far any of some points has moved. If that is free, a turn about z and a shift do not count."""
        first, second, furthest = ref(before.data), ref(self.data), 0.0
        spin = spin_between(first, second)
        for index in range(len(points) // sizeof(Point)):
            a = in_solid_frame(first, contents(Point, points)[index])
            b = in_solid_frame(second, contents(Point, points)[index])
            if is_upright_free:
                a = carried_upright(first, second, spin, a)
            furthest = max(furthest, length_of_axis(b.x - a.x, b.y - a.y, b.z - a.z))
        return furthest

    def carry_from(self, before: "NodeFrame", polygon: Polygon, z: float) -> tuple[Polygon, float]:
        """Return where that turn and shift take an outline, and its z."""
        pivot, to, spin = before.data.rows[3], self.data.rows[3], spin_between(ref(before.data), ref(self.data))
        return polygon.carried(Vec(pivot.x, pivot.y), spin, Vec(to.x, to.y)), z + (to.z - pivot.z)
