"""Keeps a plugin's agents and bodies in step with their nodes, at little cost a frame."""

from panda3d.core import NodePath

from navplugin._kernels import NodeSync, SyncedNode
from navplugin.errors import NavError
from navplugin.panda.axes import Axes
from navplugin.panda.nodes import NodeAgent, NodeBody
from navplugin.world.world import World


class Followers:
    """The agents and bodies that belong to nodes."""

    def __init__(self, world: World, root: NodePath, axes: Axes) -> None:
        self._world, self._sync = (
            world,
            NodeSync(world._table, root, axes.angle, axes.angle_sign, world.settings.lockstep),
        )
        self._all: list[NodeAgent | NodeBody] = []
        self._by_node: dict[NodePath, NodeAgent | NodeBody] = {}  # an agent or a body hides a point to chase
        self._bodies: list[NodeBody] = []
        self._synced: list[SyncedNode | None] = []  # of agents, by row
        self._removals = world._removals

    def add(self, follower: NodeAgent | NodeBody) -> None:
        """Follow a node."""
        self._all.append(follower)
        follower._node_options = follower._link.options
        if follower.radius or not self.of(follower._link._path):
            self._by_node[follower._link._path] = follower
        if isinstance(follower, NodeAgent):
            self._synced += [None] * (follower._row + 1 - len(self._synced))
            self._synced[follower._row] = follower._link.synced
        else:
            self._bodies.append(follower)

    def of(self, node: NodePath) -> NodeAgent | NodeBody | None:
        """Return the agent or body of a node, or else its point to chase, if it has one."""
        follower = self._by_node.get(node)
        return follower if follower and follower._row >= 0 else None

    def read(self) -> None:
        """Follow what the game has done to its nodes."""
        self.forget_removed()
        for agent in self._agents_in(self._sync.disturbed(self._synced)):
            if agent.moved_by_game:
                self._follow(agent)
            else:
                agent._follow_node()
        for body in self._bodies:
            if body._link.is_gone() or not (body.radius or body._chasers or body._watchers):
                body.remove()
            elif body._row >= 0:
                self._follow(body)
        self.forget_removed()

    def forget_removed(self) -> None:
        """Let go of the nodes of those that have been removed."""
        if self._removals != self._world._removals:
            present, self._removals = [each for each in self._all if each._row >= 0], self._world._removals
            if len(present) < len(self._all):
                self._all, self._by_node, self._bodies, self._synced = [], {}, [], []
                for follower in present:
                    self.add(follower)

    def place(self) -> None:
        """Move and turn the node of each agent that has moved or turned."""
        self.forget_removed()
        for agent in self._agents_in(self._sync.pose(self._synced)):
            agent._pose_node()

    def _follow(self, follower: NodeAgent | NodeBody) -> None:
        """Follow a node that the game moves. If that is nowhere, let go, or the error would stop every frame."""
        try:
            follower._follow_node()
        except NavError as error:
            follower.remove()
            raise NavError(f"{follower.node} is no longer followed: {error}") from None

    def _agents_in(self, rows: list[int]) -> list[NodeAgent]:
        return [agent for row in rows if isinstance(agent := self._world._agent(row), NodeAgent)] if rows else []
