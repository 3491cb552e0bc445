"""The keyboard and the mouse."""

import enum
from collections.abc import Callable
from typing import cast

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ButtonThrower, KeyboardButton, ModifierButtons

from demo_ship.game import LURE_RANGE
from demo_ship.geometry import Point, Xyz, moved
from demo_ship.inspector import Sight
from demo_ship.session import Session
from demo_ship.tools import Tool

WALK_KEYS = {
    (0, 1): (KeyboardButton.ascii_key("w"), KeyboardButton.up()),
    (0, -1): (KeyboardButton.ascii_key("s"), KeyboardButton.down()),
    (-1, 0): (KeyboardButton.ascii_key("a"), KeyboardButton.left()),
    (1, 0): (KeyboardButton.ascii_key("d"), KeyboardButton.right()),
}


class Exit(enum.Enum):
    """Why the player ends a session, by the key that does it."""

    RESTART = "r"
    NEW_SHIP = "n"
    QUIT = "escape"


class Controls(DirectObject):
    """Turns keys and clicks into what a session does."""

    def __init__(self, base: ShowBase, session: Session) -> None:
        self.exit: Exit | None = None
        self._session, self._input = session, base.mouseWatcherNode
        self._input.set_modifier_buttons(ModifierButtons())  # or E with Shift held would be "shift-e"
        for path in base.dataRoot.find_all_matches("**/+ButtonThrower"):
            cast(ButtonThrower, path.node()).set_modifier_buttons(ModifierButtons())
        game, inspector = session.game, session.inspector
        actions: dict[str, Callable[[], object]] = {
            "e": lambda: self._play(game.use),
            "space": lambda: self._play(game.drop_crate),
            "q": lambda: self._play(
                lambda: game.throw_lure(moved(game.player.position[:2], game.player.facing, LURE_RANGE))
            ),
            "mouse3": lambda: self._build(session.toolbox.remove),
            "g": lambda: self._build(session.toolbox.turn),
            "k": lambda: self._build(session.toolbox.blow_or_dock),
            "b": session.toggle_building,
            "f5": lambda: session.attempt(session.save),
            "tab": lambda: setattr(session.camera, "shows_all", not session.camera.shows_all),
            "p": session.toggle_bot,
            "l": lambda: inspector.toggle(Sight.ROUTES),
            "t": lambda: inspector.toggle(Sight.SPLICES),
            "o": lambda: inspector.toggle(Sight.EVERYTHING),
            "z": lambda: inspector.change_delay(-1),
            "x": lambda: inspector.change_delay(1),
            "m": game.swarm.grow,
            **{button.name: lambda: None for buttons in WALK_KEYS.values() for button in buttons},
        }
        for key, action in actions.items():
            self.accept(key, self._act, [action])
        self.accept("mouse1", lambda: game.nav.resume() if game.nav.is_paused else self._press())
        self.accept("mouse1-up", self._release)
        for number, tool in enumerate(Tool, 1):
            self.accept(str(number), setattr, [session.toolbox, "tool", tool])
        for reason in Exit:
            self.accept(reason.value, setattr, [self, "exit", reason])
        self.accept("h", lambda: game.nav.resume() if game.nav.is_paused else game.nav.pause())

    def update(self, dt: float) -> None:
        """Play a frame as the held keys and the mouse say."""
        held = [way for way, keys in WALK_KEYS.items() if any(map(self._input.is_button_down, keys))]
        wish: Point = sum(x for x, _ in held), sum(y for _, y in held)
        self._point()
        self._session.update(wish, self._input.is_button_down(KeyboardButton.shift()), dt)

    def _act(self, action: Callable[[], object]) -> None:
        self._session.game.nav.resume()  # any key puts the help away
        action()

    def _play(self, action: Callable[[], None]) -> None:
        if not self._session.game.ending:
            self._session.attempt(action)

    def _build(self, edit: Callable[[], None]) -> None:
        if self._session.toolbox.is_open:
            self._point()
            self._session.build(edit)

    def _press(self) -> None:
        game = self._session.game
        if self._session.toolbox.is_open:
            self._point()
            self._session.toolbox.press()
        elif place := self._under_mouse(game.player.deck):
            self._play(lambda: game.throw_lure(place[:2]))

    def _release(self) -> None:
        if self._session.toolbox.anchor:
            self._build(self._session.toolbox.release)

    def _point(self) -> None:
        """Move the cursor. A drag keeps to the deck that it began on."""
        toolbox = self._session.toolbox
        toolbox.point_at(self._under_mouse(toolbox.anchor[2] if toolbox.anchor else None))

    def _under_mouse(self, z: float | None) -> Xyz | None:
        return self._session.camera.place_under(self._input.get_mouse(), z) if self._input.has_mouse() else None
