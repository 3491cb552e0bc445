"""The camera, which follows the player on one deck or shows the whole ship."""

import math

from direct.showbase.ShowBase import ShowBase
from panda3d.core import LPlane, LPoint2f, LPoint3, LVector3, NodePath, PerspectiveLens

from demo_ship.game import Game
from demo_ship.geometry import Xyz
from demo_ship.view.sky import SPACE, add_sky

FIELD_OF_VIEW = 20.0  # degrees, across the window's shorter side
CLOSE_PITCH, WHOLE_PITCH = 60.0, 48.0  # degrees below level: steep enough to see over walls; flat enough to part decks
CLOSE_SPAN = 19.0  # metres across the window's shorter side, when following
MARGINS = (0.94, 0.92)  # the shares of the window's width and height that the whole ship may fill
ENDS, KEEL = 6.0, 2.0  # metres that the thrusters and the pod, and the hull's flanks, stick out
CLOSE_DEPTH, WHOLE_DEPTH = 16.0, 70.0  # metres in front of the focus that are drawn: when close, not the deck above
BEYOND = 80.0  # metres behind the focus that are drawn
GLIDE_TIME = 0.14  # seconds in which the camera covers two thirds of the way to where it should be
HALF_VIEW = math.tan(math.radians(FIELD_OF_VIEW / 2))


class Camera:
    """Glides after the player, or out to the whole ship."""

    def __init__(self, base: ShowBase, game: Game) -> None:
        has_screen = base.camera is not None
        self._node: NodePath = base.camera or NodePath("camera")
        self._lens, self._game = base.camLens if has_screen else PerspectiveLens(), game
        self.shows_all = False
        self.wholeness = 0.0  # how far it has glided out: from 0 to 1
        self.subject = game.player.node  # what it follows
        self._focus = self.subject.get_pos()
        self._sky = add_sky(self._node)
        if has_screen:
            base.set_background_color(*SPACE, 1)
        self._lens.set_min_fov(FIELD_OF_VIEW)
        self.update(math.inf)

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        share = 1 - math.exp(-dt / GLIDE_TIME)
        self.wholeness += (self.shows_all - self.wholeness) * share
        self._focus += (self.subject.get_pos() - self._focus) * min(1, 1.6 * share)
        focus, distance = self._whole_view() if self.wholeness > 1e-4 else (self._focus, 0.0)

        def mixed(close: float, whole: float) -> float:
            return close + (whole - close) * self.wholeness

        pitch, distance = mixed(CLOSE_PITCH, WHOLE_PITCH), mixed(CLOSE_SPAN / 2 / HALF_VIEW, distance)
        self._node.set_hpr(0, -pitch, 0)
        self._node.set_pos(self._focus + (focus - self._focus) * self.wholeness + _backward(pitch) * distance)
        self._lens.set_near_far(max(1, distance - mixed(CLOSE_DEPTH, WHOLE_DEPTH)), distance + BEYOND + 5)
        self._sky.set_y(distance + BEYOND)
        self._sky.set_scale((distance + BEYOND) * HALF_VIEW)

    def place_under(self, pointer: LPoint2f, z: float | None = None) -> Xyz:
        """Return the place on a deck that the mouse points at. Without z, it is on the deck that is seen there."""
        if z is None:
            decks = self._game.ship.decks if self.shows_all else [self._game.player.deck]
            return min((self.place_under(pointer, each) for each in decks), key=lambda place: abs(place[1]))
        near, far, hit = LPoint3(), LPoint3(), LPoint3()
        self._lens.extrude(pointer, near, far)
        to_ship = self._node.get_mat()
        LPlane(0, 0, 1, -z).intersects_line(hit, to_ship.xform_point(near), to_ship.xform_point(far))
        return hit.x, hit.y, z

    def close(self) -> None:
        """Take the sky away."""
        self._sky.remove_node()

    def _whole_view(self) -> tuple[LPoint3, float]:
        """Return the focus and the distance from which the ship fills the window."""
        back, up = _backward(WHOLE_PITCH), _backward(WHOLE_PITCH + 90)
        corners = [
            LPoint3(x, y, deck.z + z)
            for deck in self._game.ship.decks.values()
            for x in (deck.low[0] - ENDS, deck.high[0] + ENDS)
            for y, z in ((deck.low[1], -KEEL), (deck.high[1], 1.5))
        ]
        focus, distance = sum(corners, LVector3()) / len(corners), 0.0
        for axis, degrees, margin in zip((LVector3.right(), up), self._lens.get_fov(), MARGINS, strict=True):
            slope = math.tan(math.radians(degrees / 2)) * margin
            ends = [max((at - focus).dot(axis * way + back * slope) for at in corners) for way in (1, -1)]
            focus += axis * (ends[0] - ends[1]) / 2
            distance = max(distance, sum(ends) / 2 / slope)
        return LPoint3(focus), distance


def _backward(pitch: float) -> LVector3:
    return LVector3(0, -math.cos(math.radians(pitch)), math.sin(math.radians(pitch)))
