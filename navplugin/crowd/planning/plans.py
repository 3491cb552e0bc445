"""One agent's windowed search, with a narrow beam and then a wide one, and the cost of a plan."""

from typing import Final

from navplugin.crowd.planning.beam import EARLY, Beam, search_window
from navplugin.crowd.planning.reservations import Traffic, gather_traffic, penalty_for, seal_plan
from navplugin.crowd.state.agent import CrowdAgent, Plan, stride_of
from navplugin.crowd.state.clock import SLOT, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.native.dialect import List, Long, Ref, kernel, ref, struct
from navplugin.native.geometry import box_around
from navplugin.native.heap import Entry

NARROW_BEAM: Final = 4  # places kept after each slot at the first try,
GOOD_ENOUGH: Final = 1.5  # which will do if it loses no more than this many strides;
WIDE_BEAM: Final = 16  # and at the second
REPLAN_SLOTS: Final = 4  # a plan is renewed after this many slots


@struct
class FormerPlan:
    """A plan to go back to if priority replanning fails."""

    row: int
    plan: Plan


@struct
class Planning:
    """The planners' shared memory."""

    queue: List[Entry]
    traffic: Traffic
    beam: Beam
    replanned: List[FormerPlan]  # by the priority replanning under way, in the order in which they plan
    searches: int  # this tick
    plans: Long  # searched for in all


@kernel
def plan_cost(plan: Ref[Plan]) -> float:
    """Return how far from its goal a plan leaves an agent, over the slots that every plan covers."""
    total = plan.to_go[SLOTS - REPLAN_SLOTS]
    for slot in range(1, SLOTS - REPLAN_SLOTS + 1):
        total += EARLY * plan.to_go[slot]
    return total


@kernel
def first_conflict(agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> int:
    """Return the first slot in which an agent's plan touches another, or SLOTS."""
    for slot in range(SLOTS):
        start = agent.plan.samples[slot] if slot > 0 else agent.here
        traffic.last[slot] = traffic.first[slot + 1]
        if penalty_for(traffic, slot, start, agent.plan.samples[slot + 1], agent.plan.bulge[slot]) > 0:
            return slot
    return SLOTS


@kernel
def is_unopposed(agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> bool:
    """Say whether an agent's plan touches no other."""
    return first_conflict(agent, traffic) == SLOTS


@kernel
def search_plan(
    crowd: Ref[Crowd], row: int, planning: Ref[Planning], penalty: float, grace: int, shuns_penalty: bool, enough: float
) -> bool:
    """Search for a plan, and say whether it lasts the window. A penalty of FAR forbids every reservation.

    A quick search will do if its plan is nearly ideal, or costs `enough` or less. With `shuns_penalty` it tries
    harder to find one without a conflict.
    """
    agent, beam, traffic = agent_at(crowd, row), ref(planning.beam), ref(planning.traffic)
    planning.searches += 1
    planning.plans += 1
    gather_traffic(crowd, row, box_around(agent.here, agent.here, agent.speed * SLOTS * SLOT), penalty, grace, traffic)
    lasts = search_window(beam, crowd, agent, traffic, NARROW_BEAM) == SLOTS
    expected = max(0.0, agent.plan.to_go[0] - (SLOTS - 1 - GOOD_ENOUGH) * stride_of(agent))
    is_poor = agent.plan.to_go[SLOTS] > expected and plan_cost(ref(agent.plan)) > enough
    if not lasts or is_poor or (shuns_penalty and not is_unopposed(agent, traffic)):
        lasts = search_window(beam, crowd, agent, traffic, WIDE_BEAM) == SLOTS
    seal_plan(crowd, agent, 0)
    agent.plan.is_searched = True
    return lasts
