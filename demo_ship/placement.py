"""Where everyone starts, where monsters patrol, and where to put someone whose floor has gone."""

import itertools
import math
import random

from demo_ship.geometry import Xyz
from demo_ship.monsters import BRUTE, SKITTER, STALKER, Breed
from demo_ship.ship import Ship, centre
from navplugin import Room, World

PACKS = (BRUTE, STALKER, STALKER), (BRUTE, SKITTER, SKITTER)  # lowest deck first: it takes two to flank
HEAD_START = 15.0  # metres from the player within which no monster starts
BEAT_ROOMS = 3


class Placement:
    """Chooses places in a ship. The same seed gives the same choices."""

    def __init__(self, ship: Ship, world: World, seed: int) -> None:
        self._ship, self._world, self._chance = ship, world, random.Random(seed)

    def spot_in(self, room: Room) -> Xyz:
        """Return a place near the middle of a room, where anyone fits."""
        return self._world.nearest_point(centre(room), radius=BRUTE.radius) or centre(room)

    def starts(self, player: Xyz) -> tuple[list[tuple[Breed, Room]], list[Room]]:
        """Return the lairs of a pack on each deck, and cabins that alternate between the decks, for the crew."""
        rooms = self._shuffled(self._ship.rooms)
        far = [room for room in rooms if math.dist(centre(room), player) > HEAD_START] or rooms
        lairs = [
            lair for pack, each in zip(PACKS, _by_deck(far), strict=False) for lair in zip(pack, itertools.cycle(each))
        ]
        quiet = [room for room in far if all(room is not lair for _, lair in lairs)] or rooms
        return lairs, [room for turn in itertools.zip_longest(*_by_deck(quiet)) for room in turn if room]

    def beat(self, breed: Breed, z: float) -> list[Xyz]:
        """Choose some rooms of a deck to patrol. A skitter's take it through a duct."""
        ship = self._ship
        ducts = [duct for duct in ship.ducts if duct.points[0][2] == z and breed.height]
        ends = [end for duct in self._chance.sample(ducts, min(1, len(ducts))) for end in duct.points]
        beat = [room for end in ends if (room := ship.layout.room_at(end))]
        beat += [room for room in self._shuffled(self._rooms_at(z)) if room not in beat]
        return [self.spot_in(room) for room in [*beat, ship.pod][:BEAT_ROOMS]]

    def refuge(self, z: float, player: Xyz) -> Xyz:
        """Return a place far from the player. It is on the same deck if it can be, as few can take a lift back."""
        return self.spot_in(max(self._rooms_at(z), key=lambda room: math.dist(centre(room)[:2], player[:2])))

    def _rooms_at(self, z: float) -> list[Room]:
        """Return the rooms of a deck, or of the ship if that has none."""
        return [room for room in self._ship.rooms if room.z == z] or self._ship.rooms

    def _shuffled(self, rooms: list[Room]) -> list[Room]:
        return self._chance.sample(rooms, len(rooms))


def _by_deck(rooms: list[Room]) -> list[list[Room]]:
    return [[room for room in rooms if room.z == z] for z in sorted({room.z for room in rooms})]
