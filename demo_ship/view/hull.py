"""The outside of a deck: its plating, flanks and thrusters."""

import itertools
import random

from panda3d.core import NodePath

from demo_ship.assets import copy_model
from demo_ship.decks import LOWER, Deck
from demo_ship.geometry import (
    Outline,
    Point,
    between,
    bounds,
    boxes_meet,
    contains,
    crossing,
    edges,
    middle,
    moved,
    outward,
    rectangle,
)
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import AMBER, CYAN, shaded

TOP = 0.95  # metres above the deck: just under the tops of the walls
FLANKS = (  # from the top down: how far out and how low each band ends, in metres, and its colour
    (0.7, 0.4, (0.5, 0.56, 0.68)),
    (0.75, 0.0, (0.95, 0.5, 0.14)),
    (0.75, -1.0, (0.3, 0.35, 0.46)),
    (0.1, -1.8, (0.16, 0.19, 0.27)),
)
PLATING = (0.15, 0.175, 0.245)
MACHINERY = (0.21, 0.245, 0.33)
BOX_SPACING = 1.15  # metres between the places where machinery may stand
PORTHOLE_SPACING = 1.6  # metres
THRUSTERS = (-8.0, 0.0, 8.0)  # metres from the keel


def add_hull(root: NodePath, deck: Deck) -> None:
    """Put a deck's hull under a node."""
    hull, upper, top = Mesh("hull"), deck.hull, TOP
    _add_machinery(hull, deck)
    for out, bottom, colour in FLANKS:
        lower = _widened(deck.hull, out)
        hull.add_skirt(lower, upper, bottom, top, colour)
        upper, top = lower, bottom
    for side in edges(_widened(deck.hull, FLANKS[2][0] + 0.03)):
        count = int(abs(side[1][0] - side[0][0]) / PORTHOLE_SPACING)
        for number in range(count):
            a, b = (between(*side, (number + share) / count) for share in (0.3, 0.7))
            hull.add_fan([(*a, -0.65), (*b, -0.65), (*b, -0.3), (*a, -0.3)], [(0.75, 0.9, 1)] * 4)
    _add_plating(hull, deck)
    hull.attach_to(root)
    for y in THRUSTERS if deck.z == LOWER and len(deck.rooms) > 1 else ():  # a module has none
        keel = (deck.low[0] - 1, y), (deck.high[0], y)
        cuts = [between(*side, share)[0] for side in edges(deck.hull) if (share := crossing(side, keel)) is not None]
        if cuts:
            copy_model("thruster", root).set_pos(min(cuts), y, -0.4)


def _add_plating(hull: Mesh, deck: Deck) -> None:
    """Cover all that is not floor, strip by strip. Each side has the plating on its left, and no two cross."""
    sides = [*edges(deck.hull), *((end, start) for start, end in deck.walls)]
    for low, high in itertools.pairwise(sorted({round(y, 3) for side in sides for _, y in side})):
        cuts = [
            ([ax + (bx - ax) * (y - ay) / (by - ay) for y in (low, high)], by < ay)
            for (ax, ay), (bx, by) in sides
            if min(ay, by) < (low + high) / 2 < max(ay, by)
        ]
        for (left, begins), (right, _) in itertools.pairwise(sorted(cuts, key=lambda cut: sum(cut[0]))):
            if begins:
                corners = (left[0], low), (right[0], low), (right[1], high), (left[1], high)
                hull.add_fan([(x, y, TOP) for x, y in corners], [PLATING] * 4)


def _add_machinery(hull: Mesh, deck: Deck) -> None:
    """Scatter boxes over the plating. Each depends on its place alone, so an edit changes only those that it covers."""
    floors = [bounds(floor) for floor in deck.floors]
    columns, rows = (range(int(deck.low[axis] / BOX_SPACING), int(deck.high[axis] / BOX_SPACING)) for axis in (0, 1))
    for column in columns:
        for row in rows:
            chance, at = random.Random(column * 1000 + row), (column * BOX_SPACING, row * BOX_SPACING)
            box = rectangle(at, chance.choice((0.6, 1, 1)), chance.choice((0.5, 1, 1)))
            reach = box[0], box[2]
            if chance.random() < 0.3 or any(boxes_meet(reach, floor, 0.4) for floor in floors):
                continue
            if all(contains(deck.hull, corner) for corner in box):
                height = TOP + chance.uniform(0.04, 0.22)
                hull.add_block(box, TOP, height, shaded(MACHINERY, chance.uniform(0.7, 1.15)))
                if chance.random() < 0.12:
                    hull.add_flat(rectangle(middle(box), 0.35, 0.12), height + 0.02, chance.choice((AMBER, CYAN)))


def _widened(outline: Outline, margin: float) -> Outline:
    """Return a convex outline with each side moved out."""
    normals = [outward(side) for side in edges(outline)]

    def corner(at: Point, before: Point, after: Point) -> Point:
        way = before[0] + after[0], before[1] + after[1]
        return moved(at, way, margin / (1 + before[0] * after[0] + before[1] * after[1]))

    return [corner(at, normals[index - 1], normals[index]) for index, at in enumerate(outline)]
