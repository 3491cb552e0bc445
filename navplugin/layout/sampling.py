"""Reads the heights of a baked floor at any point, so that it suits a grid of any spacing and angle.

A baked floor is kept as anchors and walls. An anchor is the floor's height at the centre of a column, and lies well
inside the walls. A point is on the floor if it sees an anchor close by. All is in the floor's own space, with x and
y in its cells and column 0 centred on 0, so nothing here changes when the floor moves.
"""

from typing import Final

from navplugin.native.buckets import Buckets, bucket_of, file_point, find_in, free_buckets, reset_buckets
from navplugin.native.dialect import (
    NULL,
    Array,
    Byte,
    List,
    Readable,
    Ref,
    allocate,
    append,
    contents,
    fabs,
    free,
    kernel,
    ref,
    sizeof,
    struct,
)
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Segment,
    box_around,
    boxes_meet,
    crossing_share,
    round_down,
    widened,
)

PATCH: Final[Readable[int]] = 32  # columns along the side of a patch, the unit of baking and of storing
WALL_TICKS: Final[Readable[int]] = 384  # to a cell: the ends of baked walls are whole numbers of these
MAX_LAYERS: Final[Readable[int]] = 30  # floors over one point; a chunk then has fewer regions than a short can count
ANCHOR_REACH: Final = 2.0  # cells: the nearest anchor is no further from any floor that an agent can use
SAMPLE_MARGIN: Final[Readable[int]] = 3  # columns round a point that its heights depend on
RIM_SQUARE: Final = 4  # columns along the side of a square by which walls are filed
OWN_WALL: Final = 0.75  # of the headroom: a wall this near an anchor's height is on its deck
OWN_DECK: Final = 0.9  # of the headroom: so is another anchor
SAME_DECK: Final = 0.25  # of the headroom: and one this near is beyond doubt
WEIGHTY: Final = 0.9  # cells squared: an anchor this near to a point has a say in the height there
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
class Rim:
    """A wall, in cells and true heights."""

    line: Segment
    box: Box
    az: float
    bz: float
    kind: int


@struct
class Heights:
    """A range of heights. An empty one runs from FAR down to -FAR."""

    low: float
    high: float


@struct
class AnchorTable:
    """The anchors of one patch's kept islands."""

    across: int
    up: int
    starts: Array[int]  # by column, and one more: where its anchors start in `quanta`
    quanta: Array[int]
    heights: Heights


@struct
class BakedTables:
    """A baked floor, filed for sampling."""

    headroom: float
    quantum: float
    heights: Heights  # of all anchors
    patches: List[AnchorTable]
    patches_by_place: Buckets
    rims: List[Rim]
    rims_by_place: Buckets  # each in every square within ANCHOR_REACH of its box


@struct
class Sampling:
    """The working memory of one who samples."""

    near: List[int]  # the rims near the point last sampled,
    seen: List[Point]  # the anchors that it sees,
    levels: List[float]  # and the floors there, from the highest down


@kernel
def free_sampling(sampling: Ref[Sampling]) -> None:
    """Free the working memory."""
    free(sampling.near.items)
    free(sampling.seen.items)
    free(sampling.levels.items)


@kernel
def both_heights(first: Heights, second: Heights) -> Heights:
    """Return the range that holds two others."""
    return Heights(min(first.low, second.low), max(first.high, second.high))


@kernel
def anchor_table_at(tables: Ref[BakedTables], across: int, up: int) -> Ref[AnchorTable]:
    """Return a patch's anchors, or NULL."""
    buckets = ref(tables.patches_by_place)
    link = buckets.first.items[bucket_of(across, up, buckets.first.size)]
    found: Ref[AnchorTable] = NULL
    while link and not found:
        entry = ref(buckets.filed.items[link - 1])
        if entry.across == across and entry.up == up:
            found = ref(tables.patches.items[entry.item])
        link = entry.following
    return found


@kernel
def anchor_heights(tables: Ref[BakedTables], box: Box, within: Heights, is_rough: bool) -> Heights:
    """Return the range of the anchors in and around a box that are within some heights.

    A rough answer is quick, and may take in all of each patch that the box touches.
    """
    found, box = Heights(FAR, -FAR), widened(box, SAMPLE_MARGIN)
    left, bottom, right, top = round_down(box.left), round_down(box.bottom), round_down(box.right), round_down(box.top)
    for up in range(bottom // PATCH, top // PATCH + 1):
        for across in range(left // PATCH, right // PATCH + 1):
            patch = anchor_table_at(tables, across, up)
            if not patch or patch.heights.high < within.low or patch.heights.low > within.high:
                continue
            if is_rough or patch.heights.low == patch.heights.high:
                found = both_heights(found, patch.heights)
                continue
            first, last = max(left - across * PATCH, 0), min(right - across * PATCH, PATCH - 1)
            for row in range(max(bottom - up * PATCH, 0), min(top - up * PATCH + 1, PATCH)):
                for index in range(patch.starts[row * PATCH + first], patch.starts[row * PATCH + last + 1]):
                    z = patch.quanta[index] * tables.quantum
                    if within.low <= z <= within.high:
                        found = both_heights(found, Heights(z, z))
    return found


@kernel
def find_rims(tables: Ref[BakedTables], box: Box, found: Ref[List[int]]) -> None:
    """List the rims whose boxes meet a box, once each and in order."""
    found.size, count = 0, 0
    find_in(ref(tables.rims_by_place), box, found)
    for index in range(found.size):
        number = found.items[index]
        if boxes_meet(box, tables.rims.items[number].box):
            place = count
            while place > 0 and found.items[place - 1] > number:
                place -= 1
            if place == 0 or found.items[place - 1] != number:
                for later in range(count, place, -1):
                    found.items[later] = found.items[later - 1]
                found.items[place] = number
                count += 1
    found.size = count


@kernel
def find_rims_round(tables: Ref[BakedTables], p: Point, found: Ref[List[int]]) -> None:
    """List the rims whose boxes are within ANCHOR_REACH of a point."""
    buckets, across, up = ref(tables.rims_by_place), round_down(p.x) // RIM_SQUARE, round_down(p.y) // RIM_SQUARE
    found.size, link = 0, buckets.first.items[bucket_of(across, up, buckets.first.size)]
    while link:
        entry = ref(buckets.filed.items[link - 1])
        is_here = entry.across == across and entry.up == up
        if is_here and boxes_meet(box_around(p, p, ANCHOR_REACH), tables.rims.items[entry.item].box):
            append(int, found, entry.item)
        link = entry.following


@kernel
def is_behind_rim(tables: Ref[BakedTables], near: Ref[List[int]], anchor: Point, p: Point) -> bool:
    """Say whether a wall of an anchor's deck stands between it and a point."""
    for index in range(near.size):
        rim = ref(tables.rims.items[near.items[index]])
        if crossing_share(ref(rim.line), anchor, p) < FAR:
            dx, dy = rim.line.bx - rim.line.ax, rim.line.by - rim.line.ay
            share = ((p.x - rim.line.ax) * dx + (p.y - rim.line.ay) * dy) / (dx * dx + dy * dy)
            level = rim.az + (rim.bz - rim.az) * min(max(share, 0.0), 1.0)
            if fabs(level - anchor.z) < OWN_WALL * tables.headroom:
                return True
    return False


@kernel
def squared_span(a: Point, b: Point) -> float:
    """Return the square of the distance between two points, seen from above."""
    return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y)


@kernel
def is_flat_round(tables: Ref[BakedTables], patch: Ref[AnchorTable], left: int, bottom: int) -> bool:
    """Say whether it is plain that all anchors near a square, whose first corner is in a patch, are at one height."""
    is_inner = patch != NULL and 0 < left % PATCH < PATCH - 2 and 0 < bottom % PATCH < PATCH - 2
    return tables.heights.low == tables.heights.high or (is_inner and patch.heights.low == patch.heights.high)


@kernel
def adds_nothing(seen: Ref[List[Point]], p: Point, z: float, headroom: float) -> bool:
    """Say whether an anchor that is a cell or more from a point is on a deck whose height there is known."""
    for index in range(seen.size):
        if fabs(seen.items[index].z - z) < SAME_DECK * headroom and squared_span(p, seen.items[index]) < WEIGHTY:
            return True
    return False


@kernel
def look_for_anchors(tables: Ref[BakedTables], sampling: Ref[Sampling], p: Point) -> None:
    """Fill in `seen` for a point: from the four columns round it and, near a wall, from the twelve round those."""
    near, seen, left, bottom = ref(sampling.near), ref(sampling.seen), round_down(p.x), round_down(p.y)
    find_rims_round(tables, p, near)
    seen.size, patch = 0, anchor_table_at(tables, left // PATCH, bottom // PATCH)
    is_flat = is_flat_round(tables, patch, left, bottom)
    for ring in range(2 if near.size else 1):
        for row in range(bottom - ring, bottom + 2 + ring):
            column, stride = left - ring, 3 if ring and bottom <= row <= bottom + 1 else 1
            while column < left + 2 + ring:
                if not patch or patch.across != column // PATCH or patch.up != row // PATCH:
                    patch = anchor_table_at(tables, column // PATCH, row // PATCH)
                if patch and squared_span(p, Point(column, row, 0.0)) < ANCHOR_REACH * ANCHOR_REACH:
                    slot = row % PATCH * PATCH + column % PATCH
                    for index in range(patch.starts[slot], patch.starts[slot + 1]):
                        anchor = Point(column, row, patch.quanta[index] * tables.quantum)
                        is_idle = ring > 0 and adds_nothing(seen, p, anchor.z, tables.headroom)
                        if not (is_idle or is_behind_rim(tables, near, anchor, p)):
                            append(Point, seen, anchor)
                if is_flat and seen.size:
                    return
                column += stride


@kernel
def take_nearest_deck(seen: Ref[List[Point]], p: Point, headroom: float) -> float:
    """Take the nearest anchor's deck out of those seen, and return its height at a point."""
    nearest = seen.items[0]
    for index in range(1, seen.size):
        anchor = seen.items[index]
        is_before = anchor.y < nearest.y or (anchor.y == nearest.y and anchor.x < nearest.x)
        gain = squared_span(p, nearest) - squared_span(p, anchor)
        if gain > 0 or (gain == 0 and is_before):
            nearest = anchor
    rise, weights, left = 0.0, 0.0, 0
    for index in range(seen.size):
        anchor = seen.items[index]
        if fabs(anchor.z - nearest.z) >= OWN_DECK * headroom:
            seen.items[left] = anchor
            left += 1
        else:
            weight = max(0.0, 1 - fabs(anchor.x - p.x)) * max(0.0, 1 - fabs(anchor.y - p.y))
            rise += weight * (anchor.z - nearest.z)
            weights += weight
    seen.size = left
    return nearest.z + rise / weights if weights > 1e-6 else nearest.z


@kernel
def sample_levels(tables: Ref[BakedTables], sampling: Ref[Sampling], x: float, y: float) -> None:
    """Fill in `levels` for a point."""
    p, levels = Point(x, y, 0.0), ref(sampling.levels)
    look_for_anchors(tables, sampling, p)
    levels.size = 0
    while sampling.seen.size > 0 and levels.size < MAX_LAYERS:
        level = take_nearest_deck(ref(sampling.seen), p, tables.headroom)
        append(float, levels, level)
        place = levels.size - 1
        while place > 0 and levels.items[place - 1] < level:
            levels.items[place] = levels.items[place - 1]
            place -= 1
        levels.items[place] = level
    for index in range(1, levels.size):
        above = levels.items[index - 1]
        if above - levels.items[index] > SQUEEZE * tables.headroom:
            levels.items[index] = min(levels.items[index], above - tables.headroom)


class FloorTables:
    """Owns a baked floor's tables. Once every patch has been added they never change, so any thread may read them."""

    data: BakedTables
    sampling: Sampling  # for `levels_at`, which the GIL guards

    def __init__(self, patch_count: int, wall_count: int, headroom: float, quantum: float) -> None:
        self.data.headroom, self.data.quantum, self.data.heights = headroom, quantum, Heights(FAR, -FAR)
        reset_buckets(ref(self.data.patches_by_place), 1.0, patch_count)
        reset_buckets(ref(self.data.rims_by_place), RIM_SQUARE, 4 * wall_count)

    def __dealloc__(self) -> None:
        for index in range(self.data.patches.size):
            free(self.data.patches.items[index].starts)
            free(self.data.patches.items[index].quanta)
        free(self.data.patches.items)
        free(self.data.rims.items)
        free_buckets(ref(self.data.patches_by_place))
        free_buckets(ref(self.data.rims_by_place))
        free_sampling(ref(self.sampling))

    def add_patch(self, across: int, up: int, anchors: bytes, walls: bytes, kept: bytes) -> None:
        """Take in a patch's kept islands."""
        is_kept = contents(Byte, kept)
        self.add_anchors(across, up, contents(Anchor, anchors), len(anchors) // sizeof(Anchor), is_kept)
        self.add_rims(across, up, contents(BakedWall, walls), len(walls) // sizeof(BakedWall), is_kept)

    def levels_at(self, x: float, y: float, shift: float) -> list[float]:
        """Return the heights of the floor at a point, from the highest down, each raised by a shift."""
        sample_levels(ref(self.data), ref(self.sampling), x, y)
        return [self.sampling.levels.items[index] + shift for index in range(self.sampling.levels.size)]

    @kernel
    def add_anchors(self, across: int, up: int, rows: Array[Anchor], count: int, is_kept: Array[Byte]) -> None:
        """Sort a patch's anchors by column."""
        table = AnchorTable(across, up, allocate(int, PATCH * PATCH + 1), allocate(int, count), Heights(FAR, -FAR))
        for index in range(count):
            table.starts[rows[index].column] += is_kept[rows[index].island] != 0
        for column in range(PATCH * PATCH):
            table.starts[column + 1] += table.starts[column]
        for index in range(count):
            if is_kept[rows[index].island]:
                table.starts[rows[index].column] -= 1
                table.quanta[table.starts[rows[index].column]] = rows[index].z
                z = rows[index].z * self.data.quantum
                table.heights = both_heights(table.heights, Heights(z, z))
        self.data.heights = both_heights(self.data.heights, table.heights)
        file_point(ref(self.data.patches_by_place), self.data.patches.size, Point(across, up, 0.0))
        append(AnchorTable, ref(self.data.patches), table)

    @kernel
    def add_rims(self, across: int, up: int, rows: Array[BakedWall], count: int, is_kept: Array[Byte]) -> None:
        """File a patch's walls."""
        x, y, quantum = (across * PATCH - 0.5) * WALL_TICKS, (up * PATCH - 0.5) * WALL_TICKS, self.data.quantum
        for index in range(count):
            wall = rows[index]
            if not is_kept[wall.island]:
                continue
            a = Point((x + wall.ax) / WALL_TICKS, (y + wall.ay) / WALL_TICKS, wall.az * quantum)
            b = Point((x + wall.bx) / WALL_TICKS, (y + wall.by) / WALL_TICKS, wall.bz * quantum)
            reach = box_around(a, b, ANCHOR_REACH)
            for row in range(round_down(reach.bottom) // RIM_SQUARE, round_down(reach.top) // RIM_SQUARE + 1):
                for column in range(round_down(reach.left) // RIM_SQUARE, round_down(reach.right) // RIM_SQUARE + 1):
                    corner = Point(column * RIM_SQUARE, row * RIM_SQUARE, 0.0)
                    file_point(ref(self.data.rims_by_place), self.data.rims.size, corner)
            rim = Rim(Segment(a.x, a.y, b.x, b.y), box_around(a, b, 0.0), a.z, b.z, wall.kind)
            append(Rim, ref(self.data.rims), rim)
