"""Lower bounds on distances, from the distances to a few landmarks.

If one place is 100 from a landmark and another is 30, they are at least 70 apart, however the walls lie.
"""

from typing import Annotated, Final

from navplugin.native.dialect import Array, List, Ref, Short, kernel, ref, struct, to_int, value_of
from navplugin.native.geometry import Vec, norm
from navplugin.search.graph import LANDMARKS, Address, Mesh, Sight, region_at

MAX_STEPS: Final = 16000  # the greatest distance that is stored, so that any sum of two fits a Short
WITNESSES: Final = 2  # how many of a region's vertices are asked about a point in it
ROUNDING_STEPS: Final = 2  # taken off each bound


@struct
class LandmarkBounds:
    """How far a search's start is from each landmark, as seen from either side."""

    are_known: bool
    beyond: Annotated[Array[Short], LANDMARKS]  # no vertex that is nearer the landmark gets to the start for less
    within: Annotated[Array[Short], LANDMARKS]  # and none that is further from it


@kernel
def landmark_steps(mesh: Ref[Mesh], chunk: int, index: int) -> Array[Short]:
    """Return a vertex's distance from each landmark."""
    return mesh.landmarks.steps + LANDMARKS * (mesh.landmarks.first[chunk] + index)


@kernel
def find_landmark_bounds(mesh: Ref[Mesh], sights: Ref[List[Sight]], are_all: bool, bounds: Ref[LandmarkBounds]) -> None:
    """Work out a start's bounds from vertices in its sight, if the landmarks are known. All of them tell the most."""
    bounds.are_known = mesh.landmarks.are_known
    if not bounds.are_known:
        return
    found, per_step = value_of(bounds), 1 / mesh.landmarks.step
    for landmark in range(LANDMARKS):
        found.beyond[landmark], found.within[landmark] = MAX_STEPS, -MAX_STEPS
    for each in range(sights.size):
        sight = ref(sights.items[each])
        steps = landmark_steps(mesh, sight.chunk, sight.index)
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
    steps = landmark_steps(mesh, chunk, index)
    most: Short = 0
    for landmark in range(LANDMARKS):
        outward: Short = bounds.beyond[landmark] - steps[landmark]
        inward: Short = steps[landmark] - bounds.within[landmark]
        most = max(most, max(outward, inward))
    return (most - ROUNDING_STEPS) * mesh.landmarks.step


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
