"""Timed doors: one that has opened again soon after it was shut is expected to do so the next time too.

It is then a wait and not a wall. Agents keep their routes through it, and so their places in its queue.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from navplugin._kernels import LONGEST_WAIT, RouteView, first_blocked_leg
from navplugin.layout.parts import Door
from navplugin.sim.clock import Clock
from navplugin.sim.optimistic_views import OptimisticViews
from navplugin.sim.records import AgentRecord, Need
from navplugin.sim.router import Router
from navplugin.sim.stages import still_hold

GRACE = 1.5  # a door is given this many times as long to open as it last took
LEAST_OPEN = 1.0  # seconds: a door that shuts again sooner may never let anyone through


class Closure(NamedTuple):
    """The last time that a door was shut."""

    began: float
    lasted: float  # infinite until it opens


@dataclass(eq=False, repr=False)
class TimedDoors:
    """`closures` and `due` are its state."""

    clock: Clock
    router: Router
    closures: WeakKeyDictionary[Door, Closure] = field(default_factory=WeakKeyDictionary)
    due: dict[Door, float] = field(default_factory=dict)  # when each that is shut should be open again

    def note_switched(self, door: Door) -> None:
        """Note that a door has just been opened, or shut."""
        now, last = self.clock.time, self.closures.get(door, Closure(-math.inf, math.inf))
        if door.is_open:
            self.closures[door] = Closure(last.began, now - last.began)
            self.due.pop(door, None)
        else:
            self.closures[door] = Closure(now, math.inf)
            if last.lasted <= LONGEST_WAIT and now - last.began - last.lasted >= LEAST_OPEN:
                self.due[door] = now + GRACE * last.lasted

    def take_overdue(self) -> list[Door]:
        """Return the doors that have not opened in time, and expect nothing more of them."""
        overdue = [door for door, due in self.due.items() if due < self.clock.time]
        for door in overdue:
            del self.due[door]
        return overdue

    def note_cut(self, agent: AgentRecord) -> None:
        """Have an agent whose way is cut search again, unless it need only wait for doors."""
        doors = [door for door, due in self.due.items() if due - self.clock.time < agent.patience]
        is_going = bool(doors) and self.router.table.is_going(agent.row) and self.router.is_routed(agent)
        if not (is_going and self._is_clear_but_for(agent, doors)):
            self.router.want(agent, Need.ROUTE)

    def export(self) -> tuple[dict[Door, Closure], dict[Door, float]]:
        """Return its state, for the doors that are still there."""
        parts = self.router.store.parts
        return {door: last for door, last in self.closures.items() if parts.get(door.name) is door}, self.due

    def _is_clear_but_for(self, agent: AgentRecord, doors: list[Door]) -> bool:
        grid, (route, stages) = self.router.grid, self.router.way_of(agent)
        view = OptimisticViews(grid).with_open(grid.view(agent.query_filter), agent, doors)
        walker, user = RouteView(view, agent.radius, agent.speed), grid.link_user(agent.query_filter)
        return first_blocked_leg(route, walker) < 0 and still_hold(stages, walker, user, None)
