"""Work on meshes that is no search for a route, and that nobody waits for."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from navplugin._kernels import GridView, RegionMesh
from navplugin.grid.live import QueryFilter
from navplugin.search.meshes import Meshes

JOB_WORK = 1_000  # what a job counts as, beyond its meshes


class MeshWanted(NamedTuple):
    """Which mesh a job needs."""

    view: GridView
    radius: float
    query_filter: QueryFilter


@dataclass(eq=False, repr=False)
class Job:
    """A function of some meshes, and in time its result. The function may read nothing that the game can change."""

    wanted: Sequence[MeshWanted]
    make: Callable[..., Any]
    is_done: bool = False
    made: Any = None
    error: Exception | None = None
    meshes: list[RegionMesh] = field(default_factory=list)  # those that are finished


class Jobs:
    """Does jobs in order, a slice at a time, and then measures landmarks. One thread submits, and one works."""

    def __init__(self, meshes: Meshes) -> None:
        self.meshes = meshes
        self._waiting: deque[Job] = deque()

    @property
    def is_busy(self) -> bool:
        """Whether there is anything to work on."""
        return bool(self._waiting) or self.meshes.wants_landmarks

    def submit(self, job: Job) -> Job:
        """Queue a job, and return it."""
        self._waiting.append(job)
        return job

    def do_now(self, job: Job) -> Job:
        """Do a job on this thread, and return it."""
        try:
            job.made = job.make(*(self.meshes.mesh_now(*wanted) for wanted in job.wanted))
        except Exception as error:
            job.error = error
        job.is_done = True
        return job

    def work(self, budget: int) -> None:
        """Work until a budget like a search's is spent, or there is nothing left to do."""
        while budget > 0 and self._waiting:
            job = self._waiting[0]
            try:
                for wanted in job.wanted[len(job.meshes) :]:
                    mesh, budget = self.meshes.build(*wanted, budget)
                    if mesh is None:
                        return
                    job.meshes.append(mesh)
                job.made = job.make(*job.meshes)
            except Exception as error:  # it is raised where the result is taken, which may be another thread
                job.error = error
            job.is_done, budget = True, budget - JOB_WORK
            self._waiting.popleft()
        if budget > 0:
            self.meshes.measure(budget)
