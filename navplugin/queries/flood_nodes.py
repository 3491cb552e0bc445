"""The state of a flood, which is Dijkstra's search outwards: the nodes by which it has entered each region.

A region is convex, so the way to any point in it is a straight walk from one of its few nodes.
"""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.grid.raycast import door_crossing
from navplugin.grid.surfaces import CHUNK_AREA, chunk_at
from navplugin.grid.view import View
from navplugin.native.dialect import NULL, Array, List, Owned, Ref, allocate, append, kernel, ref, resize, sqrt, struct
from navplugin.native.geometry import FAR, Point, distance_to_leg, span
from navplugin.native.heap import Entry, heap_push
from navplugin.search.graph import Address, Mesh, RegionPoint, region_at
from navplugin.search.portals import nearest_region

NO_FLOOD_NODE: Final = -1
COARSE_STRIDE: Final = 8  # columns between nodes on a portal, for choosing a place;
FINE_STRIDE: Final = 3  # and for a distance that the game is told
LINKS_ONWARD: Final = 0  # which way a flood crosses links: as a walker from its seeds does,
LINKS_BACKWARD: Final = 1  # as a walker to them does,
LINKS_EITHER: Final = 2  # whichever way they lead,
LINKS_RETURNING: Final = 3  # or only if there is a way back
NEAR_SHARE: Final = 1.5  # of a danger's scale: how far from the threats ways of escape are worked out
DANGER_WEIGHT: Final = 1.5  # how much coming nearer to a threat counts against a way


@struct
class FloodNode:
    """A point that the flood has got to."""

    point: Point
    address: Address
    cost: float
    risk: float  # run on the way
    least: float  # the cost of the first to be settled in its region
    parent: int
    sibling: int  # the one that was settled before it in the same region
    is_landing: bool  # the way from its parent is a link
    is_done: bool


@struct
class ChunkNodes:
    """A chunk's nodes, each as 1 + its index, or 0."""

    by_surface: Owned[Array[int]]
    by_region: Owned[Array[int]]  # the last to be settled


@struct
class DistanceFlood:
    """The search's settings and state."""

    mesh: Ref[Mesh]
    stride: int
    links: int
    sight: Ref[View]  # in which ways are straightened across thin regions; NULL to leave them be
    door_penalty: float  # for passing a shut door
    is_escape: bool  # ways lead to the seeds, pay for their risk, and keep to regions near a threat
    nodes: List[FloodNode]
    frontier: List[Entry]
    by_chunk: List[ChunkNodes]
    regions: List[Address]  # as they were reached
    horizon: float  # every cost below this is known
    work: int  # nodes offered


@struct
class Danger:
    """Threats to keep away from."""

    flood: Ref[DistanceFlood]  # from them; NULL for none
    scale: float  # beyond this distance they are no risk,
    touch: float  # and at this they have caught the walker


@kernel
def begin_distance_flood(flood: Ref[DistanceFlood], mesh: Ref[Mesh], stride: int, links: int) -> None:
    """Set up a blank flood."""
    flood.mesh, flood.stride, flood.links = mesh, stride, links
    resize(ChunkNodes, ref(flood.by_chunk), mesh.view.grid.count)


@kernel
def chunk_nodes_of(flood: Ref[DistanceFlood], chunk: int) -> Ref[ChunkNodes]:
    """Return a chunk's tables, which are made when they are first needed."""
    tables = ref(flood.by_chunk.items[chunk])
    if not tables.by_surface:
        tables.by_surface = allocate(int, chunk_at(flood.mesh.view.grid, chunk).layers * CHUNK_AREA)
        tables.by_region = allocate(int, flood.mesh.pieces[chunk].patch.regions.size)
    return tables


@kernel
def last_settled(flood: Ref[DistanceFlood], address: Address) -> int:
    """Return the head of the list of a region's settled nodes."""
    if address.chunk < 0 or not flood.by_chunk.items[address.chunk].by_region:
        return NO_FLOOD_NODE
    return flood.by_chunk.items[address.chunk].by_region[address.region] - 1


@kernel
def least_in(flood: Ref[DistanceFlood], address: Address) -> float:
    """Return the least cost in a region, or FAR."""
    index = last_settled(flood, address)
    return flood.nodes.items[index].least if index != NO_FLOOD_NODE else FAR


@kernel
def is_near_threat(danger: Ref[Danger], address: Address) -> bool:
    """Say whether a region is one that ways of escape lead through."""
    return least_in(danger.flood, address) <= NEAR_SHARE * danger.scale


@kernel
def is_risky(danger: Ref[Danger], address: Address) -> bool:
    """Say whether any walk in a region can have a risk."""
    return least_in(danger.flood, address) < danger.scale + danger.touch if danger.flood else False


@kernel
def locate(mesh: Ref[Mesh], p: Point, radius: float) -> RegionPoint:
    """Return where a point given by the game puts an agent, and that place's region."""
    place = snapped(mesh.view, p, radius)
    return RegionPoint(
        nearest_region(mesh, place.point, radius).address if place.found else Address(-1, 0), place.point
    )


@kernel
def add_flood_node(flood: Ref[DistanceFlood], node: FloodNode) -> None:
    """Put a new node on the frontier."""
    heap_push(ref(flood.frontier), node.cost, flood.nodes.size)
    append(FloodNode, ref(flood.nodes), node)


@kernel
def seed_flood(flood: Ref[DistanceFlood], at: RegionPoint, cost: float) -> None:
    """Have the flood start from a point, if that is in a region."""
    if at.address.chunk >= 0:
        add_flood_node(
            flood, FloodNode(at.point, at.address, cost, 0.0, FAR, NO_FLOOD_NODE, NO_FLOOD_NODE, False, False)
        )


@kernel
def climb(a: Point, b: Point) -> float:
    """Return the distance between two points, with the rise."""
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y) + (b.z - a.z) * (b.z - a.z))


@kernel
def danger_cost_at(danger: Ref[Danger], distance: float) -> float:
    """Return what it costs to have come within a walking distance of a threat."""
    gap = max(distance - danger.touch, danger.touch / 8)
    return DANGER_WEIGHT * danger.scale * max(0.0, danger.scale / gap - 1)


@kernel
def risk_of(danger: Ref[Danger], address: Address, start: Point, end: Point) -> float:
    """Return how much nearer to a threat a walk across a region comes than it starts, as a cost."""
    at_start, nearest = FAR, FAR
    index = last_settled(danger.flood, address) if is_risky(danger, address) else NO_FLOOD_NODE
    while index != NO_FLOOD_NODE:
        source = ref(danger.flood.nodes.items[index])
        if source.cost < danger.scale + danger.touch:
            at_start = min(at_start, source.cost + span(source.point, start))
            nearest = min(nearest, source.cost + distance_to_leg(start, end, source.point))
        index = source.sibling
    return danger_cost_at(danger, nearest) - danger_cost_at(danger, at_start) if nearest < at_start else 0.0


@kernel
def door_penalty_between(flood: Ref[DistanceFlood], address: Address, start: Point, end: Point) -> float:
    """Return the penalty for a step in a region, or into it, if that passes the region's door."""
    door = region_at(flood.mesh, address).door if flood.door_penalty > 0 else -1
    return flood.door_penalty if door >= 0 and door_crossing(flood.mesh.view, door, start, end) < FAR else 0.0


@kernel
def walked_to(flood: Ref[DistanceFlood], danger: Ref[Danger], index: int, p: Point) -> FloodNode:
    """Return the node that a straight walk across its region makes of another."""
    source = ref(flood.nodes.items[index])
    length = climb(source.point, p)
    if flood.is_escape:
        risk = risk_of(danger, source.address, p, source.point)
        cost = length * region_at(flood.mesh, source.address).cost + risk
    else:
        risk = risk_of(danger, source.address, source.point, p)
        cost = length + door_penalty_between(flood, source.address, source.point, p)
    return FloodNode(p, source.address, source.cost + cost, source.risk + risk, FAR, index, NO_FLOOD_NODE, False, False)


@kernel
def cheapest_way_to(flood: Ref[DistanceFlood], danger: Ref[Danger], address: Address, p: Point) -> FloodNode:
    """Return the cheapest way to a point of a region. Its cost is FAR if the flood has not got there."""
    best, index = (
        FloodNode(p, address, FAR, 0.0, FAR, NO_FLOOD_NODE, NO_FLOOD_NODE, False, False),
        last_settled(flood, address),
    )
    while index != NO_FLOOD_NODE:
        source = ref(flood.nodes.items[index])
        if source.cost + span(source.point, p) < best.cost:
            way = walked_to(flood, danger, index, p)
            best = way if way.cost < best.cost else best
        index = source.sibling
    return best


@kernel
def cost_at(flood: Ref[DistanceFlood], address: Address, p: Point) -> float:
    """Return the cost at a point of a region, in a flood that avoids no threat; or FAR."""
    no_danger = Danger(NULL, 0.0, 0.0)
    return cheapest_way_to(flood, ref(no_danger), address, p).cost
