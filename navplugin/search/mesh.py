"""Builds a mesh in slices, reusing whatever an earlier mesh has that still holds."""

from typing import Final

from navplugin.grid.placing import snapped
from navplugin.grid.surfaces import CHUNK_AREA, Window, centre_of, chunk_at
from navplugin.grid.view import GridView
from navplugin.native.dialect import (
    NULL,
    Byte,
    Readable,
    Ref,
    allocate,
    fabs,
    free,
    has_memory,
    items_of,
    kernel,
    nogil,
    ref,
)
from navplugin.native.geometry import FAR, Point, clamp, round_down, span
from navplugin.native.memory import BYTES_PER_CHECK, CHUNKS_PER_CHECK
from navplugin.native.paged_list import PagedList
from navplugin.native.sizes import CHUNK
from navplugin.search.components import component_of, components_from, connects, find_components
from navplugin.search.graph import Address, Joins, Mesh, Piece, region_at, region_height
from navplugin.search.lineage import Lineage, Waiters
from navplugin.search.links import find_links
from navplugin.search.portals import find_portals, nearest_region
from navplugin.search.regions import Patch, find_regions
from navplugin.search.stale import (
    STALE_FLOOR,
    STALE_JOINS,
    STALE_REGIONS,
    Staleness,
    mark_chunk,
    mark_edits,
    mark_link_ends,
    overlaid_columns,
)
from navplugin.search.vertices import find_vertices

UNLIMITED: Final[Readable[int]] = 1073741824  # as a budget
CHUNK_WORK: Final = 100  # building a chunk's regions takes about as long as this much of a search's work
JOINS_WORK: Final = 25  # and its portals and vertices
OTHER_DECK: Final = 4.0  # in looking for the nearest place to a target, a difference in height counts this many times


class OwnedPatch:
    """Owns a patch, which several meshes may share."""

    data: Patch


class OwnedJoins:
    """Owns a chunk's portals and vertices, which several meshes may share."""

    data: Joins


class RegionMesh:
    """Owns a mesh, which any thread may use once `advance` has finished it.

    Its regions, portals and vertices then never change. Visibility caches, components and landmarks' distances are
    worked out when they are first needed, under the lineage's lock.
    """

    data: Mesh
    view: Readable[GridView]
    finished: Readable[bool]
    lineage: Readable[Lineage]
    patches: PagedList
    joins: PagedList
    stale: Staleness
    is_numbered: bool  # its components are known, and can be read without the lock
    cursor: int  # counts through the stale regions, the links, and the stale joins

    def __init__(self, view: GridView, radius: float, source: "RegionMesh | Lineage") -> None:
        """Start a mesh: from a finished one of the same layout and radius, with no discs, or as the first of a line."""
        known: RegionMesh = source if isinstance(source, RegionMesh) else self
        mesh, count = ref(self.data), view.data.grid.count
        self.view, self.data.is_original = view, known is self
        self.lineage = source if isinstance(source, Lineage) else known.lineage
        self.lineage.serials += 1
        mesh.view, mesh.radius, mesh.serial = ref(view.data), radius, self.lineage.serials
        mesh.pieces, self.stale.flags = allocate(Piece, count), allocate(Byte, count)
        if self.data.is_original:
            self.patches, self.joins = PagedList(count, []), PagedList(count, [])
            for number in range(count):
                mark_chunk(ref(self.stale), number, STALE_REGIONS)
                mark_chunk(ref(self.stale), number, STALE_JOINS)
        else:
            self.patches, self.joins = PagedList(count, known.patches.pages), PagedList(count, known.joins.pages)
            self.take_over(ref(known.data), view.links != known.view.links)
        mesh.rebuilt = self.stale.regions
        self.replace_stale()

    @kernel
    def take_over(self, earlier: Ref[Mesh], has_other_links: bool) -> None:
        """Begin with another mesh's pieces, and mark those that do not hold."""
        mesh, stale = ref(self.data), ref(self.stale)
        mesh.vertex_count, mesh.thicket_count = earlier.vertex_count, earlier.thicket_count
        mesh.source_within = earlier.within
        for number in range(earlier.view.grid.count):
            if number < mesh.view.grid.count:
                mesh.pieces[number] = earlier.pieces[number]
            else:
                mesh.vertex_count -= earlier.pieces[number].joins.vertices.size
                mesh.thicket_count -= earlier.pieces[number].patch.has_thicket
        mark_edits(stale, mesh, earlier)
        mark_link_ends(stale, mesh, mesh.view, has_other_links or stale.has_lost_floor)
        if has_other_links:
            mark_link_ends(stale, mesh, earlier.view, True)

    def replace_stale(self) -> None:
        """Put blank patches and joins in place of those that are to be built."""
        for index in range(self.stale.regions.size):
            number, patch = self.stale.regions.items[index], OwnedPatch()
            chunk = self.data.view.grid.chunks[number]
            patch.data.left, patch.data.bottom = chunk.across * CHUNK, chunk.up * CHUNK
            self.keep_flags(number, ref(patch.data))
            if self.data.pieces[number].patch:
                self.data.thicket_count -= self.data.pieces[number].patch.has_thicket
            self.data.pieces[number].patch = ref(patch.data)
            self.patches.put(number, patch)
        for index in range(self.stale.joins.size):
            number, joins = self.stale.joins.items[index], OwnedJoins()
            joins.data.serial = self.data.serial
            if self.data.pieces[number].joins:
                self.data.vertex_count -= self.data.pieces[number].joins.vertices.size
            self.data.pieces[number].joins = ref(joins.data)
            self.joins.put(number, joins)

    @kernel
    def keep_flags(self, number: int, patch: Ref[Patch]) -> None:
        """Give a new patch the flags that still hold from the one that it replaces. This builds no chunk."""
        grid, known = self.data.view.grid, self.data.pieces[number].patch
        patch.unknown = Window(0, 0, CHUNK - 1, CHUNK - 1)
        if known and not self.stale.flags[number] & STALE_FLOOR:
            count = chunk_at(grid, number).layers * CHUNK_AREA
            flags, known_flags = allocate(Byte, count), known.flags
            patch.flags = flags
            patch.unknown = overlaid_columns(ref(self.stale), ref(grid.lattice), patch.left, patch.bottom)
            for index in range(count):
                flags[index] = known_flags[index]

    def size(self) -> float:
        """Return the radius that it is for."""
        return self.data.radius

    def advance(self, budget: int) -> int:
        """Build on, and return what is left of the budget. If some is and it is not finished, memory is short."""
        with self.lineage.lock.slices:
            with nogil:
                budget = self.build_on(budget, ref(self.lineage.lock.waiters))
            self.publish()
        return budget

    def finish(self) -> bool:
        """Build all that is left, and say whether there was the memory for that."""
        if not self.finished:
            with self.lineage.lock:
                with nogil:
                    self.build_on(UNLIMITED, NULL)
                self.publish()
        return self.finished

    @kernel
    def build_on(self, budget: int, waiters: Ref[Waiters]) -> int:
        """Do what `advance` does, under the lock. If given those who wait for that, give way to them."""
        mesh, regions, joins = ref(self.data), self.stale.regions, self.stale.joins
        while budget > 0 and not self.is_built():
            if self.cursor % CHUNKS_PER_CHECK == CHUNKS_PER_CHECK - 1 and not has_memory(BYTES_PER_CHECK):
                break
            if self.cursor < regions.size:
                number = regions.items[self.cursor]
                find_regions(mesh.view, mesh.pieces[number].patch, chunk_at(mesh.view.grid, number), mesh.radius)
                mesh.thicket_count += mesh.pieces[number].patch.has_thicket
                budget -= CHUNK_WORK
            elif self.cursor == regions.size:
                find_links(mesh)
            else:
                number = joins.items[self.cursor - regions.size - 1]
                find_portals(mesh, number)
                find_vertices(mesh, number)
                mesh.vertex_count += mesh.pieces[number].joins.vertices.size
                budget -= JOINS_WORK
            self.cursor += 1
            budget = 0 if waiters and waiters.count > 0 else budget
        if self.is_built() and mesh.is_original:  # after an edit, that waits until it is needed
            find_components(mesh)
        return budget

    @kernel
    def is_built(self) -> bool:
        """Say whether there is nothing left to build."""
        return self.cursor > self.stale.regions.size + self.stale.joins.size

    def publish(self) -> None:
        """Let other threads know if it is built. The GIL sees to it that they find all of it."""
        self.finished, self.is_numbered = self.is_built(), self.is_numbered or self.data.is_original

    def number_components(self) -> None:
        """See that a finished mesh's components are known."""
        if not self.is_numbered:
            with self.lineage.lock, nogil:
                find_components(ref(self.data))
            self.is_numbered = True

    def component_at(self, point: tuple[float, float, float], radius: float) -> int:
        """Return a number shared by all points that can be walked between, or -1 if nobody fits near this."""
        mesh = ref(self.data)
        here = nearest_region(mesh, snapped(mesh.view, Point(*point), radius).point, radius).address
        self.number_components()
        return component_of(mesh, here) if here.chunk >= 0 else -1

    def nearest_reachable(
        self, start: tuple[float, float, float], goal: tuple[float, float, float], radius: float
    ) -> tuple[float, float, float] | None:
        """Return the goal if it can be reached from the start, or else the nearest point that can."""
        mesh, target = ref(self.data), Point(*goal)
        here = nearest_region(mesh, snapped(mesh.view, Point(*start), radius).point, radius).address
        if here.chunk < 0:
            return None
        place = snapped(mesh.view, target, radius)
        there = nearest_region(mesh, place.point, radius).address
        self.number_components()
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
        for chunk in items_of(mesh.chunks):
            for region in range(mesh.pieces[chunk].patch.regions.size):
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
