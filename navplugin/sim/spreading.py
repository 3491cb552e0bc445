"""Plane geometry for spreading a group over a floor."""

import bisect
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin.layout.outlines import Bounds, Line, Outline, contains

Points: TypeAlias = NDArray[np.float64]  # N x 2
Indices: TypeAlias = NDArray[np.intp]


def lattice_within(outline: Outline, spacing: float) -> Points:
    """Return the points of a square lattice that are inside an outline, row by row."""
    box = Bounds.around(outline)
    xs, ys = (
        ((low + high) / 2 + spacing * np.arange(-(steps := (high - low) // (2 * spacing)), steps + 1)).tolist()
        for low, high in ((box.left, box.right), (box.bottom, box.top))
    )
    return np.array([(x, y) for y in ys for x in xs if contains(outline, x, y)]).reshape(-1, 2)


def points_along(lines: list[Line], spacing: float) -> Points:
    """Return points on some lines, no further apart than `spacing`."""
    runs = [np.linspace(each[:2], each[2:], math.ceil(math.dist(each[:2], each[2:]) / spacing) + 1) for each in lines]
    return np.concatenate([np.empty((0, 2)), *runs])


def distances(points: Points, to: Points) -> NDArray[np.float64]:
    """Return how far each of some points is from one other."""
    return np.asarray(np.sqrt((points[:, 0] - to[0]) ** 2 + (points[:, 1] - to[1]) ** 2))


def rows_near(lattice: Points, y: float, reach: float) -> slice:
    """Return the part of a lattice whose rows are within reach of a y."""
    return slice(*(bisect.bisect(lattice[:, 1], each) for each in (y - reach, y + reach)))


def share_out(floor: Points, starts: Points) -> Points:
    """Give each start an equal patch of the floor's points, and return the middle of each one's.

    The floor and the starts are halved along the same axis, again and again, so those on the left stay on the left
    and few have to cross. With as many points as starts, each gets one.
    """
    middles = np.empty_like(starts)
    pending: list[tuple[Points, Indices]] = [(floor, np.arange(len(starts)))]
    while pending:
        patch, members = pending.pop()
        if len(members) == 1 or len(patch) == 1:
            middles[members] = patch.mean(axis=0)
            continue
        axis = int(np.ptp(patch, axis=0).argmax())
        patch = patch[np.lexsort((patch[:, 1 - axis], patch[:, axis]))]
        members = members[np.lexsort((starts[members, 1 - axis], starts[members, axis]))]
        half = len(members) // 2
        cut = max(1, len(patch) * half // len(members))
        pending += [(patch[:cut], members[:half]), (patch[cut:], members[half:])]
    return middles
