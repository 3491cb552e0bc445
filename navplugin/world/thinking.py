"""Where the crowd's reviewing and planning is done: in the tick, or a tick ahead on a worker."""

import enum
import threading
from collections.abc import Callable

from navplugin._kernels import CrowdTable, PlannerSnapshot

FEW_ROWS = 6  # so few are thought for in the tick: that costs the frame less than a handover
RIDE_TICKS = 3  # after a floor has moved, so is everyone for this long: a copy would think of where they were before


class Thinker:
    """Thinks in the tick, which makes runs repeatable."""

    def __init__(self, table: CrowdTable) -> None:
        self._table = table

    def think(self) -> None:
        """Bring plans and right of way up to date for the tick that has just begun."""
        self._table.think()

    def look_ahead(self) -> None:
        """Note that a step of the world is over."""

    def note_ride(self) -> None:
        """Note that agents may have been moved with a floor."""


class _Phase(enum.Enum):
    SPENT = enum.auto()  # the main thread has the copy
    COPIED = enum.auto()  # the worker has it
    THOUGHT = enum.auto()  # the main thread has it back


class ThinkerAhead(Thinker):
    """Has a worker think for the next tick on a copy. If that is late, agents keep to the plans that they have.

    Args:
        table: The crowd.
        report: Is given, on the main thread, whatever the thinking raised.
        is_lockstep: Whether a tick waits for a worker that is late, or does the thinking if no worker has begun it.
    """

    def __init__(self, table: CrowdTable, report: Callable[[Exception], None], *, is_lockstep: bool = False) -> None:
        super().__init__(table)
        self.wake: Callable[[], None] = lambda: None  # starts the worker
        self._snapshot, self._phase, self._lock = PlannerSnapshot(), _Phase.SPENT, threading.Lock()
        self._report, self._is_lockstep = report, is_lockstep
        self._is_wanted = self._is_outdated = False
        self._ride_ticks = 0
        self._error: Exception | None = None

    @property
    def is_busy(self) -> bool:
        """Whether there is anything for the worker to do."""
        return self._phase is _Phase.COPIED

    def work(self) -> None:
        """Think, if there is a copy to think on; or wait for the thread that is doing so."""
        if self.is_busy:
            with self._lock:
                if self.is_busy:
                    try:
                        self._snapshot.think()
                    except Exception as error:
                        self._error = error
                    self._phase = _Phase.THOUGHT

    def think(self) -> None:
        """Take what the worker has thought, if it is ready."""
        if self._is_lockstep:
            self.work()
        is_thought = self._phase is _Phase.THOUGHT
        if is_thought and self._error:
            self._report(self._error)
            self._error, self._is_outdated = None, True
        self._is_wanted = self._table.row_count() > FEW_ROWS and self._ride_ticks == 0
        self._ride_ticks = max(0, self._ride_ticks - 1)
        if not self._is_wanted:
            self._is_outdated = True
            self._table.think()
            return
        if is_thought:
            if not self._is_outdated:
                self._snapshot.merge(self._table)
            self._phase = _Phase.SPENT
        self._table.set_off()

    def look_ahead(self) -> None:
        """Give the worker a copy, if there has been a tick since the last one came back."""
        if self._is_wanted and self._phase is _Phase.SPENT:
            self._snapshot.copy(self._table)
            self._phase, self._is_wanted, self._is_outdated = _Phase.COPIED, False, False
        self.wake()

    def note_ride(self) -> None:
        """Think in the tick for a while."""
        self._ride_ticks = RIDE_TICKS
