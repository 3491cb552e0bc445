"""Fits collision planes, which have no end, to the rest of the level.

Many games put a plane, or one wide polygon, under ground that they draw. It then only stands in for that ground, whose
edges and holes agents should keep to.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from navplugin._kernels import arctan2, cosine, hypot
from navplugin.baking.mesh import Mesh
from navplugin.errors import NavError
from navplugin.layout.baked import Recipe
from navplugin.native.matrices import Floats, dots, lengths, product, total

MARGIN_HEIGHTS = 4  # of the agent: how far a plane that is the level's ground reaches beyond what stands on it
COVERED_SHARE = 0.4  # of the level's bounds: with this much floor lying on it, a plane is not the ground
MAX_PLANES = 64  # every three are looked at together
FLAT = 1e-6  # the volume between three normals that meet in no corner
ROUNDING = 1e-5  # of a sheet's width


def wide_sheets(mesh: Mesh) -> list[int]:
    """Return the nodes that are level collision sheets, and reach as far as all that is drawn."""
    if mesh.is_drawn.all():
        return []
    drawn, unseen = mesh.corners[mesh.is_drawn, :, :2], mesh.only(~mesh.is_drawn)
    numbers, starts = np.unique(unseen.nodes, return_index=True)  # a node's triangles lie together
    low, high = np.minimum.reduceat(unseen.corners.min(1), starts), np.maximum.reduceat(unseen.corners.max(1), starts)
    is_level = (high - low)[:, 2] <= ROUNDING * (high - low).max(1)
    least, most = drawn.min((0, 1), initial=np.inf), drawn.max((0, 1), initial=-np.inf)
    slack = ROUNDING * (high - low)[:, :2]
    is_wide = (low[:, :2] - slack <= least) & (high[:, :2] + slack >= most)
    return list(numbers[is_level & is_wide.all(1)].tolist())


def with_planes(mesh: Mesh, recipe: Recipe) -> Mesh:
    """Return a mesh with the faces of its planes added, and without what only stands in for its drawn ground."""
    for number in wide_sheets(mesh):
        sheet = mesh.corners[mesh.nodes == number].reshape(-1, 3)
        ground = _ground_on(np.array([0, 0, 1, -sheet[0, 2]]), mesh, recipe)[..., :2]
        if len(ground) and ((sheet[:, :2].min(0) < ground) & (ground < sheet[:, :2].max(0))).all():
            mesh = mesh.only(mesh.nodes != number)
    planes = np.array([each[0] for each in mesh.barriers if not each[1:].any()]).reshape(-1, 4)
    if not len(planes):
        return mesh
    planes = np.unique(planes / lengths(planes[:, :3])[:, None], axis=0)
    if len(planes) > MAX_PLANES:
        raise NavError(f"it has more than the limit of {MAX_PLANES} collision planes")
    points = np.vstack([*mesh.bounds(), _corners(planes, recipe.cell_size)])
    if not len(points):
        raise NavError("it has only collision planes, which have no end; add the level's meshes, or walls round it")
    low, high = points.min(0), points.max(0)
    faces = []
    for plane in planes:
        is_floor = plane[2] >= cosine(math.radians(recipe.max_slope))
        if is_floor and len(_ground_on(plane, mesh, recipe)):
            continue
        margin = MARGIN_HEIGHTS * recipe.agent_height * (2 if not is_floor else 0 if mesh.heightfields else 1)
        widening = np.array([margin, margin, hypot(*(high - low)[:2]) + MARGIN_HEIGHTS * recipe.agent_height])
        faces.append(_face(plane, low - widening, high + widening))
    sizes = list(map(len, faces))
    nodes = np.repeat(-1 - np.arange(len(faces), dtype=np.int32), np.array(sizes, int))
    return replace(
        mesh,
        corners=np.concatenate([mesh.corners, *faces]),
        nodes=np.r_[mesh.nodes, nodes],
        is_two_sided=np.r_[mesh.is_two_sided, np.zeros(sum(sizes), bool)],
        is_drawn=np.r_[mesh.is_drawn, np.zeros(sum(sizes), bool)],
    )


def _corners(planes: Floats, tolerance: float) -> Floats:
    """Return the corners of the space that planes leave free."""
    triples = planes[np.array(list(itertools.combinations(range(len(planes)), 3)), int).reshape(-1, 3)]
    a, b, c = triples[..., :3].transpose(1, 0, 2)
    edges = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=2)  # for Cramer's rule
    volumes = dots(a, edges[..., 0])
    do_meet = np.abs(volumes) > FLAT
    points = -dots(edges, triples[:, None, :, 3])[do_meet] / volumes[do_meet, None]
    corners: Floats = points[(product(points, planes[:, :3].T) + planes[:, 3] > -tolerance).all(1)]
    return corners


def _ground_on(plane: Floats, mesh: Mesh, recipe: Recipe) -> Floats:
    """Return the drawn ground within a step of a plane, if that is much of what is drawn, seen from above."""
    drawn = replace(mesh.only(mesh.is_drawn), heightfields=())
    if drawn.is_empty:
        return drawn.corners
    areas = drawn.normals()[:, 2]
    is_ground = (areas > 0) & (np.abs(dots(drawn.corners, plane[:3]) + plane[3]) <= recipe.max_step).all(1)
    ground: Floats = drawn.corners[is_ground]
    return ground if total(areas[is_ground]) > COVERED_SHARE * drawn.size()[:2].prod() else ground[:0]


def _face(plane: Floats, low: Floats, high: Floats) -> Floats:
    """Return the triangles of a plane within a box, facing its free side."""
    normal, box = plane[:3], np.array(list(itertools.product(*zip(low, high, strict=True))))
    levels, found = dots(box, normal) + plane[3], []
    for a, b in ((a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit):
        if (levels[a] < 0) != (levels[b] < 0):
            found.append(box[a] + (box[b] - box[a]) * levels[a] / (levels[a] - levels[b]))
    if not found:
        return np.zeros((0, 3, 3))
    spokes = np.array(found) - total(np.array(found)) / len(found)
    angles = list(map(arctan2, dots(np.cross(spokes[0], spokes), normal), dots(spokes, spokes[0])))
    ring = np.array(found)[np.argsort(angles, kind="stable")]
    return np.array([ring[[0, n, n + 1]] for n in range(1, len(ring) - 1)])
