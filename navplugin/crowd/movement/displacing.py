"""Takes an agent to where the game says that it is, with its route still joined to its feet if that can be."""

from typing import Final

from navplugin.crowd.movement.game_driven import THIN_RADII, end_here
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, walker_of, walls_of
from navplugin.crowd.state.kinds import NOT_YIELDING
from navplugin.crowd.state.rank import is_at_leisure
from navplugin.grid.landing import on_floor_below
from navplugin.grid.levels import SUNK_HEADROOMS, level_under_feet
from navplugin.grid.placing import Place, fits, nearest_place, snap_reach
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import Grid, on_ground
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import FAR, Point, span
from navplugin.route.route import Route, distance_left, push_waypoint, tether
from navplugin.route.trail import record

STILL_RADII: Final = 1e-4  # a smaller move is rounding
SINGLE: Final = 2e-7  # and so is this share of a coordinate that has been through a node
LEAP_RADII: Final = 12.0  # after a longer move, the old route is no guide
RELAPSES: Final = 2  # a body that is back from a link this often in a row cannot cross it

FOLLOWED: Final = 0  # what became of an agent's route
STRAYED: Final = 1
RELAPSED: Final = 2


@kernel
def floor_below(grid: Ref[Grid], p: Point, lowest: float) -> float:
    """Return the height of the floor that a body at a point would come down on; or `lowest`, if that is higher."""
    level = level_under_feet(grid, p)
    return max(lowest, level) if level < FAR else lowest


@kernel
def feet_of(view: Ref[View], agent: Ref[CrowdAgent], p: Point) -> Place:
    """Return where an agent fits under a body. One that leans out over a ledge keeps to its deck until it falls."""
    grid, reach = view.grid, snap_reach(view, agent.radius)
    sunk = SUNK_HEADROOMS * grid.lattice.headroom
    if p.z > agent.here.z - sunk and span(p, agent.here) < reach + agent.speed * TICK:
        level = Point(p.x, p.y, floor_below(grid, p, agent.here.z))
        if fits(view, level, agent.radius):
            return Place(True, on_ground(grid, level))
        place = nearest_place(view, level, agent.radius, reach)
        if place.found:
            return place
    height = floor_below(grid, p, -FAR)
    if height == -FAR:
        height = on_floor_below(grid, p, reach).z
        height = height if height - p.z < grid.lattice.headroom else p.z  # else it has fallen off the level
    return nearest_place(view, Point(p.x, p.y, height), agent.radius, reach)


@kernel
def next_of(route: Ref[Route]) -> Point:
    """Return a route's next waypoint."""
    return route.stack.items[route.stack.size - 1].point


@kernel
def rejoin_route(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], route: Ref[Route], before: Point, is_walkable: bool
) -> bool:
    """Join a route to feet that have been moved, and say whether that could be done."""
    walker, thin = walker_of(crowd, agent), THIN_RADII * agent.radius
    if not (is_walkable or sees(walker.view, agent.here, next_of(route), agent.radius)):
        return False
    tether(route, ref(walker), before, agent.here)
    if sees(walker.view, agent.here, next_of(route), thin):
        return True
    if sees(walker.view, before, next_of(route), thin):
        push_waypoint(route, before)
    return True  # if an edit has cut the route, that is seen to elsewhere


@kernel
def follow_body(crowd: Ref[Crowd], agent: Ref[CrowdAgent], feet: Point) -> bool:
    """Move an agent that is taking no step, and say whether its route has come with it."""
    before, desired = agent.here, agent.drive.desired
    is_at_post = is_at_leisure(agent) and distance_left(ref(agent.route), before) == 0
    agent.here, agent.there, agent.next_waypoint = feet, feet, -1
    if span(before, feet) > max(LEAP_RADII * agent.radius, 8 * agent.speed * TICK):
        return False
    is_walkable = sees(walls_of(crowd, agent), before, feet, THIN_RADII * agent.radius)
    if agent.recording:
        record(ref(agent.trail), feet)
    if agent.yielding.kind != NOT_YIELDING and not rejoin_route(
        crowd, agent, ref(agent.yielding.route), before, is_walkable
    ):
        end_yield(crowd, agent)
    if is_at_post and is_walkable and desired.x == 0 and desired.y == 0:
        end_here(ref(agent.route), feet)
        return True
    return (is_walkable or not agent.recording) and rejoin_route(crowd, agent, ref(agent.route), before, is_walkable)
