"""An obstacle as a solid that is fixed to a node, and tips over with it."""

import math
from typing import NamedTuple

import numpy as np

from navplugin.errors import NavError
from navplugin.layout.footprints import Floats, prism_footprint
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Outline, checked_outline, distance_to_line, sides
from navplugin.layout.parts import Obstacle, called
from navplugin.panda.node_links import NodeLink


class Shape(NamedTuple):
    """All of an obstacle but its name."""

    outline: Outline
    z: float
    height: float

    @classmethod
    def of(cls, obstacle: Obstacle) -> "Shape":
        """Return the shape that an obstacle has now."""
        return cls(obstacle.outline, obstacle.z, obstacle.height)

    def corners(self) -> Floats:
        """Return those of its base, and then those of its top."""
        return np.array([(x, y, z) for z in (self.z, self.z + self.height) for x, y in self.outline])

    def is_like(self, other: "Shape", within: float) -> bool:
        """Say whether two shapes are the same, to within a distance."""
        is_level = abs(self.z - other.z) < within and abs(self.height - other.height) < within
        return is_level and all(
            any(distance_to_line(side, x, y) < within for side in sides(second.outline))
            for first, second in ((self, other), (other, self))
            for x, y in first.outline
        )


class NodeSolid:
    """Works out an obstacle's shape from the way that its node lies.

    One that is the node's own bounding box is measured again when the node tips or changes size. Any other is a prism,
    which takes no notice of the node's scale.
    """

    _corners: Floats  # of the solid, in the node's own space, each with a 1 after it
    _shape: Shape  # as it was when it last tipped,
    _frame: Floats  # and the node's frame then
    _given: Shape  # as it was last returned,
    _followed: Floats  # where the corners were then,
    _rigid: Floats  # and the node's frame, without its scale

    def __init__(self, obstacle: Obstacle, link: NodeLink, still: float) -> None:
        """`still` is the distance that is too small to follow."""
        self._link, self._still, self._seen = link, still, link.matrix()
        self._rigid, measured = link.frame(is_scaled=False), self._measured()
        self._is_measured = measured is not None and measured.is_like(Shape.of(obstacle), 4 * still)
        self._fix(Shape.of(obstacle), link.frame(is_scaled=self._is_measured))

    def follow(self, obstacle: Obstacle) -> Shape | None:
        """Return the shape that the obstacle is to take, or None if it is near enough to that."""
        if (matrix := self._link.matrix()) == self._seen:
            return None
        self._seen = matrix
        if Shape.of(obstacle) != self._given:  # the game has moved the obstacle itself
            self._is_measured = False
            self._fix(Shape.of(obstacle), self._rigid)
        frame = self._link.frame(is_scaled=self._is_measured)
        if not np.isfinite(frame).all():
            raise NavError(f"{called(obstacle)} cannot follow {self._link.node}, whose transform is not finite")
        corners = self._corners @ frame
        if _furthest(corners, self._followed) < self._still:
            return None
        self._followed, self._rigid = corners, self._link.frame(is_scaled=False)
        motion = _motion_between(self._frame, frame)
        upright = np.array([motion.of_point(each) for each in (self._corners @ self._frame).tolist()])
        if _furthest(corners, upright) >= self._still and (tipped := self._tipped(corners)):
            if self._is_measured:
                self._fix(tipped, frame)
            self._shape, self._frame, self._given = tipped, frame, tipped
        else:
            self._given = Shape(motion.of_outline(self._shape.outline), self._shape.z + motion.z, self._shape.height)
        return self._given

    def _fix(self, shape: Shape, frame: Floats) -> None:
        """Take a shape for the solid, as it is while the node has a frame."""
        self._shape = self._given = shape
        self._frame, self._followed = frame, shape.corners()
        own = (self._followed - frame[3]) @ np.linalg.pinv(frame[:3])
        self._corners = np.column_stack([own, np.ones(len(own))])

    def _tipped(self, corners: Floats) -> Shape | None:
        if self._is_measured:
            return self._measured()
        return _solid(prism_footprint(*np.split(corners, 2)), float(corners[:, 2].min()), float(np.ptp(corners[:, 2])))

    def _measured(self) -> Shape | None:
        found = self._link.footprint()
        return found and _solid(*found)


def _solid(outline: Outline, z: float, height: float) -> Shape | None:
    """Return a shape, unless it has no volume."""
    try:
        return Shape(checked_outline("a footprint", outline), z, height) if height > 0 else None
    except NavError:
        return None


def _furthest(points: Floats, others: Floats) -> float:
    return float(np.linalg.norm(points - others, axis=1).max())


def _motion_between(before: Floats, after: Floats) -> Motion:
    """Return the turn about z and the shift that come nearest to taking one frame to another."""
    spin = np.vdot(before[:3, :2] @ (1, 1j), after[:3, :2] @ (1, 1j))
    x, y, z = (after[3] - before[3]).tolist()
    return Motion.about(before[3].tolist(), math.degrees(math.atan2(spin.imag, spin.real)), (x, y, z))
