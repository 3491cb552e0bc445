"""Rigid motions that keep z up: how parts are moved and turned."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from navplugin.errors import Xyz
from navplugin.layout.outlines import Bounds, Outline, Xy


class Motion(NamedTuple):
    """A turn about the z axis, in degrees anticlockwise, and then a shift."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    turn: float = 0.0

    @classmethod
    def about(cls, pivot: Sequence[float], turn: float, shift: Xyz) -> "Motion":
        """Return the motion that turns about a pivot, and then shifts."""
        x, y = cls(turn=turn).of_xy(pivot)
        return cls(pivot[0] - x + shift[0], pivot[1] - y + shift[1], shift[2], turn % 360)

    def rotation(self) -> Xy:
        """Return the turn's cosine and sine, exactly for right angles."""
        quarters, rest = divmod(self.turn, 90)
        if rest == 0:
            return ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))[int(quarters) % 4]
        return math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))

    def of_xy(self, p: Sequence[float]) -> Xy:
        """Return where a point goes, seen from above."""
        cos, sin = self.rotation()
        return p[0] * cos - p[1] * sin + self.x, p[0] * sin + p[1] * cos + self.y

    def of_point(self, p: Xyz) -> Xyz:
        """Return where a point goes."""
        return (*self.of_xy(p), p[2] + self.z)

    def of_outline(self, outline: Outline) -> Outline:
        """Return where an outline goes."""
        return tuple(map(self.of_xy, outline))

    def of_bounds(self, bounds: Bounds) -> Bounds:
        """Return the bounds of a rectangle that has been moved."""
        left, bottom, right, top = bounds
        return Bounds.around(self.of_outline(((left, bottom), (right, bottom), (right, top), (left, top))))

    def then(self, later: "Motion") -> "Motion":
        """Return this motion followed by another."""
        return Motion(*later.of_point((self.x, self.y, self.z)), (self.turn + later.turn) % 360)

    def undone(self) -> "Motion":
        """Return the motion that takes everything back."""
        back = Motion(turn=-self.turn % 360)
        return Motion(*back.of_point((-self.x, -self.y, -self.z)), back.turn)


AT_REST = Motion()
