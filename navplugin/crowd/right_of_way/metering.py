"""Ramp metering: nobody walks into a throng, or takes a passage or a link into a crowd; and few walk up to a link.

The rest wait further back. So no room fills until nobody can get out of it, and no queue chokes a link's ends.
"""

from navplugin.crowd.planning.near_walls import width_at
from navplugin.crowd.right_of_way.links import NEARING_RADII, link_ahead
from navplugin.crowd.state.agent import CrowdAgent, reaction_of, way_ahead
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck
from navplugin.crowd.state.kinds import AGENT, AWAITING, GOING
from navplugin.crowd.state.rank import TIER, age_of, seniority
from navplugin.crowd.state.tuning import (
    FULL_RADII,
    FULL_SHARE,
    LET_IN,
    METERED_RADII,
    MOST_LEEWAY,
    SLUGGISH_SECONDS,
    THRONG_RADII,
    THRONG_SHARE,
    WAITING_WORTH,
)
from navplugin.grid.gates import has_gate
from navplugin.grid.view import LinkLine
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, kernel, ref, refs_of, struct
from navplugin.native.geometry import Point, Vec, box_around, norm, plus, shifted, span
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import cursor_at, distance_left, walked_on


@struct
class Tally:
    """Those who have been given a place in the queue for one way along a link."""

    link: float  # its number
    count: int
    first_turn: float


@struct
class Meter:
    """Those who are near the link that they head for."""

    queue: List[Entry]
    tallies: List[Tally]
    near: List[int]


@kernel
def age_weight(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> float:
    """Return how many an agent counts as. So a few old orders keep young ones out, but not the other way round."""
    spans = 1 + age_of(agent, crowd.now)
    return spans * spans


@kernel
def cover_at(crowd: Ref[Crowd], p: Point, near: Ref[List[int]]) -> float:
    """Return the share of the floor round a point that is covered by those who are on their way.

    Those who are slow to turn aside need more floor, unless they all go one way. Age counts only for
    one that is working through a jam: not on a long, free walk, nor where it has come to a stand.
    """
    reach, cover, flow = FULL_RADII * crowd.widest_agent, 0.0, Vec(0.0, 0.0)
    near.size = 0
    find_in(ref(crowd.near), box_around(p, p, reach), near)
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if other.task == GOING and span(other.here, p) < reach and same_deck(crowd, other.here, p):
            is_struggling = other.progress.jammed_for > 0 and other.stood < SLOTS * SLOT_TICKS
            area = other.radius * other.radius * (age_weight(crowd, other) if is_struggling else 1.0)
            leeway = area * min(reaction_of(other) / SLUGGISH_SECONDS, MOST_LEEWAY)
            cover, flow = cover + area + leeway, plus(flow, way_ahead(other), leeway)
    return (cover - norm(flow.x, flow.y)) / (reach * reach)


@kernel
def is_full(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], before: Point, beyond: Point, share: float, near: Ref[List[int]]
) -> bool:
    """Say whether more than a share of a place is covered, for an agent's age. A fuller place may drain into it."""
    cover = cover_at(crowd, beyond, near)
    return cover > share * age_weight(crowd, agent) and cover > cover_at(crowd, before, near)


@kernel
def is_throng_ahead(crowd: Ref[Crowd], agent: Ref[CrowdAgent], near: Ref[List[int]]) -> bool:
    """Say whether an agent is about to walk into a crowd that is too dense to flow, with no floor to go round it."""
    if agent.task != GOING or agent.passage.is_inside:
        return False
    reach, view = THRONG_RADII * crowd.widest_agent, crowd.views.items[agent.view]
    ahead = walked_on(ref(agent.route), cursor_at(ref(agent.route), agent.here), reach)
    return (
        is_full(crowd, agent, agent.here, ahead.point, THRONG_SHARE, near)
        and width_at(view, ahead.point, ahead.direction, agent.radius, 2 * reach) < 2 * reach
    )


@kernel
def is_passage_full(crowd: Ref[Crowd], agent: Ref[CrowdAgent], near: Ref[List[int]]) -> bool:
    """Say whether any place along an agent's passage, or just beyond it, is too crowded for it."""
    route, passage, reach = ref(agent.route), ref(agent.passage), FULL_RADII * crowd.widest_agent
    before = shifted(passage.samples.items[0].point, passage.samples.items[0].direction, -reach)
    cursor, ahead = cursor_at(route, agent.here), min(passage.exit + reach, distance_left(route, agent.here))
    while ahead > passage.entry + reach / 2:
        if is_full(crowd, agent, before, walked_on(route, cursor, ahead).point, FULL_SHARE, near):
            return True
        ahead -= reach
    return False


@kernel
def tally_of(meter: Ref[Meter], link: Ref[LinkLine]) -> Ref[Tally]:
    """Return the tally for one way along a link."""
    for tally in refs_of(meter.tallies):
        if tally.link == link.number:
            return tally
    append(Tally, ref(meter.tallies), Tally(link.number, 0, 0.0))
    return ref(meter.tallies.items[meter.tallies.size - 1])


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
    tally, turn = tally_of(meter, link), turn_at_link(agent)
    tally.count += 1
    if tally.count == 1 or turn < tally.first_turn:  # one whose turn comes before all of theirs is let in as well
        tally.first_turn = turn
    elif tally.count > LET_IN:
        return tally.count - LET_IN
    return 0 if is_let_in(agent) or not is_full(crowd, agent, link.start, link.end, FULL_SHARE, ref(meter.near)) else 1


@kernel
def meter_links(crowd: Ref[Crowd], meter: Ref[Meter]) -> None:
    """Decide who may walk up to a link. A lift has its own attendant."""
    meter.tallies.size = 0
    for agent in refs_of(crowd.rows):
        is_bound = agent.kind == AGENT and agent.task == GOING and agent.route.beyond > 0
        if is_bound and distance_left(ref(agent.route), agent.here) < METERED_RADII * crowd.widest_agent:
            heap_push(ref(meter.queue), turn_at_link(agent) - TIER * is_let_in(agent), agent.row)
        else:
            agent.passage.held_back = 0
    while meter.queue.size > 0:
        agent = agent_at(crowd, heap_pop(ref(meter.queue)).item)
        link = link_ahead(crowd, agent, ref(agent.route))
        if link and not has_gate(link.way_in):
            agent.passage.held_back = places_too_far(crowd, meter, agent, link)
        else:
            agent.passage.held_back = 0
