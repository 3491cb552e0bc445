"""Traces the edge of the treads in one patch, and straightens it into walls.

An edge is a side of a tread that has no link. The line through the edges' middles is straightened to within a voxel,
which turns the staircase of a slanted wall back into one line. Square corners are kept exactly.
"""

from typing import Final

from navplugin.baking.spans import Field
from navplugin.baking.treads import east_of, north_of, span_between
from navplugin.grid.surfaces import Window
from navplugin.layout.sampling import LOW_EDGE, OPEN_EDGE, WALLED_EDGE, BakedWall
from navplugin.native.dialect import List, Ref, append, fabs, kernel, ref, struct
from navplugin.native.geometry import Point, clamp, distance_to_leg, round_down

STRAY_TICKS: Final = 1.95  # how far a wall may be from the edges: under a voxel, so a ledge of one is not lost
STRAY_HEIGHTS: Final = 0.125  # of the agent: how far it may be above or below them


@struct
class Edge:
    """A side of a tread."""

    tread: int
    side: int


@struct
class Tracer:
    """What tracing one patch needs."""

    field: Ref[Field]
    core: Window  # the patch's columns
    points: List[Point]  # of the stretch in hand, in ticks from the patch's corner
    kept: List[int]  # those of them that end a wall
    walls: List[BakedWall]


@kernel
def edge_after(field: Ref[Field], edge: Edge, way: int) -> Edge:
    """Return the next edge with the floor on the left (`way` is 1) or on the right (3), by turning about a corner."""
    edge.side = (edge.side + way) & 3
    while field.spans.items[edge.tread].links[edge.side]:
        edge = Edge(field.spans.items[edge.tread].links[edge.side], (edge.side + 4 - way) & 3)
    return edge


@kernel
def is_in_core(tracer: Ref[Tracer], tread: int) -> bool:
    """Say whether a tread is in the patch."""
    each, core = ref(tracer.field.spans.items[tread]), tracer.core
    return core.left <= each.x <= core.right and core.bottom <= each.y <= core.top


@kernel
def kind_of_edge(field: Ref[Field], edge: Edge) -> int:
    """Return what is beyond an edge."""
    here = ref(field.spans.items[edge.tread])
    x, y, ceiling = here.x + east_of(edge.side), here.y + north_of(edge.side), here.high + field.rules.height
    if span_between(field, x, y, here.high + field.rules.step, ceiling):
        return WALLED_EDGE
    return LOW_EDGE if span_between(field, x, y, here.high + field.rules.quantum, ceiling) else OPEN_EDGE


@kernel
def ends_at_corner(field: Ref[Field], edge: Edge) -> bool:
    """Say whether an edge ends where two straight runs meet. The staircase of a slanted line has no such place."""
    following = edge_after(field, edge, 1)
    return (
        following.side != edge.side
        and edge_after(field, edge, 3).side == edge.side
        and edge_after(field, following, 1).side == following.side
    )


@kernel
def point_on(tracer: Ref[Tracer], edge: Edge, along: int) -> Point:
    """Return an edge's middle (`along` is 0) or its end (1)."""
    here, east, north = ref(tracer.field.spans.items[edge.tread]), east_of(edge.side), north_of(edge.side)
    x, y = 2 * (here.x - tracer.core.left) + 1, 2 * (here.y - tracer.core.bottom) + 1
    return Point(x + east - along * north, y + north + along * east, here.high)


@kernel
def joint_after(tracer: Ref[Tracer], edge: Edge) -> Point:
    """Return where a stretch that ends with an edge meets the next, which may be in another patch."""
    if ends_at_corner(tracer.field, edge):
        return point_on(tracer, edge, 1)
    return point_on(tracer, edge_after(tracer.field, edge, 1), 0)


@kernel
def worst_stray(tracer: Ref[Tracer], first: int, last: int) -> int:
    """Return the point that strays furthest from the wall between two others, or -1 if all are near enough."""
    points, found = tracer.points.items, -1
    a, b = points[first], points[last]
    dx, dy = b.x - a.x, b.y - a.y
    worst, square = 1.0 if dx != 0 or dy != 0 else 0.0, dx * dx + dy * dy + 1e-9  # a loop is always split
    for index in range(first + 1, last):
        p = points[index]
        level = a.z + (b.z - a.z) * clamp(((p.x - a.x) * dx + (p.y - a.y) * dy) / square, 0.0, 1.0)
        stray = max(
            distance_to_leg(a, b, p) / STRAY_TICKS, fabs(p.z - level) / (STRAY_HEIGHTS * tracer.field.rules.height)
        )
        if stray > worst:
            found, worst = index, stray
    return found


@kernel
def straighten(tracer: Ref[Tracer]) -> None:
    """Choose the points to keep: split at the worst until none strays, and drop those that later splits made idle."""
    kept, first, last = ref(tracer.kept), 0, tracer.points.size - 1
    kept.size = 0
    append(int, kept, 0)
    while first < tracer.points.size - 1:
        found = worst_stray(tracer, first, last)
        if found >= 0:
            last = found
            continue
        if kept.size > 1 and worst_stray(tracer, kept.items[kept.size - 2], last) < 0:
            kept.size -= 1
        append(int, kept, last)
        first, last = last, tracer.points.size - 1


@kernel
def in_quanta(field: Ref[Field], z: float) -> int:
    """Return a height as it is stored."""
    return round_down(z / field.rules.quantum + 0.5)


@kernel
def trace_stretch(tracer: Ref[Tracer], edge: Edge) -> None:
    """Make walls of the edges from one on, for as long as they are of one kind and in the patch."""
    field, points, spans = tracer.field, ref(tracer.points), tracer.field.spans.items
    kind, island, last = kind_of_edge(field, edge), spans[edge.tread].island, edge
    points.size = 0
    append(Point, points, joint_after(tracer, edge_after(field, edge, 3)))
    while (
        is_in_core(tracer, edge.tread)
        and spans[edge.tread].island == island
        and not spans[edge.tread].traced & (1 << edge.side)
        and kind_of_edge(field, edge) == kind
    ):
        spans[edge.tread].traced |= 1 << edge.side
        append(Point, points, point_on(tracer, edge, 0))
        if ends_at_corner(field, edge):
            append(Point, points, point_on(tracer, edge, 1))
        last = edge
        edge = edge_after(field, edge, 1)
    append(Point, points, joint_after(tracer, last))
    straighten(tracer)
    for index in range(1, tracer.kept.size):
        a, b = points.items[tracer.kept.items[index - 1]], points.items[tracer.kept.items[index]]
        if a.x != b.x or a.y != b.y:
            ax, ay, bx, by = round_down(a.x), round_down(a.y), round_down(b.x), round_down(b.y)
            wall = BakedWall(ax, ay, in_quanta(field, a.z), bx, by, in_quanta(field, b.z), kind, island - 1)
            append(BakedWall, ref(tracer.walls), wall)


@kernel
def trace_edges(tracer: Ref[Tracer], edges: Ref[List[Edge]]) -> None:
    """Make walls of a patch's edges. Stretches that have ends go first; then loops, from a corner if they have one."""
    field, spans = tracer.field, tracer.field.spans.items
    for turn in range(3):
        for index in range(edges.size):
            edge = edges.items[index]
            if not spans[edge.tread].traced & (1 << edge.side):
                before = edge_after(field, edge, 3)
                if (
                    not is_in_core(tracer, before.tread)
                    or kind_of_edge(field, before) != kind_of_edge(field, edge)
                    or (turn == 1 and ends_at_corner(field, before))
                    or turn == 2
                ):
                    trace_stretch(tracer, edge)
