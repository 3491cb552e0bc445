"""Chooses again which way a line takes round and through the areas that it meets, by their true outlines.

The search prices cells. So it cannot see a cheap gap that is narrower than one, and it misjudges each border by up to
half a cell of the dear floor, which can be more than two ways differ by. Moving bends cannot mend either. This is a
small A* over the line's own points and the areas' corners, a stretch at a time, so its work grows with the line alone.
"""

from typing import Final

from navplugin.grid.pricing import priced_chunk, share_to_side
from navplugin.grid.raycast import sees
from navplugin.grid.shapes import AREA_SHAPE, Shape, shape_holds
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import List, Ref, append, blank, free, items_of, kernel, pop, ref, release, struct
from navplugin.native.geometry import FAR, Point, Vec, between, offset_from, span
from navplugin.route.refract import VERGE_CELLS, verge_of
from navplugin.route.walker import Walker, cost_between

STRETCH_LEGS: Final = 12  # each stretch starts halfway along the last
MOST_STOPS: Final = 128  # for one stretch, since the work grows as the square of this
WORTHWHILE: Final = 0.998  # a stretch is replaced by one that costs less than this share of it


@struct
class Stop:
    """A place where the line may bend, and the cheapest way to it that is known."""

    at: Point
    cost: float
    rest: float  # straight to the stretch's end
    parent: int
    is_settled: bool
    is_exit: bool  # it is where another stop comes out of an area


@struct
class Rechoice:
    """The search of one stretch. The first two stops are its start and its end."""

    walker: Ref[Walker]
    start: Point
    end: Point
    bound: float  # on the cost of a way that is worth having
    stops: List[Stop]
    areas: List[int]  # the parts whose corners are stops


@kernel
def add_stop(choice: Ref[Rechoice], at: Point, is_exit: bool) -> None:
    """Add a stop, unless it is too far out of the way."""
    rest = span(at, choice.end)
    if choice.stops.size < MOST_STOPS and span(choice.start, at) + rest < choice.bound:
        append(Stop, ref(choice.stops), Stop(at, FAR, rest, -1, False, is_exit))


@kernel
def add_crossing_stop(choice: Ref[Rechoice], corner: Point, other: Point) -> None:
    """Add the point just past where the way from a corner along a side first crosses that of another area."""
    grid = choice.walker.view.grid
    lazy = priced_chunk(grid, corner)
    share = share_to_side(lazy, corner, other, 0.0, 1.0) if lazy else 1.0
    if share < 1:
        share += VERGE_CELLS * grid.lattice.cell / span(corner, other)
        add_stop(choice, on_ground(grid, between(corner, other, share)), True)


@kernel
def add_area_stops(choice: Ref[Rechoice], area: Ref[Shape], p: Point) -> None:
    """Add the corners of an area near a stop; and if the stop is in it, the nearest point of each side."""
    grid, is_inside = choice.walker.view.grid, shape_holds(area, Vec(p.x, p.y))
    is_new: bool = True
    for part in items_of(choice.areas):
        is_new = is_new and part != area.part
    if is_new:
        append(int, ref(choice.areas), area.part)
    for corner in range(area.corner_count if is_new or is_inside else 0):
        if choice.stops.size == MOST_STOPS:
            return
        side = verge_of(area, corner, VERGE_CELLS * grid.lattice.cell)
        if is_new:
            first, last = Point(side.ax, side.ay, p.z), Point(side.bx, side.by, p.z)
            add_stop(choice, on_ground(grid, first), False)
            add_crossing_stop(choice, first, last)
            add_crossing_stop(choice, last, first)
        if is_inside:
            offset = offset_from(ref(side), p.x, p.y)
            add_stop(choice, on_ground(grid, Point(p.x - offset.x, p.y - offset.y, p.z)), True)


@kernel
def settle_stop(choice: Ref[Rechoice], number: int) -> int:
    """Offer a stop's way to the others. Return the one to settle next, or -1 if none is within the bound."""
    here, walker, best, least = ref(choice.stops.items[number]), choice.walker, -1, choice.bound
    here.is_settled = True
    for index in range(choice.stops.size):
        stop = ref(choice.stops.items[index])
        if stop.is_settled:
            continue
        limit = min(stop.cost, choice.bound - stop.rest)
        if here.cost + span(here.at, stop.at) < limit:
            cost = here.cost + cost_between(walker, here.at, stop.at)
            if cost < limit and sees(walker.view, here.at, stop.at, walker.radius):
                stop.cost, stop.parent = cost, number
        if stop.cost + stop.rest < least:
            best, least = index, stop.cost + stop.rest
    return best


@kernel
def finds_cheaper(choice: Ref[Rechoice], points: Ref[List[Point]], first: int, last: int) -> bool:
    """Search for a way between two of a line's points, and say whether there is a cheaper one than the line's."""
    choice.start, choice.end, choice.bound = points.items[first], points.items[last], 0.0
    choice.stops.size, choice.areas.size = 0, 0
    for index in range(first, last):
        choice.bound += WORTHWHILE * cost_between(choice.walker, points.items[index], points.items[index + 1])
    add_stop(choice, choice.start, False)
    add_stop(choice, choice.end, False)
    for index in range(first + 1, last):
        add_stop(choice, points.items[index], False)
    done: int = 0
    while done < choice.stops.size:
        stop, done = choice.stops.items[done], done + 1
        lazy = priced_chunk(choice.walker.view.grid, stop.at)
        for number in range(lazy.shape_count if lazy and not stop.is_exit else 0):
            if lazy.shapes[number].kind == AREA_SHAPE:
                add_area_stops(choice, lazy.shapes[number], stop.at)
    if choice.areas.size == 0 or choice.stops.size < 2:
        return False
    choice.stops.items[0].cost = 0.0
    following = settle_stop(choice, 0)
    while following > 1:
        following = settle_stop(choice, following)
    return following == 1


@kernel
def take_stops(choice: Ref[Rechoice], points: Ref[List[Point]], first: int, last: int) -> None:
    """Put the way that has been found in place of what is between two of a line's points."""
    rest, number = blank(List[Point]), 1
    for index in range(points.size - 1, last, -1):
        append(Point, ref(rest), points.items[index])
    while number > 0:
        append(Point, ref(rest), choice.stops.items[number].at)
        number = choice.stops.items[number].parent
    points.size = first + 1
    while rest.size:
        append(Point, points, pop(Point, ref(rest)))
    free(rest.items)


@kernel
def rechoose(points: Ref[List[Point]], walker: Ref[Walker]) -> bool:
    """Replace each stretch of a clear line that has a cheaper way, and say whether any had. It stays clear."""
    choice, is_changed = blank(Rechoice), False
    choice.walker = walker
    first: int = 0
    left = points.size - 1 if walker.view.grid.has_costs else 0  # legs, beyond the last stretch
    while left > 0:
        last = min(first + STRETCH_LEGS, points.size - 1)
        left = points.size - 1 - last
        if finds_cheaper(ref(choice), points, first, last):
            take_stops(ref(choice), points, first, last)
            is_changed = True
        first = max(first + 1, (first + points.size - 1 - left) // 2)
    release(Rechoice, ref(choice))
    return is_changed
