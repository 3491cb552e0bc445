"""A direction map of the routes that agents have, and the delay that it foretells for any other way."""

from typing import Annotated, Final

from navplugin.native.buckets import bucket_of
from navplugin.native.dialect import Array, List, Ref, append, blank, fabs, kernel, ref, struct, to_int
from navplugin.native.geometry import Point, Vec, between, round_down, span

MOST_TOLLS: Final = 1000.0  # squares looked at along one straight walk


@struct
class Flow:
    """What one team's routes add to the cost of each unit of a way through a square."""

    across: int
    up: int
    deck: int
    team: int
    following: int  # 1 + the next in its bucket, or 0
    tolls: Annotated[Array[float], 4]  # going east, north, west and south
    wait: float  # seconds, at a link that starts here


@struct
class Flows:
    """A spatial hash of squares. The first stays empty, and stands for all that are missing."""

    side: float
    headroom: float
    first: List[int]
    squares: List[Flow]


@kernel
def flow_at(flows: Ref[Flows], team: int, p: Point, create: bool) -> Ref[Flow]:
    """Return the square that holds a point. The pointer holds until another is created."""
    across, up = round_down(p.x / flows.side), round_down(p.y / flows.side)
    deck, bucket = round_down(p.z / flows.headroom + 0.5), bucket_of(across, up, flows.first.size)
    link = flows.first.items[bucket]
    while link:
        known = ref(flows.squares.items[link - 1])
        if known.across == across and known.up == up and known.deck == deck and known.team == team:
            return known
        link = known.following
    if create:
        square = blank(Flow)
        square.across, square.up, square.deck, square.team = across, up, deck, team
        square.following, flows.first.items[bucket] = flows.first.items[bucket], flows.squares.size + 1
        append(Flow, ref(flows.squares), square)
    return ref(flows.squares.items[flows.squares.size - 1 if create else 0])


@kernel
def add_toll(square: Ref[Flow], way: Vec, toll: float) -> None:
    """Make it dearer to cross a square in a direction."""
    square.tolls[0 if way.x > 0 else 2] += toll * fabs(way.x)
    square.tolls[1 if way.y > 0 else 3] += toll * fabs(way.y)


@kernel
def delay_between(flows: Ref[Flows], team: int, start: Point, end: Point) -> float:
    """Return the delay on a straight walk, as a distance."""
    count = to_int(min(2 * span(start, end) / flows.side, MOST_TOLLS)) + 1
    delay, dx, dy = 0.0, end.x - start.x, end.y - start.y
    for index in range(count):
        square = flow_at(flows, team, between(start, end, (index + 0.5) / count), False)
        delay += square.tolls[0 if dx > 0 else 2] * fabs(dx) + square.tolls[1 if dy > 0 else 3] * fabs(dy)
    return max(delay / count, 0.0)


class FlowMap:
    """Owns a copy of the flows, which any thread may read."""

    data: Flows
