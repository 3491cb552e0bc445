"""Events, and their delivery to callbacks."""

import enum
import itertools
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from navplugin.errors import NavError, shown
from navplugin.layout.parts import Part
from navplugin.sim.outcomes import Order
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.transits import Transit


class EventKind(enum.StrEnum):
    """What happened. Each is also the name under which `NavPlugin` sends the event to Panda3D's messenger."""

    ARRIVED = "nav-arrived"
    UNREACHABLE = "nav-unreachable"
    BLOCKED = "nav-blocked"
    LOST = "nav-lost"
    TARGET_REACHED = "nav-target-reached"
    POST_REACHED = "nav-post-reached"
    POST_SKIPPED = "nav-post-skipped"
    DOOR_OPENING = "nav-door-opening"
    DOOR_OPENED = "nav-door-opened"
    LINK_ENTERED = "nav-link-entered"
    LINK_LEFT = "nav-link-left"
    LIFT_LEFT = "nav-lift-left"
    LIFT_ARRIVED = "nav-lift-arrived"
    ROOM_ENTERED = "nav-room-entered"
    ROOM_LEFT = "nav-room-left"
    FLOOR_LOST = "nav-floor-lost"
    FLOOR_REGAINED = "nav-floor-regained"


@dataclass(eq=False, repr=False)
class EventRecord:
    """Something that happened to an agent, or to a lift."""

    kind: EventKind
    agent: AgentRecord | None
    order: Order | None
    other: Record | Part | Transit | int | None


class Pending(NamedTuple):
    """An event or a tick that has yet to be delivered, apart from whoever has subscribed to it."""

    news: EventRecord | int
    callbacks: int | None = None  # that are left, if some have had it


class DispatcherState(NamedTuple):
    """What a saved game keeps of a dispatcher."""

    pending: list[Pending | Exception]
    is_overdue: bool


class Dispatcher:
    """Holds events, and errors from searches, until the end of a step, when the world is fit to be called.

    Args:
        is_prompt: Whether what a raising callback has held up is delivered before the next step, and not after it.
    """

    def __init__(self, *, is_prompt: bool = False) -> None:
        self._callbacks: defaultdict[EventKind | None, list[Callable[[Any], object]]] = defaultdict(list)  # None: ticks
        self._due: deque[tuple[Callable[[Any], object], EventRecord | int] | Exception] = deque()
        self._latest: EventRecord | int | None = None  # to be delivered
        self._restored: list[Pending | Exception] = []  # these wait for a step, so that the game can subscribe first
        self._is_prompt, self._is_overdue = is_prompt, False

    def subscribe(self, kind: EventKind | str, callback: Callable[[EventRecord], object]) -> Callable[[], None]:
        """Add a callback, and return a function that removes it."""
        if not isinstance(kind, str) or kind not in list(EventKind):
            raise NavError(f"there is no event {shown(kind)}; there are: {', '.join(EventKind)}")
        return self._add(self._callbacks[EventKind(kind)], callback)

    def subscribe_to_ticks(self, callback: Callable[[int], object]) -> Callable[[], None]:
        """Add a callback for `post_tick`, and return a function that removes it."""
        return self._add(self._callbacks[None], callback)

    def post(self, kind: EventKind, agent: AgentRecord, other: Any = None, order: Order | None = None) -> None:
        """Queue an event, of an order that has just ended or else of the agent's own."""
        event = EventRecord(kind, agent, order or agent.order, other)
        self._due.extend((callback, event) for callback in self._callbacks[kind])

    def post_of_part(self, kind: EventKind, part: Part) -> None:
        """Queue an event that is no agent's."""
        event = EventRecord(kind, None, None, part)
        self._due.extend((callback, event) for callback in self._callbacks[kind])

    def post_tick(self, tick: int) -> None:
        """Queue the news that a tick is over."""
        self._due.extend((callback, tick) for callback in self._callbacks[None])

    def post_error(self, error: Exception) -> None:
        """Queue an error, to be raised once."""
        self._due.append(error)

    def clear(self) -> None:
        """Drop whatever has not been delivered."""
        self._due.clear()

    def deliver(self) -> None:
        """Call the callbacks. If one raises, the rest wait for the next step."""
        self._is_overdue = True
        try:
            while self._due:
                due = self._due.popleft()
                if isinstance(due, Exception):
                    raise due
                callback, self._latest = due
                callback(self._latest)
        finally:
            self._is_overdue = self._is_prompt and bool(self._due)

    def resume(self) -> None:
        """Begin a step with whatever an earlier one should have delivered."""
        while self._restored:
            if isinstance(pending := self._restored.pop(), Exception):
                self._due.appendleft(pending)
                continue
            callbacks = self._callbacks[pending.news.kind if isinstance(pending.news, EventRecord) else None]
            self._due.extendleft((callback, pending.news) for callback in callbacks[::-1][: pending.callbacks])
        if self._is_overdue:
            self.deliver()

    def restore(self, state: DispatcherState) -> None:
        """Take what a saved game had yet to deliver."""
        self._restored, self._is_overdue = state

    def export(self) -> DispatcherState:
        """Return what has yet to be delivered."""
        found = list(self._restored)
        for _, group in itertools.groupby(self._due, lambda due: id(due if isinstance(due, Exception) else due[1])):
            first, *rest = group
            if isinstance(first, Exception):
                found.append(first)
            else:
                found.append(Pending(first[1], 1 + len(rest) if first[1] is self._latest else None))
        return DispatcherState(found, self._is_overdue)

    @staticmethod
    def _add(callbacks: list[Callable[[Any], object]], callback: Callable[[Any], object]) -> Callable[[], None]:
        def call(news: EventRecord | int) -> None:
            if call in callbacks:
                callback(news)

        def unsubscribe() -> None:
            if call in callbacks:
                callbacks.remove(call)

        callbacks.append(call)
        return unsubscribe
