"""Dragging, turning, blowing off and docking a module. `layout.move` takes along whoever is aboard.

A move that cannot be made raises NavError, with words fit for the player, and changes nothing.
"""

import math
from typing import NamedTuple

from demo_ship.annexes import Annex
from demo_ship.geometry import HAIR, Point, Pose, Xyz, bounds, boxes_meet, contains, moved, turn_between, way_of
from demo_ship.player import Player
from demo_ship.ship import Ship
from navplugin import NavError

YARD = (40.0, 18.0)  # metres from the middle within which floor may be: further, one deck would hide the other
CLEARANCE = 0.6  # metres between a module's room and any other floor
GRAB, BITE = 3.0, 0.3  # metres: from how far a collar pulls itself to a wall, and how far through that
DRIFT, SPIN = 9.0, -30.0  # metres and degrees, by which a module that is blown off comes to rest
FLIGHT_TIME = 2.5  # seconds


class Flight(NamedTuple):
    """A module on its way out, or home."""

    start: Pose
    end: Pose
    share: float = 0.0


class Docks:
    """Moves a ship's modules."""

    def __init__(self, ship: Ship, player: Player) -> None:
        self._ship, self._player = ship, player
        self._berths: dict[Annex, Pose] = {}  # where each was last docked
        self._flights: dict[Annex, Flight] = {}

    def annex_at(self, place: Xyz) -> Annex | None:
        """Return the module that has floor at a place."""
        return next((each for each in self._ship.annexes if each.holds(place)), None)

    def nearest(self, place: Xyz) -> Annex:
        """Return the module that is nearest a place."""
        if not self._ship.annexes:
            raise NavError("This ship has no module")
        return min(self._ship.annexes, key=lambda each: math.dist((*each.pose.at, each.room.z), place))

    def drag(self, annex: Annex, to: Point) -> None:
        """Have a module follow the pointer, wherever there is room for it."""
        pose = Pose(to, annex.pose.heading)
        if annex in self._ship.annexes and math.dist(to, annex.pose.at) > HAIR and self._fits(annex, pose):
            self._cast_off(annex)
            self._put(annex, pose)

    def drop(self, annex: Annex) -> None:
        """Let go of a module. It docks if its collar points at a wall near by."""
        if annex not in self._ship.loose or annex not in self._ship.annexes:
            return
        way, mouth, floors = way_of(annex.pose.heading), annex.collar.points[-1][:2], self._ship.floors_but(annex)
        gaps = (step / 10 for step in range(round(-10 * GRAB), round(10 * GRAB)))
        gap = next((each for each in gaps if any(contains(floor, moved(mouth, way, each)) for floor in floors)), None)
        if gap is not None and self._fits(
            annex, pose := Pose(moved(annex.pose.at, way, gap + BITE), annex.pose.heading)
        ):
            self._put(annex, pose)
        self._flights.pop(annex, None)
        self._let_go(annex)

    def turn(self, annex: Annex) -> None:
        """Turn a module to the next right angle."""
        pose = Pose(annex.pose.at, (round(annex.pose.heading / 90) + 1) * 90)
        if not self._fits(annex, pose):
            raise NavError(f"There is no room to turn the {annex.room.name}")
        is_held = annex in self._ship.loose and annex not in self._flights
        self._cast_off(annex)
        self._put(annex, pose)
        if not is_held:
            self.drop(annex)

    def blow_or_dock(self, annex: Annex) -> None:
        """Blow off a module that is docked; or fly one that is not back to its last berth."""
        start = annex.pose
        if annex not in self._ship.adrift:
            end = Pose(moved(start.at, way_of(start.heading), -DRIFT), start.heading + SPIN)
        elif (berth := self._berths.get(annex)) is None:
            raise NavError(f"Drag the {annex.room.name} until its collar meets a wall")
        else:
            end = berth
        if not self._fits(annex, end):
            raise NavError(f"There is no room for the {annex.room.name} to go there")
        self._cast_off(annex)
        self._flights[annex] = Flight(start, end)

    def update(self, dt: float) -> bool:
        """Fly modules on by dt seconds, and say whether one has come to rest."""
        self._flights = {annex: each for annex, each in self._flights.items() if annex in self._ship.annexes}
        count = len(self._flights)
        for annex, (start, end, share) in list(self._flights.items()):
            share = min(1, share + dt / FLIGHT_TIME)
            self._flights[annex] = Flight(start, end, share)
            self._put(annex, start.towards(end, 1 - (1 - share) ** 2))
            if share == 1:
                del self._flights[annex]
                self._let_go(annex)
        return len(self._flights) < count

    def _cast_off(self, annex: Annex) -> None:
        self._flights.pop(annex, None)
        if annex not in self._ship.adrift:
            self._berths[annex] = annex.pose
        if annex not in self._ship.loose:
            with self._ship.edit():
                self._ship.loose.add(annex)

    def _let_go(self, annex: Annex) -> None:
        with self._ship.edit():
            self._ship.loose.discard(annex)

    def _fits(self, annex: Annex, pose: Pose) -> bool:
        outline = [pose.of(annex.pose.within(corner)) for corner in annex.room.outline]
        floors = self._ship.floors_but(annex)
        is_in_yard = all(abs(x) <= YARD[0] and abs(y) <= YARD[1] for x, y in outline)
        return is_in_yard and not any(boxes_meet(bounds(outline), bounds(each), CLEARANCE) for each in floors)

    def _put(self, annex: Annex, pose: Pose) -> None:
        """Move a module. A body is the game's own to take along."""
        was, here = annex.pose, self._player.position
        if annex.holds(here) and not any(contains(each, here[:2]) for each in self._ship.floors_but(annex)):
            self._player.put((*pose.of(was.within(here[:2])), here[2]))
        shift, turn = (pose.at[0] - was.at[0], pose.at[1] - was.at[1]), turn_between(was.heading, pose.heading)
        if math.hypot(*shift) + abs(turn) > 1e-9:
            self._ship.layout.move(annex.module, shift, turn=turn, about=was.at)
