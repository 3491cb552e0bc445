"""Priority replanning: an agent that is held up plans through others, who then plan round it, recursively.

The new plans stand only if each finds one and the asker gains more than they lose, a senior's gain counting for
more. Otherwise everyone keeps the plan that they had. An old order does not bargain: it plans through its juniors.
"""

from typing import Final

from navplugin.crowd.planning.lattice import reset_lattice
from navplugin.crowd.planning.plans import FormerPlan, Planning, look_about, plan_cost, search_lattice, search_tracks
from navplugin.crowd.planning.reservations import first_met, gather_traffic
from navplugin.crowd.state.agent import CrowdAgent, has_sway, way_ahead
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance
from navplugin.crowd.state.kinds import IDLE, NOT_YIELDING, PASSING
from navplugin.crowd.state.rank import age_of, is_at_leisure, rank_of, wants_to_move
from navplugin.crowd.state.tuning import FELLOW_LOSS, JUNIOR_LOSS, SENIOR_LOSS, STIRRING_COST
from navplugin.native.dialect import Ref, append, kernel, ref, refs_of, to_int
from navplugin.native.geometry import FAR, dot
from navplugin.route.route import Route

MOST_REPLANNED: Final = 20  # the most agents that plan again for one asker
ASKING_PENALTY: Final = 1.0  # in strides, for each slot: what it costs the asker to plan through a reservation,
PASSED_ON_PENALTY: Final = 6.0  # and one that it has displaced
GRACE_SLOTS: Final = 2.5  # the asker leaves up to this many slots undisturbed, a different number each time
FELLOW_COS: Final = 0.3  # within this angle, two go the same way
BOLD_AFTER: Final = 0.5  # seconds: juniors' losses count half for an asker that has got nowhere this long, and so on
YIELD_URGENCY: Final = 4.0  # one that is making way asks as if stalled for this many times that


@kernel
def add_displaced(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Add those whom an agent has just planned through to those who must plan again."""
    agent, traffic = agent_at(crowd, row), ref(planning.traffic)
    for slot in range(SLOTS):
        while True:
            taken = first_met(traffic, slot, agent.plan.samples[slot], agent.plan.samples[slot + 1])
            if not taken:
                break
            is_new, taken.room = taken.may_yield, 0.0  # so that it is not met again
            for number in range(planning.replanned.size):
                is_new = is_new and planning.replanned.items[number].row != taken.row
            if is_new:
                append(FormerPlan, ref(planning.replanned), FormerPlan(taken.row, agent_at(crowd, taken.row).plan))


@kernel
def urgency_of(crowd: Ref[Crowd], asker: Ref[CrowdAgent]) -> float:
    """Return by how much an asker discounts what its juniors lose."""
    return 1 + (crowd.now - asker.progress.moved_at) / BOLD_AFTER


@kernel
def weight_of_loss(crowd: Ref[Crowd], asker: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> float:
    """Return how much another's loss counts against an asker's gain."""
    if is_at_leisure(asker) or not wants_to_move(asker) or rank_of(other) > rank_of(asker):
        return SENIOR_LOSS
    urgency = urgency_of(crowd, asker)
    if asker.yielding.kind == PASSING:
        urgency += YIELD_URGENCY
    elif (
        wants_to_move(other)
        and asker.priority <= other.priority
        and dot(way_ahead(asker), way_ahead(other)) > FELLOW_COS
    ):
        return FELLOW_LOSS  # jumping a queue gains the team nothing
    return JUNIOR_LOSS / urgency


@kernel
def replan_by_priority(crowd: Ref[Crowd], row: int, planning: Ref[Planning], at_any_price: bool) -> bool:
    """Plan through others and have them plan again. Undo it all, and return False, unless that pays."""
    asker, replanned = agent_at(crowd, row), ref(planning.replanned)
    replanned.size = 0
    append(FormerPlan, replanned, FormerPlan(row, asker.plan))
    grace = 0 if at_any_price else to_int(chance(crowd) * GRACE_SLOTS)
    gain, holds = 0.0, True
    done: int = 0
    while holds and done < replanned.size:
        former = replanned.items[done]
        agent = agent_at(crowd, former.row)
        penalty = ASKING_PENALTY * (0.5 + chance(crowd)) if done == 0 and not at_any_price else PASSED_ON_PENALTY
        if done > 0:
            look_about(crowd, agent, planning)
            reset_lattice(ref(planning.beam.lattice), crowd, agent)
        holds = search_lattice(crowd, agent, planning, penalty, 0 if done else grace)
        agent.plan.is_firm = True
        saved = plan_cost(ref(former.plan)) - plan_cost(ref(agent.plan))
        gain += saved * weight_of_loss(crowd, asker, agent) if done else saved
        if done > 0 and agent.task == IDLE and former.plan.is_still and not agent.plan.is_still:
            gain -= STIRRING_COST * asker.radius / urgency_of(crowd, asker)
        add_displaced(crowd, former.row, planning)
        holds = holds and replanned.size <= MOST_REPLANNED and (at_any_price or gain > 0.1 * asker.radius)
        done += 1
    for index in range(replanned.size):
        agent = agent_at(crowd, replanned.items[index].row)
        if not holds:
            agent.plan = replanned.items[index].plan
        elif index > 0 and wants_to_move(asker) and agent.yielding.kind == NOT_YIELDING:
            agent.progress.waits_for = row
        agent.plan.is_firm = False
    return holds


@kernel
def may_claim_way(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent's order is old, and it is free to go."""
    is_barred = agent.yielding.kind == NOT_YIELDING and agent.passage.samples.size > 0 and agent.passage.is_barred
    return age_of(agent, crowd.now) > 0 and wants_to_move(agent) and not is_barred


@kernel
def claim_way(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], planning: Ref[Planning], track: Ref[Route], most: float
) -> bool:
    """Plan along a track as if no junior team-mate were there, if that costs less than `most`.

    Those whom it meets plan again afterwards. In a crowd too dense for that, the move check has them make way.
    """
    traffic, former, rank = ref(planning.traffic), agent.plan, rank_of(agent)
    for taken in refs_of(traffic.sweeps):
        other = agent_at(crowd, taken.row)
        if taken.may_yield and rank_of(other) < rank and has_sway(agent, other):
            taken.room = 0.0
    if search_tracks(crowd, agent, planning, track) == FAR or plan_cost(ref(agent.plan)) >= most:
        look_about(crowd, agent, planning)
        agent.plan = former
        return False
    gather_traffic(crowd, agent, 0.0, traffic)
    planning.replanned.size = 0
    add_displaced(crowd, agent.row, planning)
    for displaced in refs_of(planning.replanned):
        agent_at(crowd, displaced.row).plan.stale = True
    return True
