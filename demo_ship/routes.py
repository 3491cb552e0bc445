"""Lines on the deck that show where each monster means to go."""

import itertools
import math

from panda3d.core import NodePath

from demo_ship.game import Game
from demo_ship.geometry import HAIR, moved, outward
from demo_ship.mesh import Mesh

COLOURS = {"skitter": (1.0, 0.3, 0.35), "brute": (1.0, 0.8, 0.2)}
HALF_WIDTH = 0.07  # metres: ribbons, since not every renderer draws thick lines
HEIGHT, LAYER = 0.05, 0.005  # metres above the deck, and between two monsters' ribbons


class Routes:
    """Draws each monster's `agent.route`. Hidden, it costs nothing."""

    def __init__(self, game: Game) -> None:
        self._game, self._is_shown = game, False
        self._node: NodePath = NodePath()

    def toggle(self) -> None:
        """Show the routes, or hide them."""
        self._is_shown = not self._is_shown
        self.update()

    def update(self) -> None:
        """Draw the routes as they are now."""
        self._node.remove_node()
        if not self._is_shown:
            return
        ribbons = Mesh("routes")
        for number, monster in enumerate(self._game.monsters):
            points = [(x, y) for x, y, _ in monster.agent.route.points.tolist()]
            for leg in itertools.pairwise(points):
                if math.dist(*leg) > HAIR:
                    right = [moved(end, outward(leg), HALF_WIDTH) for end in leg]
                    left = [moved(end, outward(leg), -HALF_WIDTH) for end in reversed(leg)]
                    ribbons.add_flat(right + left, HEIGHT + number * LAYER, COLOURS[monster.breed.model])
        self._node = ribbons.attach_to(self._game.root)
        self._node.set_light_off()
