"""An obstacle as a solid that is fixed to a node, and tips over with it."""

from typing import NamedTuple

import numpy as np
from panda3d.core import TransformState

from navplugin._kernels import NodeFrame, Polygon
from navplugin.errors import MAX_MAGNITUDE, NavError, number
from navplugin.layout.footprints import prism_footprint
from navplugin.layout.outlines import Outline, checked_outline, distance_to_line, sides
from navplugin.layout.parts import Obstacle, called, polygon_of
from navplugin.layout.store import PartStore
from navplugin.panda.node_links import NodeLink


class Shape(NamedTuple):
    """All of an obstacle but its name."""

    polygon: Polygon
    z: float
    height: float

    @classmethod
    def of(cls, obstacle: Obstacle) -> "Shape":
        """Return the shape that an obstacle has now."""
        return cls(polygon_of(obstacle), obstacle.z, obstacle.height)

    def is_like(self, other: "Shape", within: float) -> bool:
        """Say whether two shapes are the same, to within a distance."""
        is_level = abs(self.z - other.z) < within and abs(self.height - other.height) < within
        mine, theirs = self.polygon.outline(), other.polygon.outline()
        return is_level and all(
            any(distance_to_line(side, x, y) < within for side in sides(second))
            for first, second in ((mine, theirs), (theirs, mine))
            for x, y in first
        )


class NodeSolid:
    """Gives an obstacle its shape from the way that its node lies.

    One that is the node's own bounding box is measured again when the node tips or changes size. Any other is a prism,
    which takes no notice of the node's scale.
    """

    _corners: bytes  # of the solid, in the node's own space
    _shape: Shape  # as it was when it last tipped,
    _frame: NodeFrame  # and the node's frame then
    _given: tuple[Polygon, float, float]  # as it was last given to the obstacle,
    _followed: NodeFrame  # the node's frame then,
    _lay: TransformState  # and its transform

    def __init__(self, store: PartStore, obstacle: Obstacle, link: NodeLink, still: float, is_measured: bool) -> None:
        """`still` is the distance that is too small to follow. `is_measured`: it is known to be the node's box."""
        self.link, self._store, self._obstacle, self._still = link, store, obstacle, still
        shape, measured = Shape.of(obstacle), None if is_measured else _measured(link)
        self._seen = self._lay = link.transform()
        self._is_measured = is_measured or (measured is not None and measured.is_like(shape, 4 * still))
        self._fix(shape, link.frame(self._lay, is_scaled=self._is_measured))

    def follow(self) -> None:
        """Reshape the obstacle, unless it is near enough to where it should be."""
        link, obstacle = self.link, self._obstacle
        if (transform := link.transform()) == self._seen:
            return
        self._seen = transform
        if (polygon_of(obstacle), obstacle.z, obstacle.height) != self._given:  # the game has moved the obstacle itself
            self._is_measured = False
            self._fix(Shape.of(obstacle), link.frame(self._lay, is_scaled=False))
        frame = link.frame(transform, is_scaled=self._is_measured)
        if not frame.is_finite:
            raise NavError(f"{called(obstacle)} cannot follow {link.node}, whose transform is not finite")
        if frame.furthest_from(self._followed, self._corners, False) < self._still:
            return
        self._followed, self._lay = frame, transform
        if frame.furthest_from(self._frame, self._corners, True) >= self._still and (tipped := self._tipped(frame)):
            if self._is_measured:
                self._fix(tipped, frame)
            self._shape, self._frame = tipped, frame
            polygon, z, height = tipped
        else:
            polygon, z, height = self._shape
            polygon, z = frame.carry_from(self._frame, polygon, z)
        if abs(z) > MAX_MAGNITUDE:
            number(f"z of {called(obstacle)}", z)
        self._given = polygon, z, height
        self._store.place(obstacle, polygon, z, height)

    def _fix(self, shape: Shape, frame: NodeFrame) -> None:
        """Take a shape for the solid, as it is while the node has a frame."""
        self._shape = self._given = shape
        self._frame = self._followed = frame
        self._corners = frame.corners_of(shape.polygon, shape.z, shape.z + shape.height)

    def _tipped(self, frame: NodeFrame) -> Shape | None:
        if self._is_measured:
            return _measured(self.link)
        corners = np.frombuffer(frame.placed(self._corners)).reshape(-1, 3)
        return _solid(prism_footprint(*np.split(corners, 2)), float(corners[:, 2].min()), float(np.ptp(corners[:, 2])))


def _measured(link: NodeLink) -> Shape | None:
    found = link.footprint()
    return found and _solid(*found)


def _solid(outline: Outline, z: float, height: float) -> Shape | None:
    """Return a shape, unless it has no volume."""
    try:
        return Shape(Polygon(checked_outline("a footprint", outline)), z, height) if height > 0 else None
    except NavError:
        return None
