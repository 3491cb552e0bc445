"""Moves the bends of a line that meets dear floor to where they make it cheapest.

The search knows areas only by their cells, and crosses their borders only here and there. The cheapest way bends
on their true sides, as light does, and at their corners.
"""

from typing import Final

from navplugin.grid.building import LazyChunk
from navplugin.grid.pricing import priced_chunk, share_to_side
from navplugin.grid.raycast import sees
from navplugin.grid.shapes import AREA_SHAPE, side_of_shape
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref, struct
from navplugin.native.geometry import Point, Segment, between, box_around, boxes_meet, norm, offset_from, span
from navplugin.native.polyline import copy_points
from navplugin.route.pull import pull_points
from navplugin.route.walker import Walker, cost_between

REFRACTING_ROUNDS: Final = 8
SIDE_CELLS: Final = 2.0  # a bend this near to a side is tried on it
FINEST_CELLS: Final = (
    0.05  # the shortest move along a side that is tried, and the shortest leg that a bend is added for
)
LEAST_GAIN_CELLS: Final = 0.01  # less is not worth a move


@struct
class LooseBend:
    """A bend between two points that stay, at the cheapest place that has been found for it."""

    before: Point
    at: Point
    after: Point
    cost: float


@kernel
def try_bend_at(bend: Ref[LooseBend], walker: Ref[Walker], p: Point) -> bool:
    """Move a bend to a point if that is cheaper and clear, and say whether it was."""
    view = walker.view
    p = on_ground(view.grid, p)
    cost = cost_between(walker, bend.before, p) + cost_between(walker, p, bend.after)
    if cost >= bend.cost - LEAST_GAIN_CELLS * view.grid.lattice.cell:
        return False
    if not (sees(view, bend.before, p, walker.radius) and sees(view, p, bend.after, walker.radius)):
        return False
    bend.at, bend.cost = p, cost
    return True


@kernel
def slide_bend(bend: Ref[LooseBend], walker: Ref[Walker], side: Ref[Segment]) -> None:
    """Try a bend on the nearest point of a side, and then along that: by longer moves while they pay, else shorter."""
    first, last, cell = (
        Point(side.ax, side.ay, bend.at.z),
        Point(side.bx, side.by, bend.at.z),
        walker.view.grid.lattice.cell,
    )
    offset, length = offset_from(side, bend.at.x, bend.at.y), span(first, last)
    if length == 0 or norm(offset.x, offset.y) > SIDE_CELLS * cell:
        return
    share, move = span(first, Point(bend.at.x - offset.x, bend.at.y - offset.y, 0.0)) / length, SIDE_CELLS * cell
    try_bend_at(bend, walker, between(first, last, share))
    while move > FINEST_CELLS * cell:
        onward, back = min(share + move / length, 1.0), max(share - move / length, 0.0)
        if onward > share and try_bend_at(bend, walker, between(first, last, onward)):
            share, move = onward, 2 * move
        elif back < share and try_bend_at(bend, walker, between(first, last, back)):
            share, move = back, 2 * move
        else:
            move /= 3


@kernel
def cheapest_bend(walker: Ref[Walker], before: Point, at: Point, after: Point) -> Point:
    """Return the best place for a bend, of where it is and those on the sides near that."""
    lazy: Ref[LazyChunk] = priced_chunk(walker.view.grid, at)
    if not lazy:
        return at
    bend = LooseBend(before, at, after, cost_between(walker, before, at) + cost_between(walker, at, after))
    near = box_around(at, at, SIDE_CELLS * lazy.lattice.cell)
    for index in range(lazy.shape_count):
        shape = lazy.shapes[index]
        for corner in range(shape.corner_count if shape.kind == AREA_SHAPE and boxes_meet(near, shape.box) else 0):
            side = side_of_shape(shape, corner)
            slide_bend(ref(bend), walker, ref(side))
    return bend.at


@kernel
def split_at_sides(points: Ref[List[Point]], walker: Ref[Walker], spare: Ref[List[Point]]) -> None:
    """Add a point wherever a leg crosses an area's side. Steps of a cell keep track of the deck."""
    grid, spare.size = walker.view.grid, 0
    append(Point, spare, points.items[0])
    for index in range(1, points.size):
        start, end, done = points.items[index - 1], points.items[index], 0.0
        here, per_cell = start, grid.lattice.cell / max(span(start, end), FINEST_CELLS * grid.lattice.cell)
        while done < 1:
            lazy, until = priced_chunk(grid, here), min(done + per_cell, 1.0)
            share = share_to_side(lazy, start, end, done + 1e-9, until) if lazy else until
            p = between(start, end, share)
            here, done = on_ground(grid, Point(p.x, p.y, here.z)), share
            if (
                share < until
                and min(span(here, spare.items[spare.size - 1]), span(here, end)) > FINEST_CELLS * grid.lattice.cell
            ):
                append(Point, spare, here)
        append(Point, spare, end)
    copy_points(spare, points)


@kernel
def refract(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Move a clear, pulled line's bends while that makes it cheaper. It stays clear and pulled."""
    if not walker.view.grid.has_costs or points.size < 2:
        return
    spare = blank(List[Point])
    for _ in range(REFRACTING_ROUNDS):
        split_at_sides(points, walker, ref(spare))
        items, moved = points.items, 0.0
        for index in range(1, points.size - 1):
            before = items[index]
            items[index] = cheapest_bend(walker, items[index - 1], before, items[index + 1])
            moved += span(before, items[index])
        pull_points(points, walker)
        if moved == 0:
            break
    free(spare.items)
