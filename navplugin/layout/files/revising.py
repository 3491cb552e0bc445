"""Brings the text of a layout file up to date with a layout, and leaves the rest as it was typed.

The text is cut into tables, and tomlkit edits only those that change. Given the whole file, it would gather the tables
of each kind, and so lose the order of the parts.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit

from navplugin.errors import NavError
from navplugin.layout.adding import on_floor
from navplugin.layout.connecting import connection
from navplugin.layout.corridors import checked_corridor
from navplugin.layout.files.reading import Entry, LayoutFile
from navplugin.layout.files.toml_edits import apply_changes, inline_table
from navplugin.layout.files.writing import described, settings_of, table_of, version_for
from navplugin.layout.parts import Corridor, Link, Part, Room
from navplugin.layout.store import PartStore

Values = dict[str, Any]  # by key; None is for a key that must go


class Section(NamedTuple):
    """A table's text, and the comments and blank lines that go with it."""

    above: str
    body: str
    below: str


def revised_text(old: LayoutFile, store: PartStore) -> str:
    """Return the text of a file that loads as a layout, with as much of an old one's as still holds."""
    parts = store.parts
    kept = {
        name: entry
        for entry in old.entries
        if type(parts.get(name := entry.values["name"])) is type(old.store.parts[name])
    }
    changes = {name: _changes(entry, old.store.parts[name], store) for name, entry in kept.items()}
    last = list(_out_of_order(store, kept, changes))
    tables = [entry for entry in old.entries if entry.place.end]
    top, *sections, rest = _sections(old, tables)
    by_entry = dict(zip(tables, sections, strict=True))

    def revised(name: str) -> str:
        above, body, below = by_entry[kept[name]]
        if changes[name] and body == table_of(old.store.parts[name]):  # nothing in it was typed by hand
            body = table_of(parts[name])
        elif changes[name]:
            document: Any = tomlkit.parse(body)
            apply_changes(document[kept[name].kind][0], changes[name])
            body = document.as_string()
        return above + body + below

    settings: Any = tomlkit.parse(top.body)
    before = settings_of(old.store)
    apply_changes(settings, {key: value for key, value in settings_of(store).items() if value != before[key]})
    if (version := version_for(store)) > settings["version"]:
        settings["version"] = version
    staying = kept.keys() - {part.name for part in last}
    _revise_inline(settings, old, {name: changes[name] for name in staying})
    pieces = []
    for entry, section in by_entry.items():
        if (name := entry.values["name"]) in staying:
            pieces.append(revised(name))
        elif name not in kept and (section.above + section.below).strip():
            pieces.append(section.above + section.below)
    pieces.append(rest.above)
    for part in last:
        if part.name in kept and kept[part.name] in by_entry:
            pieces.append("\n" + revised(part.name).lstrip("\n"))
        elif (kind := described(part)[0]) in settings:
            settings[kind].append(inline_table(part))
        else:
            pieces.append("\n" + table_of(part))
    return "".join([settings.as_string(), top.below, *pieces])


def _sections(old: LayoutFile, tables: list[Entry]) -> list[Section]:
    """Cut a file into its top, its tables, and what follows. A blank line ends the comments below a table."""
    text = old.source.text.removesuffix("\n") + "\n"
    starts = [0, *(text.rfind("\n", 0, entry.place.offset) + 1 for entry in tables), len(text)]
    ends = [text.index("\n", place.end - 1) + 1 for place in (old.top, *(entry.place for entry in tables))]
    sections, above = [], ""
    for start, end, following in zip(starts, ends, starts[1:], strict=False):
        blank = re.search(r"(?m)^[ \t]*\n", gap := text[end:following])
        cut = blank.start() if blank else len(gap) * (following == len(text))
        sections.append(Section(above, text[start:end], gap[:cut]))
        above = gap[cut:]
    return [*sections, Section(above, "", "")]


def _revise_inline(settings: Any, old: LayoutFile, staying: dict[str, Values]) -> None:
    """Edit the parts that are inline tables at the top of a file, and take out those that do not stay."""
    for kind in {entry.kind for entry in old.entries if not entry.place.end}:
        for index, table in reversed(list(enumerate(settings[kind]))):
            if table["name"] in staying:
                apply_changes(table, staying[table["name"]])
            else:
                del settings[kind][index]


def _out_of_order(store: PartStore, kept: dict[str, Entry], changes: dict[str, Values]) -> Iterator[Part]:
    """Yield the parts that must go at the end of the file, since they are new or come after one that is later in it."""
    reached: float = 0
    for name, part in store.parts.items():
        entry = kept.get(name)
        if entry and entry.is_deferred and not _is_spelled_out(entry, changes[name]):
            continue
        if entry and entry.place.offset > reached:
            reached = entry.place.offset
        else:
            reached = float("inf")
            yield part


def _is_spelled_out(entry: Entry, changes: Values) -> bool:
    """Say whether some changes end a table's dependence on the floors, which had it added last."""
    if entry.kind == "link":
        return all(len(changes.get(key, entry.values[key])) == 3 for key in ("start", "end"))
    return "between" in changes


def _changes(entry: Entry, old: Part, store: PartStore) -> Values:
    """Return the keys of a table that must change for it to give a layout's part of the same name."""
    part, typed = store.parts[old.name], entry.values
    before, after = described(old)[1], described(part)[1]
    changes = {key: value for key, value in after.items() if value != before[key]}
    if isinstance(part, Corridor) and typed["between"]:
        changes.pop("points", None)
        if not _is_between(store, part, typed["between"]):
            changes |= {"points": after["points"], "between": None}
    elif isinstance(part, Link):
        for key in ("start", "end"):
            changes.pop(key, None)
            point = after[key]
            if len(typed[key]) == 2 and part.start != part.end and on_floor(store, key, point[:2]) == point:
                point = point[:2]
            if point != typed[key]:
                changes[key] = point
    elif changes.keys() & {"start", "end"}:  # one end of a door may take its z from the other
        changes |= {key: after[key] for key in ("start", "end", "near_z")}
    return changes


def _is_between(store: PartStore, corridor: Corridor, names: list[str]) -> bool:
    """Say whether `Layout.connect` would lay a corridor just where it is."""
    first, second = (store.parts.get(name) for name in names)
    if not (isinstance(first, Room) and isinstance(second, Room)):
        return False
    sizes = corridor.width, store.cell_size, store.headroom
    try:
        points = connection(store, first, second, corridor.width)
        return points is not None and checked_corridor(corridor.name, points, *sizes).points == corridor.points
    except NavError:
        return False
