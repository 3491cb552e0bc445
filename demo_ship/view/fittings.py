"""The pictures of the parts that come, go and move: doors, crates and lifts."""

import itertools
import math

from panda3d.core import NodePath

from demo_ship.assets import copy_model
from demo_ship.geometry import Outline, anticlockwise, edges, heading_of, middle, outward
from demo_ship.ship import cabin_at, centre, doorway
from demo_ship.view.mesh import Mesh, Paint
from demo_ship.view.palette import AMBER, CYAN, GREEN, RED
from demo_ship.walls import corridor_floors
from navplugin import Door, Lift, NavPlugin, Obstacle

DOOR_WIDTH = 2.4  # metres: the model's, which is stretched to fit each door
SLIDE_TIME = 0.2  # seconds: brief, since for the monsters a door shuts at once
SLIDE_DISTANCE = DOOR_WIDTH / 2 - 0.02  # metres
PRIED_OPENNESS = 0.3  # to which a door is forced before it gives
FALL_HEIGHT, FALL_SPEED = 1.5, 12.0  # metres, and metres a second
GATE_HEIGHT = 1.1  # metres
PIT_COLOUR, CABIN_COLOUR = (0.01, 0.02, 0.04), (0.3, 0.4, 0.52)


class Fitting:
    """The picture of one part."""

    def __init__(self, node: NodePath) -> None:
        self.node = node

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""


class DoorModel(Fitting):
    """Two leaves that slide into the walls, and lamps that show the door's state."""

    def __init__(self, root: NodePath, door: Door) -> None:
        super().__init__(copy_model("door", root))
        self._door, self._openness, self._forced = door, float(door.is_open), math.inf
        self._left, self._right, self._lamps = (self.node.find(f"**/{name}") for name in ("left", "right", "glow"))
        self._shown: tuple[float, bool] | None = None
        self._line: object = None
        self.node.set_sx(math.dist(*doorway(door)) / DOOR_WIDTH)

    def force(self) -> None:
        """Have it judder, for as long as an agent takes to open it."""
        self._forced = 0.0

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        if self._line != (line := doorway(self._door)):  # it may stand in a module
            self._line = line
            self.node.set_pos_hpr(centre(self._door), (heading_of(outward(line)), 0, 0))
        self._forced += dt
        is_open, is_forced = self._door.is_open, self._forced < self._door.open_time and not self._door.is_open
        wanted = float(is_open)
        if is_forced:
            wanted = PRIED_OPENNESS * self._forced / self._door.open_time * (0.7 + 0.3 * math.sin(self._forced * 22))
        self._openness += min(max(wanted - self._openness, -dt / SLIDE_TIME), dt / SLIDE_TIME)
        if self._shown != (self._openness, is_open):
            self._shown = self._openness, is_open
            self._left.set_x(-self._openness * SLIDE_DISTANCE)
            self._right.set_x(self._openness * SLIDE_DISTANCE)
            self._lamps.set_color_scale(*(GREEN if is_open else AMBER if is_forced else RED), 1)


class CrateModel(Fitting):
    """A crate, which drops into place."""

    def __init__(self, root: NodePath, crate: Obstacle) -> None:
        super().__init__(copy_model("crate", root))
        width, depth = (math.dist(*side) for side in edges(crate.outline)[:2])
        self._crate, self._outline, self._height = crate, crate.outline, FALL_HEIGHT
        self.node.set_scale(width, depth, 1.2)

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        if self._height or self._outline is not self._crate.outline:  # it may stand in a module
            self._outline, self._height = self._crate.outline, max(0, self._height - FALL_SPEED * dt)
            self.node.set_pos(*centre(self._crate)[:2], self._crate.z + self._height)
            self.node.set_h(heading_of(outward((self._outline[1], self._outline[0]))))


class LiftModel(Fitting):
    """A cabin that the plugin moves, in a shaft of light. Where it is not, a red gate stands round the pit."""

    def __init__(self, nav: NavPlugin, root: NodePath, lift: Lift) -> None:
        super().__init__(root.attach_new_node("lift"))
        self._lift, self._gates, shaft = lift, list[NodePath](), Mesh("shaft")
        for stop in lift.stops:
            outline, pit, gate = anticlockwise(cabin_at(lift, stop)), Mesh("pit"), Mesh("gate")
            pit.add_shape(outline, stop[2] + 0.015, PIT_COLOUR)
            pit.attach_to(self.node)
            _add_fence(gate, outline, outline, (stop[2], stop[2] + GATE_HEIGHT), (*RED, 0.35))
            self._gates.append(gate.attach_to(self.node, is_clear=True))
        for low, high in itertools.pairwise(lift.stops):
            _add_fence(shaft, cabin_at(lift, low), cabin_at(lift, high), (low[2], high[2]), (*CYAN, 0.07))
        self.shaft = shaft.attach_to(self.node, is_clear=True)
        self.shaft.set_two_sided(True)
        self.cabin = self._add_cabin(anticlockwise(cabin_at(lift, lift.offset)))
        self.cabin.set_z(lift.offset[2])
        nav.bind_cabin(lift, self.cabin)

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        for stop, gate in zip(self._lift.stops, self._gates, strict=True):
            gate.set_alpha_scale(self._lift.is_moving or self._lift.offset != stop)

    def _add_cabin(self, outline: Outline) -> NodePath:
        cabin, frame = self.node.attach_new_node("cabin"), Mesh("frame")
        frame.add_block(outline, -0.3, 0.03, CABIN_COLOUR)
        for side in edges(outline):
            frame.add_flat(corridor_floors(side, 0.12)[0], 0.04, CYAN)
        frame.attach_to(cabin)
        copy_model("pad", cabin).set_pos_hpr_scale((*middle(outline), 0), (0, 0, 0), (0.8, 0.8, 0.6))
        return cabin


def _add_fence(mesh: Mesh, foot: Outline, head: Outline, heights: tuple[float, float], paint: Paint) -> None:
    bottom, top = heights
    for (a, b), (d, c) in zip(edges(foot), edges(head), strict=True):
        mesh.add_fan([(*a, bottom), (*b, bottom), (*c, top), (*d, top)], [paint] * 4)
