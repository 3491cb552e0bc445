"""Best-first search over the grid, from a point to the nearest place that is out of the way."""

from typing import Final

from navplugin.grid.columns import column_of
from navplugin.grid.placing import surface_fits
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import surface_near, surface_point
from navplugin.native.buckets import bucket_of
from navplugin.native.dialect import List, Ref, append, fabs, kernel, ref, resize, struct
from navplugin.native.geometry import FAR, Point, between, distance_to_leg, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.native.polyline import add_distinct
from navplugin.route.route import Route
from navplugin.route.walker import Walker

FLOOD_LIMIT: Final = 6000  # surfaces; bounds the work when there is no such place
BARRIER_SLACK: Final = 0.9  # one that starts against a barrier may come this much nearer, to step between cells
FLOOD_BUCKETS: Final = 2048


@struct
class Capsule:
    """A line, or a point, to keep a distance from."""

    start: Point
    end: Point
    room: float


@struct
class Visit:
    """A surface that the flood has reached."""

    column: int
    row: int
    point: Point
    cost: float
    parent: int
    following: int  # 1 + the next visit in its bucket, or 0
    settled: bool
    length: float  # of the way here
    drives_back: bool  # that way leads through `oncoming`


@struct
class Flood:
    """A search for a free place. Fill in its constraints after `begin_flood`."""

    walker: Walker
    origin: Point
    keep_out: List[Capsule]  # the place is in none of these
    crowded: List[Capsule]  # walking through one of these costs `crowding` times as much,
    crowding: float
    ousting: float  # and ending in one costs this much more
    bias_to: Point  # the distance from here counts too,
    bias: float  # this many times
    barriers: List[Capsule]  # the way does not lead into these
    oncoming: Capsule  # a way through this one drives it back, so it must lead to where that one can step aside
    limit: float  # on the cost,
    worst: float  # and on that with the bias

    rows: List[int]  # scratch for those who fill in the constraints
    visits: List[Visit]
    first: List[int]
    heap: List[Entry]
    way: List[Point]  # from the origin to the place
    is_cut_short: bool  # a limit or a barrier kept it from some floor


@kernel
def begin_flood(flood: Ref[Flood], walker: Walker, origin: Point, limit: float) -> None:
    """Forget the last search's constraints."""
    flood.walker, flood.origin, flood.bias_to, flood.limit = walker, origin, origin, limit
    flood.keep_out.size, flood.crowded.size, flood.crowding, flood.bias = 0, 0, 1.0, 0.0
    flood.barriers.size, flood.oncoming.room, flood.ousting, flood.worst = 0, 0.0, 0.0, FAR


@kernel
def bar_way(flood: Ref[Flood], centre: Point, room: float) -> None:
    """Keep the way from leading into a disc, or further in than it starts."""
    append(Capsule, ref(flood.barriers), Capsule(centre, centre, min(room, BARRIER_SLACK * span(flood.origin, centre))))


@kernel
def add_route(capsules: Ref[List[Capsule]], route: Ref[Route], feet: Point, length: float, room: float) -> None:
    """Add the start of a route to some capsules."""
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        leg = span(feet, following)
        end = following if leg <= length else between(feet, following, length / leg)
        append(Capsule, capsules, Capsule(feet, end, room))
        feet = following
        length -= leg
        if length <= 0:
            break


@kernel
def is_in_capsule(capsule: Ref[Capsule], p: Point, headroom: float) -> bool:
    """Say whether a point is in a capsule."""
    a, b, room = ref(capsule.start), ref(capsule.end), capsule.room
    return (
        min(a.x, b.x) - room < p.x < max(a.x, b.x) + room
        and min(a.y, b.y) - room < p.y < max(a.y, b.y) + room
        and min(a.z, b.z) - headroom < p.z < max(a.z, b.z) + headroom
        and distance_to_leg(capsule.start, capsule.end, p) < room
    )


@kernel
def is_in_capsules(flood: Ref[Flood], capsules: Ref[List[Capsule]], p: Point) -> bool:
    """Say whether a point is in any of some capsules."""
    for index in range(capsules.size):
        if is_in_capsule(ref(capsules.items[index]), p, flood.walker.view.grid.lattice.headroom):
            return True
    return False


@kernel
def reach_surface(flood: Ref[Flood], parent: int, column: int, row: int, weight: float) -> None:
    """Try a step from a visit to a column."""
    view, radius, source = flood.walker.view, flood.walker.radius, flood.visits.items[parent]
    surface = surface_near(view.grid, column, row, source.point.z)
    if not surface.chunk:
        return
    centre, bucket = surface_point(view.grid, column, row, surface), bucket_of(column, row, FLOOD_BUCKETS)
    cost, link = source.cost + weight * span(source.point, centre), flood.first.items[bucket]
    while link:
        known = ref(flood.visits.items[link - 1])
        if known.column == column and known.row == row and known.point.z == centre.z:
            if known.settled or known.cost <= cost:
                return
            break
        link = known.following
    flood.is_cut_short = flood.is_cut_short or cost > flood.limit
    if (
        cost > flood.limit
        or not surface_fits(view, surface, centre, radius)
        or not sees(view, source.point, centre, radius)
    ):
        return
    if not link:
        append(
            Visit,
            ref(flood.visits),
            Visit(column, row, centre, cost, parent, flood.first.items[bucket], False, 0.0, False),
        )
        link = flood.visits.size
        flood.first.items[bucket] = link
    visit = ref(flood.visits.items[link - 1])
    visit.cost, visit.parent, visit.length = cost, parent, source.length + span(source.point, centre)
    visit.drives_back = source.drives_back or span(centre, flood.oncoming.start) < 0.8 * flood.oncoming.room
    heap_push(ref(flood.heap), cost + min(flood.bias, 1.0) * span(centre, flood.bias_to), link - 1)


@kernel
def has_forked(flood: Ref[Flood], visit: Ref[Visit]) -> bool:
    """Say whether the flood beyond `oncoming` has spread to where two can stand abreast."""
    room, cell = flood.oncoming.room, flood.walker.view.grid.lattice.cell
    for index in range(flood.visits.size - 1, 0, -1):
        other = ref(flood.visits.items[index])
        if (
            other.drives_back
            and fabs(other.length - visit.length) < 0.6 * cell
            and span(other.point, visit.point) >= room + fabs(other.length - visit.length)
        ):
            return True
    return False


@kernel
def find_free_place(flood: Ref[Flood]) -> bool:
    """Look for the best place. If there is one, `way` leads to it."""
    lattice = ref(flood.walker.view.grid.lattice)
    flood.visits.size, flood.first.size, flood.heap.size, flood.way.size = 0, 0, 0, 0
    resize(int, ref(flood.first), FLOOD_BUCKETS)
    column, row = column_of(lattice, flood.origin.x), column_of(lattice, flood.origin.y)
    append(Visit, ref(flood.visits), Visit(column, row, flood.origin, 0.0, -1, 0, False, 0.0, False))
    heap_push(ref(flood.heap), 0.0, 0)
    best, least, flood.is_cut_short = -1, flood.worst, flood.barriers.size > 0
    while flood.heap.size > 0 and flood.visits.size < FLOOD_LIMIT:
        entry = heap_pop(ref(flood.heap))
        index, visit = entry.item, flood.visits.items[entry.item]
        if entry.key >= least:
            break
        if visit.settled:
            continue
        flood.visits.items[index].settled = True
        if is_in_capsules(flood, ref(flood.barriers), visit.point):
            continue
        is_crowded = is_in_capsules(flood, ref(flood.crowded), visit.point)
        score = visit.cost + flood.bias * span(visit.point, flood.bias_to) + is_crowded * flood.ousting
        if (
            score < least
            and (not is_in_capsules(flood, ref(flood.keep_out), visit.point))
            and (not visit.drives_back or has_forked(flood, ref(visit)))
        ):
            best, least = index, score
        weight = flood.crowding if is_crowded else 1.0
        around = 2 if index == 0 else 1  # the origin need not be on a column's centre
        for j in range(visit.row - around, visit.row + around + 1):
            for i in range(visit.column - around, visit.column + around + 1):
                reach_surface(flood, index, i, j, weight)
    flood.is_cut_short = flood.is_cut_short or flood.heap.size > 0
    if best < 0:
        return False
    while best >= 0:
        add_distinct(ref(flood.way), flood.visits.items[best].point)
        best = flood.visits.items[best].parent
    for front in range(flood.way.size // 2):
        point = flood.way.items[front]
        flood.way.items[front] = flood.way.items[flood.way.size - 1 - front]
        flood.way.items[flood.way.size - 1 - front] = point
    return True
