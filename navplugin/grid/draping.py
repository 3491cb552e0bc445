"""Lays areas and obstacles on uneven floor, where one height does not say which surfaces they are on."""

from typing import Any, Final

from navplugin.grid.building import LazyChunk, OwnedChunk, structure_round
from navplugin.grid.columns import CHUNK_AREA
from navplugin.grid.floors import Structure, count_of_kind
from navplugin.grid.obstacles import RIM_CELLS, is_on_slope
from navplugin.grid.raster import mark_inside, raster_for
from navplugin.grid.shapes import AREA_SHAPE, BAKED_SHAPE, MARGIN_CELLS, DeckChunk, OwnedShape
from navplugin.grid.surfaces import chunk_at, chunk_number, surface_at
from navplugin.grid.view import Snapshot
from navplugin.native.dialect import (
    Byte,
    List,
    Ref,
    append,
    contents,
    fabs,
    kernel,
    ref,
    release,
    resize,
    sizeof,
    struct,
)
from navplugin.native.geometry import FAR
from navplugin.native.sizes import CHUNK, CHUNK_BITS

BANK_SLOPE: Final = 2.0  # baked ground that is no floor, being too steep, is taken to rise or fall by up to this

OUT_OF_DRAPE: Final = 0  # a column's state
UNDRAPED: Final = 1
BRIDGED: Final = 2  # the deck has been looked for beyond it
DRAPED: Final = 3


@struct
class DrapeStep:
    """A column from which to go on."""

    column: int
    row: int
    z: float  # of the deck, where it was last found
    within: float  # how far from that it may be in the next column


class Drape:
    """At most one surface in each column of an outline. Call `start_at`, and then `spread`.

    It spreads breadth first, so a stair that leads over floor which it has already does not take it to another deck.
    """

    snapshot: Snapshot
    states: List[Byte]  # by chunk, and by column within that
    levels: List[float]
    found: List[DrapeStep]
    gaps: List[DrapeStep]  # columns without the deck, such as those of a wall. These wait until `found` has run out

    def __init__(self, snapshot: Snapshot, shape: OwnedShape, margin: float) -> None:
        """Take the columns of a snapshot that are in a shape, or within a margin of it."""
        self.snapshot, grid = snapshot, ref(snapshot.data)
        resize(Byte, ref(self.states), grid.count * CHUNK_AREA)
        resize(float, ref(self.levels), self.states.size)
        for number in range(grid.count):
            raster = raster_for(ref(grid.lattice), grid.chunks[number].across, grid.chunks[number].up)
            mark_inside(ref(raster), ref(shape.data), margin)
            for index in range(CHUNK_AREA):
                self.states.items[number * CHUNK_AREA + index] = UNDRAPED if raster.inside[index] else OUT_OF_DRAPE

    def start_at(self, z: float, within: float) -> bool:
        """Take the surfaces that are about a height, and say whether there are any."""
        for number in range(self.snapshot.data.count):
            chunk: Ref[LazyChunk] = self.snapshot.data.chunks[number]
            for index in range(CHUNK_AREA):
                if self.states.items[number * CHUNK_AREA + index] == UNDRAPED:
                    step = DrapeStep(chunk.across * CHUNK + index % CHUNK, chunk.up * CHUNK + index // CHUNK, z, within)
                    self.take(number * CHUNK_AREA + index, step)
        return self.found.size > 0

    def nearest_to(self, z: float) -> float:
        """Return the height that is nearest another, of all surfaces in the outline; or FAR."""
        nearest: float = FAR
        for number in range(self.snapshot.data.count):
            cells = chunk_at(ref(self.snapshot.data), number)
            for index in range(cells.layers * CHUNK_AREA):
                is_nearer = fabs(cells.height[index] - z) < fabs(nearest - z)
                if is_nearer and self.states.items[number * CHUNK_AREA + index % CHUNK_AREA] != OUT_OF_DRAPE:
                    nearest = cells.height[index]
        return nearest

    def spread(self, bank_rise: float) -> None:
        """Take all that the deck leads to. It may rise or fall by `bank_rise` in each column that has no floor."""
        found_done: int = 0
        gaps_done: int = 0
        while found_done < self.found.size or gaps_done < self.gaps.size:
            if found_done < self.found.size:
                step = self.found.items[found_done]
                found_done += 1
            else:
                step = self.gaps.items[gaps_done]
                gaps_done += 1
            self.enter(DrapeStep(step.column + 1, step.row, step.z, step.within), bank_rise)
            self.enter(DrapeStep(step.column - 1, step.row, step.z, step.within), bank_rise)
            self.enter(DrapeStep(step.column, step.row + 1, step.z, step.within), bank_rise)
            self.enter(DrapeStep(step.column, step.row - 1, step.z, step.within), bank_rise)

    def deck_between(self, low: float, high: float) -> bytes:
        """Return the deck as packed `DeckChunk`s, as far as it is between two heights."""
        grid = ref(self.snapshot.data)
        rows: bytes = bytes(grid.count * sizeof(DeckChunk))
        for number in range(grid.count):
            entry = ref(contents(DeckChunk, rows)[number])
            entry.across, entry.up = grid.chunks[number].across, grid.chunks[number].up
            for index in range(CHUNK_AREA):
                level = self.levels.items[number * CHUNK_AREA + index]
                is_taken = self.states.items[number * CHUNK_AREA + index] == DRAPED
                entry.levels[index] = level if is_taken and low < level < high else FAR
        return rows

    @kernel
    def take(self, slot: int, step: DrapeStep) -> bool:
        """Take a column's surface, if it has one near enough."""
        grid = ref(self.snapshot.data)
        surface = surface_at(grid, step.column, step.row, step.z, step.within)
        if not surface.chunk:
            return False
        step.z, step.within = surface.chunk.height[surface.index], grid.lattice.headroom / 2
        self.states.items[slot], self.levels.items[slot] = DRAPED, step.z
        append(DrapeStep, ref(self.found), step)
        return True

    @kernel
    def enter(self, step: DrapeStep, bank_rise: float) -> None:
        """Look for the deck in a column, or else remember to look beyond it."""
        grid = ref(self.snapshot.data)
        number = chunk_number(grid, step.column >> CHUNK_BITS, step.row >> CHUNK_BITS)
        slot = number * CHUNK_AREA + (step.row & (CHUNK - 1)) * CHUNK + (step.column & (CHUNK - 1))
        if number < 0 or self.states.items[slot] == OUT_OF_DRAPE or self.states.items[slot] == DRAPED:
            return
        if not self.take(slot, step) and self.states.items[slot] == UNDRAPED:
            if surface_at(grid, step.column, step.row, step.z, FAR / 2).chunk:
                step.within = grid.lattice.headroom / 2
            else:
                step.within += bank_rise
            self.states.items[slot] = BRIDGED
            append(DrapeStep, ref(self.gaps), step)


def deck_of(shape: OwnedShape, grounds: list[Any]) -> bytes:
    """Return the deck of an area or a tall obstacle on the grounds that it touches; or nothing, where they are level.

    An area that was given no z, and finds no floor about 0, is on the baked floor nearest that.
    """
    ground: OwnedChunk
    is_baked, is_sloped, is_area, z = False, False, shape.data.kind == AREA_SHAPE, shape.data.z
    for ground in grounds:
        if ground.data.traits.is_uneven:
            structure = structure_round(ref(ground.data), MARGIN_CELLS)
            is_baked = is_baked or count_of_kind(ref(structure), BAKED_SHAPE) > 0
            is_sloped = is_sloped or is_on_slope(ref(structure), ref(shape.data))
            release(Structure, ref(structure))
    if not (is_sloped or (is_area and is_baked)):
        return b""
    ground = grounds[0]
    lattice, solid = ground.data.lattice, shape.data.solid
    snapshot = Snapshot(lattice.cell, lattice.origin, lattice.headroom).replacing(grounds)
    drape = Drape(snapshot, shape, 0.0 if is_area else RIM_CELLS * lattice.cell)
    if not drape.start_at(z, lattice.headroom / 2):
        if not is_area:
            drape.start_at(z, z - solid.low)
        elif z == 0 and is_baked and drape.nearest_to(0) < FAR:
            drape.start_at(drape.nearest_to(0), lattice.headroom / 2)
    drape.spread(BANK_SLOPE * lattice.cell if is_baked else 0.0)
    return drape.deck_between(-FAR, FAR) if is_area else drape.deck_between(solid.low, solid.highest)
