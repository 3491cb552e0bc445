"""Tries a drop and a jump from every cell along a patch's ledges. Distances are in voxels."""

from typing import Final

from navplugin.baking.contours import VOXEL_TICKS, Tracer, in_quanta
from navplugin.baking.overhead import CEILING_HEIGHTS
from navplugin.baking.spans import Field, lowest_span
from navplugin.baking.walkable import is_walkable
from navplugin.grid.placing import Place
from navplugin.layout.baked_tables import WALLED_EDGE
from navplugin.native.dialect import List, Readable, Ref, append, fabs, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, Vec, between, clamp, round_down, shifted, span, towards, unit
from navplugin.native.sizes import VOXELS

INSET_HEIGHTS: Final[Readable[float]] = 0.25  # of the agent: from each end of a leap to the edge of its floor
FLANK_HEIGHTS: Final[Readable[float]] = 0.15  # a leap must be clear this far to each side,
LANE_HEIGHTS: Final[Readable[float]] = 1.0  # and how much more room it has is measured up to here
LINE_VOXELS: Final = 0.8  # between two lines of looks, so that no voxel lies between them,
FINEST_VOXELS: Final = 0.1  # and how closely the side of a lane is found
ARC_SHARE: Final = 0.125  # of its length: how high a jump rises
LIP_VOXELS: Final = 1.5  # a ledge's own floor may reach this far beyond its wall
PROBE_VOXELS: Final = 0.5  # between two looks along a leap
OBSTRUCTED: Final = -1


@struct
class Leap:
    """A row of a patch's table of leaps: in ticks from the patch's corner, and in quanta."""

    ax: int
    ay: int
    az: int
    bx: int
    by: int
    bz: int
    use: int  # 1 for a jump, plus twice the ticks for which it is clear beyond each flank
    spare_height: int  # beyond the agent's, in all of its lane; counted up to where ceilings are kept


@kernel
def span_under_leap(field: Ref[Field], p: Point) -> int:
    """Return the first span under feet at a point, or 0; or OBSTRUCTED if an agent has no room there."""
    spans, number, found = field.spans.items, lowest_span(field, round_down(p.x), round_down(p.y)), 0
    while number and spans[number].high <= p.z + field.rules.step:
        found, number = number, spans[number].above
    return OBSTRUCTED if number and spans[number].low < p.z + field.rules.height else found


@kernel
def footing_at(field: Ref[Field], p: Point) -> float:
    """Return the height of the floor within a step of a point, or FAR."""
    number = span_under_leap(field, p)
    if number <= 0 or not is_walkable(ref(field.spans.items[number])):
        return FAR
    return field.spans.items[number].high if p.z - field.spans.items[number].high <= field.rules.step else FAR


@kernel
def landing_beyond(field: Ref[Field], edge: Point, way: Vec, is_jump: bool) -> Place:
    """Return the first point that is well on floor: across a gap from an edge, or else at its foot."""
    rules, along, first = ref(field.rules), LIP_VOXELS, FAR
    inset, reach = INSET_HEIGHTS * rules.height / rules.voxel, (rules.jump if is_jump else rules.height) / rules.voxel
    while min(along, first) <= reach + PROBE_VOXELS:
        p = shifted(edge, way, along)
        number = span_under_leap(field, p)
        fall = edge.z - field.spans.items[number].high if number > 0 else FAR
        is_wrong = fall <= rules.step and along == LIP_VOXELS if is_jump else fall > rules.drop and along > inset
        if number == OBSTRUCTED or is_wrong:
            break
        is_level = fall <= rules.step if is_jump else rules.step < fall <= rules.drop
        first = min(first, along) if is_level and is_walkable(ref(field.spans.items[number])) else FAR
        if along - first >= inset:
            return Place(True, Point(p.x, p.y, edge.z - fall))
        along += PROBE_VOXELS
    return Place(False, edge)


@kernel
def beside_leap(p: Point, start: Point, end: Point, aside: float) -> Point:
    """Return a point moved to the right of a leap."""
    way = towards(start, end)
    return shifted(p, Vec(way.y, -way.x), aside)


@kernel
def headroom_at(field: Ref[Field], p: Point, rise: float) -> float:
    """Return the clear height over feet that have risen some way from a point, or FAR."""
    spans, number = field.spans.items, lowest_span(field, round_down(p.x), round_down(p.y))
    while number and spans[number].high <= p.z + field.rules.step:
        number = spans[number].above
    return spans[number].low - p.z - rise if number else FAR


@kernel
def headroom_along(field: Ref[Field], start: Point, end: Point, aside: float, is_jump: bool) -> float:
    """Return the least clear height along a line to the right of a leap, or the first that is less than the agent's."""
    a, b, length = beside_leap(start, start, end, aside), beside_leap(end, start, end, aside), span(start, end)
    arc = ARC_SHARE * length * field.rules.voxel if is_jump else 0.0
    count, least = round_down(length / PROBE_VOXELS) + 1, FAR
    b.z = b.z if is_jump else a.z  # a drop falls only once it is out
    for index in range(count + 1):
        share = 1.0 * index / count
        least = min(least, headroom_at(field, between(a, b, share), 4 * arc * share * (1 - share)))
        if least < field.rules.height:
            break
    return least


@kernel
def headroom_in_lane(field: Ref[Field], start: Point, end: Point, reach: float, is_jump: bool) -> float:
    """Return the least clear height within reach of a leap. A line that is blocked only grazes the lane's side."""
    lines, least = round_down(reach) + 1, CEILING_HEIGHTS * field.rules.height
    for line in range(-lines, lines + 1):
        room = headroom_along(field, start, end, reach * line / lines, is_jump)
        least = min(least, room) if room >= field.rules.height else least
    return least


@kernel
def room_beyond_flank(field: Ref[Field], start: Point, end: Point, side: float, is_jump: bool) -> float:
    """Return how far a leap is clear beyond its right flank, or for a side of -1 its left."""
    height = field.rules.height / field.rules.voxel
    flank, most = FLANK_HEIGHTS * height, (LANE_HEIGHTS - FLANK_HEIGHTS) * height
    room: float = 0.0
    stride: float = LINE_VOXELS
    while room < most and stride >= FINEST_VOXELS:
        further = min(room + stride, most)
        if headroom_along(field, start, end, side * (flank + further), is_jump) >= field.rules.height:
            room = further
        else:
            stride /= 2
    return room


@kernel
def is_leap_clear(field: Ref[Field], start: Point, end: Point, is_jump: bool) -> bool:
    """Say whether an agent has floor at both ends of a leap, and room all along it, from one flank to the other."""
    flank = FLANK_HEIGHTS * field.rules.height / field.rules.voxel
    lines = round_down(flank) + 1  # to each side, and less than a voxel apart
    for line in range(-lines, lines + 1):
        aside = flank * line / lines
        a, b = beside_leap(start, start, end, aside), beside_leap(end, start, end, aside)
        if footing_at(field, a) == FAR or footing_at(field, b) == FAR:
            return False
        if headroom_along(field, start, end, aside, is_jump) < field.rules.height:
            return False
    return True


@kernel
def try_leap(tracer: Ref[Tracer], edge: Point, way: Vec, is_jump: bool, leaps: Ref[List[Leap]]) -> None:
    """List the leap outwards from a point of a ledge, if there is one."""
    field, core = tracer.field, tracer.core
    start = shifted(edge, way, -INSET_HEIGHTS * field.rules.height / field.rules.voxel)
    start.z, end = footing_at(field, start), landing_beyond(field, edge, way, is_jump)
    if start.z < FAR and end.found and is_leap_clear(field, start, end.point, is_jump):
        right = room_beyond_flank(field, start, end.point, 1.0, is_jump)
        left = room_beyond_flank(field, start, end.point, -1.0, is_jump)
        # Leaps are tried a cell apart, so the best for a narrow opening is moved to its middle.
        flank = FLANK_HEIGHTS * field.rules.height / field.rules.voxel
        play = min(0.5 * VOXELS, flank)
        aside = clamp((right - left) / 2, -play, play)
        a, b = beside_leap(start, start, end.point, aside), beside_leap(end.point, start, end.point, aside)
        spare = min(left, right) + fabs(aside)
        use: int = 2 * round_down(spare * VOXEL_TICKS) + (1 if is_jump else 0)
        above = in_quanta(field, headroom_in_lane(field, a, b, flank + spare, is_jump) - field.rules.height)
        ax, ay = round_down((a.x - core.left) * VOXEL_TICKS + 0.5), round_down((a.y - core.bottom) * VOXEL_TICKS + 0.5)
        bx, by = round_down((b.x - core.left) * VOXEL_TICKS + 0.5), round_down((b.y - core.bottom) * VOXEL_TICKS + 0.5)
        append(Leap, leaps, Leap(ax, ay, in_quanta(field, a.z), bx, by, in_quanta(field, b.z), use, above))


@kernel
def find_leaps(tracer: Ref[Tracer], leaps: Ref[List[Leap]]) -> None:
    """List the leaps from the walls that have been traced."""
    rules, core, leaps.size = ref(tracer.field.rules), tracer.core, 0
    for index in range(tracer.walls.size if rules.drop > 0 or rules.jump > 0 else 0):
        wall = ref(tracer.walls.items[index])
        a = Point(
            core.left + 1.0 * wall.ax / VOXEL_TICKS, core.bottom + 1.0 * wall.ay / VOXEL_TICKS, wall.az * rules.quantum
        )
        b = Point(
            core.left + 1.0 * wall.bx / VOXEL_TICKS, core.bottom + 1.0 * wall.by / VOXEL_TICKS, wall.bz * rules.quantum
        )
        way, count = unit(b.y - a.y, a.x - b.x), round_down(span(a, b) / VOXELS + 0.5)
        for place in range(0 if wall.kind == WALLED_EDGE else count):
            edge = between(a, b, (place + 0.5) / count)
            if rules.drop > 0:
                try_leap(tracer, edge, way, False, leaps)
            if rules.jump > 0:
                try_leap(tracer, edge, way, True, leaps)
