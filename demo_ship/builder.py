"""Changing the ship while the chase goes on. Agents heed each edit from their next step, and need no telling.

An edit that cannot be made raises NavError, with words fit for the player, and changes nothing.
"""

import itertools
import math

from demo_ship import player
from demo_ship.decks import Deck
from demo_ship.docks import YARD
from demo_ship.geometry import (
    Segment,
    Xyz,
    between,
    bounds,
    boxes_meet,
    contains,
    crossing,
    distance_to,
    edges,
    middle,
    moved,
    nearest_on,
    outward,
    rectangle,
)
from demo_ship.ship import (
    CORRIDOR_WIDTH,
    CRATE,
    CRATE_SIZE,
    Fitting,
    Ship,
    add_door,
    add_duct,
    cabin_at,
    centre,
    doorway,
)
from demo_ship.walls import corridor_floors
from navplugin import Area, Corridor, Door, Lift, NavError, Obstacle, Room, World

TOO_FAR = "That is too far from the keel"
SMALLEST_ROOM = 3.0  # metres a side
ROOM_GAP = 1.0  # metres between rooms, for their walls
SHORTEST = 2.0  # metres, of a corridor or a duct
GRILLE = 0.5  # metres round each end of a duct that must be clear
PICK_REACH = 0.8  # metres from a door at which it is meant
JAMB = 0.3  # metres behind each end of a door where there must be no floor


class Builder:
    """Adds and removes the parts of a ship."""

    def __init__(self, ship: Ship, world: World, hero: player.Player) -> None:
        self._ship, self._world, self._player = ship, world, hero

    def add_room(self, corner: Xyz, opposite: Xyz) -> None:
        """Add a rectangular room. Any corridor that crosses its walls opens them."""
        if fault := self.room_fault(corner, opposite):
            raise NavError(fault)
        (left, bottom), (right, top) = bounds([corner[:2], opposite[:2]])
        outline = [(left, bottom), (right, bottom), (right, top), (left, top)]
        with self._ship.edit() as layout:
            layout.add_room(self._ship.free_name("cabin"), outline, corner[2])

    def room_fault(self, corner: Xyz, opposite: Xyz) -> str:
        """Return why a room cannot be added, or nothing if it can."""
        (left, bottom), (right, top) = box = bounds([corner[:2], opposite[:2]])
        if not (_is_in_yard(corner) and _is_in_yard(opposite)):
            return TOO_FAR
        if min(right - left, top - bottom) < SMALLEST_ROOM:
            return f"Drag out a room of at least {SMALLEST_ROOM:g} by {SMALLEST_ROOM:g} metres"
        rooms = [room for room in self._ship.every(Room) if room.z == corner[2]]
        near = (room.name for room in rooms if boxes_meet(box, bounds(room.outline), ROOM_GAP))
        return next((f"That is too close to the {name}" for name in near), "")

    def add_corridor(self, start: Xyz, end: Xyz) -> None:
        """Join two rooms by a way that the layout picks; or else lay a straight corridor from point to point."""
        if fault := self.corridor_fault(start, end):
            raise NavError(fault)
        name, first, second = self._ship.free_name("corridor"), *map(self._ship.layout.room_at, (start, end))
        with self._ship.edit() as layout:
            if first and second:
                try:
                    layout.connect(name, first, second, width=CORRIDOR_WIDTH)
                except NavError:
                    raise NavError(f"There is no clear way from {first.name} to {second.name}") from None
            else:
                layout.add_corridor(name, [start, end], CORRIDOR_WIDTH)

    def corridor_fault(self, start: Xyz, end: Xyz) -> str:
        """Return why a corridor cannot have these ends, or nothing if it can."""
        first, second = map(self._ship.layout.room_at, (start, end))
        if not (_is_in_yard(start) and _is_in_yard(end)):
            return TOO_FAR
        if math.dist(start, end) < SHORTEST or (first and first is second):
            return "Drag a corridor from one room to another"
        return ""

    def add_door(self, place: Xyz) -> None:
        """Add a shut door across the corridor at a place."""
        line = self.door_line(place)
        if line is None:
            raise NavError("A door needs a corridor, with a wall on each side")
        if self.has_door(line, place[2]):
            raise NavError("There is a door there already")
        with self._ship.edit() as layout:
            add_door(layout, self._ship.free_name("door"), line, place[2]).close()

    def has_door(self, line: Segment, z: float) -> bool:
        """Say whether a door stands on or beside a line already."""
        return self._ship.door_near((*between(*line, 0.5), z), PICK_REACH) is not None

    def door_line(self, place: Xyz) -> Segment | None:
        """Return where a door would stand, if one can."""
        deck = self._deck(place)
        for points, width in deck.corridors:
            for leg in itertools.pairwise(points):
                at, across = nearest_on(leg, place[:2]), outward(leg)
                is_walled = not any(deck.has_floor_at(moved(at, across, side * (width / 2 + JAMB))) for side in (-1, 1))
                if distance_to(leg, place[:2]) < width / 2 and is_walled:
                    return moved(at, across, -width / 2), moved(at, across, width / 2)
        return None

    def add_crate(self, place: Xyz) -> None:
        """Put a crate down. An agent that it lands on walks out."""
        if not self.fits_crate(place):
            raise NavError("There is no room for a crate there")
        with self._ship.edit() as layout:
            layout.add_obstacle(self._ship.free_name(CRATE), rectangle(place[:2], CRATE_SIZE, CRATE_SIZE), place[2])

    def fits_crate(self, place: Xyz) -> bool:
        """Say whether a crate would stand on clear floor, and off the player, doorways and lifts."""
        ship, sides = self._ship, edges(rectangle(place[:2], CRATE_SIZE, CRATE_SIZE))
        doorways = [doorway(door) for door in ship.doors if door.start[2] == place[2]]
        shafts = [cabin_at(lift, stop) for lift in ship.lifts for stop in lift.stops if stop[2] == place[2]]
        return (
            self._is_clear(place, CRATE_SIZE / 2)
            and all(crossing(side, line) is None for side in sides for line in doorways)
            and math.dist(self._player.position, place) > CRATE_SIZE
            and not any(boxes_meet(bounds(shaft), (place[:2], place[:2]), CRATE_SIZE / 2) for shaft in shafts)
        )

    def add_duct(self, start: Xyz, end: Xyz) -> None:
        """Add a duct for skitters."""
        if not self.fits_duct(start, end):
            raise NavError("Drag a duct from one patch of clear floor to another")
        with self._ship.edit() as layout:
            add_duct(layout, self._ship.free_name("duct"), start, end)

    def fits_duct(self, start: Xyz, end: Xyz) -> bool:
        """Say whether a duct would be long enough, and have clear floor at both ends."""
        return math.dist(start, end) >= SHORTEST and all(self._is_clear(each, GRILLE) for each in (start, end))

    def remove_at(self, place: Xyz) -> None:
        """Remove the topmost part at a place, and any fitting that this leaves without floor."""
        part, ship = self.part_at(place), self._ship
        if part is None:
            raise NavError("There is nothing there to remove")
        if part is ship.pod or part in ship.lifts:
            raise NavError(f"The {part.name} has to stay")
        with ship.edit() as layout:
            layout.remove(part)
            if isinstance(part, Room | Corridor):
                if not self._has_floor((*self._player.position[:2], self._player.deck)):
                    raise NavError("You are standing on that")
                for lift in ship.lifts:
                    if not all(self._has_floor((*middle(cabin_at(lift, stop)), stop[2])) for stop in lift.stops):
                        raise NavError(f"The {lift.name} stands on that")
                for fitting in [each for each in self._fittings() if not self._has_floor(centre(each))]:
                    layout.remove(fitting)

    def part_at(self, place: Xyz) -> Fitting | Lift | Room | Corridor | None:
        """Return the topmost part at a place."""
        parts: list[Fitting | Lift] = [*self._ship.lifts, *self._fittings()]
        near = (part for part in parts if _covers(part, place))
        return next(near, None) or self._floor_at(place)

    def _fittings(self) -> list[Fitting]:
        return [*self._ship.every(Obstacle), *self._ship.every(Door), *self._ship.every(Area)]

    def _floor_at(self, place: Xyz) -> Room | Corridor | None:
        corridors = (corridor for corridor in reversed(self._ship.every(Corridor)) if _covers(corridor, place))
        return self._ship.layout.room_at(place) or next(corridors, None)

    def _has_floor(self, place: Xyz) -> bool:
        return self._floor_at(place) is not None

    def _is_clear(self, place: Xyz, radius: float) -> bool:
        nearest = self._world.nearest_point(place, radius=radius)
        return nearest is not None and math.dist(nearest, place) < 0.01

    def _deck(self, place: Xyz) -> Deck:
        return self._ship.decks[place[2]]


def _is_in_yard(place: Xyz) -> bool:
    return abs(place[0]) <= YARD[0] and abs(place[1]) <= YARD[1]


def _covers(part: Fitting | Lift | Corridor, place: Xyz) -> bool:
    point, z = place[:2], place[2]
    match part:
        case Lift():
            return any(stop[2] == z and contains(cabin_at(part, stop), point) for stop in part.stops)
        case Door():
            return part.start[2] == z and distance_to(doorway(part), point) < PICK_REACH
        case Corridor():
            floors = corridor_floors([each[:2] for each in part.points], part.width)
            return part.points[0][2] == z and any(contains(floor, point) for floor in floors)
        case _:
            return part.z == z and contains(part.outline, point)
