"""Walks a scene graph as a bake sees it, with transforms in double precision."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    BoundingBox,
    BoundingSphere,
    LODNode,
    NodePath,
    PandaNode,
    RenderState,
    SequenceNode,
    SwitchNode,
)

from navplugin._kernels import hypot
from navplugin.baking.marks import TAG
from navplugin.errors import NavError
from navplugin.layout.outlines import Bounds
from navplugin.native.matrices import Floats, product
from navplugin.panda.levels.names import node_name
from navplugin.panda.levels.snapshots import stand_in_of


class Visit(NamedTuple):
    """A node, with what it gets from those above it."""

    node: PandaNode
    matrix: Floats  # of its parent
    state: RenderState
    is_hidden: bool


def matrix_of(node: PandaNode) -> Floats:
    """Return a node's transform from its parent."""
    transform = node.get_transform()
    if transform.is_invalid():
        raise NavError(f"node {node_name(node)!r} has an invalid transform")
    return np.eye(4) if transform.is_identity() else np.array(transform.get_mat(), float)


def net_matrix(path: NodePath) -> Floats:
    """Return a node's transform from the top of its graph. Panda3D's own would be in single precision."""
    return functools.reduce(product, (matrix_of(each.node()) for each in path.get_ancestors()))


def walk(first: Visit, within: Bounds | None) -> Iterator[Visit]:
    """Yield a node and those below it, without those that are marked, switched off, moving or clear of a box."""
    pending = [first]
    while pending:
        yield (visit := pending.pop())
        node = visit.node
        if children := _children_of(node):
            matrix, state = product(matrix_of(node), visit.matrix), visit.state.compose(node.get_state())
            flat = matrix[:, :2].T.tolist()
            pending += [
                Visit(child, matrix, state, visit.is_hidden or child.is_overall_hidden())
                for child in reversed(children)
                if not (child.has_tag(TAG) or _is_moving(child)) and (within is None or _may_reach(child, flat, within))
            ]


def is_shown(path: NodePath) -> bool:
    """Say whether no node above one has switched it off."""
    pairs = itertools.pairwise(path.get_nodes())
    return all((only := _only_child(parent)) is None or parent.find_child(child) == only for child, parent in pairs)


def _children_of(node: PandaNode) -> list[PandaNode]:
    children, only = list(node.get_children()), _only_child(node)
    return children if only is None else children[only:][:1]


def _only_child(node: PandaNode) -> int | None:
    """Return which child counts, if a node shows one at a time."""
    if isinstance(node, LODNode) and node.get_num_switches():
        return node.get_highest_switch()  # the finest
    if isinstance(node, SequenceNode):
        return node.get_frame()
    return node.get_visible_child() if isinstance(node, SwitchNode) else None


def _is_moving(node: PandaNode) -> bool:
    stand_in = stand_in_of(node)
    return stand_in is not None and stand_in.is_moving


def _may_reach(node: PandaNode, flat: list[list[float]], box: Bounds) -> bool:
    """Say whether anything at or below a node may be within a box. `flat` is two columns of its parent's matrix."""
    volume = node.get_bounds()
    if volume.is_empty() or volume.is_infinite() or not isinstance(volume, BoundingSphere | BoundingBox):
        return not volume.is_empty()
    # The box's diagonal is longer than a bounding sphere's, by as much as Panda3D's can fall short under a shear.
    centre, reach = volume.get_approx_center(), (volume.get_max() - volume.get_min()).length() / 2
    for (x, y, z, shift), low, high in zip(flat, box[:2], box[2:], strict=True):
        middle, margin = centre.x * x + centre.y * y + centre.z * z + shift, reach * hypot(x, y, z)
        if not low - margin <= middle <= high + margin:
            return False
    return True
