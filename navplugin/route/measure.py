"""What a line costs its walker, and whether it is still clear."""

from navplugin.grid.raycast import sees
from navplugin.native.dialect import ref
from navplugin.native.polyline import Polyline
from navplugin.route.walker import RouteView, cost_between


def route_cost(line: Polyline, view: RouteView) -> float:
    """Return what a line costs its walker."""
    cost = 0.0
    for index in range(line.points.size - 1):
        cost += cost_between(ref(view.walker), line.points.items[index], line.points.items[index + 1])
    return cost


def first_blocked_leg(line: Polyline, view: RouteView) -> int:
    """Return the index of the first point from which the next cannot be reached, or -1."""
    for index in range(line.points.size - 1):
        if not sees(view.walker.view, line.points.items[index], line.points.items[index + 1], view.walker.radius):
            return index
    return -1
