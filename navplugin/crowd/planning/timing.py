"""Timing: how fast to walk a track in each slot, so as to meet no reservation (path-velocity decomposition)."""

from typing import Annotated, Final

from navplugin.crowd.planning.reservations import Traffic, first_met, slot_seconds
from navplugin.crowd.state.agent import REVERSAL_COS, REVERSAL_TICKS, CrowdAgent, stride_of
from navplugin.crowd.state.clock import SLOT, SLOTS, TICK
from navplugin.crowd.state.crowd import Crowd
from navplugin.native.dialect import NULL, Array, Long, Ref, fabs, kernel, store, struct, to_int, value_of
from navplugin.native.geometry import PI, TINY, dot, turn_between
from navplugin.native.portable import atan2
from navplugin.route.route import Cursor, Route, cursor_at, distance_left, walked_on

GEARS: Final = 3  # the speeds that are tried, besides standing
CRAWL_SHARE: Final = 0.3  # of its speed: rather than walk slower than this, an agent stops and waits


@struct
class Timing:
    """A walk along a track, and the limits within which it is sought."""

    track: Ref[Route]
    length: float  # of the track
    strides: Annotated[Array[float], SLOTS]  # the furthest that it can walk in each slot
    notch: float  # two places on the track that are nearer than this count as one
    tried: Annotated[Array[Long], SLOTS]  # a bit for each notch that has been reached
    cursors: Annotated[Array[Cursor], SLOTS + 1]
    walked: Annotated[Array[float], SLOTS + 1]


@kernel
def walk_in_slot(timing: Ref[Timing], slot: int, length: float) -> None:
    """Walk some way in a slot, no further than the track's end."""
    length = min(length, timing.length - timing.walked[slot] + TINY)
    timing.walked[slot + 1], timing.cursors[slot + 1] = timing.walked[slot] + length, timing.cursors[slot]
    if length > 0:
        timing.cursors[slot + 1] = walked_on(timing.track, timing.cursors[slot], length)


@kernel
def begin_timing(timing: Ref[Timing], crowd: Ref[Crowd], agent: Ref[CrowdAgent], track: Ref[Route]) -> None:
    """Walk a track as soon, and as fast, as an agent can."""
    start, top = cursor_at(track, agent.here), stride_of(agent) / SLOT
    timing.track, timing.length, timing.notch = track, distance_left(track, agent.here), top * SLOT / GEARS
    timing.cursors[0], timing.walked[0] = start, 0.0
    speed = max(dot(agent.velocity, start.direction), 0.0)
    delay = (
        max(fabs(turn_between(agent.facing, atan2(start.direction.y, start.direction.x))) - PI / 3, 0.0)
        / agent.turn_rate
    )
    if dot(start.direction, agent.course) < REVERSAL_COS:
        delay = max(delay, (REVERSAL_TICKS - agent.stood) * TICK)
    for slot in range(SLOTS):
        seconds = slot_seconds(crowd, slot)
        timing.strides[slot], timing.tried[slot] = 0.0, 0
        if delay < TICK / 2:
            timing.strides[slot] = min(top, speed + agent.acceleration * seconds / 2) * seconds
            speed = min(top, speed + agent.acceleration * seconds)
        delay -= seconds
        walk_in_slot(timing, slot, timing.strides[slot])


@kernel
def is_barred(timing: Ref[Timing], traffic: Ref[Traffic], slot: int) -> bool:
    """Say whether the walk in a slot runs into a reservation."""
    start, end = timing.cursors[slot].point, timing.cursors[slot + 1].point
    is_met: bool = first_met(traffic, slot, start, end) != NULL
    return is_met


@kernel
def time_from(timing: Ref[Timing], traffic: Ref[Traffic], slot: int) -> bool:
    """Find a walk for the rest of the window, depth first, and say whether there is one."""
    if slot == SLOTS:
        return True
    for gear in range(GEARS + 1):
        length = timing.strides[slot] * (GEARS - gear) / GEARS
        bit: Long = 1
        bit <<= to_int(min(timing.walked[slot] + length, timing.length) / timing.notch + 0.5)
        if not timing.tried[slot] & bit:
            walk_in_slot(timing, slot, length)
            if not is_barred(timing, traffic, slot):
                timing.tried[slot] |= bit
                if time_from(timing, traffic, slot + 1):
                    return True
    return False


@kernel
def try_even_pace(timing: Ref[Timing], traffic: Ref[Traffic], first: int, last: int) -> bool:
    """Walk the same way between two slots at one pace, and say whether that is brisk enough, and clear."""
    most = 0.0
    for slot in range(first, last):
        most += timing.strides[slot]
    share = (timing.walked[last] - timing.walked[first]) / (most + TINY)
    if not CRAWL_SHARE < share < 1 - 1e-6:
        return False
    before = value_of(timing)
    for slot in range(first, last):
        walk_in_slot(timing, slot, share * timing.strides[slot])
        if is_barred(timing, traffic, slot):
            store(timing, before)
            return False
    return True


@kernel
def find_timing(timing: Ref[Timing], traffic: Ref[Traffic]) -> bool:
    """Find a walk, if there is one; and turn its hurrying and waiting into an even pace, by string-pulling in time."""
    if not time_from(timing, traffic, 0):
        return False
    first: int = 0
    while first < SLOTS:
        last = SLOTS
        while last > first + 1:
            is_walking = timing.walked[last] > timing.walked[last - 1] and timing.walked[last] < timing.length
            if is_walking and try_even_pace(timing, traffic, first, last):
                break
            last -= 1
        first = last
    return True
