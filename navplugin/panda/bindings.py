"""Keeps one agent or body, and its node, in step with each other."""

from navplugin._kernels import TICK, dist
from navplugin.errors import Xyz, point
from navplugin.panda.node_links import AgentLink, NodeLink
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.simulation import Simulation


class BodyBinding:
    """A body that follows its node."""

    def __init__(self, sim: Simulation, record: Record, link: NodeLink) -> None:
        self._sim, self.record, self.link = sim, record, link

    def follow_node(self) -> None:
        """Put the body, which must not have been removed, where its node is."""
        position = point("the position", self.link.position())
        self._sim.edits.catch_up()
        self._sim.table.put(self.record.row, position)

    def put_node(self) -> None:
        """Put the node where the body is."""
        self.link.move(self._sim.registry.position(self.record))


class AgentBinding:
    """An agent that moves and turns its node; or follows it, if it is the game that moves it."""

    def __init__(self, sim: Simulation, record: AgentRecord, link: AgentLink) -> None:
        self._sim, self.record, self.link = sim, record, link

    @property
    def is_moved_by_game(self) -> bool:
        """Whether the agent follows the node."""
        return self._sim.population.bodies.is_moved_by_game(self.record.row)

    def put_node(self, position: Xyz | None = None) -> None:
        """Put the node at a point, or else where the agent is, whatever the game has done to it."""
        self.link.catch_up()
        self._place(position or self._node_position())

    def follow_node(self) -> None:
        """Take in whatever the game has done to the node."""
        agent, sim = self.record, self._sim
        if self.link.is_gone():
            sim.population.remove(agent)
            return
        is_moved, is_reparented = self.link.catch_up()
        by_game = self.is_moved_by_game
        if not agent.transit and (is_moved or by_game):
            position = point("the position of an agent's node", self.link.position())
            is_near = dist(position, sim.registry.position(agent)) < agent.speed * TICK
            if by_game or not (is_reparented and is_near):  # else it was kept in place by `wrt_reparent_to`
                sim.population.displace(agent, position)
        if not by_game:
            self._show()

    def pose_node(self) -> None:
        """Move and turn the node, unless the game has just done something to it."""
        if self.link.synced.is_undisturbed() or self.is_moved_by_game:
            self._show()
        else:
            self.follow_node()

    def _node_position(self) -> Xyz:
        """Return where the node belongs: one that the game moves stays as high above the floor as it was."""
        x, y, z = self._sim.registry.position(self.record)
        return x, y, z + self._sim.population.bodies.lift(self.record.row)

    def _show(self) -> None:
        transit, row = self.record.transit, self.record.row
        if not transit or transit.crossing.moves_node:
            is_ours = transit or not self.is_moved_by_game or self._sim.population.bodies.has_alighted(row)
            self._place(self._node_position() if is_ours else None)

    def _place(self, position: Xyz | None) -> None:
        row = self.record.row
        grade = self._sim.population.bodies.ground_grade(row) if self.link.options.tilts else None
        self.link.place(position, self._sim.table.heading(row), grade)
