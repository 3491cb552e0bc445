"""Keeps a team's plans clear of each other, and lets an agent that is held up ask others to plan round it.

An agent first plans round every reservation. If that loses it much, it plans through some, and their owners plan
next, recursively. That bargain stands only if each finds a plan and it gains more than they lose, a senior's gain
counting for more. Otherwise everyone keeps the plan that they had.
"""

from typing import Final

from navplugin.crowd.beam import EARLY, Beam, search_window
from navplugin.crowd.errands import distance_along
from navplugin.crowd.footings import survey
from navplugin.crowd.lanes import lay_guide
from navplugin.crowd.rank import URGENT, rank_of, wants_to_move
from navplugin.crowd.reservations import (
    Traffic,
    gather_traffic,
    reserve_route,
    runs_into,
    seal_plan,
    toll_for,
)
from navplugin.crowd.state import (
    AGENT,
    IDLE,
    NO_ERRAND,
    PASSING,
    SLOT,
    SLOTS,
    Crowd,
    Mover,
    Plan,
    active_route,
    chance,
    cooperate,
    mover_at,
    stride_of,
    walker_of,
    way_ahead,
)
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, box_around, dot, span, towards
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import distance_left, mend

SEARCHES_PER_TICK: Final = 40.0  # the rest wait for the next tick, and keep to their old plans meanwhile
NARROW_BEAM: Final = 4.0  # places kept after each slot at the first try,
GOOD_ENOUGH: Final = 1.5  # which will do if it loses no more than this many strides;
WIDE_BEAM: Final = 16.0  # and at the second
REPLAN_SLOTS: Final = 4  # a plan is renewed after this many slots
HELD_UP: Final = 1.5  # in slots at full speed: a greater loss is worth a bargain
BARGAIN_SIZE: Final = 10.0  # the most agents that plan again in one bargain
ASKING_TOLL: Final = 1.0  # in strides, for each slot: what it costs the asker to plan through a reservation,
PASSED_ON_TOLL: Final = 4.0  # and one that it has displaced
NOTICE_SLOTS: Final = 5.0  # the asker leaves up to this many slots undisturbed, a different number each time
JUNIOR_LOSS: Final = 0.5  # how much a loss counts against the asker's gain: a junior's,
RESTING_LOSS: Final = 0.5  # that of one at rest,
FELLOW_LOSS: Final = 1.5  # that of one going the same way,
SENIOR_LOSS: Final = 2.5  # and a senior's
FELLOW_COS: Final = 0.3  # within this angle, two go the same way
ERRAND_URGENCY: Final = (
    4.0  # one that is getting out of the way asks as if it had been stalled for this many BOLD_AFTER
)
WAKE_STRIDES: Final = 1.0  # a new plan that gets this much further wakes those held up behind
BOLD_AFTER: Final = 0.5  # seconds: juniors' losses count half for an asker that has got nowhere this long, and so on


@struct
class Former:
    """A plan to go back to if a bargain fails."""

    row: int
    plan: Plan


@struct
class Planning:
    """The planners' shared memory."""

    queue: List[Entry]
    traffic: Traffic
    beam: Beam
    parties: List[Former]  # to the bargain under way, in the order in which they plan
    searches: int


@kernel
def shortfall(plan: Ref[Plan]) -> float:
    """Return how far from its goal a plan leaves an agent, over the slots that every plan covers."""
    total = plan.to_go[SLOTS - REPLAN_SLOTS]
    for slot in range(1, SLOTS - REPLAN_SLOTS + 1):
        total += EARLY * plan.to_go[slot]
    return total


@kernel
def is_unopposed(mover: Ref[Mover], traffic: Ref[Traffic]) -> bool:
    """Say whether an agent's plan touches no other."""
    for slot in range(SLOTS):
        start = mover.plan.knots[slot] if slot > 0 else mover.here
        traffic.last[slot] = traffic.first[slot + 1]
        if toll_for(traffic, slot, start, mover.plan.knots[slot + 1], mover.plan.bulge[slot]) > 0:
            return False
    return True


@kernel
def search_plan(crowd: Ref[Crowd], row: int, planning: Ref[Planning], toll: float, notice: int) -> bool:
    """Search for a plan, and say whether it lasts the window. A toll of FAR forbids every reservation."""
    mover, beam, traffic = mover_at(crowd, row), ref(planning.beam), ref(planning.traffic)
    planning.searches += 1
    gather_traffic(crowd, row, box_around(mover.here, mover.here, mover.speed * SLOTS * SLOT), toll, notice, traffic)
    lasts = search_window(beam, crowd, mover, traffic, to_int(NARROW_BEAM)) == SLOTS
    hoped = max(0.0, mover.plan.to_go[0] - (SLOTS - 1 - GOOD_ENOUGH) * stride_of(mover))
    if not lasts or mover.plan.to_go[SLOTS] > hoped or (toll == PASSED_ON_TOLL and not is_unopposed(mover, traffic)):
        lasts = search_window(beam, crowd, mover, traffic, to_int(WIDE_BEAM)) == SLOTS
    seal_plan(crowd, mover, 0)
    return lasts


@kernel
def call_displaced(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Add those whom an agent has just planned through to the bargain."""
    mover, traffic = mover_at(crowd, row), ref(planning.traffic)
    for slot in range(SLOTS):
        for index in range(traffic.first[slot], traffic.first[slot + 1]):
            taken = ref(traffic.sweeps.items[index])
            is_new = taken.toll < FAR
            for party in range(planning.parties.size):
                is_new = is_new and planning.parties.items[party].row != taken.row
            if is_new and runs_into(traffic, taken, mover.plan.knots[slot], mover.plan.knots[slot + 1], 0.0):
                append(Former, ref(planning.parties), Former(taken.row, mover_at(crowd, taken.row).plan))


@kernel
def weight_of_loss(crowd: Ref[Crowd], asker: Ref[Mover], other: Ref[Mover]) -> float:
    """Return how much another's loss counts against an asker's gain."""
    if not wants_to_move(asker):
        return SENIOR_LOSS
    if rank_of(other) > rank_of(asker):
        return SENIOR_LOSS
    urgency = 1 + (crowd.now - asker.progress.moved_at) / BOLD_AFTER
    if asker.errand.kind == PASSING:
        urgency += ERRAND_URGENCY
    elif (
        wants_to_move(other)
        and asker.priority <= other.priority
        and dot(way_ahead(asker), way_ahead(other)) > FELLOW_COS
    ):
        return FELLOW_LOSS  # jumping a queue gains the team nothing
    return (JUNIOR_LOSS if wants_to_move(other) else RESTING_LOSS) / urgency


@kernel
def is_driven_in(asker: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an idler's new plan only takes it further along a narrow way, where it will be shut in."""
    last, room = other.plan.knots[SLOTS], asker.radius + other.radius
    if other.task != IDLE or asker.passage.samples.size == 0 or other.plan.to_go[SLOTS] < room:
        return False
    stands = span(other.plan.knots[SLOTS - 1], last) == 0
    return (
        stands
        and distance_along(active_route(asker), asker.here, last, room + asker.radius / 2)
        > distance_left(active_route(asker), asker.here) - 4 * room
    )


@kernel
def bargain(crowd: Ref[Crowd], row: int, planning: Ref[Planning], at_any_price: bool) -> bool:
    """Plan through others and have them plan again. Undo it all, and return False, unless that pays."""
    asker, parties = mover_at(crowd, row), ref(planning.parties)
    parties.size = 0
    append(Former, parties, Former(row, asker.plan))
    notice = 0 if at_any_price else to_int(chance(crowd) * NOTICE_SLOTS)
    gain, holds = 0.0, True
    done: int = 0
    while holds and done < parties.size:
        former = parties.items[done]
        mover = mover_at(crowd, former.row)
        toll = ASKING_TOLL * (0.5 + chance(crowd)) if done == 0 and not at_any_price else PASSED_ON_TOLL
        if done > 0:
            lay_guide(ref(planning.beam.ground.guide), crowd, mover)
            survey(ref(planning.beam.ground), crowd, mover)
        holds = search_plan(crowd, former.row, planning, toll, notice if done == 0 else 0)
        mover.plan.is_firm = True
        gain += (shortfall(ref(former.plan)) - shortfall(ref(mover.plan))) * (
            weight_of_loss(crowd, asker, mover) if done else 1.0
        )
        holds = holds and (done == 0 or at_any_price or not is_driven_in(asker, mover))
        call_displaced(crowd, former.row, planning)
        holds = holds and parties.size <= BARGAIN_SIZE and (at_any_price or gain > 0.1 * asker.radius)
        done += 1
    for index in range(parties.size):
        mover = mover_at(crowd, parties.items[index].row)
        if not holds:
            mover.plan = parties.items[index].plan
        elif index > 0 and wants_to_move(asker) and mover.errand.kind == NO_ERRAND:
            mover.progress.waits_for = row
        mover.plan.is_firm = False
    return holds


@kernel
def renew_plan(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Give an agent the best plan that it can get: its route, a way round the others, or a bargain."""
    mover, walker, traffic = mover_at(crowd, row), walker_of(crowd, mover_at(crowd, row)), ref(planning.traffic)
    old = mover.plan
    mend(active_route(mover), ref(walker), mover.here)
    reserve_route(crowd, mover)
    gather_traffic(crowd, row, mover.plan.box, FAR, 0, traffic)
    if not lay_guide(ref(planning.beam.ground.guide), crowd, mover) and is_unopposed(mover, traffic):
        return
    survey(ref(planning.beam.ground), crowd, mover)
    ideal = shortfall(ref(mover.plan))
    lasts = search_plan(crowd, row, planning, FAR, 0)
    if old.is_kept and (
        not lasts or (not old.is_obsolete and old.to_go[SLOTS] < mover.plan.to_go[SLOTS] - mover.radius)
    ):
        found = mover.plan  # a beam can miss the way that the old plan had found
        mover.plan = old
        if is_unopposed(mover, traffic):
            lasts = True
            mover.plan.stale, mover.plan.age = False, REPLAN_SLOTS // 2
        else:
            mover.plan = found
    if not lasts:
        if not bargain(crowd, row, planning, True):
            mover.plan.age = REPLAN_SLOTS - 1  # it stands where it is cornered, and the move check does the rest
    elif shortfall(ref(mover.plan)) - ideal > min(
        HELD_UP * mover.speed * SLOT, distance_left(active_route(mover), mover.here)
    ) and not bargain(crowd, row, planning, False):
        mover.plan.is_held_up = wants_to_move(mover)


@kernel
def wake_followers(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Have those who are held up behind an agent plan again, now that it will move off sooner."""
    mover, near = mover_at(crowd, row), ref(planning.traffic.rows)
    near.size = 0
    find_in(ref(crowd.near), box_around(mover.here, mover.here, 2 * (mover.radius + crowd.widest)), near)
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        if cooperate(mover, other) and other.plan.is_held_up and other.plan.age > 0 and not other.plan.stale:
            ahead = dot(way_ahead(other), towards(other.here, mover.here))
            if ahead > 0.5 and span(other.here, mover.here) < 2 * (mover.radius + other.radius):
                other.plan.stale = True
                heap_push(ref(planning.queue), -FAR, near.items[index])


@kernel
def plan_all(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Renew the stale plans, the most overdue and then the most senior first, as far as this tick's budget allows."""
    planning.queue.size, planning.searches = 0, 0
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT and mover.plan.stale and not mover.misplaced:
            heap_push(ref(planning.queue), -rank_of(mover) - URGENT * max(0, mover.plan.age - REPLAN_SLOTS), row)
    while planning.queue.size > 0 and planning.searches < SEARCHES_PER_TICK:
        number = heap_pop(ref(planning.queue)).item
        if mover_at(crowd, number).plan.stale:
            before = mover_at(crowd, number).plan.to_go[SLOTS // 2]
            renew_plan(crowd, number, planning)
            if mover_at(crowd, number).plan.to_go[SLOTS // 2] < before - WAKE_STRIDES * stride_of(
                mover_at(crowd, number)
            ):
                wake_followers(crowd, number, planning)
