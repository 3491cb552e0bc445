"""Runs searches, and the crowd's thinking, on a threaded task chain."""

import time
from typing import Any

from direct.task import Task

from navplugin.panda.chains import Chain
from navplugin.search.queue import SearchQueue
from navplugin.world.stats import Meter, Work
from navplugin.world.thinking import ThinkerAhead

SLICE = 10_000  # pivots, a few milliseconds: long against the wait for the GIL, short against a person's patience
OVERDUE = 0.1  # seconds of game time without a finished slice
NAP = 1e-4  # seconds


class Worker:
    """Its task ends when there is no work, since an idle task either spins, or blocks and hangs the exit."""

    def __init__(self, task_manager: Any, queue: SearchQueue, thinker: ThinkerAhead, meter: Meter) -> None:
        self._chain, self._queue, self._thinker = Chain(task_manager, "work"), queue, thinker
        self._meter, self._behind = meter, 0.0
        self._is_running = self._is_stopped = False

    def wake(self) -> None:
        """Start the task, if there is work and it has ended. This is for the main thread."""
        if self._has_work() and not self._is_running:
            self._is_running = True
            self._chain.start(self._work)

    def allow_for(self, seconds: float) -> None:
        """Note that game time has passed. If the worker has fallen far behind, let it have the GIL for a moment.

        Drawing a frame does that anyway, but a loop that runs frames flat out would starve it.
        """
        self._behind = self._behind + seconds if self._is_running else 0.0
        if self._behind > OVERDUE:
            time.sleep(NAP)

    def stop(self) -> None:
        """Wait for the slice under way, and remove the task and the chain."""
        self._is_stopped = True
        self._chain.close()

    def _has_work(self) -> bool:
        return self._queue.is_busy or self._thinker.is_busy

    def _work(self, _task: Any) -> int:
        """Work for one slice. Errors come back as answers: Panda3D would rerun a task that raised, and tell nobody."""
        if not self._is_stopped:
            self._meter.switch(Work.SEARCHES)
            self._queue.work(SLICE)
            self._meter.switch(Work.PLANNING)
            self._thinker.work()
            self._meter.switch(None)
            self._behind = 0.0
        if self._has_work() and not self._is_stopped:
            return Task.cont
        self._is_running = False
        return Task.done
