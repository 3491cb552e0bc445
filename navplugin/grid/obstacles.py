"""Works out the walls of an obstacle, which a ramp may bury in whole or in part."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from navplugin._kernels import OBSTACLE
from navplugin.grid.floors import section
from navplugin.grid.walls import Stop, WallRow, contour, cuts_in, joined
from navplugin.layout.corridors import STEP_HEADROOMS
from navplugin.layout.outlines import Bounds, Line, Outline, Slab, contains, sides


def obstacle_walls(
    outline: Outline, low: float, high: float, ramps: Sequence[Slab], headroom: float
) -> Iterator[WallRow]:
    """Yield the walls of an obstacle that stops feet between two heights.

    A wall is judged at the height of an agent's middle, which on a ramp is not that of its rim. So a side that a ramp
    only just passes over is lowered, and the line along which the top comes out of the ramp is a wall that is raised.
    """
    box, step, edges = Bounds.around(outline), headroom * STEP_HEADROOMS, list(sides(outline))
    slabs = [slab for slab in ramps if Bounds.around(slab.outline).meets(box)]
    if not slabs:
        yield from ((*side, low, high, OBSTACLE) for side in edges)
        return

    def middle(line: Line, first: float, last: float) -> tuple[float, float]:
        return section(line, (first + last) / 2, 1)[:2]

    def side_stops(side: Line, first: float, last: float) -> list[Stop]:
        x, y = middle(side, first, last)
        levels = (slab.height_at(x, y) for slab in slabs if contains(slab.outline, x, y))
        is_buried = any(high <= level < high + step for level in levels)
        return [Stop(low, high - step * is_buried, OBSTACLE)]

    def brink_stops(brink: Line, first: float, last: float) -> list[Stop]:
        return [Stop(high - step, high + step, OBSTACLE)] if contains(outline, *middle(brink, first, last)) else []

    brinks = [line for slab in slabs if (line := contour(slab, lambda *_: high, 0.0)) and line[:2] != line[2:]]
    cutters = [*brinks, *itertools.chain.from_iterable(sides(slab.outline) for slab in slabs)]
    for side in edges:
        yield from joined(side, cuts_in(side, cutters, 0.0), partial(side_stops, side))
    for brink in brinks:
        yield from joined(brink, cuts_in(brink, edges, 0.0), partial(brink_stops, brink))
