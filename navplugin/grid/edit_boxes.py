"""Lists the boxes in which a layout has changed, for agents to check their ways against."""

from typing import Any, Final

from navplugin.layout.plane import bounds_of_boxes
from navplugin.native.dialect import direct, kernel
from navplugin.native.geometry import Box, box_of_both

MAX_NOTED: Final = 256  # boxes in a list; more are kept as the one box round them all


@kernel
def box_area(box: Box) -> float:
    """Return a box's area."""
    return (box.right - box.left) * (box.top - box.bottom)


@direct
def note_box(known: list[Any], box: Box) -> None:
    """Add a box to a list, as a plain tuple."""
    known.append((box.left, box.bottom, box.right, box.top))
    if len(known) > MAX_NOTED:
        known[:] = [bounds_of_boxes(known)]


def note_boxes(known: list[Any], boxes: Any) -> None:
    """Add several."""
    for box in boxes:
        note_box(known, Box(*box))


@direct
def note_sweep(known: list[Any], was: Box, now: Box) -> None:
    """Add a part's bounds before and after an edit: as one box, if that is no larger than both together."""
    both = box_of_both(was, now)
    if box_area(both) <= box_area(was) + box_area(now):
        note_box(known, both)
    else:
        note_box(known, was)
        note_box(known, now)


def swept_boxes(was: Any, now: Any) -> list[tuple[float, float, float, float]]:
    """Return the same in a new list."""
    found: list[Any] = []
    note_sweep(found, Box(*was), Box(*now))
    return found
