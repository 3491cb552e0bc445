"""The layout: a level as named parts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from numpy.typing import ArrayLike

from navplugin.errors import NavError, PointLike, Xyz, number, point, shown
from navplugin.layout import adding, modules
from navplugin.layout.adding import Named
from navplugin.layout.motion import Motion
from navplugin.layout.moving import middle_of, move_parts
from navplugin.layout.outlines import Bounds, contains
from navplugin.layout.parts import (
    Area,
    Corridor,
    Door,
    Flooring,
    Lift,
    Link,
    Module,
    Obstacle,
    Room,
    called,
    extremes_of,
    height_off,
)
from navplugin.layout.store import PartStore


class Layout:
    """A level: rooms, corridors, doors, obstacles, areas, links and lifts, each with a name.

    It can be edited at any time, and an edit holds from each world's next step.

    Args:
        cell_size: The grid's spacing. A gap two cells wider than an agent always lets it through.
        headroom: Floors, and agents, this far apart in z do not meet.
    """

    def __init__(self, cell_size: float = 0.25, headroom: float = 2) -> None:
        self._store = PartStore(cell_size, headroom)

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
        store = adding.tile_store(walkable, tile_size, cell_size, headroom)
        layout = cls(store.cell_size, store.headroom)
        layout._store = store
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
        return layout_of(loading.load_layout(storage.path_of(file), options))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the layout as TOML, which `load` reads back exactly. If that fails, an old file is left whole.

        A layout file that is there keeps its comments, and its `between` where that still holds. Any other file is
        never overwritten.
        """
        from navplugin.layout.files import saving, storage

        saving.save_layout(self._store, storage.path_of(file))

    def copy(self) -> "Layout":
        """Return an independent layout with the same parts. `copy.copy` and `copy.deepcopy` do the same."""
        return layout_of(self._store.copy())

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
        return self._store.cell_size

    @property
    def headroom(self) -> float:
        """How far apart in z floors and agents must be not to meet."""
        return self._store.headroom

    @property
    def bounds(self) -> tuple[Xyz, Xyz] | None:
        """The lowest and the highest corner of the box round all floor, or None if there is none."""
        self._store.check_thread()
        floors = (part for part in self._store.parts.values() if isinstance(part, Flooring))
        if not (points := [each for floor in floors for each in extremes_of(floor)]):
            return None
        xs, ys, zs = zip(*points, strict=True)
        return (float(min(xs)), float(min(ys)), float(min(zs))), (float(max(xs)), float(max(ys)), float(max(zs)))

    def add_room(
        self,
        name: str,
        outline: Iterable[PointLike],
        z: float = 0,
        *,
        height: float | None = None,
        has_floor: bool = True,
    ) -> Room:
        """Add floor that is walled all round, also where it touches another room. It is a wall to agents over `height`.

        With `has_floor=False` it adds no floor, walls or ceiling. It names the floor that is there, up to `height`.
        """
        return adding.add_room(self._store, name, outline, z, height, has_floor)

    def add_corridor(
        self, name: str, points: Iterable[PointLike], width: float = 2, *, height: float | None = None
    ) -> Corridor:
        """Add floor along a line, with flat ends. It opens the walls that it crosses or ends on.

        Differing z makes a ramp, which may be no steeper than a quarter of the headroom in one cell. A ramp
        makes a stairwell in any room that it comes up through. Where it is level, a room's `height` replaces its own.
        """
        return adding.add_corridor(self._store, name, points, width, height)

    def add_door(
        self,
        name: str,
        start: PointLike,
        end: PointLike,
        keys: Sequence[str] = (),
        open_time: float = 0,
        *,
        height: float | None = None,
    ) -> Door:
        """Add an open door, which opens any wall along it that has floor on both sides.

        An agent that holds one of `keys` can open it in `open_time` seconds, after which it stays open.
        Agents that are taller than `height` never get through.
        """
        return adding.add_door(self._store, name, start, end, keys, open_time, height)

    def add_obstacle(self, name: str, outline: Iterable[PointLike], z: float = 0, height: float = 1) -> Obstacle:
        """Add a solid thing, which blocks the deck at z only. If it is off the floor, short agents pass under it."""
        return adding.add_obstacle(self._store, name, outline, z, height)

    def add_area(self, name: str, outline: Iterable[PointLike], cost: float = 3, z: float = 0) -> Area:
        """Make each unit of distance within an outline count `cost` times. Where areas overlap, the dearest counts.

        A cost of `math.inf` makes it a wall, to all agents but those whose `costs` say otherwise.
        """
        return adding.add_area(self._store, name, outline, cost, z)

    def add_link(
        self,
        name: str,
        start: PointLike,
        end: PointLike,
        duration: float = 2,
        two_way: bool = True,
        *,
        keys: Sequence[str] = (),
        kind: str = "link",
        capacity: int = 1,
        max_radius: float | None = None,
        max_height: float | None = None,
    ) -> Link:
        """Add a vent, a ladder or a drop, which takes agents from a point of floor to another.

        A crossing takes `duration` seconds, which searches count. With `keys`, only the holders of one may use it.
        `kind` is any word by which the game chooses an animation. `capacity` is how many may be on it at once: they all
        go one way, in file. An agent that is over `max_radius` or `max_height` plans without it.
        """
        use = duration, two_way, keys, kind, capacity, max_radius, max_height
        return adding.add_link(self._store, name, start, end, *use)

    def add_lift(
        self,
        name: str,
        outline: Iterable[PointLike],
        stops: Iterable[PointLike],
        speed: float = 2,
        wait: float = 1,
        keys: Sequence[str] = (),
    ) -> Lift:
        """Add a lift or a ferry, which agents call, board and leave by themselves.

        Args:
            name: The part's.
            outline: The cabin's. While that stands at a stop, it is open where it meets other floor.
            stops: From 2 to 16 shifts of the outline, each (x, y, z), in the order of its run. It starts at the first.
            speed: In units a second.
            wait: The least seconds for which it stands at a stop.
            keys: If there are any, only the holders of one plan to use it.
        """
        return adding.add_lift(self._store, name, outline, stops, speed, wait, keys)

    def connect(
        self, name: str, first: Named, second: Named, *, width: float = 2, height: float | None = None
    ) -> Corridor:
        """Add a short corridor between two rooms, which passes through no other. It is a ramp if their z differs.

        It has at most two bends. Afterwards it is a corridor like any other, and stays put if a room is moved.
        """
        return adding.connect(self._store, name, first, second, width, height)

    def add_module(self, name: str, parts: Iterable[Named]) -> Module:
        """Make parts a module, which is moved and removed as one. A part can be in one module only."""
        return adding.add_module(self._store, name, parts)

    def dock(self, name: str, other: "Layout", *, at: PointLike = (0, 0, 0), turn: float = 0) -> Module:
        """Add a copy of another layout as a module, turned by `turn` degrees and with its origin `at` a point.

        Each of its parts is named "module/part".
        """
        what = adding.claim(self._store, "module", name)
        if not isinstance(other, Layout):
            raise NavError(f"{what} must be made of a Layout, not {shown(other)}")
        other._store.check_thread()
        motion = Motion(*point(f"the place of {what}", at), number(f"the turn of {what}", turn) % 360)
        return modules.dock(self._store, name, other._store, motion)

    def undock(self, module: Named) -> "Layout":
        """Remove a module, and return its parts as a layout of their own, where they were.

        The fittings that stand wholly on it go too. Agents stay behind.
        """
        whole = adding.part_of(self._store, module)
        if not isinstance(whole, Module):
            raise NavError(f"only a module can be undocked, and {called(whole)} is none")
        return layout_of(modules.undock(self._store, whole))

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
        moving = modules.without_modules(self._store, adding.listed_parts(self._store, parts))
        shift, turn = point("by", by), number("turn", turn)
        pivot = None if about is None else point("about", about)
        if moving and (any(shift) or turn % 360):
            motion = Motion.about(pivot or middle_of(moving), turn, shift) if turn else Motion(*shift)
            if shift[2]:
                adding.floor_height(self._store, "the shift", shift[2])
            move_parts(self._store, moving, motion)

    def remove(self, name: Named) -> None:
        """Remove a part; or a module, with all its parts."""
        modules.remove(self._store, adding.part_of(self._store, name))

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
        near, headroom = self._store.near(Bounds(x, y, x, y)), self._store.headroom
        rooms = [each for each in near if isinstance(each, Room) and contains(each.outline, x, y)]
        if len(position) == 3:
            rooms = [room for room in rooms if height_off(room, z, headroom) < headroom / 2]
        return min(reversed(rooms), key=lambda room: height_off(room, z, headroom), default=None)

    def __getitem__(self, name: str) -> Any:
        """Return the part with a name."""
        return adding.part_named(self._store, name)

    def __contains__(self, name: object) -> bool:
        """Say whether a part has this name."""
        self._store.check_thread()
        return isinstance(name, str) and name in self._store.parts

    def __iter__(self) -> Iterator[str]:
        """Iterate over the parts' names, oldest first. Parts may be added and removed meanwhile."""
        self._store.check_thread()
        return iter(list(self._store.parts))


def store_of(layout: Layout) -> PartStore:
    """Return what is behind a layout, for the rest of the package to work with."""
    return layout._store


def layout_of(store: PartStore) -> Layout:
    """Return a layout with a store behind it."""
    layout = Layout(store.cell_size, store.headroom)
    layout._store = store
    return layout
