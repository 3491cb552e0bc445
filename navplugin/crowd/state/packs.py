"""Who steers, and who sorts themselves out by steering and so need not be planned round."""

from navplugin.crowd.state.agent import CrowdAgent, has_sway, way_ahead
from navplugin.crowd.state.kinds import AGENT, CHASING, FLEEING, HUNTING, IDLE, NO_PURSUIT, NOT_YIELDING
from navplugin.native.dialect import Ref, kernel
from navplugin.native.geometry import OPPOSED_COS, dot


@kernel
def is_pursuing(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is chasing, following or fleeing. A fugitive that rests is still one of its pack."""
    is_active = agent.task != IDLE or (agent.pursuit.style == FLEEING and not agent.is_paused)
    return agent.kind == AGENT and agent.pursuit.style != NO_PURSUIT and is_active


@kernel
def is_steered(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is pursuing, and has nothing more pressing to do."""
    is_pushed = agent.push.ticks > 0 or agent.push.is_acting
    return is_pursuing(agent) and agent.yielding.kind == NOT_YIELDING and not (agent.misplaced or is_pushed)


@kernel
def share_a_pack(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether two team-mates are after one target, or both flee; and do not meet head-on on the way."""
    if not (is_pursuing(a) and is_pursuing(b) and a.team == b.team and has_sway(a, b) and a.target == b.target):
        return False
    return a.sees_target or b.sees_target or dot(way_ahead(a), way_ahead(b)) >= OPPOSED_COS


@kernel
def is_led_by(follower: Ref[CrowdAgent], leader: Ref[CrowdAgent]) -> bool:
    """Say whether an agent follows a row, and so keeps out of its way."""
    style = follower.pursuit.style
    return follower.task == CHASING and follower.target == leader.row and style != HUNTING and style != FLEEING


@kernel
def sorts_itself_out(planner: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether steering keeps another out of an agent's way, so that it need not plan round that one."""
    return is_steered(other) and (is_led_by(other, planner) or (is_steered(planner) and share_a_pack(planner, other)))
