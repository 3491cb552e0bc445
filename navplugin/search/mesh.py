"""Builds a mesh in slices, reusing whatever an earlier mesh has that still holds."""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.grid.raster import BuiltChunk, box_of
from navplugin.grid.surfaces import CLEARANCE_CELLS, Grid, centre_of, chunk_number, window_in_grid
from navplugin.grid.view import GridView
from navplugin.native.dialect import Array, Byte, Readable, Ref, allocate, fabs, free, kernel, nogil, ref
from navplugin.native.geometry import FAR, Box, Point, box_around, clamp, round_down, span
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.hops import components_from, connects, find_hops
from navplugin.search.portals import (
    Address,
    Mesh,
    Portals,
    component_of,
    find_components,
    find_portals,
    moor,
    region_at,
    region_height,
)
from navplugin.search.regions import Patch, find_regions

CHUNK_WORK: Final = 100  # building a chunk's regions takes about as long as expanding this many portals
OTHER_DECK: Final = 4.0  # in looking for the nearest place to a target, a difference in height counts this many times


class OwnedPatch:
    """Owns a patch, which several meshes may share."""

    data: Patch

    def __dealloc__(self) -> None:
        free(self.data.flags)
        free(self.data.region_of)
        free(self.data.regions.items)


class OwnedPortals:
    """Owns a chunk's portals, which several meshes may share."""

    data: Portals

    def __dealloc__(self) -> None:
        free(self.data.every.items)
        free(self.data.first)


@kernel
def mark_chunks(grid: Ref[Grid], box: Box, marks: Array[Byte]) -> None:
    """Mark the chunks that a box touches."""
    window = window_in_grid(grid, box, CHUNK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            if chunk_number(grid, across, up) >= 0:
                marks[chunk_number(grid, across, up)] = 1


@kernel
def chunk_box(grid: Ref[Grid], across: int, up: int, margin: float) -> Box:
    """Return the box round a chunk's column centres, widened by a margin."""
    lattice = ref(grid.lattice)
    first = Point(centre_of(lattice, across * CHUNK), centre_of(lattice, up * CHUNK), 0.0)
    return box_around(
        first, Point(first.x + (CHUNK - 1) * lattice.cell, first.y + (CHUNK - 1) * lattice.cell, 0.0), margin
    )


class RegionMesh:
    """Owns a mesh. Once `advance` has finished it, it never changes, and any thread may read it."""

    data: Mesh
    view: Readable[GridView]
    finished: Readable[bool]
    patches: list[OwnedPatch]
    portals: list[OwnedPortals]
    cursor: int  # counts through the chunks twice: for regions, then for portals

    def __init__(self, view: GridView, radius: float, earlier: "RegionMesh | None" = None) -> None:
        """Start a mesh. `earlier` is a finished one of the same layout and radius, with no discs."""
        chunk: BuiltChunk
        patch: OwnedPatch
        portals: OwnedPortals
        known: RegionMesh
        grid = view.data.grid
        self.view, self.patches, self.portals = view, [], []
        self.data.view, self.data.radius = ref(view.data), radius
        self.data.patches = allocate(Ref[Patch], grid.count)
        self.data.portals = allocate(Ref[Portals], grid.count)
        stale, beside_stale = allocate(Byte, grid.count), allocate(Byte, grid.count)
        if earlier is not None:
            known = earlier
            self.mark_stale(known, stale, beside_stale)
        for number in range(grid.count):
            chunk = view.snapshot.chunks[number]
            old = chunk_number(known.data.view.grid, chunk.across, chunk.up) if earlier is not None else -1
            if old < 0 or stale[number]:
                patch = OwnedPatch()
                patch.data.left, patch.data.bottom = chunk.across * CHUNK, chunk.up * CHUNK
            else:
                patch = known.patches[old]
            portals = OwnedPortals() if old < 0 or beside_stale[number] else known.portals[old]
            self.patches.append(patch)
            self.portals.append(portals)
            self.data.patches[number] = ref(patch.data)
            self.data.portals[number] = ref(portals.data)
        free(stale)
        free(beside_stale)

    def __dealloc__(self) -> None:
        free(self.data.patches)
        free(self.data.portals)
        free(self.data.first_region)
        free(self.data.component)
        free(self.data.hops.items)
        free(self.data.last_hop)

    def size(self) -> float:
        """Return the radius that it is for."""
        return self.data.radius

    def advance(self, budget: int) -> int:
        """Build on, and return what is left of the budget."""
        mesh = ref(self.data)
        count = mesh.view.grid.count
        with nogil:
            while budget > 0 and self.cursor < 2 * count:
                number = self.cursor % count
                if self.cursor < count and not mesh.patches[number].flags:
                    find_regions(mesh.view, mesh.patches[number], mesh.view.grid.chunks[number], mesh.radius)
                    budget -= CHUNK_WORK
                elif self.cursor >= count and not mesh.portals[number].first:
                    find_portals(mesh, number)
                    budget -= CHUNK_WORK // 4
                self.cursor += 1
            if self.cursor == 2 * count and not self.finished:
                find_components(mesh)
                find_hops(mesh)
                self.finished = True
        return budget

    def component_at(self, point: tuple[float, float, float], radius: float) -> int:
        """Return a number shared by all points that can be walked between, or -1 if nobody fits near this."""
        mesh = ref(self.data)
        here = moor(mesh, snapped(mesh.view, Point(point[0], point[1], point[2]), radius).point, radius).address
        return component_of(mesh, here) if here.chunk >= 0 else -1

    def nearest_reachable(
        self, start: tuple[float, float, float], goal: tuple[float, float, float], radius: float
    ) -> tuple[float, float, float] | None:
        """Return the goal if it can be reached from the start, or else the nearest point that can."""
        mesh, target = ref(self.data), Point(goal[0], goal[1], goal[2])
        here = moor(mesh, snapped(mesh.view, Point(start[0], start[1], start[2]), radius).point, radius).address
        if here.chunk < 0:
            return None
        place = snapped(mesh.view, target, radius)
        there = moor(mesh, place.point, radius).address
        if not place.found or not connects(mesh, here, there):
            with nogil:
                place.point = self.nearest_from(here, target)
        return place.point.x, place.point.y, place.point.z

    @kernel
    def nearest_from(self, start: Address, target: Point) -> Point:
        """Return the column centre that is nearest a target, of those that can be reached from a region."""
        mesh = ref(self.data)
        reached = components_from(mesh, start)
        lattice, best, least = ref(mesh.view.grid.lattice), target, FAR
        across, up = (target.x - lattice.origin) * lattice.per_cell, (target.y - lattice.origin) * lattice.per_cell
        for chunk in range(mesh.view.grid.count):
            for region in range(mesh.patches[chunk].regions.size):
                address = Address(chunk, region)
                if reached[component_of(mesh, address)]:
                    columns = region_at(mesh, address).columns
                    i = round_down(clamp(across + 0.5, columns.left, columns.right))
                    j = round_down(clamp(up + 0.5, columns.bottom, columns.top))
                    p = Point(centre_of(lattice, i), centre_of(lattice, j), region_height(mesh, address, i, j))
                    distance = span(p, target) + OTHER_DECK * fabs(p.z - target.z)
                    if distance < least:
                        best, least = p, distance
        free(reached)
        return best

    @kernel
    def mark_stale(self, known: "RegionMesh", stale: Array[Byte], beside_stale: Array[Byte]) -> None:
        """Mark the chunks whose regions, and those whose portals, differ from another mesh's."""
        view, before = self.data.view, known.data.view
        grid, reach = view.grid, self.data.radius + 2 * view.grid.lattice.cell
        self.mark_edited(grid, before.grid, stale, beside_stale)
        self.mark_edited(before.grid, grid, stale, beside_stale)
        for door in range(view.door_count):
            if door >= before.door_count or view.door_states[door] != before.door_states[door]:
                self.mark(box_of(ref(view.doors[door].line), reach), stale, beside_stale)
        for index in range(view.disc_count):
            disc = view.discs[index]
            self.mark(box_around(disc.centre, disc.centre, disc.radius + reach), stale, beside_stale)

    @kernel
    def mark_edited(self, grid: Ref[Grid], other: Ref[Grid], stale: Array[Byte], beside_stale: Array[Byte]) -> None:
        """Mark round each chunk of one grid that the other does not share."""
        # An edit rebuilds the chunks within the clearance's reach, which is far enough for all but large agents.
        margin = max(0.0, self.data.radius + (2 - CLEARANCE_CELLS) * grid.lattice.cell)
        for up in range(grid.bottom, grid.bottom + grid.depth):
            for across in range(grid.left, grid.left + grid.width):
                number, twin = chunk_number(grid, across, up), chunk_number(other, across, up)
                if number >= 0 and (twin < 0 or grid.chunks[number] != other.chunks[twin]):
                    self.mark(chunk_box(grid, across, up, margin), stale, beside_stale)

    @kernel
    def mark(self, box: Box, stale: Array[Byte], beside_stale: Array[Byte]) -> None:
        """Mark the chunks in a box, and separately those and their neighbours."""
        grid = self.data.view.grid
        side = CHUNK * grid.lattice.cell
        mark_chunks(grid, box, stale)
        mark_chunks(grid, Box(box.left - side, box.bottom - side, box.right + side, box.top + side), beside_stale)
