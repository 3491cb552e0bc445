"""The part of the overlay that is drawn on the screen, rather than in the scene; and the legend there."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from panda3d.core import Camera, LVector3, NodePath, TextNode

from navplugin.panda.overlay.pen import CASING
from navplugin.panda.quads import Colour
from navplugin.panda.viewer.surfaces import Floats

TEXT_SHARE, LEAST_PIXELS = 1 / 46, 12  # the text's height: this share of the window's, but no less than this
LINE = 1.25  # of the text's height, from one line to the next
SCREEN_GAMMA = 2.2
CARD = (*CASING, 0.72)


def projection(frame: NodePath, camera: Any) -> Floats:
    """Return the matrix that takes a frame's points, as rows, to a camera's clip space."""
    return np.array(frame.get_mat(camera) * camera.node().get_lens().get_projection_mat(), float)


class Screen:
    """A node on which a unit is the text's height, from the bottom left of the window."""

    def __init__(self, base: Any) -> None:
        self._base, self.node = base, base.render2d.attach_new_node("navplugin-overlay-text")
        self.node.set_bin("background", 0)  # under the game's own displays
        self.size = (0.0, 0.0)

    def fit(self) -> bool:
        """Follow the window's size, and say whether there is a window."""
        window = self._base.win
        if window is None or min(window.get_x_size(), window.get_y_size()) <= 0:
            return False
        pixels = max(LEAST_PIXELS, TEXT_SHARE * window.get_y_size())
        size = (window.get_x_size() / pixels, window.get_y_size() / pixels)
        if size != self.size:
            self.size = size
            self.node.set_pos(LVector3.rfu(-1, 0, -1))
            self.node.set_scale(LVector3(*map(abs, LVector3.rfu(2 / size[0], 1, 2 / size[1]))))
        return True

    def project(self, points: Floats, frame: NodePath) -> Floats:
        """Return where points of a frame are seen through `base.cam`; NaN for those out of its view."""
        camera = self._camera()
        if camera is None:
            return np.full((len(points), 2), np.nan)
        matrix = projection(frame, camera)
        clip = points @ matrix[:3] + matrix[3]
        is_seen = (abs(clip[:, :3]) < clip[:, 3:]).all(axis=1, keepdims=True)
        shares = (clip[:, :2] / np.where(is_seen, clip[:, 3:], np.nan) + 1) / 2
        regions = camera.node().display_regions
        left, right, bottom, top = regions[0].get_dimensions() if len(regions) else (0, 1, 0, 1)
        return np.array((shares * (right - left, top - bottom) + (left, bottom)) * self.size)

    def view_height(self, frame: NodePath) -> Floats:
        """Return how high the view is at any point of a frame, as a `Pen` takes that; zero with no camera."""
        camera = self._camera()
        if camera is None:
            return np.zeros(4)
        matrix = projection(frame, camera)
        return 2 * matrix[:, 3] / max(float(np.linalg.norm(matrix[:3, 1])), 1e-30)

    def gamma(self) -> float:
        """Return the gamma that the scene's colours will be given, as by simplepbr or an sRGB window; 1 for none."""
        camera = self._camera()
        buffers = [region.window.get_fb_properties() for region in camera.node().display_regions] if camera else []
        return SCREEN_GAMMA if any(each.float_color or each.srgb_color for each in buffers) else 1.0

    def add_text(self, parent: NodePath, colour: Colour) -> tuple[TextNode, NodePath]:
        """Add a line of text on a dark card."""
        text = TextNode("text")
        text.set_text_color(*colour, 1)
        text.set_card_color(*CARD)
        text.set_card_as_margin(0.25, 0.25, 0.1, 0.1)
        return text, parent.attach_new_node(text)

    def _camera(self) -> Any:
        camera = self._base.cam
        return camera if camera and isinstance(camera.node(), Camera) else None


class Legend:
    """The name of each colour, in that colour, at the bottom right."""

    def __init__(self, screen: Screen, colours: Mapping[str, Colour]) -> None:
        self._screen, self.node = screen, screen.node.attach_new_node("legend")
        for line, (name, colour) in enumerate(reversed(list(colours.items()))):
            text, node = screen.add_text(self.node, (0.95, 0.95, 0.95))
            text.set_wtext(name)
            text.set_card_actual(-1.9, 7.2, -0.35, LINE - 0.35)
            swatch, patch = screen.add_text(self.node, colour)
            swatch.set_wtext(" ")
            swatch.set_card_color(*colour, 1)
            swatch.set_card_actual(-1.55, -0.35, 0.0, 0.55)
            for order, each in enumerate((node, patch)):
                each.set_pos(LVector3.rfu(0, 0, line * LINE))
                each.set_bin("background", 1 + order)

    def update(self) -> None:
        """Keep to the corner."""
        self.node.set_pos(LVector3.rfu(self._screen.size[0] - 7.7, 0, 0.85))
