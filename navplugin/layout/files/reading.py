"""Reads our own format."""

import base64
import graphlib
import itertools
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

from navplugin.errors import NavError, hint, point, shown, whole_number
from navplugin.layout.adding import (
    add_area,
    add_corridor,
    add_door,
    add_lift,
    add_link,
    add_module,
    add_obstacle,
    add_room,
    add_tiles,
    claim,
    connect,
)
from navplugin.layout.files.baked_data import floor_from_data
from navplugin.layout.files.schema import BLOCKED_TILE, KINDS, OPEN_TILE, REQUIRED, SETTINGS, VERSION, Key
from navplugin.layout.files.source import Source
from navplugin.layout.files.text_maps import Legend, walkable_rows
from navplugin.layout.files.toml_lines import Document, Place, parse_toml
from navplugin.layout.motion import Motion
from navplugin.layout.parts import called, has_z, moved_by
from navplugin.layout.store import PartStore
from navplugin.layout.tiles import TileMap

SHAPES = (
    "stops",
    "outline",
    "points",
    "between",
    "start",
    "parts",
    "rows",
    "data",
)  # what a part is refused for, if it is


@dataclass(eq=False)
class Entry:
    """One part's table, with checked values."""

    source: Source
    kind: str
    place: Place
    values: dict[str, Any]
    is_deferred: bool = False  # whether it is added last, wherever it stands

    def line_of(self, key: str) -> int:
        """Return the line of a key."""
        return self.place.keys.get(key, self.place.line)

    def at(self, key: str) -> AbstractContextManager[None]:
        """Blame a key for any error within."""
        return self.source.at(self.line_of(key))


class LayoutFile(NamedTuple):
    """A file that has been read: its layout, the place of its settings, and its parts' tables in their order."""

    source: Source
    store: PartStore
    top: Place
    entries: list[Entry]


def read_layout(source: Source) -> PartStore:
    """Return the layout in a file."""
    return read_layout_file(source).store


def read_layout_file(source: Source) -> LayoutFile:
    """Return the layout in a file, and where the file has each part."""
    return read_document(source, parse_toml(source))


def read_document(source: Source, document: Document) -> LayoutFile:
    """Do the same for a file that has been parsed."""
    _check_version(source, document)
    given = {key: value for key, value in document.values.items() if key not in KINDS}
    settings = _checked(source, document.top, given, SETTINGS, None)
    store = PartStore(settings["cell_size"], settings["headroom"], settings["grid_origin"])
    entries = [_entry(source, *table) for table in sorted(_tables(source, document), key=lambda each: each[1].offset)]
    for entry in _in_workable_order(entries):
        with entry.at(next((key for key in SHAPES if entry.values.get(key) is not None), "name")):
            _add(store, entry)
    return LayoutFile(source, store, document.top, entries)


def _check_version(source: Source, document: Document) -> None:
    """Look at the version before anything else, since a later one may have keys that this one lacks."""
    version, line = document.values.get("version"), document.top.keys.get("version", 1)
    if version is None:
        raise source.error(line, f"a layout file begins with `version = {VERSION}`, and this one has no version")
    if type(version) is not int or version < 1:
        raise source.error(line, f"version must be a whole number, such as {VERSION}, not {shown(version)}")
    if version > VERSION:
        known = f"this navplugin reads up to version {VERSION}"
        raise source.error(line, f"the file is of version {shown(version)}, and {known}; upgrade navplugin")


def _tables(source: Source, document: Document) -> Iterator[tuple[str, Place, dict[str, Any]]]:
    for kind in KINDS:
        tables, line = document.values.get(kind, []), document.top.keys.get(kind, 1)
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise source.error(line, f"each {kind} must begin with a line that says [[{kind}]], in double brackets")
        places = itertools.chain(document.tables.get(kind, []), itertools.repeat(Place(line, len(source.data))))
        yield from zip(itertools.repeat(kind), places, tables)


def _entry(source: Source, kind: str, place: Place, table: dict[str, Any]) -> Entry:
    name = table.get("name")
    what = f"{kind} {shown(name)}" if isinstance(name, str) else f"this {kind}"
    return Entry(source, kind, place, _checked(source, place, table, KINDS[kind], what))


def _checked(
    source: Source, place: Place, table: dict[str, Any], keys: Mapping[str, Key], part: str | None
) -> dict[str, Any]:
    """Return the values of a part's table, or of the top level, with the defaults filled in."""
    values = {key: each.default for key, each in keys.items()}
    for key, value in table.items():
        with source.at(place.keys.get(key, place.line)):
            if key not in keys:
                raise NavError(_unknown(key, [*keys] if part else [*keys, *KINDS], part))
            values[key] = keys[key].check(f"`{key}` of {part}" if part else f"`{key}`", value)
    for key, value in values.items():
        if value is REQUIRED:
            raise source.error(place.line, f"{part} has no `{key}`")
    return values


def _unknown(key: str, known: list[str], part: str | None) -> str:
    advice = hint(key.lower(), known) or f"; it may have {', '.join(known)}"
    if key in SETTINGS:
        advice = "; that belongs at the top of the file, before the first part"
    return f"{part or 'a layout'} cannot have {shown(key)}{advice}"


def _in_workable_order(entries: list[Entry]) -> Iterator[Entry]:
    """Yield parts in the file's order, but those that depend on later ones last. A saved file has none such."""
    named: dict[str, Entry] = {}
    for entry in entries:
        if (first := named.setdefault(name := entry.values["name"], entry)) is not entry:
            cause = f"the {first.kind} on line {first.line_of('name')} is named {shown(name)} too"
            raise entry.source.error(entry.line_of("name"), f"{cause}; each part needs a name of its own")
    waiting, done = [], set[str]()
    for entry in entries:
        if _needs_every_floor(entry) or not done.issuperset(entry.values.get("parts", ())):
            entry.is_deferred = True
            waiting.append(entry)
        else:
            done.add(entry.values["name"])
            yield entry
    yield from (entry for kind in ("corridor", "link") for entry in waiting if entry.kind == kind)
    modules = {entry.values["name"]: entry.values["parts"] for entry in waiting if entry.kind == "module"}
    try:
        yield from (named[name] for name in graphlib.TopologicalSorter(modules).static_order() if name in modules)
    except graphlib.CycleError as error:
        entry = named[name := error.args[1][0]]
        raise entry.source.error(entry.line_of("parts"), f"module {shown(name)} holds itself") from None


def _needs_every_floor(entry: Entry) -> bool:
    """Say whether a part is a corridor that must keep clear of all rooms, or a link that must find its floor."""
    values = entry.values
    return bool(values.get("between")) or (entry.kind == "link" and len(values["start"] + values["end"]) < 6)


def _add(store: PartStore, entry: Entry) -> None:
    values = entry.values
    with entry.at("name"):
        what = claim(store, entry.kind, name := values["name"])
    match entry.kind:
        case "room":
            add_room(store, **values)
        case "obstacle":
            add_obstacle(store, **values)
        case "area":
            add_area(store, **values)
        case "module":
            add_module(store, **values)
        case "corridor":
            _add_corridor(store, what, **values)
        case "door":
            _add_door(store, what, values)
        case "link":
            _add_link(store, values)
        case "lift":
            _add_lift(store, **values)
        case "tiles":
            rows = [(entry.line_of("rows") + n, row.strip()) for n, row in enumerate(values["rows"].split("\n"), 1)]
            tiles = walkable_rows(entry.source, [row for row in rows if row[1]], Legend(BLOCKED_TILE, OPEN_TILE))
            tile = values["tile_size"], values["tile_depth"] or values["tile_size"]
            add_tiles(store, name, TileMap.of(tiles != 0, tile, _pose(values)))
        case "baked":
            store.add(floor_from_data(name, _decoded(what, values["data"]), _pose(values)))


def _add_corridor(store: PartStore, what: str, name: str, points: Any, between: Any, width: float, height: Any) -> None:
    if (points is None) == (between is None):
        raise NavError(f"{what} needs either `points` or `between`, the names of two rooms")
    if between:
        connect(store, name, between[0], between[1], width, height)
    else:
        add_corridor(store, name, points, width, height)


def _add_door(store: PartStore, what: str, values: dict[str, Any]) -> None:
    door = add_door(store, *(values[key] for key in ("name", "start", "end", "keys", "open_time", "height")))
    if (z := values["near_z"]) is not None:
        if has_z(door):
            raise NavError(f"{what} has a z in `start` or `end`, so it cannot have `near_z` as well")
        store.reshape(door, moved_by(door, Motion(z=z)))
    if not values["open"]:
        door.close()


def _add_link(store: PartStore, values: dict[str, Any]) -> None:
    name, start, end = values["name"], values["start"], values["end"]
    is_shrunk = len(start) == 3 and start == end  # add_link refuses that, but moving a floor can bring it about
    apart = (*end[:2], end[2] + store.headroom) if is_shrunk else end
    use = (values[key] for key in ("duration", "two_way", "keys", "kind", "capacity", "max_radius", "max_height"))
    link = add_link(store, name, start, apart, *use)
    if is_shrunk:
        store.reshape(link, {"end": end})
    if not values["enabled"]:
        link.disable()


def _add_lift(store: PartStore, calls: list[int], enabled: bool, **values: Any) -> None:
    lift = add_lift(store, **values)
    stops = [whole_number(f"each call of {called(lift)}", each, 0, len(lift.stops) - 1) for each in calls]
    store.reshape(lift, {"calls": tuple(dict.fromkeys(stops)), "is_enabled": enabled})


def _decoded(what: str, text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise NavError(f"the data of {what} is not valid base64; bake the model again") from None


def _pose(values: dict[str, Any]) -> Motion:
    return Motion(*point("at", values["at"]), values["turn"])
