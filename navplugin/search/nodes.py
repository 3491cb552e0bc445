"""A search's state: the best way known to each vertex, and the frontier of those that wait to be settled."""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.native.dialect import NULL, List, Long, Ref, append, kernel, ref, refs_of, resize, struct
from navplugin.native.geometry import FAR, Point, Vec, clamp, norm
from navplugin.native.heap import Entry, heap_push
from navplugin.search.graph import (
    Address,
    Mesh,
    MeshLink,
    RegionPoint,
    Vertex,
    in_columns,
    key_of_chunk,
    region_at,
    vertex_at,
)
from navplugin.search.landmarks import LandmarkBounds, least_by_landmarks
from navplugin.search.portals import nearest_region
from navplugin.search.sight import HEAD_ON, Eye, open_eye

INSIDE: Final = 0.499  # columns: how far from a region's centres a search's end may be, which keeps it off the edge
LINK_EXTRA_CELLS: Final = 1.0  # added to every link, so that a walk beats an instant link that saves nothing


@struct
class SearchNode:
    """The best way known from the destination to a vertex. The first node is the destination's own."""

    distance: float
    rest: float  # the least that it can be from here to the start; negative until that is needed
    to_start: float  # in a straight line, FAR if the start is not in sight, or negative if that is not known
    at: Vec
    vertex: Ref[Vertex]
    chunk: int
    index: int
    arm: int  # by which the way arrives
    parent: int
    left_by: int  # the parent's arm
    link: int  # the link by which it arrives, or -1
    settled: bool


@struct
class Shortcut:
    """A link's end, and the least that it can take to get there from the start; less than a walk in a straight line."""

    at: Vec
    least: float


@struct
class Endpoint:
    """One end of a way."""

    point: Point
    nearest: RegionPoint
    at: Vec  # in columns, and within the nearest region


@struct
class Search:
    """One destination's distances, as far as they are known."""

    mesh: Ref[Mesh]
    speed: float  # turns the time that a door takes to open into a distance
    is_exhaustive: bool  # it has no start, and finds the distance to every vertex, for the landmarks
    goal: Endpoint
    start: Endpoint
    nodes: List[SearchNode]
    frontier: List[Entry]
    first_slot: List[int]  # by chunk: 1 + where its slots start, or 0 until it is reached
    slots: List[int]  # by vertex: its node, or 0
    eye: Eye
    goal_eye: Eye  # with landmarks, the destination's beams wait in the frontier too, numbered down from -1
    shortcuts: List[Shortcut]
    bounds: LandmarkBounds
    unseen: float  # `to_start` for a vertex that the look from the start did not meet
    may_be_cut_off: bool  # the mesh's components were not known when it was aimed
    best: int  # the node that leads to the start, or -1
    best_distance: float
    expanded: int
    effort: Long  # the work of settling nodes, since it was last aimed


@kernel
def endpoint_at(mesh: Ref[Mesh], p: Point, radius: float) -> Endpoint:
    """Join a point to the mesh. It has no region if nobody fits near it."""
    place = snapped(mesh.view, p, radius)
    nearest = nearest_region(mesh, place.point, radius) if place.found else RegionPoint(Address(-1, 0), place.point)
    at = in_columns(ref(mesh.view.grid.lattice), place.point)
    if nearest.address.chunk >= 0:
        columns = region_at(mesh, nearest.address).columns
        at.x = clamp(at.x, columns.left - INSIDE, columns.right + INSIDE)
        at.y = clamp(at.y, columns.bottom - INSIDE, columns.top + INSIDE)
    return Endpoint(place.point, nearest, at)


@kernel
def begin_search(search: Ref[Search], mesh: Ref[Mesh], goal: Endpoint, speed: float) -> None:
    """Start at a destination. The search is blank, or one whose memory is to be used again."""
    for number in range(1, search.nodes.size):
        search.first_slot.items[search.nodes.items[number].chunk] = 0
    resize(int, ref(search.first_slot), mesh.view.grid.count)
    search.mesh, search.speed, search.goal, search.unseen = mesh, speed, goal, FAR
    search.nodes.size, search.slots.size, search.frontier.size, search.best_distance = 0, 0, 0, FAR
    open_eye(ref(search.goal_eye), goal.at, False)
    search.goal_eye.is_piecemeal, search.goal_eye.most_beams = True, 0
    append(SearchNode, ref(search.nodes), SearchNode(0.0, 0.0, FAR, goal.at, NULL, -1, -1, 0, -1, 0, -1, False))


@kernel
def link_length(search: Ref[Search], link: Ref[MeshLink]) -> float:
    """Return the distance that could be walked in the time that a link takes. It is never nothing."""
    return link.line.duration * search.speed * search.mesh.view.grid.lattice.per_cell + LINK_EXTRA_CELLS


@kernel
def least_rest(search: Ref[Search], node: Ref[SearchNode]) -> float:
    """Return the least that the distance from a node's vertex to the start can be."""
    if search.is_exhaustive:
        return 0.0
    rest = norm(node.at.x - search.start.at.x, node.at.y - search.start.at.y)
    for shortcut in refs_of(search.shortcuts):
        rest = min(rest, norm(node.at.x - shortcut.at.x, node.at.y - shortcut.at.y) + shortcut.least)
    if search.bounds.landmarks.serial and node.vertex:
        return max(rest, least_by_landmarks(search.mesh, ref(search.bounds), node.chunk, node.index))
    return rest


@kernel
def node_for(search: Ref[Search], chunk: int, index: int, at: Vec) -> int:
    """Return a vertex's node, making it if there is none. That moves the nodes."""
    if search.first_slot.items[chunk] == 0:
        search.first_slot.items[chunk] = search.slots.size + 1
        resize(int, ref(search.slots), search.slots.size + search.mesh.pieces[chunk].joins.vertices.size)
    slot = search.first_slot.items[chunk] - 1 + index
    if search.slots.items[slot] == 0:
        vertex, search.slots.items[slot] = vertex_at(search.mesh, chunk, index), search.nodes.size
        node = SearchNode(FAR, -1.0, search.unseen, at, vertex, chunk, index, 0, -1, 0, -1, False)
        append(SearchNode, ref(search.nodes), node)
    return search.slots.items[slot]


@kernel
def node_of(search: Ref[Search], chunk: int, index: int) -> int:
    """Do the same where the vertex's position is not at hand."""
    return node_for(search, chunk, index, vertex_at(search.mesh, chunk, index).at)


@kernel
def wins_tie(search: Ref[Search], one: int, other: int) -> bool:
    """Say whether one node's vertex comes before another's."""
    a, b = ref(search.nodes.items[one]), ref(search.nodes.items[other])
    if a.chunk == b.chunk:
        return a.index < b.index
    return key_of_chunk(search.mesh, a.chunk) < key_of_chunk(search.mesh, b.chunk)


@kernel
def try_as_answer(search: Ref[Search], number: int) -> None:
    """Keep a node if it is known to be the best way to the start so far."""
    node = ref(search.nodes.items[number])
    if 0 <= node.to_start < FAR:
        total = node.distance + node.to_start
        if total < search.best_distance or (total == search.best_distance and wins_tie(search, number, search.best)):
            search.best, search.best_distance = number, total


@kernel
def enter_frontier(search: Ref[Search], number: int) -> None:
    """Try a node as the answer, and queue it if it could lead to a better."""
    node = ref(search.nodes.items[number])
    try_as_answer(search, number)
    if (not node.settled or node.to_start < 0) and node.arm != HEAD_ON:
        if node.rest < 0:
            node.rest = least_rest(search, node)
        if node.distance + node.rest <= search.best_distance:
            heap_push(ref(search.frontier), node.distance + node.rest, number)


@kernel
def offer(search: Ref[Search], parent: int, number: int, distance: float, arm: int, link: int) -> None:
    """Take a way to a node's vertex if it is the best so far."""
    node = ref(search.nodes.items[number])
    if distance > node.distance:
        return
    before, is_shorter = ref(search.nodes.items[parent]), distance < node.distance
    if is_shorter or (distance > before.distance and wins_tie(search, parent, node.parent)):
        node.settled = node.settled and not is_shorter and arm == node.arm
        node.distance, node.parent, node.left_by, node.arm, node.link = distance, parent, 1 - before.arm, arm, link
        enter_frontier(search, number)
