"""Where agents stand in a cabin, and which floor those outside it keep off."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from navplugin._kernels import arctan2, dist
from navplugin.errors import Xyz
from navplugin.layout.lifts import Gate, depth_in
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Outline, Xy, inner_point, sides

ELBOW_ROOM = 1.15  # radii, from the middle of one who stands in a cabin to a wall, or half-way to the next
MOST_ACROSS = 12  # places along one side of a cabin; a larger one has them further apart
DEPTH_WORTH = 3.0  # being further from the gate is worth this many times as much as being nearer to hand
DOORWAY_RADII = 2.2  # those who wait keep this far from the cabin, and from the lane before each gate,
LANE_RADII = 6.0  # which is this long

Zone = tuple[Xyz, Xyz, float]  # a line, and how far from it


class Disc(NamedTuple):
    """Someone, seen from above."""

    middle: Xy
    radius: float


@functools.lru_cache(64)
def places_in(outline: Outline, radius: float, crates: tuple[Outline, ...] = ()) -> tuple[Xy, ...]:
    """Return rows of places along a cabin's longest side, on each of which an agent is well inside, and clear."""
    ax, ay, bx, by = max(sides(outline), key=lambda side: round(dist(side[:2], side[2:]), 6))
    frame, room = Motion(turn=math.degrees(arctan2(by - ay, bx - ax))), ELBOW_ROOM * radius
    box = Bounds.around(frame.undone().of_outline(outline))

    def spread(low: float, high: float) -> list[float]:
        if crates:  # rows may not fit what is left, so offer places that overlap
            return [low + room + (high - low - 2 * room) * n / MOST_ACROSS for n in range(MOST_ACROSS + 1)]
        count = min(int((high - low) / (2 * room)), MOST_ACROSS)
        return [low + (high - low) * (n + 0.5) / count for n in range(count)]

    places = [frame.of_xy((x, y)) for x in spread(box.left, box.right) for y in spread(box.bottom, box.top)]

    def clearance(p: Xy) -> float:
        return min([depth_in(outline, *p), *(-depth_in(crate, *p) for crate in crates)])

    found = tuple(each for each in places if clearance(each) > room * (1 - 1e-6))
    best = found or (max([inner_point(outline), *places], key=clearance),)
    return best if clearance(best[0]) > radius else ()


def share_out(
    outline: Outline, crates: tuple[Outline, ...], gate: Gate, fixed: Iterable[Disc], comers: Iterable[Disc]
) -> list[Xy | None]:
    """Give each in turn the free place that is furthest from a gate, or None if none is left."""
    (x, y, _), (out_x, out_y, _) = gate.before(0), gate.before(1)
    taken, found = list(fixed), list[Xy | None]()
    free: dict[float, tuple[Sequence[Xy], int]] = {}  # by radius, with how many of the taken that allows for

    def depth(p: Xy) -> float:
        return (x - p[0]) * (out_x - x) + (y - p[1]) * (out_y - y)

    for middle, radius in comers:
        places, known = free.get(radius) or (places_in(outline, radius, crates), 0)
        for other, size in taken[known:]:
            places = [each for each in places if dist(each, other) >= radius + size]
        free[radius] = places, len(taken)
        best = min(places, key=lambda p: dist(p, middle) - DEPTH_WORTH * depth(p), default=None)
        found.append(best)
        taken += [Disc(best, radius)] if best else []
    return found


@functools.lru_cache(64)
def zones_round(outline: Outline, z: float, gates: tuple[Gate, ...], radius: float) -> list[Zone]:
    """Return the floor that an agent keeps off while it waits: a cabin, its doorways, and the lanes from those."""
    room, middle = DOORWAY_RADII * radius, inner_point(outline)
    zones = [((ax, ay, z), (bx, by, z), room) for ax, ay, bx, by in sides(outline)]
    zones += [(gate.before(0), gate.before(LANE_RADII * radius), room) for gate in gates]
    for place in (middle, *places_in(outline, 2 * radius)):
        zones.append(((*place, z), (*place, z), depth_in(outline, *place)))
    return zones
