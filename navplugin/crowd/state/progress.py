"""Stall detection: keeps track of whether an agent, or whoever it waits for, is getting anywhere."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent, active_route
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import AGENT, IDLE, NOBODY, NOT_YIELDING, QUEUING
from navplugin.crowd.state.rank import wants_to_move
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import Point, distance_to_leg, span
from navplugin.route.route import Route, distance_left, extend_route
from navplugin.route.walker import Walker

GAIN_RADII: Final = 0.5  # less than this is not progress,
GAIN_SECONDS: Final = 0.3  # unless the agent is so slow that it takes this long
FRUITLESS_YIELDS: Final = 6  # after this many that led nowhere, making way no longer counts as progress


@kernel
def restart_progress(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Measure an agent's progress along a new route."""
    agent.progress.record = distance_left(ref(agent.route), agent.here)
    if agent.yielding.kind == NOT_YIELDING:
        agent.progress.active_best, agent.progress.moved_at = agent.progress.record, crowd.now


@kernel
def move_end(agent: Ref[CrowdAgent], walker: Ref[Walker], end: Point) -> None:
    """Carry an agent's route on to a point that its end sees, as neither a gain nor a loss."""
    before = distance_left(ref(agent.route), agent.here)
    extend_route(ref(agent.route), walker, agent.here, end)
    shift_progress(agent, distance_left(ref(agent.route), agent.here) - before)
    agent.next_waypoint = -1


@kernel
def shift_progress(agent: Ref[CrowdAgent], longer: float) -> None:
    """Allow for a route that has got longer because its end has moved."""
    for slot in range(SLOTS + 1 if agent.plan.is_on_route and agent.yielding.kind == NOT_YIELDING else 0):
        agent.plan.to_go[slot] = max(agent.plan.to_go[slot] + longer, 0.0)
    agent.progress.record += longer
    if agent.yielding.kind == NOT_YIELDING:
        agent.progress.active_best += longer


@kernel
def has_nothing_to_wait_for(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is where it wants to be, which is not in the queue at a link."""
    if agent.yielding.kind != NOT_YIELDING or wants_to_move(agent):
        return False
    return distance_left(ref(agent.route), agent.here) == 0 if agent.task == IDLE else agent.route.beyond == 0


@kernel
def encourage(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Note that an agent is getting on, though it may be standing."""
    agent.progress.gained_at, agent.progress.patience_from, agent.progress.yields = crowd.now, crowd.now, 0


@kernel
def note_gains(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Note an agent's own progress, and that of whoever it waits for."""
    progress, left = ref(agent.progress), distance_left(ref(agent.route), agent.here)
    gain = min(GAIN_RADII * agent.radius, GAIN_SECONDS * agent.speed)
    if left < progress.record - gain:
        progress.record = left
        encourage(crowd, agent)
    left = distance_left(active_route(agent), agent.here)
    if left < progress.active_best - gain:
        progress.active_best, progress.moved_at = left, crowd.now
        progress.patience_from = crowd.now if 0 < progress.yields <= FRUITLESS_YIELDS else progress.patience_from
    if has_nothing_to_wait_for(agent):
        progress.waits_for = NOBODY  # or whoever it blocks would keep waiting on someone who has long gone by
        progress.yields = 0 if agent.task == IDLE and agent.stood > SLOTS * SLOT_TICKS else progress.yields
    other = agent_at(crowd, max(progress.waits_for, 0))
    # A new order is no gain to pass on, or a patrol that is stuck would renew patience with each leg.
    if progress.waits_for != NOBODY and other.kind == AGENT and other.progress.patience_from > other.progress.begun_at:
        progress.patience_from = max(progress.patience_from, other.progress.patience_from)
        if agent.yielding.kind == QUEUING and other.progress.gained_at > max(
            progress.gained_at, other.progress.begun_at
        ):
            progress.gained_at, progress.yields = other.progress.gained_at, 0


@kernel
def distance_along(route: Ref[Route], feet: Point, p: Point, room: float, reach: float) -> float:
    """Return how far along a route, within a reach, it last comes near a point; or -1 if it never does."""
    walked, found = 0.0, -1.0
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        if distance_to_leg(feet, following, p) < room and fabs(following.z - p.z) <= fabs(following.z - feet.z) + room:
            found = walked + span(feet, p)
        walked += span(feet, following)
        feet = following
        if walked > reach:
            break
    return found
