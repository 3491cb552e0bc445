"""Straight lines that kernels hand to the overlay."""

from typing import Annotated, Any

from navplugin.native.dialect import List, Ref, append, contents, free, kernel, sizeof, struct
from navplugin.native.geometry import Point


@struct
class Stroke:
    """A line, and two numbers whose meaning is up to whoever made it. Python reads these as eight doubles."""

    start: Point
    end: Point
    size: float
    value: float


@kernel
def add_stroke(strokes: Ref[List[Stroke]], start: Point, end: Point, size: float, value: float) -> None:
    """Append a stroke."""
    append(Stroke, strokes, Stroke(start, end, size, value))


class StrokeList:
    """Owns strokes."""

    strokes: List[Stroke]

    def __dealloc__(self) -> None:
        free(self.strokes.items)

    def packed(self) -> Any:
        """Return the strokes as a bytearray of doubles."""
        data: Annotated[Any, "writable bytes"] = bytearray(self.strokes.size * sizeof(Stroke))
        items = contents(Stroke, data)
        for index in range(self.strokes.size):
            items[index] = self.strokes.items[index]
        return data
