"""A straight step that is turned aside by a wall, instead of stopping at it."""

from navplugin.grid.placing import SKIN
from navplugin.grid.raycast import sweep
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, kernel, ref, sqrt
from navplugin.native.geometry import Point, Segment, Vec, dot, norm, offset_from, shifted, turned, unit


@kernel
def past_corner(start: Point, corner: Vec, radius: float, side: float) -> Vec:
    """Return the direction that just clears a corner, passing it on the left (1) or right (-1)."""
    to_corner = Vec(corner.x - start.x, corner.y - start.y)
    sine = min(1.0, radius / (norm(to_corner.x, to_corner.y) + 1e-30))
    return turned(unit(to_corner.x, to_corner.y), Vec(sqrt(1 - sine * sine), side * sine))


@kernel
def deflected(line: Ref[Segment], start: Point, direction: Vec, travel: float, length: float, radius: float) -> Vec:
    """Return the least turn of a step that keeps it off the wall that it would touch after `travel`."""
    contact = shifted(start, direction, travel)
    normal = offset_from(line, contact.x, contact.y)
    touched, normal = Vec(contact.x - normal.x, contact.y - normal.y), unit(normal.x, normal.y)
    side = 1.0 if direction.x * normal.y - direction.y * normal.x > 0 else -1.0
    along = unit(line.bx - line.ax, line.by - line.ay)
    if dot(along, normal) * dot(along, normal) > 1e-12:
        return past_corner(start, touched, radius * SKIN, side)
    room = max(0.0, dot(Vec(start.x - touched.x, start.y - touched.y), normal) - radius * SKIN)
    sine = min(1.0, room / length)  # the step ends just short of the wall
    cosine = sqrt(1 - sine * sine)
    return Vec(side * normal.y * cosine - normal.x * sine, -side * normal.x * cosine - normal.y * sine)


@kernel
def kept_share(turn: Vec, direction: Vec) -> float:
    """Return how much of a step's length is left once it has been turned from its direction."""
    return min(1.0, 1.3 * dot(turn, direction))


@kernel
def short_of_wall(start: Point, heading: Vec, travel: float, radius: float) -> Point:
    """Return the end of a step that stops just before the wall that it would touch after `travel`."""
    return shifted(start, heading, max(0.0, travel - (SKIN - 1) * radius))


@kernel
def slide(view: Ref[View], start: Point, direction: Vec, length: float, radius: float) -> Point:
    """Return the end of a clear, straight step: as given, or turned along a wall and the shorter the more it turns."""
    heading, full = direction, length
    for attempt in range(3):
        end = shifted(start, heading, length)
        hit = sweep(view, start, end, radius)
        if hit.share >= 1:
            return Point(end.x, end.y, hit.z)
        if attempt == 2 or not hit.wall:
            break
        turn = deflected(ref(hit.wall.line), start, heading, hit.share * length, length, radius)
        if dot(turn, direction) * full <= hit.share * length * dot(heading, direction):
            break
        heading, length = turn, full * kept_share(turn, direction)
    end = short_of_wall(start, heading, hit.share * length, radius)
    return Point(end.x, end.y, hit.z)
