"""Makes the pursuers' wishes, the most senior first: ranks them, gives out places, and steers each clear."""

from typing import Final

from navplugin.crowd.pursuit.avoidance import Avoidance, avoiding, off_leaders_line
from navplugin.crowd.pursuit.courses import eased, heads_off
from navplugin.crowd.pursuit.packs import is_led_by, is_steered
from navplugin.crowd.pursuit.rings import Ring, give_out_places
from navplugin.crowd.state import (
    CHASING,
    FLEEING,
    HUNTING,
    NOBODY,
    SLOT_TICKS,
    TICK,
    WALKING_SHARE,
    Crowd,
    Mover,
    mover_at,
    way_left,
)
from navplugin.crowd.wishing import finish_wish, last_velocity, wish_for_way
from navplugin.native.dialect import List, Ref, append, fabs, free, kernel, ref, resize, sqrt, struct
from navplugin.native.geometry import FAR, Vec, clamp, dot, norm, scaled, shifted, span, towards, unit
from navplugin.native.heap import Entry, heap_pop, heap_push
from navplugin.route.route import cursor_at, end_of, walked_on

PRIORITY_RADII: Final = 1e4  # one step of priority counts as being this much nearer,
INCUMBENT_RADII: Final = 1.0  # and having a place as this much, or more beside the target: the one astern can drop back
GATHER_RADII: Final = 14.0  # a hunter this near its reach is given a place
RUNNING_ROOM: Final = 8.0  # in radii squared: what each of a running pack adds to the square of the next one's distance
HEADWAY: Final = 0.45  # each follower keeps this many seconds further back than the one before,
FILE_MOST: Final = 6  # up to this many
GLANCE_RADII: Final = 2.0  # how far along its route a pursuer looks
PRESSING_SECONDS: Final = 1.5  # one that its pack keeps in one place this long stands,
FREE_SHARE: Final = 0.6  # until it could go at this share of the velocity that it wants
STIR_SHARE: Final = 2.0  # times the speed below which one that is hemmed in stands: at this it sets off again


@struct
class Steering:
    """The memory in which pursuers steer."""

    queue: List[Entry]
    order: List[int]  # the pursuers, the most senior first
    first: List[int]  # for each row, the most senior that is after it,
    following: List[int]  # and the next of the same pack
    waiting: List[int]
    ring: Ring
    near: Avoidance


@kernel
def free_steering(work: Ref[Steering]) -> None:
    """Free the steering's memory."""
    free(work.queue.items)
    free(work.order.items)
    free(work.first.items)
    free(work.following.items)
    free(work.waiting.items)
    free(work.ring.hunters.items)
    free(work.ring.arc_of.items)
    free(work.ring.by_bearing.items)
    free(work.ring.placed.items)
    free(work.ring.pools.items)
    free(work.near.barriers.items)
    free(work.near.rows.items)
    free(work.near.walls.items)


@kernel
def lag_of(mover: Ref[Mover]) -> float:
    """Return how far a pursuer is behind where it wants to be. Of fugitives, the safest leads."""
    if mover.pursuit.style == FLEEING:
        return -mover.pursuit.distance
    left, centre = way_left(mover), mover.pursuit.ground
    if mover.sees_target and mover.pursuit.style == HUNTING:
        return span(mover.here, centre) - mover.pursuit.distance
    return left + span(end_of(ref(mover.route)), centre) - mover.pursuit.distance


@kernel
def rank_pursuers(crowd: Ref[Crowd], work: Ref[Steering]) -> None:
    """List the pursuers by priority and then by nearness, and link those of each target."""
    work.order.size = 0
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if is_steered(mover):
            ahead = PRIORITY_RADII * crowd.widest * mover.priority
            if mover.pursuit.has_place:
                velocity = mover_at(crowd, max(mover.target, 0)).track.velocity
                astern = dot(unit(velocity.x, velocity.y), towards(mover.here, mover.pursuit.ground))
                ahead += (INCUMBENT_RADII + 1 - astern) * mover.radius
            heap_push(ref(work.queue), lag_of(mover) - ahead, row)
    while work.queue.size > 0:
        number = heap_pop(ref(work.queue)).item
        mover_at(crowd, number).pursuit.turn = work.order.size
        append(int, ref(work.order), number)
    resize(int, ref(work.first), crowd.rows.size)
    resize(int, ref(work.following), crowd.rows.size)
    for row in range(crowd.rows.size):
        work.first.items[row] = NOBODY
    for index in range(work.order.size - 1, -1, -1):
        mover = mover_at(crowd, work.order.items[index])
        if mover.task == CHASING:
            work.following.items[mover.row] = work.first.items[mover.target]
            work.first.items[mover.target] = mover.row


@kernel
def form_rings(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[Mover]) -> None:
    """Give the waiting hunters places, on one ring for each reach. One that is alone needs none."""
    waiting, ring = ref(work.waiting), ref(work.ring)
    while waiting.size > 0:
        first, kept = mover_at(crowd, waiting.items[0]), 0
        ring.hunters.size = 0
        for index in range(waiting.size):
            mover = mover_at(crowd, waiting.items[index])
            if fabs(mover.pursuit.reach - first.pursuit.reach) < 2 * min(mover.radius, first.radius):
                append(int, ref(ring.hunters), mover.row)
            else:
                waiting.items[kept] = mover.row
                kept += 1
        waiting.size = kept
        if ring.hunters.size > 1:
            give_out_places(crowd, ring, target)


@kernel
def string_out(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[Mover]) -> None:
    """Have each of a running pack that has no place keep behind the floor that its seniors need, so as not to press."""
    row, second_row, floor_taken = work.first.items[target.row], 0.0, 0.0
    while row != NOBODY:
        mover = mover_at(crowd, row)
        second_row = max(second_row, mover.pursuit.second_row)
        is_flanking = crowd.now < mover.progress.committed_until
        is_behind = not (mover.pursuit.has_place or is_flanking or heads_off(mover, target))
        if mover.pursuit.style == HUNTING and second_row > 0 and is_behind:
            inner = mover.pursuit.distance + second_row
            further = max(floor_taken - RUNNING_ROOM * mover.radius * inner / 2, 0.0)  # the first few run abreast
            mover.pursuit.second_row = sqrt(inner * inner + further) - mover.pursuit.distance
            floor_taken += RUNNING_ROOM * mover.radius * mover.radius
        row = work.following.items[row]


@kernel
def marshal_pack(crowd: Ref[Crowd], work: Ref[Steering], target: Ref[Mover]) -> None:
    """Put a target's hunters in rings, and its followers in file."""
    row, ahead = work.first.items[target.row], 0
    while row != NOBODY:
        mover = mover_at(crowd, row)
        mover.pursuit.has_place, mover.pursuit.second_row = False, 0.0
        if mover.pursuit.style != HUNTING:
            mover.pursuit.headway = HEADWAY * min(ahead, FILE_MOST)
            ahead += 1
        elif lag_of(mover) < GATHER_RADII * mover.radius and not heads_off(mover, target):
            append(int, ref(work.waiting), row)
        row = work.following.items[row]
    form_rings(crowd, work, target)
    if target.track.stood == 0:
        string_out(crowd, work, target)


@kernel
def at_eased_speed(mover: Ref[Mover], last: Vec, wanted: Vec) -> Vec:
    """Ease a velocity. One with no limit on its acceleration takes corners as they come, and eases only its speed."""
    if mover.acceleration < FAR or mover.sees_target or norm(wanted.x, wanted.y) == 0:
        return eased(mover, last, wanted)
    way = unit(wanted.x, wanted.y)
    return eased(mover, scaled(way, clamp(last.x * way.x + last.y * way.y, 0.0, mover.speed)), wanted)


@kernel
def way_on_route(mover: Ref[Mover]) -> Vec:
    """Return the way to where a pursuer's route soon takes it, so that it starts to turn before a corner."""
    route = ref(mover.route)
    return towards(mover.here, walked_on(route, cursor_at(route, mover.here), GLANCE_RADII * mover.radius).point)


@kernel
def note_pressing(crowd: Ref[Crowd], mover: Ref[Mover], velocity: Vec) -> None:
    """Have a pursuer stand while its pack keeps it from a standing target, if it barely moves or gets nowhere."""
    own = ref(mover.pursuit)
    is_still = mover.task != CHASING or mover_at(crowd, mover.target).track.stood > 0
    if not is_still or span(own.pressed_at, mover.here) > mover.radius:
        own.pressed_at, own.pressed_for = mover.here, 0.0
    own.pressed_for += TICK if own.is_behind_pack else 0.0
    is_free = dot(velocity, own.wanted) > FREE_SHARE * dot(own.wanted, own.wanted)
    least = WALKING_SHARE * mover.speed * (STIR_SHARE if own.is_hemmed_in else 1.0)
    is_stopped = norm(velocity.x, velocity.y) < least or own.pressed_for > PRESSING_SECONDS
    own.is_hemmed_in = is_still and own.is_behind_pack and is_stopped and not is_free


@kernel
def steer(crowd: Ref[Crowd], near: Ref[Avoidance], mover: Ref[Mover]) -> None:
    """Make a pursuer's wish."""
    own, last = ref(mover.pursuit), last_velocity(mover)
    is_on_route = mover.plan.is_searched or not mover.sees_target
    mover.wish, mover.wish_ahead = mover.here, -1
    if own.is_hemmed_in and mover.stood > 0 and not mover.plan.is_searched and (crowd.ticks + mover.row) % SLOT_TICKS:
        finish_wish(crowd, mover)  # one that stands in the crush looks about only once a slot
        return
    if is_on_route:
        wish_for_way(crowd, mover)
        own.wanted = Vec((mover.wish.x - mover.here.x) / TICK, (mover.wish.y - mover.here.y) / TICK)
        own.look = Vec(0.0, 0.0) if mover.plan.is_searched else way_on_route(mover)
        own.look = towards(mover.here, own.ground) if mover.at_target and own.style == HUNTING else own.look
    wanted = own.wanted
    if is_led_by(mover, mover_at(crowd, max(mover.target, 0))):
        wanted = off_leaders_line(mover, mover_at(crowd, mover.target), wanted)
    velocity = avoiding(crowd, near, mover, wanted, is_on_route and wanted.x == own.wanted.x)
    note_pressing(crowd, mover, velocity)
    if own.is_hemmed_in:
        velocity = Vec(0.0, 0.0)
    if not mover.plan.is_searched:
        velocity = at_eased_speed(mover, last, velocity)
    if not is_on_route or norm(velocity.x - own.wanted.x, velocity.y - own.wanted.y) > 1e-9 * mover.speed:
        mover.wish, mover.wish_ahead = shifted(mover.here, velocity, TICK), -1
    finish_wish(crowd, mover)


@kernel
def steer_all(crowd: Ref[Crowd], work: Ref[Steering]) -> None:
    """Make every pursuer's wish. Everyone else must have made theirs."""
    rank_pursuers(crowd, work)
    for row in range(crowd.rows.size if work.order.size > 0 else 0):
        if work.first.items[row] != NOBODY and (crowd.ticks + row) % (SLOT_TICKS // 2) == 0:
            marshal_pack(crowd, work, mover_at(crowd, row))
    for index in range(work.order.size):
        steer(crowd, ref(work.near), mover_at(crowd, work.order.items[index]))
