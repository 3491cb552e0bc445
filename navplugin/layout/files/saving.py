"""Saves a layout, over its old file or as a new one."""

from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_BYTES, check_limit
from navplugin.layout.files.reading import LayoutFile, read_layout, read_layout_file
from navplugin.layout.files.revising import revised_text
from navplugin.layout.files.source import Source, cause_of
from navplugin.layout.files.storage import write_atomically
from navplugin.layout.files.writing import check_destination, checked_text, described, settings_of, text_of
from navplugin.layout.layout import Layout


def save_layout(layout: Layout, path: Path) -> None:
    """Write a layout to a file, unless that would destroy something else, or make a file that cannot be loaded."""
    layout._store.check_thread()
    old = check_destination(path)
    with Source(path).at(None):
        try:
            if old is None and layout._file:
                old = read_layout_file(Source(path, layout._file))
            write_atomically(path, _revised(old, layout) if old else text_of(layout).encode())
        except NavError as error:
            raise NavError(f"cannot be saved: {error}") from None
        except OSError as error:
            raise NavError(f"cannot be saved: {cause_of(error)}") from error


def _revised(old: LayoutFile, layout: Layout) -> bytes:
    """Return a file brought up to date, with the line ends and the encoding that it had."""
    source, text = old.source, checked_text(revised_text(old, layout))
    is_from_windows = "\r\n" in source.data.decode(source.encoding)
    data = (text.replace("\n", "\r\n") if is_from_windows else text).encode(source.encoding)
    check_limit("bytes", len(data), MAX_BYTES)
    if data != source.data and not _gives(Source(source.path, data), layout):
        raise NavError("what was typed in its file cannot be kept along with these changes")
    return data


def _gives(source: Source, layout: Layout) -> bool:
    """Say whether a file loads as a layout. An edit gone wrong must never replace a file that was typed by hand."""
    try:
        twin = read_layout(source)
    except NavError:
        return False
    first, second = ({name: described(each[name]) for name in each} for each in (twin, layout))
    return first == second and settings_of(twin) == settings_of(layout)
