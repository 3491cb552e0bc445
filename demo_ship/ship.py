"""The ship: a navplugin layout, with its parts sorted by what they are to the game."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from demo_ship.decks import DECK_NAMES, LOWER, UPPER, Deck
from demo_ship.geometry import Segment, Xyz, between, middle
from navplugin import Area, Corridor, Door, Layout, Link, Module, NavError, Obstacle, Room

POD = "escape pod"  # the room that the crew must reach
CRATE = "crate"  # how the name of an obstacle that can be lifted begins
CRATE_SIZE = 1.2  # metres: in mid-corridor it stops all but skitters; against the wall, only brutes
CORRIDOR_WIDTH = 2.4  # metres: a brute and a skitter can just pass each other
DOOR_KEY, VENT_KEY, LIFT_KEY = "door", "vent", "lift"
DOOR_TIME = 2.0  # seconds in which a brute pries a door open, or one of the crew unlocks it
VENT_SPEED = 4.0  # metres a second
LIFT_TIME = 1.6  # seconds

Fitting = Door | Obstacle | Link | Area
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


def add_vent(layout: Layout, name: str, start: Xyz, end: Xyz) -> Link:
    """Add a duct that only skitters fit through."""
    return layout.add_link(name, start, end, duration=math.dist(start, end) / VENT_SPEED, keys=[VENT_KEY])


class Ship:
    """A layout of rooms and corridors on the demo's decks. Any other raises NavError."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.decks: dict[float, Deck] = {}  # by z
        self._survey()

    @contextmanager
    def edit(self) -> Iterator[Layout]:
        """Edit the layout in a `with` block. An edit that leaves no playable ship is taken back, and raises."""
        with self.layout.edit():
            yield self.layout
            self._survey()

    def snapshot(self) -> Layout:
        """Return a copy of the layout as it is now."""
        layout = Layout(self.layout.cell_size, self.layout.headroom)
        for name in self.layout:
            _copy(self.layout[name], layout)
        return layout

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

    def free_name(self, kind: str) -> str:
        """Return a name for a new part."""
        return next(name for number in itertools.count(1) if (name := f"{kind} {number}") not in self.layout)

    def every(self, kind: type[_PartT]) -> list[_PartT]:
        """Return the parts of one kind."""
        return [part for name in self.layout if isinstance(part := self.layout[name], kind)]

    def _survey(self) -> None:
        """Sort the parts. A deck whose parts are the same is kept, so that its picture is too."""
        crates = [part for part in self.every(Obstacle) if part.name.startswith(CRATE)]
        by_deck: dict[float, list[Any]] = {}
        for part in self.every(object):
            if (z := _deck_of(part)) is not None and part not in crates:
                by_deck.setdefault(z, []).append(part)
        for link in self.every(Link):  # a deck that it alone leads to is refused for having no room
            for end in (link.start, link.end):
                by_deck.setdefault(end[2], [])
        for crate in crates:
            by_deck.setdefault(crate.z, [])
        rooms = self.every(Room)
        if len(rooms) < 2 or POD not in [room.name for room in rooms]:
            raise NavError(f"a ship needs a room named {POD!r}, and at least one other")
        self.decks = {
            z: old if (old := self.decks.get(z)) and old.parts == parts else Deck(z, parts, self.layout.cell_size)
            for z, parts in sorted(by_deck.items())
        }
        self.pod: Room = self.layout[POD]
        self.rooms = [room for room in rooms if room is not self.pod]
        self.doors, self.crates = self.every(Door), crates
        self.vents = [link for link in self.every(Link) if link.start[2] == link.end[2]]
        self.lifts = [link for link in self.every(Link) if link.start[2] != link.end[2]]


def read_ship(file: Path) -> Ship:
    """Return the ship that a file holds."""
    layout = Layout.load(file)
    try:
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
        case Door() | Link():
            heights = {part.start[2], part.end[2]}
        case Module():
            return None
        case _:
            raise NavError("the demo plays rooms and corridors, not tiles or a baked floor; try `navplugin view`")
    if isinstance(part, Link) and heights <= DECK_NAMES.keys():
        return None
    if len(heights) > 1 or not heights <= DECK_NAMES.keys():
        raise NavError(f"{part.name!r} is on neither deck: those are at z = {LOWER:g} and z = {UPPER:g}")
    return heights.pop()


def _copy(part: object, layout: Layout) -> None:
    """Add a part of another layout under its own name, which `Layout.dock` would change."""
    match part:
        case Room():
            layout.add_room(part.name, part.outline, part.z)
        case Corridor():
            layout.add_corridor(part.name, part.points, part.width)
        case Obstacle():
            layout.add_obstacle(part.name, part.outline, part.z, part.height)
        case Area():
            layout.add_area(part.name, part.outline, part.cost, part.z)
        case Door():
            door = layout.add_door(part.name, part.start, part.end, sorted(part.keys), part.open_time)
            if not part.is_open:
                door.close()
        case Link():
            link = layout.add_link(part.name, part.start, part.end, part.duration, part.two_way, keys=sorted(part.keys))
            if not part.is_enabled:
                link.disable()
