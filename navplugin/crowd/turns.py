"""Runs each narrow passage one way at a time, in batches, while the others wait beside its mouth."""

from typing import Final

from navplugin.crowd.errands import LANE_MARGIN, begin_errand, distance_along, end_errand, mind_the_others
from navplugin.crowd.passages import APPROACH_RADII, find_passage, oppose, width_at
from navplugin.crowd.pursuit.packs import is_led_by, share_a_pack
from navplugin.crowd.rank import PRIORITY_SECONDS
from navplugin.crowd.spots import Flood, Lane, begin_flood, find_spot, is_in_lanes, keep_off_route
from navplugin.crowd.state import (
    AGENT,
    AWAITING,
    IDLE,
    NOBODY,
    NOTICE_WANTS_DETOUR,
    PASSING,
    QUEUING,
    Crowd,
    Mover,
    Sample,
    cooperate,
    mover_at,
    notify,
    walker_of,
)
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
MOUTH_RADII: Final = 5.0  # agents this near a mouth are counted as standing at it
SMALL_ROOM_RADII: Final = 10.0  # in a room narrower than this,
FULL: Final = 4  # this many beyond a passage, if more than before it, are let out first:
FULL_SECONDS: Final = 10.0  # for no longer than this,
FULL_WAIT: Final = 3.0  # and with a wait of this many seconds expected
PACKED: Final = 5  # this many are let out first whatever the room,
PACKED_SECONDS: Final = 60.0  # for no longer than this;
PACKED_STALL: Final = 0.5  # and those who have been stuck in the passage for this many seconds back out
IDLER_TURN: Final = 2.0  # seconds: an idler that is stuck this long keeps nobody waiting, as it cannot make them move
EXIT_RADII: Final = 8.0  # how far beyond the mouth the way of those coming out is kept clear
MOUTH_LURE: Final = 1.3  # how much nearness to the mouth counts in choosing where to wait, against the walk there
DETOUR_WAIT: Final = 1.0  # seconds: a longer wait is worth a search for another way,
DETOUR_EVERY: Final = 3.0  # this often
DETOUR_SHARE: Final = 0.8  # of the wait: the most that the other way may take longer


@struct
class Turns:
    """Those who are at a passage, in the order in which they came."""

    queue: List[Entry]
    rows: List[int]
    near: List[int]
    passages: Buckets  # the rows, by the middles of their passages
    widest: float  # half the longest side of any passage's box
    rivals: List[int]


@kernel
def is_inside(mover: Ref[Mover]) -> bool:
    """Say whether an agent is in its passage already."""
    return mover.passage.entry <= INSIDE_RADII * mover.radius and mover.errand.kind != QUEUING


@kernel
def ticket_of(mover: Ref[Mover]) -> float:
    """Return when an agent counts as having come to its passage."""
    return mover.passage.ticket - mover.priority * PRIORITY_SECONDS


@kernel
def wait_for(mover: Ref[Mover], other: Ref[Mover]) -> float:
    """Return how long an agent would have to wait for one that comes the other way; 0 if it need not."""
    enters, leaves = mover.passage.entry / mover.speed, (mover.passage.exit + 2 * mover.radius) / mover.speed
    clears = (other.passage.exit + 2 * other.radius) / other.speed + GAP_SECONDS
    if other.passage.granted:
        if leaves + GAP_SECONDS < other.passage.entry / other.speed:
            return 0.0  # it can be through before the other gets there
        return max(clears - enters, 1e-3)
    crossing = (mover.passage.exit - mover.passage.entry) / mover.speed
    return (
        clears if not other.passage.is_full and ticket_of(other) + BATCH_SECONDS + crossing < ticket_of(mover) else 0.0
    )


@kernel
def would_plug(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an agent would come to rest in its passage, ahead of another who has further to go in it."""
    left = distance_left(ref(mover.route), mover.here)
    if (
        left > mover.passage.exit + 1.5 * mover.radius
        or is_inside(mover)
        or not boxes_meet(mover.passage.box, other.passage.box)
    ):
        return False
    ahead = distance_along(ref(other.route), other.here, end_of(ref(mover.route)), mover.radius + other.radius)
    goes_further = ahead < distance_left(ref(other.route), other.here) - mover.radius
    return goes_further and ahead > left - 2 * mover.radius and other.passage.wait == 0


@kernel
def would_cut_in(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an agent would enter its passage just ahead of one of higher priority."""
    if other.priority <= mover.priority or ticket_of(other) > ticket_of(mover) or not other.passage.granted:
        return False
    same_mouth = span(mover.passage.samples.items[0].point, other.passage.samples.items[0].point) < 2 * mover.radius
    lead = other.passage.entry / other.speed - mover.passage.entry / mover.speed
    return same_mouth and not (is_inside(mover) or is_inside(other)) and -GAP_SECONDS < lead < PLUG_WAIT


@kernel
def lets_by(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an agent should let another who goes the same way in first."""
    return would_plug(mover, other) or would_cut_in(mover, other)


@kernel
def past_the_mouth(view: Ref[View], mover: Ref[Mover], end: Ref[Sample], sign: float) -> Point:
    """Return a point a little way on from (1), or back from (-1), one end of a passage."""
    outwards = Vec(end.direction.x * sign, end.direction.y * sign)
    return slide(view, end.point, outwards, 0.7 * MOUTH_RADII * mover.radius, mover.radius)


@kernel
def standing_near(
    crowd: Ref[Crowd], turns: Ref[Turns], mover: Ref[Mover], end: Ref[Sample], sign: float, until: float
) -> int:
    """Count the team-mates with orders who stand beyond one end of a passage, but none who queued after a time."""
    view, count, reach = crowd.views.items[0], 0, MOUTH_RADII * mover.radius
    centre = past_the_mouth(view, mover, end, sign)
    turns.near.size = 0
    find_in(ref(crowd.near), box_around(centre, centre, reach), ref(turns.near))
    for index in range(turns.near.size):
        other = mover_at(crowd, turns.near.items[index])
        is_late = other.passage.samples.size > 0 and other.passage.ticket > until
        if cooperate(mover, other) and other.task != IDLE and not is_late and span(other.here, centre) < reach:
            count += not share_a_pack(mover, other) and sees(view, centre, other.here, mover.radius / 8)
    return count


@kernel
def is_full_beyond(crowd: Ref[Crowd], turns: Ref[Turns], mover: Ref[Mover]) -> bool:
    """Say whether the far side of a passage is so much fuller than the near that it must empty first."""
    samples, view = ref(mover.passage.samples), crowd.views.items[0]
    waited, last = crowd.now - mover.passage.ticket, ref(samples.items[samples.size - 1])
    beyond, small = standing_near(crowd, turns, mover, last, 1.0, FAR), SMALL_ROOM_RADII * mover.radius
    if beyond < FULL or waited > PACKED_SECONDS:
        return False
    is_small = width_at(view, past_the_mouth(view, mover, last, 1.0), last.direction, mover.radius, small) < small
    if not is_small:  # a large room does not lock, so latecomers do not count there, or a stream would starve it
        beyond = standing_near(crowd, turns, mover, last, 1.0, mover.passage.deferred_at)
    if beyond <= standing_near(crowd, turns, mover, ref(samples.items[0]), -1.0, FAR):
        return False
    is_stuck = mover.passage.is_full or crowd.now - mover.progress.moved_at > PACKED_STALL
    if beyond >= PACKED and (is_stuck or not is_inside(mover)):
        return is_stuck or mover.passage.exit - mover.passage.entry > MOUTH_RADII * mover.radius
    return is_small and not is_inside(mover) and waited <= FULL_SECONDS


@kernel
def file_passages(crowd: Ref[Crowd], turns: Ref[Turns]) -> None:
    """Sort those who are at a passage by where that is."""
    reset_buckets(ref(turns.passages), APPROACH_RADII * crowd.widest, turns.rows.size)
    turns.widest = 0.0
    for index in range(turns.rows.size):
        box = mover_at(crowd, turns.rows.items[index]).passage.box
        turns.widest = max(turns.widest, (box.right - box.left) / 2, (box.top - box.bottom) / 2)
        middle = Point((box.left + box.right) / 2, (box.bottom + box.top) / 2, 0.0)
        file_point(ref(turns.passages), turns.rows.items[index], middle)


@kernel
def find_rivals(crowd: Ref[Crowd], turns: Ref[Turns], mover: Ref[Mover]) -> None:
    """List the team-mates whose passages may be an agent's own."""
    rivals, count = ref(turns.rivals), 0
    rivals.size = 0
    find_in(ref(turns.passages), widened(mover.passage.box, turns.widest), rivals)
    for index in range(rivals.size):
        other = mover_at(crowd, rivals.items[index])
        is_there = other != mover and other.team == mover.team and boxes_meet(mover.passage.box, other.passage.box)
        if is_there and not (share_a_pack(mover, other) or is_led_by(other, mover)):
            rivals.items[count] = other.row
            count += 1
    rivals.size = count


@kernel
def decide_turn(crowd: Ref[Crowd], turns: Ref[Turns], row: int) -> None:
    """Let an agent into its passage, or work out how long it must wait, and for whom."""
    mover, headroom = mover_at(crowd, row), crowd.views.items[0].grid.lattice.headroom
    if is_inside(mover) and crowd.now - mover.progress.moved_at > PACKED_STALL:
        mover.passage.deferred_at = FAR  # it has tried, and there is still no room
    mover.passage.is_full = is_full_beyond(crowd, turns, mover)
    if mover.passage.is_full:
        mover.passage.deferred_at = min(mover.passage.deferred_at, crowd.now)
    longest = FULL_WAIT if mover.passage.is_full else 0.0
    find_rivals(crowd, turns, mover)
    for index in range(turns.rivals.size):
        other = mover_at(crowd, turns.rivals.items[index])
        may_lose_turn = not is_inside(mover) and (is_inside(other) or other.priority > mover.priority)
        is_stuck = other.task == IDLE and mover.task != IDLE and crowd.now - other.progress.moved_at > IDLER_TURN
        wait = wait_for(mover, other) if (not mover.passage.granted or may_lose_turn) and not is_stuck else 0.0
        if wait > longest and oppose(mover, other, headroom):
            longest, mover.progress.waits_for = wait, other.row
        elif longest < PLUG_WAIT and lets_by(mover, other):
            longest, mover.progress.waits_for = PLUG_WAIT, other.row
    mover.passage.wait, mover.passage.granted = longest, longest == 0
    if longest > 0:
        crowd.contended_at = crowd.now


@kernel
def must_stand_aside(mover: Ref[Mover]) -> bool:
    """Say whether an agent's wait is too long to spend on its route, or is to let another in ahead of it."""
    is_doorway = mover.passage.exit - mover.passage.entry < SHALLOW_RADII * mover.radius
    return mover.passage.wait > (DOORWAY_WAIT if is_doorway else SHORT_WAIT) or mover.passage.wait == PLUG_WAIT


@kernel
def stand_aside(crowd: Ref[Crowd], turns: Ref[Turns], row: int, flood: Ref[Flood]) -> None:
    """Have an agent wait near the mouth, off the routes of those coming out."""
    mover, headroom = mover_at(crowd, row), crowd.views.items[0].grid.lattice.headroom
    begin_flood(flood, walker_of(crowd, mover), mover.here, 3 * APPROACH_RADII * mover.radius)
    find_rivals(crowd, turns, mover)
    for index in range(turns.rivals.size):
        other = mover_at(crowd, turns.rivals.items[index])
        if other.passage.granted and (oppose(mover, other, headroom) or lets_by(mover, other)):
            length, room = other.passage.exit + EXIT_RADII * other.radius, LANE_MARGIN * (mover.radius + other.radius)
            keep_off_route(flood, ref(other.route), other.here, length, room)
    if mover.errand.kind == QUEUING and not is_in_lanes(flood, ref(flood.keep_out), end_of(ref(mover.errand.route))):
        return
    for index in range(mover.passage.samples.size):
        inside = mover.passage.samples.items[index].point
        append(Lane, ref(flood.keep_out), Lane(inside, inside, 3 * mover.radius))
    mind_the_others(crowd, row, flood)
    flood.lure, flood.lure_weight = mover.passage.samples.items[0].point, MOUTH_LURE
    flood.barrier = Lane(flood.lure, flood.lure, 1.5 * mover.radius)
    if find_spot(flood):
        mover.passage.mouth = mover.passage.mouth if mover.errand.kind == QUEUING else flood.lure
        begin_errand(crowd, mover, QUEUING, flood)


@kernel
def ask_for_another_way(crowd: Ref[Crowd], row: int) -> None:
    """Ask for a route that avoids the passage, if it would be quicker than the queue."""
    mover = mover_at(crowd, row)
    if mover.passage.wait > DETOUR_WAIT and crowd.now - mover.passage.asked_at > DETOUR_EVERY:
        middle = mover.passage.samples.items[mover.passage.samples.size // 2]
        mover.progress.detour_at, mover.detour_worth = crowd.now, DETOUR_SHARE * mover.passage.wait * mover.speed
        mover.avoid.size, mover.passage.asked_at = 0, crowd.now
        append(Disc, ref(mover.avoid), Disc(middle.point, middle.width / 2))
        notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)


@kernel
def take_turns(crowd: Ref[Crowd], turns: Ref[Turns], flood: Ref[Flood]) -> None:
    """Find who is at a passage, and decide who goes and who waits."""
    turns.queue.size, turns.rows.size = 0, 0
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind != AGENT:
            continue
        if (
            distance_left(ref(mover.route), mover.here) < 2 * mover.radius
            or mover.misplaced
            or mover.errand.kind == PASSING
            or mover.errand.kind == AWAITING
        ):
            mover.passage.samples.size, mover.passage.granted = 0, False
        else:
            find_passage(crowd, mover)
        if mover.passage.samples.size > 0:
            mover.passage.granted = mover.passage.granted or is_inside(mover)
            # Among equal tickets the nearest comes first.
            heap_push(ref(turns.queue), ticket_of(mover) + 0.01 * mover.passage.entry / mover.speed, row)
        elif mover.errand.kind == QUEUING:
            end_errand(crowd, mover)
    while turns.queue.size > 0:
        append(int, ref(turns.rows), heap_pop(ref(turns.queue)).item)
    file_passages(crowd, turns)
    for index in range(turns.rows.size):
        decide_turn(crowd, turns, turns.rows.items[index])
    for index in range(turns.rows.size):
        number = turns.rows.items[index]
        mover = mover_at(crowd, number)
        if mover.passage.granted:
            end_errand(crowd, mover)
        elif must_stand_aside(mover) or mover.errand.kind == QUEUING:
            stand_aside(crowd, turns, number, flood)
            ask_for_another_way(crowd, number)
