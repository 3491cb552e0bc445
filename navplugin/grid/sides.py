"""Lists the lines along which floors may end, and cuts them into pieces that can each be judged at one point."""

from typing import Final

from navplugin.grid.columns import Wall
from navplugin.grid.floors import FloorSide, Structure, tile_is_open
from navplugin.grid.shapes import Shape, Shares, posed, shares_in_box, unposed_box
from navplugin.layout.baked_tables import Heights, find_rims
from navplugin.native.dialect import Ref, append, ceil, fabs, items_of, kernel, ref, to_int
from navplugin.native.geometry import Box, Segment, Vec, norm, round_down

WALL_CLIMB_HEADROOMS: Final = 0.25  # a baked wall is cut into pieces that climb no more, so none reaches another deck
SLIVER_CELLS: Final = 3e-8  # a piece that is no longer is rounding


@kernel
def length_of_line(line: Segment) -> float:
    """Return a line's length."""
    return norm(line.bx - line.ax, line.by - line.ay)


@kernel
def point_of_line(line: Segment, share: float) -> Vec:
    """Return the point at a share of a line's length. Both ends are exact."""
    dx, dy = line.bx - line.ax, line.by - line.ay
    if share <= 0.5:
        return Vec(line.ax + dx * share, line.ay + dy * share)
    return Vec(line.bx - dx * (1 - share), line.by - dy * (1 - share))


@kernel
def line_between(a: Vec, b: Vec) -> Segment:
    """Return the line from one point to another."""
    return Segment(a.x, a.y, b.x, b.y)


@kernel
def stretch_of_line(line: Segment, first: float, last: float) -> Segment:
    """Return a line between two shares of its length."""
    return line_between(point_of_line(line, first), point_of_line(line, last))


@kernel
def left_of_line(line: Segment, share: float, distance: float) -> Vec:
    """Return the point that is some way to the left of one on a line."""
    at, scale = point_of_line(line, share), distance / length_of_line(line)
    return Vec(at.x + (line.ay - line.by) * scale, at.y + (line.bx - line.ax) * scale)


@kernel
def offset_across(line: Segment, x: float, y: float) -> float:
    """Return how far a point is to the left of a line, times the line's length."""
    return (line.bx - line.ax) * (y - line.ay) - (line.by - line.ay) * (x - line.ax)


@kernel
def lines_cross(line: Segment, other: Segment) -> bool:
    """Say whether two lines cross or touch, unless they lie along each other."""
    p, q = offset_across(line, other.ax, other.ay), offset_across(line, other.bx, other.by)
    a, b = offset_across(other, line.ax, line.ay), offset_across(other, line.bx, line.by)
    return p * q <= 0 and p != q and a * b <= 0 and a != b


@kernel
def add_floor_side(
    structure: Ref[Structure], box: Box, line: Segment, floor: Ref[Shape], heights: Heights, kind: int
) -> None:
    """List a side, if any of it is within a box."""
    within = shares_in_box(line, box)
    if (within.last - within.first) * length_of_line(line) > SLIVER_CELLS * structure.lattice.cell:
        append(FloorSide, ref(structure.sides), FloorSide(line, within, floor, heights, kind))


@kernel
def add_plane_side(structure: Ref[Structure], line: Segment, floor: Ref[Shape]) -> None:
    """List a side of a floor that is not baked."""
    add_floor_side(structure, structure.box, line, floor, floor.heights, 0)


@kernel
def add_tile_sides(structure: Ref[Structure], floor: Ref[Shape]) -> None:
    """List the edges between a map's open and blocked tiles, with straight runs joined."""
    own, tiles, pose = unposed_box(floor, structure.box), ref(floor.tiles), ref(floor.pose)
    left, bottom = round_down(own.left), round_down(own.bottom)
    right, top = -round_down(-own.right), -round_down(-own.top)
    for row in range(bottom, top + 1):
        start = left
        for column in range(left, right + 1):
            if column == right or tile_is_open(tiles, column, row) == tile_is_open(tiles, column, row - 1):
                if start < column:
                    add_plane_side(structure, line_between(posed(pose, start, row), posed(pose, column, row)), floor)
                start = column + 1
    for column in range(left, right + 1):
        start = bottom
        for row in range(bottom, top + 1):
            if row == top or tile_is_open(tiles, column, row) == tile_is_open(tiles, column - 1, row):
                if start < row:
                    add_plane_side(structure, line_between(posed(pose, column, start), posed(pose, column, row)), floor)
                start = row + 1


@kernel
def add_baked_sides(structure: Ref[Structure], floor: Ref[Shape], box: Box) -> None:
    """List a baked floor's walls within a box."""
    near, pose = ref(structure.sampling.near), ref(floor.pose)
    find_rims(floor.baked, unposed_box(floor, box), near)
    for number in items_of(near):
        rim = ref(floor.baked.rims.items[number])
        line = line_between(posed(pose, rim.line.ax, rim.line.ay), posed(pose, rim.line.bx, rim.line.by))
        count = max(1.0, ceil(fabs(rim.bz - rim.az) / (WALL_CLIMB_HEADROOMS * floor.baked.headroom)))
        for piece in range(to_int(count)):
            first = floor.z + rim.az + (rim.bz - rim.az) * piece / count
            last = floor.z + rim.az + (rim.bz - rim.az) * (piece + 1) / count
            stretch = stretch_of_line(line, piece / count, (piece + 1) / count)
            add_floor_side(structure, box, stretch, floor, Heights(min(first, last), max(first, last)), rim.kind)


@kernel
def begin_line(structure: Ref[Structure], within: Shares) -> None:
    """Start to cut a stretch of a line."""
    structure.cuts.size, structure.first_of_line = 0, structure.walls.size
    append(float, ref(structure.cuts), within.first)
    append(float, ref(structure.cuts), within.last)


@kernel
def cut_line(structure: Ref[Structure], line: Segment, share: float) -> None:
    """Cut the line at a share of its length, unless that would leave a sliver."""
    cuts, place = ref(structure.cuts), structure.cuts.size - 1
    if not cuts.items[0] < share < cuts.items[place]:
        return
    while cuts.items[place - 1] > share:
        place -= 1
    shortest = min(share - cuts.items[place - 1], cuts.items[place] - share) * length_of_line(line)
    if shortest > SLIVER_CELLS * structure.lattice.cell:
        append(float, cuts, share)
        for later in range(cuts.size - 1, place, -1):
            cuts.items[later] = cuts.items[later - 1]
        cuts.items[place] = share


@kernel
def cut_line_by(structure: Ref[Structure], line: Segment, other: Segment, near: float) -> None:
    """Cut the line where another crosses it, or ends near it."""
    dx, dy, reach = line.bx - line.ax, line.by - line.ay, near * length_of_line(line)
    p_side, q_side = offset_across(line, other.ax, other.ay), offset_across(line, other.bx, other.by)
    if min(p_side, q_side) > reach or max(p_side, q_side) < -reach:
        return
    p_share = (dx * (other.ax - line.ax) + dy * (other.ay - line.ay)) / (dx * dx + dy * dy)
    q_share = (dx * (other.bx - line.ax) + dy * (other.by - line.ay)) / (dx * dx + dy * dy)
    if p_side * q_side < 0:
        cut_line(structure, line, p_share + (q_share - p_share) * p_side / (p_side - q_side))
    if fabs(p_side) <= reach:
        cut_line(structure, line, p_share)
    if fabs(q_side) <= reach:
        cut_line(structure, line, q_share)


@kernel
def cut_line_by_cells(structure: Ref[Structure], line: Segment, within: Shares) -> None:
    """Cut the line about every cell, since a baked floor's height may change anywhere along it.

    The cuts are counted from the line's own start, so that every chunk makes the same.
    """
    count = ceil(length_of_line(line) / structure.lattice.cell)
    for cut in range(round_down(within.first * count) + 1, round_down(within.last * count) + 1):
        cut_line(structure, line, cut / count)


@kernel
def piece_of_line(structure: Ref[Structure], line: Segment, piece: int) -> Segment:
    """Return a piece of the line that has been cut."""
    return stretch_of_line(line, structure.cuts.items[piece], structure.cuts.items[piece + 1])


@kernel
def middle_share(structure: Ref[Structure], piece: int) -> float:
    """Return the share of that line at which a piece is judged."""
    return (structure.cuts.items[piece] + structure.cuts.items[piece + 1]) / 2


@kernel
def add_wall(structure: Ref[Structure], wall: Wall) -> None:
    """Add a wall along a piece of that line. Pieces that are alike make one wall."""
    for index in range(structure.first_of_line, structure.walls.size):
        known = ref(structure.walls.items[index])
        if known.low == wall.low and known.high == wall.high and known.kind == wall.kind and known.top == wall.top:
            is_before = known.line.bx == wall.line.ax and known.line.by == wall.line.ay
            if is_before or (known.line.bx == wall.line.bx and known.line.by == wall.line.by):
                known.line.bx, known.line.by = wall.line.bx, wall.line.by
                return
    append(Wall, ref(structure.walls), wall)
