"""Where an agent comes to rest: at its goal, or beside it if a team-mate has that."""

from typing import Final

from navplugin.crowd.errands import end_errand
from navplugin.crowd.progress import restart_progress
from navplugin.crowd.reservations import change_aim
from navplugin.crowd.spots import Flood, Lane, begin_flood, find_spot, is_in_lanes
from navplugin.crowd.state import (
    AGENT,
    IDLE,
    NOBODY,
    Crowd,
    Mover,
    active_route,
    cooperate,
    mover_at,
    rows_near,
    same_deck,
    walker_of,
)
from navplugin.grid.raycast import sees
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, blank, cos, fabs, free, kernel, ref, sin
from navplugin.native.geometry import Point, Vec, box_around, shifted, span, towards, turned
from navplugin.route.route import aim_route, distance_left, end_of, extend_route

CLAIM_RADII: Final = 12.0  # an agent claims its place when it is this near
SETTLE_RADII: Final = 80.0  # how far from its goal a place may be
SETTLE_GAP: Final = 1.07  # of two radii, between settled agents
OWN_SIDE: Final = 0.2  # how much nearness to the agent counts in choosing a place, against nearness to the goal
TRADE_RADII: Final = 6.0  # how far it looks for someone to swap places with
TRADE_GAIN: Final = 1.0  # the least strain that a swap must save
SETTLING_SECONDS: Final = 4.0  # the most that the last to arrive waits for the rest to be still,
SETTLING_SHARE: Final = 0.8  # and the most of its patience
SETTLE_FOR_LESS: Final = 2.5  # seconds without progress, after which it gives up a place that is closed in
RIM_LURE: Final = 4.0  # it then walks this much further for each unit that it ends nearer the point,
RIM_CROWDING: Final = 15.0  # and a way through the others counts this many times
SNUGGLES: Final = 12  # nudges that pack a place in among the others


@kernel
def snuggle(flood: Ref[Flood], centre: Point) -> Point:
    """Nudge the spot that a flood has found towards a centre, off the grid, as far as the others allow."""
    first = flood.way.items[flood.way.size - 1]
    spot, nudge = first, flood.walker.radius / 4
    for _ in range(SNUGGLES):
        best = spot
        for index in range(-3, 4):
            direction = turned(towards(spot, centre), Vec(cos(0.4 * index), sin(0.4 * index)))
            trial = shifted(spot, direction, nudge)
            if (
                span(trial, centre) < span(best, centre)
                and not is_in_lanes(flood, ref(flood.keep_out), trial)
                and sees(flood.walker.view, first, trial, flood.walker.radius)
            ):
                best = trial
        if span(best, spot) == 0:
            nudge /= 2
        spot = best
    return spot


@kernel
def holds_place(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an agent must leave another the end of its route. One that was never sent there yields it."""
    are_idlers = other.kind == AGENT and other.task == IDLE and mover.task == IDLE  # of any teams
    return are_idlers or (cooperate(mover, other) and other.claimed)


@kernel
def mind_places(crowd: Ref[Crowd], mover: Ref[Mover], flood: Ref[Flood]) -> bool:
    """Begin a flood from the end of an agent's route, off the others' places. Say whether that end is taken."""
    end, taken = end_of(ref(mover.route)), False
    begin_flood(flood, walker_of(crowd, mover), end, SETTLE_RADII * mover.radius)
    rows_near(crowd, end, flood.limit + SETTLE_RADII * crowd.widest, ref(flood.rows))
    for index in range(flood.rows.size):
        other = mover_at(crowd, flood.rows.items[index])
        if other != mover and holds_place(mover, other):
            place, room = end_of(ref(other.route)), mover.radius + other.radius
            if span(place, end) < flood.limit and same_deck(crowd, place, end):
                taken = taken or span(place, end) < room * (1 - 1e-6)
                append(Lane, ref(flood.keep_out), Lane(place, place, SETTLE_GAP * room))
    return taken


@kernel
def go_to_spot(crowd: Ref[Crowd], mover: Ref[Mover], flood: Ref[Flood], centre: Point) -> None:
    """Carry an agent's route on to the best spot of a flood, if there is one, and pack that in towards a centre."""
    if find_spot(flood):
        append(Point, ref(flood.way), snuggle(flood, centre))
        for index in range(1, flood.way.size):
            extend_route(ref(mover.route), ref(flood.walker), mover.here, flood.way.items[index])
        mover.route.frayed = True
        change_aim(mover)
        restart_progress(crowd, mover)


@kernel
def move_over(crowd: Ref[Crowd], row: int, own_side: float, flood: Ref[Flood]) -> None:
    """If the end of an agent's route is taken, carry the route on to the nearest free place."""
    mover = mover_at(crowd, row)
    if mind_places(crowd, mover, flood):
        flood.lure, flood.lure_weight = mover.here, own_side
        go_to_spot(crowd, mover, flood, flood.origin)


@kernel
def claim_place(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Claim the place where an agent will stop. An idler whose post that is finds another."""
    mover = mover_at(crowd, row)
    mover.gathering = end_of(ref(mover.route))
    move_over(crowd, row, OWN_SIDE, flood)
    mover.claimed = True
    near = blank(List[int])
    rows_near(crowd, end_of(ref(mover.route)), SETTLE_RADII * crowd.widest, ref(near))
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        if (
            other.kind == AGENT
            and other.task == IDLE
            and (not other.claimed)
            and (other.team == mover.team)
            and span(end_of(ref(other.route)), end_of(ref(mover.route))) < mover.radius + other.radius
        ):
            move_over(crowd, other.row, 0.0, flood)
    free(near.items)


@kernel
def gather_together(a: Ref[Mover], b: Ref[Mover]) -> bool:
    """Say whether two agents have claimed places round one point, so that either may have either."""
    same_point = span(a.gathering, b.gathering) + fabs(a.gathering.z - b.gathering.z) < min(a.radius, b.radius)
    return cooperate(a, b) and a.claimed and b.claimed and same_point


@kernel
def is_still_settling(crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Say whether the last of a gathering should wait to report, for those that it displaced to get back."""
    is_stirring = False
    for row in range(crowd.rows.size):
        other = mover_at(crowd, row)
        if other != mover and gather_together(mover, other):
            if other.task != IDLE and distance_left(ref(other.route), other.here) > 0:
                return False
            is_stirring = is_stirring or distance_left(active_route(other), other.here) > 0
    return is_stirring and crowd.now - mover.progress.hoped_at < min(SETTLING_SHARE * mover.patience, SETTLING_SECONDS)


@kernel
def take_place(crowd: Ref[Crowd], mover: Ref[Mover], place: Point) -> None:
    """Send an agent straight to another place in its gathering."""
    end_errand(crowd, mover)
    aim_route(ref(mover.route), place)
    change_aim(mover)
    restart_progress(crowd, mover)


@kernel
def strain_of(mover: Ref[Mover], place: Point) -> float:
    """Return how bad a place is for an agent. It is steep, so that two short steps beat one longer squeeze."""
    radii = span(mover.here, place) / mover.radius
    return radii * radii * radii * radii


@kernel
def trade_places(crowd: Ref[Crowd], row: int) -> None:
    """Swap places with a neighbour in the same gathering, if that saves one from squeezing past the other."""
    mover, near = mover_at(crowd, row), blank(List[int])
    mine, best, most = end_of(ref(mover.route)), NOBODY, TRADE_GAIN
    find_in(ref(crowd.near), box_around(mover.here, mover.here, TRADE_RADII * mover.radius), ref(near))
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        if near.items[index] != row and other.radius == mover.radius and gather_together(mover, other):
            theirs = end_of(ref(other.route))
            saved = strain_of(mover, mine) + strain_of(other, theirs)
            saved -= strain_of(mover, theirs) + strain_of(other, mine)
            if (
                saved > most
                and sees(crowd.views.items[0], mover.here, theirs, mover.radius)
                and sees(crowd.views.items[0], other.here, mine, other.radius)
            ):
                best, most = near.items[index], saved
    free(near.items)
    if best != NOBODY:
        take_place(crowd, mover, end_of(ref(mover_at(crowd, best).route)))
        take_place(crowd, mover_at(crowd, best), mine)


@kernel
def is_settled(mover: Ref[Mover]) -> bool:
    """Say whether an agent has arrived, and is still among its gathering."""
    is_near = distance_left(ref(mover.route), mover.here) < TRADE_RADII * mover.radius
    return mover.task == IDLE and is_near


@kernel
def settle_for_less(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Give up a place that the rest of its gathering has closed in, for the best free one on their rim."""
    mover = mover_at(crowd, row)
    take_place(crowd, mover, mover.here)
    mind_places(crowd, mover, flood)
    for index in range(flood.keep_out.size):
        place = flood.keep_out.items[index]
        append(Lane, ref(flood.crowded), Lane(place.start, place.end, place.room / SETTLE_GAP))
    flood.crowding, flood.lure, flood.lure_weight = RIM_CROWDING, mover.gathering, RIM_LURE
    go_to_spot(crowd, mover, flood, mover.gathering)
