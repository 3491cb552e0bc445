"""Turns plain records into JSON, and back.

A record is a dataclass or a named tuple, and is read by the types that it declares. So whatever a file says, only the
classes that the document's own type leads to are ever made, each field gets a value of its type, and no code is run.
"""

import dataclasses
import enum
import functools
import struct
import types
import typing
from collections import abc
from typing import Any

from navplugin._kernels import GridView, Polyline
from navplugin.errors import NavError, shown
from navplugin.grid.chunks import packed
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import Part
from navplugin.savegame.crowd_checks import FURTHEST, LARGEST
from navplugin.savegame.layouts import stray_from, text_of_stray
from navplugin.sim.random_source import WORD
from navplugin.sim.soundness import MOST

LinkRow = tuple[float, float, float, float, float, float, float, float]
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

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._strays: dict[Part, int] = {}

    def document(self, state: Any) -> dict[str, Any]:
        """Return a value, and all that it refers to."""
        written = self._plain(state)
        objects = [self._fields(each) for each in self._objects]  # the list grows meanwhile
        return {"state": written, "objects": objects, "strays": [text_of_stray(p, self._layout) for p in self._strays]}

    def _plain(self, value: Any) -> Any:
        kind: Any = type(value)
        if value is None or kind in (float, int, bool, str):
            return value
        if fields_of(kind):
            if isinstance(value, tuple):
                return self._fields(value)
            if (number := self._numbers.setdefault(id(value), len(self._objects))) == len(self._objects):
                self._objects.append(value)
            return {"object": number}
        match value:
            case tuple() | list() | abc.KeysView():
                return [self._plain(each) for each in value]
            case enum.Enum():
                return value.name
            case Part() if store_of(self._layout).parts.get(value.name) is value:
                return {"part": value.name}
            case Part():
                return {"stray": self._strays.setdefault(value, len(self._strays))}
            case Polyline():
                return value.to_list()
            case GridView():  # of a search that is over, which is all that this needs to be
                return {"number": value.number, "links": list(struct.iter_unpack("8d", value.links))}
            case Exception():
                return {"error": f"{kind.__name__}: {value}"}
            case frozenset():
                return sorted(value)
            case abc.Mapping():
                return [[self._plain(key), self._plain(each)] for key, each in value.items()]
            case float() | str():
                return value
        raise TypeError(f"a {kind.__name__} cannot be saved")

    def _fields(self, value: Any) -> dict[str, Any]:
        kind: Any = type(value)
        return {"is": kind.__name__} | {name: self._plain(getattr(value, name)) for name in fields_of(kind) or ()}


class MismatchError(NavError):
    """A value is not of the type that its field has."""


class Reader:
    """Makes the `objects` of a document. Each that has a `check` method then has that called."""

    def __init__(self, document: dict[str, Any], classes: dict[str, type], layout: Layout, view: GridView) -> None:
        self._layout, self._view, self._classes = layout, view, classes
        texts = self.value(document.get("strays"), list[str])
        check_limit("former parts", len(texts), MAX_PARTS)
        self._strays = [stray_from(text, layout) for text in texts]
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
        origin, inner = _parts_of(hint)
        if origin in (types.UnionType, typing.Union):
            for each in inner[:-1]:
                try:
                    return self.value(given, each)
                except MismatchError:
                    continue
            return self.value(given, inner[-1])
        if origin is typing.Literal:
            found = given if given in inner else NotImplemented
        else:
            found = self._collection(given, origin, inner) if origin else self._single(given, hint)
        if found is NotImplemented:
            raise MismatchError(f"{shown(given)} is no {getattr(hint, '__name__', hint)}")
        return found

    def _single(self, given: Any, hint: Any) -> Any:
        if hint is float:
            is_sound = type(given) in (float, int) and (abs(given) <= LARGEST or abs(given) == float("inf"))
            return float(given) if is_sound else NotImplemented
        if hint is None:
            return None if given is None else NotImplemented
        if hint in (int, bool, str, type(None)):
            return given if type(given) is hint and (hint is not int or abs(given) <= WORD) else NotImplemented
        if issubclass(hint, enum.Enum):
            return hint.__members__.get(given, NotImplemented) if isinstance(given, str) else NotImplemented
        if hint is Polyline:
            return Polyline(self.value(given, list[tuple[float, float, float]]))
        if issubclass(hint, tuple):
            return hint(**self._fields(given, hint)) if self._is_table_of(given, hint) else NotImplemented
        found = self._referred_to(given) if isinstance(given, dict) else None
        return found if isinstance(found, hint) else NotImplemented

    def _referred_to(self, given: dict[str, Any]) -> Any:
        match given:
            case {"object": int(number)} if 0 <= number < len(self.objects):
                return self.objects[number]
            case {"part": str(name)}:
                return store_of(self._layout).parts.get(name)
            case {"stray": int(number)} if 0 <= number < len(self._strays):
                return self._strays[number]
            case {"error": str(text)}:
                return NavError(f"before the game was saved, the worker raised {text}")
            case {"number": int(number), "links": links} if 0 <= number <= MOST:
                view, rows = self._view, packed(self.value(links, list[LinkRow]))
                return GridView(view.snapshot, number, view.doors, view.door_states, rows)
        return None

    def _collection(self, given: Any, origin: Any, inner: tuple[Any, ...]) -> Any:
        if not isinstance(given, list):
            return NotImplemented
        if origin is tuple and inner[-1] is not Ellipsis:
            if len(given) != len(inner):
                return NotImplemented
            found = tuple(map(self.value, given, inner))
            is_sound = all(abs(each) <= FURTHEST for each in found if type(each) is float) or set(inner) != {float}
            return found if is_sound else NotImplemented
        make = MAKERS.get(origin, origin)
        if issubclass(make, abc.Mapping):
            pair = types.GenericAlias(tuple, inner)
            return make(self.value(each, pair) for each in given)
        return make(self.value(each, inner[0]) for each in given)

    def _fields(self, table: Any, kind: type) -> dict[str, Any]:
        found = {}
        for name, hint in (fields_of(kind) or {}).items():
            if not isinstance(table, dict) or name not in table:
                raise NavError(f"{name} of a {kind.__name__} is missing")
            try:
                found[name] = self.value(table[name], hint)
            except MismatchError as error:
                raise NavError(f"{name} of a {kind.__name__}: {error}") from None
        return found

    @staticmethod
    def _is_table_of(given: Any, kind: type) -> bool:
        return isinstance(given, dict) and given.get("is") == kind.__name__

    def _class_of(self, table: Any) -> type:
        match table:
            case {"is": str(name)} if not issubclass(self._classes.get(name, tuple), tuple):
                return self._classes[name]
        raise NavError(f"{shown(table)} is no object")


@functools.cache
def _parts_of(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Return a type's origin and arguments. None comes first in a union, as it is the quickest to rule out."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    is_union = origin in (types.UnionType, typing.Union)
    return origin, tuple(sorted(inner, key=lambda each: each is not type(None))) if is_union else inner
