"""Makes a layout of a map whose tiles may be oblong, and may lie anywhere."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError, Xyz, listed, positive, shown, truth
from navplugin.layout.adding import CELLS_PER_TILE, add_tiles, store_for_squares
from navplugin.layout.files.limits import MAX_PARTS
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Xy
from navplugin.layout.store import PartStore
from navplugin.layout.tiles import TileMap

Walkable: TypeAlias = NDArray[np.bool_]

MAX_CUTS = 8  # squares across a tile, to bring the grid into step with its walls
MAX_CUT_SIDE = 2048  # squares along a map's side, beyond which a tile is cut into fewer, down to two
TRUE_ENOUGH = 0.01  # tiles by which a wall may be out of step without further cuts
UNFITTED_CUTS = 5  # at least, if none will do: a column is then near enough to a tile's middle for a radius of 0.4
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
    fitting = (n for n in range(1, most + 1) if _misfit(walkable, tile, short / n) <= TRUE_ENOUGH * short)
    cuts = next(fitting, max(most, math.ceil(UNFITTED_CUTS / pieces)))
    side = short / cuts
    on_grid = abs(math.remainder(corner[0] - corner[1], side / CELLS_PER_TILE)) <= TRUE_ENOUGH * side
    if cell_size is None:
        is_fine = cuts >= OFF_GRID_CELLS or cuts * pieces > OFF_GRID_CELLS
        cell_size = side if is_fine else side / (CELLS_PER_TILE if on_grid else OFF_GRID_CELLS)
    store, tiles = store_for_squares(side, cell_size, headroom), TileMap.of(walkable, tile, Motion(*corner))
    store.check_size("the map", [tiles.extent()])
    add_tiles(store, "tiles", tiles)
    # One origin serves both axes, so it is put halfway between what would suit each.
    store.origin += corner[0] + math.remainder(corner[1] - corner[0], store.cell_size) / 2
    return store


def _misfit(walkable: Walkable, tile: Xy, side: float) -> float:
    """Return how far the edge of a tile can be from the edge of a square."""
    axes = zip(walkable.shape, tile[::-1], strict=True)
    edges = np.concatenate([np.arange(count + 1.0) * (size / side) for count, size in axes])
    return float(abs(edges - edges.round()).max()) * side
