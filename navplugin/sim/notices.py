"""Acts on what the crowd has to tell."""

from dataclasses import dataclass

from navplugin import _kernels
from navplugin.grid.live import LiveGrid
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.records import Need
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.timed_doors import TimedDoors

NEEDS = {
    _kernels.NOTICE_WANTS_DETOUR: Need.DETOUR,
    _kernels.NOTICE_WANTS_QUICKER: Need.QUICKER,
    _kernels.NOTICE_WANTS_SHORTCUT: Need.SHORTCUT,
}
FLOOR_EVENTS = {
    _kernels.NOTICE_FLOOR_LOST: EventKind.FLOOR_LOST,
    _kernels.NOTICE_FLOOR_REGAINED: EventKind.FLOOR_REGAINED,
}


@dataclass(eq=False, repr=False)
class Notices:
    """Passes each notice on to the system that it concerns."""

    grid: LiveGrid
    registry: Registry
    router: Router
    timed_doors: TimedDoors
    orders: Orders
    events: Dispatcher

    def take(self) -> None:
        """Act on every notice since this was last called."""
        for kind, row, other in self.registry.table.take_notices():
            agent = self.registry.agent_at(row)
            if kind in NEEDS:
                self.router.want(agent, NEEDS[kind])
            elif kind == _kernels.NOTICE_WANTS_ROUTE:
                self.timed_doors.note_cut(agent)
            elif kind == _kernels.NOTICE_ARRIVED:
                self.orders.finish(agent, Outcome.ARRIVED)
            elif kind == _kernels.NOTICE_BLOCKED:
                self.orders.finish(agent, Outcome.BLOCKED, self.registry.whoever_is_at(other))
            elif kind in FLOOR_EVENTS:
                self.events.post(FLOOR_EVENTS[kind], agent)
            elif kind == _kernels.NOTICE_DOOR_OPENING:
                self.events.post(EventKind.DOOR_OPENING, agent, self.grid.doors.things[other])
            elif kind == _kernels.NOTICE_TARGET_REACHED:
                self.events.post(EventKind.TARGET_REACHED, agent, self.registry.by_row[other])
            elif (door := self.grid.doors.things[other]) and not door.is_open:
                door.open()
                self.events.post(EventKind.DOOR_OPENED, agent, door)
