"""Events as a game gets them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from navplugin.errors import NavError, shown
from navplugin.sim.events import EventKind, EventRecord
from navplugin.sim.outcomes import Order
from navplugin.sim.records import Record
from navplugin.sim.transits import Transit
from navplugin.world.agents import Agent


@dataclass(frozen=True)
class Event:
    """Something that happened to an agent, or to a lift.

    Attributes:
        kind: What happened.
        agent: To whom; None for a lift's own events.
        order: The order that it was following.
        other: The blocker, target, post's index, door, crossing, lift or room, if the kind has one.
    """

    kind: EventKind
    agent: Agent | Any
    order: Order | None
    other: Any = None


def event_of(record: EventRecord) -> Event:
    """Return an event of the simulation in the game's own terms."""
    other = record.other
    known = other.handle if isinstance(other, Record) else other.crossing if isinstance(other, Transit) else other
    return Event(record.kind, record.agent and record.agent.handle, record.order, known)


def checked_callback(callback: Any) -> Callable[[Any], object]:
    """Return a callback, if it is one."""
    if not callable(callback):
        raise NavError(f"a callback must be callable, not {shown(callback)}")
    checked: Callable[[Any], object] = callback
    return checked
