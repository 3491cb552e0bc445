"""The world: a layout with agents in it, stepped by the game."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from navplugin.errors import NavError, PointLike, at_least, check_thread, shown
from navplugin.grid.live import checked_filter
from navplugin.layout.layout import Layout, store_of
from navplugin.sim.events import EventKind
from navplugin.sim.outcomes import Order
from navplugin.sim.places import PlaceLike
from navplugin.sim.scheduler import Scheduler
from navplugin.sim.settings import Settings
from navplugin.sim.simulation import MAX_STEP, Simulation
from navplugin.sim.stats import Stats
from navplugin.world import spawning
from navplugin.world.agents import DEFAULT_PATIENCE, Agent
from navplugin.world.bodies import Body
from navplugin.world.events import Event, checked_callback, event_of
from navplugin.world.groups import send_group
from navplugin.world.handles import Resolver, Uncopyable
from navplugin.world.paths import Path
from navplugin.world.queries import DEFAULT_SPEED, Queries


class World(Queries, Uncopyable):
    """Agents on a layout, with no engine and no threads. The same calls always give the same run."""

    def __init__(self, layout: Layout, settings: Settings | None = None) -> None:
        super().__init__(plain_resolver(layout, settings))

    @property
    def layout(self) -> Layout:
        """The layout, which may be edited at any time."""
        return self._sim.layout

    @property
    def settings(self) -> Settings:
        """The settings that it was made with, and its present `search_delay`."""
        return self._sim.settings

    @property
    def search_delay(self) -> float:
        """The least seconds for which each search's answer is held back. Setting it affects those under way too."""
        return self._sim.router.delay

    @search_delay.setter
    def search_delay(self, seconds: float) -> None:
        self._resolver.check_usable()
        self._sim.settings = replace(self._sim.settings, search_delay=at_least("search_delay", seconds, 0))
        self._sim.router.set_delay(self._sim.settings.search_delay)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._sim.clock.time

    @property
    def tick(self) -> int:
        """The ticks simulated so far. There are 30 in a second."""
        return self._sim.clock.ticks

    @property
    def agents(self) -> list[Agent]:
        """The agents, oldest first."""
        return [each.handle for each in self._sim.registry.agents()]

    @property
    def bodies(self) -> list[Body]:
        """The bodies, oldest first."""
        return [each.handle for each in self._sim.registry.bodies()]

    def __getitem__(self, number: int) -> Any:
        """Return the agent or body that has an `id`."""
        return self._resolver.handle_with(number)

    @property
    def stats(self) -> Stats:
        """What the world has done so far."""
        check_thread("a world", self._resolver.thread)
        sim = self._sim
        seconds = sim.scheduler.meter.seconds(), sim.scheduler.worker_meter.seconds()
        return Stats(sim.searches.searches, sim.router.splices, sim.table.plan_count(), sim.router.waiting, *seconds)

    def add_agent(
        self,
        position: PlaceLike,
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
        height: float | None = None,
        max_slope: float | None = None,
    ) -> Agent:
        """Add an agent. One put in a wall, or on a team-mate, walks clear.

        Args:
            position: On the floor, or over it; or a room, or its name.
            radius: Of its disc.
            speed: Its top speed, in units a second.
            team: Agents of one team make way for each other, and go round all others.
            keys: It can open the doors that have any of these, and use such links.
            priority: The higher goes first.
            mass: It shoves aside the agents of other teams that have half of this or less.
            acceleration: A limit, in units a second squared. It still stops dead rather than hit anything.
            turn_rate: A limit, in degrees a second.
            costs: What some areas cost it, by their names, in place of their own `cost`. `math.inf` forbids one.
            moved_by_game: It only offers a `desired_velocity`; the game moves it, and sets its `position`.
            height: The clear height that it needs; the layout's headroom by default.
            max_slope: The steepest floor that it walks on, in degrees.
        """
        self._refuse_node(position, "add_agent")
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
        agent: Agent = spawning.add_agent(self._resolver, record, position, 0.0, moved_by_game)
        return agent

    def add_body(self, position: PointLike, radius: float = 0.4) -> Body:
        """Add a disc that the game moves. It may be anywhere, also off the floor."""
        self._refuse_node(position, "add_body")
        body: Body = spawning.add_body(self._resolver, position, self._sim.registry.checked_radius(radius)).handle
        return body

    def find_path(
        self,
        start: PlaceLike,
        goal: PlaceLike,
        radius: float = 0.4,
        *,
        speed: float = DEFAULT_SPEED,
        keys: Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        partial: bool = False,
        height: float | None = None,
        max_slope: float | None = None,
    ) -> Path | None:
        """Return, at once, the route that an agent would take; or None if there is none.

        Each end is a point, a room or a room's name. The options are those of `add_agent`; `speed` weighs the time
        that doors and links take against distance. With `partial`, a goal that cannot be reached gives the route to the
        nearest place that can.
        """
        return self._finder.find(start, goal, radius, speed, checked_filter(keys, costs, height, max_slope), partial)

    def send_group(
        self, agents: Iterable[Agent], destination: PlaceLike, *, patience: float = DEFAULT_PATIENCE
    ) -> list[Order]:
        """Send agents to one point or one room, and return their orders in the same sequence.

        Args:
            agents: Different agents of this world.
            destination: A point, which they settle round; or a room or its name, which they spread evenly over,
                clear of obstacles and, if there is space, of doorways. Any that it cannot hold gather round its middle.
            patience: As for `Agent.go_to`.
        """
        return send_group(self._resolver, agents, destination, patience)

    def on(self, kind: EventKind | str, callback: Callable[[Event], object]) -> Callable[[], None]:
        """Call `callback(event)` at the end of each step in which that happens. Return a function that ends this."""
        self._resolver.check_usable()
        call = checked_callback(callback)
        return self._sim.events.subscribe(kind, lambda record: call(event_of(record)))

    def on_tick(self, callback: Callable[[int], object]) -> Callable[[], None]:
        """In lockstep, call `callback(tick)` after each tick and its events. Return a function that ends this."""
        self._resolver.check_usable()
        if not self.settings.lockstep:
            raise NavError("only a world with Settings(lockstep=True) stops at every tick")
        return self._sim.events.subscribe_to_ticks(checked_callback(callback))

    def step(self, dt: float) -> None:
        """Move everyone on by `dt` seconds, or by 0.25 if it is more, and then call the callbacks."""
        seconds = min(at_least("dt", dt, 0), MAX_STEP)
        self._resolver.check_usable()
        self._sim.step(seconds, self._resolver.read_nodes, self._resolver.place_nodes)

    def save(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Write the world and its layout to a path, or into an open binary file. A failure leaves an old file whole."""
        from navplugin.world import saved_games  # only for those who save

        self._resolver.check_usable()
        saved_games.save_world(self._sim, file)

    @staticmethod
    def load(file: str | os.PathLike[str] | BinaryIO | bytes) -> "World":
        """Read a saved world, which carries on exactly as the original does. It has no callbacks yet."""
        from navplugin.world import saved_games

        return world_of(saved_games.load_world(file, plain_resolver))

    def checksum(self) -> int:
        """Return a number by which two worlds can be compared. It covers the whole crowd, and which doors are open."""
        from navplugin.world import saved_games

        self._resolver.check_usable()
        return saved_games.checksum(self._sim)

    def _refuse_node(self, position: Any, call: str) -> None:
        if self._resolver.in_layout(position) is not position:
            raise NavError(
                f"the world's {call} would not follow that node; use nav.{call}, or give nav.to_layout(node)"
            )


def new_simulation(layout: Layout, settings: Settings | None, scheduler: Scheduler) -> Simulation:
    """Check what a world is to be made of, and return its simulation."""
    if not isinstance(layout, Layout):
        raise NavError(f"a world needs a Layout, not {shown(layout)}; navplugin.bake makes one of a model")
    if not isinstance(settings, Settings | None):
        raise NavError(f"settings must be a Settings, not {shown(settings)}")
    check_thread("a layout", store_of(layout).thread)
    return Simulation(layout, settings or Settings(), scheduler)


def world_of(resolver: Resolver) -> World:
    """Return a world over a simulation that has been loaded, or that an engine has made."""
    Queries.__init__(world := World.__new__(World), resolver)
    return world


def simulation_of(world: World) -> Simulation:
    """Return what a world runs on, for the tools that draw and check it."""
    return world._sim


def plain_resolver(layout: Layout, settings: Settings | None, scheduler: Scheduler | None = None) -> Resolver:
    """Return the resolver of a new world that has no engine."""
    return Resolver(new_simulation(layout, settings, scheduler or Scheduler()), Agent, Body)
