"""The two runs: a long game, and many short lives of the plugin. Each prints its figures and returns its faults."""

import statistics
import time
from collections.abc import Sequence

from benchmarks.soak.engine import Engine, Holdings
from benchmarks.soak.game import Game
from benchmarks.soak.ship import square
from navplugin import Layout, NavPlugin, Outcome, Settings

SAMPLES = 20  # of what the process holds, evenly spaced over a run
SETTLED_MINUTES = 20  # in a shorter game the bounded caches are still filling, so its memory is not judged
GROWTH = {"megabytes": 0.05, "blocks": 0.05, "objects": 0.05}  # shares that still count as flat
MOST_FAULTS = 20  # a run stops after this many


def growths(samples: Sequence[Holdings]) -> list[str]:
    """Print the medians of the second and the last quarter of some samples, and return those that grew."""
    quarter, faults = len(samples) // 4, []
    for name, share in GROWTH.items():
        values = [getattr(each, name) for each in samples]
        early, late = statistics.median(values[quarter : 2 * quarter]), statistics.median(values[-quarter:])
        print(f"  {name}: {early:,.0f} in the second quarter, {late:,.0f} in the last")
        if late > early * (1 + share):
            faults.append(f"{name} grew from {early:,.0f} to {late:,.0f}")
    return faults


def long_game(engine: Engine, minutes: float, agents: int, settings: Settings) -> list[str]:
    """Play, and then let every order that has to end do so."""
    game, started = Game(engine, agents, settings), time.process_time()
    world, referee = game.nav.world, game.referee
    faults: list[str] = []
    samples: list[Holdings] = []

    def play(*, is_busy: bool) -> None:
        for fault in game.play_frame(is_busy=is_busy):
            print(f"FAULT {fault}", flush=True)
            faults.append(fault)

    while len(samples) < SAMPLES and len(faults) < MOST_FAULTS:
        play(is_busy=True)
        if world.time >= (len(samples) + 1) * minutes * 60 / SAMPLES:
            samples.append(held := engine.holdings())
            print(
                f"{world.time / 60:5.1f} min: {held.megabytes:.1f} MB, {held.blocks:,} blocks,"
                f" {held.objects:,} objects, {referee.outcomes['arrived']:,} arrivals,"
                f" {time.process_time() - started:.0f} s of CPU",
                flush=True,
            )
    while any(errand.must_end for errand in referee.errands.values()) and len(faults) < MOST_FAULTS:
        play(is_busy=False)
    print(
        f"{world.time / 60:.1f} minutes of {agents} agents: {_listed(game.counts)}, {world.stats.searches:,} searches"
    )
    print(f"  orders ended: {_listed(referee.outcomes)}; the longest walk took {referee.longest_order:.0f} s")
    print(f"  {referee.exact_arrivals:,} arrivals were at goals that had stayed free, and were held against them")
    if not referee.outcomes["arrived"]:
        faults.append("nobody arrived")
    if len(samples) == SAMPLES and minutes >= SETTLED_MINUTES:
        faults += growths(samples)
    game.destroy()
    return faults


def short_lives(engine: Engine, cycles: int) -> list[str]:
    """Make and destroy plugins on one layout, each after 0 to 4 frames, so that most are cut off in mid-search."""
    layout = Layout()
    layout.add_room("hold", square(0, 0, 30))
    for pillar in range(25):
        layout.add_obstacle(f"pillar {pillar}", square(pillar % 5 * 5 - 10, pillar // 5 * 5 - 10, 2))
    first, faults = engine.holdings(), []
    samples: list[Holdings] = []
    for cycle in range(1, cycles + 1):
        root = engine.base.render.attach_new_node("ship")
        nav, orders = NavPlugin(engine.base, layout, root, Settings(seed=cycle, lockstep=cycle % 7 == 0)), []
        for place in range(-12, 12, 2):
            node = root.attach_new_node("unit")
            node.set_pos(place, -13, 0)
            orders.append(nav.add_agent(node).go_to((-place, 13)))
        for _ in range(cycle % 5):
            engine.run_frame(1 / 20)
        nav.destroy()
        root.remove_node()
        if any(order.outcome is not Outcome.CANCELLED for order in orders):
            faults.append(f"in cycle {cycle}, destroy() left an order that is not cancelled")
        if cycle * SAMPLES // cycles > len(samples):
            samples.append(engine.holdings())
    print(f"{cycles:,} plugins made and destroyed:")
    for name in ("threads", "tasks", "chains"):
        before, after = getattr(first, name), getattr(samples[-1], name)
        print(f"  {name}: {before} before, {after} after")
        if after > before:
            faults.append(f"{name} went from {before} to {after}")
    return faults + growths(samples)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
