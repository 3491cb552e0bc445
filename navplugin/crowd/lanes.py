"""Keeps to the right: where team-mates come the other way, a plan is guided along the right of the route."""

from typing import Annotated, Final

from navplugin.crowd.pursuit.packs import sorts_itself_out
from navplugin.crowd.state import (
    IDLE,
    INTENT,
    NO_ERRAND,
    Crowd,
    Mover,
    Sample,
    active_route,
    cooperate,
    mover_at,
    stride_of,
)
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.view import View
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Array, List, Ref, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, Point, Vec, box_around, box_of_both, boxes_meet, dot, shifted, widened
from navplugin.route.route import cursor_at, left_from, walked_on

MARKS: Final = 32  # samples of the route, which give the distance still to go
INTENT_MARKS: Final = 4  # marks between those that an agent publishes
ONCOMING_RADII: Final = 5.0  # someone this near the route ahead, and facing along it, is oncoming
ONCOMING_COS: Final = -0.5
LANE_FROM: Final = 2  # fewer oncoming than this are simply planned round
LANE_RADII: Final = 1.5  # the shift to the right, times the square root of their number,
LANE_MAX_RADII: Final = 6.0  # and at most
LANE_SLOPE: Final = 0.6  # the shift grows by no more than this for each unit along the route
LANE_SPAN_RADII: Final = 10.0  # walls this near on both sides make a corridor, whose left half is the others'


@struct
class Mark:
    """A sample of the way that a plan should take."""

    point: Point
    to_go: float  # the assessor's distance to the goal, along the route
    direction: Vec
    leeway: float  # how far to the left of it the agent may be without standing in the oncoming lane


@struct
class Guide:
    """The way ahead, in even steps."""

    marks: Annotated[Array[Mark], MARKS]
    count: int
    spacing: float
    oncoming: int
    last_met: int  # the furthest mark with someone oncoming
    rows: List[int]


@kernel
def mark_route(guide: Ref[Guide], mover: Ref[Mover], spacing: float) -> None:
    """Sample the route ahead."""
    route = active_route(mover)
    cursor = cursor_at(route, mover.here)
    guide.spacing, guide.oncoming, guide.last_met = spacing, 0, 0
    for index in range(MARKS):
        guide.marks[index] = Mark(cursor.point, left_from(route, cursor), cursor.direction, FAR)
        guide.count = index + 1
        if guide.marks[index].to_go == 0:
            break
        cursor = walked_on(route, cursor, spacing)


@kernel
def declare_intent(guide: Ref[Guide], mover: Ref[Mover]) -> None:
    """Publish some of an agent's marks, for others to tell whether it is oncoming."""
    for index in range(INTENT):
        mark = ref(guide.marks[min(index * INTENT_MARKS, guide.count - 1)])
        mover.intent[index] = Sample(mark.point, mark.direction, 0.0)


@kernel
def mark_met(guide: Ref[Guide], view: Ref[View], intent: Ref[Sample], radius: float) -> int:
    """Return the mark at which someone will come the other way, or 0."""
    nearest, least = 0, ONCOMING_RADII * ONCOMING_RADII * radius * radius
    for index in range(1, guide.count):
        dx, dy = guide.marks[index].point.x - intent.point.x, guide.marks[index].point.y - intent.point.y
        if dx * dx + dy * dy < least:
            nearest, least = index, dx * dx + dy * dy
    mark = ref(guide.marks[nearest])
    is_met = nearest > 0 and dot(intent.direction, mark.direction) < ONCOMING_COS
    return nearest if is_met and sees(view, mark.point, intent.point, radius / 8) else 0


@kernel
def count_oncoming(guide: Ref[Guide], crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Count the team-mates who are, or will soon be, on the way ahead and coming the other way."""
    near, box = ONCOMING_RADII * mover.radius, box_around(mover.here, mover.here, 0.0)
    for index in range(guide.count):
        box = box_of_both(box, box_around(guide.marks[index].point, guide.marks[index].point, near))
    guide.rows.size = 0
    find_in(ref(crowd.far), widened(box, INTENT * INTENT_MARKS * guide.spacing / 2), ref(guide.rows))
    for number in range(guide.rows.size):
        other, met = mover_at(crowd, guide.rows.items[number]), 0
        for index in range(INTENT if cooperate(mover, other) and other.task != IDLE and other != mover else 0):
            intent = ref(other.intent[index])
            if met == 0 and boxes_meet(box, box_around(intent.point, intent.point, 0.0)):
                met = mark_met(guide, crowd.views.items[0], intent, mover.radius)
        if met > 0 and not sorts_itself_out(mover, other):
            guide.oncoming += 1
            guide.last_met = max(guide.last_met, met)


@kernel
def shift_to_the_right(guide: Ref[Guide], view: Ref[View], radius: float) -> None:
    """Move the marks to the right as far as the last one oncoming, and say where the other lane begins."""
    wanted, reach = min(LANE_RADII * sqrt(guide.oncoming), LANE_MAX_RADII) * radius, LANE_SPAN_RADII * radius
    last = min(guide.count - 1, guide.last_met + 3)
    for index in range(last + 1):
        mark = ref(guide.marks[index])
        right = Vec(mark.direction.y, -mark.direction.x)
        on_right = reach * sweep(view, mark.point, shifted(mark.point, right, reach), radius).share
        on_left = reach * sweep(view, mark.point, shifted(mark.point, right, -reach), radius).share
        middle = min((on_right - on_left) / 2 + radius, 0.9 * on_right)  # the nearest that leaves them half
        mark.leeway = (
            min(wanted, max(middle, 0.0)) if on_right < reach and on_left < reach else min(wanted, 0.9 * on_right)
        )
        mark.leeway = min(mark.leeway, LANE_SLOPE * mark.to_go)
    for index in range(1, last + 1):
        guide.marks[index].leeway = min(
            guide.marks[index].leeway, guide.marks[index - 1].leeway + LANE_SLOPE * guide.spacing
        )
    for index in range(last - 1, -1, -1):
        guide.marks[index].leeway = min(
            guide.marks[index].leeway, guide.marks[index + 1].leeway + LANE_SLOPE * guide.spacing
        )
    for index in range(last + 1):
        mark = ref(guide.marks[index])
        shift = min(mark.leeway, LANE_SLOPE * index * guide.spacing)
        mark.point, mark.leeway = shifted(mark.point, Vec(mark.direction.y, -mark.direction.x), shift), 0.0


@kernel
def lay_guide(guide: Ref[Guide], crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Sample the way that an agent's plan should take, and say whether that is off its route."""
    mark_route(guide, mover, max(stride_of(mover), mover.radius))
    declare_intent(guide, mover)
    if mover.task != IDLE and mover.errand.kind == NO_ERRAND and mover.passage.samples.size == 0:
        count_oncoming(guide, crowd, mover)
    if guide.oncoming >= LANE_FROM:
        shift_to_the_right(guide, crowd.views.items[mover.view], mover.radius)
    return guide.oncoming >= LANE_FROM


@kernel
def trespass(mark: Ref[Mark], p: Point) -> float:
    """Return how far a point beside a mark is into the oncoming lane."""
    return max(0.0, mark.direction.x * (p.y - mark.point.y) - mark.direction.y * (p.x - mark.point.x) - mark.leeway)
