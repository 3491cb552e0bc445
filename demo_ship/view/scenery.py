"""What does not move on a deck: its floor, walls, furniture and the names of its rooms."""

import itertools
import math

from panda3d.core import NodePath, TextNode, TextureStage

from demo_ship.assets import copy_model
from demo_ship.decks import Deck
from demo_ship.geometry import (
    Outline,
    Segment,
    between,
    bounds,
    contains,
    direction,
    heading_of,
    middle,
    moved,
    outward,
)
from demo_ship.ship import POD
from demo_ship.view import hull
from demo_ship.view.lightmap import Lightmap
from demo_ship.view.mesh import Mesh, sunlight
from demo_ship.view.palette import GREEN, Colour, shaded
from demo_ship.view.text import IN_SCENE, text_node
from demo_ship.walls import SEAM, SHARPEST_MITRE, corridor_floors

WALL_HEIGHT = hull.TOP + 0.12  # metres: cut away, so that nobody is hidden behind one
WALL_THICKNESS = 0.26  # metres, all of it behind the line that the layout knows
PARTITION_THICKNESS = 0.16  # metres, half on each side of the line
WALL_PANEL = 1.5  # metres of wall that are lit as one
BLOCK_HEIGHT = 0.9  # metres: of a fixture that has no model
MODELS = ("bed", "console", "locker", "planter", "reactor", "table", "tank")  # each is one metre square
TRIM = (0.68, 0.82)  # metres above the deck between which the light strips on a wall run
RIB_SPACING = 0.55  # metres, along a duct
LABEL_SIZE = 1.05  # metres

WALL_COLOUR = (0.3, 0.34, 0.45)
WALL_TOP_COLOUR = (0.55, 0.61, 0.73)
DUCT_COLOUR, RIB_COLOUR = (0.55, 0.12, 0.1), (0.85, 0.35, 0.28)
SPILL_COLOUR = (0.55, 1.0, 0.2)


def build_deck(root: NodePath, deck: Deck) -> NodePath:
    """Put a deck under a node, and return it."""
    node, lightmap = root.attach_new_node("scenery"), Lightmap(deck)
    node.set_z(deck.z)
    _add_floor(node, deck, lightmap)
    _add_walls(node, deck, lightmap)
    for add in (hull.add_hull, _add_marks, _add_ducts, _add_fixtures, _add_names):
        add(node, deck)
    return node


def _add_floor(root: NodePath, deck: Deck, lightmap: Lightmap) -> None:
    floors = Mesh("floor")
    for floor in deck.floors:
        floors.add_shape(floor, 0, (1, 1, 1))  # where two overlap they show the same pixels, so they cannot flicker
    node = floors.attach_to(root)
    (left, bottom), (width, depth) = deck.low, lightmap.covered
    node.set_texture(lightmap.texture())
    node.set_tex_scale(TextureStage.get_default(), 1 / width, 1 / depth)
    node.set_tex_offset(TextureStage.get_default(), -left / width, -bottom / depth)


def _add_marks(root: NodePath, deck: Deck) -> None:
    marks = Mesh("marks")
    for area in deck.areas:
        rim = [(*corner, 0.01) for corner in (*area, area[0])]
        marks.add_fan([(*middle(area), 0.01), *rim], [(*SPILL_COLOUR, 0.15), *[(*SPILL_COLOUR, 0.45)] * len(rim)])
    if pod := deck.rooms.get(POD):
        marks.add_ring(middle(pod), (0, 1.15), 0.01, ((*GREEN, 0.15), (*GREEN, 0.5)))
        marks.add_ring(middle(pod), (1.25, 1.4), 0.01, (GREEN, GREEN))
    marks.attach_to(root, is_clear=True).set_bin("fixed", 0)


def _add_ducts(root: NodePath, deck: Deck) -> None:
    """Roof each duct with ribs, between which a skitter shows; and put a grille at each end."""
    ribs = Mesh("ducts")
    for duct in deck.ducts:
        for leg in itertools.pairwise(at[:2] for at in duct.points):
            count = math.ceil(math.dist(*leg) / RIB_SPACING)
            for rib in range(count):
                start, near, end = (between(*leg, (rib + share) / count) for share in (0, 0.25, 1))
                if not any(contains(room, start) for room in deck.rooms.values()):
                    ribs.add_flat(corridor_floors((start, end), duct.width)[0], 0.02, DUCT_COLOUR)
                    ribs.add_flat(corridor_floors((start, near), duct.width)[0], WALL_HEIGHT, RIB_COLOUR)
        for x, y, _ in (duct.points[0], duct.points[-1]):
            copy_model("grille", root).set_pos(x, y, 0)
    ribs.attach_to(root)


def _add_walls(root: NodePath, deck: Deck, lightmap: Lightmap) -> None:
    walls = Mesh("walls")
    for wall in deck.walls:
        block = _footprint(wall, deck.walls)
        walls.add_flat(block, WALL_HEIGHT, WALL_TOP_COLOUR)
        walls.add_skirt(block, block, 0, WALL_HEIGHT, WALL_COLOUR)
        if outward(wall)[1] > -0.8:  # the camera cannot see the others' faces
            _add_panels(walls, wall, lightmap)
    for line in deck.partitions:
        walls.add_block(corridor_floors(line, PARTITION_THICKNESS)[0], 0, WALL_HEIGHT, WALL_TOP_COLOUR)
    walls.attach_to(root)


def _add_panels(walls: Mesh, wall: Segment, lightmap: Lightmap) -> None:
    """Face a wall with panels that take the colour of the lamps, each with a light strip."""
    count, (x, y) = math.ceil(math.dist(*wall) / WALL_PANEL), outward(wall)

    def add(shares: tuple[float, float], proud: float, bottom: float, top: float, colours: list[Colour]) -> None:
        b, a = (moved(between(*wall, share / count), (x, y), -proud) for share in shares)
        walls.add_fan([(*a, bottom), (*b, bottom), (*b, top), (*a, top)], [*colours[:1] * 2, *colours[-1:] * 2])

    for panel in range(count):
        light = lightmap.light_at(moved(between(*wall, (panel + 0.5) / count), (x, y), -0.8))
        lit = shaded(light, 1.5 * sunlight((-x, -y)))
        add((panel + 0.03, panel + 0.97), 0.02, 0.05, WALL_HEIGHT - 0.08, [shaded(lit, 0.5), lit])
        add((panel + 0.25, panel + 0.75), 0.04, *TRIM, [shaded(light, 1.25 / max(light))])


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


def _add_fixtures(root: NodePath, deck: Deck) -> None:
    fixtures, blocks = root.attach_new_node("fixtures"), Mesh("blocks")
    for name, outline in deck.fixtures.items():
        if (model := name.partition(" ")[0].lower()) in MODELS:
            _stretch(copy_model(model, fixtures), outline)
        else:
            blocks.add_block(outline, 0, BLOCK_HEIGHT, WALL_COLOUR)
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


def _add_names(root: NodePath, deck: Deck) -> None:
    names = root.attach_new_node("names")
    for name, outline in deck.rooms.items():
        (x, y), ((left, _), (right, top)) = middle(outline), bounds(outline)
        if name == POD or any(contains(each, (x, y)) for each in (*deck.fixtures.values(), *deck.areas)):
            y = (y + 2.4 * top) / 3.4 - (0.5 if name == POD else 0)
        text = text_node(name.upper(), (1, 1, 1, 0.7), TextNode.A_center, IN_SCENE)
        size = min(LABEL_SIZE, (0.5 if name == POD else 0.72) * (right - left) / max(1, text.get_width()))
        names.attach_new_node(text.generate()).set_pos_hpr_scale((x, y - size / 4, 0.02), (0, -90, 0), (size,) * 3)
    names.flatten_strong()
    names.set_light_off()
    names.set_depth_write(False)
    names.set_bin("fixed", 1)
