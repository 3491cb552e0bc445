"""An outline as kernels read it. An obstacle keeps its own so, and can then move without making a Python number."""

from typing import Any

from navplugin.layout.plane import rotation_by
from navplugin.native.dialect import Readable, contents, direct, sizeof
from navplugin.native.geometry import FAR, Box, Vec, box_of_both, turned


class Polygon:
    """It never changes, so an obstacle, its copies and its shapes in the grid all share it."""

    corners: bytes
    count: int
    box: Box
    reach: Readable[float]  # the greatest coordinate, of either sign

    def __init__(self, outline: Any) -> None:
        self.count, self.corners = len(outline), bytes(len(outline) * sizeof(Vec))
        for index in range(self.count):
            contents(Vec, self.corners)[index] = Vec(*outline[index])
        self.measure()

    def __reduce__(self) -> tuple[Any, ...]:
        return Polygon, (self.outline(),)

    def outline(self) -> tuple[tuple[float, float], ...]:
        """Return its corners."""
        corners = contents(Vec, self.corners)
        return tuple([(corners[index].x, corners[index].y) for index in range(self.count)])

    def bounds(self) -> tuple[float, float, float, float]:
        """Return the least rectangle that holds it."""
        return self.box.left, self.box.bottom, self.box.right, self.box.top

    def moved(self, motion: Any) -> "Polygon":
        """Return where a `Motion` takes it."""
        return self.carried(Vec(0.0, 0.0), rotation_by(motion[3]), Vec(*motion))

    @direct
    def carried(self, pivot: Vec, turn: Vec, to: Vec) -> "Polygon":
        """Return it turned about a pivot, by a cosine and a sine, and with that pivot put somewhere else."""
        made: Polygon = Polygon.__new__(Polygon)
        made.count, made.corners = self.count, bytes(self.count * sizeof(Vec))
        before, after = contents(Vec, self.corners), contents(Vec, made.corners)
        for index in range(self.count):
            arm = turned(Vec(before[index].x - pivot.x, before[index].y - pivot.y), turn)
            after[index] = Vec(to.x + arm.x, to.y + arm.y)
        made.measure()
        return made

    @direct
    def measure(self) -> None:
        """Work out the bounds of a new one."""
        box, corners = Box(FAR, FAR, -FAR, -FAR), contents(Vec, self.corners)
        for index in range(self.count):
            box = box_of_both(box, Box(corners[index].x, corners[index].y, corners[index].x, corners[index].y))
        self.box, self.reach = box, max(-box.left, -box.bottom, box.right, box.top)
