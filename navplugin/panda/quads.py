"""Coloured four-sided faces in arrays, of which the viewer's and the overlay's pictures are made."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import (
    ColorAttrib,
    Geom,
    GeomLines,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    Triangulator,
)

from navplugin.layout.outlines import Outline
from navplugin.panda.viewer.surfaces import Floats

Colour: TypeAlias = tuple[float, float, float]

LIGHT = np.array([-0.36, -0.48, 0.8])  # towards the light; shading is painted in, so that every renderer agrees
AMBIENT = 0.5
VERTEX = np.dtype([("position", "f4", 3), ("colour", "u1", 4)])  # Panda3D's v3c4


class Quads(NamedTuple):
    """Faces, each with four corners in order, a colour, and the height of the floor that it belongs to."""

    corners: Floats
    colours: Floats
    decks: Floats

    @classmethod
    def of(cls, corners: Floats, colours: ArrayLike, decks: ArrayLike) -> "Quads":
        """Return faces, which may share one colour or one deck."""
        count = len(corners)
        return cls(
            corners,
            np.broadcast_to(np.asarray(colours, float), (count, 3)),
            np.broadcast_to(np.asarray(decks, float), count),
        )

    @classmethod
    def joined(cls, groups: Sequence["Quads"]) -> "Quads":
        """Return several groups as one."""
        return cls(*map(np.concatenate, zip(cls.of(np.zeros((0, 4, 3)), 0, 0), *groups, strict=True)))

    def between(self, low: float, high: float) -> "Quads":
        """Return those on floors within some heights."""
        kept = (low <= self.decks) & (self.decks <= high)
        return Quads(*(each[kept] for each in self))

    def node(self, origin: Floats) -> GeomNode:
        """Return the faces as a node, with a point moved to the origin, since Panda3D's numbers are coarse far out."""
        normals = np.cross(self.corners[:, 2] - self.corners[:, 0], self.corners[:, 3] - self.corners[:, 1])
        facing = abs(normals @ LIGHT) / np.linalg.norm(normals, axis=1).clip(1e-300) / LIGHT[2]
        shaded = self.colours * (AMBIENT + (1 - AMBIENT) * facing[:, None])
        node = GeomNode("quads")
        node.add_geom(painted(self.corners - origin, shaded, 1.0))
        node.set_attrib(ColorAttrib.make_vertex())
        return node


def painted(corners: Floats, colours: ArrayLike, opacities: ArrayLike) -> Geom:
    """Return faces of four corners each, or lines of two. Each has a colour and an opacity, or all share one."""
    vertices = np.empty(corners.shape[:2], VERTEX)
    vertices["position"] = corners
    vertices["colour"][..., :3] = np.clip(colours, 0, 1).reshape(-1, 1, 3) * 255
    vertices["colour"][..., 3] = np.clip(opacities, 0, 1).reshape(-1, 1) * 255
    data = GeomVertexData("painted", GeomVertexFormat.get_v3c4(), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(vertices.tobytes())
    is_faces = corners.shape[1] == 4
    primitive = GeomTriangles(Geom.UH_static) if is_faces else GeomLines(Geom.UH_static)
    primitive.set_index_type(Geom.NT_uint32)
    indices = corners.shape[1] * np.arange(len(vertices))[:, None] + ((0, 1, 2, 0, 2, 3) if is_faces else (0, 1))
    primitive.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint32).tobytes())
    geom = Geom(data)
    geom.add_primitive(primitive)
    return geom


def beams(starts: ArrayLike, ends: ArrayLike, width: float, height: float, colour: Colour, decks: ArrayLike) -> Quads:
    """Return a top and two sides for each of some bars, which stand on lines. An upright line gets a square post."""
    a, b = (np.array(each, float).reshape(-1, 3) for each in (starts, ends))
    along = (b - a) * (1, 1, 0)
    length = np.linalg.norm(along, axis=1, keepdims=True)
    along = np.where(length > width / 100, along / length.clip(1e-300), (1, 0, 0)) * width / 2
    aside, up = along[:, [1, 0, 2]] * (-1, 1, 0), np.array([0, 0, height])
    a, b = a - along, b + along
    is_post = length <= width / 100
    b_low = np.where(is_post, b * (1, 1, 0) + a * (0, 0, 1), b)
    a_high = np.where(is_post, a * (1, 1, 0) + b * (0, 0, 1), a) + up
    faces = [(a_high - aside, b + up - aside, b + up + aside, a_high + aside)]
    faces += [(a + side, b_low + side, b + up + side, a_high + side) for side in (aside, -aside)]
    if is_post.any():
        faces += [
            (a - aside, a + aside, a_high + aside, a_high - aside),
            (b_low - aside, b_low + aside, b + up + aside, b + up - aside),
        ]
    return Quads.joined([Quads.of(np.stack(face, axis=1), colour, decks) for face in faces])


def slab(outline: Outline, z: float, height: float, colour: Colour) -> Quads:
    """Return the top and the sides of a block."""
    triangulator = Triangulator()
    for x, y in outline:
        triangulator.add_polygon_vertex(triangulator.add_vertex(x, y))
    triangulator.triangulate()
    getters = (triangulator.get_triangle_v0, triangulator.get_triangle_v1, *[triangulator.get_triangle_v2] * 2)
    indices = [[get(triangle) for get in getters] for triangle in range(triangulator.get_num_triangles())]
    low, high = (np.array([(x, y, level) for x, y in outline]) for level in (z, z + height))
    sides = np.stack([low, np.roll(low, 1, axis=0), np.roll(high, 1, axis=0), high], axis=1)
    return Quads.of(np.concatenate([high[np.array(indices, int).reshape(-1, 4)], sides]), colour, z)
