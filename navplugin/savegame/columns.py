"""Turns a crowd's memory into columns of numbers, one for each field and named after it, and back.

The fields come from the kernels' own `@struct` declarations, so none can be missed. A column holds its field's values
in all the structs that have it: `crowd.rows.here.x` has one for each row. A list's column holds its sizes, and its
items follow one another in the columns below it: `crowd.rows.trail` and `crowd.rows.trail.x`.
"""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import STRUCTS, gather_items, scatter_items
from navplugin.errors import NavError

Column: TypeAlias = NDArray[Any]
Columns: TypeAlias = Mapping[str, Column]
Kind: TypeAlias = Any  # a name; or ["list", kind], ["array", kind, count] or ["pointer"]

FIELDS: dict[str, dict[str, Kind]] = json.loads(STRUCTS)
SCALARS: dict[str, Any] = {
    "int": np.intc,
    "bool": np.intc,
    "float": np.double,
    "Single": np.single,
    "Byte": np.ubyte,
    "Short": np.short,
    "Unsigned": np.uintc,
    "Long": np.longlong,
}
LIST = np.dtype([("items", np.uintp), ("size", np.intc), ("capacity", np.intc)], align=True)
UNSAVED = {  # these are zero in a restored crowd
    "crowd.views",  # they are made from the layout
    "crowd.rows.shown",  # where a node was last put, which depends on the frame rate
    "crowd.rows.shown_facing",
    "crowd.rows.room",  # looked up again
    "crowd.rows.roomed_at",
    "crowd.rows.room_slack",
}


def dtype_of(kind: Kind) -> np.dtype[Any]:
    """Return how the C compiler lays a kind out."""
    match kind:
        case ["list", _]:
            return LIST
        case ["array", item, count]:
            return np.dtype((dtype_of(item), (count,)))
        case ["pointer"]:
            return np.dtype(np.uintp)
    return np.dtype(SCALARS[kind]) if kind in SCALARS else _struct_dtype(kind)


@functools.cache
def _struct_dtype(name: str) -> np.dtype[Any]:
    return np.dtype([(field, dtype_of(kind)) for field, kind in FIELDS[name].items()], align=True)


def _members(kind: str, path: str) -> Iterator[tuple[str, Kind, str]]:
    for field, inner in FIELDS[kind].items():
        if (name := f"{path}.{field}".lstrip(".")) not in UNSAVED:
            yield field, inner, name


def shapes(
    kind: Kind = "CrowdDump", path: str = "", owner: str = "", each: int = 1
) -> Iterator[tuple[str, str, str, int]]:
    """Yield each column's name and kind, the list whose items it is of, and how many values it has for each item."""
    match kind:
        case ["list", item]:
            yield path, "list", owner, each
            yield from shapes(item, f"{path}.item" if item in tuple(SCALARS) else path, path)
        case ["array", item, count]:
            yield from shapes(item, path, owner, each * count)
        case ["pointer"]:
            raise TypeError(f"{path} is a pointer, which cannot be saved; list it in UNSAVED, and restore it")
        case _ if kind in SCALARS:
            yield path, kind, owner, each
        case _:
            for _, inner, name in _members(kind, path):
                yield from shapes(inner, name, owner, each)


SHAPES = tuple(shapes())


def columns_of(dump: bytes) -> dict[str, Column]:
    """Return the columns of a `CrowdDump`, as little-endian doubles and 64-bit whole numbers."""
    return dict(_split(np.frombuffer(dump, dtype_of("CrowdDump")), "CrowdDump", ""))


def _split(values: Column, kind: Kind, path: str) -> Iterator[tuple[str, Column]]:
    match kind:
        case ["list", item]:
            yield path, values["size"].astype("<i8").ravel()
            dtype = dtype_of(item)
            items = gather_items(values.tobytes(), dtype.itemsize, int(values["size"].sum()) * dtype.itemsize)
            yield from _split(np.frombuffer(items, dtype), item, f"{path}.item" if item in tuple(SCALARS) else path)
        case ["array", item, _]:
            yield from _split(values, item, path)
        case _ if kind in SCALARS:
            yield path, (values != 0 if kind == "bool" else values).astype(_stored(kind)).ravel()
        case _:
            for field, inner, name in _members(kind, path):
                yield from _split(values[field], inner, name)


def dump_from(columns: Columns) -> bytes:
    """Return the `CrowdDump` of columns from `decoded`. It owns new memory, so a table or a snapshot must take it."""
    dump = np.zeros(1, dtype_of("CrowdDump"))
    _fill(dump, "CrowdDump", "", columns)
    return dump.tobytes()


def _fill(values: Column, kind: Kind, path: str, columns: Columns) -> None:
    match kind:
        case ["list", item]:
            values["size"] = columns[path].reshape(values.shape)
            items = np.zeros(columns[path].sum(), dtype_of(item))
            _fill(items, item, f"{path}.item" if item in tuple(SCALARS) else path, columns)
            owners = scatter_items(values.tobytes(), items.itemsize, items.tobytes())
            values[...] = np.frombuffer(owners, LIST).reshape(values.shape)
        case ["array", item, _]:
            _fill(values, item, path, columns)
        case _ if kind in SCALARS:
            values[...] = columns[path].reshape(values.shape)
        case _:
            for field, inner, name in _members(kind, path):
                _fill(values[field], inner, name, columns)


def encoded(columns: Columns) -> dict[str, bytes]:
    """Return columns as a document can hold them."""
    return {name: column.tobytes() for name, column in columns.items()}


def decoded(given: Any) -> dict[str, Column]:
    """Return what `encoded` was given, if every column is there, is as long as the sizes say, and fits its C type."""
    columns, counts = {}, {"": 1}
    for name, kind, owner, each in SHAPES:
        try:
            column = columns[name] = np.frombuffer(given[name], _stored(kind))
        except (KeyError, TypeError, ValueError):
            raise NavError(f"{name} is missing, or is not a column of numbers") from None
        if len(column) != counts[owner] * each:
            raise NavError(f"{name} has {len(column)} values, and not {counts[owner] * each}")
        if column.dtype.kind == "i":
            limits = np.iinfo(SCALARS.get(kind, np.intc))
            least, most = 0 if kind in ("list", "bool") else limits.min, 1 if kind == "bool" else limits.max
            if ((column < least) | (column > most)).any():
                raise NavError(f"{name} is out of range")
        if kind == "list":
            counts[name] = int(column.sum())
    return columns


def _stored(kind: str) -> str:
    return "<f8" if kind in ("float", "Single") else "<i8"
