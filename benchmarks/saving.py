"""Times saved games and lockstep, in CPU time: `python -m benchmarks.saving`."""

import io
import time
import timeit
from collections.abc import Callable

import numpy as np
from direct.showbase.ShowBase import ShowBase

from navplugin import Layout, NavPlugin, Settings, World

SIDE = 128  # tiles, of which a tenth are blocked
WALKABLE = np.random.default_rng(0).random((SIDE, SIDE)) > 0.1
TICKS = 90


def populate(world: World, count: int) -> World:
    """Send agents from random tiles to random tiles, and let them get under way."""
    tiles = np.random.default_rng(1).permutation(np.argwhere(WALKABLE)[:, ::-1] + 0.5)
    for start, goal in zip(tiles[:count], tiles[count:], strict=False):
        world.add_agent(start).go_to(goal)
    for _ in range(8):
        world.step(0.25)
    return world


def least_ms(work: Callable[[], object]) -> float:
    """Return the least CPU time of three calls."""
    return 1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def tick_ms(step: Callable[[float], None]) -> float:
    """Return this thread's CPU time for a tick, where ticks come at their real pace."""
    start = time.thread_time()
    for _ in range(TICKS):
        step(1 / 30)
        time.sleep(1 / 30)
    return 1000 * (time.thread_time() - start) / TICKS


def report(base: ShowBase, count: int) -> None:
    """Print a row of the table."""
    world = populate(World(Layout.from_array(WALKABLE)), count)
    world.save(file := io.BytesIO())
    data = file.getvalue()
    times = [least_ms(each) for each in (lambda: world.save(io.BytesIO()), lambda: World.load(data), world.checksum)]
    alone = populate(World(Layout.from_array(WALKABLE), Settings(lockstep=True)), count)
    nav = NavPlugin(base, Layout.from_array(WALKABLE), settings=Settings(lockstep=True))
    populate(nav.world, count)
    times += [tick_ms(alone.step), tick_ms(nav.step)]
    if nav.world.checksum() != alone.checksum():
        raise SystemExit("the plugin and the world have come apart")
    nav.destroy()
    print(f"| {count:,} | {len(data) // 1024:,} KiB |", " | ".join(f"{each:.1f} ms" for each in times), "|")


if __name__ == "__main__":
    showbase = ShowBase(windowType="none")
    print(
        "| Agents | File | Save | Load | Checksum | Lockstep tick, no worker | With the worker |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for agents in (100, 1000):
        report(showbase, agents)
