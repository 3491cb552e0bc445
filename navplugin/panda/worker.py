"""Runs searches, and the crowd's thinking, on a threaded task chain."""

import time
from typing import Any

from direct.task import Task

from navplugin.panda.chains import Chain
from navplugin.world.stats import Work
from navplugin.world.thinking import ThinkerAhead
from navplugin.world.world import World

SLICE = 10_000  # vertices, a few milliseconds: long against the wait for the GIL, short against a person's patience
OVERDUE = 0.1  # seconds of game time without a finished slice
NAP = 1e-4  # seconds
ROUTING_SECONDS = 1e-4  # a frame spends this long making routes of answers,
SECONDS_PER_ANSWER = 3e-6  # and this much longer for each that waits, so that a backlog clears


class Worker:
    """Its task ends when there is no work, since an idle task either spins, or blocks and hangs the exit."""

    def __init__(self, task_manager: Any, world: World) -> None:
        """Take a world's searching and thinking over. Outside lockstep, it then has each result whenever that comes."""
        if not isinstance(world._thinker, ThinkerAhead):
            world._thinker = ThinkerAhead(world._table, world._events.post_error)
        if not world.settings.lockstep:
            world._router.drop_timetable()
            world._router.seconds_per_tick = lambda waiting: ROUTING_SECONDS + waiting * SECONDS_PER_ANSWER
        self._chain, self._queue, self._thinker = Chain(task_manager, "work"), world._searches, world._thinker
        self._meter, self._behind = world._worker_meter, 0.0
        self._is_running = self._is_stopped = False
        world._run_searches = self._thinker.wake = self.wake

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
