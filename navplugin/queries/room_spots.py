"""A lattice of spots over a room: which of them can be stood on, and which are in a doorway."""

from typing import Final

from navplugin.grid.placing import fits
from navplugin.grid.surfaces import Window
from navplugin.grid.view import View
from navplugin.native.dialect import Array, Byte, List, Owned, Ref, allocate, ceil, kernel, refs_of, struct, to_int
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Segment,
    Vec,
    between,
    box_around,
    box_of_both,
    norm,
    round_down,
    span,
)
from navplugin.search.components import component_of
from navplugin.search.graph import Mesh
from navplugin.search.portals import nearest_region

NO_ISLAND: Final = 0  # components are numbered from 1


@struct
class RoomSpots:
    """Spots are numbered row by row, over the box round the room."""

    sides: List[Segment]
    z: float
    spacing: float
    first: Vec
    columns: int
    rows: int
    count: int
    in_doorway: Owned[Array[Byte]]


@kernel
def lay_spots(spots: Ref[RoomSpots]) -> None:
    """Centre the lattice on the room, given its sides and the spacing."""
    box = Box(FAR, FAR, -FAR, -FAR)
    for side in refs_of(spots.sides):
        corner = Point(side.ax, side.ay, 0.0)
        box = box_of_both(box, box_around(corner, corner, 0.0))
    across = round_down((box.right - box.left) / (2 * spots.spacing))
    up = round_down((box.top - box.bottom) / (2 * spots.spacing))
    spots.first = Vec(
        (box.left + box.right) / 2 - across * spots.spacing, (box.bottom + box.top) / 2 - up * spots.spacing
    )
    spots.columns, spots.rows = 2 * across + 1, 2 * up + 1
    spots.count = spots.columns * spots.rows
    spots.in_doorway = allocate(Byte, spots.count)


@kernel
def spot_at(spots: Ref[RoomSpots], spot: int) -> Vec:
    """Return where a spot is."""
    return Vec(
        spots.first.x + spot % spots.columns * spots.spacing, spots.first.y + spot // spots.columns * spots.spacing
    )


@kernel
def spot_distance(spots: Ref[RoomSpots], spot: int, to: Vec) -> float:
    """Return how far a spot is from a point."""
    at = spot_at(spots, spot)
    return norm(at.x - to.x, at.y - to.y)


@kernel
def spots_near(spots: Ref[RoomSpots], at: Vec, reach: float) -> Window:
    """Return the columns and rows that hold every spot within reach of a point."""
    x, y, most = (at.x - spots.first.x) / spots.spacing, (at.y - spots.first.y) / spots.spacing, reach / spots.spacing
    left, bottom = max(round_down(x - most), 0), max(round_down(y - most), 0)
    return Window(left, bottom, min(round_down(x + most), spots.columns - 1), min(round_down(y + most), spots.rows - 1))


@kernel
def is_in_room(spots: Ref[RoomSpots], at: Vec) -> bool:
    """Say whether a point is inside the room's outline."""
    is_inside: bool = False
    for side in refs_of(spots.sides):
        if (side.ay > at.y) != (side.by > at.y):
            is_inside ^= at.x < side.ax + (at.y - side.ay) / (side.by - side.ay) * (side.bx - side.ax)
    return is_inside


@kernel
def find_islands(spots: Ref[RoomSpots], mesh: Ref[Mesh], radius: float, islands: Array[int]) -> None:
    """Write out the component of each spot in the room at which an agent fits."""
    for spot in range(spots.count):
        at = spot_at(spots, spot)
        p = Point(at.x, at.y, spots.z)
        if is_in_room(spots, at) and fits(mesh.view, p, radius):
            address = nearest_region(mesh, p, radius).address
            islands[spot] = component_of(mesh, address) if address.chunk >= 0 else NO_ISLAND


@kernel
def mark_doorway(spots: Ref[RoomSpots], line: Segment, reach: float, view: Ref[View], radius: float) -> None:
    """Mark the spots within reach of a line; or, given a view, of the gaps in it that half a radius fits."""
    start, end = Point(line.ax, line.ay, spots.z), Point(line.bx, line.by, spots.z)
    steps: int = max(1, to_int(ceil(span(start, end) / max(radius, spots.spacing))))
    for step in range(steps + 1):
        p = between(start, end, 1.0 * step / steps)
        if not view or fits(view, p, radius / 2):
            window = spots_near(spots, Vec(p.x, p.y), reach)
            for row in range(window.bottom, window.top + 1):
                for spot in range(row * spots.columns + window.left, row * spots.columns + window.right + 1):
                    spots.in_doorway[spot] |= spot_distance(spots, spot, Vec(p.x, p.y)) < reach
