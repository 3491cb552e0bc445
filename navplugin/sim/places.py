"""Turns what a game names as a place, a point or a room, into a point."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from navplugin._kernels import GridView, dist, fits_at, floor_beside, ground, nearest_height, plain_point
from navplugin.errors import MAX_MAGNITUDE, NavError, PointLike, Xyz, listed, point, shown
from navplugin.layout.adding import part_of
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.motion import Motion
from navplugin.layout.moving_floors import FloorContact
from navplugin.layout.outlines import Bounds, Outline, Xy, contains, inner_point
from navplugin.layout.parts import Area, Part, Room, bounds_of, called

PlaceLike: TypeAlias = PointLike | Room | Area | str

MAX_PLACES = 10_000  # posts of one patrol, threats or viewers
ROOM_SAMPLES = 2_000  # about how many spots are tried in a room whose middle is blocked


class Goal(NamedTuple):
    """Where an agent is sent, and which ends of a route will do for that."""

    point: Xyz
    within: Room | Area | None = None  # anywhere in this will do, if the point cannot be reached
    deck: float = math.inf  # a route may end no further than this above or below the point
    beside: Xyz | None = None  # if the point is just off the floor, as in a wall: the nearest place on that

    def moved(self, motion: Motion) -> "Goal":
        """Return where it is once its floor has moved."""
        return Goal(motion.of_point(self.point), self.within, self.deck, self.beside and motion.of_point(self.beside))

    def is_met_at(self, end: Xyz) -> bool:
        """Say whether a route that ends at a point has got there."""
        is_inside = self.within is None or contains(self.within.outline, end[0], end[1])
        return is_inside and abs(end[2] - self.point[2]) < self.deck

    def is_met_by(self, nearest: Xyz, is_at_point: bool) -> bool:
        """Say whether the nearest place that can be reached will do, given whether that stands for the point itself."""
        return (is_at_point or self.within is not None) and self.is_met_at(nearest)


@dataclass(eq=False, repr=False)
class Anchor:
    """A point that moves with its floor."""

    point: Xyz
    place: str | None = None  # the room or area that it stands for, for as long as the layout has that
    beside: Xyz | None = None  # as a goal's
    contact: FloorContact = field(default_factory=FloorContact)


def spots_of(kept: Goal | Anchor) -> tuple[Xyz, ...]:
    """Return the points at which a floor takes a goal or an anchor along."""
    return (kept.point, kept.beside) if kept.beside else (kept.point,)


def anchor_of(goal: Goal) -> Anchor:
    """Return a goal in the form in which it is remembered."""
    return Anchor(goal.point, goal.within.name if goal.within else None, goal.beside)


def place_of(layout: Layout, anchor: Anchor) -> Room | Area | None:
    """Return the room or area that an anchor stands for, if the layout still has it."""
    part = store_of(layout).parts.get(anchor.place) if anchor.place is not None else None
    return part if isinstance(part, Room | Area) else None


def named_place(layout: Layout, given: Part | str) -> Room | Area:
    """Return a room or an area, given as itself or by name."""
    part = part_of(store_of(layout), given)
    if not isinstance(part, Room | Area):
        raise NavError(f"a place must be a point, a room or an area, and {called(part)} is none")
    return part


def one_or_more(what: str, given: Any) -> list[Any]:
    """Return a place, an agent or the like, or several of them, as a list that is not empty."""
    if isinstance(given, str | Part) or not (hasattr(given, "__iter__") or hasattr(given, "__len__")):
        return [given]
    items = listed(what, given, MAX_PLACES)
    if not items:
        raise NavError(f"{what} must be one or more, not {shown(given)}")
    return [given] if isinstance(items[0], Real) else items


def lattice_within(outline: Outline, spacing: float) -> list[Xy]:
    """Return the points of a square lattice that are inside an outline, row by row."""
    box = Bounds.around(outline)
    xs, ys = (
        [(low + high) / 2 + spacing * step for step in range(-steps, steps + 1)]
        for low, high in ((box.left, box.right), (box.bottom, box.top))
        for steps in [int((high - low) // (2 * spacing))]
    )
    return [(x, y) for y in ys for x in xs if contains(outline, x, y)]


def middle_of(place: Room | Area, view: GridView, radius: float) -> Xyz:
    """Return the point nearest the middle of a room at which an agent fits; or, if there is none, the middle."""

    def standing(x: float, y: float) -> Xyz:
        is_level = isinstance(place, Area) or place.has_floor
        return x, y, place.z if is_level else nearest_height(view, (x, y, place.z), radius)

    middle = standing(*inner_point(place.outline))
    if fits_at(view, middle, radius):
        return middle
    spots = lattice_within(place.outline, max(radius / 2, math.sqrt(bounds_of(place).area() / ROOM_SAMPLES)))
    ranked = (standing(x, y) for x, y in sorted(spots, key=lambda spot: dist(spot, middle[:2])))
    return next((spot for spot in ranked if fits_at(view, spot, radius)), middle)


def point_of(what: str, given: PlaceLike, layout: Layout, view: GridView, radius: float, z: float = 0.0) -> Xyz:
    """Return a place as a point. Without a third number, it is on the floor nearest `z`."""
    p = plain_point(given, z, MAX_MAGNITUDE)
    if p is None and isinstance(given, str | Part):
        return middle_of(named_place(layout, given), view, radius)
    p = p or point(what, given, z)
    return p if len(given) == 3 else (p[0], p[1], nearest_height(view, p, radius))  # type: ignore[arg-type]


def goal_of(given: PlaceLike, layout: Layout, view: GridView, radius: float, z: float) -> Goal:
    """Return a place as a goal. One that has floor stays on that deck, whatever becomes of the floor."""
    where = point_of("the goal", given, layout, view, radius, z)
    if isinstance(given, str | Part):
        return Goal(where, named_place(layout, given), layout.headroom / 2)
    grounded = ground(view, where, radius)
    return Goal(grounded, None, layout.headroom, floor_beside(view, grounded, radius)) if grounded else Goal(where)
