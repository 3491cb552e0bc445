"""Marks on the floor: what each monster can see, and where everyone means to go."""

import itertools
import math

from panda3d.core import NodePath

from demo_ship.game import Game
from demo_ship.geometry import HAIR, Xyz, moved, outward, way_of
from demo_ship.inspector import Sight
from demo_ship.monsters import FIELD_OF_VIEW, Monster, Mood
from demo_ship.view.cast import MOODS
from demo_ship.view.mesh import Mesh, Paint
from demo_ship.view.palette import GREEN
from navplugin import Agent

RAYS = 15  # that outline a field of view
GAZE_OPACITY = (0.5, 0.14)  # at the eyes, and at the limit of sight
IN_VIEW = 26.0  # metres from the player within which a monster's gaze may be on the screen, when the camera follows
ROUTE_WIDTHS = (0.12, 0.3)  # metres, from close by and from afar: ribbons, since not every renderer draws thick lines
HEIGHT = 0.03  # metres above the deck


class Intents:
    """Drawn anew in each frame."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._node: NodePath = NodePath()

    def update(self, sight: Sight, wholeness: float) -> None:
        """Draw them as they are now, unless the plugin's overlay needs the floor. `wholeness` is the camera's."""
        game, marks = self._game, Mesh("intents")
        for monster in game.monsters if sight in (Sight.NOTHING, Sight.ROUTES) else ():
            is_near = wholeness > 0.01 or math.dist(monster.agent.position, game.player.position) < IN_VIEW
            if is_near and not monster.agent.crossing and monster.mood not in (Mood.ASLEEP, Mood.FRIGHTENED):
                self._add_gaze(marks, monster)
        if sight is Sight.ROUTES:
            width = ROUTE_WIDTHS[0] + (ROUTE_WIDTHS[1] - ROUTE_WIDTHS[0]) * wholeness
            for mate in [mate for mate in game.crew if not mate.is_gone]:
                _add_route(marks, mate.agent, width, GREEN)
            for monster in game.monsters:
                _add_route(marks, monster.agent, width, MOODS[monster.mood][2])
        self._node.remove_node()
        self._node = marks.attach_to(game.root, is_clear=True)
        self._node.set_bin("fixed", 2)

    def _add_gaze(self, marks: Mesh, monster: Monster) -> None:
        """Add a fan of raycasts."""
        (x, y, z), sight, colour = monster.agent.position, monster.breed.sight, MOODS[monster.mood][2]
        corners: list[Xyz] = [(x, y, z + HEIGHT)]
        paints, heading = [(*colour, GAZE_OPACITY[0])], monster.agent.heading
        for ray in range(RAYS):
            way = way_of(heading + FIELD_OF_VIEW * (ray / (RAYS - 1) - 0.5))
            hit = self._game.world.raycast((x, y, z), (*moved((x, y), way, sight), z))
            reach = hit.distance if hit else sight
            corners.append((*moved((x, y), way, reach), z + HEIGHT))
            paints.append((*colour, GAZE_OPACITY[0] + (GAZE_OPACITY[1] - GAZE_OPACITY[0]) * reach / sight))
        marks.add_fan(corners, paints)


def _add_route(marks: Mesh, agent: Agent, width: float, paint: Paint) -> None:
    for (ax, ay, z), (bx, by, other_z) in itertools.pairwise(agent.route.points.tolist()):
        if z == other_z and math.dist(a := (ax, ay), b := (bx, by)) > HAIR:
            ends = (a, 0.5), (b, 0.5), (b, -0.5), (a, -0.5)
            marks.add_fan([(*moved(end, outward((a, b)), side * width), z + HEIGHT) for end, side in ends], [paint] * 4)
