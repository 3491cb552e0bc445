"""The command line."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from demo_ship import display
from demo_ship.headless import play_headless
from demo_ship.ship import SHIP_FILE
from demo_ship.windowed import play_in_window
from navplugin import NavError

DEFAULT_SECONDS = 20.0
FALLBACK_SECONDS = 10.0  # played when a window was wanted and there is no display
PICTURE_TYPES = (".png", ".jpg", ".jpeg", ".bmp")
INTERRUPTED = 130  # the shell's exit status for Ctrl-C


def main(argv: Sequence[str] | None = None) -> int:
    """Run the demo, and return the exit status."""
    options = _parse(argv)
    base = display.start_engine()
    try:
        if options.headless:
            return play_headless(
                base, options.seconds or DEFAULT_SECONDS, options.seed, options.ship, options.screenshot
            )
        if display.open_window(base):
            return play_in_window(base, options.seed, options.ship)
        print(f"There is no display to open a window on, so here is a headless run of {FALLBACK_SECONDS:g} seconds.")
        return play_headless(base, FALLBACK_SECONDS, options.seed, options.ship, None)
    except NavError as error:
        print(f"ship-chase: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    finally:
        base.destroy()


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ship-chase", description="Monsters hunt you through a ship.")
    parser.add_argument(
        "--ship",
        type=Path,
        default=SHIP_FILE,
        metavar="FILE",
        help="a layout file to play, which is reloaded whenever it is saved",
    )
    parser.add_argument("--headless", action="store_true", help="let a bot play, with no display, and print a report")
    parser.add_argument(
        "--seconds", type=_seconds, metavar="N", help=f"game time to play headless (default: {DEFAULT_SECONDS:g})"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="varies the monsters and the bot (default: 0)")
    parser.add_argument("--screenshot", type=_picture, metavar="FILE", help="save the last frame of a headless run")
    options = parser.parse_args(argv)
    for flag in ("seconds", "screenshot"):
        if getattr(options, flag) is not None and not options.headless:
            parser.error(f"--{flag} needs --headless")
    return options


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number of seconds above 0, not {text!r}")
    return seconds


def _picture(text: str) -> Path:
    """Check the file before the run, rather than lose the run."""
    file = Path(text)
    if file.suffix.lower() not in PICTURE_TYPES:
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(PICTURE_TYPES)}")
    if not file.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {str(file.parent)!r} to save {file.name!r} in")
    return file
