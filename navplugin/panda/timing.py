"""How much time a plugin's world is given in each frame."""

import math
from typing import Any

from panda3d.core import ClockObject

from navplugin.errors import NavError, shown
from navplugin.world.world import MAX_STEP

MAX_TIME_SCALE = 100.0


class Timing:
    """Reads a clock, once a frame."""

    def __init__(self, clock: Any) -> None:
        self._clock = ClockObject.get_global_clock() if clock is None else clock
        if not isinstance(self._clock, ClockObject):
            raise NavError(f"clock must be a ClockObject, not {shown(clock)}")
        self._frame, self._time = self._clock.get_frame_count() - 1, self._clock.get_frame_time()
        self._is_own = clock is not None  # then the game ticks it, and may leave off
        self.scale, self.is_paused = 1.0, False

    def steps(self) -> list[float]:
        """Return the steps to take in this frame. There is always one, so that nodes are followed in a pause too."""
        seconds = 0.0 if self.is_paused else min(max(self._elapsed(), 0.0), MAX_STEP) * self.scale
        self._frame, self._time = self._clock.get_frame_count(), self._clock.get_frame_time()
        count = math.ceil(seconds / MAX_STEP) or 1
        return [seconds / count] * count

    def _elapsed(self) -> float:
        """Return how far the clock has run. One that has been stopped still reports the dt of its last frame."""
        clock = self._clock
        if clock.get_mode() == ClockObject.M_slave:
            return float(clock.get_frame_time() - self._time)
        has_ticked = clock.get_frame_count() != self._frame or not self._is_own
        return float(clock.get_dt()) if has_ticked else 0.0
