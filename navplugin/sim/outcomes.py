"""Orders, and how they end."""

import enum
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from navplugin.sim.soundness import UNSAVED

OrderKind: TypeAlias = Literal["go_to", "chase", "patrol", "wander", "flee", "follow"]


class Outcome(enum.Enum):
    """How an order ended."""

    ARRIVED = "arrived"
    """The agent is at its goal, or beside it if a team-mate had that."""
    UNREACHABLE = "unreachable"
    """There was no route for as long as its patience lasted."""
    BLOCKED = "blocked"
    """There was a route, but others kept it from getting along it."""
    LOST = "lost"
    """Its target was removed, or the last threat that it fled."""
    CANCELLED = "cancelled"
    """A newer order, `stop` or `remove` ended it."""


@dataclass(eq=False, repr=False)
class Order:
    """What `go_to`, `chase` and the like return. Awaiting it, in a Panda3D task, gives its outcome."""

    _kind: OrderKind
    _outcome: Outcome | None = None
    _blocker: Any = field(default=None, metadata=UNSAVED)  # the event that reports it has this too

    @property
    def kind(self) -> str:
        """The call that gave it: "go_to", "chase", "patrol", "wander", "flee" or "follow". A group's are "go_to"."""
        return self._kind

    @property
    def outcome(self) -> Outcome | None:
        """How the order ended, or None while it lasts."""
        return self._outcome

    @property
    def blocker(self) -> Any:
        """The agent or body that was in the way, if the order ended BLOCKED; otherwise None."""
        return self._blocker

    def __await__(self) -> Generator[None, None, Outcome]:
        """Wait a frame at a time until the order ends."""
        while self._outcome is None:
            yield
        return self._outcome

    def __repr__(self) -> str:
        """Show the kind and the outcome."""
        return f"<Order {self._kind}: {self._outcome.value if self._outcome else 'under way'}>"


def end_order(order: Order, outcome: Outcome, blocker: Any = None) -> None:
    """Say how an order has ended."""
    order._outcome, order._blocker = outcome, blocker
