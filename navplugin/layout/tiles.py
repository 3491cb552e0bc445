"""The floor of a tile map."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import unmoved_point
from navplugin.errors import Xyz
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Xy


class TileMap(NamedTuple):
    """Which tiles are floor, and where they lie."""

    rows: int
    columns: int
    tile: Xy  # its width and its depth
    walkable: bytes  # row by row
    edge_count: int  # between an open tile and a blocked one
    pose: Motion  # takes the map's own corner and axes to the layout's

    @classmethod
    def of(cls, is_open: NDArray[np.bool_], tile: Xy, pose: Motion) -> "TileMap":
        """Return the map of a 2-D array."""
        edge_count = sum(int(np.count_nonzero(np.diff(is_open, axis=axis))) for axis in (0, 1))
        return cls(is_open.shape[0], is_open.shape[1], tile, is_open.tobytes(), edge_count, pose)

    def at(self, pose: Motion) -> "TileMap":
        """Return it in another pose."""
        return self._replace(pose=pose)

    def extent(self) -> Bounds:
        """Return the bounds of all its tiles, in its own space."""
        return Bounds(0, 0, self.columns * self.tile[0], self.rows * self.tile[1])

    def bounds(self) -> Bounds:
        """Return the bounds of all its tiles, in the layout."""
        return self.pose.of_bounds(self.extent())

    def levels_at(self, x: float, y: float) -> list[float]:
        """Return its height, if it has floor at a point."""
        u, v = unmoved_point(x, y, self.pose, 1.0)
        column, row = math.floor(u / self.tile[0]), math.floor(v / self.tile[1])
        on_map = 0 <= column < self.columns and 0 <= row < self.rows
        return [self.pose.z] if on_map and self.walkable[row * self.columns + column] else []

    def extremes(self) -> list[Xyz]:
        """Return the lowest and the highest corner of its bounds."""
        left, bottom, right, top = self.bounds()
        return [(left, bottom, self.pose.z), (right, top, self.pose.z)]
