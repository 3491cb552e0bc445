"""Where a ship is saved, and noticing when someone else has saved it."""

import itertools
from pathlib import Path

from demo_ship.ship import Ship

LOOK_TIME = 0.15  # seconds between looks


class ShipFile:
    """The file of the ship in play, if it has one yet."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._wait = path, 0.0
        self._reported = self._seen = self._stamp()

    def save(self, ship: Ship, seed: int) -> Path:
        """Save a ship. One that has no file gets a new one in the working folder, and never replaces another's."""
        names = itertools.chain([f"ship-{seed}.toml"], (f"ship-{seed}-{copy}.toml" for copy in itertools.count(2)))
        path = self.path or next(Path(name).absolute() for name in names if not Path(name).exists())
        ship.layout.save(path)
        self.path = path
        self._reported = self._seen = self._stamp()
        return path

    def has_changed(self, dt: float) -> bool:
        """Move on by dt seconds, and say whether the file has changed since this last said so.

        Editors save in several steps, so a change counts once it has held for a look.
        """
        self._wait -= dt
        if self._wait > 0:
            return False
        self._wait, before, self._seen = LOOK_TIME, self._seen, self._stamp()
        if self._seen != before or self._seen == self._reported:
            return False
        self._reported = self._seen
        return True

    def _stamp(self) -> tuple[int, ...]:
        if self.path is None:
            return ()
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino
