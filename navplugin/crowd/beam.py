"""Searches space and time for one agent's next few seconds, with waiting as a move.

It is a beam search: after each slot it keeps the best few places to be. Moves are tried in the order of their
best possible score, so most are never checked against walls or reservations.
"""

from typing import Final

from navplugin.crowd.footings import MOVES, WALLED, Footing, Ground, end_of_move, length_of_move, take_aim, take_move
from navplugin.crowd.lanes import trespass
from navplugin.crowd.reservations import Traffic, focus_traffic, slot_seconds, toll_for
from navplugin.crowd.state import SLOT, SLOT_TICKS, SLOTS, Crowd, Mover
from navplugin.native.dialect import List, Ref, append, free, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, Point, Vec, box_around, box_of_both, dot, shifted, span, towards, turned
from navplugin.native.heap import Entry, heap_pop, heap_push

SAME_PLACE: Final = 0.5  # in strides: places nearer than this count as one
EARLY: Final = 0.15  # the worth, each slot, of being nearer the goal, against 1 for ending nearer
EFFORT: Final = 0.3  # for each unit walked, so that waiting beats pacing
SWERVE: Final = 0.6  # in strides, for a right angle
RESTART: Final = 0.15  # in strides, for setting off
KEEP_RIGHT: Final = 0.05  # in strides, for bearing left
TRESPASS: Final = 5.0  # each slot, for each unit into the oncoming lane
REVERSAL_COS: Final = -0.3  # a sharper turn than this needs a stop first,
REVERSAL_TICKS: Final = 12  # this long


@struct
class Node:
    """A place to be at the end of a slot."""

    footing: int
    course: Vec
    stood: int  # ticks
    cost: float
    parent: int


@struct
class Beam:
    """A search's memory."""

    ground: Ground
    width: int  # places kept after each slot
    kept: List[Node]  # slot by slot
    heap: List[Entry]  # moves to try, as parent * MOVES + move; or -1 - an index into `checked`
    checked: List[Node]


@kernel
def footing_of(beam: Ref[Beam], node: Ref[Node]) -> Ref[Footing]:
    """Return where a node is. The pointer holds until another footing is made."""
    return ref(beam.ground.footings.items[node.footing])


@kernel
def score_of(beam: Ref[Beam], node: Ref[Node], slot: int) -> float:
    """Return what a place is worth at the end of a slot, if it got no further; less is better."""
    return node.cost + footing_of(beam, node).to_go * (1 + EARLY * (SLOTS - slot))


@kernel
def cost_of_move(beam: Ref[Beam], node: Ref[Node], move: int, course: Vec, length: float) -> float:
    """Return a node's cost after a move, without any toll; or FAR if it turns too sharply."""
    footing, ground = footing_of(beam, node), ref(beam.ground)
    into_lane = trespass(ref(ground.guide.marks[footing.abreast]), shifted(footing.point, course, length))
    cost = node.cost + EARLY * footing.to_go + TRESPASS * min(into_lane, 3 * ground.radius)
    if length == 0:
        return cost
    if node.stood < REVERSAL_TICKS and dot(course, node.course) < REVERSAL_COS:
        return FAR
    swerve = RESTART if node.stood > 0 else SWERVE * (1 - dot(course, node.course))
    return cost + EFFORT * length + ground.stride * (swerve + KEEP_RIGHT * max(0.0, ground.moves[move].turn.y))


@kernel
def offer_moves(beam: Ref[Beam], parent: int, slot: int, share: float) -> None:
    """Queue each move from a node, as if nothing were in the way. `share` is how much of the slot there is."""
    node, ground = ref(beam.kept.items[parent]), ref(beam.ground)
    footing = footing_of(beam, node)
    for move in range(MOVES):
        if share < 1 or footing.leads_to[move] != WALLED:
            course, length = (
                turned(footing.ahead, ground.moves[move].turn),
                length_of_move(ground, footing, move, share),
            )
            cost = cost_of_move(beam, node, move, course, length)
            if cost < FAR:
                to_go = span(shifted(footing.point, course, length), footing.aim.point) + footing.aim.to_go
                heap_push(ref(beam.heap), cost + to_go * (1 + EARLY * (SLOTS - slot)), parent * MOVES + move)


@kernel
def is_kept(beam: Ref[Beam], first: int, p: Point, stands: bool, share: float) -> bool:
    """Say whether a better node of this slot is in much the same place. Standing and walking are told apart."""
    near = SAME_PLACE * beam.ground.stride * share
    for index in range(first, beam.kept.size):
        other = ref(beam.kept.items[index])
        dx, dy = footing_of(beam, other).point.x - p.x, footing_of(beam, other).point.y - p.y
        if dx * dx + dy * dy < near * near and (other.stood > 0) == stands:
            return True
    return False


@kernel
def try_move(beam: Ref[Beam], traffic: Ref[Traffic], first: int, item: int, slot: int, share: float) -> Node:
    """Return the node that a queued move leads to. Its cost is FAR if it is forbidden, or adds nothing."""
    parent, move, ground = item // MOVES, item % MOVES, ref(beam.ground)
    source = ref(beam.kept.items[parent])
    node, start = Node(source.footing, source.course, 0, FAR, parent), footing_of(beam, source).point
    if move == 0:
        node.stood = source.stood + to_int(share * SLOT_TICKS + 0.5)
    elif is_kept(beam, first, end_of_move(ground, footing_of(beam, source), move, share), False, share):
        return node
    else:
        node.footing = take_move(ground, source.footing, move, share)
        if node.footing == WALLED:
            return node
        node.course = towards(start, footing_of(beam, ref(node)).point)
    end = footing_of(beam, ref(node)).point
    toll = toll_for(traffic, slot, start, end, 0.0)
    if toll < FAR:
        node.cost = cost_of_move(beam, source, move, node.course, span(start, end)) + toll * ground.stride
    return node


@kernel
def search_slot(beam: Ref[Beam], traffic: Ref[Traffic], first_parent: int, slot: int, share: float) -> None:
    """Keep the best places that the last slot's lead to."""
    first, start = beam.kept.size, footing_of(beam, ref(beam.kept.items[first_parent])).point
    beam.checked.size, beam.heap.size = 0, 0
    box = box_around(start, start, 0.0)
    for parent in range(first_parent, first):
        start = footing_of(beam, ref(beam.kept.items[parent])).point
        box = box_of_both(box, box_around(start, start, beam.ground.stride))
        offer_moves(beam, parent, slot, share)
    focus_traffic(traffic, slot, box)
    while beam.heap.size > 0 and beam.kept.size - first < beam.width:
        entry = heap_pop(ref(beam.heap))
        node = (
            beam.checked.items[-1 - entry.item]
            if entry.item < 0
            else try_move(beam, traffic, first, entry.item, slot, share)
        )
        if node.cost >= FAR / 2:
            continue
        if entry.item >= 0 and score_of(beam, ref(node), slot) > entry.key + 1e-9 * beam.ground.stride:
            heap_push(ref(beam.heap), score_of(beam, ref(node), slot), -1 - beam.checked.size)
            append(Node, ref(beam.checked), node)
        elif not is_kept(beam, first, footing_of(beam, ref(node)).point, node.stood > 0, share):
            take_aim(ref(beam.ground), node.footing)
            append(Node, ref(beam.kept), node)


@kernel
def search_window(beam: Ref[Beam], crowd: Ref[Crowd], mover: Ref[Mover], traffic: Ref[Traffic], width: int) -> int:
    """Write the best plan on the ground last surveyed into an agent's knots, and return for how many slots it holds."""
    beam.kept.size, beam.width = 0, width
    append(Node, ref(beam.kept), Node(0, mover.course, mover.stood, 0.0, -1))
    first, slots = 0, 0
    while slots < SLOTS:
        following = beam.kept.size
        search_slot(beam, traffic, first, slots, slot_seconds(crowd, slots) / SLOT)
        if beam.kept.size == following:
            break
        first = following
        slots += 1
    best: int = first
    for index in range(first, beam.kept.size):
        if score_of(beam, ref(beam.kept.items[index]), slots) < score_of(beam, ref(beam.kept.items[best]), slots):
            best = index
    for slot in range(SLOTS, -1, -1):
        footing = footing_of(beam, ref(beam.kept.items[best]))
        mover.plan.knots[slot], mover.plan.to_go[slot] = footing.point, footing.to_go
        if slot <= slots:
            best = beam.kept.items[best].parent
    return slots


@kernel
def free_beam(beam: Ref[Beam]) -> None:
    """Free a search's memory."""
    free(beam.ground.guide.rows.items)
    free(beam.ground.footings.items)
    free(beam.kept.items)
    free(beam.checked.items)
    free(beam.heap.items)
