"""An obstacle as a solid that is fixed to a node, and tips over with it."""

import math
import struct
from typing import NamedTuple

import numpy as np
from panda3d.core import TransformState

from navplugin._kernels import corners_in_frame, furthest_moved, turn_between_frames
from navplugin.errors import NavError
from navplugin.layout.footprints import prism_footprint
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Outline, checked_outline, distance_to_line, sides
from navplugin.layout.parts import Obstacle, called
from navplugin.native.matrices import product
from navplugin.panda.node_links import NodeLink

FRAME = struct.Struct("12d")  # the kernels' SolidFrame


class Shape(NamedTuple):
    """All of an obstacle but its name."""

    outline: Outline
    z: float
    height: float

    @classmethod
    def of(cls, obstacle: Obstacle) -> "Shape":
        """Return the shape that an obstacle has now."""
        return cls(obstacle.outline, obstacle.z, obstacle.height)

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

    _corners: bytes  # of the solid, in the node's own space
    _shape: Shape  # as it was when it last tipped,
    _frame: bytes  # and the node's frame then
    _given: Shape  # as it was last returned,
    _followed: bytes  # the node's frame then,
    _lay: TransformState  # and its transform

    def __init__(self, obstacle: Obstacle, link: NodeLink, still: float, is_measured: bool) -> None:
        """`still` is the distance that is too small to follow. `is_measured`: it is known to be the node's box."""
        self._link, self._still, measured = link, still, None if is_measured else _measured(link)
        self._seen = self._lay = link.transform()
        self._is_measured = is_measured or (measured is not None and measured.is_like(Shape.of(obstacle), 4 * still))
        self._fix(Shape.of(obstacle), self._frame_of(self._lay))

    def follow(self, obstacle: Obstacle) -> Shape | None:
        """Return the shape that the obstacle is to take, or None if it is near enough to that."""
        if (transform := self._link.transform()).get_mat() == self._seen.get_mat():
            return None
        self._seen = transform
        if (obstacle.outline, obstacle.z, obstacle.height) != self._given:  # the game has moved the obstacle itself
            self._is_measured = False
            self._fix(Shape.of(obstacle), self._frame_of(self._lay))
        rows = self._link.frame(transform, is_scaled=self._is_measured)
        if not math.isfinite(sum(rows)):
            raise NavError(f"{called(obstacle)} cannot follow {self._link.node}, whose transform is not finite")
        if furthest_moved(self._corners, self._followed, frame := FRAME.pack(*rows), False) < self._still:
            return None
        self._followed, self._lay = frame, transform
        if furthest_moved(self._corners, self._frame, frame, True) >= self._still and (tipped := self._tipped(frame)):
            if self._is_measured:
                self._fix(tipped, frame)
            self._shape, self._frame, self._given = tipped, frame, tipped
        else:
            x, y, z = FRAME.unpack(self._frame)[9:]
            turn = turn_between_frames(self._frame, frame)
            motion = Motion.about((x, y), turn, (rows[9] - x, rows[10] - y, rows[11] - z))
            self._given = Shape(motion.of_outline(self._shape.outline), self._shape.z + motion.z, self._shape.height)
        return self._given

    def _frame_of(self, transform: TransformState) -> bytes:
        return FRAME.pack(*self._link.frame(transform, is_scaled=self._is_measured))

    def _fix(self, shape: Shape, frame: bytes) -> None:
        """Take a shape for the solid, as it is while the node has a frame."""
        self._shape = self._given = shape
        self._frame = self._followed = frame
        self._corners = corners_in_frame(shape.outline, shape.z, shape.z + shape.height, frame)

    def _tipped(self, frame: bytes) -> Shape | None:
        if self._is_measured:
            return _measured(self._link)
        rows = np.frombuffer(frame).reshape(4, 3)
        corners = product(np.frombuffer(self._corners).reshape(-1, 3), rows[:3]) + rows[3]
        return _solid(prism_footprint(*np.split(corners, 2)), float(corners[:, 2].min()), float(np.ptp(corners[:, 2])))


def _measured(link: NodeLink) -> Shape | None:
    found = link.footprint()
    return found and _solid(*found)


def _solid(outline: Outline, z: float, height: float) -> Shape | None:
    """Return a shape, unless it has no volume."""
    try:
        return Shape(checked_outline("a footprint", outline), z, height) if height > 0 else None
    except NavError:
        return None
