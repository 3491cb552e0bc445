"""The assessor as Python sees it: one search, answering in turn everyone who asks."""

from typing import Final

from navplugin.native.dialect import Array, Readable, Ref, allocate, direct, free, kernel, nogil, ref, resize, struct
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.search.answers import Answer, trace_answer
from navplugin.search.astar import advance_search, is_answered
from navplugin.search.ends import aim_search
from navplugin.search.landmarks import Guidance, landmarks_for
from navplugin.search.lineage import STINT, MeshLock
from navplugin.search.mesh import RegionMesh
from navplugin.search.nodes import Search, begin_search, endpoint_at
from navplugin.search.sight import WORK_BEAMS

WORK_NODES: Final = 16  # aiming this many nodes at a new start is one unit of a budget


class Assessor:
    """The distances to one destination, on one finished mesh. One thread at a time may use it."""

    search: Search
    mesh: Readable[RegionMesh]

    def __init__(self, mesh: RegionMesh, goal: tuple[float, float, float], radius: float, speed: float) -> None:
        self.mesh = mesh
        end = endpoint_at(ref(mesh.data), Point(*goal), radius)
        begin_search(ref(self.search), ref(mesh.data), end, speed)

    def expanded(self) -> int:
        """Return how many vertices it has settled."""
        return self.search.expanded


@struct
class Asking:
    """The part of a question that kernels use."""

    search: Ref[Search]
    guidance: Ref[Guidance]
    start: Point
    radius: float
    aimed: bool
    answered: bool
    answer: Ref[Answer]


class Reply:
    """Owns an answer."""

    data: Answer

    @direct
    def walks(self) -> list[tuple[int, Polyline]]:
        """Return each walk, after the number of the link that leads to it; none if there is no way."""
        line: Polyline
        answer, found = ref(self.data), []
        for number in range(answer.walks.size):
            line, walk = Polyline.__new__(Polyline), answer.walks.items[number]
            last = answer.walks.items[number + 1].first if number + 1 < answer.walks.size else answer.points.size
            resize(Point, ref(line.points), last - walk.first)
            for index in range(line.points.size):
                line.points.items[index] = answer.points.items[walk.first + index]
            line.is_taut, line.is_cheapest = walk.is_taut, answer.is_cheapest
            found.append((walk.link, line))
        return found


class Question:
    """The way from one start to an assessor's destination."""

    asking: Asking
    assessor: Readable[Assessor]
    reply: Readable[Reply]

    def __init__(self, assessor: Assessor, start: tuple[float, float, float], radius: float) -> None:
        self.assessor, self.reply = assessor, Reply()
        self.asking.answer = ref(self.reply.data)
        self.asking.search, self.asking.guidance = ref(assessor.search), ref(assessor.mesh.lineage.guidance)
        self.asking.start, self.asking.radius = Point(*start), radius

    def is_answered(self) -> bool:
        """Say whether the answer is complete."""
        return self.asking.answered


@kernel
def work_on(asking: Ref[Asking], budget: int) -> int:
    """Spend some of a budget on a question, and return the rest."""
    search = asking.search
    landmarks = landmarks_for(search.mesh, asking.guidance.landmarks)
    if not asking.aimed or landmarks.serial != search.bounds.landmarks.serial:
        asking.aimed, search.bounds.landmarks, beams = True, landmarks, search.eye.work
        aim_search(search, endpoint_at(search.mesh, asking.start, asking.radius))
        budget -= 1 + search.nodes.size // WORK_NODES + (search.eye.work - beams) // WORK_BEAMS
    effort = search.effort
    budget = advance_search(search, budget)
    if not landmarks.serial and search.mesh.links.size == 0:
        asking.guidance.unguided += search.effort - effort
    if is_answered(search):
        search.mesh.wasted += search.effort if search.best < 0 else 0
        trace_answer(search, asking.answer, asking.radius)
        asking.answered = True
    return budget


def assess(questions: list[Question], budget: int) -> int:
    """Answer questions in order, without the GIL, until a budget of work is spent. Return what is left of it.

    Their meshes must have one lock. A question that was left half answered must come before any other to its assessor.
    """
    question: Question
    count: int = len(questions)
    if count == 0:
        return budget
    askings: Array[Ref[Asking]] = allocate(Ref[Asking], count)
    for index in range(count):
        question = questions[index]
        askings[index] = ref(question.asking)
    lock: MeshLock = question.assessor.mesh.lineage.lock
    with lock.slices, nogil:
        for index in range(count):
            while budget > 0 and not askings[index].answered:
                stint = min(budget, STINT)
                budget -= stint - work_on(askings[index], stint)
                budget = 0 if lock.waiters.count > 0 else budget
    free(askings)
    return budget
