"""Joins regions by portals, and points to regions."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import CHUNK_AREA, chunk_at, chunk_number, column_of, surface_near, surface_point
from navplugin.native.dialect import NULL, Array, Byte, Ref, allocate, append, blank, kernel, ref, refs_of, struct
from navplugin.native.geometry import FAR, Point, Vec, round_down, span
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.graph import Address, Mesh, Portal, RegionPoint, is_same_region, region_at
from navplugin.search.regions import OPEN_EAST, OPEN_NORTH

REGION_SEARCH_CELLS: Final = 3  # how far, beyond its radius, a point looks for a region


@struct
class Steps:
    """The flags of a line of steps."""

    flags: Array[Byte]
    stride: int
    flag: int


@kernel
def step_target(mesh: Ref[Mesh], here: Address, column: int, row: int, east: int, north: int) -> Address:
    """Return the region that a step from one of a region's surfaces leads to, if it is open."""
    grid, patch, flag = mesh.view.grid, mesh.pieces[here.chunk].patch, OPEN_EAST if east else OPEN_NORTH
    index = region_at(mesh, here).layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
    if east + north > 0 and not patch.flags[index] & flag:  # a step is recorded at its west or south end
        return Address(-1, 0)
    chunk, x, y = here.chunk, column + east, row + north
    if (x ^ column | y ^ row) >> CHUNK_BITS:
        chunk = chunk_number(grid, x >> CHUNK_BITS, y >> CHUNK_BITS)
        if chunk < 0 or chunk_at(grid, chunk).layers == 0:
            return Address(-1, 0)
    target = (y & (CHUNK - 1)) * CHUNK + (x & (CHUNK - 1))
    if (
        chunk_at(grid, chunk).layers > 1 or chunk_at(grid, here.chunk).layers > 1
    ):  # or else the flag says that they are near
        there = surface_near(grid, x, y, chunk_at(grid, here.chunk).height[index])
        if not there.chunk:
            return Address(-1, 0)
        target = there.index
    patch = mesh.pieces[chunk].patch
    if east + north < 0 and not patch.flags[target] & flag:
        return Address(-1, 0)
    return Address(chunk, patch.region_of[target] - 1) if patch.region_of[target] else Address(-1, 0)


@kernel
def are_alike(mesh: Ref[Mesh], a: Address, b: Address) -> bool:
    """Say whether two regions have no border between them, so that a way runs straight from one into the other."""
    one, other = region_at(mesh, a), region_at(mesh, b)
    return one.cost == other.cost and one.door == other.door and one.thicket == other.thicket


@kernel
def side_steps(mesh: Ref[Mesh], here: Address, east: int, north: int, edge: int) -> Steps:
    """Return where the steps across a line of a region's chunk are recorded, if only one layer can hold them."""
    grid, patch, chunk = mesh.view.grid, mesh.pieces[here.chunk].patch, here.chunk
    if (edge + east + north ^ edge) >> CHUNK_BITS:
        chunk = chunk_number(grid, (patch.left >> CHUNK_BITS) + east, (patch.bottom >> CHUNK_BITS) + north)
    if chunk < 0 or chunk_at(grid, chunk).layers != 1 or chunk_at(grid, here.chunk).layers != 1:
        return Steps(NULL, 0, 0)
    if east + north < 0:
        patch, edge = mesh.pieces[chunk].patch, edge - 1
    if east:
        return Steps(patch.flags + (edge & (CHUNK - 1)), CHUNK, OPEN_EAST)
    return Steps(patch.flags + (edge & (CHUNK - 1)) * CHUNK, 1, OPEN_NORTH)


@kernel
def is_step_open(steps: Steps, along: int) -> bool:
    """Say whether the step at one row or column of a line is open."""
    return steps.flags[(along & (CHUNK - 1)) * steps.stride] & steps.flag != 0


@kernel
def add_side(mesh: Ref[Mesh], here: Address, east: int, north: int) -> None:
    """Add the portals on one side of a region."""
    columns, portals = region_at(mesh, here).columns, ref(mesh.pieces[here.chunk].joins.portals)
    if east:
        edge, along, high = columns.right if east > 0 else columns.left, columns.bottom, columns.top
    else:
        edge, along, high = columns.top if north > 0 else columns.bottom, columns.left, columns.right
    previous, steps = Address(-1, 0), side_steps(mesh, here, east, north, edge)
    while along <= high:
        to, last = Address(-1, 0), along
        if not steps.flags or is_step_open(steps, along):
            to = step_target(mesh, here, edge if east else along, along if east else edge, east, north)
        if to.chunk >= 0:
            limit = min(high, region_at(mesh, to).columns.top if east else region_at(mesh, to).columns.right)
            while steps.flags and last < limit and is_step_open(steps, last + 1):
                last += 1
            if is_same_region(to, previous):
                portals.items[portals.size - 1].high = last
            else:
                portal = blank(Portal)
                portal.east, portal.north, portal.edge, portal.low, portal.high = east, north, edge, along, last
                portal.is_border, portal.to = not are_alike(mesh, here, to), to
                append(Portal, portals, portal)
        previous, along = to, last + 1


@kernel
def find_portals(mesh: Ref[Mesh], chunk: int) -> None:
    """Fill in a chunk's portals. Its neighbours' regions must be known."""
    count, joins = mesh.pieces[chunk].patch.regions.size, mesh.pieces[chunk].joins
    joins.first_portal = allocate(int, 4 * count + 1)
    for region in range(count):
        east, north = 1, 0
        for side in range(4):
            add_side(mesh, Address(chunk, region), east, north)
            joins.first_portal[4 * region + side + 1] = joins.portals.size
            east, north = -north, east
    for portal in refs_of(joins.portals):
        line, low, high = portal.edge + 0.5 * (portal.east + portal.north), portal.low - 0.5, portal.high + 0.5
        portal.ends[0] = Vec(line, low) if portal.east else Vec(low, line)
        portal.ends[1] = Vec(line, high) if portal.east else Vec(high, line)


@kernel
def nearest_region(mesh: Ref[Mesh], p: Point, radius: float) -> RegionPoint:
    """Find the nearest column centre in a region that a disc at p can walk straight to."""
    grid = mesh.view.grid
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    best, least = RegionPoint(Address(-1, 0), p), FAR
    for ring in range(min(round_down(radius * grid.lattice.per_cell), CHUNK) + REGION_SEARCH_CELLS + 1):
        for j in range(row - ring, row + ring + 1):
            for i in range(column - ring, column + ring + 1):
                surface = surface_near(grid, i, j, p.z)
                if surface.chunk:
                    chunk = chunk_number(grid, i >> CHUNK_BITS, j >> CHUNK_BITS)
                    region, centre = (
                        mesh.pieces[chunk].patch.region_of[surface.index] - 1,
                        surface_point(grid, i, j, surface),
                    )
                    if region >= 0 and span(p, centre) < least and sees(mesh.view, p, centre, radius):
                        best, least = RegionPoint(Address(chunk, region), centre), span(p, centre)
        if least < FAR:
            break
    return best
