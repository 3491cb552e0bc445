"""Plane geometry for outlines and corridors."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from navplugin._kernels import (
    NO_AREA,
    SELF_CROSSING,
    Polygon,
    bounds_of_boxes,
    dist,
    hypot,
    outline_fault,
    plain_corners,
)
from navplugin.errors import MAX_MAGNITUDE, NavError, Xyz, listed, point

Xy: TypeAlias = tuple[float, float]
Outline: TypeAlias = tuple[Xy, ...]
Line: TypeAlias = tuple[float, float, float, float]
Rect: TypeAlias = tuple[float, float, float, float]  # `Bounds`, also as the plain tuple that a kernel makes

MAX_CORNERS = 2_000  # of one outline or corridor
MAX_BOXES = 64  # round one slab
MITRE_LIMIT = 2.0  # in half widths: the outer corner of a sharper bend in a corridor is cut off


class Bounds(NamedTuple):
    """An axis-aligned rectangle."""

    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, points: Sequence[Sequence[float]]) -> "Bounds":
        """Return the least rectangle that holds the points."""
        return tuple.__new__(cls, Polygon(points).bounds())

    def widened(self, margin: float) -> "Bounds":
        """Return the rectangle grown on every side."""
        return Bounds(self.left - margin, self.bottom - margin, self.right + margin, self.top + margin)

    @classmethod
    def of_all(cls, boxes: Iterable[Rect]) -> "Bounds":
        """Return the least rectangle that holds some others."""
        return tuple.__new__(cls, bounds_of_boxes(boxes))

    def scaled(self, times: float) -> "Bounds":
        """Return the rectangle with each coordinate multiplied."""
        return Bounds(self.left * times, self.bottom * times, self.right * times, self.top * times)

    def corners(self) -> Outline:
        """Return the rectangle's outline."""
        left, bottom, right, top = self
        return (left, bottom), (right, bottom), (right, top), (left, top)

    def meets(self, other: Rect) -> bool:
        """Say whether two rectangles overlap or touch."""
        left, bottom, right, top = other
        return self.bottom <= top and bottom <= self.top and self.left <= right and left <= self.right

    def holds(self, p: Sequence[float]) -> bool:
        """Say whether a point is in the rectangle, or on its edge."""
        return self.left <= p[0] <= self.right and self.bottom <= p[1] <= self.top

    def area(self) -> float:
        """Return the rectangle's area."""
        return (self.right - self.left) * (self.top - self.bottom)


class Slab(NamedTuple):
    """A plane piece of floor."""

    outline: Outline
    z: float  # at the first corner
    slope: Xy = (0.0, 0.0)
    ends: tuple[Line, ...] = ()  # the sides that are ends of a corridor

    def height_at(self, x: float, y: float) -> float:
        """Return the height of the slab's plane at a point."""
        return self.z + (x - self.outline[0][0]) * self.slope[0] + (y - self.outline[0][1]) * self.slope[1]

    def boxes(self, slack: float) -> list[Bounds]:
        """Return boxes that hold it. A long one that lies aslant gets a chain, each of which strays about so far."""
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = *self.outline[:3], self.outline[-1]
        count = min(int(min(abs(dx - ax), abs(dy - ay)) / slack) + 1, MAX_BOXES)
        rungs = [
            [(ax + (dx - ax) * share, ay + (dy - ay) * share), (bx + (cx - bx) * share, by + (cy - by) * share)]
            for share in (number / count for number in range(count + 1))
        ]
        return [Bounds.around(near + far) for near, far in itertools.pairwise(rungs)]


def sides(outline: Outline) -> Iterator[Line]:
    """Yield an outline's sides."""
    return ((*a, *b) for a, b in zip(outline, outline[1:] + outline[:1], strict=True))


def contains(outline: Outline, x: float, y: float) -> bool:
    """Say whether a point is inside an outline."""
    inside, (ax, ay) = False, outline[-1]
    for bx, by in outline:
        if (ay > y) != (by > y) and x < ax + (y - ay) / (by - ay) * (bx - ax):
            inside = not inside
        ax, ay = bx, by
    return inside


def inner_point(outline: Outline) -> Xy:
    """Return a point inside an outline: the middle of its widest stretch halfway up, which suits concave ones too."""
    heights = sorted({y for _, y in outline})
    middle = (heights[0] + heights[-1]) / 2
    if middle in heights:
        middle += min(b - a for a, b in itertools.pairwise(heights)) * 1e-6
    cuts = sorted(
        ax + (middle - ay) / (by - ay) * (bx - ax)
        for ax, ay, bx, by in sides(outline)
        if (ay > middle) != (by > middle)
    )
    left, right = max(zip(cuts[::2], cuts[1::2], strict=True), key=lambda pair: pair[1] - pair[0])
    return (left + right) / 2, middle


def astride(start: Xyz, end: Xyz, distance: float) -> list[Xyz]:
    """Return a point on each side of a line's middle."""
    (ax, ay, az), (bx, by, bz) = start, end
    scale = distance / hypot(bx - ax, by - ay)
    dx, dy = (ay - by) * scale, (bx - ax) * scale
    return [((ax + bx) / 2 + sign * dx, (ay + by) / 2 + sign * dy, (az + bz) / 2) for sign in (1, -1)]


def overlap(first: Outline, second: Outline) -> bool:
    """Say whether two outlines share any area, or nearly."""
    if contains(first, *second[0]) or contains(second, *first[0]):
        return True
    return any(_straddles(a, b) and _straddles(b, a) for a, b in itertools.product(sides(first), list(sides(second))))


def _straddles(line: Line, other: Line) -> bool:
    """Say whether the ends of one segment lie on either side of another's line."""
    dx, dy = other[2] - other[0], other[3] - other[1]
    a, b = (dx * (y - other[1]) - dy * (x - other[0]) for x, y in (line[:2], line[2:]))
    return (a > 0) != (b > 0)


def distance_to_line(line: Line, x: float, y: float) -> float:
    """Return the distance from a point to a segment."""
    ax, ay, bx, by = line
    dx, dy = bx - ax, by - ay
    share = min(1.0, max(0.0, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy or 1.0)))
    return hypot(x - ax - share * dx, y - ay - share * dy)


def checked_points(what: str, points: Any, least: int, near: float = 0.0) -> list[Xyz]:
    """Return a list of points without those that repeat the one before, or are that `near` to it."""
    found: list[Xyz] = []
    for index, given in enumerate(listed(what, points, MAX_CORNERS)):
        each = point(f"point {index} of {what}", given)
        if not found or dist(found[-1], each) > near:
            found.append(each)
    if len(found) < least:
        raise NavError(f"{what} needs {least} or more different points, but has {len(found)}")
    return found


def checked_outline(what: str, outline: Any) -> Outline:
    """Return an outline that encloses an area and does not cross itself. It may repeat its first point last."""
    corners = plain_corners(outline, MAX_MAGNITUDE, MAX_CORNERS)
    if len(corners) < 3:
        corners = plain_corners(checked_points(what, outline, 3), MAX_MAGNITUDE, MAX_CORNERS)
    fault = outline_fault(corners)
    if fault == SELF_CROSSING:
        raise NavError(f"{what} crosses itself; list its corners in order round the edge")
    if fault == NO_AREA:
        raise NavError(f"{what} encloses no area")
    return tuple(corners)


def corridor_slabs(points: Sequence[Xyz], width: float, most_rise: float) -> tuple[Slab, ...]:
    """Return a corridor's floor. Ramps are cut into slabs that rise no more than `most_rise` each."""
    slabs, sideways = [], []
    for leg, (a, b) in enumerate(itertools.pairwise(points)):
        dx, dy, rise = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        length, count = hypot(dx, dy), max(1, math.ceil(abs(rise) / most_rise))
        sx, sy = -dy / length * width / 2, dx / length * width / 2
        sideways.append((sx, sy))
        cuts = [(a[0] + dx * n / count, a[1] + dy * n / count) for n in range(count + 1)]
        rungs = [(x + sx, y + sy, x - sx, y - sy) for x, y in cuts]
        for n, (near, far) in enumerate(itertools.pairwise(rungs)):
            ends = [near] * (leg == n == 0) + [far] * (leg == len(points) - 2 and n == count - 1)
            slope = (rise * dx / (length * length), rise * dy / (length * length))
            slabs.append(Slab((near[:2], near[2:], far[2:], far[:2]), a[2] + rise * n / count, slope, tuple(ends)))
    for (x, y, z), (before, after) in zip(points[1:-1], itertools.pairwise(sideways), strict=True):
        turn = (before[0] * after[1] - before[1] * after[0]) / (width * width / 4)
        if abs(turn) > 1e-9:
            outer, alike = -math.copysign(1, turn), (before[0] * after[0] + before[1] * after[1]) / (width * width / 4)
            rim = [before, after]
            if (1 + alike) * MITRE_LIMIT**2 >= 2:
                rim.insert(1, ((before[0] + after[0]) / (1 + alike), (before[1] + after[1]) / (1 + alike)))
            slabs.append(Slab(((x, y), *((x + outer * u, y + outer * v) for u, v in rim)), z))
    return tuple(slabs)
