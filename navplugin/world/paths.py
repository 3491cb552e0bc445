"""The answer to `World.find_path`."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import Polyline


class Path:
    """A walkable line."""

    def __init__(self, line: Polyline) -> None:
        self._line = line

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The N x 3 points from start to goal."""
        return np.array(self._line.to_list())

    @property
    def length(self) -> float:
        """The length, climbs included."""
        return self._line.length()

    def __repr__(self) -> str:
        """Show the length."""
        return f"<Path of {len(self._line)} points, {self.length:g} long>"
