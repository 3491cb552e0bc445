"""Decks round a lift, and a stepper that checks what a lift promises."""

import itertools
import math

from ships import box

from navplugin import Layout, World

RISE = 4
STEP = 1 / 24  # seconds; not the library's own tick


def tower(decks=2, side=4, **options):
    """Rooms named "deck 0" and so on, which end at x = 12. The shaft is beyond that."""
    layout = Layout()
    for deck in range(decks):
        layout.add_room(f"deck {deck}", box(0, 0, 12, 10), z=deck * RISE)
    outline, stops = box(12, 5 - side / 2, 12 + side, 5 + side / 2), [(0, 0, deck * RISE) for deck in range(decks)]
    return layout, layout.add_lift("lift", outline, stops, **({"speed": 4} | options))


def _is_on_link(disc):
    return getattr(disc, "crossing", None) and disc.crossing.kind != "lift"


def check(world: World) -> None:
    """Nobody overlaps another, is between decks outside the cabin, or reaches into the shaft without it."""
    lift = world.layout["lift"] if "lift" in world.layout else None  # noqa: SIM401 (a layout has no `get`)
    discs = [(each.position, each.radius) for each in (*world.agents, *world.bodies) if not _is_on_link(each)]
    for (a, first), (b, second) in itertools.combinations(discs, 2):
        assert abs(a[2] - b[2]) > 1.9 or math.dist(a[:2], b[:2]) > first + second - 0.01, f"overlap at {a}"
    for (x, _, z), radius in discs if lift else ():
        is_level = abs(z - lift.offset[2]) < 1e-4
        if x > 12 and lift.is_moving:
            assert is_level, f"in the empty shaft at {x, z}"
            assert x > 12 + radius - 1e-4, f"carried off in the doorway at {x, z}"
        else:
            assert abs(z - round(z / RISE) * RISE) < 1e-4, f"afloat at {x, z}"
            assert x < 12 - radius + 0.01 or (is_level and not lift.is_moving), f"over the empty shaft at {x, z}"


def run(world, seconds, until=lambda: False):
    """Step for some seconds, or until something is true; and say whether it came true."""
    for _ in range(round(seconds / STEP)):
        if until():
            return True
        world.step(STEP)
        check(world)
    return bool(until())


def settle(world, seconds):
    """Step until every order has ended, and return the outcomes that there were."""
    orders = [agent.order for agent in world.agents if agent.order]
    run(world, seconds, lambda: all(order.outcome for order in orders))
    return {order.outcome and order.outcome.value for order in orders}


def send(world, count, first, last, **traits):
    """Add agents on one deck, and send them to another."""
    agents = []
    for n in range(count):
        x, y = 2 + 1.5 * (n // 6), 1.2 + 1.5 * (n % 6)
        agents.append(world.add_agent((x + 4, y, first * RISE), **traits))
        agents[-1].go_to((x - 1, y, last * RISE))
    return agents
