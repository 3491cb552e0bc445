"""What `navplugin check` looks for. A fault is something that no level has on purpose; anything else is a note."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navplugin.cli.connectivity import NOWHERE, Connectivity, reached_from, steps_of
from navplugin.cli.floors import Floor, between, floors_at, is_terrain
from navplugin.cli.gaps import find_gaps
from navplugin.cli.phrases import counted, main_called, middle_of, named, placed
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.parts import Corridor, Door, called

DOOR_SHARES = (0.5, 0.3, 0.7, 0.1, 0.9)  # the places along a door at which a way through is tried
DETOUR = 2.0  # a way through a door that is this many times the straight line goes round something instead


class Report(NamedTuple):
    """A line for each finding."""

    faults: list[str]
    notes: list[str]


def check_layout(layout: Layout, radius: float | None) -> Report:
    """Look a layout over, and with a radius also for gaps that are too narrow for it."""
    level = Connectivity(layout)
    radius = radius and level.sim.registry.checked_radius(radius)
    floor = Floor(level, level.thin)
    if floor.main == NOWHERE:
        return Report(["there is no floor to stand on"], [])
    faults = [
        *_sealed(level, floor),
        *_stray_corridors(level, floor),
        *_dead_doors(level),
        *_dead_links(level),
    ]
    notes = [*_one_way_rooms(level, floor), *_other_islands(level, floor)]
    if radius:
        faults += find_gaps(level, floor, radius)
    return Report(faults, notes)


def _sealed(level: Connectivity, floor: Floor) -> Iterator[str]:
    for room in level.rooms:
        if room not in floor.homes:
            yield f"{called(room)} has no floor to stand on: it is covered, or has less than the headroom above it"
    for island in dict.fromkeys(floor.homes.values()):
        if island != floor.main and not is_terrain(level, floor.points[island]):
            rooms = floor.rooms_on(island)
            is_, them = ("is", "it") if len(rooms) == 1 else ("are", "them")
            yield f"{named(rooms)} {is_} sealed: nothing joins {them} to {main_called(level, floor)}"


def _stray_corridors(level: Connectivity, floor: Floor) -> Iterator[str]:
    settled = {floor.main, *floor.homes.values()}
    for part in store_of(level.layout).parts.values():
        if isinstance(part, Corridor):
            middle = between(part.points[0], part.points[1], 0.5)
            island = floor.islands.at(middle)
            if island not in (*settled, NOWHERE) and not is_terrain(
                level, floor.points.get(island, np.array([middle]))
            ):
                yield f"{called(part)}, at {placed(level, middle)}, is joined to no room"


def _dead_doors(level: Connectivity) -> Iterator[str]:
    for door in level.doors:
        if cause := _why_dead(level, door):
            yield f"{called(door)}, at {placed(level, between(door.start, door.end, 0.5))}, leads nowhere: {cause}"


def _why_dead(level: Connectivity, door: Door) -> str | None:
    """Return why nobody can walk through a door, if that is so."""
    cell, within = level.layout.cell_size, level.layout.headroom
    scale = cell / math.dist(door.start[:2], door.end[:2])
    dx, dy = (door.start[1] - door.end[1]) * scale, (door.end[0] - door.start[0]) * scale
    most_floors = most_clear = 0
    for x, y, z in (between(door.start, door.end, share) for share in DOOR_SHARES):
        sides = [side for sign in (1, -1) if (side := level.floor_near((x + sign * dx, y + sign * dy, z), within))]
        sides = [side for side in sides if floors_at(level, side) or level.fits(side, level.thin)]
        if len(sides) == 2 and abs(sides[0][2] - sides[1][2]) >= level.layout.headroom:
            del sides[0]
        clear = [side for side in sides if level.fits(side, level.thin)]
        path = level.path(clear[0], clear[1], level.thin) if len(clear) == 2 else None
        if path and path.length <= DETOUR * math.dist(*clear):
            return None
        most_floors, most_clear = max(most_floors, len(sides)), max(most_clear, len(clear))
    if most_floors < 2:
        return f"there is floor on {'one side only' if most_floors else 'neither side'}"
    if most_clear < 2:
        return "an obstacle or a wall stands in it"
    return "a wall or a gap runs across it; a door opens only a wall that it lies along"


def _dead_links(level: Connectivity) -> Iterator[str]:
    for link in level.links:
        for word, end in (("start", link.start), ("end", link.end)):
            if level.islands(level.thin).piece_under(end) == NOWHERE:
                deck = level.floor_near(end)
                hint = f"; the floor there is at z = {deck[2]:.4g}" if deck and deck[2] != end[2] else ""
                yield f"the {word} of {called(link)}, at {placed(level, end)}, is off the floor{hint}"


def _one_way_rooms(level: Connectivity, floor: Floor) -> Iterator[str]:
    islands = floor.islands
    pairs = [pair[::way] for link, pair in islands.link_islands.items() for way in (1, -1)[: 1 + link.two_way]]
    pieces = {room: islands.piece_under(level.rooms[room][0]) for room in floor.rooms_on(floor.main)}
    for hub, _ in Counter(pieces.values()).most_common(1):
        for way, cause in ((1, "no way in"), (-1, "no way out")):
            reached = reached_from(hub, steps_of(pair[::way] for pair in pairs))
            if rooms := [room for room, piece in pieces.items() if piece not in reached]:
                yield f"one-way links leave {cause} for {named(rooms)}"


def _other_islands(level: Connectivity, floor: Floor) -> Iterator[str]:
    """Tell of tiles or baked floor that lie apart, as roofs and table tops do."""
    others = [points for island, points in floor.points.items() if island != floor.main and is_terrain(level, points)]
    if others:
        main, largest = (placed(level, middle_of(each)) for each in (floor.points[floor.main], others[0]))
        share = sum(map(len, others)) / sum(map(len, floor.points.values()))
        yield (
            f"{share:.1%} of the floor lies on {counted(len(others), 'island')} apart from the main one, which is at"
            f" {main}; the largest of them is at {largest}"
        )
