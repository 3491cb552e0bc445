"""Reads how low and how steep a baked floor is, cell by cell, in its own space."""

from typing import Final

from navplugin.layout.baked_tables import PATCH, BakedTables, Ceiling, anchor_near, patch_table_at
from navplugin.native.dialect import NULL, Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, Box, norm, round_down, widened

ROUNDING_QUANTA: Final = 1.5  # of a stored clear height, so that an exact fit passes
OWN_CEILING: Final = 0.3  # of the headroom: a ceiling that was measured from this near a floor is that floor's
NEXT_ANCHOR: Final = 0.49  # of the headroom: an anchor that is this near to its neighbour's height is on its deck


@kernel
def is_too_low(tables: Ref[BakedTables], room: float, height: float) -> bool:
    """Say whether a clear height that was measured bars an agent."""
    return height > tables.min_height and room + ROUNDING_QUANTA * tables.quantum < height


@kernel
def least_room_in(tables: Ref[BakedTables], box: Box) -> float:
    """Return the least clear height of the patches that a box touches, or FAR."""
    least, box = FAR, widened(box, 1.0)
    for up in range(round_down(box.bottom) // PATCH, round_down(box.top) // PATCH + 1):
        for across in range(round_down(box.left) // PATCH, round_down(box.right) // PATCH + 1):
            patch = patch_table_at(tables, across, up)
            least = min(least, patch.least_room) if patch else least
    return least


@kernel
def low_ceiling(tables: Ref[BakedTables], column: int, row: int, height: float, after: Ref[Ceiling]) -> Ref[Ceiling]:
    """Return a cell's next ceiling that bars an agent, after one or from NULL; or NULL."""
    patch, slot = patch_table_at(tables, column // PATCH, row // PATCH), row % PATCH * PATCH + column % PATCH
    found: Ref[Ceiling] = NULL
    if patch and patch.ceilings:
        for index in range(patch.row_starts[row % PATCH], patch.row_starts[row % PATCH + 1]):
            run = ref(patch.ceilings[index])
            if after:
                after = NULL if run == after else after
            elif run.column <= slot < run.column + run.length and is_too_low(tables, run.room * tables.quantum, height):
                found = run
                break
    return found


@kernel
def top_of_low_ceiling(tables: Ref[BakedTables], column: int, row: int, z: float, height: float) -> float:
    """Return the top of what bars an agent from a cell's floor at a height, or -FAR."""
    top, run = -FAR, low_ceiling(tables, column, row, height, NULL)
    while run:
        if fabs(run.z * tables.quantum - z) < OWN_CEILING * tables.headroom:
            top = max(top, run.top * tables.quantum)
        run = low_ceiling(tables, column, row, height, run)
    return top


@kernel
def grade_along(tables: Ref[BakedTables], column: int, row: int, z: float, east: int, north: int) -> float:
    """Return the rise in a cell along one axis: the lesser of those to both sides, so that a lone step is no slope."""
    least, within = FAR, NEXT_ANCHOR * tables.headroom
    for way in range(-1, 2, 2):
        near = anchor_near(tables, column + way * east, row + way * north, z, within)
        far = anchor_near(tables, column + 2 * way * east, row + 2 * way * north, near, within)
        least = min(least, fabs(far - z) / 2) if far < FAR else least
    return least if least < FAR else 0.0


@kernel
def grade_at(tables: Ref[BakedTables], column: int, row: int, z: float) -> float:
    """Return the steepest rise in a cell of the floor about a height. One by a wall has that of the cell beside it."""
    for index in range(9):
        i, j = column + (index + 1) % 3 - 1, row + (index // 3 + 1) % 3 - 1  # its own comes first
        level = anchor_near(tables, i, j, z, NEXT_ANCHOR * tables.headroom)
        if level < FAR:
            return norm(grade_along(tables, i, j, level, 1, 0), grade_along(tables, i, j, level, 0, 1))
    return 0.0


@kernel
def deck_bit(tables: Ref[BakedTables], z: float) -> int:
    """Return a bit of a byte for a height. Decks that lie above one another have different ones."""
    return 1 << (round_down(z / tables.headroom) & 7)


@kernel
def low_decks(tables: Ref[BakedTables], column: int, row: int, height: float) -> int:
    """Return the `deck_bit` of each floor in a cell that is too low for an agent."""
    bits, run = 0, low_ceiling(tables, column, row, height, NULL)
    while run:
        bits |= deck_bit(tables, run.z * tables.quantum)
        run = low_ceiling(tables, column, row, height, run)
    return bits


@kernel
def steep_decks(tables: Ref[BakedTables], column: int, row: int, grade: float) -> int:
    """Return the `deck_bit` of each floor in a cell that rises by more than so much."""
    bits, judged, seen = 0, 0, FAR
    for index in range(9):
        i, j = column + (index + 1) % 3 - 1, row + (index // 3 + 1) % 3 - 1
        patch, slot = patch_table_at(tables, i // PATCH, j // PATCH), j % PATCH * PATCH + i % PATCH
        for anchor in range(patch.starts[slot] if patch else 0, patch.starts[slot + 1] if patch else 0):
            z = patch.quanta[anchor] * tables.quantum
            if not judged & deck_bit(tables, z) and fabs(z - seen) > NEXT_ANCHOR * tables.headroom:
                judged, seen = judged | deck_bit(tables, z), z
                bits |= deck_bit(tables, z) if grade_at(tables, column, row, z) > grade else 0
    return bits
