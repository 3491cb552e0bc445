"""Decides which spans are walkable, and links those that an agent can walk between."""

from typing import Final

from navplugin.baking.lids import settle_lids
from navplugin.baking.spans import (
    BARRED,
    BEVEL,
    GENTLE,
    STEEP,
    Field,
    Span,
    add_span,
    ceiling_over,
    lowest_span,
)
from navplugin.layout.baked_tables import BakedTables
from navplugin.native.dialect import List, Readable, Ref, append, blank, fabs, free, kernel, ref, refs_of, value_of
from navplugin.native.geometry import FAR
from navplugin.native.sizes import VOXELS

CRACK_VOXELS: Final[Readable[int]] = 2  # an empty run no longer than this is walked over, like the gap between planks
CLIMB_HEIGHTS: Final = 0.49  # of the agent: the grid takes floors further apart in neighbouring columns for two decks


@kernel
def east_of(side: int) -> int:
    """Return the x of a step through a side. Sides are numbered anticlockwise from the east."""
    return 1 if side == 0 else -1 if side == 2 else 0


@kernel
def north_of(side: int) -> int:
    """Return the y of a step through a side."""
    return 1 if side == 1 else -1 if side == 3 else 0


@kernel
def span_between(field: Ref[Field], x: int, y: int, low: float, high: float) -> int:
    """Return a column's first span that reaches between two heights, or 0."""
    number = lowest_span(field, x, y)
    while number and field.spans.items[number].high < low:
        number = field.spans.items[number].above
    return number if number and field.spans.items[number].low < high else 0


@kernel
def is_walkable(span: Ref[Span]) -> bool:
    """Say whether an agent can stand on a span."""
    return span.top == GENTLE or span.top == BEVEL


@kernel
def bridge_cracks(field: Ref[Field]) -> None:
    """Lay floor over each narrow gap between two tops that are within a step of each other."""
    planks, step = blank(List[Span]), field.rules.step
    for column in range(field.lowest.size):
        number = field.lowest.items[column]
        while number:
            here = ref(field.spans.items[number])
            for side in range(2):
                for length in range(1, CRACK_VOXELS + 2):
                    x, y = here.x + length * east_of(side), here.y + length * north_of(side)
                    beyond = span_between(field, x, y, here.high - step, here.high + field.rules.height)
                    if beyond:
                        if length > 1 and field.spans.items[beyond].high <= here.high + step:
                            lay_planks(ref(planks), here, ref(field.spans.items[beyond]), side, length)
                        break
            number = here.above
    for plank in refs_of(planks):  # only now, so that no plank bears another
        add_span(field, plank)
    free(planks.items)


@kernel
def lay_planks(planks: Ref[List[Span]], here: Ref[Span], beyond: Ref[Span], side: int, length: int) -> None:
    """List the spans that fill the gap between two others."""
    plank = value_of(here)
    plank.high = min(here.high, beyond.high)
    plank.low, plank.floor, plank.rise = plank.high, plank.high, 0.0
    for along in range(1, length):
        plank.x, plank.y = here.x + along * east_of(side), here.y + along * north_of(side)
        append(Span, planks, plank)


@kernel
def judge_tops(field: Ref[Field]) -> None:
    """Say of each span whether its top is gentle, steep or buried."""
    for column in range(field.lowest.size):
        number = field.lowest.items[column]
        while number:
            here = ref(field.spans.items[number])
            is_gentle = here.high - here.floor <= here.rise + field.rules.quantum
            here.top = BARRED if here.depth > 0 else GENTLE if is_gentle else STEEP
            number = here.above


@kernel
def is_in_step(field: Ref[Field], here: Ref[Span], east: int, north: int, reach: int) -> bool:
    """Say whether a line through a steep top meets gentle floor both ways, with no more than a step's rise in all."""
    low, high, step, length = here.high, here.high, field.rules.step, 0
    for way in range(2):
        x, y, sign = here.x, here.y, 1 - 2 * way
        while True:
            if length >= reach + way:  # the first way must leave a voxel for the second
                return False
            x, y, length = x + sign * east, y + sign * north, length + 1
            number = span_between(field, x, y, high - step, low + field.rules.height)
            if not number:
                return False
            there = ref(field.spans.items[number])
            low, high = min(low, there.high), max(high, there.high)
            if high - low > step or there.top == BARRED:
                return False
            if there.top == GENTLE:
                break
    return True


@kernel
def find_bevels(field: Ref[Field], reach: int) -> None:
    """Make walkable the steep tops that are only the edge of a step, a kerb or a groove, up to `reach` voxels wide."""
    for column in range(field.lowest.size):
        number = field.lowest.items[column]
        while number:
            here = ref(field.spans.items[number])
            if here.top == STEEP and (
                is_in_step(field, here, 1, 0, reach)
                or is_in_step(field, here, 0, 1, reach)
                or is_in_step(field, here, 1, 1, reach)
                or is_in_step(field, here, 1, -1, reach)
            ):
                here.top = BEVEL
            number = here.above


@kernel
def has_room_between(field: Ref[Field], here: Ref[Span], there: Ref[Span]) -> bool:
    """Say whether the shortest agent gets from one span to the next, over the higher and under the lower ceiling."""
    return min(ceiling_over(field, here), ceiling_over(field, there)) - max(here.high, there.high) >= field.rules.gap


@kernel
def link_walkable_spans(field: Ref[Field]) -> float:
    """Link each walkable span to its neighbours that are a step or a slope away. Return the greatest such rise."""
    spans, limit, most = field.spans.items, CLIMB_HEIGHTS * field.rules.height, 0.0
    for number in range(1, field.spans.size):
        here = ref(spans[number])
        for side in range(2 if is_walkable(here) else 0):
            other = span_between(field, here.x + east_of(side), here.y + north_of(side), here.high - limit, FAR)
            there = ref(spans[other])
            if other and is_walkable(there):
                rise = fabs(there.high - here.high)
                allowed = min(limit, max(field.rules.step, 2 * here.rise, 2 * there.rise))
                if rise <= allowed and (field.rules.gap == field.rules.height or has_room_between(field, here, there)):
                    here.links[side], there.links[side + 2] = other, number
                    most = max(most, rise)
    return most


@kernel
def bar_if_abrupt(field: Ref[Field], number: int, first: int, second: int) -> None:
    """Go a cell through one side and, unless `second` is -1, another; and bar the way if that climbs too far.

    It is barred in the middle, which on winding stairs is nearest the post.
    """
    spans, other, middle = field.spans.items, number, 0
    for count in range(VOXELS):
        other = spans[other].links[first]  # span 0 leads nowhere
        middle = other if count == VOXELS // 2 else middle
        if second >= 0:
            other = spans[other].links[second]
    if other and fabs(spans[other].high - spans[number].high) > CLIMB_HEIGHTS * field.rules.height:
        spans[middle].top = BARRED


@kernel
def bar_ladders(field: Ref[Field]) -> None:
    """Take out the spans of stairs so steep that the grid would take the next column for another deck."""
    spans = field.spans.items
    for number in range(1, field.spans.size):
        bar_if_abrupt(field, number, 0, -1)
        bar_if_abrupt(field, number, 1, -1)
        bar_if_abrupt(field, number, 0, 1)
        bar_if_abrupt(field, number, 0, 3)
    for number in range(1, field.spans.size):
        if spans[number].top == BARRED:
            for side in range(4):
                spans[spans[number].links[side]].links[(side + 2) & 3] = 0
                spans[number].links[side] = 0


@kernel
def find_walkable_spans(field: Ref[Field], bevel_reach: int, walked: Ref[BakedTables]) -> None:
    """Find and link the walkable spans of a field whose spans are all in. `settle_lids` says what `walked` is."""
    judge_tops(field)
    if field.rules.gap < field.rules.height:
        settle_lids(field, walked)
    find_bevels(field, bevel_reach)
    if 2 * VOXELS * link_walkable_spans(field) > CLIMB_HEIGHTS * field.rules.height:
        bar_ladders(field)
