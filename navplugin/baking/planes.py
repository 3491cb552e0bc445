"""Gives collision planes, which have no end, triangles as far as the rest of the level reaches."""

import itertools
from dataclasses import replace

import numpy as np

from navplugin.baking.mesh import Floats, Mesh
from navplugin.errors import NavError
from navplugin.layout.baked import Recipe

MARGIN_HEIGHTS = 4  # of the agent: how far a plane that is the level's ground reaches beyond what stands on it
COVERED_SHARE = 0.5  # of the level's bounds: with this much floor lying on it, a plane is not the ground
MAX_PLANES = 64  # every three are looked at together
FLAT = 1e-6  # the volume between three normals that meet in no corner


def with_planes(mesh: Mesh, recipe: Recipe) -> Mesh:
    """Return a mesh with the faces of its planes added."""
    planes = np.array([each[0] for each in mesh.barriers if not each[1:].any()]).reshape(-1, 4)
    if not len(planes):
        return mesh
    planes = np.unique(planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True), axis=0)
    if len(planes) > MAX_PLANES:
        raise NavError(f"it has more than the limit of {MAX_PLANES} collision planes")
    points = np.vstack([*mesh.bounds(), _corners(planes, recipe.cell_size)])
    if not len(points):
        raise NavError("it has only collision planes, which have no end; add the level's meshes, or walls round it")
    low, high = points.min(0), points.max(0)
    faces = []
    for plane in planes:
        is_ground = plane[2] > np.cos(np.radians(recipe.max_slope)) and not _is_covered(plane, mesh, recipe)
        margin = MARGIN_HEIGHTS * recipe.agent_height * (1 if is_ground else 0 if plane[2] > FLAT else 2)
        widening = np.array([margin, margin, np.hypot(*(high - low)[:2]) + MARGIN_HEIGHTS * recipe.agent_height])
        faces.append(_face(plane, low - widening, high + widening))
    sizes = list(map(len, faces))
    nodes = np.repeat(-1 - np.arange(len(faces), dtype=np.int32), sizes)
    return replace(
        mesh,
        corners=np.concatenate([mesh.corners, *faces]),
        nodes=np.r_[mesh.nodes, nodes],
        is_two_sided=np.r_[mesh.is_two_sided, np.zeros(sum(sizes), bool)],
    )


def _corners(planes: Floats, tolerance: float) -> Floats:
    """Return the corners of the space that planes leave free."""
    triples = planes[np.array(list(itertools.combinations(range(len(planes)), 3)), int).reshape(-1, 3)]
    triples = triples[np.abs(np.linalg.det(triples[..., :3])) > FLAT]
    points = np.linalg.solve(triples[..., :3], -triples[..., 3:])[..., 0]
    corners: Floats = points[(points @ planes[:, :3].T + planes[:, 3] > -tolerance).all(1)]
    return corners


def _is_covered(plane: Floats, mesh: Mesh, recipe: Recipe) -> bool:
    """Say whether the level has ground of its own: terrain, or floor within a step of a plane."""
    if mesh.heightfields or mesh.is_empty:
        return not mesh.is_empty
    is_near = (np.abs(mesh.corners @ plane[:3] + plane[3]) <= recipe.max_step).all(1)
    return bool(np.maximum(mesh.normals()[is_near, 2], 0).sum() > COVERED_SHARE * mesh.size()[:2].prod())


def _face(plane: Floats, low: Floats, high: Floats) -> Floats:
    """Return the triangles of a plane within a box, facing its free side."""
    normal, box = plane[:3], np.array(list(itertools.product(*zip(low, high, strict=True))))
    levels, found = box @ normal + plane[3], []
    for a, b in ((a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit):
        if (levels[a] < 0) != (levels[b] < 0):
            found.append(box[a] + (box[b] - box[a]) * levels[a] / (levels[a] - levels[b]))
    if not found:
        return np.zeros((0, 3, 3))
    spokes = np.array(found) - np.mean(found, axis=0)
    ring = np.array(found)[np.argsort(np.arctan2(np.cross(spokes[0], spokes) @ normal, spokes @ spokes[0]))]
    return np.array([ring[[0, n, n + 1]] for n in range(1, len(ring) - 1)])
