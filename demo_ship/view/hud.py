"""What is written over the picture."""

import math

from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath, TextNode

from demo_ship.crew import Plight
from demo_ship.decks import DECK_NAMES
from demo_ship.game import CREW_NEEDED, GRACE_TIME, NEWS, SHIELDS, Ending, Game
from demo_ship.geometry import circle, rectangle
from demo_ship.inspector import Inspector, Sight
from demo_ship.swarm import BROOD, MOST
from demo_ship.tools import Tool, Toolbox
from demo_ship.view.chart import Chart
from demo_ship.view.help import add_help
from demo_ship.view.mesh import Mesh
from demo_ship.view.meter import Meter
from demo_ship.view.palette import CYAN, GREEN, GREY, PINK, RED, WHITE, YELLOW
from demo_ship.view.text import PANEL, Label
from navplugin import Door, Lift, Obstacle

KEYS = "WASD run    E use    Tab decks    B build    T splices    O overlay    M crowd    H help"
BUILD_KEYS = "1 to 6 tool    Left add    Right remove    G turn module    K blow off, dock    F5 save    B done"
SPLICE = (
    "A monster runs on while its search is under way,\n"
    "so the answer starts where it WAS. A splice puts its\n"
    "trail in front of that answer, and pulls the line\n"
    "straight: no second search, and no turning back."
)
ENDINGS = {
    Ending.ESCAPED: ("ESCAPED", GREEN),
    Ending.KILLED: ("THEY GOT YOU", RED),
    Ending.CREW_LOST: ("THE CREW IS LOST", RED),
}
UNLIT = (0.2, 0.24, 0.33)
PIPS = {Plight.SAVED: GREEN, Plight.FOLLOWING: WHITE, Plight.BOARDING: WHITE, Plight.COCOONED: PINK, Plight.LOST: RED}
NEWS_TIME = 3.0  # seconds
FAULT_WIDTH, SIDE_WIDTH = 40, 14  # letter heights, at which a fault and the news at the side wrap
LEGEND_LINE, LEGEND_WIDTH = 0.056, 0.5
PAGE_ASPECT = 1.35  # in a narrower window, what is in the middle shrinks to fit


class Hud(DirectObject):
    """Reads the game, and listens for its news."""

    def __init__(self, base: ShowBase, game: Game, inspector: Inspector, toolbox: Toolbox) -> None:
        self._base, self._game, self._inspector, self._toolbox = base, game, inspector, toolbox
        corners = (base.a2dTopLeft, base.a2dTopRight, base.a2dBottomRight, base.a2dBottomCenter, base.aspect2d)
        self._roots = [corner.attach_new_node("hud") for corner in (*corners, base.render2d)]
        top_left, top_right, bottom_right, bottom, middle, screen = self._roots
        self._status, self._centred = top_left, (bottom, middle)
        panel = Mesh("panel")
        panel.add_flat(rectangle((0.385, -0.215), 0.72, 0.38), 0, PANEL)
        panel.attach_to(top_left, is_clear=True).set_p(90)
        self._place = Label(top_left, (0.05, -0.088), 0.052, TextNode.A_left, CYAN)
        self._task = Label(top_left, (0.05, -0.155), 0.048, TextNode.A_left)
        self._shields = _pips(top_left, -0.23, "SHIELDS", SHIELDS)
        self._crew = _pips(top_left, -0.295, "CREW", len(game.crew))
        self._kit = Label(top_left, (0.05, -0.372), 0.04, TextNode.A_left, GREY)
        self._figures = Label(top_left, (0.052, -0.47), 0.044, TextNode.A_left, YELLOW).on_panel()
        self._chart, self._meter = Chart(top_right, game), Meter(game.world)
        self._legend = bottom_right.attach_new_node("legend")
        self._legend_shown: dict[str, tuple[float, float, float]] = {}
        self._keys = Label(bottom, (0, 0.04), 0.042, TextNode.A_center, GREY).on_panel()
        self._prompt = Label(bottom, (0, 0.135), 0.05, TextNode.A_center, YELLOW).on_panel()
        self._news = Label(bottom, (0, 0.23), 0.054, TextNode.A_center).on_panel()
        self._side_news = Label(top_right, (-0.06, -0.09), 0.05, TextNode.A_right).on_panel()  # clear of the whole ship
        self._side_news.text.set_wordwrap(SIDE_WIDTH)
        self._fault = Label(middle, (0, 0.5), 0.05, TextNode.A_center).on_panel((0.4, 0.03, 0.03, 0.9))
        self._fault.text.set_wordwrap(FAULT_WIDTH)
        self._banner = Label(middle, (0, 0.42), 0.17, TextNode.A_center).on_panel()
        self._help, self._edges = add_help(middle), _red_edges(screen)
        self._tidings, self._news_left = "", 0.0
        self.accept(NEWS, self._tell)

    def update(self, shows_all: bool, is_bot_playing: bool, fault: str, dt: float) -> None:
        """Move on by dt seconds."""
        game = self._game
        self._update_status(is_bot_playing)
        self._update_figures()
        self._keys.write(BUILD_KEYS if self._toolbox.is_open else KEYS)
        self._prompt.write(self._prompt_text(is_bot_playing))
        self._fault.write(fault and f"{fault}\nThe ship stays as it was until that is mended.")
        self._news_left -= dt
        for label in (self._news, self._side_news):
            label.write(self._tidings if self._news_left > 0 and shows_all == (label is self._side_news) else "")
        if game.ending:
            self._banner.write(ENDINGS[game.ending][0])
            self._banner.text.set_text_color(*ENDINGS[game.ending][1], 1)
        is_alarm = game.launch_at and not game.ending
        alarm = 0.45 + 0.3 * math.sin(game.world.time * 6) if is_alarm else 0
        redness = max(alarm, 1 - 2 * (game.world.time - game.hit_at) / GRACE_TIME)
        self._edges.set_alpha_scale(redness)
        _show(self._edges, redness > 0)
        _show(self._help, game.nav.is_paused)
        _show(self._status, not game.nav.is_paused)
        _show(self._chart.node, not shows_all and not game.nav.is_paused)
        if not shows_all:
            self._chart.update()
        for root in self._centred:
            root.set_scale(min(1, self._base.a2dRight / PAGE_ASPECT))

    def close(self) -> None:
        """Take it off the screen."""
        self.ignore_all()
        for root in self._roots:
            root.remove_node()

    def _update_status(self, is_bot_playing: bool) -> None:
        game = self._game
        room = game.ship.layout.room_at(game.player.position)
        self._place.write(f"{DECK_NAMES[game.player.deck]}{f': {room.name}' if room else ''}".upper())
        self._task.write(self._task_text())
        self._kit.write(f"CRATES  {game.crates}     SHIP  {game.seed}{'     BOT PLAYS' * is_bot_playing}")
        for number, pip in enumerate(self._shields):
            pip.set_color_scale(*(CYAN if number < game.shields else UNLIT), 1)
        for pip, mate in zip(self._crew, game.crew, strict=True):
            pip.set_color_scale(*PIPS.get(mate.plight, UNLIT), 1)

    def _task_text(self) -> str:
        game, saved = self._game, self._game.count(Plight.SAVED)
        if game.ending:
            return f"{saved} of the crew aboard"
        if game.is_harmless:
            return "Practice: nobody gets hurt"
        if game.launch_at:
            left = game.launch_at - game.world.time
            return f"Launch in {math.ceil(left)}: hold out!" if left > 0 else "Get back to the pod!"
        missing = CREW_NEEDED - saved - game.count(Plight.FOLLOWING, Plight.BOARDING)
        return f"Find {missing} more of the crew" if missing > 0 else "Go to the escape pod"

    def _update_figures(self) -> None:
        game, sight = self._game, self._inspector.sight
        self._meter.count_frame()
        lines = [self._meter.text] * (bool(game.swarm.mites) or sight is Sight.EVERYTHING)
        if game.swarm.mites:
            lines.append("M: clear them" if game.swarm.is_full else f"M: {BROOD} more; at {MOST}, clear them")
        if game.world.search_delay or sight is Sight.SPLICES:
            lines.append(f"search delay {game.world.search_delay:g} s (Z, X)\n{game.world.stats.splices} splices")
        lines += [SPLICE] * (sight is Sight.SPLICES and not self._toolbox.is_open)
        for number, tool in enumerate(Tool if self._toolbox.is_open else (), 1):
            is_held = tool is self._toolbox.tool
            lines.append(f"{number}  {tool.name}: {tool.value}" if is_held else f"{number}  {tool.name.lower()}")
        self._figures.write("\n".join(lines))
        if self._legend_shown is not self._inspector.legend:
            self._legend_shown = self._inspector.legend
            self._write_legend()

    def _write_legend(self) -> None:
        self._legend.get_children().detach()
        if not self._legend_shown:
            return
        height, swatches = (len(self._legend_shown) + 0.6) * LEGEND_LINE, Mesh("swatches")
        self._legend.set_pos(-LEGEND_WIDTH - 0.03, 0, height + 0.11)
        swatches.add_flat(rectangle((LEGEND_WIDTH / 2, -height / 2), LEGEND_WIDTH, height), 0, PANEL)
        for row, colour in enumerate(self._legend_shown.values(), 1):
            swatches.add_flat(rectangle((0.06, 0.012 - row * LEGEND_LINE), 0.07, 0.022), 0, colour)
        swatches.attach_to(self._legend, is_clear=True).set_p(90)
        for row, name in enumerate(self._legend_shown, 1):
            Label(self._legend, (0.12, -row * LEGEND_LINE), 0.046, TextNode.A_left).write(name)

    def _prompt_text(self, is_bot_playing: bool) -> str:
        if self._game.nav.is_paused:
            return ""
        if self._game.ending:
            return "R: play again      N: new ship"
        match None if is_bot_playing or self._toolbox.is_open else self._game.within_reach():
            case Lift() as lift:
                is_aboard = self._game.player.is_aboard(lift)
                return "" if lift.calls else "E: ride the lift" if is_aboard else "E: call the lift"
            case Door() as door:
                return "E: shut the door" if door.is_open else "E: open the door"
            case Obstacle():
                return "E: pick up the crate"
        if self._game.is_quiet and not self._toolbox.is_open:
            if self._game.wake_at is None:
                return "Take your time: the monsters sleep until you leave the pod"
            return f"The monsters wake in {max(1, math.ceil(self._game.wake_at - self._game.world.time))}"
        is_quarry = self._game.is_drill and not (is_bot_playing or self._toolbox.is_open)
        return "Keep moving: each new search for you ends in a splice" if is_quarry else ""

    def _tell(self, news: str) -> None:
        self._tidings, self._news_left = news, NEWS_TIME


def _pips(parent: NodePath, y: float, title: str, count: int) -> list[NodePath]:
    Label(parent, (0.05, y - 0.012), 0.04, TextNode.A_left, GREY).write(title)
    pips = []
    for number in range(count):
        pip = Mesh("pip")
        pip.add_flat(circle((0.26 + 0.058 * number, y), 0.022, 6), 0, (1, 1, 1))
        pips.append(pip.attach_to(parent))
        pips[-1].set_p(90)
    return pips


def _red_edges(screen: NodePath) -> NodePath:
    glow = Mesh("edges")
    glow.add_ring((0, 0), (0.85, 1.5), 0, ((*RED, 0), (*RED, 0.75)))
    node = glow.attach_to(screen, is_clear=True)
    node.set_p(90)
    node.set_bin("background", 0)
    return node


def _show(node: NodePath, is_shown: bool) -> None:
    if is_shown:
        node.show()
    else:
        node.hide()
