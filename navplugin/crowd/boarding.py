"""What the crowd does about links: waiting beside one, and finding room at its far end."""

from typing import Final

from navplugin.crowd.errands import LANE_MARGIN, begin_errand, mind_the_others
from navplugin.crowd.spots import Flood, Lane, begin_flood, find_spot, is_in_lanes, keep_off_route
from navplugin.crowd.state import (
    AWAITING,
    NOBODY,
    PASSING,
    SLOT,
    Crowd,
    Mover,
    is_solid,
    mover_at,
    same_deck,
    walker_of,
)
from navplugin.grid.placing import Place, nearest_place, snap_reach
from navplugin.native.dialect import List, Ref, append, kernel, ref
from navplugin.native.geometry import Point, span
from navplugin.route.route import end_of

NEARING_RADII: Final = 12.0  # an agent this far along its route from a link joins the queue for it
BOARDING_RADII: Final = 0.25  # and this near it is there
WAITING_RADII: Final = 60.0  # how far it goes to be out of the way
MOUTH_ROOM: Final = 1.3  # of two radii: how far from either end of the link it waits
LINK_LURE: Final = 1.3  # how much nearness to the link counts in choosing where to wait, against the walk there
LANDING_RADII: Final = 5.0  # how far from a link's end an agent comes out, if someone stays on that


@kernel
def keep_off_line(flood: Ref[Flood], points: Ref[List[Point]], room: float) -> None:
    """Keep the spot off a line."""
    for index in range(1, points.size):
        append(Lane, ref(flood.keep_out), Lane(points.items[index - 1], points.items[index], room))


@kernel
def wait_beside(
    crowd: Ref[Crowd], row: int, near: Point, far: Point, holder: int, way_off: Ref[List[Point]], flood: Ref[Flood]
) -> None:
    """For the next two slots keep an agent clear of a link's ends, of its holder's way there, and of a way off it."""
    mover, first = mover_at(crowd, row), mover_at(crowd, holder)
    if mover.errand.kind == PASSING or mover.misplaced:
        return
    room = LANE_MARGIN * (mover.radius + first.radius)
    begin_flood(flood, walker_of(crowd, mover), mover.here, WAITING_RADII * mover.radius)
    append(Lane, ref(flood.keep_out), Lane(near, near, MOUTH_ROOM * room))
    append(Lane, ref(flood.keep_out), Lane(far, far, MOUTH_ROOM * room))
    if is_solid(first):
        keep_off_route(flood, ref(first.route), first.here, flood.limit, room)
    keep_off_line(flood, way_off, room)
    mover.errand.until = crowd.now + 2 * SLOT
    if mover.errand.kind == AWAITING and not is_in_lanes(flood, ref(flood.keep_out), end_of(ref(mover.errand.route))):
        return
    mind_the_others(crowd, row, flood)
    flood.lure, flood.lure_weight = near, LINK_LURE if mover.route.beyond > 0 else 0.0
    flood.barrier = Lane(near, near, room)
    if not find_spot(flood):
        flood.keep_out.items[0].room, flood.keep_out.items[1].room = room, room  # in a tight place, just clear will do
        if not find_spot(flood):
            append(Point, ref(flood.way), mover.here)
    begin_errand(crowd, mover, AWAITING, flood)


@kernel
def who_stands_at(crowd: Ref[Crowd], mover: Ref[Mover], p: Point) -> int:
    """Return someone else whom an agent would overlap at a point, or NOBODY."""
    for row in range(crowd.rows.size):
        other = mover_at(crowd, row)
        is_other = other != mover and is_solid(other) and other.stands_for != mover.row
        if is_other and span(other.here, p) < mover.radius + other.radius and same_deck(crowd, other.here, p):
            return row
    return NOBODY


@kernel
def place_at_end(crowd: Ref[Crowd], mover: Ref[Mover], end: Point) -> Place:
    """Return where an agent fits at a link's end, on that deck."""
    view = crowd.views.items[0]
    return nearest_place(view, end, mover.radius, snap_reach(view, mover.radius) + view.grid.lattice.cell)


@kernel
def free_place_near(crowd: Ref[Crowd], mover: Ref[Mover], p: Point, flood: Ref[Flood]) -> Place:
    """Return the nearest place to a point, by foot, where an agent would overlap nobody."""
    walker = walker_of(crowd, mover)
    walker.view = crowd.views.items[0]  # not beyond a door that it has yet to open
    begin_flood(flood, walker, p, LANDING_RADII * mover.radius)
    for row in range(crowd.rows.size):
        other = mover_at(crowd, row)
        room = mover.radius + other.radius
        if other != mover and is_solid(other) and span(other.here, p) < flood.limit + room:
            append(Lane, ref(flood.keep_out), Lane(other.here, other.here, room))
    if not find_spot(flood):
        return Place(False, p)
    return Place(True, flood.way.items[flood.way.size - 1])
