"""Thin walls, which maps give as lines, or as the sides between open tiles."""

import math

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import arctan2, dist
from navplugin.layout.adding import add_obstacle
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Xy
from navplugin.layout.store import PartStore

FENCE_CELLS = 0.1  # the thickness of the obstacle that a line becomes


def add_fence(store: PartStore, name: str, start: Xy, end: Xy, z: float = 0) -> None:
    """Add a thin obstacle along a line, as high as the walls."""
    along = Motion(*start, 0, math.degrees(arctan2(end[1] - start[1], end[0] - start[0])) % 360)
    half, length = FENCE_CELLS * store.cell_size / 2, dist(start, end)
    outline = along.of_outline(((-half, -half), (length + half, -half), (length + half, half), (-half, half)))
    add_obstacle(store, name, outline, z, store.headroom)


def runs(marks: NDArray[np.bool_]) -> list[tuple[int, int, int]]:
    """Return each unbroken stretch of marks in a table: its row, its first column, and the column after its last."""
    rows, columns = np.nonzero(np.diff(marks, axis=1, prepend=False, append=False))
    return list(zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True))
