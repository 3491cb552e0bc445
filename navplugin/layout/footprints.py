"""The outlines of solids, seen from above."""

import contextlib
import math

import numpy as np

from navplugin.errors import NavError
from navplugin.layout.outlines import MAX_CORNERS, Outline, Xy, checked_outline
from navplugin.native.matrices import Floats, total

GRAIN = 2**-16  # of a footprint's size: corners are rounded to this, so that those which should coincide do


def convex_hull(points: Floats) -> list[Xy]:
    """Return the convex outline of some points, anticlockwise."""
    ordered: list[Xy] = [(x, y) for x, y in np.unique(points, axis=0).tolist()]
    size = float(np.ptp(points, axis=0).max())
    noise, outline = 1e-9 * size * size, []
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
    corners, lean = base[:, :2], (top[0] - base[0])[:2]
    sides = np.roll(corners, -1, 0) - corners
    area, before = total(_cross(corners - corners[0], sides)), np.roll(sides, 1, 0)
    is_bay = _cross(before, sides) * area < 0
    if is_bay.any():
        shifts = np.where(_cross(sides, lean)[:, None] * area < 0, lean, 0)  # the top's sides show where it leans out
        starts, ends = corners + shifts, np.roll(corners + sides + shifts, 1, 0)
        along = _cross((starts - ends)[is_bay], sides[is_bay]) / _cross(before[is_bay], sides[is_bay])
        starts[is_bay] = ends[is_bay] = ends[is_bay] + along[:, None] * before[is_bay]
        onward = (np.roll(ends, -1, 0) - starts) * sides
        if (onward[:, 0] + onward[:, 1] > 0).all():
            with contextlib.suppress(NavError):  # it crosses itself
                return checked_outline("a shadow", np.hstack([ends, starts]).reshape(-1, 2))
    return convex_footprint(np.concatenate([base, top]))


def common_part(outline: Outline, convex: Outline) -> Outline:
    """Return what two convex outlines, which run anticlockwise and overlap, have in common."""
    corners, edge = np.reshape(outline, (-1, 2)), np.reshape(convex, (-1, 2))
    for start, side in zip(edge, np.roll(edge, -1, 0) - edge, strict=True):
        depths = _cross(side, corners - start)
        nexts, next_depths = np.roll(corners, -1, 0), np.roll(depths, -1)
        cut = depths * next_depths < 0
        crossings = corners + (nexts - corners) * (depths / np.where(cut, depths - next_depths, 1))[:, None]
        corners = np.stack([corners, crossings], axis=1)[np.column_stack([depths >= 0, cut])]
    return convex_footprint(corners) if len(corners) else ()


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
