"""The geometry that a bake starts from."""

import functools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from navplugin.baking.heightfields import Heightfield
from navplugin.native.matrices import Floats

MAX_TRIANGLES = 5_000_000
TRIANGLE_BYTES = 400  # about what each takes while it is baked
MAX_NODES = 1_000_000  # each instance counts
UPRIGHT_SINE = 0.1  # of the angle by which a wall may lean


@dataclass(frozen=True)
class Mesh:
    """Triangles, terrain and solids without end, z up. Its pieces are its triangles, and then its heightfields."""

    corners: Floats  # N x 3 x 3, anticlockwise from the front
    nodes: NDArray[np.int32]  # by triangle: only those of one node can make a solid together
    is_two_sided: NDArray[np.bool_]
    is_drawn: NDArray[np.bool_]  # or else only physics knows it
    heightfields: tuple[Heightfield, ...] = ()
    barriers: tuple[Floats, ...] = ()  # the kernels' Barriers, each 4 x 4

    @property
    def is_empty(self) -> bool:
        """Whether it has no pieces."""
        return not (len(self.corners) or self.heightfields)

    @functools.cached_property
    def hulls(self) -> Floats:
        """The hull of each heightfield."""
        return np.array([each.hull() for each in self.heightfields]).reshape(-1, 8, 3)

    def only(self, chosen: NDArray[np.bool_]) -> "Mesh":
        """Return it with just some of its triangles."""
        columns = ("corners", "nodes", "is_two_sided", "is_drawn")
        return replace(self, **{name: getattr(self, name)[chosen] for name in columns})

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the least and the greatest x, y and z of each piece."""
        a, b, c = self.corners.transpose(1, 0, 2)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        return np.vstack([low, self.hulls.min(1)]), np.vstack([high, self.hulls.max(1)])

    def size(self) -> Floats:
        """Return the extent along each axis."""
        low, high = self.bounds()
        size: Floats = high.max(0) - low.min(0)
        return size

    def normals(self) -> Floats:
        """Return each piece's normal, as long as its area."""
        a, b, c = self.corners.transpose(1, 0, 2)
        return np.vstack([np.cross(b - a, c - a) / 2, *(each.normal() for each in self.heightfields)])
