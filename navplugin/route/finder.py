"""Finds and smooths one path in a single call, with memory that is used again for the next."""

from navplugin.native.dialect import Readable, ref
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.route.smooth import smooth_points
from navplugin.route.walker import Walker
from navplugin.search.assessor import Asking, Reply, work_on
from navplugin.search.mesh import UNLIMITED, RegionMesh
from navplugin.search.nodes import Search, begin_search, end_search, endpoint_at


class Finder:
    """An assessor that starts afresh for each question. It belongs to one thread."""

    search: Search
    asking: Asking
    reply: Reply
    work: Readable[int]  # that the last question took

    def __init__(self) -> None:
        self.reply = Reply()
        self.asking.search, self.asking.answer = ref(self.search), ref(self.reply.data)

    def __dealloc__(self) -> None:
        end_search(ref(self.search))

    def find(
        self,
        mesh: RegionMesh,
        start: tuple[float, float, float],
        goal: tuple[float, float, float],
        radius: float,
        speed: float,
    ) -> list[tuple[int, Polyline]]:
        """Return the smoothed walks of the way across a finished mesh, as `Reply.walks` does."""
        line: Polyline
        asking, walker = ref(self.asking), Walker(mesh.data.view, radius, speed)
        asking.guidance, asking.radius = ref(mesh.lineage.guidance), radius
        asking.start, asking.aimed, asking.answered = Point(start[0], start[1], start[2]), False, False
        end = Point(goal[0], goal[1], goal[2])
        with mesh.lineage.lock:
            begin_search(asking.search, ref(mesh.data), endpoint_at(ref(mesh.data), end, radius), speed)
            while not asking.answered:
                self.work = UNLIMITED - work_on(asking, UNLIMITED)
        walks = self.reply.walks()
        for _, line in walks:
            smooth_points(ref(line.points), ref(walker), line.is_taut, True)
            line.is_taut = False
        return walks
