"""Ends stalls where that can be done, and gives up where it cannot."""

from typing import Final

from navplugin.crowd.errands import distance_along, give_way, go_round
from navplugin.crowd.progress import note_gains
from navplugin.crowd.pursuit.packs import share_a_pack
from navplugin.crowd.rank import rank_of, seniority, wants_to_move
from navplugin.crowd.settling import SETTLE_FOR_LESS, gather_together, is_settled, settle_for_less
from navplugin.crowd.spots import Flood
from navplugin.crowd.state import (
    AGENT,
    CHASING,
    GOING,
    IDLE,
    NO_ERRAND,
    NOBODY,
    NOTICE_BLOCKED,
    NOTICE_WANTS_DETOUR,
    NOTICE_WANTS_SHORTCUT,
    PASSING,
    SLOTS,
    Crowd,
    Mover,
    Progress,
    active_route,
    chance,
    cooperate,
    is_prey,
    is_solid,
    mover_at,
    notify,
    rows_near,
    same_deck,
    way_ahead,
)
from navplugin.grid.view import Disc
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, blank, free, kernel, ref
from navplugin.native.geometry import FAR, OPPOSED_COS, box_around, box_of_both, boxes_meet, dot, span, widened
from navplugin.route.route import cursor_at, distance_left, end_of, walked_on

STALL_SECONDS: Final = 0.8  # without progress, before an agent does something about it;
PROMISED: Final = 2.5  # this many times as long if its plan promises some,
IDLER_STALLS: Final = 2.0  # or this many if it is only going back to its post
CLEAR_AFTER: Final = 2  # errands that led nowhere, after which the bystanders may be what is in the way
INSIST_TIMES: Final = 6  # two idlers that cannot both get home stop displacing each other after this many tries,
INSIST_PAUSE: Final = 60.0  # for this many seconds
LOOK_RADII: Final = 8  # how far along its route it looks for whoever is in the way
THRONG_RADII: Final = 15.0  # team-mates this near an agent, or its passage, are in the same jam
THRONG_PATIENCES: Final = 36.0  # it waits this many times its patience while some of them get on,
SHUFFLE_PATIENCES: Final = 6.0  # and this many while they only make way for each other
LAST_PATIENCES: Final = 60.0  # whatever gives it hope, it gives up after this many without getting nearer,
LAST_SECONDS: Final = 300.0  # or this many seconds if that is longer
STRAYED_RADII: Final = 10.0  # an agent pushed this far back may have a shorter way now
STRANGERS_RADII: Final = 30.0  # a detour goes round the strangers that stand this near


@kernel
def first_in_the_way(crowd: Ref[Crowd], row: int) -> int:
    """Return who stands on the next part of an agent's route: a stranger if one does, else the first; or NOBODY."""
    mover, near, found, route = mover_at(crowd, row), blank(List[int]), NOBODY, active_route(mover_at(crowd, row))
    cursor, least, reach = cursor_at(route, mover.here), FAR, (LOOK_RADII + 1) * mover.radius + crowd.widest
    find_in(ref(crowd.near), box_around(mover.here, mover.here, reach), ref(near))
    for step in range(2 * LOOK_RADII):
        cursor = walked_on(route, cursor, mover.radius / 2)
        for index in range(near.size):
            other = mover_at(crowd, near.items[index])
            nearness = span(other.here, cursor.point) / (mover.radius + other.radius)
            is_fixed = other.stood > 0 and not cooperate(mover, other) and not is_prey(mover, other)
            place = step + nearness + (0 if is_fixed else 2 * LOOK_RADII)
            if other != mover and nearness < 1 and place < least and same_deck(crowd, other.here, cursor.point):
                found, least = other.row, place
    free(near.items)
    return found


@kernel
def ask_for_detour(crowd: Ref[Crowd], row: int) -> None:
    """Ask for a route round the strangers that stand near an agent, and those that still stand where it met them."""
    mover = mover_at(crowd, row)
    known = mover.avoid.size
    for index in range(crowd.rows.size):
        other = mover_at(crowd, index)
        if is_solid(other) and not cooperate(mover, other) and not is_prey(mover, other):
            reach = STRANGERS_RADII * mover.radius if other.stood > 0 else 3 * (mover.radius + other.radius)
            is_avoided = span(other.here, mover.here) < reach
            for disc in range(known):
                is_avoided = is_avoided or span(mover.avoid.items[disc].centre, other.here) < other.radius
            if is_avoided:
                append(Disc, ref(mover.avoid), Disc(other.here, other.radius))
    for index in range(mover.avoid.size - known):
        mover.avoid.items[index] = mover.avoid.items[known + index]
    mover.avoid.size -= known
    mover.detour_worth, mover.progress.detour_at = FAR, crowd.now
    notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)


@kernel
def is_kept_from_goal(crowd: Ref[Crowd], mover: Ref[Mover], blocker: Ref[Mover]) -> bool:
    """Say whether an agent has come up to a stranger who stands on its goal. Detours would only circle that."""
    if mover.task != GOING or mover.route.beyond > 0:
        return False
    goal, is_near = end_of(ref(mover.route)), distance_left(ref(mover.route), mover.here) < LOOK_RADII * mover.radius
    for index in range(crowd.rows.size):
        other = mover_at(crowd, index)
        is_fixed = (is_near or other == blocker) and is_solid(other) and not cooperate(mover, other)
        if is_fixed and span(other.here, goal) < mover.radius + other.radius and same_deck(crowd, other.here, goal):
            return True
    return False


@kernel
def meets_head_on(a: Ref[Mover], b: Ref[Mover]) -> bool:
    """Say whether two agents want to go opposite ways."""
    return dot(way_ahead(a), way_ahead(b)) < OPPOSED_COS


@kernel
def clear_route(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Send off everyone who is at rest just ahead of a stalled agent, or further along its passage."""
    mover = mover_at(crowd, row)
    box = box_around(mover.here, mover.here, LOOK_RADII * mover.radius)
    box = box_of_both(box, mover.passage.box) if mover.passage.samples.size > 0 else box
    for index in range(crowd.rows.size):
        other = mover_at(crowd, index)
        rests = index != row and cooperate(mover, other) and other.task == IDLE and other.errand.kind != PASSING
        is_there = rests and boxes_meet(box, box_around(other.here, other.here, other.radius))
        if is_there and distance_along(active_route(mover), mover.here, other.here, mover.radius + other.radius) >= 0:
            give_way(crowd, index, row, flood)


@kernel
def end_stall(crowd: Ref[Crowd], row: int, other_row: int, flood: Ref[Flood]) -> None:
    """Settle who makes way, between a stalled agent and whoever is in front of it."""
    mover, other = mover_at(crowd, row), mover_at(crowd, other_row)
    opposed = other.kind == AGENT and wants_to_move(other) and meets_head_on(mover, other)
    if is_prey(mover, other) or (
        mover.task == CHASING and share_a_pack(mover, other) and mover.priority <= other.priority
    ):
        return
    if not cooperate(mover, other):
        mover.progress.stranger_at = crowd.now
        yields = opposed and (
            seniority(mover) < seniority(other) or crowd.now - mover.progress.moved_at > 2 * STALL_SECONDS
        )
        if opposed and other.errand.kind == PASSING and other.errand.partner == row:
            return
        is_stuck = not (yields and give_way(crowd, row, other_row, flood)) and (yields or not opposed)
        if is_stuck and (opposed or not is_kept_from_goal(crowd, mover, other)):
            ask_for_detour(crowd, row)
    elif gather_together(mover, other) and is_settled(other) and not wants_to_move(other):
        if crowd.now - mover.progress.moved_at > SETTLE_FOR_LESS:
            settle_for_less(crowd, row, flood)
    elif not wants_to_move(other):
        if not (mover.progress.errands > 0 and mover.task == IDLE and go_round(crowd, row, other_row, flood)):
            if not give_way(crowd, other_row, row, flood):
                go_round(crowd, row, other_row, flood)
            clear_route(crowd, row, flood)
    elif mover.progress.errands >= CLEAR_AFTER and chance(crowd) < 0.5:
        clear_route(crowd, row, flood)
    elif opposed:
        junior, senior = (row, other_row) if rank_of(mover) < rank_of(other) else (other_row, row)
        if not (give_way(crowd, junior, senior, flood) or give_way(crowd, senior, junior, flood)):
            go_round(crowd, junior, senior, flood)
        other.progress.acted_at = crowd.now


@kernel
def hope_from_the_throng(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Renew an agent's hope if the jam of team-mates that it is in is still working itself out."""
    progress, near, box = ref(mover.progress), blank(List[int]), box_around(mover.here, mover.here, 0.0)
    box = box_of_both(box, mover.passage.box) if mover.passage.samples.size > 0 else box
    box, shuffled_at, stranger_at = widened(box, THRONG_RADII * mover.radius), -FAR, -FAR
    find_in(ref(crowd.far), box, ref(near))
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        if cooperate(mover, other) and boxes_meet(box, box_around(other.here, other.here, 0.0)):
            stranger_at = max(stranger_at, other.progress.stranger_at)
            if other.task == GOING and other != mover:
                progress.throng_at = max(progress.throng_at, other.progress.gained_at)
            if other.task != IDLE or distance_left(active_route(other), other.here) > 0:
                shuffled_at = max(shuffled_at, other.progress.moved_at)
    free(near.items)
    progress.hoped_at = max(progress.hoped_at, progress.throng_at)
    is_young = crowd.now - max(progress.gained_at, progress.throng_at) < SHUFFLE_PATIENCES * mover.patience
    if is_young and crowd.now - stranger_at > 2 * mover.patience:  # no shuffling will move a stranger
        progress.hoped_at = max(progress.hoped_at, shuffled_at)


@kernel
def has_hoped_too_long(crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Say whether an agent has got no nearer for so long that no stirring of its own, or of others, counts any more."""
    return crowd.now - mover.progress.neared_at > max(LAST_PATIENCES * mover.patience, LAST_SECONDS)


@kernel
def give_up_or_hope(crowd: Ref[Crowd], row: int) -> None:
    """End an order BLOCKED, unless it is team-mates who hold the agent up, and they are getting somewhere."""
    mover, first = mover_at(crowd, row), first_in_the_way(crowd, row)
    progress = ref(mover.progress)
    if first == NOBODY and mover.route.beyond > 0 and distance_left(ref(mover.route), mover.here) < mover.radius:
        first = progress.waits_for  # who stands at the link's far end
    by_stranger = first != NOBODY and not cooperate(mover, mover_at(crowd, first))
    is_passing = first != NOBODY and mover_at(crowd, first).stands_for != NOBODY  # a rider is about to move off
    if is_passing or (mover.passage.samples.size > 0 and mover.passage.is_full):
        progress.hoped_at = crowd.now
    elif not by_stranger and crowd.now - progress.gained_at < THRONG_PATIENCES * mover.patience:
        hope_from_the_throng(crowd, mover)
    if crowd.now - progress.hoped_at > mover.patience or has_hoped_too_long(crowd, mover):
        notify(crowd, NOTICE_BLOCKED, row, first if first != NOBODY else progress.waits_for)


@kernel
def may_insist(crowd: Ref[Crowd], idler: Ref[Mover], other: Ref[Mover], near: Ref[List[int]]) -> bool:
    """Say whether one that is only going back to its post may have another make way. It is the last to ask."""
    has_waited = crowd.now - idler.progress.moved_at > IDLER_STALLS * STALL_SECONDS
    if not has_waited or idler.errand.kind != NO_ERRAND or other.errand.kind != NO_ERRAND or wants_to_move(other):
        return False
    rows_near(crowd, other.here, 2 * (crowd.widest + other.radius), near)
    for index in range(near.size):
        mate = mover_at(crowd, near.items[index])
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
def stall_limit(mover: Ref[Mover]) -> float:
    """Return how long an agent goes without progress before it acts: longer if its plan promises some."""
    return STALL_SECONDS * (PROMISED if mover.plan.to_go[SLOTS] < mover.plan.to_go[0] - 2 * mover.radius else 1.0)


@kernel
def review_progress(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Look at how an agent is doing, once a slot."""
    mover = mover_at(crowd, row)
    progress = ref(mover.progress)
    note_gains(crowd, mover)
    left = distance_left(active_route(mover), mover.here)
    if left == 0 or (mover.task == CHASING and not wants_to_move(mover)):
        progress.moved_at = crowd.now if mover.errand.kind == NO_ERRAND else progress.moved_at
    elif crowd.now - max(progress.moved_at, progress.acted_at) > stall_limit(mover) * (1 + 0.25 * chance(crowd)):
        other = first_in_the_way(crowd, row)
        progress.acted_at, progress.active_best = crowd.now, left
        if other != NOBODY:
            progress.waits_for = other
            if wants_to_move(mover):
                end_stall(crowd, row, other, flood)
            elif may_insist(crowd, mover, mover_at(crowd, other), ref(flood.rows)):
                note_insisting(crowd, progress)
                end_stall(crowd, row, other, flood)
    if mover.task == GOING and not mover.misplaced:
        if crowd.now - progress.hoped_at > mover.patience or has_hoped_too_long(crowd, mover):
            give_up_or_hope(crowd, row)
        elif (
            distance_left(ref(mover.route), mover.here) > progress.record + STRAYED_RADII * mover.radius
            and crowd.now - progress.detour_at > 2 * STALL_SECONDS
            and mover.errand.kind == NO_ERRAND
        ):
            progress.detour_at = crowd.now
            notify(crowd, NOTICE_WANTS_SHORTCUT, row, NOBODY)
