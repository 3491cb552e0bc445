"""Where an agent waits for its turn at a passage: where it is, if that is out of the way."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    Flood,
    begin_flood,
    find_free_place,
    is_in_capsules,
    keep_off_route,
)
from navplugin.crowd.right_of_way.passages import share_an_entrance
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, end_yield, keep_off_others
from navplugin.crowd.state.agent import CrowdAgent, is_waiting
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, rows_near, walker_of
from navplugin.crowd.state.kinds import AGENT, IDLE, QUEUING
from navplugin.crowd.state.tuning import QUEUE_RADII, QUEUE_SPREAD, SHORT_WAIT
from navplugin.native.dialect import Ref, append, kernel, ref, sqrt
from navplugin.native.geometry import span
from navplugin.route.route import aim_route, distance_left, end_of

EXIT_RADII: Final = 5.0  # nobody waits on this much of another's way out of a passage
ASIDE_RADII: Final = 30.0  # how far an agent goes to find a place


@kernel
def keep_off_exits(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood], reach: float) -> None:
    """Begin a search for a place clear of an agent's passage, and of the ways of those within reach who are called."""
    samples = ref(agent.passage.samples)
    begin_flood(flood, walker_of(crowd, agent), agent.here, ASIDE_RADII * agent.radius)
    flood.barrier = Capsule(samples.items[0].point, samples.items[0].point, 1.5 * agent.radius)
    for index in range(samples.size):
        inside = samples.items[index].point
        append(Capsule, ref(flood.keep_out), Capsule(inside, inside, QUEUE_RADII * agent.radius))
    rows_near(crowd, agent.here, reach, ref(flood.rows))
    for index in range(flood.rows.size):
        other = agent_at(crowd, flood.rows.items[index])
        if other.kind == AGENT and other.passage.granted and not share_an_entrance(agent, other):
            last = other.passage.samples.items[other.passage.samples.size - 1].point
            if span(last, agent.here) < reach:
                length, room = (
                    other.passage.exit + EXIT_RADII * other.radius,
                    CLEAR_MARGIN * (agent.radius + other.radius),
                )
                keep_off_route(flood, ref(other.route), other.here, length, room)


@kernel
def stand_aside(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Have an agent wait at the nearest place that is out of the way, unless the place that it has still is."""
    route, is_queuing = ref(agent.yielding.route), agent.yielding.kind == QUEUING
    keep_off_exits(crowd, agent, flood, ASIDE_RADII / 2 * agent.radius)
    if is_waiting(agent) and agent.plan.is_still and distance_left(route, agent.here) > 0:
        aim_route(route, agent.here)
    if is_queuing and not is_in_capsules(
        flood, ref(flood.keep_out), agent.plan.samples[SLOTS] if is_waiting(agent) else end_of(route)
    ):
        return
    keep_off_others(crowd, agent.row, flood)
    if find_free_place(flood):
        agent.progress.yields += not is_queuing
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
    elif agent.yielding.kind == QUEUING or (must_stand and not stays_in):
        stand_aside(crowd, agent, flood)
