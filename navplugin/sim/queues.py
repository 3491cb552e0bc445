"""The queue at a link or a lift: who is in it, in which order, and for how long it has stood still."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from navplugin._kernels import PRIORITY_SECONDS
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage

WAITING_WORTH = 0.25  # a second of having waited counts as being this many seconds nearer, so nobody starves
STUCK_SECONDS = 3.0  # one whose turn it is, but who gets no nearer for this long, goes to the back
JAM_PATIENCES = 12  # how many times its patience an agent waits in a queue that only team-mates hold up


def patience_in_queue(agent: AgentRecord, stranger: Record | None) -> float:
    """Return how long an agent waits while a stranger holds it up, or else only team-mates."""
    return agent.patience * (1 if stranger else JAM_PATIENCES) + STUCK_SECONDS


class Waiter(NamedTuple):
    """An agent that is near the link that it heads for."""

    agent: AgentRecord
    stage: Stage
    distance: float
    is_there: bool
    age: float = 0.0  # of its order, in whole spans


@dataclass(eq=False, repr=False)
class Queue:
    """Those who want one link, or one lift. Turns are an order, and never a time."""

    came_at: dict[AgentRecord, float] = field(default_factory=dict)
    tickets: dict[AgentRecord, float] = field(default_factory=dict)  # the same, or when it last lost its turn
    records: dict[AgentRecord, float] = field(default_factory=dict)  # the nearest that each has been, since a crossing
    advanced_at: float = 0.0
    stranger: Record | None = None  # who has held it up since then
    holder: AgentRecord | None = None  # whose turn is next
    nearest: float = math.inf  # that the holder has been,
    nearer_at: float = 0.0  # and when
    batch: int = 0  # how many have stepped on since the link was last empty

    def seat(self, waiters: list[Waiter], now: float) -> None:
        """Give newcomers a ticket, forget those who have gone, and sort the waiters by their turns."""
        self.tickets = {each.agent: self.tickets.get(each.agent, now) for each in waiters}
        self.came_at = {each.agent: self.came_at.get(each.agent, now) for each in waiters}
        waiters.sort(key=lambda each: (-each.age, self._turn_of(each)))

    def next_up(self, waiters: list[Waiter], now: float, *, is_busy: bool) -> Waiter:
        """Return whose turn is next. It keeps its turn for as long as it gets nearer, or waits for a rider."""
        first = next((each for each in waiters if each.agent is self.holder), None)
        if first is None:
            first = waiters[0]
        elif not (is_busy or first.distance < self.nearest - first.agent.radius / 8):
            if now - self.nearer_at <= STUCK_SECONDS * (1 + first.age) or len(waiters) == 1:
                return first
            self.tickets[first.agent], first = now, next(each for each in waiters if each is not first)
        self.holder, self.nearest, self.nearer_at = first.agent, first.distance, now
        return first

    def is_record(self, holder: Waiter) -> bool:
        """Note how near a holder is, and say whether that is nearer than on any of its earlier turns."""
        is_nearer = holder.distance < self.records.get(holder.agent, math.inf) - holder.agent.radius / 2
        if is_nearer:
            self.records = {each: record for each, record in self.records.items() if each in self.tickets}
            self.records[holder.agent] = holder.distance
        return is_nearer

    def has_worn_out(self, agent: AgentRecord, now: float) -> bool:
        """Say whether it has stood still for too long. Taking turns to try would otherwise look like hope."""
        return now - max(self.advanced_at, self.came_at[agent]) > patience_in_queue(agent, self.stranger)

    def check(self) -> None:
        """Refuse a restored one whose times are out of range."""
        require(math.isfinite(self.nearer_at + self.advanced_at), "a queue's time is out of range")

    def _turn_of(self, waiter: Waiter) -> float:
        ticket = self.tickets[waiter.agent] - PRIORITY_SECONDS * waiter.agent.priority
        return WAITING_WORTH * ticket + waiter.distance / waiter.agent.speed
