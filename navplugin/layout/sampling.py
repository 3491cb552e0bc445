"""Reads the heights of a baked floor at any point, so that it suits a grid of any spacing and angle.

A point is on the floor if it sees an anchor close by.
"""

from typing import Final

from navplugin.layout.baked_tables import (
    ANCHOR_REACH,
    PATCH,
    BakedTables,
    FloorTables,
    PatchTable,
    find_rims_round,
    patch_table_at,
)
from navplugin.native.dialect import (
    NULL,
    List,
    Readable,
    Ref,
    append,
    blank,
    fabs,
    items_of,
    kernel,
    ref,
    release,
    struct,
)
from navplugin.native.geometry import FAR, Point, crossing_share, round_down, squared_span

MAX_LAYERS: Final[Readable[int]] = 30  # floors over one point; a chunk then has fewer regions than a short can count
OWN_WALL: Final = 0.75  # of the headroom: a wall this near an anchor's height is on its deck
OWN_DECK: Final = 0.9  # of the headroom: so is another anchor
SAME_DECK: Final = 0.25  # of the headroom: and one this near is beyond doubt
WEIGHTY: Final = 0.9  # cells squared: an anchor this near to a point has a say in the height there
SQUEEZE: Final = 0.75  # of the headroom: a floor that rounding has left this far under another is moved down, not lost


@struct
class Sampling:
    """The working memory of one who samples."""

    near: List[int]  # the rims near the point last sampled,
    seen: List[Point]  # the anchors that it sees,
    levels: List[float]  # and the floors there, from the highest down


@kernel
def is_behind_rim(tables: Ref[BakedTables], near: Ref[List[int]], anchor: Point, p: Point) -> bool:
    """Say whether a wall of an anchor's deck stands between it and a point."""
    for number in items_of(near):
        rim = ref(tables.rims.items[number])
        if crossing_share(ref(rim.line), anchor, p) < FAR:
            dx, dy = rim.line.bx - rim.line.ax, rim.line.by - rim.line.ay
            share = ((p.x - rim.line.ax) * dx + (p.y - rim.line.ay) * dy) / (dx * dx + dy * dy)
            level = rim.az + (rim.bz - rim.az) * min(max(share, 0.0), 1.0)
            if fabs(level - anchor.z) < OWN_WALL * tables.headroom:
                return True
    return False


@kernel
def is_flat_round(tables: Ref[BakedTables], patch: Ref[PatchTable], left: int, bottom: int) -> bool:
    """Say whether it is plain that all anchors near a square, whose first corner is in a patch, are at one height."""
    is_inner = patch != NULL and 0 < left % PATCH < PATCH - 2 and 0 < bottom % PATCH < PATCH - 2
    return tables.heights.low == tables.heights.high or (is_inner and patch.heights.low == patch.heights.high)


@kernel
def adds_nothing(seen: Ref[List[Point]], p: Point, z: float, headroom: float) -> bool:
    """Say whether an anchor that is a cell or more from a point is on a deck whose height there is known."""
    for anchor in items_of(seen):
        if fabs(anchor.z - z) < SAME_DECK * headroom and squared_span(p, anchor) < WEIGHTY:
            return True
    return False


@kernel
def look_for_anchors(tables: Ref[BakedTables], sampling: Ref[Sampling], p: Point) -> None:
    """Fill in `seen` for a point: from the four columns round it and, near a wall, from the twelve round those."""
    near, seen, left, bottom = ref(sampling.near), ref(sampling.seen), round_down(p.x), round_down(p.y)
    find_rims_round(tables, p, near)
    seen.size, patch = 0, patch_table_at(tables, left // PATCH, bottom // PATCH)
    is_flat = is_flat_round(tables, patch, left, bottom)
    for ring in range(2 if near.size else 1):
        for row in range(bottom - ring, bottom + 2 + ring):
            column, stride = left - ring, 3 if ring and bottom <= row <= bottom + 1 else 1
            while column < left + 2 + ring:
                if not patch or patch.across != column // PATCH or patch.up != row // PATCH:
                    patch = patch_table_at(tables, column // PATCH, row // PATCH)
                if patch and squared_span(p, Point(column, row, 0.0)) < ANCHOR_REACH * ANCHOR_REACH:
                    slot = row % PATCH * PATCH + column % PATCH
                    for index in range(patch.starts[slot], patch.starts[slot + 1]):
                        anchor = Point(column, row, patch.quanta[index] * tables.quantum)
                        is_idle = ring > 0 and adds_nothing(seen, p, anchor.z, tables.headroom)
                        if not (is_idle or is_behind_rim(tables, near, anchor, p)):
                            append(Point, seen, anchor)
                if is_flat and seen.size:
                    return
                column += stride


@kernel
def take_nearest_deck(seen: Ref[List[Point]], p: Point, headroom: float) -> float:
    """Take the nearest anchor's deck out of those seen, and return its height at a point."""
    nearest = seen.items[0]
    for index in range(1, seen.size):
        anchor = seen.items[index]
        is_before = anchor.y < nearest.y or (anchor.y == nearest.y and anchor.x < nearest.x)
        gain = squared_span(p, nearest) - squared_span(p, anchor)
        if gain > 0 or (gain == 0 and is_before):
            nearest = anchor
    rise, weights, left = 0.0, 0.0, 0
    for anchor in items_of(seen):
        if fabs(anchor.z - nearest.z) >= OWN_DECK * headroom:
            seen.items[left] = anchor
            left += 1
        else:
            weight = max(0.0, 1 - fabs(anchor.x - p.x)) * max(0.0, 1 - fabs(anchor.y - p.y))
            rise += weight * (anchor.z - nearest.z)
            weights += weight
    seen.size = left
    return nearest.z + rise / weights if weights > 1e-6 else nearest.z


@kernel
def sample_levels(tables: Ref[BakedTables], sampling: Ref[Sampling], x: float, y: float) -> None:
    """Fill in `levels` for a point."""
    p, levels = Point(x, y, 0.0), ref(sampling.levels)
    look_for_anchors(tables, sampling, p)
    levels.size = 0
    while sampling.seen.size > 0 and levels.size < MAX_LAYERS:
        level = take_nearest_deck(ref(sampling.seen), p, tables.headroom)
        append(float, levels, level)
        place = levels.size - 1
        while place > 0 and levels.items[place - 1] < level:
            levels.items[place] = levels.items[place - 1]
            place -= 1
        levels.items[place] = level
    for index in range(1, levels.size):
        above = levels.items[index - 1]
        if above - levels.items[index] > SQUEEZE * tables.headroom:
            levels.items[index] = min(levels.items[index], above - tables.headroom)


def baked_levels(tables: FloorTables, x: float, y: float, shift: float) -> list[float]:
    """Return the heights of a floor at a point, from the highest down, each raised by a shift."""
    sampling = blank(Sampling)
    sample_levels(ref(tables.data), ref(sampling), x, y)
    levels = [sampling.levels.items[index] + shift for index in range(sampling.levels.size)]
    release(Sampling, ref(sampling))
    return levels
