"""A route that is being followed. It always starts at the agent's feet, wherever the crowd has taken them."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref, struct
from navplugin.native.geometry import TINY, Point, Vec, between, dot, span, towards
from navplugin.native.polyline import add_distinct
from navplugin.route.pull import pull_points
from navplugin.route.taut import tighten
from navplugin.route.walker import Walker, can_skip, cost_between, weighs_costs

REJOIN_RADII: Final = 4.0  # how far along its last leg an agent that has stepped off it aims
REJOIN_TRIES: Final = 4  # each aims half as far as the last
FRAYED_POINTS: Final = 8  # how much of a route's start is pulled taut again after the agent has left it


@struct
class Waypoint:
    """A point of a route, and the distance from there to its end."""

    point: Point
    to_go: float
    is_held: bool  # it leads round someone, whom a pull would not see


@struct
class Route:
    """Waypoints from the end back to the next one, which the agent can walk straight to. The end is never dropped."""

    stack: List[Waypoint]
    frayed: bool  # the agent has left the line since it was last pulled taut
    beyond: float  # if it ends at a link, what the rest of the way costs; else 0
    edition: int  # counts the times that it has been given a new end


@struct
class Cursor:
    """A place on a route."""

    point: Point
    ahead: int  # the index of the waypoint that comes next
    direction: Vec


@kernel
def push_waypoint(route: Ref[Route], point: Point) -> None:
    """Put a point at the start of a route."""
    to_go = 0.0
    if route.stack.size > 0:
        following = route.stack.items[route.stack.size - 1]
        to_go = following.to_go + span(point, following.point)
    append(Waypoint, ref(route.stack), Waypoint(point, to_go, False))


@kernel
def aim_route(route: Ref[Route], end: Point) -> None:
    """Make a route lead straight to a point."""
    route.stack.size, route.frayed, route.beyond = 0, False, 0.0
    route.edition += 1
    push_waypoint(route, end)


@kernel
def lay_route(route: Ref[Route], points: Ref[List[Point]]) -> None:
    """Make a route from a line that starts at the agent's feet."""
    aim_route(route, points.items[points.size - 1])
    for index in range(points.size - 2, 0, -1):
        push_waypoint(route, points.items[index])


@kernel
def route_points(route: Ref[Route], feet: Point, count: int, points: Ref[List[Point]]) -> None:
    """Write out the feet and up to `count` waypoints."""
    points.size = 0
    add_distinct(points, feet)
    for index in range(route.stack.size - 1, max(route.stack.size - count, 0) - 1, -1):
        add_distinct(points, route.stack.items[index].point)


@kernel
def end_of(route: Ref[Route]) -> Point:
    """Return where a route ends."""
    return route.stack.items[0].point


@kernel
def cursor_at(route: Ref[Route], feet: Point) -> Cursor:
    """Return the start of a route."""
    return Cursor(feet, route.stack.size - 1, towards(feet, route.stack.items[route.stack.size - 1].point))


@kernel
def left_from(route: Ref[Route], cursor: Cursor) -> float:
    """Return the distance from a cursor to the route's end."""
    return route.stack.items[cursor.ahead].to_go + span(cursor.point, route.stack.items[cursor.ahead].point)


@kernel
def distance_left(route: Ref[Route], feet: Point) -> float:
    """Return the length of a route."""
    return left_from(route, Cursor(feet, route.stack.size - 1, Vec(0.0, 0.0)))


@kernel
def cost_left(route: Ref[Route], walker: Ref[Walker], feet: Point) -> float:
    """Return what a route costs, with whatever lies beyond it."""
    if not weighs_costs(walker):
        return distance_left(route, feet) + route.beyond
    cost = route.beyond
    for index in range(route.stack.size - 1, -1, -1):
        cost += cost_between(walker, feet, route.stack.items[index].point)
        feet = route.stack.items[index].point
    return cost


@kernel
def walked_on(route: Ref[Route], cursor: Cursor, distance: float) -> Cursor:
    """Move a cursor along a route, no further than its end."""
    while True:
        following = route.stack.items[cursor.ahead].point
        leg = span(cursor.point, following)
        if leg > 0:
            cursor.direction = Vec((following.x - cursor.point.x) / leg, (following.y - cursor.point.y) / leg)
        if leg > distance:
            cursor.point = between(cursor.point, following, distance / leg)
            break
        cursor.point = following
        distance -= leg
        if cursor.ahead == 0:
            break
        cursor.ahead -= 1
    return cursor


@kernel
def rejoin_at(walker: Ref[Walker], start: Point, end: Point, feet: Point) -> Point:
    """Return a point of a clear leg that feet just off its start can see: well along it, if possible."""
    length = span(start, end)
    ahead = min(length / 2, REJOIN_RADII * walker.radius + span(start, feet))
    for _ in range(REJOIN_TRIES):
        point = on_ground(walker.view.grid, between(start, end, ahead / (length + TINY)))
        if sees(walker.view, feet, point, walker.radius):
            return point
        ahead /= 2
    return start


@kernel
def hold_round(route: Ref[Route], centre: Point, reach: float) -> None:
    """Keep a route's waypoints near a point from being pulled away."""
    for index in range(1, route.stack.size):
        if span(route.stack.items[index].point, centre) < reach:
            route.stack.items[index].is_held = True


@kernel
def may_drop_next(route: Ref[Route], walker: Ref[Walker], feet: Point) -> bool:
    """Say whether feet can skip the next of several waypoints. If that is held, they must be at it or past it."""
    following, after = route.stack.items[route.stack.size - 1], route.stack.items[route.stack.size - 2].point
    is_short = span(feet, following.point) > walker.radius and span(feet, after) > span(following.point, after)
    return not (following.is_held and is_short) and can_skip(walker, feet, following.point, after)


@kernel
def free_points(route: Ref[Route]) -> int:
    """Return how many waypoints a mend takes in. The last of them stays put, so that one may be held."""
    count: int = 1
    while count < min(FRAYED_POINTS, route.stack.size) and not route.stack.items[route.stack.size - count].is_held:
        count += 1
    return count


@kernel
def slide_next(route: Ref[Route], walker: Ref[Walker], feet: Point) -> None:
    """Move a waypoint that feet have gone past on along its leg, or the route would start by leading back."""
    passed, after = route.stack.items[route.stack.size - 1].point, route.stack.items[route.stack.size - 2].point
    leg, along = span(passed, after), dot(Vec(feet.x - passed.x, feet.y - passed.y), towards(passed, after))
    if along > 0:
        abreast = on_ground(walker.view.grid, between(passed, after, min(along / leg, 1.0)))
        point = rejoin_at(walker, abreast, after, feet)
        if can_skip(walker, feet, passed, point):
            route.stack.size -= 1
            push_waypoint(route, point)


@kernel
def tether(route: Ref[Route], walker: Ref[Walker], before: Point, feet: Point) -> None:
    """Keep a route joined to feet that have stepped off it: a splice and a pull, one step at a time."""
    stack, route.frayed = ref(route.stack), True
    following = stack.items[stack.size - 1].point
    if not sees(walker.view, feet, following, walker.radius):
        if sees(walker.view, before, following, walker.radius):
            push_waypoint(route, rejoin_at(walker, before, following, feet))
        else:
            return  # an edit has cut the route, and a new one is on its way
    while stack.size > 1 and may_drop_next(route, walker, feet):
        stack.size -= 1
    if stack.size > 1:
        slide_next(route, walker, feet)


@kernel
def mend(route: Ref[Route], walker: Ref[Walker], feet: Point) -> None:
    """Pull the start of a frayed route taut."""
    if route.frayed and free_points(route) > 1:
        points, count = blank(List[Point]), free_points(route)
        route_points(route, feet, count, ref(points))
        pull_points(ref(points), walker)
        tighten(ref(points), walker)
        route.stack.size = route.stack.size - count + 1
        for index in range(points.size - 2, 0, -1):
            push_waypoint(route, points.items[index])
        free(points.items)
    route.frayed = False


@kernel
def extend_route(route: Ref[Route], walker: Ref[Walker], feet: Point, end: Point) -> None:
    """Carry a route on to a point that its end can see."""
    stack, dropped = ref(route.stack), 0
    while dropped < stack.size:
        before = stack.items[dropped + 1].point if dropped + 1 < stack.size else feet
        if not can_skip(walker, before, stack.items[dropped].point, end):
            break
        dropped += 1
    route.edition += 1
    old = route.stack
    route.stack = blank(List[Waypoint])
    push_waypoint(route, end)
    for index in range(dropped, old.size):
        push_waypoint(route, old.items[index].point)
    free(old.items)
