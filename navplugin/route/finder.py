"""Finds and smooths one path in a single call, with memory that is used again for the next."""

from typing import Annotated

from navplugin.grid.placing import snap_reach
from navplugin.grid.surfaces import on_nearest_deck
from navplugin.grid.view import GridView
from navplugin.native.arguments import plain_point
from navplugin.native.dialect import Array, Readable, ref
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.route.smooth import smooth_points
from navplugin.route.walker import Walker
from navplugin.search.assessor import Asking, Reply, work_on
from navplugin.search.mesh import UNLIMITED, RegionMesh
from navplugin.search.nodes import Search, begin_search, endpoint_at


class Finder:
    """An assessor that starts afresh for each question. It belongs to one thread."""

    search: Search
    asking: Asking
    reply: Reply
    ends: Annotated[Array[Point], 2]  # the start and the goal
    work: Readable[int]  # that the last question took

    def __init__(self) -> None:
        self.reply = Reply()
        self.asking.search, self.asking.answer = ref(self.search), ref(self.reply.data)

    def aim(self, start: tuple[float, float, float], goal: tuple[float, float, float]) -> None:
        """Take the ends of the next question."""
        self.ends[0] = Point(*start)
        self.ends[1] = Point(*goal)

    def aim_plainly(self, view: GridView, start: object, goal: object, radius: float, limit: float) -> bool:
        """Take them as a game gave them, if both are plain points, and say so. That spares a sixth of a short query."""
        z = 0.0
        for index in range(2):
            given = goal if index else start
            numbers = plain_point(given, z, limit)
            if numbers is None:
                return False
            p = Point(*numbers)
            if len(given) == 2:  # type: ignore[arg-type]
                p.z = on_nearest_deck(view.data.grid, p, snap_reach(ref(view.data), radius)).z
            self.ends[index], z = p, p.z
        return True

    def find(self, mesh: RegionMesh, radius: float, speed: float) -> list[tuple[int, Polyline]]:
        """Return the smoothed walks of the way across a finished mesh, as `Reply.walks` does."""
        line: Polyline
        asking, walker = ref(self.asking), Walker(mesh.data.view, radius, speed)
        asking.guidance, asking.radius = ref(mesh.lineage.guidance), radius
        asking.start, asking.aimed, asking.answered = self.ends[0], False, False
        with mesh.lineage.lock:
            begin_search(asking.search, ref(mesh.data), endpoint_at(ref(mesh.data), self.ends[1], radius), speed)
            while not asking.answered:
                self.work = UNLIMITED - work_on(asking, UNLIMITED)
        walks = self.reply.walks()
        for _, line in walks:
            smooth_points(ref(line.points), ref(walker), line.is_taut, True)
            line.is_taut = False
        return walks
