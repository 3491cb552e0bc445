"""The reservation table of windowed cooperative A* (WHCA*), with swept discs in place of grid cells."""

from typing import Annotated, Final

from navplugin.crowd.state.agent import CrowdAgent, Plan, active_route, cooperate, is_chasing
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import NOBODY
from navplugin.crowd.state.packs import is_steered, sorts_itself_out
from navplugin.native.buckets import find_in
from navplugin.native.dialect import NULL, Array, List, Ref, append, fabs, kernel, ref, struct
from navplugin.native.geometry import (
    TINY,
    Box,
    Point,
    Vec,
    box_around,
    box_of_both,
    boxes_meet,
    closest_approach,
    dot,
    norm,
    scaled,
    shifted,
    span,
    widened,
)
from navplugin.route.route import cursor_at, distance_left, left_from, walked_on

MARGIN: Final = 1.015  # of two radii: the room planned between agents that move
PREDICTED_SLOTS: Final = 5  # how long a non-cooperating row is expected to keep its course
PADDING_SLOTS: Final = 5  # at the end of an old plan, which others may ignore


@struct
class Sweep:
    """The space that someone takes during one slot."""

    start: Point
    end: Point
    room: float  # how near the planner's centre may come to theirs
    row: int
    is_predicted: bool
    may_yield: bool  # they could be asked to plan again
    box: Box  # round it, with that room


@struct
class Traffic:
    """The reservations that one planner could meet: slot by slot, and then those that hold throughout."""

    sweeps: List[Sweep]
    first: Annotated[Array[int], SLOTS + 2]
    rows: List[int]
    headroom: float
    grace: int  # the slots in which nobody is asked to make way,
    penalty: float  # and what it costs after those, in strides


@kernel
def slot_seconds(crowd: Ref[Crowd], slot: int) -> float:
    """Return a slot's length. The first is what is left of the current one."""
    return SLOT if slot > 0 else (SLOT_TICKS - crowd.ticks % SLOT_TICKS) * TICK


@kernel
def seal_plan(crowd: Ref[Crowd], agent: Ref[CrowdAgent], is_on_route: bool, is_searched: bool) -> None:
    """Make the samples that an agent has just written its reservation."""
    plan, margin = ref(agent.plan), MARGIN * (agent.radius + crowd.widest)
    plan.is_on_route, plan.age, plan.stale = is_on_route, 0, False
    plan.is_unseen, plan.is_searched = False, is_searched
    plan.box, plan.is_still = box_around(agent.here, agent.here, margin), True
    for slot in range(SLOTS):
        plan.box = box_of_both(plan.box, box_around(plan.samples[slot + 1], plan.samples[slot + 1], margin))
        plan.is_still = plan.is_still and span(agent.here, plan.samples[slot + 1]) == 0


@kernel
def reserve_rest(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Reserve the place where an agent stands."""
    for slot in range(SLOTS + 1):
        agent.plan.samples[slot], agent.plan.to_go[slot] = agent.here, distance_left(active_route(agent), agent.here)
    seal_plan(crowd, agent, False, False)


@kernel
def reserve_route(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Reserve the walk along an agent's route, as if it were alone. A goal in sight takes the walk along with it."""
    plan, route, speed = ref(agent.plan), active_route(agent), norm(agent.velocity.x, agent.velocity.y)
    cursor = cursor_at(route, agent.here)
    top, carry, carried = agent.speed, Vec(0.0, 0.0), 0.0
    if is_steered(agent) and agent.sees_target and not agent.pursuit.is_content:
        carry = agent_at(crowd, agent.target).track.velocity
        carry = scaled(carry, min(1.0, agent.pursuit.pace / (norm(carry.x, carry.y) + TINY)))
        top = norm(agent.pursuit.wanted.x - carry.x, agent.pursuit.wanted.y - carry.y)
    elif is_steered(agent):
        top = agent.pursuit.pace
    top = 0.0 if is_steered(agent) and agent.pursuit.is_hemmed_in else min(top, agent.speed)
    plan.samples[0] = agent.here
    for slot in range(SLOTS):
        seconds = slot_seconds(crowd, slot)
        length = min(top, speed + agent.acceleration * seconds / 2) * seconds
        speed = min(top, speed + agent.acceleration * seconds)
        cursor = walked_on(route, cursor, length)
        carried += seconds if slot < PREDICTED_SLOTS else 0.0
        plan.samples[slot + 1], plan.to_go[slot + 1] = shifted(cursor.point, carry, carried), left_from(route, cursor)
    seal_plan(crowd, agent, True, False)


@kernel
def shift_window(plan: Ref[Plan]) -> None:
    """Drop the slot that has ended from a plan. In the new last slot the agent stands."""
    for slot in range(SLOTS):
        plan.samples[slot], plan.to_go[slot] = plan.samples[slot + 1], plan.to_go[slot + 1]
    plan.age += 1


@kernel
def note_reroute(agent: Ref[CrowdAgent]) -> None:
    """Note that an agent follows another route from now on. It keeps to its reservation until it has planned again."""
    agent.plan.stale, agent.plan.is_on_route, agent.next_waypoint = True, False, -1
    agent.plan.is_unseen, agent.plan.is_searched = True, False
    agent.reroutes += 1


@kernel
def stands_still(planner: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether a planner expects another to stay where it is."""
    if cooperate(planner, other):
        return other.plan.is_still and span(other.here, other.plan.samples[SLOTS]) == 0
    return dot(other.velocity, other.velocity) == 0


@kernel
def mate_sweep(planner: Ref[CrowdAgent], mate: Ref[CrowdAgent], slot: int) -> Sweep:
    """Return what a team-mate has reserved in a slot."""
    start, end = mate.plan.samples[slot] if slot > 0 else mate.here, mate.plan.samples[slot + 1]
    room, moves = planner.radius + mate.radius, start.x != end.x or start.y != end.y
    # Past the end of its plan an agent is only padded out as standing. Others who planned round that would pile up.
    is_padding = (
        slot >= SLOTS - min(mate.plan.age, PADDING_SLOTS) and mate.plan.to_go[SLOTS] > 0 and not mate.plan.is_still
    )
    may_yield = not (mate.plan.is_firm or mate.misplaced)
    return Sweep(
        start,
        end,
        room * MARGIN if moves else room,
        NOBODY if is_padding else mate.row,
        False,
        may_yield,
        box_around(start, end, MARGIN * room),
    )


@kernel
def predicted_sweep(crowd: Ref[Crowd], planner: Ref[CrowdAgent], other: Ref[CrowdAgent], slot: int) -> Sweep:
    """Predict a non-cooperating row's sweep in a slot. Its row is NOBODY if that is too far ahead to tell."""
    ends, room = slot_seconds(crowd, 0) + slot * SLOT, planner.radius + other.radius
    start, end = shifted(other.here, other.velocity, max(0.0, ends - SLOT)), shifted(other.here, other.velocity, ends)
    return Sweep(
        start, end, room, other.row if slot < PREDICTED_SLOTS else NOBODY, True, False, box_around(start, end, room)
    )


@kernel
def is_planned_round(planner: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether a planner must keep clear of another, which steering does not see to."""
    is_target = is_chasing(planner, other) and (other.stood == 0 or is_steered(planner))
    return other != planner and not (is_target or sorts_itself_out(planner, other))


@kernel
def gather_traffic(crowd: Ref[Crowd], planner: Ref[CrowdAgent], margin: float, traffic: Ref[Traffic]) -> None:
    """Collect the reservations that come within a margin of the places that a planner's plan reaches by then."""
    rows, box, moving, kept = ref(traffic.rows), widened(planner.plan.box, margin), 0, 0
    rows.size, traffic.sweeps.size = 0, 0
    traffic.headroom = crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)
    find_in(ref(crowd.far), widened(box, crowd.fastest * SLOTS * SLOT + 2 * MARGIN * crowd.widest), rows)
    for index in range(rows.size):
        other = agent_at(crowd, rows.items[index])
        is_near = boxes_meet(box, other.plan.box) or not cooperate(planner, other)
        if is_near and is_planned_round(planner, other):
            rows.items[kept] = other.row
            if not stands_still(planner, other):
                rows.items[kept] = rows.items[moving]
                rows.items[moving] = other.row
                moving += 1
            kept += 1
    rows.size = kept
    box = box_around(planner.here, planner.here, margin)
    for slot in range(SLOTS + 1):
        traffic.first[slot], reached = traffic.sweeps.size, planner.plan.samples[min(slot + 1, SLOTS)]
        box = box_of_both(box, box_around(reached, reached, margin))
        for index in range(0 if slot < SLOTS else moving, moving if slot < SLOTS else kept):
            other = agent_at(crowd, rows.items[index])
            if cooperate(planner, other):
                taken = mate_sweep(planner, other, slot % SLOTS)
            else:
                taken = predicted_sweep(crowd, planner, other, slot % SLOTS)
            if taken.row != NOBODY and boxes_meet(box, taken.box):
                append(Sweep, ref(traffic.sweeps), taken)
    traffic.first[SLOTS + 1] = traffic.sweeps.size


@kernel
def runs_into(traffic: Ref[Traffic], taken: Ref[Sweep], start: Point, end: Point) -> bool:
    """Say whether a move comes too near a sweep. Two that are too near already may part."""
    dx, dy = start.x - taken.start.x, start.y - taken.start.y
    ex, ey, room = end.x - taken.end.x, end.y - taken.end.y, taken.room
    if min(dx, ex) >= room or max(dx, ex) <= -room or min(dy, ey) >= room or max(dy, ey) <= -room:
        return False
    if fabs(start.z - taken.start.z) >= traffic.headroom:
        return False
    if taken.is_predicted and dx * (end.x - start.x) + dy * (end.y - start.y) >= 0:
        return False  # one that does not cooperate must stop for whoever is not walking at it
    if start.x == end.x and start.y == end.y:
        room /= MARGIN  # the other planned round it with no margin
    return closest_approach(start, end, taken.start, taken.end) < min(room * room, dx * dx + dy * dy) * (1 - 1e-6)


@kernel
def first_met(traffic: Ref[Traffic], slot: int, start: Point, end: Point) -> Ref[Sweep]:
    """Return a sweep that a move in a slot runs into, or NULL."""
    for lot in range(2):
        first = slot if lot else SLOTS
        for index in range(traffic.first[first], traffic.first[first + 1]):
            taken = ref(traffic.sweeps.items[index])
            if runs_into(traffic, taken, start, end):
                return taken
    nobody: Ref[Sweep] = NULL
    return nobody
