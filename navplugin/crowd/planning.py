"""The planning order: seniors first, then whoever they have planned through, and so on."""

from typing import Final

from navplugin.crowd.beam import Beam, search_window
from navplugin.crowd.errands import give_way
from navplugin.crowd.rank import RANK_STEP, lend_rank, own_rank, rank_of, wants_to_move
from navplugin.crowd.reservations import (
    MARGIN,
    Traffic,
    clash_of,
    gather_traffic,
    plan_box,
    runs_into,
    slot_seconds,
)
from navplugin.crowd.spots import Flood
from navplugin.crowd.state import (
    AGENT,
    NOBODY,
    PASSING,
    SLOT,
    SLOTS,
    Crowd,
    Mover,
    active_route,
    mover_at,
    walker_of,
)
from navplugin.native.dialect import List, Ref, kernel, ref, struct
from navplugin.native.geometry import FAR, box_around, dot, norm, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import cursor_at, distance_left, end_of, mend, walked_on

SEARCHES_PER_TICK: Final = 40.0  # the rest wait for the next tick; the move check keeps them safe meanwhile
BOLD_AFTER: Final = 0.5  # seconds: tolls are halved for an agent that has got nowhere for this long, and so on
LOAN_SECONDS: Final = 0.4  # a borrowed rank outlasts the clash by this much
OPPOSED_COS: Final = -0.5  # two routes at a wider angle meet head-on
CORNERED_SLOTS: Final = 10.0  # an agent cornered later than this waits to see whether it really will be


@struct
class Planning:
    """The planners' shared memory."""

    queue: List[Entry]
    traffic: Traffic
    beam: Beam
    searches: int


@kernel
def reserve_route(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Reserve the walk along an agent's route, as if it were alone."""
    route, speed = active_route(mover), norm(mover.velocity.x, mover.velocity.y)
    cursor = cursor_at(route, mover.here)
    mover.plan.knots[0] = mover.here
    for slot in range(SLOTS):
        seconds = slot_seconds(crowd, slot)
        mean = min(mover.speed, speed + mover.acceleration * seconds / 2)
        speed = min(mover.speed, speed + mover.acceleration * seconds)
        cursor = walked_on(route, cursor, mean * seconds)
        mover.plan.knots[slot + 1] = cursor.point


@kernel
def is_unopposed(mover: Ref[Mover], traffic: Ref[Traffic]) -> bool:
    """Say whether an agent's plan touches no other."""
    for slot in range(SLOTS):
        if clash_of(traffic, slot, mover.plan.knots[slot], mover.plan.knots[slot + 1]).toll > 0:
            return False
    return True


@kernel
def make_plan(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> int:
    """Plan for an agent, and return for how many slots it keeps clear of its seniors."""
    mover, traffic, walker = mover_at(crowd, row), ref(planning.traffic), walker_of(crowd, mover_at(crowd, row))
    plan, slots = ref(mover.plan), SLOTS
    mend(active_route(mover), ref(walker), mover.here)
    reserve_route(crowd, mover)
    plan.rank = rank_of(crowd, mover)
    gather_traffic(crowd, row, plan.rank, plan_box(mover, 0.0), traffic)
    plan.on_route = is_unopposed(mover, traffic)
    if plan.on_route and not wants_to_move(mover) and distance_left(active_route(mover), mover.here) == 0:
        plan.rank = own_rank(mover)
    if not plan.on_route:
        planning.searches += 1
        gather_traffic(crowd, row, plan.rank, box_around(mover.here, mover.here, mover.speed * SLOTS * SLOT), traffic)
        planning.beam.boldness = 1 + (crowd.now - mover.progress.moved_at) / BOLD_AFTER if wants_to_move(mover) else 1.0
        slots = search_window(ref(planning.beam), crowd, mover, traffic)
    plan.steps, plan.stale, plan.age = SLOTS, False, 0
    plan.rests = span(plan.knots[SLOTS], end_of(active_route(mover))) == 0
    plan.box = plan_box(mover, MARGIN * (mover.radius + crowd.widest))
    return slots


@kernel
def meets_head_on(a: Ref[Mover], b: Ref[Mover]) -> bool:
    """Say whether two agents want to go opposite ways."""
    return dot(cursor_at(active_route(a), a.here).direction, cursor_at(active_route(b), b.here).direction) < OPPOSED_COS


@kernel
def break_out(crowd: Ref[Crowd], row: int, senior_row: int, flood: Ref[Flood]) -> None:
    """Put a cornered agent ahead of the senior that corners it: to get out of its way, or just to go first."""
    mover, senior = mover_at(crowd, row), mover_at(crowd, senior_row)
    mover.plan.escalated_at = crowd.now
    in_the_way = not wants_to_move(mover) or meets_head_on(mover, senior)
    on_its_way = mover.errand.kind == PASSING and not mover.errand.arrived
    if not (in_the_way and wants_to_move(senior) and not on_its_way and give_way(crowd, row, senior_row, flood)):
        lend_rank(crowd, mover, senior.plan.rank + RANK_STEP, SLOTS * SLOT / 2)


@kernel
def displace_juniors(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Have those whom an agent has planned through plan next, at a rank just below its own."""
    mover, traffic = mover_at(crowd, row), ref(planning.traffic)
    for slot in range(SLOTS):
        for index in range(traffic.first[slot], traffic.first[slot + 1]):
            taken = ref(traffic.sweeps.items[index])
            if taken.toll < FAR and runs_into(traffic, taken, mover.plan.knots[slot], mover.plan.knots[slot + 1]):
                junior = mover_at(crowd, taken.row)
                lend_rank(crowd, junior, mover.plan.rank - RANK_STEP, (slot + 1) * SLOT + LOAN_SECONDS)
                if wants_to_move(mover) and junior.errand.kind != PASSING:
                    junior.progress.waits_for = row
                junior.plan.stale = True
                heap_push(ref(planning.queue), -rank_of(crowd, junior), taken.row)


@kernel
def plan_all(crowd: Ref[Crowd], planning: Ref[Planning], flood: Ref[Flood]) -> None:
    """Renew every stale plan, as far as this tick's budget allows."""
    planning.queue.size, planning.searches = 0, 0
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT and mover.plan.stale:
            heap_push(ref(planning.queue), -rank_of(crowd, mover), row)
    while planning.queue.size > 0 and planning.searches < SEARCHES_PER_TICK:
        number = heap_pop(ref(planning.queue)).item
        mover = mover_at(crowd, number)
        if not mover.plan.stale or mover.misplaced:
            continue
        slots = make_plan(crowd, number, planning)
        senior = planning.beam.cornered_by
        if slots < CORNERED_SLOTS and senior != NOBODY and crowd.now - mover.plan.escalated_at >= SLOT:
            break_out(crowd, number, senior, flood)
            slots = make_plan(crowd, number, planning)
        if slots < SLOTS:
            mover.plan.rests, mover.plan.steps = False, min(slots + 1, SLOTS)
        if not mover.plan.on_route:
            displace_juniors(crowd, number, planning)
