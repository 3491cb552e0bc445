"""Knock-back: a push takes the place of an agent's own steps for a while."""

from typing import Final

from navplugin.crowd.errands import end_errand
from navplugin.crowd.moving import MAX_DEPTH, MoveCheck, try_step
from navplugin.crowd.reservations import change_aim, reserve_rest
from navplugin.crowd.state import AGENT, IDLE, TICK, Crowd, Mover, active_route, mover_at
from navplugin.grid.sliding import slide
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import Vec, between, norm, span, unit
from navplugin.route.route import aim_route, distance_left

PUSH_ROUNDS: Final = 8  # so many in a row can be thrown back as one
PUSH_HALVINGS: Final = 5  # of a step that would run into someone


@kernel
def wish_as_pushed(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Wish for the next part of a push. The parts get evenly shorter, so that it eases to a stop."""
    push = ref(mover.push)
    share = 2.0 / (push.ticks + 1)
    length = norm(push.left.x, push.left.y) * share
    mover.wish = mover.here
    if not mover.misplaced:
        mover.wish = slide(crowd.views.items[0], mover.here, unit(push.left.x, push.left.y), length, mover.radius)
    mover.wish_ahead, push.is_acting = -1, True
    push.left, push.ticks = Vec(push.left.x * (1 - share), push.left.y * (1 - share)), push.ticks - 1


@kernel
def is_thrown(mover: Ref[Mover]) -> bool:
    """Say whether an agent's step is a push, and has yet to be decided."""
    return mover.kind == AGENT and mover.push.is_acting and not mover.decided


@kernel
def decide_pushes(crowd: Ref[Crowd], check: Ref[MoveCheck]) -> None:
    """Decide the steps of those who are pushed, before all others. They move nobody."""
    for row in range(crowd.rows.size):
        mover = mover_at(crowd, row)
        if is_thrown(mover):
            crowd.fastest = max(crowd.fastest, span(mover.here, mover.wish) / TICK)
    for _ in range(PUSH_ROUNDS):
        for row in range(crowd.rows.size):
            if is_thrown(mover_at(crowd, row)):
                check.decisions.size = 0
                try_step(crowd, check, row, mover_at(crowd, row).wish, MAX_DEPTH)
    for row in range(crowd.rows.size):
        mover, share = mover_at(crowd, row), 1.0
        if is_thrown(mover):
            for _ in range(PUSH_HALVINGS):
                share, check.decisions.size = share / 2, 0
                if try_step(crowd, check, row, between(mover.here, mover.wish, share), MAX_DEPTH):
                    break
            mover.decided = True


@kernel
def finish_push(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Have an agent carry on from where a tick of a push has left it. An idle one stays there."""
    mover.push.is_acting, mover.velocity = False, Vec(0.0, 0.0)
    if mover.task == IDLE:
        end_errand(crowd, mover)
        aim_route(ref(mover.route), mover.here)
        mover.claimed, mover.is_new = False, True
    mover.progress.best = distance_left(ref(mover.route), mover.here)
    mover.progress.active_best, mover.progress.moved_at = distance_left(active_route(mover), mover.here), crowd.now
    reserve_rest(crowd, mover)
    change_aim(mover)
