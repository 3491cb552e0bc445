"""Points, and distances and contacts in the plane."""

from typing import Final

from navplugin.native.dialect import Ref, floor, kernel, ref, sqrt, struct, to_int

FAR: Final = 1e30  # beyond every distance, height and time
PI: Final = 3.141592653589793
OPPOSED_COS: Final = -0.5  # two directions at a wider angle meet head-on
TINY: Final = 1e-30  # keeps a division by a length defined


@struct
class Vec:
    """A position or a direction in the plane."""

    x: float
    y: float


@struct
class Point:
    """A position at foot level."""

    x: float
    y: float
    z: float


@struct
class Segment:
    """A straight line from a to b."""

    ax: float
    ay: float
    bx: float
    by: float


@struct
class Box:
    """An axis-aligned rectangle."""

    left: float
    bottom: float
    right: float
    top: float


@kernel
def norm(x: float, y: float) -> float:
    """Return a vector's length."""
    return sqrt(x * x + y * y)


@kernel
def span(a: Point, b: Point) -> float:
    """Return the distance between two points, seen from above."""
    return norm(b.x - a.x, b.y - a.y)


@kernel
def squared_span(a: Point, b: Point) -> float:
    """Return the square of the distance between two points, seen from above."""
    return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y)


@kernel
def unit(x: float, y: float) -> Vec:
    """Return a vector's direction; zero stays zero."""
    scale = 1.0 / (norm(x, y) + TINY)
    return Vec(x * scale, y * scale)


@kernel
def towards(a: Point, b: Point) -> Vec:
    """Return the direction from a to b."""
    return unit(b.x - a.x, b.y - a.y)


@kernel
def dot(a: Vec, b: Vec) -> float:
    """Return the dot product."""
    return a.x * b.x + a.y * b.y


@kernel
def turned(v: Vec, by: Vec) -> Vec:
    """Rotate a vector by the angle whose cosine and sine are `by`."""
    return Vec(v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x)


@kernel
def turn_between(start: float, end: float) -> float:
    """Return the shortest turn from one angle to another."""
    return end - start - 2 * PI * floor((end - start) / (2 * PI) + 0.5)


@kernel
def scaled(v: Vec, times: float) -> Vec:
    """Multiply a vector."""
    return Vec(v.x * times, v.y * times)


@kernel
def at_most(v: Vec, length: float) -> Vec:
    """Shorten a vector to a length above 0, if it is longer."""
    return scaled(v, length / max(norm(v.x, v.y), length))


@kernel
def plus(a: Vec, b: Vec, times: float) -> Vec:
    """Add a multiple of b to a."""
    return Vec(a.x + b.x * times, a.y + b.y * times)


@kernel
def blended(a: Vec, b: Vec, share: float) -> Vec:
    """Interpolate from a to b."""
    return Vec(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)


@kernel
def swung(a: Vec, b: Vec, share: float) -> Vec:
    """Interpolate between velocities, keeping the speed through a bend; but a turn right round goes by a stop."""
    straight = blended(a, b, share)
    size, speed_a, speed_b = norm(straight.x, straight.y), norm(a.x, a.y), norm(b.x, b.y)
    bend = clamp(1.5 + 2 * dot(a, b) / (speed_a * speed_b + TINY), 0.0, 1.0)  # 1 up to 104 degrees, 0 from 139
    return scaled(straight, 1 + bend * ((speed_a + (speed_b - speed_a) * share) / (size + TINY) - 1))


@kernel
def shifted(p: Point, direction: Vec, distance: float) -> Point:
    """Move a point along a direction, at the same height."""
    return Point(p.x + direction.x * distance, p.y + direction.y * distance, p.z)


@kernel
def between(a: Point, b: Point, share: float) -> Point:
    """Interpolate from a to b."""
    return Point(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share)


@kernel
def leftness(a: Point, b: Point, p: Point) -> float:
    """Return twice the area of the triangle: positive if p is left of the line from a to b."""
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    """Limit a value to a range."""
    return min(max(value, low), high)


@kernel
def round_down(value: float) -> int:
    """Round down to an int, saturating far beyond any grid."""
    limited = clamp(value, -1e9, 1e9)
    whole = to_int(limited)
    return whole - 1 if whole > limited else whole


@kernel
def box_around(a: Point, b: Point, margin: float) -> Box:
    """Return the box that holds both points, widened by a margin."""
    return Box(min(a.x, b.x) - margin, min(a.y, b.y) - margin, max(a.x, b.x) + margin, max(a.y, b.y) + margin)


@kernel
def widened(box: Box, margin: float) -> Box:
    """Return a box grown on every side."""
    return Box(box.left - margin, box.bottom - margin, box.right + margin, box.top + margin)


@kernel
def box_of_both(a: Box, b: Box) -> Box:
    """Return the box that holds two others."""
    return Box(min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top))


@kernel
def boxes_meet(a: Box, b: Box) -> bool:
    """Say whether two boxes overlap."""
    return a.left <= b.right and b.left <= a.right and a.bottom <= b.top and b.bottom <= a.top


@kernel
def distance_to_box(p: Point, box: Box) -> float:
    """Return the distance from a point to a box."""
    return norm(p.x - clamp(p.x, box.left, box.right), p.y - clamp(p.y, box.bottom, box.top))


@kernel
def offset_from(line: Ref[Segment], x: float, y: float) -> Vec:
    """Return the vector to (x, y) from the nearest point of a segment."""
    dx, dy = line.bx - line.ax, line.by - line.ay
    px, py = x - line.ax, y - line.ay
    share = clamp((px * dx + py * dy) / (dx * dx + dy * dy + TINY), 0.0, 1.0)
    return Vec(px - dx * share, py - dy * share)


@kernel
def distance_to_leg(a: Point, b: Point, p: Point) -> float:
    """Return the distance from p to the segment from a to b."""
    line = Segment(a.x, a.y, b.x, b.y)
    offset = offset_from(ref(line), p.x, p.y)
    return norm(offset.x, offset.y)


@kernel
def closest_approach(a0: Point, a1: Point, b0: Point, b1: Point) -> float:
    """Return the squared least distance between two points that move steadily over the same time."""
    relative = Segment(a0.x - b0.x, a0.y - b0.y, a1.x - b1.x, a1.y - b1.y)
    offset = offset_from(ref(relative), 0.0, 0.0)
    return dot(offset, offset)


@kernel
def crossing_share(line: Ref[Segment], a: Point, b: Point) -> float:
    """Return how far from a to b a segment is crossed, or FAR. Touching counts for one side only."""
    start, end = Point(line.ax, line.ay, 0.0), Point(line.bx, line.by, 0.0)
    before, after = leftness(start, end, a), leftness(start, end, b)
    if (before > 0) == (after > 0) or leftness(a, b, start) * leftness(a, b, end) > 0:
        return FAR
    return before / (before - after)


@kernel
def touch_disc(offset: Vec, move: Vec, radius: float) -> float:
    """Return the share of a move at which a point, `offset` from a disc's centre, enters it; or FAR."""
    closing = -dot(offset, move)
    if closing <= 0:
        return FAR
    outside = dot(offset, offset) - radius * radius
    if outside <= 0:
        return 0.0
    room = closing * closing - dot(move, move) * outside
    return outside / (closing + sqrt(room)) if room > 0 else FAR


@kernel
def touch_segment(line: Ref[Segment], start: Point, move: Vec, radius: float) -> float:
    """Return the share of a move at which a disc touches a segment, or FAR.

    A disc that overlaps the segment already may move along it or away, but no nearer.
    """
    offset = offset_from(line, start.x, start.y)
    closing = -dot(offset, move)
    if closing <= 0 or closing * closing <= 1e-20 * dot(move, move) * dot(offset, offset):
        return FAR  # the distance is convex along a line: once it grows, it keeps growing
    if dot(offset, offset) <= radius * radius:
        return 0.0
    from_a, from_b = Vec(start.x - line.ax, start.y - line.ay), Vec(start.x - line.bx, start.y - line.by)
    along = Vec(line.bx - line.ax, line.by - line.ay)
    side, rate = along.x * from_a.y - along.y * from_a.x, along.y * move.x - along.x * move.y
    if side < 0:
        side, rate = -side, -rate
    side -= radius * norm(along.x, along.y)
    if rate > 0:
        share = max(side, 0.0) / rate  # rounding can put a disc that just touches on either side of zero
        if 0 <= dot(from_a, along) + share * dot(move, along) <= dot(along, along):
            return share
    return min(touch_disc(from_a, move, radius), touch_disc(from_b, move, radius))
