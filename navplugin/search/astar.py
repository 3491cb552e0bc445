"""A* from the destination back to the agent, over the visibility graph, in slices.

Every vertex that it settles keeps its distance to the destination, so the search can be aimed at another agent and
carry on from where it stopped. It is exact, and breaks ties by the vertices' numbers. So estimates, and whatever was
asked before, change only how long it takes, and never its answer.
"""

from typing import Final

from navplugin.native.dialect import Array, Ref, address_of, kernel, prefetch, ref, sizeof
from navplugin.native.geometry import Vec, scaled
from navplugin.native.heap import heap_pop
from navplugin.search.components import connects
from navplugin.search.ends import leave_goal, look_from_start, shine_from_goal
from navplugin.search.graph import (
    AT_BORDER,
    AT_CORNER,
    AT_LINK_END,
    Sight,
    VisibilityCache,
    is_same_region,
    region_at,
    vertex_at,
)
from navplugin.search.landmarks import prefetch_distances
from navplugin.search.nodes import Search, link_length, node_for, node_of, offer
from navplugin.search.sight import GRAIN, HEAD_ON, WORK_BEAMS, grained
from navplugin.search.vertices import find_vertex, nearest_column
from navplugin.search.visibility_cache import trim_cache, visible_from

SLACK_TURN: Final = 1e-9  # square columns: a turn away from a corner by less than this is rounding
COMPONENT_WORK: Final = 2  # for each chunk: the effort after which numbering the components is likely to pay
WORK_SIGHTS: Final = 16  # trying this many sights is one unit of a budget
FIRST_SIGHTS: Final = 6  # most ways can use no more
OVER: Final = 1  # in place of an arm, where there is no corner: the way came over a border or by a link


@kernel
def offer_bends(search: Ref[Search], number: int, came: Vec, sights: Array[Sight], count: int) -> int:
    """Offer a node's way along sights, up to the first that turns away from its corner, and return how many."""
    at, distance = search.nodes.items[number].at, search.nodes.items[number].distance
    bends: int = 0
    while bends < count and came.x * sights[bends].dy - came.y * sights[bends].dx >= -SLACK_TURN:
        vertex = vertex_at(search.mesh, sights[bends].chunk, sights[bends].index)
        prefetch(address_of(vertex), 1)  # a search mostly waits for memory, which serves many requests at once
        prefetch(address_of(ref(vertex.caches[sights[bends].arm == 0])), sizeof(VisibilityCache))
        prefetch_distances(search.mesh, ref(sights[bends]))
        bends += 1
    for each in range(bends):
        sight = ref(sights[each])
        seen = node_for(search, sight.chunk, sight.index, Vec(at.x + sight.dx, at.y + sight.dy))
        offer(search, number, seen, distance + sight.length, sight.arm, -1)
    return bends


@kernel
def walk_on(search: Ref[Search], number: int) -> int:
    """Offer a node's way to the vertices in sight, and return how many. At a corner it must bend round that."""
    node = search.nodes.items[number]
    vertex, arm, course, turn = node.vertex, 0, Vec(0.0, 0.0), 0
    if vertex.kind == AT_CORNER:
        before, turn = search.nodes.items[node.parent].at, vertex.east * vertex.north * (2 * node.arm - 1)
        arm, course = 1 - node.arm, Vec(node.at.x - before.x, node.at.y - before.y)
    came = scaled(course, turn)
    cache = visible_from(search.mesh, ref(search.eye), vertex, arm, course, search.is_exhaustive)
    count = offer_bends(search, number, came, cache.sights, cache.onward)
    if search.is_exhaustive:
        count += offer_bends(search, number, came, cache.sights + cache.onward, cache.count - cache.onward)
    trim_cache(ref(search.eye), cache)
    return count


@kernel
def cross_border(search: Ref[Search], number: int) -> None:
    """Offer a node's way to the vertex on the other side of its border."""
    mesh, vertex = search.mesh, search.nodes.items[number].vertex
    there, length = vertex.arms[0], GRAIN
    door, twin = region_at(mesh, there).door, find_vertex(mesh, there, vertex.at, -vertex.east, -vertex.north)
    if door >= 0 and door != region_at(mesh, vertex.home).door:
        length = grained(mesh.view.doors[door].open_time * search.speed * mesh.view.grid.lattice.per_cell)
    if twin >= 0:
        distance = search.nodes.items[number].distance + length
        offer(search, number, node_of(search, there.chunk, twin), distance, OVER, -1)


@kernel
def offer_links(search: Ref[Search], number: int) -> None:
    """Offer a node's way to the start of each link that ends at its vertex."""
    mesh, vertex = search.mesh, search.nodes.items[number].vertex
    for each in range(mesh.links.size):
        link = ref(mesh.links.items[each])
        if is_same_region(link.target.address, vertex.home):
            at, there = nearest_column(mesh, link.target), link.source.address
            if at.x == vertex.at.x and at.y == vertex.at.y:
                link_end = find_vertex(mesh, there, nearest_column(mesh, link.source), 0, 0)
                distance = search.nodes.items[number].distance + grained(link_length(search, link))
                offer(search, number, node_of(search, there.chunk, link_end), distance, OVER, each)


@kernel
def expand(search: Ref[Search], number: int) -> int:
    """Offer a node's way to wherever it can go next, and return the work that this took."""
    vertex, arm = search.nodes.items[number].vertex, search.nodes.items[number].arm
    beams, sights = search.eye.work, 0
    if not vertex:
        leave_goal(search)
    elif vertex.kind == AT_CORNER or arm == OVER:
        sights = walk_on(search, number)
    elif vertex.kind == AT_BORDER:
        cross_border(search, number)
    if vertex and vertex.kind == AT_LINK_END:
        offer_links(search, number)
    return 1 + (search.eye.work - beams) // WORK_BEAMS + sights // WORK_SIGHTS


@kernel
def is_answered(search: Ref[Search]) -> bool:
    """Say whether the search has found the best way to its start, or that there is none."""
    return search.frontier.size == 0 or search.frontier.items[0].key > search.best_distance


@kernel
def prefetch_next(search: Ref[Search]) -> None:
    """Ask memory for the first sights of the node that is next in the frontier."""
    if search.frontier.size > 0 and search.frontier.items[0].item > 0:
        node = ref(search.nodes.items[search.frontier.items[0].item])
        prefetch(address_of(node.vertex.caches[node.arm == 0].sights), FIRST_SIGHTS * sizeof(Sight))


@kernel
def advance_search(search: Ref[Search], budget: int) -> int:
    """Settle nodes until the search is answered or the budget is spent, and return what is left of it."""
    mesh = search.mesh
    while budget > 0 and not is_answered(search):
        entry = heap_pop(ref(search.frontier))
        number = entry.item
        if number < 0:
            budget -= shine_from_goal(search, -1 - number, entry.key)
            continue
        node = ref(search.nodes.items[number])
        prefetch_next(search)
        if node.to_start < 0:
            budget -= look_from_start(search, number)
        if not node.settled and node.arm != HEAD_ON:
            node.settled = True
            search.expanded += 1
            work = expand(search, number)
            budget -= work
            search.effort += work
            if search.may_be_cut_off and search.effort + mesh.wasted > COMPONENT_WORK * mesh.view.grid.count:
                search.may_be_cut_off = False
                if not connects(mesh, search.start.nearest.address, search.goal.nearest.address):
                    search.frontier.size = 0
    return budget
