"""Measures crowds' travel cost on the Moving AI MAPF maps, and prints a Markdown table.

    python -m benchmarks.travel [--maps FOLDER]

The cost is the sum of the times at which agents got home for good, over the sum of their four-way distances.
"""

import argparse
import time
from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.crowds import HOME
from benchmarks.movingai import Query, print_row, read_map, read_queries
from navplugin import Layout, World

RADIUS, SPEED = 0.4, 3.0  # in tiles, and tiles a second
STEP, TIME_LIMIT = 1 / 30, 180.0  # seconds
CASES = (
    ("room-32-32-4", 50),
    ("room-32-32-4", 100),
    ("room-32-32-4", 200),
    ("maze-32-32-2", 100),
    ("warehouse-10-20-10-2-1", 200),
    ("den312d", 200),
)


def four_way_steps(walkable: NDArray[np.bool_], query: Query) -> int:
    """Return the fewest steps between two tiles that connect."""
    unseen, queue = np.pad(walkable, (0, 1)).tolist(), deque([(query.start, 0)])
    while queue[0][0] != query.goal:
        (x, y), steps = queue.popleft()
        for column, row in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if unseen[row][column]:
                unseen[row][column] = False
                queue.append(((column, row), steps + 1))
    return queue[0][1]


def measure(walkable: NDArray[np.bool_], queries: list[Query]) -> list[str]:
    """Send an agent on each query, and return the table's figures."""
    world, goals = World(Layout.from_array(walkable)), np.array([query.goal for query in queries]) + 0.5
    agents = [world.add_agent(np.add(query.start, 0.5), RADIUS, SPEED) for query in queries]
    for agent, goal in zip(agents, goals, strict=True):
        agent.go_to(goal)
    last_away, away, spent = np.zeros(len(agents)), np.ones(len(agents), bool), []
    while away.any() and world.time < TIME_LIMIT:
        began = time.process_time()
        world.step(STEP)
        spent.append(1000 * (time.process_time() - began))
        last_away[away] = world.time
        away = np.linalg.norm([agent.position[:2] for agent in agents] - goals, axis=1) > HOME
    cost = last_away.sum() * SPEED / sum(four_way_steps(walkable, query) for query in queries)
    return [
        f"{(~away).sum()}",
        f"{cost:.2f}",
        f"{world.time:.0f}",
        f"{np.mean(spent):.1f} / {np.percentile(spent, 99):.0f}",
    ]


def main() -> None:
    """Run each case on the first rows of its scenario."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--maps", type=Path, default=Path("../shared/data/mapf"), help="a folder of maps and scenarios")
    folder = parser.parse_args().maps
    if not folder.is_dir():
        parser.error(f"there is no folder {folder}; name one with --maps")
    print_row("Map", "Agents", "Home", "Cost", "Last home, s", "CPU ms a tick, mean / p99")
    print_row(*["---"] * 6)
    for name, count in CASES:
        queries = read_queries(folder / f"{name}-random-1.scen")[:count]
        print_row(name, str(count), *measure(read_map(folder / f"{name}.map"), queries))


if __name__ == "__main__":
    main()
