"""Turns plain records into JSON, and back.

A record is a dataclass or a named tuple, and is read by the types that it declares. So whatever a file says, only the
classes that the document's own type leads to are ever made, each field gets a value of its type, and no code is run.
"""

import dataclasses
import enum
import functools
import math
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Any, TypeAlias

from navplugin._kernels import GridView, Polyline
from navplugin.errors import NavError, shown
from navplugin.grid.chunks import packed
from navplugin.grid.lifts import Ride
from navplugin.grid.links import LINK_ROW
from navplugin.grid.live import LiveGrid
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import Part
from navplugin.savegame.crowd_checks import FURTHEST, LARGEST
from navplugin.savegame.layouts import stray_from, tables_of_stray
from navplugin.savegame.tables import Table
from navplugin.sim.random_source import WORD
from navplugin.sim.soundness import MOST

LINK_ROWS = types.GenericAlias(list, types.GenericAlias(tuple, (float,) * (LINK_ROW.size // 8)))
PLAIN = frozenset({float, int, bool, str, type(None)})  # what JSON holds as it is
MAKERS: dict[Any, Any] = {abc.Sequence: list, abc.Collection: list, abc.Mapping: dict}


@functools.cache
def fields_of(kind: Any) -> dict[str, Any] | None:
    """Return the saved fields of a record's class, with their types; or None if it is no such class."""
    if not isinstance(kind, type) or issubclass(kind, Part):
        return None
    if dataclasses.is_dataclass(kind):
        names = [each.name for each in dataclasses.fields(kind) if each.metadata.get("saved", True)]
    elif not (names := getattr(kind, "_fields", [])):
        return None
    hints = typing.get_type_hints(kind)
    return {name: hints[name] for name in names}


@functools.cache
def defaults_of(kind: Any) -> dict[str, Any]:
    """Return the default of each saved field, or MISSING. A field that has its default is not written."""
    is_tuple = issubclass(kind, tuple)
    known = kind._field_defaults if is_tuple else {each.name: each.default for each in dataclasses.fields(kind)}
    return {name: known.get(name, dataclasses.MISSING) for name in fields_of(kind) or ()}


def classes_in(hint: Any, found: dict[str, type] | None = None) -> dict[str, type]:
    """Return the classes of all the records that a value of a type can hold, by name."""
    found = {} if found is None else found
    inner = typing.get_args(hint)
    if (fields := fields_of(hint)) and hint.__name__ not in found:
        found[hint.__name__], inner = hint, (*fields.values(), *hint.__subclasses__())
    for each in inner:
        classes_in(each, found)
    return found


class Writer:
    """Numbers dataclasses as it meets them, so that each is written once however many refer to it."""

    def __init__(self, layout: Layout, grid: LiveGrid) -> None:
        self._layout, self._rides = layout, grid.lifts.named_rides()
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._strays: dict[Part, int] = {}

    def document(self, state: Any) -> dict[str, Any]:
        """Return a value, and all that it refers to."""
        written = self._plain(state)
        objects = [self._fields(each) for each in self._objects]  # the list grows meanwhile
        return {
            "state": written,
            "objects": objects,
            "strays": [tables_of_stray(p, self._layout) for p in self._strays],
        }

    def _plain(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in PLAIN:
            return value
        if kind is tuple or kind is list:
            return [each if type(each) in PLAIN else self._plain(each) for each in value]
        if kind is dict:
            return [[self._plain(key), self._plain(each)] for key, each in value.items()]
        if fields_of(kind):
            if isinstance(value, tuple):
                return self._fields(value)
            if (number := self._numbers.setdefault(id(value), len(self._objects))) == len(self._objects):
                self._objects.append(value)
            return {"object": number}
        match value:
            case enum.Enum():
                return value.name
            case Part() if store_of(self._layout).parts.get(value.name) is value:
                return {"part": value.name}
            case Ride() if self._rides.get(value.name) is value:
                return {"ride": value.name}
            case Part():
                return {"stray": self._strays.setdefault(value, len(self._strays))}
            case Polyline():
                return value.to_list()
            case GridView():  # of a search that is over, which is all that this needs to be
                return {"number": value.number, "links": list(LINK_ROW.iter_unpack(value.links))}
            case Exception():
                return {"error": f"{kind.__name__}: {value}"}
            case frozenset():
                return sorted(value)
            case tuple() | list() | abc.KeysView():
                return self._plain(list(value))
            case abc.Mapping():
                return self._plain(dict(value))
            case float() | str():
                return value
        raise TypeError(f"a {kind.__name__} cannot be saved")

    def _fields(self, value: Any) -> dict[str, Any]:
        kind: Any = type(value)
        table = {"is": kind.__name__}
        for name, default in defaults_of(kind).items():
            if (each := getattr(value, name)) is not default:
                table[name] = each if type(each) in PLAIN else self._plain(each)
        return table


class Reader:
    """Makes the `objects` of a document. Each that has a `check` method then has that called."""

    def __init__(self, document: dict[str, Any], classes: dict[str, type], layout: Layout, grid: LiveGrid) -> None:
        self._layout, self._view, self._classes = layout, grid.view(), classes
        self._rides = grid.lifts.named_rides()
        strays = Table("it", document).take("strays", list)
        check_limit("former parts", len(strays), MAX_PARTS)
        self._strays = [stray_from(each, layout) for each in strays]
        if not isinstance(tables := document.get("objects"), list):
            raise NavError("its objects are missing")
        self.objects: list[Any] = [object.__new__(self._class_of(table)) for table in tables]
        for made, table in zip(self.objects, tables, strict=True):
            vars(made).update(self._fields(table, type(made)))
        for made in self.objects:
            if hasattr(made, "check"):
                made.check()

    def value(self, given: Any, hint: Any) -> Any:
        """Return a value of a type."""
        if (found := _reading(hint)(self, given)) is NotImplemented:
            raise NavError(_mismatch(given, hint))
        return found

    def record(self, given: Any, kind: Any) -> Any:
        """Return a named tuple of a class, or something of that class that is written elsewhere."""
        if not isinstance(given, dict):
            return NotImplemented
        if issubclass(kind, tuple):
            return kind(**self._fields(given, kind)) if given.get("is") == kind.__name__ else NotImplemented
        return found if isinstance(found := self._referred_to(given), kind) else NotImplemented

    def _referred_to(self, given: dict[str, Any]) -> Any:
        match given:
            case {"object": int(number)} if 0 <= number < len(self.objects):
                return self.objects[number]
            case {"part": str(name)}:
                return store_of(self._layout).parts.get(name)
            case {"ride": str(name)}:
                return self._rides.get(name)
            case {"stray": int(number)} if 0 <= number < len(self._strays):
                return self._strays[number]
            case {"error": str(text)}:
                return NavError(f"before the game was saved, the worker raised {text}")
            case {"number": int(number), "links": links} if 0 <= number <= MOST:
                view, rows = self._view, packed(self.value(links, LINK_ROWS))
                return GridView(view.snapshot, number, view.doors, view.door_states, rows)
        return None

    def _fields(self, table: dict[str, Any], kind: Any) -> dict[str, Any]:
        found = {}
        for name, read, default in _field_readings(kind):
            if name in table:
                found[name] = each = read(self, table[name])
                if each is NotImplemented:
                    hint = (fields_of(kind) or {})[name]
                    raise NavError(f"{name} of a {kind.__name__}: {_mismatch(table[name], hint)}")
            elif default is dataclasses.MISSING:
                raise NavError(f"{name} of a {kind.__name__} is missing")
            else:
                found[name] = default
        return found

    def _class_of(self, table: Any) -> type:
        match table:
            case {"is": str(name)} if not issubclass(self._classes.get(name, tuple), tuple):
                return self._classes[name]
        raise NavError(f"{shown(table)} is no object")


Reading: TypeAlias = Callable[[Reader, Any], Any]  # makes a value of one type, or returns NotImplemented


def _mismatch(given: Any, hint: Any) -> str:
    return f"{shown(given)} is no {getattr(hint, '__name__', hint)}"


@functools.cache
def _field_readings(kind: Any) -> list[tuple[str, Reading, Any]]:
    return [(name, _reading(hint), defaults_of(kind)[name]) for name, hint in (fields_of(kind) or {}).items()]


@functools.cache
def _reading(hint: Any) -> Reading:
    """Work out once how a type is read."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return functools.partial(_read_any, [*map(_reading, inner)])
    if origin is typing.Literal:
        return lambda _, given: given if given in inner else NotImplemented
    if origin is tuple and inner[-1] is not Ellipsis:
        return _reading_floats(len(inner)) if set(inner) == {float} else _reading_tuple([*map(_reading, inner)])
    if origin:
        make = MAKERS.get(origin, origin)
        is_mapping = issubclass(make, abc.Mapping)
        return _reading_many(make, _reading(types.GenericAlias(tuple, inner) if is_mapping else inner[0]))
    return _reading_single(type(None) if hint is None else hint)


def _reading_single(kind: Any) -> Reading:
    if kind is float:
        return _read_float
    if kind is int:
        return lambda _, given: given if type(given) is int and abs(given) <= WORD else NotImplemented
    if kind in PLAIN:
        return lambda _, given: given if type(given) is kind else NotImplemented
    if issubclass(kind, enum.Enum):
        return lambda _, given: kind.__members__.get(given, NotImplemented) if type(given) is str else NotImplemented
    if kind is Polyline:
        return _reading_many(Polyline, _reading_floats(3))
    return lambda reader, given: reader.record(given, kind)


def _read_float(_: Reader, given: Any) -> Any:
    is_sound = type(given) in (float, int) and (abs(given) <= LARGEST or abs(given) == math.inf)
    return float(given) if is_sound else NotImplemented


def _read_any(readings: list[Reading], reader: Reader, given: Any) -> Any:
    for read in readings:
        if (found := read(reader, given)) is not NotImplemented:
            return found
    return NotImplemented


def _reading_floats(count: int) -> Reading:
    """Return the reading of a point or the like, all of which must be within reach."""

    def read(_: Reader, given: Any) -> Any:
        is_sound = type(given) is list and len(given) == count
        is_sound = is_sound and all(type(each) in (float, int) and abs(each) <= FURTHEST for each in given)
        return tuple(map(float, given)) if is_sound else NotImplemented

    return read


def _reading_tuple(readings: list[Reading]) -> Reading:
    def read(reader: Reader, given: Any) -> Any:
        if type(given) is not list or len(given) != len(readings):
            return NotImplemented
        found = tuple(read_item(reader, each) for read_item, each in zip(readings, given, strict=True))
        return NotImplemented if NotImplemented in found else found

    return read


def _reading_many(make: Callable[[list[Any]], Any], read_item: Reading) -> Reading:
    def read(reader: Reader, given: Any) -> Any:
        found = [read_item(reader, each) for each in given] if type(given) is list else [NotImplemented]
        return NotImplemented if NotImplemented in found else make(found)

    return read
