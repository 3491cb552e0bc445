"""What behaviours can look at, and one tick's share of work for them."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from navplugin._kernels import TICK_RATE, Escape, RegionMesh
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout
from navplugin.search.jobs import Job, MeshWanted
from navplugin.search.meshes import Meshes
from navplugin.sim.clock import Clock
from navplugin.sim.events import Dispatcher
from navplugin.sim.places import Anchor, Goal, goal_of, place_of
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.router import Router
from navplugin.sim.scheduler import JOB_BUDGET, Scheduler
from navplugin.sim.soundness import UNSAVED, require
from navplugin.sim.timetable import MESH_PER_CHUNK

NEVER = 2**62  # a tick: when a behaviour is due that only the end of its leg can change
TICK_WORK = 40_000  # for all behaviours in one tick, in nodes of a flood: 2 or 3 ms. The rest wait their turn
ESCAPES_WORK = 10_000  # no more ways to flee are worked out in a tick that has spent this much on them
LOOK_WORK = 200  # what looking at any behaviour is worth,
LEG_WORK = 1_500  # and setting out on a leg, with the search that it leads to
PLACE_WORK = 500  # and setting out for a place in a group, which all should soon have done
LONGEST_WAIT = 300  # ticks that any is given for a mesh, where runs repeat

_Shared = TypeVar("_Shared")


def ticks_in(seconds: float) -> int:
    """Return the ticks that take at least some seconds."""
    return math.ceil(min(seconds * TICK_RATE - 1e-9, NEVER))


@dataclass(eq=False, repr=False, kw_only=True)
class Preparer:
    """One who may be waiting for the scheduler."""

    job: Job | None = field(default=None, metadata=UNSAVED)  # only in a run that need not repeat


class Context:
    """Work is counted and never timed. Where a run is to repeat, nothing outlasts the tick but `meshes_due`."""

    def __init__(
        self, clock: Clock, layout: Layout, router: Router, events: Dispatcher, scheduler: Scheduler, lead: int | None
    ) -> None:
        """Take the ticks that a worker is given for a mesh, or None if results are used whenever they come."""
        self.clock, self.layout, self.router, self.events = clock, layout, router, events
        self._scheduler, self._lead = scheduler, lead
        self.meshes_due: dict[float, float] = {}  # by size: the tick from which its mesh may be used
        self.end_tick()

    @property
    def meshes(self) -> Meshes:
        """The world's meshes."""
        return self._scheduler.jobs.meshes

    def end_tick(self) -> None:
        """Forget this tick's work."""
        self.work = 0
        self._escapes: list[Escape] = []
        self._shared: dict[Hashable, Any] = {}

    def spend(self, work: int) -> None:
        """Count some work."""
        self.work += work

    def position(self, record: Record) -> Xyz:
        """Return where someone is."""
        return self.router.table.position(record.row)

    def goal_at(self, agent: AgentRecord, anchor: Anchor) -> Goal:
        """Return an anchor as a goal, in the layout as it is now."""
        place = place_of(self.layout, anchor) or anchor.point
        goal = goal_of(place, self.layout, self.router.grid.view(agent.query_filter), agent.radius, 0.0)
        anchor.point = goal.point if goal.within else anchor.point
        return goal

    def mesh_wanted(self, agent: AgentRecord) -> MeshWanted:
        """Return which mesh has the floor as an agent meets it."""
        return MeshWanted(self.router.grid.view(agent.query_filter), agent.radius, agent.query_filter)

    def start(self, wanted: Sequence[MeshWanted], make: Callable[..., Any]) -> Job | None:
        """Begin to work out a function of some meshes; or return None, if that must wait for another tick.

        It is done here and now if the run is to repeat.
        """
        if self._lead is None:
            return self._scheduler.jobs.submit(Job(wanted, make))
        if [each for each in wanted if not self._is_due(each, self._lead)]:  # all are begun at once
            return None
        return self._scheduler.jobs.do_now(Job(wanted, make))

    def result_of(self, job: Job) -> Any:
        """Return what a finished job has made; or None, if it failed. The step then raises its error, once."""
        if job.error:
            self.events.post_error(job.error)
            job.error = None
        return job.made

    def prepare(
        self, preparer: Preparer, agent: AgentRecord, key: Hashable, make: Callable[[RegionMesh], _Shared]
    ) -> _Shared | None:
        """Return a function of an agent's mesh, which all who ask with one key in a tick share; or None for not yet."""
        job = preparer.job or self.shared(agent, key, lambda: self.start([self.mesh_wanted(agent)], make))
        preparer.job = None if job is None or job.is_done else job
        return self.result_of(job) if job and not preparer.job else None

    def shared(self, agent: AgentRecord, key: Hashable, make: Callable[[], _Shared]) -> _Shared:
        """Return something that all agents of one size and query filter can use in this tick, making it if need be."""
        key = (agent.radius, agent.query_filter, key)
        if key not in self._shared:
            self._shared[key] = make()
        found: _Shared = self._shared[key]
        return found

    def escape(
        self, preparer: Preparer, agent: AgentRecord, threats: tuple[Xyz, ...], distance: float
    ) -> Escape | None:
        """Return the ways to flee from some points, or None if that must wait for another tick.

        In a tick, making these has a budget of its own, or one that took all of the tick's would serve only one agent.
        """
        key, radius, is_apart = (threats, distance), agent.radius, self._lead is None

        def make(mesh: RegionMesh) -> Escape:
            made = Escape(mesh, threats, radius, distance, is_apart)
            if not is_apart:
                self._escapes.append(made)
            return made

        is_new = (radius, agent.query_filter, key) not in self._shared
        if is_new and sum(each.work() for each in self._escapes) >= ESCAPES_WORK:
            return None
        return self.prepare(preparer, agent, key, make)

    def restore(self, meshes_due: dict[float, float]) -> None:
        """Take the state of a saved game."""
        require(all(tick <= self.clock.ticks + LONGEST_WAIT for tick in meshes_due.values()), "a mesh is never due")
        self.meshes_due = meshes_due

    def _is_due(self, wanted: MeshWanted, lead: int) -> bool:
        """Say whether the first mesh of a size has had its time, which follows from the level alone."""
        now, size = self.clock.ticks, self.meshes.size_for(wanted.radius)
        if size not in self.meshes_due:
            ticks = MESH_PER_CHUNK * wanted.view.snapshot.chunk_count() / JOB_BUDGET
            self.meshes_due[size] = min(max([now + lead, *self.meshes_due.values()]) + ticks, now + LONGEST_WAIT)
            self._scheduler.jobs.submit(Job([wanted], lambda _: None))
        return self.meshes_due[size] < now + 1
