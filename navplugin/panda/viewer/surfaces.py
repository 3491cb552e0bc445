"""What the viewer, the overlay and the checks all read from a grid, and places as text. None of it needs Panda3D."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import CHUNK, GridView
from navplugin.errors import NavError
from navplugin.grid.live import LiveGrid
from navplugin.layout.parts import Door, door_at_height

Floats: TypeAlias = NDArray[np.float64]

MAX_COLUMNS = 12_000_000  # each takes some 300 bytes while it is looked at


def surfaces_of(view: GridView) -> Floats:
    """Return a row of x, y, z and clearance for each surface. Under an obstacle, the clearance is negative."""
    if (columns := len(view.snapshot.chunks) * CHUNK**2) > MAX_COLUMNS:
        raise NavError(
            f"the level has {columns:,} cells, and no more than {MAX_COLUMNS:,} can be viewed; use a larger cell size"
        )
    return np.array(view.snapshot.surfaces()).reshape(-1, 4)


def on_its_deck(door: Door, grid: LiveGrid) -> Door:
    """Return a copy of a door at the height where the grid has stood it. The door itself may have been given none."""
    return door_at_height(door, grid.door_heights.get(door, door.start[2]))


def spelled(point: Sequence[float], cell_size: float) -> str:
    """Return a point to about a tenth of a cell, in a form that `--from` and `--to` take."""
    decimals = max(0, math.ceil(-math.log10(cell_size / 5)))
    return f"({', '.join(f'{round(each, decimals) + 0.0:.12g}' for each in point)})"
