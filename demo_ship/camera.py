"""The camera, which follows the player or shows the whole ship."""

import math

from direct.showbase.ShowBase import ShowBase
from panda3d.core import LPlane, LPoint2f, LPoint3, LVector3

from demo_ship.game import Game
from demo_ship.geometry import Point

PITCH = 66.0  # degrees below level: steep enough to see over the walls
FIELD_OF_VIEW = 30.0  # degrees, across the window's shorter side
FOLLOW_DISTANCE = 44.0  # metres
SHIP_SHIFT = LVector3(-1, -1.4, 0)  # metres: towards the thrusters, and the near side, which looks larger
WIDTH_MARGIN = 10.0  # metres that must fit across the window besides the ship, for its thrusters
DEPTH_DISTANCE = 2.15  # metres of distance for each of the ship's depth, so that it fits from top to bottom
FAR = 10_000.0  # metres: beyond any ship
GLIDE_TIME = 0.2  # seconds in which the camera covers two thirds of the way to where it should be
SPACE = (0.012, 0.016, 0.035)


class Camera:
    """Glides after the player."""

    def __init__(self, base: ShowBase, game: Game, shows_all: bool = False) -> None:
        assert base.camera is not None
        self._node, self._lens, self._game, self._shows_all = base.camera, base.camLens, game, shows_all
        base.set_background_color(*SPACE, 1)
        self._lens.set_min_fov(FIELD_OF_VIEW)
        self._lens.set_near_far(20, FAR)
        self._node.reparent_to(game.root)
        self._node.set_hpr(0, -PITCH, 0)
        self._node.set_pos(self._place())

    def toggle(self) -> None:
        """Switch between following the player and showing the whole ship."""
        self._shows_all = not self._shows_all

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        here = self._node.get_pos()
        self._node.set_pos(here + (self._place() - here) * (1 - math.exp(-dt / GLIDE_TIME)))

    def point_under(self, pointer: LPoint2f, height: float) -> Point:
        """Return the point, at a height above the deck, that the mouse points at."""
        near, far, hit = LPoint3(), LPoint3(), LPoint3()
        self._lens.extrude(pointer, near, far)
        to_ship = self._node.get_mat()
        LPlane(0, 0, 1, -height).intersects_line(hit, to_ship.xform_point(near), to_ship.xform_point(far))
        return hit.x, hit.y

    def _place(self) -> LPoint3:
        back = LVector3(0, -math.cos(math.radians(PITCH)), math.sin(math.radians(PITCH)))
        if self._shows_all:
            (left, bottom), (right, top) = self._game.ship.plan.low, self._game.ship.plan.high
            fitting = (right - left + WIDTH_MARGIN) / 2 / math.tan(math.radians(self._lens.get_hfov() / 2))
            centre = LPoint3((left + right) / 2, (bottom + top) / 2, 0) + SHIP_SHIFT
            return centre + back * max(fitting, (top - bottom) * DEPTH_DISTANCE, FOLLOW_DISTANCE)
        return self._game.player.node.get_pos() + back * FOLLOW_DISTANCE
