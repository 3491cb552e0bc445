"""Measures how a solid has moved from one frame to another: three axes and an origin, as rows of twelve doubles."""

from typing import Annotated, Any

from navplugin.layout.plane import DEGREE
from navplugin.native.dialect import Array, Ref, contents, kernel, ref, sizeof, sqrt, struct
from navplugin.native.geometry import Point, Vec, turned, unit
from navplugin.native.portable import atan2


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


def turn_between_frames(before: bytes, after: bytes) -> float:
    """Return that turn in degrees."""
    spin = spin_between(ref(contents(SolidFrame, before)[0]), ref(contents(SolidFrame, after)[0]))
    return atan2(spin.y, spin.x) / DEGREE


def corners_in_frame(outline: Any, low: float, high: float, frame: bytes) -> bytes:
    """Return, packed, the corners of a prism's base and then of its top in a frame's own space.

    If the frame is flat, so that no point of its space is there, they are all at its origin.
    """
    rows, count = ref(contents(SolidFrame, frame)[0]), len(outline)
    x, y, z, origin = rows.rows[0], rows.rows[1], rows.rows[2], rows.rows[3]
    packed: bytes = bytes(2 * count * sizeof(Point))
    volume = volume_of_axes(x, y, z)
    for index in range(2 * count if volume != 0 else 0):
        p = Point(outline[index % count][0], outline[index % count][1], low if index < count else high)
        p = Point(p.x - origin.x, p.y - origin.y, p.z - origin.z)
        contents(Point, packed)[index] = Point(
            volume_of_axes(p, y, z) / volume, volume_of_axes(x, p, z) / volume, volume_of_axes(x, y, p) / volume
        )
    return packed


def furthest_moved(corners: bytes, before: bytes, after: bytes, is_upright_free: bool) -> float:
    """Return how far any of some packed points moves. If that is free, a turn about z and a shift do not count."""
    first, second, furthest = ref(contents(SolidFrame, before)[0]), ref(contents(SolidFrame, after)[0]), 0.0
    spin, pivot, shifted_to = spin_between(first, second), first.rows[3], second.rows[3]
    for index in range(len(corners) // sizeof(Point)):
        a = in_solid_frame(first, contents(Point, corners)[index])
        b = in_solid_frame(second, contents(Point, corners)[index])
        if is_upright_free:
            arm = turned(Vec(a.x - pivot.x, a.y - pivot.y), spin)
            a = Point(shifted_to.x + arm.x, shifted_to.y + arm.y, shifted_to.z + a.z - pivot.z)
        furthest = max(
            furthest, sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y) + (b.z - a.z) * (b.z - a.z))
        )
    return furthest
