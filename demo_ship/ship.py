"""The ship as it is now: a navplugin layout, and the doors and crates that change it."""

import itertools
import math

from demo_ship import plan
from demo_ship.geometry import Point, Segment, contains, crossing, distance_to, edges, rectangle
from navplugin import Door, Layout, Obstacle

CROWBAR = "crowbar"  # the key to every door
PRY_TIME = 2.5  # seconds: long enough that a short way round is often quicker
CRATE_SIZE = 1.2  # metres: in mid-corridor it stops everyone; against the wall, only brutes
MAX_CRATES = 12  # one more removes the oldest


def doorway(door: Door) -> Segment:
    """Return the line of a door on the deck."""
    return door.start[:2], door.end[:2]


class Ship:
    """The layout that the monsters find their way in, and the same things as segments for the player to bump into."""

    def __init__(self) -> None:
        self.layout = Layout(cell_size=0.2)
        self.doors: list[Door] = []
        self.crates: dict[Obstacle, Point] = {}  # with their centres, oldest first
        self._crate_numbers = itertools.count(1)
        self._fixed = [*plan.WALLS, *(edge for fixture in plan.FIXTURES for edge in edges(fixture.outline))]

        for room in plan.ROOMS:
            self.layout.add_room(room.name, room.outline)
        for corridor in plan.CORRIDORS:
            self.layout.add_corridor(corridor.name, [corridor.start, corridor.end], width=plan.CORRIDOR_WIDTH)
            if line := corridor.doorway:
                name = f"{corridor.name} door"
                self.doors.append(self.layout.add_door(name, *line, keys=[CROWBAR], open_time=PRY_TIME))
        for number, fixture in enumerate(plan.FIXTURES):
            self.layout.add_obstacle(f"{fixture.model} {number}", fixture.outline)

    def barriers(self) -> list[Segment]:
        """Return every wall, shut door, and side of a fixture or crate."""
        shut = [doorway(door) for door in self.doors if not door.is_open]
        return [*self._fixed, *shut, *(edge for crate in self.crates for edge in edges(crate.outline))]

    def door_near(self, point: Point, reach: float) -> Door | None:
        """Return the nearest door, if it is within reach."""
        door = min(self.doors, key=lambda door: distance_to(doorway(door), point))
        return door if distance_to(doorway(door), point) <= reach else None

    def crate_near(self, point: Point, reach: float) -> Obstacle | None:
        """Return the nearest crate, if its centre is within reach."""
        distances = {crate: math.dist(centre, point) for crate, centre in self.crates.items()}
        return min((crate for crate in distances if distances[crate] <= reach), key=distances.__getitem__, default=None)

    def has_room_for_crate(self, centre: Point) -> bool:
        """Say whether a crate would stand on clear floor, out of every doorway."""
        outline = rectangle(centre, CRATE_SIZE, CRATE_SIZE)
        if not any(contains(floor, centre) for floor in plan.FLOORS):
            return False
        if any(contains(fixture.outline, centre) for fixture in plan.FIXTURES):
            return False
        lines = [*self.barriers(), *map(doorway, self.doors)]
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
