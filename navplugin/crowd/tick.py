"""One tick of the crowd: finish the last steps, review, plan, and decide the next steps."""

from typing import Final

from navplugin.crowd.boarding import wait_beside, who_stands_at
from navplugin.crowd.edits import note_floor
from navplugin.crowd.errands import end_errand, review_errand
from navplugin.crowd.flows import Flows, look_for_other_ways
from navplugin.crowd.gait import note_pace
from navplugin.crowd.heading import has_turned, way_told
from navplugin.crowd.moving import MoveCheck, move_all
from navplugin.crowd.offers import finish_offer, offer_steps
from navplugin.crowd.planning import plan_all
from navplugin.crowd.plans import REPLAN_SLOTS, Planning
from navplugin.crowd.pursuit.chasing import pursue
from navplugin.crowd.pursuit.flanking import Squad, flank_all
from navplugin.crowd.pursuit.packs import is_steered
from navplugin.crowd.pursuit.steering import Steering, steer_all
from navplugin.crowd.pursuit.tracking import forget_motion, track_everyone
from navplugin.crowd.pushing import decide_pushes, finish_push, wish_as_pushed
from navplugin.crowd.reservations import reserve_rest, shift_window
from navplugin.crowd.settling import CLAIM_RADII, SETTLE_RADII, claim_place, is_still_settling, move_over, trade_places
from navplugin.crowd.spots import Flood
from navplugin.crowd.stalls import STALL_SECONDS, review_progress
from navplugin.crowd.state import (
    AGENT,
    BODY,
    CHASING,
    FLEEING,
    GOING,
    HOLDING,
    IDLE,
    NO_ERRAND,
    NOBODY,
    NOTICE_ARRIVED,
    NOTICE_WANTS_ROUTE,
    PASSING,
    RIDER,
    SLOT,
    SLOT_TICKS,
    SLOTS,
    TICK,
    WALKING_SHARE,
    Crowd,
    Mover,
    active_route,
    cooperate,
    is_due,
    is_solid,
    mover_at,
    notify,
    walker_of,
)
from navplugin.crowd.turns import Turns, take_turns
from navplugin.crowd.wishing import make_wish, step_towards
from navplugin.grid.placing import fits
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import on_ground
from navplugin.native.buckets import file_point, reset_buckets
from navplugin.native.dialect import List, Ref, blank, kernel, ref, struct
from navplugin.native.geometry import TINY, Point, Vec, span, towards
from navplugin.route.route import aim_route, distance_left, end_of, tether
from navplugin.route.trail import record

RETRY_SLOTS: Final = 2  # after a failed bargain
RETRY_AFTER: Final = 0.5  # seconds without progress, before it retries that often
LAG_RADII: Final = 0.4  # an agent this far from where its plan has it plans again
CONTENDED_SECONDS: Final = 2.0  # queues are foreseen only this long after someone last waited at a passage
JUMP_RADII: Final = 4.0  # a body that moves further than this in a tick was put there, and has no velocity


@struct
class Workspace:
    """Memory that ticks reuse, none of which means anything between them."""

    planning: Planning
    flood: Flood
    turns: Turns
    flows: Flows
    check: MoveCheck
    steering: Steering
    squad: Squad


@kernel
def regain_footing(crowd: Ref[Crowd], row: int) -> None:
    """Put an agent that has walked out of a wall back to work."""
    mover = mover_at(crowd, row)
    mover.misplaced, mover.plan.stale = False, True
    note_floor(crowd, mover, False)
    end_errand(crowd, mover)
    following = mover.route.stack.items[mover.route.stack.size - 1].point
    if mover.task == IDLE or not sees(crowd.views.items[mover.view], mover.here, following, mover.radius):
        aim_route(ref(mover.route), mover.here)
        mover.claimed, mover.is_new = False, True
        mover.task = HOLDING if mover.task == GOING else mover.task
    if mover.task != IDLE:
        notify(crowd, NOTICE_WANTS_ROUTE, row, NOBODY)


@kernel
def finish_step(crowd: Ref[Crowd], row: int) -> None:
    """Put an agent at the end of its step, with its routes still joined to its feet."""
    mover = mover_at(crowd, row)
    start, length, walker = mover.left_from, span(mover.left_from, mover.there), walker_of(crowd, mover)
    mover.here, mover.left_from, mover.facing, mover.decided = mover.there, mover.there, mover.will_face, False
    mover.velocity = Vec((mover.here.x - start.x) / TICK, (mover.here.y - start.y) / TICK)
    mover.stood = 0 if length > WALKING_SHARE * mover.speed * TICK else min(mover.stood + 1, 1000)
    if mover.stood == 0:
        mover.course = towards(start, mover.here)
    if length > 0:
        if mover.recording:
            record(ref(mover.trail), mover.here)
        as_wished = span(mover.here, mover.wish) == 0
        if as_wished and mover.wish_ahead >= 0:
            active_route(mover).stack.size = mover.wish_ahead + 1
        else:
            tether(active_route(mover), ref(walker), start, mover.here)
        if mover.errand.kind != NO_ERRAND:
            tether(ref(mover.route), ref(walker), start, mover.here)
    mover.wish_ahead = -1
    note_pace(mover, 0.0 if mover.push.is_acting else length / TICK)
    if mover.push.is_acting:
        finish_push(crowd, mover)
    if mover.drive.by_game:
        finish_offer(crowd, mover, start)
    if (
        mover.misplaced
        and (length > 0 or span(mover.here, mover.way_out) == 0)
        and fits(crowd.views.items[0], mover.here, mover.radius)
    ):
        regain_footing(crowd, row)
    if (
        mover.task == GOING
        and mover.claimed
        and (span(mover.here, end_of(ref(mover.route))) <= 1e-06 * mover.radius)
        and distance_left(ref(mover.route), mover.here) <= mover.radius
        and (not mover.misplaced)
        and not is_still_settling(crowd, mover)
    ):
        mover.progress.hoped_at = crowd.now
        if has_turned(mover, mover.gaze.final):
            notify(crowd, NOTICE_ARRIVED, row, NOBODY)


@kernel
def finish_steps(crowd: Ref[Crowd], lead: float) -> None:
    """End the tick, `lead` seconds before the frame ends. The world then takes notices, and hands over routes."""
    crowd.ticks += 1
    crowd.now = crowd.ticks * TICK
    for row in range(0 if crowd.is_asleep else crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT:
            finish_step(crowd, row)
        elif mover.kind == RIDER:
            mover.here, mover.left_from, mover.facing = mover.there, mover.there, mover.will_face
            note_pace(mover, 0.0)
        elif mover.kind == BODY:
            moved = span(mover.left_from, mover.here)
            pace = 1 / TICK if moved < JUMP_RADII * mover.radius else 0.0
            mover.velocity = Vec((mover.here.x - mover.left_from.x) * pace, (mover.here.y - mover.left_from.y) * pace)
            mover.left_from, mover.stood = mover.here, 0 if moved > 0 else 1
    track_everyone(crowd, lead)


@kernel
def file_everyone(crowd: Ref[Crowd]) -> None:
    """Sort everyone who can be in the way by position."""
    crowd.widest, crowd.widest_agent, crowd.fastest = 0.0, 0.0, 0.0
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if is_solid(mover):
            crowd.widest, crowd.fastest = max(crowd.widest, mover.radius), max(crowd.fastest, mover.speed)
            crowd.widest_agent = max(crowd.widest_agent, mover.radius if mover.kind == AGENT else 0.0)
    reset_buckets(ref(crowd.near), 4 * crowd.widest + 2 * crowd.fastest * TICK + TINY, crowd.rows.size)
    reset_buckets(ref(crowd.far), 4 * crowd.widest + crowd.fastest * SLOTS * SLOT + TINY, crowd.rows.size)
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if is_solid(mover):
            file_point(ref(crowd.near), row, mover.here)
            file_point(ref(crowd.far), row, mover.here)


@kernel
def review_age(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Mark a plan stale if it is old and the agent has somewhere to go, or if it is about to step off its place."""
    is_urgent = mover.errand.kind == PASSING or crowd.now - mover.progress.moved_at > RETRY_AFTER
    limit = RETRY_SLOTS if mover.plan.is_held_up and is_urgent else REPLAN_SLOTS
    if distance_left(active_route(mover), mover.here) > 0 or mover.task == CHASING:
        mover.plan.stale = mover.plan.stale or mover.plan.age >= limit
    elif span(mover.here, mover.plan.knots[1]) > 0:
        mover.plan.stale = True  # whoever it was to make way for may have changed course since


@kernel
def is_at_rest(crowd: Ref[Crowd], mover: Ref[Mover]) -> bool:
    """Say whether an agent is idle at its post, with nothing to decide."""
    return (
        mover.task == IDLE
        and mover.errand.kind == NO_ERRAND
        and mover.stood > SLOTS * SLOT_TICKS
        and mover.plan.age > SLOTS
        and not (mover.plan.stale or mover.is_new or mover.misplaced or mover.push.ticks > 0)
        and span(mover.here, end_of(ref(mover.route))) == 0
        and mover.gaze.row == NOBODY
        and has_turned(mover, way_told(crowd, mover))
    )


@kernel
def are_all_at_rest(crowd: Ref[Crowd]) -> bool:
    """Say whether a tick would have nothing to do."""
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == RIDER or (mover.kind == AGENT and not is_at_rest(crowd, mover)):
            return False
    return True


@kernel
def wake_crowd(crowd: Ref[Crowd]) -> None:
    """Have ticks run again. The time asleep counts as no stall, and as no move of a body."""
    if crowd.is_asleep:
        crowd.is_asleep, crowd.thought_at = False, crowd.ticks
        for row in range(crowd.rows.size):
            mover = mover_at(crowd, row)
            mover.progress.moved_at, mover.left_from = crowd.now, mover.here
            forget_motion(mover)


@kernel
def keep_up(crowd: Ref[Crowd]) -> None:
    """Begin a tick with what cannot be late: move plans on to the next slot, and chasers' routes on."""
    file_everyone(crowd)
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind != AGENT:
            continue
        if crowd.ticks % SLOT_TICKS == 0:
            shift_window(ref(mover.plan))
            review_age(crowd, mover)
            if span(mover.plan.knots[0], mover.here) > LAG_RADII * mover.radius:
                mover.plan.stale, mover.plan.is_kept = True, False
        if mover.misplaced:
            reserve_rest(crowd, mover)
        elif mover.task == CHASING:
            pursue(crowd, mover)


@kernel
def clear_way_out(crowd: Ref[Crowd], mover: Ref[Mover], flood: Ref[Flood]) -> None:
    """Send aside a team-mate that keeps an agent from walking out of a wall."""
    other = who_stands_at(crowd, mover, step_towards(mover, mover.way_out, mover.radius / 2))
    if other != NOBODY and cooperate(mover, mover_at(crowd, other)):
        no_line = blank(List[Point])
        wait_beside(crowd, other, mover.way_out, mover.here, mover.row, ref(no_line), flood)


@kernel
def review_agent(crowd: Ref[Crowd], row: int, flood: Ref[Flood]) -> None:
    """Do what is due for an agent before it plans."""
    mover = mover_at(crowd, row)
    if mover.task == GOING and not (mover.misplaced or mover.claimed) and mover.route.beyond == 0:
        is_stalled = crowd.now - mover.progress.moved_at > STALL_SECONDS
        near = 1.0 if mover.pursuit.style == FLEEING else CLAIM_RADII  # a fugitive seldom stops at its goal
        if distance_left(ref(mover.route), mover.here) < (SETTLE_RADII if is_stalled else near) * mover.radius:
            claim_place(crowd, row, flood)
    elif mover.is_new and mover.task == IDLE and not mover.misplaced:
        move_over(crowd, row, 0.0, flood)
    mover.is_new = mover.is_new and mover.misplaced
    if is_due(crowd, row):
        if mover.misplaced and mover.stood > SLOT_TICKS:
            clear_way_out(crowd, mover, flood)
        if mover.claimed and span(mover.here, end_of(ref(mover.route))) > mover.radius / 2:
            trade_places(crowd, row)
        review_errand(crowd, mover)
        review_progress(crowd, row, flood)


@kernel
def think(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Review, settle right of way, and plan. This is most of a tick's work, and none of its safety."""
    for row in range(crowd.rows.size):
        if mover_at(crowd, row).kind == AGENT:
            review_agent(crowd, row, ref(work.flood))
    if is_due(crowd, SLOT_TICKS // 2):
        take_turns(crowd, ref(work.turns), ref(work.flood))
    if is_due(crowd, SLOT_TICKS - 1) and crowd.now - crowd.contended_at < CONTENDED_SECONDS:
        look_for_other_ways(crowd, ref(work.flows))
    if is_due(crowd, 1):
        flank_all(crowd, ref(work.squad))
    plan_all(crowd, ref(work.planning))
    crowd.thought_at = crowd.ticks


@kernel
def decide_steps(crowd: Ref[Crowd], work: Ref[Workspace]) -> None:
    """Decide everyone's next step."""
    check, has_pushes, has_offers = ref(work.check), False, False
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT:
            if mover.push.ticks > 0:
                wish_as_pushed(crowd, mover)
            elif not is_steered(mover):
                make_wish(crowd, mover)
            has_pushes, has_offers = has_pushes or mover.push.is_acting, has_offers or mover.drive.by_game
    steer_all(crowd, ref(work.steering))
    if has_pushes:
        decide_pushes(crowd, check)
    move_all(crowd, check)
    if has_offers:
        offer_steps(crowd, check)
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if mover.kind == AGENT and span(mover.here, mover.there) > 0:
            mover.there = on_ground(crowd.views.items[0].grid, mover.there)
