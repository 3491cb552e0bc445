"""Everything in the picture that never moves: the hull, deck, walls, fixtures, lights and stars."""

import functools
import math
import random

from panda3d.core import AmbientLight, DirectionalLight, NodePath, TextNode, TextureStage

from demo_ship import lightmap, plan
from demo_ship.assets import load_model
from demo_ship.geometry import HAIR, Outline, Segment, between, moved, outward, rectangle
from demo_ship.mesh import Mesh

WALL_HEIGHT = 1.3  # metres: cut away, so that nobody is hidden behind one
WALL_THICKNESS = 0.35  # metres, all of it behind the line that the layout knows
TRIM = (0.92, 1.02)  # metres above the deck between which the light strip on a wall runs
HULL_TOP, HULL_BOTTOM = -0.15, -2.2  # metres
LABEL_SIZE = 0.85  # metres
STARS = 500
STAR_DEPTH = 45.0  # metres below the deck, so that they drift past more slowly than it does

WALL_COLOUR = (0.42, 0.47, 0.58)
WALL_TOP_COLOUR = (0.56, 0.61, 0.7)
HULL_COLOUR = (0.12, 0.14, 0.19)
HULL_RIM_COLOUR = (0.27, 0.31, 0.4)
TRIM_COLOUR = (0.45, 0.85, 1.0)


def build_scenery(root: NodePath) -> None:
    """Light a node, and put the ship under it."""
    _add_lights(root)
    _add_stars(root)
    _add_hull(root)
    _add_deck(root)
    _add_walls(root)
    _add_fixtures(root)
    _add_names(root)


def _add_lights(root: NodePath) -> None:
    ambient = AmbientLight("ambient")
    ambient.set_color((0.42, 0.44, 0.52, 1))
    root.set_light(root.attach_new_node(ambient))
    sun = DirectionalLight("sun")
    sun.set_color((0.75, 0.7, 0.62, 1))
    node = root.attach_new_node(sun)
    node.set_hpr(-35, -55, 0)
    root.set_light(node)


def _add_stars(root: NodePath) -> None:
    stars, chance = Mesh("stars"), random.Random(0)
    for _ in range(STARS):
        centre, size = (chance.uniform(-90, 90), chance.uniform(-25, 85)), chance.uniform(0.08, 0.2)
        shine = chance.uniform(0.3, 0.9)
        stars.add_flat(rectangle(centre, size, size), -STAR_DEPTH, (shine, shine, shine + 0.1))
    stars.attach_to(root).set_light_off()


def _add_hull(root: NodePath) -> None:
    hull = Mesh("hull")
    hull.add_sides(plan.HULL, HULL_BOTTOM, HULL_TOP, HULL_RIM_COLOUR)
    hull.add_flat(plan.HULL, HULL_TOP, HULL_COLOUR)
    hull.attach_to(root)
    thruster = load_model("thruster")
    for x, y in plan.THRUSTERS:
        thruster.copy_to(root).set_pos(x, y, (HULL_TOP + HULL_BOTTOM) / 2)


def _add_deck(root: NodePath) -> None:
    deck = Mesh("deck")
    for floor in plan.FLOORS:
        deck.add_flat(floor, 0, (1, 1, 1))  # where two overlap they show the same pixels, so they cannot flicker
    node = deck.attach_to(root)
    node.set_light_off()
    node.set_texture(lightmap.paint_deck())
    node.set_tex_scale(TextureStage.get_default(), 1 / lightmap.WIDTH, 1 / lightmap.DEPTH)
    node.set_tex_offset(TextureStage.get_default(), 0.5, 0.5)


def _add_walls(root: NodePath) -> None:
    walls, trim = Mesh("walls"), Mesh("trim")
    for wall in plan.WALLS:
        block = _footprint(wall)
        walls.add_sides(block, HULL_TOP, WALL_HEIGHT, WALL_COLOUR)
        walls.add_flat(block, WALL_HEIGHT, WALL_TOP_COLOUR)
        start, end = (moved(between(*wall, share), outward(wall), -0.02) for share in (0.15, 0.85))
        trim.add_sides([start, end], *TRIM, TRIM_COLOUR)
    walls.attach_to(root)
    trim.attach_to(root).set_light_off()


def _footprint(wall: Segment) -> Outline:
    """Return the block behind a wall's face, mitred to meet its neighbours."""
    (x, y), back = outward(wall), []
    for end in wall:
        neighbour = next(
            other for other in plan.WALLS if other != wall and any(math.dist(end, each) < 2 * HAIR for each in other)
        )
        other_x, other_y = outward(neighbour)
        back.append(moved(end, (x + other_x, y + other_y), WALL_THICKNESS / (1 + x * other_x + y * other_y)))
    return [wall[1], wall[0], *back]


def _add_fixtures(root: NodePath) -> None:
    fixtures, load = root.attach_new_node("fixtures"), functools.cache(load_model)
    for fixture in plan.FIXTURES:
        node = load(fixture.model).copy_to(fixtures)
        node.set_pos(*fixture.centre, 0)
        node.set_scale(fixture.width, fixture.depth or fixture.width, 1)
    fixtures.clear_model_nodes()
    fixtures.flatten_strong()  # a few large batches draw faster than many small ones


def _add_names(root: NodePath) -> None:
    for room in plan.ROOMS:
        text = TextNode(room.name)
        text.set_text(room.name.upper())
        text.set_align(TextNode.A_center)
        text.set_text_color(1, 1, 1, 0.55)
        node = root.attach_new_node(text.generate())
        node.set_pos_hpr((room.spot[0], room.spot[1] - LABEL_SIZE / 4, 0.02), (0, -90, 0))
        node.set_scale(LABEL_SIZE)
        node.set_light_off()
        node.set_depth_write(False)
