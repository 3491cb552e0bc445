"""The reservation table of windowed cooperative A* (WHCA*), with swept discs in place of grid cells."""

from typing import Annotated, Final

from navplugin.crowd.state.agent import CrowdAgent, Plan, active_route, cooperate, is_chasing
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import NOBODY
from navplugin.crowd.state.packs import is_steered, sorts_itself_out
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
    towards,
    widened,
)
from navplugin.route.route import cursor_at, left_from, walked_on

MARGIN: Final = 1.015  # of two radii: the room planned between agents that move
PREDICTED_SLOTS: Final = 5  # how long a non-cooperating row is expected to keep its course
PADDING_SLOTS: Final = 5  # at the end of an old plan, which others may ignore


@struct
class Sweep:
    """The space that someone takes during one slot."""

    start: Point
    end: Point
    room: float  # how near the planner's centre may come to theirs
    penalty: float  # for coming nearer; FAR if that is forbidden
    row: int
    is_predicted: bool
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
def seal_plan(crowd: Ref[Crowd], agent: Ref[CrowdAgent], route_slots: int) -> None:
    """Make the samples that an agent has just written its reservation."""
    plan, margin = ref(agent.plan), MARGIN * (agent.radius + crowd.widest)
    plan.route_slots, plan.age, plan.stale, plan.is_kept, plan.is_obsolete = route_slots, 0, False, True, False
    plan.is_held_up, plan.is_unseen, plan.is_searched = False, False, False
    plan.box = box_around(agent.here, agent.here, margin)
    for slot in range(SLOTS):
        plan.box = box_of_both(plan.box, box_around(plan.samples[slot + 1], plan.samples[slot + 1], margin))
        if slot >= route_slots:
            plan.bulge[slot] = 0.0


@kernel
def reserve_rest(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Reserve the place where an agent stands."""
    for slot in range(SLOTS + 1):
        agent.plan.samples[slot], agent.plan.to_go[slot] = agent.here, 0.0
    seal_plan(crowd, agent, 0)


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
        start, halfway = cursor.point, walked_on(route, cursor, length / 2)
        cursor = walked_on(route, halfway, length / 2)
        carried += seconds if slot < PREDICTED_SLOTS else 0.0
        plan.samples[slot + 1], plan.to_go[slot + 1] = shifted(cursor.point, carry, carried), left_from(route, cursor)
        plan.bulge[slot] = distance_to_leg(start, cursor.point, halfway.point)
    seal_plan(crowd, agent, SLOTS)


@kernel
def shift_window(plan: Ref[Plan]) -> None:
    """Drop the slot that has ended from a plan. In the new last slot the agent stands."""
    for slot in range(SLOTS):
        plan.samples[slot], plan.to_go[slot] = plan.samples[slot + 1], plan.to_go[slot + 1]
        plan.bulge[slot] = plan.bulge[slot + 1] if slot + 1 < SLOTS else 0.0
    plan.route_slots, plan.age = max(plan.route_slots - 1, 0), plan.age + 1


@kernel
def note_reroute(agent: Ref[CrowdAgent]) -> None:
    """Note that an agent follows another route from now on. It keeps to its reservation until it has planned again."""
    agent.plan.stale, agent.plan.is_obsolete, agent.plan.route_slots, agent.next_waypoint = True, True, 0, -1
    agent.plan.is_unseen, agent.plan.is_searched = True, False
    agent.reroutes += 1


@kernel
def mate_sweep(planner: Ref[CrowdAgent], mate: Ref[CrowdAgent], row: int, slot: int, penalty: float) -> Sweep:
    """Return what a team-mate has reserved in a slot."""
    start, end = mate.plan.samples[slot] if slot > 0 else mate.here, mate.plan.samples[slot + 1]
    room = planner.radius + mate.radius
    if start.x != end.x or start.y != end.y:
        room = room * MARGIN + mate.plan.bulge[slot]
    if mate.plan.is_firm or mate.misplaced:
        penalty = FAR
    # Past the end of its plan an agent is only padded out as standing. Others who planned round that would pile up.
    is_padding = slot >= SLOTS - min(mate.plan.age, PADDING_SLOTS) and mate.plan.to_go[SLOTS] > 0
    return Sweep(start, end, room, penalty, NOBODY if is_padding else row, False, box_around(start, end, room))


@kernel
def predicted_sweep(crowd: Ref[Crowd], planner: Ref[CrowdAgent], row: int, slot: int) -> Sweep:
    """Predict a non-cooperating row's sweep in a slot. Its row is NOBODY if that is too far ahead to tell."""
    other = agent_at(crowd, row)
    room = planner.radius + other.radius
    if dot(other.velocity, other.velocity) == 0:
        return Sweep(other.here, other.here, room, FAR, row, True, box_around(other.here, other.here, room))
    ends = slot_seconds(crowd, 0) + slot * SLOT
    start, end = shifted(other.here, other.velocity, max(0.0, ends - SLOT)), shifted(other.here, other.velocity, ends)
    room *= MARGIN
    return Sweep(start, end, room, FAR, row if slot < PREDICTED_SLOTS else NOBODY, True, box_around(start, end, room))


@kernel
def earliest_meeting(planner: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> int:
    """Return a slot before which a planner cannot come near a team-mate's reservation; 0 for anyone else."""
    if not cooperate(planner, other):
        return 0
    return to_int(min(distance_to_box(planner.here, other.plan.box) / (planner.speed * SLOT), SLOTS + 1.0)) - 1


@kernel
def is_tailing(pursuer: Ref[CrowdAgent], target: Ref[CrowdAgent]) -> bool:
    """Say whether one runs behind its target. It steers clear of that, however its course looks from ahead."""
    return (
        is_chasing(pursuer, target)
        and dot(pursuer.velocity, target.velocity) > 0
        and dot(target.velocity, towards(target.here, pursuer.here)) < 0
    )


@kernel
def gather_traffic(crowd: Ref[Crowd], row: int, box: Box, penalty: float, grace: int, traffic: Ref[Traffic]) -> None:
    """Collect the reservations that touch a box. After `grace` slots, team-mates' cost only a penalty."""
    planner = agent_at(crowd, row)
    reach = crowd.fastest * SLOTS * SLOT + 2 * MARGIN * crowd.widest
    traffic.rows.size, traffic.sweeps.size = 0, 0
    traffic.headroom = crowd.views.items[0].grid.lattice.headroom * (1 - 1e-4)
    find_in(ref(crowd.far), widened(box, reach), ref(traffic.rows))
    count = 0
    for index in range(traffic.rows.size):
        candidate = traffic.rows.items[index]
        other = agent_at(crowd, candidate)
        if (
            candidate != row
            and not (is_chasing(planner, other) and (other.stood == 0 or is_steered(planner)))
            and (not cooperate(planner, other) or boxes_meet(box, other.plan.box))
            and not (sorts_itself_out(planner, other) or is_tailing(other, planner))
        ):
            traffic.rows.items[count] = candidate
            count += 1
    traffic.earliest.size = 0
    for index in range(count):
        append(int, ref(traffic.earliest), earliest_meeting(planner, agent_at(crowd, traffic.rows.items[index])))
    for slot in range(SLOTS):
        traffic.first[slot] = traffic.sweeps.size
        within = box_around(planner.here, planner.here, planner.speed * SLOT * (slot + 1))
        for index in range(count):
            if traffic.earliest.items[index] > slot:
                continue
            candidate = traffic.rows.items[index]
            if cooperate(planner, agent_at(crowd, candidate)):
                taken = mate_sweep(
                    planner, agent_at(crowd, candidate), candidate, slot, penalty if slot >= grace else FAR
                )
            else:
                taken = predicted_sweep(crowd, planner, candidate, slot)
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
        if taken.is_predicted:
            return False  # nobody has to make way for one that does not cooperate
        room /= MARGIN  # the other planned round it with no margin
    return closest_approach(start, end, taken.start, taken.end) < min(room * room, dx * dx + dy * dy) * (1 - 1e-6)


@kernel
def focus_traffic(traffic: Ref[Traffic], slot: int, box: Box) -> None:
    """Have `penalty_for` look only at those of a slot's sweeps that touch a box."""
    items, last = traffic.sweeps.items, traffic.first[slot]
    for index in range(traffic.first[slot], traffic.first[slot + 1]):
        if boxes_meet(box, items[index].box):
            taken = items[index]
            items[index] = items[last]
            items[last] = taken
            last += 1
    traffic.last[slot] = last


@kernel
def penalty_for(traffic: Ref[Traffic], slot: int, start: Point, end: Point, bulge: float) -> float:
    """Return the conflict penalty for a move in a slot; FAR or more if it is forbidden."""
    penalty = 0.0
    for index in range(traffic.first[slot], traffic.last[slot]):
        if penalty < FAR and runs_into(traffic, ref(traffic.sweeps.items[index]), start, end, bulge):
            penalty += traffic.sweeps.items[index].penalty
    return penalty


@kernel
def free_traffic(traffic: Ref[Traffic]) -> None:
    """Free the traffic's memory."""
    free(traffic.sweeps.items)
    free(traffic.rows.items)
    free(traffic.earliest.items)
