"""Measures the clear height over each cell of a patch, as runs of cells that are alike."""

from typing import Final

from navplugin.baking.contours import in_quanta
from navplugin.baking.spans import Field, Span, ceiling_over, lowest_span
from navplugin.grid.columns import Window
from navplugin.layout.baked_tables import PATCH, Ceiling
from navplugin.native.dialect import List, Readable, Ref, append, fabs, kernel, ref
from navplugin.native.sizes import VOXELS

CEILING_HEIGHTS: Final[Readable[float]] = 2.0  # of the agent: a ceiling that is higher is not kept
LEVEL_HEIGHTS: Final = 0.0625  # floor that is this near in height shares a run


@kernel
def room_over(field: Ref[Field], here: Ref[Span]) -> float:
    """Return the clear height over a walkable span. On low floor, the ceiling over the foot of a step counts too."""
    ceiling = ceiling_over(field, here)
    for side in range(4 if field.rules.gap < field.rules.height else 0):
        there = ref(field.spans.items[here.links[side]])
        if here.links[side] and there.high < here.high:
            ceiling = min(ceiling, ceiling_over(field, there))
    return ceiling - here.high


@kernel
def note_ceiling(field: Ref[Field], here: Ref[Span], column: int, first: int, runs: Ref[List[Ceiling]]) -> None:
    """Count a span's ceiling in those of its cell, which are the runs from `first` on."""
    room = room_over(field, here)
    if room >= CEILING_HEIGHTS * field.rules.height:
        return
    top = field.spans.items[here.above].high if here.above else here.high + room
    fresh = Ceiling(column, 1, in_quanta(field, here.high), in_quanta(field, room), in_quanta(field, top))
    for index in range(first, runs.size):
        known = ref(runs.items[index])
        if fabs(known.z * field.rules.quantum - here.high) <= LEVEL_HEIGHTS * field.rules.height:
            known.room, known.top = min(known.room, fresh.room), max(known.top, fresh.top)
            return
    append(Ceiling, runs, fresh)


@kernel
def join_runs(field: Ref[Field], row_start: int, first: int, runs: Ref[List[Ceiling]]) -> None:
    """Make each of a cell's ceilings, from `first` on, part of any like run of its row that ends beside it."""
    kept = first
    for index in range(first, runs.size):
        fresh, is_joined = runs.items[index], False
        for other in range(row_start, first):
            run = ref(runs.items[other])
            is_alike = run.column + run.length == fresh.column and run.room == fresh.room and run.top == fresh.top
            if is_alike and fabs((run.z - fresh.z) * field.rules.quantum) <= LEVEL_HEIGHTS * field.rules.height:
                run.length, is_joined = run.length + 1, True
                break
        if not is_joined:
            runs.items[kept] = fresh
            kept += 1
    runs.size = kept


@kernel
def find_ceilings(field: Ref[Field], core: Window, covered: Ref[List[int]], runs: Ref[List[Ceiling]]) -> None:
    """List the ceilings of a patch whose islands are known, row by row. A cell has the lowest of its voxels'."""
    runs.size, row_start, has_low_floor = 0, 0, field.rules.gap < field.rules.height
    for column in range(PATCH * PATCH):
        first = runs.size
        row_start = row_start if column % PATCH else first
        for voxel in range(VOXELS * VOXELS if has_low_floor or covered.items[column] else 0):
            x, y = column % PATCH * VOXELS + voxel % VOXELS, column // PATCH * VOXELS + voxel // VOXELS
            number = lowest_span(field, core.left + x, core.bottom + y)
            while number:
                here = ref(field.spans.items[number])
                if here.island > 0 and (here.above or has_low_floor):
                    note_ceiling(field, here, column, first, runs)
                number = here.above
        join_runs(field, row_start, first, runs)
