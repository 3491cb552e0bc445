"""Immutable snapshots of the grid, and the doors and bodies laid over them."""

from collections.abc import Sequence
from typing import Final

from navplugin.grid.building import LazyChunk, OwnedChunk
from navplugin.grid.surfaces import CHUNK_AREA, STRUCTURE, Grid, Lattice, Wall, centre_of, chunk_at, chunk_number
from navplugin.native.dialect import (
    Array,
    Byte,
    Readable,
    Ref,
    allocate,
    contents,
    free,
    kernel,
    ref,
    sizeof,
    struct,
    to_int,
)
from navplugin.native.geometry import FAR, Point, Segment
from navplugin.native.paged_list import PagedList
from navplugin.native.sizes import CHUNK

DOOR_OPEN: Final = 0
DOOR_BARRED: Final = 1  # shut, and a wall to this viewer
DOOR_OPENABLE: Final = 2  # shut, but this viewer has a key


@struct
class Disc:
    """Someone to plan round."""

    centre: Point
    radius: float


@struct
class DoorLine:
    """Where a door is. Python packs these as six doubles."""

    line: Segment
    z: float
    open_time: float


@struct
class LinkLine:
    """One way along a link that the viewer may use. Python packs these as eight doubles."""

    start: Point
    end: Point
    duration: float
    number: float  # the link's; negated for the way from its end to its start


@struct
class View:
    """The grid as one kind of agent meets it."""

    grid: Ref[Grid]
    doors: Array[DoorLine]
    door_states: Array[Byte]
    door_count: int
    has_openable: bool
    links: Array[LinkLine]
    link_count: int
    discs: Array[Disc]
    disc_count: int
    ignores_obstacles: bool  # for walking out of one
    clears: float  # it passes over obstacles up to this high, as sight and sound do


@kernel
def wall_stops(view: Ref[View], wall: Ref[Wall], z: float) -> bool:
    """Say whether a wall stops this viewer's feet at height z."""
    if not wall.low < z < wall.high:
        return False
    if wall.kind >= 0:
        return view.door_states[to_int(wall.kind)] == DOOR_BARRED
    return wall.kind == STRUCTURE or not (view.ignores_obstacles or (view.clears > 0 and z + view.clears >= wall.top))


@kernel
def sum_up_chunks(grid: Ref[Grid]) -> None:
    """Work out what holds for a grid as a whole."""
    lowest, highest, grid.sloped, grid.has_costs = FAR, -FAR, False, False
    for number in range(grid.count):
        chunk = grid.chunks[number]
        grid.sloped, grid.has_costs = grid.sloped or chunk.may_slope, grid.has_costs or chunk.has_costs
        lowest, highest = min(lowest, chunk.heights.low), max(highest, chunk.heights.high)
    grid.level = lowest if lowest == highest else FAR


class Snapshot:
    """Owns a table of chunks. It never changes, so any thread may read it."""

    data: Grid
    paged_chunks: Readable[PagedList]  # by number
    table: bytes  # shared with those that are made by `replacing`

    def __init__(self, chunks: list[OwnedChunk], cell: float, origin: float, headroom: float) -> None:
        chunk: OwnedChunk
        grid = ref(self.data)
        self.paged_chunks = PagedList(chunks)
        grid.lattice, grid.count = Lattice(cell, 1 / cell, origin, headroom), len(chunks)
        right, top = -1, -1
        for number in range(grid.count):
            chunk = chunks[number]
            grid.left = min(grid.left, chunk.across) if number else chunk.across
            grid.bottom = min(grid.bottom, chunk.up) if number else chunk.up
            right = max(right, chunk.across) if number else chunk.across
            top = max(top, chunk.up) if number else chunk.up
        grid.width, grid.depth = right + 1 - grid.left, top + 1 - grid.bottom
        self.table = bytes(grid.width * grid.depth * sizeof(int))
        grid.table, grid.chunks = contents(int, self.table), allocate(Ref[LazyChunk], grid.count)
        for number in range(grid.count):
            chunk = chunks[number]
            grid.chunks[number] = ref(chunk.data)
            grid.table[(chunk.up - grid.bottom) * grid.width + chunk.across - grid.left] = number + 1
        sum_up_chunks(grid)

    def __dealloc__(self) -> None:
        free(self.data.chunks)

    @property
    def chunks(self) -> list[OwnedChunk]:
        """The chunks, by number."""
        return [chunk for page in self.paged_chunks.pages for chunk in page]

    def chunk_count(self) -> int:
        """Return how many chunks it has."""
        return self.data.count

    def replacing(self, chunks: list[OwnedChunk]) -> "Snapshot":
        """Return a snapshot with some chunks in place of those that this one has at the same coordinates."""
        chunk: OwnedChunk
        made: Snapshot = Snapshot.__new__(Snapshot)
        made.data, made.table, made.paged_chunks = self.data, self.table, self.paged_chunks.copy()
        known, fresh, is_alike = self.data.chunks, allocate(Ref[LazyChunk], self.data.count), True
        made.data.chunks = fresh
        for number in range(self.data.count):
            fresh[number] = known[number]
        for chunk in chunks:
            place = chunk_number(ref(self.data), chunk.across, chunk.up)
            if place < 0:
                raise KeyError((chunk.across, chunk.up))
            old, new = known[place], ref(chunk.data)
            is_alike = is_alike and old.heights.low == new.heights.low and old.heights.high == new.heights.high
            is_alike = is_alike and old.may_slope == new.may_slope and old.has_costs == new.has_costs
            fresh[place] = new
            made.paged_chunks.put(place, chunk)
        if not is_alike:
            sum_up_chunks(ref(made.data))
        return made

    def surfaces_in(self, number: int) -> bytes:
        """Return the x, y, z and clearance of each of a chunk's surfaces, as doubles."""
        chunk, cells = self.data.chunks[number], chunk_at(ref(self.data), number)
        rows: bytes = bytes(4 * cells.layers * CHUNK_AREA * sizeof(float))
        lattice, values = ref(self.data.lattice), contents(float, rows)
        count: int = 0
        for index in range(cells.layers * CHUNK_AREA):
            if cells.height[index] < FAR / 2:
                values[count] = centre_of(lattice, chunk.across * CHUNK + index % CHUNK)
                values[count + 1] = centre_of(lattice, chunk.up * CHUNK + index % CHUNK_AREA // CHUNK)
                values[count + 2], values[count + 3] = cells.height[index], cells.clearance[index]
                count += 4
        return rows[: count * sizeof(float)]

    def surfaces(self) -> list[tuple[float, float, float, float]]:
        """Return every surface's x, y, z and clearance."""
        found = []
        for number in range(self.data.count):
            rows: bytes = self.surfaces_in(number)
            values = contents(float, rows)
            for index in range(0, len(rows) // sizeof(float), 4):
                found.append((values[index], values[index + 1], values[index + 2], values[index + 3]))
        return found


class GridView:
    """Owns a view: a numbered snapshot, the state of each door, the usable links, and any discs to plan round."""

    data: View
    snapshot: Readable[Snapshot]
    number: Readable[int]
    doors: Readable[bytes]
    door_states: Readable[bytes]
    links: Readable[bytes]

    def __init__(
        self,
        snapshot: Snapshot,
        number: int,
        doors: bytes,
        door_states: bytes,
        links: bytes,
        discs: Sequence[tuple[float, float, float, float]] = (),
    ) -> None:
        self.snapshot, self.number, self.doors, self.door_states = snapshot, number, doors, door_states
        self.links = links
        view = ref(self.data)
        view.links, view.link_count = contents(LinkLine, links), len(links) // sizeof(LinkLine)
        view.grid = ref(snapshot.data)
        view.doors, view.door_states = contents(DoorLine, doors), contents(Byte, door_states)
        view.door_count, view.has_openable = len(door_states), DOOR_OPENABLE in door_states
        view.discs = allocate(Disc, len(discs))
        for x, y, z, radius in discs:
            view.discs[view.disc_count] = Disc(Point(x, y, z), radius)
            view.disc_count += 1

    def __dealloc__(self) -> None:
        free(self.data.discs)

    def avoiding(self, discs: Sequence[tuple[float, float, float, float]]) -> "GridView":
        """Return this view with discs (x, y, z, radius) standing in it."""
        return GridView(self.snapshot, self.number, self.doors, self.door_states, self.links, discs)
