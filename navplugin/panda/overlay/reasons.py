"""The overlay's layer that shows why agents are not moving."""

import itertools
from collections.abc import Sequence

import numpy as np
from panda3d.core import NodePath

from navplugin._kernels import DRAW_FEET
from navplugin.panda.overlay.agents import crowd_lines
from navplugin.panda.overlay.labels import Label, Labels
from navplugin.panda.overlay.pen import START, VALUE, Heights, Pen, gathered, lines_between, rings
from navplugin.panda.overlay.screen import Screen
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.sim.activity import Activity
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.simulation import Simulation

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
REASON_LEGEND: dict[str, Colour] = {"at rest": CALM, "busy": BUSY, "waiting its turn": PATIENT, "in trouble": TROUBLED}
ASKED_PER_FRAME = 64  # agents, for their reasons


class ReasonLayer:
    """A ring and a label for each agent that is not moving, and a line to whoever it waits for."""

    def __init__(self, sim: Simulation, screen: Screen) -> None:
        self._sim, self._screen, self._labels = sim, screen, Labels(screen)
        self._reasons: dict[AgentRecord, Label] = {}
        self._next = 0

    def close(self) -> None:
        """Remove the labels."""
        self._labels.node.remove_node()

    def ask(self, agents: Sequence[AgentRecord]) -> None:
        """Find out the reasons of the next few agents."""
        self._next = self._next if self._next < len(agents) else 0
        for agent in agents[self._next : self._next + ASKED_PER_FRAME]:
            activity, cause = self._sim.activities.explain(agent)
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
        causes = [each.cause if isinstance(each.cause, Record) and each.cause.row >= 0 else None for each in labels]
        waiters = feet[[cause is not None for cause in causes]] if causes else feet
        ends = [self._sim.table.position(cause.row) for cause in causes if cause]
        pointers = lines_between(waiters[:, START], ends, *waiters[:, 6:].T)
        pen.lines(gathered([rings(feet, 1.1), pointers]), PALETTE, 0.16)

    def write(self, frame: NodePath, heights: Heights) -> None:
        """Put the labels where their agents are seen."""
        points = self._feet()[:, START]
        places = self._screen.project(points, frame)
        is_seen = ~np.isnan(places[:, 0]) & (heights.low <= points[:, 2]) & (points[:, 2] <= heights.high)
        seen = itertools.compress(zip(self._reasons.values(), *places.T.tolist(), strict=True), is_seen.tolist())
        self._labels.update(seen)

    def _feet(self) -> Floats:
        return crowd_lines(self._sim, DRAW_FEET, list(self._reasons))
