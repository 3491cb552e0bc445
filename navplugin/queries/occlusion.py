"""Follows a line of sight through the occluders of baked floors, where it is not over floor."""

from typing import Final

from navplugin.grid.building import LazyChunk
from navplugin.grid.levels import level_under
from navplugin.grid.shapes import BAKED_SHAPE, Shape, box_between, unposed
from navplugin.grid.surfaces import Grid, chunk_number, column_of
from navplugin.layout.baked_occluders import filled_voxels
from navplugin.layout.baked_tables import PATCH, anchor_near, patch_table_at
from navplugin.native.dialect import NULL, Ref, kernel, ref, to_int
from navplugin.native.geometry import FAR, Point, Vec, between, round_down, span, widened
from navplugin.native.sizes import CHUNK_BITS

GRAZE_CELLS: Final = 0.125  # a line this near to a cell is in it, since a wall stands a little off its face


@kernel
def measured_ground_at(grid: Ref[Grid], p: Point) -> Ref[LazyChunk]:
    """Return the floors of the chunk at a point, if some are baked and all of those have occluders; or NULL."""
    lattice = ref(grid.lattice)
    number = chunk_number(grid, column_of(lattice, p.x) >> CHUNK_BITS, column_of(lattice, p.y) >> CHUNK_BITS)
    ground: Ref[LazyChunk] = NULL
    if number >= 0:
        ground = grid.chunks[number].ground if grid.chunks[number].ground else grid.chunks[number]
    is_baked, is_measured = False, True
    for index in range(ground.shape_count if ground else 0):
        if ground.shapes[index].kind == BAKED_SHAPE:
            is_baked, is_measured = True, is_measured and ground.shapes[index].baked.has_occluders
    return ground if is_baked and is_measured else NULL


@kernel
def meets_occluder(floor: Ref[Shape], a: Point, b: Point) -> bool:
    """Say whether the box round a short step of a line meets a baked floor's occluders, or the floor itself."""
    pose, tables, quantum = ref(floor.pose), floor.baked, floor.baked.quantum
    box = widened(box_between(unposed(pose, Vec(a.x, a.y)), unposed(pose, Vec(b.x, b.y))), GRAZE_CELLS)
    low, high = min(a.z, b.z) - floor.z, max(a.z, b.z) - floor.z
    reach = (high + tables.sheet - low) / 2
    for row in range(round_down(box.bottom + 0.5), round_down(box.top + 0.5) + 1):
        for column in range(round_down(box.left + 0.5), round_down(box.right + 0.5) + 1):
            patch, slot = patch_table_at(tables, column // PATCH, row // PATCH), row % PATCH * PATCH + column % PATCH
            if patch and filled_voxels(ref(patch.occluders), slot, low / quantum, high / quantum):
                return True
            if anchor_near(tables, column, row, low + reach, reach) < FAR:
                return True
    return False


@kernel
def is_open_air(grid: Ref[Grid], start: Point, end: Point) -> bool:
    """Say whether a line is known to meet nothing before it ends, or is back within the headroom of a floor."""
    ground, here = measured_ground_at(grid, start), start
    if not ground:
        return False
    count = to_int(2 * span(start, end) * grid.lattice.per_cell) + 1
    for step in range(1, count + 1):
        there = between(start, end, step / (count + 0.0))
        for index in range(ground.shape_count):
            if ground.shapes[index].kind == BAKED_SHAPE and meets_occluder(ground.shapes[index], here, there):
                return False
        if 0 <= there.z - level_under(grid, there) < grid.lattice.headroom:
            break
        here = there
    return True
