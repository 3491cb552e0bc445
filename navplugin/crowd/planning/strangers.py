"""Going round those who do not cooperate: the assessor is asked for a route that avoids where they stand."""

from typing import Final

from navplugin.crowd.planning.reservations import Traffic
from navplugin.crowd.state.agent import LOOK_RADII, CrowdAgent, cooperate, is_chasing, is_solid
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, same_deck
from navplugin.crowd.state.kinds import GOING, IDLE, NOBODY
from navplugin.crowd.state.notices import NOTICE_WANTS_DETOUR
from navplugin.crowd.state.progress import distance_along
from navplugin.crowd.state.tuning import STALL_SECONDS
from navplugin.grid.view import Disc
from navplugin.native.dialect import Ref, append, kernel, ref, refs_of
from navplugin.native.geometry import FAR, span
from navplugin.route.route import distance_left, end_of

AVOIDED_RADII: Final = 30.0  # a detour goes round those who stand this near
EARLY_DETOUR: Final = 2.0  # seconds: the most that one which is asked for before a stall may add


@kernel
def is_fixed(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether another row is something that an agent must go round."""
    return is_solid(other) and not cooperate(agent, other) and not is_chasing(agent, other) and other != agent


@kernel
def is_kept_from_goal(crowd: Ref[Crowd], agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether another stands on an agent's goal. Detours would only circle that."""
    goal = end_of(ref(agent.route))
    is_on_goal = span(other.here, goal) < agent.radius + other.radius and same_deck(crowd, other.here, goal)
    return agent.task == GOING and agent.route.beyond == 0 and is_on_goal


@kernel
def ask_for_detour(crowd: Ref[Crowd], agent: Ref[CrowdAgent], worth: float) -> None:
    """Ask for a route, at most so much longer, round those near an agent or still standing where it met them."""
    known, is_near_goal = agent.avoid.size, distance_left(ref(agent.route), agent.here) < LOOK_RADII * agent.radius
    for other in refs_of(crowd.rows):
        if is_fixed(agent, other):
            reach = AVOIDED_RADII * agent.radius if other.stood > 0 else 3 * (agent.radius + other.radius)
            is_avoided = span(other.here, agent.here) < reach and (other.stood > 0 or worth == FAR)
            for disc in range(known):
                is_avoided = is_avoided or span(agent.avoid.items[disc].centre, other.here) < other.radius
            if is_kept_from_goal(crowd, agent, other):
                if is_near_goal or other.row == agent.progress.waits_for:
                    agent.avoid.size = known
                    return
            elif is_avoided:
                append(Disc, ref(agent.avoid), Disc(other.here, other.radius))
    for index in range(agent.avoid.size - known):
        agent.avoid.items[index] = agent.avoid.items[known + index]
    agent.avoid.size -= known
    agent.detour_worth, agent.progress.detour_at = worth, crowd.now
    notify(crowd, NOTICE_WANTS_DETOUR, agent.row, NOBODY)


@kernel
def look_out_for_strangers(crowd: Ref[Crowd], agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> None:
    """Ask for a short detour before it is needed, if several who are idle among the traffic bar an agent's route."""
    count, first = 0, NOBODY
    if agent.task != GOING or agent.recording or crowd.now - agent.progress.detour_at < STALL_SECONDS / 2:
        return
    for index in range(traffic.first[SLOTS], traffic.first[SLOTS + 1]):
        taken = ref(traffic.sweeps.items[index])
        if taken.is_predicted and agent_at(crowd, taken.row).task == IDLE:
            count += 1
            if distance_along(ref(agent.route), agent.here, taken.start, 0.9 * taken.room, FAR) >= 0:
                first = taken.row
    if first != NOBODY and count > 1:
        agent.progress.waits_for = first
        ask_for_detour(crowd, agent, EARLY_DETOUR * agent.speed)
