"""The floors and doors in and around one chunk, and the stack of floors at any point among them."""

from typing import Final

from navplugin.grid.columns import Lattice, Wall
from navplugin.grid.shapes import (
    BAKED_SHAPE,
    CORRIDOR_SHAPE,
    DOOR_SHAPE,
    TILES_SHAPE,
    Shape,
    Shares,
    TileTable,
    plane_height,
    shape_holds,
    unposed,
    unposed_box,
)
from navplugin.layout.baked_tables import Heights, anchor_heights
from navplugin.layout.sampling import Sampling, sample_levels
from navplugin.native.dialect import (
    Array,
    List,
    Owned,
    Ref,
    append,
    blank,
    items_of,
    kernel,
    ref,
    refs_of,
    struct,
    value_of,
)
from navplugin.native.geometry import FAR, Box, Segment, Vec, boxes_meet, round_down, widened
from navplugin.native.sizes import HEADROOM_SHARE

COARSEST: Final = 2.0  # of the grid's cells: a bake may give its floor a grid that is up to this much finer


@struct
class Stacked:
    """A floor at a point."""

    z: float
    floor: Ref[Shape]
    is_cut: bool  # away, for a corridor under it
    is_deck: bool  # it is not, and has headroom
    is_edge: bool  # it is a deck that ends at the line being judged


@struct
class FloorSide:
    """A line along which a floor may end."""

    line: Segment
    within: Shares  # of the line, in the structure's box
    floor: Ref[Shape]
    heights: Heights  # of the floor along a baked wall, which has that on its left
    kind: int  # of a baked wall


@struct
class Structure:
    """What the walls of one chunk are worked out from, and the working memory for that."""

    lattice: Lattice
    box: Box
    floors: List[Shape]  # with their heights within the box. The seams come last
    seam_corners: List[Owned[Array[Vec]]]
    doors: List[Ref[Shape]]
    sampling: Sampling
    left: List[Stacked]  # to each side of the piece of a line that is being judged
    right: List[Stacked]
    beyond: List[Stacked]
    sides: List[FloorSide]
    cuts: List[float]  # the shares at which that line is cut into pieces, in order
    walls: List[Wall]
    first_of_line: int  # the first of the walls that are along that line


@kernel
def heights_within(floor: Ref[Shape], box: Box, within: Heights, is_rough: bool) -> Heights:
    """Return a range that holds those of a floor's heights in a box that are within another."""
    if floor.kind != BAKED_SHAPE:
        return floor.heights
    if not boxes_meet(widened(floor.box, floor.pose.unit), box):
        return Heights(FAR, -FAR)
    own = Heights(within.low - floor.z, within.high - floor.z)
    found = anchor_heights(floor.baked, unposed_box(floor, box), own, is_rough)
    return Heights(found.low + floor.z, found.high + floor.z)


@kernel
def structure_of(lattice: Lattice, box: Box, shapes: Array[Ref[Shape]], count: int) -> Structure:
    """Return the structure of some floors and doors within a box, for the caller to free."""
    structure = blank(Structure)
    structure.lattice, structure.box = lattice, box
    for index in range(count):
        if shapes[index].kind == DOOR_SHAPE:
            append(Ref[Shape], ref(structure.doors), shapes[index])
        else:
            floor = value_of(shapes[index])
            floor.heights = heights_within(shapes[index], box, Heights(-FAR, FAR), True)
            append(Shape, ref(structure.floors), floor)
    return structure


@kernel
def count_of_kind(structure: Ref[Structure], kind: int) -> int:
    """Return how many floors are of a kind."""
    count: int = 0
    for floor in refs_of(structure.floors):
        count += floor.kind == kind
    return count


@kernel
def coarser_cell(floor: Ref[Shape], cell: float) -> float:
    """Return a grid's cell size or, within a limit, a baked floor's own."""
    return min(max(cell, floor.pose.unit), COARSEST * cell)


@kernel
def tile_is_open(tiles: Ref[TileTable], column: int, row: int) -> bool:
    """Say whether a tile is on the map, and open."""
    return 0 <= column < tiles.columns and 0 <= row < tiles.rows and tiles.walkable[row * tiles.columns + column] != 0


@kernel
def find_levels(floor: Ref[Shape], at: Vec, sampling: Ref[Sampling]) -> Ref[List[float]]:
    """Return a floor's heights at a point, from the highest down: none if the point is off it."""
    levels = ref(sampling.levels)
    levels.size = 0
    if not boxes_meet(widened(floor.box, floor.pose.unit), Box(at.x, at.y, at.x, at.y)):
        return levels
    if floor.kind == BAKED_SHAPE:
        own = unposed(ref(floor.pose), at)
        sample_levels(floor.baked, sampling, own.x, own.y)
        for index in range(levels.size):
            levels.items[index] += floor.z
    elif floor.kind == TILES_SHAPE:
        own = unposed(ref(floor.pose), at)
        if tile_is_open(ref(floor.tiles), round_down(own.x), round_down(own.y)):
            append(float, levels, floor.z)
    elif shape_holds(floor, at):
        append(float, levels, plane_height(floor, at))
    return levels


@kernel
def cuts_away(lower: Ref[Shape], upper: Ref[Shape]) -> bool:
    """Say whether a floor removes another that leaves it no headroom: a ramp does, and any corridor a baked floor."""
    if upper.kind == BAKED_SHAPE:
        return lower.kind == CORRIDOR_SHAPE
    return lower.is_ramp and upper.kind != CORRIDOR_SHAPE


@kernel
def find_stack(structure: Ref[Structure], at: Vec, without: Ref[Shape], stack: Ref[List[Stacked]]) -> None:
    """List the floors at a point, but for one if that is not NULL, and mark the decks among them."""
    stack.size, room = 0, structure.lattice.headroom * HEADROOM_SHARE
    for floor in refs_of(structure.floors):
        if floor != without:
            levels = find_levels(floor, at, ref(structure.sampling))
            for level in items_of(levels):
                append(Stacked, stack, Stacked(level, floor, False, True, False))
    for upper in refs_of(stack):
        for lower in refs_of(stack):
            if 0 < upper.z - lower.z < room and cuts_away(lower.floor, upper.floor):
                upper.is_cut, upper.is_deck = True, False
    for index in range(stack.size):
        for other in range(stack.size):
            if not stack.items[other].is_cut and 0 < stack.items[other].z - stack.items[index].z < room:
                stack.items[index].is_deck = False


@kernel
def has_deck_between(stack: Ref[List[Stacked]], low: float, high: float) -> bool:
    """Say whether a stack has a deck from one height to another."""
    for entry in refs_of(stack):
        if entry.is_deck and low <= entry.z <= high:
            return True
    return False
