"""The grid as its readers meet it: a table of chunks, and the surfaces in them."""

from navplugin.grid.building import LazyChunk, cells_of, walls_of_chunk
from navplugin.grid.columns import BLOCK as BLOCK
from navplugin.grid.columns import BLOCK_BITS as BLOCK_BITS
from navplugin.grid.columns import BLOCKS as BLOCKS
from navplugin.grid.columns import CHUNK_AREA as CHUNK_AREA
from navplugin.grid.columns import CLEARANCE_CELLS as CLEARANCE_CELLS
from navplugin.grid.columns import COVERED as COVERED
from navplugin.grid.columns import DIAGONAL_CELLS as DIAGONAL_CELLS
from navplugin.grid.columns import LEDGE_TOP as LEDGE_TOP
from navplugin.grid.columns import OBSTACLE as OBSTACLE
from navplugin.grid.columns import STRUCTURE as STRUCTURE
from navplugin.grid.columns import Chunk as Chunk
from navplugin.grid.columns import Lattice as Lattice
from navplugin.grid.columns import Wall as Wall
from navplugin.grid.columns import Window as Window
from navplugin.grid.columns import centre_of as centre_of
from navplugin.grid.columns import column_of as column_of
from navplugin.grid.columns import window_of as window_of
from navplugin.native.dialect import NULL, Array, Ref, fabs, kernel, ref, struct
from navplugin.native.geometry import FAR, Box, Point, box_around, crossing_share, round_down, shifted, span, towards
from navplugin.native.sizes import CHUNK, CHUNK_BITS, SEAM_CELLS


@struct
class Grid:
    """A table of chunks."""

    lattice: Lattice
    left: int  # the table's extent, in chunks
    bottom: int
    width: int
    depth: int
    table: Array[int]  # 1 + the index into chunks, or 0
    chunks: Array[Ref[LazyChunk]]  # `chunk_at` gives the cells of one
    count: int
    sloped: bool  # whether any chunk may be
    level: float  # the height of every surface, if all floors are at one; or else FAR
    has_costs: bool


@struct
class Surface:
    """One surface; `chunk` is NULL for none."""

    chunk: Ref[Chunk]
    index: int


@kernel
def window_in_grid(grid: Ref[Grid], box: Box, bits: int) -> Window:
    """Return the same, without the squares that lie off the grid."""
    window = window_of(ref(grid.lattice), box, bits)
    each = CHUNK >> bits
    return Window(
        max(window.left, grid.left * each),
        max(window.bottom, grid.bottom * each),
        min(window.right, (grid.left + grid.width) * each - 1),
        min(window.top, (grid.bottom + grid.depth) * each - 1),
    )


@kernel
def chunk_number(grid: Ref[Grid], across: int, up: int) -> int:
    """Return the index of the chunk with these chunk coordinates, or -1."""
    across -= grid.left
    up -= grid.bottom
    if across < 0 or up < 0 or across >= grid.width or up >= grid.depth:
        return -1
    return grid.table[up * grid.width + across] - 1


@kernel
def chunk_at(grid: Ref[Grid], number: int) -> Ref[Chunk]:
    """Return the cells of a chunk. They are built by whichever thread first asks for them."""
    return cells_of(grid.chunks[number])


@kernel
def level_chunk_at(grid: Ref[Grid], p: Point) -> Ref[LazyChunk]:
    """Return the chunk at a point, if all floor in it and beside it is at just that height; or NULL."""
    lattice = ref(grid.lattice)
    number = chunk_number(grid, column_of(lattice, p.x) >> CHUNK_BITS, column_of(lattice, p.y) >> CHUNK_BITS)
    chunk: Ref[LazyChunk] = grid.chunks[number] if number >= 0 else NULL
    return chunk if chunk and chunk.traits.heights.low == p.z and chunk.traits.heights.high == p.z else NULL


@kernel
def surface_at(grid: Ref[Grid], column: int, row: int, z: float, within: float) -> Surface:
    """Return the column's surface nearest in height to z, if there is one that near."""
    found = Surface(NULL, 0)
    number = chunk_number(grid, column >> CHUNK_BITS, row >> CHUNK_BITS)
    if number >= 0:
        chunk = chunk_at(grid, number)
        index = (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
        for _ in range(chunk.layers):
            if fabs(chunk.height[index] - z) < within:
                within = fabs(chunk.height[index] - z)
                found = Surface(chunk, index)
            index += CHUNK_AREA
    return found


@kernel
def surface_near(grid: Ref[Grid], column: int, row: int, z: float) -> Surface:
    """Return the column's surface on the deck at height z."""
    return surface_at(grid, column, row, z, grid.lattice.headroom / 2)


@kernel
def surface_under(grid: Ref[Grid], p: Point) -> Surface:
    """Return the surface that a point stands on."""
    return surface_near(grid, column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y), p.z)


@kernel
def surface_point(grid: Ref[Grid], column: int, row: int, surface: Surface) -> Point:
    """Return a surface's centre."""
    lattice = ref(grid.lattice)
    return Point(centre_of(lattice, column), centre_of(lattice, row), surface.chunk.height[surface.index])


@kernel
def is_walled_off(grid: Ref[Grid], p: Point, column: int, row: int) -> bool:
    """Say whether a floor's edge lies between a point and the centre of a column beside it, or on that centre."""
    lattice = ref(grid.lattice)
    centre = Point(centre_of(lattice, column), centre_of(lattice, row), p.z)
    beyond = shifted(centre, towards(p, centre), 3 * SEAM_CELLS * lattice.cell)
    window = window_of(lattice, box_around(p, beyond, 0.0), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            number = chunk_number(grid, across >> (CHUNK_BITS - BLOCK_BITS), up >> (CHUNK_BITS - BLOCK_BITS))
            if number < 0:
                continue
            walls, block = walls_of_chunk(grid.chunks[number]), (up & (BLOCKS - 1)) * BLOCKS + (across & (BLOCKS - 1))
            for index in range(walls.block_start[block], walls.block_start[block + 1]):
                wall = ref(walls.items[index])
                is_edge = wall.kind == STRUCTURE and wall.low < p.z < wall.high
                if is_edge and crossing_share(ref(wall.line), p, beyond) < FAR:
                    return True
    return False


@kernel
def surface_trodden(grid: Ref[Grid], p: Point) -> Surface:
    """Return the surface whose height a point has. At a ramp's edge, its own column may be of the deck beside that."""
    under, lattice = surface_under(grid, p), ref(grid.lattice)
    if not grid.sloped:
        return under
    if under.chunk:
        is_near_wall = 0 <= under.chunk.clearance[under.index] < DIAGONAL_CELLS / 2 * lattice.cell
        if not (is_near_wall and is_walled_off(grid, p, column_of(lattice, p.x), column_of(lattice, p.y))):
            return under
    left, bottom = column_of(lattice, p.x - lattice.cell / 2), column_of(lattice, p.y - lattice.cell / 2)
    least = FAR
    for row in range(bottom, bottom + 2):
        for column in range(left, left + 2):
            surface = surface_near(grid, column, row, p.z)
            distance = span(p, surface_point(grid, column, row, surface)) if surface.chunk else FAR
            if distance < least and not is_walled_off(grid, p, column, row):
                under, least = surface, distance
    return under


@kernel
def may_be_parted(grid: Ref[Grid], here: Surface, there: Surface) -> bool:
    """Say whether two surfaces that are side by side differ in height, and may have a wall between them."""
    if not here.chunk or here.chunk.height[here.index] == there.chunk.height[there.index]:
        return False
    near, far = here.chunk.clearance[here.index], there.chunk.clearance[there.index]
    return near >= 0 and far >= 0 and near + far < DIAGONAL_CELLS * grid.lattice.cell


@kernel
def on_ground(grid: Ref[Grid], p: Point) -> Point:
    """Return a point at the floor's height, blended between columns so that ramps and stairs are smooth."""
    if p.z == grid.level or level_chunk_at(grid, p):
        return p
    under = surface_trodden(grid, p)
    if under.chunk:
        p.z = under.chunk.height[under.index]
    if not grid.sloped:
        return p
    across, up = (
        (p.x - grid.lattice.origin) * grid.lattice.per_cell,
        (p.y - grid.lattice.origin) * grid.lattice.per_cell,
    )
    left, bottom = round_down(across), round_down(up)
    rise, weights = 0.0, 0.0
    for row in range(bottom, bottom + 2):
        for column in range(left, left + 2):
            surface = surface_near(grid, column, row, p.z)
            if surface.chunk and not (may_be_parted(grid, under, surface) and is_walled_off(grid, p, column, row)):
                weight = (1 - fabs(across - column)) * (1 - fabs(up - row))
                rise += weight * (surface.chunk.height[surface.index] - p.z)
                weights += weight
    return Point(p.x, p.y, p.z + rise / weights) if weights > 0 else p


@kernel
def on_nearest_deck(grid: Ref[Grid], p: Point, reach: float) -> Point:
    """Return a point on the floor nearest its height, looking up to `reach` around if it is off the floor."""
    if p.z == grid.level:
        return p
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    for ring in range(round_down(reach * grid.lattice.per_cell) + 2):
        best = FAR
        for j in range(row - ring, row + ring + 1):
            for i in range(column - ring, column + ring + 1):
                surface = surface_at(grid, i, j, p.z, min(FAR / 2, fabs(best - p.z)))
                if surface.chunk:
                    best = surface.chunk.height[surface.index]
        if best < FAR:
            return on_ground(grid, Point(p.x, p.y, best))
    return p
