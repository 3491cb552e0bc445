"""Searches space and time for one agent's next few seconds, with waiting as a move.

It is a beam search: after each slot it keeps the best few places to be. Moves are tried in the order of their
best possible score, so most are never checked against walls or reservations.
"""

from typing import Annotated, Final

from navplugin.crowd.lanes import Guide, trespass
from navplugin.crowd.reservations import Traffic, clash_of, slot_seconds
from navplugin.crowd.state import SLOT, SLOT_TICKS, SLOTS, Crowd, Mover, stride_of
from navplugin.grid.raycast import sees
from navplugin.grid.sliding import slide
from navplugin.grid.view import View
from navplugin.native.dialect import (
    Array,
    List,
    Ref,
    append,
    cos,
    free,
    kernel,
    ref,
    sin,
    store,
    struct,
    to_int,
    value_of,
)
from navplugin.native.geometry import FAR, PI, Point, Vec, dot, shifted, span, towards, turned
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import Waypoint

BEAM: Final = 16.0  # places kept after each slot
SAME_PLACE: Final = 0.5  # in strides: places nearer than this count as one
LOOK_MARKS: Final = 4.0  # how many of them ahead a place may aim at
LOOK_WIDTH: Final = 0.7  # of the radius: a step can slide round what a ray this wide misses
MOVES: Final = 17
EARLY: Final = 0.1  # the worth, each slot, of being nearer the goal, against 1 for ending nearer
EFFORT: Final = 0.25  # for each unit walked, so that waiting beats pacing
SWERVE: Final = 0.6  # in strides, for a right angle
RESTART: Final = 0.15  # in strides, for setting off
KEEP_RIGHT: Final = 0.05  # in strides, for bearing left
TRESPASS: Final = 0.3  # each slot, for each unit into the oncoming lane
WAITING: Final = 0.0
REVERSAL_COS: Final = -0.2  # a sharper turn than this needs a stop first,
REVERSAL_TICKS: Final = 12  # this long


@struct
class Move:
    """A turn from the way to the goal, and a share of a stride."""

    turn: Vec
    share: float


@struct
class Node:
    """A place to be at the end of a slot."""

    point: Point
    course: Vec
    stood: int  # ticks
    cost: float
    aim: Waypoint  # a point that it sees, whose distance from the goal is known
    mark: int  # the last mark that was aimed at
    abreast: int  # the nearest mark
    parent: int
    move: int
    checked: bool


@struct
class Beam:
    """A search's memory."""

    moves: Annotated[Array[Move], MOVES]
    guide: Guide
    stride: float
    kept: List[Node]  # slot by slot
    tried: List[Node]
    heap: List[Entry]
    view: Ref[View]
    radius: float


@kernel
def add_move_pair(beam: Ref[Beam], index: int, degrees: float, share: float) -> None:
    """List a move to the right, and its mirror image."""
    angle = degrees * PI / 180
    beam.moves[index] = Move(Vec(cos(angle), -sin(angle)), share)
    beam.moves[index + 1] = Move(Vec(cos(angle), sin(angle)), share)


@kernel
def list_moves(beam: Ref[Beam]) -> None:
    """List the moves. The first is to wait."""
    beam.moves[1] = Move(Vec(1.0, 0.0), 1.0)
    beam.moves[2] = Move(Vec(1.0, 0.0), 0.5)
    beam.moves[3] = Move(Vec(-1.0, 0.0), 1.0)
    beam.moves[4] = Move(Vec(-1.0, 0.0), 0.4)
    add_move_pair(beam, 5, 18.0, 1.0)
    add_move_pair(beam, 7, 45.0, 1.0)
    add_move_pair(beam, 9, 90.0, 1.0)
    add_move_pair(beam, 11, 135.0, 1.0)
    add_move_pair(beam, 13, 60.0, 0.4)
    add_move_pair(beam, 15, 120.0, 0.4)


@kernel
def to_go_from(node: Ref[Node]) -> float:
    """Return a place's distance from the goal."""
    return span(node.point, node.aim.point) + node.aim.to_go


@kernel
def take_aim(beam: Ref[Beam], node: Ref[Node], fallback: Waypoint) -> None:
    """Aim a place at the furthest near mark that it sees, or else back at where it came from."""
    marks = beam.guide.marks
    while node.abreast < node.mark and span(node.point, marks[node.abreast + 1].point) < span(
        node.point, marks[node.abreast].point
    ):
        node.abreast += 1
    last = min(node.mark + 3, beam.guide.count - 1)
    while last > node.mark and span(node.point, beam.guide.marks[last].point) > LOOK_MARKS * beam.guide.spacing:
        last -= 1
    for mark in range(last, max(last - 5, -1), -1):
        if sees(beam.view, node.point, beam.guide.marks[mark].point, LOOK_WIDTH * beam.radius):
            node.aim, node.mark = Waypoint(beam.guide.marks[mark].point, beam.guide.marks[mark].to_go), mark
            return
    if not sees(beam.view, node.point, node.aim.point, LOOK_WIDTH * beam.radius):
        node.aim = fallback


@kernel
def score_of(node: Ref[Node], slot: int) -> float:
    """Return what a place is worth at the end of a slot, if it got no further; less is better."""
    return node.cost + to_go_from(node) * (1 + EARLY * (SLOTS - slot))


@kernel
def moved_to(beam: Ref[Beam], parent: int, move: int, end: Point, ticks: int) -> Node:
    """Return the node that a move leads to, without any toll. Its cost is FAR if it turns too sharply."""
    node = beam.kept.items[parent]
    length = span(node.point, end)
    node.cost += EARLY * to_go_from(ref(node)) + TRESPASS * min(
        trespass(ref(beam.guide.marks[node.abreast]), end), 3 * beam.radius
    )
    if length > 0:
        course = Vec((end.x - node.point.x) / length, (end.y - node.point.y) / length)
        if node.stood < REVERSAL_TICKS and dot(course, node.course) < REVERSAL_COS:
            node.cost = FAR
        node.cost += EFFORT * length + beam.stride * (
            RESTART if node.stood > 0 else SWERVE * (1 - dot(course, node.course))
        )
        node.cost += beam.stride * KEEP_RIGHT * max(0.0, beam.moves[move].turn.y)
        node.course, node.stood = course, 0
    else:
        node.stood += ticks
        node.cost += WAITING * min(beam.stride, to_go_from(ref(node)))
    node.point, node.parent, node.move, node.checked = end, parent, move, False
    return node


@kernel
def offer_moves(beam: Ref[Beam], parent: int, slot: int, seconds: float) -> None:
    """Queue each move from a place, as if nothing were in the way."""
    node = ref(beam.kept.items[parent])
    distance = span(node.point, node.aim.point)
    ahead = towards(node.point, node.aim.point) if distance > 1e-6 * beam.radius else node.course
    for move in range(MOVES):
        length = beam.moves[move].share * beam.stride * seconds / SLOT
        end = shifted(node.point, turned(ahead, beam.moves[move].turn), length)
        if move == 1 and node.aim.to_go == 0 and distance <= length:
            end = node.aim.point
        child = moved_to(beam, parent, move, end, to_int(seconds / SLOT * SLOT_TICKS + 0.5))
        if child.cost < FAR:
            heap_push(ref(beam.heap), score_of(ref(child), slot), beam.tried.size)
            append(Node, ref(beam.tried), child)


@kernel
def is_kept(beam: Ref[Beam], first: int, node: Ref[Node], seconds: float) -> bool:
    """Say whether a better node of this slot is in much the same place. Standing and walking are told apart."""
    near = SAME_PLACE * beam.stride * seconds / SLOT
    for index in range(first, beam.kept.size):
        other = ref(beam.kept.items[index])
        dx, dy = other.point.x - node.point.x, other.point.y - node.point.y
        if dx * dx + dy * dy < near * near and (other.stood > 0) == (node.stood > 0):
            return True
    return False


@kernel
def check_move(beam: Ref[Beam], traffic: Ref[Traffic], node: Ref[Node], slot: int) -> None:
    """Slide a move along the walls and charge its tolls. Its cost becomes FAR if it is forbidden."""
    parent = ref(beam.kept.items[node.parent])
    length = span(parent.point, node.point)
    if length > 0:
        end = slide(beam.view, parent.point, node.course, length, beam.radius)
        if span(end, node.point) > 1e-9 * length:
            node.cost = FAR
            if span(parent.point, end) < 0.3 * length:
                return
            store(node, moved_to(beam, node.parent, node.move, end, 0))
        node.point.z = end.z
    clash = clash_of(traffic, slot, parent.point, node.point, 0.0)
    node.cost += clash.toll * beam.stride if clash.toll < FAR else FAR
    node.checked = True


@kernel
def search_slot(beam: Ref[Beam], traffic: Ref[Traffic], first_parent: int, slot: int, seconds: float) -> None:
    """Keep the best places that the last slot's lead to."""
    first = beam.kept.size
    beam.tried.size, beam.heap.size = 0, 0
    for parent in range(first_parent, first):
        offer_moves(beam, parent, slot, seconds)
    while beam.heap.size > 0 and beam.kept.size - first < BEAM:
        entry = heap_pop(ref(beam.heap))
        node = ref(beam.tried.items[entry.item])
        if is_kept(beam, first, node, seconds):
            continue
        if not node.checked:
            check_move(beam, traffic, node, slot)
            if node.cost >= FAR / 2:
                continue
            if score_of(node, slot) > entry.key + 1e-9 * beam.stride:
                heap_push(ref(beam.heap), score_of(node, slot), entry.item)
                continue
        if node.stood == 0:
            before = ref(beam.kept.items[node.parent])
            take_aim(beam, node, Waypoint(before.point, to_go_from(before)))
        append(Node, ref(beam.kept), value_of(node))


@kernel
def search_window(beam: Ref[Beam], crowd: Ref[Crowd], mover: Ref[Mover], traffic: Ref[Traffic]) -> int:
    """Write the best plan into an agent's knots, and return for how many slots it keeps clear of its seniors."""
    beam.view, beam.radius = crowd.views.items[mover.view], mover.radius
    beam.stride = stride_of(mover)
    list_moves(beam)
    feet = Waypoint(mover.here, beam.guide.marks[0].to_go)
    root = Node(mover.here, mover.course, mover.stood, 0.0, feet, 0, 0, -1, 0, True)
    take_aim(beam, ref(root), feet)
    beam.kept.size = 0
    append(Node, ref(beam.kept), root)
    first, slots = 0, 0
    while slots < SLOTS:
        following = beam.kept.size
        search_slot(beam, traffic, first, slots, slot_seconds(crowd, slots))
        if beam.kept.size == following:
            break
        first = following
        slots += 1
    best: int = first
    for index in range(first, beam.kept.size):
        if score_of(ref(beam.kept.items[index]), slots) < score_of(ref(beam.kept.items[best]), slots):
            best = index
    for slot in range(SLOTS, -1, -1):
        mover.plan.knots[slot], mover.plan.to_go[slot] = (
            beam.kept.items[best].point,
            to_go_from(ref(beam.kept.items[best])),
        )
        if slot <= slots:
            best = beam.kept.items[best].parent
    return slots


@kernel
def free_beam(beam: Ref[Beam]) -> None:
    """Free a search's memory."""
    free(beam.guide.rows.items)
    free(beam.kept.items)
    free(beam.tried.items)
    free(beam.heap.items)
