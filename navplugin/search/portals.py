"""Joins regions by portals, which makes the mesh that the assessor searches."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import CHUNK_AREA, chunk_number, column_of, surface_near, surface_point
from navplugin.grid.view import LinkLine, View
from navplugin.native.dialect import Array, List, Ref, allocate, append, blank, free, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, round_down, span
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.regions import OPEN_EAST, OPEN_NORTH, Patch, Region

MOORING_CELLS: Final = 3  # how far, beyond its radius, a point looks for a region


@struct
class Portal:
    """A run of open steps from one region into another."""

    east: int  # the step's direction: -1, 0 or 1 each
    north: int
    edge: int  # the column (stepping east or west) or the row that the step starts from
    low: int  # the first and last row, or column, of the run
    high: int
    leaves_chunk: bool
    region: int  # where it leads, within that chunk


@struct
class Portals:
    """The portals out of one chunk's regions."""

    every: List[Portal]
    first: Array[int]  # by region, and one more for the end


@struct
class Address:
    """A region of the mesh; `chunk` is -1 for none."""

    chunk: int
    region: int


@struct
class Mooring:
    """The column centre through which a point joins the mesh."""

    address: Address
    point: Point


@struct
class Hop:
    """One way along a link, between places where the mesh's agent fits."""

    link: Ref[LinkLine]
    start: Point
    end: Point
    boarding: Mooring
    landing: Mooring
    earlier: int  # 1 + the hop before it that lands in the same region, or 0


@struct
class Mesh:
    """Regions and portals, chunk by chunk, for one view and one radius."""

    view: Ref[View]
    radius: float
    patches: Array[Ref[Patch]]
    portals: Array[Ref[Portals]]
    first_region: Array[int]  # by chunk: where its regions start in `component`
    component: Array[int]
    component_count: int
    hops: List[Hop]
    last_hop: Array[int]  # by region, as `component`: 1 + the last hop that lands in it, or 0. NULL with no links


@kernel
def region_at(mesh: Ref[Mesh], address: Address) -> Ref[Region]:
    """Look a region up."""
    return ref(mesh.patches[address.chunk].regions.items[address.region])


@kernel
def component_of(mesh: Ref[Mesh], address: Address) -> int:
    """Return a number that two regions share if they connect."""
    return mesh.component[mesh.first_region[address.chunk] + address.region]


@kernel
def beyond(mesh: Ref[Mesh], chunk: int, portal: Ref[Portal]) -> Address:
    """Return the region that a portal of a chunk leads to."""
    if portal.leaves_chunk:
        patch = mesh.patches[chunk]
        across, up = (patch.left >> CHUNK_BITS) + portal.east, (patch.bottom >> CHUNK_BITS) + portal.north
        chunk = chunk_number(mesh.view.grid, across, up)
    return Address(chunk, portal.region)


@kernel
def region_height(mesh: Ref[Mesh], address: Address, column: int, row: int) -> float:
    """Return the height of one of a region's surfaces."""
    index = region_at(mesh, address).layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
    return mesh.view.grid.chunks[address.chunk].height[index]


@kernel
def step_target(mesh: Ref[Mesh], here: Address, column: int, row: int, east: int, north: int) -> int:
    """Return the region that an open step leads to, or -1."""
    grid = mesh.view.grid
    there = surface_near(grid, column + east, row + north, region_height(mesh, here, column, row))
    if not there.chunk:
        return -1
    patch = mesh.patches[chunk_number(grid, (column + east) >> CHUNK_BITS, (row + north) >> CHUNK_BITS)]
    flags = patch.flags[there.index]  # a step is recorded at its west or south end
    if east + north > 0:
        index = region_at(mesh, here).layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
        flags = mesh.patches[here.chunk].flags[index]
    return patch.region_of[there.index] - 1 if flags & (OPEN_EAST if east else OPEN_NORTH) else -1


@kernel
def add_side(mesh: Ref[Mesh], here: Address, east: int, north: int) -> None:
    """Add the portals on one side of a region."""
    columns, every = region_at(mesh, here).columns, ref(mesh.portals[here.chunk].every)
    if east:
        edge, low, high = columns.right if east > 0 else columns.left, columns.bottom, columns.top
    else:
        edge, low, high = columns.top if north > 0 else columns.bottom, columns.left, columns.right
    leaves_chunk = (edge + east + north) >> CHUNK_BITS != edge >> CHUNK_BITS
    previous = -1
    for along in range(low, high + 1):
        target = step_target(mesh, here, edge if east else along, along if east else edge, east, north)
        if target >= 0 and target == previous:
            every.items[every.size - 1].high = along
        elif target >= 0:
            append(Portal, every, Portal(east, north, edge, along, along, leaves_chunk, target))
        previous = target


@kernel
def find_portals(mesh: Ref[Mesh], chunk: int) -> None:
    """Fill in a chunk's portals. Its neighbours' regions must be known."""
    count, portals = mesh.patches[chunk].regions.size, mesh.portals[chunk]
    portals.first = allocate(int, count + 1)
    for region in range(count):
        add_side(mesh, Address(chunk, region), 1, 0)
        add_side(mesh, Address(chunk, region), 0, 1)
        add_side(mesh, Address(chunk, region), -1, 0)
        add_side(mesh, Address(chunk, region), 0, -1)
        portals.first[region + 1] = portals.every.size


@kernel
def find_components(mesh: Ref[Mesh]) -> None:
    """Number the connected parts of the mesh, so that "unreachable" needs no search."""
    chunks, count = mesh.view.grid.count, 0
    mesh.first_region = allocate(int, chunks + 1)
    for chunk in range(chunks):
        mesh.first_region[chunk + 1] = mesh.first_region[chunk] + mesh.patches[chunk].regions.size
    mesh.component = allocate(int, mesh.first_region[chunks])
    stack = blank(List[Address])
    for chunk in range(chunks):
        for region in range(mesh.patches[chunk].regions.size):
            if component_of(mesh, Address(chunk, region)) == 0:
                count += 1
                mesh.component[mesh.first_region[chunk] + region] = count
                append(Address, ref(stack), Address(chunk, region))
            while stack.size > 0:
                stack.size -= 1
                here = stack.items[stack.size]
                portals = mesh.portals[here.chunk]
                for index in range(portals.first[here.region], portals.first[here.region + 1]):
                    there = beyond(mesh, here.chunk, ref(portals.every.items[index]))
                    if component_of(mesh, there) == 0:
                        mesh.component[mesh.first_region[there.chunk] + there.region] = count
                        append(Address, ref(stack), there)
    free(stack.items)
    mesh.component_count = count


@kernel
def moor(mesh: Ref[Mesh], p: Point, radius: float) -> Mooring:
    """Find the nearest column centre in a region that a disc at p can walk straight to."""
    grid = mesh.view.grid
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    best, least = Mooring(Address(-1, 0), p), FAR
    for ring in range(min(round_down(radius * grid.lattice.per_cell), CHUNK) + MOORING_CELLS + 1):
        for j in range(row - ring, row + ring + 1):
            for i in range(column - ring, column + ring + 1):
                surface = surface_near(grid, i, j, p.z)
                if surface.chunk:
                    chunk = chunk_number(grid, i >> CHUNK_BITS, j >> CHUNK_BITS)
                    region, centre = (
                        mesh.patches[chunk].region_of[surface.index] - 1,
                        surface_point(grid, i, j, surface),
                    )
                    if region >= 0 and span(p, centre) < least and sees(mesh.view, p, centre, radius):
                        best, least = Mooring(Address(chunk, region), centre), span(p, centre)
        if least < FAR:
            break
    return best
