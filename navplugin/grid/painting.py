"""Turns floors into a chunk's surfaces, and puts obstacles and areas on those."""

from navplugin.grid.columns import CHUNK_AREA, CLEARANCE_CELLS, COVERED, Window
from navplugin.grid.floors import Structure, count_of_kind
from navplugin.grid.raster import Raster, columns_in, mark_inside, raster_centre
from navplugin.grid.shapes import (
    BAKED_SHAPE,
    CORRIDOR_SHAPE,
    OBSTACLE_SHAPE,
    ROOM_SHAPE,
    TILES_SHAPE,
    Shape,
    TileTable,
    deck_levels,
    plane_height,
    unposed,
)
from navplugin.grid.stamps import BEING_STORED, BUILT, UNBUILT, Stamp, StampedLevel
from navplugin.layout.sampling import Sampling, sample_levels
from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Ref,
    Single,
    advance_stage,
    allocate,
    append,
    blank,
    fabs,
    free,
    items_of,
    kernel,
    ref,
    refs_of,
    resize,
    stage_of,
)
from navplugin.native.geometry import FAR, Vec, round_down, widened
from navplugin.native.sizes import CHUNK, HEADROOM_SHARE


@kernel
def add_layer(raster: Ref[Raster]) -> None:
    """Make room for one more surface in each column."""
    resize(float, ref(raster.heights), raster.heights.size + CHUNK_AREA)
    for fresh in range(raster.heights.size - CHUNK_AREA, raster.heights.size):
        raster.heights.items[fresh] = FAR


@kernel
def add_surface(raster: Ref[Raster], index: int, level: float) -> None:
    """Put a surface in a column's first free layer, unless it has that one."""
    while index < raster.heights.size and raster.heights.items[index] < FAR and raster.heights.items[index] != level:
        index += CHUNK_AREA
    if index >= raster.heights.size:
        add_layer(raster)
    raster.heights.items[index] = level


@kernel
def paint_slab(raster: Ref[Raster], slab: Ref[Shape]) -> None:
    """Paint a plane piece of floor."""
    window = mark_inside(raster, slab, 0.0)
    for row in range(window.bottom, window.top + 1):
        for index in range(row * CHUNK + window.left, row * CHUNK + window.right + 1):
            if raster.inside[index]:
                add_surface(raster, index, plane_height(slab, raster_centre(raster, index)))


@kernel
def cut_well(raster: Ref[Raster], slab: Ref[Shape]) -> None:
    """Remove whatever has been painted less than a headroom above a slab."""
    window = mark_inside(raster, slab, 0.0)
    for row in range(window.bottom, window.top + 1):
        for column in range(row * CHUNK + window.left, row * CHUNK + window.right + 1):
            level = plane_height(slab, raster_centre(raster, column))
            for layer in range(raster.heights.size // CHUNK_AREA if raster.inside[column] else 0):
                if (
                    0
                    < raster.heights.items[layer * CHUNK_AREA + column] - level
                    < raster.lattice.headroom * HEADROOM_SHARE
                ):
                    raster.heights.items[layer * CHUNK_AREA + column] = FAR


@kernel
def tiles_under(tiles: Ref[TileTable], at: Vec) -> Window:
    """Return the tiles that a point of a map is on. One on the edge between two is on both."""
    return Window(
        max(round_down(at.x - 1e-6), 0),
        max(round_down(at.y - 1e-6), 0),
        min(round_down(at.x + 1e-6), tiles.columns - 1),
        min(round_down(at.y + 1e-6), tiles.rows - 1),
    )


@kernel
def is_any_open(tiles: Ref[TileTable], across: Window, up: Window) -> bool:
    """Say whether any tile is open in the columns of one such window and the rows of another."""
    if across.left > across.right or up.bottom > up.top:
        return False
    low, high = tiles.walkable + up.bottom * tiles.columns, tiles.walkable + up.top * tiles.columns
    return low[across.left] | low[across.right] | high[across.left] | high[across.right] != 0


@kernel
def paint_tiles(raster: Ref[Raster], floor: Ref[Shape]) -> None:
    """Paint the open tiles of a map. If it is not turned, a column's x alone gives its tile's column, and y the row."""
    tiles, pose, diagonal = ref(floor.tiles), ref(floor.pose), allocate(Window, CHUNK)
    for index in range(CHUNK):
        diagonal[index] = tiles_under(tiles, unposed(pose, Vec(raster.xs[index], raster.ys[index])))
    for index in range(CHUNK_AREA):
        across, up = diagonal[index % CHUNK], diagonal[index // CHUNK]
        if pose.turn.y != 0:
            across = up = tiles_under(tiles, unposed(pose, raster_centre(raster, index)))
        if is_any_open(tiles, across, up):
            add_surface(raster, index, floor.z)
    free(diagonal)


@kernel
def sample_columns(raster: Ref[Raster], floor: Ref[Shape], sampling: Ref[Sampling]) -> List[StampedLevel]:
    """Return a baked floor's own levels in the chunk's columns."""
    window, found = columns_in(raster, widened(floor.box, raster.lattice.cell)), blank(List[StampedLevel])
    for row in range(window.bottom, window.top + 1):
        for index in range(row * CHUNK + window.left, row * CHUNK + window.right + 1):
            own = unposed(ref(floor.pose), raster_centre(raster, index))
            sample_levels(floor.baked, sampling, own.x, own.y)
            for level in items_of(sampling.levels):
                append(StampedLevel, ref(found), StampedLevel(index, level))
    return found


@kernel
def paint_baked(raster: Ref[Raster], floor: Ref[Shape], stamp: Ref[Stamp], sampling: Ref[Sampling]) -> None:
    """Paint a baked floor: from its stamp, unless that is NULL or not built yet."""
    is_known = stamp != NULL and stage_of(ref(stamp.stage)) == BUILT
    levels = stamp.levels if is_known else sample_columns(raster, floor, sampling)
    for level in refs_of(levels):
        add_surface(raster, level.column, level.z + floor.z)
    if stamp and advance_stage(ref(stamp.stage), UNBUILT):
        stamp.levels = levels
        advance_stage(ref(stamp.stage), BEING_STORED)
    elif not is_known:
        free(levels.items)


@kernel
def paint_floors(raster: Ref[Raster], structure: Ref[Structure], stamps: Array[Ref[Stamp]]) -> None:
    """Paint floors in the order that lets each corridor cut away what `cuts_away` says that it does."""
    floors, count = structure.floors.items, structure.floors.size
    for index in range(count):
        if floors[index].kind == BAKED_SHAPE:
            paint_baked(raster, ref(floors[index]), stamps[index], ref(structure.sampling))
    for index in range(count if count_of_kind(structure, BAKED_SHAPE) else 0):
        if floors[index].kind == CORRIDOR_SHAPE:
            cut_well(raster, ref(floors[index]))
    for index in range(count):
        if floors[index].kind == TILES_SHAPE:
            paint_tiles(raster, ref(floors[index]))
        elif floors[index].kind == ROOM_SHAPE:
            paint_slab(raster, ref(floors[index]))
    for index in range(count):
        if floors[index].is_ramp:
            cut_well(raster, ref(floors[index]))
    for index in range(count):
        if floors[index].kind == CORRIDOR_SHAPE:
            paint_slab(raster, ref(floors[index]))


@kernel
def settle_column(raster: Ref[Raster], column: int) -> None:
    """Sort a column's surfaces from the lowest up, without those that have too little headroom."""
    heights, end, room = raster.heights.items, raster.heights.size, raster.lattice.headroom * HEADROOM_SHARE
    for layer in range(1, end // CHUNK_AREA):
        place = layer * CHUNK_AREA + column
        level = heights[place]
        while place > column and heights[place - CHUNK_AREA] > level:
            heights[place] = heights[place - CHUNK_AREA]
            place -= CHUNK_AREA
        heights[place] = level
    kept = column
    for layer in range(end // CHUNK_AREA):
        place = layer * CHUNK_AREA + column
        level, heights[place] = heights[place], FAR
        if place + CHUNK_AREA >= end or heights[place + CHUNK_AREA] - level >= room:
            heights[kept] = level
            kept += CHUNK_AREA


@kernel
def has_slope(raster: Ref[Raster]) -> bool:
    """Say whether the chunk has two heights on one deck."""
    chunk, known = ref(raster.chunk), FAR
    for index in range(chunk.layers * CHUNK_AREA):
        level = chunk.height[index]
        if level < FAR:
            if level != known and fabs(level - known) < raster.lattice.headroom:
                return True
            known = level
    return False


@kernel
def settle_surfaces(raster: Ref[Raster]) -> None:
    """Make what has been painted the chunk's surfaces, all of them clear."""
    chunk, lowest, highest, last = ref(raster.chunk), FAR, -FAR, -1
    for column in range(CHUNK_AREA if raster.heights.size > CHUNK_AREA else 0):
        settle_column(raster, column)
    for index in range(raster.heights.size):
        level = raster.heights.items[index]
        if level < FAR:
            lowest, highest, last = min(lowest, level), max(highest, level), index
    chunk.lowest, chunk.highest, chunk.layers = lowest, highest, last // CHUNK_AREA + 1
    height, clearance = allocate(float, chunk.layers * CHUNK_AREA), allocate(Single, chunk.layers * CHUNK_AREA)
    most: Single = CLEARANCE_CELLS * raster.lattice.cell
    for index in range(chunk.layers * CHUNK_AREA):
        height[index], clearance[index] = raster.heights.items[index], most
    chunk.height, chunk.clearance = height, clearance
    chunk.sloped = lowest < highest and has_slope(raster)
    free(raster.heights.items)


@kernel
def paint_fitting(raster: Ref[Raster], shape: Ref[Shape]) -> None:
    """Put an obstacle, or an area's cost, on the surfaces about its height and on those of its deck."""
    chunk, window = ref(raster.chunk), mark_inside(raster, shape, 0.0)
    low, high, deck = shape.solid.low, shape.solid.high, deck_levels(shape, raster.across, raster.up)
    if shape.kind != OBSTACLE_SHAPE:
        low, high = shape.z - raster.lattice.headroom / 2, shape.z + raster.lattice.headroom / 2
        if not chunk.cost:
            chunk.cost = allocate(Single, chunk.layers * CHUNK_AREA)
            for index in range(chunk.layers * CHUNK_AREA):
                chunk.cost[index] = 1.0
    for row in range(window.bottom, window.top + 1):
        for column in range(row * CHUNK + window.left, row * CHUNK + window.right + 1):
            for layer in range(chunk.layers if raster.inside[column] else 0):
                index = layer * CHUNK_AREA + column
                level = chunk.height[index]
                if not (low < level < high or (deck and level < FAR and level == deck[column])):
                    continue
                if shape.kind != OBSTACLE_SHAPE:
                    chunk.cost[index] = max(chunk.cost[index], shape.cost)
                elif level > low:
                    chunk.clearance[index] = COVERED
