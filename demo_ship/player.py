"""The player: a body that the game moves, and that the plugin keeps out of walls and monsters."""

import math

from panda3d.core import NodePath

from demo_ship.geometry import Point, Xyz, between, direction, heading_of, moved, turn_between
from navplugin import Link, NavPlugin

RADIUS = 0.36  # metres
RUN_SPEED, SNEAK_SPEED = 4.8, 2.3  # metres a second: running outpaces every monster, but they hear it
TURN_RATE = 900.0  # degrees a second
STEP_ON_TIME = 0.2  # seconds in which a rider gets to the middle of the shaft
LIFT_REACH = 1.6  # metres from the middle of a lift's pad


class Player:
    """Walks, and rides lifts."""

    radius = RADIUS

    def __init__(self, nav: NavPlugin, node: NodePath, place: Xyz) -> None:
        self.node = node
        self.facing: Point = (1, 0)
        self.is_running = self.is_sneaking = False
        self.put(place)
        self.body = nav.add_body(node, radius=RADIUS)

    @property
    def position(self) -> Xyz:
        """Where the player's feet are."""
        x, y, z = self.node.get_pos()
        return x, y, z

    @property
    def is_riding(self) -> bool:
        """Whether the player is in a lift."""
        return self._ride is not None

    def put(self, place: Xyz) -> None:
        """Put the player somewhere, whatever is in the way."""
        self.node.set_pos(*place)
        self.deck = place[2]  # the z of the deck that the player is on, or on the way to
        self._ride: tuple[Xyz, Xyz, float] | None = None  # from, to, and the seconds that it takes
        self._ridden = 0.0

    def lift_here(self, lifts: list[Link]) -> Link | None:
        """Return the lift whose pad the player stands on."""
        near = (lift for lift in lifts for end in (lift.start, lift.end) if math.dist(end, self.position) < LIFT_REACH)
        return None if self._ride else next(near, None)

    def ride(self, lift: Link) -> None:
        """Set off for a lift's other end. Links carry agents only, so the game moves the player itself."""
        end = lift.end if lift.start[2] == self.deck else lift.start
        self._ride, self._ridden, self.deck = (self.position, end, lift.duration), 0.0, end[2]

    def update(self, wish: Point, is_sneaking: bool, dt: float) -> None:
        """Walk for dt seconds the way that `wish` points. With (0, 0), only step out of a door that has shut."""
        way = direction((0, 0), wish)
        self.is_sneaking, self.is_running = is_sneaking, any(way) and not is_sneaking and not self._ride
        if self._ride:
            self._go_on_riding(*self._ride, dt)
            return
        stride = (SNEAK_SPEED if is_sneaking else RUN_SPEED) * dt
        self.body.slide_to((*moved(self.position[:2], way, stride), self.deck))
        if any(way):
            self.facing = way
        turn = turn_between(self.node.get_h(), heading_of(self.facing))
        self.node.set_h(self.node.get_h() + min(max(turn, -TURN_RATE * dt), TURN_RATE * dt))

    def _go_on_riding(self, start: Xyz, end: Xyz, duration: float, dt: float) -> None:
        self._ridden += dt
        if self._ridden >= duration:
            self.put(end)
        else:
            share = (1 - math.cos(math.pi * self._ridden / duration)) / 2
            stepped_on = min(1, self._ridden / STEP_ON_TIME)
            self.node.set_pos(*between(start[:2], end[:2], stepped_on), start[2] + (end[2] - start[2]) * share)
