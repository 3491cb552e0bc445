"""What a busy ship may have besides: ducts, forbidden floor, builds that change, a lift, a wide link and a drop.

Each is in about a quarter of the ships. They draw on a random stream of their own, and leave every order a way.
"""

import cmath
import contextlib
import functools
import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmarks import annex
from benchmarks.ships import CELL, RADII, Ship, inside_any, pairs, strip
from navplugin import Agent, NavError, World

SHARE = 0.25  # of the ships, that have each
SHORT, DUCT_HEIGHT = 0.6, 0.8
FIRE_RADIUS = 0.5
CABIN, LOFT, LOFT_HEIGHT = 3.0, 8.0, 4.0  # the sides of each, and the loft's z
OUTING_SHARE = 0.12  # of the errands, that lead to each other deck
REBUILD_SECONDS = 2.0
TRIES = 60  # at finding a place for something

Place = tuple[float, float, float]


@dataclass
class Extras:
    """Adds those things to a ship. `fixtures` are the middles of what stands in its rooms, each with its reach."""

    ship: Ship
    world: World
    walkers: list[Agent]
    goals: list[tuple[float, float]]
    fixtures: list[tuple[complex, float]]
    rng: random.Random
    changes: list[Callable[[float], None]] = field(default_factory=list)
    outings: list[list[Place]] = field(default_factory=list)  # the goals on each other deck

    def add_some(self) -> list[str]:
        """Add each by chance, and return the names of those that there was room for."""
        kinds = {
            "ducts": self._add_duct,
            "fires": self._add_fire,
            "rebuilds": self._add_rebuilds,
            "lifts": self._add_lift,
            "wide links": self._add_wide_link,
            "drops": self._add_drop,
        }
        chosen = [name for name in kinds if self.rng.random() < SHARE]
        return [name for name in chosen if len(self.goals) > 3 and kinds[name]()]

    def goal_for(self, drawn: tuple[float, float]) -> Place:
        """Return a goal that has been drawn for an errand; or now and then, in its place, one on another deck."""
        return next((self.rng.choice(each) for each in self.outings if self.rng.random() < OUTING_SHARE), (*drawn, 0))

    @functools.cached_property
    def _widest(self) -> float:
        return max(trip.radius for trip in self.ship.trips)

    @property
    def _gap(self) -> float:
        return 2 * self._widest + 2 * CELL + 0.02

    @contextlib.contextmanager
    def _unless_it_cuts_a_way(self) -> Iterator[None]:
        with contextlib.suppress(NavError), self.world.layout.edit():
            yield
            if not all(self.world.find_path(self.goals[0], each, self._widest) for each in self.goals):
                raise NavError("a goal is cut off")

    def _is_open(self, place: complex, reach: float) -> bool:
        """Say whether the largest agent can pass on every side of a disc."""
        is_apart = all(abs(place - other) > reach + size + self._gap for other, size in self.fixtures)
        return is_apart and bool(self.ship.fits(np.full(4, place), np.linspace(0.25, 1, 4) * (reach + self._gap)).all())

    def _add_duct(self) -> bool:
        ends = [sum(room) / len(room) for room in self.rng.sample(self.ship.floors[: self.ship.rooms], 2)]
        with self._unless_it_cuts_a_way():
            self.world.layout.add_corridor("duct", pairs(ends), self._gap, height=DUCT_HEIGHT)
        for walker in self.walkers:
            walker.height = self.rng.choice((SHORT, None))
        return "duct" in self.world.layout

    def _add_fire(self) -> bool:
        spots = [complex(*each) for each in (*self.goals, *(trip.start for trip in self.ship.trips))]
        for room in self.rng.choices(self.ship.floors[: self.ship.rooms], k=10 * TRIES):
            place = sum(room) / len(room) + cmath.rect(self.rng.uniform(0, 2.5), self.rng.uniform(0, math.tau))
            if all(abs(place - each) > FIRE_RADIUS + self._widest for each in spots) and self._is_open(
                place, FIRE_RADIUS
            ):
                corners = [place + cmath.rect(FIRE_RADIUS, math.tau * n / 6) for n in range(6)]
                self.world.layout.add_area("fire", pairs(corners), cost=math.inf)
                self.fixtures.append((place, FIRE_RADIUS))
                for walker in self.walkers[::3]:
                    walker.costs = {"fire": 1}
                return True
        return False

    def _add_rebuilds(self) -> bool:
        """Nobody grows beyond the size that the ship was made for."""
        teams, due = sorted({each.team for each in self.walkers}), REBUILD_SECONDS

        def rebuild(now: float) -> None:
            nonlocal due
            if now >= due:
                due += REBUILD_SECONDS
                walker, trip = self.rng.choice([*zip(self.walkers, self.ship.trips, strict=True)])
                walker.radius, walker.height = self.rng.choice((RADII[0], trip.radius)), self.rng.choice((SHORT, None))
                walker.team, walker.mass = self.rng.choice(teams), self.rng.choice((1, 1, 3))
                walker.acceleration, walker.turn_rate = self.rng.choice(((None, None), (8, 360)))

        self.changes.append(rebuild)
        return True

    def _add_lift(self) -> bool:
        """The shaft stands against a room's wall, clear of all other floor. The loft is on its far side."""
        for room in self.rng.choices(self.ship.floors[: self.ship.rooms], k=TRIES):
            a, b = self.rng.choice([*itertools.pairwise([*room, room[0]])])
            middle, out = (a + b) / 2, (b - a) / abs(b - a) * -1j
            yard = strip(middle + out * CELL / 4, middle + out * (CABIN + 1), CABIN + 2)
            points = np.array([p + (q - p) * n / 12 for p, q in itertools.combinations(yard, 2) for n in range(13)])
            is_clear = not inside_any(self.ship.floors, points).any()
            if abs(b - a) > CABIN and is_clear and self._is_open(middle - out * (self._gap + CELL), 0):
                layout, far = self.world.layout, middle + out * CABIN
                layout.add_room("loft", pairs(strip(far, far + out * LOFT, LOFT)), LOFT_HEIGHT)
                layout.add_lift("lift", pairs(strip(middle, far, CABIN)), [(0, 0, 0), (0, 0, LOFT_HEIGHT)], speed=3)
                spots = [far + out * complex(x, y) for x in (4, 5.5, 7) for y in (-3, -1, 1, 3)]
                self.outings.append([(x, y, LOFT_HEIGHT) for x, y in pairs(spots)])
                return True
        return False

    def _add_wide_link(self) -> bool:
        start, end = self.rng.sample(self.goals, 2)
        self.world.layout.add_link("bridge", start, end, self.rng.uniform(1, 4), capacity=self.rng.randint(2, 8))
        return True

    def _add_drop(self) -> bool:
        """A chute leads to the ledge, and a ladder from the pit, so each outing takes a drop."""
        layout, (down, up) = self.world.layout, self.rng.sample(self.goals, 2)
        layout.dock("annex", annex.annex(), at=(0, 0, annex.DEPTH))
        layout.add_link("chute", (*down, 0), annex.LEDGE, 1, two_way=False)
        layout.add_link("ladder", annex.PIT, (*up, 0), 1, two_way=False)
        self.outings.append([(x, y, annex.DEPTH) for x in (3, 4.5, 6) for y in (1, 7)])
        return True
