"""Bottleneck detection: finds the next passage, a stretch of an agent's route that is too narrow for two."""

from typing import Final

from navplugin.crowd.planning.near_walls import width_at
from navplugin.crowd.state.agent import PASSING_ROOM, CrowdAgent, Passage, RouteSample, is_single_file
from navplugin.crowd.state.crowd import Crowd, walker_of
from navplugin.crowd.state.kinds import NOT_YIELDING, QUEUING
from navplugin.crowd.state.progress import distance_along
from navplugin.native.dialect import Ref, append, fabs, floor, kernel, ref, to_int
from navplugin.native.geometry import FAR, box_around, box_of_both, dot, span
from navplugin.route.route import cursor_at, distance_left, end_of, left_from, mend, walked_on

APPROACH_RADII: Final = 36.0  # how far ahead an agent looks for a passage
PASSAGE_SAMPLES: Final = 200  # a radius apart; a longer passage is taken a part at a time
BAY_SHARE: Final = 0.55  # a wide place ends a passage if it is this long, as a share of the narrow way before it,
BAY_RADII: Final = 12.0  # or this long or wide
AGAINST_COS: Final = -0.3  # two directions at a wider angle oppose each other


@kernel
def narrow_width(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> float:
    """Return the width below which an agent may meet one that it cannot pass."""
    return 2 * PASSING_ROOM * (agent.radius + crowd.widest_agent)


@kernel
def add_sample(passage: Ref[Passage], sample: RouteSample, ahead: float, room: float) -> None:
    """Extend a passage."""
    box = box_around(sample.point, sample.point, room)
    if passage.samples.size == 0:
        passage.entry, passage.box = ahead, box
    passage.exit, passage.box = ahead, box_of_both(passage.box, box)
    append(RouteSample, ref(passage.samples), sample)


@kernel
def measure_passage(crowd: Ref[Crowd], agent: Ref[CrowdAgent], known: float) -> None:
    """Sample the next passage on an agent's route. It goes on at least as far as is `known`, whatever bays it has."""
    passage, route, view, radius = ref(agent.passage), ref(agent.route), crowd.views.items[agent.view], agent.radius
    cursor, narrow, roomy = cursor_at(route, agent.here), narrow_width(crowd, agent), BAY_RADII * radius
    # Samples are counted from the route's end, so that they stay put, and a crossing is either always found or never.
    ahead, stride = 0.0, left_from(route, cursor) / radius
    stride, passage.samples.size, narrow_for, wide_for = (stride - floor(stride - 1e-6)) * radius, 0, 0.0, 0.0
    for _ in range(PASSAGE_SAMPLES):
        is_found = passage.samples.size > 0
        if left_from(route, cursor) == 0 or (not is_found and ahead > max(APPROACH_RADII * radius, known)):
            break
        width = width_at(view, cursor.point, cursor.direction, radius, roomy if is_found else narrow)
        if width < narrow:
            narrow_for, wide_for = 1.0 if wide_for > 0 else narrow_for + 1, 0.0
            add_sample(passage, RouteSample(cursor.point, cursor.direction, width), ahead, radius)
        else:
            wide_for += 1
            is_room = width >= roomy or wide_for >= min(BAY_RADII, BAY_SHARE * narrow_for)
            if is_found and is_room and ahead > known - radius:
                break
        cursor = walked_on(route, cursor, stride)
        ahead, stride = ahead + stride, radius
    if passage.samples.size == 0 and (passage.held_back > 0 or passage.is_kept_out):
        add_sample(passage, RouteSample(end_of(route), cursor.direction, FAR), distance_left(route, agent.here), radius)


@kernel
def find_passage(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Find an agent's passage. It keeps its turn until it has left that, and its ticket while it is driven back."""
    passage, route, walker, known = ref(agent.passage), ref(agent.route), walker_of(crowd, agent), -1.0
    if agent.yielding.kind != NOT_YIELDING:
        mend(route, ref(walker), agent.here)  # planning mends only the route that is being followed
    if passage.samples.size > 0:
        last, reach = passage.samples.items[passage.samples.size - 1], passage.exit + APPROACH_RADII * agent.radius
        known = distance_along(route, agent.here, last.point, 2 * agent.radius, reach)
    measure_passage(crowd, agent, known if passage.granted or passage.is_inside else -1.0)
    if passage.samples.size == 0 or known < passage.entry - agent.radius:
        has_lost_ground = distance_left(route, agent.here) > agent.progress.record + agent.radius / 2
        keeps_ticket = has_lost_ground or agent.progress.yields > 0
        passage.ticket = max(passage.ticket, agent.progress.begun_at) if keeps_ticket else crowd.now
        passage.deferred_at, passage.wait, passage.granted, passage.is_inside = FAR, 0.0, False, False
    is_in = passage.entry <= agent.radius / 2 or (passage.is_inside and passage.granted)
    passage.is_inside = is_in and passage.samples.size > 0 and agent.yielding.kind != QUEUING


@kernel
def share_an_entrance(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether two agents go into a passage at the same place, and in single file."""
    mine, theirs, room = ref(a.passage.samples.items[0]), ref(b.passage.samples.items[0]), a.radius + b.radius
    is_near = span(mine.point, theirs.point) + fabs(mine.point.z - theirs.point.z) < 1.5 * room
    return is_near and is_single_file(mine, a, b) and dot(mine.direction, theirs.direction) > 0


@kernel
def oppose(a: Ref[CrowdAgent], b: Ref[CrowdAgent], headroom: float) -> bool:
    """Say whether two agents' passages share a place where they would meet head-on, with no room to pass."""
    room = a.radius + b.radius
    for first in range(a.passage.samples.size):
        mine = ref(a.passage.samples.items[first])
        if is_single_file(mine, a, b):
            second: int = 0
            while second < b.passage.samples.size:
                theirs = ref(b.passage.samples.items[second])
                distance = span(mine.point, theirs.point)
                if (
                    distance < room
                    and dot(mine.direction, theirs.direction) < AGAINST_COS
                    and fabs(mine.point.z - theirs.point.z) < headroom
                ):
                    return True
                skipped = min((distance - room) / b.radius / 2, b.passage.samples.size)  # those are far off too
                second += max(1, to_int(skipped))
    return False
