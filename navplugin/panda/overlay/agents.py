"""The overlay's layers that show agents as they are now: routes, trails and reservations."""

from collections.abc import Sequence

from navplugin._kernels import DRAW_RESERVATIONS, DRAW_ROUTES, DRAW_TRAILS, DRAW_YIELDS, CrowdLines, Polyline
from navplugin.panda.overlay.pen import Pen, gathered, lines_along, lines_of
from navplugin.panda.overlay.searches import TRAIL
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.sim.records import AgentRecord
from navplugin.sim.simulation import Simulation
from navplugin.sim.stages import joined

ROUTE, YIELDING, RESERVATION = (0.2, 0.85, 1.0), (1.0, 0.9, 0.2), (0.35, 0.55, 1.0)
ROUTE_LEGEND: dict[str, Colour] = {"route": ROUTE, "way aside": YIELDING}


def crowd_lines(sim: Simulation, what: int, agents: Sequence[AgentRecord]) -> Floats:
    """Return one kind of line for some agents."""
    return lines_of(CrowdLines(sim.table).lines(what, [agent.row for agent in agents]))


def draw_routes(sim: Simulation, agents: Sequence[AgentRecord], pen: Pen) -> None:
    """Draw what is left of each route, beyond links too, and the ways of those who are stepping aside."""
    onward = []
    for agent in agents:
        if agent.transit:
            onward.append(lines_along(joined(*sim.router.way_of(agent)), agent.radius))
        elif (stages := agent.onward) and sim.table.cost_beyond(agent.row):
            onward.append(lines_along(joined(Polyline([stages[0].ends[0]]), stages), agent.radius))
    pen.cased_lines(gathered([crowd_lines(sim, DRAW_ROUTES, agents), *onward]), ROUTE, 0.2)
    pen.cased_lines(crowd_lines(sim, DRAW_YIELDS, agents), YIELDING, 0.2)


def draw_trails(sim: Simulation, agents: Sequence[AgentRecord], pen: Pen) -> None:
    """Draw where each agent has walked since its search began."""
    pen.cased_lines(crowd_lines(sim, DRAW_TRAILS, agents), TRAIL, 0.55)


def draw_reservations(sim: Simulation, agents: Sequence[AgentRecord], pen: Pen) -> None:
    """Draw the space that each agent has reserved, a bar for each slot, and fainter the later that is."""
    opacities = (1.0, 0.4) if pen.is_fine else (0.7, 0.15)
    pen.fading_bands(crowd_lines(sim, DRAW_RESERVATIONS, agents), RESERVATION, 2.0, *opacities)
