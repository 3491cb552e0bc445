"""One tick of the crowd: finish the last steps, review, plan, and decide the next steps."""

from typing import Final

from navplugin.crowd.edits import note_floor
from navplugin.crowd.movement.gait import note_pace
from navplugin.crowd.movement.game_driven import finish_driven_step, request_steps
from navplugin.crowd.movement.heading import has_turned, way_told
from navplugin.crowd.movement.move_check import MoveCheck, move_all
from navplugin.crowd.movement.preferred import choose_preferred
from navplugin.crowd.movement.pushing import decide_pushes, finish_push, prefer_push
from navplugin.crowd.movement.ways_out import step_towards
from navplugin.crowd.planning.plans import REPLAN_SLOTS, Planning
from navplugin.crowd.planning.renewal import plan_all
from navplugin.crowd.planning.reservations import reserve_rest, shift_window
from navplugin.crowd.pursuit.chasing import pursue
from navplugin.crowd.pursuit.flanking import Squad, flank_all
from navplugin.crowd.pursuit.steering import Steering, steer_all
from navplugin.crowd.pursuit.tracking import forget_motion, track_everyone
from navplugin.crowd.right_of_way.arbiter import Arbiter, arbitrate
from navplugin.crowd.right_of_way.clearing import Clearing
from navplugin.crowd.right_of_way.commitment import note_cut, review_commitment
from navplugin.crowd.right_of_way.congestion import avoid_congestion
from navplugin.crowd.right_of_way.free_places import Flood
from navplugin.crowd.right_of_way.links import wait_beside, who_stands_at
from navplugin.crowd.right_of_way.settling import (
    CLAIM_RADII,
    SETTLE_RADII,
    claim_place,
    is_still_settling,
    move_over,
    trade_places,
)
from navplugin.crowd.right_of_way.stalls import review_progress
from navplugin.crowd.right_of_way.yielding import end_yield, review_yield
from navplugin.crowd.state.agent import LONGEST_STAND, WALKING_SHARE, CrowdAgent, active_route, cooperate, is_solid
from navplugin.crowd.state.clock import SLOT, SLOT_TICKS, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, is_due, notify, walker_of, walls_of
from navplugin.crowd.state.kinds import (
    AGENT,
    AWAITING,
    BODY,
    CHASING,
    FLEEING,
    GOING,
    HOLDING,
    IDLE,
    NOBODY,
    NOT_YIELDING,
    RIDER,
)
from navplugin.crowd.state.notices import NOTICE_ARRIVED
from navplugin.crowd.state.packs import is_steered
from navplugin.crowd.state.rank import is_at_leisure
from navplugin.crowd.state.tuning import STALL_SECONDS
from navplugin.grid.placing import fits
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.buckets import file_point, reset_buckets
from navplugin.native.dialect import List, Ref, blank, kernel, ref, refs_of, struct
from navplugin.native.geometry import TINY, Point, Vec, span, towards
from navplugin.route.route import aim_route, distance_left, end_of, tether
from navplugin.route.trail import record
from navplugin.search.flows import Flows

LAG_RADII: Final = 0.7  # an agent this far from where its plan has it plans again
JUMP_RADII: Final = 4.0  # a body that moves further than this in a tick was put there, and has no velocity


@struct
class Workspace:
    """Memory that ticks reuse, none of which means anything between them."""

    planning: Planning
    flood: Flood
    clearing: Clearing
    arbiter: Arbiter
    congestion: Flows
    check: MoveCheck
    steering: Steering
    squad: Squad


@kernel
def recover_from_wall(crowd: Ref[Crowd], row: int) -> None:
    """Put an agent that has walked out of a wall back to work."""
    agent = agent_at(crowd, row)
    agent.misplaced, agent.plan.stale = False, True
    note_floor(crowd, agent, False)
    end_yield(crowd, agent)
    following = agent.route.stack.items[agent.route.stack.size - 1].point
    is_joined = agent.commitment.is_firm or sees(crowd.views.items[agent.view], agent.here, following, agent.radius)
    if agent.task == IDLE or not is_joined:
        aim_route(ref(agent.route), agent.here)
        agent.claimed, agent.is_new = False, True
        agent.task = HOLDING if agent.task == GOING else agent.task
    if agent.task != IDLE:
        note_cut(crowd, agent)


@kernel
def finish_step(crowd: Ref[Crowd], row: int) -> None:
    """Put an agent at the end of its step, with its routes still joined to its feet."""
    agent = agent_at(crowd, row)
    start, length, walker = agent.left_from, span(agent.left_from, agent.there), walker_of(crowd, agent)
    agent.here, agent.left_from, agent.facing, agent.decided = agent.there, agent.there, agent.will_face, False
    agent.velocity = Vec((agent.here.x - start.x) / TICK, (agent.here.y - start.y) / TICK)
    agent.stood = 0 if length > WALKING_SHARE * agent.speed * TICK else min(agent.stood + 1, LONGEST_STAND)
    if agent.stood == 0:
        agent.course = towards(start, agent.here)
    if length > 0:
        if agent.recording:
            record(ref(agent.trail), agent.here)
        as_preferred = span(agent.here, agent.preferred) == 0
        if as_preferred and agent.next_waypoint >= 0:
            active_route(agent).stack.size = agent.next_waypoint + 1
        else:
            tether(active_route(agent), ref(walker), start, agent.here)
        if agent.yielding.kind != NOT_YIELDING:
            tether(ref(agent.route), ref(walker), start, agent.here)
    agent.next_waypoint = -1
    note_pace(agent, 0.0 if agent.push.is_acting else length / TICK)
    if agent.push.is_acting:
        finish_push(crowd, agent)
    if agent.drive.by_game:
        finish_driven_step(crowd, agent, start)
    if agent.misplaced and fits(walls_of(crowd, agent), agent.here, agent.radius):
        recover_from_wall(crowd, row)
    if (
        agent.task == GOING
        and agent.claimed
        and (span(agent.here, end_of(ref(agent.route))) <= 1e-06 * agent.radius)
        and distance_left(ref(agent.route), agent.here) <= agent.radius
        and (not agent.misplaced)
        and not is_still_settling(crowd, agent)
    ):
        agent.progress.patience_from = crowd.now
        if has_turned(agent, agent.gaze.final):
            notify(crowd, NOTICE_ARRIVED, row, NOBODY)


@kernel
def finish_steps(crowd: Ref[Crowd], lead: float) -> None:
    """End the tick, `lead` seconds before the frame ends. The world then takes notices, and hands over routes."""
    crowd.ticks += 1
    crowd.now = crowd.ticks * TICK
    for row in range(0 if crowd.is_asleep else crowd.rows.size):
        agent = agent_at(crowd, row)
        if agent.kind == AGENT:
            finish_step(crowd, row)
        elif agent.kind == RIDER:
            agent.here, agent.left_from, agent.facing = agent.there, agent.there, agent.will_face
            note_pace(agent, 0.0)
        elif agent.kind == BODY:
            moved = span(agent.left_from, agent.here)
            pace = 1 / TICK if moved < JUMP_RADII * agent.radius else 0.0
            agent.velocity = Vec((agent.here.x - agent.left_from.x) * pace, (agent.here.y - agent.left_from.y) * pace)
            agent.left_from, agent.stood = agent.here, 0 if moved > 0 else 1
    track_everyone(crowd, lead)


@kernel
def file_everyone(crowd: Ref[Crowd]) -> None:
    """Sort everyone who can be in the way by position."""
    crowd.widest, crowd.widest_agent, crowd.fastest = 0.0, 0.0, 0.0
    for agent in refs_of(crowd.rows):
        if is_solid(agent):
            crowd.widest, crowd.fastest = max(crowd.widest, agent.radius), max(crowd.fastest, agent.speed)
            crowd.widest_agent = max(crowd.widest_agent, agent.radius if agent.kind == AGENT else 0.0)
    reset_buckets(ref(crowd.near), 4 * crowd.widest + 2 * crowd.fastest * TICK + TINY, crowd.rows.size)
    reset_buckets(ref(crowd.far), 4 * crowd.widest + crowd.fastest * SLOTS * SLOT + TINY, crowd.rows.size)
    for agent in refs_of(crowd.rows):
        if is_solid(agent):
            file_point(ref(crowd.near), agent.row, agent.here)
            file_point(ref(crowd.far), agent.row, agent.here)


@kernel
def review_age(agent: Ref[CrowdAgent]) -> None:
    """Mark a plan stale if it is old and the agent has somewhere to go, or if it is about to step off its place."""
    if distance_left(active_route(agent), agent.here) > 0 or agent.task == CHASING:
        agent.plan.stale = agent.plan.stale or agent.plan.age >= REPLAN_SLOTS
    elif span(agent.here, agent.plan.samples[1]) > 0:
        agent.plan.stale = True  # whoever it was to make way for may have changed course since


@kernel
def is_at_rest(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is idle at its post, with nothing to decide."""
    return (
        is_at_leisure(agent)
        and agent.stood > SLOTS * SLOT_TICKS
        and agent.plan.age > SLOTS
        and not (agent.plan.stale or agent.is_new or agent.misplaced or agent.push.ticks > 0)
        and span(agent.here, end_of(ref(agent.route))) == 0
        and agent.gaze.row == NOBODY
        and has_turned(agent, way_told(crowd, agent))
    )


@kernel
def are_all_at_rest(crowd: Ref[Crowd]) -> bool:
    """Say whether a tick would have nothing to do."""
    for agent in refs_of(crowd.rows):
        if agent.kind == RIDER or (agent.kind == AGENT and not is_at_rest(crowd, agent)):
            return False
    return True


@kernel
def wake_crowd(crowd: Ref[Crowd]) -> None:
    """Have ticks run again. The time asleep counts as no stall, and as no move of a body."""
    if crowd.is_asleep:
        crowd.is_asleep, crowd.thought_at = False, crowd.ticks
        for agent in refs_of(crowd.rows):
            agent.progress.moved_at, agent.left_from = crowd.now, agent.here
            forget_motion(agent)


@kernel
def keep_up(crowd: Ref[Crowd]) -> None:
    """Begin a tick with what cannot be late: move plans on to the next slot, and chasers' routes on."""
    file_everyone(crowd)
    for agent in refs_of(crowd.rows):
        if agent.kind != AGENT:
            continue
        if crowd.ticks % SLOT_TICKS == 0:
            review_commitment(crowd, agent)
            shift_window(ref(agent.plan))
            review_age(agent)
            if span(agent.plan.samples[0], agent.here) > LAG_RADII * agent.radius:
                agent.plan.stale = True
        if agent.misplaced:
            reserve_rest(crowd, agent)
        elif agent.task == CHASING:
            pursue(crowd, agent)


@kernel
def clear_way_out(crowd: Ref[Crowd], agent: Ref[CrowdAgent], flood: Ref[Flood]) -> None:
    """Send aside a team-mate that keeps an agent from walking out of a wall."""
    other = who_stands_at(crowd, agent, step_towards(agent, agent.way_out, agent.radius / 2))
    if other != NOBODY and cooperate(agent, agent_at(crowd, other)):
        mate, no_line = agent_at(crowd, other), blank(List[Point])
        was_sent, moved_at = mate.yielding.kind == AWAITING, mate.progress.moved_at
        wait_beside(crowd, other, agent.way_out, agent.here, agent.row, ref(no_line), flood)
        if was_sent:  # to be sent again is no progress, or one with nowhere to go would never lose patience
            mate.progress.moved_at = moved_at


@kernel
def review_agent(crowd: Ref[Crowd], row: int, work: Ref[Workspace]) -> None:
    """Do what is due for an agent before it plans."""
    agent, flood = agent_at(crowd, row), ref(work.flood)
    if agent.task == GOING and not (agent.misplaced or agent.claimed) and agent.route.beyond == 0:
        is_stalled = crowd.now - agent.progress.moved_at > STALL_SECONDS
        runs_on = agent.pursuit.style == FLEEING and not agent.pursuit.is_cornered
        near = 1.0 if runs_on else CLAIM_RADII
        if distance_left(ref(agent.route), agent.here) < (SETTLE_RADII if is_stalled else near) * agent.radius:
            claim_place(crowd, row, flood)
    elif agent.is_new and agent.task == IDLE and not agent.misplaced:
        move_over(crowd, row, 0.0, flood)
    agent.is_new = agent.is_new and agent.misplaced
    if is_due(crowd, row):
        if agent.misplaced and agent.stood > SLOT_TICKS:
            clear_way_out(crowd, agent, flood)
        if agent.claimed and span(agent.here, end_of(ref(agent.route))) > agent.radius / 2:
            trade_places(crowd, row)
        review_yield(crowd, agent)
        review_progress(crowd, agent, ref(work.clearing), flood)


@kernel
def think(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Review, settle right of way, and plan. This is most of a tick's work, and none of its safety."""
    for row in range(crowd.rows.size):
        if agent_at(crowd, row).kind == AGENT:
            review_agent(crowd, row, work)
    if is_due(crowd, SLOT_TICKS // 2):
        arbitrate(crowd, ref(work.arbiter), ref(work.flood))
    if is_due(crowd, SLOT_TICKS // 2 - 1):
        avoid_congestion(crowd, ref(work.congestion))
    if is_due(crowd, 1):
        flank_all(crowd, ref(work.squad))
    plan_all(crowd, ref(work.planning))
    crowd.thought_at = crowd.ticks


@kernel
def decide_steps(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Decide everyone's next step."""
    check, has_pushes, has_driven = ref(work.check), False, False
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT:
            if agent.push.ticks > 0:
                prefer_push(crowd, agent)
            elif not is_steered(agent):
                choose_preferred(crowd, agent)
            has_pushes, has_driven = has_pushes or agent.push.is_acting, has_driven or agent.drive.by_game
    steer_all(crowd, ref(work.steering))
    if has_pushes:
        decide_pushes(crowd, check)
    move_all(crowd, check)
    if has_driven:
        request_steps(crowd, check)
    for agent in refs_of(crowd.rows):
        if agent.kind == AGENT and span(agent.here, agent.there) > 0:
            agent.there = on_ground(crowd.views.items[0].grid, agent.there)
