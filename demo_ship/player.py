"""The player: a body that the game moves, and that the plugin keeps out of walls and monsters."""

from panda3d.core import NodePath

from demo_ship.decks import DECK_NAMES
from demo_ship.geometry import Point, Xyz, contains, direction, distance_to, edges, heading_of, moved, turn_between
from demo_ship.ship import cabin_at
from navplugin import Lift, NavPlugin

RADIUS = 0.36  # metres
RUN_SPEED, SNEAK_SPEED = 4.8, 2.3  # metres a second: running outpaces every monster, but they hear it
TURN_RATE = 900.0  # degrees a second
LIFT_REACH = 1.3  # metres from a lift's shaft within which it can be called


class Player:
    """Walks, and calls lifts, which carry a body by themselves."""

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
    def deck(self) -> float:
        """The z of the deck that the player is on, or nearest to."""
        return min(DECK_NAMES, key=lambda z: abs(z - self.node.get_z()))

    @property
    def is_riding(self) -> bool:
        """Whether the player is between decks."""
        return abs(self.node.get_z() - self.deck) > 0.01

    def put(self, place: Xyz) -> None:
        """Put the player somewhere, whatever is in the way."""
        self.node.set_pos(*place)

    def is_aboard(self, lift: Lift) -> bool:
        """Say whether the player is in a lift's cabin."""
        return abs(lift.offset[2] - self.position[2]) < 1 and contains(cabin_at(lift, lift.offset), self.position[:2])

    def lift_here(self, lifts: list[Lift]) -> Lift | None:
        """Return a lift that the player could send off from within, or call from beside its empty shaft."""
        for lift in () if self.is_riding else lifts:
            stop = lift.stops[self._stop_of(lift)]
            is_near = any(distance_to(side, self.position[:2]) < LIFT_REACH for side in edges(cabin_at(lift, stop)))
            if self.is_aboard(lift) or (is_near and lift.offset != stop):
                return lift
        return None

    def call(self, lift: Lift) -> None:
        """Send a lift on from within, or call it."""
        lift.call((lift.stop + 1) % len(lift.stops) if self.is_aboard(lift) else self._stop_of(lift))

    def update(self, wish: Point, is_sneaking: bool, dt: float) -> None:
        """Walk for dt seconds the way that `wish` points. With (0, 0), only step out of a door that has shut."""
        way = direction((0, 0), wish)
        self.is_sneaking, self.is_running = is_sneaking, any(way) and not is_sneaking and not self.is_riding
        stride = (SNEAK_SPEED if is_sneaking else RUN_SPEED) * dt
        self.body.slide_to(moved(self.position[:2], way, stride))
        if any(way):
            self.facing = way
        turn = turn_between(self.node.get_h(), heading_of(self.facing))
        self.node.set_h(self.node.get_h() + min(max(turn, -TURN_RATE * dt), TURN_RATE * dt))

    def _stop_of(self, lift: Lift) -> int:
        return [z for _, _, z in lift.stops].index(self.deck)
