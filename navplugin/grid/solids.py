"""Walls off what a baked floor's model stands on other floor, such as a house on ground that was baked apart.

A bake traces walls only round its own floor. Elsewhere they are drawn here, through the centres of the outermost voxels
of its occluders. That keeps the thinnest of them, and is within half a voxel of the model's faces.
"""

from navplugin.grid.floors import Stacked, Structure, find_stack
from navplugin.grid.obstacles import STOP_HEADROOMS, common_box
from navplugin.grid.shapes import BAKED_SHAPE, CORRIDOR_SHAPE, Shape, posed, shape_holds, unposed_box
from navplugin.grid.sides import add_wall, line_between
from navplugin.grid.walls import baked_wall_on
from navplugin.layout.baked_occluders import OCCLUDER_QUANTA, filled_voxels
from navplugin.layout.baked_tables import WALLED_EDGE, Heights, patch_table_at
from navplugin.native.dialect import NULL, List, Ref, fabs, kernel, ref, refs_of, struct
from navplugin.native.geometry import Box, Vec, blended, boxes_meet, round_down, widened
from navplugin.native.sizes import PATCH, STEP_HEADROOMS, VOXELS


@struct
class VoxelLine:
    """A line of a baked floor's voxels, and the heights at which those are in an agent's way."""

    floor: Ref[Shape]
    is_east: int  # or it runs north
    number: int
    heights: Heights  # in the floor's quanta


@kernel
def heights_in_the_way(floor: Ref[Shape], feet: Heights, headroom: float) -> Heights:
    """Return those from a step over some feet to their headroom, less what occluders have been rounded outwards by."""
    low, high, quantum = feet.low + STEP_HEADROOMS * headroom, feet.high + headroom, floor.baked.quantum
    return Heights((low - floor.z) / quantum + OCCLUDER_QUANTA, (high - floor.z) / quantum - OCCLUDER_QUANTA)


@kernel
def filled_in_cell(line: Ref[VoxelLine], along: int, aside: int) -> int:
    """Return the voxels that are in the way, of the cell that holds one on or beside a line."""
    column = (along if line.is_east else line.number + aside) // VOXELS
    row = (line.number + aside if line.is_east else along) // VOXELS
    patch, slot = patch_table_at(line.floor.baked, column // PATCH, row // PATCH), row % PATCH * PATCH + column % PATCH
    return filled_voxels(ref(patch.occluders), slot, line.heights.low, line.heights.high) if patch else 0


@kernel
def is_in_the_way(line: Ref[VoxelLine], along: int, aside: int) -> bool:
    """Say whether a voxel on or beside a line is."""
    first, second = along % VOXELS, (line.number + aside) % VOXELS
    bit = second * VOXELS + first if line.is_east else first * VOXELS + second
    return filled_in_cell(line, along, aside) >> bit & 1 != 0


@kernel
def is_outline(line: Ref[VoxelLine], along: int) -> bool:
    """Say whether a solid's outline runs from a voxel to the next. It does from a lone one, such as a pole's."""
    if not is_in_the_way(line, along, 0):
        return False
    left, right = is_in_the_way(line, along, 1), is_in_the_way(line, along, -1)
    if not is_in_the_way(line, along + 1, 0):
        return not (left or right or is_in_the_way(line, along - 1, 0))
    return not (left and right and is_in_the_way(line, along + 1, 1) and is_in_the_way(line, along + 1, -1))


@kernel
def voxel_centre(line: Ref[VoxelLine], along: int) -> Vec:
    """Return where a voxel of a line is in the layout."""
    first, second = (along + 0.5) / VOXELS - 0.5, (line.number + 0.5) / VOXELS - 0.5
    return posed(ref(line.floor.pose), first if line.is_east else second, second if line.is_east else first)


@kernel
def goes_through_solids(floor: Ref[Shape]) -> bool:
    """Say whether a floor is kept clear, as corridors and the cabins of lifts are."""
    return floor.kind == CORRIDOR_SHAPE or floor.is_cabin


@kernel
def is_kept_clear(stack: Ref[List[Stacked]], baked: Ref[Shape], z: float, step: float) -> bool:
    """Say whether a stack has such a floor about a height; or a baked floor's own, whose walls are exact."""
    for entry in refs_of(stack):
        if fabs(entry.z - z) <= step and (entry.floor == baked or goes_through_solids(entry.floor)):
            return True
    return False


@kernel
def judge_voxel(structure: Ref[Structure], line: VoxelLine, along: int, ground: Ref[Shape]) -> None:
    """Add a wall from a voxel to the next, on each of another floor's decks where that is a solid's outline."""
    a, b = voxel_centre(ref(line), along), voxel_centre(ref(line), along + 1)
    middle, stack, headroom = blended(a, b, 0.5), ref(structure.left), structure.lattice.headroom
    if not (shape_holds(ground, middle) and boxes_meet(structure.box, Box(middle.x, middle.y, middle.x, middle.y))):
        return
    find_stack(structure, middle, NULL, stack)
    for entry in refs_of(stack):
        line.heights = heights_in_the_way(line.floor, Heights(entry.z, entry.z), headroom)
        is_met = entry.floor == ground and entry.is_deck and is_outline(ref(line), along)
        if is_met and not is_kept_clear(stack, line.floor, entry.z, STEP_HEADROOMS * headroom):
            stop = STOP_HEADROOMS * headroom  # so that pieces on a slope join into few
            z = line.floor.z + round_down((entry.z - line.floor.z) / stop + 0.5) * stop
            add_wall(structure, baked_wall_on(line_between(a, b), Heights(z, z), headroom, WALLED_EDGE))


@kernel
def add_walls_on(structure: Ref[Structure], baked: Ref[Shape], ground: Ref[Shape], box: Box) -> None:
    """Add the walls that a baked floor's occluders have on another floor, within a box."""
    own, line = widened(unposed_box(baked, box), 1.0 / VOXELS), VoxelLine(baked, 0, 0, ground.heights)
    line.heights = heights_in_the_way(baked, ground.heights, structure.lattice.headroom)
    for is_east in range(2):
        cells = own if is_east else Box(own.bottom, own.left, own.top, own.right)
        for number in range(round_down(cells.bottom + 0.5) * VOXELS, round_down(cells.top + 1.5) * VOXELS):
            line.is_east, line.number, structure.first_of_line = is_east, number, structure.walls.size
            for cell in range(round_down(cells.left + 0.5), round_down(cells.right + 1.5)):
                for voxel in range(VOXELS if filled_in_cell(ref(line), cell * VOXELS, 0) else 0):
                    if is_in_the_way(ref(line), cell * VOXELS + voxel, 0):
                        judge_voxel(structure, line, cell * VOXELS + voxel, ground)


@kernel
def add_solid_walls(structure: Ref[Structure]) -> None:
    """Add the walls that each baked floor of a structure has on the others."""
    for baked in refs_of(structure.floors):
        if baked.kind == BAKED_SHAPE and baked.baked.has_occluders:
            reach = baked.pose.unit / VOXELS
            inner = widened(baked.box, -reach)  # floors that are docked side by side do not meet this
            for ground in refs_of(structure.floors):
                box = common_box(common_box(structure.box, ground.box), widened(baked.box, reach))
                do_overlap = box.left < box.right and box.bottom < box.top and boxes_meet(ground.box, inner)
                if do_overlap and ground != baked and not goes_through_solids(ground):
                    add_walls_on(structure, baked, ground, box)
