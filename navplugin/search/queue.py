"""Searches that are waiting or under way, and the assessors that they share."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from navplugin._kernels import (
    DOOR_OPENABLE,
    UNLIMITED,
    Assessor,
    FlowMap,
    GridView,
    Polyline,
    Question,
    RegionMesh,
    assess,
    can_have_memory,
    find_in_traffic,
)
from navplugin.errors import Xyz
from navplugin.grid.live import PLAIN, QueryFilter
from navplugin.search.meshes import Meshes, remember

MAX_ASSESSORS = 16
MAX_BATCH = 64  # questions in one call of the kernel
FINISHING_SLICE = 2_000  # vertices: the most that is spent on others, in finishing one request
POINT_WORK = 4  # refining one point of an answer takes about as long as settling this many vertices


@dataclass(eq=False, repr=False)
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
    traffic: tuple[FlowMap, int] | None = field(default=None, metadata={"saved": False})  # to weigh, and for which team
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
        self._assessors: OrderedDict[Hashable, Assessor] = OrderedDict()
        self.searches, self.meshes = 0, Meshes(cell_size, self._assessors.clear)
        self.answered: deque[Request] = deque()
        self.watch: Callable[[Request], None] | None = None  # `work` shows it each request after each slice
        self._refine, self._lock = refine, threading.Lock()
        self._waiting: deque[Request] = deque()
        self._asked: list[Request] = []
        self._found: deque[Request] = deque()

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

    def _work(self, budget: int) -> None:
        while budget > 0 and self.is_busy:
            if self._found:
                budget = self._refine_found(budget)
            elif self._asked:  # before any more meshes are built, since each question keeps its own alive
                budget = self._assess_asked(budget)
            else:
                while budget > 0 and self._waiting and len(self._asked) < MAX_BATCH:
                    budget = self._prepare_next(budget)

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
                if request.traffic:
                    ends = request.start, request.goal
                    walks, work = find_in_traffic(request.mesh, *request.traffic, ends, request.radius, request.speed)
                    (_, request.answer), *request.onward = walks or [(0, Polyline())]
                    budget -= work
                else:
                    request.question = self._question(request, request.mesh)
                request.mesh = request.traffic = None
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
                self.meshes.make_room(None)
            budget = assess([request.question for request in asked if request.question], budget) if asked else budget
        except Exception as error:
            asked[0].error, asked[0].question = error, None
        for request in asked:
            if watch := self.watch:
                watch(request)
            if request.question and request.question.is_answered():
                (_, request.answer), *request.onward = request.question.reply.walks() or [(0, Polyline())]
                self.meshes.note_search(request.question.assessor.mesh)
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

    def _build_mesh(self, request: Request, budget: int) -> int:
        if request.mesh is None:
            mesh, budget = self.meshes.build(request.view, request.radius, request.query_filter, budget)
            if mesh is None:
                return 0
            request.mesh = (
                RegionMesh(request.view.avoiding(request.avoid), mesh.size(), mesh) if request.avoid else mesh
            )
        return self.meshes.advance(request.mesh, budget)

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
