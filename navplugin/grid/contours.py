"""Finds the lines along which a floor has a given height."""

from typing import Annotated, Final

from navplugin.grid.floors import Structure, find_levels, heights_within
from navplugin.grid.shapes import Shape, plane_height
from navplugin.grid.sides import add_floor_side, line_between
from navplugin.layout.baked_tables import OPEN_EDGE, Heights
from navplugin.native.dialect import Array, Ref, allocate, blank, fabs, free, items_of, kernel, ref, struct
from navplugin.native.geometry import FAR, Box, Vec, blended, round_down

CORNER_HEADROOMS: Final = 0.75  # a floor that has a height in one cell is no further from that at the cell's corners


@struct
class RiseQuad:
    """Four corners, and how far a floor is above some height at each; or FAR where that is not known."""

    corners: Annotated[Array[Vec], 4]
    rises: Annotated[Array[float], 4]


@kernel
def is_sloping_slab(floor: Ref[Shape]) -> bool:
    """Say whether a floor is a piece of a ramp that is not level. Those have four corners."""
    return floor.slope.x != 0 or floor.slope.y != 0


@kernel
def slab_rises(slab: Ref[Shape], level: float) -> RiseQuad:
    """Return how far a sloping slab is above a level."""
    quad = blank(RiseQuad)
    for corner in range(4):
        quad.corners[corner] = slab.corners[corner]
        quad.rises[corner] = plane_height(slab, slab.corners[corner]) - level
    return quad


@kernel
def add_contours(structure: Ref[Structure], box: Box, quad: Ref[RiseQuad], floor: Ref[Shape], heights: Heights) -> None:
    """List, as sides, the lines across a quad along which its rise is 0."""
    start, has_start = Vec(0.0, 0.0), False
    for corner in range(4):
        a, b = quad.rises[corner], quad.rises[(corner + 1) % 4]
        if (a < 0) != (b < 0):
            end = blended(quad.corners[corner], quad.corners[(corner + 1) % 4], a / (a - b))
            if has_start:
                add_floor_side(structure, box, line_between(start, end), floor, heights, OPEN_EDGE)
            start, has_start = end, not has_start


@kernel
def add_slab_contour(structure: Ref[Structure], box: Box, slab: Ref[Shape], under: Ref[Shape], rise: float) -> None:
    """List the line, if any, across a sloping slab along which it is some way above a plane; NULL is z = 0."""
    quad = slab_rises(slab, rise)
    for corner in range(4):
        quad.rises[corner] -= plane_height(under, slab.corners[corner]) if under else 0.0
        quad.rises[corner] = -quad.rises[corner]  # a corner that is just at the height counts as below it
    add_contours(structure, box, ref(quad), slab, slab.heights)


@kernel
def add_contour_over_baked(structure: Ref[Structure], slab: Ref[Shape], baked: Ref[Shape], rise: float) -> None:
    """List the same for a baked floor, as one of its walls."""
    quad, heights, total, count = slab_rises(slab, rise), Heights(FAR, -FAR), 0.0, 0
    under = blank(RiseQuad)
    for corner in range(4):
        levels, under.rises[corner] = find_levels(baked, quad.corners[corner], ref(structure.sampling)), FAR
        for level in items_of(levels):
            if under.rises[corner] == FAR and fabs(level - quad.rises[corner]) < structure.lattice.headroom / 2:
                under.rises[corner], heights = level, Heights(min(heights.low, level), max(heights.high, level))
                total, count = total + level, count + 1
    if count:
        for corner in range(4):
            level = total / count if under.rises[corner] == FAR else under.rises[corner]
            quad.rises[corner] = level - quad.rises[corner]
        add_contours(structure, structure.box, ref(quad), baked, heights)


@kernel
def fill_unknown_rises(quad: Ref[RiseQuad]) -> None:
    """Give a corner beyond a wall the mean rise of the others, so that a contour goes right up to that wall."""
    total, count = 0.0, 0
    for corner in range(4):
        if quad.rises[corner] < FAR:
            total, count = total + quad.rises[corner], count + 1
    for corner in range(4):
        if count and quad.rises[corner] == FAR:
            quad.rises[corner] = total / count


@kernel
def add_baked_contours(structure: Ref[Structure], box: Box, floor: Ref[Shape], level: float) -> None:
    """List the lines along which a baked floor is at a level, by marching squares."""
    cell, within = structure.lattice.cell, CORNER_HEADROOMS * structure.lattice.headroom
    heights = heights_within(floor, box, Heights(level - within, level + within), False)
    if not heights.low < level <= heights.high:
        return
    left, bottom = round_down(box.left / cell), round_down(box.bottom / cell)
    width, depth = 1 - round_down(-box.right / cell) - left, 1 - round_down(-box.top / cell) - bottom
    rises, quad = allocate(float, width * depth), blank(RiseQuad)
    for index in range(width * depth):
        at = Vec((left + index % width) * cell, (bottom + index // width) * cell)
        levels, rises[index] = find_levels(floor, at, ref(structure.sampling)), FAR
        for layer in range(levels.size):
            if fabs(levels.items[layer] - level) < within:
                rises[index] = levels.items[layer] - level
    for row in range(depth - 1):
        for column in range(width - 1):
            for corner in range(4):  # anticlockwise
                i, j = column + (corner + 1) // 2 % 2, row + corner // 2
                quad.corners[corner] = Vec((left + i) * cell, (bottom + j) * cell)
                quad.rises[corner] = rises[j * width + i]
            fill_unknown_rises(ref(quad))
            add_contours(structure, box, ref(quad), floor, Heights(level, level))
    free(rises)
