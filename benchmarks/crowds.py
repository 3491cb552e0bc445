"""Sends seeded crowds across seeded ships, and counts those in which everyone gets home."""

import argparse
import multiprocessing
from dataclasses import dataclass

import numpy as np

from benchmarks.ships import MAX_AGENTS, Ship, make_ship
from navplugin import Outcome, Settings, World

STEP = 1 / 20  # seconds; not the library's own tick, so positions between ticks are judged too
TIME_LIMIT = 600.0  # seconds
HOME = 0.25  # how near its goal an agent counts as there
SLACK = 0.01  # how far a disc may reach into a wall or another disc
WALL_CHECK_STEPS = 10


@dataclass(frozen=True)
class Result:
    """How one case went. `fault` is empty if every order ended ARRIVED, with everyone home at once."""

    seed: int
    agents: int
    cover: float
    seconds: float
    fault: str
    broke_promise: bool = False


def run_ship(ship: Ship, seed: int) -> Result:
    """Run one case, checking overlap and speed after every step and walls twice a second."""
    world, trips = World(ship.layout, Settings(seed=seed)), ship.trips
    agents = [world.add_agent(trip.start, trip.radius, trip.speed) for trip in trips]
    orders = [agent.go_to(trip.goal) for agent, trip in zip(agents, trips, strict=True)]
    radii, speeds = np.array([trip.radius for trip in trips]), np.array([trip.speed for trip in trips])
    goals, before = (np.array([complex(*getattr(trip, end)) for trip in trips]) for end in ("goal", "start"))
    room = radii[:, None] + radii - SLACK - np.diag(2 * radii)

    def result(fault: str, *, broke_promise: bool = False) -> Result:
        return Result(seed, len(trips), ship.cover, world.time, fault, broke_promise)

    for step in range(round(TIME_LIMIT / STEP)):
        world.step(STEP)
        now = np.array([complex(*agent.position[:2]) for agent in agents])
        if (abs(now[:, None] - now) < room).any():
            return result("two overlap", broke_promise=True)
        if (abs(now - before) > speeds * STEP * 1.001).any():
            return result("one is too fast", broke_promise=True)
        if step % WALL_CHECK_STEPS == 0 and not ship.fits(now, radii - SLACK).all():
            return result("one is in a wall", broke_promise=True)
        before, outcomes = now, {order.outcome for order in orders}
        if failures := outcomes - {None, Outcome.ARRIVED}:
            return result(f"an order ended {failures.pop()}")
        if outcomes == {Outcome.ARRIVED} and (abs(now - goals) <= HOME).all():
            return result("")
    return result(f"{(abs(before - goals) > HOME).sum()} not home")


def run_seed(seed: int, most_agents: int = MAX_AGENTS) -> Result:
    """Make one case and run it."""
    return run_ship(make_ship(seed, most_agents), seed)


def main() -> None:
    """Run the cases, and print each that fails and a summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--processes", type=int, default=None, help="one for each core by default")
    arguments = parser.parse_args()
    results = []
    with multiprocessing.Pool(arguments.processes) as pool:
        for each in pool.imap_unordered(run_seed, range(arguments.first, arguments.first + arguments.cases)):
            results.append(each)
            if each.fault:
                crowd = f"{each.agents} agents, {each.cover:.0%} cover"
                print(f"seed {each.seed}: {each.fault} at {each.seconds:.0f} s ({crowd})", flush=True)
    times = [each.seconds for each in results if not each.fault] or [0.0]
    print(f"everyone home in {sum(not each.fault for each in results)} of {len(results)} cases")
    print(f"overlap, wall or speed faults in {sum(each.broke_promise for each in results)}")
    print(f"seconds to the last one home: median {np.median(times):.0f}, most {max(times):.0f}")
    covers = [each.cover for each in results]
    print(f"floor covered: median {np.median(covers):.0%}, most {max(covers):.0%}")


if __name__ == "__main__":
    main()
