"""Makes the floor of a tile map from an array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from navplugin.errors import NavError
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import TileFloor
from navplugin.layout.store import PartStore


def checked_tiles(walkable: ArrayLike, size: float, store: PartStore) -> TileFloor:
    """Return a tile map, unless it is no table of truth values, or is too large for a store."""
    try:
        if isinstance(walkable, Sequence):  # before numpy copies a huge sequence
            store.check_size("the tile map", [Bounds(0, 0, size, len(walkable) * size)])
        tiles = np.asarray(walkable)
    except (ValueError, OverflowError, MemoryError):
        raise NavError("walkable must have rows of equal length, and fit in memory") from None
    if tiles.ndim != 2 or tiles.size == 0 or tiles.dtype.kind not in "biuf":
        raise NavError(f"walkable must be a 2-D array of truth values, not {tiles.dtype} of shape {tiles.shape}")
    rows, columns = tiles.shape
    store.check_size("the tile map", [Bounds(0, 0, columns * size, rows * size)])
    if tiles.dtype.kind == "f" and np.isnan(tiles).any():
        raise NavError("walkable holds NaN, which is neither open nor blocked")
    return TileFloor("tiles", rows, columns, size, (tiles != 0).tobytes())
