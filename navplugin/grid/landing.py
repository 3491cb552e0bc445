"""Finds the floor that something comes down on when it is let go in the air."""

from navplugin.grid.levels import SUNK_HEADROOMS, level_under_feet, nearest_level
from navplugin.grid.placing import is_level_with_floor, on_meant_deck, place_on_floor, snap_reach
from navplugin.grid.raycast import walls_in_block
from navplugin.grid.surfaces import (
    BLOCK_BITS,
    LEDGE_TOP,
    STRUCTURE,
    Grid,
    column_of,
    on_ground,
    on_nearest_deck,
    surface_at,
    surface_under,
    window_in_grid,
)
from navplugin.grid.view import GridView
from navplugin.native.dialect import NULL, Ref, kernel, ref, refs_of
from navplugin.native.geometry import FAR, Point, box_around, norm, offset_from, round_down


@kernel
def is_held_by_edge(grid: Ref[Grid], p: Point, reach: float) -> bool:
    """Say whether the nearest edge of floor at a point's height is a wall, or a ledge that it is only just over."""
    window, least, is_held = window_in_grid(grid, box_around(p, p, reach), BLOCK_BITS), reach, False
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(grid, across, up)
            for wall in refs_of(walls):
                offset = offset_from(ref(wall.line), p.x, p.y)
                if wall.kind == STRUCTURE and wall.low < p.z < wall.high and norm(offset.x, offset.y) < least:
                    least = norm(offset.x, offset.y)
                    is_held = wall.top != LEDGE_TOP or least <= grid.lattice.cell
    return is_held


@kernel
def level_under_and_beside(grid: Ref[Grid], p: Point, reach: float) -> float:
    """Return the height of the nearest floor that is lower than a point with none under it, as in a wall; or FAR."""
    cell, top = grid.lattice.cell, p.z + SUNK_HEADROOMS * grid.lattice.headroom
    for ring in range(round_down(reach * grid.lattice.per_cell) + 2):
        highest = -FAR
        for j in range(-ring, ring + 1):
            i, stride = -ring, 1 if j == -ring or j == ring else 2 * ring
            while i <= ring:
                level = nearest_level(grid, Point(p.x + i * cell, p.y + j * cell, top), -FAR, top, False)
                highest = max(highest, level) if level < FAR else highest
                i += stride
        if highest > -FAR:
            return highest
    return FAR


@kernel
def on_floor_below(grid: Ref[Grid], p: Point, reach: float) -> Point:
    """Return a point on the floor under it, or on the nearest deck if there is none.

    One that is at a deck's height, and slightly inside its wall, is meant for that deck.
    """
    if p.z == grid.level:
        return p
    level, headroom = level_under_feet(grid, p), grid.lattice.headroom
    if (level == FAR or p.z - level >= headroom / 2) and is_level_with_floor(grid, p, reach):
        is_sunk: bool = surface_under(grid, p).chunk != NULL
        if level == FAR or is_sunk or is_held_by_edge(grid, p, reach):
            return on_meant_deck(grid, p, reach)
    if level == FAR:
        level = level_under_and_beside(grid, p, reach)
        if level == FAR:
            return on_nearest_deck(grid, p, reach)
        column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
        own = surface_at(grid, column, row, level, (1 - SUNK_HEADROOMS) * headroom)
        if own.chunk:  # that is too low for a ceiling: the point is sunk into a slope or a step
            level = own.chunk.height[own.index]
    return on_ground(grid, Point(p.x, p.y, level))


def landing(view: GridView, point: tuple[float, float, float], radius: float) -> tuple[float, float, float] | None:
    """Return where an agent that is put at a point stands, or None if that is neither on nor beside any floor."""
    p = on_floor_below(view.data.grid, Point(*point), snap_reach(ref(view.data), radius))
    return (p.x, p.y, p.z) if place_on_floor(ref(view.data), p, radius).found else None
