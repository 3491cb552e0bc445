"""Moves parts, with whatever stands on them."""

from collections.abc import Collection, Sequence

from navplugin.errors import Xyz
from navplugin.layout.motion import Motion
from navplugin.layout.moving_floors import JOIN_CELLS, FloorContact, FloorMove
from navplugin.layout.outlines import Bounds, Xy, astride, inner_point
from navplugin.layout.parts import (
    Area,
    Door,
    Fields,
    Flooring,
    Link,
    Obstacle,
    Part,
    Room,
    bounds_of,
    changed,
    is_floor,
    moved_by,
    polygon_of,
)
from navplugin.layout.store import PartStore


def feet_of(part: Part, cell_size: float) -> list[Xyz]:
    """Return the points at which a fitting stands on the floor."""
    if isinstance(part, Link):
        return [part.start, part.end]
    if isinstance(part, Door):
        return astride(part.start, part.end, cell_size)
    return [(*inner_point(part.outline), part.z)] if isinstance(part, Obstacle | Area | Room) else []


def carried(store: PartStore, part: Part, move: FloorMove) -> Fields:
    """Return what a move changes of a part that was not asked to move."""
    feet = feet_of(part, store.cell_size)
    under = [store.floors_under(p, move.headroom) for p in feet]
    contacts = store.floor_contacts.setdefault(part, [FloorContact() for _ in feet])
    taken = [move.takes(*each) for each in zip(contacts, feet, under, strict=True)]
    if isinstance(part, Link):
        ends = zip(("start", "end"), feet, taken, strict=True)
        return {name: move.motion.of_point(p) for name, p, goes in ends if goes}
    is_held = any(floors and not goes for floors, goes in zip(under, taken, strict=True))
    return moved_by(part, move.motion) if any(taken) and not is_held else {}


def floor_move_of(parts: Sequence[Part], motion: Motion, headroom: float) -> FloorMove:
    """Return what moving some parts does to those of them that are floors, which may be none."""
    return FloorMove({part: changed(part, {}) for part in parts if isinstance(part, Flooring)}, motion, headroom)


def parts_beside(store: PartStore, parts: Collection[Part], move: FloorMove) -> list[Part]:
    """Return the other parts that are near some moving floors, before or after."""
    margin = JOIN_CELLS * store.cell_size
    return [*{part: None for box in move.stops for part in store.near(box.widened(margin)) if part not in parts}]


def fittings_moved(store: PartStore, beside: Sequence[Part], move: FloorMove) -> dict[Part, Fields]:
    """Return what a move changes of the parts beside it. Those that follow something else are left to that."""
    loose = [part for part in beside if not (is_floor(part) or store.is_pinned(part))]
    return {part: fields for part in loose if (fields := carried(store, part, move))}


def standing_on(store: PartStore, parts: Sequence[Part]) -> list[Part]:
    """Return the other parts that stand wholly on some, and are in no module."""
    move = floor_move_of(parts, Motion(), store.headroom)
    moved = fittings_moved(store, parts_beside(store, set(parts), move), move) if move.floors else {}
    whole = [part for part, fields in moved.items() if not isinstance(part, Link) or len(fields) == 2]
    return [part for part in whole if part.name not in store.modules]


def middle_of(parts: Sequence[Part]) -> Xy:
    """Return the middle of some parts' bounds."""
    left, bottom, right, top = Bounds.of_all(map(bounds_of, parts))
    return (left + right) / 2, (bottom + top) / 2


def move_parts(store: PartStore, parts: Sequence[Part], motion: Motion) -> None:
    """Move parts, the fittings that stand on those that are floor, and the ends of links there."""
    if len(parts) == 1 and isinstance(crate := parts[0], Obstacle):
        store.place(crate, polygon_of(crate).moved(motion), crate.z + motion.z, crate.height)
        return
    changes, move = {}, None
    for part in parts:
        changes[part] = moved_by(part, motion)
        if move is None and isinstance(part, Flooring):
            move = floor_move_of(parts, motion, store.headroom)
    if move:
        beside = parts_beside(store, changes, move)
        changes |= fittings_moved(store, beside, move)
        move.joins = [bounds_of(part) for part in beside if part not in changes]
    store.reshape_all(changes, move=move)
