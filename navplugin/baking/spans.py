"""Turns triangles into spans: the stretches of each voxel column in which an agent cannot be.

Voxels are a third of a cell across. A triangle fills every column that it touches, so nothing thin is missed. Spans
with less than the shortest agent's height between them are one span, which leaves headroom over the top of each.
Every number depends only on the triangles near it, and not on the field that it was worked out in: that is what
lets a part of a floor be baked again.
"""

from typing import Annotated, Final

from navplugin.layout.sampling import MAX_LAYERS
from navplugin.native.dialect import (
    Array,
    Byte,
    List,
    Ref,
    Single,
    append,
    blank,
    fabs,
    kernel,
    ref,
    resize,
    struct,
    to_int,
    value_of,
)
from navplugin.native.geometry import FAR, Box, Point, Vec, between, clamp, norm, round_down, shifted, unit

GRAZE: Final = 0.003  # voxels: a triangle that reaches no further into a column is not in it, but merely rounded
SET_BACK: Final = 0.01  # voxels: a wall on the line between two columns fills the one behind its face
UPRIGHT_SLOPE: Final = 4.0  # a face this steep is a wall with a line of its own, and no hillside
MAX_SPANS: Final = 4 * MAX_LAYERS  # in one column while it fills; more would be slow

STEEP: Final = 0  # what a span's top is
GENTLE: Final = 1
BEVEL: Final = 2  # steep, but part of a step
BARRED: Final = 3  # inside a solid, or too abrupt for the grid


@struct
class Rules:
    """What an agent can walk on, in the model's units. Python packs these as eight doubles."""

    voxel: float
    height: float  # of the agent, less a hair for rounding
    step: float  # with a hair for rounding
    rise: float  # of the steepest slope, over one voxel
    quantum: float
    gap: float  # the height of the shortest agent, less a hair
    drop: float  # the deepest drop and the widest jump, each with a hair; or 0
    jump: float


@struct
class Facet:
    """A triangle, anticlockwise from its front, with x and y in voxels. Python packs these as eleven doubles."""

    a: Point
    b: Point
    c: Point
    shell: float  # the connected mesh that it is in
    is_two_sided: float  # and so is floor even if it faces down


@struct
class Span:
    """A stretch of one column. It is walkable if an agent can stand on its top. What is read most comes first."""

    low: float
    high: float
    above: int  # the next span up, or 0: spans are numbered from 1
    top: Byte
    traced: Byte  # a bit for each side
    floor: float  # the highest gentle triangle in it, or -FAR;
    rise: float  # how much that rises over the voxel;
    shell: int  # and the shell that it is in
    x: int  # within the field
    y: int
    over: Single  # how far its top is above floor that it has taken the place of, or 0
    depth: int  # how many solids its top is inside
    island: int  # from 1, within its patch
    links: Annotated[Array[int], 4]  # the walkable spans that it leads to: east, north, west and south


@struct
class Face:
    """An upright triangle, as it is filed with each column that it touches."""

    low: float  # within the column
    high: float
    facet: int
    following: int  # 1 + the index of the column's next, or 0


@struct
class Field:
    """A rectangle of voxel columns."""

    rules: Rules
    left: int
    bottom: int
    width: int
    depth: int
    lowest: List[int]  # by column: its first span
    spans: List[Span]
    upright: List[Facet]
    first_face: List[int]  # by column: 1 + an index into `faces`, or 0
    faces: List[Face]
    is_overfull: bool
    has_lids: bool


@struct
class Strip:
    """The part of a triangle within one row, or between two heights, as a polygon."""

    corners: Annotated[Array[Point], 6]
    count: int


@kernel
def open_field(field: Ref[Field]) -> None:
    """Give a field, whose size is set, its empty columns."""
    resize(int, ref(field.lowest), field.width * field.depth)
    resize(int, ref(field.first_face), field.width * field.depth)
    resize(Span, ref(field.spans), 1)


@kernel
def lowest_span(field: Ref[Field], x: int, y: int) -> int:
    """Return a column's first span, or 0."""
    return field.lowest.items[y * field.width + x] if 0 <= x < field.width and 0 <= y < field.depth else 0


@kernel
def add_span(field: Ref[Field], fresh: Ref[Span]) -> None:
    """Put a span into its column, and merge it with those that it leaves no headroom to."""
    spans, gap, column = field.spans.items, field.rules.gap, fresh.y * field.width + fresh.x
    below, number, count = 0, field.lowest.items[column], 0
    while number and spans[number].high + gap <= fresh.low:
        below, number, count = number, spans[number].above, count + 1
    if number and spans[number].low < fresh.high + gap:
        kept = ref(spans[number])
        absorb(kept, fresh)
        while kept.above and spans[kept.above].low < kept.high + gap:
            absorb(kept, ref(spans[kept.above]))
            kept.above = spans[kept.above].above
        return
    fresh.above = number
    while number:
        number, count = spans[number].above, count + 1
    if count >= MAX_SPANS:
        field.is_overfull = True
        absorb(ref(spans[below if below else fresh.above]), fresh)
        return
    if below:
        spans[below].above = field.spans.size
    else:
        field.lowest.items[column] = field.spans.size
    append(Span, ref(field.spans), value_of(fresh))


@kernel
def absorb(kept: Ref[Span], other: Ref[Span]) -> None:
    """Make one span cover another."""
    kept.low, kept.high = min(kept.low, other.low), max(kept.high, other.high)
    if other.floor > kept.floor:
        kept.floor, kept.rise, kept.shell = other.floor, other.rise, other.shell


@kernel
def shares_within(start: float, end: float, low: float) -> Vec:
    """Return the first and last share of a line that lies between `low` and `low + 1`; the first is greater if none."""
    if start == end:
        return Vec(0.0, 1.0) if low <= start <= low + 1 else Vec(1.0, 0.0)
    enters, leaves = (low - start) / (end - start), (low + 1 - start) / (end - start)
    return Vec(max(0.0, min(enters, leaves)), min(1.0, max(enters, leaves)))


@kernel
def add_to_strip(strip: Ref[Strip], a: Point, b: Point, row: int) -> None:
    """Add the part of a triangle's side that is within a row."""
    shares = shares_within(a.y, b.y, row)
    if shares.x <= shares.y:
        strip.corners[strip.count] = between(a, b, shares.x)
        strip.corners[strip.count + 1] = between(a, b, shares.y)
        strip.count += 2


@kernel
def side_view(strip: Ref[Strip]) -> Box:
    """Return a strip's bounds in x and z."""
    box = Box(FAR, FAR, -FAR, -FAR)
    for index in range(strip.count):
        p = strip.corners[index]
        box = Box(min(box.left, p.x), min(box.bottom, p.z), max(box.right, p.x), max(box.top, p.z))
    return box


@kernel
def heights_in(strip: Ref[Strip], column: int) -> Vec:
    """Return the least and the greatest z of a strip within a column."""
    low, high = FAR, -FAR
    for index in range(strip.count):
        a, b = strip.corners[index], strip.corners[index + 1 if index + 1 < strip.count else 0]
        shares = shares_within(a.x, b.x, column)
        if shares.x <= shares.y:
            first, last = a.z + (b.z - a.z) * shares.x, a.z + (b.z - a.z) * shares.y
            low, high = min(low, first, last), max(high, first, last)
    return Vec(low, high)


@kernel
def first_voxel(low: float, high: float) -> int:
    """Return the first column, or row, of a range."""
    return round_down(min(low + GRAZE, (low + high) / 2))


@kernel
def last_voxel(low: float, high: float) -> int:
    """Return the last column, or row, of a range."""
    return round_down(max(high - GRAZE, (low + high) / 2))


@kernel
def normal_of(facet: Ref[Facet]) -> Point:
    """Return a facet's normal, of any length."""
    u = Point(facet.b.x - facet.a.x, facet.b.y - facet.a.y, facet.b.z - facet.a.z)
    v = Point(facet.c.x - facet.a.x, facet.c.y - facet.a.y, facet.c.z - facet.a.z)
    return Point(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x)


@kernel
def height_on(facet: Ref[Facet], slope: Vec, x: float, y: float) -> float:
    """Return the height of a facet's plane at a point."""
    return facet.a.z + slope.x * (x - facet.a.x) + slope.y * (y - facet.a.y)


@kernel
def file_face(field: Ref[Field], fresh: Ref[Span]) -> None:
    """File the newest upright triangle with the column of one of its spans."""
    column = fresh.y * field.width + fresh.x
    face = Face(fresh.low, fresh.high, field.upright.size - 1, field.first_face.items[column])
    append(Face, ref(field.faces), face)
    field.first_face.items[column] = field.faces.size


@kernel
def add_facet(field: Ref[Field], facet: Ref[Facet]) -> None:
    """Add the spans of one triangle."""
    a, b, c, normal = facet.a, facet.b, facet.c, normal_of(facet)
    is_flat = normal.z != 0 and norm(normal.x, normal.y) <= field.rules.rise * fabs(normal.z)
    is_floor = is_flat and (normal.z > 0 or facet.is_two_sided != 0)
    slope, fresh = Vec(0.0, 0.0), blank(Span)
    if is_flat:
        slope = Vec(-normal.x / normal.z, -normal.y / normal.z)
    else:
        front = unit(normal.x, normal.y)
        a, b, c = shifted(a, front, -SET_BACK), shifted(b, front, -SET_BACK), shifted(c, front, -SET_BACK)
    is_upright = not is_flat and norm(normal.x, normal.y) >= UPRIGHT_SLOPE * field.rules.voxel * fabs(normal.z)
    if is_upright:
        append(Facet, ref(field.upright), value_of(facet))
    fresh.floor, fresh.rise, fresh.shell = -FAR, fabs(slope.x) + fabs(slope.y), to_int(facet.shell)
    south, north, strip = min(a.y, b.y, c.y), max(a.y, b.y, c.y), blank(Strip)
    last_row = min(last_voxel(south, north), field.bottom + field.depth - 1)
    for row in range(max(first_voxel(south, north), field.bottom), last_row + 1):
        strip.count = 0
        add_to_strip(ref(strip), a, b, row)
        add_to_strip(ref(strip), b, c, row)
        add_to_strip(ref(strip), c, a, row)
        box = side_view(ref(strip))
        last = min(last_voxel(box.left, box.right), field.left + field.width - 1)
        for column in range(max(first_voxel(box.left, box.right), field.left), last + 1):
            if is_flat:
                fresh.high = clamp(height_on(facet, slope, column + 0.5, row + 0.5), box.bottom, box.top)
                fresh.low = max(fresh.high - fresh.rise / 2, box.bottom)
                fresh.floor = fresh.high if is_floor else -FAR
            else:
                heights = heights_in(ref(strip), column)
                fresh.low, fresh.high = heights.x, heights.y
            if fresh.low <= fresh.high:
                fresh.x, fresh.y = column - field.left, row - field.bottom
                add_span(field, ref(fresh))
                if is_upright:
                    file_face(field, ref(fresh))


@kernel
def ceiling_over(field: Ref[Field], here: Ref[Span]) -> float:
    """Return the height of whatever is next above a span, or FAR."""
    return field.spans.items[here.above].low if here.above else FAR
