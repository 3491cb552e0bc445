"""Straight lines that kernels hand to the overlay."""

from typing import Annotated, Any

from navplugin.native.dialect import List, Ref, append, contents, kernel, sizeof, struct
from navplugin.native.geometry import Point


@struct
class DebugLine:
    """A line, and two numbers whose meaning is up to whoever made it. Python reads these as eight doubles."""

    start: Point
    end: Point
    size: float
    value: float


@kernel
def add_debug_line(lines: Ref[List[DebugLine]], start: Point, end: Point, size: float, value: float) -> None:
    """Append a line."""
    append(DebugLine, lines, DebugLine(start, end, size, value))


class DebugLines:
    """Owns lines."""

    lines: List[DebugLine]

    def packed(self) -> Any:
        """Return the lines as a bytearray of doubles."""
        data: Annotated[Any, "writable bytes"] = bytearray(self.lines.size * sizeof(DebugLine))
        items = contents(DebugLine, data)
        for index in range(self.lines.size):
            items[index] = self.lines.items[index]
        return data
