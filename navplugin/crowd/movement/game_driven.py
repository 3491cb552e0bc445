"""Game-driven agents. Each is planned for like any other, but its step only becomes a desired velocity."""

from typing import Final

from navplugin.crowd.movement.move_check import MoveCheck, move_all, take_best_step
from navplugin.crowd.movement.pushing import decide_pushes
from navplugin.crowd.right_of_way.waiting import LAST_PATIENCES
from navplugin.crowd.state.agent import WALKING_SHARE, CrowdAgent, active_route
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, notify
from navplugin.crowd.state.kinds import AGENT, CHASING, GOING, IDLE, NOBODY, NOT_YIELDING
from navplugin.crowd.state.notices import NOTICE_BLOCKED
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import Ref, kernel, ref, refs_of
from navplugin.native.geometry import Point, Vec, between, dot, norm, span, towards
from navplugin.route.route import Route, distance_left, end_of

THERE_RADII: Final = 0.1  # a body this near the end of its route is there,
NEAR_RADII: Final = 1.0  # and this near if it has overshot,
NEAR_SECONDS: Final = 0.7  # or has got no nearer for this long
APPROACH_SECONDS: Final = 0.4  # it is asked for no more than would take it there in this time, since it may lag;
CREEP_RADII: Final = 2.0  # but at least this many radii a second,
CREEP_SHARE: Final = 0.25  # or this share of its speed
THIN_RADII: Final = 0.5  # of the disc that must clear a move: a body that slides round a corner cuts it a little
STRAY_SECONDS: Final = 0.25  # in which a body that overlaps a wall is steered clear of it
MOTION_EASE: Final = 0.4  # the share of a tick's motion in a body's velocity: frames and ticks are out of step
HEED_RADII: Final = 0.5  # a body that has moved this far has heeded its desired velocity,
HEED_SECONDS: Final = 0.3  # or as far as it walks in this time
STUCK_AFTER: Final = 1.5  # seconds of not heeding it, after which its team goes round it,
STUCK_FOR: Final = 3.0  # until this long after the last


@kernel
def is_game_driven(agent: Ref[CrowdAgent]) -> bool:
    """Say whether a row is an agent that the game moves."""
    return agent.kind == AGENT and agent.drive.by_game


@kernel
def end_here(route: Ref[Route], feet: Point) -> None:
    """Have a route be over, with nothing else about it changed."""
    route.stack.size, route.stack.items[0].point = 1, feet


@kernel
def request_step(crowd: Ref[Crowd], check: Ref[MoveCheck], agent: Ref[CrowdAgent]) -> None:
    """Ask the game for the best step that an agent could take if nobody made way for it."""
    left, length = distance_left(active_route(agent), agent.here), span(agent.here, agent.preferred)
    if agent.next_waypoint >= 0 and agent.task != CHASING:
        creep = min(CREEP_RADII * agent.radius, CREEP_SHARE * agent.speed)
        length = min(length, max(creep, left / APPROACH_SECONDS) * TICK)
    agent.drive.desired, agent.drive.climb = Vec(0.0, 0.0), 0.0
    if length > 0:
        agent.preferred = between(agent.here, agent.preferred, length / span(agent.here, agent.preferred))
        take_best_step(crowd, check, agent.row)
        if span(agent.here, agent.there) > 0:
            agent.drive.desired = Vec((agent.there.x - agent.here.x) / TICK, (agent.there.y - agent.here.y) / TICK)
            agent.drive.climb = (on_ground(crowd.views.items[0].grid, agent.there).z - agent.here.z) / TICK
    agent.there, agent.decided, agent.next_waypoint = agent.here, True, -1


@kernel
def request_steps(crowd: Ref[Crowd], check: Ref[MoveCheck]) -> None:
    """Check the decided steps again, now without counting on anyone that the game moves to take theirs."""
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT:
            if span(agent.there, agent.preferred) > 0:
                agent.preferred, agent.next_waypoint = agent.there, -1
            agent.there, agent.decided = agent.here, agent.drive.by_game
    decide_pushes(crowd, check)
    move_all(crowd, check)
    for row in range(crowd.rows.size):
        agent_at(crowd, row).decided = True
    for row in range(crowd.rows.size):
        if is_game_driven(agent_at(crowd, row)):
            request_step(crowd, check, agent_at(crowd, row))


@kernel
def velocity_for_game(agent: Ref[CrowdAgent]) -> Point:
    """Return what the game is asked for: the desired velocity, bent away from any wall that the body overlaps."""
    drive = ref(agent.drive)
    if drive.desired.x == 0 and drive.desired.y == 0:
        return Point(0.0, 0.0, 0.0)
    x, y = drive.desired.x - drive.stray.x / STRAY_SECONDS, drive.desired.y - drive.stray.y / STRAY_SECONDS
    share = norm(drive.desired.x, drive.desired.y) / max(norm(x, y), norm(drive.desired.x, drive.desired.y))
    return Point(x * share, y * share, drive.climb)


@kernel
def pass_waypoints(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Drop the waypoints that are within a step of a body. It never lands on one, and would be sent back for it."""
    stack, view, thin = ref(active_route(agent).stack), crowd.views.items[agent.view], THIN_RADII * agent.radius
    while (
        stack.size > 1
        and span(agent.here, stack.items[stack.size - 1].point) < agent.speed * TICK
        and sees(view, agent.here, stack.items[stack.size - 2].point, thin)
    ):
        stack.size -= 1


@kernel
def settle_if_there(crowd: Ref[Crowd], agent: Ref[CrowdAgent], start: Point) -> None:
    """End the route of a body that is as near its end as it is likely to get."""
    route = active_route(agent)
    left, end = distance_left(route, agent.here), end_of(route)
    is_final = agent.yielding.kind != NOT_YIELDING or agent.task == IDLE or (agent.task == GOING and agent.claimed)
    if is_final and dot(agent.drive.desired, towards(agent.here, end)) >= 0:  # else it is making way
        is_stalled = crowd.now - agent.progress.moved_at > NEAR_SECONDS
        has_overshot = span(agent.here, end) > span(start, end) + 0.01 * agent.radius
        if left <= (NEAR_RADII if has_overshot or is_stalled else THERE_RADII) * agent.radius:
            end_here(route, agent.here)


@kernel
def note_heed(crowd: Ref[Crowd], agent: Ref[CrowdAgent], start: Point) -> None:
    """Note whether the game moves a body as it is asked to, and end the order of one that gets nowhere."""
    drive = ref(agent.drive)
    drive.moved = Vec(drive.moved.x + agent.here.x - start.x, drive.moved.y + agent.here.y - start.y)
    has_heeded = norm(drive.moved.x, drive.moved.y) > min(HEED_RADII * agent.radius, HEED_SECONDS * agent.speed)
    is_asked = norm(drive.desired.x, drive.desired.y) > min(WALKING_SHARE * agent.speed, agent.radius)
    if has_heeded or crowd.now - drive.asked_at > STUCK_FOR:
        drive.moved, drive.unheeded = Vec(0.0, 0.0), 0.0
    if is_asked:
        drive.unheeded, drive.asked_at = drive.unheeded + TICK, crowd.now
    drive.is_stuck = drive.unheeded > STUCK_AFTER
    if is_asked and agent.task == GOING:
        waited = crowd.now - agent.progress.gained_at
        if min(drive.unheeded, waited) > agent.patience or waited > LAST_PATIENCES * agent.patience / 2:
            notify(crowd, NOTICE_BLOCKED, agent.row, NOBODY)


@kernel
def finish_driven_step(crowd: Ref[Crowd], agent: Ref[CrowdAgent], start: Point) -> None:
    """Take stock of where the game has moved a body in the tick that has just ended."""
    drive = ref(agent.drive)
    drive.motion.x += (agent.velocity.x - drive.motion.x) * MOTION_EASE
    drive.motion.y += (agent.velocity.y - drive.motion.y) * MOTION_EASE
    if norm(drive.motion.x, drive.motion.y) < 1e-3 * agent.speed:
        drive.motion = Vec(0.0, 0.0)
    agent.velocity = drive.motion
    if not agent.misplaced:
        pass_waypoints(crowd, agent)
        settle_if_there(crowd, agent, start)
        note_heed(crowd, agent, start)
