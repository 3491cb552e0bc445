"""The world: a layout with agents in it, stepped by the game."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, BinaryIO, NoReturn, TypeVar

from navplugin import _kernels
from navplugin._kernels import TICK, CrowdTable, Finder, landing, nearest_height
from navplugin.errors import NavError, PointLike, Xyz, at_least, check_thread, point, positive, shown, truth
from navplugin.grid.live import LiveGrid
from navplugin.layout.layout import Layout
from navplugin.search.queue import SearchQueue
from navplugin.world.agents import DEFAULT_PATIENCE, Agent
from navplugin.world.duties.roster import Roster
from navplugin.world.events import Dispatcher, Event, EventKind
from navplugin.world.finding import find_path
from navplugin.world.groups import send_group
from navplugin.world.handles import Body
from navplugin.world.lockstep import Lockstep
from navplugin.world.orders import Order
from navplugin.world.paths import Path
from navplugin.world.places import PlaceLike, point_of
from navplugin.world.queries import Queries
from navplugin.world.queues import LinkQueues
from navplugin.world.rooms import RoomWatch
from navplugin.world.routing import Router, smooth_answers
from navplugin.world.rows import Rows
from navplugin.world.settings import Settings
from navplugin.world.stats import Meter, Stats, Work
from navplugin.world.stepping import advance, feel_edits
from navplugin.world.thinking import Thinker, ThinkerAhead
from navplugin.world.timetable import LOCKSTEP_LEAD, SEARCH_BUDGET, Timetable

MAX_STEP = 0.25  # seconds: the rest of a longer step is dropped, so that a hitch cannot snowball
MAX_RADIUS_CELLS = 64
DEFAULT_SPEED = 3.0

_AgentT = TypeVar("_AgentT", bound=Agent)
_BodyT = TypeVar("_BodyT", bound=Body)


class World(Queries, Rows):
    """Agents on a layout, with no engine and no threads. The same calls always give the same run."""

    def __init__(self, layout: Layout, settings: Settings | None = None) -> None:
        if not isinstance(layout, Layout):
            raise NavError(f"a world needs a Layout, not {shown(layout)}; navplugin.bake makes one of a model")
        if not isinstance(settings, Settings | None):
            raise NavError(f"settings must be a Settings, not {shown(settings)}")
        check_thread("a layout", layout._store.thread)
        self._layout, self._settings = layout, settings or Settings()
        self._thread, self._is_closed, self._is_stepping = threading.get_ident(), False, False
        self._grid = LiveGrid(layout, lambda: bool(self._handles))
        self._events = Dispatcher(is_prompt=self._settings.lockstep)
        self._table = CrowdTable((int(self._settings.seed) * 2654435761 + 97) * 2 % 2**32)
        self._searches, self._queries = SearchQueue(layout.cell_size, smooth_answers), SearchQueue(layout.cell_size)
        self._finder, self._roster = Finder(), Roster(self)
        Rows.__init__(self)
        Queries.__init__(self, int(self._settings.seed), layout.cell_size)
        self._last_checked = (math.nan, math.nan)  # `find_path`'s radius and speed, which need no second check
        self._router = Router(
            self._table, self._searches, self._grid, self._events.post_error, float(self._settings.search_delay)
        )
        self._run_searches: Callable[[], None] = lambda: self._searches.work(SEARCH_BUDGET)
        self._thinker, self._meter, self._worker_meter = Thinker(self._table), Meter(), Meter()
        self._lockstep = Lockstep(self) if self._settings.lockstep else None
        self._router.timetable = Timetable(self._searches, layout.cell_size, LOCKSTEP_LEAD if self._lockstep else 0)
        if self._lockstep:
            self._thinker = ThinkerAhead(self._table, self._events.post_error, is_lockstep=True)
        # With a plugin, a node does as a place; or, as a target, it is given a body if it has none.
        self._in_layout: Callable[..., Any] = lambda given, is_target=False: given
        self._ticks, self._share = 0, 0.0
        self._queues, self._rooms = LinkQueues(self), RoomWatch(self)
        self._catch_up()

    @property
    def layout(self) -> Layout:
        """The layout, which may be edited at any time."""
        return self._layout

    @property
    def settings(self) -> Settings:
        """The settings that it was made with, and its present `search_delay`."""
        return self._settings

    @property
    def search_delay(self) -> float:
        """The least seconds for which each search's answer is held back. Setting it affects those under way too."""
        return self._router.delay

    @search_delay.setter
    def search_delay(self, seconds: float) -> None:
        self._check_usable()
        self._settings = replace(self._settings, search_delay=at_least("search_delay", seconds, 0))
        self._router.set_delay(self._settings.search_delay)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return (self._ticks + self._share) * TICK

    @property
    def tick(self) -> int:
        """The ticks simulated so far. There are 30 in a second."""
        return self._ticks

    @property
    def agents(self) -> list[Agent]:
        """The agents, oldest first."""
        return [handle for handle in self._handles.values() if isinstance(handle, Agent)]

    @property
    def bodies(self) -> list[Body]:
        """The bodies, oldest first."""
        return [each for each in self._handles.values() if isinstance(each, Body) and each._stands_for is each]

    def __getitem__(self, number: int) -> Any:
        """Return the agent or body that has an `id`."""
        self._check_usable()
        handle = self._by_id.get(number) if isinstance(number, Integral) else None
        if handle is None or handle._stands_for is not handle:
            raise NavError(f"no agent or body of this world has the id {shown(number)}")
        return handle

    @property
    def stats(self) -> Stats:
        """What the world has done so far."""
        check_thread("a world", self._thread)
        seconds = self._meter.seconds(), self._worker_meter.seconds()
        return Stats(
            self._searches.searches, self._router.splices, self._table.plan_count(), self._router.waiting, *seconds
        )

    def add_agent(
        self,
        position: PlaceLike,
        radius: float = 0.4,
        speed: float = DEFAULT_SPEED,
        team: str = "default",
        keys: Iterable[str] = (),
        *,
        priority: float = 0,
        acceleration: float | None = None,
        turn_rate: float | None = None,
        costs: Mapping[str, float] | None = None,
        moved_by_game: bool = False,
    ) -> Agent:
        """Add an agent. One put in a wall, or on a team-mate, walks clear.

        Args:
            position: On the floor, or over it; or a room, or its name.
            radius: Of its disc.
            speed: Its top speed, in units a second.
            team: Agents of one team make way for each other, and go round all others.
            keys: It can open the doors that have any of these, and use such links.
            priority: The higher goes first.
            acceleration: A limit, in units a second squared. It still stops dead rather than hit anything.
            turn_rate: A limit, in degrees a second.
            costs: What some areas cost it, by their names, in place of their own `cost`.
            moved_by_game: It only offers a `desired_velocity`; the game moves it, and sets its `position`.
        """
        self._refuse_node(position, "add_agent")
        agent = Agent(
            self,
            radius=radius,
            speed=speed,
            team=team,
            keys=keys,
            priority=priority,
            acceleration=acceleration,
            turn_rate=turn_rate,
            costs=costs,
        )
        return self._place_agent(agent, position, 0.0, moved_by_game)

    def add_body(self, position: PointLike, radius: float = 0.4) -> Body:
        """Add a disc that the game moves. It may be anywhere, also off the floor."""
        self._refuse_node(position, "add_body")
        self._check_room()
        return self._place_body(Body(self, self._checked_radius(radius)), position)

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
    ) -> Path | None:
        """Return, at once, the route that an agent would take; or None if there is none.

        Each end is a point, a room or a room's name. The options are those of `add_agent`; `speed` weighs the time
        that doors and links take against distance. With `partial`, a goal that cannot be reached gives the route to the
        nearest place that can.
        """
        return find_path(self, start, goal, radius, speed, keys, costs, partial)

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
        self._catch_up()
        return send_group(self, agents, self._in_layout(destination), patience)

    def on(self, kind: EventKind | str, callback: Callable[[Event], object]) -> Callable[[], None]:
        """Call `callback(event)` at the end of each step in which that happens. Return a function that ends this."""
        self._check_usable()
        return self._events.subscribe(kind, callback)

    def on_tick(self, callback: Callable[[int], object]) -> Callable[[], None]:
        """In lockstep, call `callback(tick)` after each tick and its events. Return a function that ends this."""
        self._check_usable()
        if not self._lockstep:
            raise NavError("only a world with Settings(lockstep=True) stops at every tick")
        return self._events.subscribe_to_ticks(callback)

    def step(self, dt: float) -> None:
        """Move everyone on by `dt` seconds, or by 0.25 if it is more, and then call the callbacks."""
        self._step(dt, lambda: None)

    def save(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Write the world and its layout to a path, or into an open binary file. A failure leaves an old file whole."""
        from navplugin.world.saving import games  # only for those who save

        games.save_world(self, file)

    @staticmethod
    def load(file: str | os.PathLike[str] | BinaryIO | bytes) -> "World":
        """Read a saved world, which carries on exactly as the original does. It has no callbacks yet."""
        from navplugin.world.saving import games

        return games.load_world(file)

    def checksum(self) -> int:
        """Return a number by which two worlds can be compared. It covers the whole crowd, and which doors are open."""
        from navplugin.world.saving import games

        return games.checksum(self)

    def __deepcopy__(self, memo: dict[int, object]) -> NoReturn:
        """Refuse, since callbacks and nodes cannot be copied."""
        raise NavError("a world, or an agent in one, cannot be copied; save it into an io.BytesIO, and load that")

    def _step(self, dt: float, before_events: Callable[[], None]) -> None:
        seconds = min(at_least("dt", dt, 0), MAX_STEP)
        self._check_usable()
        if self._layout._store.is_editing:
            raise NavError("a world cannot be stepped within `with layout.edit()`; leave the block first")
        if self._is_stepping:
            raise NavError("a world cannot be stepped from one of its own callbacks")
        self._is_stepping = True
        try:
            self._events.resume()
            if self._lockstep:
                self._lockstep.step(seconds, before_events)
            else:
                advance(self, seconds, before_events)
        finally:
            self._meter.switch(None)
            self._is_stepping = False

    def _catch_up(self) -> None:
        """Take in the layout's edits."""
        self._check_usable()
        if self._grid._changes is not None:
            interrupted = self._meter.switch(Work.EDITS)
            if changes := self._grid.take_changes():
                feel_edits(self, changes)
            self._meter.switch(interrupted)

    def _check_usable(self) -> None:
        check_thread("a world", self._thread)
        if self._is_closed:
            raise NavError("this world's plugin has been destroyed")

    def _close(self) -> None:
        """End every order, and refuse all further use."""
        for agent in self.agents:
            agent.stop()
        for handle in list(self._handles.values()):
            handle.remove()
        self._layout._store.watchers.discard(self._grid)
        self._events.clear()
        self._is_closed = True

    def _refuse_node(self, position: Any, call: str) -> None:
        if self._in_layout(position) is not position:
            raise NavError(
                f"the world's {call} would not follow that node; use nav.{call}, or give nav.to_layout(node)"
            )

    def _checked_radius(self, radius: float) -> float:
        size, limit = positive("radius", radius), MAX_RADIUS_CELLS * self._layout.cell_size
        if size > limit:
            raise NavError(
                f"radius {size:g} is over the limit of {MAX_RADIUS_CELLS} cells ({limit:g}); use a larger cell_size"
            )
        return size

    def _agent_position(self, position: PlaceLike, radius: float) -> Xyz:
        self._catch_up()
        given = point_of("the position", self._in_layout(position), self._layout, self._grid.view(), radius)
        grounded = landing(self._grid.view(), given, radius)
        if grounded is None:
            raise NavError(f"an agent cannot be placed at {given}: that is off the layout's floor")
        return grounded

    def _body_position(self, position: PointLike, radius: float) -> Xyz:
        position = self._in_layout(position)
        given = point("the position", position)
        self._catch_up()
        return given if len(position) == 3 else (*given[:2], nearest_height(self._grid.view(), given, radius))

    def _place_agent(self, agent: _AgentT, position: PlaceLike, heading: float, by_game: bool) -> _AgentT:
        truth("moved_by_game", by_game)
        self._check_room()
        self._occupy(agent, _kernels.AGENT, self._agent_position(position, agent.radius), heading)
        agent._traveller.row, agent._last_room = agent._row, agent.room
        agent._equip()
        agent._controls().hand_over(agent._row, by_game)
        return agent

    def _place_body(self, body: _BodyT, position: PointLike) -> _BodyT:
        """Give a body a row. One with no radius is only a point to chase."""
        self._occupy(
            body,
            _kernels.BODY if body.radius else _kernels.TARGET_POINT,
            self._body_position(position, body.radius),
            0.0,
        )
        return body
