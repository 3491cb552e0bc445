"""The keyboard and the mouse."""

from typing import cast

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ButtonThrower, KeyboardButton, ModifierButtons

from demo_ship.camera import Camera
from demo_ship.game import REFUSED, Game
from demo_ship.geometry import Point
from demo_ship.ship import CRATE_SIZE

ARM_REACH = 3.5  # metres within which a key works a door or a crate: enough to shut a door at a run
DOOR_CLICK_REACH = 0.9  # metres
CLICK_HEIGHT = 0.6  # metres: doors and crates are clicked on their bodies, not at their feet

WALK_KEYS = {
    (0, 1): (KeyboardButton.ascii_key("w"), KeyboardButton.up()),
    (0, -1): (KeyboardButton.ascii_key("s"), KeyboardButton.down()),
    (-1, 0): (KeyboardButton.ascii_key("a"), KeyboardButton.left()),
    (1, 0): (KeyboardButton.ascii_key("d"), KeyboardButton.right()),
}


class Controls(DirectObject):
    """Turns keys and clicks into the player's actions."""

    def __init__(self, base: ShowBase, game: Game, camera: Camera) -> None:
        self.wants_to_quit = False
        self._game, self._camera, self._messenger = game, camera, base.messenger
        self._input = base.mouseWatcherNode
        self._input.set_modifier_buttons(ModifierButtons())  # or E with Shift held would be "shift-e"
        for path in base.dataRoot.find_all_matches("**/+ButtonThrower"):
            cast(ButtonThrower, path.node()).set_modifier_buttons(ModifierButtons())
        self.accept("e", self._work_door)
        self.accept("space", game.drop_crate_behind)
        self.accept("x", self._lift_crate)
        self.accept("mouse1", self._click)
        self.accept("escape", self._quit)

    def wish(self) -> Point:
        """Return the way that the held keys point."""
        held = [way for way, keys in WALK_KEYS.items() if any(map(self._input.is_button_down, keys))]
        return sum(x for x, _ in held), sum(y for _, y in held)

    def _work_door(self) -> None:
        if door := self._game.ship.door_near(self._game.player.position, ARM_REACH):
            self._game.toggle_door(door)
        else:
            self._messenger.send(REFUSED, ["No door within reach"])

    def _lift_crate(self) -> None:
        if crate := self._game.ship.crate_near(self._game.player.position, ARM_REACH):
            self._game.ship.remove_crate(crate)
        else:
            self._messenger.send(REFUSED, ["No crate within reach"])

    def _click(self) -> None:
        if not self._input.has_mouse():
            return
        ship, pointer = self._game.ship, self._input.get_mouse()
        point = self._camera.point_under(pointer, CLICK_HEIGHT)
        if crate := ship.crate_near(point, CRATE_SIZE * 0.75):
            ship.remove_crate(crate)
        elif door := ship.door_near(point, DOOR_CLICK_REACH):
            self._game.toggle_door(door)
        else:
            self._game.drop_crate(self._camera.point_under(pointer, 0))

    def _quit(self) -> None:
        self.wants_to_quit = True
