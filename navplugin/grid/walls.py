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

WallRow: TypeAlias = tuple[float, ...]  # a line and a stop, which make the kernels' Wall

DOOR_REACH_CELLS = 0.5  # a door opens walls this near to its line,
DOOR_ALIGNMENT = 0.9  # if the cosine between the two is at least this
HEADROOM_SHARE = 1 - 1e-4  # decks exactly a headroom apart stay apart, whatever the rounding


class Doorway(NamedTuple):
    """A door, stood on its floor."""

    line: Line
    z: float
    number: int


class Stop(NamedTuple):
    """What a wall is, apart from its line: the heights between which it stops feet, and its kind."""

    low: float
    high: float
    kind: int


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

    def level_at(self, x: float, y: float) -> float:
        """Return the height of the floor's plane at a point, which may be off the floor."""
        return self.shape.height_at(x, y) if isinstance(self.shape, Slab) else 0.0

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
    return inside if first < last and math.dist(inside[:2], inside[2:]) > 1e-12 * (box.right - box.left) else None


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


def beside(line: Line, distance: float) -> Line:
    """Return a line moved to its left."""
    ax, ay, bx, by = line
    scale = distance / math.hypot(bx - ax, by - ay)
    return ax + (ay - by) * scale, ay + (bx - ax) * scale, bx + (ay - by) * scale, by + (bx - ax) * scale


def contour(slab: Slab, other: Floor, rise: float) -> Line | None:
    """Return the line across a convex slab along which it is a given height above another floor's plane."""
    ends = []
    for ax, ay, bx, by in sides(slab.outline):
        a, b = (slab.height_at(x, y) - other.level_at(x, y) - rise for x, y in ((ax, ay), (bx, by)))
        if (a > 0) != (b > 0):
            ends.append((ax + (bx - ax) * a / (a - b), ay + (by - ay) * a / (a - b)))
    return (*ends[0], *ends[1]) if ends else None


def is_ramp(part: Part) -> bool:
    """Say whether a part is a corridor that climbs."""
    return isinstance(part, Corridor) and part._is_ramp


def stop_at(z: float, headroom: float, kind: int = STRUCTURE) -> Stop:
    """Return the stop of a wall that stands on a floor at height z. It also stops the heads of those below."""
    return Stop(z - headroom * HEADROOM_SHARE, z + headroom / 2, kind)


@dataclass
class Structure:
    """The floors and doors in and around one chunk."""

    floors: Sequence[Floor]
    doors: Sequence[Doorway]
    cell: float
    headroom: float

    def walls_in(self, box: Bounds) -> Iterator[WallRow]:
        """Yield the walls within a box."""
        if len(self.floors) == 1 and isinstance(self.floors[0].shape, Tiles):
            stop = stop_at(0.0, self.headroom)
            yield from ((*side, *stop) for side in self.floors[0].sides_in(box))
            return
        owned = [(floor, side) for floor in self.floors for side in floor.sides_in(box)]
        owned += [(floor, inside) for floor, line in self.low_ceilings() if (inside := clipped(line, box))]
        reach = DOOR_REACH_CELLS * self.cell
        cutters = [side for _, side in owned]
        cutters += [beside(door.line, offset) for door in self.doors for offset in (-reach, 0, reach)]
        for floor, side in owned:
            cuts = cuts_in(side, cutters, reach)
            pieces = [(a, b, self.stops(floor, side, a, b)) for a, b in itertools.pairwise(cuts) if b - a > 1e-9]
            for stops, run in itertools.groupby(pieces, key=lambda piece: piece[2]):
                joined = list(run)
                line = section(side, joined[0][0], joined[-1][1])
                yield from ((*line, *stop) for stop in stops)

    def low_ceilings(self) -> Iterator[tuple[Floor, Line]]:
        """Yield the lines along which headroom runs out, under a ramp or on it. Floor ends there as at a side."""
        for floor in self.floors:
            if isinstance(floor.shape, Slab) and any(floor.shape.slope):
                for other, sign in itertools.product(self.floors, (-1, 1)):
                    if line := contour(floor.shape, other, sign * self.headroom * HEADROOM_SHARE):
                        yield floor, line

    def floors_at(self, x: float, y: float) -> list[tuple[float, Part]]:
        """Return the height and the part of each floor at a point."""
        return [(z, floor.part) for floor in self.floors if (z := floor.height_at(x, y)) is not None]

    def walkable(self, floors: list[tuple[float, Part]]) -> list[float]:
        """Return the heights in a stack of floors that have headroom, and are not cut away for a ramp."""
        room, ramps = self.headroom * HEADROOM_SHARE, [z for z, part in floors if is_ramp(part)]
        heights = sorted(
            {z for z, part in floors if isinstance(part, Corridor) or not any(0 < z - ramp < room for ramp in ramps)}
        )
        return [z for z, above in itertools.pairwise([*heights, math.inf]) if above - z >= room]

    def stops(self, floor: Floor, side: Line, first: float, last: float) -> list[Stop]:
        """Return a stop for each deck on which a piece of a floor's side is a wall."""
        piece, step = section(side, first, last), self.headroom * STEP_HEADROOMS
        x, y = (piece[0] + piece[2]) / 2, (piece[1] + piece[3]) / 2
        scale = SEAM_CELLS * self.cell / math.dist(side[:2], side[2:])
        nx, ny = (side[1] - side[3]) * scale, (side[2] - side[0]) * scale
        left, right = self.floors_at(x + nx, y + ny), self.floors_at(x - nx, y - ny)
        on_left, on_right = self.walkable(left), self.walkable(right)
        through = [z for z in on_left if any(abs(z - other) <= step for other in on_right)]
        edges = [z for z in on_left if z not in through]
        edges += [z for z in on_right if all(abs(z - other) > step for other in on_left)]
        walls = [(z, STRUCTURE) for z in edges]
        z = floor.level_at(x, y)
        is_partition = not isinstance(floor.part, Corridor) and z not in edges
        if is_partition and not (self.corridors_at(left, z) & self.corridors_at(right, z) or self.ends_on(piece, z)):
            walls += [(z, kind) for kind in self.doors_along(piece, z) or [STRUCTURE]]
        return [self.stop_over(z, kind, through) for z, kind in walls]

    def stop_over(self, z: float, kind: int, floors: list[float]) -> Stop:
        """Return a wall's stop. If a floor only just passes under it, it spares those who are further up that ramp."""
        stop = stop_at(z, self.headroom, kind)
        is_low = any(self.headroom / 2 < z - below < 1.5 * self.headroom for below in floors)
        return stop._replace(low=z - self.headroom / 2) if is_low else stop

    def corridors_at(self, floors: list[tuple[float, Part]], z: float) -> set[Part]:
        """Return the corridors in a stack of floors that take the place of a room's floor at height z."""
        room, step = self.headroom * HEADROOM_SHARE, self.headroom * STEP_HEADROOMS
        return {
            part
            for level, part in floors
            if isinstance(part, Corridor) and -(room if is_ramp(part) else step) <= level - z < room
        }

    def ends_on(self, piece: Line, z: float) -> bool:
        """Say whether the end of a corridor lies along a piece of wall."""
        return any(
            abs(floor.level_at(*end[:2]) - z) <= self.headroom * STEP_HEADROOMS
            and runs_along(piece, end, 2 * SEAM_CELLS * self.cell)
            for floor in self.floors
            if isinstance(floor.shape, Slab)
            for end in floor.shape.ends
        )

    def doors_along(self, piece: Line, z: float) -> list[int]:
        """Return the doors along a piece of wall. It becomes part of them, so one a little off it shuts tight."""
        return [
            door.number
            for door in self.doors
            if abs(door.z - z) <= self.headroom * STEP_HEADROOMS
            and runs_along(piece, door.line, DOOR_REACH_CELLS * self.cell)
        ]
