"""Parts a smooth answer into the head, which a trail can change, and the tail, which it cannot."""

from typing import Final

from navplugin.native.dialect import List, Ref, items_of, kernel, ref
from navplugin.native.geometry import Point, span
from navplugin.native.polyline import Polyline, add_distinct, length_of
from navplugin.route.walker import RouteView

HEAD_TRAILS: Final = 2.0  # the head is at least this many times as long as the trail
HEAD_POINTS: Final = 24  # and goes on for this many points, which is a few corners
STRAIGHT_RADII: Final = 2.0  # a longer leg is no part of a corner or a doorway


@kernel
def end_of_head(points: Ref[List[Point]], walked: float, radius: float) -> int:
    """Return the index of the head's last point. If it can, that ends a straight, so that no corner is cut in two."""
    last, reach = 0, HEAD_TRAILS * walked
    while last < points.size - 1 and reach > 0:
        reach -= span(points.items[last], points.items[last + 1])
        last += 1
    furthest = min(last + 2 * HEAD_POINTS, points.size - 1)
    for index in range(last + HEAD_POINTS, furthest):
        if span(points.items[index - 1], points.items[index]) > STRAIGHT_RADII * radius:
            return index
    return furthest


def split_head(found: Polyline, trail: Polyline, view: RouteView) -> tuple[Polyline, Polyline]:
    """Return an answer's head and tail. If the agent has not moved, the head is only its first point."""
    head, tail = Polyline(), Polyline()
    last: int = 0
    if trail.points.size > 1:
        last = end_of_head(ref(found.points), length_of(ref(trail.points)), view.walker.radius)
    for index in range(found.points.size):
        add_distinct(ref(head.points) if index <= last else ref(tail.points), found.points.items[index])
    return head, tail


def rejoin(head: Polyline, tail: Polyline) -> Polyline:
    """Put a tail back on a head, and return that."""
    for point in items_of(tail.points):
        add_distinct(ref(head.points), point)
    return head
