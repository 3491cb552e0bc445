"""Noticing that a file has been saved."""

from pathlib import Path

LOOK_TIME = 0.15  # seconds between looks


class FileWatch:
    """Looks at a file now and then. Editors save in several steps, so a change counts once it has held for a look."""

    def __init__(self, file: Path) -> None:
        self._file, self._wait = file, 0.0
        self._reported = self._seen = self._stamp()

    def was_saved(self, dt: float) -> bool:
        """Move on by dt seconds, and say whether the file has changed since this last said so."""
        self._wait -= dt
        if self._wait > 0:
            return False
        self._wait, before, self._seen = LOOK_TIME, self._seen, self._stamp()
        if self._seen != before or self._seen == self._reported:
            return False
        self._reported = self._seen
        return True

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self._file.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino
