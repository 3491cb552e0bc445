"""Ten times the agents on ten times the floor. Each crowd runs in a process of its own, so its memory can be read."""

import multiprocessing
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.movingai import read_map
from benchmarks.peers.rows import RADIUS, SPEED, Row, cpu_ms, read_trips
from navplugin import Layout, World

MAP, AGENTS = "room-64-64-8", 1000
COPIES = (2, 5)  # of the map, side by side, each with the same trips
RATE, SECONDS = 60, 10
MEMORY_LIMIT = 500  # MB


def run_copies(data: Path, rows: int, columns: int) -> tuple[float, float]:
    """Return the CPU milliseconds of a frame, and the process's peak memory in MB."""
    walkable, trips = read_map(data / "mapf" / f"{MAP}.map"), read_trips(data / "mapf" / f"{MAP}-random-1.scen")
    world, spent = World(Layout.from_array(np.tile(walkable, (rows, columns)))), 0.0
    for row, column in np.ndindex(rows, columns):
        corner = np.array([column * walkable.shape[1], row * walkable.shape[0]])
        for start, goal in trips[:AGENTS]:
            spent += cpu_ms(world.add_agent(corner + start, RADIUS, SPEED).go_to, corner + goal)
    spent += sum(cpu_ms(world.step, 1 / RATE) for _ in range(RATE * SECONDS))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return spent / (RATE * SECONDS), peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(data: Path) -> Iterator[Row]:
    """Yield the row."""
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:  # others inherit the peak
        (one, _), (ten, memory) = (pool.apply(run_copies, (data, *copies)) for copies in ((1, 1), COPIES))
    note = f"{memory:.0f} MB at most; the limit is {MEMORY_LIMIT}"
    yield Row("10,000 agents on ten times the floor, a frame", ten, "our 1,000", one, 12, note)
