"""Walking distances from some points to everywhere near them: Dijkstra's search over the portals of a mesh."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import CHUNK_AREA, centre_of
from navplugin.native.dialect import Ref, append, fabs, kernel, ref
from navplugin.native.geometry import FAR, Point, clamp, round_down, span
from navplugin.native.heap import heap_pop
from navplugin.native.sizes import CHUNK
from navplugin.queries.flood_nodes import (
    LINKS_BACKWARD,
    LINKS_EITHER,
    LINKS_RETURNING,
    NO_FLOOD_NODE,
    Danger,
    DistanceFlood,
    FloodNode,
    add_flood_node,
    cheapest_way_to,
    chunk_nodes_of,
    climb,
    cost_at,
    danger_cost_at,
    door_penalty_between,
    is_near_threat,
    is_risky,
    last_settled,
    least_in,
    walked_to,
)
from navplugin.search.graph import (
    Address,
    Mesh,
    Portal,
    RegionPoint,
    in_columns,
    is_same_region,
    region_at,
    region_height,
)

STRAIGHT_CELLS: Final = 24.0  # the longest leg that straightening makes


@kernel
def column_point(mesh: Ref[Mesh], address: Address, column: int, row: int) -> Point:
    """Return the centre of one of a region's surfaces."""
    lattice = ref(mesh.view.grid.lattice)
    return Point(centre_of(lattice, column), centre_of(lattice, row), region_height(mesh, address, column, row))


@kernel
def stops_along(low: int, high: int, stride: int) -> int:
    """Return how many stops a run of columns needs, to have one at each end and none over a stride apart."""
    return (high - low + stride - 1) // stride + 1


@kernel
def stop_along(low: int, high: int, stride: int, number: int) -> int:
    """Return the column of one of those stops."""
    return low + (high - low) * number // max(stops_along(low, high, stride) - 1, 1)


@kernel
def step_through(flood: Ref[DistanceFlood], danger: Ref[Danger], index: int, portal: Ref[Portal], along: int) -> None:
    """Offer the way from a node through one step of a portal of its region."""
    mesh, source, home = flood.mesh, ref(flood.nodes.items[index]), flood.nodes.items[index].address
    column, row = portal.edge if portal.east else along, along if portal.east else portal.edge
    i, j = column + portal.east, row + portal.north
    surface = region_at(mesh, portal.to).layer * CHUNK_AREA + (j & (CHUNK - 1)) * CHUNK + (i & (CHUNK - 1))
    slots, p = chunk_nodes_of(flood, portal.to.chunk).by_surface, column_point(mesh, portal.to, i, j)
    known = flood.nodes.items[slots[surface] - 1].cost if slots[surface] else FAR
    flood.work += 1
    if source.cost + span(source.point, p) >= known:
        return
    if flood.door_penalty > 0 and (region_at(mesh, home).door >= 0 or region_at(mesh, portal.to).door >= 0):
        way = walked_to(flood, danger, index, column_point(mesh, home, column, row))
        penalty = max(
            door_penalty_between(flood, home, way.point, p), door_penalty_between(flood, portal.to, way.point, p)
        )
        way.cost, way.point = way.cost + climb(way.point, p) + penalty, p
    else:
        way = walked_to(flood, danger, index, p)
    if way.cost < known:
        if slots[surface]:
            flood.nodes.items[slots[surface] - 1].is_done = True
        way.address, slots[surface] = portal.to, flood.nodes.size + 1
        add_flood_node(flood, way)


@kernel
def cross_portals(flood: Ref[DistanceFlood], danger: Ref[Danger], index: int) -> None:
    """Offer the ways from a node into the regions round its own."""
    source = flood.nodes.items[index]
    joins, at = (
        flood.mesh.pieces[source.address.chunk].joins,
        in_columns(ref(flood.mesh.view.grid.lattice), source.point),
    )
    is_first = source.parent == NO_FLOOD_NODE or source.is_landing
    may_turn_back = is_first or (flood.is_escape and is_risky(danger, source.address))
    behind = Address(-1, 0) if may_turn_back else flood.nodes.items[source.parent].address
    for number in range(
        joins.first_portal[4 * source.address.region], joins.first_portal[4 * source.address.region + 4]
    ):
        portal = ref(joins.portals.items[number])
        if is_same_region(portal.to, behind) or (flood.is_escape and not is_near_threat(danger, portal.to)):
            continue
        for stop in range(stops_along(portal.low, portal.high, flood.stride)):
            step_through(flood, danger, index, portal, stop_along(portal.low, portal.high, flood.stride, stop))
        if is_first and not flood.is_escape:  # so near a seed, the stride would show as a detour
            nearest = clamp((at.y if portal.east else at.x) + 0.5, portal.low, portal.high)
            step_through(flood, danger, index, portal, round_down(nearest))


@kernel
def has_way_back(mesh: Ref[Mesh], number: int) -> bool:
    """Say whether a link leads both ways. Its two directions are then listed together."""
    other = number + (1 if mesh.links.items[number].line.number > 0 else -1)
    link = mesh.links.items[number].line.number
    return 0 <= other < mesh.links.size and mesh.links.items[other].line.number == -link


@kernel
def cross_link(flood: Ref[DistanceFlood], danger: Ref[Danger], index: int, near: RegionPoint, far: RegionPoint) -> None:
    """Offer the way from a node along a link, if that starts in its region."""
    is_covered = not flood.is_escape or is_near_threat(danger, far.address)
    if is_same_region(near.address, flood.nodes.items[index].address) and is_covered:
        entrance = walked_to(flood, danger, index, near.point)
        entrance.is_done = True
        way = entrance
        way.point, way.address, way.cost = far.point, far.address, entrance.cost + climb(near.point, far.point)
        way.parent, way.is_landing, way.is_done = flood.nodes.size, True, False
        if danger.flood:
            rise = danger_cost_at(danger, cost_at(danger.flood, far.address, far.point))
            rise -= danger_cost_at(danger, cost_at(danger.flood, near.address, near.point))
            risk = max(0.0, -rise if flood.is_escape else rise)
            way.risk, way.cost = way.risk + risk, way.cost + (risk if flood.is_escape else 0.0)
        append(FloodNode, ref(flood.nodes), entrance)
        add_flood_node(flood, way)


@kernel
def skip_bend(flood: Ref[DistanceFlood], node: Ref[FloodNode]) -> None:
    """Skip a node's parent if that is a bend in the open. Beside a slanting wall, regions are thin steps."""
    earlier = flood.nodes.items[node.parent].parent if node.parent != NO_FLOOD_NODE else NO_FLOOD_NODE
    if earlier != NO_FLOOD_NODE:
        source, cell = ref(flood.nodes.items[earlier]), flood.sight.grid.lattice.cell
        length = climb(source.point, node.point)
        is_worth_it = length < STRAIGHT_CELLS * cell and source.cost + length < node.cost - cell / 16
        if is_worth_it and sees(flood.sight, source.point, node.point, flood.mesh.radius):
            node.cost, node.parent = source.cost + length, earlier


@kernel
def settle_flood_node(flood: Ref[DistanceFlood], danger: Ref[Danger], index: int) -> None:
    """Flood on from a node, unless another of its region gets there as cheaply."""
    mesh, source = flood.mesh, ref(flood.nodes.items[index])
    if flood.sight:
        skip_bend(flood, source)
    rival = cheapest_way_to(flood, danger, source.address, source.point)
    if rival.cost <= source.cost + 1e-9 * fabs(source.cost):
        is_bypass = flood.is_escape and source.parent == NO_FLOOD_NODE and rival.risk > 0
        if not is_bypass:
            return
        source.cost, source.risk, source.parent = rival.cost, rival.risk, rival.parent  # a way round a threat
    source.sibling = last_settled(flood, source.address)
    source.least = min(source.cost, least_in(flood, source.address))
    if source.sibling == NO_FLOOD_NODE:
        append(Address, ref(flood.regions), source.address)
    chunk_nodes_of(flood, source.address.chunk).by_region[source.address.region] = index + 1
    cross_portals(flood, danger, index)
    for number in range(mesh.links.size):
        link = ref(mesh.links.items[number])
        if flood.links != LINKS_BACKWARD and (flood.links != LINKS_RETURNING or has_way_back(mesh, number)):
            cross_link(flood, danger, index, link.source, link.target)
        if flood.links == LINKS_BACKWARD or flood.links == LINKS_EITHER:
            cross_link(flood, danger, index, link.target, link.source)


@kernel
def flood_until(flood: Ref[DistanceFlood], danger: Ref[Danger], limit: float, most_work: float) -> None:
    """Flood on until every cost up to a limit is known, or so much work has been done in all."""
    while flood.frontier.size > 0 and flood.frontier.items[0].key <= limit and flood.work < most_work:
        index = heap_pop(ref(flood.frontier)).item
        if not flood.nodes.items[index].is_done:
            settle_flood_node(flood, danger, index)
    flood.horizon = min(limit, flood.frontier.items[0].key) if flood.frontier.size > 0 else limit
