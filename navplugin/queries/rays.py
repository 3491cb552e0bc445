"""Rays that a game casts, which may start or end anywhere."""

from typing import Final

from navplugin.grid.landing import on_floor_below
from navplugin.grid.levels import level_under
from navplugin.grid.placing import HAIR_CELLS, is_on_floor, nearest_place, snap_reach
from navplugin.grid.raycast import sweep, wall_distance
from navplugin.grid.surfaces import STRUCTURE, Grid, on_ground, on_nearest_deck
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import NULL, Ref, kernel, ref, to_int, value_of
from navplugin.native.geometry import FAR, Point, between, norm, offset_from, shifted, span, towards, unit
from navplugin.native.sizes import CHUNK, HEADROOM_SHARE
from navplugin.queries.sightlines import Sightline, sightline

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
    """Return a view without the obstacles that are lower than a height. One that fills the headroom is never that."""
    raised = value_of(view)
    raised.clears = min(height, view.grid.lattice.headroom * HEADROOM_SHARE * HEADROOM_SHARE)
    return raised


@kernel
def eye_at(view: Ref[View], p: Point) -> Point:
    """Return a point on the floor below it, and a hair to one side of any wall that it lies on."""
    p, hair = on_floor_below(view.grid, p, snap_reach(view, 0.0)), hair_of(view)
    if wall_distance(view, p, hair) < hair / 2:
        return nearest_place(view, p, hair, snap_reach(view, 0.0)).point
    return p


@kernel
def ray_from(view: Ref[View], start: Point, end: Point, radius: float, height: float) -> Sightline:
    """Look from one point of the floor to another. A ray of no width reaches an end that lies on a wall."""
    hair = hair_of(view)
    line = sightline(view, start, end, max(radius, hair), height)
    if line.wall and radius <= hair:
        offset = offset_from(ref(line.wall.line), end.x, end.y)
        if norm(offset.x, offset.y) < TOUCH_HAIRS * hair:
            line.share, line.wall = 1.0, NULL
    return line


@kernel
def on_deck_ahead(view: Ref[View], start: Point, end: Point, radius: float) -> Point:
    """Return an end that was given no height on the deck that a straight walk gets to.

    If that meets a wall that nothing is seen over, return a point just past it, which keeps the ray on that deck.
    """
    grid, bare = view.grid, value_of(view)
    if start.z == grid.level:
        return Point(end.x, end.y, start.z)
    bare.ignores_obstacles = True
    hit = sweep(ref(bare), start, end, max(radius, hair_of(view)))
    if hit.wall and (hit.wall.top == FAR or view.clears == 0):
        stop = between(start, end, hit.share)
        stop = on_ground(grid, Point(stop.x, stop.y, hit.z))
        return shifted(stop, towards(start, end), min(span(stop, end), grid.lattice.cell))
    return on_nearest_deck(grid, Point(end.x, end.y, hit.z), 0.0)


@kernel
def floor_at_stop(line: Ref[Sightline]) -> Point:
    """Return the point of the floor under where a line is stopped, or between its feet if there is no floor."""
    grid, stop = line.view.grid, between(line.start, line.end, line.share)
    if stop.z == grid.level:
        return stop
    p = between(line.eye, line.target, line.share)
    p.z += line.facing * grid.lattice.headroom / 4  # to the side of a floor that it came from
    level = level_under(grid, p)
    return on_ground(grid, Point(stop.x, stop.y, level)) if level < FAR else stop


def cast_ray(
    grid_view: GridView,
    start: tuple[float, float, float],
    end: tuple[float, float, float],
    radius: float,
    height: float,
    heeds_deck: bool,
) -> tuple[tuple[float, float, float], tuple[float, float, float], int, float] | None:
    """Return where a ray is stopped, the normal there, and the wall's kind and top; or None if it gets to its end."""
    raised = looking_from(ref(grid_view.data), height)
    view, grid = ref(raised), raised.grid
    here, there = eye_at(view, Point(*start)), Point(*end)
    back = towards(there, here)
    if not is_on_floor(view, here):
        return (here.x, here.y, here.z), (back.x, back.y, 0.0), STRUCTURE, FAR
    if heeds_deck:
        there = within_grid(grid, here, on_floor_below(grid, there, snap_reach(view, 0.0)))
    else:
        there = on_deck_ahead(view, here, within_grid(grid, here, there), radius)
    line = ray_from(view, here, there, radius, height)
    if line.share >= 1:
        return None
    stop = floor_at_stop(ref(line))
    if line.wall:
        offset = offset_from(ref(line.wall.line), stop.x, stop.y)
        normal = unit(offset.x, offset.y)
        return (stop.x, stop.y, stop.z), (normal.x, normal.y, 0.0), to_int(line.wall.kind), line.wall.top
    if line.facing == 0:
        return (stop.x, stop.y, stop.z), (back.x, back.y, 0.0), STRUCTURE, FAR
    return (stop.x, stop.y, stop.z), (0.0, 0.0, line.facing), STRUCTURE, FAR
