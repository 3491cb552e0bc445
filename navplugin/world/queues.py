"""Decides whose turn it is at each link. The others wait beside it, or take another way if that is quicker."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from navplugin._kernels import PRIORITY_SECONDS, SLOT_TICKS, LinkControls
from navplugin.layout.parts import Link
from navplugin.world.activity import will_make_way
from navplugin.world.agents import Agent
from navplugin.world.crossings import Crossings
from navplugin.world.handles import _Handle
from navplugin.world.journeys import Stage
from navplugin.world.orders import Outcome
from navplugin.world.travellers import Need

if TYPE_CHECKING:
    from navplugin.world.world import World

WAITING_WORTH = 0.25  # a second of having waited counts as being this many seconds nearer, so nobody starves
STUCK_SECONDS = 3.0  # one whose turn it is, but who gets no nearer for this long, goes to the back
JAM_PATIENCES = 12  # how many times its patience an agent waits in a queue that only team-mates hold up
BOARDING_SECONDS = 0.7  # about what it takes the next to walk up
DETOUR_SECONDS = 3.0  # a longer wait is worth a search for another way, this often
DETOUR_SHARE = 0.8  # of the wait: the most that the other way may take longer


class Waiter(NamedTuple):
    """An agent that is near the link that it heads for."""

    agent: Agent
    stage: Stage
    distance: float
    is_there: bool


@dataclass
class Queue:
    """Those who want one link."""

    came_at: dict[Agent, float] = field(default_factory=dict)
    tickets: dict[Agent, float] = field(default_factory=dict)  # the same, or when it last lost its turn
    asked_at: dict[Agent, float] = field(default_factory=dict)  # for another way
    records: dict[Agent, float] = field(default_factory=dict)  # the nearest that each has been since the last crossing
    advanced_at: float = 0.0
    stranger: _Handle | None = None  # who has kept a holder from the link since then
    holder: Agent | None = None  # whose turn is next
    nearest: float = math.inf  # that the holder has been,
    nearer_at: float = 0.0  # and when


class LinkQueues:
    """The queues at a world's links."""

    def __init__(self, world: "World") -> None:
        self._world, self._controls = world, LinkControls(world._table)
        self.crossings = Crossings(world, self._controls)
        self._queues: dict[Link, Queue] = {}

    def advance(self) -> None:
        """Move riders on, and let on to each free link whoever is next. This is done between ticks."""
        self.crossings.advance()
        waiters: defaultdict[Link, list[Waiter]] = defaultdict(list)
        for row, distance, is_there in self._controls.nearing() if self._world._grid.links else ():
            agent = self._world._agent(row)
            if (stages := agent._traveller.onward) and stages[0].is_open(agent.keys):
                waiters[stages[0].link].append(Waiter(agent, stages[0], distance, is_there))
        self._queues = {link: self._queues.get(link) or Queue() for link in waiters}
        for link, queue in self._queues.items():
            self._serve(link, queue, waiters[link])

    def _serve(self, link: Link, queue: Queue, waiters: list[Waiter]) -> None:
        now, crossing = self._world.time, self.crossings.by_link.get(link)
        queue.tickets = {each.agent: queue.tickets.get(each.agent, now) for each in waiters}
        queue.came_at = {each.agent: queue.came_at.get(each.agent, now) for each in waiters}
        waiters.sort(key=lambda each: self._place(queue, each))
        first = self._holder(queue, waiters, crossing is not None)
        rider = crossing and Waiter(crossing._agent, crossing._stage, 0.0, True)
        is_called = crossing is None or (crossing._stage.is_forward == first.stage.is_forward and not crossing._entry)
        if is_called:
            self._controls.call(first.agent._row)
        if crossing is None and first.is_there:
            if self.crossings.begin(first.agent, first.stage, now - queue.nearer_at):
                queue.holder, queue.records = None, {}
        elif crossing is None and self._world._ticks % SLOT_TICKS == 0:
            self.crossings.clear_end(first.agent, first.stage.ends[1])
        is_advancing = crossing is not None or self._is_record(queue, first)
        if is_advancing:
            queue.advanced_at, queue.stranger = now, None
        else:
            queue.stranger = self._stranger_before(first.agent) or queue.stranger
        for ahead, waiter in enumerate(waiters):
            if is_advancing:
                self._controls.encourage(waiter.agent._row)
            elif self._gives_up(queue, waiter.agent):
                continue
            if (waiter is not first or not is_called) and (self._world._ticks + waiter.agent._row) % SLOT_TICKS == 0:
                self._wait(waiter, rider or first)
                self._look_elsewhere(queue, waiter, ahead + (rider is not None))

    def _place(self, queue: Queue, waiter: Waiter) -> float:
        """Return what a queue is sorted by."""
        ticket = queue.tickets[waiter.agent] - PRIORITY_SECONDS * waiter.agent.priority
        return WAITING_WORTH * ticket + waiter.distance / waiter.agent.speed

    def _holder(self, queue: Queue, waiters: list[Waiter], is_busy: bool) -> Waiter:
        """Return whose turn is next. It keeps its turn for as long as it gets nearer, or waits for a rider."""
        now, first = self._world.time, next((each for each in waiters if each.agent is queue.holder), None)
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

    def _stranger_before(self, holder: Agent) -> _Handle | None:
        """Return who holds an agent up, unless that is a team-mate who will make way."""
        other = self._world._handles.get(self._controls.blocker(holder._row))
        other = other._stands_for if other else None
        return None if other is None or will_make_way(other, holder) else other

    def _gives_up(self, queue: Queue, agent: Agent) -> bool:
        """End an order BLOCKED if its queue has stood too long. Taking turns to try would otherwise look like hope."""
        patience = agent._traveller.patience * (1 if queue.stranger else JAM_PATIENCES) + STUCK_SECONDS
        if self._world.time - max(queue.advanced_at, queue.came_at[agent]) <= patience:
            return False
        agent._finish(Outcome.BLOCKED, queue.stranger)
        return True

    def _wait(self, waiter: Waiter, user: Waiter) -> None:
        """Keep a waiter off the link, and off the ways by which its present user comes and goes."""
        comes_out_here = user.stage.is_forward != waiter.stage.is_forward
        way_off = user.stage.line if comes_out_here else None
        self._controls.wait(waiter.agent._row, *waiter.stage.ends, user.agent._row, way_off)

    def _look_elsewhere(self, queue: Queue, waiter: Waiter, ahead: int) -> None:
        """Ask for a way that avoids the link, if it would be quicker than the queue."""
        agent, now = waiter.agent, self._world.time
        wait = (ahead - 0.5) * (waiter.stage.link.duration + BOARDING_SECONDS)
        if wait > DETOUR_SECONDS and now - queue.asked_at.get(agent, -math.inf) > DETOUR_SECONDS:
            queue.asked_at = {each: at for each, at in queue.asked_at.items() if each in queue.tickets} | {agent: now}
            self._controls.shun(agent._row, DETOUR_SHARE * wait * agent.speed)
            self._world._router.want(agent._traveller, Need.DETOUR)
