"""The grid's data: chunks of columns, each column a stack of surfaces, and the walls among them.

Column (i, j) is centred on `origin + (i, j) * cell`. Two surfaces in neighbouring columns are neighbours if
they are within half the headroom of each other; walls, which keep their exact geometry, do the rest.
"""

from typing import Annotated, Final

from navplugin.native.dialect import Array, Long, Owned, Readable, Ref, Single, kernel, struct
from navplugin.native.geometry import FAR, Box, Segment, round_down
from navplugin.native.sizes import CHUNK

CHUNK_AREA: Final = CHUNK * CHUNK
KEY_ROWS: Final = 1000000007  # far more rows of chunks than a layout can have. With a power of two, hashes collide
BLOCK_BITS: Final = 3
BLOCK: Final = 8  # columns along the side of a block, by which a chunk files its walls
BLOCKS: Final = 4  # blocks along a chunk's side
CLEARANCE_CELLS: Final = 6  # clearance is stored up to this; an edit rebuilds the chunks this near to it
DIAGONAL_CELLS: Final = 1.42  # from one column's centre to that of the next aslant
COVERED: Final = -1.0  # the clearance of a surface under an obstacle

STRUCTURE: Final = -1  # a wall's kind; a door's kind is its number, from 0
OBSTACLE: Final = -2
TOO_LOW: Final[Readable[int]] = -3  # these two are also the clearance of the surfaces beyond such a wall
FORBIDDEN: Final[Readable[int]] = -4  # by its cost or its slope
LEDGE_TOP: Final = -FAR  # the top of an edge with only air beyond it


@struct
class Window:
    """A range of columns, blocks or chunks, with both ends included."""

    left: int
    bottom: int
    right: int
    top: int


@struct
class Wall:
    """A line that stops feet between two heights. Python reads these as eight doubles.

    Sight stops at an obstacle up to its `top`, and from a headroom above `low`. An authored wall or a door has FAR for
    its top. A baked wall has the height of its floor, which is on its left: what stands there was not measured.
    """

    line: Segment
    low: float
    high: float
    kind: float
    top: float


@struct
class Chunk:
    """Surfaces are indexed by `layer * CHUNK_AREA + row * CHUNK + column`, the lowest layer first."""

    layers: int
    height: Array[float]  # FAR where the column has no such layer
    clearance: Array[Single]  # to the nearest wall or door, open or shut
    cost: Array[Single]  # NULL if every cost is 1
    sloped: bool
    lowest: float  # of its surfaces; above `highest` if it has none
    highest: float
    has_doors: bool
    near_doors: Window  # its columns, from its corner, whose clearance a door may limit
    is_square: bool  # it is flat, and its walls run along the axes between column centres


@struct
class FiledWalls:
    """A chunk's walls, block by block. A wall is repeated in each block that it touches."""

    items: Owned[Array[Wall]]
    size: int
    block_start: Annotated[Array[int], BLOCKS * BLOCKS + 1]


@struct
class Lattice:
    """Where columns stand, and what heights mean."""

    cell: float
    per_cell: float  # 1 / cell
    origin: float
    headroom: float


@kernel
def column_of(lattice: Ref[Lattice], coordinate: float) -> int:
    """Return the column, or row, that holds a coordinate."""
    return round_down((coordinate - lattice.origin) * lattice.per_cell + 0.5)


@kernel
def centre_of(lattice: Ref[Lattice], column: float) -> float:
    """Return the coordinate of a column's, or row's, centre."""
    return lattice.origin + column * lattice.cell


@kernel
def window_of(lattice: Ref[Lattice], box: Box, bits: int) -> Window:
    """Return the squares of `1 << bits` columns that a box touches."""
    return Window(
        column_of(lattice, box.left) >> bits,
        column_of(lattice, box.bottom) >> bits,
        column_of(lattice, box.right) >> bits,
        column_of(lattice, box.top) >> bits,
    )


@kernel
def chunk_key(across: Long, up: Long) -> Long:
    """Return one number for a chunk's coordinates. Keys sort by `across`, and then by `up`."""
    return across * KEY_ROWS + up


@kernel
def chunk_centres(lattice: Ref[Lattice], across: int, up: int) -> Box:
    """Return the box round the centres of a chunk's columns."""
    left, bottom = centre_of(lattice, across * CHUNK), centre_of(lattice, up * CHUNK)
    return Box(left, bottom, centre_of(lattice, (across + 1) * CHUNK - 1), centre_of(lattice, (up + 1) * CHUNK - 1))
