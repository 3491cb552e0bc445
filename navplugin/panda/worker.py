"""Runs searches, jobs and the crowd's planning, on a threaded task chain."""

import time
from typing import Any

from direct.task import Task

from navplugin._kernels import RegionMesh
from navplugin.panda.chains import Chain
from navplugin.panda.pstats import PStatsMeter
from navplugin.sim.scheduler import LANDMARK_CRUMB, Scheduler
from navplugin.sim.stats import Work

SLICE = 10_000  # vertices, a few milliseconds: long against the wait for the GIL, short against a person's patience
OVERDUE = 0.1  # seconds of game time without a finished slice
PROMPT_SECONDS = 0.01  # well within the half of a tick that a frame of 60 a second lasts
NAP = 1e-4  # seconds
ROUTING_SECONDS = 1e-4  # a frame spends this long making routes of answers,
SECONDS_PER_ANSWER = 3e-6  # and this much longer for each that waits, so that a backlog clears


class Worker(Scheduler):
    """Its task ends when there is no work, since an idle task either spins, or blocks and hangs the exit."""

    is_threaded = True

    def __init__(self) -> None:
        self.meter, self.worker_meter, self._behind = PStatsMeter(), PStatsMeter(), 0.0
        self._is_running = self._is_stopped = False

    def start(self, task_manager: Any) -> None:
        """Make its task chain. This must be done before the first step."""
        self._chain = Chain(task_manager, "work")

    @property
    def has_work(self) -> bool:
        """Whether there is anything to do."""
        return self.searches.is_busy or self.jobs.is_busy or self.planner.is_busy

    @property
    def is_prompt(self) -> bool:
        """Whether the planning is likely to be ready for a tick, if it is handed over only halfway there."""
        return self.planner.turnaround < PROMPT_SECONDS

    def run_searches(self) -> None:
        """Leave the searches to the thread."""
        self.wake()

    def measure_landmarks(self, _mesh: RegionMesh, _spent: int) -> None:
        """Leave nearly all of that to the thread. Not all, since a run of queries keeps that out."""
        self.jobs.meshes.measure(LANDMARK_CRUMB)
        self.wake()

    def routing_seconds(self, waiting: int) -> float:
        """Return how long a frame may spend making routes of answers, given how many wait."""
        return ROUTING_SECONDS + waiting * SECONDS_PER_ANSWER

    def wake(self) -> None:
        """Start the task, if there is work and it has ended. This is for the main thread."""
        if self.has_work and not self._is_running:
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

    def _work(self, _task: Any) -> int:
        """Work for one slice. Errors come back as answers: Panda3D would rerun a task that raised, and tell nobody."""
        if not self._is_stopped:
            for queue, budget in ((self.searches, SLICE), (self.jobs, SLICE // 2)):
                self.worker_meter.switch(Work.PLANNING)  # first, since only that has a tick to be in time for
                self.planner.work()
                self.worker_meter.switch(Work.SEARCHES)
                queue.work(budget)
            self.worker_meter.switch(None)
            self._behind = 0.0
        if self.has_work and not self._is_stopped:
            return Task.cont
        self._is_running = False
        return Task.done
