"""Reads PandAI's navmesh CSV.

Each open cell has a row, and then eight that name its neighbours by GridX and GridY. PandAI steps from a cell to those
and to no others. Cells are placed by PosX and PosY, since exporters disagree on which of GridX and GridY is which.
"""

import re

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_TILES, check_limit
from navplugin.layout.files.pandai_joins import add_joins
from navplugin.layout.files.source import Source
from navplugin.layout.files.tables import Table
from navplugin.layout.files.tile_floors import MapOptions, tile_layout
from navplugin.layout.store import PartStore
from navplugin.native.matrices import product, total

COLUMNS = ("NULL", "NodeType", "Width", "Length", "PosX", "PosY", "PosZ", "GridX", "GridY")
NULL, NODE_TYPE, SIZE, POSITION, Z, INDEX = 0, 1, slice(2, 4), slice(4, 6), 6, slice(7, 9)  # their places
NEIGHBOURS = 8
SLACK = 0.1  # cells by which a position may be off the grid; exporters write as few as six digits
MAX_OVERSIZE = 1.5  # times the usual size, beyond which a cell is taken for no tile of the grid
MAX_UNEVENNESS = 0.5  # cells by which a height may differ from the usual one, on a floor that is taken for level


def read_pandai(source: Source, options: MapOptions) -> PartStore:
    """Return the layout of a navmesh."""
    table = Table(source, COLUMNS, "a PandAI navmesh")
    rows, lines = table.values, np.array(table.lines)

    def refuse(faulty: NDArray[np.bool_] | np.bool_, among: NDArray[np.int64], cause: str) -> None:
        if faulty.any():
            raise source.error(int(among[faulty.argmax()]), cause)

    refuse(~np.isin(rows[:, [NULL, NODE_TYPE]], (0, 1)).all(axis=1), lines, "NULL and NodeType must each be 0 or 1")
    is_cell = (rows[:, NULL] == 0) & (rows[:, NODE_TYPE] == 0)
    if not is_cell.any():
        raise source.error(source.line_at(len(source.text.rstrip())), "the navmesh has no open cell")
    cells, cell_lines = rows[is_cell], lines[is_cell]
    followers = np.diff(np.flatnonzero(is_cell), append=len(rows)) - 1
    refuse(
        followers < NEIGHBOURS, cell_lines, "this cell lacks some of its eight neighbour rows; is the file cut short?"
    )
    refuse((cells[:, SIZE] <= 0).any(axis=1), cell_lines, "an open cell's Length and Width must be greater than zero")

    stated = np.median(cells[:, SIZE], axis=0)
    cause = f"this cell is larger than the others, which are {stated[0]:g} by {stated[1]:g}"
    refuse((cells[:, SIZE] > MAX_OVERSIZE * stated).any(axis=1), cell_lines, cause)
    first, size = np.transpose([_spacing(cells[:, POSITION][:, axis], stated[axis]) for axis in (0, 1)])
    places = (cells[:, POSITION] - first) / size
    cause = f"this cell is off the grid of {size[0]:g} by {size[1]:g} that the others are on"
    refuse((abs(places - places.round()) > SLACK).any(axis=1), cell_lines, cause)
    z = float(np.median(cells[:, Z]))
    cause = f"this cell is not level with the others, at z = {z:g}; for uneven ground, bake the level's model"
    refuse(abs(cells[:, Z] - z) > MAX_UNEVENNESS * size.min(), cell_lines, cause)

    side, span = _grid_size(table), places.max(axis=0).round() + 1
    if side and span.max() > side:
        stray = abs(places - np.median(places, axis=0)).max(axis=1)
        refuse(stray == stray.max(), cell_lines, f"this cell lies beyond the Grid Size of {side}")
    check_limit("tiles", int(span[0]) * int(span[1]), MAX_TILES)
    walkable = np.zeros(span[::-1].astype(int), np.bool_)
    tiles = places.round().astype(np.int64)
    walkable[tiles[:, 1], tiles[:, 0]] = True

    following = np.flatnonzero(is_cell)[:, None] + np.arange(1, NEIGHBOURS + 1)  # the rows of each cell's neighbours
    origins, slots = np.nonzero(rows[following, NULL] == 0)
    naming = following[origins, slots]
    indices, firsts, kinds = np.unique(product(cells[:, INDEX], (1 + 0j, 1j)), return_index=True, return_inverse=True)
    cause = "this cell has the GridX and GridY of an earlier one, which is somewhere else"
    refuse((tiles != tiles[firsts[kinds]]).any(axis=1), cell_lines, cause)
    named = product(rows[naming, INDEX], (1 + 0j, 1j))
    is_known = np.isin(named, indices)
    if side and len(rows) - NEIGHBOURS * len(cells) < side * side:  # an exporter may leave out the blocked cells
        refuse(~is_known, lines[naming], "this neighbour has no row of its own; is the file cut short?")
    targets = firsts[np.searchsorted(indices, named[is_known])]

    x, y = map(float, first - size / 2)
    tile = float(size[0]), float(size[1])
    store = tile_layout(walkable, tile, (x, y, z), options.cell_size)
    add_joins(store, walkable, tile, (x, y, z), tiles[origins[is_known]], tiles[targets])
    return store


def _grid_size(table: Table) -> int | None:
    """Return the cells along a side, if the file says."""
    found = (re.fullmatch(r"(?i)\s*grid\W?size\W+([0-9]{1,9})(\.0*)?\s*", " ".join(cells)) for cells in table.preamble)
    return next((int(each[1]) for each in found if each), None)


def _spacing(centres: NDArray[np.float64], stated: float) -> tuple[float, float]:
    """Return the first cell's centre along an axis, and the cells' size, which is more exact than the stated one."""
    if stated < 1 / MAX_TILES:
        raise NavError(f"its cells are only {stated:g} across")
    ordered = np.unique(centres)
    gaps = np.diff(ordered)
    gaps = gaps[gaps > SLACK * stated]
    for size in (stated, gaps.min(initial=np.inf)):  # the stated size is only doubted if no gap agrees with it
        steps = (gaps / size).round()
        regular = (steps > 0) & (abs(gaps / size - steps) < SLACK)
        if regular.any():
            return float(ordered[0]), float(total(gaps[regular]) / total(steps[regular]))
    return float(ordered[0]), stated
