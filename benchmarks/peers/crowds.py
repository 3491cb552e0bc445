"""All CPU time of a crowd's first ten seconds, searches included."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.movingai import read_map
from benchmarks.peers.detour import CROWD_VOXEL, Detour
from benchmarks.peers.rows import RADIUS, SPEED, Row, Trip, cpu_ms, read_trips
from navplugin import Agent, Layout, World

MAP = "room-64-64-8"
COUNTS = (100, 500, 1000)
RATE, SECONDS = 60, 10


def mean_way_left(walkable: NDArray[np.bool_], agents: list[Agent], trips: list[Trip]) -> float:
    """Return the mean length of the agents' shortest ways to their goals. Another world finds them."""
    world = World(Layout.from_array(walkable))
    ways = [world.find_path(each.position, goal, radius=RADIUS) for each, (_, goal) in zip(agents, trips, strict=True)]
    return float(np.mean([way.length for way in ways if way]))


def compare(name: str, walkable: NDArray[np.bool_], trips: list[Trip]) -> Row:
    """Run both crowds, a second each in turn. Giving the orders counts; making the world and the mesh does not."""
    world, peer = World(Layout.from_array(walkable)), Detour(walkable, CROWD_VOXEL)
    agents = [world.add_agent(start, RADIUS, SPEED) for start, _ in trips]
    ours = sum(cpu_ms(agent.go_to, goal) for agent, (_, goal) in zip(agents, trips, strict=True))
    theirs, routed, before = peer.send(trips), [], mean_way_left(walkable, agents, trips)
    for _ in range(SECONDS):
        ours += sum(cpu_ms(world.step, 1 / RATE) for _ in range(RATE))
        theirs += sum(peer.update(1 / RATE) for _ in range(RATE))
        routed.append(peer.routed())
    gain = before - mean_way_left(walkable, agents, trips)
    note = f"ours get {gain:.1f} m nearer; DetourCrowd has whole paths for {routed[0]} after 1 s, {routed[-1]} at last"
    frames = RATE * SECONDS
    return Row(f"{len(trips):,} agents on {name}, a frame", ours / frames, "DetourCrowd", theirs / frames, 0.5, note)


def measure(data: Path) -> Iterator[Row]:
    """Yield a row for each map and size of crowd."""
    for name in (MAP, "ht_chantry"):
        walkable, trips = read_map(data / "mapf" / f"{name}.map"), read_trips(data / "mapf" / f"{name}-random-1.scen")
        for count in COUNTS:
            yield compare(name, walkable, trips[:count])
