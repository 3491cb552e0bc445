"""Copies out how far a search has got, as lines for the overlay."""

from typing import Final

from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, Point
from navplugin.native.strokes import StrokeList, add_stroke
from navplugin.search.assessor import Assessor
from navplugin.search.graph import point_in
from navplugin.search.labels import Search

MAX_TRACED: Final = 2000  # labels: of a larger search, only the newest, which are those near its frontier


@kernel
def label_point(search: Ref[Search], number: int) -> Point:
    """Return where a label's pivot is."""
    label = ref(search.labels.items[number])
    return point_in(search.mesh, label.pivot.home, label.at) if label.pivot else search.goal.point


def trace_search(assessor: Assessor, radius: float) -> StrokeList:
    """Return the last leg of the best way known to each pivot. Its value is 1 if that is settled, and else 0.

    Only the thread that runs the assessor may call this.
    """
    search, found = ref(assessor.search), StrokeList()
    for number in range(max(1, search.labels.size - MAX_TRACED), search.labels.size):
        label = ref(search.labels.items[number])
        if label.distance < FAR:
            start, end = label_point(search, label.parent), label_point(search, number)
            add_stroke(ref(found.strokes), start, end, radius, 1.0 if label.settled else 0.0)
    return found
