"""Events, and their delivery to callbacks."""

import enum
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from navplugin.errors import NavError
from navplugin.world.orders import Order

if TYPE_CHECKING:
    from navplugin.world.handles import Agent


class EventKind(enum.StrEnum):
    """What happened. Each is also the name under which `NavPlugin` sends the event to Panda3D's messenger."""

    ARRIVED = "nav-arrived"
    UNREACHABLE = "nav-unreachable"
    BLOCKED = "nav-blocked"
    LOST = "nav-lost"
    TARGET_REACHED = "nav-target-reached"
    DOOR_OPENING = "nav-door-opening"
    DOOR_OPENED = "nav-door-opened"
    LINK_ENTERED = "nav-link-entered"
    LINK_LEFT = "nav-link-left"
    ROOM_ENTERED = "nav-room-entered"
    ROOM_LEFT = "nav-room-left"
    FLOOR_LOST = "nav-floor-lost"
    FLOOR_REGAINED = "nav-floor-regained"


@dataclass(frozen=True)
class Event:
    """Something that happened to an agent.

    Attributes:
        kind: What happened.
        agent: To whom.
        order: The order that it was following.
        other: The blocker, the target, the door, the crossing or the room, if the kind has one.
    """

    kind: EventKind
    agent: "Agent"
    order: Order | None
    other: Any = None


class Dispatcher:
    """Holds events, and errors from searches, until the end of a step, when the world is fit to be called."""

    def __init__(self) -> None:
        self._callbacks: defaultdict[EventKind, list[Callable[[Event], object]]] = defaultdict(list)
        self._due: deque[tuple[Callable[[Event], object], Event] | Exception] = deque()

    def subscribe(self, kind: EventKind | str, callback: Callable[[Event], object]) -> Callable[[], None]:
        """Add a callback, and return a function that removes it."""
        if not isinstance(kind, str) or kind not in list(EventKind):
            raise NavError(f"there is no event {kind!r}; there are: {', '.join(EventKind)}")
        if not callable(callback):
            raise NavError(f"a callback must be callable, not {callback!r}")
        callbacks = self._callbacks[EventKind(kind)]

        def call(event: Event) -> None:
            if call in callbacks:
                callback(event)

        def unsubscribe() -> None:
            if call in callbacks:
                callbacks.remove(call)

        callbacks.append(call)
        return unsubscribe

    def post(self, event: Event) -> None:
        """Queue an event."""
        self._due.extend((callback, event) for callback in self._callbacks[event.kind])

    def post_error(self, error: Exception) -> None:
        """Queue an error, to be raised once."""
        self._due.append(error)

    def clear(self) -> None:
        """Drop whatever has not been delivered."""
        self._due.clear()

    def deliver(self) -> None:
        """Call the callbacks. If one raises, the rest are called after the next step."""
        while self._due:
            due = self._due.popleft()
            if isinstance(due, Exception):
                raise due
            due[0](due[1])
