"""Right of way: an agent leaves its route for a spot where another can pass, and waits there."""

from typing import Final

from navplugin.crowd.progress import restart_progress
from navplugin.crowd.rank import PASSAGE_BONUS, RANK_STEP, rank_of, seniority, wants_to_move
from navplugin.crowd.reservations import change_aim
from navplugin.crowd.spots import Flood, Lane, begin_flood, find_spot, keep_off_route
from navplugin.crowd.state import (
    AGENT,
    AWAITING,
    NO_ERRAND,
    PASSING,
    Crowd,
    Mover,
    active_route,
    cooperate,
    is_solid,
    mover_at,
    rows_near,
    walker_of,
)
from navplugin.grid.raycast import sees
from navplugin.native.dialect import Ref, append, fabs, kernel, ref
from navplugin.native.geometry import Point, distance_to_leg, span
from navplugin.native.polyline import add_distinct, length_of
from navplugin.route.pull import pull_points
from navplugin.route.route import Route, cursor_at, distance_left, end_of, lay_route, walked_on
from navplugin.route.taut import tighten

PASSING_RADII: Final = 150.0  # how far an agent goes to let another by
LANE_MARGIN: Final = 1.05  # of two radii: how far from the other's route it stands
CROWDING: Final = 3.0  # how many times as far the way to a spot counts where someone stands in it
PARTNER_CHAIN: Final = 4  # a spot is also clear of those whom the partner is letting by, this many deep
RETURN_STEPS: Final = 6  # a radius each: this much of its way back must be clear of the partner
GIVE_UP_SECONDS: Final = 3.0  # it stops waiting for a partner that has got nowhere for this long


@kernel
def mind_the_others(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Keep a spot off the places where others stand or are about to, and its way out of their midst."""
    mover = mover_at(crowd, row)
    rows_near(crowd, mover.here, flood.limit, ref(flood.rows))
    for index in range(flood.rows.size):
        other = mover_at(crowd, flood.rows.items[index])
        if other != mover and is_solid(other) and span(other.here, mover.here) < flood.limit:
            room = mover.radius + other.radius
            append(Lane, ref(flood.crowded), Lane(other.here, other.here, room))
            if not cooperate(mover, other):
                append(Lane, ref(flood.keep_out), Lane(other.here, other.here, room))
            elif other.errand.kind != NO_ERRAND or not wants_to_move(other):
                spot = end_of(active_route(other))
                append(Lane, ref(flood.keep_out), Lane(spot, spot, LANE_MARGIN * room))
    flood.crowding = CROWDING


@kernel
def begin_errand(crowd: Ref[Crowd], mover: Ref[Mover], kind: int, flood: Ref[Flood]) -> None:
    """Send an agent along the way that a flood has found."""
    pull_points(ref(flood.way), ref(flood.walker))
    tighten(ref(flood.way), ref(flood.walker))
    lay_route(ref(mover.errand.route), ref(flood.way))
    mover.errand.kind, mover.errand.arrived = kind, False
    mover.progress.active_best, mover.progress.moved_at = distance_left(ref(mover.errand.route), mover.here), crowd.now
    change_aim(mover)


@kernel
def end_errand(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Put an agent back on its route."""
    if mover.errand.kind != NO_ERRAND:
        mover.errand.kind = NO_ERRAND
        change_aim(mover)
        mover.progress.active_best, mover.progress.moved_at = distance_left(ref(mover.route), mover.here), crowd.now


@kernel
def distance_along(route: Ref[Route], feet: Point, p: Point, room: float) -> float:
    """Return how far along a route it last comes near a point, or -1 if it never does."""
    walked, found = 0.0, -1.0
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        if distance_to_leg(feet, following, p) < room and fabs(following.z - p.z) <= fabs(following.z - feet.z) + room:
            found = walked + span(feet, p)
        walked += span(feet, following)
        feet = following
    return found


@kernel
def find_passing_spot(crowd: Ref[Crowd], row: int, partner_row: int, flood: Ref[Flood]) -> bool:
    """Look for the nearest spot clear of a partner's route, even if that lies behind the partner."""
    mover = mover_at(crowd, row)
    begin_flood(flood, walker_of(crowd, mover), mover.here, PASSING_RADII * mover.radius)
    partner = mover_at(crowd, partner_row)
    flood.oncoming = Lane(partner.here, partner.here, LANE_MARGIN * (mover.radius + partner.radius))
    rest = end_of(active_route(partner))
    if distance_along(ref(mover.route), mover.here, rest, flood.oncoming.room) < 0:
        flood.barrier = Lane(rest, rest, flood.oncoming.room)  # beyond where the partner stops, it would be shut out
    for _ in range(PARTNER_CHAIN):
        partner = mover_at(crowd, partner_row)
        room = LANE_MARGIN * (mover.radius + partner.radius)
        keep_off_route(flood, active_route(partner), partner.here, flood.limit, room)
        if partner.errand.kind != PASSING or partner.errand.partner == row:
            break
        partner_row = partner.errand.partner
        if mover_at(crowd, partner_row).kind != AGENT:
            break
    routes = flood.keep_out.size
    mind_the_others(crowd, row, flood)
    if find_spot(flood):
        return True
    flood.keep_out.size = routes  # the only bay may be someone's post
    if find_spot(flood):
        return True
    had_barrier, flood.barrier.room = flood.barrier.room > 0, 0.0
    return had_barrier and find_spot(flood)


@kernel
def give_way(crowd: Ref[Crowd], row: int, partner_row: int, flood: Ref[Flood]) -> bool:
    """Send an agent out of a partner's way, with the rank to get there. Say whether it has anywhere to go."""
    mover, partner = mover_at(crowd, row), mover_at(crowd, partner_row)
    if mover.misplaced or not find_passing_spot(crowd, row, partner_row, flood):
        return False
    if not cooperate(mover, partner):
        for index in range(flood.way.size):
            if span(flood.way.items[index], partner.here) < 0.9 * (mover.radius + partner.radius):
                return False  # a stranger will not back off to let it through
    begin_errand(crowd, mover, PASSING, flood)
    errand = ref(mover.errand)
    errand.rank = max(rank_of(partner), seniority(partner) + PASSAGE_BONUS) + RANK_STEP
    errand.partner, errand.partner_order = partner_row, partner.order
    errand.partner_on_errand = partner.errand.kind != NO_ERRAND
    mover.progress.errands += 1
    mover.progress.waits_for, partner.progress.waits_for = partner_row, row
    partner.plan.stale = True
    return True


@kernel
def go_round(crowd: Ref[Crowd], row: int, other_row: int, flood: Ref[Flood]) -> bool:
    """Give an agent a way to the end of its route that does not pass another, as round a ring, if one is near."""
    mover, other = mover_at(crowd, row), mover_at(crowd, other_row)
    begin_flood(flood, walker_of(crowd, mover), mover.here, PASSING_RADII * mover.radius)
    flood.barrier = Lane(other.here, other.here, mover.radius + other.radius)
    flood.lure, flood.lure_weight = end_of(ref(mover.route)), PASSING_RADII
    if not find_spot(flood):
        return False
    last = flood.way.items[flood.way.size - 1]
    is_there = span(last, flood.lure) <= flood.walker.view.grid.lattice.cell + mover.radius
    if not (is_there and sees(flood.walker.view, last, flood.lure, mover.radius)):
        return False
    add_distinct(ref(flood.way), flood.lure)
    pull_points(ref(flood.way), ref(flood.walker))
    tighten(ref(flood.way), ref(flood.walker))
    if length_of(ref(flood.way)) < distance_left(ref(mover.route), mover.here) + flood.barrier.room:
        return False  # it is the same way, so there is room to pass
    end_errand(crowd, mover)
    beyond_link = mover.route.beyond
    lay_route(ref(mover.route), ref(flood.way))
    mover.route.beyond = beyond_link
    change_aim(mover)
    restart_progress(crowd, mover)
    return True


@kernel
def partner_is_past(crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Say whether an agent that is letting another by need wait no longer."""
    errand, partner = ref(mover.errand), mover_at(crowd, mover.errand.partner)
    if partner.kind != AGENT or partner.order != errand.partner_order:
        return True
    if errand.partner_on_errand and (partner.errand.kind == NO_ERRAND or partner.errand.arrived):
        return True
    route = ref(partner.errand.route) if errand.partner_on_errand else ref(partner.route)
    if distance_left(route, partner.here) < partner.radius / 2:
        return True
    if crowd.now - max(partner.progress.moved_at, mover.progress.moved_at) > GIVE_UP_SECONDS:
        return True
    room, cursor = mover.radius + partner.radius, cursor_at(ref(mover.route), mover.here)
    for index in range(RETURN_STEPS):
        if distance_along(route, partner.here, cursor.point, room) > max(room, index * room / 2):
            return False  # it would step back into the partner's way
        cursor = walked_on(ref(mover.route), cursor, room / 2)
    ahead = distance_along(route, partner.here, end_of(ref(mover.route)), room)
    return ahead < max(0.0, distance_left(ref(mover.route), mover.here) - room)  # or it would come to rest there first


@kernel
def review_errand(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Note that an errand's spot is reached, or end it if it has done its job."""
    if mover.errand.kind != NO_ERRAND and not mover.errand.arrived:
        mover.errand.arrived = distance_left(ref(mover.errand.route), mover.here) < 0.25 * mover.radius
    is_over = mover.errand.kind == AWAITING and crowd.now > mover.errand.until
    if is_over or (mover.errand.kind == PASSING and partner_is_past(crowd, mover)):
        end_errand(crowd, mover)
