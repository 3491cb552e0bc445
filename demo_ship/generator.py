"""Makes a ship from a seed.

Each deck is a grid of slots, which hold a room or a bare junction. Corridors run along the grid's lines. Furniture,
lifts and the ends of ducts are in the corners of rooms, clear of those lines. So whatever is joined can be walked, by
a brute too. Lengths are metres, and the bow points along +X.
"""

import itertools
import random
from dataclasses import dataclass

from demo_ship import ship
from demo_ship.decks import LOWER, UPPER
from demo_ship.geometry import Point, Xyz, between, circle, direction, moved, outward, rectangle
from navplugin import Layout

Slot = tuple[int, int]  # column and row
Pair = tuple[Slot, Slot]

CELL_SIZE = 0.2
PITCH = (12, 9)  # from slot to slot
POD_SLOT, REACTOR_SLOT = (2, 0), (0, 0)
LIFT_SLOTS = {"aft lift": (-1, 0), "fore lift": (1, 0)}
ANNEX, ANNEX_SLOT, ANNEX_SIZE = "greenhouse", (2, 1), (6.5, 5.5)  # a module, at a jetty from the slot aft of it
COLLAR = 2.5  # its length
JUNCTIONS = 2  # slots of each deck that have no room
LOOP_CHANCE = 0.3  # of a corridor that is not needed to give each room two ways out
DOOR_CHANCE, SHUT_CHANCE = 0.7, 0.25
DUCTS = 3  # on each deck, at most
CORNER_INSET = 0.95  # from the walls to the middle of what stands in a corner
FURNITURE = {  # by the room's name
    "engines": "reactor",
    "reactor": "console",
    "cargo": ship.CRATE,
    "stores": ship.CRATE,
    "pumps": "tank",
    "fuel": "tank",
    "coolant": "tank",
    "workshop": "console",
    "shields": "reactor",
    "armoury": "locker",
    "airlock": "locker",
    "bridge": "console",
    "comms": "console",
    "mess": "table",
    "lounge": "table",
    "medbay": "bed",
    "quarters": "bed",
    "garden": "planter",
    "lab": "tank",
}


@dataclass(frozen=True)
class DeckDesign:
    """The slots of a deck, the rooms that always have the same slot, and the names of the others."""

    z: float
    slots: list[Slot]
    fixed: dict[Slot, str]
    names: list[str]


DESIGNS = (
    DeckDesign(
        LOWER,
        [*itertools.product(range(-2, 2), range(-1, 2)), POD_SLOT],
        {(-2, 0): "engines", REACTOR_SLOT: "reactor", POD_SLOT: ship.POD},
        ["cargo", "stores", "pumps", "fuel", "coolant", "workshop", "shields", "armoury", "airlock"],
    ),
    DeckDesign(
        UPPER,
        [*itertools.product(range(-1, 2), range(-1, 2)), (2, 0)],
        {(2, 0): "bridge"},
        ["comms", "mess", "lounge", "medbay", "quarters", "garden", "lab"],
    ),
)


def make_layout(seed: int) -> Layout:
    """Return a ship of two decks. The same seed gives the same ship."""
    layout, chance = Layout(cell_size=CELL_SIZE), random.Random(seed)
    lower, upper = (_Shipwright(layout, design, chance) for design in DESIGNS)
    for name, slot in LIFT_SLOTS.items():
        inset = ship.CABIN[0] / 2, ship.CABIN[1] / 2
        ship.add_lift(layout, name, *(deck.take_corner(slot, (slot[0], 1), inset) for deck in (lower, upper)))
    for deck in (lower, upper):
        deck.add_ducts()
        deck.furnish()
    lower.add_annex()
    return layout


def _place(slot: Slot) -> Point:
    return slot[0] * PITCH[0], slot[1] * PITCH[1]


class _Shipwright:
    """Builds one deck: its rooms and corridors at once, and the rest when asked."""

    def __init__(self, layout: Layout, design: DeckDesign, chance: random.Random) -> None:
        self._layout, self._z, self._chance = layout, design.z, chance
        free = [slot for slot in design.slots if slot not in design.fixed]
        junctions = chance.sample([slot for slot in free if slot[1]], JUNCTIONS)
        rooms = [slot for slot in free if slot not in junctions]
        self._names = design.fixed | dict(zip(rooms, chance.sample(design.names, len(rooms)), strict=True))
        self._halves: dict[Slot, Point] = dict.fromkeys(junctions, (ship.CORRIDOR_WIDTH / 2,) * 2)
        self._corners: dict[Slot, list[Slot]] = {}  # those that are square and empty, as the signs of x and y
        for slot in self._names:
            self._add_room(slot)
        self._neighbours = [(a, b) for a in design.slots for b in design.slots if _step(a, b) in ((1, 0), (0, 1))]
        self._joined = self._choose_corridors(design.slots)
        for pair in self._joined:
            self._add_corridor(pair)

    def take_corner(self, slot: Slot, corner: Slot, inset: Point = (CORNER_INSET, CORNER_INSET)) -> Xyz:
        """Return the place in a corner of a room, which nothing else will then be given."""
        self._corners[slot].remove(corner)
        (x, y), (half_x, half_y) = _place(slot), self._halves[slot]
        return x + corner[0] * (half_x - inset[0]), y + corner[1] * (half_y - inset[1]), self._z

    def add_ducts(self) -> None:
        """Join rooms that have no corridor between them: neighbours first, and then those that lie aslant."""
        aslant = [(a, b) for a in self._names for b in self._names if _step(a, b) in ((1, 1), (1, -1))]
        apart = [(a, b) for a, b in self._neighbours if (a, b) not in self._joined]
        added = 0
        for a, b in self._chance.sample(apart, len(apart)) + self._chance.sample(aslant, len(aslant)):
            x, y = _step(a, b)
            side = self._chance.choice((-1, 1))
            near, far = (x or side, y or side), (-x or side, -y or side)
            if added < DUCTS and near in self._corners.get(a, ()) and far in self._corners.get(b, ()):
                name = f"{self._names[a]}-{self._names[b]} duct"
                ship.add_duct(self._layout, name, self.take_corner(a, near), self.take_corner(b, far))
                added += 1

    def furnish(self) -> None:
        """Fill the corners that are left, and spill coolant in one room."""
        numbers = itertools.count(1)
        for slot, room in self._names.items():
            for corner in list(self._corners[slot]):
                outline = rectangle(self.take_corner(slot, corner)[:2], ship.CRATE_SIZE, ship.CRATE_SIZE)
                turned = outline if corner[1] > 0 else [*outline[2:], *outline[:2]]  # its back to the wall
                self._layout.add_obstacle(f"{FURNITURE[room]} {next(numbers)} in {room}", turned, self._z)
        if self._names.get(REACTOR_SLOT) == "reactor":
            self._layout.add_obstacle("reactor core", circle(_place(REACTOR_SLOT), 1.1, 8), self._z)
        slot = self._chance.choice([slot for slot in self._names if slot[1]])
        spill = [between(_place(slot), at, self._chance.uniform(0.75, 1)) for at in circle(_place(slot), 1.4, 12)]
        self._layout.add_area(f"spill in {self._names[slot]}", spill, cost=4, z=self._z)

    def add_annex(self) -> None:
        """Dock a module: a room with its furniture, and a collar."""
        layout, z, berth = self._layout, self._z, (ANNEX_SLOT[0] - 1, ANNEX_SLOT[1])
        (x, y), (half_x, half_y) = _place(ANNEX_SLOT), (size / 2 for size in ANNEX_SIZE)
        ends, wall = [(x - half_x + 0.3, y, z), (x - half_x - COLLAR, y, z)], _place(berth)[0] + self._halves[berth][0]
        layout.add_corridor("jetty", [(wall, y, z), (x - half_x - COLLAR + 0.3, y, z)], ship.CORRIDOR_WIDTH)
        room = layout.add_room(ANNEX, rectangle((x, y), *ANNEX_SIZE), z)
        collar = layout.add_corridor(f"{ANNEX} collar", ends, ship.CORRIDOR_WIDTH)
        corners = [(x + half_x - CORNER_INSET, y + side * (half_y - CORNER_INSET)) for side in (-1, 1)]
        planters = [
            layout.add_obstacle(f"planter {number} in {ANNEX}", rectangle(at, ship.CRATE_SIZE, ship.CRATE_SIZE), z)
            for number, at in enumerate(corners, 1)
        ]
        layout.add_module(f"{ANNEX} module", [room, collar, *planters])

    def _add_room(self, slot: Slot) -> None:
        chance, (column, row) = self._chance, slot
        half_x, half_y = (chance.choice((3.5, 4, 4.5)), 3) if row else (4.5, 3.5)
        outline: list[Point] = []
        self._halves[slot], self._corners[slot] = (half_x, half_y), []
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            is_bow, has_lift = column == 2 and x > 0, slot in LIFT_SLOTS.values() and (x, y) == (column, 1)
            is_cut = is_bow or self._names[slot] == ship.POD or (not has_lift and chance.random() < 0.3)
            cut_x, cut_y = (4, 2.3) if is_bow else (1.5, 1.5)
            ends = [(x * half_x, y * (half_y - cut_y)), (x * (half_x - cut_x), y * half_y)][:: x * y]
            outline += ends if is_cut else [(x * half_x, y * half_y)]
            self._corners[slot] += [] if is_cut else [(x, y)]
        left, bottom = _place(slot)
        self._layout.add_room(self._names[slot], [(left + x, bottom + y) for x, y in outline], self._z)

    def _choose_corridors(self, slots: list[Slot]) -> list[Pair]:
        """Return a spanning tree, and then enough more to leave no dead end but the bow."""
        pairs, chosen = self._chance.sample(self._neighbours, len(self._neighbours)), list[Pair]()
        groups = {slot: {slot} for slot in slots}
        for a, b in pairs:
            if groups[a] is not groups[b]:
                groups.update(dict.fromkeys(merged := groups[a] | groups[b], merged))
                chosen.append((a, b))
        for pair in [pair for pair in pairs if pair not in chosen]:
            is_dead_end = any(sum(slot in each for each in chosen) < 2 for slot in pair)
            if is_dead_end or self._chance.random() < LOOP_CHANCE:
                chosen.append(pair)
        return chosen

    def _add_corridor(self, pair: Pair) -> None:
        name = "-".join(self._names.get(slot, f"junction {slot[0]} {slot[1]} {self._z:g}") for slot in pair)
        axis, way = _step(*pair)[1], direction(*map(_place, pair))
        walls = [
            moved(_place(slot), way, sign * self._halves[slot][axis]) for slot, sign in zip(pair, (1, -1), strict=True)
        ]
        ends = [  # at a junction it runs on to the far side, so that a bend has its corner
            wall if slot in self._names else between(wall, _place(slot), 2)
            for slot, wall in zip(pair, walls, strict=True)
        ]
        self._layout.add_corridor(name, [(*end, self._z) for end in ends], ship.CORRIDOR_WIDTH)
        if POD_SLOT in pair or self._chance.random() < DOOR_CHANCE:
            at, across = between(walls[0], walls[1], 0.5), outward((walls[0], walls[1]))
            line = moved(at, across, -ship.CORRIDOR_WIDTH / 2), moved(at, across, ship.CORRIDOR_WIDTH / 2)
            door = ship.add_door(self._layout, f"{name} door", line, self._z)
            if self._chance.random() < SHUT_CHANCE:
                door.close()


def _step(start: Slot, end: Slot) -> Slot:
    return end[0] - start[0], end[1] - start[1]
