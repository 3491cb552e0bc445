"""Two decks, and a stepper that checks that agents on one deck never overlap."""

import itertools
import math
from collections.abc import Callable

from ships import box

from navplugin import Event, EventKind, Layout, World

STEP = 1 / 24  # seconds; not the library's own tick


def two_decks(size: float = 10) -> Layout:
    layout = Layout()
    layout.add_room("lower", box(0, 0, size, size))
    layout.add_room("upper", box(0, 0, size, size), z=3)
    return layout


def heard(world: World, *kinds: EventKind) -> list[Event]:
    events: list[Event] = []
    for kind in kinds:
        world.on(kind, events.append)
    return events


def run(world: World, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
    """Step for some seconds, or until something is true; and say whether it came true."""
    for _ in range(round(seconds / STEP)):
        if until():
            return True
        world.step(STEP)
        crossed = [agent.crossing.link for agent in world.agents if agent.crossing and agent.crossing.kind != "lift"]
        assert all(crossed.count(link) <= link.capacity for link in crossed), "too many are on one link"
        afoot = [(agent.position, agent.radius) for agent in world.agents if not agent.crossing]
        for (a, first), (b, second) in itertools.combinations(afoot, 2):
            assert abs(a[2] - b[2]) > 1.5 or math.dist(a[:2], b[:2]) > first + second - 0.01, f"overlap at {a}"
    return bool(until())


def settle(world: World, seconds: float) -> list[str | None]:
    """Step until every order has ended, and return the outcomes."""
    orders = [agent.order for agent in world.agents if agent.order]
    run(world, seconds, lambda: all(order.outcome for order in orders))
    return [order.outcome and order.outcome.value for order in orders]
