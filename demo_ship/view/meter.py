"""What a frame costs."""

import time

from navplugin import World

PERIOD = 0.5  # seconds over which the figures are averaged


class Meter:
    """Reads `world.stats`, and the wall clock. `text` is empty until there has been time to measure."""

    def __init__(self, world: World) -> None:
        self._world, self._frames, self.text = world, 0, ""
        self._last = self._reading()

    def count_frame(self) -> None:
        """Note that a frame has passed."""
        self._frames += 1
        if time.perf_counter() > self._last[0] + PERIOD:
            before, self._last = self._last, self._reading()
            frame, main, worker = ((b - a) * 1000 / self._frames for a, b in zip(before, self._last, strict=True))
            self._frames = 0
            self.text = (
                f"{len(self._world.agents)} agents, {1000 / frame:.0f} frames a second\n"
                f"frame {frame:.1f} ms, of which navplugin {main:.1f}\n"
                f"its worker thread {worker:.1f} ms"
            )

    def _reading(self) -> tuple[float, float, float]:
        stats = self._world.stats
        return time.perf_counter(), sum(stats.seconds.values()), sum(stats.worker_seconds.values())
