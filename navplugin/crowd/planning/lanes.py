"""Lane formation: where team-mates come the other way, a plan's reference path shifts to the right of the route."""

from typing import Annotated, Final

from navplugin.crowd.state.agent import INTENT, CrowdAgent, RouteSample, active_route, cooperate, stride_of
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import IDLE, NOT_YIELDING
from navplugin.crowd.state.packs import sorts_itself_out
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.view import View
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Array, List, Ref, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, Point, Vec, box_around, box_of_both, boxes_meet, dot, shifted, widened
from navplugin.route.route import cursor_at, left_from, walked_on

PATH_SAMPLES: Final = 32  # samples of the route, which give the distance still to go
INTENT_SPACING: Final = 4  # samples between those that an agent publishes
ONCOMING_RADII: Final = 5.0  # someone this near the route ahead, and facing along it, is oncoming
ONCOMING_COS: Final = -0.5
LANE_FROM: Final = 2  # fewer oncoming than this are simply planned round
LANE_RADII: Final = 1.5  # the shift to the right, times the square root of their number,
LANE_MAX_RADII: Final = 6.0  # and at most
LANE_SLOPE: Final = 0.6  # the shift grows by no more than this for each unit along the route
LANE_SPAN_RADII: Final = 10.0  # walls this near on both sides make a corridor, whose left half is the others'


@struct
class PathSample:
    """A sample of the way that a plan should take."""

    point: Point
    to_go: float  # the assessor's distance to the goal, along the route
    direction: Vec
    leeway: float  # how far to the left of it the agent may be without standing in the oncoming lane


@struct
class ReferencePath:
    """The way ahead, in even steps."""

    samples: Annotated[Array[PathSample], PATH_SAMPLES]
    count: int
    spacing: float
    oncoming: int
    last_met: int  # the furthest sample with someone oncoming
    rows: List[int]


@kernel
def sample_route(path: Ref[ReferencePath], agent: Ref[CrowdAgent], spacing: float) -> None:
    """Sample the route ahead."""
    route = active_route(agent)
    cursor = cursor_at(route, agent.here)
    path.spacing, path.oncoming, path.last_met = spacing, 0, 0
    for index in range(PATH_SAMPLES):
        path.samples[index] = PathSample(cursor.point, left_from(route, cursor), cursor.direction, FAR)
        path.count = index + 1
        if path.samples[index].to_go == 0:
            break
        cursor = walked_on(route, cursor, spacing)


@kernel
def declare_intent(path: Ref[ReferencePath], agent: Ref[CrowdAgent]) -> None:
    """Publish some of the samples, for others to tell whether it is oncoming."""
    for index in range(INTENT):
        sample = ref(path.samples[min(index * INTENT_SPACING, path.count - 1)])
        agent.intent[index] = RouteSample(sample.point, sample.direction, 0.0)


@kernel
def meeting_sample(path: Ref[ReferencePath], view: Ref[View], intent: Ref[RouteSample], radius: float) -> int:
    """Return the sample at which someone will come the other way, or 0."""
    nearest, least = 0, ONCOMING_RADII * ONCOMING_RADII * radius * radius
    for index in range(1, path.count):
        dx, dy = path.samples[index].point.x - intent.point.x, path.samples[index].point.y - intent.point.y
        if dx * dx + dy * dy < least:
            nearest, least = index, dx * dx + dy * dy
    sample = ref(path.samples[nearest])
    is_met = nearest > 0 and dot(intent.direction, sample.direction) < ONCOMING_COS
    return nearest if is_met and sees(view, sample.point, intent.point, radius / 8) else 0


@kernel
def count_oncoming(path: Ref[ReferencePath], crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Count the team-mates who are, or will soon be, on the way ahead and coming the other way."""
    near, box = ONCOMING_RADII * agent.radius, box_around(agent.here, agent.here, 0.0)
    for index in range(path.count):
        box = box_of_both(box, box_around(path.samples[index].point, path.samples[index].point, near))
    path.rows.size = 0
    find_in(ref(crowd.far), widened(box, INTENT * INTENT_SPACING * path.spacing / 2), ref(path.rows))
    for number in range(path.rows.size):
        other, met = agent_at(crowd, path.rows.items[number]), 0
        for index in range(INTENT if cooperate(agent, other) and other.task != IDLE and other != agent else 0):
            intent = ref(other.intent[index])
            if met == 0 and boxes_meet(box, box_around(intent.point, intent.point, 0.0)):
                met = meeting_sample(path, crowd.views.items[0], intent, agent.radius)
        if met > 0 and not sorts_itself_out(agent, other):
            path.oncoming += 1
            path.last_met = max(path.last_met, met)


@kernel
def shift_to_the_right(path: Ref[ReferencePath], view: Ref[View], radius: float) -> None:
    """Move the samples to the right as far as the last one oncoming, and say where the other lane begins."""
    wanted, reach = min(LANE_RADII * sqrt(path.oncoming), LANE_MAX_RADII) * radius, LANE_SPAN_RADII * radius
    last = min(path.count - 1, path.last_met + 3)
    for index in range(last + 1):
        sample = ref(path.samples[index])
        right = Vec(sample.direction.y, -sample.direction.x)
        on_right = reach * sweep(view, sample.point, shifted(sample.point, right, reach), radius).share
        on_left = reach * sweep(view, sample.point, shifted(sample.point, right, -reach), radius).share
        middle = min((on_right - on_left) / 2 + radius, 0.9 * on_right)  # the nearest that leaves them half
        sample.leeway = (
            min(wanted, max(middle, 0.0)) if on_right < reach and on_left < reach else min(wanted, 0.9 * on_right)
        )
        sample.leeway = min(sample.leeway, LANE_SLOPE * sample.to_go)
    for index in range(1, last + 1):
        path.samples[index].leeway = min(
            path.samples[index].leeway, path.samples[index - 1].leeway + LANE_SLOPE * path.spacing
        )
    for index in range(last - 1, -1, -1):
        path.samples[index].leeway = min(
            path.samples[index].leeway, path.samples[index + 1].leeway + LANE_SLOPE * path.spacing
        )
    for index in range(last + 1):
        sample = ref(path.samples[index])
        shift = min(sample.leeway, LANE_SLOPE * index * path.spacing)
        sample.point, sample.leeway = shifted(sample.point, Vec(sample.direction.y, -sample.direction.x), shift), 0.0


@kernel
def lay_reference_path(path: Ref[ReferencePath], crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Sample the way that an agent's plan should take, and say whether that is off its route."""
    sample_route(path, agent, max(stride_of(agent), agent.radius))
    declare_intent(path, agent)
    if agent.task != IDLE and agent.yielding.kind == NOT_YIELDING and agent.passage.samples.size == 0:
        count_oncoming(path, crowd, agent)
    if path.oncoming >= LANE_FROM:
        shift_to_the_right(path, crowd.views.items[agent.view], agent.radius)
    return path.oncoming >= LANE_FROM


@kernel
def trespass(sample: Ref[PathSample], p: Point) -> float:
    """Return how far a point beside a sample is into the oncoming lane."""
    return max(
        0.0, sample.direction.x * (p.y - sample.point.y) - sample.direction.y * (p.x - sample.point.x) - sample.leeway
    )
