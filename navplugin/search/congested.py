"""A* from region to region, for the way that is quickest in the traffic that is foreseen.

Each region is entered at one point, so the way is only nearly the best. It is for comparing with a route in hand.
"""

from typing import Final

from navplugin.native.dialect import (
    Array,
    List,
    Owned,
    Ref,
    allocate,
    append,
    blank,
    fabs,
    kernel,
    nogil,
    ref,
    release,
    resize,
    store,
    struct,
    to_int,
)
from navplugin.native.geometry import TINY, Point, Vec, clamp, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.polyline import Polyline, add_distinct
from navplugin.search.answers import Answer, Walk
from navplugin.search.assessor import Reply
from navplugin.search.flows import FlowMap, Flows, delay_between, flow_at
from navplugin.search.graph import Address, Mesh, in_columns, is_same_region, point_in, region_at
from navplugin.search.mesh import RegionMesh
from navplugin.search.nodes import Endpoint, endpoint_at

MOST_ENTERED: Final = 20000  # regions, after which it gives up


@struct
class Entered:
    """The best way known into a region."""

    address: Address
    point: Point
    cost: float
    parent: int
    left_at: Point  # where the way left the parent's region,
    link: int  # and by which of the mesh's links; or -1
    settled: bool


@struct
class CongestedSearch:
    """One agent's search."""

    mesh: Ref[Mesh]
    flows: Ref[Flows]
    team: int
    speed: float
    goal: Endpoint
    first_slot: Owned[Array[int]]  # by chunk: 1 + where its regions start in `entered`, or 0 until it is reached
    entered: List[Entered]
    frontier: List[Entry]


@kernel
def enter_region(search: Ref[CongestedSearch], way: Entered) -> None:
    """Take a way into a region, if it is the best so far."""
    chunk = way.address.chunk
    if search.first_slot[chunk] == 0:
        search.first_slot[chunk] = search.entered.size + 1
        resize(Entered, ref(search.entered), search.entered.size + search.mesh.pieces[chunk].patch.regions.size)
    slot = search.first_slot[chunk] - 1 + way.address.region
    known = ref(search.entered.items[slot])
    if not known.settled and (known.cost == 0 or way.cost < known.cost):
        store(known, way)
        rest = span(way.point, search.goal.point) if search.mesh.links.size == 0 else 0.0
        heap_push(ref(search.frontier), way.cost + rest, slot)


@kernel
def cost_across(search: Ref[CongestedSearch], way: Ref[Entered], end: Point) -> float:
    """Return the cost of a way that goes on to a point."""
    length = span(way.point, end) * region_at(search.mesh, way.address).cost
    return way.cost + length + delay_between(search.flows, search.team, way.point, end)


@kernel
def leave_region(search: Ref[CongestedSearch], slot: int) -> None:
    """Carry a way on through each of its region's portals, and over each of its links."""
    mesh, way = search.mesh, search.entered.items[slot]
    joins, at = mesh.pieces[way.address.chunk].joins, in_columns(ref(mesh.view.grid.lattice), way.point)
    for index in range(joins.first_portal[4 * way.address.region], joins.first_portal[4 * way.address.region + 4]):
        portal = ref(joins.portals.items[index])
        first = search.first_slot[portal.to.chunk]
        if first and search.entered.items[first - 1 + portal.to.region].settled:
            continue
        if portal.east:
            slope = clamp((search.goal.at.y - at.y) / (fabs(search.goal.at.x - at.x) + 1), -1.0, 1.0)
            across = Vec(portal.ends[0].x, clamp(at.y + slope * fabs(portal.edge - at.x), portal.low, portal.high))
        else:
            slope = clamp((search.goal.at.x - at.x) / (fabs(search.goal.at.y - at.y) + 1), -1.0, 1.0)
            across = Vec(clamp(at.x + slope * fabs(portal.edge - at.y), portal.low, portal.high), portal.ends[0].y)
        point, door = point_in(mesh, portal.to, across), region_at(mesh, portal.to).door
        cost = cost_across(search, ref(way), point)
        if door >= 0 and door != region_at(mesh, way.address).door:
            cost += mesh.view.doors[door].open_time * search.speed
        enter_region(search, Entered(portal.to, point, cost, slot, point_in(mesh, way.address, across), -1, False))
    for index in range(mesh.links.size):
        link = ref(mesh.links.items[index])
        if is_same_region(link.source.address, way.address):
            seconds = link.line.duration + flow_at(search.flows, search.team, link.start, False).wait
            cost = cost_across(search, ref(way), link.source.point) + seconds * search.speed
            enter_region(
                search, Entered(link.target.address, link.target.point, cost, slot, link.source.point, index, False)
            )


@kernel
def trace_regions(search: Ref[CongestedSearch], slot: int, start: Point, answer: Ref[Answer]) -> None:
    """Write out the way from the start into a region."""
    ways, points = search.entered.items, ref(answer.points)
    following = -1
    while slot >= 0:  # turn the parents round
        parent, ways[slot].parent, following = ways[slot].parent, following, slot
        slot = parent
    append(Walk, ref(answer.walks), Walk(0, 0, False))
    append(Point, points, start)
    while following >= 0:
        way = ways[following]
        add_distinct(points, way.left_at)
        if way.link >= 0:
            link = ref(search.mesh.links.items[way.link])
            add_distinct(points, link.start)
            append(Walk, ref(answer.walks), Walk(points.size, to_int(link.line.number), False))
            append(Point, points, link.end)
        add_distinct(points, way.point)
        following = way.parent


@kernel
def search_congested(search: Ref[CongestedSearch], start: Endpoint, answer: Ref[Answer]) -> int:
    """Write out the way from a start to the goal, if one is found, and return how many regions were settled."""
    count: int = 0
    if min(start.nearest.address.chunk, search.goal.nearest.address.chunk) >= 0 and search.flows.first.size > 0:
        enter_region(search, Entered(start.nearest.address, start.nearest.point, TINY, -1, start.point, -1, False))
    while search.frontier.size > 0 and count < MOST_ENTERED:
        slot = heap_pop(ref(search.frontier)).item
        way = ref(search.entered.items[slot])
        if is_same_region(way.address, search.goal.nearest.address):
            trace_regions(search, slot, start.point, answer)
            add_distinct(ref(answer.points), search.goal.nearest.point)
            add_distinct(ref(answer.points), search.goal.point)
            break
        if not way.settled:
            way.settled, count = True, count + 1
            leave_region(search, slot)
    return count


def find_in_traffic(
    mesh: RegionMesh,
    flows: FlowMap,
    team: int,
    ends: tuple[tuple[float, float, float], tuple[float, float, float]],
    radius: float,
    speed: float,
) -> tuple[list[tuple[int, Polyline]], int]:
    """Return the walks from one end to the other, as `Reply.walks` does, and the work that finding them took."""
    search, reply = blank(CongestedSearch), Reply()
    start = endpoint_at(ref(mesh.data), Point(*ends[0]), radius)
    search.goal = endpoint_at(ref(mesh.data), Point(*ends[1]), radius)
    search.mesh, search.flows, search.team, search.speed = ref(mesh.data), ref(flows.data), team, speed
    search.first_slot = allocate(int, mesh.data.view.grid.count)
    with nogil:
        work = search_congested(ref(search), start, ref(reply.data))
    release(CongestedSearch, ref(search))
    return reply.walks(), work
