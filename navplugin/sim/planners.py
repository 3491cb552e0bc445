"""Where the crowd's reviewing and planning is done: in the tick, or a tick ahead on a worker."""

import enum
import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from navplugin._kernels import CrowdTable, PlannerSnapshot
from navplugin.sim.soundness import require

FEW_ROWS = 6  # so few are planned for in the tick: that costs the frame less than a handover


class Planner:
    """Plans in the tick, which makes runs repeatable."""

    def __init__(self, table: CrowdTable) -> None:
        self._table = table
        self.turnaround = math.inf  # real seconds from the last copy until a worker had planned on it

    def finish_tick(self, lead: float) -> None:
        """Put everyone at the end of their step, `lead` seconds before the end of the frame."""
        self._table.finish_tick(lead)

    def plan(self) -> None:
        """Bring plans and right of way up to date for the tick that has just begun."""
        self._table.think()

    @property
    def is_busy(self) -> bool:
        """Whether there is anything for a worker to do."""
        return False

    def work(self) -> None:
        """Do that. Any thread may."""

    def look_ahead(self) -> None:
        """Note that a step of the world is over."""


class Phase(enum.Enum):
    """Who has the copy of the crowd."""

    SPENT = enum.auto()  # the main thread has the copy
    COPIED = enum.auto()  # the worker has it
    PLANNED = enum.auto()  # the main thread has it back


class PlannerState(NamedTuple):
    """What a game in lockstep keeps of its planner, beside the snapshot."""

    phase: Phase
    is_wanted: bool
    is_outdated: bool
    error: Exception | None

    @property
    def has_plans(self) -> bool:
        """Whether the snapshot holds plans that are yet to be merged."""
        return self.phase is Phase.PLANNED and not self.is_outdated and not self.error


class SnapshotPlanner(Planner):
    """Has a worker plan for the next tick on a copy. If that is late, agents keep to the plans that they have.

    Args:
        table: The crowd.
        report: Is given, on the main thread, whatever the planning raised.
        is_lockstep: Whether a tick waits for a worker that is late, or plans itself if no worker has begun it.
    """

    def __init__(self, table: CrowdTable, report: Callable[[Exception], None], *, is_lockstep: bool = False) -> None:
        super().__init__(table)
        self.snapshot, self._phase, self._lock = PlannerSnapshot(is_lockstep), Phase.SPENT, threading.Lock()
        self._report, self._is_lockstep = report, is_lockstep
        self._is_wanted = self._is_outdated = False
        self._error: Exception | None = None
        self._copied_at = 0.0

    @property
    def is_busy(self) -> bool:
        """Whether there is anything for the worker to do."""
        return self._phase is Phase.COPIED

    def work(self) -> None:
        """Plan, if there is a copy to plan on; or wait for the thread that is doing so."""
        if self.is_busy:
            with self._lock:
                if self.is_busy:
                    try:
                        self.snapshot.think()
                    except Exception as error:
                        self._error = error
                    self._phase, self.turnaround = Phase.PLANNED, time.perf_counter() - self._copied_at

    def finish_tick(self, lead: float) -> None:
        """Do that with the worker's raycasts, if it has made them. In lockstep, nothing may hang on whether it has."""
        if self._phase is not Phase.SPENT and not (self._is_lockstep or self._is_outdated or self._error):
            self.snapshot.share_steps(self._table)
        self._table.finish_tick(lead)

    def plan(self) -> None:
        """Take what the worker has planned, if it is ready."""
        if self._is_lockstep:
            self.work()
        is_planned = self._phase is Phase.PLANNED
        if is_planned and self._error:
            self._report(self._error)
            self._error, self._is_outdated = None, True
        self._is_wanted = self._table.row_count() > FEW_ROWS
        if not self._is_wanted:
            self._is_outdated = True
            self._table.think()
            return
        if is_planned:
            if not self._is_outdated:
                self.snapshot.merge(self._table)
            self._phase = Phase.SPENT
        self._table.set_off()

    def look_ahead(self) -> None:
        """Give the worker a copy, if there has been a tick since the last one came back."""
        if self._is_wanted and self._phase is Phase.SPENT:
            self.snapshot.copy(self._table)
            self._copied_at = time.perf_counter()
            self._phase, self._is_wanted, self._is_outdated = Phase.COPIED, False, False

    def export(self) -> PlannerState:
        """Finish the planning that is under way, and return its state."""
        self.work()
        return PlannerState(self._phase, self._is_wanted, self._is_outdated, self._error)

    def restore(self, state: PlannerState) -> None:
        """Take a state."""
        require(state.phase is not Phase.COPIED, "its planning is unfinished")
        self._phase, self._is_wanted, self._is_outdated, self._error = state
