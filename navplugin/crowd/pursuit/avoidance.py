"""Keeps a pursuer off its neighbours and the walls, by changing its velocity as little as will do.

Each neighbour limits how fast it may be closed on, to what can be braked from (a control barrier function). That is a
half-plane of velocities, and moves smoothly as the two do. Within a pack, the junior of two makes all the room.
"""

from typing import Final

from navplugin.crowd.movement.preferred import BRAKING_SHARE
from navplugin.crowd.planning.near_walls import NearWall, gather_walls
from navplugin.crowd.pursuit.courses import closing_speed, thrust_of
from navplugin.crowd.state.agent import CrowdAgent, is_chasing
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck
from navplugin.crowd.state.kinds import AGENT, FOLLOWING, IN_FORMATION
from navplugin.crowd.state.packs import is_led_by, is_steered, share_a_pack
from navplugin.grid.placing import HAIR_CELLS
from navplugin.grid.raycast import away_from_wall, sees, sure_clearance
from navplugin.native.buckets import find_in
from navplugin.native.dialect import List, Ref, append, kernel, ref, sqrt, struct
from navplugin.native.geometry import Vec, at_most, box_around, clamp, dot, norm, plus, span, towards, unit

YIELD_SECONDS: Final = 0.2  # in which the last of the gap to a neighbour may be closed,
WALL_SECONDS: Final = 0.1  # and to a wall
NOTICE_SHARE: Final = 0.25  # of its top speed: how much faster than now it is ready to be going
MOVING_GAP_SECONDS: Final = 0.02  # it keeps as far clear of a neighbour as that goes in this time,
COMFORT_RADII: Final = 1.5  # and this far of its leader
ASIDE_SHARE: Final = 0.6  # of its speed, at which a follower gets off its leader's line,
ASIDE_SECONDS: Final = 1.0  # as far ahead of it as that goes in this time
SWERVE_SHARE: Final = 0.5  # of the speed that a neighbour denies it, at which it goes round
PARALLEL: Final = 1e-9


@struct
class HalfPlane:
    """The velocities that go no faster than `most` in a direction."""

    toward: Vec
    most: float


@struct
class Avoidance:
    """What hems one pursuer in."""

    barriers: List[HalfPlane]
    rows: List[int]
    walls: List[NearWall]
    swerve: Vec  # the way round those who are squarely in its way


@kernel
def is_senior(a: Ref[CrowdAgent], b: Ref[CrowdAgent]) -> bool:
    """Say whether one pursuer steers before another."""
    return a.pursuit.turn < b.pursuit.turn


@kernel
def velocity_expected(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> Vec:
    """Return how another is about to move: by its preferred step if it has one yet, and otherwise as it has been."""
    if other.kind != AGENT or other.drive.by_game or (is_steered(other) and is_senior(agent, other)):
        return other.track.velocity
    return Vec((other.preferred.x - other.here.x) / TICK, (other.preferred.y - other.here.y) / TICK)


@kernel
def barrier_of(agent: Ref[CrowdAgent], other: Ref[CrowdAgent], gives_way: bool) -> HalfPlane:
    """Return the barrier round another. One that does not give way to it only keeps from running into it."""
    toward, velocity = towards(agent.here, other.here), velocity_expected(agent, other)
    touch = agent.radius + other.radius
    room = MOVING_GAP_SECONDS * norm(velocity.x, velocity.y)
    if is_led_by(agent, other) and agent.pursuit.style != IN_FORMATION:
        room = clamp(agent.pursuit.distance - touch - agent.radius / 2, 0.0, COMFORT_RADII * agent.radius)
    elif is_chasing(agent, other) and not gives_way:
        room = 0.0
    most = closing_speed(agent, span(agent.here, other.here) - touch - room, YIELD_SECONDS)
    return HalfPlane(toward, most + (dot(velocity, toward) if gives_way else max(dot(velocity, toward), 0.0)))


@kernel
def notice_of(agent: Ref[CrowdAgent]) -> float:
    """Return the gap beyond which a neighbour is no concern: what it takes to stop, with some to spare."""
    speed = min(norm(agent.velocity.x, agent.velocity.y) + NOTICE_SHARE * agent.speed, agent.speed)
    comfort = COMFORT_RADII * agent.radius if agent.pursuit.style == FOLLOWING else 0.0
    return comfort + speed * YIELD_SECONDS + speed * speed / (2 * BRAKING_SHARE * thrust_of(agent))


@kernel
def gather_neighbours(crowd: Ref[Crowd], near: Ref[Avoidance], agent: Ref[CrowdAgent], wanted: Vec) -> bool:
    """Collect the barriers round a pursuer's neighbours, and say whether any forbids the velocity that it wants."""
    view, reach = crowd.views.items[0], agent.radius + crowd.widest + notice_of(agent)
    clear = sure_clearance(view.grid, agent.here)
    near.rows.size, near.barriers.size, agent.pursuit.is_behind_pack, is_barred = 0, 0, False, False
    near.swerve = Vec(0.0, 0.0)
    find_in(ref(crowd.near), box_around(agent.here, agent.here, reach), ref(near.rows))
    for index in range(near.rows.size):
        other = agent_at(crowd, near.rows.items[index])
        apart = Vec(other.here.x - agent.here.x, other.here.y - agent.here.y)
        if dot(apart, apart) > reach * reach or other == agent or not same_deck(crowd, agent.here, other.here):
            continue
        is_mate = is_steered(other) and share_a_pack(agent, other)
        if (is_mate and is_senior(agent, other)) or (is_steered(other) and is_led_by(other, agent)):
            continue
        if agent.plan.is_searched and not (is_mate or is_chasing(agent, other)):
            continue  # its plan sees to that one
        barrier = barrier_of(agent, other, is_mate or is_led_by(agent, other))
        if dot(wanted, barrier.toward) > barrier.most:
            is_far = span(agent.here, other.here) > clear
            if is_far and not sees(view, agent.here, other.here, HAIR_CELLS * view.grid.lattice.cell):
                continue
            is_barred, agent.pursuit.is_behind_pack = True, agent.pursuit.is_behind_pack or is_mate
            left, excess = Vec(-barrier.toward.y, barrier.toward.x), dot(wanted, barrier.toward) - barrier.most
            excess = 0.0 if is_chasing(agent, other) and agent.pursuit.style != IN_FORMATION else excess
            near.swerve = plus(near.swerve, left, excess if dot(wanted, left) > 0 else -excess)
        append(HalfPlane, ref(near.barriers), barrier)
    return is_barred


@kernel
def gather_wall_barriers(crowd: Ref[Crowd], near: Ref[Avoidance], agent: Ref[CrowdAgent]) -> None:
    """Add the barriers of the walls near a pursuer; on a slope, only of the nearest."""
    view, stride = crowd.views.items[agent.view], WALL_SECONDS * agent.speed
    near.walls.size = 0
    if not gather_walls(view, agent.here, agent.radius, stride, ref(near.walls)):
        away = away_from_wall(view, agent.here, agent.radius + stride)
        gap = max(norm(away.x, away.y) - agent.radius, 0.0)
        append(HalfPlane, ref(near.barriers), HalfPlane(unit(-away.x, -away.y), gap / WALL_SECONDS))
    for index in range(near.walls.size):
        wall = near.walls.items[index]
        append(HalfPlane, ref(near.barriers), HalfPlane(wall.toward, wall.gap / WALL_SECONDS))


@kernel
def limit_of(barrier: HalfPlane, heed: float) -> float:
    """Return a barrier's limit, where only a share of any demand to move away is heeded."""
    return barrier.most if barrier.most > 0 else barrier.most * heed


@kernel
def find_allowed(barriers: Ref[List[HalfPlane]], wanted: Vec, top: float, heed: float, found: Ref[Vec]) -> bool:
    """Find the velocity nearest the wanted one that every barrier allows, if there is one (Seidel's method)."""
    found.x, found.y = wanted.x, wanted.y
    for index in range(barriers.size):
        toward, most = barriers.items[index].toward, limit_of(barriers.items[index], heed)
        if found.x * toward.x + found.y * toward.y <= most + PARALLEL:
            continue
        if most < -top:
            return False
        along, high = Vec(-toward.y, toward.x), sqrt(max(top * top - most * most, 0.0))
        low = -high
        for before in range(index):
            other = barriers.items[before]
            rate, room = dot(along, other.toward), limit_of(other, heed) - most * dot(toward, other.toward)
            if rate > PARALLEL:
                high = min(high, room / rate)
            elif rate < -PARALLEL:
                low = max(low, room / rate)
            elif room < -PARALLEL:
                return False
        if low > high + PARALLEL:
            return False
        slip = clamp(dot(wanted, along), low, high)
        found.x, found.y = toward.x * most + along.x * slip, toward.y * most + along.y * slip
    return True


@kernel
def off_leaders_line(agent: Ref[CrowdAgent], leader: Ref[CrowdAgent], wanted: Vec) -> Vec:
    """Add a step aside to the velocity of a follower that its leader is walking at."""
    velocity = velocity_expected(agent, leader)
    course, room = unit(velocity.x, velocity.y), leader.radius + (1 + COMFORT_RADII) * agent.radius
    offset, left = Vec(agent.here.x - leader.here.x, agent.here.y - leader.here.y), Vec(-course.y, course.x)
    aside, pace = dot(offset, left), norm(velocity.x, velocity.y)
    ahead = room + ASIDE_SECONDS * dot(leader.track.drift, course)  # a fidget has no drift
    if leader.radius == 0 or not 0 < dot(offset, course) < ahead or aside * aside > room * room:
        return wanted
    speed = min(ASIDE_SHARE * agent.speed, pace, closing_speed(agent, room - max(aside, -aside), YIELD_SECONDS))
    return at_most(plus(wanted, left, speed if aside > 0 else -speed), agent.speed)


@kernel
def avoiding(crowd: Ref[Crowd], near: Ref[Avoidance], agent: Ref[CrowdAgent], wanted: Vec, is_on_route: bool) -> Vec:
    """Return the velocity nearest the wanted one that keeps a pursuer clear. A route is clear of walls as it is."""
    if not gather_neighbours(crowd, near, agent, wanted) and is_on_route:
        return wanted
    gather_wall_barriers(crowd, near, agent)
    is_running_pack = agent.pursuit.style != IN_FORMATION and agent_at(crowd, max(agent.target, 0)).track.stood == 0
    if not (is_on_route or is_running_pack):  # those are content to queue
        wanted = at_most(plus(wanted, near.swerve, SWERVE_SHARE), agent.speed)
    found, heed = wanted, 1.0
    for _ in range(4):
        if find_allowed(ref(near.barriers), wanted, agent.speed, heed, ref(found)):
            return found
        heed = heed / 2 if heed > 0.3 else 0.0
    return Vec(0.0, 0.0)
