"""Takes agents across links: from the moment that one steps on, until it stands at the far end."""

import math

from navplugin._kernels import TICK, TICK_RATE, LinkControls
from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.parts import Link
from navplugin.sim.clock import Clock
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage
from navplugin.sim.transits import Transit

CLAIM_SECONDS = 1.0  # the far end is kept free from this long before a rider gets there, or from when it is in reach
VEER_SECONDS = 1.0  # an agent waits this long for that end to clear, and then comes out beside whoever is on it
FORCE_SECONDS = 10.0  # one that has waited this long inside a link comes out where it can, and walks clear


class Crossings:
    """The crossings under way, one a link. `riders` is all of its own state."""

    def __init__(self, clock: Clock, registry: Registry, router: Router, events: Dispatcher, headroom: float) -> None:
        self._clock, self._registry, self._router, self._events = clock, registry, router, events
        self._controls, self._headroom = LinkControls(registry.table), headroom
        self.riders: dict[Link, AgentRecord] = {}

    def begin(self, agent: AgentRecord, stage: Stage, waited: float) -> bool:
        """Put an agent that stands at a free link on it, unless it would have nowhere to get off."""
        ticks = max(1, round(stage.link.duration * TICK_RATE))
        transit = Transit(stage, self._registry.position(agent), stage.present_ends()[1], ticks, ticks, self._clock)
        if self._is_due(agent, transit) and not self._claim_landing(agent, transit, waited):
            return False
        self._controls.board(agent.row)
        self._expect(agent, transit)
        transit.entry = self._hold_place(agent, transit.start)
        self.riders[stage.link], agent.transit = agent, transit
        self._router.board(agent)
        self._events.post(EventKind.LINK_ENTERED, agent, transit)
        self._glide(agent, transit)
        return True

    def advance(self) -> None:
        """Move every rider on by a tick, and set down those that are across."""
        for agent in list(self.riders.values()):
            transit = agent.transit
            assert transit
            if transit.ticks_left == 0:
                self._end(agent, transit, is_across=True)
                self._router.alight(agent, transit.stage)
                continue
            if transit.entry is not None and not self._is_near(self._registry.position(agent), transit.start, agent):
                self._registry.remove(self._registry.by_row[transit.entry])
                transit.entry = None
            transit.is_gliding = False
            has_way = transit.landing is not None or not self._is_due(agent, transit)
            if has_way or self._claim_landing(agent, transit, transit.waited):
                self._glide(agent, transit)
            else:
                transit.waited += TICK

    def abort(self, agent: AgentRecord) -> None:
        """Take an agent off the link that it is on, if any. It must then be put somewhere else, or removed."""
        if agent.transit:
            self._end(agent, agent.transit, is_across=False)

    def carry(self, agent: AgentRecord, transit: Transit, move: FloorMove) -> bool:
        """Move those of a crossing's ends that are on a moved floor, and say whether both were."""
        has_moved = move.carries(transit.end)
        both = has_moved and move.carries(transit.start)
        transit.start, transit.end = move.of_point(transit.start), move.of_point(transit.end)
        transit.stage = transit.stage.carried(move)
        for row, place in ((transit.entry, transit.start), (transit.landing, transit.end)):
            if row is not None:
                self._registry.table.put(row, place)
        if has_moved and not both:
            self._expect(agent, transit)
            self._router.search_afresh(agent)
        return both

    def clear_end(self, agent: AgentRecord, end: Xyz) -> None:
        """Ask an idle team-mate that stands where an agent will come out to step aside."""
        if (idler := self._controls.idler_at(agent.row, end)) >= 0:
            self._controls.wait(idler, end, end, agent.row, None)

    def restore(self, riders: dict[Link, AgentRecord]) -> None:
        """Take the riders of a saved game, if they and the bodies that hold their places agree."""
        self.riders, everyone = riders, self._registry.by_row.values()
        transits = {agent: agent.transit for agent in self._registry.agents() if agent.transit}
        links = {transit.stage.link: agent for agent, transit in transits.items()}
        require(riders == links and len(links) == len(transits), "a rider is lost")
        held = [
            (row, agent) for agent, each in transits.items() for row in (each.entry, each.landing) if row is not None
        ]
        holders = {(each.row, each.holds_place_of) for each in everyone if each.holds_place_of}
        require(len(held) == len(holders) and set(held) == holders, "a rider's place is lost")
        require(not any(each.chasers or each.watchers for each in everyone if each.holds_place_of), "a place is chased")
        for transit in transits.values():
            transit.clock = self._clock

    def _end(self, agent: AgentRecord, transit: Transit, *, is_across: bool) -> None:
        for row in (transit.entry, transit.landing):
            if row is not None:
                self._registry.remove(self._registry.by_row[row])
        agent.transit = transit.clock = transit.entry = transit.landing = None
        del self.riders[transit.stage.link]
        self._controls.alight(agent.row, is_across)
        self._events.post(EventKind.LINK_LEFT, agent, transit)

    def _is_near(self, first: Xyz, second: Xyz, agent: AgentRecord) -> bool:
        """Say whether an agent at one point could touch someone at another."""
        return abs(first[2] - second[2]) < self._headroom and math.dist(first[:2], second[:2]) < 3 * agent.radius

    def _is_due(self, agent: AgentRecord, transit: Transit) -> bool:
        """Say whether the far end must be kept free before a rider goes any further."""
        share = 1 / transit.ticks_left
        x, y, z = (a + (b - a) * share for a, b in zip(self._registry.position(agent), transit.end, strict=True))
        return transit.ticks_left <= CLAIM_SECONDS * TICK_RATE or self._is_near((x, y, z), transit.end, agent)

    def _claim_landing(self, agent: AgentRecord, transit: Transit, waited: float) -> bool:
        place = self._controls.landing(agent.row, transit.end, waited >= VEER_SECONDS)
        spot = self._controls.end_place(agent.row, transit.end)
        if place is None and (agent.transit is None or (spot and waited < FORCE_SECONDS)):
            self.clear_end(agent, transit.end)
            return False
        transit.end = place or spot or transit.end
        transit.landing = self._hold_place(agent, transit.end)
        return True

    def _expect(self, agent: AgentRecord, transit: Transit) -> None:
        self._controls.expect(agent.row, self._controls.end_place(agent.row, transit.end) or transit.end)

    def _glide(self, agent: AgentRecord, transit: Transit) -> None:
        self._controls.glide(agent.row, transit.end, 1 / transit.ticks_left)
        transit.ticks_left, transit.is_gliding = transit.ticks_left - 1, True

    def _hold_place(self, agent: AgentRecord, place: Xyz) -> int:
        """Add a body that keeps others off a place, and return its row."""
        self._registry.add(body := Record(radius=agent.radius, holds_place_of=agent), place)
        self._controls.keep_for(body.row, agent.row)
        return body.row
