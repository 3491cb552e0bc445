"""Finds a patch's occluders.

The spans of floor will not do for sight, since they fill any gap that is too low to walk through. So the triangles go
into a second field, with a column for each cell, whose spans stay apart. The first field tells which voxels they fill.
"""

from typing import Final

from navplugin.baking.spans import Facet, Field, Span, add_facet, lowest_span, open_field
from navplugin.layout.baked_occluders import ALL_VOXELS, SHEET_CELLS, Occluders, occlude_cell
from navplugin.layout.baked_tables import PATCH, Anchor
from navplugin.native.dialect import Array, List, Ref, items_of, kernel, ref
from navplugin.native.geometry import Point
from navplugin.native.sizes import VOXELS

SLIT_HEIGHTS: Final = 0.0625  # of the agent: nobody sees through a lower gap


@kernel
def voxels_to_cells(p: Point) -> Point:
    """Return a facet's corner in the second field."""
    return Point(p.x / VOXELS, p.y / VOXELS, p.z)


@kernel
def fill_sight_field(field: Ref[Field], facets: Array[Facet], count: int) -> None:
    """Fill a field that has the floor's rules, and its place in cells."""
    field.rules.voxel, field.rules.gap = VOXELS * field.rules.voxel, SLIT_HEIGHTS * field.rules.height
    field.rules.rise = -1.0  # no facet then counts as flat, so a span holds all the heights that it has in a column
    open_field(field)
    for index in range(count):
        facet = facets[index]
        facet.a, facet.b, facet.c = voxels_to_cells(facet.a), voxels_to_cells(facet.b), voxels_to_cells(facet.c)
        add_facet(field, ref(facet))


@kernel
def is_sheet_at(field: Ref[Field], here: Ref[Span], z: float) -> bool:
    """Say whether a span is no more than the floor at a height."""
    is_there = here.low - field.rules.quantum <= z <= here.high + field.rules.quantum
    return is_there and here.high - here.low <= SHEET_CELLS * field.rules.voxel


@kernel
def clear_voxels(fine: Ref[Field], left: int, bottom: int, solid: Ref[Span]) -> int:
    """Return the voxels of a cell in which an agent at the foot of one of its spans would meet nothing; never all."""
    rules, filled = ref(fine.rules), 0
    low = solid.low + (rules.step if solid.high - solid.low > 2 * rules.step else -rules.quantum)
    high = min(solid.high + rules.quantum, solid.low + rules.height)
    for voxel in range(VOXELS * VOXELS):
        number = lowest_span(fine, left + voxel % VOXELS, bottom + voxel // VOXELS)
        while number and fine.spans.items[number].high < low:
            number = fine.spans.items[number].above
        if number and fine.spans.items[number].low <= high:
            filled |= 1 << voxel
    return ALL_VOXELS - filled if filled else 0


@kernel
def find_occluders(
    field: Ref[Field], fine: Ref[Field], across: int, up: int, anchors: Ref[List[Anchor]], found: Ref[Occluders]
) -> None:
    """List the spans of a patch, but for the sheets of floor, which are marked by their `island`."""
    left, bottom, quantum = across * PATCH - field.left, up * PATCH - field.bottom, field.rules.quantum
    for anchor in items_of(anchors):
        number = lowest_span(field, left + anchor.column % PATCH, bottom + anchor.column // PATCH)
        while number:
            here = ref(field.spans.items[number])
            here.island, number = here.island + is_sheet_at(field, here, anchor.z * quantum), here.above
    for column in range(PATCH * PATCH):
        number = lowest_span(field, left + column % PATCH, bottom + column // PATCH)
        x = (across * PATCH + column % PATCH) * VOXELS - fine.left
        y = (up * PATCH + column // PATCH) * VOXELS - fine.bottom
        while number:
            here = ref(field.spans.items[number])
            if not here.island:
                occlude_cell(found, column, here.low / quantum, here.high / quantum, clear_voxels(fine, x, y, here))
            number = here.above
