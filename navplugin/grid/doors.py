"""A grid's doors as kernels read them: by number, each with a packed line and a state."""

import heapq
import math
import struct
from collections.abc import Iterable

from navplugin._kernels import DOOR_BARRED, DOOR_OPEN, DOOR_OPENABLE
from navplugin.layout.parts import Door

DOOR_ROW = struct.Struct("6d")  # the kernels' DoorLine
VACANT_ROW = DOOR_ROW.pack(0, 0, 0, 0, math.inf, 0)
NO_KEYS = frozenset[str]()
MAX_KEY_SETS = 256  # whose states are kept; any beyond are worked out again when they are next asked for


def door_state(door: Door | None, keys: frozenset[str]) -> int:
    """Return what a door, or a vacant number, is to the holder of some keys."""
    return DOOR_OPEN if door is None or door.is_open else DOOR_OPENABLE if door.keys & keys else DOOR_BARRED


class DoorTable:
    """Doors by number. A number that is given up is used again, and a change to one door rewrites only its own row."""

    def __init__(self, things: Iterable[Door | None] = ()) -> None:
        self.things = list(things)
        self.numbers = {door: number for number, door in enumerate(self.things) if door is not None}
        self.heights: dict[Door, float] = {}  # of those that have been stood on their floors
        self._vacant = [number for number, door in enumerate(self.things) if door is None]
        self._rows = bytearray(VACANT_ROW * len(self.things))
        self._lines: bytes | None = None
        self._states = {NO_KEYS: bytearray(door_state(door, NO_KEYS) for door in self.things)}  # by keys
        self._locked = {number for door, number in self.numbers.items() if door.keys}  # all that keys bear on

    def note(self, door: Door, is_present: bool) -> None:
        """Note that a door has been added, moved or removed. It has yet to be stood on its floor."""
        self.heights.pop(door, None)
        if not is_present:
            self._remove(door)
        elif door not in self.numbers:
            self._add(door)

    def stand(self, door: Door, height: float) -> None:
        """Note the height at which a door stands."""
        self.heights[door] = height
        self._write(self.numbers[door], DOOR_ROW.pack(*door.start[:2], *door.end[:2], height, door.open_time))

    def note_state(self, number: int) -> None:
        """Note that a door has been opened or shut."""
        for keys, states in self._states.items():
            states[number] = door_state(self.things[number], keys)

    def lines(self) -> bytes:
        """Return where the doors are."""
        if self._lines is None:
            self._lines = bytes(self._rows)
        return self._lines

    def states_for(self, keys: frozenset[str]) -> bytes:
        """Return what each door is to the holder of some keys."""
        if keys not in self._states:
            if len(self._states) >= MAX_KEY_SETS:
                self._states = {NO_KEYS: self._states[NO_KEYS]}
            states = self._states[keys] = self._states[NO_KEYS].copy()
            for number in self._locked:
                states[number] = door_state(self.things[number], keys)
        return bytes(self._states[keys])

    def with_open(self, states: bytes, doors: Iterable[Door]) -> bytes:
        """Return some states with those of these doors open that are barred."""
        opened = bytearray(states)
        for number in (self.numbers.get(door, len(states)) for door in doors):
            if number < len(states) and states[number] == DOOR_BARRED:
                opened[number] = DOOR_OPEN
        return bytes(opened)

    def _add(self, door: Door) -> None:
        if not self._vacant:
            self._vacant.append(len(self.things))
            self.things.append(None)
            self._rows += VACANT_ROW
            for states in self._states.values():
                states.append(DOOR_OPEN)
        number = self.numbers[door] = heapq.heappop(self._vacant)
        self.things[number] = door
        if door.keys:
            self._locked.add(number)
        self.note_state(number)

    def _remove(self, door: Door) -> None:
        number = self.numbers.pop(door)
        self.things[number] = None
        self._locked.discard(number)
        heapq.heappush(self._vacant, number)
        self._write(number, VACANT_ROW)
        self.note_state(number)

    def _write(self, number: int, row: bytes) -> None:
        self._rows[number * DOOR_ROW.size : (number + 1) * DOOR_ROW.size], self._lines = row, None
