"""Moves the bends of a line that crosses dear floor to where they make it cheapest.

The search crosses a border between costs only every few cells, so a bend there may be a little off.
"""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import List, Ref, kernel
from navplugin.native.geometry import Point, Vec, shifted, span, turned
from navplugin.route.walker import Walker, cost_between

NUDGE_ROUNDS: Final = 3  # each moves a bend by up to a cell
NUDGE_GAIN: Final = 0.1  # in cells: less is not worth a move
EIGHTH_TURN: Final = 0.7071067811865476  # its cosine and sine


@kernel
def nudged(walker: Ref[Walker], a: Point, b: Point, c: Point) -> Point:
    """Return the cheapest place for the bend b within a cell of it."""
    view, cell, way = walker.view, walker.view.grid.lattice.cell, Vec(1.0, 0.0)
    best, least = b, cost_between(walker, a, b) + cost_between(walker, b, c) - NUDGE_GAIN * cell
    if least > span(a, b) + span(b, c):  # or else it keeps to cheap floor, and need only be pulled taut
        for _ in range(8):
            p = on_ground(view.grid, shifted(b, way, cell))
            cost = cost_between(walker, a, p) + cost_between(walker, p, c)
            if cost < least and sees(view, a, p, walker.radius) and sees(view, p, c, walker.radius):
                best, least = p, cost
            way = turned(way, Vec(EIGHTH_TURN, EIGHTH_TURN))
    return best


@kernel
def refract(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Nudge each bend of a clear line while that makes it cheaper. It stays clear."""
    items = points.items
    for index in range(1, points.size - 1 if walker.view.grid.has_costs else 0):
        for _ in range(NUDGE_ROUNDS):
            before = items[index]
            items[index] = nudged(walker, items[index - 1], before, items[index + 1])
            if span(before, items[index]) == 0:
                break
