"""Decides whose turn it is at each link. The others wait beside it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from navplugin._kernels import PRIORITY_SECONDS, SLOT_TICKS, LinkControls
from navplugin.layout.parts import Link
from navplugin.sim.clock import Clock
from navplugin.sim.crossings import Crossings
from navplugin.sim.link_chains import chain_ahead, comes_against, is_within, stages_ahead
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage

WAITING_WORTH = 0.25  # a second of having waited counts as being this many seconds nearer, so nobody starves
STUCK_SECONDS = 3.0  # one whose turn it is, but who gets no nearer for this long, goes to the back
JAM_PATIENCES = 12  # how many times its patience an agent waits in a queue that only team-mates hold up


class Waiter(NamedTuple):
    """An agent that is near the link that it heads for."""

    agent: AgentRecord
    stage: Stage
    distance: float
    is_there: bool


@dataclass
class Queue:
    """Those who want one link."""

    came_at: dict[AgentRecord, float] = field(default_factory=dict)
    tickets: dict[AgentRecord, float] = field(default_factory=dict)  # the same, or when it last lost its turn
    records: dict[AgentRecord, float] = field(
        default_factory=dict
    )  # the nearest that each has been since the last crossing
    advanced_at: float = 0.0
    stranger: Record | None = None  # who has kept a holder from the link since then
    holder: AgentRecord | None = None  # whose turn is next
    nearest: float = math.inf  # that the holder has been,
    nearer_at: float = 0.0  # and when

    def check(self) -> None:
        """Refuse a restored one whose times are out of range."""
        require(math.isfinite(self.nearer_at + self.advanced_at), "a queue's time is out of range")


class LinkQueues:
    """The queues at links. `by_link` is all of its own state."""

    def __init__(self, clock: Clock, registry: Registry, router: Router, orders: Orders, crossings: Crossings) -> None:
        self._clock, self._registry, self._router, self._orders = clock, registry, router, orders
        self.crossings, self._controls = crossings, LinkControls(registry.table)
        self.by_link: dict[Link, Queue] = {}

    def advance(self) -> None:
        """Let on to each free link whoever is next. This is done between ticks."""
        waiters: defaultdict[Link, list[Waiter]] = defaultdict(list)
        for row, distance, is_there in self._controls.nearing() if self._router.grid.links else ():
            agent = self._registry.agent_at(row)
            if (stages := agent.onward) and stages[0].is_open(agent.query_filter.keys):
                waiters[stages[0].link].append(Waiter(agent, stages[0], distance, is_there))
        self.by_link = {link: self.by_link.get(link) or Queue() for link in waiters}
        for link, queue in self.by_link.items():
            queue.tickets = {each.agent: queue.tickets.get(each.agent, self._clock.time) for each in waiters[link]}
            queue.came_at = {each.agent: queue.came_at.get(each.agent, self._clock.time) for each in waiters[link]}
        for link, queue in self.by_link.items():
            if admitted := [each for each in waiters[link] if not self._waits_for_chain(queue, each)]:
                self._serve(link, queue, admitted)

    def _waits_for_chain(self, queue: Queue, waiter: Waiter) -> bool:
        """Keep a waiter beside a chain of links while it is the other end's turn, and say whether it is."""
        agent, other = waiter.agent, self._oncoming(waiter.agent, queue.tickets[waiter.agent])
        if other is None:
            return False
        queue.came_at[agent] = self._clock.time
        self._controls.encourage(agent.row)
        if (self._clock.ticks + agent.row) % SLOT_TICKS == 0:
            stage = next((each for each in stages_ahead(other) if each.link is waiter.stage.link), waiter.stage)
            self._wait(waiter, Waiter(other, stage, 0.0, False))
        return True

    def _oncoming(self, agent: AgentRecord, ticket: float) -> AgentRecord | None:
        """Return who is coming through the chain that an agent has yet to enter, or has waited longer to."""
        chain = chain_ahead(agent)
        for stage in chain if len(chain) > 1 else ():
            queue, rider = self.by_link.get(stage.link) or Queue(), self.crossings.riders.get(stage.link)
            for other, since in [*queue.tickets.items(), *([(rider, -math.inf)] if rider else [])]:
                is_due = is_within(chain, other) or (since < ticket and not queue.stranger)
                if is_due and comes_against(chain, other) and not is_within(chain_ahead(other), agent):
                    return other
        return None

    def _serve(self, link: Link, queue: Queue, waiters: list[Waiter]) -> None:
        now, on_link = self._clock.time, self.crossings.riders.get(link)
        transit = on_link.transit if on_link else None
        waiters.sort(key=lambda each: self._place(queue, each))
        first = self._holder(queue, waiters, transit is not None)
        rider = Waiter(on_link, transit.stage, 0.0, True) if on_link and transit else None
        is_called = transit is None or (transit.stage.is_forward == first.stage.is_forward and transit.entry is None)
        if is_called:
            self._controls.call(first.agent.row)
        if transit is None and first.is_there:
            if self.crossings.begin(first.agent, first.stage, now - queue.nearer_at):
                queue.holder, queue.records = None, {}
        elif transit is None and self._clock.ticks % SLOT_TICKS == 0:
            self.crossings.clear_end(first.agent, first.stage.ends[1])
        is_advancing = transit is not None or self._is_record(queue, first)
        if is_advancing:
            queue.advanced_at, queue.stranger = now, None
        else:
            queue.stranger = self._stranger_before(first.agent) or queue.stranger
        for waiter in waiters:
            if is_advancing:
                self._controls.encourage(waiter.agent.row)
            elif self._gives_up(queue, waiter.agent):
                continue
            if (waiter is not first or not is_called) and (self._clock.ticks + waiter.agent.row) % SLOT_TICKS == 0:
                self._wait(waiter, rider or first)

    def _place(self, queue: Queue, waiter: Waiter) -> float:
        """Return what a queue is sorted by."""
        ticket = queue.tickets[waiter.agent] - PRIORITY_SECONDS * waiter.agent.priority
        return WAITING_WORTH * ticket + waiter.distance / waiter.agent.speed

    def _holder(self, queue: Queue, waiters: list[Waiter], is_busy: bool) -> Waiter:
        """Return whose turn is next. It keeps its turn for as long as it gets nearer, or waits for a rider."""
        now, first = self._clock.time, next((each for each in waiters if each.agent is queue.holder), None)
        if first and (is_busy or first.distance < queue.nearest - first.agent.radius / 8):
            queue.nearest, queue.nearer_at = first.distance, now
        elif first and now - queue.nearer_at > STUCK_SECONDS and len(waiters) > 1:
            queue.tickets[first.agent], first = now, next(each for each in waiters if each is not first)
            queue.holder, queue.nearest, queue.nearer_at = first.agent, first.distance, now
        elif first is None:
            first = waiters[0]
            queue.holder, queue.nearest, queue.nearer_at = first.agent, first.distance, now
        return first

    def _is_record(self, queue: Queue, holder: Waiter) -> bool:
        """Note how near a holder is, and say whether that is nearer than on any of its earlier turns."""
        is_nearer = holder.distance < queue.records.get(holder.agent, math.inf) - holder.agent.radius / 2
        if is_nearer:
            queue.records = {each: record for each, record in queue.records.items() if each in queue.tickets}
            queue.records[holder.agent] = holder.distance
        return is_nearer

    def _stranger_before(self, holder: AgentRecord) -> Record | None:
        """Return who holds an agent up, unless that is a team-mate who will make way."""
        other = self._registry.whoever_is_at(self._controls.blocker(holder.row))
        return None if other is None or self._orders.will_make_way(other, holder) else other

    def _gives_up(self, queue: Queue, agent: AgentRecord) -> bool:
        """End an order BLOCKED if its queue has stood too long. Taking turns to try would otherwise look like hope."""
        patience = agent.patience * (1 if queue.stranger else JAM_PATIENCES) + STUCK_SECONDS
        if self._clock.time - max(queue.advanced_at, queue.came_at[agent]) <= patience:
            return False
        self._orders.finish(agent, Outcome.BLOCKED, queue.stranger)
        return True

    def _wait(self, waiter: Waiter, user: Waiter) -> None:
        """Keep a waiter off the link, and off the ways by which its present user comes and goes."""
        comes_out_here = user.stage.is_forward != waiter.stage.is_forward
        way_off = user.stage.line if comes_out_here else None
        self._controls.wait(waiter.agent.row, *waiter.stage.ends, user.agent.row, way_off)
