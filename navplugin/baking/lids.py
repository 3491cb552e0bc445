"""Chooses between low floor and its *lid*: a top that is less than an agent's height above it.

The grid has room for only one of the two. A table or the roof of a duct gives way, and stairs or a bridge do not.
"""

from typing import Final

from navplugin.baking.spans import BARRED, GENTLE, STEEP, Field, Span
from navplugin.layout.baked_tables import BakedTables, anchor_near
from navplugin.native.dialect import Array, Ref, kernel, ref
from navplugin.native.geometry import FAR
from navplugin.native.sizes import VOXELS

LID_CELLS: Final = 2  # from a lid to an anchor that shows it to be walked on


@kernel
def is_walked_on(field: Ref[Field], lid: Ref[Span], walked: Ref[BakedTables]) -> bool:
    """Say whether a floor has an anchor beside a span's top."""
    column, row = (field.left + lid.x) // VOXELS, (field.bottom + lid.y) // VOXELS
    for j in range(row - LID_CELLS, row + LID_CELLS + 1):
        for i in range(column - LID_CELLS, column + LID_CELLS + 1):
            if anchor_near(walked, i, j, lid.high, field.rules.step) < FAR:
                return True
    return False


@kernel
def merge_down(spans: Array[Span], base: int, number: int) -> None:
    """Have a span reach down to take in the one at `base`, and all between. It takes that one's number."""
    low, gone = spans[base].low, spans[base].above
    is_floor = spans[base].top == GENTLE or spans[base].over > 0
    over = spans[number].high - spans[base].high + spans[base].over if is_floor else 0.0
    spans[base] = spans[number]
    spans[base].low, spans[base].over = low, over
    while gone != spans[base].above:
        spans[gone].top = STEEP
        gone = spans[gone].above


@kernel
def settle_lids(field: Ref[Field], walked: Ref[BakedTables]) -> None:
    """Leave an agent's height between tops that may be floor. Lids win where `walked` has floor, or if it is NULL."""
    spans, height = field.spans.items, field.rules.height
    for column in range(field.lowest.size):
        number, base, last = field.lowest.items[column], 0, 0
        while number:
            here, into = ref(spans[number]), 0
            if base and here.high - spans[base].high < height:
                field.has_lids = True
                if not walked or is_walked_on(field, here, walked):
                    into = base
                else:
                    here.top = BARRED
            elif last and here.high - spans[last].high < height:  # or that would hide it from its neighbours
                into = last
            if into:
                merge_down(spans, into, number)
                number, base = into, 0 if into == base else base
            base = base if spans[number].top == BARRED else number
            last, number = number, spans[number].above
