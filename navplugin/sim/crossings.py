"""Takes agents across links: from the moment that one steps on, until it stands at the far end."""

from navplugin._kernels import TICK, TICK_RATE, LinkControls, WaitingControls, dist
from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Lift, Link
from navplugin.sim.clock import Clock
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.records import AgentRecord, Need, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.routes import Routes
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage
from navplugin.sim.transits import Transit

CLAIM_SECONDS = 1.0  # the far end is kept free from this long before a rider gets there, or from when it is in reach
VEER_SECONDS = 1.0  # an agent waits this long for that end to clear, and then comes out beside whoever is on it
HOLD_SECONDS = 3.0  # a rider stops for this long, at most, for those in its way at the mouth of a wide link,
SPARE = 1.2  # who give it this much more room than it needs


class Crossings:
    """The crossings under way. `riders` is all of its own state: those on each link, the foremost first."""

    def __init__(
        self, clock: Clock, registry: Registry, router: Router, routes: Routes, events: Dispatcher, headroom: float
    ) -> None:
        self.clock, self._registry, self._router, self._events = clock, registry, router, events
        self._controls, self._headroom = LinkControls(registry.table), headroom
        self._standing, self._routes = WaitingControls(registry.table), routes
        self.riders: dict[Link, list[AgentRecord]] = {}

    def begin(self, agent: AgentRecord, stage: Stage, waited: float) -> bool:
        """Put an agent that stands at a link on it, unless it would run into a rider, or have nowhere to get off."""
        ticks = max(1, round(stage.link.duration * TICK_RATE))
        transit = Transit(stage, self._registry.position(agent), stage.present_ends()[1], ticks, ticks, self.clock)
        position, way = self._registry.position, dist(transit.start, transit.end)
        ahead = [each for each in self.riders.get(stage.link, ()) if dist(position(each), transit.end) < way]
        if not self._may_go_on(agent, transit, ahead[-1:], waited):
            return False
        if not (ahead or transit.landing is not None or self._controls.landing(agent.row, transit.end, True)):
            self.clear_end(agent, transit.end)
            return False
        transit.entry = self._hold_place(agent, transit.start)
        self._board(agent, transit, len(ahead))
        if not self._waits_for_walker(agent, transit, self._next_place(agent, transit)):
            self._glide(agent, transit)
        return True

    def begin_in_cabin(self, agent: AgentRecord, lift: Lift, stage: Stage, end: Xyz, ticks: int) -> None:
        """Carry an agent as a cabin goes. If it has a way, and this is not the next stage of that, it rides on."""
        transit = Transit(stage, self._registry.position(agent), end, ticks, ticks, self.clock, lift=lift)
        transit.rides_on = bool(agent.onward) and agent.onward[0] is not stage
        self._board(agent, transit, len(self.riders.get(stage.link, ())))
        self._glide(agent, transit)

    def advance(self) -> None:
        """Move every rider on by a tick, and set down those that are across."""
        for link, file in list(self.riders.items()):
            if file[0].transit and file[0].transit.must_turn:
                self._turn_back(list(file), file[0].transit)
            ahead: list[AgentRecord] = []
            for agent in list(self.riders[link]):
                self._advance(agent, ahead)
                ahead = [agent] if agent.transit else []

    def abort(self, agent: AgentRecord) -> None:
        """Take an agent off the link that it is on, if any. It must then be put somewhere else, or removed."""
        if agent.transit:
            self._end(agent, agent.transit, is_across=False)

    def carry(self, agent: AgentRecord, transit: Transit, move: FloorMove) -> bool:
        """Move those of a crossing's ends that are on a moved floor, and say whether both were."""
        if transit.lift and transit.lift not in move.floors:
            return False  # it goes with its lift, and not with any floor that the shaft leads through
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

    def restore(self, riders: dict[Link, list[AgentRecord]]) -> None:
        """Take the riders of a saved game, if they and the bodies that hold their places agree."""
        self.riders, everyone = riders, self._registry.by_row.values()
        transits = {agent: agent.transit for agent in self._registry.agents() if agent.transit}
        listed = [(link, agent) for link, file in riders.items() for agent in file]
        on_links = {(transit.stage.link, agent) for agent, transit in transits.items()}
        require(set(listed) == on_links and len(listed) == len(transits) and all(riders.values()), "a rider is lost")
        held = [
            (row, agent) for agent, each in transits.items() for row in (each.entry, each.landing) if row is not None
        ]
        holders = {(each.row, each.holds_place_of) for each in everyone if each.holds_place_of}
        require(len(held) == len(holders) and set(held) == holders, "a rider's place is lost")
        require(not any(each.chasers or each.watchers for each in everyone if each.holds_place_of), "a place is chased")
        for transit in transits.values():
            transit.clock = self.clock

    def _board(self, agent: AgentRecord, transit: Transit, place: int) -> None:
        self._controls.board(agent.row)
        self._expect(agent, transit)
        self.riders.setdefault(transit.stage.link, []).insert(place, agent)
        agent.transit = transit
        self._router.board(agent, transit.stage)
        self._events.post(EventKind.LINK_ENTERED, agent, transit)

    def _turn_back(self, file: list[AgentRecord], foremost: Transit) -> None:
        """End the crossings of all on a link, and begin others from where they are, back to the end that they left."""
        for agent in file:
            assert agent.transit
            stage, here = agent.transit.stage.turned_back(), self._registry.position(agent)
            back = dist(here, stage.ends[1])
            share = back / (back + dist(here, stage.ends[0]) or 1)
            ticks = max(1, round(share * stage.link.duration * TICK_RATE))
            self.abort(agent)
            agent.onward, agent.searched_goal = (), None
            transit = Transit(stage, here, stage.ends[1], ticks, ticks, self.clock)
            transit.waited, transit.turns = foremost.waited, foremost.turns + 1
            self._board(agent, transit, 0)

    def _advance(self, agent: AgentRecord, ahead: list[AgentRecord]) -> None:
        transit = agent.transit
        assert transit
        if transit.ticks_left == 0:
            self._end(agent, transit, is_across=True)
            if not (transit.rides_on and agent.onward):
                self._routes.alight(agent, transit.stage)
            elif agent.target:
                self._router.want(agent, Need.ROUTE)
            return
        mouth = transit.stage.ends[0] if transit.stage.link.capacity > 1 else transit.start
        if transit.entry is not None and not self._is_near(self._registry.position(agent), mouth, agent):
            self._registry.remove(self._registry.by_row[transit.entry])
            transit.entry = None
        transit.is_gliding = False
        if transit.lift or self._may_go_on(agent, transit, ahead, transit.waited):
            self._glide(agent, transit)
        elif not ahead:
            transit.waited += TICK

    def _may_go_on(self, agent: AgentRecord, transit: Transit, ahead: list[AgentRecord], waited: float) -> bool:
        """Say whether a rider may take a step: clear of any just ahead, and with room at the end if that is due."""
        x, y, z = self._next_place(agent, transit)
        if self._waits_for_walker(agent, transit, (x, y, z)):
            return False
        if transit.landing is not None:
            return True
        is_near = self._is_near((x, y, z), transit.end, agent)
        for other in ahead:
            there, room = self._registry.position(other), agent.radius + other.radius
            is_abreast = dist((x, y, z), transit.end) - dist(there, transit.end) < room
            is_touching = abs(there[2] - z) < self._headroom and dist(there[:2], (x, y)) < room
            return not (is_near or is_abreast or is_touching)
        is_soon = transit.stage.link.capacity == 1 and transit.ticks_left <= CLAIM_SECONDS * TICK_RATE
        return not (is_near or is_soon) or self._claim_landing(agent, transit, waited)

    def _waits_for_walker(self, agent: AgentRecord, transit: Transit, place: Xyz) -> bool:
        """Say whether a rider stops for someone at the mouth of a wide link. One who queues there steps aside."""
        link, position = transit.stage.link, self._registry.position
        if link.capacity == 1 or transit.entry is None or transit.held >= HOLD_SECONDS:
            return False
        rows = self._standing.standing_in(Bounds.around([place]).widened(agent.radius), place[2], self._headroom)
        near = [each for row in rows if (each := self._registry.by_row[row]).holds_place_of is not agent]
        near = [each for each in near if dist(position(each)[:2], place[:2]) < agent.radius + each.radius]
        for each in near:
            if isinstance(each, AgentRecord) and each.onward and each.onward[0].link is link:
                self._standing.stand_clear(
                    each.row, [(place, transit.end, SPARE * (agent.radius + each.radius))], [], None
                )
        transit.held += TICK * bool(near)
        return bool(near)

    def _next_place(self, agent: AgentRecord, transit: Transit) -> Xyz:
        share, here = 1 / transit.ticks_left, self._registry.position(agent)
        x, y, z = (a + (b - a) * share for a, b in zip(here, transit.end, strict=True))
        return x, y, z

    def _end(self, agent: AgentRecord, transit: Transit, *, is_across: bool) -> None:
        for row in (transit.entry, transit.landing):
            if row is not None:
                self._registry.remove(self._registry.by_row[row])
        agent.transit = transit.clock = transit.entry = transit.landing = None
        self.riders[transit.stage.link].remove(agent)
        if not self.riders[transit.stage.link]:
            del self.riders[transit.stage.link]
        self._controls.alight(agent.row, is_across)
        self._events.post(EventKind.LINK_LEFT, agent, transit)

    def _is_near(self, first: Xyz, second: Xyz, agent: AgentRecord) -> bool:
        """Say whether an agent at one point could touch someone at another."""
        return abs(first[2] - second[2]) < self._headroom and dist(first[:2], second[:2]) < 3 * agent.radius

    def _claim_landing(self, agent: AgentRecord, transit: Transit, waited: float) -> bool:
        place = self._controls.landing(agent.row, transit.end, waited >= VEER_SECONDS)
        spot = self._controls.end_place(agent.row, transit.end)
        if place is None and (agent.transit is None or spot):  # if the end has no floor, it comes out to say so
            self.clear_end(agent, transit.end)
            return False
        transit.end = place or transit.end
        transit.landing = self._hold_place(agent, transit.end)
        return True

    def _expect(self, agent: AgentRecord, transit: Transit) -> None:
        place = None if transit.lift else self._controls.end_place(agent.row, transit.end)
        self._controls.expect(agent.row, place or transit.end)

    def _glide(self, agent: AgentRecord, transit: Transit) -> None:
        if transit.entry is not None and transit.stage.link.capacity > 1:  # others are close behind, and beside
            self._registry.table.put(transit.entry, self._next_place(agent, transit))
        self._controls.glide(agent.row, transit.end, 1 / transit.ticks_left)
        transit.ticks_left, transit.is_gliding = transit.ticks_left - 1, True

    def _hold_place(self, agent: AgentRecord, place: Xyz) -> int:
        """Add a body that keeps others off a place, and return its row."""
        self._registry.add(body := Record(radius=agent.radius, holds_place_of=agent), place)
        self._controls.keep_for(body.row, agent.row)
        return body.row
