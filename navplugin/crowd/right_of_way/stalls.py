"""Deadlock resolution: ends a stall by yielding, or by a detour."""

from typing import Final

from navplugin.crowd.planning.strangers import ask_for_detour
from navplugin.crowd.right_of_way.free_places import Flood
from navplugin.crowd.right_of_way.settling import SETTLE_FOR_LESS, gather_together, is_settled, settle_for_less
from navplugin.crowd.right_of_way.waiting import box_with_passage, first_in_the_way, review_patience, waits_in_a_cycle
from navplugin.crowd.right_of_way.yielding import give_way, go_round
from navplugin.crowd.state.agent import (
    LOOK_RADII,
    CrowdAgent,
    Progress,
    active_route,
    cooperate,
    is_chasing,
    is_waiting,
    reaction_of,
    way_ahead,
)
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, rows_near
from navplugin.crowd.state.kinds import AGENT, CHASING, GOING, IDLE, NOBODY, NOT_YIELDING, PASSING
from navplugin.crowd.state.packs import share_a_pack
from navplugin.crowd.state.progress import distance_along, note_gains
from navplugin.crowd.state.rank import rank_of, seniority, wants_to_move
from navplugin.crowd.state.tuning import STALL_SECONDS
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, blank, free, kernel, ref
from navplugin.native.geometry import FAR, OPPOSED_COS, distance_to_box, dot, span
from navplugin.route.route import distance_left

PROMISED: Final = 2.0  # times as long before it acts on a stall, if its plan promises progress or it is idle
CLEAR_AFTER: Final = 2  # yields that led nowhere, after which the bystanders may be what is in the way
INSIST_TIMES: Final = 6  # two idlers that cannot both get home stop displacing each other after this many tries,
INSIST_PAUSE: Final = 60.0  # for this many seconds


@kernel
def clear_route(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Send off everyone who is at rest just ahead of an agent, or further along its passage."""
    agent, near = agent_at(crowd, row), blank(List[int])
    box, route = box_with_passage(agent, LOOK_RADII * agent.radius), active_route(agent)
    find_in(ref(crowd.near), box, ref(near))
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        rests = other != agent and cooperate(agent, other) and other.task == IDLE and other.yielding.kind != PASSING
        is_there = rests and distance_to_box(other.here, box) == 0
        if is_there and distance_along(route, agent.here, other.here, agent.radius + other.radius, FAR) >= 0:
            give_way(crowd, other.row, row, flood)
    free(near.items)


@kernel
def end_stall(crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Settle who makes way, between a stalled agent and whoever is in front of it."""
    row, stalled_for = agent.row, crowd.now - agent.progress.moved_at
    is_head_on = other.kind == AGENT and dot(way_ahead(agent), way_ahead(other)) < OPPOSED_COS
    opposed = other.kind == AGENT and wants_to_move(other) and (is_head_on or waits_in_a_cycle(crowd, agent))
    is_packed = agent.task == CHASING and share_a_pack(agent, other) and agent.priority <= other.priority
    if is_chasing(agent, other) or is_packed:
        return
    if not cooperate(agent, other):
        is_let_by = opposed and other.yielding.kind == PASSING and other.yielding.partner == row
        yields = opposed and not is_let_by and (seniority(agent) < seniority(other) or stalled_for > 2 * STALL_SECONDS)
        if not opposed or (yields and not give_way(crowd, row, other.row, flood)):
            ask_for_detour(crowd, agent, FAR)
    elif gather_together(agent, other) and is_settled(other) and not wants_to_move(other):
        if stalled_for > SETTLE_FOR_LESS:
            settle_for_less(crowd, row, flood)
    elif not wants_to_move(other):
        if not (agent.progress.yields > 0 and agent.task == IDLE and go_round(crowd, row, other.row, flood)):
            if not give_way(crowd, other.row, row, flood):
                go_round(crowd, row, other.row, flood)
            clear_route(crowd, row, flood)
    elif agent.progress.yields >= CLEAR_AFTER and chance(crowd) < 0.5:
        clear_route(crowd, row, flood)
    elif opposed:
        junior, senior = (row, other.row) if rank_of(agent) < rank_of(other) else (other.row, row)
        if not (give_way(crowd, junior, senior, flood) or give_way(crowd, senior, junior, flood)):
            go_round(crowd, junior, senior, flood)
        other.progress.acted_at = crowd.now


@kernel
def may_insist(crowd: Ref[Crowd], idler: Ref[CrowdAgent], other: Ref[CrowdAgent], near: Ref[List[int]]) -> bool:
    """Say whether one that is only going back to its post may have another make way. It is the last to ask."""
    has_waited = crowd.now - idler.progress.moved_at > PROMISED * STALL_SECONDS
    if (
        not has_waited
        or idler.yielding.kind != NOT_YIELDING
        or other.yielding.kind != NOT_YIELDING
        or wants_to_move(other)
    ):
        return False
    rows_near(crowd, other.here, 2 * (crowd.widest + other.radius), near)
    for index in range(near.size):
        mate = agent_at(crowd, near.items[index])
        is_near = span(mate.here, other.here) < 2 * (mate.radius + other.radius)
        if is_near and cooperate(idler, mate) and wants_to_move(mate):
            return False
    return idler.progress.insisted < INSIST_TIMES or crowd.now - idler.progress.insisted_at > INSIST_PAUSE


@kernel
def note_insisting(crowd: Ref[Crowd], progress: Ref[Progress]) -> None:
    """Count one more of an idler's tries."""
    progress.insisted = 1 if crowd.now - progress.insisted_at > INSIST_PAUSE else progress.insisted + 1
    progress.insisted_at = crowd.now


@kernel
def stall_limit(agent: Ref[CrowdAgent]) -> float:
    """Return how long an agent goes without progress before it acts: longer if its plan promises some."""
    is_promised = agent.plan.to_go[SLOTS] < agent.plan.to_go[0] - 2 * agent.radius
    return reaction_of(agent) + STALL_SECONDS * (PROMISED if is_promised else 1.0)


@kernel
def review_progress(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Look at how an agent is doing, once a slot."""
    agent = agent_at(crowd, row)
    progress = ref(agent.progress)
    note_gains(crowd, agent)
    has_stalled = crowd.now - progress.acted_at < PROMISED * STALL_SECONDS
    is_held = has_stalled or agent.stood > SLOT_TICKS or agent.yielding.kind != NOT_YIELDING
    progress.is_jammed = is_held and agent.task == GOING and not agent.drive.by_game
    left = distance_left(active_route(agent), agent.here)
    if left == 0 or is_waiting(agent) or (agent.task == CHASING and not wants_to_move(agent)):
        progress.moved_at = crowd.now if agent.yielding.kind == NOT_YIELDING else progress.moved_at
    elif crowd.now - max(progress.moved_at, progress.acted_at) > stall_limit(agent) * (1 + 0.25 * chance(crowd)):
        other = first_in_the_way(crowd, row)
        progress.acted_at, progress.active_best = crowd.now, left
        if other != NOBODY:
            progress.waits_for = other
            if wants_to_move(agent):
                end_stall(crowd, agent, agent_at(crowd, other), flood)
            elif may_insist(crowd, agent, agent_at(crowd, other), ref(flood.rows)):
                note_insisting(crowd, progress)
                end_stall(crowd, agent, agent_at(crowd, other), flood)
    if agent.task == GOING and not agent.misplaced:
        passage = ref(agent.passage)
        has_bay = passage.exit - passage.entry > passage.samples.size * agent.radius
        if passage.granted and not has_bay and left < passage.exit + 2 * agent.radius:
            clear_route(crowd, row, flood)  # whoever it drove ahead of it would be shut in
        review_patience(crowd, agent, ref(flood.rows))
