"""Our own format: its version, and the keys that each kind of table may have.

A file that was once written must open for ever. So a key is never removed and never changes its meaning or its
default, and a new key or kind comes with a new version.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from navplugin.errors import NavError, at_least, checked_cost, key_set, number, point, positive, shown

VERSION = 2
SINCE_2 = {
    "room": ("height", "has_floor"),
    "corridor": ("height",),
    "door": ("height",),
    "link": ("kind", "capacity", "max_radius", "max_height"),
    "tiles": ("tile_depth",),
}  # and lifts, and costs of inf
OPEN_TILE, BLOCKED_TILE = ".", "#"
REQUIRED: Any = object()  # as a default


class Key(NamedTuple):
    """How a key's value is checked, given what to call it, and what it is when left out."""

    check: Callable[[str, Any], Any]
    default: Any = REQUIRED


def _plain(what: str, value: Any) -> Any:
    """Refuse what Python would take for a number, and TOML does not."""
    if isinstance(value, bool):
        raise NavError(f"{what} must be a number, not {str(value).lower()}")
    if isinstance(value, str):
        raise NavError(f"{what} must be a number, without quotes and with a decimal point, not {shown(value)}")
    return value


def _number(what: str, value: Any) -> float:
    return number(what, _plain(what, value))


def _size(what: str, value: Any) -> float:
    return positive(what, _plain(what, value))


def _seconds(what: str, value: Any) -> float:
    return at_least(what, _plain(what, value), 0)


def _cost(what: str, value: Any) -> float:
    return checked_cost(what, _plain(what, value))


def _whole(what: str, value: Any) -> int:
    if type(value) is not int:
        raise NavError(f"{what} must be a whole number, not {shown(value)}")
    return value


def _of_type(kind: type, called: str) -> Callable[[str, Any], Any]:
    def check(what: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise NavError(f"{what} must be {called}, not {shown(value)}")
        return value

    return check


_truth, _text, _list = _of_type(bool, "true or false"), _of_type(str, "text in quotes"), _of_type(list, "a [list]")


def _point(what: str, value: Any) -> tuple[float, ...]:
    """Return 2 or 3 numbers, as many as were given."""
    return point(what, [_plain(f"each coordinate of {what}", each) for each in _list(what, value)])[: len(value)]


def _points(what: str, value: Any) -> list[tuple[float, ...]]:
    return [_point(f"point {index} of {what}", each) for index, each in enumerate(_list(what, value))]


def _outline(what: str, value: Any) -> list[tuple[float, ...]]:
    corners = _points(what, value)
    if any(len(corner) == 3 for corner in corners):
        raise NavError(f"each corner of {what} must be [x, y]; give the height as z")
    return corners


def _names(what: str, value: Any) -> list[str]:
    return [_text(f"each of {what}", each) for each in _list(what, value)]


def _indices(what: str, value: Any) -> list[int]:
    return [_whole(f"each of {what}", each) for each in _list(what, value)]


def _keys(what: str, value: Any) -> list[str]:
    return sorted(key_set(what, value if isinstance(value, str) else _names(what, value)))


def _two_names(what: str, value: Any) -> list[str]:
    if len(names := _names(what, value)) != 2:
        raise NavError(f"{what} must name two rooms, not {len(names)}")
    return names


SETTINGS = {
    "version": Key(_number),
    "cell_size": Key(_size, 0.25),
    "headroom": Key(_size, 2.0),
    "grid_origin": Key(_number, 0.0),
}

_NAME = {"name": Key(_text)}
_OUTLINED = {**_NAME, "outline": Key(_outline), "z": Key(_number, 0.0)}
_SPAN = {**_NAME, "start": Key(_point), "end": Key(_point), "keys": Key(_keys, [])}
_LOW = {"height": Key(_size, None)}
_POSED = {**_NAME, "at": Key(_point, (0.0, 0.0, 0.0)), "turn": Key(_number, 0.0)}

KINDS: dict[str, dict[str, Key]] = {
    "room": {**_OUTLINED, **_LOW, "has_floor": Key(_truth, True)},
    "corridor": {
        **_NAME,
        "points": Key(_points, None),
        "between": Key(_two_names, None),
        "width": Key(_size, 2.0),
        **_LOW,
    },
    "door": {**_SPAN, "near_z": Key(_number, None), "open_time": Key(_seconds, 0.0), "open": Key(_truth, True), **_LOW},
    "obstacle": {**_OUTLINED, "height": Key(_size, 1.0)},
    "area": {**_OUTLINED, "cost": Key(_cost, 3.0)},
    "link": {
        **_SPAN,
        "duration": Key(_seconds, 2.0),
        "two_way": Key(_truth, True),
        "enabled": Key(_truth, True),
        "kind": Key(_text, "link"),
        "capacity": Key(_whole, 1),
        "max_radius": Key(_size, None),
        "max_height": Key(_size, None),
    },
    "lift": {
        **_NAME,
        "outline": Key(_outline),
        "stops": Key(_points),
        "speed": Key(_size, 2.0),
        "wait": Key(_seconds, 1.0),
        "keys": Key(_keys, []),
        "stop": Key(_whole, 0),
        "calls": Key(_indices, []),
        "enabled": Key(_truth, True),
    },
    "module": {**_NAME, "parts": Key(_names)},
    "tiles": {**_POSED, "tile_size": Key(_size, 1.0), "tile_depth": Key(_size, None), "rows": Key(_text)},
    "baked": {**_POSED, "data": Key(_text)},
}
