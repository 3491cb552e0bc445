"""The soak's ship, and the edits that never stop changing it."""

import contextlib
import itertools
import math
import random
from collections.abc import Callable
from typing import Any

from benchmarks import annex
from benchmarks.soak.walls import Shape
from navplugin import BakedFloor, Door, Layout, Link, NavError, Room

COLUMNS, ROWS = 5, 4  # of rooms on the lower deck
SIDE, PITCH = 12, 18  # of a room, and from one to the next
UPPER = 4.0  # the upper deck's height
KEYS = ("red", "blue")
CRATES, AREAS, VENTS = 30, 5, 4  # the most that there are at once


def square(x: float, y: float, side: float, turn: float = 0) -> list[tuple[float, float]]:
    """Return the corners of a square about a point, turned by some radians."""
    angles = [turn + math.pi / 4 + corner * math.pi / 2 for corner in range(4)]
    return [(x + side / math.sqrt(2) * math.cos(each), y + side / math.sqrt(2) * math.sin(each)) for each in angles]


class Ship:
    """Two decks of rooms, joined by corridors with doors, a ramp, a lift and links; pods; and a baked annex."""

    def __init__(self, chance: random.Random) -> None:
        self.layout, self._chance = Layout(), chance
        self._halls: dict[str, tuple[float, float, float, float]] = {}
        self.rooms = [self._add_room(column, row, 0) for column, row in itertools.product(range(COLUMNS), range(ROWS))]
        self.rooms += [self._add_room(column, 0, UPPER) for column in range(3)]
        for column, row in itertools.product(range(COLUMNS), range(ROWS)):
            x, y = column * PITCH, row * PITCH
            if column + 1 < COLUMNS:
                self._halls[f"hall {column} {row} east"] = (x + PITCH / 2, y, 1, 0)
            if row + 1 < ROWS:
                self._halls[f"hall {column} {row} north"] = (x, y + PITCH / 2, 0, 1)
        for name in self._halls:
            self._add_hall(name)
        self.layout.add_corridor("gallery", [(0, 0, UPPER), (2 * PITCH, 0, UPPER)], width=3)
        bends = [(0, -5, 0), (0, -10, 0), (3, -10, 0), (15, -10, UPPER), (PITCH, -10, UPPER), (PITCH, -5, UPPER)]
        self.layout.add_corridor("ramp", bends, width=3)
        self.layout.add_link("ladder", (2 * PITCH + 4, 4, 0), (2 * PITCH + 4, 4, UPPER), duration=1.5)
        self._add_lift()
        self.known = self._add_annex()  # the floors that show no outline
        self.layout.add_corridor("duct", [(4, 4), (PITCH - 4, PITCH - 4)], width=1.8, height=0.8)
        self._pod = Layout()
        self._pod.add_room("cabin", square(0, 10, 8))
        self._pod.add_corridor("tube", [(0, -1), (0, 7)], width=2.5)
        self._pod.add_door("lock", (-1.5, 3), (1.5, 3), height=2.2)
        self.edits: dict[Callable[[], None], float] = {  # with how often each is made in a second
            self.flip_door: 1.5,
            self.change_crate: 1,
            self.move_crate: 0.5,
            self.change_area: 0.1,
            self.change_hall: 0.1,
            self.change_vent: 0.2,
            self.work_lift: 0.1,
            self.change_pod: 0.1,
            self.move_pod: 0.1,
            self.take_back: 0.05,
        }

    def spot(self, room: Room | None = None) -> tuple[float, float, float]:
        """Return a point in a room, which by default is any, and now and then a pod's."""
        room = room or self._chance.choice(self.rooms + self._named("pod", "/cabin"))
        (ax, ay), (bx, by), _, (dx, dy) = room.outline
        u, v = self._chance.uniform(0.05, 0.95), self._chance.uniform(0.05, 0.95)
        return ax + u * (bx - ax) + v * (dx - ax), ay + u * (by - ay) + v * (dy - ay), room.z

    def flip_door(self) -> None:
        """Open or shut a door. About a fifth are shut at any time."""
        door = self._chance.choice([self.layout[name] for name in self.layout if isinstance(self.layout[name], Door)])
        (door.close if self._chance.random() < 0.2 else door.open)()

    def change_crate(self) -> None:
        """Drop a crate anywhere, also on an agent, or remove one."""
        if name := self._free_name("crate", CRATES):
            x, y, z = self.spot()
            self.layout.add_obstacle(
                name,
                square(x, y, self._chance.uniform(0.5, 2), self._chance.random()),
                z=z + self._chance.choice([0, 0, 0.7]),
            )

    def move_crate(self) -> None:
        """Shove and turn a crate."""
        if crates := self._named("crate"):
            shift = self._chance.uniform(-1, 1), self._chance.uniform(-1, 1)
            self.layout.move(self._chance.choice(crates), shift, turn=self._chance.uniform(-30, 30))

    def change_area(self) -> None:
        """Start or put out a fire."""
        if name := self._free_name("fire", AREAS):
            x, y, z = self.spot()
            self.layout.add_area(
                name,
                square(x, y, 4, self._chance.random()),
                cost=self._chance.choice([self._chance.uniform(2, 6), math.inf]),
                z=z,
            )

    def change_hall(self) -> None:
        """Rebuild the corridor that is missing; or else remove one, from under whoever is in it."""
        if missing := [name for name in self._halls if name not in self.layout]:
            self._add_hall(missing[0])
        else:
            self.layout.remove(self._chance.choice(list(self._halls)))

    def change_vent(self) -> None:
        """Add or remove a link, or switch one on or off."""
        links: list[Link] = self._named("vent")
        if links and self._chance.random() < 0.4:
            link = self._chance.choice(links)
            (link.disable if link.is_enabled else link.enable)()
        elif name := self._free_name("vent", VENTS):
            ends, keys = (self.spot(), self.spot()), self._chance.sample(KEYS, self._chance.randrange(2))
            use = self._chance.uniform(0, 3), self._chance.random() < 0.7
            self.layout.add_link(name, *ends, *use, keys=keys, capacity=self._chance.choice([1, 1, 4]))

    def work_lift(self) -> None:
        """Call the lift; or now and then cut its power, or build it anew from under its riders."""
        lift, kind = self.layout["lift"], self._chance.random()
        (lift.disable if kind < 0.1 else lift.enable)()
        lift.call(self._chance.randrange(2))
        if kind > 0.95:
            self.layout.remove(lift)
            self._add_lift()

    def change_pod(self) -> None:
        """Dock a room at the top of the ship, or undock one with whoever is in it."""
        column = self._chance.randrange(COLUMNS)
        if f"pod {column}" in self.layout:
            self.layout.undock(f"pod {column}")
        else:
            self.layout.dock(f"pod {column}", self._pod, at=(column * PITCH, (ROWS - 1) * PITCH + SIDE / 2))

    def move_pod(self) -> None:
        """Slide a pod along its berth, and swing it."""
        if tubes := self._named("pod", "/tube"):
            tube = self._chance.choice(tubes)
            pod, ((x, y, _), (far_x, far_y, _)) = tube.name.removesuffix("/tube"), tube.points
            turn = self._chance.uniform(75, 105) - math.degrees(math.atan2(far_y - y, far_x - x))
            shift = round(x / PITCH) * PITCH + self._chance.uniform(-2, 2) - x
            self.layout.move(pod, (shift, 0), turn=turn, about=(x, y))

    def take_back(self) -> None:
        """Make several edits as one, of which the last fails."""
        with contextlib.suppress(NavError), self.layout.edit():
            self.change_crate()
            self.flip_door()
            self.layout.remove("no such part")

    def _add_room(self, column: int, row: int, z: float) -> Room:
        return self.layout.add_room(f"room {column} {row} {z:g}", square(column * PITCH, row * PITCH, SIDE), z)

    def _add_lift(self) -> None:
        outline = [(-SIDE / 2 - 3, -1.5), (-SIDE / 2, -1.5), (-SIDE / 2, 1.5), (-SIDE / 2 - 3, 1.5)]
        self.layout.add_lift("lift", outline, [(0, 0, 0), (0, 0, UPPER)], speed=3)

    def _add_annex(self) -> dict[str, Shape]:
        """Dock a ledge and a pit below the first room. The way from one link to the other is a drop."""
        layout, side = self.layout, annex.SIDE
        layout.dock("annex", annex.annex(), at=(0, 0, annex.DEPTH))
        layout.add_link("chute", (-3, 3, 0), annex.LEDGE, 1, two_way=False)
        layout.add_link("rungs", annex.PIT, (3, -3, 0), 2, two_way=False, capacity=3)
        self.rooms.append(layout.add_room("pit", square(side / 2, side / 2, side - 1), annex.DEPTH, has_floor=False))
        rim = tuple((x, y) for x, y in square(side / 2, side / 2, side + 2 * annex.LEDGE_WIDTH + 1))
        floor = Shape("floor", rim, annex.DEPTH, annex.DEPTH + annex.LEDGE_HEIGHT)
        return {name: floor for name in layout if isinstance(layout[name], BakedFloor)}

    def _add_hall(self, name: str) -> None:
        (x, y, east, north), width = self._halls[name], self._chance.choice([2, 2.5, 3, 4])
        reach, half = (PITCH - SIDE) / 2 + 1, width / 2
        ends = [(x - east * reach, y - north * reach), (x + east * reach, y + north * reach)]
        jambs = (x - north * half, y - east * half, 0), (x + north * half, y + east * half, 0)
        parts = [
            self.layout.add_corridor(f"{name}, floor", ends, width),
            self.layout.add_door(f"{name}, door", *jambs, [self._chance.choice(KEYS)], self._chance.uniform(0, 2)),
        ]
        self.layout.add_module(name, parts)

    def _named(self, prefix: str, suffix: str = "") -> list[Any]:
        return [self.layout[name] for name in self.layout if name.startswith(prefix) and name.endswith(suffix)]

    def _free_name(self, kind: str, most: int) -> str | None:
        """Pick one of some names. Return it if it is free, and otherwise remove its part."""
        name = f"{kind} {self._chance.randrange(most)}"
        if name not in self.layout:
            return name
        self.layout.remove(name)
        return None
