"""Rigid motions that keep z up: how parts are moved and turned."""

from collections.abc import Sequence
from typing import NamedTuple

from navplugin._kernels import Polygon, moved_bounds, moved_point, rotation_of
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
        x, y = moved_point(pivot, 0, 0, turn)
        return cls(pivot[0] - x + shift[0], pivot[1] - y + shift[1], shift[2], turn % 360)

    def rotation(self) -> Xy:
        """Return the turn's cosine and sine, exactly for right angles."""
        return rotation_of(self.turn)

    def of_xy(self, p: Sequence[float]) -> Xy:
        """Return where a point goes, seen from above."""
        return moved_point(p, self.x, self.y, self.turn)

    def of_point(self, p: Xyz) -> Xyz:
        """Return where a point goes."""
        return (*moved_point(p, self.x, self.y, self.turn), p[2] + self.z)

    def of_outline(self, outline: Outline) -> Outline:
        """Return where an outline goes."""
        return Polygon(outline).moved(self).outline()

    def of_bounds(self, bounds: Bounds) -> Bounds:
        """Return the bounds of a rectangle that has been moved."""
        return tuple.__new__(Bounds, moved_bounds(bounds, self.x, self.y, self.turn))

    def then(self, later: "Motion") -> "Motion":
        """Return this motion followed by another."""
        return Motion(*later.of_point((self.x, self.y, self.z)), (self.turn + later.turn) % 360)

    def undone(self) -> "Motion":
        """Return the motion that takes everything back."""
        back = -self.turn % 360
        return Motion(*moved_point((-self.x, -self.y), 0, 0, back), 0.0 - self.z, back)


AT_REST = Motion()
