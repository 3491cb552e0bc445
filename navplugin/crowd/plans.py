"""One agent's search for a plan, and how good a plan is."""

from typing import Final

from navplugin.crowd.beam import EARLY, Beam, search_window
from navplugin.crowd.reservations import Traffic, gather_traffic, seal_plan, toll_for
from navplugin.crowd.state import SLOT, SLOTS, Crowd, Mover, Plan, mover_at, stride_of
from navplugin.native.dialect import List, Long, Ref, kernel, ref, struct
from navplugin.native.geometry import box_around
from navplugin.native.heap import Entry

NARROW_BEAM: Final = 4  # places kept after each slot at the first try,
GOOD_ENOUGH: Final = 1.5  # which will do if it loses no more than this many strides;
WIDE_BEAM: Final = 16  # and at the second
REPLAN_SLOTS: Final = 4  # a plan is renewed after this many slots


@struct
class Former:
    """A plan to go back to if a bargain fails."""

    row: int
    plan: Plan


@struct
class Planning:
    """The planners' shared memory."""

    queue: List[Entry]
    traffic: Traffic
    beam: Beam
    parties: List[Former]  # to the bargain under way, in the order in which they plan
    searches: int  # this tick
    plans: Long  # searched for in all


@kernel
def shortfall(plan: Ref[Plan]) -> float:
    """Return how far from its goal a plan leaves an agent, over the slots that every plan covers."""
    total = plan.to_go[SLOTS - REPLAN_SLOTS]
    for slot in range(1, SLOTS - REPLAN_SLOTS + 1):
        total += EARLY * plan.to_go[slot]
    return total


@kernel
def first_conflict(mover: Ref[Mover], traffic: Ref[Traffic]) -> int:
    """Return the first slot in which an agent's plan touches another, or SLOTS."""
    for slot in range(SLOTS):
        start = mover.plan.knots[slot] if slot > 0 else mover.here
        traffic.last[slot] = traffic.first[slot + 1]
        if toll_for(traffic, slot, start, mover.plan.knots[slot + 1], mover.plan.bulge[slot]) > 0:
            return slot
    return SLOTS


@kernel
def is_unopposed(mover: Ref[Mover], traffic: Ref[Traffic]) -> bool:
    """Say whether an agent's plan touches no other."""
    return first_conflict(mover, traffic) == SLOTS


@kernel
def search_plan(
    crowd: Ref[Crowd], row: int, planning: Ref[Planning], toll: float, notice: int, is_fussy: bool, enough: float
) -> bool:
    """Search for a plan, and say whether it lasts the window. A toll of FAR forbids every reservation.

    A quick search will do if its plan is nearly ideal, or has a shortfall of `enough` or less. A fussy one tries
    harder not to pay any toll.
    """
    mover, beam, traffic = mover_at(crowd, row), ref(planning.beam), ref(planning.traffic)
    planning.searches += 1
    planning.plans += 1
    gather_traffic(crowd, row, box_around(mover.here, mover.here, mover.speed * SLOTS * SLOT), toll, notice, traffic)
    lasts = search_window(beam, crowd, mover, traffic, NARROW_BEAM) == SLOTS
    hoped = max(0.0, mover.plan.to_go[0] - (SLOTS - 1 - GOOD_ENOUGH) * stride_of(mover))
    is_poor = mover.plan.to_go[SLOTS] > hoped and shortfall(ref(mover.plan)) > enough
    if not lasts or is_poor or (is_fussy and not is_unopposed(mover, traffic)):
        lasts = search_window(beam, crowd, mover, traffic, WIDE_BEAM) == SLOTS
    seal_plan(crowd, mover, 0)
    mover.plan.is_searched = True
    return lasts
