"""The mesh's data: regions, the portals between them, and the vertices of the visibility graph.

Positions are in columns. A surface counts as a square of one column's side round its centre, so that regions tile the
floor and their corners lie on half columns.
"""

from typing import Annotated, Final

from navplugin.grid.columns import KEY_ROWS, chunk_key
from navplugin.grid.surfaces import CHUNK_AREA, Lattice, Window, centre_of, chunk_at, chunk_number
from navplugin.grid.view import LinkLine, View
from navplugin.native.dialect import Array, Borrowed, Byte, List, Long, Owned, Ref, Short, Single, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, Vec, clamp, round_down
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.regions import Patch, Region

AT_CORNER: Final = 0  # a vertex's kind: where the floor of one cost wraps round something
AT_BORDER: Final = 1  # where the cost changes, a door must be opened, or a thicket ends
AT_LINK_END: Final = 2  # where a link begins or ends
HERE_SHIFT: Final = 4  # a region's prospects hold the same again this many bits up, for its own markers alone
LANDMARKS: Final = 16  # as many as two vector registers hold


@struct
class Address:
    """A region of the mesh; `chunk` is -1 for none."""

    chunk: int
    region: int


@struct
class Portal:
    """A run of open steps from one region into another."""

    east: int  # the step's direction: -1, 0 or 1 each
    north: int
    edge: int  # the column (stepping east or west) or the row that the step starts from
    low: int  # the first and last row, or column, of the run
    high: int
    is_border: bool  # the regions differ in cost, door or thicket
    to: Address
    ends: Annotated[Array[Vec], 2]  # of the squares' common edge, the low one first


@struct
class Sight:
    """An edge of the visibility graph: a straight walk to a vertex."""

    chunk: int
    index: int
    arm: int  # by which it arrives
    beam: int  # the one that saw it
    dx: Single
    dy: Single
    length: float  # weighted by cost


@struct
class VisibilityCache:
    """What is seen from a vertex. It is worked out when first needed, and holds until its window is edited."""

    sights: Owned[Array[Sight]]  # first those that a way can go on from; in each lot, first those that it bends most to
    onward: int  # how many those are
    count: int
    spread: float  # how far it reaches round from a corner's wall, as a tilt; 1 for all the way
    is_thorough: bool  # it also has the corners that are met head on, which only building landmarks needs
    window: Window  # of chunks
    newest: int  # the highest serial in the window, which only meshes that agree there share
    checked: int  # the serial of the last mesh that it was found to hold for


@struct
class Vertex:
    """A vertex of the visibility graph: a point at which a shortest way can turn.

    Of the four squares round a corner, one is its own, the two beside that are its arms, and the last is cut off.
    A way comes in by one arm and leaves by the other. Arm 0 is east or west of the corner's own square.
    """

    at: Vec
    kind: int
    east: int  # towards its own square: -1, 0 or 1 each
    north: int
    home: Address
    arms: Annotated[Array[Address], 2]  # at a border, both are the region beyond
    caches: Annotated[Array[VisibilityCache], 2]  # by arm; only a corner has the second


@struct
class Marker:
    """A vertex, as it is filed with each region that touches it."""

    at: Vec
    kind: int
    east: int
    north: int
    squares: int  # which of the four round it are in this region, by `square_bit`
    home: Address
    index: int  # among its chunk's vertices, or -1 if that is another chunk


@struct
class Joins:
    """The portals and vertices of one chunk's regions."""

    serial: int  # of the mesh that it was made for
    portals: List[Portal]
    first_portal: Owned[Array[int]]  # by 4 * region + side, and one more for the end
    markers: List[Marker]
    first_marker: Owned[Array[int]]  # by region, and one more
    vertices: List[Vertex]
    prospects: Owned[Array[Byte]]  # by region: a `square_bit` per quadrant with a vertex to turn at, here or beyond
    steps: Owned[Array[Short]]  # by LANDMARKS * vertex + landmark: the distance between them, rounded down
    steps_serial: int  # of the landmarks that those are for


@struct
class Piece:
    """One chunk's part of a mesh. Meshes share those that they agree on."""

    patch: Ref[Patch]
    joins: Ref[Joins]


@struct
class RegionPoint:
    """A point and its region. For a point off the mesh, that is the nearest column centre."""

    address: Address
    point: Point


@struct
class MeshLink:
    """One way along a link, between places where the mesh's agent fits."""

    line: Ref[LinkLine]
    start: Point
    end: Point
    source: RegionPoint
    target: RegionPoint


@struct
class FiledBeam:
    """A beam from a vertex that enters a region."""

    x: Single  # the vertex, from the region's first column and row
    y: Single
    low: Single  # the beam's edges, as diamond angles
    high: Single
    onward: Single  # the least tilt from the wall at which the other arm sees a vertex
    chunk: int
    way: int  # twice the vertex's index, plus the arm


@struct
class BeamIndex:
    """The beams that enter each of a mesh's regions."""

    lists: List[List[FiledBeam]]  # by region, in the order of the mesh's `component`
    count: int  # in all lists
    chunk: int  # the next vertex to be filed
    vertex: int
    is_finished: bool  # or given up, and then it has no lists
    wide_looks: int  # that searches have had to take without it


@struct
class Mesh:
    """Regions, portals and vertices, chunk by chunk, for one view and one radius."""

    view: Ref[View]
    radius: float
    serial: int  # higher than that of any mesh that it is derived from
    is_original: bool  # it is derived from none
    pieces: Owned[Array[Piece]]
    rebuilt: Borrowed[List[int]]  # the chunks whose regions are not those of the mesh that it is derived from
    vertex_count: int
    thicket_count: int  # of chunks
    links: List[MeshLink]
    wasted: Long  # the work of the searches that found no way, which the components would have spared
    beam_index: BeamIndex
    chunks: List[int]  # in the order of their keys, for whatever must not depend on their numbers. Known with these:
    first_region: Owned[Array[int]]  # by chunk: where its regions start in `component`
    component: Owned[Array[int]]  # NULL until it is needed
    component_count: int
    region_count: int
    within: int  # the serial of a base of landmarks that it is known to lie within,
    exceeds: int  # of one that it does not,
    source_within: int  # and of one that the mesh that it is derived from does


@kernel
def region_at(mesh: Ref[Mesh], address: Address) -> Ref[Region]:
    """Look a region up."""
    return ref(mesh.pieces[address.chunk].patch.regions.items[address.region])


@kernel
def twin_chunk(mesh: Ref[Mesh], other: Ref[Mesh], chunk: int) -> int:
    """Return the number that one mesh's chunk has in another, or -1."""
    patch = mesh.pieces[chunk].patch
    return chunk_number(other.view.grid, patch.left >> CHUNK_BITS, patch.bottom >> CHUNK_BITS)


@kernel
def key_of_chunk(mesh: Ref[Mesh], chunk: int) -> Long:
    """Return what settles a tie between chunks. None comes first."""
    if chunk < 0:
        return chunk_key(-KEY_ROWS, 0)
    return chunk_key(mesh.pieces[chunk].patch.left >> CHUNK_BITS, mesh.pieces[chunk].patch.bottom >> CHUNK_BITS)


@kernel
def is_same_region(a: Address, b: Address) -> bool:
    """Say whether two addresses are one."""
    return (a.chunk ^ b.chunk) | (a.region ^ b.region) == 0


@kernel
def vertex_at(mesh: Ref[Mesh], chunk: int, index: int) -> Ref[Vertex]:
    """Look a vertex up."""
    return ref(mesh.pieces[chunk].joins.vertices.items[index])


@kernel
def side_number(east: int, north: int) -> int:
    """Return the number of a region's side: east, north, west and south are 0 to 3."""
    return 1 - east if east else 2 - north


@kernel
def square_bit(east: int, north: int) -> int:
    """Return the bit for one of the four squares round a point."""
    return 1 << ((east + 1) // 2 + north + 1)


@kernel
def region_height(mesh: Ref[Mesh], address: Address, column: int, row: int) -> float:
    """Return the height of one of a region's surfaces."""
    index = region_at(mesh, address).layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
    return chunk_at(mesh.view.grid, address.chunk).height[index]


@kernel
def in_columns(lattice: Ref[Lattice], p: Point) -> Vec:
    """Convert a position to columns."""
    return Vec((p.x - lattice.origin) * lattice.per_cell, (p.y - lattice.origin) * lattice.per_cell)


@kernel
def point_in(mesh: Ref[Mesh], address: Address, at: Vec) -> Point:
    """Return the point within a region's column centres that is nearest a position in columns."""
    columns, grid = region_at(mesh, address).columns, mesh.view.grid
    x, y = clamp(at.x, columns.left, columns.right), clamp(at.y, columns.bottom, columns.top)
    z = grid.level if grid.level < FAR else region_height(mesh, address, round_down(x + 0.5), round_down(y + 0.5))
    return Point(centre_of(ref(grid.lattice), x), centre_of(ref(grid.lattice), y), z)
