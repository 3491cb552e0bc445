"""The assessor as Python sees it: one search, answering in turn everyone who asks."""

from navplugin.native.dialect import Array, List, Readable, Ref, allocate, free, kernel, nogil, ref, struct
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.search.astar import (
    Search,
    advance_search,
    aim_search,
    begin_search,
    end_search,
    is_answered,
    trace_answer,
)
from navplugin.search.mesh import RegionMesh


class Assessor:
    """The distances to one destination, on one finished mesh. One thread at a time may use it."""

    search: Search
    mesh: Readable[RegionMesh]

    def __init__(self, mesh: RegionMesh, goal: tuple[float, float, float], radius: float, speed: float) -> None:
        self.mesh = mesh
        begin_search(ref(self.search), ref(mesh.data), Point(goal[0], goal[1], goal[2]), radius, speed)

    def __dealloc__(self) -> None:
        end_search(ref(self.search))

    def expanded(self) -> int:
        """Return how many portals it has settled."""
        return self.search.expanded


@struct
class Asking:
    """The part of a question that kernels use."""

    search: Ref[Search]
    start: Point
    radius: float
    aimed: bool
    answered: bool
    answer: Ref[List[Point]]


class Question:
    """The way from one start to an assessor's destination. The answer stays empty if there is none."""

    asking: Asking
    assessor: Readable[Assessor]
    answer: Readable[Polyline]

    def __init__(self, assessor: Assessor, start: tuple[float, float, float], radius: float) -> None:
        self.assessor, self.answer = assessor, Polyline()
        here = Point(start[0], start[1], start[2])
        self.asking = Asking(ref(assessor.search), here, radius, False, False, ref(self.answer.points))

    def is_answered(self) -> bool:
        """Say whether the answer is complete."""
        return self.asking.answered


@kernel
def work_on(asking: Ref[Asking], budget: int) -> int:
    """Spend some of a budget on a question, and return the rest."""
    if not asking.aimed:
        asking.aimed = True
        aim_search(asking.search, asking.start, asking.radius)
        budget -= 1 + asking.search.labels.size // 16
    budget = advance_search(asking.search, budget)
    if is_answered(asking.search):
        trace_answer(asking.search, asking.answer)
        asking.answered = True
    return budget


def assess(questions: list[Question], budget: int) -> int:
    """Answer questions in order, without the GIL, until a budget of portals is spent. Return what is left of it.

    A question that was left half answered must come before any other to its assessor.
    """
    question: Question
    count: int = len(questions)
    askings: Array[Ref[Asking]] = allocate(Ref[Asking], count)
    for index in range(count):
        question = questions[index]
        askings[index] = ref(question.asking)
    with nogil:
        for index in range(count):
            if budget > 0 and not askings[index].answered:
                budget = work_on(askings[index], budget)
    free(askings)
    return budget
