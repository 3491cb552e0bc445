"""Decides where and when searches and planning are done."""

import math

from navplugin.search.queue import SearchQueue
from navplugin.sim.planners import Planner
from navplugin.sim.stats import Meter
from navplugin.sim.timetable import SEARCH_BUDGET


class Scheduler:
    """Does them in the tick that wants them. An engine passes a subclass that has a thread for them."""

    is_threaded = False

    def __init__(self) -> None:
        self.meter, self.worker_meter = Meter(), Meter()

    def serve(self, searches: SearchQueue, planner: Planner) -> None:
        """Take on a simulation's work."""
        self.searches, self.planner = searches, planner

    def run_searches(self) -> None:
        """Get on with the searches that have been asked for."""
        self.searches.work(SEARCH_BUDGET)

    def wake(self) -> None:
        """Note that the planner may have work."""

    def routing_seconds(self, waiting: int) -> float:
        """Return how long a tick may spend making routes of answers, given how many wait."""
        return math.inf
