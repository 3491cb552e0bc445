"""Where agents stand for a moment: in a lift's cabin, clear of one, or clear of someone who grows."""

from collections.abc import Sequence
from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    add_route,
    begin_flood,
    find_free_place,
    is_in_capsules,
)
from navplugin.crowd.right_of_way.links import LINK_BIAS, NEARING_RADII, WAITING_RADII
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, keep_off_others
from navplugin.crowd.state.agent import CrowdAgent, has_sway, is_solid
from navplugin.crowd.state.clock import SLOT
from navplugin.crowd.state.crowd import agent_at, walker_of
from navplugin.crowd.state.kinds import AGENT, AWAITING, PASSING
from navplugin.crowd.tick import wake_crowd
from navplugin.grid.raycast import sees
from navplugin.native.dialect import Ref, append, fabs, kernel, ref
from navplugin.native.geometry import Box, Point, distance_to_box, span
from navplugin.native.polyline import add_distinct
from navplugin.route.route import end_of
from navplugin.sim.controls.table import CrowdTable

PLACE_BIAS: Final = 8.0  # how much nearness to a given place counts, against the walk round what hides it


class WaitingControls:
    """Each call holds for two slots, and the agent then goes back to its route."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def standing_in(self, bounds: tuple[float, float, float, float], z: float, reach: float) -> list[int]:
        """Return the solid rows that reach into a box, and are within `reach` of a height."""
        crowd, box, found = ref(self.table.crowd), Box(*bounds), []
        for row in range(crowd.rows.size):
            other = agent_at(crowd, row)
            if is_solid(other) and fabs(other.here.z - z) < reach and distance_to_box(other.here, box) < other.radius:
                found.append(row)
        return found

    def can_move(self, row: int, other: int) -> bool:
        """Say whether an agent can have another make way."""
        return has_sway(agent_at(ref(self.table.crowd), row), agent_at(ref(self.table.crowd), other))

    def stand_at(self, row: int, place: tuple[float, float, float]) -> None:
        """Send an agent to a place near by."""
        crowd, flood = ref(self.table.crowd), ref(self.table.work.flood)
        agent, p = agent_at(crowd, row), Point(*place)
        if not self.renew(agent):
            return
        if agent.yielding.kind == AWAITING and span(end_of(ref(agent.yielding.route)), p) < agent.radius / 2:
            return
        begin_flood(flood, walker_of(crowd, agent), agent.here, WAITING_RADII * agent.radius)
        flood.bias_to, flood.bias, flood.way.size = p, PLACE_BIAS, 0
        if sees(flood.walker.view, agent.here, p, agent.radius) or not find_free_place(flood):
            append(Point, ref(flood.way), agent.here)
        if sees(flood.walker.view, flood.way.items[flood.way.size - 1], p, agent.radius):
            add_distinct(ref(flood.way), p)
        begin_yield(crowd, agent, AWAITING, flood)

    def stand_clear(
        self,
        row: int,
        zones: Sequence[tuple[tuple[float, float, float], tuple[float, float, float], float]],
        passers: Sequence[int],
        near: tuple[float, float, float] | None,
    ) -> None:
        """Keep an agent's middle some way from each of some lines, off some rows' routes, and near any point."""
        crowd, flood = ref(self.table.crowd), ref(self.table.work.flood)
        agent = agent_at(crowd, row)
        if not self.renew(agent):
            return
        begin_flood(flood, walker_of(crowd, agent), agent.here, WAITING_RADII * agent.radius)
        for a, b, room in zones:
            append(Capsule, ref(flood.keep_out), Capsule(Point(*a), Point(*b), room))
        for number in passers:
            passer = agent_at(crowd, number)
            width = CLEAR_MARGIN * (agent.radius + passer.radius)
            add_route(ref(flood.keep_out), ref(passer.route), passer.here, NEARING_RADII * passer.radius, width)
        if agent.yielding.kind == AWAITING and not is_in_capsules(
            flood, ref(flood.keep_out), end_of(ref(agent.yielding.route))
        ):
            return
        keep_off_others(crowd, row, flood)
        if near is not None:
            flood.bias_to, flood.bias = Point(*near), LINK_BIAS
        if not find_free_place(flood):
            append(Point, ref(flood.way), agent.here)
        begin_yield(crowd, agent, AWAITING, flood)

    @kernel
    def renew(self, agent: Ref[CrowdAgent]) -> bool:
        """Have an agent's wait go on, and say whether it is free to be sent anywhere."""
        if agent.kind != AGENT or agent.yielding.kind == PASSING or agent.misplaced or agent.is_paused:
            return False
        wake_crowd(ref(self.table.crowd))
        agent.yielding.until = self.table.crowd.now + 2 * SLOT
        return True
