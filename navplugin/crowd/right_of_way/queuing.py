"""Where an agent waits for its turn at a passage: off the routes of all who will come by."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    Flood,
    bar_way,
    begin_flood,
    find_free_place,
    keep_off_route,
)
from navplugin.crowd.right_of_way.passages import share_an_entrance
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, end_yield, keep_off_others
from navplugin.crowd.state.agent import CrowdAgent, is_waiting
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS
from navplugin.crowd.state.crowd import Crowd, agent_at, walker_of
from navplugin.crowd.state.kinds import IDLE, QUEUING
from navplugin.crowd.state.tuning import QUEUE_RADII, QUEUE_SPREAD, SHORT_WAIT
from navplugin.native.dialect import Ref, append, kernel, ref, sqrt
from navplugin.native.geometry import boxes_meet, span
from navplugin.route.route import aim_route, distance_left

EXIT_RADII: Final = 28.0  # nobody waits on this much of another's route, beyond any passage that they share,
MOUTH_RADII: Final = 5.0  # or on this much, if there is no such place
ASIDE_RADII: Final = 35.0  # how far an agent goes to find a place,
DETOUR_RADII: Final = 8.0  # by how much that may lengthen its way,
DETOUR_SECONDS: Final = 10.0  # and as much again for each such time since its order


@kernel
def keep_off_exits(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood], is_choosy: bool) -> None:
    """Begin a search for a place clear of an agent's passage and of routes: everyone's, or those of the called."""
    samples = ref(agent.passage.samples)
    begin_flood(flood, walker_of(crowd, agent), agent.here, ASIDE_RADII * agent.radius)
    bar_way(flood, samples.items[0].point, 1.5 * agent.radius)
    for index in range(samples.size):
        inside = samples.items[index].point
        append(Capsule, ref(flood.keep_out), Capsule(inside, inside, QUEUE_RADII * agent.radius))
    keep_off_others(crowd, agent.row, flood)
    for index in range(flood.rows.size):
        other = agent_at(crowd, flood.rows.items[index])
        has_passage = other.passage.samples.size > 0
        is_coming = other.task != IDLE if is_choosy else other.passage.granted
        if is_coming and other != agent and not (has_passage and share_an_entrance(agent, other)):
            comes_through = has_passage and (boxes_meet(other.passage.box, agent.passage.box) or not is_choosy)
            length = comes_through * other.passage.exit + (EXIT_RADII if is_choosy else MOUTH_RADII) * other.radius
            keep_off_route(flood, ref(other.route), other.here, length, CLEAR_MARGIN * (agent.radius + other.radius))


@kernel
def stand_aside(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Have an agent wait where it will not have to move again; or failing that, where it is not in the way now."""
    keep_off_exits(crowd, agent, flood, True)
    flood.bias_to, flood.bias, flood.crowding = agent.passage.samples.items[0].point, 1.0, 1.0
    times = 1 + (crowd.now - agent.ordered_at) / DETOUR_SECONDS
    flood.worst = span(agent.here, flood.bias_to) + DETOUR_RADII * agent.radius * times
    if not find_free_place(flood):
        keep_off_exits(crowd, agent, flood, False)
        if not find_free_place(flood):
            return
    agent.progress.yields += 1
    begin_yield(crowd, agent, QUEUING, flood)


@kernel
def heed_arbiter(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Have an agent go if it is called; and else stand, once it is as near as its place in the queue allows."""
    passage = ref(agent.passage)
    nearest = (QUEUE_RADII + QUEUE_SPREAD * sqrt(passage.place)) * agent.radius + agent.speed * SLOT
    crossing = (passage.exit - passage.entry) / agent.speed if passage.is_barred else 0.0  # a plan sees through a door
    must_stand = passage.wait + crossing > SHORT_WAIT and (passage.entry < nearest or agent.stood > 0)
    stays_in = passage.is_inside and (agent.task == IDLE or agent.stood < 2 * SLOT_TICKS)  # a bay may yet let it by
    if passage.granted:
        end_yield(crowd, agent)
    elif is_waiting(agent) and agent.plan.is_still and distance_left(ref(agent.yielding.route), agent.here) > 0:
        aim_route(ref(agent.yielding.route), agent.here)
    elif agent.yielding.kind != QUEUING and must_stand and not stays_in:
        stand_aside(crowd, agent, flood)
