"""The overlay's layers that show agents as they are now: routes, trails and reservations."""

from collections.abc import Sequence

from navplugin._kernels import DRAW_RESERVATIONS, DRAW_ROUTES, DRAW_TRAILS, DRAW_YIELDS, CrowdLines, Polyline
from navplugin.panda.overlay.pen import Pen, gathered, lines_along, lines_of
from navplugin.panda.overlay.searches import TRAIL
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.world.agents import Agent
from navplugin.world.journeys import joined
from navplugin.world.world import World

ROUTE, YIELDING, RESERVATION = (0.2, 0.85, 1.0), (1.0, 0.9, 0.2), (0.35, 0.55, 1.0)
ROUTE_LEGEND: dict[str, Colour] = {"route": ROUTE, "way aside": YIELDING}


def crowd_lines(world: World, what: int, agents: Sequence[Agent]) -> Floats:
    """Return one kind of line for some agents."""
    return lines_of(CrowdLines(world._table).lines(what, [agent._row for agent in agents]))


def draw_routes(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw what is left of each route, beyond links too, and the ways of those who are stepping aside."""
    onward = []
    for agent in agents:
        if agent._crossing:
            onward.append(lines_along(agent.route._line, agent.radius))
        elif (stages := agent._traveller.onward) and world._table.cost_beyond(agent._row):
            onward.append(lines_along(joined(Polyline([stages[0].ends[0]]), stages), agent.radius))
    pen.cased_lines(gathered([crowd_lines(world, DRAW_ROUTES, agents), *onward]), ROUTE, 0.2)
    pen.cased_lines(crowd_lines(world, DRAW_YIELDS, agents), YIELDING, 0.2)


def draw_trails(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw where each agent has walked since its search began."""
    pen.cased_lines(crowd_lines(world, DRAW_TRAILS, agents), TRAIL, 0.55)


def draw_reservations(world: World, agents: Sequence[Agent], pen: Pen) -> None:
    """Draw the space that each agent has reserved, a bar for each slot, and fainter the later that is."""
    opacities = (1.0, 0.4) if pen.is_fine else (0.7, 0.15)
    pen.fading_bands(crowd_lines(world, DRAW_RESERVATIONS, agents), RESERVATION, 2.0, *opacities)
