"""Walls the places where headroom runs out between an uneven baked floor and another floor.

Between two planes that is a straight line, which `walls.py` finds exactly. Here it is found column by column.
"""

import itertools
from collections.abc import Iterator, Sequence

from navplugin._kernels import CHUNK, OPEN_EDGE
from navplugin.grid.floors import Floor, Terrain, TerrainWall, crosses
from navplugin.grid.walls import Structure, WallRow, may_meet, terrain_stop
from navplugin.layout.outlines import Bounds, Line


def ceiling_walls(structure: Structure, box: Bounds, known: Sequence[WallRow]) -> Iterator[WallRow]:
    """Yield a wall between two columns wherever a deck is lost from one, and no known wall parts them."""
    cell, headroom = structure.cell, structure.headroom
    others = [other for other in structure.floors if _is_at_risk(other, structure, box.widened(cell))]
    columns = {}
    for i, j in itertools.product(range(-1, CHUNK + 1), repeat=2) if others else ():
        x, y = box.left + (i + 0.5) * cell, box.bottom + (j + 0.5) * cell
        if any(may_meet(other, Bounds(x, y, x, y)) for other in others):
            stack = structure.floors_at(x, y)
            kept = structure.walkable(stack)
            columns[i, j] = x, y, kept, [z for z, _ in stack if all(abs(z - each) >= headroom / 2 for each in kept)]
    for (i, j), (x, y, _, lost) in columns.items():
        for z, (east, north) in itertools.product(lost, ((1, 0), (0, 1), (-1, 0), (0, -1))):
            beside = columns.get((i + east, j + north))
            for level in beside[2] if beside else ():
                if abs(level - z) < headroom / 2 and not _is_parted(
                    known, (x, y, x + east * cell, y + north * cell), level
                ):
                    u, v, du, dv = x + east * cell / 2, y + north * cell / 2, north * cell / 2, east * cell / 2
                    line = (u - du, v - dv, u + du, v + dv)
                    yield (*line, *terrain_stop(TerrainWall(line, level, level, OPEN_EDGE), headroom))


def _is_parted(walls: Sequence[WallRow], step: Line, z: float) -> bool:
    return any(low < z < high and crosses((ax, ay, bx, by), step) for ax, ay, bx, by, low, high, *_ in walls)


def _is_at_risk(floor: Floor, structure: Structure, box: Bounds) -> bool:
    """Say whether a baked floor that is not level lies about a headroom above or below another floor."""
    if isinstance(floor.shape, Terrain) and floor.shape.headroom < structure.headroom:
        return True  # it has been docked into a layout of taller agents, so its own decks may be too close
    terrains = [each.shape for each in structure.floors if isinstance(each.shape, Terrain) and each is not floor]
    if not terrains:
        return False
    low, high = floor.heights_in(box)
    for terrain, way in itertools.product(terrains, (-1, 1)):
        near, far = sorted((way * structure.headroom / 2, way * structure.headroom * 3 / 2))
        least, most = terrain.heights_between(box, low + near, high + far)
        if least < most:
            return True
    return False
