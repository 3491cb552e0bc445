"""Follows one deck across an outline, up and down its slopes."""

from typing import Final

from navplugin.grid.raster import BuiltChunk, ChunkRaster
from navplugin.grid.surfaces import CHUNK_AREA, chunk_number, surface_at
from navplugin.grid.view import Snapshot
from navplugin.native.dialect import Byte, List, append, contents, fabs, free, kernel, ref, resize, sizeof, struct
from navplugin.native.geometry import FAR, Vec
from navplugin.native.sizes import CHUNK, CHUNK_BITS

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

    def __init__(self, snapshot: Snapshot, outline: bytes, margin: float) -> None:
        """Take the columns of a snapshot that are in an outline, or within a margin of it."""
        chunk: BuiltChunk
        raster: ChunkRaster
        self.snapshot, lattice = snapshot, ref(snapshot.data.lattice)
        resize(Byte, ref(self.states), snapshot.data.count * CHUNK_AREA)
        resize(float, ref(self.levels), self.states.size)
        for number in range(snapshot.data.count):
            chunk = snapshot.paged_chunks.get(number)
            raster = ChunkRaster(chunk.across, chunk.up, lattice.cell, lattice.origin, lattice.headroom)
            raster.mark_within(contents(Vec, outline), len(outline) // sizeof(Vec), margin)
            for index in range(CHUNK_AREA):
                self.states.items[number * CHUNK_AREA + index] = UNDRAPED if raster.inside[index] else OUT_OF_DRAPE

    def __dealloc__(self) -> None:
        free(self.states.items)
        free(self.levels.items)
        free(self.found.items)
        free(self.gaps.items)

    def start_at(self, z: float, within: float) -> bool:
        """Take the surfaces that are about a height, and say whether there are any."""
        chunk: BuiltChunk
        for number in range(self.snapshot.data.count):
            chunk = self.snapshot.paged_chunks.get(number)
            for index in range(CHUNK_AREA):
                if self.states.items[number * CHUNK_AREA + index] == UNDRAPED:
                    step = DrapeStep(chunk.across * CHUNK + index % CHUNK, chunk.up * CHUNK + index // CHUNK, z, within)
                    self.take(number * CHUNK_AREA + index, step)
        return self.found.size > 0

    def nearest_to(self, z: float) -> float:
        """Return the height that is nearest another, of all surfaces in the outline; or FAR."""
        nearest: float = FAR
        for number in range(self.snapshot.data.count):
            chunk = self.snapshot.data.chunks[number]
            for index in range(chunk.layers * CHUNK_AREA):
                is_nearer = fabs(chunk.height[index] - z) < fabs(nearest - z)
                if is_nearer and self.states.items[number * CHUNK_AREA + index % CHUNK_AREA] != OUT_OF_DRAPE:
                    nearest = chunk.height[index]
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

    def levels_in(self, number: int, low: float, high: float) -> bytes:
        """Return the deck's height in each column of a chunk, as doubles: FAR where that is not between two others."""
        rows: bytes = bytes(CHUNK_AREA * sizeof(float))
        levels = contents(float, rows)
        for index in range(CHUNK_AREA):
            level = self.levels.items[number * CHUNK_AREA + index]
            is_taken = self.states.items[number * CHUNK_AREA + index] == DRAPED
            levels[index] = level if is_taken and low < level < high else FAR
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
