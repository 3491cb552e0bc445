"""The convex hull of points in space, by quickhull."""

import numpy as np
from numpy.typing import NDArray

from navplugin.native.matrices import Floats, dots, lengths, product

ROUNDING = 1e-7  # of the points' extent: one that is no further outside a face is on it
LEAST_THICKNESS = 1e-4  # of their extent: a hull that is flat, or a line, is given this


def hull_triangles(points: Floats) -> Floats:
    """Return the faces of the convex hull of some points, N x 3 x 3, anticlockwise from outside."""
    points = np.unique(points, axis=0)
    if len(points) < 2:
        return np.zeros((0, 3, 3))
    extent = np.ptp(points, axis=0).max()
    for axis in _axes_across(points - points[0], extent):
        if np.ptp(dots(points, axis)) < LEAST_THICKNESS * extent:
            points = np.vstack([points, points + LEAST_THICKNESS * extent * axis])
    faces = _large_tetrahedron(points)
    planes = _planes(points[faces])
    outside = np.arange(len(points))
    heights = product(points, planes[:, :3].T) + planes[:, 3]
    owners, height = heights.argmax(1), heights.max(1)  # for each point, a face that it is outside of
    while (is_outside := height > ROUNDING * extent).any():
        outside, owners, height = outside[is_outside], owners[is_outside], height[is_outside]
        apex = outside[height.argmax()]
        is_seen = dots(planes[:, :3], points[apex]) + planes[:, 3] > ROUNDING * extent / 2
        sides = {(face[n], face[n - 2]) for face in faces[is_seen].tolist() for n in range(3)}
        fresh = np.array([(a, b, apex) for a, b in sorted(sides) if (b, a) not in sides])
        fresh_planes, is_orphan = _planes(points[fresh]), is_seen[owners]
        faces, planes = np.vstack([faces[~is_seen], fresh]), np.vstack([planes[~is_seen], fresh_planes])
        owners = (np.cumsum(~is_seen) - 1)[owners]
        heights = product(points[outside[is_orphan]], fresh_planes[:, :3].T) + fresh_planes[:, 3]
        owners[is_orphan], height[is_orphan] = len(faces) - len(fresh) + heights.argmax(1), heights.max(1)
    hull: Floats = points[faces]
    return hull


def _axes_across(spokes: Floats, extent: float) -> tuple[Floats, Floats]:
    """Return two directions square to the longest of some vectors. If those are in a plane, the first is its normal."""
    along = spokes[lengths(spokes).argmax()]
    along = along / lengths(along)
    normals = np.cross(spokes, along)
    normal = normals[lengths(normals).argmax()]
    if lengths(normal) < ROUNDING * extent:
        normal = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    normal = normal / lengths(normal)
    return normal, np.cross(normal, along)


def _large_tetrahedron(points: Floats) -> NDArray[np.int_]:
    a = int(lengths(points - points[0]).argmax())
    b = int(lengths(points - points[a]).argmax())
    c = int(lengths(np.cross(points - points[a], points[b] - points[a])).argmax())
    heights = dots(points - points[a], np.cross(points[b] - points[a], points[c] - points[a]))
    d = int(np.abs(heights).argmax())
    faces = np.array([(a, c, b), (a, b, d), (b, c, d), (c, a, d)])
    return faces if heights[d] > 0 else faces[:, ::-1]


def _planes(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(lengths(normals)[:, None], np.finfo(float).tiny)
    return np.column_stack([normals, -dots(normals, a)])
