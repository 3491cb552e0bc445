"""What an edit of the layout does to agents."""

from typing import Final

from navplugin.crowd.movement.move_check import MoveCheck, clear_the_way, halt
from navplugin.crowd.movement.ways_out import choose_way_out
from navplugin.crowd.planning.reservations import note_reroute
from navplugin.crowd.right_of_way.commitment import note_cut
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at, notify, walker_of, walls_of
from navplugin.crowd.state.kinds import IDLE, NOBODY, NOT_YIELDING
from navplugin.crowd.state.notices import (
    NOTICE_FLOOR_LOST,
    NOTICE_FLOOR_REGAINED,
    NOTICE_WANTS_SHORTCUT,
)
from navplugin.crowd.state.progress import shift_progress
from navplugin.grid.placing import SKIN, fits
from navplugin.grid.raycast import sees, sweep
from navplugin.grid.shapes import shares_in_box
from navplugin.grid.view import View
from navplugin.native.dialect import List, Ref, kernel, ref, sqrt
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Segment,
    between,
    box_around,
    box_of_both,
    boxes_meet,
    distance_to_box,
    span,
    squared_span,
    widened,
)
from navplugin.route.repair import BERTH_RADII, is_held_off, push_off
from navplugin.route.route import Route, aim_route, cost_left, distance_left, end_of

CLEARLY_SHORTER: Final = 0.9  # an agent changes to a route that is no more than this share of its own


@kernel
def note_floor(crowd: Ref[Crowd], agent: Ref[CrowdAgent], is_floorless: bool) -> None:
    """Tell the world if an agent's floor has gone, or come back."""
    if is_floorless != agent.is_floorless:
        agent.is_floorless = is_floorless
        notify(crowd, NOTICE_FLOOR_LOST if is_floorless else NOTICE_FLOOR_REGAINED, agent.row, NOBODY)


@kernel
def check_fit(crowd: Ref[Crowd], agent: Ref[CrowdAgent], feet: Point) -> None:
    """Find the way out for an agent that does not fit where it is. One whose floor is gone stays put."""
    view = walls_of(crowd, agent)
    if fits(view, feet, agent.radius):
        agent.way_out, agent.exit.found = feet, False
        note_floor(crowd, agent, False)
        return
    agent.exit.radius, agent.misplaced = agent.exit.radius if agent.misplaced else agent.radius, True
    note_floor(crowd, agent, not choose_way_out(crowd, agent, feet))


@kernel
def is_cut(route: Ref[Route], view: Ref[View], feet: Point, radius: float, edit: Box) -> bool:
    """Say whether an edit has blocked a route."""
    for index in range(route.stack.size - 1, -1, -1):
        following = route.stack.items[index].point
        if boxes_meet(box_around(feet, following, radius), edit):
            near = shares_in_box(Segment(feet.x, feet.y, following.x, following.y), widened(edit, radius))
            if near.first <= near.last and not sees(view, feet, following, radius):
                return True
        feet = following
    return boxes_meet(box_around(feet, feet, radius), edit) and not fits(view, feet, radius)


@kernel
def repair_route(crowd: Ref[Crowd], agent: Ref[CrowdAgent], edit: Box) -> bool:
    """Push an agent's route off an edit, and say whether that has made it clear."""
    walker, before = walker_of(crowd, agent), distance_left(ref(agent.route), agent.here)
    if not push_off(ref(agent.route), ref(walker), agent.way_out if agent.misplaced else agent.here, edit):
        return False
    shift_progress(agent, distance_left(ref(agent.route), agent.here) - before)
    agent.next_waypoint, agent.commitment.is_cut = -1, False
    return True


@kernel
def feel_edit(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, edit: Box, share: float) -> None:
    """Keep an agent safe from an edit made part of the way through its step, and ask for a route if it needs one."""
    agent = agent_at(crowd, row)
    feet, view = between(agent.here, agent.there, share), crowd.views.items[agent.view]
    if agent.misplaced or boxes_meet(box_around(feet, agent.there, agent.radius * SKIN), edit):
        was_misplaced = agent.misplaced
        walls = walls_of(crowd, agent)
        if (
            not was_misplaced
            or agent.is_floorless
            or fits(walls, feet, agent.radius)
            or not fits(walls, agent.way_out, agent.radius)
            or (agent.exit.found and boxes_meet(box_around(feet, agent.exit.turn, agent.radius), edit))
        ):
            check_fit(crowd, agent, feet)
        if not was_misplaced and (agent.misplaced or sweep(walls, feet, agent.there, agent.radius).share < 1):
            halt(agent, share)
            clear_the_way(crowd, check, row, share)
    if boxes_meet(agent.plan.box, edit) and (agent.plan.is_searched or not agent.plan.is_on_route):
        agent.plan.stale = True
    if agent.yielding.kind != NOT_YIELDING and is_cut(ref(agent.yielding.route), view, agent.here, agent.radius, edit):
        end_yield(crowd, agent)
    if agent.misplaced:
        repair_route(crowd, agent, edit)
        note_cut(crowd, agent)
    elif is_cut(ref(agent.route), view, agent.here, agent.radius, edit):
        if agent.task == IDLE:
            aim_route(ref(agent.route), agent.there)
            note_reroute(agent)
        elif not repair_route(crowd, agent, edit):
            note_cut(crowd, agent)
    elif is_held_off(ref(agent.route), agent.radius, edit):
        repair_route(crowd, agent, edit)


@kernel
def box_with_route(box: Box, route: Ref[Route]) -> Box:
    """Return the box round another and a route's waypoints."""
    for index in range(route.stack.size):
        box = box_of_both(box, box_around(route.stack.items[index].point, route.stack.items[index].point, 0.0))
    return box


@kernel
def feel_edits(crowd: Ref[Crowd], check: Ref[MoveCheck], row: int, edits: Ref[List[Box]], share: float) -> None:
    """Have an agent feel those of some edits that are near its way."""
    agent = agent_at(crowd, row)
    way = box_with_route(box_around(agent.here, agent.there, 0.0), ref(agent.route))
    if agent.yielding.kind != NOT_YIELDING:
        way = box_with_route(way, ref(agent.yielding.route))
    way = widened(way, BERTH_RADII * agent.radius)
    for index in range(edits.size):
        if agent.misplaced or boxes_meet(way, edits.items[index]) or boxes_meet(agent.plan.box, edits.items[index]):
            feel_edit(crowd, check, row, edits.items[index], share)


@kernel
def feel_openings(crowd: Ref[Crowd], row: int, openings: Ref[List[Box]]) -> None:
    """Ask for a search if a way through any opening could be clearly cheaper than an agent's route."""
    agent, walker = agent_at(crowd, row), walker_of(crowd, agent_at(crowd, row))
    if agent.task == IDLE or agent.commitment.is_firm:
        return
    goal = agent.goal if agent.route.beyond > 0 and agent.goal.x < FAR else end_of(ref(agent.route))
    to_link, from_link, quickest = FAR, FAR, FAR
    for index in range(walker.view.link_count):
        link = ref(walker.view.links[index])
        to_link = min(to_link, squared_span(agent.here, link.start))
        from_link, quickest = min(from_link, squared_span(link.end, goal)), min(quickest, link.duration)
    if walker.view.link_count:
        to_link, from_link, quickest = sqrt(to_link), sqrt(from_link), quickest * agent.speed
    least = FAR
    for index in range(openings.size):
        there = min(distance_to_box(agent.here, openings.items[index]), to_link + quickest)
        least = min(least, there + min(distance_to_box(goal, openings.items[index]), quickest + from_link))
    least = max(least, min(span(agent.here, goal), to_link + quickest + from_link))
    if least < CLEARLY_SHORTER * cost_left(ref(agent.route), ref(walker), agent.here):
        notify(crowd, NOTICE_WANTS_SHORTCUT, row, NOBODY)
