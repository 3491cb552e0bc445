"""Changes agents' radii. One that would grow into somebody keeps its size until it has the room."""

from navplugin._kernels import SLOT_TICKS, WaitingControls, dist
from navplugin.layout.outlines import Bounds
from navplugin.sim.clock import Clock
from navplugin.sim.population import Population
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import Registry

ASKING_TICKS = 30  # an idle one leaves it to the others to make room for this long, and then looks for some too
SPARE = 1.1  # of the room that is needed: how much is asked for


class Growth:
    """`pending` is all of its own state: the radius that each is to have, and the tick since which."""

    def __init__(self, clock: Clock, registry: Registry, population: Population, headroom: float) -> None:
        self._clock, self._registry, self._population = clock, registry, population
        self._controls, self._headroom = WaitingControls(registry.table), headroom
        self.pending: dict[AgentRecord, tuple[float, int]] = {}

    def resize(self, agent: AgentRecord, radius: float) -> None:
        """Give an agent a radius: at once, if it shrinks or has the room."""
        if radius <= agent.radius or not (agent.transit or self._in_the_way(agent, radius)):
            self.pending.pop(agent, None)
            self._population.set_radius(agent, radius)
        else:
            self.pending[agent] = radius, self.pending.get(agent, (radius, self._clock.ticks))[1]

    def full_radius(self, agent: AgentRecord) -> float:
        """Return the radius that an agent has been given."""
        return self.pending[agent][0] if agent in self.pending else agent.radius

    def advance(self) -> None:
        """Let those grow who can, and have room made for the rest."""
        for agent, (radius, since) in list(self.pending.items()):
            if agent.row < 0:
                del self.pending[agent]
                continue
            self.resize(agent, radius)
            if agent in self.pending and not agent.transit and (self._clock.ticks + agent.row) % SLOT_TICKS == 0:
                self._make_room(agent, radius, self._clock.ticks - since)

    def _make_room(self, agent: AgentRecord, radius: float, ticks: int) -> None:
        position = self._registry.position
        here, others = position(agent), self._in_the_way(agent, 2 * SPARE * radius)
        for other in others:
            room = SPARE * (radius + other.radius)
            is_idle = isinstance(other, AgentRecord) and not other.order
            gives_way = is_idle and self._controls.can_move(agent.row, other.row)
            if gives_way and other not in self.pending and dist(position(other), here) < SPARE * room:
                self._controls.stand_clear(other.row, [(here, here, room)], [agent.row], None)
        if not agent.order and ticks >= ASKING_TICKS:
            zones = [(position(each), position(each), SPARE * (radius + each.radius)) for each in others]
            self._controls.stand_clear(agent.row, zones, [], None)

    def _in_the_way(self, agent: AgentRecord, radius: float) -> list[Record]:
        """Return those whom an agent would overlap with a radius."""
        position = self._registry.position
        x, y, z = position(agent)
        rows = self._controls.standing_in(Bounds(x, y, x, y).widened(2 * radius), z, self._headroom)
        near = (self._registry.by_row[row] for row in rows if row != agent.row)
        return [each for each in near if dist(position(each)[:2], (x, y)) < radius + each.radius]
