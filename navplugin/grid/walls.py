"""Works out the walls of rooms, corridors, tiles and baked floors, exactly, for one chunk.

Every side of every floor is cut wherever another meets it, and each piece is judged by what lies on either side.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from navplugin._kernels import FAR, LEDGE_TOP, OPEN_EDGE, SEAM_CELLS, STRUCTURE
from navplugin.grid.floors import Doorway, Floor, Terrain, TerrainWall, clipped, section
from navplugin.layout.corridors import STEP_HEADROOMS
from navplugin.layout.outlines import Bounds, Line, Slab, distance_to_line, sides
from navplugin.layout.parts import BakedFloor, Corridor, Part, is_ramp
from navplugin.layout.tiles import TileMap

WallRow: TypeAlias = tuple[float, ...]  # a line and a stop, which make the kernels' Wall
Stack: TypeAlias = list[tuple[float, Part]]  # the floors at a point: the height and the part of each

DOOR_REACH_CELLS = 0.5  # a door opens walls this near to its line,
DOOR_ALIGNMENT = 0.9  # if the cosine between the two is at least this
HEADROOM_SHARE = 1 - 1e-4  # decks exactly a headroom apart stay apart, whatever the rounding
LEDGE_REACH_CELLS = 0.5  # floor this near beyond a baked ledge joins it: straightening leaves gaps of a third of one


class Stop(NamedTuple):
    """What a wall is, apart from its line: the heights between which it stops feet, its kind and its top."""

    low: float
    high: float
    kind: int
    top: float = FAR  # as in the kernels' Wall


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


def contour(slab: Slab, level_at: Callable[[float, float], float], rise: float) -> Line | None:
    """Return the line across a convex slab along which it is a given height above another floor."""
    ends = []
    for ax, ay, bx, by in sides(slab.outline):
        a, b = (slab.height_at(x, y) - level_at(x, y) - rise for x, y in ((ax, ay), (bx, by)))
        if (a > 0) != (b > 0):
            ends.append((ax + (bx - ax) * a / (a - b), ay + (by - ay) * a / (a - b)))
    return (*ends[0], *ends[1]) if ends else None


def cuts_away(lower: Part, upper: Part) -> bool:
    """Say whether a floor removes another that leaves it no headroom: a ramp does, and any corridor a baked floor."""
    if isinstance(upper, BakedFloor):
        return isinstance(lower, Corridor)
    return is_ramp(lower) and not isinstance(upper, Corridor)


def stop_at(z: float, headroom: float, kind: int = STRUCTURE) -> Stop:
    """Return the stop of a wall that stands on a floor at height z. It also stops the heads of those below."""
    return Stop(z - headroom * HEADROOM_SHARE, z + headroom / 2, kind)


def terrain_stop(wall: TerrainWall, headroom: float) -> Stop:
    """Return the stop of a baked wall. Each baked deck has walls of its own, so it spares those below."""
    top = LEDGE_TOP if wall.kind == OPEN_EDGE else wall.high
    return Stop(wall.low - headroom / 2, wall.high + headroom / 2, STRUCTURE, top)


def terrain_contours(slab: Slab, terrain: Terrain, rise: float, headroom: float) -> Iterator[TerrainWall]:
    """Yield the line, if any, across a ramp's slab along which it is a given height above a baked floor."""
    found = {}
    for x, y in slab.outline:
        wanted = slab.height_at(x, y) - rise
        near = [level for level in terrain.levels_at(x, y) if abs(level - wanted) < headroom / 2]
        if near:
            found[x, y] = near[0]
    if found:
        usual = sum(found.values()) / len(found)
        if (line := contour(slab, lambda x, y: found.get((x, y), usual), rise)) and line[:2] != line[2:]:
            yield TerrainWall(line, min(found.values()), max(found.values()), OPEN_EDGE)


def may_meet(floor: Floor, box: Bounds) -> bool:
    """Say whether a floor may reach into a box."""
    return not isinstance(floor.shape, Slab) or Bounds.around(floor.shape.outline).meets(box)


def joined(line: Line, cuts: Sequence[float], stops: Callable[[float, float], list[Stop]]) -> Iterator[WallRow]:
    """Yield the walls along a line, given the stops between any two cuts. Pieces that are alike make one wall."""
    pieces = [(a, b, stops(a, b)) for a, b in itertools.pairwise(sorted(cuts)) if b - a > 1e-9]
    for alike, group in itertools.groupby(pieces, key=lambda piece: piece[2]):
        run = list(group)
        yield from ((*section(line, run[0][0], run[-1][1]), *stop) for stop in alike)


@dataclass
class Structure:
    """The floors and doors in and around one chunk."""

    floors: Sequence[Floor]
    doors: Sequence[Doorway]
    cell: float
    headroom: float

    def walls_in(self, box: Bounds) -> Iterator[WallRow]:
        """Yield the walls within a box."""
        if len(self.floors) == 1 and isinstance(self.floors[0].shape, TileMap):
            stop = stop_at(self.floors[0].level_at(0, 0), self.headroom)
            yield from ((*side, *stop) for side in self.floors[0].sides_in(box))
            return
        owned = [(floor, side) for floor in self.floors for side in floor.sides_in(box)]
        owned += [(floor, inside) for floor, line in self.low_ceilings() if (inside := clipped(line, box))]
        terrains = [(floor, floor.shape) for floor in self.floors if isinstance(floor.shape, Terrain)]
        baked = [(floor, terrain, wall) for floor, terrain in terrains for wall in terrain.walls_in(box)]
        reach = DOOR_REACH_CELLS * self.cell
        cutters = [side for _, side in owned]
        cutters += [beside(door.line, offset) for door in self.doors for offset in (-reach, 0, reach)]
        every = cutters + [wall.line for _, _, wall in baked]
        for floor, side in owned:
            cuts = cuts_in(side, every, reach) + (self.cell_cuts(side) if terrains else [])
            yield from joined(side, cuts, partial(self.stops, floor, side))
        for floor, terrain, wall in baked:
            near = Bounds.around([wall.line[:2], wall.line[2:]]).widened(self.cell)
            headroom = min(self.headroom, terrain.headroom)
            if any(other is not floor and may_meet(other, near) for other in self.floors):
                cuts = cuts_in(wall.line, every if len(terrains) > 1 else cutters, reach) + self.cell_cuts(wall.line)
                yield from joined(wall.line, cuts, partial(self.terrain_stops, floor, wall, headroom))
            else:
                yield (*wall.line, *terrain_stop(wall, headroom))
        for _, terrain in terrains:
            yield from self.low_terrain(terrain, box)

    def cell_cuts(self, line: Line) -> list[float]:
        """Return shares of a line a cell apart, since a baked floor's height may change anywhere along it."""
        count = math.ceil(math.dist(line[:2], line[2:]) / self.cell)
        return [n / count for n in range(1, count)]

    def ramp_slabs(self) -> list[tuple[Floor, Slab]]:
        """Return the floors that slope."""
        return [(each, each.shape) for each in self.floors if isinstance(each.shape, Slab) and any(each.shape.slope)]

    def low_ceilings(self) -> Iterator[tuple[Floor, Line]]:
        """Yield the lines along which headroom runs out, under a ramp or on it. Floor ends there as at a side."""
        planes = [floor for floor in self.floors if not isinstance(floor.shape, Terrain)]
        for (floor, slab), other, sign in itertools.product(self.ramp_slabs(), planes, (-1, 1)):
            if line := contour(slab, other.level_at, sign * self.headroom * HEADROOM_SHARE):
                yield floor, line

    def low_terrain(self, terrain: Terrain, box: Bounds) -> Iterator[WallRow]:
        """Yield the walls at which a baked floor ends, under a ramp or at its stairwell."""
        for (_, slab), sign in itertools.product(self.ramp_slabs(), (-1, 1)):
            for wall in terrain_contours(slab, terrain, sign * self.headroom * HEADROOM_SHARE, self.headroom):
                if inside := clipped(wall.line, box):
                    yield (*inside, *terrain_stop(wall, self.headroom))

    def floors_at(self, x: float, y: float) -> Stack:
        """Return the height and the part of each floor at a point."""
        return [(z, floor.part) for floor in self.floors for z in floor.heights_at(x, y)]

    def walkable(self, floors: Stack) -> list[float]:
        """Return the heights in a stack of floors that have headroom, and are not cut away for a corridor."""
        room = self.headroom * HEADROOM_SHARE
        heights = sorted(
            {z for z, part in floors if not any(0 < z - low < room and cuts_away(by, part) for low, by in floors)}
        )
        return [z for z, above in itertools.pairwise([*heights, math.inf]) if above - z >= room]

    def across(self, side: Line, first: float, last: float, cells: float) -> tuple[Stack, Stack]:
        """Return the floors some cells to the left and to the right of the middle of a piece of a line."""
        x, y = section(side, (first + last) / 2, 1)[:2]
        scale = cells * self.cell / math.dist(side[:2], side[2:])
        nx, ny = (side[1] - side[3]) * scale, (side[2] - side[0]) * scale
        return self.floors_at(x + nx, y + ny), self.floors_at(x - nx, y - ny)

    def decks(self, left: Stack, right: Stack) -> tuple[list[float], list[float]]:
        """Return the heights of the decks that go on across a line, and of those that end there."""
        on_left, on_right, step = self.walkable(left), self.walkable(right), self.headroom * STEP_HEADROOMS
        through = [z for z in on_left if any(abs(z - other) <= step for other in on_right)]
        edges = [z for z in on_left if z not in through]
        return through, edges + [z for z in on_right if all(abs(z - other) > step for other in on_left)]

    def stops(self, floor: Floor, side: Line, first: float, last: float) -> list[Stop]:
        """Return a stop for each deck on which a piece of a floor's side is a wall."""
        piece, (left, right) = section(side, first, last), self.across(side, first, last, SEAM_CELLS)
        through, edges = self.decks(left, right)
        walls = [(z, STRUCTURE) for z in edges]
        z = floor.level_at((piece[0] + piece[2]) / 2, (piece[1] + piece[3]) / 2)
        is_partition = not isinstance(floor.part, Corridor) and z not in edges
        if is_partition and not (self.corridors_at(left, z) & self.corridors_at(right, z) or self.ends_on(piece, z)):
            walls += [(z, kind) for kind in self.doors_along(piece, z) or [STRUCTURE]]
        stops = [self.stop_over(z, kind, through) for z, kind in walls]
        is_in_room = is_ramp(floor.part) and self.rooms_at(left) & self.rooms_at(right)
        return [stop._replace(top=LEDGE_TOP) for stop in stops] if is_in_room else stops

    def rooms_at(self, floors: Stack) -> set[Part]:
        """Return the parts in a stack of floors that are no corridors. Within one, a ramp has edges but no walls."""
        return {part for _, part in floors if not isinstance(part, Corridor)}

    def terrain_stops(self, floor: Floor, wall: TerrainWall, headroom: float, first: float, last: float) -> list[Stop]:
        """Return the stops of a piece of baked wall. A corridor opens it, and other floor beyond it opens a ledge."""
        left, right = self.across(wall.line, first, last, SEAM_CELLS)
        room, step = self.headroom * HEADROOM_SHARE, self.headroom * STEP_HEADROOMS
        is_open = any(isinstance(part, Corridor) and abs(z - wall.z) < room for z, part in right)
        if wall.is_ledge and not is_open:
            cell = floor.shape.coarser(self.cell) if isinstance(floor.shape, Terrain) else self.cell
            past = self.across(wall.line, first, last, LEDGE_REACH_CELLS * cell / self.cell)[1]
            beyond = [each for each in past if each[1] is not floor.part]
            is_open = any(wall.low - step <= z <= wall.high + step for z in self.walkable(beyond))
        through, edges = self.decks(left, right)
        others = {z for z, part in left + right if part is not floor.part and abs(z - wall.z) > step}
        stops = [self.stop_over(z, STRUCTURE, through) for z in edges if z in others]
        return stops if is_open else [*stops, terrain_stop(wall, headroom)]

    def stop_over(self, z: float, kind: int, floors: list[float]) -> Stop:
        """Return a wall's stop. If a floor only just passes under it, it spares those who are further up that ramp."""
        stop = stop_at(z, self.headroom, kind)
        is_low = any(self.headroom / 2 < z - below < 1.5 * self.headroom for below in floors)
        return stop._replace(low=z - self.headroom / 2) if is_low else stop

    def corridors_at(self, floors: Stack, z: float) -> set[Part]:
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
