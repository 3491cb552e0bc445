"""How a scene's axes lie against a layout's, in which z is always up."""

import math
from typing import Any

from panda3d.core import LMatrix4, LVecBase4, LVector3

from navplugin._kernels import arctan2
from navplugin.errors import NavError, Xyz, shown

DIRECTIONS = {
    "x": (1, 0, 0),
    "-x": (-1, 0, 0),
    "y": (0, 1, 0),
    "-y": (0, -1, 0),
    "z": (0, 0, 1),
    "-z": (0, 0, -1),
}
UPS = ("z", "y", "-y", "-z")


def is_left_handed() -> bool:
    """Say whether Panda3D's coordinate system is left-handed, as Ursina sets it."""
    return LVector3.right().cross(LVector3.forward()).dot(LVector3.up()) < 0


def default_up() -> str:
    """Return the up axis of Panda3D's coordinate system."""
    return "y" if LVector3.up().y else "z"


class Axes:
    """The scene's x is the layout's, and its `up` is the layout's z. Seen from above, nothing is mirrored."""

    def __init__(self, up: str | None) -> None:
        self.name = default_up() if up is None else up
        if not isinstance(self.name, str) or self.name not in UPS:
            raise NavError(f"up must be one of {', '.join(map(repr, UPS))}, not {shown(up)}")
        self.up = LVector3(*DIRECTIONS[self.name])
        self.ahead = self.up.cross(LVector3(1, 0, 0)) * (-1 if is_left_handed() else 1)  # the layout's y
        self.is_swapped = self.up.y != 0  # the scene's y and z are the layout's z and y,
        self.y_sign, self.z_sign = self.ahead.y + self.ahead.z, self.up.y + self.up.z  # times these
        self.is_plain = not self.is_swapped and self.y_sign == self.z_sign == 1
        # A turn about `up` is a change of H if that is Panda3D's up axis, and otherwise of R.
        by_heading = self.up.dot(LVector3.up())
        self.angle, self.angle_sign = (0, by_heading) if by_heading else (2, self.up.dot(LVector3.forward()))

    def to_layout(self, p: Any) -> Xyz:
        """Return a point or a vector of the scene as the layout has it."""
        y, z = (p[2], p[1]) if self.is_swapped else (p[1], p[2])
        return p[0], y * self.y_sign, z * self.z_sign

    def to_scene(self, p: Xyz) -> Xyz:
        """Return a point or a vector of the layout as the scene has it."""
        y, z = p[1] * self.y_sign, p[2] * self.z_sign
        return (p[0], z, y) if self.is_swapped else (p[0], y, z)

    def matrix(self) -> LMatrix4:
        """Return the transform of a node whose children are in the layout's coordinates."""
        return LMatrix4((1, 0, 0, 0), LVecBase4(self.ahead, 0), LVecBase4(self.up, 0), (0, 0, 0, 1))

    def heading_of(self, direction: Any) -> float:
        """Return a direction in the scene as a heading: degrees anticlockwise from the layout's y."""
        x, y, _ = self.to_layout(direction)
        return math.degrees(arctan2(-x, y))

    def front(self, forward: str | None) -> LVector3:
        """Return the direction in which a model faces. By default that is the layout's y."""
        level = [name for name, direction in DIRECTIONS.items() if self.up.dot(LVector3(*direction)) == 0]
        if forward is not None and not (isinstance(forward, str) and forward in level):
            names = ", ".join(map(repr, level))
            raise NavError(f"where {self.name!r} is up, forward must be one of {names}, not {shown(forward)}")
        return self.ahead if forward is None else LVector3(*DIRECTIONS[forward])
