"""Measures the distances from landmarks, in slices, once a mesh has been searched enough for that to pay.

Each landmark is the vertex furthest from those before it, in the component that has the most vertices.
"""

from typing import Final

from navplugin.native.dialect import (
    NULL,
    Array,
    Long,
    Ref,
    Short,
    Single,
    allocate,
    blank,
    free,
    kernel,
    ref,
    struct,
    to_int,
)
from navplugin.native.geometry import Vec
from navplugin.search.astar import advance_search
from navplugin.search.components import component_of, find_components
from navplugin.search.graph import LANDMARKS, Mesh, RegionPoint, Vertex, in_columns, point_in, vertex_at
from navplugin.search.landmarks import MAX_STEPS
from navplugin.search.nodes import Endpoint, Search, begin_search, end_search, enter_frontier

# A level that has just been loaded is measured early and at one go, if it is not large: like building its mesh, that
# is paid once. Any other mesh may soon be edited away, so it waits until searches have cost what the measuring will.
PROMPT_VERTICES: Final = 8192  # the most that count as not large
PROMPT_WORK: Final = 150_000  # and the most work that is done so, some 50 ms
PROMPT_SHARE: Final = 0.125  # the work that searches do first, for each vertex
LATE_SHARE: Final = 32.0
LATE_SLICE: Final = 1000  # the most work that one question then puts into it
COUNTING_WORK: Final = 0.5  # the work for each chunk that pays for counting the vertices


@struct
class LandmarkBuild:
    """How far the measuring has got."""

    vertices: int  # how many the mesh has
    work: Long  # done so far
    measured: int  # searches finished. The first only finds the scale, and the first landmark
    nearest: Array[Single]  # by vertex: the distance to the nearest landmark. NULL unless it is under way
    search: Search


@kernel
def end_landmark_build(build: Ref[LandmarkBuild]) -> None:
    """Free the memory that measuring takes."""
    end_search(ref(build.search))
    free(build.nearest)
    build.search, build.nearest = blank(Search), NULL


@kernel
def is_prompt(mesh: Ref[Mesh], build: Ref[LandmarkBuild]) -> bool:
    """Say whether a mesh is measured early."""
    is_small = build.vertices <= PROMPT_VERTICES and build.work < PROMPT_WORK
    return mesh.is_original and is_small and not mesh.view.grid.has_costs  # borders have many vertices in sight


@kernel
def are_landmarks_due(mesh: Ref[Mesh], build: Ref[LandmarkBuild]) -> bool:
    """Say whether there is measuring to do. Links are one-way and depend on speed, so they rule landmarks out."""
    chunks = mesh.view.grid.count
    if mesh.landmarks.are_known or mesh.links.size > 0 or mesh.effort < COUNTING_WORK * chunks:
        return False
    if not mesh.landmarks.first:
        mesh.landmarks.first = allocate(int, chunks + 1)
        for chunk in range(chunks):
            mesh.landmarks.first[chunk] = build.vertices
            build.vertices += mesh.pieces[chunk].joins.vertices.size
    return 0 < build.vertices * (PROMPT_SHARE if is_prompt(mesh, build) else LATE_SHARE) <= mesh.effort - build.work


@kernel
def in_largest_component(mesh: Ref[Mesh]) -> Ref[Vertex]:
    """Return a vertex of the component that has the most."""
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


@kernel
def search_all_from(mesh: Ref[Mesh], search: Ref[Search], vertex: Ref[Vertex]) -> None:
    """Begin a search of everything from beside a vertex."""
    p = point_in(mesh, vertex.home, Vec(vertex.at.x + 0.5 * vertex.east, vertex.at.y + 0.5 * vertex.north))
    begin_search(
        search, mesh, Endpoint(p, RegionPoint(vertex.home, p), in_columns(ref(mesh.view.grid.lattice), p)), 0.0
    )
    search.is_exhaustive = True
    enter_frontier(search, 0)


@kernel
def record_distances(mesh: Ref[Mesh], build: Ref[LandmarkBuild]) -> Ref[Vertex]:
    """Store what a finished search has found, and return the next landmark; or NULL if it reached none."""
    nodes, landmarks, furthest = ref(build.search.nodes), ref(mesh.landmarks), 0.0
    found: Ref[Vertex] = NULL
    for number in range(1, nodes.size):
        node = ref(nodes.items[number])
        row, distance = landmarks.first[node.chunk] + node.index, node.distance
        if build.measured > 0:
            landmarks.steps[LANDMARKS * row + build.measured - 1] = to_int(min(distance / landmarks.step, MAX_STEPS))
        build.nearest[row] = min(distance, build.nearest[row]) if build.measured > 1 else distance
        if build.nearest[row] >= furthest:
            found, furthest = node.vertex, build.nearest[row]
    if build.measured == 0:
        landmarks.step = (2 * furthest + 1) / MAX_STEPS
    return found


@kernel
def advance_landmarks(mesh: Ref[Mesh], build: Ref[LandmarkBuild], budget: int) -> int:
    """Measure on, if that is due, and return what is left of the budget."""
    if not are_landmarks_due(mesh, build):
        return budget
    if not build.nearest:
        build.nearest = allocate(Single, build.vertices)
        mesh.landmarks.steps = allocate(Short, LANDMARKS * build.vertices)
        search_all_from(mesh, ref(build.search), in_largest_component(mesh))
    share = min(budget, PROMPT_WORK - to_int(build.work) if is_prompt(mesh, build) else LATE_SLICE)
    kept, budget = budget - share, share
    while budget > 0:
        budget = advance_search(ref(build.search), budget)
        if build.search.frontier.size == 0:
            landmark = record_distances(mesh, build)
            build.measured += 1
            if build.measured > LANDMARKS or not landmark:
                mesh.landmarks.are_known = True
                end_landmark_build(build)
                break
            search_all_from(mesh, ref(build.search), landmark)
    build.work += share - budget
    return budget + kept
