"""Merges what an agent's copy in the planner snapshot has decided on another thread, as far as that still holds.

The copy thought one tick ahead. It may be late, and the game may have changed anything meanwhile. Nothing here
bears on safety, which is the move check's.
"""

from typing import Final

from navplugin.crowd.edits import is_cut
from navplugin.crowd.planning.reservations import shift_window
from navplugin.crowd.state.agent import CrowdAgent, active_route
from navplugin.crowd.state.clock import SLOT_TICKS, SLOTS
from navplugin.crowd.state.crowd import Crowd, walker_of
from navplugin.crowd.state.kinds import AGENT, CHASING, NOT_YIELDING
from navplugin.crowd.tick import review_age
from navplugin.grid.raycast import sees
from navplugin.native.dialect import List, Ref, deep_copy, kernel, ref, struct
from navplugin.native.geometry import FAR, Box, Point, span
from navplugin.route.route import Route, Waypoint, mend, tether

EVERYWHERE: Final = FAR / 2


@struct
class Versions:
    """What an agent was like when it was copied, by which to tell who has changed what since."""

    reroutes: int
    order: int
    route: int  # editions
    yielding: int


@struct
class NextWaypoint:
    """The waypoint that a copy had next at the end of its step, before it thought; and how it stood there."""

    index: int
    point: Point
    feet: Point
    radius: float
    view: int


@kernel
def next_waypoint_of(copy: Ref[CrowdAgent]) -> NextWaypoint:
    """Return that for a copy that has just finished its step. The index is -1 if it has no route."""
    index = copy.route.stack.size - 1
    point = copy.route.stack.items[index].point if index >= 0 else copy.here
    return NextWaypoint(index, point, copy.here, copy.radius, copy.view)


@kernel
def take_next_waypoint(agent: Ref[CrowdAgent], versions: Versions, found: NextWaypoint) -> None:
    """Spare an agent the raycasts that tether its route, if its copy has ended the same step on the same route."""
    route = ref(agent.route)
    if agent.kind != AGENT or agent.next_waypoint >= 0 or agent.yielding.kind != NOT_YIELDING or agent.misplaced:
        return
    if (
        agent.reroutes == versions.reroutes
        and route.edition == versions.route
        and agent.radius == found.radius
        and agent.view == found.view
        and span(agent.left_from, agent.there) > 0
        and span(agent.there, found.feet) + span(agent.there, agent.preferred) == 0
        and 0 <= found.index < route.stack.size
        and span(route.stack.items[found.index].point, found.point) == 0
    ):
        agent.next_waypoint, route.frayed = found.index, True


@kernel
def take_route(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], own: Ref[Route], new: Ref[Route], feet: Point, edited: bool
) -> bool:
    """Give an agent a route that was made for other feet, unless it cannot join it, or an edit has cut it."""
    walker, has_moved = walker_of(crowd, agent), span(feet, agent.here) > 0
    if has_moved and not sees(walker.view, agent.here, feet, agent.radius):
        return False
    if edited and is_cut(new, walker.view, feet, agent.radius, Box(-EVERYWHERE, -EVERYWHERE, EVERYWHERE, EVERYWHERE)):
        return False
    deep_copy(List[Waypoint], ref(new.stack), ref(own.stack))
    own.frayed, own.beyond, own.edition = new.frayed, new.beyond, own.edition + 1
    if has_moved:
        tether(own, ref(walker), feet, agent.here)
    return True


@kernel
def take_yield(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], copy: Ref[CrowdAgent], versions: Versions, edited: bool
) -> bool:
    """Give an agent its copy's yield, and say whether it could."""
    is_new = copy.yielding.kind != NOT_YIELDING and copy.yielding.route.edition != versions.yielding
    if is_new and not take_route(crowd, agent, ref(agent.yielding.route), ref(copy.yielding.route), copy.here, edited):
        return False
    route, until = agent.yielding.route, agent.yielding.until
    agent.yielding = copy.yielding
    agent.yielding.route, agent.yielding.until = route, max(until, copy.yielding.until)
    return True


@kernel
def take_progress(agent: Ref[CrowdAgent], copy: Ref[CrowdAgent]) -> None:
    """Give an agent its copy's passage, progress and request for a detour."""
    own, samples, avoid = agent.progress, agent.passage.samples, agent.avoid
    agent.progress, agent.passage, agent.avoid = copy.progress, copy.passage, copy.avoid
    copy.passage.samples, copy.avoid, agent.detour_worth = samples, avoid, copy.detour_worth
    agent.progress.gained_at = max(own.gained_at, copy.progress.gained_at)
    agent.progress.moved_at = max(own.moved_at, copy.progress.moved_at)
    agent.progress.patience_from = max(own.patience_from, copy.progress.patience_from)


@kernel
def take_plan(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], copy: Ref[CrowdAgent], thought_at: int, is_alike: bool
) -> None:
    """Give an agent its copy's plan, without the slots that have ended since, and the route that it mended for that."""
    agent.plan = copy.plan
    route, mended = active_route(agent), active_route(copy)
    if copy.plan.age == 0 and route.frayed:
        if is_alike and agent.task != CHASING and span(agent.here, copy.here) == 0:
            deep_copy(List[Waypoint], ref(mended.stack), ref(route.stack))
            route.frayed = mended.frayed
        else:
            walker = walker_of(crowd, agent)
            mend(route, ref(walker), agent.here)
    for _ in range(min(crowd.ticks // SLOT_TICKS - thought_at // SLOT_TICKS, SLOTS)):
        shift_window(ref(agent.plan))
        review_age(agent)


@kernel
def merge_agent(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], copy: Ref[CrowdAgent], versions: Versions, thought_at: int, edited: bool
) -> bool:
    """Take a copy's decisions, and say whether the agent is still about the same business as it."""
    if agent.reroutes != versions.reroutes or agent.misplaced or copy.misplaced:
        return False
    is_alike = agent.task == copy.task and agent.route.edition == versions.route
    if is_alike and copy.route.edition != versions.route and agent.task != CHASING:
        is_alike = take_route(crowd, agent, ref(agent.route), ref(copy.route), copy.here, edited)
    if is_alike:
        agent.claimed, agent.gathering, agent.is_new = copy.claimed, copy.gathering, copy.is_new
    if not take_yield(crowd, agent, copy, versions, edited):
        return False
    if agent.order != versions.order:
        copy.progress.committed_until = agent.progress.committed_until
    take_progress(agent, copy)
    take_plan(crowd, agent, copy, thought_at, is_alike)
    return agent.order == versions.order
