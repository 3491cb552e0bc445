"""Makes shapes of Panda3D's Geoms and collision solids."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from panda3d.core import (
    CollisionBox,
    CollisionCapsule,
    CollisionFloorMesh,
    CollisionInvSphere,
    CollisionPlane,
    CollisionPolygon,
    CollisionSolid,
    CollisionSphere,
    Geom,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexReader,
)

from navplugin._kernels import rotation_of
from navplugin.baking.heightfields import Heightfield
from navplugin.errors import NavError
from navplugin.native.matrices import Floats, dots, lengths, product, total

NO_TRIANGLES = np.zeros((0, 3, 3))
ROUND_SIDES = 24  # of a sphere or a capsule, which is then within 1% of its radius
CIRCLE = np.array([rotation_of(360 * side / ROUND_SIDES) for side in range(ROUND_SIDES)])
FLOAT_TYPES = {Geom.NT_float32: np.float32, Geom.NT_float64: np.float64}
INDEX_TYPES = {Geom.NT_uint8: np.uint8, Geom.NT_uint16: np.uint16, Geom.NT_uint32: np.uint32}
CUBE_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
CUBE_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
CUBE = CUBE_CORNERS[[triangle for a, b, c, d in CUBE_FACES for triangle in ((a, b, c), (a, c, d))]]


class Barrier(NamedTuple):
    """A solid that has no end."""

    factors: Floats  # as in the kernels' Barrier, 4 x 4


Shape: TypeAlias = Floats | Heightfield | Barrier  # the first is triangles, N x 3 x 3


def address(thing: Any) -> int:
    """Return what tells one of Panda3D's objects from another, whichever wrapper Python has of it."""
    return int(thing.this)


def plane_barrier(plane: Sequence[float]) -> Shape:
    """Return the solid behind a plane, given its equation's four factors."""
    return Barrier(np.vstack([plane, np.zeros((3, 4))])) if any(plane[:3]) else NO_TRIANGLES


def geom_triangles(geom: Geom, vertices: Floats) -> Floats:
    """Return a Geom's triangles, N x 3 x 3, given its vertices. Lines and points have none."""
    if geom.get_primitive_type() != Geom.PT_polygons or not len(vertices):
        return NO_TRIANGLES
    found = [NO_TRIANGLES]
    for primitive in (each.decompose() for each in geom.get_primitives()):
        count, first = primitive.get_num_vertices(), primitive.get_first_vertex()
        if primitive.is_indexed():
            rows = primitive.get_vertices().get_handle().get_data()
            indices = np.frombuffer(rows, INDEX_TYPES[primitive.get_index_type()])
        else:
            indices = np.arange(first, first + count)
        if count and indices.max() >= len(vertices):
            raise NavError("one of its meshes names a vertex that it does not have")
        width = primitive.get_num_vertices_per_primitive()  # 6 with adjacency, of which every second is a corner
        found.append(vertices[indices[: count - count % width : width // 3]].reshape(-1, 3, 3))
    return np.concatenate(found)


def vertices_of(data: GeomVertexData) -> Floats:
    """Return the positions in a table of vertices, N x 3, with its morphs as their sliders stand."""
    points, columns, table = stored_values(data, "vertex"), data.get_format(), data.get_slider_table()
    weights = {each.get_name(): each.get_slider() for each in table.get_sliders()} if table else {}
    for morph in range(columns.get_num_morphs()):
        if columns.get_morph_base(morph).get_name() == "vertex" and (
            weight := weights.get(columns.get_morph_slider(morph))
        ):
            reader = GeomVertexReader(data, columns.get_morph_delta(morph))
            points = points + weight * np.array([tuple(reader.get_data3()) for _ in points]).reshape(-1, 3)
    return points


def stored_values(data: GeomVertexData, name: str) -> Floats:
    """Return a column of a table of vertices, N x 3. One that has fewer components is filled up with zeros."""
    if not (data.has_column(name) and data.get_num_rows()):
        return NO_TRIANGLES[:, 0]
    column = data.get_format().get_column(name)
    if column.get_numeric_type() not in FLOAT_TYPES:
        return stored_values(data.convert_to(GeomVertexFormat.get_v3t2()), name)
    rows, width = data.get_array(data.get_format().get_array_with(name)), min(3, column.get_num_components())
    kind = np.dtype(FLOAT_TYPES[column.get_numeric_type()])
    strides = (rows.get_array_format().get_stride(), kind.itemsize)
    values = np.ndarray((rows.get_num_rows(), width), kind, rows.get_handle().get_data(), column.get_start(), strides)
    return values if width == 3 else np.pad(values, ((0, 0), (0, 3 - width)))


def solid_shape(solid: CollisionSolid) -> Shape:
    """Return a collision solid's shape. Rays and their like have none."""
    if isinstance(solid, CollisionPlane) and not isinstance(solid, CollisionPolygon):
        return plane_barrier(list(solid.get_plane()))
    if isinstance(solid, CollisionInvSphere):
        offsets = np.column_stack([np.eye(3), -np.array(solid.get_center(), float)])
        return Barrier(np.vstack([(0, 0, 0, solid.get_radius() * solid.get_radius()), offsets]))
    if isinstance(solid, CollisionPolygon):
        corners = np.array([tuple(each) for each in solid.get_points()]).reshape(-1, 3)
        fan = np.array([corners[[0, n, n + 1]] for n in range(1, len(corners) - 1)]).reshape(-1, 3, 3)
        normal = total(np.cross(fan[:, 1] - fan[:, 0], fan[:, 2] - fan[:, 0]))
        is_clockwise = dots(normal, np.array(solid.get_normal())) < 0
        return fan[:, ::-1] if is_clockwise else fan
    if isinstance(solid, CollisionBox):
        return np.where(CUBE < 0, tuple(solid.get_min()), tuple(solid.get_max()))
    if isinstance(solid, CollisionSphere):
        return capsule(np.array(solid.get_center(), float), np.array(solid.get_center(), float), solid.get_radius())
    if isinstance(solid, CollisionCapsule):
        return capsule(np.array(solid.get_point_a(), float), np.array(solid.get_point_b(), float), solid.get_radius())
    if isinstance(solid, CollisionFloorMesh) and solid.get_num_triangles():
        vertices = np.array([tuple(each) for each in solid.get_vertices()])
        floor: Floats = vertices[np.array([tuple(each) for each in solid.get_triangles()], int)]
        faces_down = np.cross(floor[:, 1] - floor[:, 0], floor[:, 2] - floor[:, 0])[:, 2] < 0
        floor[faces_down] = floor[faces_down, ::-1]  # a floor mesh is floor whichever way it is wound
        return floor
    return NO_TRIANGLES


def capsule(a: Floats, b: Floats, radius: float) -> Floats:
    """Return the triangles round a line."""
    length = lengths(b - a)
    axis = (b - a) / length if length else np.array((0.0, 0.0, 1.0))
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= lengths(across)
    spokes, tilts = product(CIRCLE, (across, np.cross(axis, across))), CIRCLE[: ROUND_SIDES // 4 + 1]
    bands = [(a, cos, -sin) for cos, sin in tilts[::-1]] + [(b, cos, sin) for cos, sin in tilts]
    rings = np.array([end + radius * (cos * spokes + sin * axis) for end, cos, sin in bands])
    onward = np.roll(rings, -1, axis=1)
    halves = ((rings[:-1], onward[:-1], onward[1:]), (rings[:-1], onward[1:], rings[1:]))
    return np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])
