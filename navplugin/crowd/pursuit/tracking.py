"""Estimates each row's velocity from where it is seen to be, by exponential smoothing."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent, is_chasing
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at
from navplugin.crowd.state.kinds import AGENT, NOBODY, RIDER
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import Vec, blended, norm, scaled, span, swung, turn_between
from navplugin.native.portable import atan2

VELOCITY_SECONDS: Final = 0.07  # over which a velocity is averaged,
DRIFT_SECONDS: Final = 0.7  # a drift,
FRAME_SECONDS: Final = 0.4  # and the way that a row's own frame points
LEAP_HEADROOMS: Final = 0.6  # whatever moves further than this in a tick, and than four radii, was put there
STILL_HEADROOMS: Final = 0.03  # a second: anything slower stands


@kernel
def is_seen_by_frame(agent: Ref[CrowdAgent]) -> bool:
    """Say whether it is the game that moves a row, once a frame."""
    return agent.kind != RIDER and (agent.kind != AGENT or agent.drive.by_game)


@kernel
def head_start(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> Vec:
    """Return how far a row is shown ahead of where it was at the tick, having been moved for the whole frame."""
    return scaled(agent.track.velocity, crowd.lead if is_seen_by_frame(agent) else 0.0)


@kernel
def forget_motion(agent: Ref[CrowdAgent]) -> None:
    """Have a row count as standing where it is."""
    agent.track.seen, agent.track.velocity, agent.track.drift = agent.here, Vec(0.0, 0.0), Vec(0.0, 0.0)
    agent.track.spin = 0.0


@kernel
def faces_its_pursuer(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent turns to one that is after it. A place by its heading would be circled for ever."""
    return agent.gaze.row != NOBODY and is_chasing(agent_at(crowd, agent.gaze.row), agent)


@kernel
def note_motion(crowd: Ref[Crowd], agent: Ref[CrowdAgent], seconds: float) -> None:
    """Take in how far a row has moved in the seconds since it was last seen."""
    track, headroom = ref(agent.track), crowd.views.items[0].grid.lattice.headroom
    if span(track.seen, agent.here) > max(4 * agent.radius, LEAP_HEADROOMS * headroom) * max(1.0, seconds / TICK):
        forget_motion(agent)
    latest = Vec((agent.here.x - track.seen.x) / seconds, (agent.here.y - track.seen.y) / seconds)
    track.velocity = swung(track.velocity, latest, seconds / (seconds + VELOCITY_SECONDS))
    track.drift = blended(track.drift, latest, seconds / (seconds + DRIFT_SECONDS))
    track.seen, track.stood = agent.here, track.stood + seconds
    if max(norm(latest.x, latest.y), norm(track.velocity.x, track.velocity.y)) >= STILL_HEADROOMS * headroom:
        track.stood = 0.0
    elif latest.x == 0 and latest.y == 0:
        track.velocity = latest
    ahead = agent.facing
    if (agent.kind != AGENT and agent.kind != RIDER) or faces_its_pursuer(crowd, agent):  # its course serves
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
        agent = ref(crowd.rows.items[row])
        if not is_seen_by_frame(agent):
            note_motion(crowd, agent, TICK)
        elif frame_seconds > TICK / 100:
            note_motion(crowd, agent, frame_seconds)
