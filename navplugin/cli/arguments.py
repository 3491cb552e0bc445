"""The command line's flags."""

import argparse
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

POINT_FLAGS = ("--from", "--to", "--seed")
PICTURE_SIDES = range(64, 4097)  # pixels; the software renderer draws nothing larger
FAILED = 2  # the exit status for an error


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        """Exit with a message."""
        self.exit(FAILED, f"{self.prog}: {message} (see --help)\n")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Return the options, or exit."""
    parser = Parser(prog="navplugin", description="Bake, check and look at levels.", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        each = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False)
        each.add_argument("level", type=Path, help="a model, a layout file, or a text, Moving AI, Tiled or PandAI map")
        _add_level_flags(each)
        return each

    bake = command("bake", "make a layout file of a model or a map")
    bake.add_argument("-o", "--output", type=Path, metavar="FILE", help="by default the level's name, with .toml")

    check = command("check", "find sealed rooms, doors and links that lead nowhere, and narrow gaps")
    check.add_argument("--radius", type=_size, metavar="R", help="also find gaps that are too narrow for this agent")

    view = command("view", "look at a level and its paths, in a window or as a picture")
    view.add_argument(
        "--radius", type=_size, metavar="R", help="the agent's (default: 0.4, or 2 cells if that is less)"
    )
    view.add_argument("--from", type=_point, dest="start", metavar="X,Y[,Z]", help="the start of a path to show")
    view.add_argument("--to", type=_point, dest="goal", metavar="X,Y[,Z]", help="its goal")
    view.add_argument("--deck", type=int, metavar="N", help="leave out all above this deck; 1 is the lowest")
    view.add_argument("--top", action="store_true", help="look straight down")
    view.add_argument("-o", "--output", type=Path, metavar="FILE", help="write a PNG, and open no window")
    view.add_argument("--size", type=_pixels, default=(1280, 800), metavar="WxH", help="in pixels (default: 1280x800)")

    options = parser.parse_args(_joined(argv))
    if options.command == "view" and (options.start is None) != (options.goal is None):
        view.error("--from and --to go together")
    if options.command == "view" and options.output and options.output.suffix.lower() != ".png":
        view.error(f"the picture's name must end in .png, and {options.output.name!r} does not")
    return options


def _add_level_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cell-size", type=_size, metavar="S", help="the grid's spacing, for a model or a map")
    model = parser.add_argument_group("for a model")
    model.add_argument("--agent-height", type=_size, metavar="H", help="the headroom that floor needs (default: 2)")
    model.add_argument("--max-step", type=float, metavar="H", help="the highest step (default: a quarter of that)")
    model.add_argument("--max-slope", type=float, metavar="DEGREES", help="the steepest floor (default: 45)")
    model.add_argument("--min-height", type=_size, metavar="H", help="keep floor this low too, for short agents")
    model.add_argument("--max-drop", type=float, metavar="H", help="add links down ledges up to this high")
    model.add_argument("--max-jump", type=float, metavar="W", help="add links across gaps up to this wide")
    model.add_argument("--up", choices=("z", "y"), help="the up axis once loaded (default: z; OBJ is mostly y)")
    model.add_argument("--geometry", choices=("visible", "collision", "both"), help="what to bake (default: both)")
    keeps = "keep only floor that can be reached from here; may be repeated"
    model.add_argument("--seed", type=_point, action="append", dest="seeds", metavar="X,Y[,Z]", help=keeps)
    tiles = parser.add_argument_group("for a map")
    tiles.add_argument("--tile-size", type=_size, metavar="S", help="a tile's width (default: 1)")
    blocks = "a Tiled layer, or a text map's characters, that block; may be repeated"
    tiles.add_argument("--blocking", action="append", metavar="NAME", help=blocks)
    tiles.add_argument("--flip-y", action="store_true", default=None, help="put the last row at y = 0, not the first")


def _joined(argv: Sequence[str]) -> list[str]:
    """Tie each point to its flag, or argparse would take one that begins with a minus for another flag."""
    words: list[str] = []
    for word in argv:
        if words and words[-1] in POINT_FLAGS and re.match(r"-[\d.]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _size(text: str) -> float:
    if not 0 < _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
    return float(text)


def _point(text: str) -> tuple[float, ...]:
    point = tuple(map(_number, text.strip("()[] ").split(",")))
    if len(point) not in (2, 3) or not all(map(math.isfinite, point)):
        raise argparse.ArgumentTypeError(f"must be 2 or 3 numbers with commas between, such as 4,-2.5, not {text!r}")
    return point


def _pixels(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,5})[xX]([0-9]{1,5})", text)
    if not found or not all(int(side) in PICTURE_SIDES for side in found.groups()):
        sides = f"each from {PICTURE_SIDES[0]} to {PICTURE_SIDES[-1]}"
        raise argparse.ArgumentTypeError(f"must be a width and a height, {sides}, such as 1280x800, not {text!r}")
    return int(found[1]), int(found[2])
