"""Chooses, of all the drops and jumps that can be made, the few that become links."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from navplugin._kernels import CEILING_HEIGHTS, FLANK_HEIGHTS, PATCH, WALL_TICKS, dist
from navplugin.baking.marks import named_apart
from navplugin.baking.pruning import Island, island_at, pieces_of_floor
from navplugin.errors import NavError, Xyz
from navplugin.layout.baked import ANCHOR_WIDTH, LEAP_WIDTH, LEAPS, Mark, Patch, PatchKey, Recipe, table_of

SPACING_HEIGHTS = 1.5  # of the agent: along a ledge, links lie on the multiples of this,
APART_HEIGHTS = 1.2  # and none lies this near to another between the same two pieces of floor
PACE_HEIGHTS = 1.5  # a second
LANDING_SECONDS = 0.2  # which also keeps a leap from beating a walk of the same length
MAX_LEAPS = 5_000


class Candidate(NamedTuple):
    """A leap. The least comes first, whatever else there is, so a change to a model moves only the links near it."""

    tightness: int  # the ticks for which it is clear beyond its flanks, negated
    lowness: int  # and the quanta for which it is clear over the agent, negated
    off_lattice: float
    start: Xyz
    end: Xyz
    kind: str


def leap_marks(patches: Mapping[PatchKey, Patch], recipe: Recipe, floor: str) -> list[Mark]:
    """Return a mark for each link, named after the floor and the place."""
    candidates = sorted(each for key, patch in patches.items() for each in _candidates(key, patch, recipe))
    leaders, apart = pieces_of_floor(patches) if candidates else {}, APART_HEIGHTS * recipe.agent_height
    chosen: defaultdict[object, list[tuple[Xyz, Xyz]]] = defaultdict(list)  # by kind, pieces and square
    marks = []
    for leap in candidates:
        *_, start, end, kind = leap
        a, b = (leaders.get(_island_under(patches, recipe, each)) for each in (start, end))
        x, y = _square(start, apart)
        near = (each for i in (-1, 0, 1) for j in (-1, 0, 1) for each in chosen.get((kind, a, b, x + i, y + j), ()))
        if a and b and not any(dist(start, p) < apart and dist(end, q) < apart for p, q in near):
            chosen[kind, a, b, x, y].append((start, end))
            if kind == "jump":
                chosen[kind, b, a, *_square(end, apart)].append((end, start))
            marks.append(_mark(floor, leap, recipe))
    return named_apart(sorted(marks))


def _candidates(key: PatchKey, patch: Patch, recipe: Recipe) -> Iterator[Candidate]:
    spacing, corner = SPACING_HEIGHTS * recipe.agent_height, [each * PATCH - 0.5 for each in key]

    def placed(x: int, y: int, z: int) -> Xyz:
        cell = recipe.cell_size
        return (corner[0] + x / WALL_TICKS) * cell, (corner[1] + y / WALL_TICKS) * cell, z * recipe.quantum

    for row in table_of(patch.leaps, LEAP_WIDTH).tolist():
        start, end = placed(*row[:3]), placed(*row[3:6])
        along = start[abs(end[0] - start[0]) > abs(end[1] - start[1])]
        spare, is_jump = divmod(row[6], 2)
        off_lattice = round(abs(math.remainder(along / spacing, 1)), 6)
        yield Candidate(-spare, -row[7], off_lattice, start, end, LEAPS[is_jump])


def _square(p: Xyz, side: float) -> tuple[int, int]:
    return math.floor(p[0] / side), math.floor(p[1] / side)


def _island_under(patches: Mapping[PatchKey, Patch], recipe: Recipe, p: Xyz) -> Island:
    """Return the island of a point that is well on the floor. Its number is -1 if the point has no anchor."""
    column, row = (round(each / recipe.cell_size) for each in p[:2])
    if (key := (column // PATCH, row // PATCH)) in patches:
        anchors = table_of(patches[key].anchors, ANCHOR_WIDTH)
        for _, z, island in anchors[anchors[:, 0] == row % PATCH * PATCH + column % PATCH].tolist():
            if abs(z * recipe.quantum - p[2]) < recipe.agent_height / 2:
                return key, island
    found = island_at(patches, recipe, p)
    return found.island if found and abs(found.z - p[2]) <= recipe.max_step else (key, -1)


def _mark(floor: str, leap: Candidate, recipe: Recipe) -> Mark:
    tightness, lowness, _, start, end, kind = leap
    seconds = round(LANDING_SECONDS + dist(start, end) / (PACE_HEIGHTS * recipe.agent_height), 2)
    name = f"{floor} {kind} at {', '.join(f'{round(each, 1) + 0.0:g}' for each in start)}"
    widest = FLANK_HEIGHTS * recipe.agent_height - tightness / WALL_TICKS * recipe.cell_size
    options = {"duration": seconds, "two_way": kind == "jump", "max_radius": float(f"{widest:.3g}")}
    tallest = recipe.agent_height - lowness * recipe.quantum
    if tallest < CEILING_HEIGHTS * recipe.agent_height - 2 * recipe.quantum:
        options["max_height"] = max(float(f"{tallest:.3g}"), recipe.agent_height)
    return Mark(kind, name, (start, end), json.dumps(options))


def on_kept_floor(marks: Sequence[Mark], patches: Mapping[PatchKey, Patch], recipe: Recipe) -> list[Mark]:
    """Return the leaps that start on floor that has not been pruned."""
    islands = (_island_under(patches, recipe, mark.points[0]) for mark in marks)
    kept = [mark for mark, (key, island) in zip(marks, islands, strict=True) if patches[key].kept[island]]
    if len(kept) > MAX_LEAPS:
        raise NavError(
            f"it has {len(kept):,} drops and jumps, and the limit is {MAX_LEAPS:,}; give seeds, which leave out those"
            " that nobody can get to, or a smaller max_drop or max_jump"
        )
    return kept
