"""Keeps track of whether an agent, or whoever it waits for, is getting anywhere."""

from typing import Final

from navplugin.crowd.rank import wants_to_move
from navplugin.crowd.state import AGENT, IDLE, NO_ERRAND, NOBODY, PASSING, Crowd, Mover, mover_at
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import Point
from navplugin.route.route import distance_left, extend_route
from navplugin.route.walker import Walker

GAIN_RADII: Final = 0.5  # less than this is not progress,
GAIN_SECONDS: Final = 0.3  # unless the agent is so slow that it takes this long
HOPEFUL_ERRANDS: Final = 6  # after this many that led nowhere, making way no longer counts as progress


@kernel
def restart_progress(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Measure an agent's progress along a new route."""
    mover.progress.record = mover.progress.best = distance_left(ref(mover.route), mover.here)
    if mover.errand.kind == NO_ERRAND:
        mover.progress.active_best, mover.progress.moved_at = mover.progress.best, crowd.now


@kernel
def move_end(mover: Ref[Mover], walker: Ref[Walker], end: Point) -> None:
    """Carry an agent's route on to a point that its end sees, as neither a gain nor a loss."""
    before = distance_left(ref(mover.route), mover.here)
    extend_route(ref(mover.route), walker, mover.here, end)
    shift_progress(mover, distance_left(ref(mover.route), mover.here) - before)
    mover.wish_ahead = -1


@kernel
def shift_progress(mover: Ref[Mover], longer: float) -> None:
    """Allow for a route that has got longer because its end has moved."""
    mover.progress.record += longer
    mover.progress.best += longer
    if mover.errand.kind == NO_ERRAND:
        mover.progress.active_best += longer


@kernel
def has_nothing_to_wait_for(mover: Ref[Mover]) -> bool:
    """Say whether an agent is where it wants to be, which is not in the queue at a link."""
    if mover.errand.kind != NO_ERRAND or wants_to_move(mover):
        return False
    return distance_left(ref(mover.route), mover.here) == 0 if mover.task == IDLE else mover.route.beyond == 0


@kernel
def note_gains(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Note an agent's own progress, and that of whoever it waits for."""
    progress, left = ref(mover.progress), distance_left(ref(mover.route), mover.here)
    gain = min(GAIN_RADII * mover.radius, GAIN_SECONDS * mover.speed)
    if left < progress.record - gain:
        progress.record, progress.neared_at, progress.gained_at, progress.errands = left, crowd.now, crowd.now, 0
    if left < progress.best - gain:
        progress.best, progress.hoped_at = left, crowd.now
    if mover.errand.kind != NO_ERRAND:
        left = distance_left(ref(mover.errand.route), mover.here)
    if left < progress.active_best - gain:
        progress.active_best, progress.moved_at = left, crowd.now
        if progress.errands <= HOPEFUL_ERRANDS:
            progress.hoped_at = crowd.now
    if progress.waits_for != NOBODY and has_nothing_to_wait_for(mover):
        progress.waits_for = NOBODY  # or whoever it blocks would take hope from someone who has long gone by
    if progress.waits_for != NOBODY:
        other = mover_at(crowd, progress.waits_for)
        # A new order is no gain to pass on, or a patrol that is stuck would give hope with each leg.
        if other.kind == AGENT and other.progress.gained_at > max(progress.gained_at, other.progress.begun_at):
            progress.gained_at, progress.errands = other.progress.gained_at, 0
            progress.hoped_at = max(progress.hoped_at, progress.gained_at)
            progress.best = max(progress.best, distance_left(ref(mover.route), mover.here))
            if mover.passage.samples.size > 0 and not mover.passage.granted:
                progress.neared_at = max(progress.neared_at, progress.gained_at)
        making_way = other.errand.kind == PASSING or mover.errand.kind == PASSING
        if other.kind == AGENT and making_way and max(progress.errands, other.progress.errands) <= HOPEFUL_ERRANDS:
            progress.hoped_at = max(progress.hoped_at, other.progress.moved_at)
