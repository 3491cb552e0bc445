"""Builds a chunk's walls, and its cells, when each are first read.

An edit only notes which shapes each chunk is to be made of. Both depend on nothing else, so nobody can tell when they
were built, or on which thread. The frame pays for the walls along its agents' routes and the cells under their feet,
and the worker's searches for the rest.

A chunk of floors and doors is a *ground*. One with obstacles or areas is laid over a ground, whose heights it shares.
"""

from typing import Any

from navplugin.grid.ceilings import add_ceiling_walls
from navplugin.grid.clearance import filed_walls, take_clearance
from navplugin.grid.columns import CHUNK_AREA, Chunk, FiledWalls, Lattice, Wall, Window, chunk_centres
from navplugin.grid.floors import Structure, heights_within, structure_of
from navplugin.grid.limits import Build, Limits, add_limit_walls, paint_limits
from navplugin.grid.obstacles import add_obstacle_walls
from navplugin.grid.painting import paint_fitting, paint_floors, settle_surfaces
from navplugin.grid.raster import Raster, raster_for
from navplugin.grid.seams import add_seams
from navplugin.grid.shapes import (
    AREA_SHAPE,
    BAKED_SHAPE,
    DOOR_SHAPE,
    MARGIN_CELLS,
    OBSTACLE_SHAPE,
    OwnedShape,
    Shape,
    ceiling_of,
    side_of_shape,
)
from navplugin.grid.solids import add_solid_walls
from navplugin.grid.stamps import BEING_STORED, BUILT, UNBUILT, OwnedStamp, Stamp, stamps_alike
from navplugin.grid.traits import Traits, both_traits, no_traits
from navplugin.grid.walls import add_floor_walls, wall_on
from navplugin.layout.baked_tables import Heights
from navplugin.native.dialect import (
    NULL,
    Array,
    Owned,
    Readable,
    Ref,
    Single,
    advance_stage,
    allocate,
    append,
    contents,
    direct,
    fabs,
    free,
    items_of,
    kernel,
    ref,
    release,
    sizeof,
    stage_of,
    store,
    struct,
    value_of,
)
from navplugin.native.geometry import FAR, widened
from navplugin.native.sizes import CHUNK, STEP_HEADROOMS


@struct
class ChunkDraft:
    """What a chunk's walls and cells are both made from."""

    structure: Structure  # with its walls, but for its ground's
    limits: Limits  # if it is limited


@struct
class LazyChunk:
    """What a chunk is made of, what can be told of it from that, and in time its walls and its cells."""

    wall_stage: int
    walls: FiledWalls
    draft: Array[ChunkDraft]  # kept from building the walls, for the cells
    is_draft_taken: int  # the thread that advances this has it
    stage: int
    cells: Chunk
    lattice: Lattice
    across: int
    up: int
    ground: Ref["LazyChunk"]  # NULL if it is one
    shapes: Owned[Array[Ref[Shape]]]
    shape_count: int
    stamps: Owned[Array[Ref[Stamp]]]  # of a ground, by shape; most are NULL
    traits: Traits
    has_sampled_walls: bool  # it may have some that are found column by column, where headroom runs out
    is_limited: bool  # some of its floor may be barred
    build: Build  # to this


@kernel
def structure_round(ground: Ref[LazyChunk], margin: float) -> Structure:
    """Return a ground's structure up to some cells from its columns, for the caller to free."""
    box = widened(chunk_centres(ref(ground.lattice), ground.across, ground.up), margin * ground.lattice.cell)
    return structure_of(ground.lattice, box, ground.shapes, ground.shape_count)


@kernel
def add_structure_walls(structure: Ref[Structure]) -> None:
    """Add a structure's seams, and then the walls of all its floors."""
    add_seams(structure)
    add_floor_walls(structure)
    add_ceiling_walls(structure)
    add_solid_walls(structure)


@kernel
def draft_ground(ground: Ref[LazyChunk], structure: Ref[Structure]) -> None:
    """Work out the walls of a ground."""
    store(structure, structure_round(ground, MARGIN_CELLS))
    add_structure_walls(structure)
    for door in items_of(structure.doors):
        append(Wall, ref(structure.walls), wall_on(side_of_shape(door, 0), door.z, ground.lattice.headroom, door.door))


@kernel
def draft_fitted(lazy: Ref[LazyChunk], draft: Ref[ChunkDraft]) -> None:
    """Work out the walls that a chunk adds to its ground: round the floor that is barred, and round obstacles."""
    if lazy.traits.is_uneven:
        draft.structure = structure_round(lazy.ground, MARGIN_CELLS)
    if lazy.is_limited:
        draft.limits = Limits(lazy.build, structure_round(lazy.ground, MARGIN_CELLS), lazy.shapes, lazy.shape_count)
        add_limit_walls(ref(draft.limits), lazy.traits.is_uneven)
        for wall in items_of(draft.limits.structure.walls):
            append(Wall, ref(draft.structure.walls), wall)
    for index in range(lazy.shape_count):
        if lazy.shapes[index].kind == OBSTACLE_SHAPE:
            add_obstacle_walls(ref(draft.structure), lazy.shapes[index])


@kernel
def drafted_chunk(lazy: Ref[LazyChunk]) -> Array[ChunkDraft]:
    """Return a new draft of a chunk, for the caller to free."""
    draft = allocate(ChunkDraft, 1)
    if lazy.ground:
        draft_fitted(lazy, ref(draft[0]))
    else:
        draft_ground(lazy, ref(draft[0].structure))
    return draft


@kernel
def free_chunk_draft(draft: Array[ChunkDraft]) -> None:
    """Free a draft."""
    release(ChunkDraft, ref(draft[0]))
    free(draft)


@kernel
def build_walls(lazy: Ref[LazyChunk]) -> None:
    """Build a chunk's walls. Two threads that want them at once both do, so that neither waits for the other."""
    draft = drafted_chunk(lazy)
    known: Ref[FiledWalls] = NULL
    if lazy.ground:
        known = walls_of_chunk(lazy.ground)
    filed = filed_walls(ref(lazy.lattice), lazy.across, lazy.up, ref(draft[0].structure.walls), known)
    if advance_stage(ref(lazy.wall_stage), UNBUILT):
        lazy.walls, lazy.draft = filed, draft
        advance_stage(ref(lazy.wall_stage), BEING_STORED)
    else:
        free(filed.items)
        free_chunk_draft(draft)
        while stage_of(ref(lazy.wall_stage)) != BUILT:
            pass


@kernel
def walls_of_chunk(lazy: Ref[LazyChunk]) -> Ref[FiledWalls]:
    """Return a chunk's walls, which cost a fraction of what its cells do."""
    if stage_of(ref(lazy.wall_stage)) != BUILT:
        build_walls(lazy)
    return ref(lazy.walls)


@kernel
def paint_ground(raster: Ref[Raster], ground: Ref[LazyChunk], structure: Ref[Structure]) -> None:
    """Give a ground its surfaces."""
    paint_floors(raster, structure, ground.stamps)
    settle_surfaces(raster)
    raster.chunk.is_square = raster.chunk.lowest == raster.chunk.highest
    raster.chunk.near_doors = Window(CHUNK, CHUNK, -1, -1)


@kernel
def paint_fitted(raster: Ref[Raster], lazy: Ref[LazyChunk], limits: Ref[Limits]) -> None:
    """Give a chunk its ground's surfaces, and cover those that are barred or under obstacles."""
    ground = cells_of(lazy.ground)
    raster.chunk, clearance = value_of(ground), allocate(Single, ground.layers * CHUNK_AREA)
    for index in range(ground.layers * CHUNK_AREA):
        clearance[index] = ground.clearance[index]
    raster.chunk.clearance = clearance
    if lazy.is_limited:
        paint_limits(raster, limits)
    for index in range(lazy.shape_count):
        paint_fitting(raster, lazy.shapes[index])


@kernel
def painted_cells(lazy: Ref[LazyChunk]) -> Chunk:
    """Return new cells for a chunk."""
    raster = raster_for(ref(lazy.lattice), lazy.across, lazy.up)
    walls_of_chunk(lazy)
    draft = lazy.draft if advance_stage(ref(lazy.is_draft_taken), 0) else drafted_chunk(lazy)
    if lazy.ground:
        paint_fitted(ref(raster), lazy, ref(draft[0].limits))
    else:
        paint_ground(ref(raster), lazy, ref(draft[0].structure))
    take_clearance(ref(raster), ref(draft[0].structure.walls))
    free_chunk_draft(draft)
    return raster.chunk


@kernel
def free_cells(cells: Ref[Chunk], is_ground: bool) -> None:
    """Free what a chunk's cells own."""
    if is_ground:
        free(cells.height)
    free(cells.clearance)
    free(cells.cost)


@kernel
def build_cells(lazy: Ref[LazyChunk]) -> None:
    """Build a chunk's cells, in the same way as its walls."""
    cells = painted_cells(lazy)
    if advance_stage(ref(lazy.stage), UNBUILT):
        lazy.cells = cells
        advance_stage(ref(lazy.stage), BEING_STORED)
    else:
        free_cells(ref(cells), not lazy.ground)
        while stage_of(ref(lazy.stage)) != BUILT:
            pass


@kernel
def cells_of(lazy: Ref[LazyChunk]) -> Ref[Chunk]:
    """Return a chunk's cells."""
    if stage_of(ref(lazy.stage)) != BUILT:
        build_cells(lazy)
    return ref(lazy.cells)


@kernel
def may_lose_headroom(ground: Ref[LazyChunk], heights: Array[Heights]) -> bool:
    """Say whether `add_ceiling_walls` may find any walls in a ground, given the heights of its shapes."""
    headroom, has_two_floors = ground.lattice.headroom, ground.shape_count > 1 and ground.shapes[1].kind < DOOR_SHAPE
    is_deep: bool = has_two_floors and ground.traits.heights.high - ground.traits.heights.low > headroom / 2
    for index in range(ground.shape_count):
        shape, is_uneven = ground.shapes[index], heights[index].low < heights[index].high
        if shape.kind == BAKED_SHAPE and (shape.baked.headroom < headroom or (is_deep and is_uneven)):
            return True
    return False


@kernel
def sum_up_ground(ground: Ref[LazyChunk]) -> None:
    """Work out what can be told of a ground without building it. Its doors come after its floors."""
    box, headroom = chunk_centres(ref(ground.lattice), ground.across, ground.up), ground.lattice.headroom
    found, has_baked, traits = allocate(Heights, ground.shape_count), False, no_traits()
    for index in range(ground.shape_count):
        shape = ground.shapes[index]
        own = heights_within(shape, widened(box, ground.lattice.cell), Heights(-FAR, FAR), True)
        if shape.kind == DOOR_SHAPE:  # in a baked floor, its threshold is at its own height
            is_level = traits.heights.low - STEP_HEADROOMS * headroom <= shape.z
            is_level = is_level and shape.z <= traits.heights.high + STEP_HEADROOMS * headroom
            own = Heights(shape.z, shape.z) if has_baked and is_level else Heights(FAR, -FAR)
        found[index], has_baked = own, has_baked or shape.kind == BAKED_SHAPE
        traits = both_traits(
            traits, Traits(own, ceiling_of(shape), own.low < own.high, shape.is_ramp or has_baked, False, False)
        )
        for other in range(0 if traits.may_slope else index):
            traits.may_slope = traits.may_slope or 0 < fabs(found[other].low - own.low) < headroom
    ground.traits = traits
    ground.has_sampled_walls = has_baked and may_lose_headroom(ground, found)
    free(found)


class OwnedChunk:
    """Owns a chunk. It never changes, so any thread may read it."""

    data: LazyChunk
    across: Readable[int]
    up: Readable[int]
    shapes: list[Any]
    stamps: dict[int, OwnedStamp]  # by the number of a shape
    ground: "OwnedChunk"  # None if it is one

    def __dealloc__(self) -> None:
        free_cells(ref(self.data.cells), not self.data.ground)
        if self.data.draft and not self.data.is_draft_taken:
            free_chunk_draft(self.data.draft)

    def is_built(self) -> bool:
        """Say whether anything has read its cells."""
        return stage_of(ref(self.data.stage)) == BUILT

    @direct
    def make_ground(self, shapes: list[Any]) -> None:
        """Make it, once it has its place, the ground of some floors and then doors."""
        self.take_shapes(shapes)
        self.stamps, self.data.stamps = {}, allocate(Ref[Stamp], len(shapes))
        sum_up_ground(ref(self.data))

    @direct
    def take_shapes(self, shapes: list[Any]) -> None:
        """Say what it is made of."""
        shape: OwnedShape
        self.shapes, self.across, self.up = shapes, self.data.across, self.data.up
        self.data.shapes, self.data.shape_count = allocate(Ref[Shape], len(shapes)), 0
        for shape in shapes:
            self.data.shapes[self.data.shape_count] = ref(shape.data)
            self.data.shape_count += 1

    @direct
    def take_stamps(self, former: "OwnedChunk") -> None:
        """Give a ground a stamp for each baked floor that the one before it had too."""
        stamp: OwnedStamp
        for index in range(self.data.shape_count):
            for known in range(former.data.shape_count if self.data.shapes[index].kind == BAKED_SHAPE else 0):
                if stamps_alike(self.data.shapes[index], former.data.shapes[known]):
                    stamp = self.stamps[index] = former.stamps.get(known, OwnedStamp())
                    self.data.stamps[index] = ref(stamp.data)

    @direct
    def bare(self) -> "OwnedChunk":
        """Return its ground, or itself if it is one."""
        return self.ground if self.data.ground else self

    @direct
    def fitted(self, shapes: list[Any]) -> "OwnedChunk":
        """Return a chunk with some obstacles and areas on its ground, or that itself if there are none."""
        return self.overlaid(shapes) if shapes else self.bare()

    @direct
    def overlaid(self, shapes: list[Any]) -> "OwnedChunk":
        """Return a new chunk with some obstacles and areas on its ground."""
        ground: OwnedChunk = self.bare()
        made: OwnedChunk = OwnedChunk()
        own, under = ref(made.data), ref(ground.data)
        made.ground, own.ground, own.lattice, own.across, own.up = ground, under, under.lattice, under.across, under.up
        own.traits, own.has_sampled_walls = under.traits, under.has_sampled_walls
        made.take_shapes(shapes)
        for index in range(own.shape_count):
            shape = own.shapes[index]
            own.traits.has_costs |= shape.kind == AREA_SHAPE
            own.traits.has_overhangs |= shape.kind == OBSTACLE_SHAPE and shape.z > own.traits.heights.low
        return made

    def floor_walls(self) -> bytes:
        """Return the walls that its floors have up to the columns of the chunks round it, packed."""
        ground: OwnedChunk = self.bare()
        structure = structure_round(ref(ground.data), 1.0)
        add_structure_walls(ref(structure))
        rows: bytes = bytes(structure.walls.size * sizeof(Wall))
        for index in range(structure.walls.size):
            contents(Wall, rows)[index] = structure.walls.items[index]
        release(Structure, ref(structure))
        return rows
