"""Times the queries, and what standing orders cost the main thread in a tick."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

from navplugin import Agent, Layout, World
from navplugin.errors import Xyz
from navplugin.world.world import simulation_of

ROOMS = 8  # along each side
PITCH = 14.0
AGENTS = 400
SECONDS = 20


def station() -> World:
    """Return a square of rooms, 10 across, with a crate in each and corridors between them."""
    layout = Layout()
    for number in range(ROOMS * ROOMS):
        x, y = PITCH * (number % ROOMS), PITCH * (number // ROOMS)
        layout.add_room(f"room {number}", [(x, y), (x + 10, y), (x + 10, y + 10), (x, y + 10)])
        layout.add_obstacle(f"crate {number}", [(x + 2, y + 2), (x + 4, y + 1.5), (x + 4.5, y + 3.5), (x + 2.5, y + 4)])
        if number % ROOMS:
            layout.add_corridor(f"west of {number}", [(x - 4, y + 5), (x, y + 5)])
        if number >= ROOMS:
            layout.add_corridor(f"south of {number}", [(x + 5, y - 4), (x + 5, y)])
    return World(layout)


def spots(world: World, count: int) -> list[Xyz]:
    """Return points all over the floor."""
    return [spot for _ in range(count) if (spot := world.random_point((5, 5)))]


def report(name: str, seconds: Sequence[float]) -> None:
    """Print a row of the table, in milliseconds."""
    ranked = sorted(seconds)
    print(f"| {name} | {1000 * statistics.median(ranked):.3f} | {1000 * ranked[len(ranked) * 99 // 100]:.3f} |")


def timed(action: Callable[[], object], into: list[float]) -> Callable[[], None]:
    """Return an action that notes the CPU time of each call."""

    def call() -> None:
        start = time.thread_time()
        action()
        into.append(time.thread_time() - start)

    return call


def time_queries() -> None:
    """Ask each question from many places, about a point nearby."""
    world = station()
    pairs = [(start, world.random_point(start, within=10)) for start in spots(world, 300)]
    noise = world.noise((54, 47), 100)
    questions: dict[str, Callable[[Xyz, Xyz | None], object]] = {
        "`nearest_point`": lambda start, _: world.nearest_point(start),
        "`nearest_point`, far off the floor": lambda start, _: world.nearest_point((start[0], -50)),
        "`random_point`": lambda start, _: world.random_point(start),
        "`random_point(within=10)`": lambda start, _: world.random_point(start, within=10),
        "`can_see`": world.can_see,
        "`slide`": world.slide,
        "`walking_distance`": world.walking_distance,
        "`noise(carry=30)`": lambda start, _: world.noise(start, 30),
        "`loudness_at`": lambda start, _: noise.loudness_at(start),
        "`hiding_spot`": world.hiding_spot,
    }
    for name, question in questions.items():
        seconds: list[float] = []
        for pair in pairs:
            timed(partial(question, *pair), seconds)()
        report(name, seconds)


def time_orders(name: str, give: Callable[[Agent, list[Agent]], object]) -> None:
    """Give a crowd an order all at once, while four others roam, and time the duties of each tick."""
    world = station()
    roamers = [world.add_agent(spot, speed=2, team="roamers") for spot in spots(world, 4)]
    for roamer in roamers:
        roamer.patrol(spots(world, 5))
    for spot in spots(world, AGENTS):
        give(world.add_agent(spot), roamers)
    seconds: list[float] = []
    simulation_of(world).orders.advance = timed(simulation_of(world).orders.advance, seconds)  # type: ignore[method-assign]
    for _ in range(30 * SECONDS):
        world.step(1 / 30)
    report(f"A tick of {AGENTS} that {name}", seconds)


def main() -> None:
    """Print the table."""
    print("| | Median, ms | p99, ms |\n|---|---|---|")
    time_queries()
    time_orders("wander", lambda agent, _: agent.wander())
    time_orders("flee from four", lambda agent, roamers: agent.flee(roamers))
    time_orders("flee from one of four", lambda agent, roamers: agent.flee(roamers[agent.id % 4], distance=25))


if __name__ == "__main__":
    main()
