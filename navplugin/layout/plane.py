"""The arithmetic of outlines, `Bounds` and `Motion`, compiled since every edit does much of it."""

from typing import Any, Final

from navplugin.native.arguments import plain_point
from navplugin.native.dialect import Array, Readable, allocate, direct, fabs, floor, free, kernel, to_int
from navplugin.native.geometry import FAR, PI, Box, Point, Vec, box_of_both, leftness, turned
from navplugin.native.portable import cos, sin

DEGREE: Final = PI / 180
SELF_CROSSING: Final[Readable[int]] = 1  # what can be wrong with an outline
NO_AREA: Final[Readable[int]] = 2


@kernel
def rotation_by(degrees: float) -> Vec:
    """Return the cosine and the sine of a turn, exactly for right angles."""
    quarters = floor(degrees / 90)
    if quarters * 90 != degrees:
        return Vec(cos(degrees * DEGREE), sin(degrees * DEGREE))
    quarter = to_int(quarters - 4 * floor(quarters / 4))
    return Vec((quarter == 0) - (quarter == 2), (quarter == 1) - (quarter == 3))


def rotation_of(degrees: float) -> tuple[float, float]:
    """Return the same to Python."""
    turn = rotation_by(degrees)
    return turn.x, turn.y


def moved_point(p: Any, x: float, y: float, degrees: float) -> tuple[float, float]:
    """Return where a point goes, seen from above, when it is turned about the origin and then shifted."""
    at = turned(Vec(p[0], p[1]), rotation_by(degrees))
    return at.x + x, at.y + y


def unmoved_point(x: float, y: float, motion: Any, unit: float) -> tuple[float, float]:
    """Return the point that a `Motion` takes to another, in some unit of length."""
    turn, shift = rotation_by(motion[3]), Vec(motion[0], motion[1])
    at = turned(Vec(x - shift.x, y - shift.y), Vec(turn.x, -turn.y))
    return at.x / unit, at.y / unit


def moved_bounds(bounds: Any, x: float, y: float, degrees: float) -> tuple[float, float, float, float]:
    """Return the least rectangle that holds another when it has been moved so."""
    turn, given, box = rotation_by(degrees), Box(*bounds), Box(FAR, FAR, -FAR, -FAR)
    for corner in range(4):
        at = turned(Vec(given.right if corner & 1 else given.left, given.top if corner & 2 else given.bottom), turn)
        box = box_of_both(box, Box(at.x, at.y, at.x, at.y))
    return box.left + x, box.bottom + y, box.right + x, box.top + y


@direct
def bounds_of_boxes(boxes: Any) -> tuple[float, float, float, float]:
    """Return the least rectangle that holds one or more others."""
    box = Box(FAR, FAR, -FAR, -FAR)
    for each in boxes:
        box = box_of_both(box, Box(*each))
    return box.left, box.bottom, box.right, box.top


def plain_corners(given: object, limit: float, most: int) -> list[tuple[float, float]]:
    """Return the corners of a ring of up to so many `plain_point`s, without repeats; or none if it is no such ring."""
    corners: list[tuple[float, float]] = []
    for each in given if isinstance(given, (tuple, list)) and len(given) <= most else ():
        p = plain_point(each, 0.0, limit)
        if p is None:
            return []
        if not corners or corners[-1] != p[:2]:
            corners.append(p[:2])
    return corners[:-1] if len(corners) > 1 and corners[0] == corners[-1] else corners


@kernel
def fault_of_ring(ring: Array[Point], count: int) -> int:
    """Return what is wrong with the outline of some corners, after which the first is repeated; or 0."""
    noise, area = 0.0, 0.0
    for side in range(count):
        a, b = ring[side], ring[side + 1]
        noise += 1e-9 * ((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y))
        area += leftness(a, b, ring[0])
    for side in range(count):
        a, b = ring[side], ring[side + 1]
        for other in range(side):
            p, q = ring[other], ring[other + 1]
            if max(leftness(a, b, p) * leftness(a, b, q), leftness(p, q, a) * leftness(p, q, b)) < -noise * noise:
                return SELF_CROSSING
    return NO_AREA if count < 3 or fabs(area) <= noise else 0


def outline_fault(corners: list[tuple[float, float]]) -> int:
    """Return the same for one or more corners."""
    ring = allocate(Point, len(corners) + 1)
    first = Vec(*corners[0])
    for index in range(len(corners)):
        at = Vec(*corners[index])
        ring[index] = Point(at.x - first.x, at.y - first.y, 0.0)
    fault = fault_of_ring(ring, len(corners))
    free(ring)
    return fault
