"""Makes a tile floor join its tiles as a PandAI navmesh joins its cells."""

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import Xyz
from navplugin.layout.adding import add_link
from navplugin.layout.files.fences import add_fence, runs
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.files.schema import KINDS
from navplugin.layout.files.tile_floors import Walkable
from navplugin.layout.outlines import Xy
from navplugin.layout.store import PartStore
from navplugin.native.matrices import product

Tiles = NDArray[np.int64]  # a column and a row for each


def add_joins(store: PartStore, walkable: Walkable, tile: Xy, corner: Xyz, starts: Tiles, ends: Tiles) -> None:
    """Fence each side that is not stepped over both ways, and link the steps that cannot then be walked.

    A step across a corner needs no link: it can be walked round, or else it is through a gap of no width.

    Args:
        store: What `tile_layout` made of the next three.
        walkable: The open tiles.
        tile: A tile's size.
        corner: The map's.
        starts: Where each step that the navmesh allows begins.
        ends: And where it ends.
    """

    def place(column: float, row: float) -> Xy:
        return corner[0] + column * tile[0], corner[1] + row * tile[1]

    first, second = (product(each, (1, walkable.shape[1])) for each in (starts, ends))
    is_mutual = np.isin(second * walkable.size + first, first * walkable.size + second)
    steps = ends - starts

    fences = []
    for axis, step in enumerate(((1, 0), (0, 1))):
        joined = np.zeros_like(walkable)
        columns, rows = starts[is_mutual & (steps == step).all(axis=1)].T
        joined[rows, columns] = True
        tiles, joined = (walkable, joined) if axis else (walkable.T, joined.T)
        for line, start, end in runs(tiles[:-1] & tiles[1:] & ~joined[:-1]):
            fences.append([(at, line + 1) if axis else (line + 1, at) for at in (start, end)])

    is_far, is_sideways = abs(steps).max(axis=1) > 1, abs(steps).sum(axis=1) == 1
    is_link = np.where(is_mutual, is_far & (first < second), is_far | is_sideways)
    links = np.unique(np.column_stack([starts, ends, is_mutual])[is_link], axis=0).tolist()
    check_limit("fences and links", len(fences) + len(links), MAX_PARTS - 1)
    for number, (a, b) in enumerate(fences, 1):
        add_fence(store, f"fence {number}", place(*a), place(*b), corner[2])
    for number, (x, y, u, v, two_way) in enumerate(links, 1):
        ends_of_link = ((*place(column + 0.5, row + 0.5), corner[2]) for column, row in ((x, y), (u, v)))
        add_link(
            store,
            f"link {number}",
            next(ends_of_link),
            next(ends_of_link),
            KINDS["link"]["duration"].default,
            bool(two_way),
            (),
        )
