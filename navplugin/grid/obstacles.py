"""Works out the walls of an obstacle, which a ramp or a baked slope may bury in whole or in part."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from navplugin._kernels import OBSTACLE
from navplugin.grid.contours import contours_in
from navplugin.grid.floors import Terrain, clipped, common, section
from navplugin.grid.walls import HEADROOM_SHARE, Stop, Structure, WallRow, cuts_in, joined
from navplugin.layout.outlines import Bounds, Line, Outline, contains, sides
from navplugin.layout.parts import Obstacle

FLUSH_HEADROOMS = 1 / 1024  # a top that comes out of the floor by less is flush with it: baked heights are that exact
STOP_HEADROOMS = 1 / 8  # stops on a slope are rounded to this, so that pieces of a side join into few walls


class Solid(NamedTuple):
    """An obstacle, by the heights of the floors that it blocks."""

    outline: Outline
    low: float  # any floor between this
    high: float  # and this is blocked,
    highest: float  # and its own deck up to this
    top: float  # for sight and noise

    @classmethod
    def of(cls, obstacle: Obstacle, headroom: float) -> "Solid":
        """Return an obstacle as the grid takes it."""
        z, height, room = obstacle.z, obstacle.height, headroom * HEADROOM_SHARE
        highest = z + height - min(height / 2, headroom * FLUSH_HEADROOMS)
        high = z + room if height >= headroom else highest
        return cls(obstacle.outline, z - room, high, max(high, highest), z + height * HEADROOM_SHARE)

    def stop(self, high: float) -> Stop:
        """Return the stop of a wall that feet are stopped by up to some height."""
        return Stop(self.low, high, OBSTACLE, self.top)

    def level_walls(self) -> list[WallRow]:
        """Return its walls where the floor is level."""
        return [(*side, *self.stop(self.high)) for side in sides(self.outline)]


def sloping_walls(
    solid: Solid, structure: Structure, box: Bounds, is_own: Callable[[float, float, float], bool]
) -> Iterator[WallRow]:
    """Yield an obstacle's walls within a box. `is_own` says whether a point of the floor is on the obstacle's deck.

    A wall is judged at the height of an agent's middle, which on a slope is not that of its rim. So a side is a wall
    just where it comes out of the floor, and then also to those who are further up. So is the line along which the top
    comes out.
    """
    headroom, edges = structure.headroom, list(sides(solid.outline))
    box = common(box, Bounds.around(solid.outline).widened(structure.cell))
    if box.left >= box.right or box.bottom >= box.top:
        return
    for floor in structure.floors:
        if isinstance(floor.shape, Terrain):
            floor.shape.sampler(box)

    def middle(line: Line, first: float, last: float) -> tuple[float, float]:
        return section(line, (first + last) / 2, 1)[:2]

    def stop_on(level: float) -> Stop:
        step = STOP_HEADROOMS * headroom
        return solid.stop(math.ceil((level + headroom / 2) / step) * step)

    def limit_at(x: float, y: float, level: float) -> float:
        return solid.highest if solid.highest > solid.high and is_own(x, y, level) else solid.high

    def side_stops(side: Line, first: float, last: float) -> list[Stop]:
        x, y = middle(side, first, last)
        levels = [level for level in structure.walkable(structure.floors_at(x, y)) if level > solid.low]
        blocked = [level for level in levels if level < limit_at(x, y, level)]
        return [stop_on(max(blocked))] if blocked else [] if levels else [solid.stop(solid.high)]

    def brink_stops(brink: Line, level: float, first: float, last: float) -> list[Stop]:
        x, y = middle(brink, first, last)
        return [stop_on(level)] if contains(solid.outline, x, y) and limit_at(x, y, level) == level else []

    brinks = [
        (line, level)
        for level in sorted({solid.high, solid.highest})
        for floor in structure.floors
        for line in contours_in(floor, level, box, structure.cell, headroom)
    ]
    slab_sides = itertools.chain.from_iterable(sides(slab.outline) for _, slab in structure.ramp_slabs())
    cutters = [*(line for line, _ in brinks), *slab_sides]
    for side in filter(None, (clipped(edge, box) for edge in edges)):
        yield from joined(side, cuts_in(side, cutters, 0.0) + structure.cell_cuts(side), partial(side_stops, side))
    for brink, level in brinks:
        yield from joined(brink, cuts_in(brink, edges, 0.0), partial(brink_stops, brink, level))
