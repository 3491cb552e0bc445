"""Copies a game's scene for a bake, so that the game may go on changing it.

Panda3D's own copy shares the meshes, which is cheap. But it leaves terrain behind, and it would give Bullet's shapes a
second owner. So each such node gets a stand-in, which carries what a bake needs of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from panda3d import bullet
from panda3d.core import NodePath, OmniBoundingVolume, PandaNode, ShaderTerrainMesh, Texture, TypeRegistry

from navplugin.panda.levels.bullet_shapes import PlacedShape, shapes_of
from navplugin.panda.levels.names import node_name
from navplugin.panda.levels.triangles import address

KEY = "navplugin-stand-in"
REPLACED = ("BulletBodyNode", "BulletBaseCharacterControllerNode", "BulletDebugNode", "ShaderTerrainMesh", "ActorNode")


class StandIn(NamedTuple):
    """What a bake needs of a node that is not copied."""

    shapes: Sequence[PlacedShape] = ()
    is_solid: bool = False  # its shapes stop other bodies
    is_moving: bool = False  # physics moves it, and all below it
    heightfield: Texture | None = None


def stand_in_of(node: PandaNode) -> StandIn | None:
    """Return what a copy's node stands in for, if anything."""
    return node.get_python_tag(KEY) if node.has_python_tag(KEY) else None


def snapshot(source: NodePath) -> NodePath:
    """Return a copy of a node and of those below it. The node itself counts as at rest."""
    kinds = [kind for name in REPLACED if (kind := TypeRegistry.ptr().find_type(name)).index]
    paths = [path for kind in kinds for path in source.find_all_matches(f"**/+{kind.name}")]
    leading = {address(node) for path in (source, *paths) for node in path.get_nodes()}
    copies: dict[int, PandaNode] = {}

    def copy(node: PandaNode, *, may_move: bool = True) -> PandaNode:
        if address(node) not in copies:
            is_replaced = any(map(node.is_of_type, kinds))
            if is_replaced or (paths and address(node) in leading):
                copies[address(node)] = _stand_in(node, may_move=may_move) if is_replaced else node.make_copy()
                for child in node.get_children():
                    copies[address(node)].add_child(copy(child))
            else:
                copies[address(node)] = node.copy_subgraph()
        return copies[address(node)]

    return NodePath(copy(source.node(), may_move=False))


def _stand_in(node: PandaNode, *, may_move: bool) -> PandaNode:
    if isinstance(node, ShaderTerrainMesh):
        details = StandIn(heightfield=node.heightfield and node.heightfield.make_copy())
    elif isinstance(node, bullet.BulletRigidBodyNode):
        is_solid = node.collision_response and not node.get_into_collide_mask().is_zero()
        details = StandIn(shapes_of(node), is_solid, may_move and (node.mass > 0 or node.kinematic))
    elif isinstance(node, bullet.BulletGhostNode):
        details = StandIn(shapes_of(node))
    else:
        details = StandIn(is_moving=may_move)
    copy = PandaNode("")
    copy.copy_all_properties(node)
    copy.set_name(node_name(node))
    copy.set_bounds(OmniBoundingVolume())
    copy.set_python_tag(KEY, details)
    return copy
