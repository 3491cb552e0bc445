"""Who steers, and who sorts themselves out by steering and so need not be planned round."""

from navplugin.crowd.state import (
    AGENT,
    CHASING,
    FLEEING,
    HUNTING,
    IDLE,
    NO_ERRAND,
    NO_PURSUIT,
    Mover,
    cooperate,
    way_ahead,
)
from navplugin.native.dialect import Ref, kernel
from navplugin.native.geometry import OPPOSED_COS, dot


@kernel
def is_pursuing(mover: Ref[Mover]) -> bool:
    """Say whether an agent is chasing, following or fleeing."""
    return mover.kind == AGENT and mover.pursuit.style != NO_PURSUIT and mover.task != IDLE


@kernel
def is_steered(mover: Ref[Mover]) -> bool:
    """Say whether an agent is pursuing, and has nothing more pressing to do."""
    is_pushed = mover.push.ticks > 0 or mover.push.is_acting
    return is_pursuing(mover) and mover.errand.kind == NO_ERRAND and not (mover.misplaced or is_pushed)


@kernel
def share_a_pack(a: Ref[Mover], b: Ref[Mover]) -> bool:
    """Say whether two team-mates are after one target, or both flee; and do not meet head-on on the way."""
    if not (is_pursuing(a) and is_pursuing(b) and cooperate(a, b) and a.target == b.target):
        return False
    return a.sees_target or b.sees_target or dot(way_ahead(a), way_ahead(b)) >= OPPOSED_COS


@kernel
def is_led_by(follower: Ref[Mover], leader: Ref[Mover]) -> bool:
    """Say whether an agent follows a row, and so keeps out of its way."""
    style = follower.pursuit.style
    return follower.task == CHASING and follower.target == leader.row and style != HUNTING and style != FLEEING


@kernel
def sorts_itself_out(planner: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether steering keeps another out of an agent's way, so that it need not plan round that one."""
    return is_steered(other) and (is_led_by(other, planner) or (is_steered(planner) and share_a_pack(planner, other)))
