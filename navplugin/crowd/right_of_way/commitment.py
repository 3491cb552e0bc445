"""Hysteresis in the choice of a way: an agent that edits keep turning round commits to one, and waits at the cut."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent, way_ahead, way_left
from navplugin.crowd.state.crowd import Crowd, notify
from navplugin.crowd.state.kinds import GOING, NOBODY
from navplugin.crowd.state.notices import NOTICE_WANTS_ROUTE
from navplugin.native.dialect import Readable, Ref, kernel, ref
from navplugin.native.geometry import Vec, dot

SETBACK_COS: Final = 0.5  # a longer route that turns an agent by more than this angle is a setback
LONGEST_WAIT: Final[Readable[float]] = (
    4.0  # seconds at the cut, or half its patience, before it looks for another way after all
)


@kernel
def note_cut(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Ask for a route in place of one that an edit has cut, unless the agent is committed to that."""
    agent.commitment.is_cut = True
    if not agent.commitment.is_firm:
        notify(crowd, NOTICE_WANTS_ROUTE, agent.row, NOBODY)


@kernel
def note_new_way(crowd: Ref[Crowd], agent: Ref[CrowdAgent], old_length: float, old_way: Vec) -> None:
    """Commit an agent to its new route, if cuts have now set it back twice in the time that a route takes."""
    own = ref(agent.commitment)
    is_turned = way_left(agent) > old_length and dot(way_ahead(agent), old_way) < SETBACK_COS
    is_setback = own.is_cut and agent.task == GOING and is_turned
    own.is_cut, own.is_firm = False, is_setback and crowd.now < own.set_back_until
    if is_setback:
        own.set_back_until = crowd.now + way_left(agent) / agent.speed


@kernel
def review_commitment(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Release an agent that has waited long enough on its route, or is no longer walking to a goal."""
    waited = crowd.now - min(agent.progress.gained_at, agent.progress.moved_at)
    if agent.commitment.is_firm and (agent.task != GOING or waited > min(LONGEST_WAIT, agent.patience / 2)):
        agent.commitment.is_firm = False
        if agent.commitment.is_cut:
            notify(crowd, NOTICE_WANTS_ROUTE, agent.row, NOBODY)
