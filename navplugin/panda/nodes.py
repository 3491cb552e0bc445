"""Agents and bodies that belong to NodePaths."""

from typing import TYPE_CHECKING, Any

from panda3d.core import NodePath

from navplugin.errors import NavError, PointLike, Xyz, at_least
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Xy
from navplugin.world.handles import Agent, Body
from navplugin.world.orders import Order
from navplugin.world.places import PlaceLike

if TYPE_CHECKING:
    from navplugin.panda.plugin import NavPlugin


class NodeLink:
    """A game's node, as seen from the plugin's root."""

    def __init__(self, node: NodePath, root: NodePath) -> None:
        if not isinstance(node, NodePath) or node.is_empty():
            raise NavError(f"expected a NodePath that is not empty, not {node!r}")
        self.node, self._root = node, root
        self._path, self._had_parent = NodePath(node), node.has_parent()  # `remove_node` empties the game's copy

    def is_gone(self) -> bool:
        """Say whether the game has removed the node, or detached it."""
        return self.node.is_empty() or (self._had_parent and not self._path.has_parent())

    def position(self) -> PointLike:
        """Return where the node is."""
        return self._path.get_pos(self._root)

    def heading(self) -> float:
        """Return the way that the node faces."""
        return self._path.get_h(self._root)

    def footprint(self) -> tuple[list[Xy], float, float]:
        """Return the outline, the z and the height of the node's bounding box, turned as the node is."""
        upright = self._root.attach_new_node("upright")
        upright.set_h(self.heading())
        bounds = self._path.get_tight_bounds(upright)
        upright.remove_node()
        if not bounds:
            raise NavError(f"{self._path} has no visible geometry to take a size from; add an obstacle and attach it")
        (left, bottom, low), (right, top, high) = bounds
        corners = ((left, bottom), (right, bottom), (right, top), (left, top))
        return list(Motion(turn=self.heading()).of_outline(corners)), low, high - low

    def place(self, x: float, y: float, z: float, heading: float) -> None:
        """Move and turn the node."""
        self._path.set_pos(self._root, x, y, z)
        self._path.set_h(self._root, heading)


class NodeBody(Body):
    """A body that follows a node."""

    def __init__(self, plugin: "NavPlugin", link: NodeLink, radius: float) -> None:
        super().__init__(plugin.world, radius)
        self._link = link

    @property
    def node(self) -> NodePath:
        """The node that it follows."""
        return self._link.node

    def slide_to(self, end: PointLike) -> Xyz:
        """Slide it, and its node, from where the node is towards a point; and return where they get to."""
        self._table()
        self.position = self._link.position()
        where = super().slide_to(end)
        self._link.place(*where, self._link.heading())
        return where


class NodeAgent(Agent):
    """An agent that moves and turns a node."""

    def __init__(self, plugin: "NavPlugin", link: NodeLink, **traits: Any) -> None:
        super().__init__(plugin.world, **traits)
        self._plugin, self._link = plugin, link

    @property
    def node(self) -> NodePath:
        """The node that it moves."""
        return self._link.node

    def chase(self, target: Agent | Body | NodePath, reach: float = 0.2) -> Order:
        """Chase an agent, a body or any node. A node that is neither's is a point, and in nobody's way."""
        self._table()
        at_least("reach", reach, 0)
        return super().chase(self._as_target(target), reach)

    def _as_target(self, given: Any) -> Any:
        return self._plugin._target_for(given) if isinstance(given, NodePath) else given

    def teleport(self, position: PlaceLike) -> None:
        """Put it, and its node, somewhere at once. Its order carries on from there."""
        super().teleport(position)
        self._link.place(*self.position, self.heading)
