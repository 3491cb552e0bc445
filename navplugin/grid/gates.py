"""Finds where an agent can get through a lift's gate, whether or not the cabin is there to show it."""

from typing import Final

from navplugin.grid.placing import HAIR_CELLS, Place, is_on_floor, nearest_place, snap_reach
from navplugin.grid.raycast import sees
from navplugin.grid.view import DOOR_BARRED, GridView, View
from navplugin.native.dialect import Ref, fabs, kernel, ref, to_int, value_of
from navplugin.native.geometry import Point, Segment, Vec, dot, norm, offset_from, shifted, unit
from navplugin.native.sizes import SILL_CELLS

MOST_LANES: Final = 16  # that are tried on each side of a gate's middle
EDGE_CELLS: Final = 0.05  # a look at a gate stops this short of it, since an empty shaft may be an obstacle itself


@kernel
def has_gate(gate: Segment) -> bool:
    """Say whether a link's end is at a gate. Any other has one of no length."""
    return gate.ax != gate.bx or gate.ay != gate.by


@kernel
def middle_of_gate(gate: Segment, z: float) -> Point:
    """Return the middle of a gate, at some height."""
    return Point((gate.ax + gate.bx) / 2, (gate.ay + gate.by) / 2, z)


@kernel
def is_near_barred_door(view: Ref[View], p: Point, reach: float) -> bool:
    """Say whether a door that the viewer cannot open comes within reach of a point."""
    for index in range(view.door_count):
        door = ref(view.doors[index])
        if view.door_states[index] == DOOR_BARRED and fabs(door.z - p.z) < view.grid.lattice.headroom / 2:
            offset = offset_from(ref(door.line), p.x, p.y)
            if norm(offset.x, offset.y) < reach:
                return True
    return False


@kernel
def place_before(view: Ref[View], edge: Point, out: Vec, radius: float) -> Place:
    """Return where a disc stands just outside a point of a gate, if nothing is between the two."""
    cell, bare = view.grid.lattice.cell, value_of(view)
    sill, brink, hair = shifted(edge, out, SILL_CELLS * cell), shifted(edge, out, EDGE_CELLS * cell), HAIR_CELLS * cell
    bare.ignores_obstacles = True
    if (
        not is_on_floor(view, sill)
        or is_near_barred_door(view, edge, max(radius, SILL_CELLS * cell))
        or (not sees(view, sill, brink, hair) and sees(ref(bare), sill, brink, hair))
    ):
        return Place(False, edge)
    place = nearest_place(view, sill, radius, radius + SILL_CELLS * cell)
    return Place(place.found and sees(view, sill, place.point, hair), place.point)


@kernel
def place_at_gate(view: Ref[View], gate: Segment, landing: Point, radius: float) -> Place:
    """Return a place from which a disc gets through a gate: its landing, or the nearest beside that."""
    cell, middle = view.grid.lattice.cell, middle_of_gate(gate, landing.z)
    along = unit(gate.bx - gate.ax, gate.by - gate.ay)
    play = max(norm(gate.bx - gate.ax, gate.by - gate.ay) / 2 - radius, 0.0)
    lanes: int = min(to_int(2 * play / cell), MOST_LANES)
    for number in range(2 * lanes + 1):
        aside: float = (play if number % 2 else -play) * ((number + 1) // 2) / max(lanes, 1)
        near = place_before(view, shifted(middle, along, aside), Vec(along.y, -along.x), radius)
        if near.found and fabs(dot(Vec(near.point.x - middle.x, near.point.y - middle.y), along)) < play + cell / 2:
            far = nearest_place(view, shifted(landing, along, aside), radius, snap_reach(view, radius))
            return far if far.found and sees(view, near.point, far.point, radius) else near
    return Place(False, landing)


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
    line, p = Segment(gate[0], gate[1], gate[2], gate[3]), Point(landing[0], landing[1], landing[2])
    place = place_at_gate(ref(view.data), line, p, radius) if has_gate(line) else Place(True, p)
    return (place.point.x, place.point.y, place.point.z) if place.found else None
