"""Lower bounds on distances, from the distances to a few landmarks.

If one place is 100 from a landmark and another is 30, they are at least 70 apart, however the walls lie. Closing a
way or making it dearer shortens no other, so what was measured on one mesh, the base, holds for all that lie within it.
"""

from typing import Annotated, Final

from navplugin.grid.surfaces import CHUNK_AREA, chunk_at
from navplugin.native.dialect import (
    Array,
    List,
    Long,
    Ref,
    Short,
    address_of,
    allocate,
    blank,
    free,
    kernel,
    prefetch,
    ref,
    refs_of,
    release,
    sizeof,
    struct,
    to_int,
    value_of,
)
from navplugin.native.geometry import Vec, norm, round_down
from navplugin.native.sizes import CHUNK
from navplugin.search.graph import AT_CORNER, LANDMARKS, Address, Mesh, Sight, region_at, twin_chunk
from navplugin.search.sight import Eye, look_around, open_eye
from navplugin.search.vertices import find_vertex

MAX_STEPS: Final = 16000  # the greatest distance that is stored, so that any sum of two fits a Short
WITNESSES: Final = 2  # how many of a region's vertices are asked about a point in it
ROUNDING_STEPS: Final = 3  # taken off each bound
OFF_EDGE: Final = 1e-7  # columns: a look from a vertex that the base lacks begins this far inside its own square


@struct
class Landmarks:
    """Where the distances are kept: in the joins of a mesh that has no borders."""

    serial: int  # the base's, or 0 while they are not known
    base: Ref[Mesh]
    step: float  # the unit of a stored distance, in columns


@struct
class Guidance:
    """A lineage's landmarks."""

    landmarks: Landmarks
    unguided: Long  # the work that searches have done without any, since those were measured


@struct
class LandmarkBounds:
    """How far a search's start is from each landmark, as seen from either side."""

    landmarks: Landmarks  # blank unless they hold for the search's mesh
    beyond: Annotated[Array[Short], LANDMARKS]  # no vertex that is nearer the landmark gets to the start for less
    within: Annotated[Array[Short], LANDMARKS]  # and none that is further from it


@kernel
def is_chunk_within(mesh: Ref[Mesh], base: Ref[Mesh], chunk: int) -> bool:
    """Say whether the base has every surface and every step that one chunk of a mesh has."""
    patch, twin = mesh.pieces[chunk].patch, twin_chunk(mesh, base, chunk)
    if patch.regions.size == 0 or (twin >= 0 and base.pieces[twin].patch == patch):
        return True
    if twin < 0 or chunk_at(mesh.view.grid, chunk).layers > chunk_at(base.view.grid, twin).layers:
        return False
    ours, theirs, flags = chunk_at(mesh.view.grid, chunk), chunk_at(base.view.grid, twin), base.pieces[twin].patch.flags
    extra: int = 0
    for index in range(ours.layers * CHUNK_AREA):
        extra |= patch.flags[index] & ~flags[index]
    for index in range(ours.layers * CHUNK_AREA if ours != theirs else 0):
        extra |= (patch.flags[index] != 0) & (ours.height[index] != theirs.height[index])
    return extra == 0


@kernel
def landmarks_for(mesh: Ref[Mesh], landmarks: Landmarks) -> Landmarks:
    """Return some landmarks if they hold for a mesh, or else none. They never do if it has links."""
    serial = landmarks.serial
    if serial == 0 or mesh.links.size > 0:
        return blank(Landmarks)
    if mesh.within != serial and mesh.exceeds != serial:
        is_edit = mesh.source_within == serial  # then only what it has rebuilt can stick out
        for each in range(mesh.rebuilt.size if is_edit else mesh.view.grid.count):
            chunk = mesh.rebuilt.items[each] if is_edit else each
            patch = mesh.pieces[chunk].patch
            if patch.within != serial and not is_chunk_within(mesh, landmarks.base, chunk):
                mesh.exceeds = serial
                return blank(Landmarks)
            patch.within = serial
        mesh.within = serial
    return landmarks if mesh.within == serial else blank(Landmarks)


@kernel
def steps_by_sight(landmarks: Ref[Landmarks], eye: Ref[Eye], home: Address, steps: Array[Short]) -> None:
    """Work out the distances of a point of the base, from those of the vertices that it sees."""
    look_around(landmarks.base, eye, home, 0, 0)
    for landmark in range(LANDMARKS):
        steps[landmark] = MAX_STEPS
    for sight in refs_of(eye.sights):
        known = landmarks.base.pieces[sight.chunk].joins.steps + LANDMARKS * sight.index
        length: int = to_int(min(sight.length / landmarks.step, MAX_STEPS))
        for landmark in range(LANDMARKS):
            steps[landmark] = min(steps[landmark], known[landmark] + length)


@kernel
def inherit_steps(mesh: Ref[Mesh], landmarks: Ref[Landmarks], chunk: int) -> None:
    """Give one chunk's vertices their distances in the base, which need not have the same vertices."""
    joins, base, eye = mesh.pieces[chunk].joins, landmarks.base, blank(Eye)
    twin = twin_chunk(mesh, base, chunk)
    free(joins.steps)
    joins.steps, joins.steps_serial = allocate(Short, LANDMARKS * joins.vertices.size), landmarks.serial
    for index in range(joins.vertices.size):
        vertex, steps = ref(joins.vertices.items[index]), joins.steps + LANDMARKS * index
        at = Vec(vertex.at.x + OFF_EDGE * vertex.east, vertex.at.y + OFF_EDGE * vertex.north)
        column, row = round_down(at.x + 0.5) & (CHUNK - 1), round_down(at.y + 0.5) & (CHUNK - 1)
        surface = region_at(mesh, vertex.home).layer * CHUNK_AREA + row * CHUNK + column
        home = Address(twin, base.pieces[twin].patch.region_of[surface] - 1)
        same = find_vertex(base, home, vertex.at, vertex.east, vertex.north) if vertex.kind == AT_CORNER else -1
        if same >= 0:
            for landmark in range(LANDMARKS):
                steps[landmark] = base.pieces[twin].joins.steps[LANDMARKS * same + landmark]
        else:
            open_eye(ref(eye), at, True)
            steps_by_sight(landmarks, ref(eye), home, steps)
    release(Eye, ref(eye))


@kernel
def landmark_steps(mesh: Ref[Mesh], bounds: Ref[LandmarkBounds], chunk: int, index: int) -> Array[Short]:
    """Return a vertex's distance from each landmark."""
    joins = mesh.pieces[chunk].joins
    if joins.steps_serial != bounds.landmarks.serial:
        inherit_steps(mesh, ref(bounds.landmarks), chunk)
    return joins.steps + LANDMARKS * index


@kernel
def prefetch_distances(mesh: Ref[Mesh], sight: Ref[Sight]) -> None:
    """Ask memory for the distances of a vertex in sight."""
    steps = mesh.pieces[sight.chunk].joins.steps + LANDMARKS * sight.index
    prefetch(address_of(steps), LANDMARKS * sizeof(Short))


@kernel
def find_landmark_bounds(mesh: Ref[Mesh], sights: Ref[List[Sight]], are_all: bool, bounds: Ref[LandmarkBounds]) -> None:
    """Work out a start's bounds from vertices in its sight, if the landmarks are known. All of them tell the most."""
    if not bounds.landmarks.serial:
        return
    found, per_step = value_of(bounds), 1 / bounds.landmarks.step
    for landmark in range(LANDMARKS):
        found.beyond[landmark], found.within[landmark] = MAX_STEPS, -MAX_STEPS
    for sight in refs_of(sights):
        steps = landmark_steps(mesh, bounds, sight.chunk, sight.index)
        length: Short = to_int(min(sight.length * per_step, MAX_STEPS))
        for landmark in range(LANDMARKS):
            further: Short = steps[landmark] + length
            nearer: Short = steps[landmark] - length
            found.beyond[landmark] = min(found.beyond[landmark], further)
            found.within[landmark] = max(found.within[landmark], nearer)
    for landmark in range(LANDMARKS):
        bounds.beyond[landmark] = found.beyond[landmark] if are_all else found.within[landmark]
        bounds.within[landmark] = found.within[landmark] if are_all else found.beyond[landmark]


@kernel
def least_by_landmarks(mesh: Ref[Mesh], bounds: Ref[LandmarkBounds], chunk: int, index: int) -> float:
    """Return the least that the distance from a vertex to the start can be."""
    steps = landmark_steps(mesh, bounds, chunk, index)
    most: Short = 0
    for landmark in range(LANDMARKS):
        outward: Short = bounds.beyond[landmark] - steps[landmark]
        inward: Short = steps[landmark] - bounds.within[landmark]
        most = max(most, max(outward, inward))
    return (most - ROUNDING_STEPS) * bounds.landmarks.step


@kernel
def least_from_within(mesh: Ref[Mesh], bounds: Ref[LandmarkBounds], address: Address, at: Vec) -> float:
    """Return the least that the distance to the start can be from a point of a region, going by its vertices."""
    joins, least, cost = mesh.pieces[address.chunk].joins, 0.0, region_at(mesh, address).cost
    first = joins.first_marker[address.region]
    for number in range(first, min(joins.first_marker[address.region + 1], first + WITNESSES)):
        marker = ref(joins.markers.items[number])
        if marker.index >= 0:
            walk = cost * norm(marker.at.x - at.x, marker.at.y - at.y)
            least = max(least, least_by_landmarks(mesh, bounds, address.chunk, marker.index) - walk)
    return least
