"""The layout: a level as named parts."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from navplugin.errors import (
    NavError,
    PointLike,
    Xyz,
    at_least,
    hint,
    key_set,
    listed,
    number,
    point,
    positive,
    shown,
    truth,
)
from navplugin.layout import modules
from navplugin.layout.connecting import connection
from navplugin.layout.corridors import checked_corridor
from navplugin.layout.motion import Motion
from navplugin.layout.moving import move_parts
from navplugin.layout.outlines import Bounds, checked_outline
from navplugin.layout.parts import Area, Corridor, Door, Flooring, Link, Module, Obstacle, Part, Room
from navplugin.layout.store import MAX_OFFSET, PartStore
from navplugin.layout.tiles import checked_tiles

Named: TypeAlias = str | Part  # a part, or its name

MAX_LISTED = 1_000_000  # parts in one call
CELLS_PER_TILE = 2  # the least that puts a column in the middle of every gap, whether it is odd or even tiles wide


class Layout:
    """A level: rooms, corridors, doors, obstacles, areas and links, each with a name.

    It can be edited at any time, and an edit holds from each world's next step.

    Args:
        cell_size: The grid's spacing. A gap two cells wider than an agent always lets it through.
        headroom: Floors, and agents, this far apart in z do not meet.
    """

    def __init__(self, cell_size: float = 0.25, headroom: float = 2) -> None:
        self._cell_size = positive("cell_size", cell_size)
        self._headroom = positive("headroom", headroom)
        self._origin = 0.0  # the centre of column 0 and row 0
        self._file = b""  # the layout file that it was loaded from, whose comments a new file gets too
        self._store = PartStore(self._cell_size)

    @classmethod
    def from_array(
        cls, walkable: ArrayLike, tile_size: float = 1, *, cell_size: float | None = None, headroom: float | None = None
    ) -> "Layout":
        """Make a layout from a tile map. The floor is one part, named "tiles".

        Args:
            walkable: `walkable[row, col]` covers x from col to col + 1 and y from row to row + 1, in tiles.
            tile_size: A tile's side.
            cell_size: Rounded down to a whole fraction of a tile. Half a tile by default.
            headroom: Two tiles by default.
        """
        size = positive("tile_size", tile_size)
        wanted = size / CELLS_PER_TILE if cell_size is None else positive("cell_size", cell_size)
        layout = cls(size / max(1, math.ceil(size / wanted - 1e-9)), 2 * size if headroom is None else headroom)
        layout._origin = size / 2
        layout._store.add(checked_tiles(walkable, size, layout._store))
        return layout

    @staticmethod
    def load(
        file: str | os.PathLike[str],
        *,
        tile_size: float | None = None,
        cell_size: float | None = None,
        blocking: str | Iterable[str] | None = None,
        flip_y: bool = False,
    ) -> "Layout":
        """Read a layout file, a text map, a Moving AI map, a PandAI navmesh or a Tiled map.

        Args:
            file: On disk, or in Panda3D's virtual file system.
            tile_size: A tile's width, 1 by default. Layout files and PandAI's give their own.
            cell_size: For any but a layout file, as in `from_array`.
            blocking: The names of the layers that block in a Tiled map, or the characters that do in a text map.
            flip_y: Put a map's last row at y = 0 rather than its first, so that from above it looks as it was drawn.
        """
        from navplugin.layout.files import loading, storage, tile_floors  # only for those who use files

        options = tile_floors.MapOptions.checked(tile_size, cell_size, blocking, flip_y)
        return loading.load_layout(storage.path_of(file), options)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the layout as TOML, which `load` reads back exactly. If that fails, an old file is left whole.

        A layout file that is there keeps its comments, and its `between` where that still holds. Any other file is
        never overwritten.
        """
        from navplugin.layout.files import saving, storage

        saving.save_layout(self, storage.path_of(file))

    def copy(self) -> "Layout":
        """Return an independent layout with the same parts. `copy.copy` and `copy.deepcopy` do the same."""
        self._store.check_thread()
        twin = self._empty_like()
        twin._file = self._file
        twin._store.add_copies(self._store)
        return twin

    def __copy__(self) -> "Layout":
        """Return a copy that shares nothing, since two layouts cannot hold one part."""
        return self.copy()

    def __deepcopy__(self, memo: dict[int, object]) -> "Layout":
        """Return a copy. Handles that are copied along with it become handles on its parts."""
        twin = self.copy()
        memo.update({id(part): twin[name] for name, part in self._store.parts.items()})
        return twin

    @property
    def cell_size(self) -> float:
        """The grid's spacing."""
        return self._cell_size

    @property
    def headroom(self) -> float:
        """How far apart in z floors and agents must be not to meet."""
        return self._headroom

    @property
    def bounds(self) -> tuple[Xyz, Xyz] | None:
        """The lowest and the highest corner of the box round all floor, or None if there is none."""
        self._store.check_thread()
        floors = (part for part in self._store.parts.values() if isinstance(part, Flooring))
        if not (points := [each for floor in floors for each in floor._extremes()]):
            return None
        xs, ys, zs = zip(*points, strict=True)
        return (float(min(xs)), float(min(ys)), float(min(zs))), (float(max(xs)), float(max(ys)), float(max(zs)))

    def add_room(self, name: str, outline: Iterable[PointLike], z: float = 0) -> Room:
        """Add floor that is walled all round, also where it touches another room."""
        what = self._claim("room", name)
        return self._store.add(
            Room(name, checked_outline(f"the outline of {what}", outline), self._floor_height(what, z))
        )

    def add_corridor(self, name: str, points: Iterable[PointLike], width: float = 2) -> Corridor:
        """Add floor along a line, with flat ends. It opens the walls that it crosses or ends on.

        Differing z makes a ramp, which may be no steeper than a quarter of the headroom in one cell. A ramp
        makes a stairwell in any room that it comes up through.
        """
        what = self._claim("corridor", name)
        corridor = checked_corridor(name, points, width, self._cell_size, self._headroom)
        self._floor_height(what, corridor.points[0][2])
        return self._store.add(corridor)

    def add_door(
        self, name: str, start: PointLike, end: PointLike, keys: Sequence[str] = (), open_time: float = 0
    ) -> Door:
        """Add an open door, which opens any wall along it that has floor on both sides.

        An agent that holds one of `keys` can open it in `open_time` seconds, after which it stays open.
        """
        what = self._claim("door", name)
        a = point(f"the start of {what}", start, point(f"the end of {what}", end)[2])
        b = point(f"the end of {what}", end, a[2])
        positive(f"the length of {what}", math.dist(a[:2], b[:2]))
        seconds = at_least(f"open_time of {what}", open_time, 0)
        has_z = len(start) == 3 or len(end) == 3
        return self._store.add(Door(name, a, b, key_set(f"the keys of {what}", keys), seconds, has_z))

    def add_obstacle(self, name: str, outline: Iterable[PointLike], z: float = 0, height: float = 1) -> Obstacle:
        """Add a solid thing, which blocks the deck at z only. It need not be on the floor."""
        what = self._claim("obstacle", name)
        corners = checked_outline(f"the outline of {what}", outline)
        return self._store.add(
            Obstacle(name, corners, number(f"z of {what}", z), positive(f"the height of {what}", height))
        )

    def add_area(self, name: str, outline: Iterable[PointLike], cost: float = 3, z: float = 0) -> Area:
        """Make each unit of distance within an outline count `cost` times. Where areas overlap, the dearest counts."""
        what = self._claim("area", name)
        corners = checked_outline(f"the outline of {what}", outline)
        return self._store.add(Area(name, corners, number(f"z of {what}", z), at_least(f"the cost of {what}", cost, 1)))

    def add_link(
        self,
        name: str,
        start: PointLike,
        end: PointLike,
        duration: float = 2,
        two_way: bool = True,
        *,
        keys: Sequence[str] = (),
    ) -> Link:
        """Add a vent, a ladder, a lift or a drop, which takes one agent at a time from a point of floor to another.

        A crossing takes `duration` seconds, which searches count. With `keys`, only the holders of one may use it.
        """
        what = self._claim("link", name)
        a, b = self._on_floor(f"the start of {what}", start), self._on_floor(f"the end of {what}", end)
        positive(f"the length of {what}", math.dist(a, b))
        held, seconds = key_set(f"the keys of {what}", keys), at_least(f"the duration of {what}", duration, 0)
        return self._store.add(Link(name, a, b, held, seconds, truth(f"two_way of {what}", two_way)))

    def connect(self, name: str, first: Named, second: Named, *, width: float = 2) -> Corridor:
        """Add a short corridor between two rooms, which passes through no other. It is a ramp if their z differs.

        It has at most two bends. Afterwards it is a corridor like any other, and stays put if a room is moved.
        """
        what = self._claim("corridor", name)
        a, b = self._room(what, first), self._room(what, second)
        width = positive(f"the width of {what}", width)
        if a is b:
            raise NavError(f"{what} must connect two different rooms, not {a.name!r} with itself")
        points = connection(self._store, a, b, width, self._cell_size, self._headroom)
        if points is None:
            raise NavError(
                f"{what} cannot get from {a.name!r} to {b.name!r} with two bends, clear of other rooms and at a"
                " walkable slope; make it narrower, or give its points to add_corridor"
            )
        return self.add_corridor(name, points, width)

    def add_module(self, name: str, parts: Iterable[Named]) -> Module:
        """Make parts a module, which is moved and removed as one. A part can be in one module only."""
        self._claim("module", name)
        members = self._listed(parts)
        for part in members:
            if module := self._store.modules.get(part.name):
                raise NavError(f"{part._called()} is in {module._called()} already")
        return self._store.add(Module(name, tuple(part.name for part in members)))

    def dock(self, name: str, other: "Layout", *, at: PointLike = (0, 0, 0), turn: float = 0) -> Module:
        """Add a copy of another layout as a module, turned by `turn` degrees and with its origin `at` a point.

        Each of its parts is named "module/part".
        """
        what = self._claim("module", name)
        if not isinstance(other, Layout):
            raise NavError(f"{what} must be made of a Layout, not {shown(other)}")
        other._store.check_thread()
        motion = Motion(*point(f"the place of {what}", at), number(f"the turn of {what}", turn) % 360)
        return modules.dock(self, name, other, motion)

    def undock(self, module: Named) -> "Layout":
        """Remove a module, and return its parts as a layout of their own, where they were.

        The fittings that stand wholly on it go too. Agents stay behind.
        """
        whole = self._part(module)
        if not isinstance(whole, Module):
            raise NavError(f"only a module can be undocked, and {whole._called()} is none")
        apart = self._empty_like()
        modules.undock(self, whole, apart)
        return apart

    def move(
        self, parts: Named | Iterable[Named], by: PointLike = (0, 0, 0), *, turn: float = 0, about: PointLike = None
    ) -> None:
        """Turn a part, a module or several of them, and then shift them. Their handles stay good.

        What stands on a moved floor goes along: agents, their goals, obstacles, areas, the ends of links, and doors
        that do not lead to a floor that stays. Bodies are the game's to move.

        Args:
            parts: What to move.
            by: The shift.
            turn: In degrees anticlockwise, as Panda3D's H.
            about: The point to turn about; the middle of their bounds by default.
        """
        given = modules.with_contents(self._store, self._listed(parts))
        moving = [part for part in given if not isinstance(part, Module)]
        shift, turn = point("by", by), number("turn", turn)
        pivot = None if about is None else point("about", about)
        if moving and (any(shift) or turn % 360):
            left, bottom, right, top = Bounds.of_all(part._bounds() for part in moving)
            motion = Motion.about(pivot or ((left + right) / 2, (bottom + top) / 2), turn, shift)
            self._floor_height("the shift", shift[2])
            move_parts(self._store, moving, motion, self._cell_size, self._headroom)

    def remove(self, name: Named) -> None:
        """Remove a part; or a module, with all its parts."""
        for part in modules.with_contents(self._store, [self._part(name)])[::-1]:
            self._store.remove(part)

    def edit(self) -> AbstractContextManager[None]:
        """Make the edits in a `with` block as one: if an exception leaves the block, all are taken back.

        Within it `find_path` sees the edits so far, so a game can refuse one that would cut a way.
        """
        self._store.check_thread()
        return self._store.as_one()

    def room_at(self, position: PointLike) -> Room | None:
        """Return the room that holds a point, if any. Without z, it is the one nearest 0."""
        self._store.check_thread()
        x, y, z = point("the position", position)
        rooms = [
            each for each in self._store.near(Bounds(x, y, x, y)) if isinstance(each, Room) and each._levels_at(x, y)
        ]
        if len(position) == 3:
            rooms = [room for room in rooms if -self._headroom / 2 < z - room.z < self._headroom / 2]
        return min(reversed(rooms), key=lambda room: abs(room.z - z), default=None)

    def __getitem__(self, name: str) -> Any:
        """Return the part with a name."""
        if name not in self:
            raise NavError(f"no part is named {shown(name)}{hint(name, self._store.parts)}")
        return self._store.parts[name]

    def __contains__(self, name: object) -> bool:
        """Say whether a part has this name."""
        self._store.check_thread()
        return isinstance(name, str) and name in self._store.parts

    def __iter__(self) -> Iterator[str]:
        """Iterate over the parts' names, oldest first. Parts may be added and removed meanwhile."""
        self._store.check_thread()
        return iter(list(self._store.parts))

    def _empty_like(self) -> "Layout":
        """Return a layout on the same grid, with no parts."""
        empty = Layout(self._cell_size, self._headroom)
        empty._origin = self._origin
        return empty

    def _claim(self, kind: str, name: str) -> str:
        """Check that a name is free, and return what messages call the part."""
        self._store.check_thread()
        if not isinstance(name, str) or not name:
            raise NavError(f"a {kind}'s name must be a string that is not empty, not {shown(name)}")
        if name in self._store.parts:
            raise NavError(f"there is already a part named {name!r}; remove it first, or choose another name")
        return f"{kind} {name!r}"

    def _floor_height(self, what: str, z: float) -> float:
        height = number(f"z of {what}", z)
        if abs(height) > MAX_OFFSET * self._headroom:
            raise NavError(f"{what} is more than {MAX_OFFSET:,} headrooms from z = 0; use a larger headroom")
        return height

    def _on_floor(self, what: str, given: PointLike) -> Xyz:
        """Return a point. Without z, it is on the floor nearest 0."""
        x, y, z = point(what, given)
        if len(given) == 2:
            floors = [part for part in self._store.near(Bounds(x, y, x, y)) if isinstance(part, Flooring)]
            z = min((level for floor in floors for level in floor._levels_at(x, y)), key=abs, default=0.0)
        return x, y, z

    def _part(self, given: Named) -> Part:
        """Return one of this layout's parts, given as itself or by name."""
        part: Part = self[given.name if isinstance(given, Part) else given]
        if isinstance(given, Part) and part is not given:
            raise NavError(f"{given._called()} is not a part of this layout")
        return part

    def _room(self, what: str, given: Named) -> Room:
        if isinstance(given, str) and not isinstance(self._store.parts.get(given), Room):
            rooms = [name for name, part in self._store.parts.items() if isinstance(part, Room)]
            raise NavError(f"{what} leads to {given!r}, but no room has that name{hint(given, rooms)}")
        room = self._part(given)
        if not isinstance(room, Room):
            raise NavError(f"{what} leads to {room._called()}, which is not a room")
        return room

    def _listed(self, parts: Named | Iterable[Named]) -> list[Part]:
        self._store.check_thread()
        given = [parts] if isinstance(parts, str | Part) else listed("parts", parts, MAX_LISTED)
        return list(dict.fromkeys(map(self._part, given)))
