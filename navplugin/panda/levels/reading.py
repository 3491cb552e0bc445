"""Reads what each node of a scene is made of, and puts it in its place."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import CollisionNode, CullFaceAttrib, GeomNode, PandaNode

from navplugin.baking.heightfields import Heightfield
from navplugin.baking.marks import IGNORE, TAG
from navplugin.baking.mesh import MAX_TRIANGLES, Mesh
from navplugin.errors import MAX_MAGNITUDE, NavError
from navplugin.native.matrices import Floats, determinant, inverse, product
from navplugin.panda.axes import is_left_handed
from navplugin.panda.levels.bullet_shapes import read_shapes
from navplugin.panda.levels.graphs import Visit, matrix_of
from navplugin.panda.levels.names import node_name
from navplugin.panda.levels.snapshots import StandIn, stand_in_of
from navplugin.panda.levels.terrain import GeoMip, check_full_detail, shader_terrain
from navplugin.panda.levels.triangles import (
    NO_TRIANGLES,
    Barrier,
    Shape,
    address,
    geom_triangles,
    solid_shape,
    vertices_of,
)

EVERYTHING = "all"  # for a mark, whose extent is also that of its hidden meshes, triggers and ghosts


class Piece(NamedTuple):
    """A shape in its place."""

    shape: Shape
    is_two_sided: bool = False
    is_drawn: bool = False
    is_apart: bool = False  # it makes no solid together with the rest of its node


class Reader:
    """Reads nodes' shapes; the triangles of a mesh that has instances, once.

    Args:
        terrains: What `geomip_blocks` has found.
    """

    def __init__(self, terrains: Mapping[int, GeoMip]) -> None:
        self._terrains = terrains
        self._known: dict[int, tuple[object, Floats]] = {}  # by the address of a Geom or its vertices, which it holds
        self._count = 0

    def pieces(self, visit: Visit, geometry: str) -> Iterator[Piece]:
        """Yield a node's shapes, of one of a recipe's geometries or of `EVERYTHING`."""
        node, takes_all = visit.node, geometry == EVERYTHING
        is_drawn = takes_all or (geometry != "collision" and not visit.is_hidden)
        if isinstance(node, GeomNode):
            if is_drawn or (geometry != "visible" and visit.is_hidden and _is_collided_with(node)):
                yield from self._meshes(node, visit)
        elif isinstance(node, CollisionNode):
            if takes_all or (geometry != "visible" and not node.get_into_collide_mask().is_zero()):
                shapes = [solid_shape(each) for each in node.get_solids() if takes_all or each.is_tangible()]
                triangles = np.concatenate([NO_TRIANGLES, *(each for each in shapes if isinstance(each, np.ndarray))])
                whole: list[Shape] = [triangles, *(each for each in shapes if isinstance(each, Barrier))]
                for shape in whole:
                    yield Piece(self._placed(shape, product(matrix_of(node), visit.matrix), node))
        elif stand_in := stand_in_of(node):
            is_solid = takes_all or (geometry != "visible" and stand_in.is_solid)
            try:
                yield from self._stood_in_for(stand_in, visit, is_drawn=is_drawn, is_solid=is_solid)
            except NavError as error:
                raise NavError(f"in node {node_name(node)!r}, {error}") from None

    def start_again(self) -> None:
        """Stop counting the triangles that have been read towards the limit."""
        self._count = 0

    def _stood_in_for(self, stand_in: StandIn, visit: Visit, *, is_drawn: bool, is_solid: bool) -> Iterator[Piece]:
        matrix = product(matrix_of(visit.node), visit.matrix)
        if stand_in.heightfield and is_drawn:
            yield Piece(self._placed(shader_terrain(stand_in.heightfield), matrix, visit.node))
        for shape, own in read_shapes(stand_in.shapes, matrix) if is_solid else ():
            yield Piece(self._placed(shape, own, visit.node), is_two_sided=True, is_apart=True)

    def _meshes(self, node: GeomNode, visit: Visit) -> Iterator[Piece]:
        matrix = product(matrix_of(node), visit.matrix)
        for geom, own in zip(node.get_geoms(), node.get_geom_states(), strict=True):
            geomip = self._terrains.get(address(geom))
            if geomip and (terrain := geomip.block(geom, matrix_of(node))):
                yield Piece(self._placed(terrain, visit.matrix, node))
                continue
            if not geomip:
                check_full_detail(node, geom)
            culling = visit.state.compose(node.get_state()).compose(own).get_attrib(CullFaceAttrib)
            mode = culling.get_effective_mode() if isinstance(culling, CullFaceAttrib) else None
            # A mirrored node is meant to face as it did, whether or not its culling has been reversed to show that.
            is_mirrored = determinant(matrix) < 0
            is_clockwise = not is_mirrored if mode == CullFaceAttrib.M_cull_counter_clockwise else is_left_handed()
            triangles = self._triangles_of(geom)[:, :: -1 if is_clockwise else 1]
            yield Piece(self._placed(triangles, matrix, node), mode == CullFaceAttrib.M_cull_none, not visit.is_hidden)

    def _triangles_of(self, geom: Any) -> Floats:
        if address(geom) not in self._known:
            self._check(sum(each.get_num_faces() for each in geom.get_primitives()))
            data = geom.get_vertex_data()
            if address(data) not in self._known:
                self._known[address(data)] = data, vertices_of(data)
            self._known[address(geom)] = geom, geom_triangles(geom, self._known[address(data)][1])
        return self._known[address(geom)][1]

    def _check(self, more: int) -> None:
        if self._count + more > MAX_TRIANGLES:
            raise NavError(
                f"it has more than the limit of {MAX_TRIANGLES:,} triangles; bake a simpler mesh, or its collision"
                f' geometry, or set the tag "{TAG}" to "{IGNORE}" on its details'
            )

    def _placed(self, shape: Shape, matrix: Floats, node: PandaNode) -> Shape:
        if isinstance(shape, Heightfield):
            placed(shape.hull(), matrix, node)
            return shape._replace(matrix=product(shape.matrix, matrix))
        if isinstance(shape, Barrier):
            is_sound = np.isfinite(shape.factors).all() and np.isfinite(matrix).all() and determinant(matrix)
            return Barrier(product(shape.factors, inverse(matrix).T)) if is_sound else NO_TRIANGLES
        self._check(len(shape))
        self._count += len(shape)
        triangles = placed(shape, matrix, node).reshape(-1, 3, 3)
        return triangles[:, ::-1] if determinant(matrix) < 0 else triangles


def placed(points: Floats, matrix: Floats, node: PandaNode) -> Floats:
    """Return some of a node's points after a transform, N x 3."""
    with np.errstate(all="ignore"):
        moved = product(points.reshape(-1, 3), matrix[:3, :3]) + matrix[3, :3]
    if not (np.abs(moved) <= MAX_MAGNITUDE).all():
        raise NavError(f"node {node_name(node)!r} has a vertex that is not finite, or is beyond {MAX_MAGNITUDE:g}")
    return moved


def mesh_of(nodes: Sequence[Sequence[Piece]]) -> Mesh:
    """Return the mesh that some nodes' pieces make."""
    rows, number = [(NO_TRIANGLES, 0, False, False)], 0
    for pieces in nodes:
        number += 1
        for shape, is_two_sided, is_drawn, is_apart in pieces:
            number += is_apart
            rows += [(shape, number, is_two_sided, is_drawn)] if isinstance(shape, np.ndarray) else []
    triangles, numbers, two_sided, drawn = zip(*rows, strict=True)
    sizes, shapes = list(map(len, triangles)), [piece.shape for pieces in nodes for piece in pieces]
    return Mesh(
        np.concatenate(triangles),
        np.repeat(numbers, sizes).astype(np.int32),
        np.repeat(two_sided, sizes),
        np.repeat(drawn, sizes),
        tuple(each for each in shapes if isinstance(each, Heightfield)),
        tuple(each.factors for each in shapes if isinstance(each, Barrier)),
    )


def _is_collided_with(node: GeomNode) -> bool:
    """Say whether a game has given a mesh a collide mask of its own, as it does an invisible barrier."""
    return not (node.get_into_collide_mask() & ~GeomNode.get_default_collide_mask()).is_zero()
