"""Copies out what a crowd is doing, as lines for the overlay. Nothing here changes the crowd."""

from typing import Final

from navplugin.crowd.state import AGENT, NO_ERRAND, SLOTS, Mover, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.grid.view import GridView
from navplugin.native.debug_lines import DebugLine, DebugLines, add_debug_line
from navplugin.native.dialect import List, Ref, kernel, ref
from navplugin.native.geometry import Point, between, span
from navplugin.route.route import Route

TRACE_ROUTES: Final = 0
TRACE_ERRANDS: Final = 1
TRACE_TRAILS: Final = 2
TRACE_RESERVATIONS: Final = 3
TRACE_FEET: Final = 4
DETAIL_RADII: Final = 0.6  # a point this near the last that was drawn is left out


@kernel
def trace_route(route: Ref[Route], feet: Point, radius: float, strokes: Ref[List[DebugLine]]) -> None:
    """Write out what is left of a route."""
    for index in range(route.stack.size - 1, -1, -1):
        point = route.stack.items[index].point
        if span(feet, point) > (DETAIL_RADII * radius if index > 0 else 0.0):
            add_debug_line(strokes, feet, point, radius, 0.0)
            feet = point


@kernel
def trace_trail(mover: Ref[Mover], feet: Point, strokes: Ref[List[DebugLine]]) -> None:
    """Write out a trail, from the agent back to where its search began."""
    for index in range(mover.trail.size - 1, -1, -1):
        point = mover.trail.items[index]
        if span(feet, point) > (DETAIL_RADII * mover.radius if index > 0 else 0.0):
            add_debug_line(strokes, feet, point, mover.radius, 0.0)
            feet = point


@kernel
def trace_reservation(mover: Ref[Mover], feet: Point, strokes: Ref[List[DebugLine]]) -> None:
    """Write out each slot in which an agent will move, with the share of the window that has passed by then."""
    for slot in range(SLOTS):
        knot = mover.plan.knots[slot + 1]
        if span(feet, knot) > 1e-3 * mover.radius:
            add_debug_line(strokes, feet, knot, mover.radius, slot / (SLOTS - 1.0))
            feet = knot


@kernel
def trace_mover(mover: Ref[Mover], what: int, share: float, strokes: Ref[List[DebugLine]]) -> None:
    """Write out one kind of line for one agent."""
    feet = between(mover.here, mover.there, share)
    if what == TRACE_FEET:
        add_debug_line(strokes, feet, feet, mover.radius, mover.row)
    elif what == TRACE_TRAILS and mover.recording:
        trace_trail(mover, feet, strokes)
    elif mover.kind != AGENT:
        return
    elif what == TRACE_ROUTES:
        trace_route(ref(mover.route), feet, mover.radius, strokes)
    elif what == TRACE_ERRANDS and mover.errand.kind != NO_ERRAND:
        trace_route(ref(mover.errand.route), feet, mover.radius, strokes)
    elif what == TRACE_RESERVATIONS:
        trace_reservation(mover, feet, strokes)


class Tracings:
    """Reads a crowd for drawing. Rows given to it must be those of agents."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def view(self) -> GridView:
        """Return the grid as the crowd last met it. Asking the grid itself would make it take in edits early."""
        return self.table.views[0]

    def steers_straight(self, row: int) -> bool:
        """Say whether a chaser has its target in clear sight, and so takes no route from a search."""
        return mover_at(ref(self.table.crowd), row).sees_target

    def strokes(self, what: int, rows: list[int]) -> DebugLines:
        """Return one kind of line for some agents. The size of each stroke is its agent's radius."""
        crowd, found = ref(self.table.crowd), DebugLines()
        for row in rows:
            trace_mover(mover_at(crowd, row), what, self.table.share, ref(found.lines))
        return found
