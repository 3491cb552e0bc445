"""Chooses the spacing of a new layout's grid, where the game leaves that to the bake.

A search steps between the centres of cells, so a gap must be up to 1.42 cells wider than the agent. The walls of a
baked floor are exact whatever its own spacing, so a finer grid opens doorways and costs the bake nothing.
"""

import numpy as np

from navplugin.baking.mesh import UPRIGHT_SINE, Mesh
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import BakedFloor, map_of
from navplugin.native.matrices import lengths

FINE_SHARE = 0.5  # of the default cell size: a doorway then needs 0.18 to spare
MIN_STAIR_LEVELS = 3  # level faces at this many heights may be stairs


def is_built(mesh: Mesh) -> bool:
    """Say whether a model has walls or stairs, and so may have tight places. Open ground has neither."""
    normals = mesh.normals()[: len(mesh.corners)]
    if (np.abs(normals[:, 2]) < UPRIGHT_SINE * lengths(normals)).any():
        return True
    heights = mesh.corners[..., 2]
    return len(np.unique(heights[np.ptp(heights, axis=1) == 0, 0])) >= MIN_STAIR_LEVELS


def cell_size_for(layout: Layout) -> float:
    """Return the spacing at which to bake one more floor into a layout: its own, unless a bake made that finer."""
    floors = store_of(layout).parts.values()
    coarse = layout.cell_size / FINE_SHARE
    is_fine = any(isinstance(each, BakedFloor) and map_of(each).recipe.cell_size == coarse for each in floors)
    return coarse if is_fine else layout.cell_size
