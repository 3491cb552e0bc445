"""Finds where an agent can get through a lift's gate, whether or not the cabin is there to show it."""

from typing import Final

from navplugin.grid.columns import BLOCK_BITS, OBSTACLE, STRUCTURE, TOO_LOW, Wall
from navplugin.grid.placing import HAIR_CELLS, Place, is_on_floor, nearest_place, snap_reach
from navplugin.grid.raycast import SNUG, sees, sweep, walls_in_block
from navplugin.grid.surfaces import window_in_grid
from navplugin.grid.view import GridView, View, wall_stops
from navplugin.native.dialect import Ref, fabs, kernel, ref, refs_of, to_int
from navplugin.native.geometry import Point, Segment, Vec, between, box_around, dot, norm, shifted, touch_segment, unit
from navplugin.native.sizes import SILL_CELLS

MOST_LANES: Final = 16  # that are tried on each side of a gate's middle
APRON_RADII: Final = 4.0  # a lane that is clear for this far leads out
EDGE_CELLS: Final = 0.05  # a wall that is this near to a gate's line lies along it


@kernel
def has_gate(gate: Segment) -> bool:
    """Say whether a link's end is at a gate. Any other has one of no length."""
    return gate.ax != gate.bx or gate.ay != gate.by


@kernel
def middle_of_gate(gate: Segment, z: float) -> Point:
    """Return the middle of a gate, at some height."""
    return Point((gate.ax + gate.bx) / 2, (gate.ay + gate.by) / 2, z)


@kernel
def bars_gate(view: Ref[View], wall: Ref[Wall], start: Point, edge: Point, out: Vec, radius: float) -> bool:
    """Say whether a wall would stop a disc on its way to a point of a gate, if the cabin were there."""
    line, cell = wall.line, view.grid.lattice.cell
    a, b = Point(line.ax, line.ay, 0.0), Point(line.bx, line.by, 0.0)
    a_out, b_out = dot(Vec(a.x - edge.x, a.y - edge.y), out), dot(Vec(b.x - edge.x, b.y - edge.y), out)
    if wall.kind == STRUCTURE or wall.kind == TOO_LOW:  # the sill, which has no ceiling, opens what is near the gate
        sill = (SILL_CELLS + EDGE_CELLS) * cell
        if max(a_out, b_out) <= sill:
            return False
        if min(a_out, b_out) < sill:
            cut, beyond = between(a, b, (sill - a_out) / (b_out - a_out)), a if a_out > b_out else b
            line = Segment(cut.x, cut.y, beyond.x, beyond.y)
    is_low = wall.kind == OBSTACLE and wall.top < edge.z + view.grid.lattice.headroom / 2
    if is_low and max(fabs(a_out), fabs(b_out)) < EDGE_CELLS * cell:  # the rim of an empty shaft that has floor
        return False
    return touch_segment(ref(line), start, Vec(edge.x - start.x, edge.y - start.y), radius * SNUG) < 1


@kernel
def reaches_gate(view: Ref[View], start: Point, edge: Point, out: Vec, radius: float) -> bool:
    """Say whether a disc could walk straight to a point of a gate, if the cabin were there."""
    window = window_in_grid(view.grid, box_around(start, edge, radius), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for wall in refs_of(walls):
                if wall_stops(view, wall, edge.z) and bars_gate(view, wall, start, edge, out, radius):
                    return False
    return True


@kernel
def place_before(view: Ref[View], edge: Point, out: Vec, radius: float) -> Place:
    """Return where a disc stands just outside a point of a gate, if it has room all the way from there."""
    cell = view.grid.lattice.cell
    sill = shifted(edge, out, SILL_CELLS * cell)
    if not is_on_floor(view, sill):
        return Place(False, edge)
    place = nearest_place(view, sill, radius, radius + SILL_CELLS * cell)
    is_near = place.found and sees(view, sill, place.point, HAIR_CELLS * cell)
    return Place(is_near and reaches_gate(view, place.point, edge, out, radius), place.point)


@kernel
def place_at_gate(view: Ref[View], gate: Segment, landing: Point, radius: float) -> Place:
    """Return a place from which a disc gets through a gate: its landing, or the nearest beside that.

    A lane that leads straight out comes before one that may only lead into a pocket.
    """
    cell, middle, first = view.grid.lattice.cell, middle_of_gate(gate, landing.z), Place(False, landing)
    along = unit(gate.bx - gate.ax, gate.by - gate.ay)
    out, play = Vec(along.y, -along.x), max(norm(gate.bx - gate.ax, gate.by - gate.ay) / 2 - radius, 0.0)
    lanes: int = min(to_int(2 * play / cell), MOST_LANES)
    for number in range(2 * lanes + 1):
        aside: float = (play if number % 2 else -play) * ((number + 1) // 2) / max(lanes, 1)
        near = place_before(view, shifted(middle, along, aside), out, radius)
        if near.found and fabs(dot(Vec(near.point.x - middle.x, near.point.y - middle.y), along)) < play + cell / 2:
            leads_out = sweep(view, near.point, shifted(near.point, out, APRON_RADII * radius), radius).share >= 1
            if leads_out or not first.found:
                far = nearest_place(view, shifted(landing, along, aside), radius, snap_reach(view, radius))
                first = far if far.found and sees(view, near.point, far.point, radius) else near
            if leads_out:
                break
    return first


@kernel
def place_behind_gate(view: Ref[View], gate: Segment, z: float, radius: float) -> Place:
    """Return where a disc stands just inside a gate, if the cabin is there."""
    inward, depth = unit(gate.ay - gate.by, gate.bx - gate.ax), radius + SILL_CELLS * view.grid.lattice.cell
    inside = shifted(middle_of_gate(gate, z), inward, depth)
    return nearest_place(view, inside, radius, depth) if is_on_floor(view, inside) else Place(False, inside)


def landing_at(
    view: GridView, gate: tuple[float, ...], landing: tuple[float, float, float], radius: float
) -> tuple[float, float, float] | None:
    """Return a place from which an agent gets through a gate, which is given as the x and y of its ends; or None."""
    line, p = Segment(*gate), Point(*landing)
    place = place_at_gate(ref(view.data), line, p, radius) if has_gate(line) else Place(True, p)
    return (place.point.x, place.point.y, place.point.z) if place.found else None
