"""Builds a chunk's cells when they are first read.

An edit only notes which shapes each chunk is to be made of. Its cells depend on nothing else, so nobody can tell when
they were built, or on which thread: the frame pays for those under its agents, and the worker's searches for the rest.

A chunk of floors and doors is a *ground*. One with obstacles or areas is laid over a ground, whose heights it shares.
"""

from typing import Any

from navplugin.grid.ceilings import add_ceiling_walls
from navplugin.grid.clearance import take_walls
from navplugin.grid.columns import CHUNK_AREA, Chunk, Lattice, Wall, Window, chunk_centres
from navplugin.grid.floors import Structure, free_structure, heights_within, structure_of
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
    side_of_shape,
)
from navplugin.grid.stamps import BEING_STORED, BUILT, UNBUILT, OwnedStamp, Stamp, stamps_alike
from navplugin.grid.walls import add_floor_walls, wall_on
from navplugin.layout.baked_tables import Heights, both_heights
from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Readable,
    Ref,
    Single,
    advance_stage,
    allocate,
    append,
    blank,
    contents,
    fabs,
    free,
    kernel,
    ref,
    sizeof,
    stage_of,
    struct,
    value_of,
)
from navplugin.native.geometry import FAR, widened
from navplugin.native.sizes import CHUNK, STEP_HEADROOMS


@struct
class LazyChunk:
    """What a chunk is made of, what can be told of it from that, and in time its cells."""

    stage: int
    cells: Chunk
    lattice: Lattice
    across: int
    up: int
    ground: Ref["LazyChunk"]  # NULL if it is one
    shapes: Array[Ref[Shape]]
    shape_count: int
    stamps: Array[Ref[Stamp]]  # of a ground, by shape; most are NULL
    heights: Heights  # these hold all its surfaces
    may_slope: bool
    has_costs: bool
    is_uneven: bool  # it has a ramp or baked floor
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


@kernel
def ground_cells(ground: Ref[LazyChunk]) -> Chunk:
    """Build a ground."""
    raster, structure = raster_for(ref(ground.lattice), ground.across, ground.up), structure_round(ground, MARGIN_CELLS)
    add_structure_walls(ref(structure))
    for index in range(structure.doors.size):
        door = structure.doors.items[index]
        append(Wall, ref(structure.walls), wall_on(side_of_shape(door, 0), door.z, ground.lattice.headroom, door.door))
    paint_floors(ref(raster), ref(structure), ground.stamps)
    settle_surfaces(ref(raster))
    raster.chunk.is_square = raster.chunk.lowest == raster.chunk.highest
    raster.chunk.near_doors = Window(CHUNK, CHUNK, -1, -1)
    take_walls(ref(raster), ref(structure.walls), NULL)
    free_structure(ref(structure))
    return raster.chunk


@kernel
def take_limits(lazy: Ref[LazyChunk], raster: Ref[Raster], walls: Ref[List[Wall]]) -> None:
    """Cover the floor of a chunk that is barred to its build, and list the walls round that."""
    limits = Limits(lazy.build, structure_round(lazy.ground, MARGIN_CELLS), lazy.shapes, lazy.shape_count)
    add_limit_walls(ref(limits), lazy.is_uneven)
    paint_limits(raster, ref(limits))
    for index in range(limits.structure.walls.size):
        append(Wall, walls, limits.structure.walls.items[index])
    free_structure(ref(limits.structure))


@kernel
def fitted_cells(lazy: Ref[LazyChunk]) -> Chunk:
    """Build a chunk that is laid over a ground."""
    raster, ground = raster_for(ref(lazy.lattice), lazy.across, lazy.up), cells_of(lazy.ground)
    structure = structure_round(lazy.ground, MARGIN_CELLS) if lazy.is_uneven else blank(Structure)
    raster.chunk, clearance = value_of(ground), allocate(Single, ground.layers * CHUNK_AREA)
    for index in range(ground.layers * CHUNK_AREA):
        clearance[index] = ground.clearance[index]
    raster.chunk.clearance = clearance
    if lazy.is_limited:
        take_limits(lazy, ref(raster), ref(structure.walls))
    for index in range(lazy.shape_count):
        paint_fitting(ref(raster), lazy.shapes[index])
        if lazy.shapes[index].kind == OBSTACLE_SHAPE:
            add_obstacle_walls(ref(structure), lazy.shapes[index])
    take_walls(ref(raster), ref(structure.walls), ground)
    free_structure(ref(structure))
    return raster.chunk


@kernel
def free_cells(cells: Ref[Chunk], is_ground: bool) -> None:
    """Free what a chunk's cells own."""
    if is_ground:
        free(cells.height)
    free(cells.clearance)
    free(cells.cost)
    free(cells.walls)


@kernel
def build_cells(lazy: Ref[LazyChunk]) -> None:
    """Build a chunk's cells. Two threads that want them at once both do, so that neither waits for the other."""
    cells = fitted_cells(lazy) if lazy.ground else ground_cells(lazy)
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
def sum_up_ground(ground: Ref[LazyChunk]) -> None:
    """Work out what can be told of a ground without building it. Its doors come after its floors."""
    box, headroom = chunk_centres(ref(ground.lattice), ground.across, ground.up), ground.lattice.headroom
    found, has_baked = allocate(Heights, ground.shape_count), False
    ground.heights = Heights(FAR, -FAR)
    for index in range(ground.shape_count):
        shape = ground.shapes[index]
        own = heights_within(shape, widened(box, ground.lattice.cell), Heights(-FAR, FAR), True)
        if shape.kind == DOOR_SHAPE:  # in a baked floor, its threshold is at its own height
            is_level = ground.heights.low - STEP_HEADROOMS * headroom <= shape.z
            is_level = is_level and shape.z <= ground.heights.high + STEP_HEADROOMS * headroom
            own = Heights(shape.z, shape.z) if has_baked and is_level else Heights(FAR, -FAR)
        found[index], has_baked = own, has_baked or shape.kind == BAKED_SHAPE
        ground.heights, ground.is_uneven = both_heights(ground.heights, own), ground.is_uneven or shape.is_ramp
        ground.may_slope = ground.may_slope or own.low < own.high
        for other in range(0 if ground.may_slope else index):
            ground.may_slope = ground.may_slope or 0 < fabs(found[other].low - own.low) < headroom
    ground.is_uneven = ground.is_uneven or has_baked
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
        free(self.data.shapes)
        free(self.data.stamps)

    def is_built(self) -> bool:
        """Say whether anything has read its cells."""
        return stage_of(ref(self.data.stage)) == BUILT

    def make_ground(self, shapes: list[Any]) -> None:
        """Make it, once it has its place, the ground of some floors and then doors."""
        self.take_shapes(shapes)
        self.stamps, self.data.stamps = {}, allocate(Ref[Stamp], len(shapes))
        sum_up_ground(ref(self.data))

    def take_shapes(self, shapes: list[Any]) -> None:
        """Say what it is made of."""
        shape: OwnedShape
        self.shapes, self.across, self.up = shapes, self.data.across, self.data.up
        self.data.shapes, self.data.shape_count = allocate(Ref[Shape], len(shapes)), 0
        for shape in shapes:
            self.data.shapes[self.data.shape_count] = ref(shape.data)
            self.data.shape_count += 1
            self.data.has_costs = self.data.has_costs or shape.data.kind == AREA_SHAPE

    def take_stamps(self, former: "OwnedChunk") -> None:
        """Give a ground a stamp for each baked floor that the one before it had too."""
        stamp: OwnedStamp
        for index in range(self.data.shape_count):
            for known in range(former.data.shape_count if self.data.shapes[index].kind == BAKED_SHAPE else 0):
                if stamps_alike(self.data.shapes[index], former.data.shapes[known]):
                    stamp = self.stamps[index] = former.stamps.get(known, OwnedStamp())
                    self.data.stamps[index] = ref(stamp.data)

    def bare(self) -> "OwnedChunk":
        """Return its ground, or itself if it is one."""
        return self.ground if self.data.ground else self

    def fitted(self, shapes: list[Any]) -> "OwnedChunk":
        """Return a chunk with some obstacles and areas on its ground, or that itself if there are none."""
        return self.overlaid(shapes) if shapes else self.bare()

    def overlaid(self, shapes: list[Any]) -> "OwnedChunk":
        """Return a new chunk with some obstacles and areas on its ground."""
        ground: OwnedChunk = self.bare()
        made: OwnedChunk = OwnedChunk()
        own, under = ref(made.data), ref(ground.data)
        made.ground, own.ground, own.lattice, own.across, own.up = ground, under, under.lattice, under.across, under.up
        own.heights, own.may_slope, own.is_uneven = under.heights, under.may_slope, under.is_uneven
        made.take_shapes(shapes)
        return made

    def floor_walls(self) -> bytes:
        """Return the walls that its floors have up to the columns of the chunks round it, packed."""
        ground: OwnedChunk = self.bare()
        structure = structure_round(ref(ground.data), 1.0)
        add_structure_walls(ref(structure))
        rows: bytes = bytes(structure.walls.size * sizeof(Wall))
        for index in range(structure.walls.size):
            contents(Wall, rows)[index] = structure.walls.items[index]
        free_structure(ref(structure))
        return rows
