"""Beam search in space and time for one agent's next few seconds, with waiting as a move.

After each slot it keeps the best few places to be. Moves are tried in the order of their best possible score, so most
are never checked against walls or reservations.
"""

from typing import Final

from navplugin.crowd.planning.lattice import (
    MOVES,
    WALLED,
    LatticeNode,
    StateLattice,
    Step,
    add_lattice_node,
    steps_from,
    take_aim,
    take_step,
)
from navplugin.crowd.planning.reservations import Traffic, runs_into, slot_seconds
from navplugin.crowd.state.agent import REVERSAL_COS, REVERSAL_TICKS, CrowdAgent, is_waiting
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd
from navplugin.crowd.state.tuning import BEAM_WIDTH, BRAKE_COST, EARLY, EFFORT, LEFT_COST, TRESPASS, TURN_COST
from navplugin.native.dialect import List, Ref, append, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, Point, Vec, box_around, boxes_meet, dot
from navplugin.native.heap import Entry, heap_pop, heap_push

SAME_PLACE: Final = 0.5  # in strides: places nearer than this count as one


@struct
class BeamNode:
    """A place to be at the end of a slot."""

    x: float
    y: float
    place: int
    stood: int  # ticks
    course: Vec
    cost: float
    parent: int
    first_near: int  # the sweeps of the next slot that a move from here could meet; -1 until they are needed
    last_near: int


@struct
class Beam:
    """A search's memory."""

    lattice: StateLattice
    pull: float  # of the goal: 0 for one that only makes way
    kept: List[BeamNode]  # slot by slot
    heap: List[Entry]  # moves to try, as parent * MOVES + move; or -1 - an index into `checked`
    checked: List[BeamNode]
    near: List[int]


@kernel
def lattice_node(beam: Ref[Beam], node: Ref[BeamNode]) -> Ref[LatticeNode]:
    """Return where a search node is. The pointer holds until the lattice next grows."""
    return ref(beam.lattice.nodes.items[node.place])


@kernel
def score_of(beam: Ref[Beam], node: Ref[BeamNode], slot: int) -> float:
    """Return what a place is worth at the end of a slot, if it got no further; less is better."""
    return node.cost + beam.pull * lattice_node(beam, node).to_go * (1 + EARLY * (SLOTS - slot))


@kernel
def cost_of_step(beam: Ref[Beam], node: Ref[BeamNode], move: int, step: Ref[Step]) -> float:
    """Return what a step from a node adds to its cost, without any penalty; or FAR if it turns too sharply."""
    lattice = ref(beam.lattice)
    cost = TRESPASS * min(step.trespass, 3 * lattice.radius)
    if node.stood == 0 and step.to_go > 0:  # going round in circles is no better than stopping
        pace = lattice.moves[move].share if step.to_go < lattice_node(beam, node).to_go + 0.75 * lattice.stride else 0.0
        cost += beam.pull * BRAKE_COST * lattice.stride * (1 - pace)
    if step.length == 0:
        return cost
    if node.stood < REVERSAL_TICKS and dot(step.course, node.course) < REVERSAL_COS:
        return FAR
    swerve = EARLY if node.stood > 0 else TURN_COST * (1 - dot(step.course, node.course))
    return cost + EFFORT * step.length + lattice.stride * (swerve + LEFT_COST * max(0.0, lattice.moves[move].turn.y))


@kernel
def queue_moves(beam: Ref[Beam], parent: int, slot: int, share: float) -> None:
    """Queue each move from a node, by what is known of it so far. `share` is how much of the slot there is."""
    node, lattice = ref(beam.kept.items[parent]), ref(beam.lattice)
    steps = steps_from(lattice, node.place, share)
    base, weight = (
        node.cost + beam.pull * EARLY * lattice_node(beam, node).to_go,
        beam.pull * (1 + EARLY * (SLOTS - slot)),
    )
    for move in range(MOVES):
        if steps[move].leads_to != WALLED:
            cost = cost_of_step(beam, node, move, ref(steps[move]))
            if cost < FAR:
                heap_push(ref(beam.heap), base + cost + steps[move].to_go * weight, parent * MOVES + move)


@kernel
def is_kept(beam: Ref[Beam], first: int, x: float, y: float, stands: bool, share: float) -> bool:
    """Say whether a better node of this slot is in much the same place. Standing and walking are told apart."""
    near = SAME_PLACE * beam.lattice.stride * share
    for index in range(first, beam.kept.size):
        other = ref(beam.kept.items[index])
        if (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y) < near * near and (other.stood > 0) == stands:
            return True
    return False


@kernel
def penalty_from(beam: Ref[Beam], traffic: Ref[Traffic], source: Ref[BeamNode], slot: int, end: Point) -> float:
    """Return the conflict penalty for a move from a node; FAR or more if it is forbidden."""
    start, penalty = lattice_node(beam, source).point, 0.0
    if source.first_near < 0:
        source.first_near, box = beam.near.size, box_around(start, start, beam.lattice.stride)
        for lot in range(2):
            first = slot if lot else SLOTS
            for index in range(traffic.first[first], traffic.first[first + 1]):
                taken = ref(traffic.sweeps.items[index])
                if boxes_meet(box, taken.box):
                    append(int, ref(beam.near), index)
        source.last_near = beam.near.size
    for number in range(source.first_near, source.last_near):
        taken = ref(traffic.sweeps.items[beam.near.items[number]])
        if runs_into(traffic, taken, start, end):
            penalty += traffic.penalty if taken.may_yield and slot >= traffic.grace else FAR
            if penalty >= FAR:
                swapped = beam.near.items[source.first_near]  # it is likely to stop the next move too
                beam.near.items[source.first_near] = beam.near.items[number]
                beam.near.items[number] = swapped
                break
    return penalty


@kernel
def try_move(beam: Ref[Beam], traffic: Ref[Traffic], first: int, item: int, slot: int, share: float) -> BeamNode:
    """Return the node that a queued move leads to. Its cost is FAR if it is forbidden, or adds nothing."""
    parent, move, lattice = item // MOVES, item % MOVES, ref(beam.lattice)
    source = ref(beam.kept.items[parent])
    node = BeamNode(source.x, source.y, source.place, 0, source.course, FAR, parent, -1, 0)
    step = ref(steps_from(lattice, source.place, share)[move])
    if move == 0:
        node.stood = source.stood + to_int(share * SLOT_TICKS + 0.5)
    elif is_kept(beam, first, step.end.x, step.end.y, False, share) or not take_step(lattice, source.place, step):
        return node
    cost = cost_of_step(beam, source, move, step)
    penalty = penalty_from(beam, traffic, source, slot, step.end) if cost < FAR else FAR
    if penalty < FAR:
        node.cost = source.cost + beam.pull * EARLY * lattice_node(beam, source).to_go + cost + penalty * lattice.stride
        if move > 0:
            if step.leads_to == 0:
                step.leads_to = add_lattice_node(lattice, source.place, step.end)
            node.x, node.y, node.place, node.course = step.end.x, step.end.y, step.leads_to, step.course
    return node


@kernel
def search_slot(beam: Ref[Beam], traffic: Ref[Traffic], first_parent: int, slot: int, share: float) -> None:
    """Keep the best places that the last slot's lead to."""
    first = beam.kept.size
    beam.checked.size, beam.heap.size, beam.near.size = 0, 0, 0
    for parent in range(first_parent, first):
        queue_moves(beam, parent, slot, share)
    while beam.heap.size > 0 and beam.kept.size - first < BEAM_WIDTH:
        entry = heap_pop(ref(beam.heap))
        node = (
            beam.checked.items[-1 - entry.item]
            if entry.item < 0
            else try_move(beam, traffic, first, entry.item, slot, share)
        )
        if node.cost >= FAR / 2:
            continue
        if entry.item >= 0 and score_of(beam, ref(node), slot) > entry.key + 1e-9 * beam.lattice.stride:
            heap_push(ref(beam.heap), score_of(beam, ref(node), slot), -1 - beam.checked.size)
            append(BeamNode, ref(beam.checked), node)
        elif not is_kept(beam, first, node.x, node.y, node.stood > 0, share):
            take_aim(ref(beam.lattice), node.place)
            append(BeamNode, ref(beam.kept), node)


@kernel
def search_window(beam: Ref[Beam], crowd: Ref[Crowd], agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> int:
    """Write the best plan on the lattice into an agent's samples, and return for how many slots it holds."""
    beam.kept.size, beam.pull = 0, 0.0 if is_waiting(agent) else 1.0
    append(BeamNode, ref(beam.kept), BeamNode(agent.here.x, agent.here.y, 0, agent.stood, agent.course, 0.0, -1, -1, 0))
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
        place = lattice_node(beam, ref(beam.kept.items[best]))
        agent.plan.samples[slot], agent.plan.to_go[slot] = place.point, place.to_go
        if slot <= slots:
            best = beam.kept.items[best].parent
    return slots
