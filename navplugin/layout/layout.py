"""The layout: a level as named parts."""

import difflib
import itertools
import math
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from navplugin._kernels import CHUNK, SEAM_CELLS
from navplugin.errors import NavError, PointLike, at_least, check_thread, key_set, number, point, positive, shown
from navplugin.layout.outlines import Bounds, checked_outline, checked_points, corridor_slabs
from navplugin.layout.parts import Area, Corridor, Door, Obstacle, Part, Room, Tiles

MAX_CELLS = 100_000_000  # within the bounds of each piece of floor, all told; a cell takes 12 bytes, and 3 a size
MAX_SPAN = 50_000  # cells from one side of all floors to the other
MAX_OFFSET = 100_000_000  # cells from the origin, or headrooms from z = 0
MAX_RAMP_SLABS = 10_000
STEP_HEADROOMS = 0.25  # floors that differ by no more than this share of the headroom join
CELLS_PER_TILE = 2  # the least that puts a column in the middle of every gap, whether it is odd or even tiles wide

_PartT = TypeVar("_PartT", bound=Part)


class Watcher(Protocol):
    """Something that keeps up with a layout."""

    def part_changed(self, part: Part, present: bool) -> None:
        """Note that a part was added or removed."""

    def door_changed(self, door: Door) -> None:
        """Note that a door was opened or shut."""


class Layout:
    """A level: rooms, corridors, doors, obstacles and areas, each with a name.

    It can be edited at any time, and an edit holds from each world's next step.

    Args:
        cell_size: The grid's spacing. A gap two cells wider than an agent always lets it through.
        headroom: Floors, and agents, this far apart in z do not meet.
    """

    def __init__(self, cell_size: float = 0.25, headroom: float = 2) -> None:
        self._cell_size = positive("cell_size", cell_size)
        self._headroom = positive("headroom", headroom)
        self._origin = 0.0  # the centre of column 0 and row 0
        self._parts: dict[str, Part] = {}
        self._floors: dict[Part, tuple[Bounds, int]] = {}  # with the cells that each takes
        self._cells = 0
        self._extent: list[Bounds] = []  # holds every floor, and may still hold those that were removed
        self._watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()
        self._thread = threading.get_ident()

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
        try:
            tiles = np.asarray(walkable)
        except ValueError:
            raise NavError("walkable must have rows of equal length") from None
        if tiles.ndim != 2 or tiles.size == 0 or tiles.dtype.kind not in "biuf":
            raise NavError(f"walkable must be a 2-D array of truth values, not {tiles.dtype} of shape {tiles.shape}")
        rows, columns = tiles.shape
        layout._check_size("the tile map", [Bounds(0, 0, columns * size, rows * size)])
        if tiles.dtype.kind == "f" and np.isnan(tiles).any():
            raise NavError("walkable holds NaN, which is neither open nor blocked")
        layout._add(Tiles("tiles", rows, columns, size, (tiles != 0).tobytes()))
        return layout

    @property
    def cell_size(self) -> float:
        """The grid's spacing."""
        return self._cell_size

    @property
    def headroom(self) -> float:
        """How far apart in z floors and agents must be not to meet."""
        return self._headroom

    def add_room(self, name: str, outline: Iterable[PointLike], z: float = 0) -> Room:
        """Add floor that is walled all round, also where it touches another room."""
        what = self._claim("room", name)
        return self._add(Room(name, checked_outline(f"the outline of {what}", outline), self._floor_height(what, z)))

    def add_corridor(self, name: str, points: Iterable[PointLike], width: float = 2) -> Corridor:
        """Add floor along a line, with flat ends. It opens the walls that it crosses or ends on.

        Differing z makes a ramp, which may be no steeper than a quarter of the headroom in one cell. A ramp
        makes a stairwell in any room that it comes up through.
        """
        what, step = self._claim("corridor", name), self._headroom * STEP_HEADROOMS
        line = checked_points(what, points, 2, SEAM_CELLS * self._cell_size)
        width = positive(f"the width of {what}", width)
        self._floor_height(what, line[0][2])
        for a, b in itertools.pairwise(line):
            if abs(b[2] - a[2]) > step * math.dist(a[:2], b[:2]) / self._cell_size:
                raise NavError(f"{what} is too steep from {a} to {b}; lengthen it, or use a smaller cell_size")
        if sum(abs(b[2] - a[2]) for a, b in itertools.pairwise(line)) > MAX_RAMP_SLABS * step / 2:
            raise NavError(f"{what} climbs more than the limit of {MAX_RAMP_SLABS * step / 2:g}")
        return self._add(Corridor(name, tuple(line), width, corridor_slabs(line, width, step / 2)))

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
        return self._add(Door(name, a, b, key_set(f"the keys of {what}", keys), seconds, has_z, self._set_open))

    def add_obstacle(self, name: str, outline: Iterable[PointLike], z: float = 0, height: float = 1) -> Obstacle:
        """Add a solid thing, which blocks the deck at z only. It need not be on the floor."""
        what = self._claim("obstacle", name)
        corners = checked_outline(f"the outline of {what}", outline)
        return self._add(Obstacle(name, corners, number(f"z of {what}", z), positive(f"the height of {what}", height)))

    def add_area(self, name: str, outline: Iterable[PointLike], cost: float = 3, z: float = 0) -> Area:
        """Make each unit of distance within an outline count `cost` times. Where areas overlap, the dearest counts."""
        what = self._claim("area", name)
        corners = checked_outline(f"the outline of {what}", outline)
        return self._add(Area(name, corners, number(f"z of {what}", z), at_least(f"the cost of {what}", cost, 1)))

    def remove(self, name: str) -> None:
        """Remove a part."""
        check_thread("a layout", self._thread)
        part = self[name]
        del self._parts[name]
        if part in self._floors:
            self._cells -= self._floors.pop(part)[1]
        for watcher in self._watchers:
            watcher.part_changed(part, False)

    def __getitem__(self, name: str) -> Any:
        """Return the part with a name."""
        if name not in self:
            likely = difflib.get_close_matches(name, self._parts, 1) if isinstance(name, str) else []
            raise NavError(f"no part is named {shown(name)}" + (f" (did you mean {likely[0]!r}?)" if likely else ""))
        return self._parts[name]

    def __contains__(self, name: object) -> bool:
        """Say whether a part has this name."""
        return isinstance(name, str) and name in self._parts

    def __iter__(self) -> Iterator[str]:
        """Iterate over the parts' names, oldest first. Parts may be added and removed meanwhile."""
        return iter(list(self._parts))

    def _claim(self, kind: str, name: str) -> str:
        """Check that a name is free, and return what messages call the part."""
        check_thread("a layout", self._thread)
        if not isinstance(name, str) or not name:
            raise NavError(f"a {kind}'s name must be a string that is not empty, not {shown(name)}")
        if name in self._parts:
            raise NavError(f"there is already a part named {name!r}; remove it first, or choose another name")
        return f"{kind} {name!r}"

    def _floor_height(self, what: str, z: float) -> float:
        height = number(f"z of {what}", z)
        if abs(height) > MAX_OFFSET * self._headroom:
            raise NavError(f"{what} is more than {MAX_OFFSET:,} headrooms from z = 0; use a larger headroom")
        return height

    def _check_size(self, what: str, pieces: Sequence[Bounds]) -> int:
        """Refuse pieces of floor that would make the grid too large, or else return the cells that they take."""
        cell = self._cell_size
        own = round(sum(each.widened(CHUNK * cell / 2).area() for each in pieces) / cell**2)
        if self._span([*self._extent, *pieces]) > MAX_SPAN:
            self._extent = [bounds for bounds, _ in self._floors.values()]
        cells, across = self._cells + own, self._span([*self._extent, *pieces])
        if cells > MAX_CELLS or across > MAX_SPAN:
            raise NavError(
                f"{what} makes the grid too large: {cells:,} cells (the limit is {MAX_CELLS:,}) and {across:,.0f}"
                f" across (the limit is {MAX_SPAN:,}) at cell_size {cell:g}; use a larger cell_size"
            )
        return own

    def _span(self, boxes: Iterable[Bounds]) -> float:
        """Return the cells from one side of some boxes to the other."""
        whole = Bounds.of_all(boxes)
        return max(whole.right - whole.left, whole.top - whole.bottom) / self._cell_size

    def _add(self, part: _PartT) -> _PartT:
        what, bounds = f"{type(part).__name__.lower()} {part.name!r}", part._bounds()
        if max(map(abs, bounds)) > MAX_OFFSET * self._cell_size:
            raise NavError(f"{what} is more than {MAX_OFFSET:,} cells from the origin; use a larger cell_size")
        if isinstance(part, Room | Corridor | Tiles):
            pieces = [Bounds.around(slab.outline) for slab in part._slabs] if isinstance(part, Corridor) else [bounds]
            cells = self._check_size(what, pieces)
            self._floors[part], self._extent = (bounds, cells), [Bounds.of_all([*self._extent, bounds])]
            self._cells += cells
        self._parts[part.name] = part
        for watcher in self._watchers:
            watcher.part_changed(part, True)
        return part

    def _set_open(self, door: Door, is_open: bool) -> None:
        check_thread("a layout", self._thread)
        if self._parts.get(door.name) is not door:
            raise NavError(f"door {door.name!r} has been removed from its layout")
        if door.is_open != is_open:
            object.__setattr__(door, "is_open", is_open)  # read-only to everyone else
            for watcher in self._watchers:
                watcher.door_changed(door)
