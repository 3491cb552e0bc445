"""What the game needs to know about a ship beyond its layout: walls to bump into, clear spots, furniture and a hull.

All of it is worked out from the layout's parts, so that the ship's file holds nothing else. Lengths are metres.
"""

import itertools
import math
from dataclasses import dataclass
from typing import TypeVar

from demo_ship.geometry import Outline, Point, Segment, anticlockwise, between, contains, distance_to, edges, wrapped
from demo_ship.walls import corridor_floors, find_walls
from navplugin import Area, Corridor, Door, Layout, Link, Module, NavError, Obstacle, Room

ROOMY = 1.6  # metres round a spot that are enough for a room's name to be painted there
STANDING_ROOM = 0.8  # metres round a spot that are enough for anyone to be put there
SPOT_STEPS = 32  # places tried along each side of a room's bounds
HULL_MARGIN = 1.5  # metres beyond the floors
MAX_SIDES = 1500  # of all floors; finding the walls takes a time that grows with the square of this

_PartT = TypeVar("_PartT")


@dataclass(frozen=True)
class RoomPlan:
    """A room. `spot` is the clear floor nearest its middle, if it has any."""

    name: str
    outline: Outline
    spot: Point | None


class Plan:
    """A ship of rooms and corridors on one deck. Any other layout raises NavError.

    Attributes:
        floors: Of rooms and corridors.
        walls: Those with space behind them, each with the floor on its left.
        partitions: Those with floor on both sides.
        fixtures: The outline of each obstacle, by its name.
        spots: By the room's name, where anyone can be put.
    """

    def __init__(self, layout: Layout) -> None:
        parts = [layout[name] for name in layout]
        for part in parts:
            _check_playable(part)

        def every(kind: type[_PartT]) -> list[_PartT]:
            return [part for part in parts if isinstance(part, kind)]

        outlines = {room.name: anticlockwise(room.outline) for room in every(Room)}
        self.corridors = [([each[:2] for each in part.points], part.width) for part in every(Corridor)]
        self.floors = [*outlines.values(), *(floor for each in self.corridors for floor in corridor_floors(*each))]
        if sum(map(len, self.floors)) > MAX_SIDES:
            raise NavError(f"the demo cannot play a ship whose floors have more than {MAX_SIDES} sides")
        doorways = [(door.start[:2], door.end[:2]) for door in every(Door)]
        self.walls, self.partitions = find_walls([*outlines.values()], self.corridors, doorways, layout.cell_size)
        self.fixtures = {part.name: anticlockwise(part.outline) for part in every(Obstacle)}
        self.areas = [anticlockwise(part.outline) for part in every(Area)]
        self.vents = [end[:2] for link in every(Link) for end in (link.start, link.end)]
        self.solids = [
            *self.walls,
            *self.partitions,
            *(edge for each in self.fixtures.values() for edge in edges(each)),
        ]
        self.rooms = [RoomPlan(name, outline, self._spot_in(outline)) for name, outline in outlines.items()]
        self.spots = {room.name: room.spot for room in self.rooms if room.spot}
        if len(self.spots) < 2:
            raise NavError("the demo needs two or more rooms with space to stand in")
        corners = [corner for floor in self.floors for corner in floor]
        self.hull = wrapped(corners, HULL_MARGIN)
        self.low, self.high = _bounds(self.hull)

    def is_clear(self, point: Point) -> bool:
        """Say whether a point is on the floor, and not in a fixture."""
        on_floor = any(contains(floor, point) for floor in self.floors)
        return on_floor and not any(contains(fixture, point) for fixture in self.fixtures.values())

    def _spot_in(self, outline: Outline) -> Point | None:
        low, high = _bounds(outline)
        middle, reach = between(low, high, 0.5), math.dist(low, high) / 2 + ROOMY
        near: list[Segment] = [line for line in self.solids if distance_to(line, middle) < reach]
        steps = [between(low, high, step / SPOT_STEPS) for step in range(1, SPOT_STEPS)]
        places = [(across[0], up[1]) for up, across in itertools.product(steps, steps)]
        places.sort(key=lambda place: round(math.dist(place, middle), 3))
        for space, place in itertools.product((ROOMY, STANDING_ROOM), places):
            if (
                all(distance_to(line, place) >= space for line in near)
                and contains(outline, place)
                and self.is_clear(place)
            ):
                return place
        return None


def _check_playable(part: object) -> None:
    match part:
        case Room() | Obstacle() | Area():
            heights = [part.z]
        case Corridor():
            heights = [z for _, _, z in part.points]
        case Door() | Link():
            heights = [part.start[2], part.end[2]]
        case Module():
            return
        case _:
            raise NavError(
                "the demo plays rooms and corridors, not tiles or a baked floor; `navplugin view` shows those"
            )
    if any(heights):
        raise NavError(f"{part.name!r} is not at z = 0, and the demo has only that deck")


def _bounds(outline: Outline) -> tuple[Point, Point]:
    xs, ys = zip(*outline, strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))
