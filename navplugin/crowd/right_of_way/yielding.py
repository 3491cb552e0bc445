"""Yielding, much as in Push and Swap: an agent leaves its route for a place where another can pass, and waits."""

from typing import Final

from navplugin.crowd.planning.reservations import note_reroute
from navplugin.crowd.right_of_way.free_places import Capsule, Flood, bar_way, begin_flood, find_free_place
from navplugin.crowd.state.agent import CrowdAgent, active_route, cooperate, is_solid
from navplugin.crowd.state.crowd import Crowd, agent_at, rows_near, walker_of
from navplugin.crowd.state.kinds import AGENT, AWAITING, NOBODY, NOT_YIELDING, PASSING
from navplugin.crowd.state.progress import distance_along, restart_progress
from navplugin.crowd.state.rank import IN_PLACE_RADII, wants_to_move
from navplugin.grid.raycast import sees
from navplugin.native.dialect import Ref, append, kernel, ref
from navplugin.native.geometry import FAR, span
from navplugin.native.polyline import add_distinct, length_of
from navplugin.route.pull import pull_points
from navplugin.route.route import cursor_at, distance_left, end_of, lay_route, walked_on
from navplugin.route.taut import tighten

ROUND_RADII: Final = 150.0  # how far an agent goes to get round another
CLEAR_MARGIN: Final = 1.05  # of two radii: how far from the other's route it stands
CROWDING: Final = 3.0  # how many times as far the way to a place counts where someone stands in it
RETURN_STEPS: Final = 6  # a radius each: this much of its way back must be clear of the partner
GIVE_UP_SECONDS: Final = 3.0  # it stops waiting if its partner and all who yield to that stand this long


@kernel
def keep_off_others(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Keep the place sought off those where others stand or are about to, and its way out of their midst."""
    agent = agent_at(crowd, row)
    rows_near(crowd, agent.here, flood.limit, ref(flood.rows))
    for index in range(flood.rows.size):
        other = agent_at(crowd, flood.rows.items[index])
        if other != agent and is_solid(other) and span(other.here, agent.here) < flood.limit:
            room = agent.radius + other.radius
            append(Capsule, ref(flood.crowded), Capsule(other.here, other.here, room))
            if not cooperate(agent, other):
                append(Capsule, ref(flood.keep_out), Capsule(other.here, other.here, room))
            elif other.yielding.kind != NOT_YIELDING or not wants_to_move(other):
                place = end_of(active_route(other))
                append(Capsule, ref(flood.keep_out), Capsule(place, place, CLEAR_MARGIN * room))
    flood.crowding = CROWDING


@kernel
def begin_yield(crowd: Ref[Crowd], agent: Ref[CrowdAgent], kind: int, flood: Ref[Flood]) -> None:
    """Send an agent along the way that a flood has found."""
    pull_points(ref(flood.way), ref(flood.walker))
    tighten(ref(flood.way), ref(flood.walker))
    lay_route(ref(agent.yielding.route), ref(flood.way))
    agent.yielding.kind, agent.yielding.arrived = kind, False
    agent.progress.active_best, agent.progress.moved_at = (
        distance_left(ref(agent.yielding.route), agent.here),
        crowd.now,
    )
    note_reroute(agent)


@kernel
def end_yield(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Put an agent back on its route."""
    if agent.yielding.kind != NOT_YIELDING:
        agent.yielding.kind = NOT_YIELDING
        note_reroute(agent)
        agent.progress.active_best, agent.progress.moved_at = distance_left(ref(agent.route), agent.here), crowd.now


@kernel
def go_round(crowd: Ref[Crowd], row: int, other_row: int, flood: Ref[Flood]) -> bool:
    """Give an agent a way to the end of its route that does not pass another, as round a ring, if one is near."""
    agent, other = agent_at(crowd, row), agent_at(crowd, other_row)
    begin_flood(flood, walker_of(crowd, agent), agent.here, ROUND_RADII * agent.radius)
    bar_way(flood, other.here, agent.radius + other.radius)
    flood.bias_to, flood.bias = end_of(ref(agent.route)), ROUND_RADII
    if not find_free_place(flood):
        return False
    last = flood.way.items[flood.way.size - 1]
    is_there = span(last, flood.bias_to) <= flood.walker.view.grid.lattice.cell + agent.radius
    if not (is_there and sees(flood.walker.view, last, flood.bias_to, agent.radius)):
        return False
    add_distinct(ref(flood.way), flood.bias_to)
    pull_points(ref(flood.way), ref(flood.walker))
    tighten(ref(flood.way), ref(flood.walker))
    if length_of(ref(flood.way)) < distance_left(ref(agent.route), agent.here) + agent.radius + other.radius:
        return False  # it is the same way, so there is room to pass
    end_yield(crowd, agent)
    beyond_link = agent.route.beyond
    lay_route(ref(agent.route), ref(flood.way))
    agent.route.beyond = beyond_link
    note_reroute(agent)
    restart_progress(crowd, agent)
    return True


@kernel
def partner_is_past(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent that is letting another by need wait no longer."""
    yielding, partner = ref(agent.yielding), agent_at(crowd, agent.yielding.partner)
    if partner.kind != AGENT or partner.order != yielding.partner_order:
        return True
    if yielding.partner_yields and (partner.yielding.kind == NOT_YIELDING or partner.yielding.arrived):
        return True
    route = ref(partner.yielding.route) if yielding.partner_yields else ref(partner.route)
    if distance_left(route, partner.here) < partner.radius / 2:
        return True
    partner.progress.cleared_at = max(partner.progress.cleared_at, agent.progress.moved_at)
    if crowd.now - max(partner.progress.moved_at, partner.progress.cleared_at) > GIVE_UP_SECONDS:
        return True
    inner = agent_at(crowd, max(yielding.behind, 0))
    if yielding.behind != NOBODY and inner.yielding.kind == PASSING and inner.yielding.partner == partner.row:
        return False  # it would take back the room that it has made
    room, cursor = agent.radius + partner.radius, cursor_at(ref(agent.route), agent.here)
    for index in range(RETURN_STEPS):
        if distance_along(route, partner.here, cursor.point, room, FAR) > max(room, index * room / 2):
            return False  # it would step back into the partner's way
        cursor = walked_on(ref(agent.route), cursor, room / 2)
    ahead = distance_along(route, partner.here, end_of(ref(agent.route)), room, FAR)
    return ahead < max(0.0, distance_left(ref(agent.route), agent.here) - room)  # or it would come to rest there first


@kernel
def review_yield(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Note that a yielding agent has reached its place, or end the yield if it has done its job."""
    if agent.yielding.kind != NOT_YIELDING and not agent.yielding.arrived:
        agent.yielding.arrived = distance_left(ref(agent.yielding.route), agent.here) < IN_PLACE_RADII * agent.radius
    is_over = agent.yielding.kind == AWAITING and crowd.now > agent.yielding.until
    if is_over or (agent.yielding.kind == PASSING and partner_is_past(crowd, agent)):
        end_yield(crowd, agent)
