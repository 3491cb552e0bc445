"""Copies out how far a search has got, as lines for the overlay."""

from typing import Final

from navplugin.native.debug_lines import DebugLines, add_debug_line
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, Point
from navplugin.search.assessor import Assessor
from navplugin.search.graph import point_in
from navplugin.search.nodes import Search

MAX_TRACED: Final = 2000  # nodes: of a larger search, only the newest, which are those near its frontier


@kernel
def node_point(search: Ref[Search], number: int) -> Point:
    """Return where a node's vertex is."""
    node = ref(search.nodes.items[number])
    return point_in(search.mesh, node.vertex.home, node.at) if node.vertex else search.goal.point


def trace_search(assessor: Assessor, radius: float) -> DebugLines:
    """Return the last leg of the best way known to each vertex. Its value is 1 if that is settled, and else 0.

    Only the thread that runs the assessor may call this.
    """
    search, found = ref(assessor.search), DebugLines()
    for number in range(max(1, search.nodes.size - MAX_TRACED), search.nodes.size):
        node = ref(search.nodes.items[number])
        if node.distance < FAR:
            start, end = node_point(search, node.parent), node_point(search, number)
            add_debug_line(ref(found.lines), start, end, radius, 1.0 if node.settled else 0.0)
    return found
