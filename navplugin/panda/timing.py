"""How much time a plugin's world is given in each frame."""

import math
from typing import Any

from panda3d.core import ClockObject

from navplugin.errors import NavError, shown
from navplugin.sim.simulation import MAX_STEP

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
        elapsed = self._elapsed()
        seconds = 0.0 if self.is_paused or elapsed < 0 else self.scale * (elapsed if elapsed < MAX_STEP else MAX_STEP)
        if seconds <= MAX_STEP:
            return [seconds]
        count = math.ceil(seconds / MAX_STEP)
        return [seconds / count] * count

    def _elapsed(self) -> float:
        """Return how far the clock has run since it was last read. A stopped one still reports its last frame's dt."""
        clock, before = self._clock, self._time
        self._time = clock.get_frame_time()
        has_ticked = not self._is_own or self._frame != clock.get_frame_count()
        if self._is_own:
            self._frame = clock.get_frame_count()
        if clock.get_mode() == ClockObject.M_slave:
            return float(self._time - before)
        return float(clock.get_dt()) if has_ticked else 0.0
