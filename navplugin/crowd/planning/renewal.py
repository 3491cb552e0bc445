"""Prioritised planning in a rolling window, as in WHCA*: stale plans are renewed in turn, within a budget.

An agent plans round every reservation first, and falls back on priority replanning only if that loses it much.
"""

from typing import Final

from navplugin.crowd.planning.beam import REVERSAL_COS, REVERSAL_TICKS
from navplugin.crowd.planning.lanes import lay_reference_path
from navplugin.crowd.planning.lattice import reset_lattice
from navplugin.crowd.planning.plans import REPLAN_SLOTS, Planning, first_conflict, is_unopposed, plan_cost, search_plan
from navplugin.crowd.planning.priority import replan_by_priority
from navplugin.crowd.planning.reservations import gather_traffic, reserve_route
from navplugin.crowd.state.agent import CrowdAgent, active_route, cooperate, stride_of, way_ahead
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, scale_of, walker_of
from navplugin.crowd.state.kinds import AGENT, FLEEING, NOT_YIELDING
from navplugin.crowd.state.packs import is_steered
from navplugin.crowd.state.rank import URGENT, rank_of, wants_to_move
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, box_around, dot, span, towards
from navplugin.native.heap import heap_pop, heap_push
from navplugin.route.route import distance_left, mend

SEARCHES_PER_TICK: Final = 40  # the rest wait for the next tick, and keep to their old plans meanwhile
HELD_UP: Final = 1.5  # in slots at full speed: a greater loss is worth priority replanning
SET_OFF_SLOTS: Final = 2  # an agent sets off on a new route before it has a plan, if this much of that is clear
KEEPING_UP_SECONDS: Final = 0.7  # a pursuer that is no further behind than this only steers
WAKE_STRIDES: Final = 1.0  # a new plan that gets this much further wakes those held up behind


@kernel
def would_twitch(agent: Ref[CrowdAgent]) -> bool:
    """Say whether yielding would turn an agent round with no stop between."""
    is_sharp = dot(way_ahead(agent), agent.course) < REVERSAL_COS
    return is_sharp and agent.yielding.kind != NOT_YIELDING and agent.stood < REVERSAL_TICKS


@kernel
def only_steers(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether a pursuer needs no plan: its pack clears the way, or its goal is near and on the move."""
    is_cornered = agent.pursuit.style == FLEEING and agent.pursuit.is_cornered
    if is_steered(agent) and agent.pursuit.is_behind_pack and not is_cornered:
        return True
    if not (is_steered(agent) and agent.sees_target) or agent_at(crowd, agent.target).track.stood > 0:
        return False
    seconds = KEEPING_UP_SECONDS + agent.pursuit.headway
    return distance_left(ref(agent.route), agent.here) < agent.pursuit.held_back + seconds * agent.speed


@kernel
def renew_plan(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Give an agent the best plan that it can get: its route, a way round the others, or one through them."""
    agent, walker, traffic = agent_at(crowd, row), walker_of(crowd, agent_at(crowd, row)), ref(planning.traffic)
    old = agent.plan
    mend(active_route(agent), ref(walker), agent.here)
    reserve_route(crowd, agent)
    if only_steers(crowd, agent):
        return
    gather_traffic(crowd, row, agent.plan.box, FAR, 0, traffic)
    keeps_right = lay_reference_path(ref(planning.beam.lattice.path), crowd, agent)
    if not (keeps_right or would_twitch(agent)) and is_unopposed(agent, traffic):
        return
    reset_lattice(ref(planning.beam.lattice), crowd, agent)
    ideal = plan_cost(ref(agent.plan))
    enough = plan_cost(ref(old)) if old.is_kept and not old.is_obsolete else -FAR
    lasts = search_plan(crowd, row, planning, FAR, 0, False, enough)
    if old.is_kept and (
        not lasts or (not old.is_obsolete and old.to_go[SLOTS] < agent.plan.to_go[SLOTS] - agent.radius)
    ):
        found = agent.plan  # a beam can miss the way that the old plan had found
        agent.plan = old
        if is_unopposed(agent, traffic):
            lasts = True
            agent.plan.stale, agent.plan.age = False, REPLAN_SLOTS // 2
        else:
            agent.plan = found
    if not lasts:
        if not replan_by_priority(crowd, row, planning, True):
            agent.plan.age = REPLAN_SLOTS - 1  # it stands where it is cornered, and the move check does the rest
    elif plan_cost(ref(agent.plan)) - ideal > min(
        HELD_UP * agent.speed * SLOT, distance_left(active_route(agent), agent.here)
    ) and not replan_by_priority(crowd, row, planning, False):
        agent.plan.is_held_up = wants_to_move(agent)


@kernel
def set_off(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Put those with a new route on it at once, if its start is clear, while their plans are made elsewhere."""
    for row in range(crowd.rows.size):
        agent = agent_at(crowd, row)
        if agent.kind == AGENT and agent.plan.is_unseen and not agent.misplaced:
            old = agent.plan
            reserve_route(crowd, agent)
            start = box_around(agent.here, agent.plan.samples[SET_OFF_SLOTS], agent.radius)
            gather_traffic(crowd, row, start, FAR, 0, ref(planning.traffic))
            if first_conflict(agent, ref(planning.traffic)) < SET_OFF_SLOTS or would_twitch(agent):
                agent.plan = old
            agent.plan.stale, agent.plan.is_obsolete, agent.plan.is_unseen = True, True, False


@kernel
def wake_followers(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Have those who are held up behind an agent plan again, now that it will move off sooner."""
    agent, near = agent_at(crowd, row), ref(planning.traffic.rows)
    near.size = 0
    find_in(ref(crowd.near), box_around(agent.here, agent.here, 2 * (agent.radius + crowd.widest)), near)
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if cooperate(agent, other) and other.plan.is_held_up and other.plan.age > 0 and not other.plan.stale:
            ahead = dot(way_ahead(other), towards(other.here, agent.here))
            if ahead > 0.5 and span(other.here, agent.here) < 2 * (agent.radius + other.radius):
                other.plan.stale = True
                heap_push(ref(planning.queue), -FAR, near.items[index])


@kernel
def plan_all(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Renew the stale plans, the most overdue and then the most senior first, as far as this tick's budget allows."""
    planning.queue.size, planning.searches = 0, 0
    budget = SEARCHES_PER_TICK * scale_of(crowd) * min(crowd.ticks - crowd.thought_at, SLOT_TICKS // 2)
    for row in range(crowd.rows.size):
        agent = agent_at(crowd, row)
        if agent.kind == AGENT and agent.plan.stale and not agent.misplaced:
            heap_push(ref(planning.queue), -rank_of(agent) - URGENT * max(0, agent.plan.age - REPLAN_SLOTS), row)
    while planning.queue.size > 0 and planning.searches < budget:
        number = heap_pop(ref(planning.queue)).item
        if agent_at(crowd, number).plan.stale:
            before = agent_at(crowd, number).plan.to_go[SLOTS // 2]
            renew_plan(crowd, number, planning)
            if agent_at(crowd, number).plan.to_go[SLOTS // 2] < before - WAKE_STRIDES * stride_of(
                agent_at(crowd, number)
            ):
                wake_followers(crowd, number, planning)
