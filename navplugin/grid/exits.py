"""Finds the way out for an agent on floor that is barred, blocked or too narrow, without crossing any wall."""

from typing import Final

from navplugin.grid.columns import COVERED, TOO_LOW, column_of
from navplugin.grid.placing import WAY_OUT_CELLS, nearest_place, pushed_clear, surface_fits
from navplugin.grid.raycast import SNUG, sees, wall_distance
from navplugin.grid.surfaces import surface_near, surface_point, surface_under
from navplugin.grid.view import OVER_ALL_BARRED, OVER_FORBIDDEN, View
from navplugin.native.dialect import Byte, List, Ref, allocate, append, blank, free, kernel, ref, struct, value_of
from navplugin.native.geometry import Point, span
from navplugin.native.heap import Entry, heap_pop, heap_push

EXIT_CELLS: Final = 200  # how far from the agent, each way, it looks
EXIT_STEPS: Final = 20_000  # and at how many columns: a few milliseconds' worth


@struct
class ExitStep:
    """A column that has been reached."""

    point: Point
    before: int  # the step that it was reached from, or -1


@struct
class Exit:
    """A way out."""

    found: bool
    radius: float  # with which it is walked
    turn: Point  # as far along it as can be walked straight
    place: Point


@kernel
def lenient_view(view: Ref[View], leniency: int) -> View:
    """Return a view that lets a disc over some barred floor."""
    lenient = value_of(view)
    lenient.leniency = leniency
    return lenient


@kernel
def is_only_barred(view: Ref[View], p: Point, radius: float) -> bool:
    """Say whether a disc on the floor is clear of all walls and obstacles, though perhaps not of barred floor."""
    lenient, surface = lenient_view(view, OVER_ALL_BARRED), surface_under(view.grid, p)
    if not surface.chunk or surface.chunk.clearance[surface.index] == COVERED:
        return False
    return wall_distance(ref(lenient), p, radius) >= radius * SNUG


@kernel
def spread_to_exit(view: Ref[View], lenient: Ref[View], radius: float, slim: float, steps: Ref[List[ExitStep]]) -> int:
    """Walk a slim disc outwards from the one step that there is, and return the first where the whole fits; or -1."""
    lattice, side, found = ref(view.grid.lattice), 2 * EXIT_CELLS + 1, -1
    left, bottom = (
        column_of(lattice, steps.items[0].point.x) - EXIT_CELLS,
        column_of(lattice, steps.items[0].point.y) - EXIT_CELLS,
    )
    is_reached, queue = allocate(Byte, side * side), blank(List[Entry])
    heap_push(ref(queue), 0.0, 0)
    while queue.size > 0 and steps.size < EXIT_STEPS:
        nearest = heap_pop(ref(queue))
        here = steps.items[nearest.item].point
        if nearest.item > 0 and surface_fits(view, surface_under(view.grid, here), here, radius):
            found = nearest.item
            break
        for index in range(9):
            i, j = (
                column_of(lattice, here.x) + index % 3 - 1 - left,
                column_of(lattice, here.y) + index // 3 - 1 - bottom,
            )
            if 0 <= i < side and 0 <= j < side and not is_reached[j * side + i]:
                surface = surface_near(view.grid, left + i, bottom + j, here.z)
                if surface.chunk and sees(lenient, here, surface_point(view.grid, left + i, bottom + j, surface), slim):
                    there, is_reached[j * side + i] = surface_point(view.grid, left + i, bottom + j, surface), 1
                    heap_push(ref(queue), nearest.key + span(here, there), steps.size)
                    append(ExitStep, steps, ExitStep(there, nearest.item))
    free(is_reached)
    free(queue.items)
    return found


@kernel
def exit_through(view: Ref[View], lenient: Ref[View], p: Point, radius: float, slim: float, berth: float) -> Exit:
    """Return a slim disc's way, in a lenient view, to where the whole one fits: a berth from walls if it can be."""
    way, steps = Exit(False, slim, p, p), blank(List[ExitStep])
    append(ExitStep, ref(steps), ExitStep(p, -1))
    last: int = spread_to_exit(view, lenient, radius, slim, ref(steps))
    if last > 0:
        further = pushed_clear(view, steps.items[last].point, berth)
        way.found, way.place = True, further.point if further.found else steps.items[last].point
        way.turn = way.place
        while last > 0 and not sees(lenient, p, way.turn, slim):
            way.turn, last = steps.items[last].point, steps.items[last].before
    elif steps.size >= EXIT_STEPS:  # the floor is wide open, so a straight line may do
        place = nearest_place(view, p, radius, WAY_OUT_CELLS * view.grid.lattice.cell)
        if place.found and (lenient.ignores_obstacles or sees(lenient, p, place.point, slim)):
            way = Exit(True, slim, place.point, place.point)
    free(steps.items)
    return way


@kernel
def find_exit(view: Ref[View], p: Point, radius: float, slim: float, berth: float) -> Exit:
    """Return the way out for a disc that `is_only_barred`. It passes under nothing too low, unless it is there."""
    lenient, surface = lenient_view(view, OVER_FORBIDDEN), surface_under(view.grid, p)
    if surface.chunk.clearance[surface.index] == TOO_LOW or wall_distance(ref(lenient), p, slim) < slim * SNUG:
        lenient.leniency = OVER_ALL_BARRED
    return exit_through(view, ref(lenient), p, radius, slim, berth)
