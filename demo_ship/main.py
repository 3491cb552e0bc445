"""The command line."""

import argparse
import io
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from demo_ship import display
from demo_ship.filming import film
from demo_ship.generator import make_layout
from demo_ship.headless import play_headless
from demo_ship.ship import Ship, read_ship
from demo_ship.storage import ShipFile
from demo_ship.windowed import play_in_window
from navplugin import NavError

DEFAULT_SECONDS = 20.0
FALLBACK_SECONDS = 10.0  # played when a window was wanted and there is no display
PICTURE_TYPES = (".png", ".jpg", ".jpeg", ".bmp")
INTERRUPTED = 130  # the shell's exit status for Ctrl-C


def main(argv: Sequence[str] | None = None) -> int:
    """Run the demo, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows, a pipe's code page cannot spell every file
    options = _parse(argv)
    base = display.start_engine()
    try:
        ship = read_ship(options.ship) if options.ship else Ship(make_layout(options.seed))
        setting = base, ship, options.seed, ShipFile(options.ship)
        if options.film:
            return film(*setting, options.film)
        if options.headless:
            return play_headless(*setting, options.seconds or DEFAULT_SECONDS, options.screenshot)
        if display.open_window(base):
            return play_in_window(*setting)
        print(f"There is no display to open a window on, so here is a headless run of {FALLBACK_SECONDS:g} seconds.")
        return play_headless(*setting, FALLBACK_SECONDS, None)
    except NavError as error:
        print(f"ship-chase: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    finally:
        base.destroy()


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ship-chase", description="Lead a crew to the escape pod.")
    parser.add_argument(
        "--ship",
        type=Path,
        metavar="FILE",
        help="a layout file to play, which is reloaded whenever it is saved",
    )
    parser.add_argument("--headless", action="store_true", help="let a bot play, with no display, and print a report")
    parser.add_argument(
        "--seconds", type=_seconds, metavar="N", help=f"game time to play headless (default: {DEFAULT_SECONDS:g})"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="makes the ship, and places everyone (default: 0)"
    )
    parser.add_argument("--screenshot", type=_picture, metavar="FILE", help="save the last frame of a headless run")
    parser.add_argument("--film", type=_folder, metavar="FOLDER", help="save the frames of a short headless tour")
    options = parser.parse_args(argv)
    if options.film and (options.seconds or options.screenshot):
        parser.error("--film plays a tour of its own, so it takes neither --seconds nor --screenshot")
    for flag in ("seconds", "screenshot", "film"):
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


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text!r}")
    return Path(text)


def _picture(text: str) -> Path:
    """Check the file before the run, rather than lose the run."""
    file = Path(text)
    if file.suffix.lower() not in PICTURE_TYPES:
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(PICTURE_TYPES)}")
    if not file.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {str(file.parent)!r} to save {file.name!r} in")
    return file
