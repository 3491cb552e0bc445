"""The assessor as Python sees it: one search, answering in turn everyone who asks."""

from navplugin.native.dialect import (
    Array,
    List,
    Readable,
    Ref,
    allocate,
    append,
    blank,
    free,
    kernel,
    nogil,
    ref,
    struct,
)
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.search.answers import Onward, trace_answer
from navplugin.search.astar import (
    Search,
    advance_search,
    aim_search,
    begin_search,
    end_search,
    is_answered,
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
    rest: Onward


class Question:
    """The way from one start to an assessor's destination. The answer ends at the first link, if there is one.

    It stays empty if there is no way.
    """

    asking: Asking
    assessor: Readable[Assessor]
    answer: Readable[Polyline]

    def __init__(self, assessor: Assessor, start: tuple[float, float, float], radius: float) -> None:
        self.assessor, self.answer = assessor, Polyline()
        here = Point(start[0], start[1], start[2])
        self.asking = Asking(ref(assessor.search), here, radius, False, False, ref(self.answer.points), blank(Onward))

    def __dealloc__(self) -> None:
        free(self.asking.rest.points.items)
        free(self.asking.rest.cuts.items)

    def onward(self) -> list[tuple[int, Polyline]]:
        """Return the number of each link that the answer crosses, with the line that follows it."""
        line: Polyline
        rest, legs = ref(self.asking.rest), []
        for index in range(rest.cuts.size):
            line = Polyline()
            last = rest.cuts.items[index + 1].first if index + 1 < rest.cuts.size else rest.points.size
            for each in range(rest.cuts.items[index].first, last):
                append(Point, ref(line.points), rest.points.items[each])
            legs.append((rest.cuts.items[index].link, line))
        return legs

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
        trace_answer(asking.search, asking.answer, ref(asking.rest))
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
