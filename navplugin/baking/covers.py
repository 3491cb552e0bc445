"""Tells *covers*, the lids that nobody walks on, from those that are part of a way.

A cover, such as a table or the roof of a duct, is a piece of floor of its own, which never comes down to the floor that
it hides. Stairs do come down, and a bridge is a small part of a large piece.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from navplugin.baking.pruning import Island, island_at, pieces_of_floor
from navplugin.errors import Xyz
from navplugin.layout.baked import ANCHOR_WIDTH, Patch, PatchKey, Recipe, table_of

COVER_SHARE = 1 / 3  # of a cover, at the least, is over low floor. The rest may be over legs and drawers


@dataclass
class Piece:
    """What is known of a connected piece of floor. Heights are in quanta."""

    anchors: int = 0
    lids: int = 0
    lowest: float = math.inf
    lowest_hidden: float = math.inf


def without_covers(
    patches: Mapping[PatchKey, Patch], overs: Mapping[PatchKey, Sequence[int]], recipe: Recipe, trodden: Sequence[Xyz]
) -> dict[PatchKey, Patch]:
    """Return patches that keep every island but those of covers. `overs` says how far each anchor is over low floor."""
    leaders, pieces = pieces_of_floor(patches), defaultdict[Island, Piece](Piece)
    for key, patch in patches.items():
        anchors = table_of(patch.anchors, ANCHOR_WIDTH)
        heights = np.array(overs[key]) if key in overs else np.zeros(len(anchors))
        for island in np.unique(anchors[:, 2]).tolist():
            piece, is_own = pieces[leaders[key, island]], anchors[:, 2] == island
            z, over = anchors[is_own, 1], heights[is_own]
            piece.anchors, piece.lids = piece.anchors + len(z), piece.lids + int(np.count_nonzero(over))
            piece.lowest = min(piece.lowest, z.min())
            piece.lowest_hidden = min([piece.lowest_hidden, *(z - over)[over > 0].tolist()])
    step = recipe.max_step / recipe.quantum
    covers = {
        leader
        for leader, piece in pieces.items()
        if piece.lids >= COVER_SHARE * piece.anchors and piece.lowest > piece.lowest_hidden + step
    }
    for point in trodden:
        if (found := island_at(patches, recipe, point)) and abs(found.z - point[2]) <= recipe.max_step:
            covers.discard(leaders[found.island])
    return {
        key: patch._replace(kept=bytes(leaders[key, island] not in covers for island in range(len(patch.kept))))
        for key, patch in patches.items()
    }
