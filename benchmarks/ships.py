"""Seeded ships with crowds in them, each of which can be solved.

Every gap is wide enough for the largest agent, no start or goal overlaps another, and at most a fifth of the
floor is covered, so the rooms always have space to let one agent by at a time.
"""

import cmath
import itertools
import math
import random
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from navplugin import Layout

CELL = 0.25
RADII = (0.25, 0.35, 0.45, 0.55)
SPEEDS = (1.5, 2.2, 3.0, 4.5)
MAX_COVER = 0.2  # of the floor
MAX_AGENTS = 100
BAY = 13.0  # each room stands in a square this wide

Shape = list[complex]  # a convex outline, anticlockwise


@dataclass(frozen=True)
class Trip:
    """One agent's task."""

    start: tuple[float, float]
    goal: tuple[float, float]
    radius: float
    speed: float


@dataclass
class Ship:
    """A layout, the plain geometry that it was made from, and a crowd."""

    layout: Layout = field(default_factory=lambda: Layout(cell_size=CELL))
    floors: list[Shape] = field(default_factory=list)
    rooms: int = 0  # the first of the floors
    crates: list[Shape] = field(default_factory=list)
    trips: list[Trip] = field(default_factory=list)
    cover: float = 0.0

    def is_floor(self, points: NDArray[np.complex128]) -> NDArray[np.bool_]:
        """Say for each point whether it is on open floor."""
        return inside_any(self.floors, points) & ~inside_any(self.crates, points)

    def fits(self, centres: NDArray[np.complex128], radii: NDArray[np.float64] | float) -> NDArray[np.bool_]:
        """Say for each disc whether its centre, and 24 points of its rim, are on open floor."""
        rim = np.append(np.exp(2j * np.pi * np.arange(24) / 24), 0)
        return np.asarray(self.is_floor(centres[..., None] + np.asarray(radii)[..., None] * rim).all(axis=-1))


def inside_any(shapes: list[Shape], points: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Say for each point whether it is in one of some convex shapes."""
    found = np.zeros(points.shape, bool)
    for shape in shapes:
        sides = zip(shape, shape[1:] + shape[:1], strict=True)
        found |= np.all([((points - a) * (b - a).conjugate()).imag >= 0 for a, b in sides], axis=0)
    return found


def pairs(points: Shape) -> list[tuple[float, float]]:
    """Convert complex numbers to the layout's points."""
    return [(point.real, point.imag) for point in points]


def strip(a: complex, b: complex, width: float) -> Shape:
    """Return the rectangle along a line."""
    side = (b - a) / abs(b - a) * 0.5j * width
    return [a - side, b - side, b + side, a + side]


def add_rooms(ship: Ship, rng: random.Random, count: int, gap: float) -> dict[tuple[int, int], complex]:
    """Add rooms of 4 to 8 sides on a turned, uneven grid, some with a crate; and return their centres."""
    turn, columns, centres = cmath.rect(1, rng.choice((0, rng.uniform(0, math.tau)))), math.ceil(math.sqrt(count)), {}
    for number in range(count):
        place, sides, reach = divmod(number, columns), rng.choice((4, 4, 5, 6, 8)), rng.uniform(3, 5)
        centre = (complex(*place) * BAY + complex(rng.uniform(-1, 1), rng.uniform(-1, 1))) * turn
        twist = rng.choice((math.pi / sides, rng.uniform(0, math.tau)))
        outline = [centre + turn * cmath.rect(reach, twist + math.tau * corner / sides) for corner in range(sides)]
        ship.layout.add_room(f"room {number}", pairs(outline))
        ship.floors.append(outline)
        centres[place], ship.rooms = centre, number + 1
        half = min(0.8, (reach * math.cos(math.pi / sides) - gap) / math.sqrt(2))
        if half > 0.3 and rng.random() < 0.4:
            along = cmath.rect(half, rng.uniform(0, math.tau))
            ship.crates.append(strip(centre - along, centre + along, 2 * half))
            ship.layout.add_obstacle(f"crate {number}", pairs(ship.crates[-1]))
    return centres


def add_corridors(ship: Ship, rng: random.Random, centres: dict[tuple[int, int], complex], gap: float) -> None:
    """Join the rooms by a random tree, some loops, and side passages that cross it or lead nowhere."""
    joins = [(a, b) for a, b in itertools.combinations(centres, 2) if math.dist(a, b) == 1]
    rng.shuffle(joins)
    groups, loops = {place: place for place in centres}, rng.choice((0, 0.3, 0.7))
    lines = []
    for a, b in joins:
        if groups[a] != groups[b] or rng.random() < loops:
            groups = {place: groups[a] if group == groups[b] else group for place, group in groups.items()}
            lines.append((centres[a], centres[b]))
            if rng.random() < 0.3:
                middle = (centres[a] + centres[b]) / 2
                out = (centres[b] - middle) / abs(centres[b] - middle) * rng.choice((1j, -1j))
                lines.append((middle - out * rng.choice((0, 0, 3)), middle + out * rng.uniform(2, 4.5)))
    for number, (start, end) in enumerate(lines):
        width = max(gap, rng.choice((0, 0, 1.7, 2.2, 3)))
        ship.layout.add_corridor(f"corridor {number}", pairs([start, end]), width)
        ship.floors.append(strip(start, end, width))


def scatter(ship: Ship, rng: random.Random, radii: list[float], floor: NDArray[np.complex128]) -> list[complex]:
    """Return a place on the floor for each radius, none touching another."""
    places: list[complex] = []
    for radius in radii:
        while True:
            place = complex(floor[rng.randrange(len(floor))])
            is_apart = all(abs(place - other) > radius + size + 0.1 for other, size in zip(places, radii, strict=False))
            if is_apart and ship.fits(np.array(place), radius + 0.15):
                places.append(place)
                break
    return places


def make_ship(seed: int, most_agents: int = MAX_AGENTS) -> Ship:
    """Return the ship and crowd for a seed."""
    rng, ship = random.Random(seed), Ship()
    sizes = rng.sample(RADII, rng.randint(1, len(RADII)))
    gap = 2 * max(sizes) + 2 * CELL + 0.02  # the least that the layout promises to let through
    add_corridors(ship, rng, add_rooms(ship, rng, rng.randint(2, 9), gap), gap)
    corners = np.array([corner for shape in ship.floors for corner in shape])
    low, high = complex(corners.real.min(), corners.imag.min()), complex(corners.real.max(), corners.imag.max())
    samples = np.random.default_rng(seed).random((2, 20_000))
    points = low + samples[0] * (high - low).real + 1j * samples[1] * (high - low).imag
    floor = points[ship.is_floor(points)]
    area = (high - low).real * (high - low).imag * len(floor) / len(points)
    radii = [rng.choice(sizes) for _ in range(rng.randint(2, most_agents))]
    while math.pi * sum(radius**2 for radius in radii) > MAX_COVER * area:
        radii.pop()
    radii.sort(reverse=True)
    starts, goals = (pairs(scatter(ship, rng, radii, floor)) for _ in range(2))
    ship.trips = [Trip(*each, rng.choice(SPEEDS)) for each in zip(starts, goals, radii, strict=True)]
    rng.shuffle(ship.trips)
    ship.cover = math.pi * sum(radius**2 for radius in radii) / area
    return ship
