"""Works out the walls of rooms, corridors and tiles, exactly, for one chunk.

Every side of every floor is cut wherever another meets it, and each piece is judged by what lies on either side.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from navplugin._kernels import SEAM_CELLS, STRUCTURE, tile_edges
from navplugin.layout.layout import STEP_HEADROOMS
from navplugin.layout.outlines import Bounds, Line, Slab, contains, distance_to_line, sides
from navplugin.layout.parts import Corridor, Part, Tiles

WallRow: TypeAlias = tuple[float, float, float, float, float, float, float]  # as the kernels' Wall

DOOR_REACH_CELLS = 0.5  # a door opens walls this near to its line,
DOOR_ALIGNMENT = 0.9  # if the cosine between the two is at least this
HEADROOM_SHARE = 1 - 1e-4  # decks exactly a headroom apart stay apart, whatever the rounding


class Floor(NamedTuple):
    """A piece of a part's floor."""

    part: Part
    shape: Slab | Tiles

    def height_at(self, x: float, y: float) -> float | None:
        """Return the floor's height at a point, or None if the point is off it."""
        shape = self.shape
        if isinstance(shape, Slab):
            return shape.height_at(x, y) if contains(shape.outline, x, y) else None
        column, row = math.floor(x / shape.tile_size), math.floor(y / shape.tile_size)
        on_map = 0 <= column < shape.columns and 0 <= row < shape.rows
        return 0.0 if on_map and shape._walkable[row * shape.columns + column] else None

    def sides_in(self, box: Bounds) -> list[Line]:
        """Return the floor's sides, as far as they are within a box."""
        if isinstance(self.shape, Slab):
            return [inside for side in sides(self.shape.outline) if (inside := clipped(side, box))]
        size = self.shape.tile_size
        left, bottom = math.floor(box.left / size), math.floor(box.bottom / size)
        right, top = math.ceil(box.right / size), math.ceil(box.top / size)
        edges = tile_edges(self.shape._walkable, self.shape.columns, left, bottom, right, top)
        return [(ax * size, ay * size, bx * size, by * size) for ax, ay, bx, by in edges]


def clipped(line: Line, box: Bounds) -> Line | None:
    """Return the part of a line that is within a box."""
    first, last = 0.0, 1.0
    for start, end, low, high in ((line[0], line[2], box.left, box.right), (line[1], line[3], box.bottom, box.top)):
        if start != end:
            enters, leaves = sorted(((low - start) / (end - start), (high - start) / (end - start)))
            first, last = max(first, enters), min(last, leaves)
        elif not low <= start <= high:
            return None
    inside = section(line, first, last)
    return inside if first < last and inside[:2] != inside[2:] else None


def section(line: Line, first: float, last: float) -> Line:
    """Return a line between two shares of its length."""
    ax, ay, bx, by = line
    dx, dy = bx - ax, by - ay
    return ax + dx * first, ay + dy * first, bx - dx * (1 - last), by - dy * (1 - last)


def cuts_in(line: Line, others: Sequence[Line], near: float) -> list[float]:
    """Return the shares of a line at which others cross it or end near it, with 0 and 1."""
    ax, ay, bx, by = line
    dx, dy = bx - ax, by - ay
    square = dx * dx + dy * dy
    reach, cuts = near * math.sqrt(square), {0.0, 1.0}
    for px, py, qx, qy in others:
        p_side, q_side = dx * (py - ay) - dy * (px - ax), dx * (qy - ay) - dy * (qx - ax)
        p_share, q_share = (dx * (px - ax) + dy * (py - ay)) / square, (dx * (qx - ax) + dy * (qy - ay)) / square
        if p_side * q_side < 0:
            cuts.add(p_share + (q_share - p_share) * p_side / (p_side - q_side))
        if abs(p_side) <= reach:
            cuts.add(p_share)
        if abs(q_side) <= reach:
            cuts.add(q_share)
    return sorted(cut for cut in cuts if 0 <= cut <= 1)


def runs_along(line: Line, other: Line, reach: float) -> bool:
    """Say whether a line's middle lies beside another that points much the same way."""
    dx, dy, ox, oy = line[2] - line[0], line[3] - line[1], other[2] - other[0], other[3] - other[1]
    x, y = line[0] + dx / 2, line[1] + dy / 2
    return (
        abs(dx * ox + dy * oy) >= DOOR_ALIGNMENT * math.hypot(dx, dy) * math.hypot(ox, oy)
        and 0 <= (x - other[0]) * ox + (y - other[1]) * oy <= ox * ox + oy * oy
        and distance_to_line(other, x, y) <= reach
    )


def wall_row(line: Line, z: float, headroom: float, kind: int = STRUCTURE) -> WallRow:
    """Return a wall that stands on a floor at height z. It also stops the heads of those below."""
    return (*line, z - headroom * HEADROOM_SHARE, z + headroom / 2, kind)


@dataclass
class Structure:
    """The floors and doors in and around one chunk."""

    floors: Sequence[Floor]
    doors: Sequence[tuple[Line, float]]  # with the height of each
    cell: float
    headroom: float

    def walls_in(self, box: Bounds) -> Iterator[WallRow]:
        """Yield the walls within a box."""
        if len(self.floors) == 1 and isinstance(self.floors[0].shape, Tiles):
            yield from (wall_row(side, 0.0, self.headroom) for side in self.floors[0].sides_in(box))
            return
        owned = [(floor, side) for floor in self.floors for side in floor.sides_in(box)]
        cutters = [side for _, side in owned] + [line for line, _ in self.doors]
        for floor, side in owned:
            cuts = cuts_in(side, cutters, DOOR_REACH_CELLS * self.cell)
            pieces = [(a, b, self.wall_heights(floor, side, a, b)) for a, b in itertools.pairwise(cuts) if b - a > 1e-9]
            for heights, run in itertools.groupby(pieces, key=lambda piece: piece[2]):
                joined = list(run)
                yield from (wall_row(section(side, joined[0][0], joined[-1][1]), z, self.headroom) for z in heights)

    def floors_at(self, x: float, y: float) -> list[tuple[float, Part]]:
        """Return the height and the part of each floor at a point."""
        return [(z, floor.part) for floor in self.floors if (z := floor.height_at(x, y)) is not None]

    def walkable(self, floors: list[tuple[float, Part]]) -> list[float]:
        """Return the heights in a stack of floors that have headroom."""
        heights = sorted({z for z, _ in floors})
        return [
            z for z, above in itertools.pairwise([*heights, math.inf]) if above - z >= self.headroom * HEADROOM_SHARE
        ]

    def wall_heights(self, floor: Floor, side: Line, first: float, last: float) -> list[float]:
        """Return the height of each deck on which a piece of a floor's side is a wall."""
        piece, step = section(side, first, last), self.headroom * STEP_HEADROOMS
        x, y = (piece[0] + piece[2]) / 2, (piece[1] + piece[3]) / 2
        scale = SEAM_CELLS * self.cell / math.dist(side[:2], side[2:])
        nx, ny = (side[1] - side[3]) * scale, (side[2] - side[0]) * scale
        left, right = self.floors_at(x + nx, y + ny), self.floors_at(x - nx, y - ny)
        on_left, on_right = self.walkable(left), self.walkable(right)
        heights = [
            z
            for here, there in ((on_left, on_right), (on_right, on_left))
            for z in here
            if all(abs(z - other) > step for other in there)
        ]
        if not isinstance(floor.part, Corridor):
            z = floor.shape.z if isinstance(floor.shape, Slab) else 0.0
            crossing = {part for level, part in left if isinstance(part, Corridor) and abs(level - z) <= step}
            is_crossed = any(part in crossing and abs(level - z) <= step for level, part in right)
            if z not in heights and not is_crossed and not self.is_opened(piece, z):
                heights.append(z)
        return heights

    def is_opened(self, piece: Line, z: float) -> bool:
        """Say whether a door, or the end of a corridor, lies along a piece of wall."""
        step = self.headroom * STEP_HEADROOMS
        return any(
            abs(level - z) <= step and runs_along(piece, line, DOOR_REACH_CELLS * self.cell)
            for line, level in self.doors
        ) or any(
            abs(floor.shape.height_at(*end[:2]) - z) <= step and runs_along(piece, end, 2 * SEAM_CELLS * self.cell)
            for floor in self.floors
            if isinstance(floor.shape, Slab)
            for end in floor.shape.ends
        )
