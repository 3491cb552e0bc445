"""Who goes first. Ranks are in seconds of seniority: an order outranks every younger one."""

from typing import Final

from navplugin.crowd.state import AWAITING, CHASING, HOLDING, IDLE, NO_ERRAND, PASSING, QUEUING, WALKING_SHARE, Mover
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.route.route import distance_left

PRIORITY_SECONDS: Final = 20.0  # one step of priority is worth this much waiting, so that nobody starves
AT_REST: Final = -1e10  # below every rank of an agent that wants to move
URGENT: Final = 1e10  # above every other: for walking out of a wall
RANK_STEP: Final = 1e-3  # between a rank and one borrowed from it
PASSAGE_BONUS: Final = 1000.0  # those whose turn it is at a passage go before the rest


@kernel
def wants_to_move(mover: Ref[Mover]) -> bool:
    """Say whether an agent has somewhere to get to, other than back to its post."""
    if mover.errand.kind != NO_ERRAND:
        return not mover.errand.arrived
    if mover.task == IDLE:
        return False
    if mover.task == CHASING and (mover.pursuit.is_content or mover.pursuit.is_hemmed_in):
        return False
    if mover.task == CHASING and mover.sees_target and mover.pursuit.pace > WALKING_SHARE * mover.speed:
        return True
    if mover.task == HOLDING or mover.task == CHASING:
        return distance_left(ref(mover.route), mover.here) > mover.radius
    return True


@kernel
def seniority(mover: Ref[Mover]) -> float:
    """Return the rank that an agent's order and priority give it."""
    return mover.priority * PRIORITY_SECONDS - mover.ordered_at + mover.luck


@kernel
def rank_of(mover: Ref[Mover]) -> float:
    """Return the rank at which an agent plans and moves."""
    if mover.misplaced:
        return URGENT
    if not wants_to_move(mover):
        return AT_REST + mover.luck
    if mover.errand.kind == PASSING:
        return mover.errand.rank
    if mover.errand.kind == QUEUING or mover.errand.kind == AWAITING:
        return seniority(mover) - PASSAGE_BONUS
    return seniority(mover) + (PASSAGE_BONUS if mover.passage.granted else 0.0)
