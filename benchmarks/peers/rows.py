"""What every comparison shares: the agent, the clock, and the rows that it reports."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from benchmarks.movingai import read_queries

RADIUS, SPEED = 0.4, 3.0  # metres, and metres a second; a tile is 1 m
LIMIT = "limit"  # the peer of a row that is held against a fixed time
REFERENCE_MS = 7.0  # such limits are for a machine on which DetourCrowd takes this long for 1,000 agents on ht_chantry

Trip: TypeAlias = tuple[tuple[float, float], tuple[float, float]]  # a start and a goal


@dataclass(frozen=True)
class Row:
    """One comparison.

    Attributes:
        work: What was timed.
        ours: Our time in milliseconds.
        peer: Whose time, or which limit, ours is held against.
        theirs: That, in milliseconds.
        share: The target: the most that ours may be, as a share of theirs. None if there is no target.
        note: Anything else that was measured.
    """

    work: str
    ours: float
    peer: str
    theirs: float
    share: float | None = 1.0
    note: str = ""

    @property
    def is_met(self) -> bool:
        """Whether the target, if there is one, is met."""
        return self.share is None or self.ours <= self.share * self.theirs

    def scaled(self, scale: float) -> "Row":
        """Return it for a machine that takes so many times as long as the reference. Only a limit changes."""
        if self.peer != LIMIT:
            return self
        return replace(self, peer=f"{LIMIT}, {self.theirs:,g} x {scale:.2f}", theirs=self.theirs * scale)


def cpu_ms(work: Callable[..., object], *arguments: object) -> float:
    """Return the CPU time that a call takes on this thread."""
    began = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - began)


def read_trips(scenario: Path) -> list[Trip]:
    """Return a scenario's queries, from the middle of one tile to the middle of another."""
    return [
        ((query.start[0] + 0.5, query.start[1] + 0.5), (query.goal[0] + 0.5, query.goal[1] + 0.5))
        for query in read_queries(scenario)
    ]


def drawn_trips(scenario: Path, count: int) -> list[Trip]:
    """Return some of a scenario's queries, drawn at random but always the same."""
    trips = read_trips(scenario)
    return random.Random(0).sample(trips, min(count, len(trips)))
