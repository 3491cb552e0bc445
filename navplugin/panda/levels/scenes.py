"""Reads the geometry and the marks of a scene graph, in double precision."""

from collections.abc import Generator
from typing import Any

import numpy as np
from panda3d.core import ModelRoot, NodePath, RenderState

from navplugin.baking.marks import named_apart
from navplugin.baking.mesh import MAX_NODES, Mesh
from navplugin.baking.planes import wide_sheets
from navplugin.errors import NavError, shown
from navplugin.layout.baked import Mark, Recipe
from navplugin.layout.outlines import Bounds
from navplugin.native.matrices import determinant, inverse, product
from navplugin.panda.axes import Axes
from navplugin.panda.levels.graphs import Visit, net_matrix, walk
from navplugin.panda.levels.marked_nodes import MarkedNodes
from navplugin.panda.levels.model_files import find_model, load_model, states_its_axes
from navplugin.panda.levels.names import node_name
from navplugin.panda.levels.reading import Reader, mesh_of
from navplugin.panda.levels.snapshots import snapshot
from navplugin.panda.levels.terrain import geomip_blocks

NODES_AT_A_TIME = 20  # about a millisecond's reading
MARK_GAP_HEIGHTS = 0.25  # of the agent: meshes that are nearer each other belong to one mark


class Scene:
    """A model to bake. A NodePath is copied, which shares its meshes, so that the game may go on changing it."""

    def __init__(self, source: Any, root: Any) -> None:
        self._holder, self._file, self.is_node = NodePath("model"), None, isinstance(source, NodePath)
        self._matrix, self._state, self._reader = np.eye(4), RenderState.make_empty(), Reader({})
        if root is not None and not (isinstance(source, NodePath) and isinstance(root, NodePath) and root):
            raise NavError(f"root must be a NodePath that is not empty, and is only for baking one; not {shown(root)}")
        if not isinstance(source, NodePath):
            self._file = find_model(source)
            self.called, self.has_known_axes = self._file.to_os_specific(), states_its_axes(self._file)
            return
        if source.is_empty():
            raise NavError("the model is an empty NodePath")
        self.called = f"node {node_name(source)!r}"
        _check_count(source, f"{self.called} cannot be baked: it")
        self.has_known_axes, self._reader = _has_known_axes(source), Reader(geomip_blocks(source))
        snapshot(source).reparent_to(self._holder)
        self._holder.get_child(0).show()
        if source.has_parent():
            self._matrix, self._state = net_matrix(source.get_parent()), source.get_parent().get_net_state()
        if root is not None:
            if not determinant(net_matrix(root)):
                raise NavError("root has a scale of zero, so nothing can be relative to it")
            self._matrix = product(self._matrix, inverse(net_matrix(root)))

    def read(self, recipe: Recipe, within: Bounds | None) -> Generator[None, None, tuple[Mesh, list[Mark]]]:
        """Return all the marks, and the geometry of the nodes that may reach into a box."""
        if self._file is not None:
            _check_count(model := load_model(self._file), "it")
            snapshot(model).reparent_to(self._holder)
        space, marks = product(self._matrix, np.array(Axes(recipe.up).matrix()).T), []
        for mark in MarkedNodes(self._holder, space, self._reader, MARK_GAP_HEIGHTS * recipe.agent_height):
            marks.append(mark)
            yield
        mesh = yield from self._mesh(Visit(self._holder.node(), space, self._state, False), recipe, within)
        if within and (mesh.barriers or wide_sheets(mesh)):  # what comes of these depends on the whole level
            self._reader.start_again()
            mesh = yield from self._mesh(Visit(self._holder.node(), space, self._state, False), recipe, None)
        return mesh, named_apart(marks)

    def _mesh(self, first: Visit, recipe: Recipe, within: Bounds | None) -> Generator[None, None, Mesh]:
        nodes = []
        for count, visit in enumerate(walk(first, within)):
            nodes.append(list(self._reader.pieces(visit, recipe.geometry)))
            if count % NODES_AT_A_TIME == 0:
                yield
        return mesh_of(nodes)


def _check_count(model: NodePath, subject: str) -> None:
    if model.node().count_num_descendants() > MAX_NODES:
        raise NavError(f"{subject} has more than the limit of {MAX_NODES:,} nodes, instances included; flatten it")


def _has_known_axes(source: NodePath) -> bool:
    """Say whether a node is other than a model, still unturned, from a file that does not say which way is up."""
    while not isinstance(source.node(), ModelRoot) and source.get_num_children() == 1:
        source = source.get_child(0)
    node = source.node()
    is_unturned = net_matrix(source)[2, 2] != 0 and not net_matrix(source)[2, :2].any()
    return not (isinstance(node, ModelRoot) and is_unturned) or states_its_axes(node.get_fullpath())
