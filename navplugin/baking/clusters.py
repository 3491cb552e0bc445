"""Parts a mesh into the things that it is made of."""

import numpy as np

from navplugin.native.matrices import Floats


def clusters(triangles: Floats, gap: float) -> list[Floats]:
    """Return triangles in groups whose bounds are more than a gap apart, in the order of their first ones."""
    low, high = triangles.min(1), triangles.max(1)
    pending, found = [np.arange(len(triangles))], []
    while pending:
        group = pending.pop()
        for axis in range(3):
            order = group[np.argsort(low[group, axis], kind="stable")]
            cuts = np.flatnonzero(low[order[1:], axis] > np.maximum.accumulate(high[order[:-1], axis]) + gap)
            if len(cuts):
                pending += np.split(order, cuts + 1)
                break
        else:
            found.append(np.sort(group))
    return [triangles[each] for each in sorted(found, key=lambda group: group[0])]
