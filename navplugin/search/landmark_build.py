"""Measures the distances from landmarks, in slices, once searches have done enough without them for that to pay.

Each landmark is the vertex furthest from those before it, in the component that has the most vertices.

A level that has never been edited is measured as it is. Any other is measured with every door open and every obstacle
gone, so that only new floor can outdate the distances. A base may have no borders: those are only crossed here and
there, which makes distances a little too long.

A mesh's beam index is made in the same slices.
"""

from typing import Final

from navplugin.grid.view import GridView
from navplugin.native.dialect import (
    NULL,
    Array,
    Owned,
    Ref,
    Short,
    Single,
    allocate,
    blank,
    direct,
    free,
    kernel,
    nogil,
    ref,
    release,
    to_int,
)
from navplugin.native.geometry import Vec
from navplugin.search.astar import advance_search
from navplugin.search.beam_index import index_beams
from navplugin.search.components import component_of, find_components
from navplugin.search.graph import LANDMARKS, Mesh, RegionPoint, Vertex, in_columns, point_in, vertex_at
from navplugin.search.landmarks import MAX_STEPS, Landmarks
from navplugin.search.lineage import STINT, Lineage, MeshLock
from navplugin.search.mesh import RegionMesh
from navplugin.search.nodes import Endpoint, Search, begin_search, enter_frontier

# A level that is not large is measured early, and so it is again after the first edit that opens something. Any
# other time, searches must first have cost what the measuring will, since the next edit may undo it.
PROMPT_VERTICES: Final = 8192  # the most that count as not large
PROMPT_BUILDS: Final = 2
PROMPT_SHARE: Final = 0.125  # the work that searches do first, for each vertex
LATE_SHARE: Final = 32.0
LEAST_EFFORT: Final = 0.5  # and for each chunk
PROMPT_LOOKS: Final = 1 / 512  # likewise for a beam index: the wide looks that come first, for each vertex
LATE_LOOKS: Final = 2.0
SETUP_VERTICES: Final = 8  # making a base ready for this many is one unit of a budget
FEW_VERTICES: Final = 2 * LANDMARKS  # fewer are searched as quickly without


@kernel
def in_largest_component(mesh: Ref[Mesh]) -> Ref[Vertex]:
    """Return a vertex of the component that has the most, or NULL if none has any."""
    find_components(mesh)
    counts, most = allocate(int, mesh.component_count + 1), 0
    found: Ref[Vertex] = NULL
    for chunk in range(mesh.view.grid.count):
        for index in range(mesh.pieces[chunk].joins.vertices.size):
            component = component_of(mesh, vertex_at(mesh, chunk, index).home)
            counts[component] += 1
            if counts[component] > most:
                most, found = counts[component], vertex_at(mesh, chunk, index)
    free(counts)
    return found


def opened_up(view: GridView) -> GridView:
    """Return a view with every door open, and with no obstacles, areas, discs or links."""
    bare = view.snapshot.replacing([chunk.bare() for chunk in view.snapshot.chunks if chunk.bare() is not chunk])
    return GridView(bare, view.number, view.doors, bytes(len(view.door_states)), b"")


class LandmarkBuild:
    """Owns the base mesh of some landmarks, and what measuring them takes."""

    base: RegionMesh
    lock: MeshLock
    landmarks: Landmarks
    searches: int  # that have been finished. The first only finds the scale, and the first landmark
    first: Owned[Array[int]]  # by chunk: how many vertices come before its own
    nearest: Owned[Array[Single]]  # by vertex: the distance to the nearest landmark
    search: Search

    def __init__(self, mesh: RegionMesh) -> None:
        """Begin on a twin of a mesh, or on that opened up."""
        view, self.lock = mesh.data.view, mesh.lineage.lock
        has_borders: bool = view.grid.has_costs or view.has_openable or mesh.data.thicket_count > 0
        is_as_it_is: bool = mesh.data.is_original and mesh.lineage.builds == 0 and not has_borders
        self.base = RegionMesh(mesh.view if is_as_it_is else opened_up(mesh.view), mesh.data.radius, mesh)
        self.base.lineage = Lineage(self.lock)  # or the two would keep each other alive
        self.landmarks.base = ref(self.base.data)

    @kernel
    def free_search(self) -> None:
        """Free the memory that measuring takes."""
        release(Search, ref(self.search))
        free(self.first)
        free(self.nearest)
        self.search, self.first, self.nearest = blank(Search), NULL, NULL

    @kernel
    def make_tables(self) -> None:
        """Give each chunk of the base room for its vertices' distances."""
        mesh = self.landmarks.base
        self.first, self.nearest = allocate(int, mesh.view.grid.count + 1), allocate(Single, mesh.vertex_count + 1)
        for chunk in range(mesh.view.grid.count):
            joins = mesh.pieces[chunk].joins
            self.first[chunk + 1] = self.first[chunk] + joins.vertices.size
            free(joins.steps)
            joins.steps, joins.steps_serial = allocate(Short, LANDMARKS * joins.vertices.size), mesh.serial

    @kernel
    def search_all_from(self, vertex: Ref[Vertex]) -> None:
        """Begin a search of everything from beside a vertex; or with none, finish."""
        mesh, search = self.landmarks.base, ref(self.search)
        if not vertex:
            self.landmarks.serial, self.landmarks.step = mesh.serial, max(self.landmarks.step, 1.0 / MAX_STEPS)
            self.free_search()
            return
        p = point_in(mesh, vertex.home, Vec(vertex.at.x + 0.5 * vertex.east, vertex.at.y + 0.5 * vertex.north))
        goal = Endpoint(p, RegionPoint(vertex.home, p), in_columns(ref(mesh.view.grid.lattice), p))
        begin_search(search, mesh, goal, 0.0)
        search.is_exhaustive = True
        enter_frontier(search, 0)

    @kernel
    def record_distances(self) -> Ref[Vertex]:
        """Store what a finished search has found, and return the next landmark; or NULL if there is none."""
        nodes, pieces, furthest = ref(self.search.nodes), self.landmarks.base.pieces, 0.0
        found: Ref[Vertex] = NULL
        for number in range(1, nodes.size):
            node = ref(nodes.items[number])
            row, distance, steps = self.first[node.chunk] + node.index, node.distance, pieces[node.chunk].joins.steps
            if self.searches > 0:
                count = min(distance / self.landmarks.step, MAX_STEPS)
                steps[LANDMARKS * node.index + self.searches - 1] = to_int(count)
            self.nearest[row] = min(distance, self.nearest[row]) if self.searches > 1 else distance
            if self.nearest[row] >= furthest:
                found, furthest = node.vertex, self.nearest[row]
        if self.searches == 0:
            self.landmarks.step = (2 * furthest + 1) / MAX_STEPS
        self.searches += 1
        return found if self.searches <= LANDMARKS else NULL

    @kernel
    def measure_on(self, budget: int) -> int:
        """Return what is left of a budget. If some is and they are not known, they cannot be measured."""
        budget = self.base.build_on(budget, ref(self.lock.waiters))
        if budget > 0 and self.base.is_built() and self.base.data.thicket_count == 0 and not self.first:
            self.make_tables()
            self.search_all_from(in_largest_component(self.landmarks.base))
        while budget > 0 and self.first:
            budget -= STINT - advance_search(ref(self.search), STINT)
            if self.search.frontier.size == 0:
                self.search_all_from(self.record_distances())
            if self.lock.waiters.count > 0:
                return 0
        return budget


@kernel
def is_index_due(mesh: Ref[Mesh]) -> bool:
    """Say whether there are beams to index. Only a level that has never been edited is taken to last."""
    share = PROMPT_LOOKS if mesh.is_original and mesh.vertex_count <= PROMPT_VERTICES else LATE_LOOKS
    is_wanted = mesh.vertex_count >= FEW_VERTICES and mesh.beam_index.wide_looks > share * mesh.vertex_count
    return is_wanted and not mesh.beam_index.is_finished


def is_measuring_due(mesh: RegionMesh) -> bool:
    """Say whether `measure_mesh` has anything to do."""
    return is_index_due(ref(mesh.data)) or are_landmarks_due(mesh)


@direct
def are_landmarks_due(mesh: RegionMesh) -> bool:
    """Say whether there is measuring to do. Links are one-way and depend on speed, so they rule landmarks out."""
    lineage, vertices = mesh.lineage, mesh.data.vertex_count
    if mesh.data.links.size > 0 or vertices < FEW_VERTICES:
        return False
    share = PROMPT_SHARE if lineage.builds < PROMPT_BUILDS and is_measured_promptly(mesh) else LATE_SHARE
    least = max(share * vertices, LEAST_EFFORT * mesh.data.view.grid.count)
    return bool(lineage.measuring) or lineage.guidance.unguided >= least


@direct
def is_measured_promptly(mesh: RegionMesh) -> bool:
    """Say whether a mesh is small enough for a few queries to pay for its landmarks."""
    return mesh.data.vertex_count <= PROMPT_VERTICES


def measure_mesh(mesh: RegionMesh, budget: int) -> int:
    """Work on whichever is due of a finished mesh's index and its lineage's landmarks. Return the budget left."""
    lineage: Lineage = mesh.lineage
    with lineage.lock.slices:
        if is_index_due(ref(mesh.data)):  # first, since its looks serve the landmarks too
            with nogil:
                budget = index_beams(ref(mesh.data), ref(lineage.lock.waiters), budget)
        if budget <= 0 or not are_landmarks_due(mesh):
            return budget
        if lineage.measuring is None:
            lineage.guidance.landmarks, lineage.measured = blank(Landmarks), None  # the two bases share their tables
            lineage.measuring = LandmarkBuild(mesh)
            lineage.builds += 1
            budget -= mesh.data.vertex_count // SETUP_VERTICES
        build: LandmarkBuild = lineage.measuring
        with nogil:
            budget = build.measure_on(budget)
        if build.landmarks.serial:
            lineage.measured, lineage.guidance.landmarks = build, build.landmarks
        if build.landmarks.serial or budget > 0:
            lineage.measuring, lineage.guidance.unguided = None, 0
    return budget
