"""The clearance of a flat chunk from walls that run along an axis, as those of tile maps do.

A squared distance is then one term for the column plus one for the row, so a whole row is done in a few vector steps.
"""

from typing import Annotated, Final

from navplugin.grid.columns import CHUNK_AREA, CLEARANCE_CELLS, Chunk, Window
from navplugin.native.dialect import Array, Byte, Ref, Single, fabs, kernel, sqrt, struct
from navplugin.native.geometry import Box, Vec, round_down
from navplugin.native.sizes import CHUNK

NO_WALL: Final = CLEARANCE_CELLS * CLEARANCE_CELLS  # as a squared distance in cells
WHOLE_SLACK: Final = 1e-9  # columns: rounding


@struct
class Squares:
    """The squared distance, in cells, from each column to the nearest such wall."""

    first: Vec  # the centre of the chunk's first column
    cell: float
    is_begun: Annotated[Array[Byte], CHUNK]  # by row: whether a wall is near, without which `nearest` is not set
    nearest: Annotated[Array[Single], CHUNK_AREA]
    across: Annotated[Array[Single], CHUNK]  # the columns' terms for the wall in hand


@kernel
def is_whole(columns: float) -> bool:
    """Say whether a position is that of a column's centre."""
    return fabs(columns - round_down(columns + 0.5)) < WHOLE_SLACK


@kernel
def limit_squares(squares: Ref[Squares], wall: Box, rows: Window) -> bool:
    """Take in a wall on some rows, and say whether both its ends are on column centres."""
    left, right = (wall.left - squares.first.x) / squares.cell, (wall.right - squares.first.x) / squares.cell
    bottom, top = (wall.bottom - squares.first.y) / squares.cell, (wall.top - squares.first.y) / squares.cell
    for column in range(CHUNK):
        gap = max(left - column, column - right, 0.0)
        squares.across[column] = gap * gap
    for row in range(rows.bottom, rows.top + 1):
        start, gap = row * CHUNK, max(bottom - row, row - top, 0.0)
        up: Single = gap * gap
        if not squares.is_begun[row]:
            squares.is_begun[row] = 1
            for column in range(CHUNK):
                squares.nearest[start + column] = NO_WALL
        for column in range(CHUNK):
            squares.nearest[start + column] = min(squares.nearest[start + column], squares.across[column] + up)
    return is_whole(left) and is_whole(right) and is_whole(bottom) and is_whole(top)


@kernel
def take_squares(squares: Ref[Squares], chunk: Ref[Chunk]) -> None:
    """Lower the clearances of a chunk to what has been found."""
    clearance = chunk.clearance
    for row in range(CHUNK if chunk.layers else 0):
        for index in range(row * CHUNK, (row + 1) * CHUNK if squares.is_begun[row] else 0):
            if squares.nearest[index] < NO_WALL:
                clearance[index] = min(clearance[index], sqrt(squares.nearest[index]) * squares.cell)
