"""Turns a world's Python objects into JSON, and back. Only the classes of `fields.py` are ever made, and none is run.

Reading goes by the declared type of each field, so whatever a file says, a field gets a value of its type.
"""

import collections.abc
import enum
import functools
import struct
import types
import typing
import weakref
from collections import deque
from typing import Any

from navplugin._kernels import GridView, Polyline
from navplugin.errors import NavError, shown
from navplugin.grid.chunks import packed
from navplugin.grid.live import LiveGrid
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.layout import Layout
from navplugin.layout.parts import Part
from navplugin.world.dice import WORD
from navplugin.world.saving.crowd_checks import FURTHEST, LARGEST, MOST
from navplugin.world.saving.fields import FIELDS, UNSAVED, declared_class
from navplugin.world.saving.layouts import stray_from, text_of_stray

CLASSES = {kind.__name__: kind for kind in FIELDS}
LinkRow = tuple[float, float, float, float, float, float, float, float]
MAKERS: dict[Any, Any] = {collections.abc.Sequence: list, collections.abc.Collection: list}
MAKERS |= {collections.abc.Mapping: dict, weakref.WeakKeyDictionary: weakref.WeakKeyDictionary}


class Writer:
    """Numbers objects as it meets them. The first are the `roots`: those that a new world has of its own."""

    def __init__(self, roots: list[Any], layout: Layout) -> None:
        self._objects, self._layout = list(roots), layout
        self._numbers = {id(each): number for number, each in enumerate(roots)}
        self._strays: dict[Part, int] = {}

    def document(self, extra: Any) -> dict[str, Any]:
        """Return the roots, a value, and all that those refer to."""
        written = self.plain(extra)
        objects = [self._fields(each) for each in self._objects]  # the list grows meanwhile
        strays = [text_of_stray(part, self._layout) for part in self._strays]
        return {"objects": objects, "strays": strays, "extra": written}

    def plain(self, value: Any) -> Any:
        """Return a value as JSON holds it."""
        if value is None or type(value) in (float, int, bool, str):
            return value
        if type(value) in (tuple, list, deque):
            return [self.plain(each) for each in value]
        if declared_class(type(value)):
            if isinstance(value, tuple):
                return self._fields(value)
            if (number := self._numbers.setdefault(id(value), len(self._objects))) == len(self._objects):
                self._objects.append(value)
            return {"object": number}
        return self._special(value)

    def _special(self, value: Any) -> Any:
        match value:
            case enum.Enum():
                return value.name
            case Part() if self._layout._store.parts.get(value.name) is value:
                return {"part": value.name}
            case Part():
                return {"stray": self._strays.setdefault(value, len(self._strays))}
            case Polyline():
                return value.to_list()
            case GridView():  # of a search that is over, which is all that this needs to be
                return {"number": value.number, "links": list(struct.iter_unpack("8d", value.links))}
            case Exception():
                return {"error": f"{type(value).__name__}: {value}"}
            case frozenset():
                return sorted(value)
            case collections.abc.Mapping():
                return [[self.plain(key), self.plain(each)] for key, each in value.items()]
            case collections.abc.KeysView():
                return self.plain(list(value))
            case float() | str():
                return value
        raise TypeError(f"a {type(value).__name__} cannot be saved; declare it in fields.py")

    def _fields(self, value: Any) -> dict[str, Any]:
        kind = declared_class(type(value))
        assert kind
        return {"is": kind.__name__} | {name: self.plain(getattr(value, name)) for name in FIELDS[kind]}


class MismatchError(NavError):
    """A value is not of the type that its field has."""


class Reader:
    """Makes the objects of a document, and fills the roots in."""

    def __init__(self, document: dict[str, Any], roots: list[Any], layout: Layout, grid: LiveGrid) -> None:
        self._layout, self._view = layout, grid.view()
        texts = self.value(document.get("strays"), list[str])
        check_limit("former parts", len(texts), MAX_PARTS)
        self._strays = [stray_from(text, layout) for text in texts]
        tables = document.get("objects")
        if not isinstance(tables, list) or len(tables) < len(roots):
            raise NavError("its objects are missing")
        self.objects = roots + [object.__new__(self._class_of(table)) for table in tables[len(roots) :]]
        for number, (made, table) in enumerate(zip(self.objects, tables, strict=True)):
            kind = type(made)
            if number >= len(roots):
                if any(isinstance(root, kind) for root in roots):
                    raise NavError(f"it has a {kind.__name__} too many")
                vars(made).update(dict.fromkeys(UNSAVED.get(kind, ())))
            vars(made).update(self._fields(table, kind))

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
                return self._layout._store.parts.get(name)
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
        if issubclass(make, collections.abc.Mapping):
            pair = types.GenericAlias(tuple, inner)
            return make(self.value(each, pair) for each in given)
        return make(self.value(each, inner[0]) for each in given)

    def _fields(self, table: Any, kind: type) -> dict[str, Any]:
        found = {}
        for name, hint in FIELDS[kind].items():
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

    @staticmethod
    def _class_of(table: Any) -> type:
        match table:
            case {"is": str(name)} if not issubclass(CLASSES.get(name, tuple), tuple):
                return CLASSES[name]
        raise NavError(f"{shown(table)} is no object")


@functools.cache
def _parts_of(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Return a type's origin and arguments. None comes first in a union, as it is the quickest to rule out."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    is_union = origin in (types.UnionType, typing.Union)
    return origin, tuple(sorted(inner, key=lambda each: each is not type(None))) if is_union else inner
