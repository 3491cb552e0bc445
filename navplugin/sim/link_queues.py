"""Serves the queue at each link and lift. Those whose turn it is not wait beside it."""

import math
from collections import defaultdict

from navplugin._kernels import OLD_AGE, SLOT_TICKS, TICK_RATE, LinkControls, Polyline
from navplugin.grid.lifts import Ride
from navplugin.layout.parts import Lift, Link
from navplugin.sim.clock import Clock
from navplugin.sim.crossings import Crossings
from navplugin.sim.lifts.attendant import Attendant
from navplugin.sim.link_chains import chain_ahead, comes_against, is_within
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.queues import STUCK_SECONDS, Queue, Waiter, patience_in_queue
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.transits import Transit

STRIDE_RADII = 2.0  # an agent steps on to a wide link from this near, without braking
CALLED_AHEAD = 3  # how many walk up to a wide link at once, so that it never waits for the next


def bottleneck_of(link: Link) -> Link | Lift:
    """Return what those who want a link queue for."""
    return link.lift if isinstance(link, Ride) else link


def _overdue(file: list[AgentRecord]) -> float:
    assert file[0].transit
    return file[0].transit.overdue


class LinkQueues:
    """The queues. `by_link` is all of its own state."""

    def __init__(
        self, clock: Clock, registry: Registry, router: Router, orders: Orders, crossings: Crossings, lifts: Attendant
    ) -> None:
        self._clock, self._registry, self._router, self._orders = clock, registry, router, orders
        self.crossings, self._attendant, self._controls = crossings, lifts, LinkControls(registry.table)
        self.by_link: dict[Link | Lift, Queue] = {}

    def advance(self) -> None:
        """Let on whoever is next, wherever there is room. This is done between ticks."""
        grid = self._router.grid
        if not (grid.links or grid.lifts.berths or self.by_link or self.crossings.riders):
            return
        for file in self.crossings.riders.values():
            self._give_up_inside(file)
        waiters: defaultdict[Link | Lift, list[Waiter]] = defaultdict(list)
        for row, distance, is_there, age in self._controls.nearing():
            agent = self._registry.agent_at(row)
            if self._router.may_cross_next(agent):
                stage = agent.onward[0]
                waiters[bottleneck_of(stage.link)].append(Waiter(agent, stage, distance, is_there, age))
        self.by_link = {link: self.by_link.get(link) or Queue() for link in waiters}
        for link, queue in self.by_link.items():
            queue.seat(waiters[link], self._clock.time)
        for link, queue in self.by_link.items():
            if isinstance(link, Link) and (free := [w for w in waiters[link] if not self._waits_for_chain(queue, w)]):
                self._serve_link(link, queue, free)
        for lift in grid.lifts.berths if self._clock.ticks % SLOT_TICKS == 0 else ():
            self._serve_lift(lift, waiters[lift])

    def _give_up_inside(self, file: list[AgentRecord]) -> None:
        """End the orders of those on a link who have had no way off it for too long. They stay until there is one."""
        if (overdue := _overdue(file)) > 0 and not any(each.transit and each.transit.is_gliding for each in file):
            stranger = self._stranger_before(file[0], None)
            for agent in file:
                if agent.goal and overdue > patience_in_queue(agent, stranger):
                    self._orders.finish(agent, Outcome.BLOCKED, stranger)

    def _serve_link(self, link: Link, queue: Queue, waiters: list[Waiter]) -> None:
        riders = list(self.crossings.riders.get(link, ()))
        last = riders[-1].transit if riders else None
        first, called = self._call_up(link, queue, waiters, last, link.capacity - len(riders))
        if any(each.transit and each.transit.is_held for each in riders):  # whoever is in its way must step aside
            called = []
        for waiter in called:
            self._controls.call(waiter.agent.row)
        is_there = first.is_there or (link.capacity > 1 and first.distance <= STRIDE_RADII * first.agent.radius)
        if called and is_there and len(riders) < link.capacity:
            if self.crossings.begin(first.agent, first.stage, self._clock.time - queue.nearer_at):
                queue.holder, queue.records, queue.batch = None, {}, queue.batch * bool(riders) + 1
        elif last is None and self._clock.ticks % SLOT_TICKS == 0:
            self.crossings.clear_end(first.agent, first.stage.ends[1])
        user = Waiter(riders[-1], last.stage, 0.0, True) if last else first
        is_advancing = _overdue(riders) < 0 if riders else queue.is_record(first)
        for waiter in self._outlasting(queue, waiters, is_advancing, riders[0] if riders else first.agent):
            if (self._clock.ticks + waiter.agent.row) % SLOT_TICKS == 0 and waiter not in called:
                self._wait(waiter, user)

    def _call_up(
        self, link: Link, queue: Queue, waiters: list[Waiter], last: Transit | None, room: int
    ) -> tuple[Waiter, list[Waiter]]:
        """Return whose turn is next, and all who may walk up to a link behind its last rider."""
        file = [each for each in waiters if each.stage.is_forward == last.stage.is_forward] if last else []
        if file and room and (queue.batch < link.capacity or len(file) == len(waiters)):
            called = file[: min(room, CALLED_AHEAD)]
            return min(called, key=lambda each: each.distance), called
        first = queue.next_up(waiters, self._clock.time, is_busy=last is not None)
        return first, [first] if last is None or (first in file and last.entry is None) else []

    def _serve_lift(self, lift: Lift, waiters: list[Waiter]) -> None:
        is_advancing, in_doorway = self._attendant.serve(lift, waiters)
        if queue := self.by_link.get(lift):
            queue.stranger = in_doorway or queue.stranger
            for waiter in self._outlasting(queue, waiters, is_advancing, waiters[0].agent):
                if self._clock.time - queue.advanced_at > STUCK_SECONDS and self._clock.ticks % TICK_RATE == 0:
                    berths = self._router.grid.lifts.berths[lift]
                    self._router.go_round(waiter.agent, [gate.landing for each in berths for gate in each.gates])

    def _outlasting(self, queue: Queue, waiters: list[Waiter], is_advancing: bool, first: AgentRecord) -> list[Waiter]:
        """Note whether a queue advances, end the orders of those who have waited too long, and return the rest."""
        if is_advancing:
            queue.advanced_at, queue.stranger = self._clock.time, None
            for waiter in waiters:
                self._controls.encourage(waiter.agent.row)
            return waiters
        queue.stranger = self._stranger_before(first, queue.stranger)
        for waiter in waiters:
            if queue.has_worn_out(waiter.agent, self._clock.time):
                self._orders.finish(waiter.agent, Outcome.BLOCKED, queue.stranger)
        return [each for each in waiters if each.agent.onward or each.agent.transit]

    def _stranger_before(self, holder: AgentRecord, known: Record | None) -> Record | None:
        """Return who holds an agent up, or else one who is known to have; unless it will make way or move off."""
        other = self._registry.whoever_is_at(self._controls.blocker(holder.row))
        other = known if other is None or self._orders.will_make_way(other, holder) else other
        is_here = other is not None and self._registry.by_row.get(other.row) is other
        return other if other and is_here and not self._controls.may_move_off(other.row) else None

    def _waits_for_chain(self, queue: Queue, waiter: Waiter) -> bool:
        """Keep a waiter beside a chain of links while it is the other end's turn, and say whether it is."""
        agent, other = waiter.agent, self._oncoming(waiter.agent, queue.tickets[waiter.agent])
        if other is None or waiter.age >= OLD_AGE:  # those who use only a part of the chain may never stop coming
            return False
        queue.came_at[agent] = self._clock.time
        self._controls.encourage(agent.row)
        if (self._clock.ticks + agent.row) % SLOT_TICKS == 0:
            stage = next((each for each in other.stages_ahead if each.link is waiter.stage.link), waiter.stage)
            self._wait(waiter, Waiter(other, stage, 0.0, False))
        return True

    def _oncoming(self, agent: AgentRecord, ticket: float) -> AgentRecord | None:
        """Return who is coming through the chain that an agent has yet to enter, or has waited longer to."""
        chain = chain_ahead(agent)
        for stage in chain if len(chain) > 1 else ():
            queue, riders = self.by_link.get(stage.link) or Queue(), self.crossings.riders.get(stage.link, [])
            for other, since in [*queue.tickets.items(), *((each, -math.inf) for each in riders)]:
                is_due = is_within(chain, other) or (since < ticket and not queue.stranger)
                if is_due and comes_against(chain, other) and not is_within(chain_ahead(other), agent):
                    return other
        return None

    def _wait(self, waiter: Waiter, user: Waiter) -> None:
        """Keep a waiter off the link, and off the ways by which its present user comes and goes."""
        comes_out_here = user.stage.is_forward != waiter.stage.is_forward
        way_off = user.stage.line if comes_out_here else None
        if way_off is None and waiter.stage.link.capacity > 1:  # a file passes along the link itself
            way_off = Polyline(waiter.stage.ends)
        self._controls.wait(waiter.agent.row, *waiter.stage.ends, user.agent.row, way_off)
