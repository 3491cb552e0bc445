"""Reads the tables of the lasting state, and names whatever is missing or of the wrong kind."""

import math
from typing import Any

from navplugin.errors import NavError, shown


def finite_or_none(value: float) -> float | None:
    """Return a limit as it is stored: JSON has no infinity."""
    return value if math.isfinite(value) else None


class Table:
    """A JSON object."""

    def __init__(self, what: str, values: Any) -> None:
        if not isinstance(values, dict):
            raise NavError(f"{what} must be a table, not {shown(values)}")
        self._what, self._values = what, values

    def __contains__(self, key: str) -> bool:
        """Say whether it has a key, as one that an earlier release wrote may not."""
        return key in self._values

    def take(self, key: str, kind: Any = object) -> Any:
        """Return a value of a type."""
        if key not in self._values:
            raise NavError(f"{key} is missing from {self._what}")
        if not isinstance(value := self._values[key], kind):
            raise NavError(f"{key} of {self._what} cannot be {shown(value)}")
        return value

    def get(self, key: str, kind: Any = object) -> Any:
        """Return a value of a type, or None if an earlier release did not write it."""
        return self.take(key, kind) if key in self._values else None

    def count(self, key: str, most: int) -> int:
        """Return a whole number from 0 to `most`."""
        if not 0 <= (value := self.take(key, int)) <= most:
            raise NavError(f"{key} of {self._what} cannot be {shown(value)}")
        return int(value)

    def limit(self, key: str) -> Any:
        """Return what `finite_or_none` was given."""
        return math.inf if self.take(key) is None else self.take(key)

    def table(self, key: str) -> "Table":
        """Return a table within this one."""
        return Table(key, self.take(key))

    def tables(self, key: str) -> list["Table"]:
        """Return a list of tables."""
        return [Table(f"one of the {key}", each) for each in self.take(key, list)]
