"""The planning order. An agent plans round every reservation first, and bargains only if that loses it much."""

from typing import Final

from navplugin.crowd.bargains import bargain
from navplugin.crowd.beam import REVERSAL_COS, REVERSAL_TICKS
from navplugin.crowd.footings import survey
from navplugin.crowd.lanes import lay_guide
from navplugin.crowd.plans import REPLAN_SLOTS, Planning, first_conflict, is_unopposed, search_plan, shortfall
from navplugin.crowd.pursuit.packs import is_steered
from navplugin.crowd.rank import URGENT, rank_of, wants_to_move
from navplugin.crowd.reservations import (
    gather_traffic,
    reserve_route,
)
from navplugin.crowd.state import (
    AGENT,
    FLEEING,
    NO_ERRAND,
    SLOT,
    SLOT_TICKS,
    SLOTS,
    Crowd,
    Mover,
    active_route,
    cooperate,
    mover_at,
    scale_of,
    stride_of,
    walker_of,
    way_ahead,
)
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, box_around, dot, span, towards
from navplugin.native.heap import heap_pop, heap_push
from navplugin.route.route import distance_left, mend

SEARCHES_PER_TICK: Final = 40  # the rest wait for the next tick, and keep to their old plans meanwhile
HELD_UP: Final = 1.5  # in slots at full speed: a greater loss is worth a bargain
SET_OFF_SLOTS: Final = 2  # an agent sets off on a new route before it has a plan, if this much of that is clear
KEEPING_UP_SECONDS: Final = 0.7  # a pursuer that is no further behind than this only steers
WAKE_STRIDES: Final = 1.0  # a new plan that gets this much further wakes those held up behind


@kernel
def would_twitch(mover: Ref[Mover]) -> bool:
    """Say whether its errand would turn an agent round with no stop between."""
    is_sharp = dot(way_ahead(mover), mover.course) < REVERSAL_COS
    return is_sharp and mover.errand.kind != NO_ERRAND and mover.stood < REVERSAL_TICKS


@kernel
def only_steers(crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Say whether a pursuer needs no plan: its pack clears the way, or its goal is near and on the move."""
    if is_steered(mover) and mover.pursuit.is_behind_pack and mover.pursuit.style != FLEEING:
        return True
    if not (is_steered(mover) and mover.sees_target) or mover_at(crowd, mover.target).track.stood > 0:
        return False
    seconds = KEEPING_UP_SECONDS + mover.pursuit.headway
    return distance_left(ref(mover.route), mover.here) < mover.pursuit.held_back + seconds * mover.speed


@kernel
def renew_plan(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Give an agent the best plan that it can get: its route, a way round the others, or a bargain."""
    mover, walker, traffic = mover_at(crowd, row), walker_of(crowd, mover_at(crowd, row)), ref(planning.traffic)
    old = mover.plan
    mend(active_route(mover), ref(walker), mover.here)
    reserve_route(crowd, mover)
    if only_steers(crowd, mover):
        return
    gather_traffic(crowd, row, mover.plan.box, FAR, 0, traffic)
    keeps_right = lay_guide(ref(planning.beam.ground.guide), crowd, mover)
    if not (keeps_right or would_twitch(mover)) and is_unopposed(mover, traffic):
        return
    survey(ref(planning.beam.ground), crowd, mover)
    ideal = shortfall(ref(mover.plan))
    enough = shortfall(ref(old)) if old.is_kept and not old.is_obsolete else -FAR
    lasts = search_plan(crowd, row, planning, FAR, 0, False, enough)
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
def set_off(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Put those with a new route on it at once, if its start is clear, while their plans are made elsewhere."""
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT and mover.plan.is_unseen and not mover.misplaced:
            old = mover.plan
            reserve_route(crowd, mover)
            start = box_around(mover.here, mover.plan.knots[SET_OFF_SLOTS], mover.radius)
            gather_traffic(crowd, row, start, FAR, 0, ref(planning.traffic))
            if first_conflict(mover, ref(planning.traffic)) < SET_OFF_SLOTS or would_twitch(mover):
                mover.plan = old
            mover.plan.stale, mover.plan.is_obsolete, mover.plan.is_unseen = True, True, False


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
    budget = SEARCHES_PER_TICK * scale_of(crowd) * min(crowd.ticks - crowd.thought_at, SLOT_TICKS // 2)
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT and mover.plan.stale and not mover.misplaced:
            heap_push(ref(planning.queue), -rank_of(mover) - URGENT * max(0, mover.plan.age - REPLAN_SLOTS), row)
    while planning.queue.size > 0 and planning.searches < budget:
        number = heap_pop(ref(planning.queue)).item
        if mover_at(crowd, number).plan.stale:
            before = mover_at(crowd, number).plan.to_go[SLOTS // 2]
            renew_plan(crowd, number, planning)
            if mover_at(crowd, number).plan.to_go[SLOTS // 2] < before - WAKE_STRIDES * stride_of(
                mover_at(crowd, number)
            ):
                wake_followers(crowd, number, planning)
