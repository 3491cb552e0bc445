"""Finds the lines along which a floor has a given height."""

import itertools
import math
from collections.abc import Iterator

from navplugin.grid.floors import Floor, Terrain, clipped
from navplugin.grid.walls import contour
from navplugin.layout.outlines import Bounds, Line, Slab

CORNER_HEADROOMS = 0.75  # a floor that has a height in one cell is no further from that at the cell's corners


def contours_in(floor: Floor, level: float, box: Bounds, cell: float, headroom: float) -> list[Line]:
    """Return those within a box. A ramp's are exact, and a baked floor's are straight within each cell."""
    lines: list[Line | None] = []
    if isinstance(floor.shape, Slab):
        lines = [contour(floor.shape, lambda *_: level, 0.0)]
    elif isinstance(floor.shape, Terrain):
        lines = list(_marching_squares(floor.shape, level, box, cell, CORNER_HEADROOMS * headroom))
    return [inside for line in lines if line and (inside := clipped(line, box))]


def _marching_squares(terrain: Terrain, level: float, box: Bounds, cell: float, within: float) -> Iterator[Line]:
    least, most = terrain.heights_between(box, level - within, level + within)
    if not least < level <= most:
        return
    columns = range(math.floor(box.left / cell), math.ceil(box.right / cell) + 1)
    rows = range(math.floor(box.bottom / cell), math.ceil(box.top / cell) + 1)
    terrain.sampler(box.widened(cell))
    rises = {
        (i, j): z - level
        for i, j in itertools.product(columns, rows)
        for z in terrain.levels_at(i * cell, j * cell)
        if abs(z - level) < within
    }
    for i, j in itertools.product(columns[:-1], rows[:-1]):
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1), (i, j)]
        known = [rises[corner] for corner in corners[:4] if corner in rises]
        if known and min(known) < 0 <= max(known):
            usual = sum(known) / len(known)  # for a corner beyond a wall, so that the line goes right up to that
            ends = [
                ((p[0] + (q[0] - p[0]) * a / (a - b)) * cell, (p[1] + (q[1] - p[1]) * a / (a - b)) * cell)
                for (p, a), (q, b) in itertools.pairwise((each, rises.get(each, usual)) for each in corners)
                if (a < 0) != (b < 0)
            ]
            yield from ((*start, *end) for start, end in zip(ends[::2], ends[1::2], strict=True))
