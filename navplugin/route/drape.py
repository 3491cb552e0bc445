"""Lays a line on the floor. Pulling sees a line from above, and leaves legs that cut through the air over ramps."""

from typing import Final

from navplugin.grid.raycast import LONGEST_CELLS, is_sloped
from navplugin.grid.surfaces import Grid, on_ground
from navplugin.native.dialect import List, Ref, append, blank, deep_copy, fabs, free, kernel, ref, to_int
from navplugin.native.geometry import Point, between, box_around, span
from navplugin.native.polyline import add_distinct

DRAPE_HEADROOMS: Final = 0.025  # how far a leg may be above or below the floor


@kernel
def sample_floor(grid: Ref[Grid], start: Point, end: Point, samples: Ref[List[Point]]) -> None:
    """Write out the floor under a leg, about a cell at a time, with both ends."""
    count = to_int(min(span(start, end) * grid.lattice.per_cell, LONGEST_CELLS)) + 1
    samples.size = 0
    append(Point, samples, start)
    for index in range(1, count):
        p = between(start, end, index / (count + 0.0))
        append(Point, samples, on_ground(grid, Point(p.x, p.y, samples.items[index - 1].z)))
    append(Point, samples, end)


@kernel
def furthest_off(samples: Ref[List[Point]], first: int, last: int, tolerance: float) -> int:
    """Return the sample that is furthest above or below the leg between two others; or the last, if none is far."""
    found, low, high = last, samples.items[first].z, samples.items[last].z
    for index in range(first + 1, last):
        error = fabs(samples.items[index].z - low - (high - low) * (index - first) / (last - first))
        if error > tolerance:
            found, tolerance = index, error
    return found


@kernel
def drape(points: Ref[List[Point]], grid: Ref[Grid]) -> None:
    """Add a point wherever the slope changes along a leg."""
    if not grid.sloped:
        return
    draped, samples = blank(List[Point]), blank(List[Point])
    for index in range(points.size):
        end = points.items[index]
        if index > 0 and is_sloped(grid, box_around(points.items[index - 1], end, 0.0)):
            sample_floor(grid, points.items[index - 1], end, ref(samples))
            first, last = 0, samples.size - 1
            while first < samples.size - 1:
                found = furthest_off(ref(samples), first, last, DRAPE_HEADROOMS * grid.lattice.headroom)
                if found == last:
                    add_distinct(ref(draped), samples.items[last])
                    first, found = last, samples.size - 1
                last = found
        add_distinct(ref(draped), end)
    deep_copy(List[Point], ref(draped), points)
    free(draped.items)
    free(samples.items)
