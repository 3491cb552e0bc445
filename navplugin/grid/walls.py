"""Works out the walls of rooms, corridors, tiles and baked floors, exactly, in and around one chunk.

Every side of every floor is cut wherever another meets it, and each piece is judged by what lies on either side. A
baked wall that has no other floor near it is taken as it is, so only the joins of a baked floor cost anything.
"""

from typing import Final

from navplugin.grid.columns import LEDGE_TOP, STRUCTURE, Wall
from navplugin.grid.contours import add_contour_over_baked, add_slab_contour, is_sloping_slab
from navplugin.grid.floors import (
    FloorSide,
    Stacked,
    Structure,
    coarser_cell,
    count_of_kind,
    find_stack,
    has_deck_between,
)
from navplugin.grid.raster import box_of
from navplugin.grid.shapes import BAKED_SHAPE, CORRIDOR_SHAPE, TILES_SHAPE, Shape, plane_height, side_of_shape
from navplugin.grid.sides import (
    add_baked_sides,
    add_plane_side,
    add_tile_sides,
    add_wall,
    begin_line,
    cut_line,
    cut_line_by,
    cut_line_by_cells,
    left_of_line,
    length_of_line,
    line_between,
    middle_share,
    piece_of_line,
    point_of_line,
    stretch_of_line,
)
from navplugin.layout.baked_tables import LOW_EDGE, OPEN_EDGE, Heights
from navplugin.native.dialect import NULL, List, Readable, Ref, append, fabs, items_of, kernel, ref, refs_of
from navplugin.native.geometry import FAR, Segment, Vec, boxes_meet, dot, norm, offset_from, widened
from navplugin.native.sizes import HEADROOM_SHARE, SEAM_CELLS, STEP_HEADROOMS

DOOR_REACH_CELLS: Final[Readable[float]] = 0.5  # a door opens walls this near to its line,
DOOR_ALIGNMENT: Final = 0.9  # if the cosine between the two is at least this
LEDGE_REACH_CELLS: Final = 0.5  # floor this near beyond a baked ledge joins it: straightening leaves gaps of a third
APART_HEADROOMS: Final = 1.5  # a floor that is further above or below a baked wall has no bearing on it
BESIDE_HEADROOMS: Final = 1.01 * STEP_HEADROOMS  # the same for a baked floor that is neither over nor under the wall


@kernel
def wall_on(line: Segment, z: float, headroom: float, kind: int) -> Wall:
    """Return a wall that stands on a floor at height z. It also stops the heads of those below."""
    return Wall(line, z - headroom * HEADROOM_SHARE, z + headroom / 2, kind, FAR)


@kernel
def baked_wall_on(line: Segment, heights: Heights, headroom: float, kind: int) -> Wall:
    """Return a baked wall of a kind. Each baked deck has walls of its own, so it spares those below."""
    top = LEDGE_TOP if kind == OPEN_EDGE else heights.high
    return Wall(line, heights.low - headroom / 2, heights.high + headroom / 2, STRUCTURE, top)


@kernel
def runs_along(line: Segment, other: Segment, reach: float) -> bool:
    """Say whether a line's middle lies beside another that points much the same way."""
    way, along = Vec(line.bx - line.ax, line.by - line.ay), Vec(other.bx - other.ax, other.by - other.ay)
    middle = point_of_line(line, 0.5)
    offset = offset_from(ref(other), middle.x, middle.y)
    return (
        fabs(dot(way, along)) >= DOOR_ALIGNMENT * length_of_line(line) * length_of_line(other)
        and 0 <= dot(Vec(middle.x - other.ax, middle.y - other.ay), along) <= dot(along, along)
        and norm(offset.x, offset.y) <= reach
    )


@kernel
def mark_edges(stack: Ref[List[Stacked]], opposite: Ref[List[Stacked]], step: float) -> None:
    """Mark the decks of a stack that do not go on in another."""
    for entry in refs_of(stack):
        z = entry.z
        entry.is_edge = entry.is_deck and not has_deck_between(opposite, z - step, z + step)


@kernel
def look_across(structure: Ref[Structure], line: Segment, piece: int) -> None:
    """Find the floors just to the left and to the right of a piece of a line, and the decks that end there."""
    share, seam = middle_share(structure, piece), SEAM_CELLS * structure.lattice.cell
    find_stack(structure, left_of_line(line, share, seam), NULL, ref(structure.left))
    find_stack(structure, left_of_line(line, share, -seam), NULL, ref(structure.right))
    mark_edges(ref(structure.left), ref(structure.right), STEP_HEADROOMS * structure.lattice.headroom)
    mark_edges(ref(structure.right), ref(structure.left), STEP_HEADROOMS * structure.lattice.headroom)


@kernel
def either_side(structure: Ref[Structure], index: int) -> Ref[Stacked]:
    """Return one of the floors on both sides, counting those on the left first."""
    if index < structure.left.size:
        return ref(structure.left.items[index])
    return ref(structure.right.items[index - structure.left.size])


@kernel
def add_wall_over(structure: Ref[Structure], piece: Segment, z: float, kind: int, top: float) -> None:
    """Add a wall. If a floor only just passes under it, it spares those who are further up that ramp."""
    headroom = structure.lattice.headroom
    wall = wall_on(piece, z, headroom, kind)
    for below in refs_of(structure.left):
        if below.is_deck and not below.is_edge and headroom / 2 < z - below.z < 1.5 * headroom:
            wall.low = z - headroom / 2
    wall.top = top
    add_wall(structure, wall)


@kernel
def replaces_room(entry: Ref[Stacked], z: float, headroom: float) -> bool:
    """Say whether a floor is a corridor that takes the place of a room's floor at height z."""
    below = headroom * (HEADROOM_SHARE if entry.floor.is_ramp else STEP_HEADROOMS)
    return entry.floor.kind == CORRIDOR_SHAPE and -below <= entry.z - z < headroom * HEADROOM_SHARE


@kernel
def is_crossed_by_corridor(structure: Ref[Structure], z: float) -> bool:
    """Say whether one such corridor is on both sides."""
    for index in range(structure.left.size):
        for other in range(structure.right.size):
            left, right = ref(structure.left.items[index]), ref(structure.right.items[other])
            is_same, headroom = left.floor.part == right.floor.part, structure.lattice.headroom
            if is_same and replaces_room(left, z, headroom) and replaces_room(right, z, headroom):
                return True
    return False


@kernel
def is_within_room(structure: Ref[Structure]) -> bool:
    """Say whether a floor that is no corridor is on both sides. Within one, a ramp has edges but no walls."""
    for left in refs_of(structure.left):
        floor = left.floor
        for right in refs_of(structure.right):
            if floor.kind != CORRIDOR_SHAPE and floor.part == right.floor.part:
                return True
    return False


@kernel
def is_ended_on(structure: Ref[Structure], piece: Segment, z: float) -> bool:
    """Say whether the end of a corridor lies along a piece of wall."""
    step, reach = STEP_HEADROOMS * structure.lattice.headroom, 2 * SEAM_CELLS * structure.lattice.cell
    for slab in refs_of(structure.floors):
        if slab.opens_first and fabs(slab.z - z) <= step and runs_along(piece, side_of_shape(slab, 0), reach):
            return True
        is_level = slab.opens_last and fabs(plane_height(slab, slab.corners[3]) - z) <= step
        if is_level and runs_along(piece, side_of_shape(slab, 2), reach):
            return True
    return False


@kernel
def add_partition(structure: Ref[Structure], piece: Segment, z: float) -> None:
    """Add a wall that has floor on both sides. It is part of any door along it, so one a little off shuts tight."""
    lattice, has_door = ref(structure.lattice), False
    for door in items_of(structure.doors):
        is_level = fabs(door.z - z) <= STEP_HEADROOMS * lattice.headroom
        if is_level and runs_along(piece, side_of_shape(door, 0), DOOR_REACH_CELLS * lattice.cell):
            add_wall_over(structure, piece, z, door.door, FAR)
            has_door = True
    if not has_door:
        add_wall_over(structure, piece, z, STRUCTURE, FAR)


@kernel
def judge_plane_piece(structure: Ref[Structure], floor: Ref[Shape], piece: Segment) -> None:
    """Add a wall for each deck on which a piece of the side of a room, a corridor or a tile map is one."""
    top = LEDGE_TOP if floor.is_ramp and is_within_room(structure) else FAR
    is_partition: bool = floor.kind != CORRIDOR_SHAPE
    for index in range(structure.left.size + structure.right.size):
        entry = either_side(structure, index)
        if entry.is_edge:
            add_wall_over(structure, piece, entry.z, STRUCTURE, top)
            is_partition = is_partition and entry.z != floor.z
    if is_partition and not (is_crossed_by_corridor(structure, floor.z) or is_ended_on(structure, piece, floor.z)):
        add_partition(structure, piece, floor.z)


@kernel
def is_joined_beyond(structure: Ref[Structure], side: Ref[FloorSide], piece: int) -> bool:
    """Say whether another part has a deck just beyond a piece of a baked ledge."""
    beyond, step = ref(structure.beyond), STEP_HEADROOMS * structure.lattice.headroom
    reach = LEDGE_REACH_CELLS * coarser_cell(side.floor, structure.lattice.cell)
    find_stack(structure, left_of_line(side.line, middle_share(structure, piece), -reach), side.floor, beyond)
    return has_deck_between(beyond, side.heights.low - step, side.heights.high + step)


@kernel
def is_anothers_level(structure: Ref[Structure], floor: Ref[Shape], z: float) -> bool:
    """Say whether any floor but one is at a height, on either side."""
    for index in range(structure.left.size + structure.right.size):
        if either_side(structure, index).z == z and either_side(structure, index).floor != floor:
            return True
    return False


@kernel
def baked_wall_along(structure: Ref[Structure], side: Ref[FloorSide], stretch: Segment) -> Wall:
    """Return a stretch of a baked wall as the bake has it."""
    return baked_wall_on(stretch, side.heights, min(structure.lattice.headroom, side.floor.baked.headroom), side.kind)


@kernel
def judge_baked_piece(structure: Ref[Structure], side: Ref[FloorSide], piece: int) -> None:
    """Add the walls along a piece of baked wall. A corridor opens it, and other floor beyond it opens a ledge."""
    line, headroom = piece_of_line(structure, side.line, piece), structure.lattice.headroom
    z, is_open = (side.heights.low + side.heights.high) / 2, False
    for index in range(structure.left.size + structure.right.size):
        entry = either_side(structure, index)
        if index >= structure.left.size and entry.floor.kind == CORRIDOR_SHAPE:
            is_open = is_open or fabs(entry.z - z) < headroom * HEADROOM_SHARE
        is_other_deck = entry.is_edge and fabs(entry.z - z) > STEP_HEADROOMS * headroom
        if is_other_deck and is_anothers_level(structure, side.floor, entry.z):
            add_wall_over(structure, line, entry.z, STRUCTURE, FAR)
    if not (is_open or (side.kind >= LOW_EDGE and is_joined_beyond(structure, side, piece))):
        add_wall(structure, baked_wall_along(structure, side, line))


@kernel
def has_neighbour(structure: Ref[Structure], side: Ref[FloorSide], stretch: Segment) -> bool:
    """Say whether any other floor bears on a stretch of a baked wall. None does on a lift's between its stops."""
    box, lattice = box_of(ref(stretch), 0.0), ref(structure.lattice)
    for other in refs_of(structure.floors):
        inner = widened(other.box, -2 * SEAM_CELLS * lattice.cell)
        is_beside = other.kind == BAKED_SHAPE and not boxes_meet(box, inner)
        apart = (BESIDE_HEADROOMS if is_beside else APART_HEADROOMS) * lattice.headroom
        is_level = other.heights.low < side.heights.high + apart and other.heights.high > side.heights.low - apart
        if other != side.floor and is_level and boxes_meet(widened(box, lattice.cell), other.box):
            return True
    return False


@kernel
def cut_line_by_steps(structure: Ref[Structure], side: Ref[FloorSide]) -> None:
    """Cut a side where its floor comes to be a step from another, so that no piece is wall only in part."""
    a = Vec(side.line.ax, side.line.ay)
    b = Vec(side.line.bx, side.line.by)
    step = STEP_HEADROOMS * structure.lattice.headroom
    for other in refs_of(structure.floors):
        first = plane_height(side.floor, a) - plane_height(other, a)
        last = plane_height(side.floor, b) - plane_height(other, b)
        if first != last:
            cut_line(structure, side.line, (step - first) / (last - first))
            cut_line(structure, side.line, (-step - first) / (last - first))


@kernel
def judge_side(structure: Ref[Structure], side: Ref[FloorSide], is_uneven: bool) -> None:
    """Cut a side wherever another or a door meets it, and add the walls along its pieces."""
    reach, is_baked = DOOR_REACH_CELLS * structure.lattice.cell, side.floor.kind == BAKED_SHAPE
    near = box_of(ref(side.line), 3 * reach)
    begin_line(structure, side.within)
    if is_uneven:
        cut_line_by_cells(structure, side.line, side.within)
    else:
        cut_line_by_steps(structure, side)
    for other in refs_of(structure.sides):
        if (not is_baked or other.floor != side.floor) and boxes_meet(near, box_of(ref(other.line), 0.0)):
            cut_line_by(structure, side.line, other.line, reach)
    for index in range(structure.doors.size):
        door = side_of_shape(structure.doors.items[index], 0)
        for offset in range(-1, 2 if boxes_meet(near, box_of(ref(door), 0.0)) else -1):
            beside = line_between(left_of_line(door, 0.0, offset * reach), left_of_line(door, 1.0, offset * reach))
            cut_line_by(structure, side.line, beside, reach)
    for piece in range(structure.cuts.size - 1):
        line = piece_of_line(structure, side.line, piece)
        if is_baked and not has_neighbour(structure, side, line):
            add_wall(structure, baked_wall_along(structure, side, line))
            continue
        look_across(structure, side.line, piece)
        if is_baked:
            judge_baked_piece(structure, side, piece)
        else:
            judge_plane_piece(structure, side.floor, line)


@kernel
def add_low_ceilings(structure: Ref[Structure], is_baked: bool, height: float) -> None:
    """List the lines along which a clear height runs out under a ramp, or on it: for baked floors, or the others."""
    room = height * HEADROOM_SHARE
    for slab in refs_of(structure.floors):
        for number in range(structure.floors.size if is_sloping_slab(slab) else 0):
            other = ref(structure.floors.items[number])
            if (other.kind == BAKED_SHAPE) == is_baked and boxes_meet(slab.box, other.box):
                for sign in range(-1, 2, 2):
                    if is_baked:
                        add_contour_over_baked(structure, slab, other, sign * room)
                    else:
                        add_slab_contour(structure, structure.box, slab, other, sign * room)


@kernel
def add_floor_walls(structure: Ref[Structure]) -> None:
    """Add the walls that a structure's floors have within its box."""
    structure.sides.size, is_uneven = 0, count_of_kind(structure, BAKED_SHAPE) > 0
    for floor in refs_of(structure.floors):
        if floor.kind == BAKED_SHAPE:
            add_baked_sides(structure, floor, structure.box)
        elif floor.kind == TILES_SHAPE:
            add_tile_sides(structure, floor)
        else:
            for corner in range(floor.corner_count):
                add_plane_side(structure, side_of_shape(floor, corner), floor)
    add_low_ceilings(structure, False, structure.lattice.headroom)
    for side in refs_of(structure.sides):
        line = stretch_of_line(side.line, side.within.first, side.within.last)
        if side.floor.kind == BAKED_SHAPE and not has_neighbour(structure, side, line):
            append(Wall, ref(structure.walls), baked_wall_along(structure, side, line))
        elif side.floor.kind == TILES_SHAPE and structure.floors.size == 1:
            append(Wall, ref(structure.walls), wall_on(line, side.floor.z, structure.lattice.headroom, STRUCTURE))
        else:
            judge_side(structure, side, is_uneven)
    structure.sides.size = 0
    add_low_ceilings(structure, True, structure.lattice.headroom)
    for side in refs_of(structure.sides):
        line = stretch_of_line(side.line, side.within.first, side.within.last)
        append(Wall, ref(structure.walls), baked_wall_on(line, side.heights, structure.lattice.headroom, side.kind))
