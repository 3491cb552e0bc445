"""The sizes that the layout's checks and the grid must agree on."""

from typing import Final

from navplugin.native.dialect import Readable

CHUNK_BITS: Final = 5
CHUNK: Final[Readable[int]] = 32  # columns along a chunk's side
SEAM_CELLS: Final[Readable[float]] = 1 / 64  # floors this close count as touching, which absorbs rounding in outlines
HEADROOM_SHARE: Final = 1 - 1e-4  # decks exactly a headroom apart stay apart, whatever the rounding
STEP_HEADROOMS: Final[Readable[float]] = 0.25  # floors that differ by no more than this share of the headroom join
SILL_CELLS: Final = 1.25  # floor this near meets a cabin: a baked one stops up to a cell short of its edge
PATCH: Final[Readable[int]] = 32  # columns along the side of a patch, the unit of baking and of storing
VOXELS: Final[Readable[int]] = 3  # along a baked cell: odd, so that one is centred on each column
