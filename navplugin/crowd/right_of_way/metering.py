"""Ramp metering for links: only the next few walk up to one, and none while its far end is full.

The rest wait further back, as at a passage. So a link's queue does not choke the place round either end.
"""

from navplugin.crowd.right_of_way.links import NEARING_RADII, link_ahead
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at, rows_near, same_deck
from navplugin.crowd.state.kinds import AGENT, AWAITING, GOING
from navplugin.crowd.state.rank import TIER, age_of, seniority
from navplugin.crowd.state.tuning import FULL_AGEING, FULL_RADII, FULL_SHARE, LET_IN, METERED_RADII, WAITING_WORTH
from navplugin.grid.gates import has_gate
from navplugin.grid.view import LinkLine
from navplugin.native.dialect import List, Ref, fabs, kernel, ref, resize, struct, to_int
from navplugin.native.geometry import Point, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import distance_left


@struct
class Tally:
    """Those who have been given a place in the queue for one way along a link."""

    count: int
    first_turn: float


@struct
class Meter:
    """Those who are near the link that they head for."""

    queue: List[Entry]
    tallies: List[Tally]
    near: List[int]


@kernel
def cover_at(crowd: Ref[Crowd], p: Point, near: Ref[List[int]]) -> float:
    """Return the share of the floor round a point that is covered by those who are on their way."""
    reach, cover = FULL_RADII * crowd.widest_agent, 0.0
    rows_near(crowd, p, reach, near)
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if other.task == GOING and span(other.here, p) < reach and same_deck(crowd, other.here, p):
            cover += other.radius * other.radius
    return cover / (reach * reach)


@kernel
def is_let_in(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has reached the link's own queue."""
    is_near = distance_left(ref(agent.route), agent.here) < NEARING_RADII * agent.radius
    return agent.passage.held_back == 0 and (is_near or agent.yielding.kind == AWAITING)


@kernel
def turn_at_link(agent: Ref[CrowdAgent]) -> float:
    """Return an agent's key in the order of those who head for a link."""
    return distance_left(ref(agent.route), agent.here) / agent.speed - WAITING_WORTH * seniority(agent)


@kernel
def places_too_far(crowd: Ref[Crowd], meter: Ref[Meter], agent: Ref[CrowdAgent], link: Ref[LinkLine]) -> int:
    """Give an agent the next place in a link's queue, and return by how much that is too far back to go on."""
    way: int = to_int(2 * fabs(link.number)) + (link.number < 0)
    resize(Tally, ref(meter.tallies), max(meter.tallies.size, way + 1))
    tally, turn = ref(meter.tallies.items[way]), turn_at_link(agent)
    tally.count += 1
    if tally.count == 1 or turn < tally.first_turn:  # one whose turn comes before all of theirs is let in as well
        tally.first_turn = turn
    elif tally.count > LET_IN:
        return tally.count - LET_IN
    if is_let_in(agent):
        return 0
    beyond, full = cover_at(crowd, link.end, ref(meter.near)), FULL_SHARE + FULL_AGEING * age_of(agent, crowd.now)
    return 1 if beyond > full and beyond > cover_at(crowd, link.start, ref(meter.near)) else 0


@kernel
def meter_links(crowd: Ref[Crowd], meter: Ref[Meter]) -> None:
    """Decide who may walk up to a link. A lift has its own attendant."""
    meter.tallies.size = 0
    for row in range(crowd.rows.size):
        agent = agent_at(crowd, row)
        is_bound = agent.kind == AGENT and agent.task == GOING and agent.route.beyond > 0
        if is_bound and distance_left(ref(agent.route), agent.here) < METERED_RADII * crowd.widest_agent:
            heap_push(ref(meter.queue), turn_at_link(agent) - TIER * is_let_in(agent), row)
        else:
            agent.passage.held_back = 0
    while meter.queue.size > 0:
        agent = agent_at(crowd, heap_pop(ref(meter.queue)).item)
        link = link_ahead(crowd, agent, ref(agent.route))
        if link and not has_gate(link.way_in):
            agent.passage.held_back = places_too_far(crowd, meter, agent, link)
        else:
            agent.passage.held_back = 0
