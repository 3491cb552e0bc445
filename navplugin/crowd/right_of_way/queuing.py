"""Where an agent waits for its turn at a passage: off the routes of all who will come by."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    Flood,
    add_route,
    bar_way,
    begin_flood,
    find_free_place,
)
from navplugin.crowd.right_of_way.passages import share_an_entrance
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, end_yield, keep_off_others
from navplugin.crowd.state.agent import LOOK_RADII, CrowdAgent, is_held_back, is_waiting
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS
from navplugin.crowd.state.crowd import Crowd, agent_at, walker_of
from navplugin.crowd.state.kinds import IDLE, QUEUING
from navplugin.crowd.state.tuning import DETOUR_RADII, QUEUE_RADII, QUEUE_SPREAD, SHORT_WAIT
from navplugin.native.dialect import Ref, append, items_of, kernel, ref, refs_of, sqrt
from navplugin.native.geometry import Point, boxes_meet, span
from navplugin.route.route import aim_route, distance_left

EXIT_RADII: Final = 40.0  # a waiter avoids this much of another's route, beyond any passage that they share,
IMMINENT_RADII: Final = 12.0  # and never stands on this much, if the other is free to go
ASIDE_RADII: Final = 35.0  # how far it goes to find a place


@kernel
def keep_off_walker(agent: Ref[CrowdAgent], other: Ref[CrowdAgent], imminent: float, flood: Ref[Flood]) -> None:
    """Keep the place that a waiter seeks off another's route, unless that one is in the same queue."""
    theirs, room = ref(other.passage), CLEAR_MARGIN * (agent.radius + other.radius)
    has_passage = theirs.samples.size > 0
    if other.task == IDLE or other == agent or (has_passage and share_an_entrance(agent, other)):
        return
    shared = theirs.exit if has_passage and boxes_meet(theirs.box, agent.passage.box) else 0.0
    add_route(ref(flood.crowded), ref(other.route), other.here, shared + EXIT_RADII * other.radius, room)
    if theirs.granted or not has_passage:
        length = has_passage * theirs.exit + imminent * other.radius
        add_route(ref(flood.keep_out), ref(other.route), other.here, length, room)


@kernel
def stand_aside(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Have an agent wait near by: where it will not have to move again, or else where it is not in the way now.

    If there is no such place it is left to its plans, since to send it far back would hold up all who follow it; or,
    if it is metered, it stays where it stands. Only one that is held back, or is about to walk into a corridor against
    the stream, looks further.
    """
    passage, mouth, near = ref(agent.passage), agent.passage.samples.items[0].point, QUEUE_RADII * agent.radius
    is_at_mouth = not passage.is_inside and passage.entry < near + agent.speed * SLOT
    is_corridor = passage.exit - passage.entry > LOOK_RADII * agent.radius
    must_stop = is_held_back(agent) or (is_at_mouth and passage.is_barred and is_corridor)
    begin_flood(flood, walker_of(crowd, agent), agent.here, ASIDE_RADII * agent.radius)
    bar_way(flood, mouth, 1.5 * agent.radius)
    for sample in refs_of(passage.samples):
        append(Capsule, ref(flood.keep_out), Capsule(sample.point, sample.point, near))
    keep_off_others(crowd, agent.row, flood)
    for row in items_of(flood.rows):
        keep_off_walker(agent, agent_at(crowd, row), QUEUE_RADII if must_stop else IMMINENT_RADII, flood)
    flood.bias_to, flood.bias, flood.crowding, flood.ousting = mouth, 1.0, 1.0, DETOUR_RADII * agent.radius
    flood.worst = span(agent.here, mouth) + flood.ousting + (4 * near if must_stop else 0.1 * agent.radius)
    if not find_free_place(flood) and passage.is_gated and agent.stood > SLOT_TICKS:
        append(Point, ref(flood.way), agent.here)
    if flood.way.size > 0:
        agent.progress.yields += 1
        begin_yield(crowd, agent, QUEUING, flood)


@kernel
def heed_arbiter(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Have an agent go if it is called; and else stand, once it is as near as its place in the queue allows."""
    passage = ref(agent.passage)
    nearest = (QUEUE_RADII + QUEUE_SPREAD * sqrt(passage.place)) * agent.radius + agent.speed * SLOT
    crossing = (passage.exit - passage.entry) / agent.speed if passage.is_barred else 0.0  # a plan sees through a door
    is_near = passage.entry < nearest or agent.stood > 0 or passage.is_kept_out
    must_stand = is_near and passage.wait + crossing > SHORT_WAIT
    stays_in = passage.is_inside and (agent.task == IDLE or agent.stood < 2 * SLOT_TICKS)  # a bay may yet let it by
    if passage.granted:
        end_yield(crowd, agent)
    elif is_waiting(agent) and agent.plan.is_still and distance_left(ref(agent.yielding.route), agent.here) > 0:
        aim_route(ref(agent.yielding.route), agent.here)
    elif agent.yielding.kind != QUEUING and must_stand and not stays_in:
        stand_aside(crowd, agent, flood)
