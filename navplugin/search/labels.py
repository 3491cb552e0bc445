"""A search's state: the best way known to each pivot, and the frontier of those that wait to be settled."""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.native.dialect import NULL, List, Ref, append, free, kernel, ref, resize, struct
from navplugin.native.geometry import FAR, Point, Vec, clamp, norm
from navplugin.native.heap import Entry, heap_push
from navplugin.search.graph import (
    Address,
    Hop,
    Mesh,
    Mooring,
    Pivot,
    in_columns,
    pivot_at,
    region_at,
)
from navplugin.search.landmarks import Bearings, least_by_landmarks
from navplugin.search.portals import moor
from navplugin.search.sight import (
    HEAD_ON,
    Eye,
    end_eye,
    open_eye,
)

INSIDE: Final = 0.499  # columns: how far from a region's centres a search's end may be, which keeps it off the edge
LEAST_HOP: Final = 1.0  # in cells: added to every link, so that a walk beats an instant link that saves nothing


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
    end_eye(ref(search.eye))
    end_eye(ref(search.goal_eye))
    free(search.bypasses.items)


@kernel
def hop_length(search: Ref[Search], hop: Ref[Hop]) -> float:
    """Return the distance that could be walked in the time that a link takes. It is never nothing."""
    return hop.link.duration * search.speed * search.mesh.view.grid.lattice.per_cell + LEAST_HOP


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
def label_for(search: Ref[Search], chunk: int, index: int, at: Vec) -> int:
    """Return a pivot's label, making it if there is none. That moves the labels."""
    if search.first_slot.items[chunk] == 0:
        search.first_slot.items[chunk] = search.slots.size + 1
        resize(int, ref(search.slots), search.slots.size + search.mesh.pieces[chunk].joins.pivots.size)
    slot = search.first_slot.items[chunk] - 1 + index
    if search.slots.items[slot] == 0:
        pivot, search.slots.items[slot] = pivot_at(search.mesh, chunk, index), search.labels.size
        label = Label(FAR, -1.0, search.unseen, at, pivot, chunk, index, 0, -1, 0, -1, False)
        append(Label, ref(search.labels), label)
    return search.slots.items[slot]


@kernel
def label_of(search: Ref[Search], chunk: int, index: int) -> int:
    """Do the same where the pivot's position is not at hand."""
    return label_for(search, chunk, index, pivot_at(search.mesh, chunk, index).at)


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
def offer(search: Ref[Search], parent: int, number: int, distance: float, arm: int, hop: int) -> None:
    """Take a way to a label's pivot if it is the best so far."""
    label = ref(search.labels.items[number])
    if distance > label.distance:
        return
    before, is_shorter = ref(search.labels.items[parent]), distance < label.distance
    if is_shorter or (distance > before.distance and wins_tie(search, parent, label.parent)):
        label.settled = label.settled and not is_shorter and arm == label.arm
        label.distance, label.parent, label.left_by, label.arm, label.hop = distance, parent, 1 - before.arm, arm, hop
        enter_frontier(search, number)
