"""Keeps a layout, or one part that is in none, as the text of a layout file."""

from collections.abc import Iterable
from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_BYTES, check_limit
from navplugin.layout.files.reading import read_layout
from navplugin.layout.files.source import Source
from navplugin.layout.files.writing import text_of
from navplugin.layout.layout import Layout, layout_of, store_of
from navplugin.layout.parts import Part, changed


def layout_from(text: object) -> Layout:
    """Return the layout that `text_of` was given."""
    if not isinstance(text, str):
        raise NavError("its layout is missing")
    check_limit("bytes of layout", len(text), MAX_BYTES)
    return layout_of(read_layout(Source(Path("its layout"), text.encode(errors="surrogatepass"))))


def layout_with(parts: Iterable[Part], like: Layout) -> Layout:
    """Return a layout of copies of some parts, on another's grid."""
    return layout_of(store_of(like).with_parts(parts))


def text_of_stray(part: Part, like: Layout) -> str:
    """Return a part that has been removed, or a copy of how one was, as text."""
    return text_of(store_of(like).with_parts([part]))


def stray_from(text: object, like: Layout) -> Part:
    """Return the part that `text_of_stray` was given."""
    layout = layout_from(text)
    if len(store_of(layout).parts) != 1 or (layout.cell_size, layout.headroom) != (like.cell_size, like.headroom):
        raise NavError("a former part is not one part of this layout")
    stray: Part = changed(layout[next(iter(layout))], {})
    return stray
