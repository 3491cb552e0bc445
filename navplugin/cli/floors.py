"""Tells the level proper from the islands that lie apart from it."""

from collections import Counter

from navplugin.cli.connectivity import NOWHERE, Connectivity, Islands, points_of
from navplugin.errors import Xyz
from navplugin.layout.layout import store_of
from navplugin.layout.parts import Corridor, Flooring, Lift, Part, Room
from navplugin.native.matrices import Floats

TERRAIN_SAMPLES = 200  # points of an island that are looked at


class Floor:
    """The islands for one size of agent, and which of them is the level proper.

    Attributes:
        points: Some on each island, the largest island first.
        homes: The island that has most of each room in which the agent fits.
        main: The island with the most rooms, or else the largest that is no roof.
    """

    islands: Islands
    points: dict[int, Floats]
    main: int

    def __init__(self, level: Connectivity, radius: float, within: "Floor | None" = None) -> None:
        """`within` is a thinner agent's floor, to whose main island this one keeps."""
        samples, rooms = level.samples, level.rooms
        if within:
            samples = within.points[within.main]
            rooms = {room: [p for p in each if within.islands.at(p) == within.main] for room, each in rooms.items()}
        self.islands = level.islands(radius)
        self.points = self.islands.among(points_of(samples))
        self.homes: dict[Room, int] = {}
        for room, points in rooms.items():
            for island, found in list(self.islands.among(points).items())[:1]:
                self.homes[room] = island
                self.points.setdefault(island, found)
        # Where most floor is tiles or baked, a few rooms that stand apart do not outvote it.
        largest = self.islands.chief(self.points)
        is_ground = largest != NOWHERE and is_terrain(level, self.points[largest])
        votes = Counter(self.homes.values())
        self.main = largest if is_ground else max(self.points, key=lambda island: votes[island], default=NOWHERE)

    def rooms_on(self, island: int) -> list[Room]:
        """Return the rooms of an island."""
        return [room for room, home in self.homes.items() if home == island]


def is_terrain(level: Connectivity, points: Floats) -> bool:
    """Say whether an island has floor that is neither a room's nor a corridor's."""
    terrains = [part for part in store_of(level.layout).parts.values() if _is_ground(part)]
    return bool(terrains) and any(
        all(map(_is_ground, floors))
        for point in points_of(points[:TERRAIN_SAMPLES])
        if (floors := floors_at(level, point))
    )


def _is_ground(part: Part) -> bool:
    return isinstance(part, Flooring) and not isinstance(part, Room | Corridor | Lift)


def floors_at(level: Connectivity, point: Xyz) -> list[Flooring]:
    """Return the parts that a point stands on."""
    return store_of(level.layout).floors_under(point, level.layout.headroom)


def between(start: Xyz, end: Xyz, share: float) -> Xyz:
    """Return the point a share of the way along a line."""
    x, y, z = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return x, y, z
