"""Moves a player's disc: as far as it is asked, less whatever of that would take it into a wall."""

from typing import Final

from navplugin.grid.placing import WAY_OUT_CELLS, fits, is_on_floor, nearest_place, on_meant_deck, snap_reach
from navplugin.grid.raycast import SNUG, Hit, sweep
from navplugin.grid.surfaces import on_ground
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import Ref, fabs, kernel, ref, value_of
from navplugin.native.geometry import FAR, Point, Vec, between, dot, norm, offset_from, shifted, span, towards, unit
from navplugin.queries.rays import hair_of, within_grid

MAX_CONTACTS: Final = 64  # in one move: a long one along a curved wall has many
CAUGHT: Final = 0.998  # of its radius: a disc any nearer a wall is in it. A node's coarser numbers account for less
WALK_OUT_RADII: Final = 0.25  # a caught disc walks out this far in each move, or the move's length if that is more
PARTING: Final = 1e-7  # radians by which a slide leaves a wall, so that rounding never takes it for a new contact


@kernel
def contact_normal(view: Ref[View], hit: Hit, p: Point) -> Vec:
    """Return the direction away from the wall, or else the disc, that has stopped a sweep at a point."""
    if hit.wall:
        offset = offset_from(ref(hit.wall.line), p.x, p.y)
        return unit(offset.x, offset.y)
    normal, least = Vec(0.0, 0.0), FAR
    for index in range(view.disc_count):
        disc = view.discs[index]
        if fabs(disc.centre.z - p.z) < view.grid.lattice.headroom and span(disc.centre, p) - disc.radius < least:
            normal, least = towards(disc.centre, p), span(disc.centre, p) - disc.radius
    return normal


@kernel
def glide_along(view: Ref[View], here: Point, move: Vec, radius: float) -> Point:
    """Return where a move ends if each contact takes away the part of it that leads into the wall."""
    wanted, left = move, 1.0
    for _ in range(MAX_CONTACTS):
        end = shifted(here, move, left)
        hit = sweep(view, here, end, radius / SNUG)
        here = between(here, end, hit.share)
        here.z = hit.z
        if hit.share >= 1:
            break
        normal, last = contact_normal(view, hit, here), move
        into = min(dot(wanted, normal), 0.0) - PARTING * norm(wanted.x, wanted.y)
        move, left = Vec(wanted.x - normal.x * into, wanted.y - normal.y * into), left * (1 - hit.share)
        if dot(move, last) <= 0 or dot(move, wanted) < PARTING * dot(wanted, wanted):
            break  # it is in a corner, or square on to the wall
    return on_ground(view.grid, here)


@kernel
def glide(view: Ref[View], start: Point, end: Point, radius: float) -> Point:
    """Return where a disc gets to. One that is in a wall walks out instead, and one with no floor stays."""
    radius = max(radius, hair_of(view))
    reach, walls = snap_reach(view, radius), value_of(view)
    walls.disc_count = 0
    here = on_meant_deck(view.grid, start, reach)
    if not fits(ref(walls), here, CAUGHT * radius):
        bare = walls
        bare.ignores_obstacles = True
        reach += WAY_OUT_CELLS * view.grid.lattice.cell if is_on_floor(ref(bare), here) else 0.0
        way_out = nearest_place(ref(walls), here, radius, reach)
        if way_out.found:
            stride = max(span(start, end), WALK_OUT_RADII * radius)
            return between(here, way_out.point, stride / max(stride, span(here, way_out.point)))
        if not is_on_floor(ref(walls), here):
            return start
    end = within_grid(view.grid, here, end)
    return glide_along(view, here, Vec(end.x - here.x, end.y - here.y), radius)


def slide_disc(
    view: GridView, start: tuple[float, float, float], end: tuple[float, float, float], radius: float
) -> tuple[float, float, float]:
    """Return where a disc gets to, among a view's walls and discs."""
    p = glide(ref(view.data), Point(*start), Point(*end), radius)
    return p.x, p.y, p.z
