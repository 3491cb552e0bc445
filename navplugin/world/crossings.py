"""Takes agents across links: from the moment that one steps on, until it stands at the far end."""

import math
from typing import TYPE_CHECKING

from navplugin._kernels import TICK, TICK_RATE, LinkControls
from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.parts import Link
from navplugin.world.agents import Agent
from navplugin.world.events import Event, EventKind
from navplugin.world.handles import Body
from navplugin.world.journeys import Stage

if TYPE_CHECKING:
    from navplugin.world.world import World

CLAIM_SECONDS = 1.0  # the far end is kept free from this long before a rider gets there, or from when it is in reach
VEER_SECONDS = 1.0  # an agent waits this long for that end to clear, and then comes out beside whoever is on it
FORCE_SECONDS = 10.0  # one that has waited this long inside a link comes out where it can, and walks clear


class Crossing:
    """An agent on a link. The agent's position runs straight from `start` to `end`.

    Attributes:
        moves_node: Set this to False to animate the agent's node yourself. `NavPlugin` then leaves the node alone
            until the crossing is over.
    """

    def __init__(self, world: "World", agent: Agent, stage: Stage) -> None:
        self.moves_node = True
        self._world, self._agent, self._stage = world, agent, stage
        self._start, self._end = agent.position, stage.present_ends()[1]
        self._ticks = self._ticks_left = max(1, round(stage.link.duration * TICK_RATE))
        self._is_gliding = self._is_over = False
        self._waited = 0.0
        self._entry: Body | None = None  # bodies that keep others off its ends
        self._landing: Body | None = None

    @property
    def link(self) -> Link:
        """The link."""
        return self._stage.link

    @property
    def start(self) -> Xyz:
        """Where the agent stepped on."""
        return self._start

    @property
    def end(self) -> Xyz:
        """Where it will step off. That moves a little if someone stays on the link's end."""
        return self._end

    @property
    def progress(self) -> float:
        """From 0 to 1. It pauses while there is no room at the far end."""
        ahead = 1 - self._world._share if self._is_gliding and not self._is_over else 0.0
        return (self._ticks - self._ticks_left - ahead) / self._ticks

    def __repr__(self) -> str:
        """Show the link and the progress."""
        return f"<Crossing of {self.link.name!r}, {self.progress:.0%} done>"


class Crossings:
    """The crossings under way, one a link."""

    def __init__(self, world: "World", controls: LinkControls) -> None:
        self.by_link: dict[Link, Crossing] = {}
        self._world, self._controls = world, controls

    def begin(self, agent: Agent, stage: Stage, waited: float) -> bool:
        """Put an agent that stands at a free link on it, unless it would have nowhere to get off."""
        crossing = Crossing(self._world, agent, stage)
        if self._is_due(crossing) and not self._claim_landing(crossing, waited):
            return False
        self._controls.board(agent._row)
        self._expect(crossing)
        crossing._entry = self._placeholder(agent, crossing._start)
        self.by_link[stage.link] = agent._crossing = crossing
        self._world._router.board(agent._traveller)
        self._world._events.post(Event(EventKind.LINK_ENTERED, agent, agent.order, crossing))
        self._glide(crossing)
        return True

    def advance(self) -> None:
        """Move every rider on by a tick, and set down those that are across."""
        for crossing in list(self.by_link.values()):
            agent = crossing._agent
            if crossing._ticks_left == 0:
                self.end(crossing, is_across=True)
                self._world._router.alight(agent._traveller, crossing._stage)
                continue
            if crossing._entry and not self._is_near(agent.position, crossing._start, agent):
                crossing._entry = self._release(crossing._entry)
            crossing._is_gliding = False
            if crossing._landing or not self._is_due(crossing) or self._claim_landing(crossing, crossing._waited):
                self._glide(crossing)
            else:
                crossing._waited += TICK

    def end(self, crossing: Crossing, *, is_across: bool) -> None:
        """Put a rider back in the crowd, wherever it is."""
        agent, crossing._is_over = crossing._agent, True
        crossing._entry, crossing._landing = self._release(crossing._entry), self._release(crossing._landing)
        del self.by_link[crossing.link]
        agent._crossing, agent._traveller.is_riding = None, False
        self._controls.alight(agent._row, is_across)
        self._world._events.post(Event(EventKind.LINK_LEFT, agent, agent.order, crossing))

    def carry(self, crossing: Crossing, ride: FloorMove) -> bool:
        """Move those of a crossing's ends that are on a moved floor, and say whether both were."""
        agent, has_moved = crossing._agent, ride.carries(crossing._end)
        both = has_moved and ride.carries(crossing._start)
        crossing._start, crossing._end = ride.of_point(crossing._start), ride.of_point(crossing._end)
        crossing._stage = crossing._stage.carried(ride)
        for body, place in ((crossing._entry, crossing._start), (crossing._landing, crossing._end)):
            if body:
                self._world._table.put(body._row, place)
        if has_moved and not both:
            self._expect(crossing)
            self._world._router.search_afresh(agent._traveller)
        return both

    def clear_end(self, agent: Agent, end: Xyz) -> None:
        """Ask an idle team-mate that stands where an agent will come out to step aside."""
        if (idler := self._controls.idler_at(agent._row, end)) >= 0:
            self._controls.wait(idler, end, end, agent._row, None)

    def _is_near(self, first: Xyz, second: Xyz, agent: Agent) -> bool:
        """Say whether an agent at one point could touch someone at another."""
        is_level = abs(first[2] - second[2]) < self._world.layout.headroom
        return is_level and math.dist(first[:2], second[:2]) < 3 * agent.radius

    def _is_due(self, crossing: Crossing) -> bool:
        """Say whether the far end must be kept free before a rider goes any further."""
        here, share = crossing._agent.position, 1 / crossing._ticks_left
        x, y, z = (a + (b - a) * share for a, b in zip(here, crossing._end, strict=True))
        is_soon = crossing._ticks_left <= CLAIM_SECONDS * TICK_RATE
        return is_soon or self._is_near((x, y, z), crossing._end, crossing._agent)

    def _claim_landing(self, crossing: Crossing, waited: float) -> bool:
        agent, end = crossing._agent, crossing._end
        place = self._controls.landing(agent._row, end, waited >= VEER_SECONDS)
        spot = self._controls.end_place(agent._row, end)
        if place is None and (agent._crossing is None or (spot and waited < FORCE_SECONDS)):
            self.clear_end(agent, end)
            return False
        crossing._end = place or spot or end
        crossing._landing = self._placeholder(agent, crossing._end)
        return True

    def _expect(self, crossing: Crossing) -> None:
        row = crossing._agent._row
        self._controls.expect(row, self._controls.end_place(row, crossing._end) or crossing._end)

    def _glide(self, crossing: Crossing) -> None:
        self._controls.glide(crossing._agent._row, crossing._end, 1 / crossing._ticks_left)
        crossing._ticks_left, crossing._is_gliding = crossing._ticks_left - 1, True

    def _placeholder(self, agent: Agent, place: Xyz) -> Body:
        body = self._world._place_body(Body(self._world, agent.radius), place)
        body._stands_for = agent
        self._controls.keep_for(body._row, agent._row)
        return body

    @staticmethod
    def _release(body: Body | None) -> Body | None:
        if body:
            body.remove()
        return None
