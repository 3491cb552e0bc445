"""Traces a search's answer: walkable lines from the start to the destination, with a link between each two.

A walk is first stretched straight round the walls' corners. Where that fails, or costs could make it wrong, it is led
from portal to portal through the regions, which is always clear, and left for the route's stages to pull taut.
"""

from navplugin.grid.surfaces import centre_of
from navplugin.native.dialect import List, Ref, append, kernel, ref, refs_of, struct, to_int
from navplugin.native.geometry import FAR, TINY, Point, Vec, clamp
from navplugin.native.polyline import add_distinct
from navplugin.search.astar import OVER
from navplugin.search.corner_offsets import OffsetCorner, append_corner, append_corner_near, prefetch_walls, stretch
from navplugin.search.graph import AT_BORDER, AT_CORNER, Address, Mesh, Vertex, is_same_region, point_in
from navplugin.search.nodes import Endpoint, Search
from navplugin.search.sight import Eye, beam_into, look_at, open_eye
from navplugin.search.visibility_cache import facing


@struct
class Walk:
    """One line of an answer."""

    first: int  # of the answer's points
    link: int  # the number of the link that has just been crossed, or 0
    is_taut: bool


@struct
class Answer:
    """The walks from a start to a destination, and the memory that tracing them needs."""

    points: List[Point]
    walks: List[Walk]
    is_cheapest: bool  # nothing but cost was weighed
    corners: List[OffsetCorner]
    spare_corners: List[OffsetCorner]
    line: List[Point]


@kernel
def centre_towards(mesh: Ref[Mesh], address: Address, vertex: Ref[Vertex], way: Vec) -> Point:
    """Return the centre of one of the squares at a vertex."""
    return point_in(mesh, address, Vec(vertex.at.x + way.x / 2, vertex.at.y + way.y / 2))


@kernel
def own_centre(mesh: Ref[Mesh], vertex: Ref[Vertex]) -> Point:
    """Return the centre of a vertex's own square."""
    grid = mesh.view.grid
    if grid.level >= FAR:
        return centre_towards(mesh, vertex.home, vertex, Vec(vertex.east, vertex.north))
    x, y = vertex.at.x + 0.5 * vertex.east, vertex.at.y + 0.5 * vertex.north
    return Point(centre_of(ref(grid.lattice), x), centre_of(ref(grid.lattice), y), grid.level)


@kernel
def lead_along_beam(mesh: Ref[Mesh], eye: Ref[Eye], number: int, target: Vec, points: Ref[List[Point]]) -> None:
    """Write out the steps through each portal, from a beam's region back to the eye's."""
    dx, dy = target.x - eye.at.x, target.y - eye.at.y
    while number >= 0 and eye.beams.items[number].portal:
        beam = ref(eye.beams.items[number])
        portal, number = beam.portal, beam.parent
        line = portal.edge + 0.5 * (portal.east + portal.north)
        if portal.east:
            at = Vec(line, clamp(eye.at.y + dy * (line - eye.at.x) / (dx + TINY), portal.low, portal.high))
        else:
            at = Vec(clamp(eye.at.x + dx * (line - eye.at.y) / (dy + TINY), portal.low, portal.high), line)
        add_distinct(points, point_in(mesh, beam.address, at))
        add_distinct(points, point_in(mesh, eye.beams.items[number].address, at))


@kernel
def lead_from_vertex(search: Ref[Search], number: int, points: Ref[List[Point]]) -> None:
    """Write out the way from a node's own square back to the region of the eye, which has just looked at it."""
    mesh, eye, node = search.mesh, ref(search.eye), ref(search.nodes.items[number])
    for sight in refs_of(eye.sights):
        if sight.chunk == node.chunk and sight.index == node.index:
            add_distinct(points, own_centre(mesh, node.vertex))
            address = eye.beams.items[sight.beam].address
            if not is_same_region(address, node.vertex.home):
                add_distinct(points, centre_towards(mesh, address, node.vertex, facing(node.vertex, sight.arm)))
            lead_along_beam(mesh, eye, sight.beam, node.at, points)
            return


@kernel
def lead_to_parent(search: Ref[Search], number: int, points: Ref[List[Point]]) -> None:
    """Write out the way from a node's own square to its parent's."""
    mesh, eye, node = search.mesh, ref(search.eye), ref(search.nodes.items[number])
    parent = ref(search.nodes.items[node.parent])
    vertex = parent.vertex
    open_eye(eye, parent.at, False)
    if not vertex:
        look_at(mesh, eye, search.goal.nearest.address, 0, 0, node.at)
        lead_from_vertex(search, number, points)
        return
    if node.vertex.kind != AT_BORDER or node.arm != OVER:
        way = facing(vertex, node.left_by)
        home = vertex.arms[node.left_by] if vertex.kind == AT_CORNER else vertex.home
        look_at(mesh, eye, home, to_int(way.x), to_int(way.y), node.at)
        lead_from_vertex(search, number, points)
        add_distinct(points, centre_towards(mesh, home, vertex, way))
    add_distinct(points, own_centre(mesh, vertex))


@kernel
def lead_from_start(search: Ref[Search], answer: Ref[Answer]) -> None:
    """Write out the way from the start's region to the first vertex's own square, or to the destination's region."""
    eye, back, target = ref(search.eye), ref(answer.line), search.nodes.items[search.best].at
    open_eye(eye, search.start.at, False)
    look_at(search.mesh, eye, search.start.nearest.address, 0, 0, target)
    back.size = 0
    if search.best > 0:
        lead_from_vertex(search, search.best, back)
    else:
        lead_along_beam(search.mesh, eye, beam_into(eye, search.goal.nearest.address), target, back)
    for index in range(back.size - 1, -1, -1):
        add_distinct(ref(answer.points), back.items[index])


@kernel
def stretch_walk(search: Ref[Search], answer: Ref[Answer], start: Point, first: int, end: Point, radius: float) -> bool:
    """Try to write out a walk taut, from the node `first` on, and say whether that was done."""
    view, corners, node = search.mesh.view, ref(answer.corners), ref(search.nodes.items[first])
    if view.grid.has_costs or view.has_openable or view.disc_count > 0:
        return False
    while node.vertex and node.link < 0:
        prefetch_walls(view.grid, node.at)
        node = ref(search.nodes.items[node.parent])
    corners.size, node = 0, ref(search.nodes.items[first])
    append_corner(corners, start, 0.0)
    while node.vertex and node.link < 0:
        vertex = node.vertex
        if vertex.kind == AT_CORNER:
            side, inwards = vertex.east * vertex.north * (1 - 2 * node.arm), Vec(-vertex.east, -vertex.north)
            append_corner_near(corners, view, own_centre(search.mesh, vertex), inwards, radius, side)
        node = ref(search.nodes.items[node.parent])
    append_corner(corners, end, 0.0)
    if not stretch(view, corners, radius, ref(answer.line), ref(answer.spare_corners)):
        return False
    for index in range(1, answer.line.size):
        append(Point, ref(answer.points), answer.line.items[index])
    return True


@kernel
def trace_answer(search: Ref[Search], answer: Ref[Answer], radius: float) -> None:
    """Write out the walks from the start to the destination, or none if there is no way."""
    points, nodes, start, first, crossed = ref(answer.points), search.nodes.items, search.start, search.best, 0
    points.size, answer.walks.size, answer.is_cheapest = 0, 0, True
    while first >= 0:
        last, end = first, search.goal
        while last > 0 and nodes[last].link < 0:
            last = nodes[last].parent
        if last > 0:
            link = ref(search.mesh.links.items[nodes[last].link])
            end = Endpoint(link.start, link.source, nodes[last].at)
        walk = Walk(points.size, crossed, False)
        append(Point, points, start.point)
        walk.is_taut = stretch_walk(search, answer, start.point, first, end.point, radius)
        append(Walk, ref(answer.walks), walk)
        if not walk.is_taut:
            add_distinct(points, start.nearest.point)
            if answer.walks.size == 1:
                lead_from_start(search, answer)
            while first != last:
                lead_to_parent(search, first, points)
                first = nodes[first].parent
            add_distinct(points, end.nearest.point)
            add_distinct(points, end.point)
        first = nodes[last].parent
        if last > 0:
            start, crossed = Endpoint(link.end, link.target, nodes[first].at), to_int(link.line.number)
