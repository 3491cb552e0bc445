"""Congestion avoidance: predicts queues from a direction map of the team's routes, and sends some another way."""

from typing import Final

from navplugin.crowd.right_of_way.passages import narrow_width, width_at
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import SLOT_TICKS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, notify, scale_of
from navplugin.crowd.state.kinds import AGENT, GOING, IDLE, NOBODY
from navplugin.crowd.state.notices import NOTICE_WANTS_DETOUR
from navplugin.grid.view import Disc
from navplugin.native.buckets import bucket_of
from navplugin.native.dialect import List, Ref, append, blank, kernel, ref, resize, struct, to_int
from navplugin.native.geometry import Point, Vec, round_down
from navplugin.route.route import Cursor, Route, cursor_at, end_of, left_from, walked_on

SQUARE_RADII: Final = 2.5  # the side of the squares in which routes are counted, in radii of the widest agent
COUNTED_SAMPLES: Final = 80  # half a square apart: how far ahead each route is counted
AGAINST_DELAY: Final = 3.0  # what each unit of narrow way costs extra: for each agent that comes the other way,
RESTING_DELAY: Final = 4.0  # and for each at rest in it
AISLE_DELAY: Final = 20.0  # more again in an aisle, for each that is or will be at rest there: it has far to back out
AISLE_SQUARES: Final = 2.0  # an aisle is narrow this far ahead and behind
QUEUE_RADII: Final = 1.0  # for each that goes the same way, paid once: at the narrow place that most go through
STANDING_DELAY: Final = 0.5  # for each that is held up there, narrow or not
DELAY_RADII: Final = 8.0  # a route with less delay than this is not worth a search
REROUTE_EVERY: Final = 1.0  # seconds between an agent's tries
REROUTE_TRIES: Final = 30  # by the whole crowd, each time that routes are counted
REROUTE_GAIN: Final = 3.0  # in radii: the least that another way must save
MOST_AVOIDED: Final = 4  # places that an agent goes round at once, so that avoiding one does not lead back to the last


@struct
class RouteCounts:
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
class Congestion:
    """A spatial hash of route counts."""

    side: float
    headroom: float
    first: List[int]
    squares: List[RouteCounts]
    is_fresh: bool


@struct
class Delay:
    """The delay foreseen on a route, as a distance, and one of the places that cause it."""

    total: float
    place: Disc


@kernel
def square_index(congestion: Ref[Congestion], team: int, p: Point, create: bool) -> int:
    """Return the square that holds a point; 0, which stays empty, if there is none."""
    square = blank(RouteCounts)
    square.across, square.up = round_down(p.x / congestion.side), round_down(p.y / congestion.side)
    square.deck, square.team = round_down(p.z / congestion.headroom + 0.5), team
    bucket = bucket_of(square.across, square.up, congestion.first.size)
    link = congestion.first.items[bucket]
    while link:
        known = ref(congestion.squares.items[link - 1])
        if known.across == square.across and known.up == square.up and known.deck == square.deck and known.team == team:
            return link - 1
        link = known.following
    if not create:
        return 0
    square.following = congestion.first.items[bucket]
    append(RouteCounts, ref(congestion.squares), square)
    congestion.first.items[bucket] = congestion.squares.size
    return congestion.squares.size - 1


@kernel
def count_route(congestion: Ref[Congestion], agent: Ref[CrowdAgent], weight: float) -> None:
    """Count an agent's route, or with a weight of -1 take it out again."""
    route = ref(agent.route)
    cursor = cursor_at(route, agent.here)
    index = square_index(congestion, agent.team, end_of(route) if agent.task == IDLE else agent.here, True)
    if agent.task == IDLE:
        congestion.squares.items[index].resting += weight
    elif agent.stood > SLOT_TICKS:
        congestion.squares.items[index].standing += weight
    if agent.task == GOING:
        index = square_index(congestion, agent.team, end_of(route), True)
        congestion.squares.items[index].settling += weight
        congestion.squares.items[index].settled_in = left_from(route, cursor) / agent.speed
    for _ in range(0 if agent.task == IDLE else COUNTED_SAMPLES):
        if left_from(route, cursor) == 0:
            break
        index = square_index(congestion, agent.team, cursor.point, True)
        square = ref(congestion.squares.items[index])
        square.east += max(cursor.direction.x, 0.0) * weight / 2
        square.west += max(-cursor.direction.x, 0.0) * weight / 2
        square.north += max(cursor.direction.y, 0.0) * weight / 2
        square.south += max(-cursor.direction.y, 0.0) * weight / 2
        cursor = walked_on(route, cursor, congestion.side / 2)


@kernel
def count_congestion(crowd: Ref[Crowd], congestion: Ref[Congestion]) -> None:
    """Count everyone's routes afresh."""
    congestion.side, congestion.headroom = SQUARE_RADII * crowd.widest_agent, crowd.views.items[0].grid.lattice.headroom
    congestion.first.size, congestion.squares.size, congestion.is_fresh = 0, 0, True
    resize(int, ref(congestion.first), 8 * crowd.near.first.size)
    resize(RouteCounts, ref(congestion.squares), 1)
    for row in range(crowd.rows.size):
        if agent_at(crowd, row).kind == AGENT:
            count_route(congestion, agent_at(crowd, row), 1.0)


@kernel
def narrow_delay(square: Ref[RouteCounts], direction: Vec) -> float:
    """Return the extra cost of each unit of the way through a square, if that way is narrow."""
    east, west, north, south = (
        max(direction.x, 0.0),
        max(-direction.x, 0.0),
        max(direction.y, 0.0),
        max(-direction.y, 0.0),
    )
    against = east * square.west + west * square.east + north * square.south + south * square.north
    return AGAINST_DELAY * max(against - 1, 0.0) + RESTING_DELAY * square.resting


@kernel
def count_alongside(square: Ref[RouteCounts], direction: Vec) -> float:
    """Return how many others cross a square in a direction."""
    across = max(direction.x, 0.0) * square.east + max(-direction.x, 0.0) * square.west
    return max(across + max(direction.y, 0.0) * square.north + max(-direction.y, 0.0) * square.south - 1, 0.0)


@kernel
def is_aisle(crowd: Ref[Crowd], agent: Ref[CrowdAgent], route: Ref[Route], cursor: Cursor, reach: float) -> bool:
    """Return whether a narrow place on a route is still narrow some way ahead and behind, unlike a doorway."""
    view, narrow = crowd.views.items[agent.view], narrow_width(crowd, agent)
    ahead, here, direction = walked_on(route, cursor, reach), cursor.point, cursor.direction
    behind = Point(here.x - direction.x * reach, here.y - direction.y * reach, here.z)
    return (
        width_at(view, ahead.point, ahead.direction, agent.radius, narrow) < narrow
        and width_at(view, behind, direction, agent.radius, narrow) < narrow
    )


@kernel
def predict_delay(crowd: Ref[Crowd], congestion: Ref[Congestion], agent: Ref[CrowdAgent], route: Ref[Route]) -> Delay:
    """Add up the delay along a route, and pick a narrow place on it at random, the worse the likelier."""
    cursor, delay, narrow = cursor_at(route, agent.here), blank(Delay), narrow_width(crowd, agent)
    narrow_total, longest_queue = 0.0, 0.0
    for index in range(COUNTED_SAMPLES if congestion.first.size > 0 else 0):
        if left_from(route, cursor) == 0:
            break
        square = ref(congestion.squares.items[square_index(congestion, agent.team, cursor.point, False)])
        delay.total += STANDING_DELAY * square.standing * congestion.side / 2
        extra = narrow_delay(square, cursor.direction) * congestion.side / 2
        queue = QUEUE_RADII * agent.radius * count_alongside(square, cursor.direction)
        extra += max(queue - longest_queue, 0.0)
        parked = square.resting + (
            square.settling if square.settled_in < index * congestion.side / 2 / agent.speed else 0.0
        )
        width = (
            width_at(crowd.views.items[agent.view], cursor.point, cursor.direction, agent.radius, narrow)
            if extra > 0 or parked > 0
            else narrow
        )
        if width < narrow:
            longest_queue = max(longest_queue, queue)
            if parked > 0 and is_aisle(crowd, agent, route, cursor, AISLE_SQUARES * congestion.side):
                extra += AISLE_DELAY * parked * congestion.side / 2
            delay.total += extra
            if index > 1:
                narrow_total += extra
                if chance(crowd) * narrow_total < extra:
                    delay.place = Disc(cursor.point, width / 2)
        cursor = walked_on(route, cursor, congestion.side / 2)
    return delay


@kernel
def avoid_congestion(crowd: Ref[Crowd], congestion: Ref[Congestion]) -> None:
    """Have some of those whose routes lead into queues ask for a way round one."""
    count_congestion(crowd, congestion)
    tries, first = 0, to_int(chance(crowd) * crowd.rows.size)
    for index in range(crowd.rows.size):
        row = (first + index) % crowd.rows.size
        agent = agent_at(crowd, row)
        is_free = agent.kind == AGENT and agent.task == GOING and not agent.recording and not agent.claimed
        if is_free and tries < REROUTE_TRIES * scale_of(crowd) and crowd.now - agent.progress.detour_at > REROUTE_EVERY:
            tries += 1
            delay = predict_delay(crowd, congestion, agent, ref(agent.route))
            if delay.total > DELAY_RADII * agent.radius and delay.place.radius > 0:
                agent.progress.detour_at, agent.detour_worth = crowd.now, -REROUTE_GAIN * agent.radius
                if agent.avoid.size >= MOST_AVOIDED:
                    agent.avoid.size = 0
                append(Disc, ref(agent.avoid), delay.place)
                notify(crowd, NOTICE_WANTS_DETOUR, row, NOBODY)
