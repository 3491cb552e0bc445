"""What a follower knows of the others that follow its target."""

import math
from typing import TYPE_CHECKING, TypeGuard

from navplugin._kernels import Reasons
from navplugin.world.duties.legs import Shift
from navplugin.world.duties.state import Follow
from navplugin.world.handles import Body, _Handle

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

BESIDE_RADII = 2.0  # two whose rims are this near are up against each other
MATE_WORK = 2  # for measuring how near one is


def is_off_post(handle: _Handle) -> bool:
    """Say whether someone is an idle agent that has made way, and would go back by itself."""
    facts = Reasons(handle._world._table, handle._row)
    return not isinstance(handle, Body) and facts.is_idle() and not facts.is_at_end()


def is_jostled(agent: "Agent") -> bool:
    """Say whether a follower at rest has been put off its post by its own pack, or by its target."""
    if not agent._target or not is_off_post(agent):
        return False
    other = agent._world._handles.get(Reasons(agent._world._table, agent._row).passer_by())
    return other is agent._target or other in agent._target._chasers


def rests_with(other: _Handle, agent: "Agent") -> TypeGuard["Agent"]:
    """Say whether another follows the same target as an agent, and is at rest."""
    if isinstance(other, Body):
        return False
    mate = agent._world._agent(other._row)
    duty = agent._world._roster.duties.get(mate)
    is_resting = isinstance(duty, Follow) and not duty.is_walking and duty.rest_gap >= 0
    return is_resting and mate._target is agent._target and not mate.is_paused


def mates_beside(shift: Shift, agent: "Agent") -> "list[Agent]":
    """Return the followers at rest that an agent is up against, the nearest first."""
    target, here = agent._target, agent.position
    assert target
    pack = (each for each in target._chasers if rests_with(each, agent))
    resting = shift.shared(agent, (target, "resting"), lambda: [(each.position, each) for each in pack])
    shift.work += MATE_WORK * len(resting)
    gaps = ((math.dist(here, place) - each.radius - agent.radius, each.id, each) for place, each in resting)
    near = sorted(each for each in gaps if each[0] < BESIDE_RADII * agent.radius and each[2] is not agent)
    return [each for _, _, each in near if rests_with(each, agent) and shift.world.can_see(agent, each)]
