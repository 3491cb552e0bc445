"""Agents and bodies that belong to NodePaths."""

import math
from typing import TYPE_CHECKING, Any, cast

from panda3d.core import NodePath

from navplugin._kernels import TICK
from navplugin.errors import PointLike, Xyz, point
from navplugin.panda.node_links import AgentLink, NodeLink
from navplugin.world.agents import Agent
from navplugin.world.handles import Body
from navplugin.world.orders import Order
from navplugin.world.places import PlaceLike

if TYPE_CHECKING:
    from navplugin.panda.plugin import NavPlugin


class NodeBody(Body):
    """A body that follows a node."""

    def __init__(self, plugin: "NavPlugin", link: NodeLink, radius: float) -> None:
        super().__init__(plugin.world, radius)
        self._link = link

    @classmethod
    def _made_of(cls, body: Any, link: NodeLink) -> "NodeBody":
        """Turn a body that has no node into one that has, in place: orders and the game already refer to it."""
        link.move(body.position)
        body.__class__, body._link = cls, link
        return cast(NodeBody, body)

    @property
    def node(self) -> NodePath:
        """The node that it follows."""
        return self._link.node

    def slide_to(self, end: PointLike) -> Xyz:
        """Slide it, and its node, from where the node is towards a point; and return where they get to."""
        self._follow_node()
        return super().slide_to(end)

    def _displace(self, position: PointLike) -> None:
        super()._displace(position)
        self._link.move(self.position)

    def _follow_node(self) -> None:
        """Put it where its node is."""
        super()._displace(self._link.position())


class NodeAgent(Agent):
    """An agent that moves and turns a node."""

    def __init__(self, plugin: "NavPlugin", link: AgentLink, **traits: Any) -> None:
        super().__init__(plugin.world, **traits)
        self._plugin, self._link = plugin, link

    @classmethod
    def _made_of(cls, agent: Any, plugin: "NavPlugin", link: AgentLink) -> "NodeAgent":
        """Turn an agent that has no node into one that has, in place: orders and the game already refer to it."""
        agent.__class__, agent._plugin, agent._link = cls, plugin, link
        agent._put_node(agent._body_at())
        return cast(NodeAgent, agent)

    @property
    def node(self) -> NodePath:
        """The node that it moves."""
        return self._link.node

    @property
    def desired_velocity(self) -> Xyz:
        """How the game should move its node, if it is `moved_by_game`. It is zero while the plugin is paused."""
        velocity = super().desired_velocity
        return (0.0, 0.0, 0.0) if self._plugin.is_paused else velocity

    def chase(self, target: Agent | Body | NodePath, reach: float = 0.2, flank: bool = False) -> Order:
        """Chase an agent, a body or any node. A node that is neither's is a point, and in nobody's way."""
        return super().chase(cast(Agent | Body, target), reach, flank)

    def _turn(self, heading: float) -> None:
        super()._turn(heading)
        self._pose_node()

    def _is(self, given: Any) -> bool:
        return given is self or (isinstance(given, NodePath) and given == self._link._path)

    def teleport(self, position: PlaceLike) -> None:
        """Put it, and its node, somewhere at once. Its order carries on from there."""
        super().teleport(position)
        self._put_node(self._body_at())

    def _displace(self, position: Xyz) -> None:
        super()._displace(position)
        if not self._crossing:
            self._put_node(position if self.moved_by_game else self.position)

    def _body_at(self) -> Xyz:
        """Return where its node belongs: one that the game moves stays as high above the floor as it was."""
        x, y, z = self.position
        return x, y, z + self._controls().lift(self._row)

    def _put_node(self, position: Xyz) -> None:
        self._link.catch_up()
        self._link.place(position, self.heading)

    def _follow_node(self) -> None:
        """Take in whatever the game has done to its node."""
        if self._link.is_gone():
            self.remove()
            return
        is_moved, is_reparented = self._link.catch_up()
        by_game = self.moved_by_game
        if not self._crossing and (is_moved or by_game):
            position = point("the position of an agent's node", self._link.position())
            is_kept = is_reparented and math.dist(position, self.position) < self.speed * TICK  # by `wrt_reparent_to`
            if by_game or not is_kept:
                super()._displace(position)
        if not by_game:
            self._show()

    def _pose_node(self) -> None:
        """Move and turn its node, unless the game has just done something to that."""
        if not (self._link.synced.is_undisturbed() or self.moved_by_game):
            self._follow_node()
        else:
            self._show()

    def _show(self) -> None:
        if self._crossing and not self._crossing.moves_node:
            return
        is_ours = self._crossing or not self.moved_by_game or self._controls().has_alighted(self._row)
        self._link.place(self._body_at() if is_ours else None, self.heading)
