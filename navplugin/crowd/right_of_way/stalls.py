"""Deadlock resolution: ends a stall by yielding, or by a detour."""

from typing import Final

from navplugin.crowd.planning.near_walls import width_at
from navplugin.crowd.planning.strangers import ask_for_detour, is_kept_from_goal
from navplugin.crowd.right_of_way.clearing import Clearing, clear_way
from navplugin.crowd.right_of_way.commitment import note_cut
from navplugin.crowd.right_of_way.free_places import Flood
from navplugin.crowd.right_of_way.settling import OWN_SIDE, move_over
from navplugin.crowd.right_of_way.waiting import first_in_the_way, review_patience
from navplugin.crowd.right_of_way.yielding import GIVE_UP_SECONDS, go_round
from navplugin.crowd.state.agent import (
    CrowdAgent,
    active_route,
    cooperate,
    is_chasing,
    is_waiting,
    reaction_of,
    way_ahead,
)
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, notify, walls_of
from navplugin.crowd.state.kinds import AGENT, CHASING, GOING, IDLE, NOBODY, NOT_YIELDING, PASSING
from navplugin.crowd.state.notices import NOTICE_BLOCKED
from navplugin.crowd.state.packs import share_a_pack
from navplugin.crowd.state.progress import note_gains
from navplugin.crowd.state.rank import age_of, rank_of, wants_to_move
from navplugin.crowd.state.tuning import STALL_SECONDS
from navplugin.grid.columns import STRUCTURE
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import NULL, Ref, kernel, ref
from navplugin.native.geometry import FAR, OPPOSED_COS, dot
from navplugin.route.route import distance_left

JAMMED_SLOTS: Final = 15  # strangers in a jam go on planning round each other this long after either was last held up
PROMISED: Final = 2.0  # times as long before it acts on a stall, if its plan promises progress
STARVED_SECONDS: Final = (
    20.0  # clearing a way holds up many, so walkers are left to their plans this long, or less if old;
)
LOCKED_SECONDS: Final = 3.0  # or this long, if neither gets on
TIGHT_WIDTHS: Final = 3.2  # and the floor is narrower than this many times their two radii


@kernel
def is_locked(crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether planning has had its chance with two walkers: they are stuck in a tight place, or one is for long."""
    waited, tight = crowd.now - agent.progress.gained_at, TIGHT_WIDTHS * (agent.radius + other.radius)
    if agent.yielding.kind == PASSING or waited > STARVED_SECONDS / (1 + 2 * age_of(agent, crowd.now)):
        return True
    is_stuck = min(waited, crowd.now - other.progress.gained_at) > LOCKED_SECONDS
    return is_stuck and width_at(walls_of(crowd, agent), agent.here, way_ahead(agent), agent.radius, tight) < tight


@kernel
def part(crowd: Ref[Crowd], a: Ref[CrowdAgent], b: Ref[CrowdAgent], clearing: Ref[Clearing], flood: Ref[Flood]) -> None:
    """Part two walkers who block each other: the junior yields if it can, else the senior; else one goes round.

    If they are sealed in with no place to pass, both give up.
    """
    senior, junior = a if rank_of(a) > rank_of(b) else b, b if rank_of(a) > rank_of(b) else a
    flood.is_cut_short = True
    if crowd.now - senior.progress.cleared_at < STALL_SECONDS or clear_way(crowd, senior, junior.row, clearing, flood):
        return
    is_sealed_in = not flood.is_cut_short
    flood.is_cut_short = True
    if clear_way(crowd, junior, senior.row, clearing, flood):
        return
    is_sealed_in = is_sealed_in and not flood.is_cut_short
    if go_round(crowd, junior.row, senior.row, flood):
        return
    is_sealed_in = is_sealed_in and not (a.commitment.is_cut or b.commitment.is_cut)  # by a door that may open
    if is_sealed_in and a.task == GOING == b.task and crowd.now - a.progress.gained_at > max(a.patience, b.patience):
        notify(crowd, NOTICE_BLOCKED, a.row, b.row)
        notify(crowd, NOTICE_BLOCKED, b.row, a.row)


@kernel
def end_stall(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent], clearing: Ref[Clearing], flood: Ref[Flood]
) -> None:
    """Settle who makes way, between a stalled agent and whoever is in front of it."""
    row, is_walker = agent.row, other.kind == AGENT and wants_to_move(other)
    is_head_on = is_walker and dot(way_ahead(agent), way_ahead(other)) < OPPOSED_COS
    is_packed = agent.task == CHASING and share_a_pack(agent, other) and agent.priority <= other.priority
    if is_chasing(agent, other) or is_packed:
        return
    if not cooperate(agent, other):
        is_let_by = is_walker and other.yielding.kind == PASSING and other.yielding.partner == row
        if agent.claimed and is_kept_from_goal(crowd, agent, other):
            move_over(crowd, row, OWN_SIDE, flood)
        if not (is_let_by or (is_head_on and clear_way(crowd, other, row, clearing, flood))):
            ask_for_detour(crowd, agent, FAR)
    elif not is_walker:
        goes_round = agent.progress.yields > 0 and agent.task == IDLE and go_round(crowd, row, other.row, flood)
        if not (goes_round or clear_way(crowd, agent, other.row, clearing, flood) or other.yielding.kind == PASSING):
            go_round(crowd, row, other.row, flood)
    elif (is_head_on or rank_of(agent) > rank_of(other)) and is_locked(crowd, agent, other):
        part(crowd, agent, other, clearing, flood)
        other.progress.acted_at = crowd.now


@kernel
def has_lost_route(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has lost its route round a corner, as it can while a shut door hides the next waypoint."""
    if agent.task != GOING or agent.recording or agent.misplaced:
        return False
    following = agent.route.stack.items[agent.route.stack.size - 1].point
    hit = sweep(crowd.views.items[agent.view], agent.here, following, agent.radius)
    return hit.share < 1 and hit.wall != NULL and hit.wall.kind == STRUCTURE


@kernel
def stall_limit(agent: Ref[CrowdAgent]) -> float:
    """Return how long an agent goes without progress before it acts: longer if its plan promises some."""
    is_promised = agent.plan.to_go[SLOTS] < agent.plan.to_go[0] - 2 * agent.radius
    return reaction_of(agent) + STALL_SECONDS * (PROMISED if is_promised else 1.0)


@kernel
def review_progress(crowd: Ref[Crowd], agent: Ref[CrowdAgent], clearing: Ref[Clearing], flood: Ref[Flood]) -> None:
    """Look at how an agent is doing, once a slot."""
    progress, row = ref(agent.progress), agent.row
    note_gains(crowd, agent)
    is_held = (
        crowd.now - progress.acted_at < 2 * SLOT or agent.stood > SLOT_TICKS or agent.yielding.kind != NOT_YIELDING
    )
    progress.jammed_for = JAMMED_SLOTS if is_held else max(progress.jammed_for - 1, 0)
    if agent.task == IDLE or agent.task == CHASING or agent.drive.by_game:
        progress.jammed_for = 0
    left = distance_left(active_route(agent), agent.here)
    stirred_at = max(progress.moved_at, progress.acted_at, progress.cleared_at)
    if left == 0 or is_waiting(agent) or (agent.task == CHASING and not wants_to_move(agent)):
        progress.moved_at = crowd.now if agent.yielding.kind == NOT_YIELDING else progress.moved_at
    elif crowd.now - stirred_at > stall_limit(agent) * (1 + 0.25 * chance(crowd)):
        other = first_in_the_way(crowd, row)
        progress.acted_at, progress.active_best = crowd.now, left
        if has_lost_route(crowd, agent):
            note_cut(crowd, agent)
        elif other != NOBODY:
            progress.waits_for = other
            if wants_to_move(agent):
                end_stall(crowd, agent, agent_at(crowd, other), clearing, flood)
    if agent.task == GOING and not agent.misplaced:
        passage = ref(agent.passage)
        has_bay = passage.exit - passage.entry > passage.samples.size * agent.radius
        ends_inside = passage.granted and not has_bay and left < passage.exit + 2 * agent.radius
        if ends_inside and crowd.now - progress.cleared_at > GIVE_UP_SECONDS:
            clear_way(crowd, agent, NOBODY, clearing, flood)  # whoever it drove ahead of it would be shut in
        review_patience(crowd, agent, ref(flood.rows))
