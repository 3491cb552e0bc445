"""Chooses a place in a room for each of a group: evenly spread, clear of each other, and out of the doorways."""

from collections.abc import Sequence
from typing import Final

from navplugin.native.dialect import (
    NULL,
    Array,
    List,
    Owned,
    Ref,
    allocate,
    append,
    blank,
    free,
    items_of,
    kernel,
    nogil,
    ref,
    refs_of,
    struct,
)
from navplugin.native.geometry import FAR, Point, Segment, Vec, norm
from navplugin.queries.flood_nodes import locate
from navplugin.queries.room_spots import (
    NO_ISLAND,
    RoomSpots,
    find_islands,
    lay_spots,
    mark_doorway,
    spot_at,
    spot_distance,
    spots_near,
)
from navplugin.queries.sharing import Numbered, mean_of, put_first, share_out
from navplugin.search.components import component_of
from navplugin.search.graph import Mesh
from navplugin.search.mesh import RegionMesh

PLACE_SPACING: Final = 1.1  # places are this many times as far apart as their agents' discs need
CLEAR_RADII: Final = 4.0  # of the largest agent: how much floor is kept clear round a doorway


@struct
class Band:
    """Those of a group who have one mesh."""

    mesh: Ref[Mesh]
    radius: float  # of the largest
    islands: Owned[Array[int]]  # by spot: the mesh's component there
    starts: List[Point]


@struct
class Party:
    """Those of a band who could swap places, since they make for one island of the room's floor."""

    radius: float
    islands: Array[int]
    island: int
    starts: List[Numbered]
    places: List[Numbered]


@kernel
def is_spot_free(party: Ref[Party], room: Array[float], spot: int) -> bool:
    """Say whether one of a party can have a spot."""
    return party.islands[spot] == party.island and room[spot] >= party.radius


@kernel
def nearest_free(spots: Ref[RoomSpots], party: Ref[Party], room: Array[float], wish: Vec, shuns_doorways: bool) -> int:
    """Return the nearest spot that is free, or -1. It is seldom far, so look close by first."""
    best, least, reach = -1, FAR, spots.spacing / 2
    while least > reach and reach < (spots.columns + spots.rows) * spots.spacing:
        reach *= 2
        window = spots_near(spots, wish, reach)
        for row in range(window.bottom, window.top + 1):
            for spot in range(row * spots.columns + window.left, row * spots.columns + window.right + 1):
                is_open = is_spot_free(party, room, spot) and not (shuns_doorways and spots.in_doorway[spot])
                if is_open and spot_distance(spots, spot, wish) < least:
                    best, least = spot, spot_distance(spots, spot, wish)
    return best


@kernel
def take_spot(spots: Ref[RoomSpots], party: Ref[Party], room: Array[float], taken: int) -> None:
    """Make a spot one of a party's places. Nobody who comes later is larger."""
    at = spot_at(spots, taken)
    append(Numbered, ref(party.places), Numbered(at, taken))
    window = spots_near(spots, at, 2 * PLACE_SPACING * party.radius)
    for row in range(window.bottom, window.top + 1):
        for spot in range(row * spots.columns + window.left, row * spots.columns + window.right + 1):
            room[spot] = min(room[spot], spot_distance(spots, spot, at) / PLACE_SPACING - party.radius)


@kernel
def nearest_of(points: Ref[List[Numbered]], to: Vec) -> Vec:
    """Return the nearest of one or more points."""
    best, least = to, FAR
    for point in refs_of(points):
        at = point.at
        if norm(at.x - to.x, at.y - to.y) < least:
            best, least = at, norm(at.x - to.x, at.y - to.y)
    return best


@kernel
def assign_places(party: Ref[Party], middle: Vec, goals: Array[Vec]) -> None:
    """Share a party's places out among those who are nearest the room's middle, and send the rest to that."""
    starts, count = party.starts.items, party.places.size
    ranked = allocate(Numbered, party.starts.size)
    for index in range(party.starts.size):
        goals[starts[index].number] = middle
        ranked[index] = Numbered(Vec(norm(starts[index].at.x - middle.x, starts[index].at.y - middle.y), 0.0), index)
    put_first(ranked, party.starts.size, count, True)
    for index in range(count):
        ranked[index] = starts[ranked[index].number]
    if count > 0:
        share_out(party.places.items, count, ranked, count, goals)
    free(ranked)


class Spreading:
    """One group's places. Any thread may work them out."""

    spots: RoomSpots
    doors: List[Segment]
    meshes: list[RegionMesh]
    bands: List[Band]
    parties: List[Party]
    count: int
    goals: Owned[Array[Vec]]

    def __init__(
        self,
        sides: Sequence[tuple[float, float, float, float]],
        z: float,
        spacing: float,
        doors: Sequence[tuple[float, float, float, float]],
    ) -> None:
        for ax, ay, bx, by in sides:
            append(Segment, ref(self.spots.sides), Segment(ax, ay, bx, by))
        for ax, ay, bx, by in doors:
            append(Segment, ref(self.doors), Segment(ax, ay, bx, by))
        self.spots.z, self.spots.spacing, self.meshes = z, spacing, []
        lay_spots(ref(self.spots))

    def add(self, mesh: RegionMesh, radius: float, starts: Sequence[tuple[float, float, float]]) -> None:
        """Add agents that have one mesh, and are no larger than any added before."""
        band = blank(Band)
        mesh.number_components()
        self.meshes.append(mesh)
        band.mesh, band.radius, band.islands = ref(mesh.data), radius, allocate(int, self.spots.count)
        for x, y, z in starts:
            append(Point, ref(band.starts), Point(x, y, z))
        append(Band, ref(self.bands), band)

    def choose(self) -> list[tuple[float, float]]:
        """Return the agents' places, in the order in which they were added; or none, if the room has no floor."""
        with nogil:
            for band in refs_of(self.bands):
                self.form_parties(band)
            self.mark_doorways()
            self.goals = allocate(Vec, self.count)
            has_floor = self.spread()
        return [(self.goals[index].x, self.goals[index].y) for index in range(self.count if has_floor else 0)]

    @kernel
    def form_parties(self, band: Ref[Band]) -> None:
        """Sort a band by island. One that is shut out waits for a way into the room's largest."""
        sizes, largest = allocate(int, band.mesh.component_count + 1), NO_ISLAND
        party_of = allocate(int, band.mesh.component_count + 1)  # 1 + its index
        find_islands(ref(self.spots), band.mesh, band.radius, band.islands)
        for spot in range(self.spots.count):
            sizes[band.islands[spot]] += band.islands[spot] != NO_ISLAND
            largest = band.islands[spot] if sizes[band.islands[spot]] > sizes[largest] else largest
        for start in items_of(band.starts):
            home = locate(band.mesh, start, band.radius).address
            island = component_of(band.mesh, home) if home.chunk >= 0 else NO_ISLAND
            island = island if sizes[island] else largest
            if not party_of[island]:
                party = blank(Party)
                party.radius, party.islands, party.island = band.radius, band.islands, island if island else -1
                append(Party, ref(self.parties), party)
                party_of[island] = self.parties.size
            starts = ref(self.parties.items[party_of[island] - 1].starts)
            append(Numbered, starts, Numbered(Vec(start.x, start.y), self.count))
            self.count += 1
        free(sizes)
        free(party_of)

    @kernel
    def mark_doorways(self) -> None:
        """Mark the spots that are near a door, or a gap in the room's wall."""
        reach, smallest = CLEAR_RADII * self.bands.items[0].radius, ref(self.bands.items[self.bands.size - 1])
        for side in items_of(self.spots.sides):
            mark_doorway(ref(self.spots), side, reach, smallest.mesh.view, smallest.radius)
        for door in items_of(self.doors):
            mark_doorway(ref(self.spots), door, reach, NULL, smallest.radius)

    @kernel
    def list_floor(self, floor: Ref[List[Numbered]], shuns_doorways: bool) -> None:
        """List the spots that any party can get to."""
        floor.size = 0
        for spot in range(self.spots.count):
            for index in range(0 if shuns_doorways and self.spots.in_doorway[spot] else self.parties.size):
                if self.parties.items[index].islands[spot] == self.parties.items[index].island:
                    append(Numbered, floor, Numbered(spot_at(ref(self.spots), spot), spot))
                    break

    @kernel
    def spread(self) -> bool:
        """Fill in the goals, and say whether there is any floor. Those that it cannot hold get its middle."""
        floor, starts = blank(List[Numbered]), blank(List[Numbered])
        self.list_floor(ref(floor), False)
        if floor.size == 0:
            return False
        middle = nearest_of(ref(floor), mean_of(floor.items, floor.size))
        self.list_floor(ref(floor), True)
        if floor.size == 0:
            self.list_floor(ref(floor), False)
        for party in refs_of(self.parties):
            for start in items_of(party.starts):
                append(Numbered, ref(starts), start)
        share_out(floor.items, floor.size, starts.items, starts.size, self.goals)
        placed = self.take_places(self.goals)
        if placed < self.count and self.take_places(NULL) <= placed:
            self.take_places(self.goals)
        for party in refs_of(self.parties):
            assign_places(party, middle, self.goals)
        free(floor.items)
        free(starts.items)
        return True

    @kernel
    def take_places(self, wishes: Array[Vec]) -> int:
        """Give the parties spots near their wishes, or with none packed row by row; and return how many."""
        spots, placed = ref(self.spots), 0
        room = allocate(float, spots.count)  # by spot: the largest radius that is clear of the places so far
        for spot in range(spots.count):
            room[spot] = FAR
        for index in range(self.parties.size):
            party, shuns_doorways, spot = ref(self.parties.items[index]), True, 0
            party.places.size = 0
            for start in refs_of(party.starts):
                if wishes:
                    wish = wishes[start.number]
                    spot = nearest_free(spots, party, room, wish, True) if shuns_doorways else -1
                    shuns_doorways = spot >= 0
                    spot = spot if shuns_doorways else nearest_free(spots, party, room, wish, False)
                while not wishes and spot >= 0 and not is_spot_free(party, room, spot):
                    spot = spot + 1 if spot + 1 < spots.count else -1
                if spot < 0:
                    break
                take_spot(spots, party, room, spot)
            placed += party.places.size
        free(room)
        return placed
