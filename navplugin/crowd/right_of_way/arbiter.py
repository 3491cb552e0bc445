"""The bottleneck arbiter: runs each passage one way at a time, in batches, and calls those who wait in order.

Everyone at a passage is put in one order, afresh in each slot, and each waits only for those before it. So there is no
cycle, however late anyone is.
"""

from typing import Final

from navplugin.crowd.right_of_way.free_places import Flood
from navplugin.crowd.right_of_way.metering import Meter, is_passage_full, is_throng_ahead, meter_links
from navplugin.crowd.right_of_way.passages import find_passage, oppose, share_an_entrance
from navplugin.crowd.right_of_way.queuing import heed_arbiter
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import CrowdAgent, is_held_back, is_waiting, reaction_of
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance
from navplugin.crowd.state.kinds import AGENT, AWAITING, NOT_YIELDING, PASSING, QUEUING
from navplugin.crowd.state.packs import is_led_by, is_pursuing, share_a_pack
from navplugin.crowd.state.progress import distance_along, encourage
from navplugin.crowd.state.rank import OLD_AGE, PRIORITY_SECONDS, TIER, age_of
from navplugin.crowd.state.tuning import (
    BATCH_CROSSINGS,
    BATCH_SECONDS,
    QUEUE_RADII,
    SHORT_WAIT,
    STALL_SECONDS,
    WAITING_WORTH,
)
from navplugin.native.buckets import Buckets, file_point, find_in, reset_buckets
from navplugin.native.dialect import List, Ref, append, kernel, ref, refs_of, struct
from navplugin.native.geometry import FAR, Point, boxes_meet, widened
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import distance_left, end_of

HEADWAY_RADII: Final = 2.7  # between two who go through in file


@struct
class Arbiter:
    """Those who are at a passage."""

    queue: List[Entry]
    rows: List[int]  # in the order of their turns
    passages: Buckets  # their places in that order, by the middles of their passages
    widest: float  # half the longest side of any passage's box
    near: List[int]
    meter: Meter


@kernel
def is_overdue(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has waited out a whole batch from the other side."""
    passage = ref(agent.passage)
    batch = BATCH_SECONDS + BATCH_CROSSINGS * (passage.exit - passage.entry) / agent.speed
    return crowd.now - passage.deferred_at > batch


@kernel
def gets_nowhere(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is free to go, and gets nowhere. Nobody waits for such a one."""
    stalled_for = crowd.now - agent.progress.moved_at
    return agent.yielding.kind == NOT_YIELDING and stalled_for > 3 * STALL_SECONDS + reaction_of(agent)


@kernel
def turn_of(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> float:
    """Return an agent's key in the order: those inside, the called, the old or overdue, and the rest and the stuck."""
    passage = ref(agent.passage)
    waited = crowd.now - passage.ticket + agent.priority * PRIORITY_SECONDS
    nearness = passage.entry / agent.speed - WAITING_WORTH * waited
    if passage.is_inside and age_of(agent, crowd.now) >= OLD_AGE:
        return nearness - (3 + age_of(agent, crowd.now)) * TIER
    if gets_nowhere(crowd, agent):
        return nearness
    if passage.is_inside:
        return passage.exit / agent.speed - (4 if passage.granted else 3) * TIER
    if passage.granted:
        return nearness - 2 * TIER
    return nearness - TIER * (1 - 1 / (1 + is_overdue(crowd, agent) + age_of(agent, crowd.now)))


@kernel
def file_passages(crowd: Ref[Crowd], arbiter: Ref[Arbiter]) -> None:
    """Sort those who are at a passage by their turns, and by where that is."""
    reset_buckets(ref(arbiter.passages), 2 * QUEUE_RADII * crowd.widest, arbiter.queue.size)
    arbiter.widest, arbiter.rows.size = 0.0, 0
    while arbiter.queue.size > 0:
        row = heap_pop(ref(arbiter.queue)).item
        box = agent_at(crowd, row).passage.box
        arbiter.widest = max(arbiter.widest, (box.right - box.left) / 2, (box.top - box.bottom) / 2)
        middle = Point((box.left + box.right) / 2, (box.bottom + box.top) / 2, 0.0)
        file_point(ref(arbiter.passages), arbiter.rows.size, middle)
        append(int, ref(arbiter.rows), row)


@kernel
def take_turns(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether two take turns at a passage that they may share. A pack does not, nor a pursuer and a stranger."""
    if other == agent or not boxes_meet(agent.passage.box, other.passage.box):
        return False
    if other.team != agent.team:
        return not (is_pursuing(agent) or is_pursuing(other) or other.is_paused)
    return not (share_a_pack(agent, other) or is_led_by(other, agent))


@kernel
def would_plug(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent would come to rest in its passage, ahead of one of its batch who has further to go."""
    own, left = ref(agent.passage), distance_left(ref(agent.route), agent.here)
    if left > own.exit + 1.5 * agent.radius or own.is_inside or other.passage.ticket > own.ticket + BATCH_SECONDS:
        return False
    ahead = distance_along(ref(other.route), other.here, end_of(ref(agent.route)), agent.radius + other.radius, FAR)
    return left - 2 * agent.radius < ahead < distance_left(ref(other.route), other.here) - agent.radius


@kernel
def must_go_after(crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent waits so as not to plug its passage.

    This is the one wait that can run against the order, so the other must be waiting for nobody.
    """
    is_free = other.passage.wait < SHORT_WAIT and not other.passage.is_barred and not gets_nowhere(crowd, other)
    return is_free and would_plug(agent, other) and age_of(agent, crowd.now) <= age_of(other, crowd.now)


@kernel
def must_let_through(crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent must wait for one before it in the order who comes the other way."""
    is_senior = other.priority > agent.priority or age_of(other, crowd.now) > age_of(agent, crowd.now)
    has_claim = other.passage.granted or is_overdue(crowd, other) or is_senior
    return has_claim and not other.passage.is_gated and oppose(agent, other, crowd.views.items[0].grid.lattice.headroom)


@kernel
def decide_entry(crowd: Ref[Crowd], arbiter: Ref[Arbiter], order: int) -> None:
    """Work out how long an agent must wait for those before it in the order, and call it if that is not long."""
    agent, near = agent_at(crowd, arbiter.rows.items[order]), ref(arbiter.near)
    own, is_barred, is_deferred, enters = ref(agent.passage), False, False, agent.passage.entry / agent.speed
    turn, is_served, own.place, near.size = enters, own.is_inside and own.granted, 0, 0
    find_in(ref(arbiter.passages), widened(own.box, arbiter.widest), near)
    for index in range(near.size):
        other, after, is_before = agent_at(crowd, arbiter.rows.items[near.items[index]]), 0.0, near.items[index] < order
        if not take_turns(agent, other) or is_held_back(other):
            continue
        theirs, gap = ref(other.passage), HEADWAY_RADII * other.radius
        if must_go_after(crowd, agent, other):
            is_barred, after = True, enters + 2 * SHORT_WAIT
        elif share_an_entrance(agent, other):
            goes_as_far = theirs.exit + HEADWAY_RADII * gap > own.exit - own.entry
            is_served = is_served or (theirs.is_inside and theirs.granted and goes_as_far)
            own.place += is_before or other.yielding.kind == QUEUING
            if is_before and not (theirs.is_barred and would_plug(other, agent)):
                after = (theirs.entry + gap) / other.speed + theirs.wait
        elif is_before and must_let_through(crowd, agent, other):
            is_deferred, after = is_deferred or theirs.granted, (theirs.exit + gap) / other.speed + theirs.wait
            may_set_off = theirs.granted and after <= enters + SLOT and is_overdue(crowd, agent)  # it will be clear
            is_barred = is_barred or not may_set_off
        if after > turn:
            turn, agent.progress.waits_for = after, other.row
    own.wait = turn - enters if is_barred or not own.is_inside else 0.0
    is_due_in = own.wait < SHORT_WAIT and (enters < SHORT_WAIT or agent.yielding.kind == QUEUING)
    is_next = is_due_in and not (is_barred or own.granted or own.is_inside)
    own.is_gated = is_held_back(agent) or (is_next and is_passage_full(crowd, agent, near))
    own.place = max(own.place, own.held_back)
    if own.is_gated:
        is_barred, own.wait = True, max(own.wait, 2 * SHORT_WAIT)
        encourage(crowd, agent)
    own.is_barred, own.granted = is_barred, not is_barred and (own.granted or is_due_in)
    own.deferred_at = min(own.deferred_at, crowd.now) if is_deferred else FAR if is_served else own.deferred_at


@kernel
def arbitrate(crowd: Ref[Crowd], arbiter: Ref[Arbiter], flood: Ref[Flood]) -> None:
    """Find who is at a passage, and decide who goes and who waits."""
    meter_links(crowd, ref(arbiter.meter))
    for agent in refs_of(crowd.rows):
        if agent.kind != AGENT:
            continue
        agent.passage.is_kept_out = is_throng_ahead(crowd, agent, ref(arbiter.near))
        is_aside = agent.yielding.kind == PASSING or agent.yielding.kind == AWAITING
        if distance_left(ref(agent.route), agent.here) < 2 * agent.radius or agent.misplaced or is_aside:
            agent.passage.samples.size, agent.passage.granted = 0, False
        elif (
            not (is_waiting(agent) and agent.stood > 2 * SLOT_TICKS and agent.passage.samples.size > 0)
            or chance(crowd) < SLOT
        ):
            find_passage(crowd, agent)
        if agent.passage.samples.size > 0:
            heap_push(ref(arbiter.queue), turn_of(crowd, agent), agent.row)
        elif agent.yielding.kind == QUEUING:
            end_yield(crowd, agent)
    file_passages(crowd, arbiter)
    for order in range(arbiter.rows.size):
        decide_entry(crowd, arbiter, order)
    for order in range(arbiter.rows.size):
        heed_arbiter(crowd, agent_at(crowd, arbiter.rows.items[order]), flood)
