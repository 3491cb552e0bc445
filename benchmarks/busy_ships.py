"""Seeded ships in which everything moves, and in which every order has a way.

Their crowds run endless errands in up to three teams, among idle strangers, timed doors, carts and links. Whatever
stays put leaves room for the largest agent on every side, and all doors are open together for half of the time.
`busy_builds.py` adds more to some.
"""

import argparse
import cmath
import math
import multiprocessing
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from benchmarks.busy_builds import Extras
from benchmarks.ships import CELL, Ship, make_ship, pairs, strip
from navplugin import Agent, Door, Order, Outcome, Settings, World

STEP = 1 / 20  # seconds
ERRAND_SECONDS = 45.0  # every order that is given in this time is seen to its end
TIME_LIMIT = 300.0  # seconds for one order: one that takes longer may have met the cut-off
MOST_AGENTS = 60
SLACK = 0.01  # how far a disc may reach into another
CART_HALF, CART_ORBIT = 0.3, 0.5


@dataclass
class BusyShip:
    """A world, its walkers, the goals that they pick from, and what happens to it in each step."""

    ship: Ship
    world: World
    rng: random.Random
    walkers: list[Agent] = field(default_factory=list)
    goals: list[tuple[float, float]] = field(default_factory=list)
    changes: list[Callable[[float], None]] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    fixtures: list[tuple[complex, float]] = field(default_factory=list)
    extras: Extras = field(init=False)


def open_places(busy: BusyShip, reach: float) -> list[complex]:
    """Return a few places with some open floor all round them, clear of each other's and of every start."""
    ship, places = busy.ship, list[complex]()
    gap = 2 * max(trip.radius for trip in ship.trips) + 2 * CELL
    for room in busy.rng.sample(ship.floors[: ship.rooms], ship.rooms):
        for _ in range(10):
            place = sum(room) / len(room) + cmath.rect(busy.rng.uniform(0, 2.5), busy.rng.uniform(0, math.tau))
            is_clear = all(abs(place - complex(*trip.start)) > reach + trip.radius for trip in ship.trips)
            if is_clear and ship.fits(np.full(4, place), np.linspace(0.25, 1, 4) * (reach + gap)).all():
                places.append(place)
                break
    return places


def add_fixtures(busy: BusyShip) -> None:
    """Put an idle stranger, or a cart that goes round and round, in some rooms; and keep goals off them."""
    layout, rng, reach = busy.world.layout, busy.rng, CART_ORBIT + CART_HALF * math.sqrt(2)
    for number, place in enumerate(open_places(busy, reach)):
        kind = rng.choice(("strangers", "strangers", "carts", None))
        if kind:
            busy.features.append(kind)
            busy.fixtures.append((place, reach))
            busy.goals = [goal for goal in busy.goals if abs(complex(*goal) - place) > reach + 0.6]
        if kind == "strangers":
            busy.world.add_agent((place.real, place.imag), rng.uniform(0.3, 0.6), team="idle")
        elif kind == "carts":
            start, name, rate = place + CART_ORBIT, f"cart {number}", rng.uniform(0.2, 1.2)
            layout.add_obstacle(name, pairs(strip(start - CART_HALF, start + CART_HALF, 2 * CART_HALF)))

            def roll(now: float, name: str = name, rate: float = rate) -> None:
                shift = cmath.rect(CART_ORBIT, rate * now) - cmath.rect(CART_ORBIT, rate * (now - STEP))
                layout.move(name, (shift.real, shift.imag))

            busy.changes.append(roll)


def add_doors(busy: BusyShip) -> None:
    """Put doors across some corridors. All are open for half of each period, and each is shut for part of the rest."""
    period = busy.rng.uniform(5, 9)
    for number, (a, b, c, d) in enumerate(busy.ship.floors[busy.ship.rooms :]):
        if busy.rng.random() < 0.3:
            start, end = pairs([0.6 * a + 0.4 * b, 0.6 * d + 0.4 * c])
            door = busy.world.layout.add_door(f"door {number}", start, end)

            def swing(now: float, door: Door = door, shuts: float = busy.rng.uniform(0.5, 0.75)) -> None:
                (door.close if shuts < now / period % 1 < shuts + 0.25 else door.open)()

            busy.changes.append(swing)
            busy.features.append("doors")


def add_links(busy: BusyShip) -> None:
    """Join a few goals, which are places where anyone fits, by links."""
    for number in range(min(busy.rng.randint(1, 2), len(busy.goals) // 4)):
        start, end = busy.rng.sample(busy.goals, 2)
        busy.world.layout.add_link(f"link {number}", start, end, busy.rng.uniform(0.5, 3), busy.rng.random() < 0.7)
        busy.features.append("links")


def make_busy_ship(seed: int) -> BusyShip:
    """Return the ship for a seed. Each kind of trouble is in about half of them."""
    ship, rng = make_ship(seed, MOST_AGENTS), random.Random(-seed - 1)
    busy = BusyShip(ship, World(ship.layout, Settings(seed=seed)), rng)
    teams, has_limits = rng.choice((1, 1, 2, 3)), rng.random() < 0.5
    for trip in ship.trips:
        acceleration, turn_rate = (rng.choice((2, 8, None)), rng.choice((90, 360, None)))
        team = f"team {rng.randrange(teams)}"
        if not has_limits:
            acceleration = turn_rate = None
        build = trip.start, trip.radius, trip.speed
        busy.walkers.append(busy.world.add_agent(*build, team=team, acceleration=acceleration, turn_rate=turn_rate))
    busy.features += ["teams"] * (teams > 1) + ["limits"] * has_limits
    widest = max(trip.radius for trip in ship.trips)
    places = [end for trip in ship.trips for end in (trip.start, trip.goal)]
    busy.goals = [each for each in places if ship.fits(np.array(complex(*each)), widest + 0.15)]
    for add in (add_fixtures, add_doors, add_links):
        if rng.random() < 0.5:
            add(busy)
    busy.extras = Extras(ship, busy.world, busy.walkers, busy.goals, busy.fixtures, random.Random(f"extras {seed}"))
    busy.features += busy.extras.add_some()
    busy.changes += busy.extras.changes
    return busy


def overlap(world: World) -> bool:
    """Say whether any two agents overlap. One that is on a link is in nobody's way."""
    agents = [agent for agent in world.agents if not agent.crossing]
    places, radii = (
        np.array([complex(*each.position[:2]) for each in agents]),
        np.array([each.radius for each in agents]),
    )
    heights = np.array([each.position[2] for each in agents])
    touch = abs(places[:, None] - places) < radii[:, None] + radii - SLACK - np.diag(2 * radii)
    return bool((touch & (abs(heights[:, None] - heights) < 1)).any())


def run_errands(busy: BusyShip) -> tuple[str, float]:
    """Keep everyone on errands, and return the first fault, if there is one, and how long the longest order took."""
    world, longest, step = busy.world, 0.0, 0

    def send(walker: Agent) -> tuple[Order, float]:
        return walker.go_to(busy.extras.goal_for(busy.rng.choice(busy.goals))), world.time

    orders = [send(each) for each in busy.walkers if busy.goals]
    while (oldest := min((began for _, began in orders), default=math.inf)) < ERRAND_SECONDS:
        longest, step = max(longest, world.time - oldest), step + 1
        for change in busy.changes:
            change(step * STEP)
        world.step(STEP)
        if longest > TIME_LIMIT:
            return "an order hangs", longest
        if step % 5 == 0 and overlap(world):
            return "two overlap", longest
        for index, (order, _) in enumerate(orders):
            if order.outcome is Outcome.ARRIVED:
                orders[index] = send(busy.walkers[index])
            elif order.outcome:
                return f"an order of agent {index} ended {order.outcome}", longest
    return "", longest


def run_busy_seed(seed: int) -> tuple[str, float]:
    """Make one case and run it, and return what `run_errands` does, with the case described in any fault."""
    busy = make_busy_ship(seed)
    fault, longest = run_errands(busy)
    what = ", ".join([f"{len(busy.walkers)} agents", *sorted({*busy.features})])
    return fault and f"seed {seed}: {fault} at {busy.world.time:.0f} s ({what})", longest


def main() -> None:
    """Run the cases, and print each that fails and a summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--processes", type=int, default=None, help="one for each core by default")
    arguments, times = parser.parse_args(), []
    with multiprocessing.Pool(arguments.processes) as pool:
        for fault, longest in pool.imap_unordered(
            run_busy_seed, range(arguments.first, arguments.first + arguments.cases)
        ):
            if fault:
                print(fault, flush=True)
            else:
                times.append(longest)
    print(f"every order arrived in {len(times)} of {arguments.cases} cases")
    print(f"seconds that the longest order took: median {np.median(times or [0]):.0f}, most {max(times or [0]):.0f}")


if __name__ == "__main__":
    main()
