"""Keeps a plugin's agents and bodies in step with their nodes, at little cost a frame."""

from panda3d.core import NodePath

from navplugin.panda.nodes import NodeAgent, NodeBody
from navplugin.world.world import World


class Followers:
    """The agents and bodies that belong to nodes."""

    def __init__(self, world: World, root: NodePath) -> None:
        self._world, self._root = world, root
        self._all: list[NodeAgent | NodeBody] = []
        self._by_node: dict[NodePath, NodeAgent | NodeBody] = {}  # an agent or a body hides a point to chase
        self._parented: list[NodePath] = []  # the paths of agents, which are all checked in one call
        self._singles: list[NodeAgent | NodeBody] = []  # those that need a look of their own each frame
        self._removals = world._removals

    def add(self, follower: NodeAgent | NodeBody) -> None:
        """Follow a node."""
        self._all.append(follower)
        self._by_node[follower._link._path] = follower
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
        for follower in self._singles if all(map(NodePath.has_parent, self._parented)) else self._all:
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
            self._all, self._by_node, self._parented, self._singles = [], {}, [], []
            for follower in present:
                self.add(follower)

    def place(self) -> None:
        """Move and turn the node of each agent that has moved or turned."""
        handles, root = self._world._handles, self._root
        for row, x, y, z, heading in self._world._table.poses():
            agent = handles[row]
            if isinstance(agent, NodeAgent) and (agent._crossing is None or agent._crossing.moves_node):
                path = agent._link._path
                if path.get_parent() == root:  # most are, and this is twice as quick
                    path.set_pos_hpr(x, y, z, heading, path.get_p(), path.get_r())
                else:
                    agent._link.place(x, y, z, heading)
