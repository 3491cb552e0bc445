"""A* from the destination back to the agent, over pivots, in slices.

Every pivot that it settles keeps its distance to the destination, so the search can be aimed at another agent and
carry on from where it stopped. It is exact, and breaks ties by the pivots' numbers. So estimates, and whatever was
asked before, change only how long it takes, and never its answer.
"""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.native.dialect import NULL, List, Ref, allocate, append, fabs, free, kernel, ref, resize, struct
from navplugin.native.geometry import FAR, Point, Vec, clamp, norm
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.search.components import connects
from navplugin.search.graph import (
    AT_BORDER,
    AT_CORNER,
    AT_MOUTH,
    Address,
    Hop,
    Mesh,
    Mooring,
    Pivot,
    in_columns,
    is_same_region,
    pivot_at,
    region_at,
)
from navplugin.search.landmarks import Bearings, least_by_landmarks, least_from_within, take_bearings
from navplugin.search.pivots import column_moored_to, find_pivot
from navplugin.search.portals import moor
from navplugin.search.sight import (
    GRAIN,
    HEAD_ON,
    WORK_BEAMS,
    Eye,
    beam_into,
    follow_beam,
    grained,
    look_around,
    look_at,
    open_eye,
    outlook_from,
    point_at_tilt,
    put_away,
)

LEAST_HOP: Final = 1.0  # in cells: added to every link, so that a walk beats an instant link that saves nothing
INSIDE: Final = 0.499  # columns: how far from a region's centres a search's end may be, which keeps it off the edge
SLACK_TURN: Final = 1e-9  # square columns: a turn away from a corner by less than this is rounding
SLACK_LENGTH: Final = 1e-6  # columns: rounding
COMPONENT_WORK: Final = 2  # for each chunk: the effort after which numbering the components is likely to pay
GLANCE_BEAMS: Final = 14  # in each quadrant: enough of a look from the start to take its bearings
WORK_SIGHTS: Final = 32  # trying this many sights is one unit of a budget
OVER: Final = 1  # in place of an arm, where there is no corner: the way came over a border or by a link


@struct
class Label:
    """The best way known from the destination to a pivot. The first label is the destination's own."""

    distance: float
    rest: float  # the least that it can be from here to the start; negative until that is needed
    to_start: float  # in a straight line, FAR if the start is not in sight, or negative if that is not known
    at: Vec
    pivot: Ref[Pivot]
    chunk: int
    index: int
    arm: int  # by which the way arrives
    parent: int
    left_by: int  # the parent's arm
    hop: int  # the link by which it arrives, or -1
    settled: bool


@struct
class Bypass:
    """A link's end, and the least that it can take to get there from the start; less than a walk in a straight line."""

    at: Vec
    least: float


@struct
class Terminus:
    """One end of a way."""

    point: Point
    mooring: Mooring
    at: Vec  # in columns, and within the mooring's region


@struct
class Search:
    """One destination's distances, as far as they are known."""

    mesh: Ref[Mesh]
    speed: float  # turns the time that a door takes to open into a distance
    is_survey: bool  # it has no start, and finds the distance to every pivot
    goal: Terminus
    start: Terminus
    labels: List[Label]
    frontier: List[Entry]
    first_slot: List[int]  # by chunk: 1 + where its slots start, or 0 until it is reached
    slots: List[int]  # by pivot: its label, or 0
    eye: Eye
    goal_eye: Eye  # with landmarks, the destination's beams wait in the frontier too, numbered down from -1
    bypasses: List[Bypass]
    bearings: Bearings
    unseen: float  # `to_start` for a pivot that the look from the start did not meet
    may_be_cut_off: bool  # the mesh's components were not known when it was aimed
    best: int  # the label that leads to the start, or -1
    best_distance: float
    expanded: int


@kernel
def terminus_at(mesh: Ref[Mesh], p: Point, radius: float) -> Terminus:
    """Join a point to the mesh. Its mooring has no address if nobody fits near it."""
    place = snapped(mesh.view, p, radius)
    mooring = moor(mesh, place.point, radius) if place.found else Mooring(Address(-1, 0), place.point)
    at = in_columns(ref(mesh.view.grid.lattice), place.point)
    if mooring.address.chunk >= 0:
        columns = region_at(mesh, mooring.address).columns
        at.x = clamp(at.x, columns.left - INSIDE, columns.right + INSIDE)
        at.y = clamp(at.y, columns.bottom - INSIDE, columns.top + INSIDE)
    return Terminus(place.point, mooring, at)


@kernel
def begin_search(search: Ref[Search], mesh: Ref[Mesh], goal: Terminus, speed: float) -> None:
    """Start at a destination. The search is blank, or one whose memory is to be used again."""
    for number in range(1, search.labels.size):
        search.first_slot.items[search.labels.items[number].chunk] = 0
    resize(int, ref(search.first_slot), mesh.view.grid.count)
    search.mesh, search.speed, search.goal, search.unseen = mesh, speed, goal, FAR
    search.labels.size, search.slots.size, search.frontier.size, search.best_distance = 0, 0, 0, FAR
    open_eye(ref(search.goal_eye), goal.at, False)
    search.goal_eye.is_piecemeal, search.goal_eye.most_beams = True, 0
    append(Label, ref(search.labels), Label(0.0, 0.0, FAR, goal.at, NULL, -1, -1, 0, -1, 0, -1, False))


@kernel
def end_search(search: Ref[Search]) -> None:
    """Free a search's memory."""
    free(search.labels.items)
    free(search.frontier.items)
    free(search.first_slot.items)
    free(search.slots.items)
    free(search.eye.beams.items)
    free(search.eye.sights.items)
    free(search.goal_eye.beams.items)
    free(search.goal_eye.sights.items)
    free(search.bypasses.items)


@kernel
def hop_length(search: Ref[Search], hop: Ref[Hop]) -> float:
    """Return the distance that could be walked in the time that a link takes. It is never nothing."""
    return hop.link.duration * search.speed * search.mesh.view.grid.lattice.per_cell + LEAST_HOP


@kernel
def find_bypasses(search: Ref[Search]) -> None:
    """List the links that beat a straight walk from the start, which would otherwise make estimates too high."""
    lattice, hops, found = ref(search.mesh.view.grid.lattice), ref(search.mesh.hops), ref(search.bypasses)
    least, nearest = allocate(float, hops.size), Bypass(search.start.at, 0.0)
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
        if nearest.least < norm(nearest.at.x - search.start.at.x, nearest.at.y - search.start.at.y):
            append(Bypass, found, nearest)
    free(least)


@kernel
def least_rest(search: Ref[Search], label: Ref[Label]) -> float:
    """Return the least that the distance from a label's pivot to the start can be."""
    if search.is_survey:
        return 0.0
    rest = norm(label.at.x - search.start.at.x, label.at.y - search.start.at.y)
    for number in range(search.bypasses.size):
        bypass = ref(search.bypasses.items[number])
        rest = min(rest, norm(label.at.x - bypass.at.x, label.at.y - bypass.at.y) + bypass.least)
    if search.bearings.are_taken and label.pivot:
        return max(rest, least_by_landmarks(search.mesh, ref(search.bearings), label.chunk, label.index))
    return rest


@kernel
def label_for(search: Ref[Search], chunk: int, index: int) -> int:
    """Return a pivot's label, making it if there is none. That moves the labels."""
    if search.first_slot.items[chunk] == 0:
        search.first_slot.items[chunk] = search.slots.size + 1
        resize(int, ref(search.slots), search.slots.size + search.mesh.pieces[chunk].joins.pivots.size)
    slot = search.first_slot.items[chunk] - 1 + index
    if search.slots.items[slot] == 0:
        pivot, search.slots.items[slot] = pivot_at(search.mesh, chunk, index), search.labels.size
        label = Label(FAR, -1.0, search.unseen, pivot.at, pivot, chunk, index, 0, -1, 0, -1, False)
        append(Label, ref(search.labels), label)
    return search.slots.items[slot]


@kernel
def wins_tie(search: Ref[Search], one: int, other: int) -> bool:
    """Say whether one label's pivot is numbered before another's."""
    a, b = ref(search.labels.items[one]), ref(search.labels.items[other])
    return a.chunk < b.chunk or (a.chunk == b.chunk and a.index < b.index)


@kernel
def try_as_answer(search: Ref[Search], number: int) -> None:
    """Keep a label if it is known to be the best way to the start so far."""
    label = ref(search.labels.items[number])
    if 0 <= label.to_start < FAR:
        total = label.distance + label.to_start
        if total < search.best_distance or (total == search.best_distance and wins_tie(search, number, search.best)):
            search.best, search.best_distance = number, total


@kernel
def enter_frontier(search: Ref[Search], number: int) -> None:
    """Try a label as the answer, and queue it if it could lead to a better."""
    label = ref(search.labels.items[number])
    try_as_answer(search, number)
    if (not label.settled or label.to_start < 0) and label.arm != HEAD_ON:
        if label.rest < 0:
            label.rest = least_rest(search, label)
        if label.distance + label.rest <= search.best_distance:
            heap_push(ref(search.frontier), label.distance + label.rest, number)


@kernel
def offer(search: Ref[Search], parent: int, chunk: int, index: int, distance: float, arm: int, hop: int) -> None:
    """Take a way to a pivot if it is the best so far."""
    number = label_for(search, chunk, index)
    label = ref(search.labels.items[number])
    if distance > label.distance:
        return
    before, is_shorter = ref(search.labels.items[parent]), distance < label.distance
    if is_shorter or (distance > before.distance and wins_tie(search, parent, label.parent)):
        label.settled = label.settled and not is_shorter and arm == label.arm
        label.distance, label.parent, label.left_by, label.arm, label.hop = distance, parent, 1 - before.arm, arm, hop
        enter_frontier(search, number)


@kernel
def queue_beams(search: Ref[Search], first: int, least: float) -> None:
    """Queue those of the destination's beams that wait, from one on, by the least that a way along each can take."""
    eye, start = ref(search.goal_eye), search.start.at
    for number in range(first, eye.beams.size):
        beam, estimate = ref(eye.beams.items[number]), least
        if beam.portal and not beam.is_followed:
            a, b = point_at_tilt(eye, beam, beam.low), point_at_tilt(eye, beam, beam.high)
            middle, width = Vec((a.x + b.x) / 2, (a.y + b.y) / 2), fabs(a.x - b.x) + fabs(a.y - b.y)
            rest = least_from_within(search.mesh, ref(search.bearings), beam.address, middle)
            rest = max(rest, norm(start.x - middle.x, start.y - middle.y))
            estimate = max(least, norm(middle.x - eye.at.x, middle.y - eye.at.y) + rest - width - SLACK_LENGTH)
        if not beam.is_followed and estimate <= search.best_distance:
            heap_push(ref(search.frontier), estimate, -1 - number)


@kernel
def glance_from_start(search: Ref[Search]) -> None:
    """Note which pivots the start sees. With landmarks few are ever settled, so the far ones can wait until then."""
    mesh, eye = search.mesh, ref(search.eye)
    open_eye(eye, search.start.at, mesh.landmarks.are_known)
    eye.most_beams = GLANCE_BEAMS if mesh.landmarks.are_known else -1
    look_around(mesh, eye, search.start.mooring.address, 0, 0)
    take_bearings(mesh, ref(eye.sights), not eye.is_cut_short, ref(search.bearings))
    search.unseen = -1.0 if eye.is_cut_short else FAR
    for number in range(1, search.labels.size):
        search.labels.items[number].rest, search.labels.items[number].to_start = -1.0, search.unseen
    for each in range(eye.sights.size):
        sight = ref(eye.sights.items[each])
        if sight.arm != HEAD_ON:
            number = label_for(search, sight.chunk, sight.index)
            search.labels.items[number].to_start = sight.length


@kernel
def look_from_start(search: Ref[Search], number: int) -> int:
    """Find out whether a way can go straight on from a label to the start, and return the work that this took."""
    label, eye, start = ref(search.labels.items[number]), ref(search.eye), ref(search.start)
    dx, dy, beams = label.at.x - start.at.x, label.at.y - start.at.y, eye.work
    label.to_start = FAR
    may_turn = label.pivot.kind != AT_CORNER or dx * dy * label.pivot.east * label.pivot.north <= 0
    if may_turn and label.rest <= grained(region_at(search.mesh, start.mooring.address).cost * norm(dx, dy)):
        open_eye(eye, start.at, False)
        look_at(search.mesh, eye, start.mooring.address, 0, 0, label.at)
        for each in range(eye.sights.size):
            if eye.sights.items[each].chunk == label.chunk and eye.sights.items[each].index == label.index:
                label.to_start = eye.sights.items[each].length
        try_as_answer(search, number)
    return (eye.work - beams) // WORK_BEAMS


@kernel
def aim_search(search: Ref[Search], start: Terminus) -> None:
    """Turn the search towards a start, keeping all that it has settled."""
    mesh, eye, home, goal = search.mesh, ref(search.eye), start.mooring.address, ref(search.goal)
    search.start, search.best, search.best_distance = start, -1, FAR
    search.frontier.size, search.bypasses.size, search.may_be_cut_off = 0, 0, not mesh.component
    if home.chunk < 0 or goal.mooring.address.chunk < 0:
        return
    if mesh.component and not connects(mesh, home, goal.mooring.address):
        return
    if mesh.hops.size > 0:
        find_bypasses(search)
    search.labels.items[0].rest, search.labels.items[0].to_start = -1.0, FAR
    open_eye(eye, start.at, False)
    look_at(mesh, eye, home, 0, 0, goal.at)
    if beam_into(eye, goal.mooring.address) >= 0:
        cost = region_at(mesh, home).cost
        search.labels.items[0].to_start = grained(cost * norm(goal.at.x - start.at.x, goal.at.y - start.at.y))
        if cost == 1 and search.bypasses.size == 0:
            search.best, search.best_distance = 0, search.labels.items[0].to_start
            return
    glance_from_start(search)
    queue_beams(search, 0, 0.0)
    for number in range(search.labels.size):
        if search.labels.items[number].distance < FAR:
            enter_frontier(search, number)


@kernel
def offer_sights(search: Ref[Search], eye: Ref[Eye]) -> None:
    """Offer the way to each pivot that has been seen from the destination."""
    for each in range(eye.sights.size):
        sight = ref(eye.sights.items[each])
        offer(search, 0, sight.chunk, sight.index, sight.length, sight.arm, -1)


@kernel
def leave_goal(search: Ref[Search]) -> None:
    """Look round from the destination: at once, or beam by beam if landmarks can tell which are worth following."""
    if search.bearings.are_taken:
        look_around(search.mesh, ref(search.goal_eye), search.goal.mooring.address, 0, 0)
        queue_beams(search, 0, 0.0)
    else:
        open_eye(ref(search.eye), search.goal.at, search.is_survey)
        look_around(search.mesh, ref(search.eye), search.goal.mooring.address, 0, 0)
        offer_sights(search, ref(search.eye))


@kernel
def shine_from_goal(search: Ref[Search], number: int, estimate: float) -> None:
    """Follow one of the destination's beams across its region."""
    eye, known = ref(search.goal_eye), search.goal_eye.beams.size
    eye.east, eye.north, eye.sights.size = eye.beams.items[number].east, eye.beams.items[number].north, 0
    follow_beam(search.mesh, eye, number, region_at(search.mesh, search.goal.mooring.address).cost, Vec(FAR, FAR))
    offer_sights(search, eye)
    queue_beams(search, known, estimate)


@kernel
def walk_on(search: Ref[Search], number: int) -> int:
    """Offer a label's way to the pivots in sight, and return how many. At a corner it must bend round that."""
    label = search.labels.items[number]
    pivot, arm, came = label.pivot, 0, Vec(0.0, 0.0)
    if pivot.kind == AT_CORNER:
        before, turn = search.labels.items[label.parent].at, pivot.east * pivot.north * (2 * label.arm - 1)
        arm, came = 1 - label.arm, Vec((label.at.x - before.x) * turn, (label.at.y - before.y) * turn)
    outlook = outlook_from(search.mesh, ref(search.eye), pivot, arm)
    count = outlook.count if search.is_survey else outlook.onward
    for each in range(count):
        sight = ref(outlook.sights[each])
        if came.x * sight.dy - came.y * sight.dx >= -SLACK_TURN:
            offer(search, number, sight.chunk, sight.index, label.distance + sight.length, sight.arm, -1)
    put_away(outlook)
    return count


@kernel
def cross_border(search: Ref[Search], number: int) -> None:
    """Offer a label's way to the pivot on the other side of its border."""
    mesh, pivot = search.mesh, search.labels.items[number].pivot
    there, length = pivot.arms[0], GRAIN
    door, twin = region_at(mesh, there).door, find_pivot(mesh, there, pivot.at, -pivot.east, -pivot.north)
    if door >= 0 and door != region_at(mesh, pivot.home).door:
        length = grained(mesh.view.doors[door].open_time * search.speed * mesh.view.grid.lattice.per_cell)
    if twin >= 0:
        offer(search, number, there.chunk, twin, search.labels.items[number].distance + length, OVER, -1)


@kernel
def offer_hops(search: Ref[Search], number: int) -> None:
    """Offer a label's way to the start of each link that ends at its pivot."""
    mesh, pivot = search.mesh, search.labels.items[number].pivot
    for each in range(mesh.hops.size):
        hop = ref(mesh.hops.items[each])
        if is_same_region(hop.landing.address, pivot.home):
            at, there = column_moored_to(mesh, hop.landing), hop.boarding.address
            if at.x == pivot.at.x and at.y == pivot.at.y:
                mouth = find_pivot(mesh, there, column_moored_to(mesh, hop.boarding), 0, 0)
                distance = search.labels.items[number].distance + grained(hop_length(search, hop))
                offer(search, number, there.chunk, mouth, distance, OVER, each)


@kernel
def expand(search: Ref[Search], number: int) -> int:
    """Offer a label's way to wherever it can go next, and return the work that this took."""
    pivot, arm = search.labels.items[number].pivot, search.labels.items[number].arm
    beams, sights = search.eye.work, 0
    if not pivot:
        leave_goal(search)
    elif pivot.kind == AT_CORNER or arm == OVER:
        sights = walk_on(search, number)
    elif pivot.kind == AT_BORDER:
        cross_border(search, number)
    if pivot and pivot.kind == AT_MOUTH:
        offer_hops(search, number)
    return 1 + (search.eye.work - beams) // WORK_BEAMS + sights // WORK_SIGHTS


@kernel
def is_answered(search: Ref[Search]) -> bool:
    """Say whether the search has found the best way to its start, or that there is none."""
    return search.frontier.size == 0 or search.frontier.items[0].key > search.best_distance


@kernel
def advance_search(search: Ref[Search], budget: int) -> int:
    """Settle labels until the search is answered or the budget is spent, and return what is left of it."""
    mesh = search.mesh
    while budget > 0 and not is_answered(search):
        entry = heap_pop(ref(search.frontier))
        number = entry.item
        if number < 0:
            shine_from_goal(search, -1 - number, entry.key)
            budget -= number % WORK_BEAMS == 0
            continue
        label = ref(search.labels.items[number])
        if label.to_start < 0:
            budget -= look_from_start(search, number)
        if not label.settled and label.arm != HEAD_ON:
            label.settled = True
            search.expanded += 1
            work = expand(search, number)
            budget -= work
            mesh.effort += work
            if search.may_be_cut_off and mesh.effort > COMPONENT_WORK * mesh.view.grid.count:
                search.may_be_cut_off = False
                if not connects(mesh, search.start.mooring.address, search.goal.mooring.address):
                    search.frontier.size = 0
    return budget
