"""Foresees queues from where the team's routes lead, so that an agent can take another way before it is in one."""

from typing import Final

from navplugin.crowd.passages import narrow_width, width_at
from navplugin.crowd.state import (
    AGENT,
    GOING,
    IDLE,
    NOBODY,
    NOTICE_WANTS_DETOUR,
    SLOT_TICKS,
    Crowd,
    Mover,
    chance,
    mover_at,
    notify,
    scale_of,
)
from navplugin.grid.view import Disc
from navplugin.native.buckets import bucket_of
from navplugin.native.dialect import List, Ref, append, blank, kernel, ref, resize, struct, to_int
from navplugin.native.geometry import Point, Vec, round_down
from navplugin.route.route import Cursor, Route, cursor_at, end_of, left_from, walked_on

SQUARE_RADII: Final = 2.5  # the side of the squares in which routes are counted, in radii of the widest agent
FLOW_SAMPLES: Final = 80  # half a square apart: how far ahead each route is counted
AGAINST_DELAY: Final = 3.0  # what each unit of narrow way costs extra: for each agent that comes the other way,
WITH_DELAY: Final = 0.05  # for each that goes the same way,
RESTING_DELAY: Final = 4.0  # and for each at rest in it
AISLE_DELAY: Final = 20.0  # more again in an aisle, for each that is or will be at rest there: it has far to back out
AISLE_SQUARES: Final = 2.0  # an aisle is narrow this far ahead and behind
STANDING_DELAY: Final = 0.5  # for each that is held up there, narrow or not
DELAY_RADII: Final = 8.0  # a route with less delay than this is not worth a search
FLOW_EVERY: Final = 1.0  # seconds between an agent's tries
FLOW_TRIES: Final = 30  # by the whole crowd, each time that the flows are counted
FLOW_GAIN: Final = 3.0  # in radii: the least that another way must save
MOST_AVOIDED: Final = 4  # places that an agent goes round at once, so that avoiding one does not lead back to the last


@struct
class Flow:
    """How many of one team's routes cross a square, by direction, and how many agents stand in it."""

    across: int
    up: int
    deck: int
    team: int
    following: int  # 1 + the next in its bucket, or 0
    east: float
    west: float
    north: float
    south: float
    resting: float
    standing: float
    settling: float  # those whose goals are here
    settled_in: float  # seconds until the last of them to be counted gets here


@struct
class Flows:
    """A hash table of flows."""

    side: float
    headroom: float
    first: List[int]
    squares: List[Flow]
    is_fresh: bool


@struct
class Delay:
    """The delay foreseen on a route, as a distance, and one of the places that cause it."""

    total: float
    place: Disc


@kernel
def flow_index(flows: Ref[Flows], team: int, p: Point, create: bool) -> int:
    """Return the square that holds a point; 0, which stays empty, if there is none."""
    square = blank(Flow)
    square.across, square.up = round_down(p.x / flows.side), round_down(p.y / flows.side)
    square.deck, square.team = round_down(p.z / flows.headroom + 0.5), team
    bucket = bucket_of(square.across, square.up, flows.first.size)
    link = flows.first.items[bucket]
    while link:
        known = ref(flows.squares.items[link - 1])
        if known.across == square.across and known.up == square.up and known.deck == square.deck and known.team == team:
            return link - 1
        link = known.following
    if not create:
        return 0
    square.following = flows.first.items[bucket]
    append(Flow, ref(flows.squares), square)
    flows.first.items[bucket] = flows.squares.size
    return flows.squares.size - 1


@kernel
def add_flow(flows: Ref[Flows], mover: Ref[Mover], weight: float) -> None:
    """Count an agent's route, or with a weight of -1 take it out again."""
    route = ref(mover.route)
    cursor = cursor_at(route, mover.here)
    index = flow_index(flows, mover.team, end_of(route) if mover.task == IDLE else mover.here, True)
    if mover.task == IDLE:
        flows.squares.items[index].resting += weight
    elif mover.stood > SLOT_TICKS:
        flows.squares.items[index].standing += weight
    if mover.task == GOING:
        index = flow_index(flows, mover.team, end_of(route), True)
        flows.squares.items[index].settling += weight
        flows.squares.items[index].settled_in = left_from(route, cursor) / mover.speed
    for _ in range(0 if mover.task == IDLE else FLOW_SAMPLES):
        if left_from(route, cursor) == 0:
            break
        index = flow_index(flows, mover.team, cursor.point, True)
        square = ref(flows.squares.items[index])
        square.east += max(cursor.direction.x, 0.0) * weight / 2
        square.west += max(-cursor.direction.x, 0.0) * weight / 2
        square.north += max(cursor.direction.y, 0.0) * weight / 2
        square.south += max(-cursor.direction.y, 0.0) * weight / 2
        cursor = walked_on(route, cursor, flows.side / 2)


@kernel
def count_flows(crowd: Ref[Crowd], flows: Ref[Flows]) -> None:
    """Count everyone's routes afresh."""
    flows.side, flows.headroom = SQUARE_RADII * crowd.widest_agent, crowd.views.items[0].grid.lattice.headroom
    flows.first.size, flows.squares.size, flows.is_fresh = 0, 0, True
    resize(int, ref(flows.first), 8 * crowd.near.first.size)
    resize(Flow, ref(flows.squares), 1)
    for row in range(crowd.rows.size):
        if mover_at(crowd, row).kind == AGENT:
            add_flow(flows, mover_at(crowd, row), 1.0)


@kernel
def narrow_delay(square: Ref[Flow], direction: Vec) -> float:
    """Return the extra cost of each unit of the way through a square, if that way is narrow."""
    east, west, north, south = (
        max(direction.x, 0.0),
        max(-direction.x, 0.0),
        max(direction.y, 0.0),
        max(-direction.y, 0.0),
    )
    against = east * square.west + west * square.east + north * square.south + south * square.north
    alongside = east * square.east + west * square.west + north * square.north + south * square.south
    return AGAINST_DELAY * max(against - 1, 0.0) + WITH_DELAY * max(alongside - 1, 0.0) + RESTING_DELAY * square.resting


@kernel
def is_aisle(crowd: Ref[Crowd], mover: Ref[Mover], route: Ref[Route], cursor: Cursor, reach: float) -> bool:
    """Return whether a narrow place on a route is still narrow some way ahead and behind, unlike a doorway."""
    view, narrow = crowd.views.items[mover.view], narrow_width(crowd, mover)
    ahead, here, direction = walked_on(route, cursor, reach), cursor.point, cursor.direction
    behind = Point(here.x - direction.x * reach, here.y - direction.y * reach, here.z)
    return (
        width_at(view, ahead.point, ahead.direction, mover.radius, narrow) < narrow
        and width_at(view, behind, direction, mover.radius, narrow) < narrow
    )


@kernel
def foresee_delay(crowd: Ref[Crowd], flows: Ref[Flows], mover: Ref[Mover], route: Ref[Route]) -> Delay:
    """Add up the delay along a route, and pick a narrow place on it at random, the worse the likelier."""
    cursor, delay, narrow = cursor_at(route, mover.here), blank(Delay), narrow_width(crowd, mover)
    narrow_total = 0.0
    for index in range(FLOW_SAMPLES if flows.first.size > 0 else 0):
        if left_from(route, cursor) == 0:
            break
        square = ref(flows.squares.items[flow_index(flows, mover.team, cursor.point, False)])
        delay.total += STANDING_DELAY * square.standing * flows.side / 2
        extra = narrow_delay(square, cursor.direction) * flows.side / 2
        parked = square.resting + (square.settling if square.settled_in < index * flows.side / 2 / mover.speed else 0.0)
        width = (
            width_at(crowd.views.items[mover.view], cursor.point, cursor.direction, mover.radius, narrow)
            if extra > 0 or parked > 0
            else narrow
        )
        if width < narrow:
            if parked > 0 and is_aisle(crowd, mover, route, cursor, AISLE_SQUARES * flows.side):
                extra += AISLE_DELAY * parked * flows.side / 2
            delay.total += extra
            if index > 1:
                narrow_total += extra
                if chance(crowd) * narrow_total < extra:
                    delay.place = Disc(cursor.point, width / 2)
        cursor = walked_on(route, cursor, flows.side / 2)
    return delay


@kernel
def look_for_other_ways(crowd: Ref[Crowd], flows: Ref[Flows]) -> None:
    """Have some of those whose routes lead into queues ask for a way round one."""
    count_flows(crowd, flows)
    tries, first = 0, to_int(chance(crowd) * crowd.rows.size)
    for index in range(crowd.rows.size):
        row = (first + index) % crowd.rows.size
        mover = mover_at(crowd, row)
        is_free = mover.kind == AGENT and mover.task == GOING and not mover.recording and not mover.claimed
        if is_free and tries < FLOW_TRIES * scale_of(crowd) and crowd.now - mover.progress.detour_at > FLOW_EVERY:
            tries += 1
            delay = foresee_delay(crowd, flows, mover, ref(mover.route))
            if delay.total > DELAY_RADII * mover.radius and delay.place.radius > 0:
                mover.progress.detour_at, mover.detour_worth = crowd.now, -FLOW_GAIN * mover.radius
                if mover.avoid.size >= MOST_AVOIDED:
                    mover.avoid.size = 0
                append(Disc, ref(mover.avoid), delay.place)
                notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)
