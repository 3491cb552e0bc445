"""Agents and bodies that belong to NodePaths, and nodes as places and targets."""

from typing import Any, cast

from panda3d.core import LVecBase3d, LVecBase3f, NodePath

from navplugin.errors import NavError, PointLike, Xyz
from navplugin.panda.attachments import Attachments
from navplugin.panda.axes import Axes
from navplugin.panda.binding_list import BindingList
from navplugin.panda.bindings import BodyBinding
from navplugin.panda.cabin_nodes import CabinNodes
from navplugin.panda.node_links import NodeLink
from navplugin.panda.timing import Timing
from navplugin.sim.outcomes import Order
from navplugin.sim.places import PlaceLike
from navplugin.sim.records import Record
from navplugin.sim.simulation import Simulation
from navplugin.world.agents import Agent
from navplugin.world.bodies import Body
from navplugin.world.handles import Resolver
from navplugin.world.spawning import add_body


def node_of_record(record: Record) -> NodePath:
    """Return the node of an agent or a body."""
    if not record.binding:
        raise AttributeError("it has no node; give it one with nav.bind")
    return cast(NodePath, record.binding.link.node)


class NodeBody(Body):
    """A body that follows a node."""

    @property
    def node(self) -> NodePath:
        """The node that it follows."""
        return node_of_record(self._record)

    def slide_to(self, end: PointLike, *, height: float | None = None) -> Xyz:
        """Slide it, and its node, from where the node is towards a point; and return where they get to."""
        if binding := self._resolver.live(self._record).binding:
            binding.follow_node()
        return super().slide_to(end, height=height)

    def _displace(self, position: PointLike) -> None:
        super()._displace(position)
        if binding := self._record.binding:
            binding.put_node()


class NodeAgent(Agent):
    """An agent that moves and turns a node."""

    _resolver: "NodeResolver"

    @property
    def node(self) -> NodePath:
        """The node that it moves."""
        return node_of_record(self._record)

    @property
    def desired_velocity(self) -> Xyz:
        """How the game should move its node, if it is `moved_by_game`. It is zero while the plugin is paused."""
        velocity = super().desired_velocity
        return (0.0, 0.0, 0.0) if self._resolver.timing.is_paused else velocity

    @property
    def tilts(self) -> bool:
        """Whether its node leans with the slope of the floor. It can be set."""
        return bool(self._record.node_options and self._record.node_options.tilts)

    @tilts.setter
    def tilts(self, tilts: bool) -> None:
        if not (binding := self._live().binding):
            raise NavError("this agent has no node to tilt; give it one with nav.bind")
        binding.link.set_tilts(tilts)
        self._record.node_options = binding.link.options
        binding.pose_node()

    def chase(self, target: Agent | Body | NodePath, reach: float = 0.2, flank: bool = False) -> Order:
        """Chase an agent, a body or any node. A node that is neither's is a point, and in nobody's way."""
        return super().chase(cast(Agent | Body, target), reach, flank)

    def teleport(self, position: PlaceLike) -> None:
        """Put it, and its node, somewhere at once. Its order carries on from there."""
        super().teleport(position)
        if binding := self._record.binding:
            binding.put_node()

    def _turn(self, heading: float) -> None:
        super()._turn(heading)
        if binding := self._record.binding:
            binding.pose_node()

    def _displace(self, position: Xyz) -> None:
        super()._displace(position)
        if (binding := self._record.binding) and not self._record.transit:
            binding.put_node(position if self.moved_by_game else self.position)


class NodeResolver(Resolver):
    """A plugin's resolver. A node does as a place; or, as a target, it is given a body if it has none."""

    def __init__(self, sim: Simulation, root: NodePath, axes: Axes, timing: Timing) -> None:
        super().__init__(sim, NodeAgent, NodeBody)
        self.timing, self.nodes, self._root, self._axes = timing, BindingList(sim, root, axes), root, axes
        self.attachments, self.cabin_nodes = Attachments(sim.layout), CabinNodes(sim)

    def link_to(self, node: NodePath, origin_height: float = 0) -> NodeLink:
        """Return a node as the layout sees it."""
        return NodeLink(node, self._root, self._axes, origin_height)

    def add_body(self, link: NodeLink, radius: float) -> NodeBody:
        """Add a body that follows a node."""
        self.nodes.add(BodyBinding(self.sim, record := add_body(self, link.position(), radius), link))
        return cast(NodeBody, record.handle)

    def read_nodes(self) -> None:
        """Take in where the game has moved its nodes."""
        self.attachments.follow()
        self.nodes.read()

    def place_nodes(self) -> None:
        """Move the nodes of cabins, and then those of agents, which may hang below them."""
        if self.sim.cabins.by_lift:
            self.cabin_nodes.place()
        self.nodes.place()

    def in_layout(self, given: Any) -> Any:
        """Return where a node is. Anything else stays as it is, but what is likely in the scene's axes is refused."""
        if isinstance(given, NodePath):
            self.check_usable()
            return (known.link if (known := self.nodes.of(given)) else self.link_to(given)).position()
        if isinstance(given, LVecBase3f | LVecBase3d) and not self._axes.is_plain:
            raise NavError(
                f"places are in the layout's coordinates, in which z is up, but in this scene {self._axes.name} is."
                f" Give nav.to_layout({given}), or the node itself"
            )
        return given

    def as_target(self, given: Any) -> Any:
        """Return a node's agent or body, or else a point that follows it. Anything else stays as it is."""
        if not isinstance(given, NodePath):
            return given
        return known.record.handle if (known := self.nodes.of(given)) else self.add_body(self.link_to(given), 0.0)

    def stands_for(self, given: Any, record: Record) -> bool:
        """Say whether something is an agent or a body, or its node."""
        is_node = isinstance(given, NodePath) and record.binding is not None and given == record.binding.link.path
        return is_node or super().stands_for(given, record)
