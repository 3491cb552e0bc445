"""Pulls and improves whole answers, which is work for the thread that searches."""

from navplugin.native.dialect import Array, List, Ref, allocate, free, kernel, nogil, ref, struct
from navplugin.native.geometry import Point
from navplugin.native.polyline import Polyline
from navplugin.route.improve import finish_points
from navplugin.route.pull import pull_points
from navplugin.route.rechoose import rechoose
from navplugin.route.refract import refract
from navplugin.route.taut import tighten
from navplugin.route.walker import RouteView, Walker


@struct
class Smoothing:
    """An answer, and who it is for."""

    points: Ref[List[Point]]
    walker: Ref[Walker]
    is_taut: bool
    is_cheapest: bool


@kernel
def smooth_points(points: Ref[List[Point]], walker: Ref[Walker], is_taut: bool, is_cheapest: bool) -> None:
    """Pull and improve one answer in place."""
    if not is_taut:
        pull_points(points, walker)
        refract(points, walker)
        tighten(points, walker)
        refract(points, walker)
        if is_cheapest and rechoose(points, walker):
            refract(points, walker)
    finish_points(points, walker)


def smooth(answers: list[tuple[Polyline, RouteView]]) -> None:
    """Pull and improve answers in place. The GIL is released once for them all, as taking it back can be slow."""
    line: Polyline
    view: RouteView
    count: int = len(answers)
    jobs: Array[Smoothing] = allocate(Smoothing, count)
    for index in range(count):
        line, view = answers[index]
        jobs[index] = Smoothing(ref(line.points), ref(view.walker), line.is_taut, line.is_cheapest)
        line.is_taut = False
    with nogil:
        for index in range(count):
            smooth_points(jobs[index].points, jobs[index].walker, jobs[index].is_taut, jobs[index].is_cheapest)
    free(jobs)
