"""Checks what a game or a file says of a part, and adds that part to a store. `Layout` documents the arguments."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from navplugin._kernels import dist
from navplugin.errors import (
    NavError,
    PointLike,
    Xyz,
    at_least,
    checked_cost,
    hint,
    key_set,
    listed,
    number,
    point,
    positive,
    positive_or_none,
    shown,
    truth,
    whole_number,
)
from navplugin.layout.connecting import connection
from navplugin.layout.corridors import checked_corridor
from navplugin.layout.motion import AT_REST
from navplugin.layout.outlines import Bounds, checked_outline
from navplugin.layout.parts import (
    Area,
    Corridor,
    Door,
    Flooring,
    Lift,
    Link,
    Module,
    Obstacle,
    Part,
    Room,
    TileFloor,
    called,
    changed,
    levels_at,
)
from navplugin.layout.store import MAX_OFFSET, PartStore
from navplugin.layout.tiles import TileMap

Named: TypeAlias = str | Part  # a part, or its name

MAX_LISTED = 1_000_000  # parts in one call
MAX_CAPACITY = 100_000  # of a link
MAX_STOPS = 16  # of a lift: searches know a way from each to every other
MAX_TRIP = 86_400.0  # seconds from one stop to the next
CELLS_PER_TILE = 2  # the least that puts a column in the middle of every gap, whether it is odd or even tiles wide


def store_for_squares(size: float, cell_size: float | None, headroom: float | None) -> PartStore:
    """Return a store whose cells divide squares of a size evenly, with a column in the middle of each."""
    wanted = size / CELLS_PER_TILE if cell_size is None else positive("cell_size", cell_size)
    cell = size / max(1, math.ceil(size / wanted - 1e-9))
    return PartStore(cell, 2 * size if headroom is None else headroom, size / 2)


def tile_store(walkable: ArrayLike, tile_size: float, cell_size: float | None, headroom: float | None) -> PartStore:
    """Return a store whose grid suits a tile map, with that map as a part named "tiles"."""
    size = positive("tile_size", tile_size)
    store = store_for_squares(size, cell_size, headroom)
    try:
        if isinstance(walkable, Sequence):  # before numpy copies a huge sequence
            store.check_size("the tile map", [Bounds(0, 0, size, len(walkable) * size)])
        tiles = np.asarray(walkable)
    except (ValueError, OverflowError, MemoryError):
        raise NavError("walkable must have rows of equal length, and fit in memory") from None
    if tiles.ndim != 2 or tiles.size == 0 or tiles.dtype.kind not in "biuf":
        raise NavError(f"walkable must be a 2-D array of truth values, not {tiles.dtype} of shape {tiles.shape}")
    rows, columns = tiles.shape
    store.check_size("the tile map", [Bounds(0, 0, columns * size, rows * size)])
    if tiles.dtype.kind == "f" and np.isnan(tiles).any():
        raise NavError("walkable holds NaN, which is neither open nor blocked")
    add_tiles(store, "tiles", TileMap.of(tiles != 0, (size, size), AT_REST))
    return store


def add_tiles(store: PartStore, name: str, tiles: TileMap) -> TileFloor:
    """Add a tile map under a name that is free."""
    return store.add(TileFloor(name, tiles.rows, tiles.columns, tiles.tile[0], tiles))


def add_room(
    store: PartStore,
    name: str,
    outline: Iterable[PointLike],
    z: float,
    height: float | None = None,
    has_floor: bool = True,
) -> Room:
    """Add a room."""
    what = claim(store, "room", name)
    corners, clear = (
        checked_outline(f"the outline of {what}", outline),
        positive_or_none(f"the height of {what}", height),
    )
    return store.add(Room(name, corners, floor_height(store, what, z), clear, truth(f"has_floor of {what}", has_floor)))


def add_corridor(
    store: PartStore, name: str, points: Iterable[PointLike], width: float, height: float | None = None
) -> Corridor:
    """Add a corridor."""
    what = claim(store, "corridor", name)
    corridor = checked_corridor(name, points, width, store.cell_size, store.headroom)
    floor_height(store, what, corridor.points[0][2])
    return store.add(changed(corridor, {"height": positive_or_none(f"the height of {what}", height)}))


def add_door(
    store: PartStore,
    name: str,
    start: PointLike,
    end: PointLike,
    keys: Sequence[str],
    open_time: float,
    height: float | None = None,
) -> Door:
    """Add an open door."""
    what = claim(store, "door", name)
    a = point(f"the start of {what}", start, point(f"the end of {what}", end)[2])
    b = point(f"the end of {what}", end, a[2])
    positive(f"the length of {what}", dist(a[:2], b[:2]))
    seconds = at_least(f"open_time of {what}", open_time, 0)
    is_given_z = len(start) == 3 or len(end) == 3
    clear = positive_or_none(f"the height of {what}", height)
    return store.add(Door(name, a, b, key_set(f"the keys of {what}", keys), seconds, is_given_z, height=clear))


def add_obstacle(store: PartStore, name: str, outline: Iterable[PointLike], z: float, height: float) -> Obstacle:
    """Add an obstacle."""
    what = claim(store, "obstacle", name)
    corners = checked_outline(f"the outline of {what}", outline)
    return store.add(Obstacle(name, corners, number(f"z of {what}", z), positive(f"the height of {what}", height)))


def add_area(store: PartStore, name: str, outline: Iterable[PointLike], cost: float, z: float) -> Area:
    """Add an area."""
    what = claim(store, "area", name)
    corners = checked_outline(f"the outline of {what}", outline)
    return store.add(Area(name, corners, number(f"z of {what}", z), checked_cost(f"the cost of {what}", cost)))


def add_link(
    store: PartStore,
    name: str,
    start: PointLike,
    end: PointLike,
    duration: float,
    two_way: bool,
    keys: Sequence[str],
    kind: str = "link",
    capacity: int = 1,
    max_radius: float | None = None,
    max_height: float | None = None,
) -> Link:
    """Add an enabled link."""
    what = claim(store, "link", name)
    a, b = on_floor(store, f"the start of {what}", start), on_floor(store, f"the end of {what}", end)
    positive(f"the length of {what}", dist(a, b))
    held, seconds = key_set(f"the keys of {what}", keys), at_least(f"the duration of {what}", duration, 0)
    if not isinstance(kind, str) or not kind:
        raise NavError(f"the kind of {what} must be a string that is not empty, not {shown(kind)}")
    most = whole_number(f"the capacity of {what}", capacity, 1, MAX_CAPACITY)
    widest, both = positive_or_none(f"the max_radius of {what}", max_radius), truth(f"two_way of {what}", two_way)
    tallest = positive_or_none(f"the max_height of {what}", max_height)
    link = Link(name, a, b, held, seconds, both, kind=kind, capacity=most, max_radius=widest, max_height=tallest)
    return store.add(link)


def add_lift(
    store: PartStore,
    name: str,
    outline: Iterable[PointLike],
    stops: Iterable[PointLike],
    speed: float,
    wait: float,
    keys: Sequence[str],
    stop: int = 0,
) -> Lift:
    """Add a lift, whose cabin stands at one of its stops."""
    what = claim(store, "lift", name)
    corners = checked_outline(f"the outline of {what}", outline)
    given = listed(f"the stops of {what}", stops, MAX_STOPS)
    offsets = tuple(point(f"stop {index} of {what}", each) for index, each in enumerate(given))
    speed, wait = positive(f"the speed of {what}", speed), at_least(f"the wait of {what}", wait, 0)
    if len(offsets) < 2:
        raise NavError(f"{what} needs two or more stops, not {len(offsets)}")
    for (first, a), (last, b) in itertools.combinations(enumerate(offsets), 2):
        if dist(a, b) < store.cell_size / 2:
            raise NavError(f"stops {first} and {last} of {what} are at one place, {a}; give each place once")
        if last == first + 1 and dist(a, b) > MAX_TRIP * speed:
            raise NavError(f"{what} would take over a day from stop {first} to stop {last}; raise its speed")
    for _, _, z in offsets:
        floor_height(store, what, z)
    stop = whole_number(f"the stop of {what}", stop, 0, len(offsets) - 1)
    return store.add(Lift(name, corners, offsets, speed, wait, key_set(f"the keys of {what}", keys), stop))


def connect(
    store: PartStore, name: str, first: Named, second: Named, width: float, height: float | None = None
) -> Corridor:
    """Add a short corridor between two rooms."""
    what = claim(store, "corridor", name)
    a, b = _room(store, what, first), _room(store, what, second)
    width = positive(f"the width of {what}", width)
    if a is b:
        raise NavError(f"{what} must connect two different rooms, not {a.name!r} with itself")
    points = connection(store, a, b, width)
    if points is None:
        raise NavError(
            f"{what} cannot get from {a.name!r} to {b.name!r} with two bends, clear of other rooms and at a"
            " walkable slope; make it narrower, or give its points to add_corridor"
        )
    return add_corridor(store, name, points, width, height)


def add_module(store: PartStore, name: str, parts: Iterable[Named]) -> Module:
    """Make parts a module."""
    claim(store, "module", name)
    members = listed_parts(store, parts)
    for part in members:
        if module := store.modules.get(part.name):
            raise NavError(f"{called(part)} is in {called(module)} already")
    return store.add(Module(name, tuple(part.name for part in members)))


def claim(store: PartStore, kind: str, name: str) -> str:
    """Check that a name is free, and return what messages call the part."""
    store.check_thread()
    if not isinstance(name, str) or not name:
        raise NavError(f"a {kind}'s name must be a string that is not empty, not {shown(name)}")
    if name in store.parts:
        raise NavError(f"there is already a part named {name!r}; remove it first, or choose another name")
    return f"{kind} {name!r}"


def floor_height(store: PartStore, what: str, z: float) -> float:
    """Return the height of a floor, unless that is too far from 0."""
    height = number(f"z of {what}", z)
    if abs(height) > MAX_OFFSET * store.headroom:
        raise NavError(f"{what} is more than {MAX_OFFSET:,} headrooms from z = 0; use a larger headroom")
    return height


def on_floor(store: PartStore, what: str, given: PointLike) -> Xyz:
    """Return a point. Without z, it is on the floor nearest 0."""
    x, y, z = point(what, given)
    if len(given) == 2:
        floors = [part for part in store.near(Bounds(x, y, x, y)) if isinstance(part, Flooring)]
        z = min((level for floor in floors for level in levels_at(floor, x, y)), key=abs, default=0.0)
    return x, y, z


def part_named(store: PartStore, name: object) -> Part:
    """Return the part that has a name."""
    store.check_thread()
    if not isinstance(name, str) or name not in store.parts:
        raise NavError(f"no part is named {shown(name)}{hint(name, store.parts)}")
    return store.parts[name]


def part_of(store: PartStore, given: Named) -> Part:
    """Return one of a store's parts, given as itself or by name."""
    if not isinstance(given, Part):
        return part_named(store, given)
    if part_named(store, given.name) is not given:
        raise NavError(f"{called(given)} is not a part of this layout")
    return given


def _room(store: PartStore, what: str, given: Named) -> Room:
    if isinstance(given, str) and not isinstance(store.parts.get(given), Room):
        rooms = [name for name, part in store.parts.items() if isinstance(part, Room)]
        raise NavError(f"{what} leads to {given!r}, but no room has that name{hint(given, rooms)}")
    room = part_of(store, given)
    if not isinstance(room, Room):
        raise NavError(f"{what} leads to {called(room)}, which is not a room")
    return room


def listed_parts(store: PartStore, parts: Named | Iterable[Named]) -> list[Part]:
    """Return one or more of a store's parts, each once."""
    if isinstance(parts, (str, Part)):
        return [part_of(store, parts)]
    store.check_thread()
    return list(dict.fromkeys(part_of(store, each) for each in listed("parts", parts, MAX_LISTED)))
