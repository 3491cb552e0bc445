"""Walking distances from some points to everywhere near them: Dijkstra's search over the portals of a mesh.

A region is convex, so the cost anywhere in it follows from the few footholds by which it is entered.
"""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.grid.raycast import door_crossing, sees
from navplugin.grid.surfaces import CHUNK_AREA, centre_of
from navplugin.grid.view import View
from navplugin.native.dialect import NULL, Array, List, Ref, allocate, append, fabs, free, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, Point, clamp, distance_to_leg, round_down, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.sizes import CHUNK
from navplugin.search.graph import Address, Mesh, Mooring, Portal, in_columns, is_same_region, region_at, region_height
from navplugin.search.portals import moor

NO_FOOTHOLD: Final = -1
COARSE_STRIDE: Final = 8  # columns between footholds on a portal, for choosing a place;
FINE_STRIDE: Final = 3  # and for a distance that the game is told
LINKS_ONWARD: Final = 0  # which way a spread crosses links: as a walker from its seeds does,
LINKS_BACKWARD: Final = 1  # as a walker to them does,
LINKS_EITHER: Final = 2  # whichever way they lead,
LINKS_RETURNING: Final = 3  # or only if there is a way back
STRAIGHT_CELLS: Final = 24.0  # the longest leg that straightening makes
NEAR_SHARE: Final = 1.5  # of a dread's scale: how far from the threats ways of escape are worked out
DREAD: Final = 1.5  # how much coming nearer to a threat counts against a way


@struct
class Foothold:
    """A point that the spread has got to."""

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
class Ledger:
    """A chunk's footholds, each as 1 + its index, or 0."""

    by_surface: Array[int]
    by_region: Array[int]  # the last to be settled


@struct
class Spread:
    """The search's settings and state."""

    mesh: Ref[Mesh]
    stride: int
    links: int
    sight: Ref[View]  # in which ways are straightened across thin regions; NULL to leave them be
    door_toll: float  # for passing a shut door
    is_escape: bool  # ways lead to the seeds, pay for their risk, and keep to regions near a threat
    footholds: List[Foothold]
    frontier: List[Entry]
    ledgers: Array[Ledger]  # by chunk
    chunk_count: int
    regions: List[Address]  # as they were reached
    horizon: float  # every cost below this is known
    work: int  # footholds offered


@struct
class Dread:
    """Threats to keep away from."""

    spread: Ref[Spread]  # from them; NULL for none
    scale: float  # beyond this distance they are no risk,
    touch: float  # and at this they have caught the walker


@kernel
def begin_spread(spread: Ref[Spread], mesh: Ref[Mesh], stride: int, links: int) -> None:
    """Set up a blank spread."""
    spread.mesh, spread.stride, spread.links, spread.chunk_count = mesh, stride, links, mesh.view.grid.count
    spread.ledgers = allocate(Ledger, spread.chunk_count + 1)


@kernel
def end_spread(spread: Ref[Spread]) -> None:
    """Free a spread's memory."""
    for chunk in range(spread.chunk_count):
        if spread.ledgers[chunk].by_surface:
            free(spread.ledgers[chunk].by_surface)
            free(spread.ledgers[chunk].by_region)
    free(spread.ledgers)
    free(spread.footholds.items)
    free(spread.frontier.items)
    free(spread.regions.items)


@kernel
def ledger_of(spread: Ref[Spread], chunk: int) -> Ref[Ledger]:
    """Return a chunk's ledger, which is made when it is first needed."""
    ledger = ref(spread.ledgers[chunk])
    if not ledger.by_surface:
        ledger.by_surface = allocate(int, spread.mesh.view.grid.chunks[chunk].layers * CHUNK_AREA)
        ledger.by_region = allocate(int, spread.mesh.pieces[chunk].patch.regions.size)
    return ledger


@kernel
def last_foothold(spread: Ref[Spread], address: Address) -> int:
    """Return the head of the list of a region's settled footholds."""
    if address.chunk < 0 or not spread.ledgers[address.chunk].by_region:
        return NO_FOOTHOLD
    return spread.ledgers[address.chunk].by_region[address.region] - 1


@kernel
def least_in(spread: Ref[Spread], address: Address) -> float:
    """Return the least cost in a region, or FAR."""
    index = last_foothold(spread, address)
    return spread.footholds.items[index].least if index != NO_FOOTHOLD else FAR


@kernel
def is_near_threat(dread: Ref[Dread], address: Address) -> bool:
    """Say whether a region is one that ways of escape lead through."""
    return least_in(dread.spread, address) <= NEAR_SHARE * dread.scale


@kernel
def is_risky(dread: Ref[Dread], address: Address) -> bool:
    """Say whether any walk in a region can have a risk."""
    return least_in(dread.spread, address) < dread.scale + dread.touch if dread.spread else False


@kernel
def berth_of(mesh: Ref[Mesh], p: Point, radius: float) -> Mooring:
    """Return where a point given by the game puts an agent, and that place's region."""
    place = snapped(mesh.view, p, radius)
    return Mooring(moor(mesh, place.point, radius).address if place.found else Address(-1, 0), place.point)


@kernel
def add_foothold(spread: Ref[Spread], foothold: Foothold) -> None:
    """Put a new foothold on the frontier."""
    heap_push(ref(spread.frontier), foothold.cost, spread.footholds.size)
    append(Foothold, ref(spread.footholds), foothold)


@kernel
def seed_spread(spread: Ref[Spread], at: Mooring, cost: float) -> None:
    """Have the spread start from a point, if that is in a region."""
    if at.address.chunk >= 0:
        add_foothold(spread, Foothold(at.point, at.address, cost, 0.0, FAR, NO_FOOTHOLD, NO_FOOTHOLD, False, False))


@kernel
def climb(a: Point, b: Point) -> float:
    """Return the distance between two points, with the rise."""
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y) + (b.z - a.z) * (b.z - a.z))


@kernel
def fear_at(dread: Ref[Dread], distance: float) -> float:
    """Return what it costs to have come within a walking distance of a threat."""
    gap = max(distance - dread.touch, dread.touch / 8)
    return DREAD * dread.scale * max(0.0, dread.scale / gap - 1)


@kernel
def risk_of(dread: Ref[Dread], address: Address, start: Point, end: Point) -> float:
    """Return how much nearer to a threat a walk across a region comes than it starts, as a cost."""
    at_start, nearest = FAR, FAR
    index = last_foothold(dread.spread, address) if is_risky(dread, address) else NO_FOOTHOLD
    while index != NO_FOOTHOLD:
        source = ref(dread.spread.footholds.items[index])
        if source.cost < dread.scale + dread.touch:
            at_start = min(at_start, source.cost + span(source.point, start))
            nearest = min(nearest, source.cost + distance_to_leg(start, end, source.point))
        index = source.sibling
    return fear_at(dread, nearest) - fear_at(dread, at_start) if nearest < at_start else 0.0


@kernel
def toll_between(spread: Ref[Spread], address: Address, start: Point, end: Point) -> float:
    """Return the toll for a step in a region, or into it, if that passes the region's door."""
    door = region_at(spread.mesh, address).door if spread.door_toll > 0 else -1
    return spread.door_toll if door >= 0 and door_crossing(spread.mesh.view, door, start, end) < FAR else 0.0


@kernel
def walked_to(spread: Ref[Spread], dread: Ref[Dread], index: int, p: Point) -> Foothold:
    """Return the foothold that a straight walk across its region makes of another."""
    source = ref(spread.footholds.items[index])
    length = climb(source.point, p)
    if spread.is_escape:
        risk = risk_of(dread, source.address, p, source.point)
        cost = length * region_at(spread.mesh, source.address).cost + risk
    else:
        risk = risk_of(dread, source.address, source.point, p)
        cost = length + toll_between(spread, source.address, source.point, p)
    return Foothold(p, source.address, source.cost + cost, source.risk + risk, FAR, index, NO_FOOTHOLD, False, False)


@kernel
def foothold_at(spread: Ref[Spread], dread: Ref[Dread], address: Address, p: Point) -> Foothold:
    """Return the cheapest way to a point of a region. Its cost is FAR if the spread has not got there."""
    best, index = (
        Foothold(p, address, FAR, 0.0, FAR, NO_FOOTHOLD, NO_FOOTHOLD, False, False),
        last_foothold(spread, address),
    )
    while index != NO_FOOTHOLD:
        source = ref(spread.footholds.items[index])
        if source.cost + span(source.point, p) < best.cost:
            way = walked_to(spread, dread, index, p)
            best = way if way.cost < best.cost else best
        index = source.sibling
    return best


@kernel
def cost_at(spread: Ref[Spread], address: Address, p: Point) -> float:
    """Return the cost at a point of a region, in a spread that dreads nothing; or FAR."""
    calm = Dread(NULL, 0.0, 0.0)
    return foothold_at(spread, ref(calm), address, p).cost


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
