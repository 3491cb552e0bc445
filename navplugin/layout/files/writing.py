"""Writes a layout in our own format."""

import base64
import math
import re
from pathlib import Path
from typing import Any

from navplugin.errors import NavError, shown
from navplugin.layout.files.baked_data import floor_data
from navplugin.layout.files.formats import FOREIGN, Format, format_of, is_model
from navplugin.layout.files.limits import MAX_BYTES, MAX_LINES, check_limit
from navplugin.layout.files.reading import LayoutFile, read_layout_file
from navplugin.layout.files.schema import BLOCKED_TILE, KINDS, OPEN_TILE, SINCE_2
from navplugin.layout.files.source import OPENING, SAVED_GAME, Source, cause_of
from navplugin.layout.files.storage import read_from_disk
from navplugin.layout.files.toml_lines import check_toml_size
from navplugin.layout.motion import Motion
from navplugin.layout.parts import (
    Area,
    BakedFloor,
    Corridor,
    Door,
    Lift,
    Link,
    Module,
    Obstacle,
    Part,
    Room,
    TileFloor,
    called,
    has_z,
    map_of,
)
from navplugin.layout.store import PartStore

HEADING = "# A navplugin layout. Z is up, and points are at foot level."
LINE_LENGTH = 100  # characters; a longer list gets a line for each item
ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
TILE_MARKS = (BLOCKED_TILE + OPEN_TILE * 255).encode()  # by a tile's byte


class Block(str):
    """Lines of ASCII with no quotes in them, which are written as they are."""


def check_destination(path: Path) -> LayoutFile | None:
    """Return the layout file that is at a path, if any. Refuse a path where saving would destroy something else."""
    with Source(path).at(None):
        if is_model(path) or path.suffix.lower() in FOREIGN:
            raise NavError(f"a layout is saved as TOML, which a {path.suffix} file is not; end the name in .toml")
        try:
            source = Source(path, read_from_disk(path))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise NavError(f"cannot be saved: {cause_of(error)}") from error
    try:
        if source.data.startswith(SAVED_GAME):
            raise NavError("it is a saved game")
        if len(source.data) < OPENING and not source.opening.strip():
            return None
        if format_of(source) is not Format.OWN:
            raise NavError("it is of another format")
        return read_layout_file(source)
    except NavError as error:
        cause = str(error).removeprefix(str(path)).lstrip(",: ")
        advice = "remove it, or choose another name"
        raise source.error(
            None, f"only a sound layout file is saved over, and this is none ({cause}); {advice}"
        ) from None


def text_of(store: PartStore) -> str:
    """Return a layout as TOML, unless that could not be loaded."""
    settings = (line_of(key, value) for key, value in settings_of(store).items() if value)
    top = "\n".join([HEADING, f"version = {version_for(store)}", *settings, ""])
    return checked_text("\n".join([top, *map(table_of, store.parts.values())]))


def version_for(store: PartStore) -> int:
    """Return the earliest version of the format that can hold a layout, which most releases can then read."""
    for part in store.parts.values():
        if isinstance(part, Lift):
            return 2
        if isinstance(part, Room | Corridor | Door | Link | Area | TileFloor):
            kind, values = described(part)
            is_new = (values[key] != KINDS[kind][key].default for key in SINCE_2.get(kind, ()))
            if any(is_new) or values.get("cost") == math.inf:
                return 2
    return 1


def checked_text(text: str) -> str:
    """Return a file's text, unless it is too large to be loaded."""
    check_limit("bytes", len(text.encode()), MAX_BYTES)
    check_limit("lines", text.count("\n"), MAX_LINES)
    check_toml_size(text)
    return text


def settings_of(store: PartStore) -> dict[str, Any]:
    """Return the keys at the top of a layout's file, but for the version."""
    return {"cell_size": store.cell_size, "headroom": store.headroom, "grid_origin": store.origin}


def table_of(part: Part) -> str:
    """Return a part's table, with a line feed at its end."""
    kind, values = described(part)
    return "\n".join([f"[[{kind}]]", *lines_of(kind, values), ""])


def lines_of(kind: str, values: dict[str, Any]) -> list[str]:
    """Return the lines of a table, without the keys that have their defaults."""
    return [line_of(key, value) for key, value in values.items() if value != KINDS[kind][key].default]


def described(part: Part) -> tuple[str, dict[str, Any]]:
    """Return a part's kind, and all its keys."""
    kind, values = _kind_and_shape(part)
    return kind, {"name": part.name, **values}


def _kind_and_shape(part: Part) -> tuple[str, dict[str, Any]]:
    """Return a part's kind, and its keys but for the name."""
    match part:
        case Room():
            return "room", {"outline": part.outline, "z": part.z, "height": part.height, "has_floor": part.has_floor}
        case Obstacle():
            return "obstacle", {"outline": part.outline, "z": part.z, "height": part.height}
        case Area():
            return "area", {"outline": part.outline, "z": part.z, "cost": part.cost}
        case Corridor():
            count = 3 if any(z for _, _, z in part.points) else 2
            points = [each[:count] for each in part.points]
            return "corridor", {"points": points, "width": part.width, "height": part.height}
        case Door():
            count, near_z = (3, None) if has_z(part) else (2, part.start[2] or None)
            place = {"start": part.start[:count], "end": part.end[:count], "near_z": near_z, "height": part.height}
            return "door", {**place, "keys": sorted(part.keys), "open_time": part.open_time, "open": part.is_open}
        case Link():
            use = {"duration": part.duration, "two_way": part.two_way, "enabled": part.is_enabled, "kind": part.kind}
            return "link", {
                "start": part.start,
                "end": part.end,
                "keys": sorted(part.keys),
                **use,
                "capacity": part.capacity,
                "max_radius": part.max_radius,
                "max_height": part.max_height,
            }
        case Lift():
            run = {"outline": part.outline, "stops": part.stops, "speed": part.speed, "wait": part.wait}
            state = {"stop": part.stop, "calls": list(part.calls), "enabled": part.is_enabled}
            return "lift", {**run, "keys": sorted(part.keys), **state}
        case Module():
            return "module", {"parts": part.parts}
        case TileFloor():
            rows = _block(map_of(part).walkable.translate(TILE_MARKS), part.columns)
            width, depth = map_of(part).tile
            size = {"tile_size": width, "tile_depth": None if depth == width else depth}
            return "tiles", {**_placed(map_of(part).pose), **size, "rows": rows}
        case BakedFloor():
            return "baked", {
                **_placed(map_of(part).pose),
                "data": _block(base64.b64encode(floor_data(part)), LINE_LENGTH),
            }
    raise NavError(f"the format has no place for {called(part)}")


def _placed(pose: Motion) -> dict[str, Any]:
    return {"at": (pose.x, pose.y, pose.z), "turn": pose.turn}


def _block(data: bytes, width: int) -> Block:
    return Block(b"\n".join(data[start : start + width] for start in range(0, len(data), width)).decode())


def line_of(key: str, value: Any) -> str:
    """Return a key and its value as TOML."""
    line = f"{key} = {spelled(value)}"
    if len(line) > LINE_LENGTH and isinstance(value, list | tuple):
        return "\n".join([f"{key} = [", *(f"    {spelled(each)}," for each in value), "]"])
    return line


def spelled(value: Any) -> str:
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
            return f"[{', '.join(map(spelled, value))}]"
    return repr(float(value) + 0.0).removesuffix(".0")  # adding zero turns -0.0 into 0.0


def _escaped(character: str) -> str:
    if character in ESCAPES or character.isprintable():
        return ESCAPES.get(character, character)
    return f"\\u{ord(character):04X}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08X}"
