"""Finds the nearest place where an agent fits."""

from typing import Final

from navplugin.grid.columns import FORBIDDEN
from navplugin.grid.raycast import SNUG, away_from_wall, sees, sure_clearance, sweep, wall_distance
from navplugin.grid.surfaces import (
    CLEARANCE_CELLS,
    Grid,
    Surface,
    column_of,
    on_ground,
    on_nearest_deck,
    surface_at,
    surface_near,
    surface_point,
    surface_under,
)
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import Ref, fabs, kernel, ref, struct, value_of
from navplugin.native.geometry import Point, between, norm, round_down, shifted, span, unit
from navplugin.native.sizes import SEAM_CELLS

HAIR_CELLS: Final = 1e-3  # the radius of a ray that only asks whether a wall is crossed
SKIN: Final = 1.001  # of a radius: how far from a wall an agent is put, so that rounding never leaves it inside
SNAP_RADII: Final = 2.0  # a goal this far from where an agent fits, plus SNAP_CELLS, is "slightly inside a wall"
SNAP_CELLS: Final = 2.0
LEVEL_HEADROOMS: Final = 0.125  # a point this near a floor's height is at that height
WAY_OUT_CELLS: Final = 200.0  # how far an agent under an obstacle looks for the way out
MAX_RINGS: Final = 256  # columns; bounds the look for a place


@struct
class Place:
    """A point, if one was found."""

    found: bool
    point: Point


@kernel
def is_covered(view: Ref[View], surface: Surface) -> bool:
    """Say whether a surface is under an obstacle, or is barred in a way that the view heeds."""
    return FORBIDDEN + view.leniency <= surface.chunk.clearance[surface.index] < 0


@kernel
def surface_fits(view: Ref[View], surface: Surface, centre: Point, radius: float) -> bool:
    """Say whether a disc fits on a surface's centre."""
    clearance, cell = surface.chunk.clearance[surface.index], view.grid.lattice.cell
    for index in range(view.disc_count):
        disc = view.discs[index]
        if (
            span(disc.centre, centre) < radius + disc.radius
            and fabs(disc.centre.z - centre.z) < view.grid.lattice.headroom
        ):
            return False
    if clearance >= radius * SNUG:
        return True
    if view.clears > 0 or (
        view.leniency and not is_covered(view, surface)
    ):  # the clearance may be from what it ignores
        return wall_distance(view, centre, radius) >= radius * SNUG
    stored_is_exact = clearance < CLEARANCE_CELLS * cell * SNUG and not surface.chunk.has_doors
    return clearance >= 0 and not stored_is_exact and wall_distance(view, centre, radius) >= radius * SNUG


@kernel
def is_on_floor(view: Ref[View], p: Point) -> bool:
    """Say whether a point is over floor, and outside every obstacle that the view heeds."""
    grid = view.grid
    if sure_clearance(grid, p) > 3 * SEAM_CELLS * grid.lattice.cell:
        return True
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    for j in range(row - 1, row + 2):
        for i in range(column - 1, column + 2):
            surface = surface_near(grid, i, j, p.z)
            if surface.chunk and (view.ignores_obstacles or view.clears > 0 or not is_covered(view, surface)):
                centre, seam = surface_point(grid, i, j, surface), 3 * SEAM_CELLS * grid.lattice.cell
                if wall_distance(view, centre, 2 * seam) > seam and sees(
                    view, p, centre, HAIR_CELLS * grid.lattice.cell
                ):
                    return True
    return False


@kernel
def fits(view: Ref[View], p: Point, radius: float) -> bool:
    """Say whether a disc can stand at a point."""
    return wall_distance(view, p, radius) >= radius * SNUG and is_on_floor(view, p)


@kernel
def pushed_clear(view: Ref[View], p: Point, radius: float) -> Place:
    """Push a disc on the floor out of the walls that it overlaps, keeping to its side of them."""
    moved = p
    for _ in range(8):
        offset = away_from_wall(view, moved, radius)
        distance = norm(offset.x, offset.y)
        if distance >= radius * SNUG:
            return Place(sees(view, p, moved, HAIR_CELLS * view.grid.lattice.cell) and is_on_floor(view, moved), moved)
        moved = shifted(moved, unit(offset.x, offset.y), radius * SKIN - distance)
    return Place(False, p)


@kernel
def nearest_place(view: Ref[View], p: Point, radius: float, reach: float) -> Place:
    """Return the nearest place within reach where a disc fits. A point on the floor stays on its side of walls."""
    grid = view.grid
    if is_on_floor(view, p):
        pushed = pushed_clear(view, p, radius)
        if pushed.found:
            return Place(True, on_ground(grid, pushed.point))
    bare = value_of(view)
    bare.ignores_obstacles = True
    keeps_side = is_on_floor(ref(bare), p)
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    best, least = Place(False, p), reach
    for ring in range(min(round_down(reach * grid.lattice.per_cell) + 2, MAX_RINGS)):
        if (ring - 1) * grid.lattice.cell > least:
            break
        for j in range(row - ring, row + ring + 1):
            i, stride = column - ring, 1 if j == row - ring or j == row + ring else 2 * ring
            while i <= column + ring:
                surface = surface_near(grid, i, j, p.z)
                if surface.chunk:
                    centre = surface_point(grid, i, j, surface)
                    if (
                        span(p, centre) < least
                        and surface_fits(view, surface, centre, radius)
                        and (not keeps_side or sees(ref(bare), p, centre, HAIR_CELLS * grid.lattice.cell))
                    ):
                        best, least = Place(True, centre), span(p, centre)
                i += stride
    if best.found:
        best.point = on_ground(grid, between(best.point, p, sweep(view, best.point, p, radius * SKIN).share))
    return best


@kernel
def snap_reach(view: Ref[View], radius: float) -> float:
    """Return how far a point may be moved to where an agent fits."""
    return SNAP_RADII * radius + SNAP_CELLS * view.grid.lattice.cell


@kernel
def is_level_with_floor(grid: Ref[Grid], p: Point, reach: float) -> bool:
    """Say whether a point is at the height of some floor within reach."""
    column, row = column_of(ref(grid.lattice), p.x), column_of(ref(grid.lattice), p.y)
    rings = round_down(reach * grid.lattice.per_cell)
    for j in range(row - rings, row + rings + 1):
        for i in range(column - rings, column + rings + 1):
            if surface_at(grid, i, j, p.z, LEVEL_HEADROOMS * grid.lattice.headroom).chunk:
                return True
    return False


@kernel
def on_meant_deck(grid: Ref[Grid], p: Point, reach: float) -> Point:
    """Return a point on the nearest deck; or as it is, if it is at the height of one that ends within reach."""
    if p.z != grid.level and not surface_under(grid, p).chunk and is_level_with_floor(grid, p, reach):
        return p
    return on_nearest_deck(grid, p, reach)


@kernel
def place_on_floor(view: Ref[View], p: Point, radius: float) -> Place:
    """Return a point that is on its deck's floor, or else a place near it with room for a disc but for obstacles."""
    bare = value_of(view)
    bare.ignores_obstacles = True
    if is_on_floor(ref(bare), p):
        return Place(True, p)
    return nearest_place(ref(bare), p, radius, snap_reach(view, radius))


@kernel
def snapped(view: Ref[View], p: Point, radius: float) -> Place:
    """Return where a point given by the game puts an agent: on the nearest deck, and out of the walls."""
    reach = snap_reach(view, radius)
    return nearest_place(view, on_meant_deck(view.grid, p, reach), radius, reach)


def fits_at(view: GridView, point: tuple[float, float, float], radius: float) -> bool:
    """Say whether an agent can stand at a point as it is."""
    return fits(ref(view.data), Point(*point), radius)


def nearest_height(view: GridView, point: tuple[float, float, float], radius: float) -> float:
    """Return the height of the floor at a point, or beside it, that is nearest the point's own; or that."""
    p = Point(*point)
    return on_nearest_deck(view.data.grid, p, snap_reach(ref(view.data), radius)).z


def ground(view: GridView, point: tuple[float, float, float], radius: float) -> tuple[float, float, float] | None:
    """Return a point at the height of the nearest deck, or None if it is neither on nor beside any floor."""
    p = on_meant_deck(view.data.grid, Point(*point), snap_reach(ref(view.data), radius))
    return (p.x, p.y, p.z) if place_on_floor(ref(view.data), p, radius).found else None


def floor_beside(view: GridView, point: tuple[float, float, float], radius: float) -> tuple[float, float, float] | None:
    """Return the place on the floor that stands for a point from `ground`, or None if that is on the floor itself."""
    p = place_on_floor(ref(view.data), Point(*point), radius).point
    return None if (p.x, p.y, p.z) == point else (p.x, p.y, p.z)
