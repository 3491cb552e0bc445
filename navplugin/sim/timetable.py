"""Decides in which tick each search is answered, from the question alone.

How long a search really takes depends on what is cached, and on a worker's luck. A restored world has neither the
caches nor the luck of the original, and nor has another player's, so a run that is to repeat cannot go by that.
"""

import math
from collections import deque
from dataclasses import dataclass, field

from navplugin.search.queue import Request, SearchQueue
from navplugin.sim.soundness import require

SEARCH_BUDGET = 50_000  # vertices settled in one tick, some 15 ms
LOCKSTEP_LEAD = 2  # ticks that a worker is given for a search, before the frame waits for it
ANY_SEARCH = 50  # the vertices that a search is expected to settle: this many,
PER_CELL = 4  # and this many for each cell between its ends, or for each chunk of the grid if that is less
MESH_PER_CHUNK = 125  # and what the first mesh for a size of agent is worth


@dataclass(eq=False, repr=False)
class Booking:
    """A request, and what must pass before it is answered: first some of the ticks' budgets, and then whole ticks."""

    request: Request
    work: int
    ticks: int

    def check(self) -> None:
        """Refuse a restored one that would never be due."""
        require(self.work >= 0 and 0 <= self.ticks <= LOCKSTEP_LEAD, "a search's time is out of range")


@dataclass(eq=False, repr=False)
class Timetable:
    """The searches under way, oldest first."""

    queue: SearchQueue
    cell_size: float
    lead: int
    bookings: deque[Booking] = field(default_factory=deque)
    sizes: list[float] = field(default_factory=list)  # whose meshes have been allowed for

    def book(self, request: Request) -> None:
        """Allow for a request that has just been submitted."""
        chunks, size = request.view.snapshot.chunk_count(), self.queue.meshes.size_for(request.radius)
        cells = max(abs(a - b) for a, b in zip(request.start, request.goal, strict=True)) / self.cell_size
        work = ANY_SEARCH + PER_CELL * math.ceil(min(cells, chunks))
        if size not in self.sizes:
            self.sizes.append(size)
            work += MESH_PER_CHUNK * chunks
        self.bookings.append(Booking(request, work, self.lead))

    def advance(self) -> list[Request]:
        """Let a tick pass, and return the requests that are answered in it. Any that is late is finished first."""
        self.queue.answered.clear()
        budget, due, passed = SEARCH_BUDGET, [], []
        while self.bookings and budget > 0:
            booking = self.bookings.popleft()
            if booking.request.withdrawn:
                continue
            booking.work, budget = max(0, booking.work - budget), budget - booking.work
            if booking.work or booking.ticks:
                booking.ticks -= not booking.work
                passed.append(booking)
            else:
                self.queue.finish(booking.request)
                due.append(booking.request)
        self.bookings.extendleft(reversed(passed))
        return due
