"""An edit and then a query that passes it, beside Recast's rebuilding of the tile where the edit is."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.movingai import read_map
from benchmarks.peers.detour import Detour
from benchmarks.peers.rows import RADIUS, Row, cpu_ms
from navplugin import Door, Layout, Obstacle, World

MAP = "16room_000"
ROOM = 16  # tiles from one of its walls to the next
EDITS, TURN = 100, 10  # in all, and before Recast has its turn
LARGER = (2, 5)  # copies of the map, up and across


def doorways(walkable: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """Return the middles of some doorways in walls that run north, from all over the map."""
    found = [(ROOM * (wall + 1) + 0.5, row + 0.5) for row, wall in np.argwhere(walkable[:, ROOM::ROOM]).tolist()]
    return found[:: len(found) // EDITS][:EDITS]


def furnish(layout: Layout, spots: list[tuple[float, float]]) -> tuple[list[Door], list[Obstacle]]:
    """Put a door in each of some doorways, and a crate in the room before it."""
    corners = ((-9, -0.4), (-8, -0.4), (-8, 0.4), (-9, 0.4))
    doors = [layout.add_door(f"door {x} {y}", (x, y - 0.5), (x, y + 0.5)) for x, y in spots]
    return doors, [layout.add_obstacle(f"crate {x} {y}", [(x + i, y + j) for i, j in corners]) for x, y in spots]


def shut_and_ask(world: World, door: Door, x: float, y: float) -> None:
    """Shut a door, and find the way from one side of it to the other."""
    door.close()
    world.find_path((x - 4, y), (x + 4, y), RADIUS)


def move_and_ask(world: World, crate: Obstacle, x: float, y: float) -> None:
    """Push a crate by a metre, and find the way past it."""
    world.layout.move(crate, (1, 0))
    world.find_path((x - 14, y), (x + 4, y), RADIUS)


def compare(walkable: NDArray[np.bool_], spots: list[tuple[float, float]], peer: Detour) -> Iterator[Row]:
    """Yield the medians for one map, which has a door and a crate at each spot."""
    doors, crates = furnish(layout := Layout.from_array(walkable), spots)
    world, times, rebuilds = World(layout), [], []
    for door, crate, (x, y) in zip(doors, crates, spots, strict=True):
        world.find_path((x - 4, y), (x + 4, y), RADIUS)
        moved = cpu_ms(move_and_ask, world, crate, x, y)
        times.append((moved, cpu_ms(shut_and_ask, world, door, x, y)))
        door.open()
        if len(times) % TURN == 0:
            rebuilds += [peer.rebuild(*spot) for spot in spots[len(times) - TURN : len(times)]]
    (moved, shut), rebuilt = np.median(times, axis=0), float(np.median(rebuilds))
    size = " x ".join(map(str, walkable.shape[::-1]))
    yield Row(f"Move an obstacle, then query, {size}", moved, "Recast, one tile", rebuilt, 0.5)
    yield Row(f"Shut a door, then query, {size}", shut, "Recast, one tile", rebuilt, 0.1)


def measure(data: Path) -> Iterator[Row]:
    """Yield the rows for a map, and for one ten times as large. A tile costs Recast the same on both."""
    walkable = read_map(data / "grids" / f"{MAP}.map")
    spots, peer = doorways(walkable), Detour(walkable)
    return itertools.chain(compare(walkable, spots, peer), compare(np.tile(walkable, LARGER), spots, peer))
