"""Debug drawing: copies out what a crowd is doing, as lines for the overlay. Nothing here changes the crowd."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, NOT_YIELDING
from navplugin.grid.view import GridView
from navplugin.native.debug_lines import DebugLine, DebugLines, add_debug_line
from navplugin.native.dialect import List, Ref, kernel, ref
from navplugin.native.geometry import Point, between, span
from navplugin.route.route import Route
from navplugin.sim.controls.table import CrowdTable

DRAW_ROUTES: Final = 0
DRAW_YIELDS: Final = 1
DRAW_TRAILS: Final = 2
DRAW_RESERVATIONS: Final = 3
DRAW_FEET: Final = 4
DETAIL_RADII: Final = 0.6  # a point this near the last that was drawn is left out


@kernel
def draw_route(route: Ref[Route], feet: Point, radius: float, lines: Ref[List[DebugLine]]) -> None:
    """Write out what is left of a route."""
    for index in range(route.stack.size - 1, -1, -1):
        point = route.stack.items[index].point
        if span(feet, point) > (DETAIL_RADII * radius if index > 0 else 0.0):
            add_debug_line(lines, feet, point, radius, 0.0)
            feet = point


@kernel
def draw_trail(agent: Ref[CrowdAgent], feet: Point, lines: Ref[List[DebugLine]]) -> None:
    """Write out a trail, from the agent back to where its search began."""
    for index in range(agent.trail.size - 1, -1, -1):
        point = agent.trail.items[index]
        if span(feet, point) > (DETAIL_RADII * agent.radius if index > 0 else 0.0):
            add_debug_line(lines, feet, point, agent.radius, 0.0)
            feet = point


@kernel
def draw_reservation(agent: Ref[CrowdAgent], feet: Point, lines: Ref[List[DebugLine]]) -> None:
    """Write out each slot in which an agent will move, with the share of the window that has passed by then."""
    for slot in range(SLOTS):
        sample = agent.plan.samples[slot + 1]
        if span(feet, sample) > 1e-3 * agent.radius:
            add_debug_line(lines, feet, sample, agent.radius, slot / (SLOTS - 1.0))
            feet = sample


@kernel
def draw_agent(agent: Ref[CrowdAgent], what: int, share: float, lines: Ref[List[DebugLine]]) -> None:
    """Write out one kind of line for one agent."""
    feet = between(agent.here, agent.there, share)
    if what == DRAW_FEET:
        add_debug_line(lines, feet, feet, agent.radius, agent.row)
    elif what == DRAW_TRAILS and agent.recording:
        draw_trail(agent, feet, lines)
    elif agent.kind != AGENT:
        return
    elif what == DRAW_ROUTES:
        draw_route(ref(agent.route), feet, agent.radius, lines)
    elif what == DRAW_YIELDS and agent.yielding.kind != NOT_YIELDING:
        draw_route(ref(agent.yielding.route), feet, agent.radius, lines)
    elif what == DRAW_RESERVATIONS:
        draw_reservation(agent, feet, lines)


class CrowdLines:
    """Reads a crowd for drawing. Rows given to it must be those of agents."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def view(self, number: int) -> GridView:
        """Return a view as the crowd last met it. Asking the grid itself would make it take in edits early."""
        return self.table.views[number]

    def steers_straight(self, row: int) -> bool:
        """Say whether a chaser has its target in clear sight, and so takes no route from a search."""
        return agent_at(ref(self.table.crowd), row).sees_target

    def lines(self, what: int, rows: list[int]) -> DebugLines:
        """Return one kind of line for some agents. The size of each line is its agent's radius."""
        crowd, found = ref(self.table.crowd), DebugLines()
        for row in rows:
            draw_agent(agent_at(crowd, row), what, self.table.share, ref(found.lines))
        return found
