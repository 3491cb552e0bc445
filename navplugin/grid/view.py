"""Immutable snapshots of the grid, and the doors and bodies laid over them."""

from collections.abc import Sequence
from typing import Final

from navplugin.grid.building import LazyChunk, OwnedChunk, cells_of
from navplugin.grid.columns import FORBIDDEN
from navplugin.grid.districts import District, chunks_in_district, district_key, slot_in_district
from navplugin.grid.surfaces import CHUNK_AREA, STRUCTURE, Grid, Lattice, Wall, centre_of, chunk_number
from navplugin.grid.traits import both_traits, no_traits
from navplugin.native.dialect import (
    Array,
    Byte,
    Readable,
    Ref,
    allocate,
    contents,
    direct,
    free,
    kernel,
    ref,
    sizeof,
    struct,
    to_int,
)
from navplugin.native.geometry import FAR, Point, Segment
from navplugin.native.sizes import CHUNK

OVER_FORBIDDEN: Final = 1  # a view's leniency, if it has any
OVER_ALL_BARRED: Final = 2  # what is too low as well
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
    """One way along a link that the viewer may use. Python packs these as 17 doubles."""

    start: Point
    end: Point
    duration: float
    number: float  # the link's; negated for the way from its end to its start
    widest: float  # the greatest radius that it takes
    way_in: Segment  # a lift's gates
    way_out: Segment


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
    keyless: Ref["View"]  # the same with no door that it can open, which is what stops a step
    ignores_obstacles: bool  # for walking out of one, or out of any floor that is barred
    leniency: int
    clears: float  # it passes over obstacles up to this high, as sight and sound do


@kernel
def wall_stops(view: Ref[View], wall: Ref[Wall], z: float) -> bool:
    """Say whether a wall stops this viewer's feet at height z."""
    if not wall.low < z < wall.high:
        return False
    if wall.kind >= 0:
        return view.door_states[to_int(wall.kind)] == DOOR_BARRED
    if wall.kind == STRUCTURE:
        return True
    is_ignored = view.ignores_obstacles or wall.kind < FORBIDDEN + view.leniency
    return not (is_ignored or (view.clears > 0 and z + view.clears >= wall.top))


@struct
class ChunkPlace:
    """A chunk's coordinates."""

    across: int
    up: int


@kernel
def span_chunks(grid: Ref[Grid], places: Array[ChunkPlace]) -> None:
    """Give a grid the extent of its chunks."""
    grid.left, grid.bottom, grid.width, grid.depth = 0, 0, 0, 0
    if grid.count:
        low, high = places[0], places[0]
        for number in range(grid.count):
            low = ChunkPlace(min(low.across, places[number].across), min(low.up, places[number].up))
            high = ChunkPlace(max(high.across, places[number].across), max(high.up, places[number].up))
        grid.left, grid.bottom = low.across, low.up
        grid.width, grid.depth = high.across + 1 - low.across, high.up + 1 - low.up


class Snapshot:
    """Owns a table of chunks. It never changes, so any thread may read it.

    One is made from another without looking at the chunks that stay, and shares what it can with that. Those keep
    their numbers, so that meshes can share them too. So a number depends on past edits, and must decide nothing.
    """

    data: Grid
    districts: dict[int, District]  # the owners, by `district_key`
    places: bytes  # by number
    table: bytes

    def __init__(self, cell: float, origin: float, headroom: float) -> None:
        """Make one with no chunks."""
        self.data.lattice = Lattice(cell, 1 / cell, origin, headroom)
        self.districts, self.places, self.table = {}, b"", b""
        self.sum_up()

    def __dealloc__(self) -> None:
        free(self.data.chunks)

    @property
    def chunks(self) -> list[OwnedChunk]:
        """The chunks, by their coordinates."""
        places = contents(ChunkPlace, self.places)
        in_order = sorted([(places[number].across, places[number].up) for number in range(self.data.count)])
        return [self.owner_at(across, up) for across, up in in_order]

    def chunk_count(self) -> int:
        """Return how many chunks it has."""
        return self.data.count

    @direct
    def owner_at(self, across: int, up: int) -> OwnedChunk:
        """Return the chunk with some coordinates, or None."""
        chunk: OwnedChunk = chunks_in_district(self.districts, district_key(across, up))[slot_in_district(across, up)]
        return chunk

    def replacing(self, chunks: Sequence[OwnedChunk], dropped: Sequence[OwnedChunk] = ()) -> "Snapshot":
        """Return a snapshot with some chunks, in place of any at the same coordinates, and without some others."""
        chunk: OwnedChunk
        made: Snapshot = Snapshot.__new__(Snapshot)
        made.data, made.places, made.table, made.districts = self.data, self.places, self.table, self.districts.copy()
        made.data.chunks = allocate(Ref[LazyChunk], self.data.count + len(chunks))
        made.own_chunks(chunks, dropped)
        made.sum_up()
        known, fresh, added = self.data.chunks, made.data.chunks, []
        for number in range(self.data.count):
            fresh[number] = known[number]
        for chunk in chunks:
            number = chunk_number(ref(self.data), chunk.across, chunk.up)
            if number < 0:
                added.append((chunk.across, chunk.up))
            else:
                fresh[number] = ref(chunk.data)
        if added or dropped:
            vacant = [chunk_number(ref(self.data), chunk.across, chunk.up) for chunk in dropped]
            made.fill_numbers(sorted(added), sorted(vacant, reverse=True))
        return made

    @direct
    def own_chunks(self, chunks: Sequence[OwnedChunk], dropped: Sequence[OwnedChunk]) -> None:
        """Give a new snapshot districts of its own, where some chunks come and others go."""
        chunk: OwnedChunk
        district: District
        fresh: dict[int, District] = {}
        for index, chunk in enumerate((*dropped, *chunks)):
            key = district_key(chunk.across, chunk.up)
            if key not in fresh:
                district = fresh[key] = District()
                district.chunks = chunks_in_district(self.districts, key)[:]
            district = fresh[key]
            district.chunks[slot_in_district(chunk.across, chunk.up)] = None if index < len(dropped) else chunk
        self.districts.update(fresh)
        for key, district in fresh.items():
            if not district.sum_up():
                del self.districts[key]

    @direct
    def sum_up(self) -> None:
        """Work out what holds for a new snapshot as a whole."""
        district: District
        traits = no_traits()
        for district in self.districts.values():
            traits = both_traits(traits, district.traits)
        self.data.sloped, self.data.has_costs = traits.may_slope, traits.has_costs
        self.data.level = traits.heights.low if traits.heights.low == traits.heights.high else FAR

    def fill_numbers(self, added: list[tuple[int, int]], vacant: list[int]) -> None:
        """Number a new snapshot's added chunks, and move its last to any numbers still vacant, highest first."""
        chunk: OwnedChunk
        number: int
        grid, former = ref(self.data), self.places
        self.places = bytes((grid.count + len(added)) * sizeof(ChunkPlace))
        known, places = contents(ChunkPlace, former), contents(ChunkPlace, self.places)
        for number in range(grid.count):
            places[number] = known[number]
        for across, up in added:
            chunk, number = self.owner_at(across, up), vacant.pop() if vacant else grid.count
            grid.chunks[number], places[number] = ref(chunk.data), ChunkPlace(across, up)
            grid.count = max(grid.count, number + 1)
        for number in vacant:
            grid.count -= 1
            grid.chunks[number], places[number] = grid.chunks[grid.count], places[grid.count]
        span_chunks(grid, places)
        self.table = bytes(grid.width * grid.depth * sizeof(int))
        grid.table = contents(int, self.table)
        for number in range(grid.count):
            grid.table[(places[number].up - grid.bottom) * grid.width + places[number].across - grid.left] = number + 1

    def surfaces_in(self, owner: OwnedChunk) -> bytes:
        """Return the x, y, z and clearance of each of a chunk's surfaces, as doubles."""
        chunk, cells = ref(owner.data), cells_of(ref(owner.data))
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
        for chunk in self.chunks:
            rows: bytes = self.surfaces_in(chunk)
            values = contents(float, rows)
            for index in range(0, len(rows) // sizeof(float), 4):
                found.append((values[index], values[index + 1], values[index + 2], values[index + 3]))
        return found


class GridView:
    """Owns a view: a numbered snapshot, the state of each door, the usable links, and any discs to plan round."""

    data: View
    keyless: View
    keyless_states: bytes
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
        view.keyless = view
        if view.has_openable:
            self.keyless_states = door_states.replace(bytes([DOOR_OPENABLE]), bytes([DOOR_BARRED]))
            view.keyless = ref(self.keyless)
            self.keyless = self.data
            self.keyless.door_states, self.keyless.has_openable = contents(Byte, self.keyless_states), False

    def __dealloc__(self) -> None:
        free(self.data.discs)

    def avoiding(self, discs: Sequence[tuple[float, float, float, float]]) -> "GridView":
        """Return this view with discs (x, y, z, radius) standing in it."""
        return GridView(self.snapshot, self.number, self.doors, self.door_states, self.links, discs)
