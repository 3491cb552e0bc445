"""A* from the destination back to the agent, over portals, in slices.

Every region that it settles keeps its distance to the destination, so the search can be aimed at another
agent and carry on from where it stopped.
"""

from typing import Final

from navplugin.grid.placing import Place, snapped
from navplugin.grid.surfaces import Lattice
from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Ref,
    allocate,
    append,
    free,
    kernel,
    ref,
    resize,
    struct,
    value_of,
)
from navplugin.native.geometry import FAR, Point, Vec, norm
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.search.fan import Corner, Fan, best_crossing, distance_by, fan_through, gate_of, point_fan
from navplugin.search.hops import connects
from navplugin.search.portals import (
    Address,
    Hop,
    Mesh,
    Mooring,
    Portal,
    beyond,
    moor,
    region_at,
)

# A second way through a portal is kept if it is this much shorter to either end. It may be the worse for the
# present start, and still be the one that the next needs.
RIVAL_SHARE: Final = 0.02
RIVAL_CELLS: Final = 0.1
LEAST_HOP: Final = 1.0  # in cells: added to every link, so that a walk beats an instant link that saves nothing


@struct
class Label:
    """A way from the destination into a region through one portal, or by one link."""

    fan: Fan
    to_left: float  # the distances to the portal's ends
    to_right: float
    estimate: float
    address: Address
    portal: Ref[Portal]  # NULL in the destination's own label, and where it comes by a link:
    hop: int  # this one
    parent: int
    rival: int  # the portal's next label, or -1
    settled: bool


@struct
class Bypass:
    """A link's end, and the least that it can take to get there from the start; less than a walk in a straight line."""

    at: Vec
    least: float


@struct
class Search:
    """One destination's distances, as far as they are known."""

    mesh: Ref[Mesh]
    speed: float  # turns the time that a door takes to open into a distance
    goal: Point
    goal_mooring: Mooring
    labels: List[Label]
    frontier: List[Entry]
    first_slot: Array[int]  # by chunk: 1 + where its slots start, or 0 until it is reached
    slots: List[int]  # for each region, its first settled label; then for each portal, its last. 1 + index, or 0
    hop_distance: Array[float]  # by hop: the least known from its start to the destination, or 0
    start: Point
    start_mooring: Mooring
    aim: Vec
    bypasses: List[Bypass]
    best: int  # the label that leads to the start, or -1
    best_distance: float
    expanded: int


@kernel
def in_columns(lattice: Ref[Lattice], p: Point) -> Vec:
    """Convert a position to columns."""
    return Vec((p.x - lattice.origin) * lattice.per_cell, (p.y - lattice.origin) * lattice.per_cell)


@kernel
def moored(mesh: Ref[Mesh], place: Place, radius: float) -> Mooring:
    """Join a place, if there is one, to the mesh."""
    return moor(mesh, place.point, radius) if place.found else Mooring(Address(-1, 0), place.point)


@kernel
def begin_search(search: Ref[Search], mesh: Ref[Mesh], goal: Point, radius: float, speed: float) -> None:
    """Start a blank search at its destination."""
    place = snapped(mesh.view, goal, radius)
    search.mesh, search.speed, search.goal = mesh, speed, place.point
    search.goal_mooring = moored(mesh, place, radius)
    search.first_slot = allocate(int, mesh.view.grid.count)
    search.hop_distance = allocate(float, mesh.hops.size)
    address = search.goal_mooring.address
    if address.chunk >= 0:
        corner = Corner(in_columns(ref(mesh.view.grid.lattice), search.goal_mooring.point), 0.0)
        fan = point_fan(corner, region_at(mesh, address).cost)
        append(Label, ref(search.labels), Label(fan, 0.0, 0.0, 0.0, address, NULL, -1, -1, -1, False))


@kernel
def end_search(search: Ref[Search]) -> None:
    """Free a search's memory."""
    free(search.labels.items)
    free(search.frontier.items)
    free(search.first_slot)
    free(search.slots.items)
    free(search.hop_distance)
    free(search.bypasses.items)


@kernel
def hop_length(search: Ref[Search], hop: Ref[Hop]) -> float:
    """Return the distance that could be walked in the time that a link takes. It is never nothing."""
    return hop.link.duration * search.speed * search.mesh.view.grid.lattice.per_cell + LEAST_HOP


@kernel
def find_bypasses(search: Ref[Search]) -> None:
    """List the links that beat a straight walk from the start, which would otherwise make estimates too high."""
    lattice, hops, found = ref(search.mesh.view.grid.lattice), ref(search.mesh.hops), ref(search.bypasses)
    least, nearest = allocate(float, hops.size), Bypass(search.aim, 0.0)
    found.size = 0
    for index in range(hops.size):
        least[index] = FAR
    for _ in range(hops.size):  # Dijkstra's search over the links alone, as if there were no walls
        chosen = -1
        for index in range(hops.size):
            if least[index] >= 0:
                start = in_columns(lattice, hops.items[index].boarding.point)
                walk = norm(start.x - nearest.at.x, start.y - nearest.at.y)
                least[index] = min(least[index], nearest.least + walk + hop_length(search, ref(hops.items[index])))
                chosen = index if chosen < 0 or least[index] < least[chosen] else chosen
        nearest, least[chosen] = Bypass(in_columns(lattice, hops.items[chosen].landing.point), least[chosen]), -1.0
        if nearest.least < norm(nearest.at.x - search.aim.x, nearest.at.y - search.aim.y):
            append(Bypass, found, nearest)
    free(least)


@kernel
def distance_through(fan: Ref[Fan], p: Vec) -> float:
    """Return the least distance from the destination through a fan's gate, and then straight to a point."""
    crossing = best_crossing(fan.gate, fan.apex.at, p)
    return distance_by(fan, crossing) + norm(p.x - crossing.x, p.y - crossing.y)


@kernel
def estimate_of(search: Ref[Search], fan: Ref[Fan]) -> float:
    """Return the least distance from the destination to the start through a fan's gate."""
    estimate = distance_through(fan, search.aim)
    for index in range(search.bypasses.size):
        bypass = ref(search.bypasses.items[index])
        if fan.apex.distance + bypass.least < estimate:
            estimate = min(estimate, distance_through(fan, bypass.at) + bypass.least)
    return estimate


@kernel
def try_as_answer(search: Ref[Search], index: int) -> None:
    """Keep a settled label if it is the best way so far into the start's region."""
    label, start = ref(search.labels.items[index]), search.start_mooring.address
    if label.address.chunk == start.chunk and label.address.region == start.region:
        distance = distance_by(ref(label.fan), search.aim)
        if distance < search.best_distance:
            search.best, search.best_distance = index, distance


@kernel
def aim_search(search: Ref[Search], start: Point, radius: float) -> None:
    """Turn the search towards a start, keeping all that it has settled."""
    mesh, place = search.mesh, snapped(search.mesh.view, start, radius)
    search.start, search.start_mooring = place.point, moored(mesh, place, radius)
    search.aim = in_columns(ref(mesh.view.grid.lattice), search.start_mooring.point)
    search.best, search.best_distance, search.frontier.size = -1, FAR, 0
    if not connects(mesh, search.start_mooring.address, search.goal_mooring.address):
        return
    if mesh.hops.size > 0:
        find_bypasses(search)
    for index in range(search.labels.size):
        label = ref(search.labels.items[index])
        if label.settled:
            try_as_answer(search, index)
        else:
            label.estimate = estimate_of(search, ref(label.fan))
            heap_push(ref(search.frontier), label.estimate, index)


@kernel
def slots_of(search: Ref[Search], chunk: int) -> int:
    """Return where a chunk's slots start, making them when it is first reached."""
    if search.first_slot[chunk] == 0:
        search.first_slot[chunk] = search.slots.size + 1
        count = search.mesh.patches[chunk].regions.size + search.mesh.portals[chunk].every.size
        resize(int, ref(search.slots), search.slots.size + count)
    return search.first_slot[chunk] - 1


@kernel
def is_outdone(search: Ref[Search], label: Ref[Label]) -> bool:
    """Say whether the first way settled into a label's region reaches both ends of its portal sooner."""
    slot = slots_of(search, label.address.chunk) + label.address.region
    if search.slots.items[slot] == 0:
        return False
    first, gate = ref(search.labels.items[search.slots.items[slot] - 1].fan), label.fan.gate
    return distance_by(first, gate.left) <= label.to_left and distance_by(first, gate.right) <= label.to_right


@kernel
def slack_of(label: Ref[Label]) -> float:
    """Return by how much a way must beat a label, at one end of its portal, to be worth keeping beside it."""
    return RIVAL_SHARE * label.to_left + RIVAL_CELLS


@kernel
def stands_for(label: Ref[Label], other: Ref[Label]) -> bool:
    """Say whether a label makes another of the same portal needless."""
    worse_by = max(label.to_left - other.to_left, label.to_right - other.to_right)
    return worse_by <= slack_of(label) and (label.settled or (label.estimate <= other.estimate and not other.settled))


@kernel
def offer(search: Ref[Search], slot: int, label: Ref[Label]) -> None:
    """Add a label to its portal's, unless one of those stands for it. It takes the place of one that it stands for."""
    known, place = search.slots.items[slot] - 1, -1
    while known >= 0:
        rival = ref(search.labels.items[known])
        if stands_for(rival, label):
            return
        place, known = known if stands_for(label, rival) else place, rival.rival
    if is_outdone(search, label):
        return
    if place < 0:
        place, label.rival = search.labels.size, search.slots.items[slot] - 1
        search.slots.items[slot] = place + 1
        append(Label, ref(search.labels), value_of(label))
    else:
        label.rival = search.labels.items[place].rival
        search.labels.items[place] = value_of(label)
    heap_push(ref(search.frontier), label.estimate, place)


@kernel
def is_closed(search: Ref[Search], slot: int, portal: Ref[Portal]) -> bool:
    """Say whether a portal has a settled label, and is too narrow for any other to be worth keeping."""
    if search.slots.items[slot] == 0:
        return False
    label = ref(search.labels.items[search.slots.items[slot] - 1])
    return label.settled and 2 * (portal.high - portal.low) <= slack_of(label)


@kernel
def fan_into(search: Ref[Search], label: Ref[Label], portal: Ref[Portal], there: Address) -> Fan:
    """Return the fan beyond a portal. Where the cost changes, or a door must be opened, it starts afresh."""
    mesh, gate = search.mesh, gate_of(portal)
    fan, region = fan_through(ref(label.fan), gate), region_at(mesh, there)
    opens_door = region.door >= 0 and region.door != region_at(mesh, label.address).door
    if region.cost != fan.cost or opens_door:
        crossing = best_crossing(gate, fan.apex.at, search.aim)
        distance = distance_by(ref(fan), crossing)
        if opens_door:
            distance += mesh.view.doors[region.door].open_time * search.speed * mesh.view.grid.lattice.per_cell
        return point_fan(Corner(crossing, distance), region.cost)
    return fan


@kernel
def offer_hops(search: Ref[Search], index: int) -> None:
    """Offer a label's way to the start of each link that ends in its region."""
    mesh, here = search.mesh, search.labels.items[index].address
    lattice, number = ref(mesh.view.grid.lattice), mesh.last_hop[mesh.first_region[here.chunk] + here.region] - 1
    while number >= 0:
        hop = ref(mesh.hops.items[number])
        distance = distance_by(ref(search.labels.items[index].fan), in_columns(lattice, hop.landing.point))
        distance += hop_length(search, hop)
        if search.hop_distance[number] == 0 or distance < search.hop_distance[number] - RIVAL_CELLS:
            search.hop_distance[number], there = distance, hop.boarding.address
            fan = point_fan(Corner(in_columns(lattice, hop.boarding.point), distance), region_at(mesh, there).cost)
            estimate = estimate_of(search, ref(fan))
            heap_push(ref(search.frontier), estimate, search.labels.size)
            append(
                Label,
                ref(search.labels),
                Label(fan, distance, distance, estimate, there, NULL, number, index, -1, False),
            )
        number = hop.earlier - 1


@kernel
def expand(search: Ref[Search], index: int) -> None:
    """Offer a label's way to each portal out of its region."""
    label, mesh = search.labels.items[index], search.mesh
    here = label.address
    came_from = search.labels.items[label.parent].address if label.portal else here
    portals, slots = mesh.portals[here.chunk], slots_of(search, here.chunk)
    if search.slots.items[slots + here.region] == 0:
        search.slots.items[slots + here.region] = index + 1
    slots += mesh.patches[here.chunk].regions.size
    for number in range(portals.first[here.region], portals.first[here.region + 1]):
        portal = ref(portals.every.items[number])
        there = beyond(mesh, here.chunk, portal)
        goes_back = there.chunk == came_from.chunk and there.region == came_from.region
        if not (goes_back or is_closed(search, slots + number, portal)):
            fan = fan_into(search, ref(label), portal, there)
            to_left, to_right = distance_by(ref(fan), fan.gate.left), distance_by(ref(fan), fan.gate.right)
            onward_label = Label(
                fan, to_left, to_right, estimate_of(search, ref(fan)), there, portal, -1, index, -1, False
            )
            offer(search, slots + number, ref(onward_label))
    if mesh.last_hop:
        offer_hops(search, index)


@kernel
def is_answered(search: Ref[Search]) -> bool:
    """Say whether the search has found the best way to its start, or that there is none."""
    return search.frontier.size == 0 or search.frontier.items[0].key >= search.best_distance - 1e-9


@kernel
def advance_search(search: Ref[Search], budget: int) -> int:
    """Settle labels until the search is answered or the budget is spent, and return what is left of it."""
    while budget > 0 and not is_answered(search):
        index = heap_pop(ref(search.frontier)).item
        label = ref(search.labels.items[index])
        if not label.settled:
            label.settled = True
            budget -= 1
            search.expanded += 1
            try_as_answer(search, index)
            if not is_outdone(search, label):
                expand(search, index)
    return budget
