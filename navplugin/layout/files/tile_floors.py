"""Makes a layout of a map whose tiles may be oblong, and may lie anywhere."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError, Xyz, listed, positive, shown, truth
from navplugin.layout.adding import CELLS_PER_TILE, tile_store
from navplugin.layout.files.limits import MAX_PARTS
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.outlines import Bounds, Xy
from navplugin.layout.store import PartStore

Walkable: TypeAlias = NDArray[np.bool_]

MAX_CUTS = 8  # squares across an oblong tile, which puts each wall within 1/16 of a tile of its place
MAX_CUT_SIDE = 2048  # squares along a map's side, beyond which a tile is cut into fewer, down to two
TRUE_ENOUGH = 0.01  # tiles by which a wall may be out of place without further cuts
OFF_GRID_CELLS = 4  # cells a tile, where columns cannot stand in the middle of the tiles along both axes


@dataclass(frozen=True)
class MapOptions:
    """The options of `Layout.load`. None, or False, is for one that was not given."""

    tile_size: float | None
    cell_size: float | None
    blocking: list[str] | None
    flip_y: bool

    @classmethod
    def checked(cls, tile_size: Any, cell_size: Any, blocking: Any, flip_y: Any) -> "MapOptions":
        """Return the options as a caller gave them."""
        if blocking is not None:
            blocking = [blocking] if isinstance(blocking, str) else listed("blocking", blocking, MAX_PARTS)
            if not all(isinstance(each, str) for each in blocking):
                raise NavError(f"blocking must be names of layers, or characters, not {shown(blocking)}")
        tile = None if tile_size is None else positive("tile_size", tile_size)
        cell = None if cell_size is None else positive("cell_size", cell_size)
        return cls(tile, cell, blocking, truth("flip_y", flip_y))

    def given(self) -> list[str]:
        """Return the names of those that were given."""
        return [name for name, value in vars(self).items() if value is not None and value is not False]


def tile_layout(walkable: Walkable, tile: Xy, corner: Xyz, cell_size: float | None, pieces: int = 1) -> PartStore:
    """Return a layout whose floor is one part, named "tiles".

    Args:
        walkable: By row and column, with y growing from row to row.
        tile: A tile's size along x and y.
        corner: The map's, at the least x and y.
        cell_size: What the caller asked for, if anything.
        pieces: How many of `walkable`'s rows, and of its columns, make one tile.
    """
    if not walkable.any():
        raise NavError("every tile is blocked, so there is no floor")
    headroom, tile = 2 * min(tile), (tile[0] / pieces, tile[1] / pieces)
    short = min(tile)
    most = max(2, min(MAX_CUTS // pieces, MAX_CUT_SIDE // max(walkable.shape)))
    cuts = next((n for n in range(1, most) if _misfit(walkable, tile, short / n) <= TRUE_ENOUGH * short), most)
    side = short / cuts
    on_grid = abs(math.remainder(corner[0] - corner[1], side / CELLS_PER_TILE)) <= TRUE_ENOUGH * side
    if cell_size is None:
        is_fine = cuts >= OFF_GRID_CELLS or cuts * pieces > OFF_GRID_CELLS
        cell_size = side if is_fine else side / (CELLS_PER_TILE if on_grid else OFF_GRID_CELLS)
    PartStore(min(cell_size, side), headroom).check_size("the map", [_extent(walkable, tile)])
    for axis, size in enumerate(reversed(tile)):
        walkable = np.repeat(walkable, np.diff(_edges(walkable.shape[axis], size / side).round()).astype(int), axis)
    store = tile_store(walkable, side, cell_size, headroom, Motion(*corner) if any(corner) else AT_REST)
    # One origin serves both axes, so it is put halfway between what would suit each.
    store.origin += corner[0] + math.remainder(corner[1] - corner[0], store.cell_size) / 2
    return store


def _extent(walkable: Walkable, tile: Xy) -> Bounds:
    return Bounds(0, 0, walkable.shape[1] * tile[0], walkable.shape[0] * tile[1])


def _edges(count: int, size: float) -> NDArray[np.float64]:
    return np.arange(count + 1, dtype=np.float64) * size


def _misfit(walkable: Walkable, tile: Xy, side: float) -> float:
    """Return how far the edge of a tile can be from the edge of a square."""
    edges = np.concatenate([_edges(count, size / side) for count, size in zip(walkable.shape, tile[::-1], strict=True)])
    return float(abs(edges - edges.round()).max()) * side
