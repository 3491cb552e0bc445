"""Decides where and when searches, jobs and planning are done."""

import math

from navplugin._kernels import RegionMesh, is_measured_promptly
from navplugin.search.jobs import Jobs
from navplugin.search.queue import SearchQueue
from navplugin.sim.planners import Planner
from navplugin.sim.stats import Meter
from navplugin.sim.timetable import SEARCH_BUDGET

JOB_BUDGET = 25_000  # for jobs and landmarks in one tick, in the units of a search
LANDMARK_SLICE = 3_500  # what one query and its share of the landmarks may come to, some 2 ms
LANDMARK_CRUMB = 500  # its least share, which is all if more would slow hundreds of queries, or a worker does the rest


class Scheduler:
    """Does them in the tick that wants them. An engine passes a subclass that has a thread for them."""

    is_threaded = False

    def __init__(self) -> None:
        self.meter, self.worker_meter = Meter(), Meter()

    def serve(self, searches: SearchQueue, planner: Planner) -> None:
        """Take on a simulation's work."""
        self.searches, self.planner, self.jobs = searches, planner, Jobs(searches.meshes)

    @property
    def is_prompt(self) -> bool:
        """Whether the planning is likely to be ready for a tick, if it is handed over only halfway there."""
        return False

    def run_searches(self) -> None:
        """Get on with the searches and the jobs that have been asked for."""
        self.searches.work(SEARCH_BUDGET)
        self.jobs.work(JOB_BUDGET)

    def measure_landmarks(self, mesh: RegionMesh, spent: int) -> None:
        """Get on with the landmarks that a query on a mesh has found to be due, given the work that it took."""
        self.jobs.meshes.measure(max(LANDMARK_SLICE - spent if is_measured_promptly(mesh) else 0, LANDMARK_CRUMB))

    def wake(self) -> None:
        """Note that the planner may have work."""

    def routing_seconds(self, waiting: int) -> float:
        """Return how long a tick may spend making routes of answers, given how many wait."""
        return math.inf
