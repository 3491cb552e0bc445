"""Times packs of two sizes after one target, and gives the larger's cost as a multiple of the smaller's."""

import argparse
import math
import statistics
import time

from navplugin import Layout, World

SIZES = (30, 300)
LIMIT = 12.0  # times, for ten times the hunters
SECONDS, STEP = 20.0, 1 / 60
ROOM, DOOR = 40.0, 3.0  # metres


def four_rooms() -> Layout:
    """Return four halls in a square, with a doorway between each two."""
    layout = Layout(cell_size=0.5)
    for x, y in ((0, 0), (-ROOM, 0), (-ROOM, -ROOM), (0, -ROOM)):
        layout.add_room(f"hall {x} {y}", [(x, y), (x + ROOM, y), (x + ROOM, y + ROOM), (x, y + ROOM)])
    for middle in (-ROOM / 4, ROOM / 4):
        layout.add_door(f"east-west {middle}", (0, middle - DOOR / 2), (0, middle + DOOR / 2))
        layout.add_door(f"north-south {middle}", (middle - DOOR / 2, 0), (middle + DOOR / 2, 0))
    return layout


def one_hall() -> Layout:
    """Return the same floor with no walls across it."""
    layout = Layout(cell_size=0.5)
    layout.add_room("hall", [(-ROOM, -ROOM), (ROOM, -ROOM), (ROOM, ROOM), (-ROOM, ROOM)])
    return layout


def cost(layout: Layout, count: int, pace: float) -> float:
    """Return the milliseconds of CPU that a frame takes, while a target walks a circle through the doorways."""
    world, radius, side = World(layout), ROOM / 4, math.ceil(math.sqrt(count))
    target = world.add_body((radius * math.cos(0.8), radius * math.sin(0.8)), 0.35)
    for index in range(count):
        start = (radius + index % side, radius / 2 + index // side)
        world.add_agent(start, 0.3, 4.5, acceleration=14, turn_rate=540).chase(target)
    began = time.process_time()
    while world.time < SECONDS:
        angle = 0.8 + pace * world.time / radius
        target.position = (radius * math.cos(angle), radius * math.sin(angle))
        world.step(STEP)
    return (time.process_time() - began) * 1000 * STEP / SECONDS


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    print(
        f"| Target | {SIZES[0]} hunters, ms | {SIZES[1]} hunters, ms | Times (limit {LIMIT:g}) |\n|---|---:|---:|---:|"
    )
    for name, layout, pace in (
        ("Stands", one_hall, 0),
        ("Walks in the open", one_hall, 2),
        ("Walks through doors", four_rooms, 2),
    ):
        runs = [[cost(layout(), count, pace) for count in SIZES] for _ in range(rounds)]
        few, many = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {few:.3f} | {many:.3f} | {many / few:.1f} |")


if __name__ == "__main__":
    main()
