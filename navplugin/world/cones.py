"""The wedge within which someone sees."""

import math
from typing import Any, NamedTuple

from navplugin._kernels import arctan2, hypot
from navplugin.errors import NavError, Xyz, at_least, number, positive, shown

EDGE_DEGREES = 1e-9  # what lies on an edge is seen, whatever the rounding


class Cone(NamedTuple):
    """A wedge, as seen from above. Angles are in degrees."""

    reach: float
    width: float
    heading: float  # anticlockwise from +Y

    def holds(self, eye: Xyz, p: Xyz) -> bool:
        """Say whether a point is in the wedge, when its tip is at another."""
        dx, dy = p[0] - eye[0], p[1] - eye[1]
        aside = abs(math.remainder(math.degrees(arctan2(-dx, dy)) - self.heading, 360)) if dx or dy else 0.0
        return hypot(dx, dy) <= self.reach and aside <= self.width / 2 + EDGE_DEGREES


def checked_cone(within: Any, field_of_view: Any, heading: Any, own_heading: float | None) -> Cone:
    """Return the wedge that `World.can_see` is given, for a viewer that may face some way of its own."""
    reach = math.inf if within is None else at_least("within", within, 0)
    if field_of_view is None:
        if heading is not None:
            raise NavError("heading is the middle of a field_of_view; give one")
        return Cone(reach, 360.0, 0.0)
    if (width := positive("field_of_view", field_of_view)) > 360:
        raise NavError(f"field_of_view is in degrees, and must be 360 or less, not {shown(field_of_view)}")
    if heading is None and own_heading is None:
        raise NavError("a field_of_view needs a heading, unless the start is an agent")
    return Cone(reach, width, number("heading", own_heading if heading is None else heading))
