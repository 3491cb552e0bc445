"""Text, in Panda3D's own font."""

import functools
from typing import Literal

from panda3d.core import DynamicTextFont, NodePath, SamplerState, TextFont, TextNode

from demo_ship.view.mesh import Paint, rgba
from demo_ship.view.palette import WHITE

Align = Literal[0, 1, 2, 3, 4, 5]
SMALL, IN_SCENE, LARGE = 28, 48, 80  # pixels to a glyph's height
PANEL = (0.015, 0.025, 0.06, 0.86)


@functools.cache
def _font(pixels: int) -> TextFont:
    """Return the font, drawn for a size: small text is blurred by glyphs made for large."""
    font = TextNode.get_default_font().make_copy()
    if isinstance(font, DynamicTextFont):
        font.clear()
        font.set_pixels_per_unit(pixels)
        font.set_page_size(512, 512)
        font.set_minfilter(SamplerState.FT_linear_mipmap_linear if pixels == IN_SCENE else SamplerState.FT_linear)
    return font


def text_node(text: str, paint: Paint, align: Align, pixels: int) -> TextNode:
    """Return some text, whose glyphs are so many pixels high."""
    node = TextNode("text")
    node.set_font(_font(pixels))
    node.set_text(text)
    node.set_text_color(rgba(paint))
    node.set_align(align)
    return node


class Label:
    """Text on the screen. Its place and size are in `aspect2d`'s units."""

    def __init__(
        self, parent: NodePath, at: tuple[float, float], size: float, align: Align, paint: Paint = WHITE
    ) -> None:
        self.text = text_node("", paint, align, LARGE if size > 0.08 else SMALL)
        self.text.set_shadow(0.04, 0.04)
        self.node = parent.attach_new_node(self.text)
        self.node.set_pos(at[0], 0, at[1])
        self.node.set_scale(size)

    def on_panel(self, paint: tuple[float, float, float, float] = PANEL) -> "Label":
        """Give it a backing, and return it."""
        self.text.clear_shadow()
        self.text.set_card_color(paint)
        self.text.set_card_as_margin(0.6, 0.6, 0.3, 0.25)
        return self

    def write(self, text: str) -> None:
        """Change what it says."""
        if self.text.get_text() != text:  # setting it rebuilds the glyphs
            self.text.set_text(text)
