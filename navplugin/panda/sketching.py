"""Turns a grid's cells, walls, doors and links into faces, for both the viewer and the overlay."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navplugin._kernels import STRUCTURE, GridView, ground
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import Door, Lift, Link, has_z, outline_at
from navplugin.panda.quads import Quads, beams
from navplugin.panda.viewer.surfaces import Floats

Indices: TypeAlias = NDArray[np.intp]

WALL = (0.9, 0.92, 0.96)
OPEN_DOOR, SHUT_DOOR = (0.25, 0.95, 0.4), (1.0, 0.25, 0.2)
LINK, DISABLED_LINK = (0.85, 0.45, 1.0), (0.45, 0.38, 0.5)
WALL_HEADROOMS = 0.15  # walls are drawn this low, so that they hide little floor
WALL_CELLS = 0.3  # and this thick
CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Cells:
    """Surfaces, sorted so that those of each level run along x are adjacent.

    Attributes:
        order: For each, its place among those that were given.
        points: Their centres.
        corner_heights: At each one's four corners, the mean height of the surfaces of its deck that meet there.
    """

    def __init__(self, points: Floats, layout: Layout) -> None:
        self._layout = layout
        columns = ((points[:, :2] - store_of(layout).origin) / layout.cell_size).round().astype(np.int64)
        self.order = np.lexsort((columns[:, 0], points[:, 2], columns[:, 1]))
        self.points, self._columns = points[self.order], columns[self.order]
        self.corner_heights = self._blended_heights()
        a, b, c, d = self.corner_heights.T  # numpy is slow to reduce so short an axis
        self._rises = np.maximum(np.maximum(a, b), np.maximum(c, d)) - np.minimum(np.minimum(a, b), np.minimum(c, d))

    @property
    def is_sloped(self) -> bool:
        """Whether any is not level."""
        return bool(self._rises.any())

    def runs(self, kinds: ArrayLike, enlarged: float = 1.0) -> tuple[Floats, Indices]:
        """Return the corners of a face for each level run of surfaces of one kind, and each one's first surface."""
        heights, z = self.corner_heights, self.points[:, 2]
        is_level = self._rises < 1e-6 * self._layout.headroom
        across, up = np.diff(self._columns, axis=0).T
        follows = (across == 1) & (up == 0) & (np.diff(z) == 0) & (np.diff(kinds) == 0)
        first = np.flatnonzero(np.concatenate([[True], ~(follows & is_level[1:] & is_level[:-1])]))
        last = np.append(first[1:], len(z)) - 1
        ends, side = np.stack([first, last, last, first], axis=1), self._layout.cell_size * enlarged
        return np.dstack([self.points[ends, :2] + (CELL_CORNERS - 0.5) * side, heights[first]]), first

    def _blended_heights(self) -> Floats:
        heights = np.repeat(self.points[:, 2], len(CELL_CORNERS))
        if np.ptp(heights):
            corners = ((self._columns[:, None] + CELL_CORNERS) @ (1, 2**32)).ravel()
            order = np.lexsort((heights, corners))
            parts = (np.diff(corners[order]) != 0) | (np.diff(heights[order]) > self._layout.headroom / 2)
            groups = np.concatenate([[0], parts.cumsum()])
            heights[order] = (np.bincount(groups, heights[order]) / np.bincount(groups))[groups]
        return heights.reshape(-1, len(CELL_CORNERS))


class Fixtures(NamedTuple):
    """Draws what stands on a grid's floor."""

    layout: Layout
    view: GridView

    def grounded(self, point: Xyz, within: float) -> Xyz:
        """Return a point at the height of the nearest deck, or as it is if none is within some height."""
        found = ground(self.view, point, self.layout.cell_size / 8)
        return found if found and abs(found[2] - point[2]) < within else point

    def walls(self, packed: bytes, headrooms: float, *, on_slopes: bool) -> Quads:
        """Return bars of some height for the structure among some of the kernels' walls."""
        headroom, walls = self.layout.headroom, np.frombuffer(packed).reshape(-1, 8)
        walls = walls[walls[:, 6] == STRUCTURE]
        z = walls[:, 5] - headroom / 2
        starts, ends = np.column_stack([walls[:, :2], z]), np.column_stack([walls[:, 2:4], z])
        if on_slopes:  # a wall only knows the heights between which it stops feet
            for points in (starts, ends):
                points[:, 2] = [self.grounded((x, y, z), headroom)[2] for x, y, z in points.tolist()]
        return beams(starts, ends, WALL_CELLS * self.layout.cell_size, headrooms * headroom, WALL, z)

    def door(self, door: Door) -> Quads:
        """Return a sill for an open door, a higher bar for a shut one, and a lintel for one that has a height."""
        cell, headroom = self.layout.cell_size, self.layout.headroom
        x, y, z = np.mean([door.start, door.end], axis=0).tolist()
        z = self.grounded((x, y, z), headroom if has_z(door) else math.inf)[2]
        height, colour = (0.3, OPEN_DOOR) if door.is_open else (1.5, SHUT_DOOR)
        start, end = ((*each[:2], z) for each in (door.start, door.end))
        bars = [beams(start, end, 2 * WALL_CELLS * cell, height * WALL_HEADROOMS * headroom, colour, z)]
        for lintel in [(0, 0, door.height)] if door.height else []:
            bars.append(beams(np.add(start, lintel), np.add(end, lintel), 2 * WALL_CELLS * cell, cell / 2, colour, z))
        return Quads.joined(bars)

    def cabin(self, lift: Lift) -> Quads:
        """Return a rail round a lift's cabin, where that is."""
        cell, z = self.layout.cell_size, lift.offset[2]
        corners = np.array([(x, y, z) for x, y in outline_at(lift, lift.offset)])
        colour = LINK if lift.is_enabled else DISABLED_LINK
        return beams(corners, np.roll(corners, 1, axis=0), cell / 2, cell / 2, colour, corners[:, 2])

    def link(self, link: Link) -> Quads:
        """Return a post at each end of a link, and a bar between them."""
        cell, height = self.layout.cell_size, 2 * WALL_HEADROOMS * self.layout.headroom
        colour = LINK if link.is_enabled else DISABLED_LINK
        low, high = sorted([link.start, link.end], key=lambda end: end[2])
        pads = [beams(end, end, 2 * cell, height, colour, end[2]) for end in (low, high)]
        bar = beams(np.add(low, (0, 0, height)), np.add(high, (0, 0, height)), cell / 2, cell / 2, colour, low[2])
        return Quads.joined([*pads, bar])
