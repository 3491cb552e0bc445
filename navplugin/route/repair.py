"""Repairs a route that something has crept into, as an elastic band gives: its corners are pushed off the intruder."""

from typing import Final

from navplugin.grid.placing import pushed_clear
from navplugin.grid.raycast import sees
from navplugin.native.dialect import List, Ref, blank, free, kernel, ref
from navplugin.native.geometry import Box, Point, box_around, boxes_meet
from navplugin.route.route import Route, lay_route, route_points
from navplugin.route.walker import Walker

BERTH_RADII: Final = 1.75  # how far a corner is pushed from the walls, so that the next move cuts nothing


@kernel
def is_near_edit(p: Point, radius: float, edit: Box) -> bool:
    """Say whether a corner is within its berth of an edit."""
    return boxes_meet(box_around(p, p, BERTH_RADII * radius), edit)


@kernel
def is_held_off(route: Ref[Route], radius: float, edit: Box) -> bool:
    """Say whether a route has been pushed off something where there has now been another edit."""
    for index in range(1, route.stack.size):
        if route.stack.items[index].is_held and is_near_edit(route.stack.items[index].point, radius, edit):
            return True
    return False


@kernel
def push_off(route: Ref[Route], walker: Ref[Walker], feet: Point, edit: Box) -> bool:
    """Give the corners near an edit a berth, if the route is then clear; and say whether it is."""
    points, radius, is_clear = blank(List[Point]), walker.radius, True
    route_points(route, feet, route.stack.size, ref(points))
    for index in range(1, points.size):
        corner = points.items[index]
        if index < points.size - 1 and is_near_edit(corner, radius, edit):
            points.items[index] = pushed_clear(walker.view, corner, BERTH_RADII * radius).point
        is_clear = is_clear and sees(walker.view, points.items[index - 1], points.items[index], radius)
    if is_clear and points.size > 2:
        beyond = route.beyond
        lay_route(route, ref(points))
        route.beyond = beyond
        for index in range(1, route.stack.size):
            route.stack.items[index].is_held = is_near_edit(route.stack.items[index].point, radius, edit)
    is_clear = is_clear and points.size > 2
    free(points.items)
    return is_clear
