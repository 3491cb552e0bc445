"""Reads the shapes of Bullet's bodies.

Most have no getter for what they are made of, or one that is already scaled. Their form in a .bam file has it all, and
stays the same from one release of Panda3D to the next.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d import bullet

from navplugin.baking.heightfields import Heightfield
from navplugin.baking.hulls import hull_triangles
from navplugin.errors import NavError
from navplugin.native.matrices import Floats, lengths, product
from navplugin.panda.levels.triangles import CIRCLE, CUBE, ROUND_SIDES, Shape, capsule, plane_barrier

DOUBLE_FLAG = 15  # the place in a stream of the byte that says whether its numbers are doubles
FIRST_OBJECT = b"\x0e\0ReferenceCount\0", 2  # the last of a shape's base classes, and the bytes from it to its fields
MESH_OBJECT = b"\x12\0BulletTriangleMesh\1", 4
UP_ORDERS = ([2, 0, 1], [0, 2, 1], [0, 1, 2])  # by Bullet's up axis: which of x, y and height each coordinate is


class PlacedShape(NamedTuple):
    """One of a body's shapes, as it was when the bake began."""

    shape: Any
    matrix: Floats  # within the body. Bullet has scaled its offset already


class Fields:
    """Reads an object's fields in turn, from a shape's stream."""

    def __init__(self, shape: Any, start: tuple[bytes, int] = FIRST_OBJECT) -> None:
        self._data = bytes(shape.encode_to_bam_stream())
        self._real = "<f8" if self._data[DOUBLE_FLAG] else "<f4"
        self._offset = self._data.index(start[0]) + len(start[0]) + start[1]
        self.reals(1)  # a shape's margin, or a mesh's welding distance

    def reals(self, count: int) -> Floats:
        """Return the next real numbers."""
        return self.array(self._real, count).astype(float)

    def whole(self, code: str) -> int:
        """Return the next whole number."""
        return int(self.array(code, 1)[0])

    def array(self, code: str, count: int) -> NDArray[Any]:
        """Return the next numbers of a type."""
        values = np.frombuffer(self._data, code, count, self._offset)
        self._offset += values.nbytes
        return values


def shapes_of(body: bullet.BulletBodyNode) -> list[PlacedShape]:
    """Return a body's shapes."""
    return [
        PlacedShape(shape, np.array(body.get_shape_transform(number).get_mat(), float))
        for number, shape in enumerate(body.get_shapes())
    ]


def read_shapes(shapes: Sequence[PlacedShape], body: Floats) -> Iterator[tuple[Shape, Floats]]:
    """Yield each shape with its transform, given that of its body. Bullet scales each along the shape's own axes."""
    scale = np.r_[lengths(body[:3, :3]), 1]
    for shape, matrix in shapes if scale.all() else ():
        is_round = isinstance(shape, bullet.BulletSphereShape)
        own = np.diag(scale[[0, 0, 0, 3]] if is_round else scale)
        placed = product(matrix, body / scale[:, None])
        yield _read(shape), placed if isinstance(shape, bullet.BulletPlaneShape) else product(own, placed)


def _read(shape: Any) -> Shape:
    if isinstance(shape, bullet.BulletPlaneShape):
        return plane_barrier([*shape.plane_normal, -shape.plane_constant])
    if isinstance(shape, bullet.BulletMultiSphereShape):
        balls = zip(map(np.array, shape.sphere_pos), shape.sphere_radius, strict=True)
        return hull_triangles(np.concatenate([capsule(at, at, radius) for at, radius in balls]).reshape(-1, 3))
    if type(shape) not in READERS:
        raise NavError(
            f'its {type(shape).__name__} cannot be read; use another shape, or set the tag "nav" to "ignore"'
        )
    try:
        return READERS[type(shape)](shape)
    except (ValueError, IndexError):
        raise NavError(f"its {type(shape).__name__} is not stored as this navplugin knows it; upgrade that") from None


def _box(shape: Any) -> Floats:
    box: Floats = CUBE * Fields(shape).reals(3)
    return box


def _sphere(shape: Any) -> Floats:
    return capsule(np.zeros(3), np.zeros(3), shape.radius)


def _capsule(shape: Any) -> Floats:
    fields = Fields(shape)
    radius, height = fields.reals(2)
    end = np.eye(3)[fields.whole("i1")] * height / 2
    return capsule(-end, end, radius)


def _cylinder(shape: Any) -> Floats:
    fields = Fields(shape)
    half_extents, up = fields.reals(3), fields.whole("i1")
    radius = half_extents[1 if up == 0 else 0]
    return _turned_solid(radius, radius, half_extents[up], up)


def _cone(shape: Any) -> Floats:
    fields = Fields(shape)
    radius, height = fields.reals(2)
    return _turned_solid(radius, 0, height / 2, fields.whole("i1"))


def _turned_solid(foot: float, head: float, half_height: float, up: int) -> Floats:
    """Return the solid between two discs of some radii."""
    ring = np.column_stack([CIRCLE, np.ones(ROUND_SIDES)])
    points = np.vstack([ring * (foot, foot, -half_height), ring * (head, head, half_height)])
    return hull_triangles(points[:, UP_ORDERS[up]])


def _hull(shape: Any) -> Floats:
    fields = Fields(shape)
    return hull_triangles(fields.reals(3 * fields.whole("<u4")).reshape(-1, 3))


def _mesh(shape: Any) -> Floats:
    fields = Fields(shape, MESH_OBJECT)
    parts, points, triangles = (fields.whole("<i4") for _ in range(3))
    if parts != 1 or not fields.whole("u1"):  # Panda3D writes one part, and says that its numbers are its own
        raise ValueError
    corners: Floats = fields.reals(3 * points).reshape(-1, 3)[fields.array("<i4", 3 * triangles)]
    return corners.reshape(-1, 3, 3)


def _heightfield(shape: Any) -> Heightfield:
    fields = Fields(shape)
    up, (top,), across, along = fields.whole("i1"), fields.reals(1), fields.whole("<i4"), fields.whole("<i4")
    matrix = np.eye(4)
    matrix[3, :3] = (1 - across) / 2, (1 - along) / 2, -top / 2
    return Heightfield(fields.reals(across * along).reshape(along, across).T, matrix[:, [*UP_ORDERS[up], 3]])


READERS: dict[type, Callable[[Any], Shape]] = {
    bullet.BulletBoxShape: _box,
    bullet.BulletSphereShape: _sphere,
    bullet.BulletCapsuleShape: _capsule,
    bullet.BulletCylinderShape: _cylinder,
    bullet.BulletConeShape: _cone,
    bullet.BulletConvexHullShape: _hull,
    bullet.BulletTriangleMeshShape: _mesh,
    bullet.BulletHeightfieldShape: _heightfield,
}
