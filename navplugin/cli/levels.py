"""Opens the level that the command line names, whether it is a model or a layout."""

import argparse
import re
import sys
import warnings
from contextlib import closing
from typing import Any

from navplugin.cli.progress import ProgressBar
from navplugin.errors import NavError
from navplugin.layout.files.formats import is_model
from navplugin.layout.layout import Layout

MODEL_OPTIONS = (
    "agent_height",
    "min_height",
    "max_drop",
    "max_jump",
    "max_step",
    "max_slope",
    "up",
    "geometry",
    "seeds",
)
MAP_OPTIONS = ("tile_size", "blocking", "flip_y")
# How the library's messages name its options: as a call would give one, or by a name that is no ordinary word.
MENTION = re.compile(
    r'\b(up|geometry)="(\w+)"|`(blocking)`|(?<![`\'"/\\])\b(cell_size|agent_height|min_height|max_drop|max_jump|max_step|max_slope|tile_size|flip_y)\b(?![`\'"./\\])'
)


def open_level(options: argparse.Namespace) -> Layout:
    """Load a layout or a map, or bake a model."""
    own, other = (MODEL_OPTIONS, MAP_OPTIONS) if is_model(options.level) else (MAP_OPTIONS, MODEL_OPTIONS)
    for name in other:
        if getattr(options, name) is not None:
            kind = "maps" if other is MAP_OPTIONS else "models"
            raise NavError(f"{_flag(name.removesuffix('s'))} is for {kind}, and {options.level} is not one")
    given = {name: value for name in ("cell_size", *own) if (value := getattr(options, name)) is not None}
    try:
        return _bake(options, given) if own is MODEL_OPTIONS else Layout.load(options.level, **given)
    except NavError as error:
        is_about_a_key = options.level.suffix.lower() == ".toml" and not given
        raise NavError(str(error) if is_about_a_key else _with_flags(str(error))) from None


def _bake(options: argparse.Namespace, given: dict[str, Any]) -> Layout:
    from navplugin.panda.levels.baking import bake  # only now, since these load Panda3D
    from navplugin.panda.viewer.messages import panda_messages_held

    def show(message: object, *_: object) -> None:
        bar.close()
        print(f"navplugin: warning: {_with_flags(str(message))}", file=sys.stderr)

    with warnings.catch_warnings(), panda_messages_held():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        with closing(ProgressBar(f"baking {options.level.name}", sys.stderr)) as bar:
            return bake(options.level, progress=bar, **given)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _with_flags(message: str) -> str:
    """Return a message of the library's with the options in it spelled as flags."""
    return MENTION.sub(lambda found: _flag(" ".join(filter(None, found.groups()))), message)
