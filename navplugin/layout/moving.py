"""Moves parts, with whatever stands on them."""

from collections.abc import Sequence

from navplugin.errors import Xyz
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import inner_point
from navplugin.layout.parts import Area, Door, Fields, Flooring, Link, Obstacle, Part
from navplugin.layout.store import PartStore, Ride, changed


def door_sides(door: Door, distance: float) -> list[Xyz]:
    """Return a point on each side of a door's middle."""
    (ax, ay, az), (bx, by, bz) = door.start, door.end
    scale = distance / abs(complex(bx - ax, by - ay))
    dx, dy = (ay - by) * scale, (bx - ax) * scale
    return [((ax + bx) / 2 + sign * dx, (ay + by) / 2 + sign * dy, (az + bz) / 2) for sign in (1, -1)]


def carried(part: Part, ride: Ride, staying: Ride, cell_size: float) -> Fields:
    """Return what a ride changes of a part that was not asked to move. `staying` has the floors that do not move."""
    if isinstance(part, Link):
        ends = {"start": part.start, "end": part.end}
        return {name: ride.motion.of_point(end) for name, end in ends.items() if ride.carries(end)}
    if isinstance(part, Door):
        sides = door_sides(part, cell_size)
        goes = any(map(ride.carries, sides)) and all(ride.carries(p) or not staying.carries(p) for p in sides)
    else:
        goes = isinstance(part, Obstacle | Area) and ride.carries((*inner_point(part.outline), part.z))
    return part._moved(ride.motion) if goes else {}


def move_parts(store: PartStore, parts: Sequence[Part], motion: Motion, cell_size: float, headroom: float) -> None:
    """Move parts, the fittings that stand on those that are floor, and the ends of links there."""
    changes = {part: part._moved(motion) for part in parts}
    ride = Ride([changed(part, {}) for part in parts if isinstance(part, Flooring)], motion, headroom)
    if ride.floors:
        near = [part for part in store.near(ride.bounds.widened(2 * cell_size)) if part not in changes]
        staying = Ride([part for part in near if isinstance(part, Flooring)], motion, headroom)
        changes |= {part: fields for part in near if (fields := carried(part, ride, staying, cell_size))}
    store.reshape_all(changes)
    if ride.floors:
        store.announce(ride)
