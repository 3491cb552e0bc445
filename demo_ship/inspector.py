"""Showing how the plugin works: its overlay, and the search delay that makes splices large enough to see."""

import enum

from demo_ship.game import Game

DELAYS = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0)  # seconds
TELLING_DELAY = 1.0  # seconds: what showing splices starts with


class Sight(enum.Enum):
    """What is drawn over the game. The demo draws routes itself, and the rest is the plugin's overlay."""

    NOTHING = enum.auto()
    ROUTES = enum.auto()
    SPLICES = enum.auto()
    EVERYTHING = enum.auto()


class Inspector:
    """Switches the overlay and the delay."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._deck: float | None = None
        self.sight = Sight.NOTHING
        self.legend: dict[str, tuple[float, float, float]] = {}

    def toggle(self, sight: Sight) -> None:
        """Show a sight, or stop showing it. For splices, searches are held back and every monster gives chase."""
        game, before = self._game, self.sight
        self.sight = Sight.NOTHING if sight is before else sight
        game.is_drill = self.sight is Sight.SPLICES
        if Sight.SPLICES in (before, self.sight):
            game.world.search_delay = (game.world.search_delay or TELLING_DELAY) * game.is_drill
        if before is Sight.SPLICES:
            for monster in game.monsters:
                monster.frighten(game.player)  # or the game would resume with the pack on top of the player
        self._show()

    def look_at(self, deck: float | None) -> None:
        """Keep the overlay to the deck at some z, or with None show it on all."""
        if deck != self._deck:
            self._deck = deck
            self._show()

    def change_delay(self, steps: int) -> None:
        """Hold searches back for longer, or for less long."""
        index = DELAYS.index(self._game.world.search_delay) + steps
        self._game.world.search_delay = DELAYS[min(max(index, 0), len(DELAYS) - 1)]

    def _show(self) -> None:
        nav, heights = self._game.nav, None if self._deck is None else (self._deck - 1, self._deck + 1)
        if self.sight is Sight.SPLICES:
            monsters = [monster.agent for monster in self._game.monsters]
            self.legend = nav.show_overlay("splices", agents=monsters, heights=heights, see_through=True, legend=False)
        elif self.sight is Sight.EVERYTHING:
            self.legend = nav.show_overlay(heights=heights, legend=False)
        else:
            self.legend = {}
            nav.hide_overlay()
