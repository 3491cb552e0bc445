"""Everything in the picture that does not move: the hull, deck, walls, fixtures, lights and stars."""

import functools
import math
import random

from panda3d.core import AmbientLight, DirectionalLight, NodePath, TextNode, TextureStage

from demo_ship import lightmap
from demo_ship.assets import load_model
from demo_ship.geometry import (
    Outline,
    Segment,
    between,
    crossing,
    direction,
    edges,
    heading_of,
    moved,
    outward,
    rectangle,
)
from demo_ship.mesh import Mesh
from demo_ship.plan import Plan
from demo_ship.walls import SEAM, SHARPEST_MITRE, corridor_floors

WALL_HEIGHT = 1.3  # metres: cut away, so that nobody is hidden behind one
WALL_THICKNESS = 0.35  # metres, all of it behind the line that the layout knows
PARTITION_THICKNESS = 0.16  # metres, half on each side of the line
BLOCK_HEIGHT = 0.9  # metres: of a fixture that has no model
VENT_SIZE = 0.9  # metres
THRUSTER_SPACING = 9.0  # metres
MODELS = ("bed", "console", "planter", "reactor", "table", "tank")  # each is one metre square
TRIM = (0.92, 1.02)  # metres above the deck between which the light strip on a wall runs
HULL_TOP, HULL_BOTTOM = -0.15, -2.2  # metres
LABEL_SIZE = 0.85  # metres
STARS = 500
STAR_DEPTH = 45.0  # metres below the deck, so that they drift past more slowly than it does

WALL_COLOUR = (0.42, 0.47, 0.58)
WALL_TOP_COLOUR = (0.56, 0.61, 0.7)
HULL_COLOUR = (0.12, 0.14, 0.19)
HULL_RIM_COLOUR = (0.27, 0.31, 0.4)
AREA_COLOUR = (0.45, 0.36, 0.12)
TRIM_COLOUR = (0.45, 0.85, 1.0)

_fixture_model = functools.cache(load_model)


def add_space(root: NodePath) -> None:
    """Light a node, and put the stars under it."""
    _add_lights(root)
    _add_stars(root)


def build_ship(root: NodePath, plan: Plan) -> NodePath:
    """Put a ship under a node, and return it."""
    ship = root.attach_new_node("scenery")
    for add in (_add_hull, _add_deck, _add_walls, _add_fixtures, _add_names):
        add(ship, plan)
    return ship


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


def _add_hull(root: NodePath, plan: Plan) -> None:
    hull = Mesh("hull")
    hull.add_sides(plan.hull, HULL_BOTTOM, HULL_TOP, HULL_RIM_COLOUR)
    hull.add_flat(plan.hull, HULL_TOP, HULL_COLOUR)
    hull.attach_to(root)
    thruster = load_model("thruster")
    middle = (plan.low[1] + plan.high[1]) / 2
    for y in (middle - THRUSTER_SPACING, middle, middle + THRUSTER_SPACING):
        cuts = [
            between(*side, share)[0]
            for side in edges(plan.hull)
            if (share := crossing(side, ((plan.low[0] - 1, y), (plan.high[0], y)))) is not None
        ]
        if cuts:
            thruster.copy_to(root).set_pos(min(cuts), y, (HULL_TOP + HULL_BOTTOM) / 2)


def _add_deck(root: NodePath, plan: Plan) -> None:
    deck = Mesh("deck")
    for floor in plan.floors:
        deck.add_flat(floor, 0, (1, 1, 1))  # where two overlap they show the same pixels, so they cannot flicker
    node = deck.attach_to(root)
    node.set_light_off()
    picture = lightmap.Lightmap(plan)
    (left, bottom), (width, depth) = plan.low, picture.covered
    node.set_texture(picture.texture())
    node.set_tex_scale(TextureStage.get_default(), 1 / width, 1 / depth)
    node.set_tex_offset(TextureStage.get_default(), -left / width, -bottom / depth)
    marks = Mesh("marks")
    for area in plan.areas:
        marks.add_flat(area, 0.005, AREA_COLOUR)
    for vent in plan.vents:
        marks.add_flat(rectangle(vent, VENT_SIZE, VENT_SIZE), 0.01, TRIM_COLOUR)
    marks.attach_to(root).set_light_off()


def _add_walls(root: NodePath, plan: Plan) -> None:
    walls, trim = Mesh("walls"), Mesh("trim")
    blocks = [_footprint(wall, plan.walls) for wall in plan.walls]
    blocks += [corridor_floors(line, PARTITION_THICKNESS)[0] for line in plan.partitions]
    for block in blocks:
        walls.add_sides(block, HULL_TOP, WALL_HEIGHT, WALL_COLOUR)
        walls.add_flat(block, WALL_HEIGHT, WALL_TOP_COLOUR)
    for wall in plan.walls:
        start, end = (moved(between(*wall, share), outward(wall), -0.02) for share in (0.15, 0.85))
        trim.add_sides([start, end], *TRIM, TRIM_COLOUR)
    walls.attach_to(root)
    trim.attach_to(root).set_light_off()


def _footprint(wall: Segment, walls: list[Segment]) -> Outline:
    """Return the block behind a wall's face, mitred to meet its neighbours unless the corner is too sharp."""
    (x, y), back = outward(wall), []
    for index, end in enumerate(wall):
        neighbour = next((other for other in walls if math.dist(end, other[1 - index]) < 2 * SEAM), wall)
        other_x, other_y = outward(neighbour)
        if x * other_x + y * other_y < SHARPEST_MITRE:
            other_x, other_y = x, y
        back.append(moved(end, (x + other_x, y + other_y), WALL_THICKNESS / (1 + x * other_x + y * other_y)))
    return [wall[1], wall[0], *back]


def _add_fixtures(root: NodePath, plan: Plan) -> None:
    fixtures, blocks = root.attach_new_node("fixtures"), Mesh("blocks")
    for name, outline in plan.fixtures.items():
        if (model := name.rpartition("/")[2].partition(" ")[0].lower()) in MODELS:
            _stretch(_fixture_model(model).copy_to(fixtures), outline)
        else:
            blocks.add_sides(outline, 0, BLOCK_HEIGHT, HULL_RIM_COLOUR)
            blocks.add_flat(outline, BLOCK_HEIGHT, WALL_COLOUR)
    blocks.attach_to(root)
    fixtures.clear_model_nodes()
    fixtures.flatten_strong()  # a few large batches draw faster than many small ones


def _stretch(node: NodePath, outline: Outline) -> None:
    """Fit a model round an outline. In a four-sided one, its x runs along the first side."""
    x, y = direction(outline[0], outline[1]) if len(outline) == 4 else (1, 0)
    along, across = [px * x + py * y for px, py in outline], [py * x - px * y for px, py in outline]
    u, v = (max(along) + min(along)) / 2, (max(across) + min(across)) / 2
    node.set_pos(u * x - v * y, u * y + v * x, 0)
    node.set_h(heading_of((-y, x)))
    node.set_scale(max(along) - min(along), max(across) - min(across), 1)


def _add_names(root: NodePath, plan: Plan) -> None:
    for name, (x, y) in plan.spots.items():
        text = TextNode("name")
        text.set_text(name.upper())
        text.set_align(TextNode.A_center)
        text.set_text_color(1, 1, 1, 0.55)
        node = root.attach_new_node(text.generate())
        node.set_pos_hpr((x, y - LABEL_SIZE / 4, 0.02), (0, -90, 0))
        node.set_scale(LABEL_SIZE)
        node.set_light_off()
        node.set_depth_write(False)
