"""The space-time map: what the others have reserved, as one planner meets it."""

from typing import Annotated, Final

from navplugin.crowd.rank import wants_to_move
from navplugin.crowd.state import (
    CHASING,
    NOBODY,
    SLOT,
    SLOT_TICKS,
    SLOTS,
    TICK,
    Crowd,
    Mover,
    cooperate,
    mover_at,
)
from navplugin.native.buckets import find_in
from navplugin.native.dialect import Array, List, Ref, append, fabs, free, kernel, ref, struct
from navplugin.native.geometry import FAR, Box, Point, box_around, boxes_meet, closest_approach, dot, shifted

MARGIN: Final = 1.05  # of two radii: the room planned between agents that move
STRANGER_SLOTS: Final = 5  # how long a stranger is expected to keep its course
OVERRUN_MOVING: Final = 1.0  # in strides, for each slot: what it costs to plan through a junior's reservation
OVERRUN_RESTING: Final = 1.0


@struct
class Sweep:
    """The space that someone takes during one slot."""

    start: Point
    end: Point
    room: float  # how near the planner's centre may come to theirs
    toll: float  # for coming nearer; FAR if that is forbidden
    row: int
    is_stranger: bool


@struct
class Traffic:
    """The reservations that one planner could meet, slot by slot."""

    sweeps: List[Sweep]
    first: Annotated[Array[int], SLOTS + 1]
    rows: List[int]
    headroom: float


@struct
class Clash:
    """What a move costs, and with whom."""

    toll: float
    row: int


@kernel
def slot_seconds(crowd: Ref[Crowd], slot: int) -> float:
    """Return a slot's length. The first is what is left of the current one."""
    return SLOT if slot > 0 else (SLOT_TICKS - crowd.ticks % SLOT_TICKS) * TICK


@kernel
def reserve_rest(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Reserve the place where an agent stands."""
    for slot in range(SLOTS + 1):
        mover.plan.knots[slot] = mover.here
    mover.plan.steps, mover.plan.rests, mover.plan.on_route = SLOTS, True, True
    mover.plan.box = plan_box(mover, MARGIN * (mover.radius + crowd.widest))


@kernel
def shift_window(mover: Ref[Mover]) -> None:
    """Drop the slot that has ended from an agent's plan."""
    for slot in range(SLOTS):
        mover.plan.knots[slot] = mover.plan.knots[slot + 1]
    if not mover.plan.rests:
        mover.plan.steps = max(mover.plan.steps - 1, 0)


@kernel
def expected_sweep(crowd: Ref[Crowd], planner: Ref[Mover], rank: float, row: int, slot: int) -> Sweep:
    """Return what someone takes in a slot; its row is NOBODY if that is not known."""
    other = mover_at(crowd, row)
    room = planner.radius + other.radius
    if cooperate(planner, other):
        start, end = other.plan.knots[slot] if slot > 0 else other.here, other.plan.knots[slot + 1]
        toll = OVERRUN_MOVING if wants_to_move(other) else OVERRUN_RESTING
        if other.plan.rank >= rank and not (other.plan.stale and not wants_to_move(other)):
            toll = FAR
        known = slot < max(other.plan.steps, 1)
        return Sweep(
            start,
            end,
            room * (MARGIN if start.x != end.x or start.y != end.y else 1.0),
            toll,
            row if known else NOBODY,
            False,
        )
    if dot(other.velocity, other.velocity) == 0:
        return Sweep(other.here, other.here, room, FAR, row, True)
    ends = slot_seconds(crowd, 0) + slot * SLOT
    start, end = shifted(other.here, other.velocity, max(0.0, ends - SLOT)), shifted(other.here, other.velocity, ends)
    return Sweep(start, end, room * MARGIN, FAR, row if slot < STRANGER_SLOTS else NOBODY, True)


@kernel
def gather_traffic(crowd: Ref[Crowd], row: int, rank: float, box: Box, traffic: Ref[Traffic]) -> None:
    """Collect the reservations that touch a box, for an agent that plans at a given rank."""
    planner = mover_at(crowd, row)
    reach = crowd.fastest * SLOTS * SLOT + 2 * MARGIN * crowd.widest
    traffic.rows.size, traffic.sweeps.size = 0, 0
    traffic.headroom = crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)
    find_in(
        ref(crowd.far), Box(box.left - reach, box.bottom - reach, box.right + reach, box.top + reach), ref(traffic.rows)
    )
    count = 0
    for index in range(traffic.rows.size):
        candidate = traffic.rows.items[index]
        other = mover_at(crowd, candidate)
        if candidate != row and not (planner.task == CHASING and candidate == planner.target):
            swept = box_around(other.here, other.here, reach)
            if cooperate(planner, other):
                swept = other.plan.box
            if boxes_meet(box, swept):
                traffic.rows.items[count] = candidate
                count += 1
    for slot in range(SLOTS):
        traffic.first[slot] = traffic.sweeps.size
        within = planner.speed * SLOT * (slot + 1)
        for index in range(count):
            taken = expected_sweep(crowd, planner, rank, traffic.rows.items[index], slot)
            swept = box_around(taken.start, taken.end, taken.room)
            if (
                taken.row != NOBODY
                and boxes_meet(box, swept)
                and boxes_meet(box_around(planner.here, planner.here, within), swept)
            ):
                append(Sweep, ref(traffic.sweeps), taken)
    traffic.first[SLOTS] = traffic.sweeps.size


@kernel
def runs_into(traffic: Ref[Traffic], taken: Ref[Sweep], start: Point, end: Point) -> bool:
    """Say whether a move comes too near a sweep. Two that are too near already may part."""
    dx, dy = start.x - taken.start.x, start.y - taken.start.y
    ex, ey = end.x - taken.end.x, end.y - taken.end.y
    if (
        min(dx, ex) >= taken.room
        or max(dx, ex) <= -taken.room
        or min(dy, ey) >= taken.room
        or max(dy, ey) <= -taken.room
    ):
        return False
    if fabs(start.z - taken.start.z) >= traffic.headroom or (
        taken.is_stranger and start.x == end.x and start.y == end.y
    ):
        return False  # nobody has to make way for a stranger
    return closest_approach(start, end, taken.start, taken.end) < min(taken.room * taken.room, dx * dx + dy * dy) * (
        1 - 1e-6
    )


@kernel
def clash_of(traffic: Ref[Traffic], slot: int, start: Point, end: Point) -> Clash:
    """Return the toll for a move in a slot, and whoever forbids it."""
    clash = Clash(0.0, NOBODY)
    for index in range(traffic.first[slot], traffic.first[slot + 1]):
        taken = ref(traffic.sweeps.items[index])
        if runs_into(traffic, taken, start, end):
            if taken.toll >= FAR:
                return Clash(FAR, taken.row)
            clash = Clash(clash.toll + taken.toll, taken.row)
    return clash


@kernel
def plan_box(mover: Ref[Mover], margin: float) -> Box:
    """Return the box round an agent's plan."""
    box = box_around(mover.here, mover.here, margin)
    for slot in range(1, SLOTS + 1):
        knot = mover.plan.knots[slot]
        box.left, box.right = min(box.left, knot.x - margin), max(box.right, knot.x + margin)
        box.bottom, box.top = min(box.bottom, knot.y - margin), max(box.top, knot.y + margin)
    return box


@kernel
def free_traffic(traffic: Ref[Traffic]) -> None:
    """Free the traffic's memory."""
    free(traffic.sweeps.items)
    free(traffic.rows.items)
