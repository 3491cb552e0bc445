"""Deadlock resolution: ends a stall by yielding or by a detour, and gives up when patience runs out."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import Flood
from navplugin.crowd.right_of_way.settling import SETTLE_FOR_LESS, gather_together, is_settled, settle_for_less
from navplugin.crowd.right_of_way.yielding import give_way, go_round
from navplugin.crowd.state.agent import CrowdAgent, Progress, active_route, cooperate, is_chasing, is_solid, way_ahead
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, notify, rows_near, same_deck
from navplugin.crowd.state.kinds import AGENT, CHASING, GOING, IDLE, NOBODY, NOT_YIELDING, PASSING
from navplugin.crowd.state.notices import NOTICE_BLOCKED, NOTICE_WANTS_DETOUR, NOTICE_WANTS_SHORTCUT
from navplugin.crowd.state.packs import share_a_pack
from navplugin.crowd.state.progress import distance_along, note_gains
from navplugin.crowd.state.rank import rank_of, seniority, wants_to_move
from navplugin.grid.view import Disc
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref
from navplugin.native.geometry import FAR, OPPOSED_COS, box_around, box_of_both, boxes_meet, dot, span, widened
from navplugin.route.route import cursor_at, distance_left, end_of, walked_on

STALL_SECONDS: Final = 0.8  # without progress, before an agent does something about it;
PROMISED: Final = 2.5  # this many times as long if its plan promises some,
IDLER_STALLS: Final = 2.0  # or this many if it is only going back to its post
CLEAR_AFTER: Final = 2  # yields that led nowhere, after which the bystanders may be what is in the way
INSIST_TIMES: Final = 6  # two idlers that cannot both get home stop displacing each other after this many tries,
INSIST_PAUSE: Final = 60.0  # for this many seconds
LONGEST_CYCLE: Final = 8  # of agents who wait for each other
LOOK_RADII: Final = 8  # how far along its route it looks for whoever is in the way
JAM_RADII: Final = 15.0  # team-mates this near an agent, or its passage, are in the same jam
JAM_PATIENCES: Final = 36.0  # it waits this many times its patience while some of them get on,
SHUFFLE_PATIENCES: Final = 6.0  # and this many while they only make way for each other
LAST_PATIENCES: Final = 60.0  # whatever renews its patience, it gives up after this many without getting nearer,
LAST_SECONDS: Final = 300.0  # or this many seconds if that is longer
STRAYED_RADII: Final = 10.0  # an agent pushed this far back may have a shorter way now
AVOIDED_RADII: Final = 30.0  # a detour goes round the non-cooperating rows that stand this near


@kernel
def first_in_the_way(crowd: Ref[Crowd], row: int) -> int:
    """Return who stands first on the next part of an agent's route, or NOBODY. The non-cooperating come first."""
    agent, near, found, route = agent_at(crowd, row), blank(List[int]), NOBODY, active_route(agent_at(crowd, row))
    cursor, least, reach = cursor_at(route, agent.here), FAR, (LOOK_RADII + 1) * agent.radius + crowd.widest
    find_in(ref(crowd.near), box_around(agent.here, agent.here, reach), ref(near))
    for step in range(2 * LOOK_RADII):
        cursor = walked_on(route, cursor, agent.radius / 2)
        for index in range(near.size):
            other = agent_at(crowd, near.items[index])
            nearness = span(other.here, cursor.point) / (agent.radius + other.radius)
            is_fixed = other.stood > 0 and not cooperate(agent, other) and not is_chasing(agent, other)
            place = step + nearness + (0 if is_fixed else 2 * LOOK_RADII)
            if other != agent and nearness < 1 and place < least and same_deck(crowd, other.here, cursor.point):
                found, least = other.row, place
    free(near.items)
    return found


@kernel
def ask_for_detour(crowd: Ref[Crowd], row: int) -> None:
    """Ask for a route round the non-cooperating rows near an agent, and those that still stand where it met them."""
    agent = agent_at(crowd, row)
    known = agent.avoid.size
    for index in range(crowd.rows.size):
        other = agent_at(crowd, index)
        if is_solid(other) and not cooperate(agent, other) and not is_chasing(agent, other):
            reach = AVOIDED_RADII * agent.radius if other.stood > 0 else 3 * (agent.radius + other.radius)
            is_avoided = span(other.here, agent.here) < reach
            for disc in range(known):
                is_avoided = is_avoided or span(agent.avoid.items[disc].centre, other.here) < other.radius
            if is_avoided:
                append(Disc, ref(agent.avoid), Disc(other.here, other.radius))
    for index in range(agent.avoid.size - known):
        agent.avoid.items[index] = agent.avoid.items[known + index]
    agent.avoid.size -= known
    agent.detour_worth, agent.progress.detour_at = FAR, crowd.now
    notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)


@kernel
def is_kept_from_goal(crowd: Ref[Crowd], agent: Ref[CrowdAgent], blocker: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has come up to a non-cooperating row on its goal. Detours would only circle that."""
    if agent.task != GOING or agent.route.beyond > 0:
        return False
    goal, is_near = end_of(ref(agent.route)), distance_left(ref(agent.route), agent.here) < LOOK_RADII * agent.radius
    for index in range(crowd.rows.size):
        other = agent_at(crowd, index)
        is_fixed = (is_near or other == blocker) and is_solid(other) and not cooperate(agent, other)
        if is_fixed and span(other.here, goal) < agent.radius + other.radius and same_deck(crowd, other.here, goal):
            return True
    return False


@kernel
def meets_head_on(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether two agents want to go opposite ways."""
    return dot(way_ahead(a), way_ahead(b)) < OPPOSED_COS


@kernel
def waits_in_a_cycle(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether the wait-for graph leads from an agent back to it, through others who are all stalled."""
    row = agent.progress.waits_for
    for _ in range(LONGEST_CYCLE):
        if row == NOBODY or row == agent.row:
            break
        other = agent_at(crowd, row)
        is_stalled = (
            other.kind == AGENT and wants_to_move(other) and crowd.now - other.progress.moved_at > STALL_SECONDS
        )
        row = other.progress.waits_for if is_stalled else NOBODY
    return row == agent.row


@kernel
def clear_route(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Send off everyone who is at rest just ahead of a stalled agent, or further along its passage."""
    agent = agent_at(crowd, row)
    box = box_around(agent.here, agent.here, LOOK_RADII * agent.radius)
    box = box_of_both(box, agent.passage.box) if agent.passage.samples.size > 0 else box
    for index in range(crowd.rows.size):
        other = agent_at(crowd, index)
        rests = index != row and cooperate(agent, other) and other.task == IDLE and other.yielding.kind != PASSING
        is_there = rests and boxes_meet(box, box_around(other.here, other.here, other.radius))
        if is_there and distance_along(active_route(agent), agent.here, other.here, agent.radius + other.radius) >= 0:
            give_way(crowd, index, row, flood)


@kernel
def end_stall(crowd: Ref[Crowd], row: int, other_row: int, flood: Ref[Flood]) -> None:
    """Settle who makes way, between a stalled agent and whoever is in front of it."""
    agent, other = agent_at(crowd, row), agent_at(crowd, other_row)
    opposed = (
        other.kind == AGENT and wants_to_move(other) and (meets_head_on(agent, other) or waits_in_a_cycle(crowd, agent))
    )
    if is_chasing(agent, other) or (
        agent.task == CHASING and share_a_pack(agent, other) and agent.priority <= other.priority
    ):
        return
    if not cooperate(agent, other):
        agent.progress.obstructed_at = crowd.now
        yields = opposed and (
            seniority(agent) < seniority(other) or crowd.now - agent.progress.moved_at > 2 * STALL_SECONDS
        )
        if opposed and other.yielding.kind == PASSING and other.yielding.partner == row:
            return
        is_stuck = not (yields and give_way(crowd, row, other_row, flood)) and (yields or not opposed)
        if is_stuck and (opposed or not is_kept_from_goal(crowd, agent, other)):
            ask_for_detour(crowd, row)
    elif gather_together(agent, other) and is_settled(other) and not wants_to_move(other):
        if crowd.now - agent.progress.moved_at > SETTLE_FOR_LESS:
            settle_for_less(crowd, row, flood)
    elif not wants_to_move(other):
        if not (agent.progress.yields > 0 and agent.task == IDLE and go_round(crowd, row, other_row, flood)):
            if not give_way(crowd, other_row, row, flood):
                go_round(crowd, row, other_row, flood)
            clear_route(crowd, row, flood)
    elif agent.progress.yields >= CLEAR_AFTER and chance(crowd) < 0.5:
        clear_route(crowd, row, flood)
    elif opposed:
        junior, senior = (row, other_row) if rank_of(agent) < rank_of(other) else (other_row, row)
        if not (give_way(crowd, junior, senior, flood) or give_way(crowd, senior, junior, flood)):
            go_round(crowd, junior, senior, flood)
        other.progress.acted_at = crowd.now


@kernel
def extend_patience(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Renew an agent's patience if the jam of team-mates that it is in is still working itself out."""
    progress, near, box = ref(agent.progress), blank(List[int]), box_around(agent.here, agent.here, 0.0)
    box = box_of_both(box, agent.passage.box) if agent.passage.samples.size > 0 else box
    box, shuffled_at, obstructed_at = widened(box, JAM_RADII * agent.radius), -FAR, -FAR
    find_in(ref(crowd.far), box, ref(near))
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if cooperate(agent, other) and boxes_meet(box, box_around(other.here, other.here, 0.0)):
            obstructed_at = max(obstructed_at, other.progress.obstructed_at)
            if other.task == GOING and other != agent:
                progress.jam_gained_at = max(progress.jam_gained_at, other.progress.gained_at)
            if other.task != IDLE or distance_left(active_route(other), other.here) > 0:
                shuffled_at = max(shuffled_at, other.progress.moved_at)
    free(near.items)
    progress.patience_from = max(progress.patience_from, progress.jam_gained_at)
    is_young = crowd.now - max(progress.gained_at, progress.jam_gained_at) < SHUFFLE_PATIENCES * agent.patience
    if is_young and crowd.now - obstructed_at > 2 * agent.patience:  # no shuffling moves the non-cooperating
        progress.patience_from = max(progress.patience_from, shuffled_at)


@kernel
def is_past_deadline(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has got no nearer for so long that no stirring of its own, or of others, counts any more."""
    return crowd.now - agent.progress.neared_at > max(LAST_PATIENCES * agent.patience, LAST_SECONDS)


@kernel
def give_up_or_wait(crowd: Ref[Crowd], row: int) -> None:
    """End an order BLOCKED, unless it is team-mates who hold the agent up, and they are getting somewhere."""
    agent, first = agent_at(crowd, row), first_in_the_way(crowd, row)
    progress = ref(agent.progress)
    if first == NOBODY and agent.route.beyond > 0 and distance_left(ref(agent.route), agent.here) < agent.radius:
        first = progress.waits_for  # who stands at the link's far end
    is_obstructed = first != NOBODY and not cooperate(agent, agent_at(crowd, first))
    is_passing = first != NOBODY and agent_at(crowd, first).stands_for != NOBODY  # a rider is about to move off
    if is_passing or (agent.passage.samples.size > 0 and agent.passage.is_full):
        progress.patience_from = crowd.now
    elif not is_obstructed and crowd.now - progress.gained_at < JAM_PATIENCES * agent.patience:
        extend_patience(crowd, agent)
    if crowd.now - progress.patience_from > agent.patience or is_past_deadline(crowd, agent):
        notify(crowd, NOTICE_BLOCKED, row, first if first != NOBODY else progress.waits_for)


@kernel
def may_insist(crowd: Ref[Crowd], idler: Ref[CrowdAgent], other: Ref[CrowdAgent], near: Ref[List[int]]) -> bool:
    """Say whether one that is only going back to its post may have another make way. It is the last to ask."""
    has_waited = crowd.now - idler.progress.moved_at > IDLER_STALLS * STALL_SECONDS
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
    return STALL_SECONDS * (PROMISED if agent.plan.to_go[SLOTS] < agent.plan.to_go[0] - 2 * agent.radius else 1.0)


@kernel
def review_progress(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Look at how an agent is doing, once a slot."""
    agent = agent_at(crowd, row)
    progress = ref(agent.progress)
    note_gains(crowd, agent)
    left = distance_left(active_route(agent), agent.here)
    if left == 0 or (agent.task == CHASING and not wants_to_move(agent)):
        progress.moved_at = crowd.now if agent.yielding.kind == NOT_YIELDING else progress.moved_at
    elif crowd.now - max(progress.moved_at, progress.acted_at) > stall_limit(agent) * (1 + 0.25 * chance(crowd)):
        other = first_in_the_way(crowd, row)
        progress.acted_at, progress.active_best = crowd.now, left
        if other != NOBODY:
            progress.waits_for = other
            if wants_to_move(agent):
                end_stall(crowd, row, other, flood)
            elif may_insist(crowd, agent, agent_at(crowd, other), ref(flood.rows)):
                note_insisting(crowd, progress)
                end_stall(crowd, row, other, flood)
    if agent.task == GOING and not agent.misplaced:
        if crowd.now - progress.patience_from > agent.patience or is_past_deadline(crowd, agent):
            give_up_or_wait(crowd, row)
        elif (
            distance_left(ref(agent.route), agent.here) > progress.record + STRAYED_RADII * agent.radius
            and crowd.now - progress.detour_at > 2 * STALL_SECONDS
            and agent.yielding.kind == NOT_YIELDING
        ):
            progress.detour_at = crowd.now
            notify(crowd, NOTICE_WANTS_SHORTCUT, row, NOBODY)
