"""What a spread knows: the footholds by which it has entered each region, and the costs that follow from them.

A region is convex, so the way to any point in it is a straight walk from one of its few footholds.
"""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.grid.raycast import door_crossing
from navplugin.grid.surfaces import CHUNK_AREA
from navplugin.grid.view import View
from navplugin.native.dialect import NULL, Array, List, Ref, allocate, append, free, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, Point, distance_to_leg, span
from navplugin.native.heap import Entry, heap_push
from navplugin.search.graph import Address, Mesh, Mooring, region_at
from navplugin.search.portals import moor

NO_FOOTHOLD: Final = -1
COARSE_STRIDE: Final = 8  # columns between footholds on a portal, for choosing a place;
FINE_STRIDE: Final = 3  # and for a distance that the game is told
LINKS_ONWARD: Final = 0  # which way a spread crosses links: as a walker from its seeds does,
LINKS_BACKWARD: Final = 1  # as a walker to them does,
LINKS_EITHER: Final = 2  # whichever way they lead,
LINKS_RETURNING: Final = 3  # or only if there is a way back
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
