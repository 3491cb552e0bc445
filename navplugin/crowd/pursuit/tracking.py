"""Works out how each row moves from where it is seen to be, steadily enough to steer by."""

from typing import Final

from navplugin.crowd.state import AGENT, RIDER, TICK, Crowd, Mover
from navplugin.native.dialect import Ref, atan2, kernel, ref
from navplugin.native.geometry import Vec, blended, norm, scaled, span, swung, turn_between

VELOCITY_SECONDS: Final = 0.07  # over which a velocity is averaged,
DRIFT_SECONDS: Final = 0.7  # a drift,
FRAME_SECONDS: Final = 0.4  # and the way that a row's own frame points
LEAP_HEADROOMS: Final = 0.6  # whatever moves further than this in a tick, and than four radii, was put there
STILL_HEADROOMS: Final = 0.03  # a second: anything slower stands


@kernel
def is_seen_by_frame(mover: Ref[Mover]) -> bool:
    """Say whether it is the game that moves a row, once a frame."""
    return mover.kind != RIDER and (mover.kind != AGENT or mover.drive.by_game)


@kernel
def head_start(crowd: Ref[Crowd], mover: Ref[Mover]) -> Vec:
    """Return how far a row is shown ahead of where it was at the tick, having been moved for the whole frame."""
    return scaled(mover.track.velocity, crowd.lead if is_seen_by_frame(mover) else 0.0)


@kernel
def forget_motion(mover: Ref[Mover]) -> None:
    """Have a row count as standing where it is."""
    mover.track.seen, mover.track.velocity, mover.track.drift = mover.here, Vec(0.0, 0.0), Vec(0.0, 0.0)
    mover.track.spin = 0.0


@kernel
def note_motion(crowd: Ref[Crowd], mover: Ref[Mover], seconds: float) -> None:
    """Take in how far a row has moved in the seconds since it was last seen."""
    track, headroom = ref(mover.track), crowd.views.items[0].grid.lattice.headroom
    if span(track.seen, mover.here) > max(4 * mover.radius, LEAP_HEADROOMS * headroom) * max(1.0, seconds / TICK):
        forget_motion(mover)
    latest = Vec((mover.here.x - track.seen.x) / seconds, (mover.here.y - track.seen.y) / seconds)
    track.velocity = swung(track.velocity, latest, seconds / (seconds + VELOCITY_SECONDS))
    track.drift = blended(track.drift, latest, seconds / (seconds + DRIFT_SECONDS))
    track.seen, track.stood = mover.here, track.stood + seconds
    if max(norm(latest.x, latest.y), norm(track.velocity.x, track.velocity.y)) >= STILL_HEADROOMS * headroom:
        track.stood = 0.0
    elif latest.x == 0 and latest.y == 0:
        track.velocity = latest
    ahead = mover.facing
    if mover.kind != AGENT and mover.kind != RIDER:  # it has no heading, so its course serves
        ahead = atan2(track.drift.y, track.drift.x) if track.stood == 0 else track.ahead
    track.spin = turn_between(track.ahead, ahead) / (seconds + FRAME_SECONDS)
    track.ahead += track.spin * seconds


@kernel
def track_everyone(crowd: Ref[Crowd], lead: float) -> None:
    """Note every row's motion at the end of a tick, which is `lead` seconds before the end of the game's frame.

    The game moves its own once a frame. Timed by ticks, a steady walk would seem to lurch.
    """
    frame_seconds, crowd.lead = TICK + lead - crowd.lead, lead
    for row in range(0 if crowd.is_asleep else crowd.rows.size):
        mover = ref(crowd.rows.items[row])
        if not is_seen_by_frame(mover):
            note_motion(crowd, mover, TICK)
        elif frame_seconds > TICK / 100:
            note_motion(crowd, mover, frame_seconds)
