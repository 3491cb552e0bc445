"""Flees: a course away from the threats, at a pace that holds the distance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from navplugin._kernels import FLEEING, Escape, PursuitControls, dist
from navplugin.errors import Xyz, positive
from navplugin.sim.behaviours.behaviour import Behaviour, Command, End, Placer, Walk
from navplugin.sim.behaviours.context import Context
from navplugin.sim.outcomes import Outcome
from navplugin.sim.places import Anchor
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.soundness import require
from navplugin.sim.stages import joined

FLEE_TICKS = 8  # between looks at the threats
MARGIN_SHARE = 1.25  # of the safe distance: what it holds once it runs, so that it need not start again at once
REGAIN_SECONDS = 0.6  # the least in which it makes up what it is short of that: its looks are no quicker
ROUGHNESS = 1.15  # the most by which a flood overstates a straight walk, and unevenly
SLOWEST_SHARE = 0.15  # of its speed: it stands rather than go slower, once it is safe
LEG_SECONDS = 1.5  # of running: the shortest way to the end of a longer leg may be no escape
RENEW_SECONDS = 0.8  # before the end of a leg, the next is added, so that it never slows
LEG_PATIENCE = 1.5  # seconds, after which one that is held up thinks again
LOYALTY = 0.4  # of the safe distance: how much better another way must be, for it to turn
THREAT_WORK = 10  # for reading where one is
FLEE_WORK = 600  # for looking a way up


@dataclass(eq=False, repr=False, kw_only=True)
class Flee(Behaviour):
    """Keeps away from threats."""

    kind, style = "flee", FLEEING

    threats: list[Record]
    spots: list[Anchor]  # threats that are points
    distance: float
    aim: Anchor | None = None  # of the leg under way, or of the last if that arrived

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Look at the threats, and act if any is near."""
        now, here = context.clock.ticks, context.position(agent)
        phase = self.threats[0].id if self.threats else 0  # those who flee the same look together, and share the work
        was_due, self.due = self.due, now + FLEE_TICKS - (now + phase) % FLEE_TICKS
        threats = (*map(context.position, self.threats), *(each.point for each in self.spots))
        context.work += THREAT_WORK * len(threats)
        controls = PursuitControls(context.router.table, agent.row)
        gap = min(dist(here, each) for each in threats)
        is_jostled = gap < MARGIN_SHARE * self.distance and any(controls.motion())  # it runs too, and clears the way
        is_roused = self.is_walking or is_jostled
        if agent.transit or not (is_roused or gap < self.distance):
            self.job = None
            return None
        if (escape := context.escape(self, agent, threats, self.distance)) is None:
            self.due = was_due
            return None
        lead = min(escape.distance_at(here), 2 * self.distance)
        pace, slowest = self._pace(context, agent, threats, lead), SLOWEST_SHARE * agent.speed
        if lead < self.distance or (is_roused and pace > slowest):
            controls.set_flight(min(max(pace, slowest), agent.speed), lead)
            is_awaiting = self.is_walking and agent.searched_goal != agent.goal and agent.request
            return None if is_awaiting else self._choose(context, agent, escape)
        if self.is_walking:
            self.is_walking, self.aim = False, None
            return End()
        return None

    def end_leg(self, _context: Context, _agent: AgentRecord, outcome: Outcome) -> bool:
        """Stand until the next look. A flight never fails: one who is cornered waits for a chance."""
        self.aim = self.aim if outcome is Outcome.ARRIVED else None
        return True

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return those of `Agent.flee`."""
        threats = {"threats": [each.id for each in self.threats], "places": list(map(place, self.spots))}
        return {**threats, "distance": self.distance}

    def check(self) -> None:
        """Refuse what `Agent.flee` would."""
        positive("distance", self.distance)
        require(self.threats or self.spots, "a flight is from nothing")

    def watched(self) -> Sequence[Record]:
        """Return the threats that can be removed."""
        return self.threats

    def goes_on_without(self, lost: Record) -> bool:
        """Forget a threat, unless it is the last."""
        if has_others := len(self.threats) + len(self.spots) > 1:
            self.threats.remove(lost)
        return has_others

    def takes_over(self, old: Behaviour) -> bool:
        """Carry on with a flight."""
        if isinstance(old, Flee):
            self.is_walking, self.aim, self.due = old.is_walking, old.aim, old.due
            self.job = old.job
        return isinstance(old, Flee)

    def unsettle(self, now: int) -> None:
        """Look again at once."""
        self.aim, self.due, self.job = None, now, None

    def _pace(self, context: Context, agent: AgentRecord, threats: tuple[Xyz, ...], lead: float) -> float:
        """Return the speed at which the nearest threat comes on, and what makes up the agent's lead on top of that."""
        here, coming = context.position(agent), 0.0
        gap, nearest = min((dist(here, each), index) for index, each in enumerate(threats))
        if nearest < len(self.threats) and gap:
            x, y = PursuitControls(context.router.table, self.threats[nearest].row).motion()
            coming = max(0.0, x * (here[0] - threats[nearest][0]) + y * (here[1] - threats[nearest][1])) / gap
        lead, margin = max(gap, lead / ROUGHNESS), (MARGIN_SHARE - 1) * self.distance
        return coming + (self.distance + margin - lead) / max(margin / agent.speed, REGAIN_SECONDS)

    def _choose(self, context: Context, agent: AgentRecord, escape: Escape) -> Command:
        """Keep to the way that it has, carry that on, take a better one, or stand."""
        start = here = context.position(agent)
        delay = context.router.delay
        context.work += FLEE_WORK
        if self.is_walking and agent.goal and len(route := joined(*context.router.way_of(agent))) > 1:
            if escape.regret(route) <= LOYALTY * self.distance:
                start = agent.goal
                if route.length() > agent.speed * (RENEW_SECONDS + delay):
                    return None
            else:
                self.aim = None
        aim = escape.aim_from(start, max(agent.speed * (LEG_SECONDS + delay), 4 * agent.radius))
        if self.aim and dist(aim, self.aim.point) < 2 * agent.radius:
            return None  # it is cornered, and as near that place as the others let it be
        if dist(aim, start) > agent.radius:
            self.aim, self.is_walking = Anchor(aim), True
            is_cornered = dist(escape.aim_from(aim, 4 * agent.radius), aim) <= agent.radius
            PursuitControls(context.router.table, agent.row).set_cornered(is_cornered)
            return Walk(context.goal_at(agent, self.aim), LEG_PATIENCE + delay)
        if self.is_walking and start is here:
            self.is_walking = False
            return End()
        return None
