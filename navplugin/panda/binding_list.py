"""Keeps all of a plugin's agents and bodies in step with their nodes, at little cost a frame."""

from panda3d.core import NodePath

from navplugin._kernels import NodeSync
from navplugin.errors import NavError
from navplugin.panda.axes import Axes
from navplugin.panda.bindings import AgentBinding, BodyBinding
from navplugin.sim.simulation import Simulation


class BindingList:
    """The bindings of a plugin."""

    def __init__(self, sim: Simulation, root: NodePath, axes: Axes) -> None:
        self._sim, self._removals = sim, sim.registry.removals
        self._sync = NodeSync(sim.table, root, axes.angle, axes.angle_sign, sim.settings.lockstep)
        self._all: list[AgentBinding | BodyBinding] = []
        self._by_node: dict[NodePath, AgentBinding | BodyBinding] = {}  # an agent or a body hides a point to chase
        self._bodies: list[BodyBinding] = []

    def add(self, binding: AgentBinding | BodyBinding) -> None:
        """Follow a node."""
        record = binding.record
        self._all.append(binding)
        record.binding, record.node_options = binding, binding.link.options
        if record.radius or not self.of(binding.link.path):
            self._by_node[binding.link.path] = binding
        if isinstance(binding, AgentBinding):
            self._sync.put(record.row, binding.link.synced)
        else:
            self._bodies.append(binding)

    def of(self, node: NodePath) -> AgentBinding | BodyBinding | None:
        """Return the binding of a node's agent or body, or else of its point to chase, if it has one."""
        binding = self._by_node.get(NodePath(node))
        return binding if binding and binding.record.row >= 0 else None

    def read(self) -> None:
        """Follow what the game has done to its nodes."""
        self.forget_removed()
        for agent in self._agents_in(self._sync.disturbed()):
            if agent.is_moved_by_game:
                self._follow(agent)
            else:
                agent.follow_node()
        for body in self._bodies:
            record = body.record
            if record.row >= 0 and (body.link.is_gone() or not (record.radius or record.chasers or record.watchers)):
                self._sim.population.remove(record)
            elif record.row >= 0:
                self._follow(body)
        self.forget_removed()

    def forget_removed(self) -> None:
        """Let go of the nodes of those that have been removed."""
        if self._removals != self._sim.registry.removals:
            present, self._removals = [each for each in self._all if each.record.row >= 0], self._sim.registry.removals
            if len(present) < len(self._all):
                self._all, self._by_node, self._bodies = [], {}, []
                self._sync.clear()
                for binding in present:
                    self.add(binding)

    def place(self) -> None:
        """Move and turn the node of each agent that has moved or turned."""
        self.forget_removed()
        for agent in self._agents_in(self._sync.pose()):
            agent.pose_node()

    def _follow(self, binding: AgentBinding | BodyBinding) -> None:
        """Follow a node that the game moves. If that is nowhere, let go, or the error would stop every frame."""
        try:
            binding.follow_node()
        except NavError as error:
            self._sim.population.remove(binding.record)
            raise NavError(f"{binding.link.node} is no longer followed: {error}") from None

    def _agents_in(self, rows: list[int]) -> list[AgentBinding]:
        return [binding for row in rows if (binding := self._sim.registry.agent_at(row).binding)] if rows else []
