"""Moves the bends of a line that meets dear floor to where they make it cheapest.

The search knows areas only by their cells, and crosses their borders only here and there. The cheapest way bends
on their true sides, as light does, and at their corners.
"""

from typing import Final

from navplugin.grid.building import LazyChunk
from navplugin.grid.pricing import PAST_CELLS, priced_chunk, share_to_side
from navplugin.grid.raycast import sees
from navplugin.grid.shapes import AREA_SHAPE, Shape, shape_holds, side_of_shape
from navplugin.grid.surfaces import Grid, on_ground
from navplugin.native.dialect import List, Ref, append, blank, deep_copy, free, kernel, ref, struct
from navplugin.native.geometry import (
    TINY,
    Point,
    Segment,
    Vec,
    between,
    box_around,
    boxes_meet,
    dot,
    norm,
    offset_from,
    scaled,
    span,
    unit,
)
from navplugin.route.pull import pull_points
from navplugin.route.walker import Walker, cost_between

REFRACTING_ROUNDS: Final = 10
VERGE_CELLS: Final = 0.02  # how far outside an area a route runs along it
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
def verge_of(area: Ref[Shape], corner: int, margin: float) -> Segment:
    """Return one of an area's sides, moved out of it by a margin and made longer by that at each end."""
    side = side_of_shape(area, corner)
    along = scaled(unit(side.bx - side.ax, side.by - side.ay), margin)
    is_left_inside = shape_holds(area, Vec((side.ax + side.bx) / 2 - along.y, (side.ay + side.by) / 2 + along.x))
    x, y = along.y if is_left_inside else -along.y, -along.x if is_left_inside else along.x
    return Segment(side.ax + x - along.x, side.ay + y - along.y, side.bx + x + along.x, side.by + y + along.y)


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
            side = verge_of(shape, corner, VERGE_CELLS * lazy.lattice.cell)
            slide_bend(ref(bend), walker, ref(side))
    return bend.at


@kernel
def share_to_corner(lazy: Ref[LazyChunk], start: Point, end: Point, after: float, until: float) -> float:
    """Return how far along a leg it first passes close by the corner of one of a chunk's areas, between two shares."""
    reach, leg = SIDE_CELLS * lazy.lattice.cell, Vec(end.x - start.x, end.y - start.y)
    near = box_around(between(start, end, after), between(start, end, until), reach)
    for index in range(lazy.shape_count):
        shape = lazy.shapes[index]
        for corner in range(shape.corner_count if shape.kind == AREA_SHAPE and boxes_meet(near, shape.box) else 0):
            at = shape.corners[corner]
            share = dot(Vec(at.x - start.x, at.y - start.y), leg) / (dot(leg, leg) + TINY)
            if after < share < until and span(between(start, end, share), Point(at.x, at.y, 0.0)) < reach:
                until = share
    return until


@kernel
def split_leg(grid: Ref[Grid], start: Point, end: Point, at_corners: bool, points: Ref[List[Point]]) -> None:
    """Write out where a leg crosses an area's side, and perhaps where it passes a corner."""
    finest, here, done = FINEST_CELLS * grid.lattice.cell, start, 0.0
    per_cell = grid.lattice.cell / max(span(start, end), finest)
    while done < 1:  # a cell at a time, to keep track of the deck
        lazy, after, until = priced_chunk(grid, here), done + PAST_CELLS * per_cell, min(done + per_cell, 1.0)
        done = until
        if lazy:
            done = share_to_side(lazy, start, end, after, until)
            done = share_to_corner(lazy, start, end, after, done) if at_corners else done
        p = between(start, end, done)
        here = on_ground(grid, Point(p.x, p.y, here.z))
        if done < until and min(span(here, end), span(here, points.items[points.size - 1])) > finest:
            append(Point, points, here)


@kernel
def split_legs(points: Ref[List[Point]], grid: Ref[Grid], at_corners: bool, spare: Ref[List[Point]]) -> None:
    """Add a point wherever a line might gain by bending."""
    spare.size = 0
    for index in range(points.size):
        if index > 0:
            split_leg(grid, points.items[index - 1], points.items[index], at_corners, spare)
        append(Point, spare, points.items[index])
    deep_copy(List[Point], spare, points)


@kernel
def refract(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Move a clear, pulled line's bends while that makes it cheaper. It stays clear and pulled."""
    if not walker.view.grid.has_costs or points.size < 2:
        return
    spare = blank(List[Point])
    is_stuck: bool = False  # then a corner may be what stops a bend, by cutting into its leg
    for _ in range(REFRACTING_ROUNDS):
        split_legs(points, walker.view.grid, is_stuck, ref(spare))
        items, moved = points.items, 0.0
        for index in range(1, points.size - 1):
            before = items[index]
            items[index] = cheapest_bend(walker, items[index - 1], before, items[index + 1])
            moved += span(before, items[index])
        pull_points(points, walker)
        if moved == 0 and is_stuck:
            break
        is_stuck = moved == 0
    free(spare.items)
