"""The pictures of the parts that come, go and move: doors, crates, vents and lifts."""

import math

from panda3d.core import NodePath

from demo_ship.assets import copy_model
from demo_ship.geometry import between, bounds, circle, edges, heading_of, outward
from demo_ship.ship import centre, doorway
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import AMBER, CYAN, GREEN, RED
from demo_ship.view.scenery import WALL_HEIGHT
from navplugin import Door, Link, Obstacle

DOOR_WIDTH = 2.4  # metres: the model's, which is stretched to fit each door
SLIDE_TIME = 0.2  # seconds: brief, since for the monsters a door shuts at once
SLIDE_DISTANCE = DOOR_WIDTH / 2 - 0.02  # metres
PRIED_OPENNESS = 0.3  # to which a door is forced before it gives
FALL_HEIGHT, FALL_SPEED = 1.5, 12.0  # metres, and metres a second
DUCT_HEIGHT, DUCT_WIDTH = WALL_HEIGHT + 0.08, 0.6  # metres
DUCT_RUN_UP = 0.7  # metres from a grille at which the duct is at its height
RUNG_SPACING = 0.5  # metres
DUCT_COLOUR = (0.36, 0.17, 0.17)
SHAFT_RADIUS, HOOP_SPACING = 0.85, 3.0  # metres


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
        self.node.set_pos(*centre(door))
        self.node.set_h(heading_of(outward(doorway(door))))
        self.node.set_sx(math.dist(*doorway(door)) / DOOR_WIDTH)

    def force(self) -> None:
        """Have it judder, for as long as an agent takes to open it."""
        self._forced = 0.0

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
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
        (left, bottom), (right, top) = bounds(crate.outline)
        self._height, self._z = FALL_HEIGHT, crate.z
        self.node.set_pos(*centre(crate))
        self.node.set_scale(right - left, top - bottom, 1.2)

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        if self._height:
            self._height = max(0, self._height - FALL_SPEED * dt)
            self.node.set_z(self._z + self._height)


class VentModel(Fitting):
    """Two grilles, and an open duct over the walls between them."""

    def __init__(self, root: NodePath, vent: Link) -> None:
        super().__init__(root.attach_new_node("vent"))
        length = math.dist(vent.start, vent.end)
        self.node.set_pos(*vent.start)
        self.node.look_at(root, *vent.end)
        duct, rungs, half = Mesh("duct"), math.ceil(length / RUNG_SPACING), DUCT_WIDTH / 2
        for rung in range(rungs):
            near, far = ((length * each / rungs, duct_height(each / rungs, length) + 0.06) for each in (rung, rung + 1))
            for (y, z), lift, colour in ((far, 0, DUCT_COLOUR), (between(near, far, 0.25), 0.02, (0.8, 0.3, 0.25))):
                corners = [(-half, *near), (half, *near), (half, y, z), (-half, y, z)]
                duct.add_fan([(x, y, z + lift) for x, y, z in corners], [colour] * 4)
        duct.attach_to(self.node).set_two_sided(True)
        for y in (0, length):
            grille = copy_model("grille", self.node)
            grille.set_y(y)
            grille.set_h(root, 0)


class LiftModel(Fitting):
    """A pad on each deck, and a shaft of light between them."""

    def __init__(self, root: NodePath, lift: Link) -> None:
        super().__init__(root.attach_new_node("lift"))
        low, high = (lift.start, lift.end) if lift.start[2] < lift.end[2] else (lift.end, lift.start)
        for end in (low, high):
            copy_model("pad", self.node).set_pos(*end)
        bottom, top = low[2], high[2]
        shaft, hoops = Mesh("shaft"), round((top - bottom) / HOOP_SPACING)
        foot, head = (edges(circle(end[:2], SHAFT_RADIUS, 10)) for end in (low, high))
        for (a, b), (d, c) in zip(foot, head, strict=True):
            shaft.add_fan([(*a, bottom), (*b, bottom), (*c, top), (*d, top)], [(*CYAN, 0.2)] * 4)
        for share in (hoop / hoops for hoop in range(1, hoops)):
            at, z = between(low[:2], high[:2], share), bottom + (top - bottom) * share
            shaft.add_ring(at, (SHAFT_RADIUS - 0.1, SHAFT_RADIUS), z, ((*CYAN, 0.5), (*CYAN, 0.5)))
        self.shaft = shaft.attach_to(self.node, is_clear=True)


def duct_height(share: float, length: float) -> float:
    """Return the height of a duct's floor, a share of the way along it."""
    return DUCT_HEIGHT * min(1, min(share, 1 - share) * length / DUCT_RUN_UP)
