"""Finds the floors that lie over and under a point in the air."""

from typing import Final

from navplugin.grid.surfaces import CHUNK_AREA, DIAGONAL_CELLS, Grid, chunk_at, chunk_number, column_of, is_walled_off
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, Point
from navplugin.native.sizes import CHUNK, CHUNK_BITS

SUNK_HEADROOMS: Final = 0.2  # feet may be this far below the floor that they stand on, as at a step


@kernel
def nearest_level(grid: Ref[Grid], p: Point, low: float, high: float, heeds_walls: bool) -> float:
    """Return the height in a range that is nearest a point's, of the surfaces in the four columns round it; or FAR.

    If it `heeds_walls`, a floor counts only if it reaches the point, and does not end between that and the column.
    """
    lattice, found = ref(grid.lattice), FAR
    left, bottom = column_of(lattice, p.x - lattice.cell / 2), column_of(lattice, p.y - lattice.cell / 2)
    for row in range(bottom, bottom + 2):
        for column in range(left, left + 2):
            number = chunk_number(grid, column >> CHUNK_BITS, row >> CHUNK_BITS)
            if number < 0:
                continue
            chunk = chunk_at(grid, number)
            for layer in range(chunk.layers):
                index = layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
                level = chunk.height[index]
                if low <= level <= high and fabs(level - p.z) < fabs(found - p.z):
                    may_end = heeds_walls and chunk.clearance[index] < DIAGONAL_CELLS * lattice.cell
                    if not (may_end and is_walled_off(grid, Point(p.x, p.y, level), column, row)):
                        found = level
    return found


@kernel
def level_under(grid: Ref[Grid], p: Point) -> float:
    """Return the height of the first floor under a point, or FAR."""
    return nearest_level(grid, p, -FAR, p.z, True)


@kernel
def level_over(grid: Ref[Grid], p: Point) -> float:
    """Return the height of the first floor over a point, or FAR."""
    return nearest_level(grid, p, p.z, FAR, True)


@kernel
def level_under_feet(grid: Ref[Grid], p: Point) -> float:
    """Return the height of the floor that feet at a point stand on, or would come down on; or FAR."""
    return level_under(grid, Point(p.x, p.y, p.z + SUNK_HEADROOMS * grid.lattice.headroom))
