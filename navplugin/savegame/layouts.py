"""Keeps a layout, or one part that is in none, as the tables of a layout file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from navplugin.errors import NavError, shown
from navplugin.layout.files.limits import MAX_BYTES, MAX_PARTS, check_limit
from navplugin.layout.files.reading import read_document, read_layout
from navplugin.layout.files.schema import KINDS, SETTINGS, VERSION
from navplugin.layout.files.source import Source
from navplugin.layout.files.toml_lines import Document, Place
from navplugin.layout.files.writing import described, settings_of
from navplugin.layout.layout import Layout, layout_of, store_of
from navplugin.layout.parts import Part, changed
from navplugin.layout.store import PartStore
from navplugin.savegame.tables import Table

NAME = Path("its layout")  # in errors
OWN_KIND = "own_kind"  # stands for the `kind` of a link, since "kind" says what sort of part a table is


def tables_of(store: PartStore) -> dict[str, Any]:
    """Return what a layout's file would say, with its parts in one list."""
    parts = [
        {"kind": kind}
        | {OWN_KIND if key == "kind" else key: each for key, each in values.items() if each != KINDS[kind][key].default}
        for kind, values in map(described, store.parts.values())
    ]
    check_limit("parts", len(parts), MAX_PARTS)
    return {"version": VERSION, **settings_of(store), "parts": parts}


def layout_from(given: object) -> Layout:
    """Return the layout that `tables_of` was given; or one from its file's text, as version 1 has it."""
    if isinstance(given, str):
        check_limit("bytes of layout", len(given), MAX_BYTES)
        return layout_of(read_layout(Source(NAME, given.encode(errors="surrogatepass"))))
    parts = Table("its layout", given).take("parts", list)
    check_limit("parts", len(parts), MAX_PARTS)
    assert isinstance(given, dict)
    document = Document({key: given[key] for key in SETTINGS if key in given}, Place(), {})
    for number, part in enumerate(parts, 1):  # a part's number stands for its line
        if (kind := Table("a part", part).take("kind", str)) not in KINDS:
            raise NavError(f"there is no such part as {shown(kind)}")
        values = {"kind" if key == OWN_KIND else key: each for key, each in part.items() if key != "kind"}
        document.values.setdefault(kind, []).append(values)
        document.tables.setdefault(kind, []).append(Place(number, number))
    store, names = read_document(Source(NAME), document).store, [part["name"] for part in parts]
    # A module is read after its parts, but is older than those that a later bake has given it.
    return layout_of(store if list(store.parts) == names else store.with_parts(store.parts[name] for name in names))


def layout_with(parts: Iterable[Part], like: Layout) -> Layout:
    """Return a layout of copies of some parts, on another's grid."""
    return layout_of(store_of(like).with_parts(parts))


def tables_of_stray(part: Part, like: Layout) -> dict[str, Any]:
    """Return a part that has been removed, or a copy of how one was."""
    return tables_of(store_of(like).with_parts([part]))


def stray_from(given: object, like: Layout) -> Part:
    """Return the part that `tables_of_stray` was given."""
    layout = layout_from(given)
    if len(store_of(layout).parts) != 1 or (layout.cell_size, layout.headroom) != (like.cell_size, like.headroom):
        raise NavError("a former part is not one part of this layout")
    stray: Part = changed(layout[next(iter(layout))], {})
    return stray
