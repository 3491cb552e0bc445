"""Cuts the part of a chunk where one size of agent fits into rectangles.

The agent can walk straight between any two points within the column centres of one region.
"""

from typing import Final

from navplugin.grid.placing import surface_fits
from navplugin.grid.raycast import sweep, wall_distance
from navplugin.grid.surfaces import CHUNK_AREA, Chunk, Surface, Window, surface_near, surface_point
from navplugin.grid.view import DOOR_OPENABLE, View
from navplugin.native.dialect import Array, Byte, List, Ref, Short, allocate, append, fabs, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, norm, offset_from
from navplugin.native.sizes import CHUNK

FITS: Final = 1  # a surface's flags
OPEN_EAST: Final = 2
OPEN_NORTH: Final = 4
DOORWAY_CELLS: Final = 0.75  # surfaces this near a door that must be opened form regions of their own


@struct
class Region:
    """A rectangle of surfaces of one layer and one cost."""

    columns: Window
    layer: int
    cost: float
    door: int  # the door to open on entering, or -1


@struct
class Patch:
    """The regions of one chunk."""

    left: int  # its first column and row
    bottom: int
    flags: Array[Byte]
    region_of: Array[Short]  # 1 + the surface's region, or 0
    regions: List[Region]


@kernel
def patch_point(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int) -> Point:
    """Return the centre of one of a chunk's surfaces."""
    column, row = patch.left + index % CHUNK, patch.bottom + index % CHUNK_AREA // CHUNK
    return surface_point(view.grid, column, row, Surface(chunk, index))


@kernel
def step_is_open(view: Ref[View], here: Surface, centre: Point, column: int, row: int, radius: float) -> bool:
    """Say whether a disc on a surface's centre can walk to that of a neighbouring column."""
    there, cell = surface_near(view.grid, column, row, centre.z), view.grid.lattice.cell
    if not there.chunk:
        return False
    near, far = here.chunk.clearance[here.index], there.chunk.clearance[there.index]
    if far < near:
        near, far = far, near
    is_roomy = near * near >= radius * radius + cell * cell / 4 or far * far >= near * near + cell * cell
    if view.disc_count == 0 and near >= radius and is_roomy:
        return True
    end = surface_point(view.grid, column, row, there)
    return surface_fits(view, there, end, radius) and sweep(view, centre, end, radius).share >= 1


@kernel
def surface_flags(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], index: int, radius: float) -> int:
    """Work out whether a disc fits on a surface, and which steps it can take from there."""
    if chunk.height[index] > FAR / 2:
        return 0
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
    if view.has_openable and chunk.has_doors:
        centre, lattice = patch_point(view, patch, chunk, index), ref(view.grid.lattice)
        for door in range(view.door_count):
            if view.door_states[door] == DOOR_OPENABLE and fabs(view.doors[door].z - centre.z) < lattice.headroom / 2:
                offset = offset_from(ref(view.doors[door].line), centre.x, centre.y)
                if norm(offset.x, offset.y) < DOORWAY_CELLS * lattice.cell:
                    return door
    return -1


@kernel
def can_join(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], region: Ref[Region], index: int, flag: int) -> bool:
    """Say whether the surface east or north of one in a region can be added to it."""
    other = index + (1 if flag == OPEN_EAST else CHUNK)
    return (
        patch.flags[index] & flag != 0
        and patch.region_of[other] == 0
        and fabs(chunk.height[other] - chunk.height[index]) < view.grid.lattice.headroom / 2
        and (not chunk.cost or chunk.cost[other] == region.cost)
        and doorway_at(view, patch, chunk, other) == region.door
    )


@kernel
def opens_both_ways(patch: Ref[Patch], first: int, width: int) -> bool:
    """Say whether a row of surfaces has open floor beyond both its ends."""
    west = first % CHUNK == 0 or patch.flags[first - 1] & OPEN_EAST != 0
    return west and patch.flags[first + width - 1] & OPEN_EAST != 0 and width < CHUNK


@kernel
def grow_region(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], first: int) -> None:
    """Add the region whose south-west corner is a given surface."""
    column, row = first % CHUNK, first % CHUNK_AREA // CHUNK
    cost = chunk.cost[first] if chunk.cost else 1.0
    region = Region(Window(0, 0, 0, 0), first // CHUNK_AREA, cost, doorway_at(view, patch, chunk, first))
    width, depth = 1, 1
    while column + width < CHUNK and can_join(view, patch, chunk, ref(region), first + width - 1, OPEN_EAST):
        width += 1
    while row + depth < CHUNK:
        below = first + (depth - 1) * CHUNK
        # A doorway stops where the room begins, so as not to cut the room in two.
        grows = opens_both_ways(patch, below, width) or not opens_both_ways(patch, below + CHUNK, width)
        for index in range(below, below + width):
            grows = grows and can_join(view, patch, chunk, ref(region), index, OPEN_NORTH)
            grows = grows and (index == below or patch.flags[index + CHUNK - 1] & OPEN_EAST != 0)
        if not grows:
            break
        depth += 1
    left, bottom = patch.left + column, patch.bottom + row
    region.columns = Window(left, bottom, left + width - 1, bottom + depth - 1)
    append(Region, ref(patch.regions), region)
    for up in range(depth):
        for index in range(first + up * CHUNK, first + up * CHUNK + width):
            patch.region_of[index] = patch.regions.size


@kernel
def find_regions(view: Ref[View], patch: Ref[Patch], chunk: Ref[Chunk], radius: float) -> None:
    """Fill in a new patch."""
    count = chunk.layers * CHUNK_AREA
    patch.flags = allocate(Byte, count)
    patch.region_of = allocate(Short, count)
    for index in range(count):
        patch.flags[index] = surface_flags(view, patch, chunk, index, radius)
    for index in range(count):
        if patch.flags[index] and patch.region_of[index] == 0:
            grow_region(view, patch, chunk, index)
