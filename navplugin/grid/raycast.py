"""Raycasts as wide as an agent, and distances to walls."""

from typing import Final

from navplugin.grid.building import walls_of_chunk
from navplugin.grid.pricing import area_surcharge
from navplugin.grid.surfaces import (
    BLOCK,
    BLOCK_BITS,
    BLOCKS,
    CLEARANCE_CELLS,
    Grid,
    Lattice,
    Wall,
    Window,
    centre_of,
    chunk_at,
    chunk_number,
    column_of,
    level_chunk_at,
    surface_near,
    surface_trodden,
    window_in_grid,
)
from navplugin.grid.view import DOOR_OPENABLE, View, wall_stops
from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Ref,
    address_of,
    append,
    blank,
    fabs,
    free,
    items_of,
    kernel,
    prefetch,
    ref,
    refs_of,
    struct,
    to_int,
)
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Segment,
    Vec,
    between,
    box_around,
    clamp,
    crossing_share,
    dot,
    norm,
    offset_from,
    span,
    touch_disc,
    touch_segment,
)
from navplugin.native.sizes import CHUNK, CHUNK_BITS

SNUG: Final = 1 - 1e-6  # of a radius: an exact fit passes, whatever the rounding
LONGEST_CELLS: Final = 131072.0  # further than across any grid: a sweep ends there, and no leg has more samples


@struct
class Walls:
    """The walls of one block."""

    items: Array[Wall]
    size: int


@struct
class Hit:
    """Where a sweep ended."""

    share: float  # of the way; 1 if nothing was hit
    wall: Ref[Wall]  # NULL for nothing, or for a disc, or for the end of its reach
    z: float  # the floor's height there


@kernel
def walls_in_block(grid: Ref[Grid], across: int, up: int) -> Walls:
    """Return the walls that touch a block."""
    number = chunk_number(grid, across >> (CHUNK_BITS - BLOCK_BITS), up >> (CHUNK_BITS - BLOCK_BITS))
    if number < 0:
        return Walls(NULL, 0)
    walls, block = walls_of_chunk(grid.chunks[number]), (up & (BLOCKS - 1)) * BLOCKS + (across & (BLOCKS - 1))
    return Walls(walls.items + walls.block_start[block], walls.block_start[block + 1] - walls.block_start[block])


@kernel
def sure_clearance(grid: Ref[Grid], p: Point) -> float:
    """Return a distance within which there is certainly no wall or door."""
    lattice = ref(grid.lattice)
    column, row = column_of(lattice, p.x), column_of(lattice, p.y)
    surface = surface_near(grid, column, row, p.z)
    if not surface.chunk:
        return 0.0
    return surface.chunk.clearance[surface.index] - norm(
        p.x - centre_of(lattice, column), p.y - centre_of(lattice, row)
    )


@kernel
def are_cells_asked(grid: Ref[Grid], p: Point, reach: float) -> bool:
    """Say whether the cells are asked for walls within reach of a point.

    Those of a level baked floor are not. Its walls are enough to walk on it, and move with it cheaply,
    whereas its cells are sampled again for each new pose.
    """
    if reach > CLEARANCE_CELLS * grid.lattice.cell:
        return False
    chunk = level_chunk_at(grid, p)
    return not (chunk and chunk.traits.is_uneven)


@kernel
def is_surely_clear(grid: Ref[Grid], p: Point, reach: float) -> bool:
    """Say whether the cells rule out any wall within reach of a point, so that no wall need be looked at."""
    return are_cells_asked(grid, p, reach) and sure_clearance(grid, p) >= reach


@kernel
def prefetch_clearance(grid: Ref[Grid], p: Point, reach: float) -> None:
    """Prefetch what `is_surely_clear` reads of the lowest deck."""
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    number = chunk_number(grid, column >> CHUNK_BITS, row >> CHUNK_BITS)
    if number >= 0 and are_cells_asked(grid, p, reach):
        chunk, index = chunk_at(grid, number), (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
        prefetch(address_of(chunk.height + index), 1)
        prefetch(address_of(chunk.clearance + index), 1)


@kernel
def away_from_wall(view: Ref[View], p: Point, reach: float) -> Vec:
    """Return the vector to p from the nearest wall, or one `reach` long if none is nearer."""
    nearest = Vec(reach, 0.0)
    if is_surely_clear(view.grid, p, reach):
        return nearest
    window = window_in_grid(view.grid, box_around(p, p, reach), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for wall in refs_of(walls):
                offset = offset_from(ref(wall.line), p.x, p.y)
                if dot(offset, offset) < dot(nearest, nearest) and wall_stops(view, wall, p.z):
                    nearest = offset
    return nearest


@kernel
def wall_distance(view: Ref[View], p: Point, reach: float) -> float:
    """Return the distance to the nearest wall, up to `reach`."""
    offset = away_from_wall(view, p, reach)
    return norm(offset.x, offset.y)


@kernel
def is_sloped(grid: Ref[Grid], box: Box) -> bool:
    """Say whether the floor may rise or fall within a box."""
    if grid.sloped:
        window = window_in_grid(grid, box, CHUNK_BITS)
        for up in range(window.bottom, window.top + 1):
            for across in range(window.left, window.right + 1):
                number = chunk_number(grid, across, up)
                if number >= 0 and grid.chunks[number].traits.may_slope and chunk_at(grid, number).sloped:
                    return True
    return False


@kernel
def row_within(lattice: Ref[Lattice], window: Window, up: int, here: Point, there: Point, radius: float) -> Window:
    """Narrow a window of blocks to those in one row that a disc touches on its way from here to there."""
    if window.right - window.left < 2 or window.top == window.bottom or here.y == there.y:
        return window
    low = centre_of(lattice, up * BLOCK - 0.5) - radius
    high, per_rise = low + BLOCK * lattice.cell + 2 * radius, 1 / (there.y - here.y)
    enters = between(here, there, clamp((low - here.y) * per_rise, 0.0, 1.0))
    leaves = between(here, there, clamp((high - here.y) * per_rise, 0.0, 1.0))
    left = column_of(lattice, min(enters.x, leaves.x) - radius) >> BLOCK_BITS
    right = column_of(lattice, max(enters.x, leaves.x) + radius) >> BLOCK_BITS
    return Window(max(left, window.left), up, min(right, window.right), up)


@kernel
def comes_near(line: Ref[Segment], start: Point, move: Vec, width: float) -> bool:
    """Say whether a segment reaches into the band that a move sweeps. `width` is the radius times the move's length."""
    side_a = move.x * (line.ay - start.y) - move.y * (line.ax - start.x)
    side_b = move.x * (line.by - start.y) - move.y * (line.bx - start.x)
    return min(side_a, side_b) < width and max(side_a, side_b) > -width


@kernel
def lies_ahead(line: Ref[Segment], start: Point, move: Vec, reach: float) -> bool:
    """Say whether any of a segment is ahead of a move's start, and within a reach, which is times the move's length."""
    ahead_a = move.x * (line.ax - start.x) + move.y * (line.ay - start.y)
    ahead_b = move.x * (line.bx - start.x) + move.y * (line.by - start.y)
    return max(ahead_a, ahead_b) > 0 and min(ahead_a, ahead_b) < reach


@kernel
def first_wall(view: Ref[View], start: Point, move: Vec, radius: float, here: Point, there: Point, until: float) -> Hit:
    """Return the first touch, before share `until` of a move, with the walls along one stretch of it."""
    hit, width = Hit(until, NULL, here.z), radius * norm(move.x, move.y)
    window = window_in_grid(view.grid, box_around(here, there, radius), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        row = row_within(ref(view.grid.lattice), window, up, here, there, radius)
        for across in range(row.left, row.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for wall in refs_of(walls):
                line, reach = ref(wall.line), hit.share * dot(move, move) + width
                if comes_near(line, start, move, width) and lies_ahead(line, start, move, reach):
                    share = touch_segment(line, start, move, radius) if wall_stops(view, wall, here.z) else FAR
                    if share < hit.share:
                        hit = Hit(share, wall, here.z)
    return hit


@kernel
def sweep(view: Ref[View], start: Point, end: Point, radius: float) -> Hit:
    """Move a disc over the floor from start towards end, and return where something stops it."""
    grid, move, length = view.grid, Vec(end.x - start.x, end.y - start.y), span(start, end)
    radius *= SNUG
    limit = 1.0 if length < LONGEST_CELLS * grid.lattice.cell else LONGEST_CELLS * grid.lattice.cell / length
    for index in range(view.disc_count):
        disc = view.discs[index]
        if fabs(disc.centre.z - start.z) < grid.lattice.headroom:
            offset = Vec(start.x - disc.centre.x, start.y - disc.centre.y)
            limit = min(limit, touch_disc(offset, move, radius + disc.radius))
    here, done = start, 0.0
    while done < limit and length > 0:
        until = min(limit, done + CHUNK * grid.lattice.cell / length)
        if is_sloped(grid, box_around(here, between(start, end, until), 0.0)):
            until = min(limit, done + grid.lattice.cell / length)  # short steps keep track of the deck
        there = between(start, end, until)
        there.z = here.z
        reach = radius + (until - done) * length
        if not is_surely_clear(grid, here, reach):
            hit = first_wall(view, start, move, radius, here, there, until)
            if hit.wall:
                return hit
        if there.z != grid.level and not level_chunk_at(grid, there):
            surface = surface_trodden(grid, there)
            if surface.chunk:
                there.z = surface.chunk.height[surface.index]
        here, done = there, until
    return Hit(limit, NULL, here.z)


@kernel
def sees(view: Ref[View], start: Point, end: Point, radius: float) -> bool:
    """Say whether a disc can walk straight from start to end, and be on the end's deck."""
    hit = sweep(view, start, end, radius)
    return hit.share >= 1 and fabs(hit.z - end.z) < view.grid.lattice.headroom / 2


@kernel
def door_crossing(view: Ref[View], door: int, start: Point, end: Point) -> float:
    """Return how far along a leg it passes through a door, or FAR."""
    share = crossing_share(ref(view.doors[door].line), start, end)
    if share < FAR and fabs(between(start, end, share).z - view.doors[door].z) < view.grid.lattice.headroom / 2:
        return share
    return FAR


@kernel
def add_openable_doors(view: Ref[View], across: int, up: int, doors: Ref[List[int]]) -> None:
    """Add the doors in a block that the viewer can open to a list, which has each once and in order."""
    walls = walls_in_block(view.grid, across, up)
    for wall in refs_of(walls):
        door, place = to_int(wall.kind), 0
        if door >= 0 and view.door_states[door] == DOOR_OPENABLE:
            while place < doors.size and doors.items[place] < door:
                place += 1
            if place == doors.size or doors.items[place] != door:
                append(int, doors, door)
                for later in range(doors.size - 1, place, -1):
                    doors.items[later] = doors.items[later - 1]
                doors.items[place] = door


@kernel
def openable_doors_along(view: Ref[View], start: Point, end: Point, margin: float) -> List[int]:
    """Return the doors within a margin of a leg that the viewer can open, and some more, for the caller to free."""
    doors, window = blank(List[int]), window_in_grid(view.grid, box_around(start, end, margin), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        row = row_within(ref(view.grid.lattice), window, up, start, end, margin)
        for across in range(row.left, row.right + 1):
            add_openable_doors(view, across, up, ref(doors))
    return doors


@kernel
def leg_cost(view: Ref[View], start: Point, end: Point, speed: float) -> float:
    """Return a leg's length weighted by areas, plus the distance lost in opening its doors."""
    grid, cost = view.grid, span(start, end)
    if grid.has_costs:
        cost += area_surcharge(grid, start, end, LONGEST_CELLS)
    if view.has_openable:
        doors = openable_doors_along(view, start, end, 0.0)
        for door in items_of(doors):
            if door_crossing(view, door, start, end) < FAR:
                cost += view.doors[door].open_time * speed
        free(doors.items)
    return cost
