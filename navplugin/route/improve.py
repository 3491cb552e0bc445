"""Makes a pulled line good to follow."""

from typing import Final

from navplugin.grid.raster import box_of
from navplugin.grid.raycast import door_crossing, sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import List, Ref, append, blank, deep_copy, fabs, free, kernel, nogil, ref, resize, struct
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Vec,
    between,
    box_around,
    box_of_both,
    boxes_meet,
    clamp,
    dot,
    shifted,
    span,
    towards,
    unit,
)
from navplugin.native.polyline import Polyline, add_distinct
from navplugin.route.drape import drape
from navplugin.route.taut import tighten
from navplugin.route.walker import RouteView, Walker, can_skip, cost_between, weighs_costs

SQUARE_COS: Final = 0.87  # a door is taken squarely enough within 30 degrees
DOORWAY_RADII: Final = 8.0  # a wider door is an opening, and may be crossed at any angle
SHARP_COS: Final = 0.87  # a turn of over 30 degrees is rounded
ROUNDING_RADII: Final = 1.0  # how far before a turn its rounding may begin
ROUNDING_SHARE: Final = 0.3  # and of a leg, so that the roundings at its two ends never meet
ROUNDING_PASSES: Final = 2


@struct
class NearDoor:
    """A door within a line's bounds."""

    number: int
    box: Box


@kernel
def is_detour_fine(walker: Ref[Walker], a: Point, first: Point, second: Point, d: Point) -> bool:
    """Say whether going from a to d by two points is clear, and keeps out of dearer floor."""
    view, radius = walker.view, walker.radius
    if not (sees(view, a, first, radius) and sees(view, first, second, radius) and sees(view, second, d, radius)):
        return False
    if not weighs_costs(walker):
        return True
    cost = cost_between(walker, a, first) + cost_between(walker, first, second) + cost_between(walker, second, d)
    return cost <= cost_between(walker, a, d) + 2 * radius


@kernel
def square_door(points: Ref[List[Point]], leg: int, door: int, walker: Ref[Walker]) -> None:
    """If the leg that ends at a point crosses a door aslant, make it go straight through."""
    line, radius = walker.view.doors[door].line, walker.radius
    a, b = points.items[leg - 1], points.items[leg]
    share, hinge = door_crossing(walker.view, door, a, b), Point(line.ax, line.ay, a.z)
    if share >= FAR:
        return
    along, width = unit(line.bx - line.ax, line.by - line.ay), span(hinge, Point(line.bx, line.by, a.z))
    through = Vec(-along.y, along.x)
    facing = dot(through, towards(a, b))
    if fabs(facing) >= SQUARE_COS or not 2 * radius < width < DOORWAY_RADII * radius:
        return
    crossing = between(a, b, share)
    offset = dot(Vec(crossing.x - hinge.x, crossing.y - hinge.y), along)
    middle = shifted(Point(hinge.x, hinge.y, crossing.z), along, clamp(offset, radius, width - radius))
    depth = radius / 2 if facing > 0 else -radius / 2
    before, after = shifted(middle, through, -depth), shifted(middle, through, depth)
    first, last = leg - 1, leg  # the points to keep on either side
    while first > 0 and span(points.items[first], middle) < 2 * radius:
        first -= 1
    while last < points.size - 1 and span(points.items[last], middle) < 2 * radius:
        last += 1
    start, end = points.items[first], points.items[last]
    if min(span(start, middle), span(end, middle)) < radius or not is_detour_fine(walker, start, before, after, end):
        return
    squared = blank(List[Point])
    for index in range(points.size):
        if index <= first or index >= last:
            add_distinct(ref(squared), points.items[index])
        if index == first:
            add_distinct(ref(squared), before)
            add_distinct(ref(squared), after)
    deep_copy(List[Point], ref(squared), points)
    free(squared.items)


@kernel
def square_doors(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Take each door squarely, where there is room to."""
    view, near, box = walker.view, blank(List[NearDoor]), Box(FAR, FAR, -FAR, -FAR)
    for index in range(points.size if view.door_count else 0):
        box = box_of_both(box, box_around(points.items[index], points.items[index], DOORWAY_RADII * walker.radius))
    for door in range(view.door_count):
        if boxes_meet(box, box_of(ref(view.doors[door].line), 0.0)):
            append(NearDoor, ref(near), NearDoor(door, box_of(ref(view.doors[door].line), walker.radius)))
    leg = 1
    while leg < points.size and near.size > 0:
        box = box_around(points.items[leg - 1], points.items[leg], 0.0)
        for index in range(near.size):
            there = ref(near.items[index].box)
            if max(there.left - box.right, box.left - there.right, there.bottom - box.top, box.bottom - there.top) < 0:
                square_door(points, leg, near.items[index].number, walker)
                if leg >= points.size:
                    break
                box = box_around(points.items[leg - 1], points.items[leg], 0.0)
        leg += 1
    free(near.items)


@kernel
def round_corners(points: Ref[List[Point]], walker: Ref[Walker]) -> bool:
    """Cut the tip off each sharp turn, where there is room to, and say whether the line changed."""
    rounded, onward, is_cut = blank(List[Point]), Vec(0.0, 0.0), False
    resize(Point, ref(rounded), points.size)  # room for them, in one step
    rounded.size = 0
    for index in range(points.size):
        b = points.items[index]
        if index < points.size - 1:
            c = points.items[index + 1]
            came, onward = onward, towards(b, c)
            if index > 0 and dot(came, onward) < SHARP_COS:
                a = points.items[index - 1]
                cut = min(ROUNDING_RADII * walker.radius, ROUNDING_SHARE * span(a, b), ROUNDING_SHARE * span(b, c))
                before = on_ground(walker.view.grid, shifted(b, towards(b, a), cut))
                after = on_ground(walker.view.grid, shifted(b, onward, cut))
                if can_skip(walker, before, b, after):
                    add_distinct(ref(rounded), before)
                    b, is_cut = after, True
        add_distinct(ref(rounded), b)
    is_changed = is_cut or rounded.size != points.size
    deep_copy(List[Point], ref(rounded), points)
    free(rounded.items)
    return is_changed


@kernel
def finish_points(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Improve a clear, taut line in place. It stays clear."""
    drape(points, walker.view.grid)
    square_doors(points, walker)
    for _ in range(ROUNDING_PASSES):
        if not round_corners(points, walker):
            break


def improve(line: Polyline, view: RouteView) -> Polyline:
    """Return a line taut round corners at the agent's radius, square through doors, and with its turns rounded."""
    improved = Polyline()
    with nogil:
        deep_copy(List[Point], ref(line.points), ref(improved.points))
        tighten(ref(improved.points), ref(view.walker))
        finish_points(ref(improved.points), ref(view.walker))
    return improved
