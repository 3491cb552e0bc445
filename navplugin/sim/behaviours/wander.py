"""Walks to one random spot after another."""

from dataclasses import dataclass
from typing import Any

from navplugin._kernels import PointSampler, RegionMesh, dist, nearest_spot
from navplugin.errors import Xyz, positive, time_limit
from navplugin.layout.outlines import Bounds, contains
from navplugin.layout.parts import height_off
from navplugin.sim.behaviours.behaviour import Behaviour, Command, End, Placer, Walk
from navplugin.sim.behaviours.context import NEVER, Context, ticks_in
from navplugin.sim.outcomes import Outcome
from navplugin.sim.places import Anchor, Goal
from navplugin.sim.random_source import RandomSource, wait_range
from navplugin.sim.records import AgentRecord

MAX_MISSES = 3  # legs that fail in a row, which end it
WANDER_DRAWS = 12  # for a spot that is worth the walk, and no costlier than the rest
ROOM_DRAWS = 200  # for one that is also in its room
DRAW_WORK = 60
SHORT_RADII = 4.0  # a shorter leg is a shuffle


@dataclass(eq=False, repr=False, kw_only=True)
class Wander(Behaviour):
    """Walks to random places near a home."""

    kind = "wander"

    home: Anchor
    within: float | None  # None for all of the room that is its home
    wait: tuple[float, float]  # seconds
    patience: float  # seconds
    random: RandomSource
    misses: int = 0  # legs in a row that have failed

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Set out for another spot. With none to draw, head for home, which takes its patience to fail."""
        home = context.goal_at(agent, self.home)
        box = Bounds.around(home.within.outline) if home.within else None
        limit = self.within or (box.right - box.left + box.top - box.bottom if box else None)
        if limit is None:
            return End(Outcome.UNREACHABLE)  # its room has been removed
        if (sampler := self._sampler(context, agent, home.point, limit)) is None:
            return None
        spot = self._draw(context, agent, sampler, home)
        self.is_walking, self.due = True, NEVER
        return Walk(context.goal_at(agent, Anchor(spot) if spot else self.home), self.patience)

    def end_leg(self, context: Context, _agent: AgentRecord, outcome: Outcome) -> bool:
        """Wait at a spot, or try another; and say whether that is still worth doing."""
        has_arrived = outcome is Outcome.ARRIVED
        self.misses = 0 if has_arrived else self.misses + 1
        self.due = context.clock.ticks + (ticks_in(self.random.between(*self.wait)) if has_arrived else 0)
        return self.misses < MAX_MISSES

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return those of `Agent.wander`."""
        return {"around": place(self.home), "within": self.within, "wait": self.wait, "patience": self.patience}

    def check(self) -> None:
        """Refuse what `Agent.wander` would."""
        time_limit("patience", self.patience)
        wait_range(self.wait)
        positive("within", 1 if self.within is None else self.within)

    def takes_over(self, old: Behaviour) -> bool:
        """Keep waiting for the same floor, so that a game that gives this order in every frame starves nobody."""
        if isinstance(old, Wander) and (old.home.point, old.within) == (self.home.point, self.within):
            self.job = old.job
        return False

    def _sampler(self, context: Context, agent: AgentRecord, home: Xyz, limit: float) -> PointSampler | None:
        radius = agent.radius

        def make(mesh: RegionMesh) -> PointSampler:
            beside = nearest_spot(mesh, home, radius, None)  # a crate may have landed on its home
            start = beside[0] if beside and dist(beside[0], home) < limit else home
            return PointSampler(mesh, start, radius, limit, True)

        if sampler := context.prepare(self, agent, (home, limit), make):
            context.shared(agent, sampler, lambda: context.spend(sampler.work()))
        return sampler

    def _draw(self, context: Context, agent: AgentRecord, sampler: PointSampler, home: Goal) -> Xyz | None:
        room, here = home.within, context.position(agent)
        found: list[tuple[float, bool, Xyz]] = []
        for _ in range(ROOM_DRAWS):
            context.work += DRAW_WORK
            if not (drawn := sampler.draw(self.random.bits())):
                break
            spot, cost = drawn
            if room is None or (
                contains(room.outline, *spot[:2]) and height_off(room, spot[2], 2 * home.deck) < home.deck
            ):
                found.append((cost, dist(spot, here) < SHORT_RADII * agent.radius, spot))
                if found[-1][:2] == (1, False) or len(found) == WANDER_DRAWS:
                    break
        return min(found, key=lambda each: each[:2])[2] if found else None
