"""The arithmetic of `Bounds` and `Motion`, compiled since every move of a part does much of it."""

from typing import Any, Final

from navplugin.native.dialect import cos, floor, kernel, sin, to_int
from navplugin.native.geometry import FAR, PI, Box, Vec, box_of_both, turned

DEGREE: Final = PI / 180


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


def moved_points(points: Any, x: float, y: float, degrees: float) -> tuple[tuple[float, float], ...]:
    """Return the same for several."""
    turn, found = rotation_by(degrees), []
    for p in points:
        at = turned(Vec(p[0], p[1]), turn)
        found.append((at.x + x, at.y + y))
    return tuple(found)


def bounds_around(points: Any) -> tuple[float, float, float, float]:
    """Return the least rectangle that holds one or more points."""
    box = Box(points[0][0], points[0][1], points[0][0], points[0][1])
    for p in points:
        at = Vec(p[0], p[1])
        box = Box(min(box.left, at.x), min(box.bottom, at.y), max(box.right, at.x), max(box.top, at.y))
    return box.left, box.bottom, box.right, box.top


def bounds_of_boxes(boxes: Any) -> tuple[float, float, float, float]:
    """Return the least rectangle that holds one or more others."""
    box = Box(FAR, FAR, -FAR, -FAR)
    for each in boxes:
        box = box_of_both(box, Box(each[0], each[1], each[2], each[3]))
    return box.left, box.bottom, box.right, box.top


def bounds_if_overlapping(first: Any, second: Any) -> tuple[float, float, float, float] | None:
    """Return the rectangle round two others, if it is no larger than both together."""
    a, b = Box(first[0], first[1], first[2], first[3]), Box(second[0], second[1], second[2], second[3])
    left, bottom, right, top = min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top)
    apart = (a.right - a.left) * (a.top - a.bottom) + (b.right - b.left) * (b.top - b.bottom)
    return (left, bottom, right, top) if (right - left) * (top - bottom) <= apart else None
