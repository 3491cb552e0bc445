"""The overlay's layers that show agents as they are now: routes, trails and reservations."""

from collections.abc import Sequence

from navplugin._kernels import TRACE_ERRANDS, TRACE_RESERVATIONS, TRACE_ROUTES, TRACE_TRAILS, Polyline, Tracings
from navplugin.panda.overlay.pen import Pen, gathered, strokes_along, strokes_of
from navplugin.panda.overlay.searches import TRAIL
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.world.agents import Agent
from navplugin.world.journeys import joined
from navplugin.world.world import World

ROUTE, ERRAND, RESERVATION = (0.2, 0.85, 1.0), (1.0, 0.9, 0.2), (0.35, 0.55, 1.0)
ROUTE_LEGEND: dict[str, Colour] = {"route": ROUTE, "way aside": ERRAND}


def traced(world: World, what: int, agents: Sequence[Agent]) -> Floats:
    """Return one kind of line for some agents."""
    return strokes_of(Tracings(world._table).strokes(what, [agent._row for agent in agents]))


def draw_routes(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw what is left of each route, beyond links too, and the ways of those who are stepping aside."""
    onward = []
    for agent in agents:
        if agent._crossing:
            onward.append(strokes_along(agent.route._line, agent.radius))
        elif (stages := agent._traveller.onward) and world._table.cost_beyond(agent._row):
            onward.append(strokes_along(joined(Polyline([stages[0].ends[0]]), stages), agent.radius))
    pen.cased_lines(gathered([traced(world, TRACE_ROUTES, agents), *onward]), ROUTE, 0.2)
    pen.cased_lines(traced(world, TRACE_ERRANDS, agents), ERRAND, 0.2)


def draw_trails(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw where each agent has walked since its search began."""
    pen.cased_lines(traced(world, TRACE_TRAILS, agents), TRAIL, 0.55)


def draw_reservations(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw the space that each agent has reserved, a bar for each slot, and fainter the later that is."""
    opacities = (1.0, 0.4) if pen.is_fine else (0.7, 0.15)
    pen.fading_bands(traced(world, TRACE_RESERVATIONS, agents), RESERVATION, 2.0, *opacities)
