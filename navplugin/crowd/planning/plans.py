"""The planners' memory, the cost of a plan, and one agent's two searches for one."""

from typing import Final

from navplugin.crowd.planning.beam import Beam, search_window
from navplugin.crowd.planning.lanes import lay_reference_path
from navplugin.crowd.planning.reservations import (
    Traffic,
    first_met,
    gather_traffic,
    reserve_rest,
    reserve_route,
    seal_plan,
    slot_seconds,
)
from navplugin.crowd.planning.timing import Timing, begin_timing, find_timing
from navplugin.crowd.planning.tracks import THIN_SHARE, bend_track, swerve_round
from navplugin.crowd.state.agent import CrowdAgent, Plan, active_route, is_waiting, stride_of
from navplugin.crowd.state.clock import SLOT, SLOTS
from navplugin.crowd.state.crowd import Crowd, walker_of
from navplugin.crowd.state.tuning import BRAKE_COST, EARLY, LANE_FROM, LEFT_COST, TURN_COST
from navplugin.grid.raycast import sees
from navplugin.native.dialect import Array, List, Long, Ref, kernel, ref, struct
from navplugin.native.geometry import FAR, Point, between, dot, span
from navplugin.native.heap import Entry
from navplugin.route.route import Route

REPLAN_SLOTS: Final = 4  # a plan is renewed after this many slots
JUDGED_SLOTS: Final = SLOTS - 2  # an old plan's last slots say little of it
SMOOTHINGS: Final = 2  # passes over a plan,
SMOOTHING: Final = 0.7  # each of which moves a sample by this share,
BRISK_SHARE: Final = 0.85  # unless that leaves a step shorter than this share of a stride
STRAY_RADII: Final = 6.0  # a plan is expected to keep this near the route


@struct
class FormerPlan:
    """A plan to go back to if priority replanning fails."""

    row: int
    plan: Plan


@struct
class Planning:
    """The planners' shared memory."""

    queue: List[Entry]
    traffic: Traffic
    timing: Timing
    bent: Route
    beam: Beam
    replanned: List[FormerPlan]  # by the priority replanning under way, in the order in which they plan
    searches: int  # of the lattice, this tick
    plans: Long  # searched for in all


@kernel
def plan_cost(plan: Ref[Plan]) -> float:
    """Return how far from its goal a plan leaves an agent, and how soon."""
    total = plan.to_go[JUDGED_SLOTS]
    for slot in range(1, JUDGED_SLOTS + 1):
        total += EARLY * plan.to_go[slot]
    return total


@kernel
def first_conflict(agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> int:
    """Return the first slot in which an agent's plan touches another, or SLOTS."""
    for slot in range(SLOTS):
        if first_met(traffic, slot, agent.plan.samples[slot] if slot > 0 else agent.here, agent.plan.samples[slot + 1]):
            return slot
    return SLOTS


@kernel
def look_about(crowd: Ref[Crowd], agent: Ref[CrowdAgent], planning: Ref[Planning]) -> Ref[Route]:
    """Reserve what an agent would do alone, gather the traffic near that, and return the track for it to follow."""
    if is_waiting(agent):
        reserve_rest(crowd, agent)
    else:
        reserve_route(crowd, agent)
    gather_traffic(crowd, agent, STRAY_RADII * agent.radius, ref(planning.traffic))
    return lay_reference_path(ref(planning.beam.lattice.path), crowd, agent, ref(planning.traffic.rows))


@kernel
def take_walk(agent: Ref[CrowdAgent], timing: Ref[Timing]) -> float:
    """Make a timed walk an agent's plan, and return its cost, with what it costs to brake and turn for it."""
    slowest = 1.0
    for slot in range(SLOTS + 1):
        agent.plan.samples[slot] = timing.cursors[slot].point
        agent.plan.to_go[slot] = max(timing.length - timing.walked[slot], 0.0)
        if slot < JUDGED_SLOTS and timing.strides[slot] > 0 and timing.walked[slot + 1] < timing.length:
            slowest = min(slowest, (timing.walked[slot + 1] - timing.walked[slot]) / timing.strides[slot])
    agent.plan.is_on_route = timing.track == active_route(agent)
    fuss = BRAKE_COST * (1 - slowest) + TURN_COST * (1 - dot(timing.cursors[0].direction, agent.course))
    return plan_cost(ref(agent.plan)) + (fuss * stride_of(agent) if agent.stood == 0 else 0.0)


@kernel
def search_tracks(crowd: Ref[Crowd], agent: Ref[CrowdAgent], planning: Ref[Planning], track: Ref[Route]) -> float:
    """Plan by timing alone, on a track or on one bent round whoever is met. Return the loss, or FAR for no plan."""
    timing, traffic, walker = ref(planning.timing), ref(planning.traffic), walker_of(crowd, agent)
    planning.plans += 1
    begin_timing(timing, crowd, agent, track)
    take_walk(agent, timing)
    best, ideal, least, met = agent.plan, plan_cost(ref(agent.plan)), FAR, first_conflict(agent, traffic)
    swerve = swerve_round(timing, traffic, met)
    keeps_lane = planning.beam.lattice.path.oncoming >= LANE_FROM
    for choice in range(1 if met == SLOTS else 2 if keeps_lane else 3):
        if choice > 0:
            offset = -swerve.right if choice == 1 else swerve.left
            if not bend_track(track, ref(walker), agent.here, swerve, offset, ref(planning.bent)):
                continue
            begin_timing(timing, crowd, agent, ref(planning.bent))
        if find_timing(timing, traffic):
            cost = take_walk(agent, timing) + (min(choice, 1) * TURN_COST + choice * LEFT_COST) * stride_of(agent)
            if cost < least:
                best, least = agent.plan, cost
    agent.plan = best
    seal_plan(crowd, agent, best.is_on_route, True)
    return plan_cost(ref(best)) - ideal if least < FAR else FAR


@kernel
def smooth_plan(crowd: Ref[Crowd], agent: Ref[CrowdAgent], traffic: Ref[Traffic]) -> None:
    """Ease the zigzags of a lattice: move each sample towards the line between its neighbours, where that is clear."""
    samples: Array[Point] = agent.plan.samples
    view, thin = crowd.views.items[agent.view], THIN_SHARE * agent.radius
    for turn in range(SMOOTHINGS * (SLOTS - 1)):
        slot = 1 + turn % (SLOTS - 1)
        before, now, after, seconds = samples[slot - 1], samples[slot], samples[slot + 1], slot_seconds(crowd, slot - 1)
        p = between(now, between(before, after, seconds / (seconds + SLOT)), SMOOTHING)
        if span(before, now) == 0 or span(p, after) < BRISK_SHARE * stride_of(agent) or span(now, after) == 0:
            continue
        if first_met(traffic, slot - 1, before, p) or first_met(traffic, slot, p, after):
            continue
        if sees(view, now, p, agent.radius) and sees(view, before, p, thin) and sees(view, p, after, thin):
            samples[slot] = p


@kernel
def search_lattice(
    crowd: Ref[Crowd], agent: Ref[CrowdAgent], planning: Ref[Planning], penalty: float, grace: int
) -> bool:
    """Plan by beam search, and say whether that lasts the window. After `grace` slots, a conflict costs a penalty."""
    planning.searches, planning.plans = planning.searches + 1, planning.plans + 1
    planning.traffic.penalty, planning.traffic.grace = penalty, grace
    lasts = search_window(ref(planning.beam), crowd, agent, ref(planning.traffic)) == SLOTS
    if agent.acceleration < FAR or agent.turn_rate < FAR:  # it could not keep to a zigzag
        smooth_plan(crowd, agent, ref(planning.traffic))
    seal_plan(crowd, agent, False, True)
    return lasts
