"""The plugin: a world that steps itself in Panda3D's task manager."""

import atexit
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from direct.task import Task
from panda3d.core import ClockObject, NodePath

from navplugin.errors import NavError
from navplugin.layout.layout import Layout, Named
from navplugin.layout.parts import Obstacle
from navplugin.panda.attachments import Attachments
from navplugin.panda.followers import Followers
from navplugin.panda.nodes import NodeAgent, NodeBody, NodeLink
from navplugin.panda.pstats import PStatsMeter
from navplugin.panda.worker import Worker
from navplugin.world.events import Event, EventKind
from navplugin.world.handles import DEFAULT_PATIENCE, Agent
from navplugin.world.orders import Order
from navplugin.world.places import PlaceLike
from navplugin.world.settings import Settings
from navplugin.world.stats import Work
from navplugin.world.world import DEFAULT_SPEED, World

if TYPE_CHECKING:
    from navplugin.panda.overlay import Overlay

TASK_SORT = 35  # after the game's tasks (0), intervals (20) and collisions (30); before the frame is drawn (50)


class NavPlugin:
    """A world that steps itself each frame, moves nodes, and searches on a thread of its own.

    Args:
        base: The ShowBase.
        layout: The level.
        root: The node that the layout's coordinates are relative to; `base.render` by default. It may move.
        settings: As for `World`.
    """

    def __init__(
        self, base: Any, layout: Layout, root: NodePath | None = None, settings: Settings | None = None
    ) -> None:
        if not all(hasattr(base, name) for name in ("taskMgr", "messenger", "render")):
            raise NavError(f"base must be a ShowBase, not {base!r}")
        self._root = base.render if root is None else root
        if not isinstance(self._root, NodePath) or self._root.is_empty():
            raise NavError(f"root must be a NodePath that is not empty, not {root!r}")
        self._root = NodePath(self._root)  # the game may empty its own copy
        self._world = World(layout, settings)
        self._base, self._messenger = base, base.messenger
        self._overlay: Overlay | None = None
        self._followers = Followers(self._world, self._root)
        self._world._meter, self._world._worker_meter = PStatsMeter(), PStatsMeter()
        self._attachments = Attachments(layout)
        self._worker = Worker(base.taskMgr, self._world)
        if self._world._lockstep:
            self._world._lockstep.read_nodes = self._read_nodes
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

    def add_agent(
        self,
        nodepath: NodePath,
        radius: float = 0.4,
        speed: float = DEFAULT_SPEED,
        team: str = "default",
        keys: Iterable[str] = (),
        *,
        priority: float = 0,
        acceleration: float | None = None,
        turn_rate: float | None = None,
        costs: Mapping[str, float] | None = None,
    ) -> NodeAgent:
        """Add an agent where a node is. From then on it moves the node, and turns its +Y the way that it walks.

        The options are those of `World.add_agent`. Removing the node removes the agent.
        """
        link = self._new_link(nodepath)
        if nodepath.is_ancestor_of(self._root):
            raise NavError(f"{nodepath} cannot be an agent: moving it would move the root, and so the whole layout")
        agent = NodeAgent(
            self,
            link,
            radius=radius,
            speed=speed,
            team=team,
            keys=keys,
            priority=priority,
            acceleration=acceleration,
            turn_rate=turn_rate,
            costs=costs,
        )
        self._followers.add(self._world._place_agent(agent, link.position(), link.heading(), False))
        return agent

    def add_body(self, nodepath: NodePath, radius: float = 0.4) -> NodeBody:
        """Make a node that the game moves solid. Removing the node removes the body."""
        return self._add_body(self._new_link(nodepath), self._world._checked_radius(radius))

    def attach(self, part: Named, nodepath: NodePath) -> Callable[[], None]:
        """Have a part or a module move and turn as a node does from now on. Return a function that ends this.

        Removing the node removes the part.
        """
        self._world._check_usable()
        return self._attachments.add(self._world.layout._part(part), NodeLink(nodepath, self._root))

    def add_obstacle(self, name: str, nodepath: NodePath) -> Obstacle:
        """Add an obstacle the size of a node's bounding box, and attach it to the node."""
        self._world._check_usable()
        link = NodeLink(nodepath, self._root)
        obstacle = self._world.layout.add_obstacle(name, *link.footprint())
        self._attachments.add(obstacle, link)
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
        from navplugin.panda.overlay import Overlay, checked_options

        self._world._check_usable()
        options = checked_options(self._world, layers, agents, heights, see_through, legend)
        self._overlay = self._overlay or Overlay(self._base, self._world, self._root)
        self._overlay.show(options)
        return options.colours

    def hide_overlay(self) -> None:
        """Remove the overlay, if one is shown."""
        if self._overlay:
            self._world._check_usable()
            self._overlay.destroy()
            self._overlay = None

    def destroy(self) -> None:
        """End every order CANCELLED, and remove the tasks and the thread.

        `base.destroy()` does this too. Destroying it again does nothing.
        """
        if not self._world._is_closed:
            self._world._check_usable()
            self.hide_overlay()
            self._task.remove()
            self._worker.stop()
            atexit.unregister(self._worker.stop)
            if self.destroy in self._exit_callbacks:
                self._exit_callbacks.remove(self.destroy)
            self._world._close()
            self._followers.forget_removed()
            self._attachments.clear()

    def _new_link(self, node: NodePath) -> NodeLink:
        self._world._check_usable()
        link, known = NodeLink(node, self._root), self._followers.of(node) if isinstance(node, NodePath) else None
        if known and known.radius:
            raise NavError(f"{node} already has an agent or a body")
        return link

    def _add_body(self, link: NodeLink, radius: float) -> NodeBody:
        body = self._world._place_body(NodeBody(self, link, radius), link.position())
        self._followers.add(body)
        return body

    def _target_for(self, node: NodePath) -> NodeAgent | NodeBody:
        return self._followers.of(node) or self._add_body(NodeLink(node, self._root), 0.0)

    def _update(self, _task: Any) -> int:
        world, dt = self._world, max(0.0, ClockObject.get_global_clock().get_dt())
        try:
            if not world._table.is_asleep():  # then counting the time would double it
                self._worker.allow_for(dt)
                world._meter.switch(Work.NODES)
            if not world._lockstep:
                self._read_nodes()
            world._ask_early()
            world._step(dt, self._followers.place)
        finally:
            world._meter.switch(None)
        return Task.cont

    def _read_nodes(self) -> None:
        self._attachments.follow()
        self._followers.read()

    def _send(self, event: Event) -> None:
        self._messenger.send(event.kind.value, [event])
