"""Saves a layout, over its old file or as a new one."""

from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_BYTES, check_limit
from navplugin.layout.files.reading import LayoutFile, read_layout, read_layout_file
from navplugin.layout.files.revising import revised_text
from navplugin.layout.files.source import Source, cause_of
from navplugin.layout.files.storage import write_atomically
from navplugin.layout.files.writing import check_destination, checked_text, described, settings_of, text_of
from navplugin.layout.store import PartStore


def save_layout(store: PartStore, path: Path) -> None:
    """Write a layout to a file, unless that would destroy something else, or make a file that cannot be loaded."""
    store.check_thread()
    old = check_destination(path)
    with Source(path).at(None):
        try:
            if old is None and store.file:
                old = read_layout_file(Source(path, store.file))
            write_atomically(path, _revised(old, store) if old else text_of(store).encode())
        except NavError as error:
            raise NavError(f"cannot be saved: {error}") from None
        except OSError as error:
            raise NavError(f"cannot be saved: {cause_of(error)}") from error


def _revised(old: LayoutFile, store: PartStore) -> bytes:
    """Return a file brought up to date, with the line ends and the encoding that it had."""
    source, text = old.source, checked_text(revised_text(old, store))
    is_from_windows = "\r\n" in source.data.decode(source.encoding)
    data = (text.replace("\n", "\r\n") if is_from_windows else text).encode(source.encoding)
    check_limit("bytes", len(data), MAX_BYTES)
    if data != source.data and not _gives(Source(source.path, data), store):
        raise NavError("what was typed in its file cannot be kept along with these changes")
    return data


def _gives(source: Source, store: PartStore) -> bool:
    """Say whether a file loads as a layout. An edit gone wrong must never replace a file that was typed by hand."""
    try:
        twin = read_layout(source)
    except NavError:
        return False
    first, second = ({name: described(part) for name, part in each.parts.items()} for each in (twin, store))
    return first == second and settings_of(twin) == settings_of(store)
