"""Shows a layout, one deck at a time if need be, and a path through it."""

import math

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath, TextNode, TransparencyAttrib

from navplugin.errors import NavError, PointLike, Xyz, point
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.outlines import Xy, inner_point
from navplugin.layout.parts import Door, Room, levels_at
from navplugin.panda.quads import Quads, beams
from navplugin.panda.viewer.camera import OrbitCamera
from navplugin.panda.viewer.sketch import Sketch
from navplugin.panda.viewer.surfaces import spelled
from navplugin.sim.registry import MAX_RADIUS_CELLS
from navplugin.world.paths import Path
from navplugin.world.world import World, simulation_of

USUAL_RADIUS, USUAL_RADIUS_CELLS = 0.4, 2  # the lesser is the default, which suits small models too
BACKGROUND = (0.07, 0.08, 0.11, 1)
PATH, START, GOAL = (1.0, 0.25, 0.1), (0.2, 1.0, 0.3), (1.0, 0.9, 0.1)
HIDDEN_OPACITY = 0.4  # of a path where it runs under a deck
PATH_WIDTH, POST_HEIGHT, NAME_HEIGHT = 0.009, 0.09, 0.036  # in halves of the screen's height
TEXT_HEIGHT = 0.042
MAX_NAMES = 200  # rooms; with more, their names would only hide the level


class Viewer:
    """A layout in a ShowBase's scene.

    Attributes:
        ends: The path's start and goal, as far as they have been chosen.
        path: The route between them, if there is one.
        deck: The highest that is shown, counting from 1; or None for all.
    """

    def __init__(self, base: ShowBase, layout: Layout, title: str, radius: float | None, *, from_above: bool) -> None:
        assert base.camera is not None
        self._base, self._layout, self._title, self._world = base, layout, title, World(layout)
        radius = radius or min(USUAL_RADIUS, USUAL_RADIUS_CELLS * layout.cell_size)
        self.radius = simulation_of(self._world).registry.checked_radius(radius)
        self.ends: list[Xyz] = []
        self.path: Path | None = None
        self.deck: int | None = None
        self._sketch = Sketch(self._world)
        self._quads = self._sketch.quads(self.radius)
        self._shut = [part for name in layout if isinstance(part := layout[name], Door) and not part.is_open]
        corners = self._quads.corners.reshape(-1, 3)
        self._origin = (corners.min(axis=0) + corners.max(axis=0)) / 2
        self.camera = OrbitCamera(base.camera, corners - self._origin, base.get_aspect_ratio())
        self.camera.frame(from_above)
        base.camNode.set_lens(self.camera.lens)
        base.set_background_color(*BACKGROUND)
        base.render.set_two_sided(True)
        self._level, self._marks = NodePath("level"), NodePath("marks")
        self._caption = add_text(base.a2dTopLeft, -1.6 * TEXT_HEIGHT)
        self._draw_level()

    @property
    def deck_count(self) -> int:
        """How many decks the level has."""
        return len(self._sketch.decks)

    @property
    def outcome(self) -> str:
        """The path in words."""
        ends = [spelled(end, self._layout.cell_size) for end in self.ends]
        if len(ends) < 2:
            return "".join(f"from {end}" for end in ends)
        if self.path:
            return f"from {ends[0]} to {ends[1]}: {self.path.length:.5g} long"
        none = f"no route from {ends[0]} to {ends[1]} for radius {self.radius:.3g}"
        for word, end in zip(("start", "goal"), self.ends, strict=True):
            if self._world.find_path(end, end, self.radius) is None:
                return f"{none}: there is no place to stand at the {word}"
        return none

    def show_path(self, *ends: PointLike) -> None:
        """Mark a start, and find the path from it if there is a goal too. With neither, show none."""
        self.ends = []
        for end in ends:
            given = point("a path's end", end, self.ends[0][2] if self.ends else 0.0)
            self.ends.append(self._sketch.grounded(given, math.inf))
        self.path = self._world.find_path(self.ends[0], self.ends[1], self.radius) if len(self.ends) == 2 else None
        self.draw_marks()

    def show_deck(self, deck: int | None) -> None:
        """Leave out all that is above a deck, or with None nothing."""
        if deck is not None and not 1 <= deck <= self.deck_count:
            heights = ", ".join(f"{z:.4g}" for z in self._sketch.decks)
            raise NavError(f"there is no deck {deck}: the level has {self.deck_count}, at z = {heights}")
        self.deck = deck
        self._draw_level()

    def set_radius(self, radius: float) -> None:
        """Show the floor and the path for another size of agent, kept within the sizes that searches take."""
        cell = self._layout.cell_size
        self.radius = min(max(radius, cell / 8), MAX_RADIUS_CELLS * cell)
        self._redraw()

    def toggle_doors(self) -> None:
        """Open the doors that the level has shut, or shut them again."""
        for door in self._shut:
            (door.close if door.is_open else door.open)()
        self._redraw()

    def floor_at(self, position: Xy) -> Xyz | None:
        """Return the point of floor that is seen at a position on the screen."""
        start, way = self.camera.ray(position)
        return self._sketch.hit(start + self._origin, way, self._highest())

    def pivot_on_floor(self) -> None:
        """Make the camera orbit the floor that is in the middle of the screen, if any is."""
        if found := self.floor_at((0, 0)):
            self.camera.pivot_at_depth_of(found - self._origin)

    def draw_marks(self) -> None:
        """Draw what keeps its size on the screen: the path, its ends, and the rooms' names."""
        self._marks.remove_node()
        self._marks, scale = self._base.render.attach_new_node("marks"), self.camera.half_height
        width, points = PATH_WIDTH * scale, self.path.points if self.path else np.zeros((0, 3))
        lifted = points + np.array([0, 0, self._layout.headroom / 20])
        groups = [beams(lifted[:-1], lifted[1:], width, width, PATH, 0)]
        for end, colour in zip(self.ends, (START, GOAL), strict=False):
            groups.append(beams(end, end, 2.2 * width, POST_HEIGHT * scale, colour, 0))
        faces = Quads.joined(groups).node(self._origin)
        self._marks.attach_new_node(faces)
        ghost = _in_front(self._marks.attach_new_node("ghost"))
        ghost.attach_new_node(faces)
        ghost.set_alpha_scale(HIDDEN_OPACITY)
        for room in self._rooms_in_sight():
            self._add_name(room, NAME_HEIGHT * scale)
        decks = f"{self.deck_count} deck{'s' * (self.deck_count != 1)}"
        if self.deck:
            decks = f"deck {self.deck} of {self.deck_count}, at z = {self._sketch.decks[self.deck - 1]:.4g}"
        self._caption.set_text(f"{self._title}: {decks}; radius {self.radius:.3g}\n{self.outcome}".strip())

    def _highest(self) -> float:
        is_cut = self.deck is not None and self.deck < self.deck_count
        return self._sketch.decks[self.deck - 1] + self._layout.headroom / 2 if self.deck and is_cut else math.inf

    def _redraw(self) -> None:
        self._quads = self._sketch.quads(self.radius)
        self._draw_level()
        self.show_path(*self.ends)

    def _draw_level(self) -> None:
        self._level.remove_node()
        shown = self._quads.between(-math.inf, self._highest())
        self._level = self._base.render.attach_new_node(shown.node(self._origin))
        self.draw_marks()

    def _rooms_in_sight(self) -> list[Room]:
        """Return the rooms that are shown, and whose middles no other hides from the camera."""
        shown = [
            part
            for part in store_of(self._layout).parts.values()
            if isinstance(part, Room) and part.z <= self._highest()
        ]
        if len(shown) > MAX_NAMES:
            return []
        along_x, along_y, down = self.camera.ray((0, 0))[1].tolist()

        def is_hidden(room: Room) -> bool:
            x, y = inner_point(room.outline)
            steps = {each: (each.z - room.z) / down for each in shown if each.z > room.z}
            return any(levels_at(each, x + step * along_x, y + step * along_y) for each, step in steps.items())

        return [room for room in shown if not is_hidden(room)]

    def _add_name(self, room: Room, size: float) -> None:
        text = TextNode("name")
        text.set_text(room.name)
        text.set_align(TextNode.A_center)
        text.set_shadow(0.06, 0.06)
        node = _in_front(self._marks.attach_new_node(text))
        node.set_pos(*(np.array([*inner_point(room.outline), room.z]) - self._origin).tolist())
        node.set_scale(size)
        node.set_billboard_point_eye()


def add_text(corner: NodePath, height: float) -> TextNode:
    """Put a label at some height above a left-hand corner of the screen."""
    text = TextNode("text")
    text.set_text_color(0.9, 0.94, 1, 1)
    text.set_card_color(*BACKGROUND[:3], 0.8)
    text.set_card_as_margin(0.3, 0.3, 0.1, 0.1)
    node = corner.attach_new_node(text)
    node.set_pos(TEXT_HEIGHT, 0, height)
    node.set_scale(TEXT_HEIGHT)
    return text


def _in_front(node: NodePath) -> NodePath:
    node.set_depth_test(False)
    node.set_depth_write(False)
    node.set_bin("fixed", 0)
    node.set_transparency(TransparencyAttrib.M_alpha)
    return node
