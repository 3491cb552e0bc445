"""The parts of a layout. `Layout.add_*` makes them, and only their layout changes them.

Games see the classes. What the rest of the package needs to know of a part, it asks of the functions below them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from navplugin._kernels import Polygon
from navplugin.errors import NavError, Xyz, whole_number
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Outline, Slab, contains, corridor_slabs
from navplugin.layout.tiles import TileMap

if TYPE_CHECKING:  # only a bake or a file makes one
    from navplugin.layout.baked import BakedMap

Fields: TypeAlias = dict[str, Any]  # new values for some of a part's attributes
Flip: TypeAlias = Callable[["Switched", str, object], None]  # sets one of a part's states
AnyPart = TypeVar("AnyPart", bound="Part")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Part:
    """Anything in a layout."""

    name: str


class Flooring(Part):
    """A part that is floor."""


class Switched(Part):
    """A part with a state that the game flips, which changes no shape."""

    _flip: Flip | None = None  # its layout's, while it has one

    def _set(self, state: str, value: object) -> None:
        if self._flip is None:
            raise NavError(f"{called(self)} has been removed from its layout")
        self._flip(self, state, value)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class _Outlined(Part):
    """A part that lies within an outline."""

    outline: Outline
    z: float


@dataclass(frozen=True, eq=False)
class Room(_Outlined, Flooring):
    """Floor, walled all round. Unless it `has_floor`, it only names the floor that is there, as in a baked level."""

    height: float | None = None
    has_floor: bool = True


@dataclass(frozen=True, eq=False)
class Obstacle(_Outlined):
    """A solid thing, from `z` up. Agents that are short enough pass under it."""

    height: float

    @cached_property  # type: ignore[misc]  # it is still a field, which `set_solid` drops until it is next read
    def outline(self) -> Outline:
        """Its corners."""
        return self._polygon.outline()

    @cached_property
    def _polygon(self) -> Polygon:
        return Polygon(self.outline)


@dataclass(frozen=True, eq=False)
class Area(_Outlined):
    """Floor on which each unit of distance counts `cost` times. An infinite cost forbids it."""

    cost: float


@dataclass(frozen=True, eq=False)
class Corridor(Flooring):
    """Floor along a line, which opens the walls that it crosses or ends on."""

    points: tuple[Xyz, ...]
    width: float
    _most_rise: float = field(repr=False)  # of one slab
    height: float | None = None

    @cached_property
    def _slabs(self) -> tuple[Slab, ...]:
        return corridor_slabs(self.points, self.width, self._most_rise)

    @cached_property
    def _is_ramp(self) -> bool:
        return any(each[2] != self.points[0][2] for each in self.points)


@dataclass(frozen=True, eq=False)
class TileFloor(Flooring):
    """The floor that `Layout.from_array` makes."""

    rows: int
    columns: int
    tile_size: float
    _map: TileMap = field(repr=False)


@dataclass(frozen=True, eq=False)
class BakedFloor(Flooring):
    """The floor that `bake` makes of a model."""

    _map: "BakedMap" = field(repr=False)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class _Span(Switched):
    """A part that joins two points."""

    start: Xyz
    end: Xyz
    keys: frozenset[str]


@dataclass(frozen=True, eq=False)
class Door(_Span):
    """An opening that can be shut. Shut, it is a wall to all but the holders of one of its keys."""

    open_time: float
    _has_z: bool = field(repr=False)  # without, it stands on the floor nearest its z, however far that is
    is_open: bool = True
    height: float | None = None

    def open(self) -> None:
        """Open the door, at once."""
        self._set("is_open", True)

    def close(self) -> None:
        """Shut the door, at once. An agent in the doorway walks out of it."""
        self._set("is_open", False)


@dataclass(frozen=True, eq=False)
class Link(_Span):
    """A vent, a ladder or a drop. If it has keys, only the holders of one may use it."""

    duration: float
    two_way: bool
    is_enabled: bool = True
    kind: str = "link"
    capacity: int = 1
    max_radius: float | None = None
    max_height: float | None = None

    def enable(self) -> None:
        """Let agents use the link."""
        self._set("is_enabled", True)

    def disable(self) -> None:
        """Keep agents off the link. One that is on it finishes its crossing."""
        self._set("is_enabled", False)


@dataclass(frozen=True, eq=False)
class Lift(Switched, Flooring):
    """A cabin that carries agents and bodies between its stops.

    Attributes:
        stop: The index of the stop at which it stands; or, if it `is_moving`, of the one that it is bound for.
        calls: The stops to which `call` has sent it, and at which it has yet to arrive.
    """

    outline: Outline
    stops: tuple[Xyz, ...]
    speed: float
    wait: float
    keys: frozenset[str]
    stop: int = 0
    is_moving: bool = False
    is_enabled: bool = True
    calls: tuple[int, ...] = ()
    _progress: tuple[int, float] = field(default=(0, 1.0), repr=False)  # from which stop, and how much of the way

    @property
    def offset(self) -> Xyz:
        """Where the cabin is: how far its outline is shifted, and the height of its floor."""
        return offset_along(self, *self._progress)

    def call(self, index: int) -> None:
        """Send the cabin to a stop, as a button does. It serves any that are wanted on its way first."""
        index = whole_number(f"the stop of {called(self)}", index, 0, len(self.stops) - 1)
        is_new = index not in self.calls and (self.is_moving or index != self.stop)
        self._set("calls", (*self.calls, index) if is_new else self.calls)

    def enable(self) -> None:
        """Let the lift run."""
        self._set("is_enabled", True)

    def disable(self) -> None:
        """Keep the cabin where it is, once any trip is over. Agents find another way, and calls are kept."""
        self._set("is_enabled", False)


@dataclass(frozen=True, eq=False)
class Module(Part):
    """Parts that move, and are removed, as one. `parts` has their names."""

    parts: tuple[str, ...]


def kind_of(part: Part) -> str:
    """Return a part's class in words, as "baked floor"."""
    return re.sub(r"\B(?=[A-Z])", " ", type(part).__name__).lower()


def called(part: Part) -> str:
    """Return what messages call a part."""
    return f"{kind_of(part)} {part.name!r}"


def changed(part: AnyPart, fields: Fields) -> AnyPart:
    """Return a copy of a part, in no layout, with some fields replaced."""
    twin = object.__new__(type(part))
    vars(twin).update(vars(part))
    if fields:
        rewrite(twin, fields)
    set_flip(twin, None)
    return twin


def rewrite(part: Part, fields: Fields) -> Fields:
    """Change a part, which is read-only to all but its layout. Return the fields as they were."""
    former, own = {}, part.__dict__
    for name in fields:
        former[name], own[name] = getattr(part, name), fields[name]
    own["_bounds"] = None
    return former


def age_of(part: Part) -> int:
    """Return a number that is greater for a part that was added to its layout later."""
    age: int = part.__dict__["_age"]
    return age


def set_age(part: Part, age: int) -> None:
    """Give a part that number."""
    vars(part)["_age"] = age


def set_flip(part: Part, flip: Flip | None) -> None:
    """Tell a door or a link what flips it: its layout, or nothing once it has left that."""
    if isinstance(part, Switched):
        vars(part)["_flip"] = flip


@overload
def map_of(floor: TileFloor) -> TileMap: ...
@overload
def map_of(floor: BakedFloor) -> "BakedMap": ...
def map_of(floor: TileFloor | BakedFloor) -> "TileMap | BakedMap":
    """Return what a tile floor or a baked floor is made of."""
    return floor._map


def with_map(floor_map: "TileMap | BakedMap") -> Fields:
    """Return the change that makes a floor of another map."""
    return {"_map": floor_map}


def polygon_of(obstacle: Obstacle) -> Polygon:
    """Return an obstacle's outline as kernels read it."""
    return obstacle._polygon


def set_solid(obstacle: Obstacle, polygon: Polygon, z: float, height: float) -> None:
    """Give an obstacle another shape."""
    own = obstacle.__dict__
    own["_polygon"], own["z"], own["height"], own["_bounds"] = polygon, z, height, None
    own.pop("outline", None)


def is_floor(part: Part) -> bool:
    """Say whether a part makes floor, and does not only stand on some."""
    return isinstance(part, Flooring) and getattr(part, "has_floor", True)


def rise_of(room: Room | Area, headroom: float) -> float:
    """Return how far the floor in a room may climb above its z. Only one with no floor of its own has any such."""
    return max(0.0, (room.height or 0.0) - headroom) if isinstance(room, Room) and not room.has_floor else 0.0


def height_off(room: Room | Area, z: float, headroom: float) -> float:
    """Return how far a height is above or below those of a room's floor."""
    return max(room.z - z, z - room.z - rise_of(room, headroom), 0.0)


def slabs_of(corridor: Corridor) -> tuple[Slab, ...]:
    """Return the plane pieces of a corridor's floor."""
    return corridor._slabs


def is_ramp(part: Part) -> bool:
    """Say whether a part is a corridor that climbs."""
    return isinstance(part, Corridor) and part._is_ramp


def has_z(door: Door) -> bool:
    """Say whether a door was given a height, which keeps it to the deck there."""
    return door._has_z


def door_at_height(door: Door, z: float) -> Door:
    """Return a copy of a door that has been given a height."""
    return changed(door, {"start": (*door.start[:2], z), "end": (*door.end[:2], z), "_has_z": True})


def outline_at(lift: Lift, offset: Xyz) -> Outline:
    """Return the outline of a cabin that is at some offset."""
    return Motion(*offset).of_outline(lift.outline)


def offset_along(lift: Lift, origin: int, share: float) -> Xyz:
    """Return where a cabin is when it has come a share of the way from a stop."""
    if not lift.is_moving or share == 1:
        return lift.stops[lift.stop]
    (ax, ay, az), (bx, by, bz) = lift.stops[origin], lift.stops[lift.stop]
    return ax + (bx - ax) * share, ay + (by - ay) * share, az + (bz - az) * share


def set_progress(lift: Lift, origin: int, share: float) -> None:
    """Say how far a cabin has come from a stop. That is no edit: under way, it is no part of the grid."""
    vars(lift)["_progress"] = origin, share


def is_in_service(link: Link) -> bool:
    """Say whether a link is enabled, and has not been removed."""
    return link.is_enabled and link._flip is not None


def admits(link: Link, keys: frozenset[str], height: float) -> bool:
    """Say whether a link is for an agent with some keys and of some height."""
    has_key = not link.keys or not link.keys.isdisjoint(keys)
    return has_key and (link.max_height is None or height <= link.max_height)


def takes_radius(link: Link, radius: float) -> bool:
    """Say whether a link is wide enough for an agent."""
    return link.max_radius is None or radius <= link.max_radius


def bounds_of(part: Part) -> Bounds:
    """Return the bounds of any part but a module."""
    bounds: Bounds | None = part.__dict__.get("_bounds")
    if bounds is None:
        bounds = part.__dict__["_bounds"] = _measured(part)
    return bounds


def _measured(part: Part) -> Bounds:
    match part:
        case Obstacle():
            return Bounds(*part._polygon.bounds())
        case _Outlined():
            return Bounds.around(part.outline)
        case _Span():
            return Bounds.around([part.start, part.end])
        case Corridor() | Lift():
            return Bounds.of_all(pieces_of(part))
    return _map_in(part).bounds()


def moved_by(part: Part, motion: Motion) -> Fields:
    """Return what a motion would change of any part but a module."""
    match part:
        case Obstacle():
            polygon = part._polygon.moved(motion)
            return {"outline": polygon.outline(), "_polygon": polygon, "z": part.z + motion.z}
        case _Outlined():
            return {"outline": motion.of_outline(part.outline), "z": part.z + motion.z}
        case _Span():
            return {"start": motion.of_point(part.start), "end": motion.of_point(part.end)}
        case Corridor():
            points = tuple(map(motion.of_point, part.points))
            return {"points": points, "_slabs": corridor_slabs(points, part.width, part._most_rise)}
        case Lift():
            stops = tuple(map(Motion(0.0, 0.0, motion.z, motion.turn).of_point, part.stops))
            return {"outline": motion.of_outline(part.outline), "stops": stops}
    floor_map = _map_in(part)
    return with_map(floor_map.at(floor_map.pose.then(motion)))


def pieces_of(floor: Flooring) -> list[Bounds]:
    """Return boxes that hold all of a floor, and whose cells count towards the limit."""
    if isinstance(floor, Lift):
        return [Bounds.around(outline_at(floor, stop)) for stop in floor.stops]
    return [Bounds.around(slab.outline) for slab in floor._slabs] if isinstance(floor, Corridor) else [bounds_of(floor)]


def levels_at(floor: Flooring, x: float, y: float) -> list[float]:
    """Return a floor's heights at a point. A lift has one at each stop, wherever its cabin is."""
    match floor:
        case Room():
            return [floor.z] if floor.has_floor and contains(floor.outline, x, y) else []
        case Corridor():
            return [slab.height_at(x, y) for slab in floor._slabs if contains(slab.outline, x, y)]
        case Lift():
            return [z for dx, dy, z in floor.stops if contains(floor.outline, x - dx, y - dy)]
    return _map_in(floor).levels_at(x, y)


def bears(floor: Flooring, p: Xyz, headroom: float) -> bool:
    """Say whether a point stands on a floor."""
    return any(abs(level - p[2]) < headroom / 2 for level in levels_at(floor, p[0], p[1]))


def extremes_of(floor: Flooring) -> list[Xyz]:
    """Return points whose bounding box is that of a floor."""
    match floor:
        case Room():
            return [(x, y, floor.z) for x, y in floor.outline if floor.has_floor]
        case Corridor():
            return [*floor.points, *((x, y, floor.points[0][2]) for slab in floor._slabs for x, y in slab.outline)]
        case Lift():
            return [(x, y, stop[2]) for stop in floor.stops for x, y in outline_at(floor, stop)]
    return _map_in(floor).extremes()


def _map_in(part: Part) -> "TileMap | BakedMap":
    if not isinstance(part, TileFloor | BakedFloor):
        raise TypeError(f"{called(part)} has no shape of its own")
    return part._map
