"""Writes a layout in our own format."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from navplugin.errors import NavError, shown
from navplugin.layout.baked import BakedFloor
from navplugin.layout.files.baked_data import floor_data
from navplugin.layout.files.formats import FOREIGN, is_model
from navplugin.layout.files.limits import MAX_BYTES, MAX_LINES, check_limit
from navplugin.layout.files.schema import BLOCKED_TILE, KINDS, OPEN_TILE, VERSION
from navplugin.layout.files.source import Source, cause_of
from navplugin.layout.files.storage import write_atomically
from navplugin.layout.files.toml_lines import check_toml_size
from navplugin.layout.layout import Layout
from navplugin.layout.motion import Motion
from navplugin.layout.parts import Area, Corridor, Door, Link, Module, Obstacle, Part, Room, TileFloor

HEADING = "# A navplugin layout. Z is up, and points are at foot level."
LINE_LENGTH = 100  # characters; a longer list gets a line for each item
ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
TILE_MARKS = (BLOCKED_TILE + OPEN_TILE * 255).encode()  # by a tile's byte


class Block(str):
    """Lines of ASCII with no quotes in them, which are written as they are."""


def save_layout(layout: Layout, path: Path) -> None:
    """Write a layout to a file, unless that would make a file that cannot be loaded."""
    layout._store.check_thread()
    check_destination(path)
    with Source(path).at(None):
        try:
            write_atomically(path, text_of(layout).encode())
        except NavError as error:
            raise NavError(f"cannot be saved: {error}") from None
        except OSError as error:
            raise NavError(f"cannot be saved: {cause_of(error)}") from error


def check_destination(path: Path) -> None:
    """Refuse the name of a model or a map, which saving would destroy and loading would misread."""
    if is_model(path) or path.suffix.lower() in FOREIGN:
        cause = f"a layout is saved as TOML, which a {path.suffix} file is not; end the name in .toml"
        raise Source(path).error(None, cause)


def text_of(layout: Layout) -> str:
    """Return a layout as TOML, unless that could not be loaded."""
    lines = [HEADING, f"version = {VERSION}", _line("cell_size", layout.cell_size), _line("headroom", layout.headroom)]
    if layout._origin:
        lines.append(_line("grid_origin", layout._origin))
    for part in layout._store.parts.values():
        kind, values = _described(part)
        lines += ["", f"[[{kind}]]", _line("name", part.name), *_lines(kind, values)]
    text = "\n".join([*lines, ""])
    check_limit("bytes", len(text.encode()), MAX_BYTES)
    check_limit("lines", text.count("\n"), MAX_LINES)
    check_toml_size(text)
    return text


def _lines(kind: str, values: dict[str, Any]) -> Iterator[str]:
    return (_line(key, value) for key, value in values.items() if value != KINDS[kind][key].default)


def _described(part: Part) -> tuple[str, dict[str, Any]]:
    """Return a part's kind, and its keys but for the name."""
    match part:
        case Room():
            return "room", {"outline": part.outline, "z": part.z}
        case Obstacle():
            return "obstacle", {"outline": part.outline, "z": part.z, "height": part.height}
        case Area():
            return "area", {"outline": part.outline, "z": part.z, "cost": part.cost}
        case Corridor():
            count = 3 if any(z for _, _, z in part.points) else 2
            return "corridor", {"points": [each[:count] for each in part.points], "width": part.width}
        case Door():
            count, near_z = (3, None) if part._has_z else (2, part.start[2] or None)
            place = {"start": part.start[:count], "end": part.end[:count], "near_z": near_z}
            return "door", {**place, "keys": sorted(part.keys), "open_time": part.open_time, "open": part.is_open}
        case Link():
            use = {"duration": part.duration, "two_way": part.two_way, "enabled": part.is_enabled}
            return "link", {"start": part.start, "end": part.end, "keys": sorted(part.keys), **use}
        case Module():
            return "module", {"parts": part.parts}
        case TileFloor():
            rows = _block(part._walkable.translate(TILE_MARKS), part.columns)
            return "tiles", {**_placed(part._pose), "tile_size": part.tile_size, "rows": rows}
        case BakedFloor():
            return "baked", {**_placed(part._pose), "data": _block(base64.b64encode(floor_data(part)), LINE_LENGTH)}
    raise NavError(f"the format has no place for {part._called()}")


def _placed(pose: Motion) -> dict[str, Any]:
    return {"at": (pose.x, pose.y, pose.z), "turn": pose.turn}


def _block(data: bytes, width: int) -> Block:
    return Block(b"\n".join(data[start : start + width] for start in range(0, len(data), width)).decode())


def _line(key: str, value: Any) -> str:
    line = f"{key} = {_spelled(value)}"
    if len(line) > LINE_LENGTH and isinstance(value, list | tuple):
        return "\n".join([f"{key} = [", *(f"    {_spelled(each)}," for each in value), "]"])
    return line


def _spelled(value: Any) -> str:
    """Return a value as TOML. A number gets the fewest digits that read back as the same."""
    match value:
        case bool():
            return str(value).lower()
        case Block():
            return f"'''\n{value}\n'''"
        case str():
            if re.search("[\ud800-\udfff]", value):
                raise NavError(f"the name {shown(value)} is not valid Unicode")
            return f'"{"".join(map(_escaped, value))}"'
        case list() | tuple():
            return f"[{', '.join(map(_spelled, value))}]"
    return repr(float(value) + 0.0).removesuffix(".0")  # adding zero turns -0.0 into 0.0


def _escaped(character: str) -> str:
    if character in ESCAPES or character.isprintable():
        return ESCAPES.get(character, character)
    return f"\\u{ord(character):04X}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08X}"
