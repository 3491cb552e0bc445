"""Points, segments and outlines on the deck, in metres. Outlines run anticlockwise."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[float, float]
Xyz = tuple[float, float, float]
Segment = tuple[Point, Point]
Outline = Sequence[Point]

HAIR = 1e-4  # metres: far more than rounding errors, far less than anything in the ship


def between(start: Point, end: Point, share: float) -> Point:
    """Return the point a share of the way from start to end."""
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def direction(start: Point, end: Point) -> Point:
    """Return the unit vector from start to end, or (0, 0) if they are the same."""
    length = math.dist(start, end)
    return ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if length else (0, 0)


def moved(point: Point, way: Point, distance: float) -> Point:
    """Return the point that lies a distance along a unit vector."""
    return point[0] + way[0] * distance, point[1] + way[1] * distance


def heading_of(way: Point) -> float:
    """Return the H, in degrees, that turns a node's +Y along a vector."""
    return math.degrees(math.atan2(-way[0], way[1]))


def way_of(heading: float) -> Point:
    """Return the unit vector along the +Y of a node with this H."""
    return -math.sin(math.radians(heading)), math.cos(math.radians(heading))


def turn_between(heading: float, other: float) -> float:
    """Return the shorter turn from one H to another, in degrees."""
    return (other - heading + 180) % 360 - 180


class Pose(NamedTuple):
    """A place, and the H of what is there."""

    at: Point
    heading: float

    def of(self, point: Point) -> Point:
        """Return where a point of its own frame is."""
        return moved(moved(self.at, way_of(self.heading - 90), point[0]), way_of(self.heading), point[1])

    def within(self, point: Point) -> Point:
        """Return a point in its own frame."""
        return Pose((0, 0), -self.heading).of((point[0] - self.at[0], point[1] - self.at[1]))

    def towards(self, other: "Pose", share: float) -> "Pose":
        """Return the pose a share of the way to another."""
        return Pose(between(self.at, other.at, share), self.heading + share * turn_between(self.heading, other.heading))


def outward(edge: Segment) -> Point:
    """Return the unit vector to the right of an edge, which points out of its outline."""
    x, y = direction(*edge)
    return y, -x


def nearest_on(segment: Segment, point: Point) -> Point:
    """Return the point of a segment that is nearest to a point."""
    (ax, ay), (bx, by) = segment
    square = (bx - ax) ** 2 + (by - ay) ** 2
    share = ((point[0] - ax) * (bx - ax) + (point[1] - ay) * (by - ay)) / square if square else 0
    return between(*segment, min(max(share, 0), 1))


def distance_to(segment: Segment, point: Point) -> float:
    """Return how far a point is from a segment."""
    return math.dist(nearest_on(segment, point), point)


def crossing(segment: Segment, other: Segment) -> float | None:
    """Return the share of the way along a segment at which another meets it, if it does and is not parallel."""
    ((ax, ay), (bx, by)), ((cx, cy), (dx, dy)) = segment, other
    area = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
    if abs(area) < HAIR**2:
        return None
    share = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / area
    other_share = ((cx - ax) * (by - ay) - (cy - ay) * (bx - ax)) / area
    return share if 0 <= share <= 1 and -HAIR <= other_share <= 1 + HAIR else None


def edges(outline: Outline) -> list[Segment]:
    """Return the sides of an outline."""
    return list(itertools.pairwise([*outline, outline[0]]))


def contains(outline: Outline, point: Point) -> bool:
    """Say whether a point is inside an outline."""
    x, y = point
    passed = [
        ax + (y - ay) * (bx - ax) / (by - ay) > x for (ax, ay), (bx, by) in edges(outline) if (ay > y) != (by > y)
    ]
    return sum(passed) % 2 == 1


def rectangle(centre: Point, width: float, depth: float) -> Outline:
    """Return a rectangle, whose width is along x."""
    return [(centre[0] + x * width / 2, centre[1] + y * depth / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def circle(centre: Point, radius: float, sides: int = 20) -> Outline:
    """Return a regular polygon."""
    return [moved(centre, way_of(360 * side / sides), radius) for side in range(sides)]


def bounds(points: Sequence[Point]) -> Segment:
    """Return the low and the high corner of the box round some points."""
    xs, ys = zip(*points, strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))


def middle(outline: Outline) -> Point:
    """Return the middle of the box round an outline."""
    return between(*bounds(outline), 0.5)


def boxes_meet(first: Segment, second: Segment, margin: float) -> bool:
    """Say whether two boxes, as `bounds` gives them, come within a margin of each other."""
    ((left, bottom), (right, top)), (low, high) = first, second
    return left - margin < high[0] and low[0] < right + margin and bottom - margin < high[1] and low[1] < top + margin


def anticlockwise(outline: Outline) -> Outline:
    """Return an outline that may run either way, running anticlockwise."""
    area = sum(ax * by - bx * ay for (ax, ay), (bx, by) in edges(outline))
    return list(outline if area > 0 else reversed(outline))


def is_convex(outline: Outline) -> bool:
    """Say whether an outline never turns right."""
    return all(_leftward(outline[index - 2], outline[index - 1], at) > -HAIR for index, at in enumerate(outline))


def wrapped(points: Sequence[Point], margin: float) -> Outline:
    """Return the convex outline that keeps a margin round some points."""
    ways = [(math.cos(angle), math.sin(angle)) for angle in (math.tau * (n + 0.5) / 8 for n in range(8))]
    around = sorted({moved(point, way, margin) for point in points for way in ways})
    outline: list[Point] = []
    for sweep in (around, around[::-1]):  # the lower side, and then the upper
        side: list[Point] = []
        for point in sweep:
            while len(side) > 1 and _leftward(side[-2], side[-1], point) < HAIR:
                side.pop()
            side.append(point)
        outline += side[:-1]
    return outline


def _leftward(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
