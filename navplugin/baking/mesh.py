"""The triangles that a bake starts from."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

MAX_TRIANGLES = 5_000_000
TRIANGLE_BYTES = 400  # about what each takes while it is baked
MAX_NODES = 1_000_000  # each instance counts


class Mesh(NamedTuple):
    """Triangles, z up."""

    corners: Floats  # N x 3 x 3, anticlockwise from the front
    nodes: NDArray[np.int32]  # by triangle: only those of one node can make a solid together
    is_two_sided: NDArray[np.bool_]

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the least and the greatest x, y and z of each triangle."""
        a, b, c = self.corners.transpose(1, 0, 2)
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    def size(self) -> Floats:
        """Return the extent along each axis."""
        low, high = self.bounds()
        size: Floats = high.max(0) - low.min(0)
        return size

    def normals(self) -> Floats:
        """Return each triangle's normal, as long as its area."""
        a, b, c = self.corners.transpose(1, 0, 2)
        return np.cross(b - a, c - a) / 2
