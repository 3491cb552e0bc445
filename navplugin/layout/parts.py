"""The parts of a layout. `Layout.add_*` makes them; but for a door's state, they never change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from navplugin.errors import Xyz
from navplugin.layout.outlines import Bounds, Outline, Slab


@dataclass(frozen=True, eq=False)
class Part:
    """Anything in a layout."""

    name: str

    def _bounds(self) -> Bounds:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _Outlined(Part):
    outline: Outline
    z: float

    def _bounds(self) -> Bounds:
        return Bounds.around(self.outline)


@dataclass(frozen=True, eq=False)
class Room(_Outlined):
    """Floor, walled all round."""


@dataclass(frozen=True, eq=False)
class Obstacle(_Outlined):
    """A solid thing standing on a deck."""

    height: float


@dataclass(frozen=True, eq=False)
class Area(_Outlined):
    """Floor on which each unit of distance counts `cost` times."""

    cost: float


@dataclass(frozen=True, eq=False)
class Corridor(Part):
    """Floor along a line, which opens the walls that it crosses or ends on."""

    points: tuple[Xyz, ...]
    width: float
    _slabs: tuple[Slab, ...] = field(repr=False)

    @cached_property
    def _is_ramp(self) -> bool:
        return any(each[2] != self.points[0][2] for each in self.points)

    def _bounds(self) -> Bounds:
        return Bounds.around([corner for slab in self._slabs for corner in slab.outline])


@dataclass(frozen=True, eq=False)
class Tiles(Part):
    """The floor that `Layout.from_array` makes."""

    rows: int
    columns: int
    tile_size: float
    _walkable: bytes = field(repr=False)

    def _bounds(self) -> Bounds:
        return Bounds(0, 0, self.columns * self.tile_size, self.rows * self.tile_size)


@dataclass(frozen=True, eq=False)
class Door(Part):
    """An opening that can be shut. Shut, it is a wall to all but the holders of one of its keys."""

    start: Xyz
    end: Xyz
    keys: frozenset[str]
    open_time: float
    _has_z: bool = field(repr=False)  # without, it stands on the floor nearest 0
    _set_open: Callable[["Door", bool], None] = field(repr=False)
    is_open: bool = True

    def open(self) -> None:
        """Open the door, at once."""
        self._set_open(self, True)

    def close(self) -> None:
        """Shut the door, at once. An agent in the doorway walks out of it."""
        self._set_open(self, False)

    def _bounds(self) -> Bounds:
        return Bounds.around([self.start, self.end])
