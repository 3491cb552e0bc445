"""Reads the triangles and the marks of a scene graph, in double precision."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
from panda3d.core import CollisionNode, CullFaceAttrib, GeomNode, NodePath, PandaNode, RenderState

from navplugin.baking.marks import IGNORE, TAG, Tagged, kind_of, mark_of, named_apart
from navplugin.baking.mesh import MAX_NODES, MAX_TRIANGLES, Floats, Mesh
from navplugin.errors import MAX_MAGNITUDE, NavError, Xyz, shown
from navplugin.layout.baked import Mark, Recipe
from navplugin.layout.outlines import Bounds
from navplugin.panda.axes import Axes, is_left_handed
from navplugin.panda.levels.graphs import Visit, matrix_of, net_matrix, walk
from navplugin.panda.levels.model_files import find_model, load_model
from navplugin.panda.levels.names import node_name, node_tag, node_tags
from navplugin.panda.levels.triangles import CUBE, NO_TRIANGLES, geom_triangles, solid_triangles, vertices_of

NODES_AT_A_TIME = 20  # about a millisecond's reading


class Scene:
    """A model to bake. A NodePath is copied, which shares its meshes, so that the game may go on changing it."""

    def __init__(self, source: Any, root: Any) -> None:
        self._holder, self._file, self.is_node = NodePath("model"), None, isinstance(source, NodePath)
        self._matrix, self._state = np.eye(4), RenderState.make_empty()
        if root is not None and not (isinstance(source, NodePath) and isinstance(root, NodePath) and root):
            raise NavError(f"root must be a NodePath that is not empty, and is only for baking one; not {shown(root)}")
        if not isinstance(source, NodePath):
            self._file = find_model(source)
            self.called = self._file.to_os_specific()
            return
        if source.is_empty():
            raise NavError("the model is an empty NodePath")
        self.called = f"node {node_name(source)!r}"
        NodePath.copy_to(source, self._holder).show()
        if source.has_parent():
            self._matrix, self._state = net_matrix(source.get_parent()), source.get_parent().get_net_state()
        if root is not None:
            if not np.linalg.det(net_matrix(root)):
                raise NavError("root has a scale of zero, so nothing can be relative to it")
            self._matrix = self._matrix @ np.linalg.inv(net_matrix(root))

    def read(self, recipe: Recipe, within: Bounds | None) -> Generator[None, None, tuple[Mesh, list[Mark]]]:
        """Return all the marks, and the triangles of the nodes that may reach into a box."""
        if self._file is not None:
            load_model(self._file).reparent_to(self._holder)
        if self._holder.node().count_num_descendants() > MAX_NODES:
            raise NavError(f"it has more than the limit of {MAX_NODES:,} nodes, instances included; flatten it")
        space = self._matrix @ np.array(Axes(recipe.up).matrix()).T
        reader, marks = _Reader(), []
        for path in sorted(self._holder.find_all_matches(f"**/={TAG}"), key=_place_in_graph):
            if all(_kind(each.node()) != IGNORE for each in path.get_ancestors()):
                marks.append(mark_of(self._tagged(path, space, reader)))
            yield
        pieces = []
        for count, visit in enumerate(walk(Visit(self._holder.node(), space, self._state, False), within)):
            pieces += [(count, *piece) for piece in reader.pieces(visit, recipe.geometry)]
            if count % NODES_AT_A_TIME == 0:
                yield
        nodes, triangles, two_sided = zip((0, NO_TRIANGLES, False), *pieces, strict=True)
        sizes = list(map(len, triangles))
        mesh = Mesh(np.concatenate(triangles), np.repeat(nodes, sizes).astype(np.int32), np.repeat(two_sided, sizes))
        return mesh, named_apart(marks)

    def _tagged(self, path: NodePath, space: Floats, reader: "_Reader") -> Tagged:
        def origin(of: NodePath) -> Xyz:
            x, y, z, _ = (net_matrix(of) @ space)[3].tolist()
            return x, y, z

        def find(name: str) -> Xyz | None:
            above = set(path.get_ancestors())  # an instance's link ends within that instance
            shared = {
                each: len(above.intersection(each.get_ancestors())) for each in self._by_name[name] if each != path
            }
            return origin(max(shared, key=shared.__getitem__)) if shared else None

        visits = walk(Visit(path.node(), net_matrix(path.get_parent()) @ space, self._state, False), None)
        shown_too = (visit._replace(is_hidden=False) for visit in visits)
        points = np.concatenate(
            [NO_TRIANGLES, *(each for visit in shown_too for each, _ in reader.pieces(visit, "both"))]
        )
        points = points if len(points) else _placed(CUBE, net_matrix(path) @ space, path.node())
        return Tagged(node_name(path), node_tags(path.node()), origin(path), points.reshape(-1, 3), find)

    @functools.cached_property
    def _by_name(self) -> defaultdict[str, list[NodePath]]:
        found = defaultdict(list)
        for path in self._holder.find_all_matches("**"):
            found[node_name(path)].append(path)
        return found


class _Reader:
    """Reads nodes' triangles; those of a mesh that has instances, once."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, Floats]] = {}  # by the address of a Geom or its vertices, which it holds
        self._count = 0

    def pieces(self, visit: Visit, geometry: str) -> Iterator[tuple[Floats, bool]]:
        """Yield a node's triangles, a mesh at a time, and whether they are two-sided."""
        node = visit.node
        if isinstance(node, CollisionNode) and geometry != "visible" and not node.get_into_collide_mask().is_zero():
            yield (
                self._counted(np.concatenate([NO_TRIANGLES, *map(solid_triangles, node.get_solids())]), visit, False),
                False,
            )
        elif isinstance(node, GeomNode) and geometry != "collision" and not visit.is_hidden:
            for geom, own in zip(node.get_geoms(), node.get_geom_states(), strict=True):
                culling = visit.state.compose(node.get_state()).compose(own).get_attrib(CullFaceAttrib)
                mode = culling.get_effective_mode() if isinstance(culling, CullFaceAttrib) else None
                triangles = self._counted(
                    self._triangles_of(geom), visit, mode == CullFaceAttrib.M_cull_counter_clockwise
                )
                yield triangles, mode == CullFaceAttrib.M_cull_none

    def _triangles_of(self, geom: Any) -> Floats:
        if geom.this not in self._known:
            self._check(sum(each.get_num_faces() for each in geom.get_primitives()))
            data = geom.get_vertex_data()
            if data.this not in self._known:
                self._known[data.this] = data, vertices_of(data)
            self._known[geom.this] = geom, geom_triangles(geom, self._known[data.this][1])
        return self._known[geom.this][1]

    def _check(self, more: int) -> None:
        if self._count + more > MAX_TRIANGLES:
            raise NavError(
                f"it has more than the limit of {MAX_TRIANGLES:,} triangles; bake a simpler mesh, or its collision"
                f' geometry, or set the tag "{TAG}" to "{IGNORE}" on its details'
            )

    def _counted(self, triangles: Floats, visit: Visit, is_reversed: bool) -> Floats:
        self._check(len(triangles))
        self._count += len(triangles)
        matrix = matrix_of(visit.node) @ visit.matrix
        placed = _placed(triangles, matrix, visit.node)
        # A mirrored node is meant to face as it did, whether or not its culling has been reversed to show that.
        is_mirrored = (np.linalg.det(matrix[:3, :3]) < 0) != is_left_handed()
        return placed[:, ::-1] if is_reversed or is_mirrored else placed


def _kind(node: PandaNode) -> str | None:
    return kind_of(node_name(node), {TAG: node_tag(node, TAG)}) if node.has_tag(TAG) else None


def _place_in_graph(path: NodePath) -> list[int]:
    """Return which child a node is of which child, and so on from the top."""
    nodes = list(path.get_nodes())[::-1]
    return [parent.find_child(child) for parent, child in itertools.pairwise(nodes)]


def _placed(triangles: Floats, matrix: Floats, node: PandaNode) -> Floats:
    with np.errstate(all="ignore"):
        placed = (triangles.reshape(-1, 3) @ matrix[:3, :3] + matrix[3, :3]).reshape(-1, 3, 3)
    if not (np.abs(placed) <= MAX_MAGNITUDE).all():
        raise NavError(f"node {node_name(node)!r} has a vertex that is not finite, or is beyond {MAX_MAGNITUDE:g}")
    return placed
