"""Searches that are waiting or under way, and the meshes and assessors that they share."""

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from navplugin._kernels import (
    BYTES_PER_CHECK,
    DOOR_OPENABLE,
    UNLIMITED,
    Assessor,
    GridView,
    Lineage,
    Polyline,
    Question,
    RegionMesh,
    assess,
    can_have_memory,
)
from navplugin.errors import Xyz
from navplugin.grid.live import PLAIN, QueryFilter
from navplugin.layout.memory import out_of_memory

SIZES_PER_CELL = 8  # radii are rounded up to an eighth of a cell, so that agents of much the same size share a mesh
MAX_MESHES = 32  # the most recently used are kept
STALE_VIEWS = 32  # a mesh that is this many rounds of edits behind is dropped; a newer one is as good to derive from
MAX_ASSESSORS = 16
MAX_BATCH = 64  # questions in one call of the kernel
FINISHING_SLICE = 2_000  # vertices: the most that is spent on others, in finishing one request
POINT_WORK = 4  # refining one point of an answer takes about as long as settling this many vertices

_Kept = TypeVar("_Kept")


def remember(cache: OrderedDict[Hashable, _Kept], key: Hashable, value: _Kept, limit: int) -> None:
    """Put a value in a cache as its newest, and drop the oldest if there are too many."""
    cache[key] = value
    cache.move_to_end(key)
    if len(cache) > limit:
        cache.popitem(last=False)


@dataclass(eq=False)
class Request:
    """A question for the assessor, and in time its answer."""

    view: GridView
    start: Xyz
    goal: Xyz
    radius: float
    speed: float
    query_filter: QueryFilter = PLAIN
    avoid: list[tuple[float, float, float, float]] = field(default_factory=list)  # discs: x, y, z, radius
    near_enough: bool = False  # whether the nearest reachable place will do
    withdrawn: bool = False
    is_answered: bool = False
    answer: Polyline | None = None  # empty if there is no route
    onward: list[tuple[int, Polyline]] = field(default_factory=list)  # beyond each link, by the link's number
    error: Exception | None = None
    mesh: RegionMesh | None = field(default=None, metadata={"saved": False})
    question: Question | None = field(default=None, metadata={"saved": False})

    def lines(self) -> list[Polyline]:
        """Return the answer's walks: to the first link, and on from each."""
        return [self.answer, *(line for _, line in self.onward)] if self.answer else []


class SearchQueue:
    """Answers requests in order, a slice at a time. One thread may `submit` while others call `work`.

    Args:
        cell_size: The grid's.
        refine: Called by `work` with requests that have found a route, before they appear in `answered`.
    """

    def __init__(self, cell_size: float, refine: Callable[[list[Request]], None] = lambda _: None) -> None:
        self.searches = 0
        self.answered: deque[Request] = deque()
        self.watch: Callable[[Request], None] | None = None  # `work` shows it each request after each slice
        self._size_step = cell_size / SIZES_PER_CELL
        self._refine, self._lock = refine, threading.Lock()
        self._waiting: deque[Request] = deque()
        self._asked: list[Request] = []
        self._found: deque[Request] = deque()
        self._meshes: OrderedDict[Hashable, RegionMesh] = OrderedDict()
        self._latest: RegionMesh | None = None  # from `mesh_now`
        self._latest_radius = 0.0
        self._assessors: OrderedDict[Hashable, Assessor] = OrderedDict()

    @property
    def is_busy(self) -> bool:
        """Whether there is anything to work on."""
        return bool(self._waiting or self._asked or self._found)

    def submit(self, request: Request) -> None:
        """Queue a request. It appears in `answered` with an answer or an error, unless it is withdrawn."""
        self._waiting.append(request)

    def work(self, budget: int) -> None:
        """Work until about `budget` vertices are settled, or there is nothing left to do."""
        with self._lock:
            self._work(budget)

    def finish(self, request: Request) -> None:
        """See that a submitted request is answered: wait for another thread's slice, and do what is left."""
        if not request.is_answered:
            with self._lock:
                while not request.is_answered and self.is_busy:
                    self._work(FINISHING_SLICE)

    def finish_all(self) -> None:
        """Answer every request, here or by waiting for another thread."""
        with self._lock:
            while self.is_busy:
                self._work(UNLIMITED)

    def size_for(self, radius: float) -> float:
        """Return the radius of the mesh that serves an agent."""
        return max(1, math.ceil(radius / self._size_step - 1e-7)) * self._size_step

    def mesh_now(self, view: GridView, radius: float, query_filter: QueryFilter = PLAIN) -> RegionMesh:
        """Return a finished mesh at once. The queue must be this thread's alone."""
        mesh = self._latest
        if mesh is None or mesh.view is not view or radius != self._latest_radius:
            mesh = self._mesh(view, radius, query_filter)
            if not mesh.finished:
                self._advance(mesh, UNLIMITED)
            self._latest, self._latest_radius = mesh, radius
        return mesh

    def forget_meshes(self) -> None:
        """Let go of every mesh that `mesh_now` has made."""
        self._meshes, self._latest = OrderedDict(), None

    def _work(self, budget: int) -> None:
        while budget > 0 and self.is_busy:
            if self._found:
                budget = self._refine_found(budget)
            else:
                while budget > 0 and self._waiting and len(self._asked) < MAX_BATCH:
                    budget = self._prepare_next(budget)
                budget = self._assess_asked(max(budget, 1))

    def _hand_over(self, requests: list[Request]) -> None:
        self.answered.extend(requests)
        for request in requests:
            request.is_answered = True

    def _prepare_next(self, budget: int) -> int:
        """Work towards asking the first waiting request, and return what is left of the budget."""
        request = self._waiting[0]
        try:
            if not request.withdrawn:
                budget = self._build_mesh(request, budget)
                if request.mesh is None or not request.mesh.finished:
                    return 0
                request.question, request.mesh = self._question(request, request.mesh), None
                self._asked.append(request)
        except Exception as error:  # it is raised where the answer is taken, which may be another thread
            request.error, request.mesh = error, None
            self._hand_over([request])
        self._waiting.popleft()
        return budget - 1

    def _assess_asked(self, budget: int) -> int:
        """Run the assessors, and return what is left of the budget."""
        asked = [request for request in self._asked if not request.withdrawn]
        try:
            if asked and not can_have_memory(0):
                self._make_room(None)
            budget = assess([request.question for request in asked if request.question], budget) if asked else budget
        except Exception as error:
            asked[0].error, asked[0].question = error, None
        for request in asked:
            if watch := self.watch:
                watch(request)
            if request.question and request.question.is_answered():
                (_, request.answer), *request.onward = request.question.reply.walks() or [(0, Polyline())]
                request.question = None
            if not request.question:
                self._found.append(request)
        self._asked = [request for request in asked if request.question]
        return budget

    def _refine_found(self, budget: int) -> int:
        """Refine answers and hand them over, and return what is left of the budget."""
        batch = []
        while budget > 0 and self._found:
            if not (request := self._found.popleft()).withdrawn:
                batch.append(request)
                budget -= POINT_WORK * sum(map(len, request.lines()))
        if routed := [request for request in batch if request.answer]:
            try:
                self._refine(routed)
            except Exception as error:
                routed[0].error, routed[0].answer = error, None
                batch, rest = [each for each in batch if not each.answer], routed[1:]
                self._found.extendleft(reversed(rest))
        self._hand_over(batch)
        return budget

    def _mesh(self, view: GridView, radius: float, query_filter: QueryFilter) -> RegionMesh:
        """Return the mesh for a view, or the unfinished one that it will be derived from."""
        size = self.size_for(radius)
        key = (size, query_filter)
        mesh = self._meshes.get(key)
        if mesh is None or (mesh.view is not view and mesh.finished):
            alike = [each for each in self._meshes.values() if each.size() == size and each.finished]
            same = [each for each in alike if each.view is view]
            source = mesh or (alike[-1] if alike else Lineage(threading.Lock()))
            mesh = same[0] if same else RegionMesh(view, size, source)
            self._drop_stale_meshes(view, size)
        remember(self._meshes, key, mesh, MAX_MESHES)
        return mesh

    def _advance(self, mesh: RegionMesh, budget: int) -> int:
        """Build a mesh on, and return what is left of the budget."""
        while (budget := mesh.advance(budget)) > 0 and not mesh.finished:
            self._make_room(mesh)
        return budget

    def _make_room(self, needed: RegionMesh | None) -> None:
        """Drop whatever is only kept for later. If memory is still short, drop the mesh that is needed too."""
        self._assessors.clear()
        self._meshes, self._latest = OrderedDict(each for each in self._meshes.items() if each[1] is needed), None
        if not can_have_memory(BYTES_PER_CHECK):
            self._meshes.clear()
            raise out_of_memory("a search")

    def _drop_stale_meshes(self, view: GridView, size: float) -> None:
        """Forget the long unused meshes of a size that has a new one. Each keeps an old grid alive."""
        for key, mesh in list(self._meshes.items()):
            if mesh.size() == size and view.number - mesh.view.number > STALE_VIEWS:
                del self._meshes[key]

    def _build_mesh(self, request: Request, budget: int) -> int:
        while request.mesh is None:
            mesh = self._mesh(request.view, request.radius, request.query_filter)
            budget = budget if mesh.finished else self._advance(mesh, budget)
            if not mesh.finished:
                return 0
            if mesh.view is request.view and request.avoid:
                request.mesh = RegionMesh(request.view.avoiding(request.avoid), mesh.size(), mesh)
            elif mesh.view is request.view:
                request.mesh = mesh
        return budget if request.mesh.finished else self._advance(request.mesh, budget)

    def _question(self, request: Request, mesh: RegionMesh) -> Question:
        """Put a request to the assessor that has its destination, or to a new one."""
        goal = request.goal
        if request.near_enough:
            goal = mesh.nearest_reachable(request.start, goal, request.radius) or goal
        takes_time = DOOR_OPENABLE in mesh.view.door_states or mesh.view.links
        key = (mesh, goal, request.radius, request.speed if takes_time else 0)
        assessor = self._assessors.get(key)
        if assessor is None:
            assessor = Assessor(mesh, goal, request.radius, request.speed)
            self.searches += 1
        remember(self._assessors, key, assessor, MAX_ASSESSORS)
        return Question(assessor, request.start, request.radius)
