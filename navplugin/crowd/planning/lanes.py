"""Lane formation: where team-mates come the other way, a plan's reference path shifts to the right of the route."""

from typing import Annotated, Final

from navplugin.crowd.planning.near_walls import width_at
from navplugin.crowd.state.agent import CrowdAgent, active_route, is_single_file, stride_of, way_ahead
from navplugin.crowd.state.crowd import Crowd, agent_at, walls_of
from navplugin.crowd.state.kinds import AGENT, IDLE, NOT_YIELDING, QUEUING
from navplugin.crowd.state.tuning import LANE_FROM
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.view import View
from navplugin.native.dialect import Array, List, Ref, kernel, ref, sqrt, struct
from navplugin.native.geometry import FAR, OPPOSED_COS, Point, Vec, dot, shifted
from navplugin.route.route import Route, aim_route, cursor_at, left_from, push_waypoint, walked_on

PATH_SAMPLES: Final = 18  # samples of the route, which give the distance still to go
ONCOMING_RADII: Final = 5.0  # someone this near the route ahead, and facing along it, is oncoming
CORRIDOR_WEIGHT: Final = 3  # one who is met in a corridor counts as this many, since a knot there stops everyone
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
    track: Route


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
def meeting_sample(path: Ref[ReferencePath], view: Ref[View], p: Point, way: Vec, radius: float) -> int:
    """Return the sample at which someone at a point comes the other way, or 0."""
    nearest, least = 0, ONCOMING_RADII * ONCOMING_RADII * radius * radius
    for index in range(1, path.count):
        dx, dy = path.samples[index].point.x - p.x, path.samples[index].point.y - p.y
        if dx * dx + dy * dy < least:
            nearest, least = index, dx * dx + dy * dy
    is_met = nearest > 0 and dot(way, path.samples[nearest].direction) < OPPOSED_COS
    return nearest if is_met and sees(view, path.samples[nearest].point, p, radius / 8) else 0


@kernel
def is_in_corridor(path: Ref[ReferencePath], view: Ref[View], index: int, radius: float) -> bool:
    """Say whether there are walls close on both sides of a sample, and for some way before and after it."""
    reach = LANE_SPAN_RADII * radius
    for offset in range(-1, 2):
        sample = ref(path.samples[max(0, min(index + 2 * offset, path.count - 1))])
        if width_at(view, sample.point, sample.direction, radius, reach) >= reach:
            return False
    return True


@kernel
def count_oncoming(path: Ref[ReferencePath], crowd: Ref[Crowd], agent: Ref[CrowdAgent], rows: Ref[List[int]]) -> None:
    """Count those of some rows who come the other way, other than at a passage."""
    view, passage, mouth = walls_of(crowd, agent), ref(agent.passage), ONCOMING_RADII * agent.radius
    for index in range(rows.size):
        other = agent_at(crowd, rows.items[index])
        if other.kind == AGENT and other.task != IDLE and other.yielding.kind != QUEUING:
            met = meeting_sample(path, view, other.here, way_ahead(other), agent.radius)
            is_at_passage = passage.samples.size > 0 and is_single_file(ref(passage.samples.items[0]), agent, other)
            if met > 0 and not (is_at_passage and passage.entry - mouth < met * path.spacing < passage.exit + mouth):
                path.oncoming += CORRIDOR_WEIGHT if is_in_corridor(path, view, met, agent.radius) else 1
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
        sample.point = shifted(sample.point, Vec(sample.direction.y, -sample.direction.x), shift)
        sample.leeway = 0.0


@kernel
def lay_reference_path(
    path: Ref[ReferencePath], crowd: Ref[Crowd], agent: Ref[CrowdAgent], rows: Ref[List[int]]
) -> Ref[Route]:
    """Sample the way that an agent's plan should take, among some rows, and return it as a track."""
    sample_route(path, agent, max(stride_of(agent), agent.radius))
    if agent.task != IDLE and agent.yielding.kind == NOT_YIELDING:
        count_oncoming(path, crowd, agent, rows)
    if path.oncoming < LANE_FROM:
        return active_route(agent)
    shift_to_the_right(path, crowd.views.items[agent.view], agent.radius)
    aim_route(ref(path.track), path.samples[path.count - 1].point)
    path.track.stack.items[0].to_go = path.samples[path.count - 1].to_go
    for index in range(path.count - 2, 0, -1):
        push_waypoint(ref(path.track), path.samples[index].point)
    return ref(path.track)


@kernel
def trespass(sample: Ref[PathSample], p: Point) -> float:
    """Return how far a point beside a sample is into the oncoming lane."""
    return max(
        0.0, sample.direction.x * (p.y - sample.point.y) - sample.direction.y * (p.x - sample.point.x) - sample.leeway
    )
