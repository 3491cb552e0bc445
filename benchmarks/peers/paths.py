"""Single paths beside Detour, nano-astar and PandAI. Our time includes pulling, improving and reading the points."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.movingai import read_map
from benchmarks.peers.detour import Detour
from benchmarks.peers.edits import MAP, doorways, furnish
from benchmarks.peers.grids import nano_astar_timer, pandai_timer
from benchmarks.peers.rows import LIMIT, RADIUS, Row, Trip, cpu_ms, drawn_trips
from navplugin import Layout, World

DETOUR_MAPS = ("16room_000", "maze512-8-0", "den520d", "Berlin_0_256")  # those with a target against it
QUERIES, ROUNDS, EDIT_QUERIES = 100, 5, 10
SLOWEST_MS = 5.0
CUT_OFF_MAP, SHORT_METRES = "16room_000", 20
PART = 128  # tiles on each side of the goal that PandAI is given
FIRST_PATH_MAP = "16room_000"

Timer = Callable[[Trip], float]


def our_timer(world: World) -> Timer:
    """Return a function that times one query."""

    def find(trip: Trip) -> object:
        path = world.find_path(trip[0], trip[1], RADIUS)
        return path and path.points

    return lambda trip: cpu_ms(find, trip)


def by_turns(timers: list[Timer], trips: list[Trip], rounds: int = ROUNDS) -> NDArray[np.float64]:
    """Return times by timer, round and trip. The timers take turns, a round at a time."""
    return np.array([[[timer(trip) for trip in trips] for timer in timers] for _ in range(rounds)]).swapaxes(0, 1)


def compare_map(scenario: Path) -> Iterator[Row]:
    """Yield the rows of one map: its first hundred queries, and then the median round."""
    name, walkable = scenario.name.removesuffix(".map.scen"), read_map(scenario.with_suffix(""))
    world, peer, trips = World(Layout.from_array(walkable)), Detour(walkable), drawn_trips(scenario, QUERIES)
    world.find_path(trips[0][0], trips[0][0], RADIUS)  # builds the mesh, as Recast has
    times = by_turns([our_timer(world), lambda trip: peer.path(trip)[0], nano_astar_timer(walkable)], trips)
    paths = [(world.find_path(*trip, RADIUS), peer.path(trip)[1]) for trip in trips]
    lengths = np.mean([ours.length / theirs for ours, theirs in paths if ours and theirs])
    for label, percentile, share in (("median", 50, 0.5), ("p95", 95, 1.0)):
        rounds = np.percentile(times, percentile, axis=2)
        ours, detour, nano = np.median(rounds, axis=1)
        work, note = f"Path on {name}, {label}", f"first round {rounds[0, 0]:.3f} ms"
        note += f"; {lengths:.3f} of Detour's length" if percentile == 50 else ""
        yield Row(work, ours, "Detour", detour, share if name in DETOUR_MAPS else None, note)
        yield Row(work, ours, "nano-astar", nano)
    if name in DETOUR_MAPS:
        yield Row(f"Path on {name}, the slowest", times[0].max(), LIMIT, SLOWEST_MS)


def compare_edited(grids: Path) -> Row:
    """Return the row for a map on which, every few queries, a door opens or shuts or a crate is moved."""
    walkable, trips = read_map(grids / f"{MAP}.map"), drawn_trips(grids / f"{MAP}.map.scen", QUERIES)
    layout, peer, rng, asked = Layout.from_array(walkable), Detour(walkable), random.Random(0), itertools.count(1)
    doors, crates = furnish(layout, doorways(walkable))
    timer = our_timer(World(layout))
    timer(trips[0])

    def edit_and_time(trip: Trip) -> float:
        edits, since = divmod(next(asked), EDIT_QUERIES)
        if since == 0 and edits % 2:
            layout.move(rng.choice(crates), (rng.uniform(-1, 1), rng.uniform(-1, 1)))
        elif since == 0:
            door.close() if (door := rng.choice(doors)).is_open else door.open()
        return timer(trip)

    rounds = np.median(by_turns([edit_and_time, lambda trip: peer.path(trip)[0]], trips), axis=2)
    (ours, theirs), note = np.median(rounds, axis=1), f"first round {rounds[0, 0]:.3f} ms"
    return Row(f"Path on {MAP}, an edit every {EDIT_QUERIES} queries, median", ours, "Detour", theirs, 1.0, note)


def compare_cut_off(grids: Path) -> Iterator[Row]:
    """Yield the rows for a goal that has been walled in."""
    walkable, trips = read_map(grids / f"{CUT_OFF_MAP}.map"), drawn_trips(grids / f"{CUT_OFF_MAP}.map.scen", 10**6)
    short = [trip for trip in trips if np.linalg.norm(np.subtract(*trip)) < SHORT_METRES][:QUERIES]
    goal = trips[0][1]
    column, row = int(goal[0]), int(goal[1])
    walkable[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = False
    walkable[row, column] = True
    ours, cut_off = our_timer(World(Layout.from_array(walkable))), [(start, goal) for start, _ in trips[:QUERIES]]
    ours(short[0])
    mine, work = float(np.median(by_turns([ours], cut_off))), "A goal that cannot be reached"
    yield Row(work, mine, f"our paths under {SHORT_METRES} m", float(np.median(by_turns([ours], short))))
    yield Row(work, mine, "nano-astar", float(np.median(by_turns([nano_astar_timer(walkable)], cut_off[:5], 1))), None)
    near = np.s_[max(row - PART, 0) : row + PART, max(column - PART, 0) : column + PART]
    yield pandai_row(walkable[near], (goal[0] - near[1].start, goal[1] - near[0].start), work)


def pandai_row(walkable: NDArray[np.bool_], goal: tuple[float, float], work: str) -> Row:
    """Return the same for PandAI, on a part of the map, as its file takes nine lines for each tile."""
    tiles = (np.argwhere(walkable)[:, ::-1] + 0.5).tolist()
    trips = [((x, y), goal) for x, y in tiles[:: len(tiles) // 5]]
    with pandai_timer(walkable) as peer:
        times = by_turns([our_timer(World(Layout.from_array(walkable))), peer], trips, 1)
    ours, theirs = np.median(times, axis=(1, 2))
    return Row(f"{work}, {walkable.shape[1]} x {walkable.shape[0]}", ours, "PandAI", theirs, None)


def compare_first_path(grids: Path) -> Row:
    """Return the row for building from an array."""
    walkable, (trip,) = read_map(grids / f"{FIRST_PATH_MAP}.map"), drawn_trips(grids / f"{FIRST_PATH_MAP}.map.scen", 1)
    kept: list[World] = []  # so that freeing is not timed, for us as for Recast

    def first_path() -> None:
        kept.append(World(Layout.from_array(walkable)))
        kept[-1].find_path(*trip, RADIUS)

    ours, theirs = np.median([(cpu_ms(first_path), Detour(walkable).build_ms) for _ in range(3)], axis=0)
    return Row(f"From the array of {FIRST_PATH_MAP} to the first path", ours, "Recast", theirs, 0.1)


def measure(data: Path) -> Iterator[Row]:
    """Yield every row about single paths."""
    grids = data / "grids"
    for scenario in sorted(grids.glob("*.map.scen"), key=lambda file: file.name.lower()):
        yield from compare_map(scenario)
    yield compare_edited(grids)
    yield from compare_cut_off(grids)
    yield compare_first_path(grids)
