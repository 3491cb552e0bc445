"""Prioritised planning in a rolling window, as in WHCA*: stale plans are renewed in turn, within a budget.

An agent plans round every reservation first, and falls back on priority replanning only if that loses it much.
"""

from typing import Final

from navplugin.crowd.planning.lattice import reset_lattice
from navplugin.crowd.planning.plans import (
    REPLAN_SLOTS,
    Planning,
    first_conflict,
    look_about,
    plan_cost,
    search_lattice,
    search_tracks,
)
from navplugin.crowd.planning.priority import claim_way, may_claim_way, replan_by_priority
from navplugin.crowd.planning.reservations import gather_traffic, reserve_route
from navplugin.crowd.planning.strangers import look_out_for_strangers
from navplugin.crowd.state.agent import (
    REVERSAL_COS,
    REVERSAL_TICKS,
    CrowdAgent,
    active_route,
    is_waiting,
    stride_of,
    way_ahead,
)
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, scale_of, walker_of
from navplugin.crowd.state.kinds import AGENT, FLEEING, NOT_YIELDING
from navplugin.crowd.state.packs import is_steered
from navplugin.crowd.state.rank import URGENT, rank_of
from navplugin.crowd.state.tuning import HELD_UP, TRACK_LOSS
from navplugin.native.dialect import Ref, kernel, ref, refs_of
from navplugin.native.geometry import FAR, dot
from navplugin.native.heap import heap_pop, heap_push
from navplugin.route.route import distance_left, mend

SEARCHES_PER_TICK: Final = 60  # the rest wait for the next tick, and keep to their old plans meanwhile
SET_OFF_SLOTS: Final = 2  # an agent sets off on a new route before it has a plan, if this much of that is clear
KEEPING_UP_SECONDS: Final = 0.7  # a pursuer that is no further behind than this only steers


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
def renew_plan(crowd: Ref[Crowd], agent: Ref[CrowdAgent], planning: Ref[Planning]) -> None:
    """Give an agent the first plan that will do: its route, a timing, a way round the others, or one through them."""
    walker, traffic, stride = walker_of(crowd, agent), ref(planning.traffic), stride_of(agent)
    mend(active_route(agent), ref(walker), agent.here)
    if only_steers(crowd, agent):
        reserve_route(crowd, agent)
        return
    track = look_about(crowd, agent, planning)
    if track == active_route(agent) and not would_twitch(agent) and first_conflict(agent, traffic) == SLOTS:
        return
    look_out_for_strangers(crowd, agent, traffic)
    left, ideal = distance_left(active_route(agent), agent.here), plan_cost(ref(agent.plan))
    loss = FAR if is_waiting(agent) else search_tracks(crowd, agent, planning, track)
    if loss <= min(TRACK_LOSS * stride, left):
        return
    timed = agent.plan
    reset_lattice(ref(planning.beam.lattice), crowd, agent)
    lasts = search_lattice(crowd, agent, planning, FAR, 0)
    if loss < FAR and not (lasts and plan_cost(ref(agent.plan)) + stride < plan_cost(ref(timed))):
        agent.plan, lasts = timed, True
    cost = plan_cost(ref(agent.plan)) if lasts else FAR
    if lasts and (cost - ideal <= min(HELD_UP * stride, left) or is_waiting(agent)):
        return
    if may_claim_way(crowd, agent) and claim_way(crowd, agent, planning, track, cost - stride):
        return
    if not replan_by_priority(crowd, agent.row, planning, not lasts) and not lasts:
        agent.plan.age = REPLAN_SLOTS - 1  # it stands where it is cornered, and the move check does the rest


@kernel
def set_off(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Put those with a new route on it at once, if its start is clear, while their plans are made elsewhere."""
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT and agent.plan.is_unseen and not agent.misplaced:
            old = agent.plan
            reserve_route(crowd, agent)
            gather_traffic(crowd, agent, 0.0, ref(planning.traffic))
            if first_conflict(agent, ref(planning.traffic)) < SET_OFF_SLOTS or would_twitch(agent):
                agent.plan = old
            agent.plan.stale, agent.plan.is_unseen = True, False


@kernel
def plan_all(crowd: Ref[Crowd], planning: Ref[Planning]) -> None:
    """Renew the stale plans, the most overdue and then the most senior first, as far as this tick's budget allows."""
    planning.queue.size, planning.searches = 0, 0
    budget = SEARCHES_PER_TICK * scale_of(crowd) * min(crowd.ticks - crowd.thought_at, SLOT_TICKS // 2)
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT and agent.plan.stale and not agent.misplaced:
            heap_push(ref(planning.queue), -rank_of(agent) - URGENT * max(0, agent.plan.age - REPLAN_SLOTS), agent.row)
    while planning.queue.size > 0 and planning.searches < budget:
        agent = agent_at(crowd, heap_pop(ref(planning.queue)).item)
        if agent.plan.stale:
            renew_plan(crowd, agent, planning)
