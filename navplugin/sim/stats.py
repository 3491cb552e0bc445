"""What a world has done, and where its time has gone."""

import enum
import time
from collections.abc import Mapping
from dataclasses import dataclass, field


class Work(enum.StrEnum):
    """A kind of work that time is counted under."""

    EDITS = "edits"
    SEARCHES = "searches"
    ROUTES = "routes"
    PLANNING = "planning"
    MOVEMENT = "movement"
    NODES = "nodes"
    EVENTS = "events"


@dataclass(frozen=True)
class Stats:
    """What a world has done so far. Subtract an earlier snapshot's figures for those of a stretch of play.

    Attributes:
        searches: Searches begun for agents. One that several share counts once.
        splices: Answers that came after their agent had moved on, and were joined to it by its trail.
        plans: Searches of space and time, by which agents plan round each other.
        waiting: Agents that are waiting for a search now.
        seconds: Time spent in steps, by kind of work: edits, searches, routes, planning, movement, nodes and events.
        worker_seconds: The same for `NavPlugin`'s worker, which searches and plans.
    """

    searches: int
    splices: int
    plans: int = 0
    waiting: int = 0
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False)
    worker_seconds: Mapping[str, float] = field(default_factory=dict, compare=False)


class Meter:
    """Adds up one thread's time, by kind of work."""

    def __init__(self) -> None:
        self._seconds = dict.fromkeys(Work, 0.0)
        self._work: Work | None = None
        self._since = 0.0

    def switch(self, work: Work | None) -> Work | None:
        """Count time from now on under a kind of work, or under none; and return the kind that ends."""
        before, now = self._work, time.perf_counter()
        if before is not None:
            self._seconds[before] += now - self._since
        self._work, self._since = work, now
        return before

    def seconds(self) -> dict[str, float]:
        """Return the time so far."""
        return {work.value: seconds for work, seconds in self._seconds.items()}
