"""The systems of a simulation, and the order in which they act in a tick."""

from collections.abc import Callable

from navplugin._kernels import TICK, TICK_RATE, CrowdTable
from navplugin.errors import NavError
from navplugin.grid.live import LiveGrid
from navplugin.layout.layout import Layout, store_of
from navplugin.search.queue import SearchQueue
from navplugin.sim.activity import Activities
from navplugin.sim.behaviours.context import Context
from navplugin.sim.clock import Clock
from navplugin.sim.crossings import Crossings
from navplugin.sim.edits import Edits
from navplugin.sim.events import Dispatcher
from navplugin.sim.growth import Growth
from navplugin.sim.lifts.attendant import Attendant
from navplugin.sim.lifts.cabins import Cabins
from navplugin.sim.link_queues import LinkQueues
from navplugin.sim.notices import Notices
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.planners import Planner, SnapshotPlanner
from navplugin.sim.population import Population
from navplugin.sim.random_source import WORD, RandomSource
from navplugin.sim.records import Need
from navplugin.sim.registry import Registry
from navplugin.sim.rooms import RoomWatch
from navplugin.sim.router import Router
from navplugin.sim.routes import Routes, smooth_answers
from navplugin.sim.scheduler import Scheduler
from navplugin.sim.settings import Settings
from navplugin.sim.stats import Work
from navplugin.sim.timed_doors import TimedDoors
from navplugin.sim.timetable import LOCKSTEP_LEAD, Timetable

MAX_STEP = 0.25  # seconds: the rest of a longer step is dropped, so that a hitch cannot snowball
WHOLE_TICK = 1 - 1e-9  # but for rounding
SHORT_STEP = 0.6 / TICK_RATE  # seconds: steps this short leave lulls, steps without a tick, about as often as not
MOST_OWED = 8.5  # ticks of lockstep: a step's worth, so that those left over by callbacks that raise cannot pile up


class Simulation:
    """Makes the systems, each from those before it, and steps them."""

    def __init__(self, layout: Layout, settings: Settings, scheduler: Scheduler) -> None:
        self.layout, self.settings, self.scheduler, self.clock = layout, settings, scheduler, Clock()
        self.store = store_of(layout)
        self.random = RandomSource(int(settings.seed) % WORD)
        self.owed = 0.0  # in lockstep, the part of a tick that has passed. Only nodes are drawn between ticks
        self.is_closed = self._is_stepping = False
        self.grid = grid = LiveGrid(layout, lambda: bool(registry.by_row))
        self.table = table = CrowdTable((int(settings.seed) * 2654435761 + 97) * 2 % 2**32)
        self.registry = registry = Registry(table, grid, layout.cell_size)
        self.events = events = Dispatcher(is_prompt=settings.lockstep)
        self.searches = SearchQueue(layout.cell_size, smooth_answers)
        self.meshes = self.searches.meshes
        self.planner = Planner(table)
        if settings.lockstep or scheduler.is_threaded:
            self.planner = SnapshotPlanner(table, events.post_error, is_lockstep=settings.lockstep)
        timetable = None
        if settings.lockstep or not scheduler.is_threaded:
            timetable = Timetable(self.searches, layout.cell_size, LOCKSTEP_LEAD if settings.lockstep else 0)
        self.router = router = Router(table, self.searches, grid, self.store, events.post_error, scheduler, timetable)
        router.delay = float(settings.search_delay)
        self.routes = Routes(router)
        self.context = Context(self.clock, layout, router, events, scheduler, timetable.lead if timetable else None)
        self.orders = orders = Orders(registry, router, events, self.context)
        self.crossings = Crossings(self.clock, registry, router, self.routes, events, layout.headroom)
        self.timed_doors, self.rooms = TimedDoors(self.clock, router), RoomWatch(layout, registry, events)
        self.notices = Notices(grid, registry, router, self.timed_doors, orders, events)
        self.edits = Edits(
            layout,
            grid,
            registry,
            router,
            self.timed_doors,
            orders,
            self.crossings,
            self.notices,
            scheduler.meter,
        )
        self.population = Population(registry, router, orders, self.crossings, self.edits)
        self.growth = Growth(self.clock, registry, self.population, layout.headroom)
        self.cabins = Cabins(self.store, registry, self.crossings, self.edits, events)
        attendant = Attendant(self.clock, router, orders, self.cabins)
        self.queues = LinkQueues(self.clock, registry, router, orders, self.crossings, attendant)
        self.activities = Activities(self.clock, registry, router, orders, self.queues)
        scheduler.serve(self.searches, self.planner)
        self.edits.catch_up()

    @property
    def shown_share(self) -> float:
        """How much of the tick has passed, as nodes show it."""
        return self.owed if self.settings.lockstep and self.owed < 1 else self.clock.share

    def step(self, seconds: float, read_nodes: Callable[[], None], place_nodes: Callable[[], None]) -> None:
        """Run the ticks that fall in some seconds, and deliver their events. Only lockstep reads nodes meanwhile."""
        if self.store.is_editing:
            raise NavError("a world cannot be stepped within `with layout.edit()`; leave the block first")
        if self._is_stepping:
            raise NavError("a world cannot be stepped from one of its own callbacks")
        self.cabins.check_in_charge()
        self._is_stepping = True
        try:
            self.events.resume()
            if self.settings.lockstep:
                self._step_in_lockstep(seconds, read_nodes, place_nodes)
            elif not self.is_closed:
                self._advance(seconds, place_nodes)
        finally:
            self.scheduler.meter.switch(None)
            self._is_stepping = False

    def close(self) -> None:
        """End every order, remove everyone, and stop watching the layout."""
        for agent in self.registry.agents():
            self.orders.finish(agent, Outcome.CANCELLED)
        for record in list(self.registry.by_row.values()):
            if record.row >= 0:
                self.population.remove(record)
        self.store.watchers.discard(self.grid)
        self.store.watchers.discard(self.rooms)
        self.events.clear()
        self.is_closed = True

    def _step_in_lockstep(
        self, seconds: float, read_nodes: Callable[[], None], place_nodes: Callable[[], None]
    ) -> None:
        """Step by whole ticks, each with its own events, so that nothing depends on how time is cut into frames."""
        self.owed = min(self.owed + seconds * TICK_RATE, MOST_OWED)
        while self.owed > WHOLE_TICK and not self.is_closed:
            read_nodes()
            self.owed = max(self.owed - 1, 0.0)
            self._advance(TICK, place_nodes)
            if not self.is_closed:
                self.edits.catch_up()  # now, whether or not reading nodes would
                read_nodes()  # those that callbacks have moved, before anyone is drawn walking into them
        if self.owed and not self.is_closed and (not self.table.is_asleep() or self.cabins.is_busy):
            self.table.show(self.owed)
            try:
                place_nodes()
            finally:
                self.table.show(0.0)

    def _advance(self, seconds: float, place_nodes: Callable[[], None]) -> None:
        meter, clock = self.scheduler.meter, self.clock
        self.edits.catch_up()
        due = clock.share + seconds * TICK_RATE
        was_asleep = self.table.is_asleep() and not (
            self.orders.behaviours or self.growth.pending or self.cabins.is_busy
        )
        uses_lulls = not (was_asleep or self.router.timetable)
        has_tick, has_lulls = due > WHOLE_TICK, uses_lulls and seconds <= SHORT_STEP
        if uses_lulls and not has_tick:
            self._route_in_lull(seconds)
        while due > WHOLE_TICK:
            due, clock.ticks, clock.share = due - 1, clock.ticks + 1, 0.0
            if was_asleep:
                self.table.finish_tick(0.0)
            else:
                lead = 0.0 if self.settings.lockstep else max(due, 0.0) / TICK_RATE
                self._tick(lead, has_lulls=has_lulls)
        clock.share = max(due, 0.0)
        self.table.show(clock.share)
        if not was_asleep:
            if self.cabins.by_lift:
                self.cabins.show(clock.share)
            lull_is_next = has_tick and has_lulls and due + seconds * TICK_RATE <= WHOLE_TICK
            if not (lull_is_next and self.scheduler.is_prompt):  # else that pays for the copy, with its new routes
                meter.switch(Work.PLANNING)
                self.planner.look_ahead()
                self.scheduler.wake()
            meter.switch(Work.NODES)
            place_nodes()
            self.cabins.shifted.clear()
            meter.switch(Work.EVENTS)
            self.rooms.report()
        if self.settings.lockstep:
            self.events.post_tick(clock.ticks)
        self.events.deliver()

    def _tick(self, lead: float, *, has_lulls: bool) -> None:
        """Finish the last steps, take in edits and answers, plan, and decide the next. The frame ends `lead` later."""
        meter, table, router, now = self.scheduler.meter, self.table, self.router, self.clock.time
        meter.switch(Work.MOVEMENT)
        self.planner.finish_tick(lead)
        self.notices.take()
        self.edits.catch_up()
        self.edits.give_up_on_doors()
        if self.grid.lifts.berths or self.cabins.by_lift:
            self.cabins.advance()
        self.crossings.advance()
        if self.growth.pending:
            self.growth.advance()
        self.queues.advance()
        meter.switch(Work.SEARCHES)
        self.orders.advance()
        router.ask(now, Need.ROUTE if has_lulls else Need.QUICKER)  # a better route can wait for the lull
        self.scheduler.run_searches()
        meter.switch(Work.ROUTES)
        if has_lulls:
            router.take_pressing_answers(now, self.routes.adopt)
        else:
            router.take_answers(now, self.routes.adopt)
        for agent in router.out_of_patience(now):
            self.orders.finish(agent, Outcome.UNREACHABLE)
        meter.switch(Work.PLANNING)
        if table.begin_tick():
            self.planner.plan()
            meter.switch(Work.MOVEMENT)
            table.decide_steps()
        self.notices.take()

    def _route_in_lull(self, seconds: float) -> None:
        """Take answers and start searches in a step that has no tick. That makes a run depend on its frame rate."""
        if seconds:
            self.scheduler.meter.switch(Work.ROUTES)
            self.router.take_answers(self.clock.time, self.routes.adopt)
        if self.router.needs:
            self.scheduler.meter.switch(Work.SEARCHES)
            self.router.ask(self.clock.time)
