"""Terrain as a table of heights. It becomes triangles only a block at a time, so its size takes little memory."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError
from navplugin.layout.outlines import Bounds
from navplugin.native.matrices import Floats, determinant, dots, inverse, product

# A square's two triangles, where the diagonal between them falls from left to right, and where it rises.
HALVES = np.array(
    [
        [[(0, 0), (1, 0), (0, 1)], [(1, 0), (1, 1), (0, 1)]],
        [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]],
    ]
)
MAX_SQUARES = 1 << 20  # in one block of a bake
FALLING = np.zeros((1, 1), np.int8)


class Heightfield(NamedTuple):
    """A height for each whole x and y from 0, and where that lattice lies."""

    heights: NDArray[Any]  # by x and y
    matrix: Floats  # 4 x 4, which a row of x, y, height and 1 is multiplied by
    rising: NDArray[np.int8] = FALLING  # by square, repeating: which of `HALVES` it has

    def hull(self) -> Floats:
        """Return the corners of a box that holds it, 8 x 3."""
        across, along = self.heights.shape
        ranges = (0, across - 1), (0, along - 1), (self.heights.min(), self.heights.max())
        return self._placed(np.array(list(itertools.product(*ranges)), float))

    def normal(self) -> Floats:
        """Return the normal of its base, as long as that is large."""
        normal: Floats = np.cross(self.matrix[0, :3], self.matrix[1, :3]) * np.prod(np.array(self.heights.shape) - 1)
        return -normal if dots(normal, self.matrix[2, :3]) < 0 else normal

    def triangles(self, hull: Floats, box: Bounds) -> Floats:
        """Return at least the triangles that reach into a box, N x 3 x 3, given its `hull`."""
        heights = hull[:, 2].min(), hull[:, 2].max()
        corners = np.array(list(itertools.product(box[::2], box[1::2], heights))) - self.matrix[3, :3]
        axes = self.matrix[:3, :3]
        if not determinant(axes):  # it is scaled flat, so any axis of height will do
            axes = np.vstack([axes[:2], np.cross(axes[0], axes[1])])
        if not determinant(axes):
            return np.zeros((0, 3, 3))
        own = product(corners, inverse(axes))[:, :2]
        first, last = np.clip([np.floor(own.min(0)), np.ceil(own.max(0))], 0, np.array(self.heights.shape) - 1)
        if (last - first).prod() > MAX_SQUARES:
            raise NavError("its terrain has far more points than cells; use a smaller cell_size, or a coarser picture")
        squares = np.indices((last - first).astype(int)).reshape(2, -1).T + first.astype(int)
        x, y = (squares % self.rising.shape).T
        spots = (squares[:, None, None] + HALVES[self.rising[x, y]]).reshape(-1, 2)
        return self._placed(np.column_stack([spots, self.heights[spots[:, 0], spots[:, 1]]])).reshape(-1, 3, 3)

    def _placed(self, points: Floats) -> Floats:
        return product(points, self.matrix[:3, :3]) + self.matrix[3, :3]
