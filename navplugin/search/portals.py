"""Joins regions by portals, and points to regions."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import CHUNK_AREA, chunk_number, column_of, surface_near, surface_point
from navplugin.native.dialect import Ref, allocate, append, blank, kernel, ref
from navplugin.native.geometry import FAR, Point, Segment, round_down, span
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.graph import Address, Mesh, Mooring, Portal, is_same_region, region_at
from navplugin.search.regions import OPEN_EAST, OPEN_NORTH

MOORING_CELLS: Final = 3  # how far, beyond its radius, a point looks for a region


@kernel
def step_target(mesh: Ref[Mesh], here: Address, column: int, row: int, east: int, north: int) -> Address:
    """Return the region that a step from one of a region's surfaces leads to, if it is open."""
    grid, patch, flag = mesh.view.grid, mesh.pieces[here.chunk].patch, OPEN_EAST if east else OPEN_NORTH
    index = region_at(mesh, here).layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
    if east + north > 0 and not patch.flags[index] & flag:  # a step is recorded at its west or south end
        return Address(-1, 0)
    there = surface_near(grid, column + east, row + north, grid.chunks[here.chunk].height[index])
    if not there.chunk:
        return Address(-1, 0)
    chunk = chunk_number(grid, (column + east) >> CHUNK_BITS, (row + north) >> CHUNK_BITS)
    patch = mesh.pieces[chunk].patch
    if patch.region_of[there.index] == 0 or (east + north < 0 and not patch.flags[there.index] & flag):
        return Address(-1, 0)
    return Address(chunk, patch.region_of[there.index] - 1)


@kernel
def are_alike(mesh: Ref[Mesh], a: Address, b: Address) -> bool:
    """Say whether two regions have the same cost and door, so that a way runs straight from one into the other."""
    return region_at(mesh, a).cost == region_at(mesh, b).cost and region_at(mesh, a).door == region_at(mesh, b).door


@kernel
def end_of_run(mesh: Ref[Mesh], here: Address, most: Portal) -> int:
    """Return a step up to which a portal surely runs, given that its first is open. On one layer, flags tell that."""
    chunks, columns, last = mesh.view.grid.chunks, region_at(mesh, most.to).columns, most.low
    if chunks[here.chunk].layers == 1 and chunks[most.to.chunk].layers == 1:
        is_back, limit = most.east + most.north < 0, min(most.high, columns.top if most.east else columns.right)
        flags = mesh.pieces[most.to.chunk if is_back else here.chunk].patch.flags
        line, flag = (most.edge - is_back) & (CHUNK - 1), OPEN_EAST if most.east else OPEN_NORTH
        first, stride = line if most.east else line * CHUNK, CHUNK if most.east else 1
        while last < limit and flags[first + ((last + 1) & (CHUNK - 1)) * stride] & flag:
            last += 1
    return last


@kernel
def add_side(mesh: Ref[Mesh], here: Address, east: int, north: int) -> None:
    """Add the portals on one side of a region."""
    columns, portals = region_at(mesh, here).columns, ref(mesh.pieces[here.chunk].joins.portals)
    if east:
        edge, low, high = columns.right if east > 0 else columns.left, columns.bottom, columns.top
    else:
        edge, low, high = columns.top if north > 0 else columns.bottom, columns.left, columns.right
    previous, along = Address(-1, 0), low
    while along <= high:
        to, last = step_target(mesh, here, edge if east else along, along if east else edge, east, north), along
        if to.chunk >= 0:
            last = end_of_run(mesh, here, Portal(east, north, edge, along, high, False, to, blank(Segment)))
            if is_same_region(to, previous):
                portals.items[portals.size - 1].high = last
            else:
                is_border = not are_alike(mesh, here, to)
                append(Portal, portals, Portal(east, north, edge, along, last, is_border, to, blank(Segment)))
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
    for number in range(joins.portals.size):
        portal = ref(joins.portals.items[number])
        line, low, high = portal.edge + 0.5 * (portal.east + portal.north), portal.low - 0.5, portal.high + 0.5
        portal.line = Segment(line, low, line, high) if portal.east else Segment(low, line, high, line)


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
                        mesh.pieces[chunk].patch.region_of[surface.index] - 1,
                        surface_point(grid, i, j, surface),
                    )
                    if region >= 0 and span(p, centre) < least and sees(mesh.view, p, centre, radius):
                        best, least = Mooring(Address(chunk, region), centre), span(p, centre)
        if least < FAR:
            break
    return best
