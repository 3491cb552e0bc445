"""Stretches a line round the walls' own corners, given roughly where it turns.

Each corner is offset by a ring: a polygon just wider than the agent. Those that the line does not press on are dropped.
A raycast then checks each leg, and a wall that it meets gives a new corner. Nothing is returned unchecked.
"""

from typing import Final

from navplugin.grid.raycast import SNUG, Hit, first_wall, sees, sweep, walls_in_block
from navplugin.grid.surfaces import BLOCK, BLOCK_BITS, Grid, Wall, on_ground, window_in_grid
from navplugin.grid.view import View, wall_stops
from navplugin.native.dialect import (
    List,
    Ref,
    address_of,
    append,
    blank,
    fabs,
    kernel,
    prefetch,
    ref,
    refs_of,
    sizeof,
    sqrt,
    struct,
)
from navplugin.native.geometry import FAR, TINY, Point, Vec, box_around, dot, leftness, round_down, shifted, turned
from navplugin.native.polyline import add_distinct

RING_POINTS: Final = 16  # so a route turns by a sixteenth of a circle at a time
RING_RADII: Final = 1.05  # the ring's sides then keep 1.03 radii from the corner
RING_COS: Final = 0.9238795325112867  # of the angle between ring points
RING_SIN: Final = 0.3826834323650898
RING_FIRST_X: Final = 0.9807852804032304  # half that angle, so that the ring's sides lie along straight walls
RING_FIRST_Y: Final = 0.19509032201612825
RING_SECOND_X: Final = 0.8314696123025452
RING_SECOND_Y: Final = 0.5555702330196022
PRESS_RADII: Final = 1.04  # the circle that stands for a ring in judging whether the line presses on it
BEHIND: Final = 1e-6  # radii: rounding, for a wall that lies along a side
LEAST_TURN: Final = 1e-7  # radians: less is straight on
TURN_CORNER_CELLS: Final = 1.5  # how far beyond the radius a turn's corner is looked for
CORNER_ROUNDS: Final = 8  # of adding corners, before giving up
BLOCK_WALLS: Final = 4  # about as many as a block at a corner has


@struct
class OffsetCorner:
    """A corner that the line passes, or one of its ends."""

    at: Point
    side: float  # 1 if it is on the left, -1 on the right, 0 for an end
    heading: Vec  # of the leg that comes to it
    is_clear: bool
    clear_from: Point  # the leg to it that was last checked
    clear_to: Point
    clear_exit: Vec  # and the spoke up to which its ring was


@kernel
def append_corner(corners: Ref[List[OffsetCorner]], at: Point, side: float) -> None:
    """Append a corner."""
    corner = blank(OffsetCorner)
    corner.at, corner.side = at, side
    append(OffsetCorner, corners, corner)


@kernel
def prefetch_walls(grid: Ref[Grid], at: Vec) -> None:
    """Ask for the walls round a position in columns. Memory serves all of a line's corners at once far sooner."""
    column, row = round_down(at.x) + 1 - BLOCK // 2, round_down(at.y) + 1 - BLOCK // 2
    for each in range(4):
        walls = walls_in_block(grid, (column >> BLOCK_BITS) + each % 2, (row >> BLOCK_BITS) + each // 2)
        prefetch(address_of(walls.items), BLOCK_WALLS * sizeof(Wall))


@kernel
def append_corner_near(
    corners: Ref[List[OffsetCorner]], view: Ref[View], p: Point, inwards: Vec, radius: float, side: float
) -> None:
    """Append the wall's end that is nearest a point, of those on one side of it, if there is one close by."""
    reach = radius + TURN_CORNER_CELLS * view.grid.lattice.cell
    window, least, found = window_in_grid(view.grid, box_around(p, p, reach), BLOCK_BITS), 2 * reach * reach, p
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for index in range(2 * walls.size):
                wall = ref(walls.items[index >> 1])
                x, y = wall.line.bx if index & 1 else wall.line.ax, wall.line.by if index & 1 else wall.line.ay
                offset = Vec(x - p.x, y - p.y)
                if dot(offset, offset) < least and dot(offset, inwards) > 0 and wall_stops(view, wall, p.z):
                    least, found = dot(offset, offset), Point(x, y, p.z)
    if least < 2 * reach * reach:
        append_corner(corners, found, side)


@kernel
def heading_between(a: Ref[OffsetCorner], b: Ref[OffsetCorner], radius: float) -> Vec:
    """Return the direction of the line that touches two corners' circles, each on its proper side."""
    apart, offset = Vec(b.at.x - a.at.x, b.at.y - a.at.y), (b.side - a.side) * PRESS_RADII * radius
    square = max(dot(apart, apart), offset * offset) + TINY
    return turned(Vec(apart.x / square, apart.y / square), Vec(sqrt(square - offset * offset), -offset))


@kernel
def drop_slack_corners(corners: Ref[List[OffsetCorner]], radius: float) -> None:
    """Keep the ends, and the corners that the line turns round."""
    items, kept = corners.items, 1
    for index in range(1, corners.size):
        corner = items[index]
        if corner.side != 0 and corner.at.x == items[kept - 1].at.x and corner.at.y == items[kept - 1].at.y:
            continue
        while True:
            last = ref(items[kept - 1])
            corner.heading = heading_between(last, ref(corner), radius)
            turn = (last.heading.x * corner.heading.y - last.heading.y * corner.heading.x) * last.side
            if kept == 1 or turn > LEAST_TURN or dot(last.heading, corner.heading) < 0:
                break
            kept -= 1
        items[kept] = corner
        kept += 1
    corners.size = kept


@kernel
def spoke_beside(heading: Vec, side: float) -> Vec:
    """Return the direction of the ring point that a line touches, as it passes with the corner on one side."""
    x, y = heading.y * side, -heading.x * side
    is_near_axis = min(fabs(x), fabs(y)) * RING_COS < max(fabs(x), fabs(y)) * RING_SIN
    major, minor = RING_FIRST_X if is_near_axis else RING_SECOND_X, RING_FIRST_Y if is_near_axis else RING_SECOND_Y
    across, up = major if fabs(x) > fabs(y) else minor, minor if fabs(x) > fabs(y) else major
    return Vec(across if x > 0 else -across, up if y > 0 else -up)


@kernel
def ring_point(view: Ref[View], corner: Ref[OffsetCorner], spoke: Vec, radius: float) -> Point:
    """Return a point of a corner's ring, on the floor; or an end as it is."""
    return on_ground(view.grid, shifted(corner.at, spoke, RING_RADII * radius)) if corner.side != 0 else corner.at


@kernel
def is_same_spot(a: Point, b: Point) -> bool:
    """Say whether two points are one, seen from above."""
    return a.x == b.x and a.y == b.y


@kernel
def append_corner_of(corners: Ref[List[OffsetCorner]], wall: Ref[Wall], start: Point, end: Point, z: float) -> None:
    """Append the end of a wall that reaches furthest into the way of a leg."""
    a, b = Point(wall.line.ax, wall.line.ay, z), Point(wall.line.bx, wall.line.by, z)
    off_a, off_b, leg = leftness(start, end, a), leftness(start, end, b), Vec(end.x - start.x, end.y - start.y)
    side = 1.0 if off_a + off_b > 0 else -1.0
    near, far = a if off_a * side < off_b * side else b, b if off_a * side < off_b * side else a
    is_abreast = 0 <= dot(Vec(near.x - start.x, near.y - start.y), leg) <= dot(leg, leg)
    append_corner(corners, near if is_abreast else far, side)


@kernel
def is_arc_open(view: Ref[View], corner: Ref[OffsetCorner], first: Vec, last: Vec, radius: float) -> bool:
    """Say whether a ring is surely clear between two spokes: on level floor, all walls near it are behind its sides."""
    at, reach = corner.at, (RING_RADII + 1) * radius
    opening = turned(first, Vec(RING_FIRST_X, RING_FIRST_Y * corner.side))  # the normals of the first side and the last
    closing = turned(last, Vec(RING_FIRST_X, -RING_FIRST_Y * corner.side))
    if view.grid.level >= FAR or (first.x * last.y - first.y * last.x) * corner.side <= 0:
        return False
    window = window_in_grid(view.grid, box_around(at, at, reach), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for wall in refs_of(walls):
                line = ref(wall.line)
                a, b = Vec(line.ax - at.x, line.ay - at.y), Vec(line.bx - at.x, line.by - at.y)
                is_near = max(min(a.x, b.x), min(a.y, b.y), -max(a.x, b.x), -max(a.y, b.y)) < reach
                if (
                    is_near
                    and max(dot(a, opening), dot(b, opening), dot(a, closing), dot(b, closing)) > BEHIND * radius
                ):
                    return False
    return True


@kernel
def lay_ring(view: Ref[View], corner: Ref[OffsetCorner], leaves: Vec, radius: float, line: Ref[List[Point]]) -> bool:
    """Write out a corner's ring after its first point, up to a spoke, and say whether that is clear."""
    spoke, is_known = spoke_beside(corner.heading, corner.side), dot(corner.clear_exit, leaves) > RING_FIRST_X
    is_known = is_known or dot(spoke, leaves) > RING_FIRST_X or is_arc_open(view, corner, spoke, leaves, radius)
    for _ in range(RING_POINTS - 4):
        if dot(spoke, leaves) > RING_FIRST_X:
            return True
        spoke = turned(spoke, Vec(RING_COS, RING_SIN * corner.side))
        p = ring_point(view, corner, spoke, radius)
        if not (is_known or sees(view, line.items[line.size - 1], p, radius)):
            return False
        append(Point, line, p)
    return False


@kernel
def sweep_leg(view: Ref[View], start: Point, end: Point, radius: float) -> Hit:
    """Do what `sweep` does. A leg begins beside a wall, so on level floor the cells have nothing to tell."""
    if view.grid.level >= FAR:
        return sweep(view, start, end, radius)
    return first_wall(view, start, Vec(end.x - start.x, end.y - start.y), radius * SNUG, start, end, 1.0)


@kernel
def lay_line(
    view: Ref[View],
    corners: Ref[List[OffsetCorner]],
    radius: float,
    line: Ref[List[Point]],
    more: Ref[List[OffsetCorner]],
) -> int:
    """Write out the line round some corners, and list those with any that it lacks.

    Return how many it lacks, or -1 if more corners would not help.
    """
    lacking: int = 0
    line.size, more.size = 0, 0
    append(Point, line, corners.items[0].at)
    append(OffsetCorner, more, corners.items[0])
    for index in range(1, corners.size):
        corner, start = ref(corners.items[index]), line.items[line.size - 1]
        end = ring_point(view, corner, spoke_beside(corner.heading, corner.side), radius)
        if not (corner.is_clear and is_same_spot(start, corner.clear_from) and is_same_spot(end, corner.clear_to)):
            hit = sweep_leg(view, start, end, radius)
            if hit.wall:
                append_corner_of(more, hit.wall, start, end, hit.z)
                lacking += 1
            elif hit.share < 1 or fabs(hit.z - end.z) >= view.grid.lattice.headroom / 2:
                return -1
            corner.is_clear, corner.clear_from, corner.clear_to, corner.clear_exit = (
                not hit.wall,
                start,
                end,
                Vec(0.0, 0.0),
            )
        add_distinct(line, end)
        if index + 1 < corners.size:
            leaves = spoke_beside(corners.items[index + 1].heading, corner.side)
            if not lay_ring(view, corner, leaves, radius, line):
                return -1
            corner.clear_exit = leaves
        append(OffsetCorner, more, corners.items[index])
    return lacking


@kernel
def stretch(
    view: Ref[View],
    corners: Ref[List[OffsetCorner]],
    radius: float,
    line: Ref[List[Point]],
    spare: Ref[List[OffsetCorner]],
) -> bool:
    """Write out a clear, taut line from the first corner to the last, and say whether one was found."""
    for _ in range(CORNER_ROUNDS):
        drop_slack_corners(corners, radius)
        lacking = lay_line(view, corners, radius, line, spare)
        if lacking <= 0:
            return lacking == 0
        swap = corners
        corners = spare
        spare = swap
    return False
