"""The bottleneck arbiter: runs each passage one way at a time, in batches, while the rest wait at its entrance."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    Flood,
    begin_flood,
    find_free_place,
    is_in_capsules,
    keep_off_route,
)
from navplugin.crowd.right_of_way.passages import APPROACH_RADII, find_passage, oppose, width_at
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, end_yield, keep_off_others
from navplugin.crowd.state.agent import CrowdAgent, RouteSample, cooperate
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, walker_of
from navplugin.crowd.state.kinds import AGENT, AWAITING, IDLE, NOBODY, PASSING, QUEUING
from navplugin.crowd.state.notices import NOTICE_WANTS_DETOUR
from navplugin.crowd.state.packs import is_led_by, share_a_pack
from navplugin.crowd.state.progress import distance_along
from navplugin.crowd.state.rank import PRIORITY_SECONDS
from navplugin.grid.raycast import sees
from navplugin.grid.sliding import slide
from navplugin.grid.view import Disc, View
from navplugin.native.buckets import Buckets, file_point, find_in, reset_buckets
from navplugin.native.dialect import List, Ref, append, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, Vec, box_around, boxes_meet, span, widened
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import distance_left, end_of

BATCH_SECONDS: Final = 2.5  # plus the time to cross: how much later than someone opposite one may come, and go first
INSIDE_RADII: Final = 0.5  # an agent this near the first narrow place is in the passage, and cannot be kept out
GAP_SECONDS: Final = 0.3  # between the last one out and the first one in
SHORT_WAIT: Final = 0.8  # seconds: reservations deal with a shorter wait, without leaving the route
DOORWAY_WAIT: Final = 1.5  # the same at a doorway, where one that meets another has only a step to go back
SHALLOW_RADII: Final = 8.0  # a passage shorter than this is a doorway
PLUG_WAIT: Final = 0.9  # seconds: long enough to stand aside, too short to look for another way
ENTRANCE_RADII: Final = 5.0  # agents this near an end of a passage are counted as standing at it
SMALL_ROOM_RADII: Final = 10.0  # in a room narrower than this,
FULL: Final = 4  # this many beyond a passage, if more than before it, are let out first:
FULL_SECONDS: Final = 10.0  # for no longer than this,
FULL_WAIT: Final = 3.0  # and with a wait of this many seconds expected
PACKED: Final = 5  # this many are let out first whatever the room,
PACKED_SECONDS: Final = 60.0  # for no longer than this;
PACKED_STALL: Final = 0.5  # and those who have been stuck in the passage for this many seconds back out
IDLER_TURN: Final = 2.0  # seconds: an idler that is stuck this long keeps nobody waiting, as it cannot make them move
EXIT_RADII: Final = 8.0  # how far beyond the entrance the way of those coming out is kept clear
ENTRANCE_BIAS: Final = 1.3  # how much nearness to the entrance counts in choosing where to wait, against the walk there
DETOUR_WAIT: Final = 1.0  # seconds: a longer wait is worth a search for another way,
DETOUR_EVERY: Final = 3.0  # this often
DETOUR_SHARE: Final = 0.8  # of the wait: the most that the other way may take longer


@struct
class Arbiter:
    """Those who are at a passage, in the order in which they came."""

    queue: List[Entry]
    rows: List[int]
    near: List[int]
    passages: Buckets  # the rows, by the middles of their passages
    widest: float  # half the longest side of any passage's box
    rivals: List[int]


@kernel
def is_inside(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is in its passage already."""
    return agent.passage.entry <= INSIDE_RADII * agent.radius and agent.yielding.kind != QUEUING


@kernel
def ticket_of(agent: Ref[CrowdAgent]) -> float:
    """Return when an agent counts as having come to its passage."""
    return agent.passage.ticket - agent.priority * PRIORITY_SECONDS


@kernel
def wait_for(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> float:
    """Return how long an agent would have to wait for one that comes the other way; 0 if it need not."""
    enters, leaves = agent.passage.entry / agent.speed, (agent.passage.exit + 2 * agent.radius) / agent.speed
    clears = (other.passage.exit + 2 * other.radius) / other.speed + GAP_SECONDS
    if other.passage.granted:
        if leaves + GAP_SECONDS < other.passage.entry / other.speed:
            return 0.0  # it can be through before the other gets there
        return max(clears - enters, 1e-3)
    crossing = (agent.passage.exit - agent.passage.entry) / agent.speed
    return (
        clears if not other.passage.is_full and ticket_of(other) + BATCH_SECONDS + crossing < ticket_of(agent) else 0.0
    )


@kernel
def would_plug(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent would come to rest in its passage, ahead of another who has further to go in it."""
    left = distance_left(ref(agent.route), agent.here)
    if (
        left > agent.passage.exit + 1.5 * agent.radius
        or is_inside(agent)
        or not boxes_meet(agent.passage.box, other.passage.box)
    ):
        return False
    ahead = distance_along(ref(other.route), other.here, end_of(ref(agent.route)), agent.radius + other.radius)
    goes_further = ahead < distance_left(ref(other.route), other.here) - agent.radius
    return goes_further and ahead > left - 2 * agent.radius and other.passage.wait == 0


@kernel
def would_cut_in(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent would enter its passage just ahead of one of higher priority."""
    if other.priority <= agent.priority or ticket_of(other) > ticket_of(agent) or not other.passage.granted:
        return False
    same_entrance = span(agent.passage.samples.items[0].point, other.passage.samples.items[0].point) < 2 * agent.radius
    lead = other.passage.entry / other.speed - agent.passage.entry / agent.speed
    return same_entrance and not (is_inside(agent) or is_inside(other)) and -GAP_SECONDS < lead < PLUG_WAIT


@kernel
def lets_by(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent should let another who goes the same way in first."""
    return would_plug(agent, other) or would_cut_in(agent, other)


@kernel
def past_the_end(view: Ref[View], agent: Ref[CrowdAgent], end: Ref[RouteSample], sign: float) -> Point:
    """Return a point a little way on from (1), or back from (-1), one end of a passage."""
    outwards = Vec(end.direction.x * sign, end.direction.y * sign)
    return slide(view, end.point, outwards, 0.7 * ENTRANCE_RADII * agent.radius, agent.radius)


@kernel
def standing_near(
    crowd: Ref[Crowd], arbiter: Ref[Arbiter], agent: Ref[CrowdAgent], end: Ref[RouteSample], sign: float, until: float
) -> int:
    """Count the team-mates with orders who stand beyond one end of a passage, but none who queued after a time."""
    view, count, reach = crowd.views.items[0], 0, ENTRANCE_RADII * agent.radius
    centre = past_the_end(view, agent, end, sign)
    arbiter.near.size = 0
    find_in(ref(crowd.near), box_around(centre, centre, reach), ref(arbiter.near))
    for index in range(arbiter.near.size):
        other = agent_at(crowd, arbiter.near.items[index])
        is_late = other.passage.samples.size > 0 and other.passage.ticket > until
        if cooperate(agent, other) and other.task != IDLE and not is_late and span(other.here, centre) < reach:
            count += not share_a_pack(agent, other) and sees(view, centre, other.here, agent.radius / 8)
    return count


@kernel
def is_full_beyond(crowd: Ref[Crowd], arbiter: Ref[Arbiter], agent: Ref[CrowdAgent]) -> bool:
    """Say whether the far side of a passage is so much fuller than the near that it must empty first."""
    samples, view = ref(agent.passage.samples), crowd.views.items[0]
    waited, last = crowd.now - agent.passage.ticket, ref(samples.items[samples.size - 1])
    beyond, small = standing_near(crowd, arbiter, agent, last, 1.0, FAR), SMALL_ROOM_RADII * agent.radius
    if beyond < FULL or waited > PACKED_SECONDS:
        return False
    is_small = width_at(view, past_the_end(view, agent, last, 1.0), last.direction, agent.radius, small) < small
    if not is_small:  # a large room does not lock, so latecomers do not count there, or a stream would starve it
        beyond = standing_near(crowd, arbiter, agent, last, 1.0, agent.passage.deferred_at)
    if beyond <= standing_near(crowd, arbiter, agent, ref(samples.items[0]), -1.0, FAR):
        return False
    is_stuck = agent.passage.is_full or crowd.now - agent.progress.moved_at > PACKED_STALL
    if beyond >= PACKED and (is_stuck or not is_inside(agent)):
        return is_stuck or agent.passage.exit - agent.passage.entry > ENTRANCE_RADII * agent.radius
    return is_small and not is_inside(agent) and waited <= FULL_SECONDS


@kernel
def file_passages(crowd: Ref[Crowd], arbiter: Ref[Arbiter]) -> None:
    """Sort those who are at a passage by where that is."""
    reset_buckets(ref(arbiter.passages), APPROACH_RADII * crowd.widest, arbiter.rows.size)
    arbiter.widest = 0.0
    for index in range(arbiter.rows.size):
        box = agent_at(crowd, arbiter.rows.items[index]).passage.box
        arbiter.widest = max(arbiter.widest, (box.right - box.left) / 2, (box.top - box.bottom) / 2)
        middle = Point((box.left + box.right) / 2, (box.bottom + box.top) / 2, 0.0)
        file_point(ref(arbiter.passages), arbiter.rows.items[index], middle)


@kernel
def find_rivals(crowd: Ref[Crowd], arbiter: Ref[Arbiter], agent: Ref[CrowdAgent]) -> None:
    """List the team-mates whose passages may be an agent's own."""
    rivals, count = ref(arbiter.rivals), 0
    rivals.size = 0
    find_in(ref(arbiter.passages), widened(agent.passage.box, arbiter.widest), rivals)
    for index in range(rivals.size):
        other = agent_at(crowd, rivals.items[index])
        is_there = other != agent and other.team == agent.team and boxes_meet(agent.passage.box, other.passage.box)
        if is_there and not (share_a_pack(agent, other) or is_led_by(other, agent)):
            rivals.items[count] = other.row
            count += 1
    rivals.size = count


@kernel
def decide_entry(crowd: Ref[Crowd], arbiter: Ref[Arbiter], row: int) -> None:
    """Let an agent into its passage, or work out how long it must wait, and for whom."""
    agent, headroom = agent_at(crowd, row), crowd.views.items[0].grid.lattice.headroom
    if is_inside(agent) and crowd.now - agent.progress.moved_at > PACKED_STALL:
        agent.passage.deferred_at = FAR  # it has tried, and there is still no room
    agent.passage.is_full = is_full_beyond(crowd, arbiter, agent)
    if agent.passage.is_full:
        agent.passage.deferred_at = min(agent.passage.deferred_at, crowd.now)
    longest = FULL_WAIT if agent.passage.is_full else 0.0
    find_rivals(crowd, arbiter, agent)
    for index in range(arbiter.rivals.size):
        other = agent_at(crowd, arbiter.rivals.items[index])
        may_lose_turn = not is_inside(agent) and (is_inside(other) or other.priority > agent.priority)
        is_stuck = other.task == IDLE and agent.task != IDLE and crowd.now - other.progress.moved_at > IDLER_TURN
        wait = wait_for(agent, other) if (not agent.passage.granted or may_lose_turn) and not is_stuck else 0.0
        if wait > longest and oppose(agent, other, headroom):
            longest, agent.progress.waits_for = wait, other.row
        elif longest < PLUG_WAIT and lets_by(agent, other):
            longest, agent.progress.waits_for = PLUG_WAIT, other.row
    agent.passage.wait, agent.passage.granted = longest, longest == 0
    if longest > 0 or agent.plan.is_held_up:
        crowd.contended_at = crowd.now


@kernel
def must_stand_aside(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent's wait is too long to spend on its route, or is to let another in ahead of it."""
    is_doorway = agent.passage.exit - agent.passage.entry < SHALLOW_RADII * agent.radius
    return agent.passage.wait > (DOORWAY_WAIT if is_doorway else SHORT_WAIT) or agent.passage.wait == PLUG_WAIT


@kernel
def stand_aside(crowd: Ref[Crowd], arbiter: Ref[Arbiter], row: int, flood: Ref[Flood]) -> None:
    """Have an agent wait near the entrance, off the routes of those coming out."""
    agent, headroom = agent_at(crowd, row), crowd.views.items[0].grid.lattice.headroom
    begin_flood(flood, walker_of(crowd, agent), agent.here, 3 * APPROACH_RADII * agent.radius)
    find_rivals(crowd, arbiter, agent)
    for index in range(arbiter.rivals.size):
        other = agent_at(crowd, arbiter.rivals.items[index])
        if other.passage.granted and (oppose(agent, other, headroom) or lets_by(agent, other)):
            length, room = other.passage.exit + EXIT_RADII * other.radius, CLEAR_MARGIN * (agent.radius + other.radius)
            keep_off_route(flood, ref(other.route), other.here, length, room)
    if agent.yielding.kind == QUEUING and not is_in_capsules(
        flood, ref(flood.keep_out), end_of(ref(agent.yielding.route))
    ):
        return
    for index in range(agent.passage.samples.size):
        inside = agent.passage.samples.items[index].point
        append(Capsule, ref(flood.keep_out), Capsule(inside, inside, 3 * agent.radius))
    keep_off_others(crowd, row, flood)
    flood.bias_to, flood.bias = agent.passage.samples.items[0].point, ENTRANCE_BIAS
    flood.barrier = Capsule(flood.bias_to, flood.bias_to, 1.5 * agent.radius)
    if find_free_place(flood):
        agent.passage.entrance = agent.passage.entrance if agent.yielding.kind == QUEUING else flood.bias_to
        begin_yield(crowd, agent, QUEUING, flood)


@kernel
def ask_for_another_way(crowd: Ref[Crowd], row: int) -> None:
    """Ask for a route that avoids the passage, if it would be quicker than the queue."""
    agent = agent_at(crowd, row)
    if agent.passage.wait > DETOUR_WAIT and crowd.now - agent.passage.asked_at > DETOUR_EVERY:
        middle = agent.passage.samples.items[agent.passage.samples.size // 2]
        agent.progress.detour_at, agent.detour_worth = crowd.now, DETOUR_SHARE * agent.passage.wait * agent.speed
        agent.avoid.size, agent.passage.asked_at = 0, crowd.now
        append(Disc, ref(agent.avoid), Disc(middle.point, middle.width / 2))
        notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)


@kernel
def arbitrate(crowd: Ref[Crowd], arbiter: Ref[Arbiter], flood: Ref[Flood]) -> None:
    """Find who is at a passage, and decide who goes and who waits."""
    arbiter.queue.size, arbiter.rows.size = 0, 0
    for row in range(crowd.rows.size):
        agent = agent_at(crowd, row)
        if agent.kind != AGENT:
            continue
        if (
            distance_left(ref(agent.route), agent.here) < 2 * agent.radius
            or agent.misplaced
            or agent.yielding.kind == PASSING
            or agent.yielding.kind == AWAITING
        ):
            agent.passage.samples.size, agent.passage.granted = 0, False
        else:
            find_passage(crowd, agent)
        if agent.passage.samples.size > 0:
            agent.passage.granted = agent.passage.granted or is_inside(agent)
            # Among equal tickets the nearest comes first.
            heap_push(ref(arbiter.queue), ticket_of(agent) + 0.01 * agent.passage.entry / agent.speed, row)
        elif agent.yielding.kind == QUEUING:
            end_yield(crowd, agent)
    while arbiter.queue.size > 0:
        append(int, ref(arbiter.rows), heap_pop(ref(arbiter.queue)).item)
    file_passages(crowd, arbiter)
    for index in range(arbiter.rows.size):
        decide_entry(crowd, arbiter, arbiter.rows.items[index])
    for index in range(arbiter.rows.size):
        number = arbiter.rows.items[index]
        agent = agent_at(crowd, number)
        if agent.passage.granted:
            end_yield(crowd, agent)
        elif must_stand_aside(agent) or agent.yielding.kind == QUEUING:
            stand_aside(crowd, arbiter, number, flood)
            ask_for_another_way(crowd, number)
