"""Keeps a plugin's agents and bodies in step with their nodes, at little cost a frame."""

from panda3d.core import NodePath

from navplugin._kernels import pose_nodes
from navplugin.panda.nodes import NodeAgent, NodeBody
from navplugin.world.world import World

ASLEEP_NODES = 32  # while every agent is at rest, only this many nodes a frame are checked for having been removed


class Followers:
    """The agents and bodies that belong to nodes."""

    def __init__(self, world: World, root: NodePath) -> None:
        self._world, self._root = world, root
        self._all: list[NodeAgent | NodeBody] = []
        self._by_node: dict[NodePath, NodeAgent | NodeBody] = {}  # an agent or a body hides a point to chase
        self._parented: list[NodePath] = []  # the paths of agents, which are all checked in one call
        self._singles: list[NodeAgent | NodeBody] = []  # those that need a look of their own each frame
        self._paths: list[NodePath | None] = []  # of agents, by row
        self._removals, self._cursor = world._removals, 0

    def add(self, follower: NodeAgent | NodeBody) -> None:
        """Follow a node."""
        self._all.append(follower)
        self._by_node[follower._link._path] = follower
        if isinstance(follower, NodeAgent):
            self._paths += [None] * (follower._row + 1 - len(self._paths))
            self._paths[follower._row] = follower._link._path
        if isinstance(follower, NodeAgent) and follower._link._had_parent:
            self._parented.append(follower._link._path)
        else:
            self._singles.append(follower)

    def of(self, node: NodePath) -> NodeAgent | NodeBody | None:
        """Return the agent or body of a node, or else its point to chase, if it has one."""
        follower = self._by_node.get(node)
        return follower if follower and follower._row >= 0 else None

    def read(self) -> None:
        """Follow what the game has done to its nodes."""
        paths = self._parented
        if self._world._table.is_asleep() and len(paths) > ASLEEP_NODES:
            self._cursor = self._cursor + ASLEEP_NODES if self._cursor + ASLEEP_NODES < len(paths) else 0
            paths = paths[self._cursor : self._cursor + ASLEEP_NODES]
        for follower in self._singles if all(map(NodePath.has_parent, paths)) else self._all:
            if follower._link.is_gone() or not (follower.radius or follower._chasers):
                follower.remove()
            elif isinstance(follower, NodeBody) and follower._row >= 0:
                follower.position = follower._link.position()
        if self._removals != self._world._removals:
            self.forget_removed()

    def forget_removed(self) -> None:
        """Let go of the nodes of those that have been removed."""
        present, self._removals = [each for each in self._all if each._row >= 0], self._world._removals
        if len(present) < len(self._all):
            self._all, self._by_node, self._parented, self._singles, self._paths = [], {}, [], [], []
            for follower in present:
                self.add(follower)

    def place(self) -> None:
        """Move and turn the node of each agent that has moved or turned."""
        if self._removals != self._world._removals:
            self.forget_removed()
        for row in pose_nodes(self._world._table, self._paths, self._root):
            agent = self._world._agent(row)
            if isinstance(agent, NodeAgent) and (agent._crossing is None or agent._crossing.moves_node):
                agent._link.place(*agent.position, agent.heading)
