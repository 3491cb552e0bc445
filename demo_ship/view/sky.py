"""The stars and the nebula behind the ship, and the light on the models."""

import itertools
import math
import random

from panda3d.core import AmbientLight, DirectionalLight, NodePath

from demo_ship.geometry import rectangle
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import Colour

SPACE = (0.012, 0.016, 0.04)
CLOUDS = (  # the middle and the radius of each, where the window's shorter side runs from -1 to 1, and its colour
    ((-1.45, 0.65), 0.85, (0.12, 0.04, 0.2)),
    ((-0.7, 1.0), 0.6, (0.03, 0.04, 0.13)),
    ((1.5, -0.7), 0.95, (0.01, 0.1, 0.17)),
    ((1.7, 0.5), 0.5, (0.07, 0.02, 0.1)),
)
REACH, PATCH = 2.6, 0.2  # of the sky from the window's middle, and the side of one patch of it
STARS = 900


def add_lights(root: NodePath) -> None:
    """Light a node."""
    ambient, sun = AmbientLight("ambient"), DirectionalLight("sun")
    ambient.set_color((0.5, 0.52, 0.6, 1))
    sun.set_color((0.75, 0.7, 0.62, 1))
    sun.set_direction((0.4, 0.5, -0.8))
    for light in (ambient, sun):
        root.set_light(root.attach_new_node(light))


def add_sky(parent: NodePath) -> NodePath:
    """Put the sky under a node, upright and facing -Y, and return it."""
    sky, chance, patches = Mesh("sky"), random.Random(0), round(REACH / PATCH)
    for column, row in itertools.product(range(-patches, patches), repeat=2):
        corners = rectangle(((column + 0.5) * PATCH, (row + 0.5) * PATCH), PATCH, PATCH)
        sky.add_fan([(x, 0, y) for x, y in corners], [_nebula(*corner) for corner in corners])
    for _ in range(STARS):
        at, size = (chance.uniform(-REACH, REACH), chance.uniform(-REACH, REACH)), chance.uniform(0.003, 0.0065)
        shine = chance.uniform(0.25, 0.85)
        sky.add_fan([(x, -0.05, y) for x, y in rectangle(at, size, size)], [(shine, shine, shine + 0.12)] * 4)
    node = sky.attach_to(parent)
    node.set_bin("transparent", 0)  # after the ship, so that no time goes on the pixels that it covers
    return node


def _nebula(x: float, y: float) -> Colour:
    wisp = 1 + 0.25 * math.sin(5 * x + 3 * y) * math.sin(4 * y - 2 * x)
    glows = [(wisp * math.exp(-((math.dist((x, y), at) / radius) ** 2)), colour) for at, radius, colour in CLOUDS]
    red, green, blue = (SPACE[each] + sum(glow * colour[each] for glow, colour in glows) for each in range(3))
    return red, green, blue
