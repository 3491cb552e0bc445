"""Building geometry whose light is painted into its vertices."""

import array
from collections.abc import Sequence

from panda3d.core import (
    ColorAttrib,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    TransparencyAttrib,
    Triangulator,
)

from demo_ship.geometry import Outline, Point, Xyz, circle, edges, is_convex, outward
from demo_ship.view.palette import Colour, shaded

Paint = Colour | tuple[float, float, float, float]  # with or without an opacity

SUN = (-0.45, -0.75)  # the way that the brightest upright faces look

_COLUMNS = GeomVertexArrayFormat()
_COLUMNS.add_column("vertex", 3, Geom.NT_float32, Geom.C_point)
_COLUMNS.add_column("color", 4, Geom.NT_float32, Geom.C_color)
_COLUMNS.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord)
_FORMAT = GeomVertexFormat.register_format(_COLUMNS)
_ROW = 9  # numbers


def rgba(paint: Paint) -> tuple[float, float, float, float]:
    """Return a paint with its opacity."""
    return paint if len(paint) == 4 else (*paint, 1)


def sunlight(facing: Point) -> float:
    """Return how brightly an upright face is lit."""
    return 0.72 + 0.28 * (facing[0] * SUN[0] + facing[1] * SUN[1])


class Mesh:
    """Collects faces for one node. A face's texture coordinates are its x and y."""

    def __init__(self, name: str) -> None:
        self._name, self._rows, self._indices = name, array.array("f"), array.array("I")

    def add_fan(self, corners: Sequence[Xyz], paints: Sequence[Paint]) -> None:
        """Add a face, all of which can be seen from its first corner, with a paint for each corner."""
        first = self._add_corners(corners, paints)
        for index in range(first + 1, first + len(corners) - 1):
            self._indices.extend((first, index, index + 1))

    def add_flat(self, outline: Outline, z: float, paint: Paint) -> None:
        """Add a level, convex face."""
        self.add_fan([(x, y, z) for x, y in outline], [paint] * len(outline))

    def add_shape(self, outline: Outline, z: float, paint: Paint) -> None:
        """Add a level face that may be concave. It must not cross itself, or Panda3D's triangulator can crash."""
        if is_convex(outline):
            self.add_flat(outline, z, paint)
            return
        triangulator = Triangulator()
        first = self._add_corners([(x, y, z) for x, y in outline], [paint] * len(outline))
        for x, y in outline:
            triangulator.add_polygon_vertex(triangulator.add_vertex(x, y))
        triangulator.triangulate()
        getters = (triangulator.get_triangle_v0, triangulator.get_triangle_v1, triangulator.get_triangle_v2)
        self._indices.extend(first + get(each) for each in range(triangulator.get_num_triangles()) for get in getters)

    def add_skirt(self, lower: Outline, upper: Outline, bottom: float, top: float, colour: Colour) -> None:
        """Add sunlit faces between two outlines that have the same number of corners."""
        for (a, b), (d, c) in zip(edges(lower), edges(upper), strict=True):
            lit = shaded(colour, sunlight(outward((a, b))))
            foot = shaded(lit, 0.7)
            self.add_fan([(*a, bottom), (*b, bottom), (*c, top), (*d, top)], [foot, foot, lit, lit])

    def add_block(self, outline: Outline, bottom: float, top: float, colour: Colour) -> None:
        """Add an upright prism."""
        self.add_skirt(outline, outline, bottom, top, colour)
        self.add_shape(outline, top, colour)

    def add_ring(self, centre: Point, radii: tuple[float, float], z: float, paints: tuple[Paint, Paint]) -> None:
        """Add a level ring, with an inner and an outer radius and paint."""
        inner, outer = (edges(circle(centre, radius, 28)) for radius in radii)
        for (a, d), (b, c) in zip(inner, outer, strict=True):
            self.add_fan([(*a, z), (*b, z), (*c, z), (*d, z)], [paints[0], paints[1], paints[1], paints[0]])

    def attach_to(self, parent: NodePath, *, is_clear: bool = False) -> NodePath:
        """Make the node. One that `is_clear` heeds its paints' opacity."""
        data, triangles = GeomVertexData(self._name, _FORMAT, Geom.UH_static), GeomTriangles(Geom.UH_static)
        data.modify_array_handle(0).copy_data_from(self._rows.tobytes())
        triangles.set_index_type(Geom.NT_uint32)
        triangles.modify_vertices().modify_handle().copy_data_from(self._indices.tobytes())
        geom, node = Geom(data), GeomNode(self._name)
        geom.add_primitive(triangles)
        node.add_geom(geom)
        node.set_attrib(ColorAttrib.make_vertex())
        path = parent.attach_new_node(node)
        path.set_light_off()
        if is_clear:
            path.set_transparency(TransparencyAttrib.M_alpha)
            path.set_depth_write(False)
        return path

    def _add_corners(self, corners: Sequence[Xyz], paints: Sequence[Paint]) -> int:
        first = len(self._rows) // _ROW
        for corner, paint in zip(corners, paints, strict=True):
            self._rows.extend((*corner, *rgba(paint), *corner[:2]))
        return first
