"""Adds seams: the bits of floor that join doors and corridors to a baked floor.

A baked floor stops up to a cell short of its walls, and they have thickness. So a corridor that ends on one is made a
little longer, and a door in one gets a threshold. Both are corridors, and open the wall as any corridor does.
"""

from typing import Final

from navplugin.grid.floors import Structure, coarser_cell, find_levels
from navplugin.grid.shapes import (
    BAKED_SHAPE,
    CORRIDOR_SHAPE,
    Shape,
    box_between,
    outline_shape,
    plane_height,
    side_of_shape,
)
from navplugin.grid.sides import add_baked_sides, left_of_line, line_between, lines_cross
from navplugin.native.dialect import Array, Readable, Ref, allocate, append, blank, fabs, items_of, kernel, ref, refs_of
from navplugin.native.geometry import Segment, Vec, widened
from navplugin.native.sizes import STEP_HEADROOMS

END_SEAM_CELLS: Final = 0.95  # under the one cell beyond a floor within which there is a chunk
DOOR_SEAM_CELLS: Final[Readable[float]] = 1.5  # to each side of a door, in the floor's `coarser_cell`
END_INSET: Final = 0.1  # floor is looked for at the middle of a corridor's end, and this share from each side


@kernel
def has_level_at(structure: Ref[Structure], floor: Ref[Shape], at: Vec, z: float) -> bool:
    """Say whether a floor is within a step of a height at a point."""
    levels = find_levels(floor, at, ref(structure.sampling))
    for level in items_of(levels):
        if fabs(level - z) <= STEP_HEADROOMS * structure.lattice.headroom:
            return True
    return False


@kernel
def add_seam(structure: Ref[Structure], line: Segment, first: float, last: float, z: float) -> None:
    """Add a level corridor as wide as a line is long, from one distance to the left of that to another."""
    seam, corners = blank(Shape), allocate(Vec, 4)
    corners[0], corners[1] = left_of_line(line, 0.0, first), left_of_line(line, 1.0, first)
    corners[2], corners[3] = left_of_line(line, 1.0, last), left_of_line(line, 0.0, last)
    append(Array[Vec], ref(structure.seam_corners), corners)
    seam.kind, seam.part, seam.z = CORRIDOR_SHAPE, -structure.seam_corners.size, z
    seam.opens_first, seam.opens_last = True, True
    outline_shape(ref(seam), corners, 4)
    append(Shape, ref(structure.floors), seam)


@kernel
def add_door_seam(structure: Ref[Structure], baked: Ref[Shape], door: Ref[Shape]) -> None:
    """Give a door a threshold, if it has the floor on both sides and one of its walls in between."""
    line, reach = side_of_shape(door, 0), DOOR_SEAM_CELLS * coarser_cell(baked, structure.lattice.cell)
    left, right = left_of_line(line, 0.5, reach), left_of_line(line, 0.5, -reach)
    if not (has_level_at(structure, baked, left, door.z) and has_level_at(structure, baked, right, door.z)):
        return
    structure.sides.size = 0
    add_baked_sides(structure, baked, widened(box_between(left, right), structure.lattice.cell))
    for wall in refs_of(structure.sides):
        rise = fabs((wall.heights.low + wall.heights.high) / 2 - door.z)
        if rise < 2 * STEP_HEADROOMS * structure.lattice.headroom and lines_cross(wall.line, line_between(left, right)):
            add_seam(structure, line, reach, -reach, door.z)
            return


@kernel
def add_end_seam(structure: Ref[Structure], baked: Ref[Shape], end: Segment, z: float) -> None:
    """Lengthen a corridor, which lies to the left of its end, if the floor starts just beyond that."""
    reach = -END_SEAM_CELLS * structure.lattice.cell
    for place in range(3):
        share = END_INSET + place * (0.5 - END_INSET)
        is_beyond = has_level_at(structure, baked, left_of_line(end, share, reach), z)
        if is_beyond and not has_level_at(structure, baked, left_of_line(end, share, 0.0), z):
            add_seam(structure, end, 0.0, reach, z)
            return


@kernel
def add_seams(structure: Ref[Structure]) -> None:
    """Add the seams that a structure's doors and corridors need."""
    count = structure.floors.size
    for index in range(count):
        baked = structure.floors.items[index]  # a copy, since the list grows
        if baked.kind != BAKED_SHAPE:
            continue
        for door in range(structure.doors.size):
            add_door_seam(structure, ref(baked), structure.doors.items[door])
        for other in range(count):
            slab = structure.floors.items[other]
            if slab.opens_first:
                add_end_seam(structure, ref(baked), side_of_shape(ref(slab), 0), slab.z)
            if slab.opens_last:
                add_end_seam(
                    structure, ref(baked), side_of_shape(ref(slab), 2), plane_height(ref(slab), slab.corners[3])
                )
