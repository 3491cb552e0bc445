"""The outlines of solids, seen from above."""

import contextlib
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import NavError
from navplugin.layout.outlines import MAX_CORNERS, Outline, Xy, checked_outline

Floats: TypeAlias = NDArray[np.float64]

GRAIN = 2**-16  # of a footprint's size: corners are rounded to this, so that those which should coincide do


def convex_hull(points: Floats) -> list[Xy]:
    """Return the convex outline of some points, anticlockwise."""
    ordered: list[Xy] = [(x, y) for x, y in np.unique(points, axis=0).tolist()]
    noise, outline = 1e-9 * float(np.ptp(points, axis=0).max()) ** 2, []
    for run in (ordered, ordered[::-1]):
        half: list[Xy] = []
        for x, y in run:
            while len(half) > 1:
                (ax, ay), (bx, by) = half[-2:]
                if (bx - ax) * (y - ay) - (by - ay) * (x - ax) > noise:
                    break
                half.pop()
            half.append((x, y))
        outline += half[:-1]
    return outline[:: len(outline) // MAX_CORNERS + 1]


def convex_footprint(points: Floats) -> Outline:
    """Return the outline of a convex solid with some corners."""
    grain = math.ldexp(GRAIN, math.frexp(np.ptp(points[:, :2], axis=0).max())[1])
    return tuple(convex_hull(np.round(points[:, :2] / grain) * grain))


def prism_footprint(base: Floats, top: Floats) -> Outline:
    """Return the outline of a prism that leans. A concave one keeps its bays, until it leans far enough to shut one."""
    corners, lean = base[:, :2] @ (1, 1j), complex(*(top[0] - base[0])[:2])
    sides = np.roll(corners, -1) - corners
    area, before = _cross(corners - corners[0], sides).sum(), np.roll(sides, 1)
    is_bay = _cross(before, sides) * area < 0
    if is_bay.any():
        shifts = np.where(_cross(sides, lean) * area < 0, lean, 0)  # the top's sides show where it leans out
        starts, ends = corners + shifts, np.roll(corners + sides + shifts, 1)
        along = _cross((starts - ends)[is_bay], sides[is_bay]) / _cross(before[is_bay], sides[is_bay])
        starts[is_bay] = ends[is_bay] = ends[is_bay] + along * before[is_bay]
        if (((np.roll(ends, -1) - starts) * sides.conj()).real > 0).all():
            with contextlib.suppress(NavError):  # it crosses itself
                path = np.column_stack([ends, starts]).ravel()
                return checked_outline("a shadow", np.column_stack([path.real, path.imag]))
    return convex_footprint(np.concatenate([base, top]))


def common_part(outline: Outline, convex: Outline) -> Outline:
    """Return what two convex outlines, which run anticlockwise and overlap, have in common."""
    corners, edge = np.array(outline) @ (1, 1j), np.array(convex) @ (1, 1j)
    for start, side in zip(edge, np.roll(edge, -1) - edge, strict=True):
        depths = _cross(side, corners - start)
        nexts, next_depths = np.roll(corners, -1), np.roll(depths, -1)
        cut = depths * next_depths < 0
        crossings = corners + (nexts - corners) * depths / np.where(cut, depths - next_depths, 1)
        corners = np.column_stack([corners, crossings])[np.column_stack([depths >= 0, cut])]
    return convex_footprint(np.column_stack([corners.real, corners.imag])) if len(corners) else ()


def _cross(first: NDArray[np.complex128] | complex, second: NDArray[np.complex128] | complex) -> Floats:
    return np.asarray(np.conj(first) * second).imag
