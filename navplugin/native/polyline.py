"""A chain of points: an answer, a trail or a route."""

from collections.abc import Iterable
from typing import Annotated, Any

from navplugin.native.dialect import List, Ref, append, contents, kernel, ref, sizeof, sqrt
from navplugin.native.geometry import Box, Point, box_around, boxes_meet, span


@kernel
def add_distinct(points: Ref[List[Point]], point: Point) -> None:
    """Append a point, unless it repeats the last."""
    if points.size > 0:
        last = points.items[points.size - 1]
        if last.x == point.x and last.y == point.y:
            return
    append(Point, points, point)


@kernel
def length_of(points: Ref[List[Point]]) -> float:
    """Return a chain's length, climbs included."""
    total = 0.0
    for index in range(1, points.size):
        a, b = points.items[index - 1], points.items[index]
        total += sqrt(span(a, b) * span(a, b) + (b.z - a.z) * (b.z - a.z))
    return total


class Polyline:
    """Owns a chain of points, so that Python can pass it from one kernel to the next."""

    points: List[Point]
    is_taut: bool  # a fresh answer may be, and then needs no pulling
    is_cheapest: bool  # a fresh answer that weighed nothing but cost, so that any cheaper line is a better one

    def __init__(self, points: Iterable[tuple[float, float, float]] = ()) -> None:
        for x, y, z in points:
            append(Point, ref(self.points), Point(x, y, z))

    def __len__(self) -> int:
        return self.points.size

    def length(self) -> float:
        """Return the length, climbs included."""
        return length_of(ref(self.points))

    def last(self) -> tuple[float, float, float]:
        """Return the last point of a line that is not empty."""
        p = self.points.items[self.points.size - 1]
        return p.x, p.y, p.z

    def meets_any(self, boxes: Iterable[tuple[float, float, float, float]], margin: float) -> bool:
        """Say whether the bounds of any leg, or of its only point, come within a margin of one of some boxes."""
        for left, bottom, right, top in boxes:
            box = Box(left, bottom, right, top)
            for index in range(self.points.size):
                if boxes_meet(box, box_around(self.points.items[max(index - 1, 0)], self.points.items[index], margin)):
                    return True
        return False

    def packed(self) -> Any:
        """Return the points as a bytearray of doubles."""
        data: Annotated[Any, "writable bytes"] = bytearray(self.points.size * sizeof(Point))
        items = contents(Point, data)
        for index in range(self.points.size):
            items[index] = self.points.items[index]
        return data

    def to_list(self) -> list[tuple[float, float, float]]:
        """Return the points as tuples."""
        items = self.points.items
        return [(items[index].x, items[index].y, items[index].z) for index in range(self.points.size)]
