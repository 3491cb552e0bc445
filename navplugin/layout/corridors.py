"""Makes corridors, within what the grid can hold."""

import itertools
import math
from typing import Any

from navplugin._kernels import SEAM_CELLS, STEP_HEADROOMS, dist
from navplugin.errors import NavError, positive
from navplugin.layout.outlines import checked_points
from navplugin.layout.parts import Corridor

MAX_RAMP_SLABS = 10_000
ROUNDING = 1 + 1e-6  # a ramp at the very limit is still accepted after it has been turned, saved and loaded


def checked_corridor(name: str, points: Any, width: Any, cell_size: float, headroom: float) -> Corridor:
    """Return a corridor, unless it is too steep or climbs too far."""
    what, step = f"corridor {name!r}", headroom * STEP_HEADROOMS
    line = checked_points(what, points, 2, SEAM_CELLS * cell_size)
    width = positive(f"the width of {what}", width)
    for a, b in itertools.pairwise(line):
        if abs(b[2] - a[2]) > ROUNDING * step * dist(a[:2], b[:2]) / cell_size:
            raise NavError(f"{what} is too steep from {a} to {b}; lengthen it, or use a smaller cell_size")
    if math.fsum(abs(b[2] - a[2]) for a, b in itertools.pairwise(line)) > MAX_RAMP_SLABS * step / 2:
        raise NavError(f"{what} climbs more than the limit of {MAX_RAMP_SLABS * step / 2:g}")
    return Corridor(name, tuple(line), width, step / 2)
