"""Walking distances from some points to everywhere near them: Dijkstra's search over the portals of a mesh."""

from typing import Final

from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import CHUNK_AREA, centre_of
from navplugin.native.dialect import Ref, append, fabs, kernel, ref
from navplugin.native.geometry import FAR, Point, clamp, round_down, span
from navplugin.native.heap import heap_pop
from navplugin.native.sizes import CHUNK
from navplugin.queries.footholds import (
    LINKS_BACKWARD,
    LINKS_EITHER,
    LINKS_RETURNING,
    NO_FOOTHOLD,
    Dread,
    Foothold,
    Spread,
    add_foothold,
    climb,
    cost_at,
    fear_at,
    foothold_at,
    is_near_threat,
    is_risky,
    last_foothold,
    least_in,
    ledger_of,
    toll_between,
    walked_to,
)
from navplugin.search.graph import Address, Mesh, Mooring, Portal, in_columns, is_same_region, region_at, region_height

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
def step_through(spread: Ref[Spread], dread: Ref[Dread], index: int, portal: Ref[Portal], along: int) -> None:
    """Offer the way from a foothold through one step of a portal of its region."""
    mesh, source, home = spread.mesh, ref(spread.footholds.items[index]), spread.footholds.items[index].address
    column, row = portal.edge if portal.east else along, along if portal.east else portal.edge
    i, j = column + portal.east, row + portal.north
    surface = region_at(mesh, portal.to).layer * CHUNK_AREA + (j & (CHUNK - 1)) * CHUNK + (i & (CHUNK - 1))
    slots, p = ledger_of(spread, portal.to.chunk).by_surface, column_point(mesh, portal.to, i, j)
    known = spread.footholds.items[slots[surface] - 1].cost if slots[surface] else FAR
    spread.work += 1
    if source.cost + span(source.point, p) >= known:
        return
    if spread.door_toll > 0 and (region_at(mesh, home).door >= 0 or region_at(mesh, portal.to).door >= 0):
        way = walked_to(spread, dread, index, column_point(mesh, home, column, row))
        toll = max(toll_between(spread, home, way.point, p), toll_between(spread, portal.to, way.point, p))
        way.cost, way.point = way.cost + climb(way.point, p) + toll, p
    else:
        way = walked_to(spread, dread, index, p)
    if way.cost < known:
        if slots[surface]:
            spread.footholds.items[slots[surface] - 1].is_done = True
        way.address, slots[surface] = portal.to, spread.footholds.size + 1
        add_foothold(spread, way)


@kernel
def cross_portals(spread: Ref[Spread], dread: Ref[Dread], index: int) -> None:
    """Offer the ways from a foothold into the regions round its own."""
    source = spread.footholds.items[index]
    joins, at = (
        spread.mesh.pieces[source.address.chunk].joins,
        in_columns(ref(spread.mesh.view.grid.lattice), source.point),
    )
    is_first = source.parent == NO_FOOTHOLD or source.is_landing
    may_turn_back = is_first or (spread.is_escape and is_risky(dread, source.address))
    behind = Address(-1, 0) if may_turn_back else spread.footholds.items[source.parent].address
    for number in range(
        joins.first_portal[4 * source.address.region], joins.first_portal[4 * source.address.region + 4]
    ):
        portal = ref(joins.portals.items[number])
        if is_same_region(portal.to, behind) or (spread.is_escape and not is_near_threat(dread, portal.to)):
            continue
        for stop in range(stops_along(portal.low, portal.high, spread.stride)):
            step_through(spread, dread, index, portal, stop_along(portal.low, portal.high, spread.stride, stop))
        if is_first and not spread.is_escape:  # so near a seed, the stride would show as a detour
            nearest = clamp((at.y if portal.east else at.x) + 0.5, portal.low, portal.high)
            step_through(spread, dread, index, portal, round_down(nearest))


@kernel
def has_way_back(mesh: Ref[Mesh], number: int) -> bool:
    """Say whether a hop's link leads both ways. Its two hops are then listed together."""
    other = number + (1 if mesh.hops.items[number].link.number > 0 else -1)
    link = mesh.hops.items[number].link.number
    return 0 <= other < mesh.hops.size and mesh.hops.items[other].link.number == -link


@kernel
def ride_link(spread: Ref[Spread], dread: Ref[Dread], index: int, near: Mooring, far: Mooring) -> None:
    """Offer the way from a foothold along a link, if that starts in its region."""
    is_covered = not spread.is_escape or is_near_threat(dread, far.address)
    if is_same_region(near.address, spread.footholds.items[index].address) and is_covered:
        mouth = walked_to(spread, dread, index, near.point)
        mouth.is_done = True
        way = mouth
        way.point, way.address, way.cost = far.point, far.address, mouth.cost + climb(near.point, far.point)
        way.parent, way.is_landing, way.is_done = spread.footholds.size, True, False
        if dread.spread:
            rise = fear_at(dread, cost_at(dread.spread, far.address, far.point))
            rise -= fear_at(dread, cost_at(dread.spread, near.address, near.point))
            risk = max(0.0, -rise if spread.is_escape else rise)
            way.risk, way.cost = way.risk + risk, way.cost + (risk if spread.is_escape else 0.0)
        append(Foothold, ref(spread.footholds), mouth)
        add_foothold(spread, way)


@kernel
def skip_bend(spread: Ref[Spread], foothold: Ref[Foothold]) -> None:
    """Skip a foothold's parent if that is a bend in the open. Beside a slanting wall, regions are thin steps."""
    earlier = spread.footholds.items[foothold.parent].parent if foothold.parent != NO_FOOTHOLD else NO_FOOTHOLD
    if earlier != NO_FOOTHOLD:
        source, cell = ref(spread.footholds.items[earlier]), spread.sight.grid.lattice.cell
        length = climb(source.point, foothold.point)
        is_worth_it = length < STRAIGHT_CELLS * cell and source.cost + length < foothold.cost - cell / 16
        if is_worth_it and sees(spread.sight, source.point, foothold.point, spread.mesh.radius):
            foothold.cost, foothold.parent = source.cost + length, earlier


@kernel
def settle_foothold(spread: Ref[Spread], dread: Ref[Dread], index: int) -> None:
    """Spread on from a foothold, unless another of its region gets there as cheaply."""
    mesh, source = spread.mesh, ref(spread.footholds.items[index])
    if spread.sight:
        skip_bend(spread, source)
    rival = foothold_at(spread, dread, source.address, source.point)
    if rival.cost <= source.cost + 1e-9 * fabs(source.cost):
        is_bypass = spread.is_escape and source.parent == NO_FOOTHOLD and rival.risk > 0
        if not is_bypass:
            return
        source.cost, source.risk, source.parent = rival.cost, rival.risk, rival.parent  # a way round a threat
    source.sibling = last_foothold(spread, source.address)
    source.least = min(source.cost, least_in(spread, source.address))
    if source.sibling == NO_FOOTHOLD:
        append(Address, ref(spread.regions), source.address)
    ledger_of(spread, source.address.chunk).by_region[source.address.region] = index + 1
    cross_portals(spread, dread, index)
    for number in range(mesh.hops.size):
        hop = ref(mesh.hops.items[number])
        if spread.links != LINKS_BACKWARD and (spread.links != LINKS_RETURNING or has_way_back(mesh, number)):
            ride_link(spread, dread, index, hop.boarding, hop.landing)
        if spread.links == LINKS_BACKWARD or spread.links == LINKS_EITHER:
            ride_link(spread, dread, index, hop.landing, hop.boarding)


@kernel
def spread_until(spread: Ref[Spread], dread: Ref[Dread], limit: float, most_work: float) -> None:
    """Spread on until every cost up to a limit is known, or so much work has been done in all."""
    while spread.frontier.size > 0 and spread.frontier.items[0].key <= limit and spread.work < most_work:
        index = heap_pop(ref(spread.frontier)).item
        if not spread.footholds.items[index].is_done:
            settle_foothold(spread, dread, index)
    spread.horizon = min(limit, spread.frontier.items[0].key) if spread.frontier.size > 0 else limit
