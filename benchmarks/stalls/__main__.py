"""Lists the main thread's worst frame for each call: python -m benchmarks.stalls."""

import argparse
import gc
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.soak.engine import Engine
from benchmarks.stalls.calls import ROWS, Row
from benchmarks.stalls.game import Game

WARM_UP_FRAMES = 60
LIMIT = 4.0  # ms, at a scale of 1: a frame that takes longer is marked, unless its call must answer at once


def frames_of(game: Game, row: Row, count: int) -> list[float]:
    """Play a row, and return the main thread's CPU time in each frame that it bears on, in ms."""
    took: list[float] = []
    while len(took) < count or (game.baking and not game.baking.is_done):
        began = time.thread_time()
        if row.is_repeated or not took:
            row.play(game)
        game.run_frame()
        took.append(1000 * (time.thread_time() - began))
    if game.baking:
        game.baking.result()
    return took


def play(engine: Engine, rows: Sequence[Row], rooms: int, walkers: int, frames: int) -> list[list[float]]:
    """Return the frames of some rows in a new game. Those that come before them are played for one frame each."""
    with tempfile.TemporaryDirectory() as folder:
        game = Game(engine, rooms, walkers, Path(folder))
        try:
            for _ in range(min(WARM_UP_FRAMES, 4 * frames)):
                game.run_frame()
            found = []
            for row in ROWS[: ROWS.index(rows[-1]) + 1]:
                if row in rows:
                    gc.collect()  # so that a row pays for no garbage but its own
                    found.append(frames_of(game, row, frames))
                else:
                    frames_of(game, row, 1)
            return found
        finally:
            game.destroy()


def main(arguments: Sequence[str] | None = None) -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, nargs=2, default=(14, 44), help="along each side of the two levels")
    parser.add_argument("--walkers", type=int, default=100, help="agents that go from goal to goal meanwhile")
    parser.add_argument("--frames", type=int, default=15, help="that are watched for each call")
    parser.add_argument("--rounds", type=int, default=3, help="new games; each figure is the median of these")
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="TEXT", help="the rows whose names have any of these"
    )
    parser.add_argument("--scale", type=float, default=1.0, help="of the 4 ms limit, as benchmarks.peers prints it")
    options = parser.parse_args(arguments)
    if not (limit := LIMIT * options.scale) > 0:
        parser.error(f"--scale must be above 0, not {options.scale}")
    if not (rows := [row for row in ROWS if any(text in row.name for text in options.only)]):
        parser.error(f"no row's name has any of {options.only}")
    engine = Engine()
    try:
        levels = [
            [play(engine, rows, rooms, options.walkers, options.frames) for _ in range(options.rounds)]
            for rooms in options.rooms
        ]
    finally:
        engine.destroy()
    small, large = (f"{rooms * rooms:,} rooms" for rooms in options.rooms)
    work = f"What the game does (bold is over {LIMIT:g} ms x {options.scale:g})"
    print(f"| {work} | Worst frame in {small}, ms | In {large}, ms | Note |\n|---|---:|---:|---|")
    for number, row in enumerate(rows):
        worst = [statistics.median(max(each[number]) for each in rounds) for rounds in levels]
        usual = [statistics.median(took for each in rounds for took in each[number]) for rounds in levels]
        note = f"in every frame; median {usual[0]:.2f} and {usual[1]:.2f}" if row.is_repeated else ""
        note = "answers at once" if row.answers_at_once else note
        cells = [f"**{ms:.1f}**" if ms > limit and not row.answers_at_once else f"{ms:.1f}" for ms in worst]
        print(f"| {row.name} | {' | '.join(cells)} | {note} |")


if __name__ == "__main__":
    main()
