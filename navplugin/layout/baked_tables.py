"""A baked floor's anchors and walls, filed by place.

An anchor is the floor's height at the centre of a column, and lies well inside the walls. All is in the floor's own
space, with x and y in its cells and column 0 centred on 0, so nothing here changes when the floor moves.
"""

from typing import Any, Final

from navplugin.layout.baked_occluders import SHEET_CELLS, Occluder, Occluders, file_occluder, occlude_cell
from navplugin.native.buckets import Buckets, bucket_of, file_point, reset_buckets
from navplugin.native.dialect import (
    NULL,
    Array,
    Byte,
    List,
    Owned,
    Readable,
    Ref,
    allocate,
    append,
    blank,
    contents,
    fabs,
    kernel,
    ref,
    sizeof,
    struct,
)
from navplugin.native.geometry import FAR, Box, Point, Segment, box_around, boxes_meet, round_down, widened
from navplugin.native.sizes import PATCH as PATCH

WALL_TICKS: Final[Readable[int]] = 384  # to a cell: the ends of baked walls are whole numbers of these
ANCHOR_REACH: Final = 2.0  # cells: the nearest anchor is no further from any floor that an agent can use
SAMPLE_MARGIN: Final[Readable[int]] = 3  # columns round a point that its heights depend on
RIM_SQUARE: Final = 4  # columns along the side of a square by which walls are filed

WALLED_EDGE: Final = 0  # a baked wall's kind: something higher than a step stands beyond it
LOW_EDGE: Final = 1  # nothing does, but a bank may rise there. In version 1, any ledge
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
class Ceiling:
    """A row of a patch's table of ceilings: a run of cells along x. Heights are in quanta."""

    column: int  # the first, as an anchor's
    length: int
    z: int  # of the floor
    room: int  # the clear height over that
    top: int  # of what is overhead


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
class PatchTable:
    """One patch's kept islands."""

    across: int
    up: int
    starts: Owned[Array[int]]  # by column, and one more: where its anchors start in `quanta`
    quanta: Owned[Array[int]]
    heights: Heights
    first_rim: int
    rims_end: int
    ceilings: Owned[Array[Ceiling]]  # NULL if it has none
    row_starts: Owned[Array[int]]  # in those, and one more
    least_room: float
    occluders: Occluders


@struct
class BakedTables:
    """A baked floor, filed for sampling."""

    headroom: float
    min_height: float  # which all of the floor has room for
    quantum: float
    has_occluders: bool
    sheet: float  # how far under an anchor its floor hides things
    heights: Heights  # of all anchors
    patches: List[PatchTable]
    patches_by_place: Buckets
    rims: List[Rim]
    rims_by_place: Buckets  # each in every square within ANCHOR_REACH of its box


@kernel
def both_heights(first: Heights, second: Heights) -> Heights:
    """Return the range that holds two others."""
    return Heights(min(first.low, second.low), max(first.high, second.high))


@kernel
def patch_table_at(tables: Ref[BakedTables], across: int, up: int) -> Ref[PatchTable]:
    """Return a patch, or NULL."""
    buckets = ref(tables.patches_by_place)
    link = buckets.first.items[bucket_of(across, up, buckets.first.size)]
    found: Ref[PatchTable] = NULL
    while link and not found:
        entry = ref(buckets.filed.items[link - 1])
        if entry.across == across and entry.up == up:
            found = ref(tables.patches.items[entry.item])
        link = entry.following
    return found


@kernel
def anchor_near(tables: Ref[BakedTables], column: int, row: int, z: float, within: float) -> float:
    """Return the height of a column's anchor that is within some height of another, or FAR."""
    patch, slot = patch_table_at(tables, column // PATCH, row // PATCH), row % PATCH * PATCH + column % PATCH
    for index in range(patch.starts[slot] if patch else 0, patch.starts[slot + 1] if patch else 0):
        if fabs(patch.quanta[index] * tables.quantum - z) <= within:
            return patch.quanta[index] * tables.quantum
    return FAR


@kernel
def anchor_heights(tables: Ref[BakedTables], box: Box, within: Heights, is_rough: bool) -> Heights:
    """Return the range of the anchors in and around a box that are within some heights.

    A rough answer is quick, and may take in all of each patch that the box touches.
    """
    found, box = Heights(FAR, -FAR), widened(box, SAMPLE_MARGIN)
    left, bottom, right, top = round_down(box.left), round_down(box.bottom), round_down(box.right), round_down(box.top)
    for up in range(bottom // PATCH, top // PATCH + 1):
        for across in range(left // PATCH, right // PATCH + 1):
            patch = patch_table_at(tables, across, up)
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
    """List the rims whose boxes meet a box."""
    found.size, near = 0, widened(box, SAMPLE_MARGIN)  # a wall may reach a little way out of its patch
    for up in range(round_down(near.bottom) // PATCH, round_down(near.top) // PATCH + 1):
        for across in range(round_down(near.left) // PATCH, round_down(near.right) // PATCH + 1):
            patch = patch_table_at(tables, across, up)
            for number in range(patch.first_rim if patch else 0, patch.rims_end if patch else 0):
                if boxes_meet(box, tables.rims.items[number].box):
                    append(int, found, number)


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
def sort_anchors(patch: Ref[PatchTable], rows: Array[Anchor], count: int, is_kept: Array[Byte], quantum: float) -> None:
    """Give a patch its anchors, by column."""
    patch.starts = allocate(int, PATCH * PATCH + 1)
    patch.quanta = allocate(int, count)
    patch.heights = Heights(FAR, -FAR)
    for index in range(count):
        patch.starts[rows[index].column] += is_kept[rows[index].island] != 0
    for column in range(PATCH * PATCH):
        patch.starts[column + 1] += patch.starts[column]
    for index in range(count):
        if is_kept[rows[index].island]:
            patch.starts[rows[index].column] -= 1
            patch.quanta[patch.starts[rows[index].column]] = rows[index].z
            patch.heights = both_heights(patch.heights, Heights(rows[index].z * quantum, rows[index].z * quantum))


@kernel
def file_ceilings(patch: Ref[PatchTable], rows: Array[Ceiling], count: int, quantum: float) -> None:
    """Give a patch its ceilings, which are in the order of their rows."""
    patch.least_room = FAR
    if count:
        patch.ceilings, patch.row_starts = allocate(Ceiling, count), allocate(int, PATCH + 1)
        for index in range(count):
            patch.ceilings[index], patch.least_room = rows[index], min(patch.least_room, rows[index].room * quantum)
            patch.row_starts[rows[index].column // PATCH + 1] += 1
        for row in range(PATCH):
            patch.row_starts[row + 1] += patch.row_starts[row]


class FloorTables:
    """Owns a baked floor's tables. Once every patch has been added they never change, so any thread may read them."""

    data: BakedTables

    def __init__(self, patch_count: int, wall_count: int, recipe: Any) -> None:
        self.data.headroom, self.data.min_height = recipe.agent_height, recipe.min_height
        self.data.quantum, self.data.has_occluders = recipe.quantum, recipe.has_occluders
        self.data.heights = Heights(FAR, -FAR)
        self.data.sheet = min(SHEET_CELLS * recipe.cell_size, recipe.agent_height)
        reset_buckets(ref(self.data.patches_by_place), 1.0, patch_count)
        reset_buckets(ref(self.data.rims_by_place), RIM_SQUARE, 4 * wall_count)

    def add_patch(
        self, across: int, up: int, anchors: bytes, walls: bytes, kept: bytes, ceilings: bytes, occluders: bytes
    ) -> None:
        """Take in a patch's kept islands. The others are only solid."""
        is_kept, patch = contents(Byte, kept), blank(PatchTable)
        patch.across, patch.up, patch.first_rim = across, up, self.data.rims.size
        sort_anchors(ref(patch), contents(Anchor, anchors), len(anchors) // sizeof(Anchor), is_kept, self.data.quantum)
        file_ceilings(ref(patch), contents(Ceiling, ceilings), len(ceilings) // sizeof(Ceiling), self.data.quantum)
        self.add_rims(across, up, contents(BakedWall, walls), len(walls) // sizeof(BakedWall), is_kept)
        for index in range(len(anchors) // sizeof(Anchor)):
            anchor = contents(Anchor, anchors)[index]
            if not is_kept[anchor.island]:
                low = anchor.z - self.data.sheet / self.data.quantum
                occlude_cell(ref(patch.occluders), anchor.column, low, anchor.z, 0)
        for index in range(len(occluders) // sizeof(Occluder)):
            file_occluder(ref(patch.occluders), contents(Occluder, occluders)[index])
        patch.rims_end, self.data.heights = self.data.rims.size, both_heights(self.data.heights, patch.heights)
        file_point(ref(self.data.patches_by_place), self.data.patches.size, Point(across, up, 0.0))
        append(PatchTable, ref(self.data.patches), patch)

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
