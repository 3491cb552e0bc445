"""Gives a chunk its walls: they limit the clearance of its surfaces, and are filed by block."""

from navplugin.grid.columns import (
    BLOCK,
    BLOCKS,
    CHUNK_AREA,
    CLEARANCE_CELLS,
    FiledWalls,
    Lattice,
    Wall,
    Window,
    centre_of,
)
from navplugin.grid.raster import Raster, box_of, columns_in, raster_centre
from navplugin.grid.squares import Squares, limit_squares, take_squares
from navplugin.native.dialect import List, Ref, append, blank, kernel, ref, refs_of, sqrt, value_of
from navplugin.native.geometry import Point, box_around, boxes_meet, dot, offset_from
from navplugin.native.sizes import CHUNK, SEAM_CELLS


@kernel
def limit_clearance(raster: Ref[Raster], squares: Ref[Squares], wall: Ref[Wall]) -> None:
    """Lower the clearance of the surfaces near a wall."""
    chunk, window = ref(raster.chunk), columns_in(raster, box_of(ref(wall.line), CLEARANCE_CELLS * raster.lattice.cell))
    if window.left > window.right or window.bottom > window.top:
        return
    if wall.kind >= 0:
        doors, chunk.has_doors = chunk.near_doors, True
        chunk.near_doors = Window(
            min(doors.left, window.left),
            min(doors.bottom, window.bottom),
            max(doors.right, window.right),
            max(doors.top, window.top),
        )
    if chunk.highest <= wall.low or chunk.lowest >= wall.high:
        return
    if chunk.lowest == chunk.highest and (wall.line.ax == wall.line.bx or wall.line.ay == wall.line.by):
        if not limit_squares(squares, box_of(ref(wall.line), 0.0), window):
            chunk.is_square = False
        return
    chunk.is_square = False
    for layer in range(chunk.layers):
        for row in range(window.bottom, window.top + 1):
            for column in range(window.left, window.right + 1):
                index = layer * CHUNK_AREA + row * CHUNK + column
                known = chunk.clearance[index]
                if known > 0 and wall.low < chunk.height[index] < wall.high:
                    offset = offset_from(ref(wall.line), raster.xs[column], raster.ys[row])
                    if dot(offset, offset) < known * known:
                        chunk.clearance[index] = sqrt(dot(offset, offset))


@kernel
def take_clearance(raster: Ref[Raster], walls: Ref[List[Wall]]) -> None:
    """Lower the clearance of a chunk's surfaces to what some walls leave."""
    squares = blank(Squares)
    squares.first, squares.cell = raster_centre(raster, 0), raster.lattice.cell
    for wall in refs_of(walls):
        limit_clearance(raster, ref(squares), wall)
    take_squares(ref(squares), ref(raster.chunk))


@kernel
def filed_walls(
    lattice: Ref[Lattice], across: int, up: int, walls: Ref[List[Wall]], known: Ref[FiledWalls]
) -> FiledWalls:
    """List, for each block of a chunk, the walls that touch it: first those that are known, if any."""
    made, filed, cell = blank(FiledWalls), blank(List[Wall]), lattice.cell
    for block in range(BLOCKS * BLOCKS):
        made.block_start[block] = filed.size
        if known:
            for index in range(known.block_start[block], known.block_start[block + 1]):
                append(Wall, ref(filed), known.items[index])
        left = centre_of(lattice, across * CHUNK + block % BLOCKS * BLOCK)
        bottom = centre_of(lattice, up * CHUNK + block // BLOCKS * BLOCK)
        middle = Point(left + (BLOCK - 1) * cell / 2, bottom + (BLOCK - 1) * cell / 2, 0.0)
        box = box_around(middle, middle, (BLOCK / 2.0 + SEAM_CELLS) * cell)
        for wall in refs_of(walls):
            if boxes_meet(box, box_of(ref(wall.line), 0.0)):
                offset = offset_from(ref(wall.line), middle.x, middle.y)
                if dot(offset, offset) <= 0.51 * (BLOCK * cell) * (BLOCK * cell):  # within the block's corners
                    append(Wall, ref(filed), value_of(wall))
    made.block_start[BLOCKS * BLOCKS], made.items, made.size = filed.size, filed.items, filed.size
    return made
