"""Reads the heights of a baked floor at any point, so that it suits a grid of any spacing and angle.

A baked floor is kept as anchors and walls. An anchor is the floor's height at the centre of a column, and lies well
inside the walls. A point is on the floor if it sees an anchor close by.
"""

from typing import Final

from navplugin.native.dialect import (
    Byte,
    List,
    Readable,
    append,
    contents,
    fabs,
    free,
    kernel,
    ref,
    resize,
    sizeof,
    struct,
)
from navplugin.native.geometry import FAR, Box, Point, Segment, box_around, boxes_meet, crossing_share, round_down, span

PATCH: Final[Readable[int]] = 32  # columns along the side of a patch, the unit of baking and of storing
WALL_TICKS: Final[Readable[int]] = 384  # to a cell: the ends of baked walls are whole numbers of these
MAX_LAYERS: Final[Readable[int]] = 30  # floors over one point; a chunk then has fewer regions than a short can count
ANCHOR_REACH: Final = 2.0  # cells: the nearest anchor is no further from any floor that an agent can use
TABLE_SIDE: Final = 256  # columns; a wider window wraps round its table, so that its memory is that of its anchors
OWN_WALL: Final = 0.75  # of the headroom: a wall this near an anchor's height is on its deck
OWN_DECK: Final = 0.9  # of the headroom: so is another anchor
SQUEEZE: Final = 0.75  # of the headroom: a floor that rounding has left this far under another is moved down, not lost

WALLED_EDGE: Final = 0  # a baked wall's kind: something higher than a step stands beyond it
LOW_EDGE: Final[Readable[int]] = 1  # nothing does, but a bank may rise there. In version 1, any ledge
OPEN_EDGE: Final[Readable[int]] = 2  # there is only air


@struct
class Anchor:
    """A row of a patch's table of anchors."""

    column: int  # row * PATCH + column, within the patch
    z: int  # in quanta
    island: int


@struct
class BakedWall:
    """A row of a patch's table of walls: in ticks from the patch's corner, and in quanta. The floor is on its left."""

    ax: int
    ay: int
    az: int
    bx: int
    by: int
    bz: int
    kind: int  # what is beyond it
    island: int


@struct
class FiledAnchor:
    """An anchor, and the next in its column."""

    at: Point
    following: int  # 1 + its index, or 0


@struct
class Rim:
    """A wall, in cells and true heights."""

    line: Segment
    box: Box
    az: float
    bz: float
    kind: int


class FloorSampler:
    """A window on a baked floor. x and y are in the floor's own cells, with column 0 centred on 0."""

    left: int
    bottom: int
    width: int
    depth: int
    headroom: float
    quantum: float
    first: List[int]  # by column: 1 + an index into `anchors`, or 0
    anchors: List[FiledAnchor]
    rims: List[Rim]
    near: List[int]  # the rims near the point last sampled,
    seen: List[Point]  # the anchors that it sees,
    levels: List[float]  # and the floors there, from the highest down

    def __init__(self, left: int, bottom: int, right: int, top: int, headroom: float, quantum: float) -> None:
        self.left, self.bottom, self.headroom, self.quantum = left, bottom, headroom, quantum
        self.width, self.depth = max(0, right + 1 - left), max(0, top + 1 - bottom)
        resize(int, ref(self.first), min(self.width, TABLE_SIDE) * min(self.depth, TABLE_SIDE))

    def __dealloc__(self) -> None:
        free(self.first.items)
        free(self.anchors.items)
        free(self.rims.items)
        free(self.near.items)
        free(self.seen.items)
        free(self.levels.items)

    def add_patch(self, across: int, up: int, anchors: bytes, walls: bytes, kept: bytes) -> None:
        """Take in what a patch's kept islands have within the window."""
        rows, lines, is_kept = contents(Anchor, anchors), contents(BakedWall, walls), contents(Byte, kept)
        count: int = len(anchors) // sizeof(Anchor)
        for index in range(count):
            column, row = across * PATCH + rows[index].column % PATCH, up * PATCH + rows[index].column // PATCH
            slot = self.slot_of(column, row)
            if slot >= 0 and is_kept[rows[index].island]:
                at = Point(column, row, rows[index].z * self.quantum)
                append(FiledAnchor, ref(self.anchors), FiledAnchor(at, self.first.items[slot]))
                self.first.items[slot] = self.anchors.size
        window = Box(self.left - 1, self.bottom - 1, self.left + self.width, self.bottom + self.depth)
        x, y = (across * PATCH - 0.5) * WALL_TICKS, (up * PATCH - 0.5) * WALL_TICKS
        count = len(walls) // sizeof(BakedWall)
        for index in range(count):
            wall = lines[index]
            a = Point((x + wall.ax) / WALL_TICKS, (y + wall.ay) / WALL_TICKS, wall.az * self.quantum)
            b = Point((x + wall.bx) / WALL_TICKS, (y + wall.by) / WALL_TICKS, wall.bz * self.quantum)
            if is_kept[wall.island] and boxes_meet(window, box_around(a, b, 0.0)):
                rim = Rim(Segment(a.x, a.y, b.x, b.y), box_around(a, b, 0.0), a.z, b.z, wall.kind)
                append(Rim, ref(self.rims), rim)

    def levels_at(self, x: float, y: float) -> list[float]:
        """Return the heights of the floor at a point, from the highest down."""
        self.sample(x, y)
        found = []
        for index in range(self.levels.size):
            found.append(self.levels.items[index])
        return found

    def heights_between(self, low: float, high: float) -> tuple[float, float]:
        """Return the least and the greatest height of the anchors between two heights; FAR and -FAR if none is."""
        least: float = FAR
        most: float = -FAR
        for index in range(self.anchors.size):
            z = self.anchors.items[index].at.z
            if low <= z <= high:
                least, most = min(least, z), max(most, z)
        return least, most

    def walls(self) -> list[tuple[float, float, float, float, float, float, int]]:
        """Return the walls that touch the window: both ends of each, and its kind."""
        found = []
        for index in range(self.rims.size):
            rim = self.rims.items[index]
            found.append((rim.line.ax, rim.line.ay, rim.az, rim.line.bx, rim.line.by, rim.bz, rim.kind))
        return found

    @kernel
    def slot_of(self, column: int, row: int) -> int:
        """Return a column's place in `first`, or -1."""
        column -= self.left
        row -= self.bottom
        if not (0 <= column < self.width and 0 <= row < self.depth):
            return -1
        return row % TABLE_SIDE * min(self.width, TABLE_SIDE) + column % TABLE_SIDE

    @kernel
    def sample(self, x: float, y: float) -> None:
        """Fill in `levels` for a point."""
        p = Point(x, y, 0.0)
        self.look_around(p)
        self.levels.size = 0
        while self.seen.size > 0 and self.levels.size < MAX_LAYERS:
            level = self.take_nearest_deck(p)
            append(float, ref(self.levels), level)
            place = self.levels.size - 1
            while place > 0 and self.levels.items[place - 1] < level:
                self.levels.items[place] = self.levels.items[place - 1]
                place -= 1
            self.levels.items[place] = level
        for index in range(1, self.levels.size):
            above = self.levels.items[index - 1]
            if above - self.levels.items[index] > SQUEEZE * self.headroom:
                self.levels.items[index] = min(self.levels.items[index], above - self.headroom)

    @kernel
    def look_around(self, p: Point) -> None:
        """Fill in `seen` for a point."""
        reach = box_around(p, p, ANCHOR_REACH)
        self.near.size, self.seen.size = 0, 0
        for index in range(self.rims.size):
            if boxes_meet(reach, self.rims.items[index].box):
                append(int, ref(self.near), index)
        left, bottom = round_down(p.x), round_down(p.y)
        beyond: int = 1 if self.near.size > 0 else 0  # away from walls, the four columns round a point are enough
        for row in range(bottom - beyond, bottom + 2 + beyond):
            for column in range(left - beyond, left + 2 + beyond):
                slot = self.slot_of(column, row)
                link = self.first.items[slot] if slot >= 0 else 0
                while link:
                    anchor = self.anchors.items[link - 1]
                    if span(p, anchor.at) < ANCHOR_REACH and not self.is_walled_off(anchor.at, p):
                        append(Point, ref(self.seen), anchor.at)
                    link = anchor.following

    @kernel
    def is_walled_off(self, anchor: Point, p: Point) -> bool:
        """Say whether a wall of an anchor's deck stands between it and a point."""
        for index in range(self.near.size):
            rim = ref(self.rims.items[self.near.items[index]])
            if crossing_share(ref(rim.line), anchor, p) < FAR:
                dx, dy = rim.line.bx - rim.line.ax, rim.line.by - rim.line.ay
                share = ((p.x - rim.line.ax) * dx + (p.y - rim.line.ay) * dy) / (dx * dx + dy * dy)
                level = rim.az + (rim.bz - rim.az) * min(max(share, 0.0), 1.0)
                if fabs(level - anchor.z) < OWN_WALL * self.headroom:
                    return True
        return False

    @kernel
    def take_nearest_deck(self, p: Point) -> float:
        """Take the nearest anchor's deck out of `seen`, and return its height at a point."""
        nearest = self.seen.items[0]
        for index in range(1, self.seen.size):
            if span(p, self.seen.items[index]) < span(p, nearest):
                nearest = self.seen.items[index]
        rise, weights, left = 0.0, 0.0, 0
        for index in range(self.seen.size):
            anchor = self.seen.items[index]
            if fabs(anchor.z - nearest.z) >= OWN_DECK * self.headroom:
                self.seen.items[left] = anchor
                left += 1
            else:
                weight = max(0.0, 1 - fabs(anchor.x - p.x)) * max(0.0, 1 - fabs(anchor.y - p.y))
                rise += weight * (anchor.z - nearest.z)
                weights += weight
        self.seen.size = left
        return nearest.z + rise / weights if weights > 1e-6 else nearest.z
