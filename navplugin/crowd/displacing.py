"""Takes an agent to where the game says that it is, with its route still joined to its feet if that can be."""

from typing import Final

from navplugin.crowd.edits import check_footing
from navplugin.crowd.errands import end_errand
from navplugin.crowd.moving import clear_the_way, halt
from navplugin.crowd.offers import THIN_RADII, end_here, offered_velocity
from navplugin.crowd.pushing import finish_push
from navplugin.crowd.state import AGENT, IDLE, NO_ERRAND, TICK, Crowd, Drive, Mover, mover_at, same_deck, walker_of
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.tick import wake_crowd
from navplugin.grid.landing import on_floor_below
from navplugin.grid.levels import SUNK_HEADROOMS, level_under_feet
from navplugin.grid.placing import Place, fits, nearest_place, snap_reach
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import Grid, on_ground
from navplugin.grid.view import View
from navplugin.native.dialect import Ref, blank, ceil, fabs, kernel, ref, to_int
from navplugin.native.geometry import FAR, Point, Vec, between, norm, span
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
def feet_of(view: Ref[View], mover: Ref[Mover], p: Point) -> Place:
    """Return where an agent fits under a body. One that leans out over a ledge keeps to its deck until it falls."""
    grid, reach = view.grid, snap_reach(view, mover.radius)
    sunk = SUNK_HEADROOMS * grid.lattice.headroom
    if p.z > mover.here.z - sunk and span(p, mover.here) < reach + mover.speed * TICK:
        level = Point(p.x, p.y, floor_below(grid, p, mover.here.z))
        if fits(view, level, mover.radius):
            return Place(True, on_ground(grid, level))
        place = nearest_place(view, level, mover.radius, reach)
        if place.found:
            return place
    height = floor_below(grid, p, -FAR)
    if height == -FAR:
        height = on_floor_below(grid, p, reach).z
        height = height if height - p.z < grid.lattice.headroom else p.z  # else it has fallen off the level
    return nearest_place(view, Point(p.x, p.y, height), mover.radius, reach)


@kernel
def next_of(route: Ref[Route]) -> Point:
    """Return a route's next waypoint."""
    return route.stack.items[route.stack.size - 1].point


@kernel
def rejoin_route(crowd: Ref[Crowd], mover: Ref[Mover], route: Ref[Route], before: Point, is_walkable: bool) -> bool:
    """Join a route to feet that have been moved, and say whether that could be done."""
    walker, thin = walker_of(crowd, mover), THIN_RADII * mover.radius
    if not (is_walkable or sees(walker.view, mover.here, next_of(route), mover.radius)):
        return False
    tether(route, ref(walker), before, mover.here)
    if sees(walker.view, mover.here, next_of(route), thin):
        return True
    if sees(walker.view, before, next_of(route), thin):
        push_waypoint(route, before)
    return True  # if an edit has cut the route, that is seen to elsewhere


@kernel
def follow_body(crowd: Ref[Crowd], mover: Ref[Mover], feet: Point) -> bool:
    """Move an agent that is taking no step, and say whether its route has come with it."""
    before, offer = mover.here, mover.drive.offer
    is_at_post = mover.task == IDLE and mover.errand.kind == NO_ERRAND and distance_left(ref(mover.route), before) == 0
    mover.here, mover.there, mover.wish_ahead = feet, feet, -1
    if span(before, feet) > max(LEAP_RADII * mover.radius, 8 * mover.speed * TICK):
        return False
    is_walkable = sees(crowd.views.items[0], before, feet, THIN_RADII * mover.radius)
    if mover.recording:
        record(ref(mover.trail), feet)
    if mover.errand.kind != NO_ERRAND and not rejoin_route(crowd, mover, ref(mover.errand.route), before, is_walkable):
        end_errand(crowd, mover)
    if is_at_post and is_walkable and offer.x == 0 and offer.y == 0:
        end_here(ref(mover.route), feet)
        return True
    return (is_walkable or not mover.recording) and rejoin_route(crowd, mover, ref(mover.route), before, is_walkable)


class BodyControls:
    """What the game may do to agents' bodies, and read of them."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def hand_over(self, row: int, by_game: bool) -> None:
        """Say who moves an agent from now on."""
        mover = mover_at(ref(self.table.crowd), row)
        if by_game != mover.drive.by_game:
            self.stop_short(mover)
            mover.drive, mover.shown.z = blank(Drive), FAR
            mover.drive.by_game = by_game

    def is_moved_by_game(self, row: int) -> bool:
        """Say whether the game moves an agent."""
        return mover_at(ref(self.table.crowd), row).drive.by_game

    def displace(self, row: int, position: tuple[float, float, float]) -> int:
        """Take an agent to where its body is, unless it is on a link. If it has not FOLLOWED, it has lost its route."""
        crowd, mover = ref(self.table.crowd), mover_at(ref(self.table.crowd), row)
        p, drive, still = Point(position[0], position[1], position[2]), ref(mover.drive), STILL_RADII * mover.radius
        last = Point(mover.here.x + drive.stray.x, mover.here.y + drive.stray.y, mover.here.z + drive.lift)
        if mover.kind != AGENT:
            return FOLLOWED
        if drive.by_game and span(p, last) + fabs(p.z - last.z) < still:
            drive.relapses, drive.has_alighted = 0 if drive.has_alighted else drive.relapses, False
            return FOLLOWED
        place, feet = feet_of(crowd.views.items[0], mover, p), between(mover.here, mover.there, self.table.share)
        if (
            not drive.by_game
            and span(p, feet) < still + SINGLE * norm(p.x, p.y)
            and same_deck(crowd, place.point, feet)
        ):
            return FOLLOWED
        self.stop_short(mover)
        is_followed = self.move_feet(mover, place)
        if drive.by_game:
            drive.stray, drive.lift = Vec(p.x - mover.here.x, p.y - mover.here.y), p.z - mover.here.z
        elif is_followed:
            mover.left_from = mover.here
            finish_push(crowd, mover)
        if drive.has_alighted:
            drive.relapses, drive.has_alighted = 0 if is_followed else drive.relapses + 1, False
            if drive.relapses >= RELAPSES:
                drive.relapses = 0
                return RELAPSED
        return FOLLOWED if is_followed else STRAYED

    @kernel
    def stop_short(self, mover: Ref[Mover]) -> None:
        """End an agent's step where it now is."""
        wake_crowd(ref(self.table.crowd))
        if mover.kind == AGENT and span(mover.here, mover.there) > 0:
            start, walker = mover.here, walker_of(ref(self.table.crowd), mover)
            halt(mover, self.table.share)
            tether(ref(mover.route), ref(walker), start, mover.here)
            clear_the_way(ref(self.table.crowd), ref(self.table.work.check), mover.row, self.table.share)

    @kernel
    def move_feet(self, mover: Ref[Mover], place: Place) -> bool:
        """Put an agent's feet at a place, and say whether it needs no new start."""
        crowd, is_followed = ref(self.table.crowd), mover.misplaced
        if mover.misplaced or not place.found:  # it is put back to work once it fits again
            mover.here, mover.there, mover.wish_ahead = place.point, place.point, -1
            check_footing(crowd, mover, mover.here)
        else:
            is_followed = follow_body(crowd, mover, place.point)
        clear_the_way(crowd, ref(self.table.work.check), mover.row, self.table.share)
        return is_followed

    def has_alighted(self, row: int) -> bool:
        """Say whether an agent has come off a link since the game last said where its body is."""
        return mover_at(ref(self.table.crowd), row).drive.has_alighted

    def lift(self, row: int) -> float:
        """Return how far above its feet the game last put an agent's body."""
        return mover_at(ref(self.table.crowd), row).drive.lift

    def push(self, row: int, x: float, y: float, seconds: float) -> None:
        """Add to what an agent has yet to be pushed by. One on a link is out of reach."""
        mover = mover_at(ref(self.table.crowd), row)
        if mover.kind == AGENT and (x != 0 or y != 0):
            wake_crowd(ref(self.table.crowd))
            mover.push.left = Vec(mover.push.left.x + x, mover.push.left.y + y)
            mover.push.ticks = max(mover.push.ticks, 1, to_int(ceil(seconds / TICK - 1e-9)))

    def desired_velocity(self, row: int) -> tuple[float, float, float]:
        """Return the velocity that an agent is offered; or its own, if it needs no offer."""
        mover = mover_at(ref(self.table.crowd), row)
        if mover.kind != AGENT or not mover.drive.by_game:
            return self.table.velocity(row)
        offer = offered_velocity(mover)
        return offer.x, offer.y, offer.z

    def pace(self, row: int) -> float:
        """Return how fast an agent seems to walk."""
        gait = ref(mover_at(ref(self.table.crowd), row).gait)
        return gait.pace if gait.is_walking else 0.0
