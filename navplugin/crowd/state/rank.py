"""Priorities for planning and for the move check, in seconds of seniority: an order outranks every younger one."""

from typing import Final

from navplugin.crowd.state.agent import WALKING_SHARE, CrowdAgent
from navplugin.crowd.state.kinds import AGENT, AWAITING, CHASING, GOING, HOLDING, IDLE, NOT_YIELDING, PASSING, QUEUING
from navplugin.native.dialect import Readable, Ref, floor, kernel, ref
from navplugin.route.route import distance_left

PRIORITY_SECONDS: Final = 20.0  # one step of priority is worth this much waiting, so that nobody starves
AGE_SECONDS: Final = 45.0  # a span of an order's age
OLD_AGE: Final[Readable[int]] = 2  # spans: an order this old is not sent back out of a bottleneck by a younger one
TIER: Final = 1e5  # between the classes of an order of turns
AT_REST: Final = -1e10  # below every rank of an agent that wants to move
URGENT: Final = 1e10  # above every other: for walking out of a wall
IN_PLACE_RADII: Final = 0.25  # this near a post, or a place to wait, an agent is there
RANK_STEP: Final = 1e-7  # between a rank and one borrowed from it
PASSAGE_BONUS: Final = 25.0  # those whose turn it is at a passage go before the rest, unless those are far senior


@kernel
def wants_to_move(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has somewhere to get to, if only back to its post."""
    if agent.yielding.kind != NOT_YIELDING:
        return not agent.yielding.arrived
    if agent.task == IDLE:
        return agent.kind == AGENT and distance_left(ref(agent.route), agent.here) > IN_PLACE_RADII * agent.radius
    if agent.task == CHASING and (agent.pursuit.is_content or agent.pursuit.is_hemmed_in):
        return False
    if agent.task == CHASING and agent.sees_target and agent.pursuit.pace > WALKING_SHARE * agent.speed:
        return True
    if agent.task == HOLDING or agent.task == CHASING:
        return distance_left(ref(agent.route), agent.here) > agent.radius
    return True


@kernel
def is_at_leisure(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has nothing to do but to be at its post."""
    return agent.task == IDLE and agent.yielding.kind == NOT_YIELDING


@kernel
def seniority(agent: Ref[CrowdAgent]) -> float:
    """Return the rank that an agent's order and priority give it. A return to a post comes after every order."""
    return agent.priority * PRIORITY_SECONDS - agent.ordered_at + agent.tie_break - (agent.task == IDLE) * TIER


@kernel
def age_of(agent: Ref[CrowdAgent], now: float) -> float:
    """Return an order's age, in whole spans. An older one goes first at every bottleneck, so that none starves."""
    return floor((now - agent.ordered_at) / AGE_SECONDS) if agent.task == GOING else 0.0


@kernel
def rank_of(agent: Ref[CrowdAgent]) -> float:
    """Return the rank at which an agent plans and moves."""
    if agent.misplaced:
        return URGENT
    if not wants_to_move(agent):
        return AT_REST + agent.tie_break
    if agent.yielding.kind == PASSING:
        return agent.yielding.rank
    if agent.yielding.kind == QUEUING or agent.yielding.kind == AWAITING:
        return seniority(agent) - PASSAGE_BONUS
    return seniority(agent) + (PASSAGE_BONUS if agent.passage.granted else 0.0)
