"""The ship: a navplugin layout, with its parts sorted by what they are to the game."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from demo_ship.annexes import Annex, annex_of, floors_of
from demo_ship.decks import DECK_NAMES, LOWER, UPPER, Deck
from demo_ship.geometry import Outline, Segment, Xyz, between, contains, middle, rectangle
from navplugin import Area, Corridor, Door, Layout, Lift, Link, Module, NavError, Obstacle, Room

POD = "escape pod"  # the room that the crew must reach
CRATE = "crate"  # how the name of an obstacle that can be lifted begins
CRATE_SIZE = 1.2  # metres: in mid-corridor it stops all but skitters; against the wall, only brutes
CORRIDOR_WIDTH = 2.4  # metres: a brute and a skitter can just pass each other
DOOR_KEY, LIFT_KEY = "door", "lift"
DOOR_TIME = 2.0  # seconds in which a brute pries a door open, or one of the crew unlocks it
DUCT_WIDTH, DUCT_HEIGHT = 1.1, 0.8  # metres: only skitters are low enough
CABIN = (2.6, 2.2)  # metres: room for the player with several of the crew, or with a stalker
LIFT_SPEED, LIFT_WAIT = 16.0, 1.0  # metres a second, and seconds

Fitting = Door | Obstacle | Area
_PartT = TypeVar("_PartT")
_NearT = TypeVar("_NearT", Door, Obstacle)


def doorway(door: Door) -> Segment:
    """Return the line of a door on its deck."""
    return door.start[:2], door.end[:2]


def centre(part: Room | Door | Obstacle | Area) -> Xyz:
    """Return the middle of a part."""
    if isinstance(part, Door):
        return *between(*doorway(part), 0.5), part.start[2]
    return *middle(part.outline), part.z


def add_door(layout: Layout, name: str, line: Segment, z: float) -> Door:
    """Add a door that brutes and the crew can open."""
    return layout.add_door(name, (*line[0], z), (*line[1], z), keys=[DOOR_KEY], open_time=DOOR_TIME)


def add_duct(layout: Layout, name: str, start: Xyz, end: Xyz) -> Corridor:
    """Add a corridor that only skitters fit through."""
    return layout.add_corridor(name, [start, end], DUCT_WIDTH, height=DUCT_HEIGHT)


def add_lift(layout: Layout, name: str, start: Xyz, end: Xyz) -> Lift:
    """Add a lift, given the middle of its cabin on each deck."""
    stops = [(0, 0, start[2]), (end[0] - start[0], end[1] - start[1], end[2])]
    return layout.add_lift(name, rectangle(start[:2], *CABIN), stops, LIFT_SPEED, LIFT_WAIT, keys=[LIFT_KEY])


def cabin_at(lift: Lift, offset: Xyz) -> Outline:
    """Return the outline of a lift's cabin at a stop, or on its way."""
    return [(x + offset[0], y + offset[1]) for x, y in lift.outline]


class Ship:
    """A layout of rooms and corridors on the demo's decks. Any other raises NavError.

    Attributes:
        adrift: The modules that are not docked, each as a deck of its own.
        loose: Those that count as that even if they touch the ship, since they are being moved.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.decks: dict[float, Deck] = {}  # by z
        self.adrift: dict[Annex, Deck] = {}
        self.loose: set[Annex] = set()
        self._survey()

    @contextmanager
    def edit(self) -> Iterator[Layout]:
        """Edit the layout in a `with` block. An edit that leaves no playable ship is taken back, and raises."""
        with self.layout.edit():
            yield self.layout
            self._survey()

    def load(self, file: Path) -> None:
        """Become what a file says; or, if it is faulty, raise NavError and stay the same."""
        saved = read_ship(file).layout
        with self.edit() as layout:  # all or nothing, and monsters never see the ship half built
            for name in layout:
                if name in layout:  # a module takes its parts with it
                    layout.remove(name)
            for name in saved:
                _copy(saved[name], layout)

    def door_near(self, place: Xyz, reach: float) -> Door | None:
        """Return the nearest door, if its middle is within reach."""
        return _nearest(self.doors, place, reach)

    def crate_near(self, place: Xyz, reach: float) -> Obstacle | None:
        """Return the nearest crate, if its middle is within reach."""
        return _nearest(self.crates, place, reach)

    def is_in_duct(self, place: Xyz) -> bool:
        """Say whether a place is in a duct, between the rooms that it joins."""
        floors = (floor for duct in self.ducts if duct.points[0][2] == place[2] for floor in floors_of(duct))
        return any(contains(floor, place[:2]) for floor in floors) and not self.layout.room_at(place)

    def floors_but(self, annex: Annex) -> list[Outline]:
        """Return all floor on a module's deck that is not its own."""
        parts: list[Room | Corridor] = [*self.every(Room), *self.every(Corridor)]
        others = [part for part in parts if part not in annex and _deck_of(part) == annex.room.z]
        return [floor for part in others for floor in floors_of(part)]

    def free_name(self, kind: str) -> str:
        """Return a name for a new part."""
        return next(name for number in itertools.count(1) if (name := f"{kind} {number}") not in self.layout)

    def every(self, kind: type[_PartT]) -> list[_PartT]:
        """Return the parts of one kind."""
        return [part for name in self.layout if isinstance(part := self.layout[name], kind)]

    def _survey(self) -> None:
        """Sort the parts. A deck whose parts are the same is kept, so that its picture is too."""
        crates = [part for part in self.every(Obstacle) if part.name.startswith(CRATE)]
        annexes = [annex for module in self.every(Module) if (annex := annex_of(self.layout, module))]
        adrift = [each for each in annexes if each in self.loose or not self._is_docked(each)]
        away = {name: annex for annex in adrift for name in annex.module.parts}
        by_deck: dict[float, list[Any]] = {}
        apart: dict[Annex, list[Any]] = {annex: [] for annex in adrift}
        for part in map(self.layout.__getitem__, self.layout):
            if (z := _deck_of(part)) is not None and part not in crates:
                (apart[away[part.name]] if part.name in away else by_deck.setdefault(z, [])).append(part)
        for lift in self.every(Lift):  # a deck that it alone leads to is refused for having no room
            for stop in lift.stops:
                by_deck.setdefault(stop[2], [])
        for crate in crates:
            by_deck.setdefault(crate.z, [])
        rooms = self.every(Room)
        if len(rooms) < 2 or POD not in [room.name for room in rooms]:
            raise NavError(f"a ship needs a room named {POD!r}, and at least one other")
        self.decks = {z: self._deck(self.decks.get(z), z, parts) for z, parts in sorted(by_deck.items())}
        self.adrift = {annex: self._deck(self.adrift.get(annex), annex.room.z, parts) for annex, parts in apart.items()}
        self.pod: Room = self.layout[POD]
        self.rooms = [room for room in rooms if room is not self.pod]
        self.doors, self.crates, self.lifts, self.annexes = self.every(Door), crates, self.every(Lift), annexes
        self.ducts = [corridor for corridor in self.every(Corridor) if corridor.height]

    def _is_docked(self, annex: Annex) -> bool:
        return any(contains(floor, annex.collar.points[-1][:2]) for floor in self.floors_but(annex))

    def _deck(self, old: Deck | None, z: float, parts: list[Any]) -> Deck:
        return old if old and old.parts == parts else Deck(z, parts, self.layout.cell_size)


def read_ship(file: Path) -> Ship:
    """Return the ship that a file holds. A link in it becomes a duct, or a lift if it joins the decks."""
    layout = Layout.load(file)
    try:
        for link in [part for name in layout if isinstance(part := layout[name], Link)]:
            layout.remove(link)
            (add_duct if link.start[2] == link.end[2] else add_lift)(layout, link.name, link.start, link.end)
        return Ship(layout)
    except NavError as error:
        raise NavError(f"{file}: {error}") from None


def _nearest(parts: list[_NearT], place: Xyz, reach: float) -> _NearT | None:
    distances = {part: math.dist(centre(part), place) for part in parts}
    return min((part for part in parts if distances[part] <= reach), key=distances.__getitem__, default=None)


def _deck_of(part: object) -> float | None:
    """Return the z of the deck that a part is drawn with, if there is one."""
    match part:
        case Room() | Obstacle() | Area():
            heights = {part.z}
        case Corridor():
            heights = {z for _, _, z in part.points}
        case Door():
            heights = {part.start[2], part.end[2]}
        case Lift():
            heights = {z for _, _, z in part.stops}
        case Module():
            return None
        case _:
            raise NavError("the demo plays rooms and corridors, not tiles or a baked floor; try `navplugin view`")
    if isinstance(part, Lift) and heights == DECK_NAMES.keys():
        return None
    if isinstance(part, Lift) and heights <= DECK_NAMES.keys():
        raise NavError(f"{part.name!r} must stop at both decks")
    if len(heights) > 1 or not heights <= DECK_NAMES.keys():
        raise NavError(f"{part.name!r} is on neither deck: those are at z = {LOWER:g} and z = {UPPER:g}")
    return heights.pop()


def _copy(part: object, layout: Layout) -> None:
    """Add a part of another layout under its own name, which `Layout.dock` would change."""
    match part:
        case Room():
            layout.add_room(part.name, part.outline, part.z, height=part.height)
        case Corridor():
            layout.add_corridor(part.name, part.points, part.width, height=part.height)
        case Obstacle():
            layout.add_obstacle(part.name, part.outline, part.z, part.height)
        case Area():
            layout.add_area(part.name, part.outline, part.cost, part.z)
        case Door():
            door = layout.add_door(part.name, part.start, part.end, sorted(part.keys), part.open_time)
            if not part.is_open:
                door.close()
        case Lift():
            layout.add_lift(part.name, part.outline, part.stops, part.speed, part.wait, sorted(part.keys))
        case Module():
            layout.add_module(part.name, part.parts)
