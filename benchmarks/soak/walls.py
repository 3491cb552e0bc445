"""Where a layout's walls are, worked out from its parts' public attributes by Shapely, and not by the package.

Where the manual leaves a tolerance, as round a door or a ramp, the wall is left out. So a fault is never imagined.
"""

import functools
import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, LineString, Polygon

from navplugin import Corridor, Door, Layout, Lift, Obstacle, Room

Floats = NDArray[np.float64]
LEVEL = 1e-4  # heights this close are one deck
SEAM = 0.02  # cracks narrower than twice this are taken for floor


class Shape(NamedTuple):
    """A part, as far as it makes walls."""

    kind: str  # "room", "corridor", "cabin", "floor" (of any other kind), "obstacle", "door" or "shut door"
    points: tuple[tuple[float, ...], ...]
    low: float
    high: float
    width: float = 0.0


def shapes_of(layout: Layout, known: Mapping[str, Shape]) -> dict[str, Shape]:
    """Return the parts that make walls, by name. `known` has those that show no outline, such as a tile map."""
    found = {}
    for name in layout:
        part = layout[name]
        if isinstance(part, Room | Obstacle):
            found[name] = Shape("room" if isinstance(part, Room) else "obstacle", tuple(part.outline), part.z, part.z)
        elif isinstance(part, Corridor):
            heights = [point[2] for point in part.points]
            found[name] = Shape("corridor", part.points, min(heights), max(heights), part.width)
        elif isinstance(part, Door):
            kind = "door" if part.is_open else "shut door"
            found[name] = Shape(kind, (part.start, part.end), part.start[2], part.start[2])
        elif isinstance(part, Lift):  # as if a cabin stood at every stop, with a sill on every side
            rim = Polygon(part.outline).buffer(1.5 * layout.cell_size, join_style="mitre").exterior.coords
            for index, (dx, dy, z) in enumerate(part.stops):
                found[f"{name}, stop {index}"] = Shape("cabin", tuple((x + dx, y + dy) for x, y in rim), z, z)
        elif name in known:
            found[name] = known[name]
    return found


@functools.lru_cache(maxsize=256)
def seen_from_above(shape: Shape) -> Geometry:
    """Return a shape's polygon, or a door's line."""
    points = [point[:2] for point in shape.points]
    if shape.kind == "corridor":
        return LineString(points).buffer(shape.width / 2, cap_style="flat", join_style="mitre")
    return LineString(points) if "door" in shape.kind else Polygon(points)


@functools.lru_cache(maxsize=8)
def floor_and_walls(shapes: tuple[Shape, ...], z: float | None, cell_size: float) -> tuple[Geometry, list[Geometry]]:
    """Return the floor that rooms, corridors and doors make, and the walls of the deck at a height."""
    floors = [seen_from_above(each) for each in shapes if each.kind != "door"]
    closed = shapely.union_all(shapely.buffer(floors, SEAM, join_style="mitre")).buffer(-SEAM, join_style="mitre")
    floor = shapely.union_all([closed, *floors])  # closing the cracks can sharpen a blunt corner into the floor
    shapely.prepare(floor)
    gaps = [
        shapely.buffer(seen_from_above(each), cell_size if each.kind == "door" else SEAM, quad_segs=2)
        for each in shapes
        if each.kind != "room"
    ]
    rims = shapely.boundary([seen_from_above(each) for each in shapes if each.kind == "room" and each.low == z])
    inner = shapely.difference(rims, shapely.union_all(gaps))
    return floor, list(shapely.get_parts([floor.boundary, *inner]))


class Deck:
    """What stops an agent at one height; or, with None, between decks, where only the rim of all floor counts."""

    def __init__(self, shapes: list[Shape], z: float | None, layout: Layout) -> None:
        near = [each for each in shapes if z is None or each.low - layout.headroom < z < each.high + layout.headroom]
        fixed = [each._replace(kind=each.kind.removeprefix("shut ")) for each in near if each.kind != "obstacle"]
        self.floor, walls = floor_and_walls(tuple(fixed), z, layout.cell_size)
        solid = [each for each in near if each.kind in ("obstacle", "shut door") and each.low == z]
        self.walls = shapely.STRtree([*walls, *map(seen_from_above, solid)])

    def clearances(self, points: Floats) -> Floats:
        """Return each point's distance from the nearest wall, which is 0 off the floor and in an obstacle."""
        found = np.zeros(len(points))
        (rows, _), distances = self.walls.query_nearest(shapely.points(points[:, :2]), return_distance=True)
        found[rows] = distances
        return found * shapely.contains_xy(self.floor, points[:, 0], points[:, 1])

    def is_cut_through(self, start: Floats, end: Floats, reach: float) -> bool:
        """Say whether a wall lies between two points that no walk of some length can get round."""
        crossed = self.walls.query(LineString([start[:2], end[:2]]), predicate="intersects")
        corners = shapely.get_coordinates(self.walls.geometries[crossed])
        return len(crossed) > 0 and all(math.dist(start[:2], at) + math.dist(at, end[:2]) > reach for at in corners)


class Walls:
    """A layout's walls at one moment."""

    def __init__(self, layout: Layout, shapes: dict[str, Shape]) -> None:
        self.layout, self.shapes = layout, shapes
        self._levels = sorted({each.low for each in shapes.values() if each.kind in ("room", "floor")})
        self._decks: dict[float | None, Deck] = {}

    def deck_at(self, z: float) -> Deck:
        """Return what stops an agent at a height."""
        level = next((each for each in self._levels if abs(each - z) < LEVEL), None)
        if level not in self._decks:
            self._decks[level] = Deck(list(self.shapes.values()), level, self.layout)
        return self._decks[level]

    def clearances(self, points: Floats, heights: Floats | None = None) -> Floats:
        """Return each point's distance from the nearest wall at its own height, or at another."""
        found, heights = np.zeros(len(points)), points[:, 2] if heights is None else heights
        for z in np.unique(heights):
            found[heights == z] = self.deck_at(z).clearances(points[heights == z])
        return found

    def with_cabins_of(self, lifts: list[Lift]) -> "Walls":
        """Return these walls with no cabins but those of some lifts, each at the stop at which it stands."""
        kept = {f"{lift.name}, stop {lift.stop}" for lift in lifts}
        shapes = {name: each for name, each in self.shapes.items() if each.kind != "cabin" or name in kept}
        return Walls(self.layout, shapes)

    def with_open(self, doors: Collection[str]) -> "Walls":
        """Return these walls with some of their shut doors open."""
        opened = {name: self.shapes[name]._replace(kind="door") for name in doors}
        return Walls(self.layout, self.shapes | opened) if opened else self

    def has_floor(self, point: Floats) -> bool:
        """Say whether there is floor at a point's height. Between decks, `clearances` takes the floor of any deck."""
        floor = Deck(list(self.shapes.values()), point[2], self.layout).floor
        return bool(shapely.contains_xy(floor, point[0], point[1]))

    def surely_fit(self, points: Floats, radii: Any) -> Any:
        """Say which discs are a cell clear of all that could be a wall: here a doubt counts against them."""
        reach, fits = np.add(radii, self.layout.cell_size), np.ones(len(points), bool)
        fits[self._doubtful.query(shapely.points(points[:, :2]), predicate="dwithin", distance=reach)[0]] = False
        return fits

    @functools.cached_property
    def _doubtful(self) -> shapely.STRtree:
        parts = [(each.kind, seen_from_above(each)) for each in self.shapes.values()]
        return shapely.STRtree([shapely.boundary(part) if kind == "room" else part for kind, part in parts])

    def moved_since(self, earlier: "Walls") -> list[Geometry]:
        """Return the floors that have moved since an earlier moment, as they were and are. A new one may have too."""
        if earlier is self:
            return []
        floors = {name: each for name, each in self.shapes.items() if each.kind in ("room", "corridor", "cabin")}
        pairs = [(earlier.shapes.get(name), each) for name, each in floors.items()]
        return [seen_from_above(each) for pair in pairs if pair[0] != pair[1] for each in pair if each]
