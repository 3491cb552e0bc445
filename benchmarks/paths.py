"""Times `World.find_path` beside nano-astar on Moving AI maps, and prints a Markdown table.

    python -m benchmarks.paths [--maps FOLDER] [--queries N] [--seed S]

Both answer the same queries, turn about, in one process. Our time includes pulling and improving the path and reading
its points; the peer's is its eight-way search alone, on a grid that it need not copy.
"""

import argparse
import importlib.metadata
import platform
import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.movingai import Query, print_row, read_map, read_queries
from navplugin import Layout, World

try:
    from nano_astar import astar
except ImportError:
    raise SystemExit("this benchmark needs nano-astar, which `python run.py dev` installs in .venv") from None

RADIUS = 0.4  # tiles
DEFAULT_MAPS = Path("../shared/data/grids")
COLUMNS = (
    "Map",
    "Size",
    "Ours, median ms",
    "Ours, p95 ms",
    "nano-astar, median ms",
    "nano-astar, p95 ms",
    "Speed-up of the median",
    "Length, ours / theirs",
    "Array to first path, ms",
)


Solver = Callable[[Query], float]  # finds a path, and returns its length


def our_solver(walkable: NDArray[np.bool_]) -> Solver:
    """Set navplugin up on a map, with its defaults."""
    world = World(Layout.from_array(walkable))

    def solve(query: Query) -> float:
        (x0, y0), (x1, y1) = query.start, query.goal
        path = world.find_path((x0 + 0.5, y0 + 0.5), (x1 + 0.5, y1 + 0.5), radius=RADIUS)
        if path is None or len(path.points) < 2:
            raise SystemExit(f"navplugin found no path for {query}")
        return path.length

    return solve


def peer_solver(walkable: NDArray[np.bool_]) -> Solver:
    """Set nano-astar up on a map, as the contiguous uint8 array that it reads in place."""
    blocked = np.ascontiguousarray(~walkable, dtype=np.uint8)

    def solve(query: Query) -> float:
        found = astar(blocked, query.start[::-1], query.goal[::-1], heuristic="octile", diagonal=True)
        if found is None:
            raise SystemExit(f"nano-astar found no path for {query}")
        return float(found[1])

    return solve


def measure(walkable: NDArray[np.bool_], queries: list[Query]) -> list[str]:
    """Run both on one map, and return the table's figures for it."""
    began = time.perf_counter()
    ours = our_solver(walkable)
    ours(queries[0])
    first_path = 1000 * (time.perf_counter() - began)
    peer = peer_solver(walkable)
    peer(queries[0])

    times, lengths = np.empty((2, 2, len(queries)))
    for index, query in enumerate(queries):
        for side in (0, 1) if index % 2 else (1, 0):  # neither always finds the caches as the other left them
            began = time.perf_counter()
            length = (ours, peer)[side](query)
            times[side, index], lengths[side, index] = 1000 * (time.perf_counter() - began), length

    medians, tails = np.percentile(times, [50, 95], axis=1)
    return [
        *(f"{milliseconds:.3f}" for milliseconds in (medians[0], tails[0], medians[1], tails[1])),
        f"{medians[1] / medians[0]:.2f}",
        f"{np.mean(lengths[0] / lengths[1]):.3f}",
        f"{first_path:.0f}",
    ]


def main(arguments: list[str] | None = None) -> None:
    """Run the benchmark that a command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--maps", type=Path, default=DEFAULT_MAPS, help="a folder of NAME.map and NAME.map.scen files")
    parser.add_argument("--queries", type=int, default=300, help="how many to draw from each scenario, at most")
    parser.add_argument("--seed", type=int, default=0, help="decides which are drawn")
    options = parser.parse_args(arguments)
    scenarios = sorted(options.maps.glob("*.map.scen"), key=lambda file: file.name.lower())
    if not scenarios:
        parser.error(f"there are no .map.scen files in {options.maps}; name a folder of Moving AI maps with --maps")
    if options.queries < 1:
        parser.error("--queries must be 1 or more")

    print(
        f"Up to {options.queries} queries a map, seed {options.seed}; Python {platform.python_version()}"
        f" on {platform.machine()}, nano-astar {importlib.metadata.version('nano-astar')}.\n"
    )
    print_row(*COLUMNS)
    print_row("---", *["---:"] * (len(COLUMNS) - 1))
    for scenario in scenarios:
        walkable, queries = read_map(scenario.with_suffix("")), read_queries(scenario)
        drawn = random.Random(options.seed).sample(queries, min(options.queries, len(queries)))
        rows, columns = walkable.shape
        print_row(scenario.name.removesuffix(".map.scen"), f"{columns} x {rows}", *measure(walkable, drawn))


if __name__ == "__main__":
    main()
