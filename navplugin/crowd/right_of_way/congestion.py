"""Congestion: the team's routes make narrow ways dear, most of all against their flow (Chen et al. 2024)."""

from typing import Final

from navplugin.crowd.planning.near_walls import width_at
from navplugin.crowd.right_of_way.links import NEARING_RADII, link_ahead
from navplugin.crowd.right_of_way.passages import narrow_width
from navplugin.crowd.right_of_way.settling import CLAIM_RADII
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, notify
from navplugin.crowd.state.kinds import AGENT, GOING, IDLE, NOBODY, NOT_YIELDING
from navplugin.crowd.state.notices import NOTICE_WANTS_QUICKER
from navplugin.crowd.state.tuning import (
    AGAINST_DELAY,
    QUEUE_DELAY,
    REROUTE_GAIN,
    REROUTE_SECONDS,
    RESTING_DELAY,
    STANDING_DELAY,
)
from navplugin.grid.raycast import away_from_wall
from navplugin.grid.view import LinkLine
from navplugin.native.dialect import NULL, Ref, kernel, ref, refs_of, resize, to_int
from navplugin.native.geometry import Point, scaled, unit
from navplugin.route.route import Route, cursor_at, distance_left, end_of, left_from, walked_on
from navplugin.search.flows import Flow, Flows, add_toll, delay_between, flow_at

SQUARE_RADII: Final = 2.5  # the side of the squares in which routes are counted, in radii of the widest agent
COUNTED_RADII: Final = 130.0  # how far ahead each route is counted; the further, the less
BOARDING_SECONDS: Final = 0.7  # about what it takes the next to walk up to a link
DETOUR_KEPT: Final = 15.0  # seconds for which a detour round strangers stands, since these counts know nothing of them
COUNT_SECONDS: Final = 1.0  # between two counts of all routes


@kernel
def count_place(flows: Ref[Flows], team: int, p: Point, toll: float) -> None:
    """Make a place dearer, whichever way it is crossed."""
    square = flow_at(flows, team, p, True)
    for way in range(4):
        square.tolls[way] += toll


@kernel
def count_route(crowd: Ref[Crowd], flows: Ref[Flows], agent: Ref[CrowdAgent], weight: float) -> None:
    """Count an agent's route, or with a weight of -1 take it out again."""
    route, view, narrow = ref(agent.route), crowd.views.items[agent.view], narrow_width(crowd, agent)
    cursor, was_narrow, end = cursor_at(route, agent.here), False, end_of(route)
    if flows.first.size == 0:
        return
    if agent.task == IDLE:
        away = away_from_wall(view, end, narrow)
        if width_at(view, end, unit(-away.y, away.x), agent.radius, narrow) < narrow:
            count_place(flows, agent.team, end, weight * RESTING_DELAY)
        return
    if agent.stood > SLOT_TICKS:
        count_place(flows, agent.team, agent.here, weight * STANDING_DELAY)
    link: Ref[LinkLine] = link_ahead(crowd, agent, route) if route.beyond > 0 else NULL
    if link:
        seconds = link.duration + BOARDING_SECONDS
        flow_at(flows, agent.team, link.start, True).wait += weight * seconds
        flow_at(flows, agent.team, link.end, True).wait += weight * seconds
    reach, step = COUNTED_RADII * agent.radius, flows.side / 2
    for index in range(to_int(min(left_from(route, cursor), reach) / step)):
        is_narrow = width_at(view, cursor.point, cursor.direction, agent.radius, narrow) < narrow
        if is_narrow:
            seconds = index * step / agent.speed + agent.passage.wait + agent.stood * TICK  # until it is through
            share = weight * min(seconds / REROUTE_SECONDS, 1 - index * step / reach)
            square = flow_at(flows, agent.team, cursor.point, True)
            add_toll(square, cursor.direction, 0.0 if was_narrow else share * QUEUE_DELAY)
            add_toll(square, scaled(cursor.direction, -1.0), share * AGAINST_DELAY)
        cursor, was_narrow = walked_on(route, cursor, step), is_narrow


@kernel
def count_congestion(crowd: Ref[Crowd], flows: Ref[Flows]) -> None:
    """Count everyone's routes afresh."""
    flows.side, flows.headroom = SQUARE_RADII * crowd.widest_agent, crowd.views.items[0].grid.lattice.headroom
    flows.first.size, flows.squares.size, crowd.counted_at = 0, 0, crowd.now
    resize(int, ref(flows.first), 8 * crowd.near.first.size)
    resize(Flow, ref(flows.squares), 1)
    for row in range(crowd.rows.size):
        if agent_at(crowd, row).kind == AGENT:
            count_route(crowd, flows, agent_at(crowd, row), 1.0)


@kernel
def predict_delay(crowd: Ref[Crowd], flows: Ref[Flows], agent: Ref[CrowdAgent], route: Ref[Route]) -> float:
    """Return the delay along a route, as a distance."""
    delay, feet = 0.0, agent.here
    if flows.first.size == 0:
        return delay
    for index in range(route.stack.size - 1, -1, -1):
        delay += delay_between(flows, agent.team, feet, route.stack.items[index].point)
        feet = route.stack.items[index].point
    link = link_ahead(crowd, agent, route)
    return delay + (flow_at(flows, agent.team, link.start, False).wait * agent.speed if link else 0.0)


@kernel
def has_its_turn(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is in its passage, or is the next to board its link."""
    is_at_link = agent.route.beyond > 0 and distance_left(ref(agent.route), agent.here) < NEARING_RADII * agent.radius
    return (agent.passage.granted and agent.passage.is_inside) or (is_at_link and agent.yielding.kind == NOT_YIELDING)


@kernel
def avoid_congestion(crowd: Ref[Crowd], flows: Ref[Flows]) -> None:
    """Have some of those whose routes lead into queues ask for a quicker way."""
    if crowd.now - crowd.counted_at > COUNT_SECONDS and crowd.widest_agent > 0:
        count_congestion(crowd, flows)
    for agent in refs_of(crowd.rows):
        progress = ref(agent.progress)
        is_settling = (
            agent.task == GOING
            and agent.claimed
            and distance_left(ref(agent.route), agent.here) < CLAIM_RADII * agent.radius
        )
        if agent.kind != AGENT or agent.task != GOING or agent.recording or is_settling or has_its_turn(agent):
            continue
        is_new, is_on_detour = crowd.now - progress.begun_at < 2 * SLOT, crowd.now - progress.detour_at < DETOUR_KEPT
        may_ask = not is_on_detour and (is_new or chance(crowd) * REROUTE_SECONDS < SLOT)
        if may_ask and predict_delay(crowd, flows, agent, ref(agent.route)) > 2 * REROUTE_GAIN * agent.radius:
            notify(crowd, NOTICE_WANTS_QUICKER, agent.row, NOBODY)
