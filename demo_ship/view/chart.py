"""A small plan of both decks in a corner of the screen, with a dot for everyone on them."""

from panda3d.core import NodePath, TextNode

from demo_ship.crew import Plight
from demo_ship.decks import DECK_NAMES, LOWER, UPPER, Deck
from demo_ship.game import Game
from demo_ship.geometry import Xyz, anticlockwise, bounds, circle, rectangle
from demo_ship.ship import POD, cabin_at
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import CYAN, GREEN, GREY, PINK, RED, WHITE, Colour, shaded
from demo_ship.view.text import PANEL, Label

WIDTH, ROW = 0.62, 0.3  # of the chart and of one deck on it, in `aspect2d`'s units
BORDER = 0.03
FLOOR_COLOUR = (0.27, 0.32, 0.44)
ELSEWHERE = 0.5  # the light on the deck that the player is not on


class Chart:
    """Hangs from the top right corner of a node."""

    def __init__(self, corner: NodePath, game: Game) -> None:
        self._game = game
        self.node = corner.attach_new_node("chart")
        self.node.set_pos(-WIDTH - BORDER, 0, -2 * ROW - 2 * BORDER)
        flat = self.node.attach_new_node("flat")
        flat.set_p(90)  # meshes are drawn in x and y
        panel = Mesh("panel")
        panel.add_flat(rectangle((WIDTH / 2, ROW + BORDER / 2), WIDTH, 2 * ROW + BORDER), 0, PANEL)
        panel.attach_to(flat, is_clear=True)
        self._plans, self._dots = flat.attach_new_node("plans"), flat.attach_new_node("dots")
        self._drawn: tuple[object, ...] = ()
        self._scale, self._low = 1.0, (0.0, 0.0)
        self._names = {
            z: Label(self.node, (WIDTH - 0.015, _foot(z) + ROW - 0.02), 0.032, TextNode.A_right) for z in DECK_NAMES
        }
        self._monsters = [self._dot(RED, 0.006 + 0.007 * monster.breed.radius) for monster in game.monsters]
        self._crew = [self._dot((1, 1, 1), 0.011) for _ in game.crew]
        self._player = self._dot(WHITE, 0.015)

    def update(self) -> None:
        """Show where everyone is now."""
        game = self._game
        if (state := (*game.ship.decks.values(), game.player.deck)) != self._drawn:
            self._drawn = state
            self._draw_plans()
        self._put(self._player, game.player.position)
        for dot, monster in zip(self._monsters, game.monsters, strict=True):
            self._put(dot, monster.agent.position)
        for dot, mate in zip(self._crew, game.crew, strict=True):
            self._put(dot, mate.position)
            dot.set_color_scale(*(PINK if mate.plight is Plight.COCOONED else GREEN), 1)
            if mate.is_gone:
                dot.hide()

    def _draw_plans(self) -> None:
        ship = self._game.ship
        self._low, high = bounds([corner for deck in ship.decks.values() for corner in (deck.low, deck.high)])
        self._scale = min((WIDTH - BORDER) / (high[0] - self._low[0]), (ROW - BORDER / 2) / (high[1] - self._low[1]))
        self._plans.get_children().detach()
        for z, deck in ship.decks.items():
            is_here = z == self._game.player.deck
            plan = self._plan(deck, 1 if is_here else ELSEWHERE).attach_to(self._plans)
            plan.set_scale(self._scale)
            self._put(plan, (0, 0, z))
            self._names[z].write(DECK_NAMES[z].split()[0].upper())
            self._names[z].text.set_text_color(*(CYAN if is_here else shaded(GREY, 0.7)), 1)

    def _plan(self, deck: Deck, light: float) -> Mesh:
        plan = Mesh("plan")
        for floor in deck.floors:
            plan.add_shape(floor, 0, shaded((0.2, 0.55, 0.3) if floor is deck.rooms.get(POD) else FLOOR_COLOUR, light))
        for lift in self._game.ship.lifts:
            for stop in (stop for stop in lift.stops if stop[2] == deck.z):
                plan.add_shape(anticlockwise(cabin_at(lift, stop)), 0, CYAN)
        return plan

    def _dot(self, colour: Colour, radius: float) -> NodePath:
        dot = Mesh("dot")
        dot.add_flat(circle((0, 0), radius, 10), 0, colour)
        return dot.attach_to(self._dots)

    def _put(self, node: NodePath, place: Xyz) -> None:
        x, y = (BORDER / 2 + (at - low) * self._scale for at, low in zip(place, self._low, strict=False))
        node.set_pos(x, y + _foot(place[2]), 0)


def _foot(z: float) -> float:
    """Return how far up the chart a deck starts, or a lift has come."""
    return ROW * (z - LOWER) / (UPPER - LOWER)
