"""Bottleneck detection: finds the next passage, a stretch of an agent's route that is too narrow for two."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent, Passage, RouteSample
from navplugin.crowd.state.crowd import Crowd, walker_of
from navplugin.crowd.state.kinds import NOT_YIELDING, QUEUING
from navplugin.crowd.state.progress import distance_along
from navplugin.grid.raycast import sure_clearance, sweep
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, append, fabs, floor, kernel, ref, to_int
from navplugin.native.geometry import FAR, Point, Vec, box_around, box_of_both, boxes_meet, dot, shifted, span
from navplugin.route.route import cursor_at, left_from, mend, walked_on

APPROACH_RADII: Final = 9.0  # how far ahead an agent looks for a passage
QUEUE_LENGTH: Final = 2.5  # one that is held up, or in the queue already, looks this many times as far
PASSAGE_SAMPLES: Final = 200  # a radius apart; a longer passage is taken a part at a time
PASSING_ROOM: Final = 1.05  # of the two agents' widths together
ROOM_RADII: Final = 6.5  # a place this wide ends a passage at once,
BAY_SAMPLES: Final = 5  # and a narrower bay only if it is this long
AGAINST_COS: Final = -0.3  # two directions at a wider angle oppose each other


@kernel
def width_at(view: Ref[View], p: Point, direction: Vec, radius: float, limit: float) -> float:
    """Return the floor's width across a direction, up to about a limit."""
    if 2 * sure_clearance(view.grid, p) >= limit:
        return limit
    probe, across = radius / 2, Vec(-direction.y, direction.x)  # a wide ray also finds the end of a thin wall
    left = limit * sweep(view, p, shifted(p, across, limit), probe).share + probe
    if left >= limit:
        return left
    return left + (limit - left) * sweep(view, p, shifted(p, across, left - limit), probe).share + probe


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
def find_passage(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Measure the route ahead. An agent keeps its ticket for as long as it finds the same passage."""
    passage, route, view = ref(agent.passage), ref(agent.route), crowd.views.items[agent.view]
    known, walker = passage.samples.size > 0, walker_of(crowd, agent)
    if agent.yielding.kind != NOT_YIELDING:
        mend(route, ref(walker), agent.here)  # planning mends only the route that is being followed
    old_exit = passage.samples.items[passage.samples.size - 1].point if known else agent.here
    narrow = narrow_width(crowd, agent)
    roomy = max(narrow, ROOM_RADII * agent.radius)
    cursor, wide_for, same = cursor_at(route, agent.here), 0, False
    approach = (
        APPROACH_RADII * agent.radius * (QUEUE_LENGTH if known or (agent.plan.is_held_up and agent.stood > 0) else 1.0)
    )
    # One that waits further back, in another narrow place, still waits for the same passage.
    entrance = (
        distance_along(route, agent.here, passage.entrance, agent.radius) if agent.yielding.kind == QUEUING else -1.0
    )
    # Samples are counted from the route's end, so that they stay put, and a crossing is either always found or never.
    ahead, stride = 0.0, left_from(route, cursor) / agent.radius
    stride = (stride - floor(stride - 1e-6)) * agent.radius
    passage.samples.size = 0
    for _ in range(PASSAGE_SAMPLES):
        if left_from(route, cursor) == 0 or (passage.samples.size == 0 and ahead > approach):
            break
        width = width_at(view, cursor.point, cursor.direction, agent.radius, roomy if passage.samples.size else narrow)
        wide_for = 0 if width < narrow else wide_for + 1
        if width < narrow:
            add_sample(passage, RouteSample(cursor.point, cursor.direction, width), ahead, agent.radius)
            same = same or (known and span(cursor.point, old_exit) < 3 * agent.radius)
        elif passage.samples.size > 0 and (width >= roomy or wide_for >= BAY_SAMPLES):
            if ahead > entrance + agent.radius / 2:
                break
            passage.samples.size = 0
        cursor = walked_on(route, cursor, stride)
        ahead, stride = ahead + stride, agent.radius
    if not same:
        passage.ticket, passage.granted, passage.is_full = crowd.now, False, False
        passage.deferred_at = FAR


@kernel
def oppose(a: Ref[CrowdAgent], b: Ref[CrowdAgent], headroom: float) -> bool:
    """Say whether two agents' passages share a place where they would meet head-on, with no room to pass."""
    if not boxes_meet(a.passage.box, b.passage.box):
        return False
    room = a.radius + b.radius
    for first in range(a.passage.samples.size):
        mine = ref(a.passage.samples.items[first])
        if mine.width < 2 * PASSING_ROOM * room:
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
