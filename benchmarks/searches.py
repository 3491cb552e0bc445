"""Measures routes over costly areas, and searches across pillars: `python -m benchmarks.searches`."""

import itertools
import math
import resource
import time
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin import Layout, World

Floats: TypeAlias = NDArray[np.float64]
Areas: TypeAlias = list[tuple[Floats, float]]  # each one's corners, anticlockwise, and its cost

SIDE, RADIUS, FIELDS, ENDS = 30, 0.4, 60, 12
SPACING = 0.25  # between the points of an area's sides at which the reference may bend
MOST_BENDS = 10  # of the reference
OUTSIDE = 1e-6  # how far outside their areas those points are


def random_areas(rng: np.random.Generator, is_turned: bool) -> Areas:
    """Return one to six rectangles, which may overlap."""
    areas = []
    for _ in range(rng.integers(1, 7)):
        half, turn = rng.uniform(0.5, 4.5, 2), rng.uniform(0, math.pi) * is_turned
        axes = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half @ axes + rng.uniform(4, SIDE - 4, 2)
        areas.append((corners, float(rng.choice([1.5, 2, 3, 5, 10]))))
    return areas


def shares_within(corners: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return how far along each of some legs it enters a convex area, and leaves it."""
    first, last = np.zeros(len(starts)), np.ones(len(starts))
    for a, b in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        inward = np.array([a[1] - b[1], b[0] - a[0]])
        depth, gain = (starts - a) @ inward, (ends - starts) @ inward
        share = -depth / np.where(gain == 0, 1e-30, gain)
        first, last = (
            np.where(gain >= 0, np.maximum(first, share), first),
            np.where(gain < 0, np.minimum(last, share), last),
        )
    return np.where(first < last, first, 0), np.where(first < last, last, 0)


def leg_costs(areas: Areas, starts: Floats, ends: Floats) -> Floats:
    """Return what each of some legs costs."""
    within = [shares_within(corners, starts, ends) for corners, _ in areas]
    cuts = np.sort([np.zeros(len(starts)), np.ones(len(starts)), *itertools.chain(*within)], axis=0)
    middles = (cuts[1:] + cuts[:-1]) / 2
    prices = [np.where((a < middles) & (middles < b), cost, 1) for (a, b), (_, cost) in zip(within, areas, strict=True)]
    return np.asarray((np.diff(cuts, axis=0) * np.max(prices, axis=0)).sum(axis=0) * np.hypot(*(ends - starts).T))


def least_costs(areas: Areas, ends: Floats) -> Floats:
    """Return the cost between each two ends, by any straight legs between points along the areas' sides."""
    outlines = [corners + OUTSIDE * (corners - corners.mean(axis=0)) for corners, _ in areas]
    sides = [side for corners in outlines for side in zip(corners, np.roll(corners, -1, axis=0), strict=True)]
    points = np.concatenate([ends, *(np.linspace(a, b, int(math.dist(a, b) / SPACING) + 2)[:-1] for a, b in sides)])
    points = points[((points >= RADIUS) & (points <= SIDE - RADIUS)).all(axis=1)]
    legs, (one, other) = np.zeros((len(points),) * 2), np.triu_indices(len(points), 1)
    legs[one, other] = legs[other, one] = leg_costs(areas, points[one], points[other])
    costs = legs[: len(ends)]
    for _ in range(MOST_BENDS):
        costs = np.array([(each[:, None] + legs).min(axis=0) for each in costs])
    return costs


def excesses(seed: int) -> list[float]:
    """Return how much dearer than the reference each route between some points of one field is."""
    rng, layout, found = np.random.default_rng(seed), Layout(), []
    areas, ends = random_areas(rng, is_turned=seed % 2 == 1), rng.uniform(1, SIDE - 1, (ENDS, 2))
    layout.add_room("field", [(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)])
    for number, (corners, cost) in enumerate(areas):
        layout.add_area(f"area {number}", corners.tolist(), cost)
    world, least = World(layout), least_costs(areas, ends)
    for a, b in itertools.combinations(range(ENDS), 2):
        path = world.find_path(ends[a], ends[b], RADIUS)
        assert path is not None
        found.append(leg_costs(areas, path.points[:-1, :2], path.points[1:, :2]).sum() / least[a, b] - 1)
    return found


def cross_pillars(side: int) -> str:
    """Return a row for the first path across a tile map with a pillar at every second tile."""
    walkable = np.ones((side, side), bool)
    walkable[1::2, 1::2] = False
    began = time.process_time()
    World(Layout.from_array(walkable)).find_path((0.5, 0.5), (side - 1.5, side - 1.5))
    seconds, megabytes = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"| {(side // 2) ** 2:,} | {seconds:.2f} s | {megabytes} MB |"


if __name__ == "__main__":
    print("| Pillars | From the array to the first path | The process's peak memory |", "|---" * 3 + "|", sep="\n")
    for tiles in (122, 244, 490):
        print(cross_pillars(tiles), flush=True)
    over = np.concatenate([excesses(seed) for seed in range(FIELDS)])
    print(f"\n{len(over):,} routes over costly areas: {(over <= 0.02).mean():.1%} are within 2% of the reference;")
    print(f"the mean excess is {over.mean():.2%}, the p99 {np.percentile(over, 99):.1%} and the most {over.max():.1%}")
