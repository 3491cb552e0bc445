"""Stall detection: keeps track of whether an agent, or whoever it waits for, is getting anywhere."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import AGENT, IDLE, NOBODY, NOT_YIELDING, PASSING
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
    agent.progress.record = agent.progress.best = distance_left(ref(agent.route), agent.here)
    if agent.yielding.kind == NOT_YIELDING:
        agent.progress.active_best, agent.progress.moved_at = agent.progress.best, crowd.now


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
    agent.progress.record += longer
    agent.progress.best += longer
    if agent.yielding.kind == NOT_YIELDING:
        agent.progress.active_best += longer


@kernel
def has_nothing_to_wait_for(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is where it wants to be, which is not in the queue at a link."""
    if agent.yielding.kind != NOT_YIELDING or wants_to_move(agent):
        return False
    return distance_left(ref(agent.route), agent.here) == 0 if agent.task == IDLE else agent.route.beyond == 0


@kernel
def note_gains(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Note an agent's own progress, and that of whoever it waits for."""
    progress, left = ref(agent.progress), distance_left(ref(agent.route), agent.here)
    gain = min(GAIN_RADII * agent.radius, GAIN_SECONDS * agent.speed)
    if left < progress.record - gain:
        progress.record, progress.neared_at, progress.gained_at, progress.yields = left, crowd.now, crowd.now, 0
    if left < progress.best - gain:
        progress.best, progress.patience_from = left, crowd.now
    if agent.yielding.kind != NOT_YIELDING:
        left = distance_left(ref(agent.yielding.route), agent.here)
    if left < progress.active_best - gain:
        progress.active_best, progress.moved_at = left, crowd.now
        if progress.yields <= FRUITLESS_YIELDS:
            progress.patience_from = crowd.now
    if progress.waits_for != NOBODY and has_nothing_to_wait_for(agent):
        progress.waits_for = NOBODY  # or whoever it blocks would keep waiting on someone who has long gone by
    if progress.waits_for != NOBODY:
        other = agent_at(crowd, progress.waits_for)
        # A new order is no gain to pass on, or a patrol that is stuck would renew patience with each leg.
        if other.kind == AGENT and other.progress.gained_at > max(progress.gained_at, other.progress.begun_at):
            progress.gained_at, progress.yields = other.progress.gained_at, 0
            progress.patience_from = max(progress.patience_from, progress.gained_at)
            progress.best = max(progress.best, distance_left(ref(agent.route), agent.here))
            if agent.passage.samples.size > 0 and not agent.passage.granted:
                progress.neared_at = max(progress.neared_at, progress.gained_at)
        making_way = other.yielding.kind == PASSING or agent.yielding.kind == PASSING
        if other.kind == AGENT and making_way and max(progress.yields, other.progress.yields) <= FRUITLESS_YIELDS:
            progress.patience_from = max(progress.patience_from, other.progress.moved_at)


@kernel
def distance_along(route: Ref[Route], feet: Point, p: Point, room: float) -> float:
    """Return how far along a route it last comes near a point, or -1 if it never does."""
    walked, found = 0.0, -1.0
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        if distance_to_leg(feet, following, p) < room and fabs(following.z - p.z) <= fabs(following.z - feet.z) + room:
            found = walked + span(feet, p)
        walked += span(feet, following)
        feet = following
    return found
