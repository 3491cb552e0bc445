"""What is solid in a baked floor's model: the heights at which the model's triangles pass through each cell.

Floor that is only a sheet is left out, since its anchors tell where it is.
"""

from typing import Annotated, Final

from navplugin.native.dialect import Array, List, Readable, Ref, Short, append, contents, kernel, ref, sizeof, struct
from navplugin.native.geometry import FAR, Box, box_of_both, round_down
from navplugin.native.sizes import PATCH, VOXELS

OCCLUDER_QUANTA: Final = 64  # heights are rounded outwards to this, which makes runs longer
ALL_VOXELS: Final[Readable[int]] = 511  # a bit for each voxel of a cell, row by row
SHEET_CELLS: Final = 1.5  # the thickness of a sheet: that of a slope of 45 degrees, from corner to corner of a cell


@struct
class Occluder:
    """A row of a patch's table of occluders: a run of cells along x. Heights are in quanta."""

    column: int  # the first, as an anchor's
    length: Short
    clear: Short  # the voxels of each cell that it leaves free
    low: int
    high: int


@struct
class Occluders:
    """One patch's, as a linked list for each row of cells. A link is 1 + an index into `runs`, or 0."""

    runs: List[Occluder]
    following: List[int]
    first: Annotated[Array[int], PATCH]


@kernel
def file_occluder(occluders: Ref[Occluders], run: Occluder) -> None:
    """Add a run as it is."""
    row = run.column // PATCH
    append(Occluder, ref(occluders.runs), run)
    append(int, ref(occluders.following), occluders.first[row])
    occluders.first[row] = occluders.runs.size


@kernel
def occlude_cell(occluders: Ref[Occluders], column: int, low: float, high: float, clear: int) -> None:
    """Add some heights of one cell, in quanta, to a like run that ends beside it or else as a new one."""
    bottom, top = round_down((low + 0.5) / OCCLUDER_QUANTA), -round_down((0.5 - high) / OCCLUDER_QUANTA)
    fresh = Occluder(column, 1, clear, bottom * OCCLUDER_QUANTA, top * OCCLUDER_QUANTA)
    link = occluders.first[column // PATCH]
    while link:
        run = ref(occluders.runs.items[link - 1])
        if run.column + run.length == column and run.clear == clear and run.low == fresh.low and run.high == fresh.high:
            run.length += 1
            return
        link = occluders.following.items[link - 1]
    file_occluder(occluders, fresh)


@kernel
def filled_voxels(occluders: Ref[Occluders], column: int, low: float, high: float) -> int:
    """Return those of a cell's voxels that have anything between two heights, in quanta."""
    filled: int = 0
    link = occluders.first[column // PATCH]
    while link:
        run = ref(occluders.runs.items[link - 1])
        if run.column <= column < run.column + run.length and run.low <= high and low <= run.high:
            filled |= ALL_VOXELS - run.clear
        link = occluders.following.items[link - 1]
    return filled


def solid_extent(rows: bytes, across: int, up: int) -> tuple[float, float, float, float]:
    """Return the bounds of a patch's occluders, in cells, less a voxel: a face may only just reach into that."""
    box, side = Box(FAR, FAR, -FAR, -FAR), 1.0 / VOXELS
    for index in range(len(rows) // sizeof(Occluder)):
        run = contents(Occluder, rows)[index]
        for voxel in range(VOXELS * VOXELS):
            if not run.clear >> voxel & 1:
                x = across * PATCH + run.column % PATCH + voxel % VOXELS * side - 0.5
                y = up * PATCH + run.column // PATCH + voxel // VOXELS * side - 0.5
                box = box_of_both(box, Box(x + side, y + side, x + run.length - 1, y))
    return box.left, box.bottom, box.right, box.top
