"""Finds the visibility graph's vertices: corners, crossings of borders, and the ends of links."""

from typing import Final

from navplugin.native.dialect import Byte, Ref, allocate, append, blank, kernel, ref, refs_of, struct
from navplugin.native.geometry import Vec, round_down
from navplugin.search.graph import (
    AT_BORDER,
    AT_CORNER,
    AT_LINK_END,
    HERE_SHIFT,
    Address,
    Joins,
    Marker,
    Mesh,
    Portal,
    RegionPoint,
    Vertex,
    in_columns,
    is_same_region,
    square_bit,
)
from navplugin.search.portals import are_alike, step_target

BORDER_SPACING: Final = 4  # columns between the places where a long border may be crossed; on a short one it is two
STAIR_SPACING: Final = 4  # on a slanting border, every so many rows and columns have such a place
ALL_SQUARES: Final = 15


@struct
class PortalEnd:
    """The point at which a portal ends, and the two squares past it."""

    at: Vec
    east: int  # the way along the portal that leads past the end
    north: int
    beside: Address  # of the square on the portal's near side, if the step to it is open
    opposite: Address  # and of that on its far side
    are_joined: bool  # both are, they are alike, and the step between them is open


@kernel
def find_vertex(mesh: Ref[Mesh], home: Address, at: Vec, east: int, north: int) -> int:
    """Return the index, within its chunk, of one of a region's vertices; or -1."""
    joins = mesh.pieces[home.chunk].joins
    for number in range(joins.first_marker[home.region], joins.first_marker[home.region + 1]):
        marker = ref(joins.markers.items[number])
        is_there = marker.at.x == at.x and marker.at.y == at.y and marker.east == east and marker.north == north
        if is_there and is_same_region(marker.home, home):
            return marker.index
    return -1


@kernel
def add_vertex(mesh: Ref[Mesh], marker: Marker, first_arm: Address, second_arm: Address) -> None:
    """Add a vertex, and file it with its own region."""
    joins, made = mesh.pieces[marker.home.chunk].joins, blank(Vertex)
    made.at, made.kind, made.east, made.north = marker.at, marker.kind, marker.east, marker.north
    made.home, marker.index = marker.home, joins.vertices.size
    made.arms[0] = first_arm
    made.arms[1] = second_arm
    append(Vertex, ref(joins.vertices), made)
    append(Marker, ref(joins.markers), marker)


@kernel
def if_alike(mesh: Ref[Mesh], address: Address, other: Address) -> Address:
    """Return a region, if there is one and it is like another."""
    return address if address.chunk >= 0 and are_alike(mesh, address, other) else Address(-1, 0)


@kernel
def past_end(mesh: Ref[Mesh], here: Address, portal: Ref[Portal], way: int) -> PortalEnd:
    """Return what lies past the high (1) or low (-1) end of a portal."""
    east, north, last = portal.east, portal.north, portal.high if way > 0 else portal.low
    column, row = portal.edge if east else last, last if east else portal.edge
    past_east, past_north = 0 if east else way, way if east else 0
    beside = step_target(mesh, here, column, row, past_east, past_north)
    opposite, are_joined = step_target(mesh, portal.to, column + east, row + north, past_east, past_north), False
    if beside.chunk >= 0 and opposite.chunk >= 0 and are_alike(mesh, beside, opposite):
        onward = step_target(mesh, beside, column + past_east, row + past_north, east, north)
        are_joined = is_same_region(onward, opposite)
    at = Vec(column + 0.5 * (east + past_east), row + 0.5 * (north + past_north))
    return PortalEnd(at, past_east, past_north, beside, opposite, are_joined)


@kernel
def add_corners(mesh: Ref[Mesh], here: Address, portal: Ref[Portal], way: int) -> None:
    """File the corners at one end of a portal that is no border. The squares on both its sides may own one."""
    end, east, north = past_end(mesh, here, portal, way), portal.east, portal.north
    at, past_east, past_north = end.at, end.east, end.north
    beside, opposite = if_alike(mesh, end.beside, here), if_alike(mesh, end.opposite, here)
    if end.are_joined and beside.chunk >= 0:
        return
    own_east, own_north = -east - past_east, -north - past_north
    squares, goes_on = square_bit(own_east, own_north), is_same_region(beside, here)
    if opposite.chunk >= 0:
        marker = Marker(at, AT_CORNER, east - past_east, north - past_north, squares, portal.to, -1)
        append(Marker, ref(mesh.pieces[here.chunk].joins.markers), marker)
    if beside.chunk >= 0 and (east or goes_on):  # or else a portal to the east or west ends here too, and adds it
        squares |= square_bit(past_east - east, past_north - north) if goes_on else 0
        marker = Marker(at, AT_CORNER, own_east, own_north, squares, here, -1)
        add_vertex(mesh, marker, portal.to if east else beside, beside if east else portal.to)


@kernel
def border_turn(mesh: Ref[Mesh], here: Address, portal: Ref[Portal], way: int) -> int:
    """Return 1 if a border turns round this side's square at one end of a portal, -1 if round the other's, or 0."""
    end = past_end(mesh, here, portal, way)
    if not end.are_joined:
        return 0
    return 1 if are_alike(mesh, end.beside, portal.to) else -1 if are_alike(mesh, end.beside, here) else 0


@kernel
def add_crossing(mesh: Ref[Mesh], here: Address, portal: Ref[Portal], along: int) -> None:
    """Add a vertex at one step of a border."""
    line = portal.edge + 0.5 * (portal.east + portal.north)
    at = Vec(line, along) if portal.east else Vec(along, line)
    add_vertex(mesh, Marker(at, AT_BORDER, -portal.east, -portal.north, ALL_SQUARES, here, -1), portal.to, portal.to)


@kernel
def add_crossings(mesh: Ref[Mesh], here: Address, portal: Ref[Portal]) -> None:
    """Add vertices along a border. The region beyond has its own at the same places.

    A slanting border is a staircase of portals, most of which get none: those at its ends keep the two sides joined.
    """
    if border_turn(mesh, here, portal, -1) * border_turn(mesh, here, portal, 1) < 0:
        for along in range(portal.low, portal.high + 1):
            if along % STAIR_SPACING == 0:
                add_crossing(mesh, here, portal, along)
        return
    length = portal.high - portal.low
    gaps = min((length + 1) // 2, length // BORDER_SPACING + 2)
    for number in range(gaps + 1):
        add_crossing(mesh, here, portal, portal.low + length * number // max(gaps, 1))


@kernel
def nearest_column(mesh: Ref[Mesh], end: RegionPoint) -> Vec:
    """Return the column and row of a point of a region."""
    at = in_columns(ref(mesh.view.grid.lattice), end.point)
    return Vec(round_down(at.x + 0.5), round_down(at.y + 0.5))


@kernel
def add_link_end(mesh: Ref[Mesh], here: Address, end: RegionPoint) -> None:
    """Add a vertex at one end of a link, if that is in the region being worked on and has none yet."""
    if is_same_region(end.address, here):
        joins, at = mesh.pieces[here.chunk].joins, nearest_column(mesh, end)
        joins.first_marker[here.region + 1] = joins.markers.size
        if find_vertex(mesh, here, at, 0, 0) < 0:
            add_vertex(mesh, Marker(at, AT_LINK_END, 0, 0, ALL_SQUARES, here, -1), here, here)


@kernel
def quadrants_turning_at(marker: Ref[Marker]) -> int:
    """Return the quadrants whose slanting rays can turn at a marker, having crossed its region."""
    if marker.kind != AT_CORNER:
        return ALL_SQUARES
    one, other = square_bit(-marker.east, marker.north), square_bit(marker.east, -marker.north)
    return (other if marker.squares & one else 0) | (one if marker.squares & other else 0)


@kernel
def find_prospects(joins: Ref[Joins], chunk: int, count: int) -> None:
    """Work out which looks have anything to find in each of a chunk's regions. Other chunks may hold anything."""
    prospects, grew = allocate(Byte, count), True
    for region in range(count):
        for number in range(joins.first_marker[region], joins.first_marker[region + 1]):
            prospects[region] |= quadrants_turning_at(ref(joins.markers.items[number])) * (1 + (1 << HERE_SHIFT))
    while grew:
        grew = False
        for region in range(count):
            known: int = prospects[region]
            for number in range(joins.first_portal[4 * region], joins.first_portal[4 * region + 4]):
                portal = ref(joins.portals.items[number])
                ahead = square_bit(portal.east | 1, portal.north | 1)
                ahead |= square_bit(portal.east if portal.east else -1, portal.north if portal.north else -1)
                prospects[region] |= ahead & (prospects[portal.to.region] if portal.to.chunk == chunk else ALL_SQUARES)
            grew = grew or prospects[region] != known
    joins.prospects = prospects


@kernel
def find_vertices(mesh: Ref[Mesh], chunk: int) -> None:
    """Fill in a chunk's vertices. Its portals, its neighbours' regions and the mesh's links must be known."""
    count, joins, has_link_end = mesh.pieces[chunk].patch.regions.size, mesh.pieces[chunk].joins, False
    joins.first_marker = allocate(int, count + 1)
    for link in refs_of(mesh.links):
        has_link_end = has_link_end or link.source.address.chunk == chunk or link.target.address.chunk == chunk
    for region in range(count):
        here = Address(chunk, region)
        for number in range(joins.first_portal[4 * region], joins.first_portal[4 * region + 4]):
            portal = ref(joins.portals.items[number])
            if portal.is_border:
                add_crossings(mesh, here, portal)
            else:
                add_corners(mesh, here, portal, -1)
                add_corners(mesh, here, portal, 1)
        for number in range(mesh.links.size if has_link_end else 0):
            add_link_end(mesh, here, mesh.links.items[number].source)
            add_link_end(mesh, here, mesh.links.items[number].target)
        joins.first_marker[region + 1] = joins.markers.size
    for marker in refs_of(joins.markers):
        if marker.index < 0 and marker.home.chunk == chunk:
            marker.index = find_vertex(mesh, marker.home, marker.at, marker.east, marker.north)
    find_prospects(joins, chunk, count)
