"""The player: a disc that the game moves, and that slides along whatever it meets."""

import math
from collections.abc import Iterable, Sequence

from panda3d.core import NodePath

from demo_ship.geometry import HAIR, Point, Segment, direction, distance_to, heading_of, moved, nearest_on

RADIUS = 0.38  # metres
SPEED = 5.0  # metres a second: faster than any monster, so only being cornered is fatal
TURN_RATE = 900.0  # degrees a second
STRIDE = 0.1  # metres between collision checks: well under the radius, so that no wall can be jumped
PUSH_ROUNDS = 4  # in a corner, the push from one wall undoes some of the push from the other
SLACK = 0.005  # metres of overlap that may be left after those rounds

Solid = tuple[Segment, float]  # a line and its thickness to each side: a wall has no thickness, a disc no length


class Player:
    """Where the player is, kept on a node so that the plugin can follow it."""

    def __init__(self, node: NodePath, position: Point) -> None:
        self.node = node
        self.facing: Point = (1, 0)
        self._position = position
        self.put(position)

    @property
    def position(self) -> Point:
        """Where the player is."""
        return self._position

    def put(self, position: Point) -> None:
        """Put the player somewhere, whatever is in the way."""
        self._position = position
        self.node.set_pos(*position, 0)

    def walk(self, wish: Point, dt: float, solids: Iterable[Solid]) -> None:
        """Walk for dt seconds the way that `wish` points. With (0, 0), only step out of a door that has shut."""
        way, distance = direction((0, 0), wish), SPEED * dt
        strides = math.ceil(distance / STRIDE)
        reach = RADIUS + strides * STRIDE
        near = [
            (line, thickness) for line, thickness in solids if distance_to(line, self._position) < reach + thickness
        ]
        for _ in range(strides):
            self.put(_slide(self._position, moved(self._position, way, distance / strides), near))
        if any(way):
            self.facing = way
        turn = (heading_of(self.facing) - self.node.get_h() + 180) % 360 - 180
        self.node.set_h(self.node.get_h() + min(max(turn, -TURN_RATE * dt), TURN_RATE * dt))


def _slide(start: Point, end: Point, solids: Sequence[Solid]) -> Point:
    """Return where one stride really ends."""
    for _ in range(PUSH_ROUNDS):
        for line, thickness in solids:
            touch = nearest_on(line, end)
            if math.dist(touch, end) < RADIUS + thickness:
                end = moved(touch, direction(touch, end), RADIUS + thickness)
    if math.dist(start, end) > STRIDE + HAIR:
        end = moved(start, direction(start, end), STRIDE)
    # Wedged between two things, the pushes never agree: stand still rather than squeeze through.
    return end if _overlap(end, solids) <= max(SLACK, _overlap(start, solids)) else start


def _overlap(position: Point, solids: Sequence[Solid]) -> float:
    return max((RADIUS + thickness - distance_to(line, position) for line, thickness in solids), default=0)
