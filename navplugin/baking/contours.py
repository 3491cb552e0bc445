"""Traces the edge of the walkable spans in one patch, and straightens it into walls.

An edge is a side of a span that has no link. Where an upright face stands beyond it or under it, its points are moved
onto that face, so that a doorway keeps its width. Elsewhere the line through the edges' middles is straightened to
within a voxel, which turns the staircase of a slanted line back into one. Square corners are kept.
"""

from typing import Final

from navplugin.baking.fitting import offset_from_edge
from navplugin.baking.spans import Field
from navplugin.baking.walkable import east_of, north_of, span_between
from navplugin.grid.surfaces import Window
from navplugin.layout.baked_tables import LOW_EDGE, OPEN_EDGE, WALL_TICKS, WALLED_EDGE, BakedWall
from navplugin.native.dialect import List, Ref, append, fabs, items_of, kernel, ref, struct
from navplugin.native.geometry import Point, Vec, clamp, distance_to_leg, norm, round_down
from navplugin.native.sizes import VOXELS

VOXEL_TICKS: Final = WALL_TICKS / VOXELS
LOOSE_VOXELS: Final = 0.975  # how far a wall may be from the edges: under a voxel, so a ledge of one is not lost
TIGHT_VOXELS: Final = 0.1  # and from a point on a face
STRAY_HEIGHTS: Final = 0.125  # of the agent: how far it may be above or below either
FIT_INSET: Final = 0.95  # of the way from a span's centre to its edge: a face is looked for from there, clear of it
FIT_VOXELS: Final = 1.5  # how far: across the voxel beyond, aslant
STANDOFF_VOXELS: Final = 0.02  # from a face to its wall, so that a sheet has two sides and a wire has girth


@struct
class Edge:
    """A side of a walkable span."""

    span: int
    side: int


@struct
class OutlinePoint:
    """A point that a wall must pass near."""

    at: Point  # x and y in ticks from the patch's corner
    slack: float  # how near, in ticks


@struct
class Tracer:
    """What tracing one patch needs."""

    field: Ref[Field]
    core: Window  # the patch's columns
    points: List[OutlinePoint]  # of the stretch in hand
    kept: List[int]  # those of them that end a wall
    walls: List[BakedWall]


@kernel
def edge_after(field: Ref[Field], edge: Edge, way: int) -> Edge:
    """Return the next edge with the floor on the left (`way` is 1) or on the right (3), by turning about a corner."""
    edge.side = (edge.side + way) & 3
    while field.spans.items[edge.span].links[edge.side]:
        edge = Edge(field.spans.items[edge.span].links[edge.side], (edge.side + 4 - way) & 3)
    return edge


@kernel
def is_in_core(tracer: Ref[Tracer], number: int) -> bool:
    """Say whether a span is in the patch."""
    each, core = ref(tracer.field.spans.items[number]), tracer.core
    return core.left <= each.x <= core.right and core.bottom <= each.y <= core.top


@kernel
def kind_of_edge(field: Ref[Field], edge: Edge) -> int:
    """Return what is beyond an edge."""
    here = ref(field.spans.items[edge.span])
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
def point_on(tracer: Ref[Tracer], edge: Edge, along: int) -> OutlinePoint:
    """Return an edge's start (`along` is -1), its middle (0) or its end (1): on its face, if it has one."""
    field, east, north = tracer.field, east_of(edge.side), north_of(edge.side)
    here, slack = ref(field.spans.items[edge.span]), LOOSE_VOXELS
    x, y = 0.5 * (east - along * north), 0.5 * (north + along * east)  # from the span's centre
    feet = Vec(field.left + here.x + 0.5 + FIT_INSET * x, field.bottom + here.y + 0.5 + FIT_INSET * y)
    offset = offset_from_edge(field, here, edge.side, feet)
    distance = norm(offset.x, offset.y)
    if 0 < distance < FIT_VOXELS:
        share = 1 - STANDOFF_VOXELS / distance
        x, y, slack = FIT_INSET * x - share * offset.x, FIT_INSET * y - share * offset.y, TIGHT_VOXELS
    x = (here.x - tracer.core.left) * VOXEL_TICKS + round_down((x + 0.5) * VOXEL_TICKS + 0.5)
    y = (here.y - tracer.core.bottom) * VOXEL_TICKS + round_down((y + 0.5) * VOXEL_TICKS + 0.5)
    return OutlinePoint(Point(x, y, here.high), slack * VOXEL_TICKS)


@kernel
def is_on_face(point: OutlinePoint) -> bool:
    """Say whether a point was moved onto a face."""
    return point.slack < LOOSE_VOXELS * VOXEL_TICKS


@kernel
def add_points_of(tracer: Ref[Tracer], edge: Edge) -> None:
    """Add an edge's middle; and its ends at a square corner, or wherever they may find a corner of the faces."""
    field, points, middle = tracer.field, ref(tracer.points), point_on(tracer, edge, 0)
    if is_on_face(middle) and edge_after(field, edge, 3).side != edge.side:
        start = point_on(tracer, edge, -1)
        if is_on_face(start):
            append(OutlinePoint, points, start)
    append(OutlinePoint, points, middle)
    is_square = ends_at_corner(field, edge)
    if is_square or (is_on_face(middle) and edge_after(field, edge, 1).side != edge.side):
        end = point_on(tracer, edge, 1)
        if is_square or is_on_face(end):
            append(OutlinePoint, points, end)


@kernel
def joint_after(tracer: Ref[Tracer], edge: Edge) -> OutlinePoint:
    """Return where a stretch that ends with an edge meets the next, which may be in another patch."""
    following = edge_after(tracer.field, edge, 1)
    end, start = point_on(tracer, edge, 1), point_on(tracer, following, -1)
    if is_on_face(end) or is_on_face(start):
        return end if is_on_face(end) else start
    return end if ends_at_corner(tracer.field, edge) else point_on(tracer, following, 0)


@kernel
def worst_stray(tracer: Ref[Tracer], first: int, last: int) -> int:
    """Return the point that strays furthest from the wall between two others, or -1 if all are near enough."""
    points, found = tracer.points.items, -1
    a, b = points[first].at, points[last].at
    dx, dy = b.x - a.x, b.y - a.y
    worst, square = 1.0 if dx != 0 or dy != 0 else 0.0, dx * dx + dy * dy + 1e-9  # a loop is always split
    for index in range(first + 1, last):
        p = points[index].at
        level = a.z + (b.z - a.z) * clamp(((p.x - a.x) * dx + (p.y - a.y) * dy) / square, 0.0, 1.0)
        stray = max(
            distance_to_leg(a, b, p) / points[index].slack,
            fabs(p.z - level) / (STRAY_HEIGHTS * tracer.field.rules.height),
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
    kind, island, last = kind_of_edge(field, edge), spans[edge.span].island, edge
    points.size = 0
    append(OutlinePoint, points, joint_after(tracer, edge_after(field, edge, 3)))
    while (
        is_in_core(tracer, edge.span)
        and spans[edge.span].island == island
        and not spans[edge.span].traced & (1 << edge.side)
        and kind_of_edge(field, edge) == kind
    ):
        spans[edge.span].traced |= 1 << edge.side
        add_points_of(tracer, edge)
        last = edge
        edge = edge_after(field, edge, 1)
    append(OutlinePoint, points, joint_after(tracer, last))
    straighten(tracer)
    for index in range(1, tracer.kept.size):
        a, b = points.items[tracer.kept.items[index - 1]].at, points.items[tracer.kept.items[index]].at
        if a.x != b.x or a.y != b.y:
            ax, ay, bx, by = round_down(a.x), round_down(a.y), round_down(b.x), round_down(b.y)
            wall = BakedWall(ax, ay, in_quanta(field, a.z), bx, by, in_quanta(field, b.z), kind, island - 1)
            append(BakedWall, ref(tracer.walls), wall)


@kernel
def trace_edges(tracer: Ref[Tracer], edges: Ref[List[Edge]]) -> None:
    """Make walls of a patch's edges. Stretches that have ends go first; then loops, from a corner if they have one."""
    field, spans = tracer.field, tracer.field.spans.items
    for turn in range(3):
        for edge in items_of(edges):
            if not spans[edge.span].traced & (1 << edge.side):
                before = edge_after(field, edge, 3)
                if (
                    not is_in_core(tracer, before.span)
                    or kind_of_edge(field, before) != kind_of_edge(field, edge)
                    or (turn == 1 and ends_at_corner(field, before))
                    or turn == 2
                ):
                    trace_stretch(tracer, edge)
