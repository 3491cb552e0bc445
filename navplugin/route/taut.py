"""Pulls a line taut round the corners of walls, at the agent's radius.

Each corner is ringed by a polygon just wider than the agent. A bend that no ring holds is replaced by the hull of
the ring points within it, which is shorter and stays on the same side of every wall.
"""

from typing import Final

from navplugin.grid.columns import BLOCK, BLOCK_BITS, centre_of
from navplugin.grid.raycast import sees, walls_in_block
from navplugin.grid.surfaces import on_ground, window_in_grid
from navplugin.grid.view import wall_stops
from navplugin.native.dialect import List, Ref, append, blank, fabs, free, items_of, kernel, ref, refs_of, sqrt, struct
from navplugin.native.geometry import (
    Box,
    Point,
    Vec,
    distance_to_leg,
    dot,
    leftness,
    shifted,
    span,
    towards,
    turned,
    unit,
)
from navplugin.native.polyline import add_distinct
from navplugin.native.sizes import SEAM_CELLS
from navplugin.route.walker import Walker, cost_between, weighs_costs
from navplugin.search.corner_offsets import RING_COS, RING_FIRST_X, RING_FIRST_Y, RING_POINTS, RING_RADII, RING_SIN

TAUT_PASSES: Final = 6
TAUT_GAIN: Final = 1e-4  # in radii: a bend that cannot be shortened by this much is left alone
LEAST_LEG_RADII: Final = 0.02  # a hull has no shorter leg
FACING_COS: Final = 0.7071  # the cosine and sine of an eighth of a turn, rounded down
DIAGONAL: Final = 1.42  # of a unit square, rounded up


@struct
class TautPoint:
    """A point of a line that is being pulled taut."""

    point: Point
    corner: Point  # whose ring it is on
    on_ring: bool
    settled: bool  # nothing has changed beside it since it was last tried


@struct
class Bend:
    """Three points in a row, and the sides of their triangle as inward normals."""

    a: Point
    b: Point
    c: Point
    turn: float  # 1 for left, -1 for right
    from_ab: Vec
    from_bc: Vec
    from_ca: Vec


@kernel
def inward(a: Point, b: Point, turn: float) -> Vec:
    """Return the normal of a leg on the side that it turns to."""
    along = towards(a, b)
    return Vec(-along.y * turn, along.x * turn)


@kernel
def depth_from(origin: Point, normal: Vec, p: Point) -> float:
    """Return how far a point is in front of a line."""
    return (p.x - origin.x) * normal.x + (p.y - origin.y) * normal.y


@kernel
def is_held(a: Point, vertex: Ref[TautPoint], c: Point) -> bool:
    """Say whether a bend wraps the corner whose ring it is on."""
    turn = leftness(a, vertex.point, c)
    return (
        vertex.on_ring
        and turn * leftness(a, vertex.point, vertex.corner) > 0
        and turn * leftness(vertex.point, c, vertex.corner) > 0
    )


@kernel
def may_hold(bend: Ref[Bend], p: Point, ring: float, margin: float) -> bool:
    """Say whether a corner within a margin of a point may be inside a bend, and in the way of the shortcut."""
    return (
        depth_from(bend.a, bend.from_ab, p) > -margin
        and depth_from(bend.b, bend.from_bc, p) > -margin
        and depth_from(bend.c, bend.from_ca, p) > -margin - ring
    )


@kernel
def add_ring(bend: Ref[Bend], corner: Point, ring: float, found: Ref[List[TautPoint]]) -> None:
    """Add the points of a corner's ring that hold the inside of a bend."""
    for index in range(found.size - 1, -1, -1):
        if found.items[index].corner.x == corner.x and found.items[index].corner.y == corner.y:
            return
    if depth_from(bend.c, bend.from_ca, corner) <= 0 and distance_to_leg(bend.a, bend.c, corner) >= ring:
        return
    # The hull can only touch the part of the ring that faces out of the bend, give or take an eighth of a turn.
    outward = unit(-bend.from_ab.x - bend.from_bc.x, -bend.from_ab.y - bend.from_bc.y)
    half_cos = -dot(outward, bend.from_ab)
    least, spoke = FACING_COS * (half_cos - sqrt(max(0.0, 1 - half_cos * half_cos))), Vec(RING_FIRST_X, RING_FIRST_Y)
    for _ in range(RING_POINTS):
        if dot(spoke, outward) > least:
            p = shifted(corner, spoke, ring)
            # In a tight place the ring reaches past the old line, which is known to be clear.
            p = shifted(p, bend.from_ab, max(0.0, -depth_from(bend.a, bend.from_ab, p)))
            p = shifted(p, bend.from_bc, max(0.0, -depth_from(bend.b, bend.from_bc, p)))
            if depth_from(bend.c, bend.from_ca, p) > 0:
                append(TautPoint, found, TautPoint(p, corner, True, False))
        spoke = turned(spoke, Vec(RING_COS, RING_SIN))


@kernel
def rings_within(bend: Ref[Bend], walker: Ref[Walker], found: Ref[List[TautPoint]]) -> None:
    """Collect the ring points inside a bend's triangle."""
    a, b, c, ring, view = bend.a, bend.b, bend.c, walker.radius * RING_RADII, walker.view
    box = Box(
        min(a.x, b.x, c.x) - ring, min(a.y, b.y, c.y) - ring, max(a.x, b.x, c.x) + ring, max(a.y, b.y, c.y) + ring
    )
    window, lattice = window_in_grid(view.grid, box, BLOCK_BITS), ref(view.grid.lattice)
    half = (BLOCK / 2.0 + SEAM_CELLS) * lattice.cell
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            middle = Point(
                centre_of(lattice, (across + 0.5) * BLOCK - 0.5), centre_of(lattice, (up + 0.5) * BLOCK - 0.5), b.z
            )
            if may_hold(bend, middle, ring, DIAGONAL * half):
                walls = walls_in_block(view.grid, across, up)
                for index in range(2 * walls.size):
                    wall = ref(walls.items[index >> 1])
                    end = (
                        Point(wall.line.bx, wall.line.by, b.z) if index & 1 else Point(wall.line.ax, wall.line.ay, b.z)
                    )
                    is_here = max(fabs(end.x - middle.x), fabs(end.y - middle.y)) <= half  # else another block has it
                    if is_here and may_hold(bend, end, ring, 0.0) and wall_stops(view, wall, b.z):
                        add_ring(bend, end, ring, found)


@kernel
def wrap(bend: Ref[Bend], candidates: Ref[List[TautPoint]], least_leg: float, hull: Ref[List[TautPoint]]) -> None:
    """Gift-wrap the candidates from the bend's first point to its last, without those two."""
    here = bend.a
    for _ in range(candidates.size):
        chosen, aim = -1, bend.c
        for index in range(candidates.size):
            p = candidates.items[index].point
            side = leftness(here, aim, p) * bend.turn
            ahead = (p.x - here.x) * (aim.x - here.x) + (p.y - here.y) * (aim.y - here.y) > 0 or chosen < 0
            if side < -1e-3 * least_leg * least_leg and ahead and min(span(here, p), span(p, bend.c)) > least_leg:
                chosen, aim = index, p
        if chosen < 0:
            break
        append(TautPoint, hull, candidates.items[chosen])
        candidates.items[chosen] = candidates.items[candidates.size - 1]
        candidates.size -= 1
        here = aim


@kernel
def is_better(bend: Ref[Bend], hull: Ref[List[TautPoint]], walker: Ref[Walker]) -> bool:
    """Say whether a hull is a clear way across a bend, and a shorter and cheaper one."""
    here, saved = bend.a, span(bend.a, bend.b) + span(bend.b, bend.c)
    for index in range(hull.size + 1):
        there = hull.items[index].point if index < hull.size else bend.c
        saved -= span(here, there)
        here = there
    if hull.size > 0 and saved < TAUT_GAIN * walker.radius:
        return False
    here, cost = bend.a, 0.0
    for index in range(hull.size + 1):
        if index < hull.size:
            hull.items[index].point = on_ground(walker.view.grid, hull.items[index].point)
        there = hull.items[index].point if index < hull.size else bend.c
        if not sees(walker.view, here, there, walker.radius):
            return False
        if weighs_costs(walker):
            cost += cost_between(walker, here, there)
        here = there
    return cost == 0 or cost <= cost_between(walker, bend.a, bend.b) + cost_between(walker, bend.b, bend.c)


@kernel
def tighten_once(vertices: Ref[List[TautPoint]], tightened: Ref[List[TautPoint]], walker: Ref[Walker]) -> bool:
    """Try each unsettled bend in turn, and say whether any changed."""
    candidates, hull, changed = blank(List[TautPoint]), blank(List[TautPoint]), False
    tightened.size = 0
    append(TautPoint, tightened, vertices.items[0])
    for index in range(1, vertices.size - 1):
        vertex = vertices.items[index]
        a, c = tightened.items[tightened.size - 1].point, vertices.items[index + 1].point
        if not vertex.settled and not is_held(a, ref(vertex), c):
            b, turn = vertex.point, 1.0 if leftness(a, vertex.point, c) > 0 else -1.0
            bend = Bend(a, b, c, turn, inward(a, b, turn), inward(b, c, turn), inward(c, a, turn))
            candidates.size, hull.size = 0, 0
            rings_within(ref(bend), walker, ref(candidates))
            wrap(ref(bend), ref(candidates), LEAST_LEG_RADII * walker.radius, ref(hull))
            if is_better(ref(bend), ref(hull), walker):
                changed = True
                tightened.items[tightened.size - 1].settled = False
                vertices.items[index + 1].settled = False
                for corner in items_of(hull):
                    append(TautPoint, tightened, corner)
                continue
        vertex.settled = True
        append(TautPoint, tightened, vertex)
    append(TautPoint, tightened, vertices.items[vertices.size - 1])
    free(candidates.items)
    free(hull.items)
    return changed


@kernel
def tighten(points: Ref[List[Point]], walker: Ref[Walker]) -> None:
    """Pull a clear line taut. It stays clear, and gets no dearer."""
    if points.size < 3:
        return
    vertices: List[TautPoint] = blank(List[TautPoint])
    spare: List[TautPoint] = blank(List[TautPoint])
    for point in items_of(points):
        append(TautPoint, ref(vertices), TautPoint(point, point, False, False))
    for _ in range(TAUT_PASSES):
        changed = tighten_once(ref(vertices), ref(spare), walker)
        swap = vertices
        vertices = spare
        spare = swap
        if not changed:
            break
    points.size = 0
    for vertex in refs_of(vertices):
        add_distinct(points, vertex.point)
    free(vertices.items)
    free(spare.items)
