"""What the picture and the builder need to know about a deck: its floors, walls, furniture and hull.

All of it is worked out from the layout's parts, so that a ship's file holds nothing else. Lengths are metres.
"""

import math
from collections.abc import Sequence

from demo_ship.geometry import Point, anticlockwise, bounds, contains, edges, wrapped
from demo_ship.walls import corridor_floors, find_walls
from navplugin import Area, Corridor, Door, NavError, Obstacle, Room

LOWER, UPPER = 0.0, 34.0  # the decks' z: so far apart that the camera sees both whole, one above the other
DECK_NAMES = {LOWER: "lower deck", UPPER: "upper deck"}
HULL_MARGIN = 1.3  # beyond the floors
MAX_SIDES = 1500  # of a deck's floors: more would take too long to draw after each edit
MAX_SPAN = 200.0  # of a deck, from corner to corner: likewise

DeckPart = Room | Corridor | Door | Obstacle | Area


class Deck:
    """One level of a ship.

    Attributes:
        floors: Of rooms and corridors.
        walls: Those with space behind them, each with the floor on its left.
        partitions: Those with floor on both sides.
        fixtures: The outline of each obstacle, by its name.
        solids: Every wall, and every side of a fixture.
    """

    def __init__(self, z: float, parts: Sequence[DeckPart], cell_size: float) -> None:
        self.z, self.parts = z, parts
        self.rooms = {part.name: anticlockwise(part.outline) for part in parts if isinstance(part, Room)}
        self.fixtures = {part.name: anticlockwise(part.outline) for part in parts if isinstance(part, Obstacle)}
        self.areas = [anticlockwise(part.outline) for part in parts if isinstance(part, Area)]
        self.corridors = [([at[:2] for at in part.points], part.width) for part in parts if isinstance(part, Corridor)]
        self.ducts = [part for part in parts if isinstance(part, Corridor) and part.height]
        self.floors = [*self.rooms.values(), *(floor for each in self.corridors for floor in corridor_floors(*each))]
        if not self.rooms:
            raise NavError(f"the {DECK_NAMES[z]} needs a room")
        if sum(map(len, self.floors)) > MAX_SIDES:
            raise NavError(f"the floors of the {DECK_NAMES[z]} may have {MAX_SIDES} sides at most")
        doorways = [(part.start[:2], part.end[:2]) for part in parts if isinstance(part, Door)]
        self.walls, self.partitions = find_walls([*self.rooms.values()], self.corridors, doorways, cell_size)
        furniture = [edge for outline in self.fixtures.values() for edge in edges(outline)]
        self.solids = [*self.walls, *self.partitions, *furniture]
        self.hull = wrapped([corner for floor in self.floors for corner in floor], HULL_MARGIN)
        self.low, self.high = bounds(self.hull)
        if math.dist(self.low, self.high) > MAX_SPAN:
            raise NavError(f"the {DECK_NAMES[z]} may be {MAX_SPAN:g} metres across at most")

    def has_floor_at(self, point: Point) -> bool:
        """Say whether a point is in a room or a corridor."""
        return any(contains(floor, point) for floor in self.floors)
