"""What hides things on a baked floor: the heights at which the model's triangles pass through each cell.

Floor that is only a sheet is left out, since its anchors tell where it is.
"""

from typing import Annotated, Final

from navplugin.native.dialect import Array, List, Ref, append, kernel, ref, struct
from navplugin.native.geometry import round_down
from navplugin.native.sizes import PATCH

OCCLUDER_QUANTA: Final = 64  # heights are rounded outwards to this, which makes runs longer
SHEET_CELLS: Final = 1.5  # the thickness of a sheet: that of a slope of 45 degrees, from corner to corner of a cell


@struct
class Occluder:
    """A row of a patch's table of occluders: a run of cells along x. Heights are in quanta."""

    column: int  # the first, as an anchor's
    length: int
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
def occlude_cell(occluders: Ref[Occluders], column: int, low: float, high: float) -> None:
    """Add some heights of one cell, in quanta, to a like run that ends beside it or else as a new one."""
    bottom, top = round_down((low + 0.5) / OCCLUDER_QUANTA), -round_down((0.5 - high) / OCCLUDER_QUANTA)
    fresh = Occluder(column, 1, bottom * OCCLUDER_QUANTA, top * OCCLUDER_QUANTA)
    link = occluders.first[column // PATCH]
    while link:
        run = ref(occluders.runs.items[link - 1])
        if run.column + run.length == column and run.low == fresh.low and run.high == fresh.high:
            run.length += 1
            return
        link = occluders.following.items[link - 1]
    file_occluder(occluders, fresh)


@kernel
def is_cell_occluded(occluders: Ref[Occluders], column: int, low: float, high: float) -> bool:
    """Say whether a cell has anything between two heights, in quanta."""
    link = occluders.first[column // PATCH]
    while link:
        run = ref(occluders.runs.items[link - 1])
        if run.column <= column < run.column + run.length and run.low <= high and low <= run.high:
            return True
        link = occluders.following.items[link - 1]
    return False
