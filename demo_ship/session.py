"""One game, with its modes and its picture."""

from collections.abc import Callable

from direct.showbase.ShowBase import ShowBase
from direct.task import Task
from panda3d.core import ClockObject

from demo_ship.bot import Bot
from demo_ship.game import NEWS, Game
from demo_ship.geometry import Point
from demo_ship.inspector import Inspector
from demo_ship.ship import Ship
from demo_ship.storage import ShipFile
from demo_ship.tools import Toolbox
from demo_ship.view.blueprint import Blueprint
from demo_ship.view.camera import Camera
from demo_ship.view.hud import Hud
from demo_ship.view.intents import Intents
from demo_ship.view.stage import Stage
from navplugin import NavError, Settings

DRAW_SORT = 40  # after the plugin has moved everyone (35), and before the frame is drawn (50)


class Session:
    """What the window and the headless run both play."""

    def __init__(self, base: ShowBase, ship: Ship, settings: Settings, file: ShipFile) -> None:
        self._messenger, self.file = base.messenger, file
        self.as_built = ship.layout.copy()  # what a restart begins with
        self.game = Game(base, ship, settings)
        self.bot: Bot | None = None
        self.inspector, self.toolbox = Inspector(self.game), Toolbox(self.game.builder, self.game.docks)
        self.stage, self._blueprint = Stage(self.game), Blueprint(self.game, self.toolbox)
        self._intents = Intents(self.game)
        self.camera, self.hud = Camera(base, self.game), Hud(base, self.game, self.inspector, self.toolbox)
        self.fault = ""  # why the file could not be reloaded, until it can
        self._task = base.taskMgr.add(self._draw, "ship-draw", sort=DRAW_SORT)

    def update(self, wish: Point, is_sneaking: bool, dt: float) -> None:
        """Play the game's part of a frame. The bot, if there is one, overrules the wish."""
        game = self.game
        if self.file.has_changed(dt):
            self._reload()
        game.is_harmless = self.toolbox.is_open or game.is_drill or bool(game.swarm.mites)
        if not game.nav.is_paused:
            wish, is_sneaking = (self.bot.wish(dt), self.bot.is_sneaking) if self.bot else (wish, is_sneaking)
            game.update(wish, is_sneaking, dt)

    def attempt(self, action: Callable[[], object]) -> bool:
        """Do something, or tell the player why it cannot be done. Say whether it was."""
        try:
            action()
        except NavError as error:
            self._messenger.send(NEWS, [str(error)])
            return False
        return True

    def build(self, edit: Callable[[], None]) -> None:
        """Attempt an edit, which a restart will keep."""
        if self.attempt(edit):
            self._keep_changes()

    def toggle_building(self) -> None:
        """Enter build mode, which shows the whole ship; or leave it."""
        self.camera.shows_all = self.toolbox.is_open = not self.toolbox.is_open
        self.toolbox.give_up()

    def toggle_bot(self) -> None:
        """Hand the player over to the bot, or take them back."""
        self.bot = None if self.bot else Bot(self.game)

    def save(self) -> None:
        """Save the ship."""
        path, self.fault = self.file.save(self.game.ship, self.game.seed), ""
        print(f"Saved {path}. Edit it, and the ship changes as you play.", flush=True)
        self._messenger.send(NEWS, [f"Saved {path.name}"])

    def close(self) -> None:
        """Take it all off the screen."""
        self._task.remove()
        for part in (self.hud, self.camera, self.stage, self.game):
            part.close()

    def _draw(self, _task: object) -> int:
        dt = ClockObject.get_global_clock().get_dt()
        self.camera.update(dt)
        self.inspector.look_at(None if self.camera.shows_all else self.game.player.deck)
        self._intents.update(self.inspector.sight, self.camera.wholeness)
        self.stage.update(self.camera.wholeness, 0 if self.game.nav.is_paused else dt)
        self._blueprint.update()
        self.hud.update(self.camera.shows_all, self.bot is not None, self.fault, dt)
        return Task.cont

    def _keep_changes(self) -> None:
        self.as_built = self.game.ship.layout.copy()
        self.game.settle_in()

    def _reload(self) -> None:
        assert self.file.path
        try:
            self.game.ship.load(self.file.path)
        except NavError as error:
            self.fault = str(error).replace(str(self.file.path), self.file.path.name)
            return
        self.fault = ""
        self._keep_changes()
        self._messenger.send(NEWS, [f"Reloaded {self.file.path.name}"])
