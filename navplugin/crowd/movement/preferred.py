"""The preferred velocity, kept as the end of this tick's step: along the route, by the plan, or out of a wall."""

from typing import Final

from navplugin.crowd.movement.heading import is_sidestep, is_way, turn_towards, way_going, way_told
from navplugin.crowd.movement.ways_out import keep_to_way_out, step_out, step_towards
from navplugin.crowd.planning.reservations import slot_seconds
from navplugin.crowd.state.agent import CrowdAgent, active_route
from navplugin.crowd.state.clock import SLOT, TICK
from navplugin.crowd.state.crowd import Crowd, notify, walls_of
from navplugin.crowd.state.kinds import CHASING
from navplugin.crowd.state.notices import NOTICE_DOOR_OPENED, NOTICE_DOOR_OPENING
from navplugin.crowd.state.packs import is_steered
from navplugin.crowd.state.progress import encourage
from navplugin.grid.raycast import sweep
from navplugin.grid.sliding import slide
from navplugin.grid.view import DOOR_OPENABLE
from navplugin.native.dialect import Ref, fabs, kernel, ref, sqrt, to_int
from navplugin.native.geometry import FAR, PI, Vec, between, norm, scaled, shifted, span, towards, turned
from navplugin.native.portable import cos, sin
from navplugin.route.route import cursor_at, distance_left, end_of, walked_on

BRAKING_SHARE: Final = 0.6  # of its limits: it plans on this much, which leaves some for steering
EASE_SECONDS: Final = 0.2  # in which an agent slows to a stop at the end of its route
STRAFE_RADII: Final = 4.0  # this near its goal, a pursuer moves any way without turning first


@kernel
def speed_for_bends(agent: Ref[CrowdAgent], braking: float) -> float:
    """Return the fastest from which an agent can slow enough to take the bends ahead within its limits."""
    route, speed = active_route(agent), agent.speed
    cursor, walked, spacing = cursor_at(route, agent.here), 0.0, agent.radius / 2
    while 2 * braking * walked < speed * speed and cursor.ahead > 0:
        straight = max(span(cursor.point, route.stack.items[cursor.ahead].point) - spacing / 2, 0.0)
        before, walked = cursor.direction, walked + straight
        cursor = walked_on(route, cursor, straight + spacing)
        turn = norm(cursor.direction.x - before.x, cursor.direction.y - before.y)  # about its angle
        if turn > 1e-6:
            bend = spacing / turn  # the bend's radius
            at_bend = min(sqrt(braking * bend), BRAKING_SHARE * agent.turn_rate * bend)
            speed = min(speed, sqrt(at_bend * at_bend + 2 * braking * walked))
        walked += spacing
    return speed


@kernel
def speed_on_route(agent: Ref[CrowdAgent]) -> float:
    """Return how fast an agent may walk its route, so as to ease into the bends and the stop."""
    braking = min(BRAKING_SHARE * agent.acceleration, agent.speed / EASE_SECONDS)
    speed = speed_for_bends(agent, braking) if agent.acceleration < FAR or agent.turn_rate < FAR else agent.speed
    if is_steered(agent):
        speed = min(speed, agent.pursuit.pace)
    if agent.task == CHASING and agent.acceleration >= FAR:
        return speed
    half = braking * TICK / 2  # it slows once a tick
    stoppable = sqrt(half * half + 2 * braking * distance_left(active_route(agent), agent.here)) - half
    return min(speed, max(stoppable, 2 * half))


@kernel
def follow_route(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Prefer the next step along the route; a shorter one if the full step would cut a corner."""
    route, view = active_route(agent), crowd.views.items[agent.view]
    length = speed_on_route(agent) * TICK
    if agent.plan.is_searched:
        due = distance_left(route, agent.here) - agent.plan.to_go[1]
        length = min(length, due * TICK / slot_seconds(crowd, 0))
        if length < 1e-6 * agent.radius and agent.plan.to_go[1] > 0:
            return
    for _ in range(4):
        cursor = walked_on(route, cursor_at(route, agent.here), length)
        agent.preferred = cursor.point
        if sweep(view, agent.here, cursor.point, agent.radius).share >= 1:
            agent.next_waypoint = cursor.ahead
            return
        if agent.drive.by_game:  # it is often a little off its line, and slides round the corner instead
            return
        length /= 2


@kernel
def follow_plan(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Prefer the next step towards where the plan has the agent at the end of this slot."""
    sample, seconds = agent.plan.samples[1], slot_seconds(crowd, 0)
    if agent.drive.by_game:  # it is never quite where its plan has it, so a near aim would swing about
        sample, seconds = between(sample, agent.plan.samples[2], 1 - seconds / SLOT), SLOT
        if span(agent.plan.samples[0], sample) == 0:
            return
    length = min(span(agent.here, sample) * TICK / seconds, agent.speed * TICK)
    agent.preferred = step_towards(agent, sample, length * (1 + 1e-9))


@kernel
def last_velocity(agent: Ref[CrowdAgent]) -> Vec:
    """Return the velocity from which an agent's next must be within its acceleration."""
    return agent.drive.desired if agent.drive.by_game else agent.velocity


@kernel
def turn_and_walk(crowd: Ref[Crowd], agent: Ref[CrowdAgent], wanted: Vec) -> Vec:
    """Turn an agent for this tick, and return as much of a velocity as its turn rate leaves it."""
    told = way_told(crowd, agent)
    left = turn_towards(agent, told if is_way(told) else way_going(agent))
    is_close = agent.sees_target and distance_left(ref(agent.route), agent.here) < STRAFE_RADII * agent.radius
    if agent.turn_rate >= FAR or left == 0 or is_way(told) or is_close or is_sidestep(agent):
        return wanted
    share = max(0.0, 1 - fabs(left) / (PI / 3))  # it turns in place until it faces roughly the right way
    return scaled(turned(wanted, Vec(cos(left), -sin(left))), share)


@kernel
def limit_preferred(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Hold the preferred step to the agent's turn rate, acceleration and speed."""
    wanted = Vec((agent.preferred.x - agent.here.x) / TICK, (agent.preferred.y - agent.here.y) / TICK)
    velocity, last = turn_and_walk(crowd, agent, wanted), last_velocity(agent)
    speed = norm(velocity.x, velocity.y)
    change = norm(velocity.x - last.x, velocity.y - last.y)
    arrives = span(agent.preferred, end_of(active_route(agent))) == 0 and speed <= 3 * agent.acceleration * TICK
    if change > agent.acceleration * TICK and not arrives:
        share = agent.acceleration * TICK / change
        velocity.x = last.x + (velocity.x - last.x) * share
        velocity.y = last.y + (velocity.y - last.y) * share
    over = norm(velocity.x, velocity.y) / agent.speed
    if over > 1 + 1e-6:  # its speed has just been lowered, and that holds at once
        velocity = Vec(velocity.x / over, velocity.y / over)
    if velocity.x != wanted.x or velocity.y != wanted.y:
        agent.preferred, agent.next_waypoint = shifted(agent.here, velocity, TICK), -1


@kernel
def work_at_door(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """If a door that the agent has a key to is in the way of its preferred step, stand and open it."""
    view, door = crowd.views.items[agent.view], -1
    if view.has_openable:
        hit = sweep(walls_of(crowd, agent), agent.here, agent.preferred, agent.radius)
        if hit.wall and hit.wall.kind >= 0 and view.door_states[to_int(hit.wall.kind)] == DOOR_OPENABLE:
            door = to_int(hit.wall.kind)
    if door >= 0 and door != agent.door:
        notify(crowd, NOTICE_DOOR_OPENING, agent.row, door)
    agent.door_time = agent.door_time + TICK if door == agent.door else TICK
    agent.door = door
    if door >= 0:
        agent.preferred, agent.next_waypoint = agent.here, -1
        agent.progress.moved_at = crowd.now
        encourage(crowd, agent)
        if agent.door_time >= view.doors[door].open_time:
            notify(crowd, NOTICE_DOOR_OPENED, agent.row, door)


@kernel
def prefer_way(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Prefer the next step of an agent's plan or route. A pursuer need not wait for a plan."""
    if agent.plan.is_searched if is_steered(agent) else not agent.plan.is_on_route:
        follow_plan(crowd, agent)
    elif distance_left(active_route(agent), agent.here) > 0:
        follow_route(crowd, agent)


@kernel
def finish_preferred(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Turn an agent, and make its preferred step one that its limits, doors and walls allow."""
    limit_preferred(crowd, agent)
    work_at_door(crowd, agent)
    length = span(agent.here, agent.preferred)
    if length > 0 and (agent.next_waypoint < 0 or crowd.views.items[agent.view].has_openable):
        end = slide(walls_of(crowd, agent), agent.here, towards(agent.here, agent.preferred), length, agent.radius)
        if span(end, agent.preferred) > 1e-9 * length:
            agent.preferred, agent.next_waypoint = end, -1


@kernel
def choose_preferred(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Set the preferred step of an agent that is not steered. It is clear of walls, unless it leads out of one."""
    agent.preferred, agent.next_waypoint = agent.here, -1
    if agent.misplaced:
        keep_to_way_out(crowd, agent)
        agent.preferred = step_out(agent)
        turn_towards(agent, towards(agent.here, agent.preferred))
    else:
        prefer_way(crowd, agent)
        finish_preferred(crowd, agent)
