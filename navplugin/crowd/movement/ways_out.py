"""Leads an agent out of a place where it does not fit."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.clock import SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, any_way, walls_of
from navplugin.crowd.state.kinds import IDLE
from navplugin.grid.exits import Exit, exit_through, find_exit, is_only_barred, lenient_view
from navplugin.grid.placing import WAY_OUT_CELLS, fits, is_on_floor, nearest_place, pushed_clear, snap_reach
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.view import OVER_ALL_BARRED, View
from navplugin.native.dialect import Ref, kernel, ref, value_of
from navplugin.native.geometry import FAR, Point, between, shifted, span
from navplugin.route.repair import BERTH_RADII

HOP_RADII: Final = 2.0  # of a straight way out of a wall, no more than this may be over barred floor


@kernel
def would_enter_wall(view: Ref[View], start: Point, end: Point, radius: float) -> bool:
    """Say whether a disc that is clear of all walls and shut doors, if not of obstacles, would walk into one."""
    bare = value_of(view)
    bare.ignores_obstacles = True
    return sweep(ref(bare), start, end, radius).share < 1 and fits(ref(bare), start, radius)


@kernel
def choose_way_out(crowd: Ref[Crowd], agent: Ref[CrowdAgent], feet: Point) -> bool:
    """Give a misplaced agent its way out, and say whether it has floor, or is close to some.

    It leaves a wall in a straight line, an obstacle by a way that touches no wall, and barred floor by one that touches
    neither. If there is no such way, it stays.
    """
    view = walls_of(crowd, agent)
    slim = agent.exit.radius = agent.radius if is_only_barred(view, feet, agent.radius) else agent.exit.radius
    bare, lenient = value_of(view), lenient_view(view, OVER_ALL_BARRED)
    bare.ignores_obstacles = True
    has_floor = is_on_floor(ref(bare), feet)
    # One that is busy steps well out, or a wall that keeps coming would hold it for good.
    berth = BERTH_RADII * agent.radius if agent.task != IDLE else agent.radius
    if has_floor and is_only_barred(view, feet, slim):
        agent.exit = find_exit(view, feet, agent.radius, slim, berth)
        agent.way_out = agent.exit.place
        return True
    reach = snap_reach(view, agent.radius) + (WAY_OUT_CELLS * view.grid.lattice.cell if has_floor else 0.0)
    place, agent.exit.found = nearest_place(view, feet, agent.radius, reach), False
    agent.way_out = pushed_clear(view, place.point, berth).point if place.found and agent.task != IDLE else place.point
    spare = (span(feet, place.point) if place.found else FAR) - HOP_RADII * agent.radius
    if spare > 0 and has_floor:
        clear = nearest_place(ref(lenient), feet, slim, min(spare, reach))
        if clear.found and span(feet, clear.point) < spare and is_only_barred(view, clear.point, slim):
            agent.way_out = find_exit(view, clear.point, agent.radius, slim, berth).place
            agent.exit = Exit(True, slim, clear.point, agent.way_out)
    if agent.exit.found and would_enter_wall(view, feet, agent.exit.turn, slim):
        agent.exit = exit_through(ref(lenient), ref(bare), feet, slim, slim, slim)
        agent.way_out = agent.way_out if agent.exit.found else feet
    elif not agent.exit.found and would_enter_wall(view, feet, agent.way_out, slim):
        agent.exit = exit_through(view, ref(bare), feet, agent.radius, slim, berth)
        agent.way_out = agent.exit.place
    return has_floor or place.found


@kernel
def step_towards(agent: Ref[CrowdAgent], target: Point, length: float) -> Point:
    """Return the end of a step towards a point, which is the point itself if that is near enough."""
    distance = span(agent.here, target)
    return target if distance <= length else between(agent.here, target, length / distance)


@kernel
def step_out(agent: Ref[CrowdAgent]) -> Point:
    """Return the end of a misplaced agent's next step."""
    return step_towards(agent, agent.exit.turn if agent.exit.found else agent.way_out, agent.speed * TICK)


@kernel
def keep_to_way_out(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Choose the way out again at a turn in it, if it is blocked or crowded, or once an agent is clear of all walls."""
    view, way = walls_of(crowd, agent), ref(agent.exit)
    may_overlap = way.radius < agent.radius if way.found else span(agent.here, agent.way_out) > 0
    is_stale = may_overlap and is_only_barred(view, agent.here, agent.radius)
    if way.found and not is_stale:
        lenient = lenient_view(view, OVER_ALL_BARRED)
        is_stale = (
            span(agent.here, way.turn) == 0 or sweep(ref(lenient), agent.here, step_out(agent), way.radius).share < 1
        )
    if is_stale or would_enter_wall(view, agent.here, step_out(agent), way.radius):
        choose_way_out(crowd, agent, agent.here)
    elif agent.stood > SLOT_TICKS and crowd.ticks % SLOT_TICKS == 0 and span(agent.here, agent.way_out) > 0:
        beside = shifted(agent.here, any_way(crowd), agent.radius)  # others are in the way, and may be there for good
        choose_way_out(crowd, agent, beside if sees(view, agent.here, beside, agent.radius / 8) else agent.here)
