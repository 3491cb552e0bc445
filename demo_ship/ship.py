"""The ship as it is now: a navplugin layout, and the doors and crates that change it."""

import itertools
import math
from pathlib import Path

from demo_ship.geometry import Point, Segment, crossing, distance_to, edges, rectangle
from demo_ship.plan import Plan
from navplugin import Door, Layout, NavError, Obstacle

SHIP_FILE = Path(__file__).resolve().with_name("ship.toml")
MODULE = "ship"  # all that the file holds is one module, so it can be swapped while the crates stay
CROWBAR = "crowbar"  # the key that the file gives its doors
CRATE_SIZE = 1.2  # metres: in mid-corridor it stops everyone; against the wall, only brutes
MAX_CRATES = 12  # one more removes the oldest


def doorway(door: Door) -> Segment:
    """Return the line of a door on the deck."""
    return door.start[:2], door.end[:2]


class Ship:
    """The layout that the monsters find their way in, and the same things as segments for the player to bump into."""

    def __init__(self, file: Path = SHIP_FILE) -> None:
        self.file = file
        self._saved, self.plan = self._read()
        self.layout = Layout(self._saved.cell_size, self._saved.headroom)
        self.layout.dock(MODULE, self._saved)
        self.doors = self._find_doors()
        self.crates: dict[Obstacle, Point] = {}  # with their centres, oldest first
        self._crate_numbers = itertools.count(1)

    def reload(self) -> None:
        """Become what the file now says; or, if it is faulty, raise NavError and stay the same."""
        saved, plan = self._read()
        worked = {name: door.is_open for name, door in self.doors.items() if door.is_open != self._saved[name].is_open}
        with self.layout.edit():  # all or nothing, and monsters never see the ship half built
            self.layout.remove(MODULE)
            self.layout.dock(MODULE, saved)
        self._saved, self.plan = saved, plan
        self.doors = self._find_doors()
        for name in worked.keys() & self.doors.keys():  # they stay as the player left them
            (self.doors[name].open if worked[name] else self.doors[name].close)()
        for crate in [crate for crate, centre in self.crates.items() if not plan.is_clear(centre)]:
            self.remove_crate(crate)

    def _read(self) -> tuple[Layout, Plan]:
        saved = Layout.load(self.file)
        try:
            return saved, Plan(saved)
        except NavError as error:
            raise NavError(f"{self.file}: {error}") from None

    def _find_doors(self) -> dict[str, Door]:
        """Return the doors, by the names that they have in the file."""
        return {name: part for name in self._saved if isinstance(part := self.layout[f"{MODULE}/{name}"], Door)}

    def barriers(self) -> list[Segment]:
        """Return every wall, shut door, and side of a fixture or crate."""
        shut = [doorway(door) for door in self.doors.values() if not door.is_open]
        return [*self.plan.solids, *shut, *(edge for crate in self.crates for edge in edges(crate.outline))]

    def door_near(self, point: Point, reach: float) -> Door | None:
        """Return the nearest door, if it is within reach."""
        door = min(self.doors.values(), key=lambda door: distance_to(doorway(door), point), default=None)
        return door if door and distance_to(doorway(door), point) <= reach else None

    def crate_near(self, point: Point, reach: float) -> Obstacle | None:
        """Return the nearest crate, if its centre is within reach."""
        distances = {crate: math.dist(centre, point) for crate, centre in self.crates.items()}
        return min((crate for crate in distances if distances[crate] <= reach), key=distances.__getitem__, default=None)

    def has_room_for_crate(self, centre: Point) -> bool:
        """Say whether a crate would stand on clear floor, out of every doorway."""
        outline = rectangle(centre, CRATE_SIZE, CRATE_SIZE)
        if not self.plan.is_clear(centre):
            return False
        lines = [*self.barriers(), *map(doorway, self.doors.values())]
        return all(crossing(side, line) is None for side in edges(outline) for line in lines)

    def add_crate(self, centre: Point) -> None:
        """Put a crate down. Monsters heed it from their next step, and one that it lands on walks out."""
        if len(self.crates) == MAX_CRATES:
            self.remove_crate(next(iter(self.crates)))
        outline = rectangle(centre, CRATE_SIZE, CRATE_SIZE)
        self.crates[self.layout.add_obstacle(f"crate {next(self._crate_numbers)}", outline)] = centre

    def remove_crate(self, crate: Obstacle) -> None:
        """Take a crate away."""
        self.layout.remove(crate.name)
        del self.crates[crate]
