"""The overlay's layers that show what is over in a moment: searches, and splices. Each records only while it is on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from navplugin._kernels import CrowdLines, DebugLines, Polyline, trace_search
from navplugin.panda.overlay.pen import (
    CASING,
    END,
    START,
    VALUE,
    Pen,
    gathered,
    lines_along,
    lines_between,
    lines_of,
    rings,
)
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats
from navplugin.search.queue import Request
from navplugin.sim.records import AgentRecord
from navplugin.sim.simulation import Simulation
from navplugin.sim.stages import Stage, joined

SETTLED, FRONTIER = (0.55, 0.5, 1.0), (1.0, 0.95, 0.55)
OLD_PATH, TRAIL, RAW_ANSWER, PULLED_ROUTE = (0.85, 0.85, 0.85), (1.0, 0.62, 0.1), (0.95, 0.25, 0.8), (0.3, 1.0, 0.4)
FRONTIER_LEGEND: dict[str, Colour] = {"settled": SETTLED, "frontier": FRONTIER}
SPLICE_LEGEND: dict[str, Colour] = {
    "old path": OLD_PATH,
    "trail": TRAIL,
    "raw answer": RAW_ANSWER,
    "pulled route": PULLED_ROUTE,
}
MAX_SEARCHES, MAX_SPLICES = 6, 8  # shown at once: more could not be told apart
SEARCH_SECONDS = 0.6  # a search is shown for this long after its answer is taken,
SPLICE_SECONDS = 2.5  # and a splice for this long;
FADE_SECONDS = 0.5  # of which this is spent fading


def opacity_until(end: float, now: float) -> float:
    """Return the opacity of something that will be gone at a time."""
    return min(1.0, (end - now) / FADE_SECONDS)


@dataclass
class Search:
    """A search as it last was."""

    agent: AgentRecord
    request: Request
    tree: DebugLines
    until: float | None = None  # set once its answer has been taken


class FrontierLayer:
    """The vertices that searches have settled, and those that wait.

    A search's own thread copies it out between two slices, so nothing is read while it changes and no frame waits.
    """

    def __init__(self, sim: Simulation, is_shown: Callable[[int, float], bool]) -> None:
        self._sim, self._is_shown = sim, is_shown
        self._searches: dict[AgentRecord, Search] = {}  # both threads use it, each in single operations
        sim.searches.watch = self._copy

    def close(self) -> None:
        """Stop recording."""
        self._sim.searches.watch = None

    def draw(self, pen: Pen) -> None:
        """Draw the searches that are running or held back, and those that have just ended."""
        now = self._sim.clock.time
        for agent, search in self._searches.copy().items():
            if search.until is None and agent.request is not search.request:
                search.until = now + SEARCH_SECONDS
            opacity = 1.0 if search.until is None else opacity_until(search.until, now)
            if opacity <= 0:
                if self._searches.get(agent) is search:
                    del self._searches[agent]
            elif self._is_shown(agent.row, search.request.start[2]):
                tree, goal = lines_of(search.tree), search.request.goal
                settled, waiting = tree[tree[:, VALUE] == 1], tree[tree[:, VALUE] == 0]
                pen.lines(waiting, FRONTIER, 0.08, 0.5 * opacity)
                pen.lines(
                    gathered([settled, rings(lines_between(goal, goal, agent.radius), 1.5)]),
                    SETTLED,
                    0.22,
                    opacity,
                )
                pen.dots(tree, CASING, 0.85, opacity)
                pen.dots(settled, SETTLED, 0.65, opacity)
                pen.dots(waiting, FRONTIER, 0.65, opacity)

    def _copy(self, request: Request) -> None:
        agent, question = self._sim.router.asked.get(request), request.question
        has_room = agent in self._searches or len(self._searches) < MAX_SEARCHES
        if agent and question and has_room and self._is_shown(agent.row, request.start[2]):
            self._searches[agent] = Search(agent, request, trace_search(question.assessor, request.radius))


class Splice(NamedTuple):
    """The lines that met when an answer was taken."""

    old_path: Floats
    trail: Floats
    raw_answer: Floats
    pulled_route: Floats
    until: float


class SpliceLayer:
    """Each agent's latest splice."""

    def __init__(self, sim: Simulation, is_shown: Callable[[int, float], bool]) -> None:
        self._sim, self._is_shown, self._crowd_lines = sim, is_shown, CrowdLines(sim.table)
        self._splices: dict[AgentRecord, Splice] = {}
        sim.routes.watch = self._record

    def close(self) -> None:
        """Stop recording."""
        self._sim.routes.watch = None

    def draw(self, pen: Pen) -> None:
        """Draw the lines from the widest to the narrowest, so that each shows where they run together."""
        now = self._sim.clock.time
        self._splices = {each: splice for each, splice in self._splices.items() if splice.until > now}
        for agent, splice in self._splices.items():
            if self._is_shown(agent.row, splice.trail[-1, END][2]):
                opacity, start = opacity_until(splice.until, now), splice.trail[0, START]
                asked_at = rings(lines_between(start, start, agent.radius), 1.0)
                pen.cased_lines(splice.raw_answer, RAW_ANSWER, 0.9, opacity)
                pen.cased_lines(gathered([splice.trail, asked_at]), TRAIL, 0.55, opacity)
                pen.dashes(splice.old_path, OLD_PATH, 0.4, opacity)
                pen.cased_lines(splice.pulled_route, PULLED_ROUTE, 0.28, opacity)

    def _record(
        self, agent: AgentRecord, trail: Polyline, answer: Polyline, route: Polyline, stages: Sequence[Stage]
    ) -> None:
        row, radius = agent.row, agent.radius
        has_room = agent in self._splices or len(self._splices) < MAX_SPLICES
        is_wanted = has_room and len(trail) > 1 and self._is_shown(row, trail.last()[2])
        if is_wanted and not self._crowd_lines.steers_straight(row):
            lines = (self._sim.table.route(row), trail, joined(answer, stages), joined(route, stages))
            old, walked, raw, pulled = (lines_along(line, radius) for line in lines)
            self._splices[agent] = Splice(old, walked, raw, pulled, self._sim.clock.time + SPLICE_SECONDS)
