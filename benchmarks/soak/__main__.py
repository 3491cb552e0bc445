"""Runs the soak: python -m benchmarks.soak. Its exit status is 1 if anything went wrong."""

import argparse
import sys

from benchmarks.soak.engine import Engine
from benchmarks.soak.runs import SAMPLES, long_game, short_lives
from navplugin import Settings

LEAST_AGENTS = 20  # so that removals never leave the game with nobody


def main(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="of game time; 0 for no game (default: 60)")
    parser.add_argument("--agents", type=int, default=200, help="(default: 200)")
    parser.add_argument("--cycles", type=int, default=1000, help="of making and destroying a plugin (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument("--lockstep", action="store_true", help="so that a fault comes again at the same moment")
    options = parser.parse_args(arguments)
    if options.agents < LEAST_AGENTS or 0 < options.cycles < SAMPLES:
        parser.error(f"--agents must be {LEAST_AGENTS} or more, and --cycles 0, or {SAMPLES} or more")
    engine, faults = Engine(), []
    try:
        if options.cycles > 0:  # first, or the memory that the game has freed would hide a leak
            faults += short_lives(engine, options.cycles)
        if options.minutes > 0:
            settings = Settings(seed=options.seed, lockstep=options.lockstep)
            faults += long_game(engine, options.minutes, options.agents, settings)
    finally:
        engine.destroy()
    print("\n".join([f"{len(faults)} faults", *faults]))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
