"""What the crowd does about links: waiting beside one, and finding room at its far end."""

from typing import Final

from navplugin.crowd.right_of_way.free_places import (
    Capsule,
    Flood,
    add_route,
    bar_way,
    begin_flood,
    find_free_place,
    is_in_capsules,
)
from navplugin.crowd.right_of_way.yielding import CLEAR_MARGIN, begin_yield, keep_off_others
from navplugin.crowd.state.agent import CrowdAgent, is_solid
from navplugin.crowd.state.clock import SLOT
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck, walker_of, walls_of
from navplugin.crowd.state.kinds import AWAITING, NOBODY, PASSING
from navplugin.grid.placing import Place, nearest_place, snap_reach
from navplugin.grid.view import LinkLine
from navplugin.native.dialect import NULL, List, Ref, append, fabs, kernel, ref, refs_of
from navplugin.native.geometry import Point, span
from navplugin.route.route import Route, end_of

NEARING_RADII: Final = 12.0  # an agent this far along its route from a link joins the queue for it
BOARDING_RADII: Final = 0.25  # and this near it is there
WAITING_RADII: Final = 60.0  # how far it goes to be out of the way
LINK_END_ROOM: Final = 1.3  # of two radii: how far from either end of the link it waits
LINK_BIAS: Final = 1.3  # how much nearness to the link counts in choosing where to wait, against the walk there
LANDING_RADII: Final = 5.0  # how far from a link's end an agent comes out, if someone stays on that


@kernel
def link_ahead(crowd: Ref[Crowd], agent: Ref[CrowdAgent], route: Ref[Route]) -> Ref[LinkLine]:
    """Return the link that starts nearest to the end of an agent's route, or NULL if none is near."""
    view, end, least = crowd.views.items[agent.view], end_of(route), 2 * crowd.widest_agent
    nearest: Ref[LinkLine] = NULL
    for index in range(view.link_count):
        link = ref(view.links[index])
        if span(link.start, end) + fabs(link.start.z - end.z) < least:
            nearest, least = link, span(link.start, end) + fabs(link.start.z - end.z)
    return nearest


@kernel
def keep_off_line(flood: Ref[Flood], points: Ref[List[Point]], room: float) -> None:
    """Keep the place sought off a line."""
    for index in range(1, points.size):
        append(Capsule, ref(flood.keep_out), Capsule(points.items[index - 1], points.items[index], room))


@kernel
def wait_beside(
    crowd: Ref[Crowd], row: int, near: Point, far: Point, holder: int, way_off: Ref[List[Point]], flood: Ref[Flood]
) -> None:
    """For the next two slots keep an agent clear of a link's ends, of its holder's way there, and of a way off it."""
    agent, first = agent_at(crowd, row), agent_at(crowd, holder)
    if agent.yielding.kind == PASSING or agent.misplaced:
        return
    room = CLEAR_MARGIN * (agent.radius + first.radius)
    begin_flood(flood, walker_of(crowd, agent), agent.here, WAITING_RADII * agent.radius)
    append(Capsule, ref(flood.keep_out), Capsule(near, near, LINK_END_ROOM * room))
    append(Capsule, ref(flood.keep_out), Capsule(far, far, LINK_END_ROOM * room))
    if is_solid(first):
        add_route(ref(flood.keep_out), ref(first.route), first.here, flood.limit, room)
    keep_off_line(flood, way_off, room)
    agent.yielding.until = crowd.now + 2 * SLOT
    if agent.yielding.kind == AWAITING and not is_in_capsules(
        flood, ref(flood.keep_out), end_of(ref(agent.yielding.route))
    ):
        return
    keep_off_others(crowd, row, flood)
    flood.bias_to, flood.bias = near, LINK_BIAS if agent.route.beyond > 0 else 0.0
    bar_way(flood, near, room)
    if not find_free_place(flood):
        flood.keep_out.items[0].room, flood.keep_out.items[1].room = room, room  # in a tight place, just clear will do
        if not find_free_place(flood):
            append(Point, ref(flood.way), agent.here)
    begin_yield(crowd, agent, AWAITING, flood)


@kernel
def who_stands_at(crowd: Ref[Crowd], agent: Ref[CrowdAgent], p: Point) -> int:
    """Return someone else whom an agent would overlap at a point, or NOBODY."""
    for other in refs_of(crowd.rows):
        is_other = other != agent and is_solid(other) and other.stands_for != agent.row
        if is_other and span(other.here, p) < agent.radius + other.radius and same_deck(crowd, other.here, p):
            return other.row
    return NOBODY


@kernel
def place_at_end(crowd: Ref[Crowd], agent: Ref[CrowdAgent], end: Point) -> Place:
    """Return where an agent fits at a link's end, on that deck."""
    view = walls_of(crowd, agent)
    return nearest_place(view, end, agent.radius, snap_reach(view, agent.radius) + view.grid.lattice.cell)


@kernel
def free_place_near(crowd: Ref[Crowd], agent: Ref[CrowdAgent], p: Point, flood: Ref[Flood]) -> Place:
    """Return the nearest place to a point, by foot, where an agent would overlap nobody."""
    walker = walker_of(crowd, agent)
    walker.view = walls_of(crowd, agent)  # not beyond a door that it has yet to open
    begin_flood(flood, walker, p, LANDING_RADII * agent.radius)
    for other in refs_of(crowd.rows):
        room = agent.radius + other.radius
        if other != agent and is_solid(other) and span(other.here, p) < flood.limit + room:
            append(Capsule, ref(flood.keep_out), Capsule(other.here, other.here, room))
    if not find_free_place(flood):
        return Place(False, p)
    return Place(True, flood.way.items[flood.way.size - 1])
