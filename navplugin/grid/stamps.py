"""Keeps a baked floor's cells in one chunk from edit to edit, for as long as the floor only moves up or down.

So neither a lift nor the decks beside it are sampled again while it runs: only their joins are worked out.
"""

from typing import Final

from navplugin.grid.shapes import BAKED_SHAPE, Shape
from navplugin.native.dialect import List, Ref, kernel, struct

UNBUILT: Final = 0  # the stages of what is built by whichever thread first wants it
BEING_STORED: Final = 1
BUILT: Final = 2


@struct
class StampedLevel:
    """A baked floor's own height in a column."""

    column: int
    z: float


@struct
class Stamp:
    """A baked floor's levels in the columns of one chunk."""

    stage: int
    levels: List[StampedLevel]


@kernel
def stamps_alike(first: Ref[Shape], second: Ref[Shape]) -> bool:
    """Say whether two shapes are of the same baked floor, at the same place seen from above."""
    a, b = first.pose, second.pose
    is_placed_alike = (
        a.shift.x == b.shift.x and a.shift.y == b.shift.y and a.turn.x == b.turn.x and a.turn.y == b.turn.y
    )
    return first.kind == BAKED_SHAPE and first.baked == second.baked and is_placed_alike


class OwnedStamp:
    """Owns a stamp, which the successive grounds of a chunk share."""

    data: Stamp
