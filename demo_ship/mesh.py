"""Building flat-shaded geometry."""

from collections.abc import Sequence

from panda3d.core import (
    ColorAttrib,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    LVector3,
    NodePath,
    Triangulator,
)

from demo_ship.geometry import Outline, edges, outward

Colour = tuple[float, float, float]
Corner = tuple[float, float, float]


class Mesh:
    """Collects faces for one node. A face's texture coordinates are its x and y."""

    def __init__(self, name: str) -> None:
        self._data = GeomVertexData(name, GeomVertexFormat.get_v3n3c4t2(), Geom.UH_static)
        self._triangles = GeomTriangles(Geom.UH_static)
        self._corners: list[tuple[Corner, LVector3, Colour]] = []

    def add_flat(self, outline: Outline, z: float, colour: Colour) -> None:
        """Add a level face of any shape."""
        triangulator, first = Triangulator(), len(self._corners)
        for x, y in outline:
            triangulator.add_polygon_vertex(triangulator.add_vertex(x, y))
            self._corners.append(((x, y, z), LVector3.up(), colour))
        triangulator.triangulate()
        getters = (triangulator.get_triangle_v0, triangulator.get_triangle_v1, triangulator.get_triangle_v2)
        for triangle in range(triangulator.get_num_triangles()):
            self._triangles.add_vertices(*(first + get(triangle) for get in getters))

    def add_sides(self, outline: Outline, bottom: float, top: float, colour: Colour) -> None:
        """Add upright faces round an outline."""
        for start, end in edges(outline):
            corners = ((*start, bottom), (*end, bottom), (*end, top), (*start, top))
            self._add_quad(corners, LVector3(*outward((start, end)), 0), colour)

    def attach_to(self, parent: NodePath) -> NodePath:
        """Make the node."""
        position, normal, colour, uv = (
            GeomVertexWriter(self._data, column) for column in ("vertex", "normal", "color", "texcoord")
        )
        for corner, facing, rgb in self._corners:
            position.add_data3(*corner)
            normal.add_data3(facing)
            colour.add_data4(*rgb, 1)
            uv.add_data2(*corner[:2])
        geom, node = Geom(self._data), GeomNode(self._data.get_name())
        geom.add_primitive(self._triangles)
        node.add_geom(geom)
        node.set_attrib(ColorAttrib.make_vertex())
        return parent.attach_new_node(node)

    def _add_quad(self, corners: Sequence[Corner], normal: LVector3, colour: Colour) -> None:
        first = len(self._corners)
        self._corners += [(corner, normal, colour) for corner in corners]
        self._triangles.add_vertices(first, first + 1, first + 2)
        self._triangles.add_vertices(first, first + 2, first + 3)
