"""Gets a file's bytes from disk or from Panda3D's virtual file system, and puts bytes on disk atomically."""

import contextlib
import errno
import functools
import itertools
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from navplugin.errors import NavError, shown
from navplugin.layout.files.limits import MAX_BYTES, check_limit

BLOCK = 2**16  # bytes in one read of a virtual file, which may unpack to more than its stated size
RENAME_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)  # seconds: a virus scanner soon lets go of a file


def path_of(file: Any) -> Path:
    """Return a str, an os.PathLike or a Panda3D Filename as a path."""
    try:
        name = os.fsdecode(file)
        is_name = bool(os.fsencode(name)) and "\0" not in name
    except (TypeError, ValueError):
        is_name = False
    if not is_name:
        raise NavError(f"expected the name of a file, not {shown(file)}")
    if sys.platform == "win32":  # the text of a Filename has /c/ for C:/
        name = re.sub("^/([a-zA-Z])/", r"\1:/", name)
    return Path(name)


def read_bytes(path: Path) -> bytes:
    """Return what a file holds. Raises OSError if it cannot be read."""
    data = _read_virtual(path)
    if data is None:
        data = read_from_disk(path)
    check_limit("bytes", len(data), MAX_BYTES)
    return data


def read_from_disk(path: Path) -> bytes:
    """Return what a file holds, whatever is mounted over it. Raises OSError if it cannot be read."""
    _check_regular(status := path.stat())
    check_limit("bytes", status.st_size, MAX_BYTES)
    with path.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Return a folder's files that have an extension, on disk or mounted there. One that cannot be listed has none."""
    names = [each.get_filename().get_basename() for found in _virtual(folder) for each in found.scan_directory() or ()]
    with contextlib.suppress(OSError):
        names += (each.name for each in folder.iterdir())
    return [folder / name for name in sorted(set(names)) if name.lower().endswith(suffix) and name[0] != "."]


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file's contents, or leave it as it was and raise OSError. A symbolic link is followed, and kept."""
    target = Path(os.path.realpath(path))
    try:
        old = target.stat()
    except FileNotFoundError:
        old = None
    if old:
        _check_regular(old)
        if not os.access(target, os.W_OK):  # renaming over it would succeed, and that is not what read-only means
            raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".navplugin-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if old:
                _take_over(draft, old)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        _rename(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path) -> None:
    """Put one file in another's place. Windows refuses while a program has either open, so there this waits."""
    if sys.platform != "win32":
        draft.replace(target)
        return
    for pause in (0, *RENAME_PAUSES):
        time.sleep(pause)
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
    raise PermissionError(errno.EACCES, "a program has it open, or it may not be replaced")


def _check_regular(status: os.stat_result) -> None:
    """Refuse folders, and also pipes and devices, on which a read may never end."""
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a plain file")


def _take_over(draft: Path, old: os.stat_result) -> None:
    """Give a new file the owner and permissions of the one that it replaces, as far as the system allows."""
    if sys.platform != "win32":
        for owner in (old.st_uid, -1):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    with contextlib.suppress(PermissionError):  # some file systems have no permissions to set
        draft.chmod(stat.S_IMODE(old.st_mode))


def _virtual(path: Path) -> Iterator[Any]:
    """Yield what Panda3D's virtual file system has under a name, if the game has loaded Panda3D."""
    if (panda := sys.modules.get("panda3d.core")) is None:
        return
    system = panda.VirtualFileSystem.get_global_ptr()
    for spelling in dict.fromkeys((path.absolute(), path)):
        try:
            name = panda.Filename.binary_filename(panda.Filename.from_os_specific(str(spelling)))
        except (TypeError, UnicodeError):  # it only takes names that are valid Unicode
            return
        # Panda3D has a current folder of its own, which os.chdir does not move. Only what is mounted there counts.
        if (file := system.get_file(name)) and (spelling.is_absolute() or not _is_on_disk(file)):
            yield file


def _is_on_disk(file: Any) -> bool:
    return os.path.lexists(file.get_filename().to_os_specific())


def _read_virtual(path: Path) -> bytes | None:
    """Return a file of Panda3D's virtual file system, if it is there."""
    for file in _virtual(path):
        if file.is_regular_file():
            check_limit("bytes", file.get_file_size(), MAX_BYTES)
            if stream := file.open_read_file(False):
                try:
                    reader = sys.modules["panda3d.core"].StreamReader(stream, False)
                    read = functools.partial(reader.extract_bytes, BLOCK)
                    return b"".join(itertools.islice(iter(read, b""), MAX_BYTES // BLOCK + 1))
                finally:
                    file.close_read_file(stream)
    return None
