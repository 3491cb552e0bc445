"""The trail that an agent leaves while a search runs, and the splice that joins it to the answer."""

from navplugin.native.dialect import List, Ref, items_of, kernel, ref
from navplugin.native.geometry import Point, distance_to_leg, span
from navplugin.native.polyline import Polyline, add_distinct


@kernel
def is_in_line(a: Point, b: Point, c: Point) -> bool:
    """Say whether b lies on the line from a to c, as nearly as rounding allows."""
    return distance_to_leg(a, c, b) <= 1e-9 * span(a, c)


@kernel
def record(trail: Ref[List[Point]], position: Point) -> None:
    """Add a position to a trail. A straight stretch keeps only its ends."""
    if trail.size >= 2 and is_in_line(trail.items[trail.size - 2], trail.items[trail.size - 1], position):
        trail.size -= 1
    add_distinct(trail, position)


def splice(trail: Polyline, found: Polyline) -> Polyline:
    """Put a trail, reversed, in front of an answer that starts where the trail does."""
    joined = Polyline()
    for index in range(trail.points.size - 1, -1, -1):
        add_distinct(ref(joined.points), trail.points.items[index])
    for point in items_of(found.points):
        add_distinct(ref(joined.points), point)
    return joined
