"""Adds seams: the bits of floor that join doors and corridors to a baked floor.

A baked floor stops up to a cell short of its walls, and they have thickness. So a corridor that ends on one is made a
little longer, and a door in one gets a threshold. Both are corridors, and open the wall as any corridor does.
"""

import math
from collections.abc import Iterator, Sequence

from navplugin.grid.floors import Doorway, Floor, Terrain, crosses, section
from navplugin.layout.corridors import STEP_HEADROOMS
from navplugin.layout.outlines import Bounds, Line, Slab, Xy
from navplugin.layout.parts import Corridor, Door, Part, bounds_of, slabs_of

END_SEAM_CELLS = 0.95  # under the one cell within which a chunk knows of a floor
DOOR_SEAM_CELLS = 1.5  # to each side of a door: in the floor's own cells, up to two of the grid's each
END_SHARES = (0.1, 0.5, 0.9)  # where along a corridor's end the floor is looked for


def astride(line: Line, distance: float, share: float = 0.5) -> tuple[Xy, Xy]:
    """Return the points to the left and the right of a point of a line."""
    x, y = section(line, share, 1)[:2]
    scale = distance / math.dist(line[:2], line[2:])
    dx, dy = (line[1] - line[3]) * scale, (line[2] - line[0]) * scale
    return (x + dx, y + dy), (x - dx, y - dy)


def seam_sources(part: Part) -> list[Bounds]:
    """Return the bounds of those of a part's lines whose seam depends on the baked floor anywhere along them."""
    if isinstance(part, Corridor):
        return [Bounds.around([end[:2], end[2:]]) for slab in slabs_of(part) for end in slab.ends]
    return [bounds_of(part)] if isinstance(part, Door) else []


def with_seams(floors: Sequence[Floor], doors: Sequence[Doorway], cell: float, headroom: float) -> Sequence[Floor]:
    """Return some floors, and the seams that they and some doors need."""
    terrains = [floor.shape for floor in floors if isinstance(floor.shape, Terrain)]
    seams = [seam for terrain in terrains for seam in _seams(terrain, floors, doors, cell, headroom * STEP_HEADROOMS)]
    return [*floors, *(Floor(seam, slabs_of(seam)[0]) for seam in seams)]


def _seams(
    terrain: Terrain, floors: Sequence[Floor], doors: Sequence[Doorway], cell: float, step: float
) -> Iterator[Corridor]:
    def has_floor(p: Xy, z: float) -> bool:
        return any(abs(level - z) <= step for level in terrain.levels_at(*p))

    def seam(a: Xy, b: Xy, z: float, line: Line) -> Corridor:
        return Corridor("", ((*a, z), (*b, z)), math.dist(line[:2], line[2:]), step)

    for door in doors:
        left, right = astride(door.line, DOOR_SEAM_CELLS * terrain.coarser(cell))
        if has_floor(left, door.z) and has_floor(right, door.z):
            walls = terrain.walls_in(Bounds.around([left, right]).widened(cell))
            if any(crosses(wall.line, (*left, *right)) and abs(wall.z - door.z) < 2 * step for wall in walls):
                yield seam(left, right, door.z, door.line)
    for slab in (floor.shape for floor in floors if isinstance(floor.shape, Slab)):
        for end in slab.ends:
            z = slab.height_at(*end[:2])
            side = int(end[:2] == slab.outline[0])  # a corridor lies to the left of its first end
            if any(
                has_floor(astride(end, END_SEAM_CELLS * cell, share)[side], z)
                and not has_floor(astride(end, 0, share)[side], z)
                for share in END_SHARES
            ):
                yield seam(astride(end, 0)[side], astride(end, END_SEAM_CELLS * cell)[side], z, end)
