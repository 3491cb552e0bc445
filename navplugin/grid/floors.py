"""The kinds of floor that a chunk is built from: slabs, tile maps and baked terrain."""

import functools
import math
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from navplugin._kernels import LOW_EDGE, FloorSampler, tile_edges
from navplugin.layout.baked import BakedMap
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.outlines import Bounds, Line, Slab, contains, sides
from navplugin.layout.parts import Part
from navplugin.layout.tiles import TileMap

WALL_CLIMB_HEADROOMS = 0.25  # a baked wall is cut into pieces that climb no more, so that none reaches another deck


class Doorway(NamedTuple):
    """A door, stood on its floor."""

    line: Line
    z: float
    number: int


class TerrainWall(NamedTuple):
    """A baked wall in the layout's space, with its floor on the left."""

    line: Line
    low: float  # of the floor along it
    high: float
    kind: int  # as in the kernels' BakedWall

    @property
    def is_ledge(self) -> bool:
        """Whether other floor can join it."""
        return self.kind >= LOW_EDGE

    @property
    def z(self) -> float:
        """The height of the floor at its middle."""
        return (self.low + self.high) / 2


class Terrain:
    """A baked floor in the layout's space. Any change to the part makes a new one."""

    def __init__(self, baked: BakedMap) -> None:
        self.pose, self.cell, self.headroom = baked.pose, baked.recipe.cell_size, baked.recipe.agent_height
        self._baked, self._back = baked, baked.pose.undone()
        self._window: tuple[Bounds, FloorSampler] | None = None

    def coarser(self, cell: float) -> float:
        """Return a grid's cell size or, up to twice that, its own: a bake may give its floor a finer grid."""
        return min(max(cell, self.cell), 2 * cell)

    def sampler(self, box: Bounds) -> FloorSampler:
        """Return a sampler for a box of the layout. The last is kept, as a chunk asks about many points."""
        if not self._window or Bounds.of_all([self._window[0], box]) != self._window[0]:
            self._window = box.widened(self.cell), self._sampler_for(box.widened(self.cell))
        return self._window[1]

    def levels_at(self, x: float, y: float) -> list[float]:
        """Return the floor's heights at a point."""
        u, v = self._back.of_xy((x, y))
        spot = Bounds(x, y, x, y)
        sampler = self._window[1] if self._window and self._window[0].meets(spot) else self._sampler_for(spot)
        return [level + self.pose.z for level in sampler.levels_at(u / self.cell, v / self.cell)]

    def heights_between(self, box: Bounds, low: float, high: float) -> tuple[float, float]:
        """Return the least and the greatest of the floor's heights within a range, in and around a box."""
        least, most = self._sampler_for(box).heights_between(low - self.pose.z, high - self.pose.z)
        return least + self.pose.z, most + self.pose.z

    def walls_in(self, box: Bounds) -> Iterator[TerrainWall]:
        """Yield the walls, as far as they are within a box."""
        cell, pose = self.cell, self.pose
        for ax, ay, az, bx, by, bz, kind in self.sampler(box).walls():
            line = (*pose.of_xy((ax * cell, ay * cell)), *pose.of_xy((bx * cell, by * cell)))
            count = max(1, math.ceil(abs(bz - az) / (WALL_CLIMB_HEADROOMS * self.headroom)))
            for n in range(count):
                if inside := clipped(section(line, n / count, (n + 1) / count), box):
                    first, last = (pose.z + az + (bz - az) * each / count for each in (n, n + 1))
                    yield TerrainWall(inside, min(first, last), max(first, last), kind)

    def _sampler_for(self, box: Bounds) -> FloorSampler:
        return self._baked.sampler(Bounds(*(each / self.cell for each in self._back.of_bounds(box))))


class Floor(NamedTuple):
    """A piece of a part's floor."""

    part: Part
    shape: Slab | TileMap | Terrain

    def heights_at(self, x: float, y: float) -> list[float]:
        """Return the floor's heights at a point: none if the point is off it."""
        shape = self.shape
        if isinstance(shape, Slab):
            return [shape.height_at(x, y)] if contains(shape.outline, x, y) else []
        return shape.levels_at(x, y)

    def level_at(self, x: float, y: float) -> float:
        """Return the height of the plane of a slab or a tile map at a point, which may be off the floor."""
        shape = self.shape
        if isinstance(shape, Slab):
            return shape.height_at(x, y)
        return shape.pose.z if isinstance(shape, TileMap) else 0.0

    def heights_in(self, box: Bounds) -> tuple[float, float]:
        """Return a range that holds the floor's heights within a box."""
        shape = self.shape
        if isinstance(shape, Terrain):
            return shape.heights_between(box, -math.inf, math.inf)
        heights = [shape.height_at(*each) for each in shape.outline] if isinstance(shape, Slab) else [shape.pose.z]
        return min(heights), max(heights)

    def sides_in(self, box: Bounds) -> list[Line]:
        """Return the sides of a slab or a tile map, as far as they are within a box."""
        if isinstance(self.shape, Slab):
            return [inside for side in sides(self.shape.outline) if (inside := clipped(side, box))]
        if isinstance(self.shape, Terrain):
            return []
        size, pose = self.shape.tile_size, self.shape.pose
        own = pose.undone().of_bounds(box)
        left, bottom = math.floor(own.left / size), math.floor(own.bottom / size)
        right, top = math.ceil(own.right / size), math.ceil(own.top / size)
        edges = tile_edges(self.shape.walkable, self.shape.columns, left, bottom, right, top)
        lines = [(ax * size, ay * size, bx * size, by * size) for ax, ay, bx, by in edges]
        if pose == AT_REST:
            return lines
        moved = ((*pose.of_xy(line[:2]), *pose.of_xy(line[2:])) for line in lines)
        return [inside for line in moved if (inside := clipped(line, box))]


@functools.lru_cache(maxsize=16)  # every chunk of a floor asks for the same
def frame_of(pose: Motion, unit: float) -> bytes:
    """Return the kernels' Frame for a floor that has a pose, and whose tiles or cells are `unit` wide."""
    back = pose.undone()
    return array("d", [*(each / unit for each in (*back.rotation(), back.x, back.y)), pose.z]).tobytes()


def clipped(line: Line, box: Bounds) -> Line | None:
    """Return the part of a line that is within a box."""
    first, last = 0.0, 1.0
    for start, end, low, high in ((line[0], line[2], box.left, box.right), (line[1], line[3], box.bottom, box.top)):
        if start != end:
            enters, leaves = sorted(((low - start) / (end - start), (high - start) / (end - start)))
            first, last = max(first, enters), min(last, leaves)
        elif not low <= start <= high:
            return None
    inside = section(line, first, last)
    return inside if first < last and math.dist(inside[:2], inside[2:]) > 1e-12 * (box.right - box.left) else None


def common(box: Bounds, other: Bounds) -> Bounds:
    """Return what two boxes that meet have in common."""
    return Bounds(
        max(box.left, other.left), max(box.bottom, other.bottom), min(box.right, other.right), min(box.top, other.top)
    )


def section(line: Line, first: float, last: float) -> Line:
    """Return a line between two shares of its length."""
    ax, ay, bx, by = line
    dx, dy = bx - ax, by - ay
    return ax + dx * first, ay + dy * first, bx - dx * (1 - last), by - dy * (1 - last)


def crosses(line: Line, other: Line) -> bool:
    """Say whether two lines cross or touch, unless they lie along each other."""
    for (ax, ay, bx, by), (px, py, qx, qy) in ((line, other), (other, line)):
        p_side, q_side = ((bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in ((px, py), (qx, qy)))
        if p_side * q_side > 0 or p_side == q_side:
            return False
    return True
