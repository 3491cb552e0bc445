"""The parts of a layout. `Layout.add_*` makes them, and only their layout changes them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from navplugin.errors import NavError, Xyz
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.outlines import Bounds, Outline, Slab, contains, corridor_slabs

Fields: TypeAlias = dict[str, Any]  # new values for some of a part's attributes


@dataclass(frozen=True, eq=False)
class Part:
    """Anything in a layout."""

    name: str

    def _kind(self) -> str:
        """Return its class in words, as "baked floor"."""
        return re.sub(r"\B(?=[A-Z])", " ", type(self).__name__).lower()

    def _called(self) -> str:
        """Return what messages call it."""
        return f"{self._kind()} {self.name!r}"

    def _bounds(self) -> Bounds:
        raise NotImplementedError

    def _moved(self, motion: Motion) -> Fields:
        """Return what a motion would change."""
        raise NotImplementedError


class Flooring(Part):
    """A part that is floor."""

    def _pieces(self) -> list[Bounds]:
        """Return boxes that hold all its floor, and whose cells count towards the limit."""
        return [self._bounds()]

    def _levels_at(self, x: float, y: float) -> list[float]:
        """Return the heights of its floor at a point."""
        raise NotImplementedError

    def _extremes(self) -> list[Xyz]:
        """Return points whose bounding box is that of its floor."""
        raise NotImplementedError

    def _bears(self, p: Xyz, headroom: float) -> bool:
        """Say whether a point stands on it."""
        return any(abs(level - p[2]) < headroom / 2 for level in self._levels_at(p[0], p[1]))


class Switched(Part):
    """A part with a state that the game flips, which changes no shape."""

    _flip: Callable[["Switched", str, bool], None] | None = None  # its layout's, while it has one

    def _set(self, state: str, value: bool) -> None:
        if self._flip is None:
            raise NavError(f"{self._called()} has been removed from its layout")
        self._flip(self, state, value)


@dataclass(frozen=True, eq=False)
class _Outlined(Part):
    outline: Outline
    z: float

    def _bounds(self) -> Bounds:
        return Bounds.around(self.outline)

    def _moved(self, motion: Motion) -> Fields:
        return {"outline": motion.of_outline(self.outline), "z": self.z + motion.z}


@dataclass(frozen=True, eq=False)
class Room(_Outlined, Flooring):
    """Floor, walled all round."""

    def _levels_at(self, x: float, y: float) -> list[float]:
        return [self.z] if contains(self.outline, x, y) else []

    def _extremes(self) -> list[Xyz]:
        return [(x, y, self.z) for x, y in self.outline]


@dataclass(frozen=True, eq=False)
class Obstacle(_Outlined):
    """A solid thing standing on a deck."""

    height: float


@dataclass(frozen=True, eq=False)
class Area(_Outlined):
    """Floor on which each unit of distance counts `cost` times."""

    cost: float


@dataclass(frozen=True, eq=False)
class Corridor(Flooring):
    """Floor along a line, which opens the walls that it crosses or ends on."""

    points: tuple[Xyz, ...]
    width: float
    _most_rise: float = field(repr=False)  # of one slab

    @cached_property
    def _slabs(self) -> tuple[Slab, ...]:
        return corridor_slabs(self.points, self.width, self._most_rise)

    @cached_property
    def _is_ramp(self) -> bool:
        return any(each[2] != self.points[0][2] for each in self.points)

    def _moved(self, motion: Motion) -> Fields:
        points = tuple(map(motion.of_point, self.points))
        return {"points": points, "_slabs": corridor_slabs(points, self.width, self._most_rise)}

    def _bounds(self) -> Bounds:
        return Bounds.of_all(self._pieces())

    def _pieces(self) -> list[Bounds]:
        return [Bounds.around(slab.outline) for slab in self._slabs]

    def _levels_at(self, x: float, y: float) -> list[float]:
        return [slab.height_at(x, y) for slab in self._slabs if contains(slab.outline, x, y)]

    def _extremes(self) -> list[Xyz]:
        return [*self.points, *((x, y, self.points[0][2]) for slab in self._slabs for x, y in slab.outline)]


@dataclass(frozen=True, eq=False)
class TileFloor(Flooring):
    """The floor that `Layout.from_array` makes."""

    rows: int
    columns: int
    tile_size: float
    _walkable: bytes = field(repr=False)
    _pose: Motion = field(default=AT_REST, repr=False)  # takes the map's own corner and axes to the layout's

    def _bounds(self) -> Bounds:
        return self._pose.of_bounds(Bounds(0, 0, self.columns * self.tile_size, self.rows * self.tile_size))

    def _moved(self, motion: Motion) -> Fields:
        return {"_pose": self._pose.then(motion)}

    def _levels_at(self, x: float, y: float) -> list[float]:
        column, row = (math.floor(each / self.tile_size) for each in self._pose.undone().of_xy((x, y)))
        on_map = 0 <= column < self.columns and 0 <= row < self.rows
        return [self._pose.z] if on_map and self._walkable[row * self.columns + column] else []

    def _extremes(self) -> list[Xyz]:
        left, bottom, right, top = self._bounds()
        return [(left, bottom, self._pose.z), (right, top, self._pose.z)]


@dataclass(frozen=True, eq=False)
class _Span(Switched):
    start: Xyz
    end: Xyz
    keys: frozenset[str]

    def _bounds(self) -> Bounds:
        return Bounds.around([self.start, self.end])

    def _moved(self, motion: Motion) -> Fields:
        return {"start": motion.of_point(self.start), "end": motion.of_point(self.end)}


@dataclass(frozen=True, eq=False)
class Door(_Span):
    """An opening that can be shut. Shut, it is a wall to all but the holders of one of its keys."""

    open_time: float
    _has_z: bool = field(repr=False)  # without, it stands on the floor nearest its z, however far that is
    is_open: bool = True

    def open(self) -> None:
        """Open the door, at once."""
        self._set("is_open", True)

    def close(self) -> None:
        """Shut the door, at once. An agent in the doorway walks out of it."""
        self._set("is_open", False)


@dataclass(frozen=True, eq=False)
class Link(_Span):
    """A vent, a ladder, a lift or a drop. If it has keys, only the holders of one may use it."""

    duration: float
    two_way: bool
    is_enabled: bool = True

    def enable(self) -> None:
        """Let agents use the link."""
        self._set("is_enabled", True)

    def disable(self) -> None:
        """Keep agents off the link. One that is on it finishes its crossing."""
        self._set("is_enabled", False)

    def _admits(self, keys: frozenset[str]) -> bool:
        """Say whether the holder of some keys may use it now."""
        return self.is_enabled and self._flip is not None and (not self.keys or not self.keys.isdisjoint(keys))


@dataclass(frozen=True, eq=False)
class Module(Part):
    """Parts that move, and are removed, as one. `parts` has their names."""

    parts: tuple[str, ...]
