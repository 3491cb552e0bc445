"""The space-time map: what each agent has reserved, and the others' reservations as one planner meets them."""

from typing import Annotated, Final

from navplugin.crowd.pursuit.packs import is_steered, sorts_itself_out
from navplugin.crowd.state import (
    NOBODY,
    SLOT,
    SLOT_TICKS,
    SLOTS,
    TICK,
    Crowd,
    Mover,
    Plan,
    active_route,
    cooperate,
    is_prey,
    mover_at,
)
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Array, List, Ref, append, fabs, free, kernel, ref, struct, to_int
from navplugin.native.geometry import (
    FAR,
    TINY,
    Box,
    Point,
    Vec,
    box_around,
    box_of_both,
    boxes_meet,
    closest_approach,
    distance_to_box,
    distance_to_leg,
    dot,
    norm,
    scaled,
    shifted,
    widened,
)
from navplugin.route.route import cursor_at, left_from, walked_on

MARGIN: Final = 1.015  # of two radii: the room planned between agents that move
STRANGER_SLOTS: Final = 5  # how long a stranger is expected to keep its course
PADDING_SLOTS: Final = 5  # at the end of an old plan, which others may ignore


@struct
class Sweep:
    """The space that someone takes during one slot."""

    start: Point
    end: Point
    room: float  # how near the planner's centre may come to theirs
    toll: float  # for coming nearer; FAR if that is forbidden
    row: int
    is_stranger: bool
    box: Box  # round it, with that room


@struct
class Traffic:
    """The reservations that one planner could meet, slot by slot."""

    sweeps: List[Sweep]
    first: Annotated[Array[int], SLOTS + 1]
    last: Annotated[Array[int], SLOTS]  # one past those of a slot that are in focus
    rows: List[int]
    earliest: List[int]  # for each of those
    headroom: float


@kernel
def slot_seconds(crowd: Ref[Crowd], slot: int) -> float:
    """Return a slot's length. The first is what is left of the current one."""
    return SLOT if slot > 0 else (SLOT_TICKS - crowd.ticks % SLOT_TICKS) * TICK


@kernel
def seal_plan(crowd: Ref[Crowd], mover: Ref[Mover], route_slots: int) -> None:
    """Make the knots that an agent has just written its reservation."""
    plan, margin = ref(mover.plan), MARGIN * (mover.radius + crowd.widest)
    plan.route_slots, plan.age, plan.stale, plan.is_kept, plan.is_obsolete = route_slots, 0, False, True, False
    plan.is_held_up, plan.is_unseen, plan.is_searched = False, False, False
    plan.box = box_around(mover.here, mover.here, margin)
    for slot in range(SLOTS):
        plan.box = box_of_both(plan.box, box_around(plan.knots[slot + 1], plan.knots[slot + 1], margin))
        if slot >= route_slots:
            plan.bulge[slot] = 0.0


@kernel
def reserve_rest(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Reserve the place where an agent stands."""
    for slot in range(SLOTS + 1):
        mover.plan.knots[slot], mover.plan.to_go[slot] = mover.here, 0.0
    seal_plan(crowd, mover, 0)


@kernel
def reserve_route(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Reserve the walk along an agent's route, as if it were alone. A goal in sight takes the walk along with it."""
    plan, route, speed = ref(mover.plan), active_route(mover), norm(mover.velocity.x, mover.velocity.y)
    cursor = cursor_at(route, mover.here)
    top, carry, carried = mover.speed, Vec(0.0, 0.0), 0.0
    if is_steered(mover) and mover.sees_target and not mover.pursuit.is_content:
        carry = mover_at(crowd, mover.target).track.velocity
        carry = scaled(carry, min(1.0, mover.pursuit.pace / (norm(carry.x, carry.y) + TINY)))
        top = norm(mover.pursuit.wanted.x - carry.x, mover.pursuit.wanted.y - carry.y)
    elif is_steered(mover):
        top = mover.pursuit.pace
    top = 0.0 if is_steered(mover) and mover.pursuit.is_hemmed_in else min(top, mover.speed)
    plan.knots[0] = mover.here
    for slot in range(SLOTS):
        seconds = slot_seconds(crowd, slot)
        length = min(top, speed + mover.acceleration * seconds / 2) * seconds
        speed = min(top, speed + mover.acceleration * seconds)
        start, halfway = cursor.point, walked_on(route, cursor, length / 2)
        cursor = walked_on(route, halfway, length / 2)
        carried += seconds if slot < STRANGER_SLOTS else 0.0
        plan.knots[slot + 1], plan.to_go[slot + 1] = shifted(cursor.point, carry, carried), left_from(route, cursor)
        plan.bulge[slot] = distance_to_leg(start, cursor.point, halfway.point)
    seal_plan(crowd, mover, SLOTS)


@kernel
def shift_window(plan: Ref[Plan]) -> None:
    """Drop the slot that has ended from a plan. In the new last slot the agent stands."""
    for slot in range(SLOTS):
        plan.knots[slot], plan.to_go[slot] = plan.knots[slot + 1], plan.to_go[slot + 1]
        plan.bulge[slot] = plan.bulge[slot + 1] if slot + 1 < SLOTS else 0.0
    plan.route_slots, plan.age = max(plan.route_slots - 1, 0), plan.age + 1


@kernel
def change_aim(mover: Ref[Mover]) -> None:
    """Note that an agent follows another route from now on. It keeps to its reservation until it has planned again."""
    mover.plan.stale, mover.plan.is_obsolete, mover.plan.route_slots, mover.wish_ahead = True, True, 0, -1
    mover.plan.is_unseen, mover.plan.is_searched = True, False
    mover.aims += 1


@kernel
def mate_sweep(planner: Ref[Mover], mate: Ref[Mover], row: int, slot: int, toll: float) -> Sweep:
    """Return what a team-mate has reserved in a slot."""
    start, end = mate.plan.knots[slot] if slot > 0 else mate.here, mate.plan.knots[slot + 1]
    room = planner.radius + mate.radius
    if start.x != end.x or start.y != end.y:
        room = room * MARGIN + mate.plan.bulge[slot]
    if mate.plan.is_firm or mate.misplaced:
        toll = FAR
    # Past the end of its plan an agent is only padded out as standing. Others who planned round that would pile up.
    is_padding = slot >= SLOTS - min(mate.plan.age, PADDING_SLOTS) and mate.plan.to_go[SLOTS] > 0
    return Sweep(start, end, room, toll, NOBODY if is_padding else row, False, box_around(start, end, room))


@kernel
def stranger_sweep(crowd: Ref[Crowd], planner: Ref[Mover], row: int, slot: int) -> Sweep:
    """Return where a stranger is expected in a slot; its row is NOBODY if that is too far ahead to tell."""
    other = mover_at(crowd, row)
    room = planner.radius + other.radius
    if dot(other.velocity, other.velocity) == 0:
        return Sweep(other.here, other.here, room, FAR, row, True, box_around(other.here, other.here, room))
    ends = slot_seconds(crowd, 0) + slot * SLOT
    start, end = shifted(other.here, other.velocity, max(0.0, ends - SLOT)), shifted(other.here, other.velocity, ends)
    room *= MARGIN
    return Sweep(start, end, room, FAR, row if slot < STRANGER_SLOTS else NOBODY, True, box_around(start, end, room))


@kernel
def earliest_meeting(planner: Ref[Mover], other: Ref[Mover]) -> int:
    """Return a slot before which a planner cannot come near a team-mate's reservation; 0 for a stranger."""
    if not cooperate(planner, other):
        return 0
    return to_int(min(distance_to_box(planner.here, other.plan.box) / (planner.speed * SLOT), SLOTS + 1.0)) - 1


@kernel
def gather_traffic(crowd: Ref[Crowd], row: int, box: Box, toll: float, notice: int, traffic: Ref[Traffic]) -> None:
    """Collect the reservations that touch a box. After `notice` slots, team-mates' can be had for a toll."""
    planner = mover_at(crowd, row)
    reach = crowd.fastest * SLOTS * SLOT + 2 * MARGIN * crowd.widest
    traffic.rows.size, traffic.sweeps.size = 0, 0
    traffic.headroom = crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)
    find_in(ref(crowd.far), widened(box, reach), ref(traffic.rows))
    count = 0
    for index in range(traffic.rows.size):
        candidate = traffic.rows.items[index]
        other = mover_at(crowd, candidate)
        if (
            candidate != row
            and not (is_prey(planner, other) and (other.stood == 0 or is_steered(planner)))
            and (not cooperate(planner, other) or boxes_meet(box, other.plan.box))
            and not sorts_itself_out(planner, other)
        ):
            traffic.rows.items[count] = candidate
            count += 1
    traffic.earliest.size = 0
    for index in range(count):
        append(int, ref(traffic.earliest), earliest_meeting(planner, mover_at(crowd, traffic.rows.items[index])))
    for slot in range(SLOTS):
        traffic.first[slot] = traffic.sweeps.size
        within = box_around(planner.here, planner.here, planner.speed * SLOT * (slot + 1))
        for index in range(count):
            if traffic.earliest.items[index] > slot:
                continue
            candidate = traffic.rows.items[index]
            if cooperate(planner, mover_at(crowd, candidate)):
                taken = mate_sweep(
                    planner, mover_at(crowd, candidate), candidate, slot, toll if slot >= notice else FAR
                )
            else:
                taken = stranger_sweep(crowd, planner, candidate, slot)
            if taken.row != NOBODY and boxes_meet(box, taken.box) and boxes_meet(within, taken.box):
                append(Sweep, ref(traffic.sweeps), taken)
        traffic.last[slot] = traffic.sweeps.size
    traffic.first[SLOTS] = traffic.sweeps.size


@kernel
def runs_into(traffic: Ref[Traffic], taken: Ref[Sweep], start: Point, end: Point, bulge: float) -> bool:
    """Say whether a move comes too near a sweep. Two that are too near already may part."""
    dx, dy = start.x - taken.start.x, start.y - taken.start.y
    ex, ey, room = end.x - taken.end.x, end.y - taken.end.y, taken.room + bulge
    if min(dx, ex) >= room or max(dx, ex) <= -room or min(dy, ey) >= room or max(dy, ey) <= -room:
        return False
    if fabs(start.z - taken.start.z) >= traffic.headroom:
        return False
    if start.x == end.x and start.y == end.y:
        if taken.is_stranger:
            return False  # nobody has to make way for a stranger
        room /= MARGIN  # the other planned round it with no margin
    return closest_approach(start, end, taken.start, taken.end) < min(room * room, dx * dx + dy * dy) * (1 - 1e-6)


@kernel
def focus_traffic(traffic: Ref[Traffic], slot: int, box: Box) -> None:
    """Have `toll_for` look only at those of a slot's sweeps that touch a box."""
    items, last = traffic.sweeps.items, traffic.first[slot]
    for index in range(traffic.first[slot], traffic.first[slot + 1]):
        if boxes_meet(box, items[index].box):
            taken = items[index]
            items[index] = items[last]
            items[last] = taken
            last += 1
    traffic.last[slot] = last


@kernel
def toll_for(traffic: Ref[Traffic], slot: int, start: Point, end: Point, bulge: float) -> float:
    """Return the toll for a move in a slot; FAR or more if it is forbidden."""
    toll = 0.0
    for index in range(traffic.first[slot], traffic.last[slot]):
        if toll < FAR and runs_into(traffic, ref(traffic.sweeps.items[index]), start, end, bulge):
            toll += traffic.sweeps.items[index].toll
    return toll


@kernel
def free_traffic(traffic: Ref[Traffic]) -> None:
    """Free the traffic's memory."""
    free(traffic.sweeps.items)
    free(traffic.rows.items)
    free(traffic.earliest.items)
