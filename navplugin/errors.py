"""The package's exception, and the checks on input that raise it."""

import math
import threading
from collections.abc import Iterable
from typing import Any, TypeAlias

Xyz: TypeAlias = tuple[float, float, float]
PointLike: TypeAlias = Any  # 2 or 3 numbers; Panda's vectors fit no narrower type

MAX_MAGNITUDE = 1e12  # no coordinate, size or time is this large on purpose, and its square is still exact enough


class NavError(Exception):
    """Bad input or misuse. The call that raised it changed nothing."""


def number(what: str, value: Any) -> float:
    """Return a value as a finite float."""
    try:
        result = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise NavError(f"{what} must be a finite number, not {value!r}")
    if abs(result) > MAX_MAGNITUDE:
        raise NavError(f"{what} is {value!r}, which is beyond the limit of {MAX_MAGNITUDE:g}")
    return result


def positive(what: str, value: Any) -> float:
    """Return a value as a float above zero."""
    result = number(what, value)
    if result < 1 / MAX_MAGNITUDE:
        raise NavError(f"{what} must be greater than zero, not {value!r}")
    return result


def at_least(what: str, value: Any, least: float) -> float:
    """Return a value as a float no less than `least`."""
    result = number(what, value)
    if result < least:
        raise NavError(f"{what} must be {least:g} or more, not {value!r}")
    return result


def point(what: str, value: PointLike, z: float = 0.0) -> Xyz:
    """Return 2 or 3 numbers as 3; `z` stands in for a missing third."""
    try:
        count = 0 if isinstance(value, str | bytes | dict | set) else len(value)
    except TypeError:
        count = 0
    if count not in (2, 3):
        raise NavError(f"{what} must be 2 or 3 numbers, not {value!r}")
    values = [number(f"each coordinate of {what}", each) for each in value]
    return values[0], values[1], values[2] if count == 3 else z


def listed(what: str, values: Any) -> list[Any]:
    """Return the items of anything that can be iterated, except text."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise NavError(f"{what} must be a list, not {values!r}")
    return list(values)


def key_set(what: str, keys: Any) -> frozenset[str]:
    """Return key names as a set. A lone name means that one key."""
    names = [keys] if isinstance(keys, str) else listed(what, keys)
    if not all(isinstance(name, str) for name in names):
        raise NavError(f"{what} must be names (strings), not {keys!r}")
    return frozenset(names)


def check_thread(what: str, owner: int) -> None:
    """Refuse a call from any thread but the owner's."""
    if threading.get_ident() != owner:
        raise NavError(f"{what} can only be used on the thread that made it")
