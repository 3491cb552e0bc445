"""Cuts the part of a chunk where one size of agent fits into rectangles.

The agent can walk straight between any two points within the column centres of one region.
"""

from typing import Final

from navplugin.grid.placing import surface_fits
from navplugin.grid.raycast import SNUG, openable_doors_along, sweep, wall_distance
from navplugin.grid.surfaces import (
    CHUNK_AREA,
    CLEARANCE_CELLS,
    DIAGONAL_CELLS,
    Chunk,
    Surface,
    Window,
    surface_near,
    surface_point,
)
from navplugin.grid.view import View
from navplugin.native.dialect import (
    Array,
    Byte,
    List,
    Long,
    Owned,
    Ref,
    Short,
    allocate,
    append,
    blank,
    fabs,
    free,
    items_of,
    kernel,
    ref,
    sqrt,
    struct,
)
from navplugin.native.geometry import FAR, Point, norm, offset_from
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.rectangles import Sheet, count_islands, cut_rectangles

FITS: Final = 1  # a surface's flags
OPEN_EAST: Final = 2
OPEN_NORTH: Final = 4
# A layer of a chunk that goes round this many things is a thicket. Its edge is a border, at which lines of sight end:
# in a field of pillars, each corner would otherwise see corners all across the level.
THICKET_ISLANDS: Final = 24
DOORWAY_CELLS: Final = 0.75  # surfaces this near a door that must be opened form regions of their own


@struct
class Region:
    """A rectangle of surfaces of one layer and one cost."""

    columns: Window
    layer: int
    cost: float
    door: int  # the door to open on entering, or -1
    thicket: int  # 0 unless its chunk is one; and then unlike that of any chunk beside it


@struct
class Patch:
    """The regions of one chunk."""

    left: int  # its first column and row
    bottom: int
    flags: Owned[Array[Byte]]
    unknown: Window  # the columns, from its corner, whose flags are yet to be worked out
    region_of: Owned[Array[Short]]  # 1 + the surface's region, or 0
    regions: List[Region]
    has_thicket: bool
    within: int  # the serial of a base of landmarks that it is known to lie within


@kernel
def patch_point(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int) -> Point:
    """Return the centre of one of a chunk's surfaces."""
    column, row = patch.left + index % CHUNK, patch.bottom + index % CHUNK_AREA // CHUNK
    return surface_point(view.grid, column, row, Surface(chunk, index))


@kernel
def is_roomy_step(near: float, far: float, radius: float, cell: float) -> bool:
    """Say whether the clearances at a step's two ends, the lesser first, prove that a disc can take it.

    `cell` is the step's length, or 0 if no wall can be nearer its middle than its ends.
    """
    is_wide = near * near >= radius * radius + cell * cell / 4 or far * far >= near * near + cell * cell
    return near >= radius and is_wide


@kernel
def step_is_open(view: Ref[View], here: Surface, centre: Point, column: int, row: int, radius: float) -> bool:
    """Say whether a disc on a surface's centre can walk to that of a neighbouring column."""
    there = surface_near(view.grid, column, row, centre.z)
    if not there.chunk:
        return False
    a, b = here.chunk.clearance[here.index], there.chunk.clearance[there.index]
    is_square = here.chunk.is_square and there.chunk.is_square and here.chunk.lowest == there.chunk.lowest
    stride = 0.0 if is_square else view.grid.lattice.cell
    if view.disc_count == 0 and is_roomy_step(min(a, b), max(a, b), radius, stride):
        return True
    end = surface_point(view.grid, column, row, there)
    return surface_fits(view, there, end, radius) and sweep(view, centre, end, radius).share >= 1


@kernel
def surface_flags(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int, radius: float) -> int:
    """Work out whether a disc fits on a surface, and which steps it can take from there."""
    surface, centre, cell = Surface(chunk, index), patch_point(view, patch, chunk, index), view.grid.lattice.cell
    if not surface_fits(view, surface, centre, radius):
        return 0
    column, row, flags = patch.left + index % CHUNK, patch.bottom + index % CHUNK_AREA // CHUNK, FITS
    # A thin post can stand between four open steps. Closing one of them keeps regions off that square.
    post_room = 1.42 * (cell / 2 - radius)
    middle = Point(centre.x + cell / 2, centre.y + cell / 2, centre.z)
    has_post = post_room > 0 and wall_distance(view, middle, post_room) < 0.999 * post_room
    if has_post:
        corner = Point(centre.x + cell, centre.y + cell, centre.z)
        has_post = (
            sweep(view, Point(corner.x, centre.y, centre.z), corner, radius).share >= 1
            and sweep(view, Point(centre.x, corner.y, centre.z), corner, radius).share >= 1
        )
    if step_is_open(view, surface, centre, column, row + 1, radius):
        flags |= OPEN_NORTH
    if not (has_post and flags & OPEN_NORTH) and step_is_open(view, surface, centre, column + 1, row, radius):
        flags |= OPEN_EAST
    return flags


@kernel
def doorway_at(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int) -> int:
    """Return the door that must be opened to cross a surface, or -1."""
    found, lattice = -1, ref(view.grid.lattice)
    if view.has_openable and chunk.has_doors and chunk.clearance[index] < 2 * DOORWAY_CELLS * lattice.cell:
        centre = patch_point(view, patch, chunk, index)
        doors = openable_doors_along(view, centre, centre, DOORWAY_CELLS * lattice.cell)
        for place in range(doors.size - 1, -1, -1):
            door = ref(view.doors[doors.items[place]])
            offset = offset_from(ref(door.line), centre.x, centre.y)
            if (
                fabs(door.z - centre.z) < lattice.headroom / 2
                and norm(offset.x, offset.y) < DOORWAY_CELLS * lattice.cell
            ):
                found = doors.items[place]
        free(doors.items)
    return found


@kernel
def find_flags(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], layer: int, radius: float) -> None:
    """Fill in a layer's flags. The stored clearances settle most surfaces, which spares them the full test."""
    cell, height, clearance, flags = view.grid.lattice.cell, chunk.height, chunk.clearance, patch.flags
    roomy = radius if chunk.is_square else sqrt(radius * radius + cell * cell / 4)
    roomy = FAR if view.disc_count else roomy if 2 * radius >= cell else DIAGONAL_CELLS * cell  # no post is that near
    least, doors, unknown = min(radius, CLEARANCE_CELLS * cell) * SNUG, chunk.near_doors, patch.unknown
    least = -FAR if view.clears > 0 else least  # an obstacle that it passes over may be what cramps a surface
    for row in range(unknown.bottom, unknown.top + 1):
        for column in range(unknown.left, unknown.right + 1):
            index, cramped = layer * CHUNK_AREA + row * CHUNK + column, least
            if chunk.has_doors and doors.left - 1 <= column <= doors.right and doors.bottom - 1 <= row <= doors.top:
                cramped = min(least, 0.0)  # the door may be open
            level, flags[index] = height[index], 0
            if level > FAR / 2 or clearance[index] < cramped:
                continue
            if column < CHUNK - 1 and row < CHUNK - 1 and clearance[index] >= roomy:
                east, north = clearance[index + 1], clearance[index + CHUNK]
                is_level = height[index + 1] == level and height[index + CHUNK] == level
                if is_level and (east >= roomy or east < cramped) and (north >= roomy or north < cramped):
                    flags[index] = FITS + OPEN_EAST * (east >= roomy) + OPEN_NORTH * (north >= roomy)
                    continue
            flags[index] = surface_flags(view, patch, chunk, index, radius)


@kernel
def can_share(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int, other: int) -> bool:
    """Say whether two surfaces of a layer, with an open step from the first's column to the other's, are alike."""
    return (
        fabs(chunk.height[other] - chunk.height[index]) < view.grid.lattice.headroom / 2
        and (not chunk.cost or chunk.cost[other] == chunk.cost[index])
        and doorway_at(view, patch, chunk, other) == doorway_at(view, patch, chunk, index)
    )


@kernel
def sheet_of(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], layer: int) -> Sheet:
    """Return one layer of a patch as masks."""
    sheet = blank(Sheet)
    is_plain = chunk.lowest == chunk.highest and not chunk.cost and not (view.has_openable and chunk.has_doors)
    for row in range(CHUNK):
        first = layer * CHUNK_AREA + row * CHUNK
        spare: Long = 0
        east: Long = 0
        north: Long = 0
        for column in range(CHUNK - 1, -1, -1):
            index = first + column
            flags: int = patch.flags[index]
            if not is_plain:
                if flags & OPEN_EAST and not (column < CHUNK - 1 and can_share(view, patch, chunk, index, index + 1)):
                    flags -= OPEN_EAST
                if flags & OPEN_NORTH and not (row < CHUNK - 1 and can_share(view, patch, chunk, index, index + CHUNK)):
                    flags -= OPEN_NORTH
            spare, east, north = 2 * spare + (flags & FITS), 2 * east + (flags >> 1 & 1), 2 * north + (flags >> 2)
        sheet.spare[row], sheet.east[row], sheet.north[row] = spare, east, north
    return sheet


@kernel
def add_region(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], layer: int, box: Window, thicket: int) -> None:
    """Add a rectangle of a layer as a region."""
    first = layer * CHUNK_AREA + box.bottom * CHUNK + box.left
    columns = Window(patch.left + box.left, patch.bottom + box.bottom, patch.left + box.right, patch.bottom + box.top)
    cost = chunk.cost[first] if chunk.cost else 1.0
    append(Region, ref(patch.regions), Region(columns, layer, cost, doorway_at(view, patch, chunk, first), thicket))
    for up in range(box.top - box.bottom + 1):
        for index in range(first + up * CHUNK, first + up * CHUNK + box.right - box.left + 1):
            patch.region_of[index] = patch.regions.size


@kernel
def find_regions(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], radius: float) -> None:
    """Fill in a new patch, which may have flags that still hold."""
    if not patch.flags:
        patch.flags = allocate(Byte, chunk.layers * CHUNK_AREA)
    patch.region_of = allocate(Short, chunk.layers * CHUNK_AREA)
    boxes = blank(List[Window])
    for layer in range(chunk.layers):
        find_flags(view, patch, chunk, layer, radius)
        sheet, boxes.size = sheet_of(view, patch, chunk, layer), 0
        is_thicket = count_islands(ref(sheet)) >= THICKET_ISLANDS
        patch.has_thicket = patch.has_thicket or is_thicket
        thicket = 1 + (patch.left >> CHUNK_BITS & 1) + 2 * (patch.bottom >> CHUNK_BITS & 1) if is_thicket else 0
        cut_rectangles(ref(sheet), ref(boxes))
        for box in items_of(boxes):
            add_region(view, patch, chunk, layer, box, thicket)
    free(boxes.items)
