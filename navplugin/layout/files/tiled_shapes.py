"""The shapes of Tiled's objects, in pixels."""

import math
from typing import NamedTuple

from navplugin.layout.files.tiled_nodes import Node
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import MAX_CORNERS, Bounds, Outline

SHAPES = ("polygon", "polyline", "ellipse", "capsule", "point", "text", "gid")  # with none, an object is a rectangle
LEAST_QUARTER_SIDES = 4  # that stand for a quarter of an ellipse
MAX_SAG = 0.5  # pixels by which such a side may fall short of the curve


class Shape(NamedTuple):
    """An outline, or a line that is not closed."""

    points: Outline
    is_line: bool = False

    def moved(self, motion: Motion) -> "Shape":
        """Return the shape somewhere else."""
        return Shape(motion.of_outline(self.points), self.is_line)


def shape_of(thing: Node) -> Shape | None:
    """Return an object's shape, from its position and before it is turned. A point or a text has none."""
    for key in ("polygon", "polyline"):
        if corners := tuple((each.number("x"), each.number("y")) for each in thing.children(key)):
            return Shape(corners, key == "polyline" or len(corners) < 3)
    width, height = thing.number("width", 0), thing.number("height", 0)
    if thing.values.get("text") or thing.truth("point") or not (width or height):
        return None
    if not (width and height):
        return Shape(((0, 0), (width, height)), True)
    box = Bounds.around([(0, 0), (width, height)])
    if thing.truth("ellipse"):
        return _rounded(box, abs(width) / 2, abs(height) / 2)
    if thing.truth("capsule"):
        return _rounded(box, radius := min(abs(width), abs(height)) / 2, radius)
    return rectangle(box)


def pose_of(thing: Node) -> Motion:
    """Return what puts an object's shape in its layer. It turns clockwise, since a map's y points down."""
    return Motion(thing.number("x", 0), thing.number("y", 0), 0, thing.number("rotation", 0) % 360)


def rectangle(box: Bounds) -> Shape:
    """Return a box as a shape."""
    left, low, right, high = box
    return Shape(((left, low), (right, low), (right, high), (left, high)))


def _rounded(box: Bounds, across: float, down: float) -> Shape:
    """Return a box whose corners are quarters of an ellipse with two radii."""
    needed = math.ceil(math.pi / 2 * math.sqrt(max(across, down) / (8 * MAX_SAG)))
    sides = min(max(needed, LEAST_QUARTER_SIDES), MAX_CORNERS // 4 - 1)
    left, low, right, high = box.left + across, box.bottom + down, box.right - across, box.top - down
    points = []
    for quarter, (x, y) in enumerate(((right, high), (left, high), (left, low), (right, low))):
        for step in range(sides + 1):
            cos, sin = Motion(turn=90 * (quarter + step / sides)).rotation()
            points.append((round(x + across * cos, 9), round(y + down * sin, 9)))
    return Shape(tuple(dict.fromkeys(points)))
