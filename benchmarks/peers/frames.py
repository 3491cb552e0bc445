"""What `NavPlugin` costs the main thread, and how soon agents act, at 60 frames a second of real time."""

import contextlib
import functools
import itertools
import math
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d.core import NodePath, load_prc_file_data

from benchmarks.movingai import read_map
from benchmarks.peers.detour import CROWD_VOXEL, Detour
from benchmarks.peers.rows import LIMIT, RADIUS, SPEED, Row, Trip, cpu_ms, read_trips
from navplugin import Agent, EventKind, Layout, NavPlugin

MAP, WALKING_MAP = "room-64-64-8", "ht_chantry"
FRAME, SECONDS = 1 / 60, 10
LIMITS = {100: 1.0, 500: 2.0, 1000: 4.0}  # ms at p99, by agents
CHASERS = 0.2  # this share chase a moving node; the rest go from goal to goal
TARGETS, DOORS = 4, 8
FLAP_FRAMES = 30  # one of the doors opens or shuts this often
ORDER_FRAMES = 6  # an idle agent gets an order this often, in the measure of the time to a first step


@functools.cache
def showbase() -> Any:
    """Return the process's one ShowBase."""
    load_prc_file_data("", "audio-library-name null")
    return ShowBase(windowType="none")


class Game:
    """Agents with nodes on a tile map, with doors that flap and targets that move."""

    def __init__(self, walkable: NDArray[np.bool_], trips: list[Trip], doors: int) -> None:
        self.rng, self.trips, self.frame = random.Random(0), trips, 0
        self.root = showbase().render.attach_new_node("game")
        layout = Layout.from_array(walkable)
        gaps = np.argwhere(walkable[1:-1] & ~walkable[:-2] & ~walkable[2:]).tolist()
        self.doors = [
            layout.add_door(f"door {row} {column}", (column + 0.5, row + 1), (column + 0.5, row + 2))
            for row, column in self.rng.sample(gaps, doors)
        ]
        self.nav = NavPlugin(showbase(), layout, root=self.root)
        self.nav._task.remove()  # `play` steps it, to time it alone
        self.nav.step(FRAME / 2)  # as with a real clock, no frame ends exactly on a tick
        self.agents = [self.nav.add_agent(self.node(start), RADIUS, SPEED) for start, _ in trips]
        self.targets: list[tuple[NodePath, NDArray[np.float64]]] = []

    def node(self, position: tuple[float, float]) -> NodePath:
        """Return a new node."""
        node: NodePath = self.root.attach_new_node("unit")
        node.set_pos(*position, 0)
        return node

    def set_going(self, agents: list[Any]) -> None:
        """Have some agents chase, and send the others on a new trip whenever one ends."""
        for start, goal in self.trips[:TARGETS]:
            path = self.nav.world.find_path(start, goal, RADIUS)
            assert path is not None
            walked = np.r_[0, np.linalg.norm(np.diff(path.points, axis=0), axis=1).cumsum()]
            steps = np.arange(0, walked[-1], SPEED * FRAME)
            track = np.stack([np.interp(steps, walked, path.points[:, axis]) for axis in (0, 1)], axis=1)
            self.targets.append((self.node(start), np.concatenate([track, track[::-1]])))
        chasers = round(CHASERS * len(agents))
        for agent, (target, _) in zip(agents[:chasers], itertools.cycle(self.targets)):
            agent.chase(target)
        for agent in agents[chasers:]:
            self.send(agent)
        busy = set(agents)
        for kind in (EventKind.ARRIVED, EventKind.BLOCKED, EventKind.UNREACHABLE):
            self.nav.on(kind, lambda event: self.send(event.agent) if event.agent in busy else None)

    def send(self, agent: Agent) -> None:
        """Send an agent to any goal."""
        agent.go_to(self.rng.choice(self.trips)[1])

    def play(self, frames: int, *, flaps: bool = True) -> Iterator[float]:
        """Run some frames, and yield this thread's CPU milliseconds in the plugin for each."""
        for _ in range(frames):
            began, self.frame = time.perf_counter(), self.frame + 1
            for target, track in self.targets:
                x, y = track[self.frame % len(track)]
                target.set_pos(x, y, 0)
            if flaps and self.frame % FLAP_FRAMES == 0:
                door = self.rng.choice(self.doors)
                door.close() if door.is_open else door.open()
            took = cpu_ms(self.nav.step, FRAME)
            showbase().taskMgr.step()
            yield took
            time.sleep(max(0.0, began + FRAME - time.perf_counter()))


@contextlib.contextmanager
def game_of(walkable: NDArray[np.bool_], trips: list[Trip], doors: int = DOORS) -> Iterator[Game]:
    """Make a game, run its first frames, and destroy it afterwards."""
    game = Game(walkable, trips, doors)
    try:
        list(game.play(3, flaps=False))
        yield game
    finally:
        game.nav.destroy()
        game.root.remove_node()


def busy_frames(game: Game, limit: float) -> Row:
    """Time the frames of a busy game, from the first orders on."""
    game.set_going(game.agents)
    took = list(game.play(round(SECONDS / FRAME)))
    note = f"median {np.median(took):.2f}, most {max(took):.1f}"
    work = f"Main thread with {len(game.agents):,} busy agents, p99 of frames"
    return Row(work, float(np.percentile(took, 99)), LIMIT, limit, note=note)


def walking_crowd(data: Path) -> tuple[NDArray[np.bool_], list[Trip]]:
    """Return the map and the trips of the 1,000 walking agents."""
    folder = data / "mapf"
    return read_map(folder / f"{WALKING_MAP}.map"), read_trips(folder / f"{WALKING_MAP}-random-1.scen")[:1000]


def detour_ms(data: Path) -> float:
    """Return DetourCrowd's mean update for that crowd."""
    walkable, trips = walking_crowd(data)
    peer = Detour(walkable, CROWD_VOXEL)
    peer.send(trips)
    return float(np.mean([peer.update(FRAME) for _ in range(round(SECONDS / FRAME))]))


def walking_frames(data: Path) -> Iterator[Row]:
    """Time this thread's share of a crowd that is all sent at once, just after DetourCrowd's mean update."""
    (walkable, trips), theirs = walking_crowd(data), detour_ms(data)
    with game_of(walkable, trips, doors=0) as game:
        for agent, (_, goal) in zip(game.agents, trips, strict=True):
            agent.go_to(goal)
        took = list(game.play(round(SECONDS / FRAME), flaps=False))
    work = f"Main thread with {len(trips):,} walking on {WALKING_MAP}"
    yield Row(f"{work}, median", float(np.median(took)), "DetourCrowd, mean", theirs, 0.33)
    yield Row(f"{work}, p99", float(np.percentile(took, 99)), "DetourCrowd, mean", theirs, 0.5)


def first_steps(game: Game) -> Row:
    """Count the frames from an order until the node has moved, for agents that stood still in a busy game."""
    standing, counts = game.agents[-10:], []
    game.set_going(game.agents[:-10])
    list(game.play(30))
    for agent in itertools.islice(itertools.cycle(standing), 100):
        start = agent.node.get_pos()
        if any(agent.velocity) or not game.nav.world.find_path(start, goal := game.rng.choice(game.trips)[1]):
            continue
        agent.go_to(goal)
        moved = (count for count, _ in enumerate(game.play(60), 1) if agent.node.get_pos() != start)
        counts.append(next(moved, 60))
        agent.stop()
        list(game.play(game.rng.randint(1, ORDER_FRAMES)))
    frames, note = np.percentile(counts, 99), f"in frames: median {np.median(counts):.0f}, most {max(counts)}"
    return Row("Order to first step among 100, p99", 1000 * FRAME * float(frames), "3 frames", 3000 * FRAME, note=note)


def all_routed(game: Game) -> Row:
    """Time how long it is until every agent has a route, when all are sent at once."""
    began = time.perf_counter()
    for agent, (_, goal) in zip(game.agents, game.trips, strict=True):
        agent.go_to(goal)
    left = list(zip(game.agents, game.trips, strict=True))
    for _ in game.play(round(SECONDS / FRAME), flaps=False):
        while left and math.dist(left[-1][0].route.points[-1][:2], left[-1][1][1]) < 1:
            left.pop()
        if not left:
            break
    return Row(f"All of {len(game.agents):,} routed", 1000 * (time.perf_counter() - began), LIMIT, 1000)


def idle_frames(game: Game) -> Row:
    """Time the frames of agents that have stood for a while."""
    took = list(game.play(round(6 / FRAME), flaps=False))[-120:]
    return Row(f"{len(game.agents):,} idle agents, a frame", float(np.mean(took)), LIMIT, 0.1)


def measure(data: Path) -> Iterator[Row]:
    """Yield the rows about frames. They run in real time, so they need both cores free."""
    walkable, trips = read_map(data / "mapf" / f"{MAP}.map"), read_trips(data / "mapf" / f"{MAP}-random-1.scen")
    for count, limit in LIMITS.items():
        with game_of(walkable, trips[:count]) as game:
            yield busy_frames(game, limit)
    with game_of(walkable, trips[:100]) as game:
        yield first_steps(game)
    with game_of(walkable, trips[:1000]) as game:
        yield idle_frames(game)
        yield all_routed(game)
    yield from walking_frames(data)
