"""Hands a file to the reader for its format."""

from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.formats import Format, format_of, is_model
from navplugin.layout.files.pandai import read_pandai
from navplugin.layout.files.reading import read_layout
from navplugin.layout.files.source import Source
from navplugin.layout.files.text_maps import read_moving_ai, read_text_map
from navplugin.layout.files.tile_floors import MapOptions
from navplugin.layout.files.tiled import read_tiled
from navplugin.layout.memory import memory_for
from navplugin.layout.store import PartStore

READERS = {
    Format.TEXT: read_text_map,
    Format.MOVING_AI: read_moving_ai,
    Format.PANDAI: read_pandai,
    Format.TILED: read_tiled,
}
OPTIONS = {Format.OWN: (), Format.PANDAI: ("cell_size",)}  # the formats that give their own scale and axes


def load_layout(path: Path, options: MapOptions) -> PartStore:
    """Return the layout in a file of any known format."""
    if is_model(path):
        raise Source(path).error(None, "this is a model, not a layout; make one of it with navplugin.bake")
    with Source(path).at(None), memory_for("it"):
        kind = format_of(source := Source.read(path))
        for name in options.given():
            if name not in OPTIONS.get(kind, [name]):
                raise NavError(f"{name} does not apply to {kind.value}, which settles that itself")
        if kind is not Format.OWN:
            return READERS[kind](source, options)
        store = read_layout(source)
        store.file = source.data
        return store
