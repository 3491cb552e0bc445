"""Duties that go from place to place: a patrol, a wander, and a `go_to` that gets as near as it can."""

import math
from typing import TYPE_CHECKING

from navplugin._kernels import PointSampler, nearest_spot
from navplugin.errors import Xyz
from navplugin.layout.outlines import contains
from navplugin.world.duties.legs import NEVER, Shift, goal_at, place_of, ticks_in
from navplugin.world.duties.state import Anchor, Approach, Patrol, Wander
from navplugin.world.events import Event, EventKind
from navplugin.world.orders import Outcome
from navplugin.world.places import Goal

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

MAX_MISSES = 3  # legs of a wander that fail in a row, which end it
WANDER_DRAWS = 12  # for a spot that is worth the walk, and no costlier than the rest
ROOM_DRAWS = 200  # for one that is also in its room
DRAW_WORK = 60
SHORT_RADII = 4.0  # a shorter leg is a shuffle
APPROACH_TICKS = 10  # between looks for a way that has opened
CHUNK_SCAN_WORK = 20  # looking through a chunk's regions for the nearest


def post_number(duty: Patrol) -> int:
    """Return the index of the post that a patrol is heading for."""
    count = len(duty.posts)
    if not duty.back_and_forth:
        return duty.turn % count
    step = duty.turn % (2 * count - 2)
    return min(step, 2 * count - 2 - step)


def advance_patrol(shift: Shift, agent: "Agent", duty: Patrol) -> None:
    """Set out for the next post."""
    shift.walk(agent, goal_at(agent, duty.posts[post_number(duty)]), duty.patience)
    duty.is_walking, duty.due = True, NEVER


def end_patrol_leg(agent: "Agent", duty: Patrol, outcome: Outcome) -> bool:
    """Move on from a post that was reached or missed, and say whether there is any other left to try."""
    world, number = agent._world, post_number(duty)
    if outcome is Outcome.ARRIVED:
        duty.tried, duty.due = [number], world._ticks + ticks_in(duty.dice.between(*duty.wait))
        world._events.post(Event(EventKind.POST_REACHED, agent, agent.order, number))
    else:
        duty.tried, duty.due = [*duty.tried, number], world._ticks
        world._events.post(Event(EventKind.POST_SKIPPED, agent, agent.order, number))
    if len(duty.tried) == len(duty.posts):
        return False
    while post_number(duty) in duty.tried:
        duty.turn += 1
    return True


def wander_spot(shift: Shift, agent: "Agent", duty: Wander) -> Xyz | None:
    """Draw the next place to wander to."""
    home, room = goal_at(agent, duty.home), place_of(shift.world, duty.home)
    box = room._bounds() if room else None
    limit = duty.within or (box.right - box.left + box.top - box.bottom if box else None)
    if limit is None:
        return None  # its room has been removed

    def make() -> PointSampler:
        mesh = shift.mesh_for(agent)
        beside = nearest_spot(mesh, home.point, agent.radius, None)  # a crate may have landed on its home
        start = beside[0] if beside and math.dist(beside[0], home.point) < limit else home.point
        made = PointSampler(mesh, start, agent.radius, limit, True)
        shift.work += made.work()
        return made

    lottery, here = shift.shared(agent, (home.point, limit), make), agent.position
    found: list[tuple[float, bool, Xyz]] = []
    for _ in range(ROOM_DRAWS):
        shift.work += DRAW_WORK
        if not (drawn := lottery.draw(duty.dice.roll())):
            break
        spot, cost = drawn
        if room is None or (contains(room.outline, *spot[:2]) and abs(spot[2] - room.z) < home.deck):
            found.append((cost, math.dist(spot, here) < SHORT_RADII * agent.radius, spot))
            if found[-1][:2] == (1, False) or len(found) == WANDER_DRAWS:
                break
    return min(found, key=lambda each: each[:2])[2] if found else None


def advance_wander(shift: Shift, agent: "Agent", duty: Wander) -> None:
    """Set out for another spot. With none to draw, head for home, which takes its patience to fail."""
    spot = wander_spot(shift, agent, duty)
    if spot is None and duty.within is None and place_of(shift.world, duty.home) is None:
        agent._end_order(Outcome.UNREACHABLE)
        return
    shift.walk(agent, goal_at(agent, Anchor(spot) if spot else duty.home), duty.patience)
    duty.is_walking, duty.due = True, NEVER


def end_wander_leg(agent: "Agent", duty: Wander, outcome: Outcome) -> bool:
    """Wait at a spot, or try another; and say whether that is still worth doing."""
    has_arrived = outcome is Outcome.ARRIVED
    duty.misses = 0 if has_arrived else duty.misses + 1
    duty.due = agent._world._ticks + (ticks_in(duty.dice.between(*duty.wait)) if has_arrived else 0)
    return duty.misses < MAX_MISSES


def nearest_aim(shift: Shift, agent: "Agent", goal: Goal) -> tuple[Xyz, bool] | None:
    """Return the nearest place to a goal that an agent can reach, and whether that will do for the goal."""
    mesh, here = shift.mesh_for(agent), agent.position

    def make() -> tuple[Xyz, bool] | None:
        found = nearest_spot(mesh, goal.point, agent.radius, here)
        shift.work += 0 if found and found[1] else CHUNK_SCAN_WORK * len(shift.world._grid._chunks)
        return found

    found = shift.shared(agent, (goal.point, mesh.component_at(here, agent.radius), "aim"), make)
    return found and (found[0], goal.is_met_by(*found))


def advance_approach(shift: Shift, agent: "Agent", duty: Approach) -> None:
    """Head for the goal if there is a way, or else for the nearest place; and give up after waiting there."""
    duty.due = shift.now + APPROACH_TICKS
    is_on_course = duty.is_walking and duty.is_complete and agent._traveller not in shift.world._router.routeless
    if is_on_course or agent._crossing:
        return
    goal = goal_at(agent, duty.goal)
    aim, is_complete = nearest_aim(shift, agent, goal) or (None, False)
    is_new = aim and (
        duty.aim is None or is_complete != duty.is_complete or math.dist(aim, duty.aim.point) > agent.radius
    )
    if aim and is_new:
        shift.walk(agent, goal if is_complete else goal_at(agent, Anchor(aim)), duty.patience)
        duty.aim, duty.is_complete, duty.is_walking = Anchor(aim), is_complete, True
    elif not duty.is_walking:
        left = ticks_in(duty.patience) - duty.waited
        if left <= 0:
            agent._end_order(Outcome.UNREACHABLE)
        duty.due = shift.now + min(left, APPROACH_TICKS)
        duty.waited += duty.due - shift.now


def end_approach_leg(agent: "Agent", duty: Approach, outcome: Outcome) -> bool:
    """Say whether a `go_to` goes on: only to wait at the nearest place."""
    duty.due = agent._world._ticks
    return outcome is Outcome.ARRIVED and not duty.is_complete
