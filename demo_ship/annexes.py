"""A module that the game can move: a room, with a collar by which it docks."""

from typing import NamedTuple

from demo_ship.geometry import Outline, Point, Pose, Xyz, contains, direction, heading_of
from demo_ship.walls import corridor_floors
from navplugin import Corridor, Layout, Module, Room


def floors_of(part: Room | Corridor) -> list[Outline]:
    """Return the outlines of a room's or a corridor's floor."""
    return [part.outline] if isinstance(part, Room) else corridor_floors([at[:2] for at in part.points], part.width)


def pose_of(room: Outline, neck: Point, mouth: Point) -> Pose:
    """Return the middle of a room, and the way that the last leg of its collar points."""
    xs, ys = zip(*room, strict=True)
    return Pose((sum(xs) / len(xs), sum(ys) / len(ys)), heading_of(direction(neck, mouth)))


class Annex(NamedTuple):
    """A module of one room, one corridor that leads out of that, and any furniture."""

    module: Module
    room: Room
    collar: Corridor

    @property
    def pose(self) -> Pose:
        """The middle of its room, and the way that its collar points."""
        return pose_of(self.room.outline, self.collar.points[-2][:2], self.collar.points[-1][:2])

    @property
    def floors(self) -> list[Outline]:
        """Its room's, and its collar's."""
        return [*floors_of(self.room), *floors_of(self.collar)]

    def holds(self, place: Xyz) -> bool:
        """Say whether a place is on its floor."""
        return abs(place[2] - self.room.z) < 1 and any(contains(floor, place[:2]) for floor in self.floors)


def annex_of(layout: Layout, module: Module) -> Annex | None:
    """Return a module as an annex, if it is one."""
    rooms = [part for name in module.parts if isinstance(part := layout[name], Room)]
    collars = [part for name in module.parts if isinstance(part := layout[name], Corridor)]
    return Annex(module, rooms[0], collars[0]) if len(rooms) == len(collars) == 1 else None
