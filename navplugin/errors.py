"""The package's exception, and the checks on input that raise it."""

import itertools
import math
import reprlib
import threading
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from navplugin._kernels import plain_point

Xyz: TypeAlias = tuple[float, float, float]
PointLike: TypeAlias = Any  # 2 or 3 numbers; Panda's vectors fit no narrower type

MAX_MAGNITUDE = 1e12  # no coordinate, size or time is this large on purpose, and its square is still exact enough
MAX_KEYS = 10_000  # of one agent or door
MAX_HINTED = 200  # characters of a name; comparing two takes time that grows with the square


class NavError(Exception):
    """Bad input or misuse. The call that raised it changed nothing."""


def shown(value: object) -> str:
    """Return a value as a message shows it, shortened if it is long."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print a huge whole number
        return f"a huge {type(value).__name__}"


def hint(name: object, names: Iterable[str]) -> str:
    """Return a suggestion for a name that is not among some, if one is like it."""
    import difflib  # only for those who make a mistake

    likely = difflib.get_close_matches(name, names, 1) if isinstance(name, str) and len(name) <= MAX_HINTED else []
    return f" (did you mean {likely[0]!r}?)" if likely else ""


def truth(what: str, value: Any) -> bool:
    """Return a value that is True or False, also as numpy has them."""
    if not isinstance(value, bool | np.bool_):
        raise NavError(f"{what} must be True or False, not {shown(value)}")
    return bool(value)


def number(what: str, value: Any) -> float:
    """Return a value as a finite float."""
    if type(value) in (float, int) and -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:  # as in every frame
        return float(value)
    try:
        result = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise NavError(f"{what} must be a finite number, not {shown(value)}")
    if abs(result) > MAX_MAGNITUDE:
        raise NavError(f"{what} is {shown(value)}, which is beyond the limit of {MAX_MAGNITUDE:g}")
    return result


def whole_number(what: str, value: Any, least: int, most: int) -> int:
    """Return a value as an int within some bounds."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise NavError(f"{what} must be a whole number from {least:,} to {most:,}, not {shown(value)}")
    return int(value)


def positive(what: str, value: Any) -> float:
    """Return a value as a float above zero."""
    result = number(what, value)
    if result < 1 / MAX_MAGNITUDE:
        raise NavError(f"{what} must be greater than zero, not {shown(value)}")
    return result


def at_least(what: str, value: Any, least: float) -> float:
    """Return a value as a float no less than `least`."""
    result = number(what, value)
    if result < least:
        raise NavError(f"{what} must be {least:g} or more, not {shown(value)}")
    return result


def time_limit(what: str, value: Any) -> float:
    """Return a value as seconds: zero or more, or infinity."""
    return math.inf if isinstance(value, Real) and value == math.inf else at_least(what, value, 0)


def checked_cost(what: str, value: Any) -> float:
    """Return a value as a cost: 1 or more, or infinity."""
    return math.inf if isinstance(value, Real) and value == math.inf else at_least(what, value, 1)


def positive_or_none(what: str, value: Any) -> float | None:
    """Return a value as a float above zero, unless it is None."""
    return None if value is None else positive(what, value)


def point(what: str, value: PointLike, z: float = 0.0) -> Xyz:
    """Return 2 or 3 numbers as 3; `z` stands in for a missing third."""
    if plain := plain_point(value, z, MAX_MAGNITUDE):
        return plain
    try:
        count = 0 if isinstance(value, str | bytes | Mapping | Set) else len(value)
        values = list(itertools.islice(value, count)) if count in (2, 3) else []
    except (TypeError, OverflowError):
        values = []
    if len(values) < 2:
        raise NavError(f"{what} must be 2 or 3 numbers, not {shown(value)}")
    x, y, *rest = (number(f"each coordinate of {what}", each) for each in values)
    return x, y, rest[0] if rest else z


def listed(what: str, values: Any, most: int) -> list[Any]:
    """Return the items of anything that can be iterated, except text."""
    try:
        items = None if isinstance(values, str | bytes) else iter(values)
    except TypeError:
        items = None
    if items is None:
        raise NavError(f"{what} must be a list, not {shown(values)}")
    found = list(itertools.islice(items, most + 1))
    if len(found) > most:
        raise NavError(f"{what} has more than the limit of {most:,} items")
    return found


def key_set(what: str, keys: Any) -> frozenset[str]:
    """Return key names as a set. A lone name means that one key."""
    names = [keys] if isinstance(keys, str) else listed(what, keys, MAX_KEYS)
    if not all(isinstance(name, str) for name in names):
        raise NavError(f"{what} must be names (strings), not {shown(keys)}")
    return frozenset(names)


def cost_table(what: str, costs: Any) -> tuple[tuple[str, float], ...]:
    """Return costs by the names of areas, sorted. None means none."""
    if not isinstance(costs, Mapping | None) or not all(isinstance(name, str) for name in costs or ()):
        raise NavError(f"{what} must be a dict from the names of areas to numbers, not {shown(costs)}")
    names = sorted(listed(what, costs or (), MAX_KEYS))
    return tuple((name, checked_cost(f"the cost of {name!r}", costs[name])) for name in names if costs)


def check_thread(what: str, owner: int) -> None:
    """Refuse a call from any thread but the owner's."""
    if threading.get_ident() != owner:
        raise NavError(f"{what} can only be used on the thread that made it")
