"""What the command calls parts, islands and places."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from navplugin.cli.connectivity import Connectivity
from navplugin.cli.floors import Floor
from navplugin.errors import Xyz
from navplugin.layout.layout import Layout
from navplugin.layout.parts import Room, called, kind_of
from navplugin.native.matrices import Floats
from navplugin.panda.viewer.surfaces import spelled

MAX_NAMED = 4  # rooms in one line


def inventory(layout: Layout) -> str:
    """Return how many parts of each kind a layout has."""
    counts = Counter(kind_of(layout[name]) for name in layout)
    return ", ".join(counted(count, kind) for kind, count in counts.items()) or "no parts"


def counted(count: int, noun: str) -> str:
    """Return a number of things in words."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def main_called(level: Connectivity, floor: Floor) -> str:
    """Return what to call the main island."""
    rooms = floor.rooms_on(floor.main)
    if not rooms:
        return f"the floor at {placed(level, middle_of(floor.points[floor.main]))}"
    return called(rooms[0]) + f" and the {counted(len(rooms) - 1, 'other')} with it" * (len(rooms) > 1)


def island_called(level: Connectivity, floor: Floor, islands: Sequence[int]) -> str:
    """Return what to call some islands: their rooms, or else their size and a place."""
    if rooms := [room for island in islands for room in floor.rooms_on(island)]:
        return named(rooms)
    points = floor.points[islands[0]]
    share = sum(len(floor.points[island]) for island in islands) / sum(map(len, floor.points.values()))
    return f"{share:.0%} of the floor, round {placed(level, middle_of(points))}"


def named(rooms: Sequence[Room]) -> str:
    """Return the names of one or more rooms."""
    names = [repr(room.name) for room in rooms[:MAX_NAMED]] + [f"{len(rooms) - MAX_NAMED} more"] * (
        len(rooms) > MAX_NAMED
    )
    return f"rooms {', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else f"room {names[0]}"


def middle_of(points: Floats) -> Xyz:
    """Return the one of some points that is nearest their mean."""
    x, y, z = points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()].tolist()
    return x, y, z


def placed(level: Connectivity, point: Xyz) -> str:
    """Return a point as text."""
    return spelled(point, level.layout.cell_size)
