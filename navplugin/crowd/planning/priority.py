"""Priority replanning: an agent that is held up plans through others, who then plan round it, recursively.

The new plans stand only if each finds one and the asker gains more than they lose, a senior's gain counting for
more. Otherwise everyone keeps the plan that they had.
"""

from typing import Final

from navplugin.crowd.planning.lanes import lay_reference_path
from navplugin.crowd.planning.lattice import reset_lattice
from navplugin.crowd.planning.plans import FormerPlan, Planning, plan_cost, search_plan
from navplugin.crowd.planning.reservations import runs_into
from navplugin.crowd.state.agent import CrowdAgent, active_route, way_ahead
from navplugin.crowd.state.clock import SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, chance
from navplugin.crowd.state.kinds import IDLE, NOT_YIELDING, PASSING
from navplugin.crowd.state.progress import distance_along
from navplugin.crowd.state.rank import rank_of, wants_to_move
from navplugin.native.dialect import Ref, append, kernel, ref, to_int
from navplugin.native.geometry import FAR, dot, span
from navplugin.route.route import distance_left

MOST_REPLANNED: Final = 10  # the most agents that plan again for one asker
ASKING_PENALTY: Final = 1.0  # in strides, for each slot: what it costs the asker to plan through a reservation,
PASSED_ON_PENALTY: Final = 4.0  # and one that it has displaced
GRACE_SLOTS: Final = 5.0  # the asker leaves up to this many slots undisturbed, a different number each time
JUNIOR_LOSS: Final = 0.5  # how much a loss counts against the asker's gain: a junior's,
RESTING_LOSS: Final = 0.5  # that of one at rest,
FELLOW_LOSS: Final = 1.5  # that of one going the same way,
SENIOR_LOSS: Final = 2.5  # and a senior's
FELLOW_COS: Final = 0.3  # within this angle, two go the same way
BOLD_AFTER: Final = 0.5  # seconds: juniors' losses count half for an asker that has got nowhere this long, and so on
YIELD_URGENCY: Final = 4.0  # one that is making way asks as if stalled for this many times that


@kernel
def add_displaced(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Add those whom an agent has just planned through to those who must plan again."""
    agent, traffic = agent_at(crowd, row), ref(planning.traffic)
    for slot in range(SLOTS):
        for index in range(traffic.first[slot], traffic.first[slot + 1]):
            taken = ref(traffic.sweeps.items[index])
            is_new = taken.penalty < FAR
            for number in range(planning.replanned.size):
                is_new = is_new and planning.replanned.items[number].row != taken.row
            if is_new and runs_into(traffic, taken, agent.plan.samples[slot], agent.plan.samples[slot + 1], 0.0):
                append(FormerPlan, ref(planning.replanned), FormerPlan(taken.row, agent_at(crowd, taken.row).plan))


@kernel
def weight_of_loss(crowd: Ref[Crowd], asker: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> float:
    """Return how much another's loss counts against an asker's gain."""
    if not wants_to_move(asker):
        return SENIOR_LOSS
    if rank_of(other) > rank_of(asker):
        return SENIOR_LOSS
    urgency = 1 + (crowd.now - asker.progress.moved_at) / BOLD_AFTER
    if asker.yielding.kind == PASSING:
        urgency += YIELD_URGENCY
    elif (
        wants_to_move(other)
        and asker.priority <= other.priority
        and dot(way_ahead(asker), way_ahead(other)) > FELLOW_COS
    ):
        return FELLOW_LOSS  # jumping a queue gains the team nothing
    return (JUNIOR_LOSS if wants_to_move(other) else RESTING_LOSS) / urgency


@kernel
def is_driven_in(asker: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an idler's new plan only takes it further along a narrow way, where it will be shut in."""
    last, room = other.plan.samples[SLOTS], asker.radius + other.radius
    if other.task != IDLE or asker.passage.samples.size == 0 or other.plan.to_go[SLOTS] < room:
        return False
    stands = span(other.plan.samples[SLOTS - 1], last) == 0
    return (
        stands
        and distance_along(active_route(asker), asker.here, last, room + asker.radius / 2)
        > distance_left(active_route(asker), asker.here) - 4 * room
    )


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
            lay_reference_path(ref(planning.beam.lattice.path), crowd, agent)
            reset_lattice(ref(planning.beam.lattice), crowd, agent)
        shuns_penalty, enough = (
            penalty == PASSED_ON_PENALTY,
            FAR if done else -FAR,
        )  # for the displaced, any way out will do
        holds = search_plan(crowd, former.row, planning, penalty, 0 if done else grace, shuns_penalty, enough)
        agent.plan.is_firm = True
        gain += (plan_cost(ref(former.plan)) - plan_cost(ref(agent.plan))) * (
            weight_of_loss(crowd, asker, agent) if done else 1.0
        )
        holds = holds and (done == 0 or at_any_price or not is_driven_in(asker, agent))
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
