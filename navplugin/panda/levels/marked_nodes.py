"""Reads the marks of a scene, also where flattening has moved their transforms into their meshes or merged them."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from panda3d.core import NodePath, PandaNode, RenderState

from navplugin.baking.clusters import clusters
from navplugin.baking.marks import IGNORE, TAG, Tagged, kind_of, mark_of
from navplugin.errors import NavError, Xyz
from navplugin.layout.baked import Mark
from navplugin.native.matrices import Floats, product
from navplugin.panda.levels.graphs import Visit, is_shown, net_matrix, walk
from navplugin.panda.levels.names import node_name, node_tag, node_tags
from navplugin.panda.levels.reading import EVERYTHING, Reader, mesh_of, placed
from navplugin.panda.levels.triangles import CUBE, NO_TRIANGLES

FLATTENED = "as flattening leaves a node without a mesh; bake before you flatten, or give it a mesh"


class MarkedNodes:
    """The marks below a node.

    Args:
        holder: The node, whose one child is the model.
        space: Takes its space to the layout's.
        reader: Reads the marks' meshes.
        gap: The meshes of one flattened node that are further apart than this were nodes of their own.
    """

    def __init__(self, holder: NodePath, space: Floats, reader: Reader, gap: float) -> None:
        self._holder, self._space, self._reader, self._gap = holder, space, reader, gap

    def __iter__(self) -> Iterator[Mark]:
        """Yield them in the order of the graph."""
        for path in sorted(filter(is_shown, self._holder.find_all_matches(f"**/={TAG}")), key=_place_in_graph):
            if all(_kind(each) != IGNORE for each in path.get_nodes()):
                yield from self._marks_of(path)

    def _marks_of(self, path: NodePath) -> Iterator[Mark]:
        name, kind, triangles = node_name(path), _kind(path.node()), self._triangles(path)
        if len(triangles):
            is_merged = kind != "link" and _is_flat(path) and _has_no_transforms(path)
            groups = [each.reshape(-1, 3) for each in (clusters(triangles, self._gap) if is_merged else [triangles])]
        elif _is_flat(path) and kind != "link" and (kind != "seed" or _has_no_transforms(self._holder.get_child(0))):
            raise NavError(f"{kind} {name!r} has neither a mesh nor a place, {FLATTENED}")
        else:
            groups = [placed(CUBE, product(net_matrix(path), self._space), path.node())]
        for points in groups:
            origin = self._origin(path, points if len(triangles) else NO_TRIANGLES)
            yield mark_of(Tagged(name, node_tags(path.node()), origin, points, functools.partial(self._find, path)))

    def _triangles(self, path: NodePath) -> Floats:
        first = Visit(path.node(), product(net_matrix(path.get_parent()), self._space), RenderState.make_empty(), False)
        return mesh_of([list(self._reader.pieces(visit, EVERYTHING)) for visit in walk(first, None)]).corners

    def _origin(self, path: NodePath, mesh: Floats) -> Xyz:
        """Return a node's origin; or if it has none of its own, the foot of a mesh that is elsewhere."""
        origin, points = product(net_matrix(path), self._space)[3, :3], mesh.reshape(-1, 3)
        if len(points) and _is_flat(path):
            low, high = points.min(0), points.max(0)
            if (origin < low - self._gap).any() or (origin > high + self._gap).any():
                origin = np.r_[(low + high)[:2] / 2, low[2]]
        x, y, z = origin.tolist()
        return x, y, z

    def _find(self, start: NodePath, name: str) -> Xyz | None:
        above = set(start.get_ancestors())  # an instance's link ends within that instance
        named = [each for each in self._by_name[name] if each != start and is_shown(each)]
        if not named:
            return None
        end = max(named, key=lambda each: len(above.intersection(each.get_ancestors())))
        mesh = self._triangles(end) if _is_flat(end) else NO_TRIANGLES
        if _is_flat(start) and _is_flat(end) and not (len(mesh) and len(self._triangles(start))):
            raise NavError(f"an end of link {node_name(start)!r} has neither a mesh nor a place, {FLATTENED}")
        return self._origin(end, mesh)

    @functools.cached_property
    def _by_name(self) -> defaultdict[str, list[NodePath]]:
        found = defaultdict(list)
        for path in self._holder.find_all_matches("**"):
            found[node_name(path)].append(path)
        return found


def _kind(node: PandaNode) -> str | None:
    return kind_of(node_name(node), {TAG: node_tag(node, TAG)}) if node.has_tag(TAG) else None


def _is_flat(path: NodePath) -> bool:
    """Say whether a node has no transform within its model, as after flattening."""
    return all(each.get_transform().is_identity() for each in list(path.get_nodes())[:-2])


def _has_no_transforms(path: NodePath) -> bool:
    """Say whether none of the nodes below one has a transform."""
    return all(each.get_transform().is_identity() for each in path.find_all_matches("**/*"))


def _place_in_graph(path: NodePath) -> list[int]:
    """Return which child a node is of which child, and so on from the top."""
    nodes = list(path.get_nodes())[::-1]
    return [parent.find_child(child) for parent, child in itertools.pairwise(nodes)]
