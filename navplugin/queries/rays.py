"""Rays that a game casts, which may start or end anywhere, and pass over low obstacles."""

from typing import Final

from navplugin.grid.placing import HAIR_CELLS, is_on_floor, nearest_place, on_meant_deck, snap_reach
from navplugin.grid.raycast import Hit, sweep, wall_distance
from navplugin.grid.surfaces import STRUCTURE, Grid, on_ground
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import NULL, Ref, fabs, kernel, ref, to_int, value_of
from navplugin.native.geometry import Point, between, norm, offset_from, span, towards, unit
from navplugin.native.sizes import CHUNK

TOUCH_HAIRS: Final = 2.0  # a point this near a wall is on it


@kernel
def hair_of(view: Ref[View]) -> float:
    """Return the radius of a ray of no width. It has some, so that it cannot slip between two walls that meet."""
    return HAIR_CELLS * view.grid.lattice.cell


@kernel
def within_grid(grid: Ref[Grid], start: Point, end: Point) -> Point:
    """Return the end of a move from the floor, cut short where it has certainly left the grid."""
    most = (grid.width + grid.depth + 1) * CHUNK * grid.lattice.cell
    return between(start, end, most / span(start, end)) if span(start, end) > most else end


@kernel
def looking_from(view: Ref[View], height: float) -> View:
    """Return a view without the obstacles that are lower than a height."""
    raised = value_of(view)
    raised.clears = height
    return raised


@kernel
def eye_at(view: Ref[View], p: Point) -> Point:
    """Return a point on its deck, and a hair to one side of any wall that it lies on."""
    p, hair = on_meant_deck(view.grid, p, snap_reach(view, 0.0)), hair_of(view)
    if wall_distance(view, p, hair) < hair / 2:
        return nearest_place(view, p, hair, snap_reach(view, 0.0)).point
    return p


@kernel
def ray_from(view: Ref[View], start: Point, end: Point, radius: float) -> Hit:
    """Sweep from a point on the floor. A ray of no width reaches an end that lies on a wall."""
    hair = hair_of(view)
    hit = sweep(view, start, end, max(radius, hair))
    if hit.wall and radius <= hair:
        offset = offset_from(ref(hit.wall.line), end.x, end.y)
        if norm(offset.x, offset.y) < TOUCH_HAIRS * hair:
            return Hit(1.0, NULL, hit.z)
    return hit


def cast_ray(
    grid_view: GridView,
    start: tuple[float, float, float],
    end: tuple[float, float, float],
    radius: float,
    height: float,
    heeds_deck: bool,
) -> tuple[tuple[float, float, float], tuple[float, float, float], int] | None:
    """Return where a ray is stopped, the normal there and the kind of wall; or None if it gets to its end."""
    raised = looking_from(ref(grid_view.data), height)
    view, grid = ref(raised), raised.grid
    here, there = eye_at(view, Point(start[0], start[1], start[2])), Point(end[0], end[1], end[2])
    if not is_on_floor(view, here):
        back = towards(there, here)
        return (here.x, here.y, here.z), (back.x, back.y, 0.0), STRUCTURE
    there = within_grid(grid, here, there)
    hit = ray_from(view, here, there, radius)
    stop = between(here, there, hit.share)
    stop = on_ground(grid, Point(stop.x, stop.y, hit.z))
    if hit.wall:
        offset = offset_from(ref(hit.wall.line), stop.x, stop.y)
        normal = unit(offset.x, offset.y)
        return (stop.x, stop.y, stop.z), (normal.x, normal.y, 0.0), to_int(hit.wall.kind)
    rise = on_meant_deck(grid, there, snap_reach(view, 0.0)).z - stop.z
    if heeds_deck and fabs(rise) >= grid.lattice.headroom / 2:
        return (stop.x, stop.y, stop.z), (0.0, 0.0, -1.0 if rise > 0 else 1.0), STRUCTURE
    return None
