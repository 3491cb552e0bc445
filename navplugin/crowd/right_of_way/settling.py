"""Goal assignment: an agent comes to rest at its goal, or beside it if a team-mate has claimed that."""

from typing import Final

from navplugin.crowd.planning.reservations import note_reroute
from navplugin.crowd.planning.strangers import is_fixed, is_kept_from_goal
from navplugin.crowd.right_of_way.free_places import Capsule, Flood, begin_flood, find_free_place, is_in_capsules
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import CrowdAgent, active_route, has_sway
from navplugin.crowd.state.crowd import Crowd, agent_at, rows_near, same_deck, walker_of, walls_of
from navplugin.crowd.state.kinds import AGENT, IDLE, NOBODY
from navplugin.crowd.state.progress import restart_progress
from navplugin.grid.raycast import sees
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, blank, fabs, free, kernel, ref, refs_of
from navplugin.native.geometry import Point, Vec, box_around, shifted, span, towards, turned
from navplugin.native.portable import cos, sin
from navplugin.route.route import aim_route, distance_left, end_of, extend_route

CLAIM_RADII: Final = 12.0  # an agent claims its place when it is this near
SETTLE_RADII: Final = 80.0  # how far from its goal a place may be
SETTLE_GAP: Final = 1.07  # of two radii, between settled agents
OWN_SIDE: Final = 0.2  # how much nearness to the agent counts in choosing a place, against nearness to the goal
TRADE_RADII: Final = 6.0  # how far it looks for someone to swap places with
TRADE_GAIN: Final = 1.0  # the least strain that a swap must save
SETTLING_SECONDS: Final = 4.0  # the most that the last to arrive waits for the rest to be still,
SETTLING_SHARE: Final = 0.8  # and the most of its patience
NUDGES: Final = 12  # nudges that pack a place in among the others


@kernel
def pack_in(flood: Ref[Flood]) -> Point:
    """Nudge the place that a flood has found towards its origin, off the grid, as far as the others allow."""
    first, centre = flood.way.items[flood.way.size - 1], flood.origin
    place, nudge = first, flood.walker.radius / 4
    for _ in range(NUDGES):
        best = place
        for index in range(-3, 4):
            direction = turned(towards(place, centre), Vec(cos(0.4 * index), sin(0.4 * index)))
            trial = shifted(place, direction, nudge)
            if (
                span(trial, centre) < span(best, centre)
                and not is_in_capsules(flood, ref(flood.keep_out), trial)
                and sees(flood.walker.view, first, trial, flood.walker.radius)
            ):
                best = trial
        if span(best, place) == 0:
            nudge /= 2
        place = best
    return place


@kernel
def holds_place(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether an agent must leave another the end of its route. One that was never sent there yields it."""
    are_idlers = other.kind == AGENT and other.task == IDLE and agent.task == IDLE  # of any teams
    return are_idlers or (has_sway(agent, other) and other.claimed)


@kernel
def keep_off_claims(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> bool:
    """Begin a flood from the end of an agent's route, off the others' places. Say whether that end is taken."""
    end, taken = end_of(ref(agent.route)), False
    begin_flood(flood, walker_of(crowd, agent), end, SETTLE_RADII * agent.radius)
    rows_near(crowd, end, flood.limit + SETTLE_RADII * crowd.widest, ref(flood.rows))
    for index in range(flood.rows.size):
        other = agent_at(crowd, flood.rows.items[index])
        if other != agent and holds_place(agent, other):
            place, room = end_of(ref(other.route)), agent.radius + other.radius
            if span(place, end) < flood.limit and same_deck(crowd, place, end):
                taken = taken or span(place, end) < room * (1 - 1e-6)
                append(Capsule, ref(flood.keep_out), Capsule(place, place, SETTLE_GAP * room))
        elif is_fixed(agent, other) and other.stood > 0 and span(other.here, end) < flood.limit:
            room = agent.radius + other.radius  # it may hold up the goal itself, but no place that stands in for that
            taken = taken or (
                agent.claimed and span(end, agent.gathering) > 0 and is_kept_from_goal(crowd, agent, other)
            )
            append(Capsule, ref(flood.keep_out), Capsule(other.here, other.here, SETTLE_GAP * room))
    return taken


@kernel
def move_over(crowd: Ref[Crowd], row: int, own_side: float, flood: Ref[Flood]) -> None:
    """If the end of an agent's route is taken, carry the route on to the nearest free place."""
    agent = agent_at(crowd, row)
    is_taken = keep_off_claims(crowd, agent, flood)
    flood.bias_to, flood.bias = agent.here, own_side
    if is_taken and find_free_place(flood):
        append(Point, ref(flood.way), pack_in(flood))
        for index in range(1, flood.way.size):
            extend_route(ref(agent.route), ref(flood.walker), agent.here, flood.way.items[index])
        agent.route.frayed = True
        note_reroute(agent)
        restart_progress(crowd, agent)


@kernel
def claim_place(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Claim the place where an agent will stop. An idler whose post that is finds another."""
    agent = agent_at(crowd, row)
    agent.gathering = end_of(ref(agent.route))
    move_over(crowd, row, OWN_SIDE, flood)
    agent.claimed = True
    near = blank(List[int])
    rows_near(crowd, end_of(ref(agent.route)), SETTLE_RADII * crowd.widest, ref(near))
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if (
            other.kind == AGENT
            and other.task == IDLE
            and (not other.claimed)
            and (other.team == agent.team)
            and span(end_of(ref(other.route)), end_of(ref(agent.route))) < agent.radius + other.radius
        ):
            move_over(crowd, other.row, 0.0, flood)
    free(near.items)


@kernel
def gather_together(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether two agents have claimed places round one point, so that either may have either."""
    same_point = span(a.gathering, b.gathering) + fabs(a.gathering.z - b.gathering.z) < min(a.radius, b.radius)
    return has_sway(a, b) and a.claimed and b.claimed and same_point


@kernel
def is_still_settling(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether the last of a gathering should wait to report, for those that it displaced to get back."""
    is_stirring = False
    for other in refs_of(crowd.rows):
        if other != agent and gather_together(agent, other):
            if other.task != IDLE and distance_left(ref(other.route), other.here) > 0:
                return False
            is_stirring = is_stirring or distance_left(active_route(other), other.here) > 0
    return is_stirring and crowd.now - agent.progress.patience_from < min(
        SETTLING_SHARE * agent.patience, SETTLING_SECONDS
    )


@kernel
def take_place(crowd: Ref[Crowd], agent: Ref[CrowdAgent], place: Point) -> None:
    """Send an agent straight to another place in its gathering."""
    end_yield(crowd, agent)
    aim_route(ref(agent.route), place)
    note_reroute(agent)
    restart_progress(crowd, agent)


@kernel
def strain_of(agent: Ref[CrowdAgent], place: Point) -> float:
    """Return how bad a place is for an agent. It is steep, so that two short steps beat one longer squeeze."""
    radii = span(agent.here, place) / agent.radius
    return radii * radii * radii * radii


@kernel
def trade_places(crowd: Ref[Crowd], row: int) -> None:
    """Swap places with a neighbour in the same gathering, if that saves one from squeezing past the other."""
    agent, near = agent_at(crowd, row), blank(List[int])
    mine, best, most = end_of(ref(agent.route)), NOBODY, TRADE_GAIN
    find_in(ref(crowd.near), box_around(agent.here, agent.here, TRADE_RADII * agent.radius), ref(near))
    for index in range(near.size):
        other = agent_at(crowd, near.items[index])
        if near.items[index] != row and other.radius == agent.radius and gather_together(agent, other):
            theirs = end_of(ref(other.route))
            saved = strain_of(agent, mine) + strain_of(other, theirs)
            saved -= strain_of(agent, theirs) + strain_of(other, mine)
            if (
                saved > most
                and sees(walls_of(crowd, agent), agent.here, theirs, agent.radius)
                and sees(walls_of(crowd, other), other.here, mine, other.radius)
            ):
                best, most = near.items[index], saved
    free(near.items)
    if best != NOBODY:
        take_place(crowd, agent, end_of(ref(agent_at(crowd, best).route)))
        take_place(crowd, agent_at(crowd, best), mine)
