"""The plugin: a world that steps itself in Panda3D's task manager."""

import atexit
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from direct.task import Task
from panda3d.core import ClockObject, LVector3, NodePath

from navplugin.errors import NavError, PointLike, Xyz, at_least, point, shown, truth
from navplugin.layout.adding import Named, part_of
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import Lift, Obstacle, called
from navplugin.panda.axes import Axes
from navplugin.panda.bindings import AgentBinding, BodyBinding
from navplugin.panda.node_links import AgentLink
from navplugin.panda.nodes import NodeAgent, NodeBody, NodeResolver
from navplugin.panda.timing import MAX_TIME_SCALE, Timing
from navplugin.panda.worker import Worker
from navplugin.sim.events import EventKind
from navplugin.sim.outcomes import Order
from navplugin.sim.places import PlaceLike
from navplugin.sim.records import AgentRecord, NodeOptions
from navplugin.sim.settings import Settings
from navplugin.sim.simulation import MAX_STEP
from navplugin.sim.stats import Work
from navplugin.world import spawning
from navplugin.world.agents import DEFAULT_PATIENCE, Agent
from navplugin.world.events import Event
from navplugin.world.handles import Resolver
from navplugin.world.queries import DEFAULT_SPEED
from navplugin.world.world import World, new_simulation, world_of

if TYPE_CHECKING:
    from navplugin.panda.overlay.overlay import Overlay

TASK_SORT = 35  # after the game's tasks (0), intervals (20) and collisions (30); before the frame is drawn (50)


class NavPlugin:
    """A world that steps itself each frame, moves nodes, and searches on a thread of its own.

    Args:
        base: The ShowBase.
        layout: The level.
        root: The node that the layout's coordinates are relative to; `base.render` by default. It may move.
        settings: As for `World`.
        up: The root's axis that points up from the floor: "z", "y", "-y" (for a 2D game in the XZ plane) or "-z".
            By default it is Panda3D's own, which is "y" in Ursina. Only nodes are affected: every point that is given
            or returned is the layout's, in which z is up.
        clock: The clock that it runs by; the global one by default.
    """

    def __init__(
        self,
        base: Any,
        layout: Layout,
        root: NodePath | None = None,
        settings: Settings | None = None,
        *,
        up: str | None = None,
        clock: ClockObject | None = None,
    ) -> None:
        self._start(base, lambda: self._new_resolver(layout, settings), root, up, clock)

    @classmethod
    def load(
        cls,
        base: Any,
        file: str | os.PathLike[str] | BinaryIO | bytes,
        root: NodePath | None = None,
        *,
        up: str | None = None,
        clock: ClockObject | None = None,
    ) -> "NavPlugin":
        """Make a plugin whose world is a saved one. Its agents and bodies have no nodes until `bind` gives them."""
        from navplugin.world.saved_games import load_world  # only for those who save

        plugin = cls.__new__(cls)
        plugin._start(base, lambda: load_world(file, plugin._new_resolver), root, up, clock)
        return plugin

    def _start(
        self, base: Any, make_world: Callable[[], Resolver], root: NodePath | None, up: str | None, clock: Any
    ) -> None:
        if not all(hasattr(base, name) for name in ("taskMgr", "messenger", "render")):
            raise NavError(f"base must be a ShowBase, not {shown(base)}")
        self._root = base.render if root is None else root
        if not isinstance(self._root, NodePath) or self._root.is_empty():
            raise NavError(f"root must be a NodePath that is not empty, not {shown(root)}")
        self._root = NodePath(self._root)  # the game may empty its own copy
        self._axes, self._timing = Axes(up), Timing(clock)
        self._worker = Worker()
        self._resolver = cast(NodeResolver, make_world())
        self._world, self._sim, self._nodes = world_of(self._resolver), self._resolver.sim, self._resolver.nodes
        self._base, self._messenger = base, base.messenger
        self._overlay: Overlay | None = None
        self._attachments = self._resolver.attachments
        self._worker.start(base.taskMgr)
        for kind in EventKind:
            self._world.on(kind, self._send)
        self._task = base.taskMgr.add(self._update, "navplugin-step", sort=TASK_SORT)
        self._exit_callbacks = getattr(base, "finalExitCallbacks", [])  # `base.destroy()` calls these
        self._exit_callbacks.append(self.destroy)
        atexit.register(self._worker.stop)

    @property
    def world(self) -> World:
        """The world that it steps."""
        return self._world

    @property
    def time_scale(self) -> float:
        """How many seconds pass in the world for each of the clock's, from 0 to 100. It can be set."""
        return self._timing.scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._resolver.check_usable()
        if at_least("time_scale", scale, 0) > MAX_TIME_SCALE:
            raise NavError(f"time_scale is {shown(scale)}, which is over the limit of {MAX_TIME_SCALE:g}")
        self._timing.scale = float(scale)

    @property
    def is_paused(self) -> bool:
        """Whether `pause` has stopped the world's time."""
        return self._timing.is_paused

    def pause(self) -> None:
        """Stop the world's time. Orders and edits can still be made, and nodes are still followed."""
        self._resolver.check_usable()
        self._timing.is_paused = True

    def resume(self) -> None:
        """Have the world's time run on from where it stopped."""
        self._resolver.check_usable()
        self._timing.is_paused = False

    def step(self, dt: float) -> None:
        """Run the world on by `dt` seconds, as `World.step` does, and its nodes with it.

        A game that steps the plugin itself sets `time_scale` to 0, so that frames add no time of their own.
        """
        self._resolver.check_usable()
        self._run([at_least("dt", dt, 0)])

    def save(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Write the world as `World.save` does. Nodes are the game's to save, with the `id` of each one's agent."""
        self._world.save(file)

    def to_layout(self, position: NodePath | PointLike) -> Xyz:
        """Return where a node is, or a point or a vector in the root's own axes, in the layout's coordinates."""
        self._resolver.check_usable()
        if isinstance(position, NodePath):
            return cast(Xyz, self._resolver.in_layout(position))
        return self._axes.to_layout(point("the point", position))

    def to_scene(self, position: PointLike) -> LVector3:
        """Return a point or a vector of the layout in the root's own axes."""
        self._resolver.check_usable()
        return LVector3(*self._axes.to_scene(point("the point", position)))

    def add_agent(
        self,
        nodepath: NodePath,
        radius: float = 0.4,
        speed: float = DEFAULT_SPEED,
        team: str = "default",
        keys: Iterable[str] = (),
        *,
        priority: float = 0,
        mass: float = 1,
        acceleration: float | None = None,
        turn_rate: float | None = None,
        costs: Mapping[str, float] | None = None,
        moved_by_game: bool = False,
        forward: str | None = None,
        turns: bool = True,
        origin_height: float = 0,
        height: float | None = None,
        max_slope: float | None = None,
        tilts: bool = False,
    ) -> NodeAgent:
        """Add an agent where a node is. From then on it moves the node, and turns it the way that it walks.

        Removing the node removes the agent. The options are those of `World.add_agent`, and four more. `forward` is
        the node's own axis along which the model faces, such as "-y", if that is not the layout's +y. `turns=False`
        leaves the node's angles alone, as for a sprite. `origin_height` is that of the node's origin above its feet.

        `tilts=True` also leans the node with the slope of the floor.
        One that is `moved_by_game` follows its node, whose origin may then be anywhere above its feet.
        """
        self._check_free(nodepath)
        link = self._agent_link(nodepath, origin_height, forward, turns, tilts)
        record = spawning.new_agent(
            self._resolver,
            radius=radius,
            speed=speed,
            team=team,
            keys=keys,
            priority=priority,
            mass=mass,
            acceleration=acceleration,
            turn_rate=turn_rate,
            costs=costs,
            height=height,
            max_slope=max_slope,
        )
        agent: NodeAgent = spawning.add_agent(self._resolver, record, link.position(), link.heading(), moved_by_game)
        self._nodes.add(binding := AgentBinding(self._sim, record, link))
        if moved_by_game:
            binding.follow_node()
        return agent

    def add_body(self, nodepath: NodePath, radius: float = 0.4, *, origin_height: float = 0) -> NodeBody:
        """Make a node that the game moves solid. Removing the node removes the body."""
        self._check_free(nodepath)
        link = self._resolver.link_to(nodepath, origin_height)
        return self._resolver.add_body(link, self._sim.registry.checked_radius(radius))

    def bind(
        self,
        saved_id: int,
        nodepath: NodePath,
        *,
        forward: str | None = None,
        turns: bool | None = None,
        origin_height: float | None = None,
        tilts: bool | None = None,
    ) -> Any:
        """Give a node to the agent or body with an `id`, which has none, as after `load`; and return that.

        The node is put where that is. The options are those of `add_agent`; by default each is as it was saved.
        """
        handle = self._world[saved_id]
        record = self._sim.registry.by_id[saved_id]
        if record.radius:  # a point to chase may share its node, which was given an agent or a body later
            self._check_free(nodepath)
        if record.binding:
            raise NavError(f"the agent or body with the id {saved_id} already has a node")
        saved = record.node_options or NodeOptions()
        forward = saved.forward if forward is None else forward
        turns = saved.turns if turns is None else turns
        origin_height = saved.origin_height if origin_height is None else origin_height
        binding: AgentBinding | BodyBinding
        if isinstance(record, AgentRecord):
            link = self._agent_link(
                nodepath, origin_height, forward, turns, saved.tilts and turns if tilts is None else tilts
            )
            binding = AgentBinding(self._sim, record, link)
        else:
            binding = BodyBinding(self._sim, record, self._resolver.link_to(nodepath, origin_height))
        binding.put_node()
        self._nodes.add(binding)
        return handle

    def attach(self, part: Named, nodepath: NodePath) -> Callable[[], None]:
        """Have a part or a module move and turn as a node does from now on. Return a function that ends this.

        An obstacle also tips over with the node. Removing the node removes the part.
        """
        self._resolver.check_usable()
        return self._attachments.add(part_of(store_of(self._world.layout), part), self._resolver.link_to(nodepath))

    def bind_cabin(self, lift: Named, nodepath: NodePath) -> Callable[[], None]:
        """Have a node go with a lift's cabin from now on, from where both are. Return a function that ends this."""
        self._resolver.check_usable()
        if not isinstance(part := part_of(store_of(self._world.layout), lift), Lift):
            raise NavError(f"only a lift has a cabin, and {called(part)} is none")
        self._check_free(nodepath)
        return self._resolver.cabin_nodes.add(part, self._resolver.link_to(nodepath))

    def add_obstacle(self, name: str, nodepath: NodePath) -> Obstacle:
        """Add an obstacle the size of a node's bounding box, and attach it to the node."""
        self._resolver.check_usable()
        link = self._resolver.link_to(nodepath)
        if not (footprint := link.footprint()):
            raise NavError(f"{nodepath} has no visible geometry to take a size from; add an obstacle and attach it")
        obstacle = self._world.layout.add_obstacle(name, *footprint)
        self._attachments.add(obstacle, link, is_measured=True)
        return obstacle

    def send_group(
        self, agents: Iterable[Agent], destination: PlaceLike, *, patience: float = DEFAULT_PATIENCE
    ) -> list[Order]:
        """Send agents to settle round a point, or to spread over a room, as `World.send_group` does."""
        return self._world.send_group(agents, destination, patience=patience)

    def on(self, kind: EventKind | str, callback: Callable[[Event], object]) -> Callable[[], None]:
        """Call `callback(event)` on the main thread whenever that happens. Return a function that ends this."""
        return self._world.on(kind, callback)

    def show_overlay(
        self,
        *layers: str,
        agents: Iterable[Agent] | None = None,
        heights: tuple[float, float] | None = None,
        see_through: bool = False,
        legend: bool = True,
    ) -> dict[str, tuple[float, float, float]]:
        """Draw what the plugin is doing, in place of any overlay that is shown. Return the colours, by their meanings.

        Args:
            layers: Any of "grid", "frontier", "routes", "trails", "splices", "reservations" and "labels"; none for all.
            agents: Those to show; None for all, including any that are added later.
            heights: The lowest and the highest floor to show, as for one deck.
            see_through: Whether it shows through the game's walls and decks.
            legend: Whether the colours are listed on the screen.
        """
        from navplugin.panda.overlay.overlay import Overlay, checked_options

        self._resolver.check_usable()
        options = checked_options(self._resolver, layers, agents, heights, see_through, legend)
        self._overlay = self._overlay or Overlay(self._base, self._sim, self._root, self._axes.matrix())
        self._overlay.show(options)
        return options.colours

    def hide_overlay(self) -> None:
        """Remove the overlay, if one is shown."""
        self._resolver.check_usable()
        if self._overlay:
            self._overlay.destroy()
            self._overlay = None

    def destroy(self) -> None:
        """End every order CANCELLED, and remove the tasks and the thread.

        `base.destroy()` does this too. Destroying it again does nothing.
        """
        if not self._sim.is_closed:
            self._resolver.check_usable()
            self.hide_overlay()
            self._task.remove()
            del self._task  # it refers back to this plugin, in a way that the garbage collector cannot see
            self._worker.stop()
            atexit.unregister(self._worker.stop)
            if self.destroy in self._exit_callbacks:
                self._exit_callbacks.remove(self.destroy)
            self._sim.close()
            self._nodes.forget_removed()
            self._attachments.clear()
            self._resolver.cabin_nodes.clear()

    def _new_resolver(self, layout: Layout, settings: Settings | None) -> Resolver:
        return NodeResolver(new_simulation(layout, settings, self._worker), self._root, self._axes, self._timing)

    def _agent_link(
        self, node: NodePath, origin_height: float, forward: str | None, turns: bool, tilts: bool
    ) -> AgentLink:
        link = AgentLink(node, self._root, self._axes, origin_height, forward, truth("turns", turns))
        link.set_tilts(tilts)
        if node.is_ancestor_of(self._root):
            raise NavError(f"{node} cannot be an agent: moving it would move the root, and so the whole layout")
        return link

    def _check_free(self, node: NodePath) -> None:
        self._resolver.check_usable()
        known = self._nodes.of(node) if isinstance(node, NodePath) else None
        if known and known.record.radius:
            raise NavError(f"{node} already has an agent or a body")

    def _update(self, _task: Any) -> int:
        self._run(self._timing.steps())
        return Task.cont

    def _run(self, steps: list[float]) -> None:
        sim, meter = self._sim, self._worker.meter
        try:
            if not sim.table.is_asleep():  # then counting the time would double it
                self._worker.allow_for(sum(steps))
                meter.switch(Work.NODES)
            if not sim.settings.lockstep:
                self._resolver.read_nodes()
            for seconds in steps:
                if not sim.is_closed:  # a callback may destroy the plugin
                    sim.step(min(seconds, MAX_STEP), self._resolver.read_nodes, self._resolver.place_nodes)
        finally:
            meter.switch(None)

    def _send(self, event: Event) -> None:
        self._messenger.send(event.kind.value, [event])
