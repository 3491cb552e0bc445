"""The overlay's layers that show agents as they are now: routes, trails, reservations and reasons."""

import itertools
from collections.abc import Sequence

import numpy as np
from panda3d.core import NodePath

from navplugin._kernels import (
    TRACE_ERRANDS,
    TRACE_FEET,
    TRACE_RESERVATIONS,
    TRACE_ROUTES,
    TRACE_TRAILS,
    Polyline,
    Tracings,
)
from navplugin.panda.overlay.pen import (
    START,
    VALUE,
    Heights,
    Pen,
    gathered,
    rings,
    strokes_along,
    strokes_between,
    strokes_of,
)
from navplugin.panda.overlay.searches import TRAIL
from navplugin.panda.overlay.text import Label, Labels, Screen
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.world.activity import Activity, explain
from navplugin.world.agents import Agent
from navplugin.world.handles import Body
from navplugin.world.journeys import joined
from navplugin.world.world import World

ROUTE, ERRAND, RESERVATION = (0.2, 0.85, 1.0), (1.0, 0.9, 0.2), (0.35, 0.55, 1.0)
CALM, BUSY, PATIENT, TROUBLED = (0.75, 0.8, 0.85), (0.45, 0.9, 1.0), (1.0, 0.85, 0.3), (1.0, 0.42, 0.38)
PALETTE = (CALM, BUSY, PATIENT, TROUBLED)
COLOURS = {
    **dict.fromkeys(Activity, CALM),
    **dict.fromkeys(
        [Activity.SEARCHING, Activity.TURNING, Activity.PUSHED, Activity.OPENING_DOOR, Activity.ON_LINK], BUSY
    ),
    **dict.fromkeys([Activity.QUEUING, Activity.MAKING_WAY, Activity.WAITING], PATIENT),
    **dict.fromkeys([Activity.NO_ROUTE, Activity.BLOCKED, Activity.NO_FLOOR, Activity.STUCK], TROUBLED),
}
ROUTE_LEGEND: dict[str, Colour] = {"route": ROUTE, "way aside": ERRAND}
REASON_LEGEND: dict[str, Colour] = {"at rest": CALM, "busy": BUSY, "waiting its turn": PATIENT, "in trouble": TROUBLED}
ASKED_PER_FRAME = 64  # agents, for their reasons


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


class ReasonLayer:
    """A ring and a label for each agent that is not moving, and a line to whoever it waits for."""

    def __init__(self, world: World, screen: Screen) -> None:
        self._world, self._screen, self._labels = world, screen, Labels(screen)
        self._reasons: dict[Agent, Label] = {}
        self._next = 0

    def close(self) -> None:
        """Remove the labels."""
        self._labels.node.remove_node()

    def ask(self, agents: Sequence[Agent]) -> None:
        """Find out the reasons of the next few agents."""
        self._next = self._next if self._next < len(agents) else 0
        for agent in agents[self._next : self._next + ASKED_PER_FRAME]:
            activity, cause = explain(agent)
            if activity is Activity.MOVING:
                self._reasons.pop(agent, None)
            else:
                self._reasons[agent] = Label(agent, activity, cause, COLOURS[activity])
        self._next += ASKED_PER_FRAME
        for agent in self._reasons.keys() - agents:
            del self._reasons[agent]

    def draw(self, pen: Pen) -> None:
        """Draw the rings and the lines."""
        feet, labels = self._feet(), self._reasons.values()
        feet[:, VALUE] = [PALETTE.index(label.colour) for label in labels]
        causes = [
            each.cause if isinstance(each.cause, Agent | Body) and each.cause._row >= 0 else None for each in labels
        ]
        waiters = feet[[cause is not None for cause in causes]] if causes else feet
        ends = [self._world._table.position(cause._row) for cause in causes if cause]
        pointers = strokes_between(waiters[:, START], ends, *waiters[:, 6:].T)
        pen.lines(gathered([rings(feet, 1.1), pointers]), PALETTE, 0.16)

    def write(self, frame: NodePath, heights: Heights) -> None:
        """Put the labels where their agents are seen."""
        points = self._feet()[:, START]
        places = self._screen.project(points, frame)
        is_seen = ~np.isnan(places[:, 0]) & (heights.low <= points[:, 2]) & (points[:, 2] <= heights.high)
        seen = itertools.compress(zip(self._reasons.values(), *places.T.tolist(), strict=True), is_seen.tolist())
        self._labels.update(seen)

    def _feet(self) -> Floats:
        return traced(self._world, TRACE_FEET, list(self._reasons))
