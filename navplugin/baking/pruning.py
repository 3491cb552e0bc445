"""Keeps the floor that can be reached from the seeds."""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from navplugin._kernels import DOOR_SEAM_CELLS, PATCH
from navplugin.errors import NavError, Xyz
from navplugin.layout.baked import ANCHOR_WIDTH, LEAPS, SEAM_WIDTH, Mark, Patch, PatchKey, Recipe, table_of
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import astride

Island: TypeAlias = tuple[PatchKey, int]

LOOK_CELLS = 4  # how far round a point floor is looked for
HEIGHT_WEIGHT = 0.25  # a mark floats above its floor more often than it stands beside it


class IslandPoint(NamedTuple):
    """The floor that a point is meant to be on."""

    island: Island
    z: float


def island_at(patches: Mapping[PatchKey, Patch], recipe: Recipe, p: Xyz) -> IslandPoint | None:
    """Return the floor near a point: that which an agent there would stand on, or else the nearest in height."""
    cell, height, found = recipe.cell_size, recipe.agent_height, []
    spans = [{math.floor((each / cell + 0.5 + way * LOOK_CELLS) / PATCH) for way in (-1, 1)} for each in p[:2]]
    for key in (each for each in itertools.product(spans[0], spans[1]) if each in patches):
        anchors = table_of(patches[key].anchors, ANCHOR_WIDTH)
        row, column = np.divmod(anchors[:, 0], PATCH)
        dx, dy = key[0] * PATCH + column - p[0] / cell, key[1] * PATCH + row - p[1] / cell
        away = np.sqrt(dx * dx + dy * dy)
        for distance, (_, quanta, island) in zip(away[near := away <= LOOK_CELLS], anchors[near].tolist(), strict=True):
            z = quanta * recipe.quantum
            score = distance * cell + HEIGHT_WEIGHT * abs(p[2] - z)
            found.append((not -height / 2 < p[2] - z < height, score, IslandPoint((key, island), z)))
    return min(found)[2] if found else None


def pruned(patches: Mapping[PatchKey, Patch], recipe: Recipe, marks: Sequence[Mark]) -> dict[PatchKey, Patch]:
    """Return patches in which only the islands that the seeds lead to are kept; or all, if there is no seed."""
    pending = [_seeded(patches, recipe, mark) for mark in marks if mark.kind == "seed"]
    kept = {key: bytearray([not pending]) * len(patch.kept) for key, patch in patches.items()}
    ways: defaultdict[Island, list[Island]] = defaultdict(list)
    for a, b in _seams(patches) if pending else ():
        ways[a].append(b)
        ways[b].append(a)
    for a, b in _marked_ways(patches, recipe, marks) if pending else ():
        ways[a].append(b)
    while pending:
        key, number = island = pending.pop()
        if not kept[key][number]:
            kept[key][number] = True
            pending += ways[island]
    return {key: patch._replace(kept=bytes(kept[key])) for key, patch in patches.items()}


def pieces_of_floor(patches: Mapping[PatchKey, Patch]) -> dict[Island, Island]:
    """Return, for each island, one that stands for all that can be walked to from it."""
    leaders = {(key, island): (key, island) for key, patch in patches.items() for island in range(len(patch.kept))}

    def leader_of(island: Island) -> Island:
        while leaders[island] != island:
            leaders[island] = leaders[leaders[island]]
            island = leaders[island]
        return island

    for a, b in _seams(patches):
        leaders[leader_of(a)] = leader_of(b)
    return {island: leader_of(island) for island in leaders}


def _seeded(patches: Mapping[PatchKey, Patch], recipe: Recipe, seed: Mark) -> Island:
    found = island_at(patches, recipe, seed.points[0])
    if found is None:
        what, place = f"seed {seed.name!r}" if seed.name else "a seed", ", ".join(f"{v:.6g}" for v in seed.points[0])
        raise NavError(f"there is no floor above or below {what}, at ({place}); seeds have z up, whatever `up` is")
    return found.island


def _seams(patches: Mapping[PatchKey, Patch]) -> Iterator[tuple[Island, Island]]:
    waiting: dict[tuple[int, ...], Island] = {}
    for key, patch in patches.items():
        for side, along, z, number in table_of(patch.seams, SEAM_WIDTH).tolist():
            place = (key[0] - (side == 2), key[1] - (side == 3), side % 2, along, z)
            yield waiting.setdefault(place, (key, number)), (key, number)


def _landings(patches: Mapping[PatchKey, Patch], recipe: Recipe, lift: Mark) -> Iterator[Island]:
    """Yield the islands that lie beside a lift's cabin at its stops."""
    for stop in json.loads(lift.options)["stops"]:
        corners = [Motion(*stop).of_point(each) for each in lift.points]
        for start, end in itertools.pairwise([*corners, corners[0]]):
            for p in astride(start, end, DOOR_SEAM_CELLS * recipe.cell_size):
                if (found := island_at(patches, recipe, p)) and abs(found.z - p[2]) < recipe.agent_height / 4:
                    yield found.island


def _marked_ways(
    patches: Mapping[PatchKey, Patch], recipe: Recipe, marks: Iterable[Mark]
) -> Iterator[tuple[Island, Island]]:
    reach = DOOR_SEAM_CELLS * recipe.cell_size
    for mark in marks:
        if mark.kind == "lift":
            yield from itertools.permutations(dict.fromkeys(_landings(patches, recipe, mark)), 2)
        elif mark.kind in ("door", "link", *LEAPS):
            start, end = mark.points[:2]
            ends = astride(start, (*end[:2], start[2]), reach) if mark.kind == "door" else (start, end)
            a, b = (island_at(patches, recipe, end) for end in ends)
            if a and b:
                yield a.island, b.island
                if mark.kind != "drop":
                    yield b.island, a.island
