"""What happens in a step of a world, and in which order."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from navplugin import _kernels
from navplugin._kernels import TICK_RATE
from navplugin.grid.live import Changes
from navplugin.world.events import Event, EventKind
from navplugin.world.orders import Outcome
from navplugin.world.rides import follow_places, take_along
from navplugin.world.stats import Work
from navplugin.world.travellers import Need

if TYPE_CHECKING:
    from navplugin.world.world import World

WHOLE_TICK = 1 - 1e-9  # but for rounding
SHORT_STEP = 0.6 / TICK_RATE  # seconds: steps this short leave lulls, steps without a tick, about as often as not
NEEDS = {
    _kernels.NOTICE_WANTS_ROUTE: Need.ROUTE,
    _kernels.NOTICE_WANTS_DETOUR: Need.DETOUR,
    _kernels.NOTICE_WANTS_SHORTCUT: Need.SHORTCUT,
}
FLOOR_EVENTS = {
    _kernels.NOTICE_FLOOR_LOST: EventKind.FLOOR_LOST,
    _kernels.NOTICE_FLOOR_REGAINED: EventKind.FLOOR_REGAINED,
}


def advance(world: "World", seconds: float, before_events: Callable[[], None]) -> None:
    """Run the ticks that fall in some seconds, and then deliver their events."""
    meter = world._meter
    world._catch_up()
    due = world._share + seconds * TICK_RATE
    was_asleep = world._table.is_asleep() and not world._roster.duties
    uses_lulls = not (was_asleep or world._router.timetable)
    if uses_lulls and due <= WHOLE_TICK:
        route_in_lull(world, seconds)
    while due > WHOLE_TICK:
        due, world._ticks, world._share = due - 1, world._ticks + 1, 0.0
        if was_asleep:
            world._table.finish_tick(0.0)
        else:
            run_tick(
                world,
                0.0 if world._lockstep else max(due, 0.0) / TICK_RATE,
                has_lulls=uses_lulls and seconds <= SHORT_STEP,
            )
    world._share = max(due, 0.0)
    world._table.show(world._share)
    if not was_asleep:
        meter.switch(Work.PLANNING)
        world._thinker.look_ahead()
        meter.switch(Work.NODES)
        before_events()
        meter.switch(Work.EVENTS)
        world._rooms.report()
    if world._lockstep:
        world._events.post_tick(world._ticks)
    world._events.deliver()


def run_tick(world: "World", lead: float, *, has_lulls: bool) -> None:
    """Finish the last steps, take in edits and answers, plan, and decide the next. The frame ends `lead` later."""
    meter, table = world._meter, world._table
    meter.switch(Work.MOVEMENT)
    table.finish_tick(lead)
    take_notices(world)
    world._catch_up()
    world._queues.advance()
    meter.switch(Work.SEARCHES)
    world._roster.advance()
    world._router.ask(world.time)
    world._run_searches()
    meter.switch(Work.ROUTES)
    if has_lulls:
        world._router.take_pressing_answers(world.time)
    else:
        world._router.take_answers(world.time)
    for traveller in world._router.out_of_patience(world.time):
        world._agent(traveller.row)._finish(Outcome.UNREACHABLE)
    meter.switch(Work.PLANNING)
    if table.begin_tick():
        world._thinker.think()
        meter.switch(Work.MOVEMENT)
        table.decide_steps()
    take_notices(world)


def route_in_lull(world: "World", seconds: float) -> None:
    """Take answers and start searches in a step that has no tick. That makes a run depend on its frame rate."""
    if seconds:
        world._meter.switch(Work.ROUTES)
        world._router.take_answers(world.time)
    if world._router.needs:
        world._meter.switch(Work.SEARCHES)
        world._router.ask(world.time)


def feel_edits(world: "World", changes: Changes) -> None:
    """Tell agents of edits."""
    world._table.set_views([world._grid.view(each) for each in world._filters])
    for ride in changes.floor_moves:
        take_along(world, ride)
        world._thinker.note_ride()
    world._table.apply_edits(changes.everywhere, changes.opened)
    take_notices(world)
    follow_places(world)
    if changes.links or world._grid.links:
        bound = (world._agent(row)._traveller for row in world._table.rows_with_links_ahead())
        world._router.check_onward(bound, changes.everywhere)
    if changes.rooms:
        world._rooms.forget()
    if changes.opened:
        world._router.retry_routeless()


def take_notices(world: "World") -> None:
    """Act on what the crowd has to tell."""
    for kind, row, other in world._table.take_notices():
        agent = world._agent(row)
        if kind in NEEDS:
            world._router.want(agent._traveller, NEEDS[kind])
        elif kind == _kernels.NOTICE_ARRIVED:
            agent._finish(Outcome.ARRIVED)
        elif kind == _kernels.NOTICE_BLOCKED:
            agent._finish(Outcome.BLOCKED, blocker._stands_for if (blocker := world._handles.get(other)) else None)
        elif kind in FLOOR_EVENTS:
            world._events.post(Event(FLOOR_EVENTS[kind], agent, agent.order))
        elif kind == _kernels.NOTICE_DOOR_OPENING:
            world._events.post(Event(EventKind.DOOR_OPENING, agent, agent.order, world._grid.doors.things[other]))
        elif kind == _kernels.NOTICE_TARGET_REACHED:
            world._events.post(Event(EventKind.TARGET_REACHED, agent, agent.order, world._handles[other]))
        elif (door := world._grid.doors.things[other]) and not door.is_open:
            door.open()
            world._events.post(Event(EventKind.DOOR_OPENED, agent, agent.order, door))
