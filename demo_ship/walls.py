"""Finds a ship's walls by navplugin's rules: a room is walled all round, but for where corridors and doors open it."""

import itertools
import math
from collections.abc import Iterator, Sequence

from demo_ship.geometry import (
    HAIR,
    Outline,
    Point,
    Segment,
    anticlockwise,
    between,
    bounds,
    boxes_meet,
    contains,
    crossing,
    direction,
    distance_to,
    edges,
    moved,
    nearest_on,
    outward,
)

Way = tuple[Sequence[Point], float]  # a corridor's points and width

SHARPEST_MITRE = -0.5  # the cosine of a bend beyond which its outer corner is cut off
SEAM = 0.003  # metres: floors this close touch
ALIGNED = 0.9  # the least cosine between a door and a wall that it opens


def corridor_floors(points: Sequence[Point], width: float) -> list[Outline]:
    """Return a rectangle for each leg of a corridor, and a wedge for the outside of each bend."""
    legs = list(itertools.pairwise(points))
    floors: list[Outline] = [[*_across(leg, 0, width), *reversed(_across(leg, 1, width))] for leg in legs]
    for before, after in itertools.pairwise(legs):
        (ax, ay), (bx, by), bend = outward(before), outward(after), before[1]
        if abs(turn := ax * by - ay * bx) > HAIR:
            half, cosine = math.copysign(width / 2, turn), ax * bx + ay * by
            tip = [moved(bend, (ax + bx, ay + by), half / (1 + cosine))] if cosine >= SHARPEST_MITRE else []
            floors.append([bend, moved(bend, (ax, ay), half), *tip, moved(bend, (bx, by), half)])
    return [anticlockwise(floor) for floor in floors]


def find_walls(
    rooms: Sequence[Outline], corridors: Sequence[Way], doorways: Sequence[Segment], cell_size: float
) -> tuple[list[Segment], list[Segment]]:
    """Return the walls that have space behind them, and those that have floor on both sides."""
    ways = [floor for corridor in corridors for floor in corridor_floors(*corridor)]
    mouths = [_across((line[a], line[b]), 0, width) for line, width in corridors for a, b in ((0, 1), (-1, -2))]
    floors = [(floor, bounds(floor), number < len(rooms)) for number, floor in enumerate((*rooms, *ways))]
    walls, partitions = [], []
    for side, is_of_room in ((side, is_room) for floor, _, is_room in floors for side in edges(floor)):
        box = bounds(side)
        near = [(floor, is_room) for floor, other, is_room in floors if boxes_meet(box, other, 2 * SEAM)]
        doors = [door for door in doorways if is_of_room and _is_along(door, side, cell_size / 2)]
        others = [other for floor, _ in near for other in edges(floor)]
        for piece in _pieces(side, others, [end for door in doors for end in door]):
            middle = between(*piece, 0.5)
            inner, outer = (moved(middle, outward(side), distance) for distance in (-SEAM, SEAM))
            if not any(contains(floor, outer) for floor, _ in near):
                walls.append(piece)
            elif is_of_room and not (
                all(any(contains(floor, each) for floor, is_room in near if not is_room) for each in (inner, outer))
                or any(distance_to(mouth, middle) < SEAM for mouth in mouths)
                or any(0 < _share_along(door, middle) < 1 for door in doors)
            ):
                partitions.append(piece)
    return walls, partitions


def _across(leg: Segment, share: float, width: float) -> Segment:
    middle, right = between(*leg, share), outward(leg)
    return moved(middle, right, -width / 2), moved(middle, right, width / 2)


def _share_along(line: Segment, point: Point) -> float:
    return round(math.dist(line[0], nearest_on(line, point)) / math.dist(*line), 9)


def _is_along(door: Segment, side: Segment, reach: float) -> bool:
    (ax, ay), (bx, by) = direction(*door), direction(*side)
    apart = min(distance_to(side, between(*door, 0.5)), distance_to(door, between(*side, 0.5)))
    return abs(ax * bx + ay * by) >= ALIGNED and apart <= reach


def _pieces(side: Segment, others: Sequence[Segment], marks: Sequence[Point]) -> Iterator[Segment]:
    """Yield a side, cut wherever another meets it and beside some points."""
    cuts = {0.0, 1.0, *(_share_along(side, mark) for mark in marks)}
    cuts.update(share for other in others if (share := crossing(side, other)) is not None)
    pieces = itertools.pairwise(between(*side, share) for share in sorted(cuts))
    return (piece for piece in pieces if math.dist(*piece) > SEAM)
