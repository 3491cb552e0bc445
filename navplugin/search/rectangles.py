"""Cuts a chunk's layer into rectangles, the large first, so that a ray across open floor meets few of them.

A row is a mask, with a bit for each column.
"""

from typing import Annotated

from navplugin.grid.surfaces import Window
from navplugin.native.dialect import Array, List, Long, Ref, append, kernel, struct
from navplugin.native.sizes import CHUNK


@struct
class Sheet:
    """The surfaces that no rectangle has yet, and which of them may share one with the next to the east and north."""

    spare: Annotated[Array[Long], CHUNK]
    east: Annotated[Array[Long], CHUNK]
    north: Annotated[Array[Long], CHUNK]


@kernel
def columns_mask(left: int, right: int) -> Long:
    """Return the mask of a range of columns."""
    one: Long = 1
    return (one << (right + 1)) - (one << left)


@kernel
def is_whole_row(sheet: Ref[Sheet], row: int, mask: Long) -> bool:
    """Say whether some neighbouring surfaces of a row are spare, and joined."""
    return sheet.spare[row] & mask == mask and (sheet.east[row] | ~(mask >> 1)) & mask == mask


@kernel
def grown(sheet: Ref[Sheet], box: Window, spare: Long, east: Long) -> Window:
    """Widen a rectangle, given the columns that are whole and joined over its rows, and then deepen it."""
    while (east & spare >> 1) >> box.right & 1:
        box.right += 1
    while box.left > 0 and (east & spare) >> (box.left - 1) & 1:
        box.left -= 1
    mask = columns_mask(box.left, box.right)
    while box.top < CHUNK - 1 and sheet.north[box.top] & mask == mask and is_whole_row(sheet, box.top + 1, mask):
        box.top += 1
    while box.bottom > 0 and sheet.north[box.bottom - 1] & mask == mask and is_whole_row(sheet, box.bottom - 1, mask):
        box.bottom -= 1
    return box


@kernel
def cut_round_square(sheet: Ref[Sheet], row: int, side: int, found: Ref[List[Window]]) -> bool:
    """Cut out a rectangle that holds a square standing on a row, and say whether there was one."""
    spare, east = sheet.spare[row], sheet.east[row]
    for above in range(row + 1, row + side):
        spare, east = spare & sheet.spare[above] & sheet.north[above - 1], east & sheet.east[above]
    starts, width = spare, 1
    while width < side:
        starts &= starts >> width & east >> (width - 1)
        width *= 2
    if not starts:
        return False
    left: int = 0
    while not starts >> left & 1:
        left += 1
    box = grown(sheet, Window(left, row, left + side - 1, row + side - 1), spare, east)
    for taken in range(box.bottom, box.top + 1):
        sheet.spare[taken] &= ~columns_mask(box.left, box.right)
    append(Window, found, box)
    return True


@kernel
def cut_rectangles(sheet: Ref[Sheet], found: Ref[List[Window]]) -> None:
    """Cut up all of a sheet, and append the pieces."""
    side: int = CHUNK // 2
    while side > 0:
        row: int = 0
        while row + side <= CHUNK:
            if not (sheet.spare[row] and cut_round_square(sheet, row, side, found)):
                row += 1
        side //= 2


@kernel
def count_bits(mask: Long) -> int:
    """Return how many columns a mask has."""
    count: int = 0
    while mask:
        mask, count = mask & (mask - 1), count + 1
    return count


@kernel
def count_islands(sheet: Ref[Sheet]) -> int:
    """Return how many holes a whole sheet has, less how many separate pieces (Euler's formula)."""
    count: int = 0
    for row in range(CHUNK):
        spare, east = sheet.spare[row], sheet.east[row] & sheet.spare[row] >> 1
        count -= count_bits(spare & ~east)  # the runs of this row
        if row < CHUNK - 1:
            north = sheet.north[row] & sheet.spare[row + 1]
            count += count_bits(north & ~(north >> 1 & east & sheet.east[row + 1]))  # and their joins to the next's
    return count
