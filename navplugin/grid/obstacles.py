"""Works out the walls of an obstacle, which a ramp or a baked slope may bury in whole or in part.

A wall is judged at the height of an agent's middle, which on a slope is not that of its rim. So a side is a wall just
where it comes out of the floor, and then also to those who are further up. So is the *brink*, the line along
which the top comes out.
"""

from typing import Final

from navplugin.grid.columns import OBSTACLE, Lattice, Wall, column_of
from navplugin.grid.contours import add_baked_contours, add_slab_contour, is_sloping_slab
from navplugin.grid.floors import FloorSide, Structure, find_stack, heights_within
from navplugin.grid.shapes import BAKED_SHAPE, Shape, deck_levels, shape_holds, shares_in_box, side_of_shape
from navplugin.grid.sides import (
    add_wall,
    begin_line,
    cut_line_by,
    cut_line_by_cells,
    middle_share,
    piece_of_line,
    point_of_line,
)
from navplugin.layout.baked_tables import Heights
from navplugin.native.dialect import NULL, Ref, append, ceil, fabs, kernel, ref, refs_of
from navplugin.native.geometry import FAR, Box, Segment, Vec, boxes_meet, widened
from navplugin.native.sizes import CHUNK, CHUNK_BITS

STOP_HEADROOMS: Final = 1 / 8  # the heights of walls on a slope are rounded to this, so that pieces join into few
RIM_CELLS: Final = 1.5  # a tall obstacle's deck is followed this far outside it, since a thin one may hold no column


@kernel
def common_box(a: Box, b: Box) -> Box:
    """Return what two boxes have in common, which is inside out if they do not meet."""
    return Box(max(a.left, b.left), max(a.bottom, b.bottom), min(a.right, b.right), min(a.top, b.top))


@kernel
def is_on_slope(structure: Ref[Structure], shape: Ref[Shape]) -> bool:
    """Say whether an obstacle or an area is near a ramp, or near baked floor of several heights."""
    cell, headroom, found = structure.lattice.cell, structure.lattice.headroom, Heights(FAR, -FAR)
    near, within = widened(shape.box, RIM_CELLS * cell), Heights(shape.z - headroom, shape.heights.high + headroom / 2)
    for index in range(structure.floors.size if boxes_meet(near, structure.box) else 0):
        floor = ref(structure.floors.items[index])
        if floor.is_ramp and boxes_meet(floor.box, near):
            return True
        if floor.kind == BAKED_SHAPE:
            heights = heights_within(floor, common_box(near, structure.box), within, False)
            found = Heights(min(found.low, heights.low), max(found.high, heights.high))
    return found.low < found.high


@kernel
def obstacle_wall(shape: Ref[Shape], line: Segment, high: float) -> Wall:
    """Return a wall of an obstacle that stops feet up to some height."""
    return Wall(line, shape.solid.low, high, OBSTACLE, shape.solid.top)


@kernel
def add_wall_on_slope(structure: Ref[Structure], shape: Ref[Shape], piece: Segment, level: float) -> None:
    """Add a wall of an obstacle that stands on a slope at a level."""
    step = STOP_HEADROOMS * structure.lattice.headroom
    add_wall(structure, obstacle_wall(shape, piece, ceil((level + structure.lattice.headroom / 2) / step) * step))


@kernel
def is_on_deck_of(lattice: Ref[Lattice], shape: Ref[Shape], at: Vec, level: float) -> bool:
    """Say whether a point of floor is on the deck that an obstacle or an area has been laid on, or just beside it."""
    for row in range(column_of(lattice, at.y) - 1, column_of(lattice, at.y) + 2):
        for column in range(column_of(lattice, at.x) - 1, column_of(lattice, at.x) + 2):
            levels = deck_levels(shape, column >> CHUNK_BITS, row >> CHUNK_BITS)
            if levels and fabs(levels[row % CHUNK * CHUNK + column % CHUNK] - level) < lattice.headroom / 2:
                return True
    return False


@kernel
def blocked_up_to(structure: Ref[Structure], shape: Ref[Shape], at: Vec, level: float) -> float:
    """Return the height up to which an obstacle blocks a floor, which is greater if that is its own deck."""
    return shape.solid.highest if is_on_deck_of(ref(structure.lattice), shape, at, level) else shape.solid.high


@kernel
def judge_obstacle_piece(structure: Ref[Structure], shape: Ref[Shape], line: Segment, piece: int) -> None:
    """Add the wall along a piece of an obstacle's side, unless that is buried."""
    at, stack = point_of_line(line, middle_share(structure, piece)), ref(structure.left)
    blocked, has_floor = -FAR, False
    find_stack(structure, at, NULL, stack)
    for entry in refs_of(stack):
        level = entry.z
        if entry.is_deck and level > shape.solid.low:
            has_floor = True
            blocked = max(blocked, level) if level < blocked_up_to(structure, shape, at, level) else blocked
    if blocked > -FAR:
        add_wall_on_slope(structure, shape, piece_of_line(structure, line, piece), blocked)
    elif not has_floor:
        add_wall(structure, obstacle_wall(shape, piece_of_line(structure, line, piece), shape.solid.high))


@kernel
def judge_obstacle_side(structure: Ref[Structure], shape: Ref[Shape], line: Segment, box: Box) -> None:
    """Add the walls along an obstacle's side, cut by the brinks that have been listed and by ramps."""
    within = shares_in_box(line, box)
    if within.first >= within.last:
        return
    begin_line(structure, within)
    cut_line_by_cells(structure, line, within)
    for side in refs_of(structure.sides):
        cut_line_by(structure, line, side.line, 0.0)
    for slab in refs_of(structure.floors):
        for corner in range(4 if is_sloping_slab(slab) else 0):
            cut_line_by(structure, line, side_of_shape(slab, corner), 0.0)
    for piece in range(structure.cuts.size - 1):
        judge_obstacle_piece(structure, shape, line, piece)


@kernel
def judge_brink(structure: Ref[Structure], shape: Ref[Shape], brink: Ref[FloorSide], level: float) -> None:
    """Add the walls along a line where the floor is at a level, as far as the obstacle's top comes out there."""
    begin_line(structure, brink.within)
    for corner in range(shape.corner_count):
        cut_line_by(structure, brink.line, side_of_shape(shape, corner), 0.0)
    for piece in range(structure.cuts.size - 1):
        at = point_of_line(brink.line, middle_share(structure, piece))
        if shape_holds(shape, at) and blocked_up_to(structure, shape, at, level) == level:
            add_wall_on_slope(structure, shape, piece_of_line(structure, brink.line, piece), level)


@kernel
def add_brinks(structure: Ref[Structure], shape: Ref[Shape], box: Box, level: float) -> None:
    """List the lines along which the floor is at a level, and add the walls along them."""
    first = structure.sides.size
    for floor in refs_of(structure.floors):
        if floor.kind == BAKED_SHAPE:
            add_baked_contours(structure, box, floor, level)
        elif is_sloping_slab(floor):
            add_slab_contour(structure, box, floor, NULL, level)
    for index in range(first, structure.sides.size):
        judge_brink(structure, shape, ref(structure.sides.items[index]), level)


@kernel
def add_obstacle_walls(structure: Ref[Structure], shape: Ref[Shape]) -> None:
    """Add an obstacle's walls. Where all floors are level, the structure need have none."""
    if not (structure.floors.size and (shape.deck_count or is_on_slope(structure, shape))):
        for corner in range(shape.corner_count):
            append(Wall, ref(structure.walls), obstacle_wall(shape, side_of_shape(shape, corner), shape.solid.high))
        return
    structure.sides.size, box = 0, common_box(structure.box, widened(shape.box, structure.lattice.cell))
    if box.left < box.right and box.bottom < box.top:
        add_brinks(structure, shape, box, shape.solid.high)
        if shape.solid.highest > shape.solid.high:
            add_brinks(structure, shape, box, shape.solid.highest)
        for corner in range(shape.corner_count):
            judge_obstacle_side(structure, shape, side_of_shape(shape, corner), box)
