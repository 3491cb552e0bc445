"""Gives out the places round a target: by rank while there is room, and so that the pack walks the least.

Places are bearings in the world's frame, so a target that turns does not whirl its pack round. They keep the order in
which the hunters stand, so none has to pass another.
"""

from typing import Annotated, Final

from navplugin.crowd.pursuit.courses import forecast
from navplugin.crowd.pursuit.reach import can_get_at
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at, walls_of
from navplugin.crowd.state.kinds import HUNTING
from navplugin.grid.placing import fits
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import Array, List, Ref, append, fabs, kernel, pop, ref, sqrt, struct
from navplugin.native.geometry import PI, Vec, clamp, norm, shifted, span, turn_between
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.portable import atan2, cos, sin

BEARINGS: Final = 36  # that are tried for room
BEARING_STEP: Final = 2 * PI / BEARINGS
ELBOW_ROOM: Final = 1.1  # of a radius, between neighbours
RING_FOLD_SECONDS: Final = 1.2  # a place that would meet a wall this soon is given up
SECOND_ROW_SECONDS: Final = 0.25  # of the target's walk: the slack in which a stumble of the first row is lost
RUNNING_BEARINGS: Final = 7  # to each side of dead astern: all that a pack takes up behind a moving target
OPEN_OUT_SECONDS: Final = 0.4  # once the target has stood this long,
EVEN_SHARE: Final = 0.92  # the pack spreads over this share of the room
FURTHEST_TURN: Final = 2 * PI / 3  # from a hunter to an arc that it may have a place on


@struct
class Arc:
    """A run of bearings at which there is room. It is the whole ring if it is 2 PI long."""

    middle: float
    length: float
    taken: float
    count: int


@struct
class Pool:
    """Neighbours who are pressed together, and so shift as one."""

    mean: float
    count: int


@struct
class Ring:
    """The memory in which places are given out."""

    arcs: Annotated[Array[Arc], BEARINGS]
    count: int
    hunters: List[int]  # who are near enough for a place, the most senior first
    arc_of: List[int]  # for each of those, or -1
    by_bearing: List[Entry]
    placed: List[int]  # on one arc, anticlockwise
    pools: List[Pool]


@kernel
def has_room_at(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], target: Ref[CrowdAgent], bearing: float, travel: Vec
) -> bool:
    """Say whether a hunter could stand at a bearing from its target, get at it from there, and travel with it."""
    view, centre = crowd.views.items[agent.view], agent.pursuit.ground
    place = shifted(centre, Vec(cos(bearing), sin(bearing)), agent.pursuit.distance)
    place.z = sweep(view, agent.here if agent.sees_target else centre, place, 0.0).z
    return (
        fits(view, place, agent.radius)
        and can_get_at(walls_of(crowd, agent), place, target, centre)
        and sweep(view, place, shifted(place, travel, 1.0), agent.radius).share >= 1
    )


@kernel
def find_arcs(crowd: Ref[Crowd], ring: Ref[Ring], agent: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> None:
    """Find the arcs round a target at which a hunter has room."""
    centre = agent.pursuit.ground
    soon = forecast(crowd, centre, target.track.velocity, RING_FOLD_SECONDS, target.radius + agent.radius)
    travel, run = Vec(soon.x - centre.x, soon.y - centre.y), 0
    first, last, astern = -RUNNING_BEARINGS, RUNNING_BEARINGS, atan2(-target.track.velocity.y, -target.track.velocity.x)
    ring.count = 0
    if target.track.stood > 0:
        first, astern = 0, 0.0
        while first < BEARINGS and has_room_at(crowd, agent, target, first * BEARING_STEP, travel):
            first += 1
        if first == BEARINGS:
            ring.arcs[0], ring.count = Arc(0.0, 2 * PI, 0.0, 0), 1
            return
        last = first + BEARINGS - 1
    for index in range(first, last + 2):
        if index <= last and has_room_at(crowd, agent, target, astern + index * BEARING_STEP, travel):
            run += 1
        elif run > 0:
            middle = astern + (index - (run + 1) / 2.0) * BEARING_STEP
            ring.arcs[ring.count] = Arc(middle, (run - 1) * BEARING_STEP, 0.0, 0)
            ring.count, run = ring.count + 1, 0


@kernel
def bearing_of(agent: Ref[CrowdAgent]) -> float:
    """Return the bearing of a hunter from its target; or that from which it will come in sight."""
    stack, centre = ref(agent.route.stack), agent.pursuit.ground
    p = agent.here if agent.sees_target or stack.size < 2 else stack.items[1].point
    return atan2(p.y - centre.y, p.x - centre.x)


@kernel
def angle_taken(agent: Ref[CrowdAgent]) -> float:
    """Return how much of a ring a hunter takes up."""
    sine = min(ELBOW_ROOM * agent.radius / agent.pursuit.distance, 1.0)
    return 2 * atan2(sine, sqrt(1 - sine * sine))


@kernel
def admit(ring: Ref[Ring], agent: Ref[CrowdAgent]) -> int:
    """Take room for a hunter on the arc nearest it, and return the number of that; or -1 if it is full."""
    nearest, least = -1, FURTHEST_TURN
    for index in range(ring.count):
        turn = fabs(turn_between(ring.arcs[index].middle, bearing_of(agent))) - ring.arcs[index].length / 2
        if turn < least:
            nearest, least = index, turn
    if nearest < 0:
        return -1
    arc = ref(ring.arcs[nearest])
    if arc.count > 0 and arc.taken > min(arc.length, 2 * PI - angle_taken(agent)):
        return -1
    arc.taken, arc.count = arc.taken + angle_taken(agent), arc.count + 1
    return nearest


@kernel
def open_widest_gap(crowd: Ref[Crowd], ring: Ref[Ring], arc: Ref[Arc]) -> None:
    """Turn a whole ring so that its ends meet in the widest gap between its hunters."""
    widest = -1.0
    for index in range(ring.hunters.size):
        if ring.arc_of.items[index] >= 0:
            heap_push(ref(ring.by_bearing), bearing_of(agent_at(crowd, ring.hunters.items[index])), index)
    first = ring.by_bearing.items[0].key
    while ring.by_bearing.size > 0:
        bearing = heap_pop(ref(ring.by_bearing)).key
        gap = (ring.by_bearing.items[0].key if ring.by_bearing.size > 0 else first + 2 * PI) - bearing
        if gap > widest:
            widest, arc.middle = gap, bearing + gap / 2 + PI


@kernel
def pool_with_neighbours(pools: Ref[List[Pool]], value: float) -> None:
    """Take the next value of an isotonic regression: pool adjacent violators."""
    pool = Pool(value, 1)
    while pools.size > 0 and pools.items[pools.size - 1].mean > pool.mean:
        before = pop(Pool, pools)
        count = before.count + pool.count
        pool = Pool((before.mean * before.count + pool.mean * pool.count) / count, count)
    append(Pool, pools, pool)


@kernel
def send_along(agent: Ref[CrowdAgent], arc: Ref[Arc], shift: float) -> None:
    """Turn a hunter's place in its pool into a bearing. A far one is come to in stages, so as to keep to the arc."""
    turn = turn_between(arc.middle, bearing_of(agent))
    agent.pursuit.bearing = arc.middle + clamp(agent.pursuit.bearing + shift, turn - PI / 2, turn + PI / 2)


@kernel
def spread_on_arc(crowd: Ref[Crowd], ring: Ref[Ring], number: int, target: Ref[CrowdAgent]) -> None:
    """Give those on an arc the bearings nearest their own at which each has room."""
    arc = ref(ring.arcs[number])
    is_whole, spare, packed = arc.length >= 2 * PI, 0.0, 0.0
    if is_whole:
        open_widest_gap(crowd, ring, arc)
    if target.track.stood > OPEN_OUT_SECONDS and agent_at(crowd, ring.hunters.items[0]).pursuit.style == HUNTING:
        spare = max(EVEN_SHARE * arc.length - arc.taken, 0.0) / arc.count
    for index in range(ring.hunters.size):
        if ring.arc_of.items[index] == number:
            row = ring.hunters.items[index]
            turn = turn_between(arc.middle, bearing_of(agent_at(crowd, row)))
            if not (agent_at(crowd, row).sees_target or is_whole):  # it comes in at the end, behind those in the door
                turn += arc.length if turn > 0 else -arc.length
            heap_push(ref(ring.by_bearing), turn, row)
    ring.placed.size, ring.pools.size = 0, 0
    while ring.by_bearing.size > 0:
        entry = heap_pop(ref(ring.by_bearing))
        agent = agent_at(crowd, entry.item)
        half = (angle_taken(agent) + spare) / 2
        packed += half if ring.placed.size > 0 else 0.0
        agent.pursuit.bearing = packed
        pool_with_neighbours(ref(ring.pools), clamp(entry.key, -arc.length / 2, arc.length / 2) - packed)
        append(int, ref(ring.placed), entry.item)
        packed += half
    packed = agent_at(crowd, ring.placed.items[ring.placed.size - 1]).pursuit.bearing
    middle, play = -packed / 2, max(arc.length - packed, 0.0) / 2
    if is_whole:
        middle = (ring.pools.items[0].mean + ring.pools.items[ring.pools.size - 1].mean) / 2
        play = max(2 * PI - arc.taken - spare * arc.count, 0.0) / 2
    done = 0
    for index in range(ring.pools.size):
        for _ in range(ring.pools.items[index].count):
            shift = clamp(ring.pools.items[index].mean, middle - play, middle + play)
            send_along(agent_at(crowd, ring.placed.items[done]), arc, shift)
            done += 1


@kernel
def give_out_places(crowd: Ref[Crowd], ring: Ref[Ring], target: Ref[CrowdAgent]) -> None:
    """Give the ring's hunters their places. Those for whom it has no room wait a body's width further out."""
    find_arcs(crowd, ring, agent_at(crowd, ring.hunters.items[0]), target)
    ring.arc_of.size, widest, pace = 0, 0.0, norm(target.track.drift.x, target.track.drift.y)
    for index in range(ring.hunters.size):
        agent = agent_at(crowd, ring.hunters.items[index])
        number = admit(ring, agent)
        append(int, ref(ring.arc_of), number)
        agent.pursuit.has_place = number >= 0
        if number < 0 and widest > 0:
            agent.pursuit.second_row = 2 * ELBOW_ROOM * widest + SECOND_ROW_SECONDS * pace
        elif number >= 0:
            gap = span(agent.here, agent.pursuit.ground) - agent.pursuit.distance
            agent.pursuit.held_back, widest = clamp(gap, 0.0, agent.pursuit.held_back), max(widest, agent.radius)
    for number in range(ring.count):
        if ring.arcs[number].count > 0:
            spread_on_arc(crowd, ring, number, target)
