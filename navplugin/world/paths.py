"""The answer to `World.find_path`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import Polyline
from navplugin.layout.parts import Link
from navplugin.sim.stages import Stage, joined

_POINT = np.dtype((np.float64, 3))


class Path:
    """A walkable line."""

    __slots__ = ("__weakref__", "_is_complete", "_line", "_points", "_stages")

    def __init__(self, line: Polyline, stages: Sequence[Stage] = (), is_complete: bool = True) -> None:
        self._is_complete = is_complete
        self._line = joined(line, stages) if stages else line
        self._stages = stages
        self._points: NDArray[np.float64] | None = None

    @property
    def points(self) -> NDArray[np.float64]:
        """The N x 3 points from start to goal. A link is a leg from its one end to the other."""
        if self._points is None:
            self._points = np.frombuffer(self._line.packed(), _POINT)
        return self._points

    @property
    def length(self) -> float:
        """The length, climbs included."""
        return self._line.length()

    @property
    def links(self) -> tuple[Link, ...]:
        """The links that it crosses, in order."""
        return tuple(stage.link for stage in self._stages)

    @property
    def is_complete(self) -> bool:
        """False for a partial path, which ends as near to its goal as it can."""
        return self._is_complete

    def __repr__(self) -> str:
        """Show the length."""
        return f"<Path of {len(self._line)} points, {self.length:g} long>"
