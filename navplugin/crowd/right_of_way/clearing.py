"""Clearing a way, as the push of Push and Swap: whoever stands on it yields, and so does whoever stands on theirs.

Each is given a place off all earlier ways, and a way there round all earlier yielders. So the last is free to go, and
then the one before it, however dense the jam. One that is shut in goes through the asker, who must yield in turn.
"""

from typing import Final

from navplugin.crowd.planning.priority import FELLOW_COS
from navplugin.crowd.planning.tracks import beside
from navplugin.crowd.right_of_way.free_places import (
    BARRIER_SLACK,
    Capsule,
    Flood,
    bar_way,
    begin_flood,
    find_free_place,
    is_in_capsule,
)
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, CROWDING, GIVE_UP_SECONDS, begin_yield
from navplugin.crowd.state.agent import LOOK_RADII, CrowdAgent, active_route, cooperate, way_ahead
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, any_way, rows_near, walker_of
from navplugin.crowd.state.kinds import AGENT, IDLE, NOBODY, NOT_YIELDING, PASSING
from navplugin.crowd.state.progress import distance_along
from navplugin.crowd.state.rank import PASSAGE_BONUS, RANK_STEP, is_at_leisure, seniority, wants_to_move
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, box_around, dot, shifted, span, towards
from navplugin.route.route import cursor_at, end_of, left_from, walked_on

PASSING_RADII: Final = 150.0  # how far an agent goes to let another by
LANE_STEP: Final = 1.5  # radii, between the points of the lane that is cleared
OUSTING_RADII: Final = 6.0  # a yielder walks this much further for a place where nobody stands
LEAVING_RADII: Final = 4.0  # one whose plan takes it this far need not be sent off
LANE_ROOM: Final = 1.3  # of two radii: what a lane leaves on its left, if it can
WHIM: Final = 0.1  # how much a random direction counts in choosing a place, for each yield that has led nowhere
MOST_CLEARED: Final = 100  # agents, for one asker
LONGEST_CHAIN: Final = 4  # a place is also clear of those whom the asker is letting by, this many deep


@struct
class Draft:
    """An agent that is in the way."""

    row: int
    behind: int  # the yielder whose way it is on, or NOBODY if that is the asker's


@struct
class Clearing:
    """The ways that are being cleared for one asker."""

    asker: Ref[CrowdAgent]
    rank: float
    ways: List[Capsule]  # each as wide as whoever walks it
    drafts: List[Draft]
    near: List[int]


@kernel
def add_lane(crowd: Ref[Crowd], agent: Ref[CrowdAgent], ways: Ref[List[Capsule]]) -> None:
    """Add an agent's way ahead. Where it leaves no room on either side, it is moved to the right."""
    walker, route, last = walker_of(crowd, agent), active_route(agent), agent.here
    cursor, room = cursor_at(route, last), LANE_ROOM * (agent.radius + crowd.widest_agent)
    for _ in range(to_int(min(left_from(route, cursor) / agent.radius, PASSING_RADII) / LANE_STEP) + 1):
        cursor = walked_on(route, cursor, LANE_STEP * agent.radius)
        point = cursor.point
        if span(point, beside(ref(walker), cursor, -room)) < room * CLEAR_MARGIN / LANE_ROOM:
            wanted = room - span(point, beside(ref(walker), cursor, room))
            point = beside(ref(walker), cursor, -min(wanted, left_from(route, cursor)))
        append(Capsule, ways, Capsule(last, point, agent.radius))
        last = point


@kernel
def may_draft(crowd: Ref[Crowd], clearing: Ref[Clearing], other: Ref[CrowdAgent]) -> bool:
    """Say whether another is junior enough to yield, and has no part in a senior's clearing."""
    asker = clearing.asker
    if other == asker or other.misplaced:
        return False
    if other.yielding.kind == PASSING:
        return other.yielding.partner == asker.row or other.yielding.rank < clearing.rank
    if wants_to_move(other) and other.yielding.kind == NOT_YIELDING and seniority(other) > clearing.rank:
        return False
    return crowd.now - other.progress.cleared_at > GIVE_UP_SECONDS or seniority(other) + PASSAGE_BONUS < clearing.rank


@kernel
def draft_index(clearing: Ref[Clearing], row: int) -> int:
    """Return a row's place among the drafts, or MOST_CLEARED."""
    for index in range(clearing.drafts.size):
        if clearing.drafts.items[index].row == row:
            return index
    return MOST_CLEARED


@kernel
def draft_from(crowd: Ref[Crowd], clearing: Ref[Clearing], first: int, last: int, behind: int) -> None:
    """Draft those who stand on some of the ways, and have no plan to leave. Those who go the asker's way may stay."""
    near, headroom = ref(clearing.near), crowd.views.items[0].grid.lattice.headroom
    for number in range(first, last):
        way = clearing.ways.items[number]
        near.size = 0
        find_in(ref(crowd.near), box_around(way.start, way.end, way.room + crowd.widest), near)
        for index in range(near.size):
            other = agent_at(crowd, near.items[index])
            wide = Capsule(way.start, way.end, way.room + other.radius)
            if not (
                is_in_capsule(ref(wide), other.here, headroom)
                and cooperate(clearing.asker, other)
                and may_draft(crowd, clearing, other)
            ):
                continue
            is_leaving = span(other.here, other.plan.samples[SLOTS]) > LEAVING_RADII * other.radius
            is_fellow = other.task != IDLE and dot(way_ahead(other), towards(way.start, way.end)) > FELLOW_COS
            may_stay = wants_to_move(other) and (is_leaving or (is_fellow and behind == NOBODY))
            if not may_stay and draft_index(clearing, other.row) == MOST_CLEARED > clearing.drafts.size:
                append(Draft, ref(clearing.drafts), Draft(other.row, behind))


@kernel
def keep_from_being_shut_out(agent: Ref[CrowdAgent], asker: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Bar a yielder's way just beyond where the asker will stop, unless its own route leads on there."""
    route, room = active_route(asker), flood.oncoming.room
    last = walked_on(route, cursor_at(route, asker.here), FAR)
    beyond = shifted(last.point, last.direction, room)
    nearer = min(room, BARRIER_SLACK * span(agent.here, beyond))
    if distance_along(ref(agent.route), agent.here, beyond, nearer, FAR) < 0:
        bar_way(flood, beyond, room)


@kernel
def find_passing_place(crowd: Ref[Crowd], clearing: Ref[Clearing], number: int, flood: Ref[Flood]) -> bool:
    """Look for a draft's place off all the ways so far; by driving the asker back, if there is no other."""
    agent, asker = agent_at(crowd, clearing.drafts.items[number].row), clearing.asker
    begin_flood(flood, walker_of(crowd, agent), agent.here, PASSING_RADII * agent.radius)
    for index in range(clearing.ways.size):
        way = clearing.ways.items[index]
        append(Capsule, ref(flood.keep_out), Capsule(way.start, way.end, CLEAR_MARGIN * (way.room + agent.radius)))
    flood.oncoming = Capsule(asker.here, asker.here, CLEAR_MARGIN * (agent.radius + asker.radius))
    flood.crowding, flood.ousting = CROWDING, OUSTING_RADII * agent.radius
    flood.bias = min(WHIM * max(agent.progress.yields - 1, 0), 1 - WHIM)  # or it would fail in the same way for good
    flood.bias_to = shifted(agent.here, any_way(crowd), flood.limit)
    rows_near(crowd, agent.here, flood.limit, ref(flood.rows))
    barriers, keep_outs = 0, 0
    if is_at_leisure(asker):  # or two idlers would only take turns to be home
        keep_from_being_shut_out(agent, asker, flood)
    for is_firm in range(1, -1, -1):  # what can be dropped comes last
        for index in range(flood.rows.size):
            other = agent_at(crowd, flood.rows.items[index])
            room = agent.radius + other.radius
            if other == agent or span(other.here, agent.here) > flood.limit or cooperate(agent, other) == is_firm:
                continue
            append(Capsule, ref(flood.crowded), Capsule(other.here, other.here, room))
            is_drafted = draft_index(clearing, other.row) < number
            is_fixed = other != asker and not (cooperate(asker, other) and may_draft(crowd, clearing, other))
            if is_fixed or is_drafted or (other == asker and is_firm):
                bar_way(flood, other.here, room)
            is_posted = is_at_leisure(other) and other != asker
            if is_posted or (is_fixed and (is_firm or other.yielding.kind == PASSING)):
                place = other.here if is_firm else end_of(active_route(other))
                append(Capsule, ref(flood.keep_out), Capsule(place, place, room))
        if is_firm:
            barriers, keep_outs = flood.barriers.size, flood.keep_out.size
    if not is_at_leisure(asker):
        keep_from_being_shut_out(agent, asker, flood)
    if find_free_place(flood):
        return True
    flood.barriers.size, flood.keep_out.size = barriers, keep_outs
    return find_free_place(flood)


@kernel
def send_off(crowd: Ref[Crowd], clearing: Ref[Clearing], number: int, flood: Ref[Flood]) -> None:
    """Have a draft yield along the way that has been found, and draft those who stand on that."""
    draft, asker, first = clearing.drafts.items[number], clearing.asker, clearing.ways.size
    agent = agent_at(crowd, draft.row)
    begin_yield(crowd, agent, PASSING, flood)
    yielding = ref(agent.yielding)
    yielding.rank, yielding.behind = clearing.rank + (number + 1) * RANK_STEP, draft.behind
    yielding.partner, yielding.partner_order = asker.row, asker.order
    yielding.partner_yields = asker.yielding.kind != NOT_YIELDING
    agent.progress.yields, agent.progress.waits_for = agent.progress.yields + 1, asker.row
    for index in range(flood.way.size):
        start = flood.way.items[max(index - 1, 0)]
        append(Capsule, ref(clearing.ways), Capsule(start, flood.way.items[index], agent.radius))
    draft_from(crowd, clearing, first + 1, clearing.ways.size, agent.row)


@kernel
def clear_way(
    crowd: Ref[Crowd], asker: Ref[CrowdAgent], first: int, clearing: Ref[Clearing], flood: Ref[Flood]
) -> bool:
    """Clear an agent's passage, or its way just ahead. Say whether anyone yields; `first` must, if it is given."""
    is_passing = asker.yielding.kind == PASSING
    clearing.asker, clearing.rank = asker, asker.yielding.rank if is_passing else seniority(asker) + PASSAGE_BONUS
    clearing.ways.size, clearing.drafts.size = 0, 0
    if first != NOBODY:
        if not may_draft(crowd, clearing, agent_at(crowd, first)):
            return False
        append(Draft, ref(clearing.drafts), Draft(first, NOBODY))
    add_lane(crowd, asker, ref(clearing.ways))
    ahead = LOOK_RADII * asker.radius
    if asker.passage.samples.size > 0 and asker.yielding.kind == NOT_YIELDING and asker.passage.entry < ahead:
        ahead = max(ahead, asker.passage.exit + asker.radius)
    draft_from(crowd, clearing, 0, min(clearing.ways.size, to_int(ahead / asker.radius / LANE_STEP) + 1), NOBODY)
    partner = asker
    for _ in range(LONGEST_CHAIN):
        if partner.yielding.kind != PASSING or draft_index(clearing, partner.yielding.partner) < MOST_CLEARED:
            break
        partner = agent_at(crowd, partner.yielding.partner)
        if partner.kind == AGENT:
            add_lane(crowd, partner, ref(clearing.ways))
    number: int = 0
    is_begun = False
    while number < clearing.drafts.size:
        if find_passing_place(crowd, clearing, number, flood):
            send_off(crowd, clearing, number, flood)
            is_begun = True
        elif number == 0 and first != NOBODY:
            return False
        number += 1
    if is_begun:
        asker.progress.waits_for, asker.progress.cleared_at = clearing.drafts.items[0].row, crowd.now
        asker.plan.stale = True
    return is_begun
