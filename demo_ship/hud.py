"""What is written over the picture: the catch count, the help, passing messages and any fault in the ship's file."""

from typing import Literal

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, NodePath, TextNode, TransparencyAttrib

from demo_ship.game import CAUGHT, REFUSED, RELOADED, Game
from demo_ship.ship import MODULE
from navplugin import Door, Event, EventKind

HELP = (
    "WASD / arrows: run      E: shut or open a door      Space: drop a crate      X: lift a crate\n"
    "Click: door or crate, anywhere      R: routes      Tab: whole ship      H: help      Esc: quit"
)
MESSAGE_TIME = 2.5  # seconds
FAULT_WIDTH = 44  # letter heights, at which its text wraps
FLASH_TIME = 0.6  # seconds
FLASH_OPACITY = 0.5


class Hud(DirectObject):
    """Listens to the game, and to the plugin, through Panda3D's messenger."""

    def __init__(self, base: ShowBase, game: Game) -> None:
        self._game = game
        self._catches = _label(base.a2dTopLeft, (0.05, -0.1), 0.07, TextNode.A_left)
        self._figures = _label(base.a2dTopRight, (-0.05, -0.08), 0.042, TextNode.A_right)
        self._message = _label(base.a2dTopCenter, (0, -0.2), 0.06, TextNode.A_center)
        self._fault = _label(base.a2dTopCenter, (0, -0.32), 0.052, TextNode.A_center)
        self._fault.set_card_color(0.4, 0.03, 0.03, 0.9)
        self._fault.set_wordwrap(FAULT_WIDTH)
        self._help = _label(base.a2dBottomCenter, (0, 0.1), 0.044, TextNode.A_center)
        self._help.set_text(HELP)
        self._message_left = self._flash_left = 0.0

        card = CardMaker("flash")
        card.set_frame_fullscreen_quad()
        self._flash = base.render2d.attach_new_node(card.generate())
        self._flash.set_transparency(TransparencyAttrib.M_alpha)

        self.accept(CAUGHT, self._on_caught)
        self.accept(REFUSED, self._say)
        self.accept(EventKind.DOOR_OPENED.value, self._on_pried)
        self.accept(RELOADED, self._say, [f"Reloaded {game.ship.file.name}"])

    def toggle_help(self) -> None:
        """Hide the help, or show it again."""
        self._help.set_text("" if self._help.get_text() else HELP)

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        stats = self._game.nav.world.stats
        _write(self._catches, f"Caught: {self._game.tally['catches']}")
        _write(self._figures, f"{stats.searches} searches, {stats.splices} splices")
        fault = self._game.fault.replace(str(self._game.ship.file), self._game.ship.file.name)
        _write(self._fault, fault and f"{fault}\nThe ship stays as it was until that is mended.")
        self._message_left -= dt
        self._flash_left -= dt
        if self._message_left <= 0:
            _write(self._message, "")
        if self._flash_left > 0:
            self._flash.set_color(0.9, 0.05, 0.05, FLASH_OPACITY * self._flash_left / FLASH_TIME)
            self._flash.show()
        else:
            self._flash.hide()

    def _say(self, message: str) -> None:
        self._message.set_text(message)
        self._message_left = MESSAGE_TIME

    def _on_pried(self, event: Event) -> None:
        assert isinstance(event.other, Door)
        self._say(f"A brute pried the {event.other.name.removeprefix(f'{MODULE}/')} open")

    def _on_caught(self) -> None:
        self._say("Caught! Beamed to the safest room")
        self._flash_left = FLASH_TIME


def _label(corner: NodePath, offset: tuple[float, float], size: float, align: Literal[0, 1, 2]) -> TextNode:
    text = TextNode("label")
    text.set_align(align)
    text.set_text_color(0.88, 0.94, 1, 1)
    text.set_card_color(0.01, 0.015, 0.035, 0.75)
    text.set_card_as_margin(0.4, 0.4, 0.15, 0.1)
    node = corner.attach_new_node(text)
    node.set_pos(offset[0], 0, offset[1])
    node.set_scale(size)
    return text


def _write(label: TextNode, text: str) -> None:
    if label.get_text() != text:  # setting it rebuilds the glyphs
        label.set_text(text)
