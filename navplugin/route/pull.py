"""String-pulling."""

from navplugin.native.dialect import List, Ref, deep_copy, kernel, nogil, ref
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.route.trail import is_in_line
from navplugin.route.walker import RouteView, Walker, can_skip


@kernel
def pull_points(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Drop each point whose two neighbours see each other, until there is none."""
    items, kept = points.items, min(points.size, 1)
    for index in range(1, points.size):
        following = items[index]
        if index + 1 < points.size and is_in_line(items[kept - 1], following, items[index + 1]):
            continue  # dropping it changes nothing, so it needs no raycast
        while kept >= 2 and can_skip(walker, items[kept - 2], items[kept - 1], following):
            kept -= 1
        items[kept] = following
        kept += 1
    points.size = kept


def string_pull(line: Polyline, view: RouteView) -> Polyline:
    """Return a line without the points that a raycast as wide as the agent shows to be needless."""
    pulled = Polyline()
    with nogil:
        deep_copy(List[Point], ref(line.points), ref(pulled.points))
        pull_points(ref(pulled.points), ref(view.walker))
    return pulled
