"""Tracks: the lines that a plan may follow. The route is one, and so is the route bent round whoever is met on it."""

from typing import Final

from navplugin.crowd.planning.reservations import Traffic, first_met
from navplugin.crowd.planning.timing import Timing
from navplugin.crowd.state.clock import SLOT, SLOTS
from navplugin.grid.raycast import sees, sweep
from navplugin.native.dialect import Ref, append, blank, fabs, kernel, ref, struct
from navplugin.native.geometry import TINY, Point, Vec, between, dot, norm, shifted, span, towards, unit
from navplugin.route.route import Cursor, Route, Waypoint, cursor_at, push_waypoint, walked_on
from navplugin.route.walker import Walker

PASSING_GAP: Final = 1.1  # of two radii: how far apart two pass each other
WIDEST_SWERVE: Final = 2.5  # of two radii
SWERVE_STRIDES: Final = 4.0  # over this distance a track leaves its line, and rejoins it
THIN_SHARE: Final = 0.8  # of the radius: a step slides round what a ray this wide misses
TRACK_POINTS: Final = 200  # of a route: more than any window reaches


@struct
class Swerve:
    """Where a track must move sideways, and how far, to get past someone."""

    start: float  # along the track
    end: float
    left: float  # 0 if that is impossible
    right: float


@kernel
def swerve_round(timing: Ref[Timing], traffic: Ref[Traffic], slot: int) -> Swerve:
    """Return how a walk could get past whoever it meets in a slot, if both kept their courses."""
    if slot == SLOTS:
        return blank(Swerve)
    start, end = timing.cursors[slot].point, timing.cursors[slot + 1].point
    taken = first_met(traffic, slot, start, end)
    course, stride, room = towards(start, end), span(start, end), PASSING_GAP * taken.room
    closing = Vec(end.x - start.x - taken.end.x + taken.start.x, end.y - start.y - taken.end.y + taken.start.y)
    rate, way = norm(closing.x, closing.y) + TINY, unit(closing.x, closing.y)
    offset, effect = Vec(taken.start.x - start.x, taken.start.y - start.y), dot(way, course)
    miss = way.x * offset.y - way.y * offset.x  # how far to the left the other goes by
    if stride == 0 or fabs(effect) * WIDEST_SWERVE < 1:
        return blank(Swerve)
    miss = miss if effect > 0 else -miss
    abreast, passing = timing.walked[slot] + stride * dot(offset, way) / rate, stride * room / 2 / rate
    left, right = (room + miss) / fabs(effect), (room - miss) / fabs(effect)
    return Swerve(max(abreast - passing, 0.0), abreast + min(passing, SLOTS * stride), left, right)


@kernel
def beside(walker: Ref[Walker], cursor: Cursor, offset: float) -> Point:
    """Return the point some way to the left of a track, or as far as the walls allow."""
    end = shifted(cursor.point, Vec(-cursor.direction.y, cursor.direction.x), offset)
    hit = sweep(walker.view, cursor.point, end, walker.radius)
    end = between(cursor.point, end, hit.share * (1.0 if hit.share >= 1 else 0.95))
    return Point(end.x, end.y, hit.z)


@kernel
def bend_track(
    track: Ref[Route], walker: Ref[Walker], feet: Point, swerve: Swerve, offset: float, bent: Ref[Route]
) -> bool:
    """Copy a track with a part of it moved to the left, and say whether that has made another that is clear."""
    start, thin = cursor_at(track, feet), THIN_SHARE * walker.radius
    first, last = walked_on(track, start, swerve.start), walked_on(track, start, swerve.end)
    out, back = beside(walker, first, offset), beside(walker, last, offset)
    shift = max(span(first.point, out), span(last.point, back))
    if shift <= min(fabs(offset), walker.radius) / 4 or not sees(walker.view, out, back, thin):
        return False
    leaves, rejoins, lead = first, last, SWERVE_STRIDES * walker.speed * SLOT
    for halvings in range(2, -1, -1):
        before = walked_on(track, start, max(swerve.start - lead / (1 << halvings), 0.0))
        after = walked_on(track, last, lead / (1 << halvings))
        leaves = before if sees(walker.view, before.point, out, thin) else leaves
        rejoins = after if sees(walker.view, back, after.point, thin) else rejoins
    bent.stack.size = 0
    for index in range(max(rejoins.ahead - TRACK_POINTS, 0), rejoins.ahead + 1):
        append(Waypoint, ref(bent.stack), track.stack.items[index])
    push_waypoint(bent, rejoins.point)
    push_waypoint(bent, back)
    push_waypoint(bent, out)
    push_waypoint(bent, leaves.point)
    for index in range(leaves.ahead + 1, track.stack.size):
        push_waypoint(bent, track.stack.items[index].point)
    while bent.stack.size > 1 and span(feet, bent.stack.items[bent.stack.size - 1].point) == 0:
        bent.stack.size -= 1
    return True
