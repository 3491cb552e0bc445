"""Gives out the places round a target: by rank while there is room, and so that none has far to walk.

Places are bearings in the world's frame, so a target that turns does not whirl its pack round. They keep the order in
which the hunters stand, so none has to pass another.
"""

from typing import Annotated, Final

from navplugin.crowd.pursuit.courses import bearing_of, forecast
from navplugin.crowd.pursuit.reach import can_get_at
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at, walls_of
from navplugin.crowd.state.kinds import HUNTING
from navplugin.crowd.state.tuning import FOLD_SECONDS, SECOND_ROW_SECONDS
from navplugin.grid.placing import fits
from navplugin.grid.raycast import sweep
from navplugin.native.dialect import Array, List, Ref, append, fabs, items_of, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, PI, Vec, clamp, norm, shifted, span, turn_between
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.portable import atan2, cos, sin

BEARINGS: Final = 36  # that are tried for room
BEARING_STEP: Final = 2 * PI / BEARINGS
ELBOW_ROOM: Final = 1.1  # of a radius, between neighbours
RUNNING_BEARINGS: Final = 7  # to each side of dead astern: all that a pack takes up behind a moving target


@struct
class Arc:
    """A run of bearings at which there is room. It is the whole ring if it is 2 PI long."""

    middle: float
    length: float
    taken: float
    count: int


@struct
class Seat:
    """A hunter's place in the row on an arc. Angles are from the arc's middle."""

    row: int
    along: float  # from the first, if all stand shoulder to shoulder
    start: float  # where the row would have to start for this one to stay where it is,
    latest: float  # and the greatest of those up to this one


@struct
class Ring:
    """The memory in which places are given out."""

    arcs: Annotated[Array[Arc], BEARINGS]
    count: int
    hunters: List[int]  # who are near enough for a place, the most senior first
    arc_of: List[int]  # for each of those, or -1
    by_bearing: List[Entry]
    seats: List[Seat]  # on one arc, anticlockwise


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
    soon = forecast(crowd, centre, target.track.velocity, FOLD_SECONDS, target.radius + agent.radius)
    travel = Vec(soon.x - centre.x, soon.y - centre.y)
    first, last, astern = -RUNNING_BEARINGS, RUNNING_BEARINGS, atan2(-target.track.velocity.y, -target.track.velocity.x)
    ring.count, run = 0, 0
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
def angle_taken(agent: Ref[CrowdAgent]) -> float:
    """Return how much of a ring a hunter takes up."""
    sine = min(ELBOW_ROOM * agent.radius / agent.pursuit.distance, 1.0)
    return 2 * atan2(sine, sqrt(1 - sine * sine))


@kernel
def admit(ring: Ref[Ring], agent: Ref[CrowdAgent]) -> int:
    """Take room for a hunter on the arc nearest it, and return the number of that; or -1 if it is full."""
    nearest, least = -1, FAR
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
def spread_on_arc(crowd: Ref[Crowd], ring: Ref[Ring], arc: Ref[Arc], spare: float) -> None:
    """Give those who are listed by bearing the nearest at which each has room, and `spare` (isotonic regression)."""
    ring.seats.size, along, latest, mean = 0, 0.0, -FAR, 0.0
    while ring.by_bearing.size > 0:
        entry = heap_pop(ref(ring.by_bearing))
        half = (angle_taken(agent_at(crowd, entry.item)) + spare) / 2
        along += half if ring.seats.size > 0 else 0.0
        start = clamp(entry.key, -arc.length / 2, arc.length / 2) - along
        latest, mean = max(latest, start), mean + start / arc.count
        append(Seat, ref(ring.seats), Seat(entry.item, along, start, latest))
        along += half
    length, earliest = ring.seats.items[arc.count - 1].along, FAR
    middle, play = -length / 2, max(arc.length - length, 0.0) / 2
    if arc.length >= 2 * PI:  # it has no ends, but the last must leave room for the first
        middle, play = mean, max(2 * PI - arc.taken - spare * arc.count, 0.0) / 2
    for index in range(arc.count - 1, -1, -1):
        seat = ring.seats.items[index]
        earliest = min(earliest, seat.start)
        start = clamp((earliest + seat.latest) / 2, middle - play, middle + play)
        agent_at(crowd, seat.row).pursuit.bearing = arc.middle + start + seat.along


@kernel
def give_out_places(crowd: Ref[Crowd], ring: Ref[Ring], target: Ref[CrowdAgent]) -> None:
    """Give the ring's hunters their places. Those for whom it has no room wait a body's width further out."""
    find_arcs(crowd, ring, agent_at(crowd, ring.hunters.items[0]), target)
    ring.arc_of.size, widest, pace = 0, 0.0, norm(target.track.drift.x, target.track.drift.y)
    for row in items_of(ring.hunters):
        agent = agent_at(crowd, row)
        number = admit(ring, agent)
        append(int, ref(ring.arc_of), number)
        agent.pursuit.has_place = number >= 0
        if number < 0 and widest > 0:
            agent.pursuit.second_row = 2 * ELBOW_ROOM * widest + SECOND_ROW_SECONDS * pace
        elif number >= 0:
            gap = span(agent.here, agent.pursuit.ground) - agent.pursuit.distance
            agent.pursuit.held_back, widest = clamp(gap, 0.0, agent.pursuit.held_back), max(widest, agent.radius)
    opens_out = target.track.stood > 0 and agent_at(crowd, ring.hunters.items[0]).pursuit.style == HUNTING
    for number in range(ring.count):
        arc = ref(ring.arcs[number])
        for index in range(ring.hunters.size):
            if ring.arc_of.items[index] == number:
                agent = agent_at(crowd, ring.hunters.items[index])
                heap_push(ref(ring.by_bearing), turn_between(arc.middle, bearing_of(agent)), agent.row)
        if arc.count > 0:
            spread_on_arc(crowd, ring, arc, max(arc.length - arc.taken, 0.0) / arc.count if opens_out else 0.0)
