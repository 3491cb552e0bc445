"""The wait-for graph: who holds an agent up, and how long it puts up with that."""

from typing import Final

from navplugin.crowd.planning.strangers import is_fixed
from navplugin.crowd.state.agent import LOOK_RADII, CrowdAgent, active_route, cooperate
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, same_deck
from navplugin.crowd.state.kinds import AGENT, AWAITING, GOING, NOBODY, NOT_YIELDING, RIDER
from navplugin.crowd.state.notices import NOTICE_BLOCKED
from navplugin.crowd.state.rank import wants_to_move
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, blank, free, kernel, ref
from navplugin.native.geometry import FAR, box_around, box_of_both, distance_to_box, span, widened
from navplugin.route.route import cursor_at, walked_on

LONGEST_WAIT_CHAIN: Final = 8  # of agents who wait for each other
JAM_RADII: Final = 15.0  # team-mates this near an agent, or its passage, are in the same jam
JAM_PATIENCES: Final = 5.0  # it waits this many times its patience for any of them to get on
LAST_PATIENCES: Final = 60.0  # whatever renews its patience, it gives up after this many without getting nearer,
LAST_SECONDS: Final = 300.0  # or this many seconds if that is longer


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
            place = step + nearness + (0 if other.stood > 0 and is_fixed(agent, other) else 2 * LOOK_RADII)
            if other != agent and nearness < 1 and place < least and same_deck(crowd, other.here, cursor.point):
                found, least = other.row, place
    free(near.items)
    return found


@kernel
def last_gain_in_jam(crowd: Ref[Crowd], agent: Ref[CrowdAgent], near: Ref[List[int]]) -> float:
    """Return when a team-mate near an agent, or near its passage, last got nearer to its goal."""
    box, latest, near.size = box_around(agent.here, agent.here, 0.0), -FAR, 0
    box = widened(box_of_both(box, agent.passage.box) if agent.passage.samples.size else box, JAM_RADII * agent.radius)
    find_in(ref(crowd.far), box, near)
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        is_mate = cooperate(agent, other) and other.task == GOING and other.progress.gained_at > other.progress.begun_at
        if is_mate and distance_to_box(other.here, box) == 0:
            latest = max(latest, other.progress.gained_at)
    return latest


@kernel
def root_of_wait(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> int:
    """Follow the wait-for graph from an agent, and return the first that does not cooperate, or NOBODY."""
    row = agent.progress.waits_for
    for _ in range(LONGEST_WAIT_CHAIN):
        if row == NOBODY or is_fixed(agent, agent_at(crowd, row)):
            return row
        row = agent_at(crowd, row).progress.waits_for if agent_at(crowd, row).kind == AGENT else NOBODY
    return NOBODY


@kernel
def may_move_off(other: Ref[CrowdAgent]) -> bool:
    """Say whether one that does not cooperate is on its way somewhere, or is a rider, or keeps the place of one."""
    has_settled = other.stood > SLOTS * SLOT_TICKS and other.yielding.kind == NOT_YIELDING
    is_on_its_way = other.task == GOING or wants_to_move(other) or not has_settled
    is_crossing = other.kind == RIDER or other.stands_for != NOBODY
    return is_crossing or (other.kind == AGENT and is_on_its_way and not other.drive.is_stuck)


@kernel
def review_patience(crowd: Ref[Crowd], agent: Ref[CrowdAgent], near: Ref[List[int]]) -> None:
    """End an order BLOCKED once patience has run out. For those who may yet make way, that takes longer."""
    progress = ref(agent.progress)
    is_hopeless = crowd.now - progress.gained_at > max(LAST_PATIENCES * agent.patience, LAST_SECONDS)
    is_hopeful = crowd.now - progress.patience_from <= agent.patience or crowd.now - progress.moved_at < 2 * SLOT
    if is_hopeful and not is_hopeless:
        return
    first = first_in_the_way(crowd, agent.row)
    progress.waits_for = progress.waits_for if first == NOBODY else first
    root = root_of_wait(crowd, agent)
    # One that is off its route has not looked for a way round, and the queue at a link has its own patience.
    is_untried = (root == first and agent.yielding.kind != NOT_YIELDING) or agent.yielding.kind == AWAITING
    may_go = root == NOBODY or is_untried or may_move_off(agent_at(crowd, root))
    waited = crowd.now - max(progress.patience_from, last_gain_in_jam(crowd, agent, near))
    if is_hopeless or not may_go or waited > JAM_PATIENCES * agent.patience:
        notify(crowd, NOTICE_BLOCKED, agent.row, progress.waits_for if root == NOBODY else root)
