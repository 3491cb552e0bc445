"""The player, the crew, the monsters and the mites, posed to show what each is doing."""

import itertools

from panda3d.core import NodePath

from demo_ship import crew, player
from demo_ship.assets import copy_model
from demo_ship.crew import Crewmate, Plight
from demo_ship.game import GRACE_TIME, Ending, Game
from demo_ship.monsters import Monster, Mood
from demo_ship.view.figures import Figure, Pose
from demo_ship.view.palette import AMBER, CYAN, GREEN, PINK, RED, WHITE, YELLOW
from navplugin import Activity

MOODS = {  # the pose, the mark, and the colour of the mark, the field of view and the route
    Mood.ASLEEP: (Pose.CROUCHED, "zzz", WHITE),
    Mood.PATROLLING: (Pose.UPRIGHT, "", AMBER),
    Mood.INVESTIGATING: (Pose.UPRIGHT, "?", YELLOW),
    Mood.SEARCHING: (Pose.UPRIGHT, "?", YELLOW),
    Mood.HUNTING: (Pose.CHARGING, "!", RED),
    Mood.FRIGHTENED: (Pose.CROUCHED, "", WHITE),
}
PLIGHTS = {Plight.FLEEING: Pose.PANICKED, Plight.HIDING: Pose.CROUCHED}
VANISH_TIME = 0.5  # seconds
FAR_GROWTH = 0.35  # by which figures are drawn larger when the whole ship is shown


class Cast:
    """Keeps a figure on each walker's node."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._player = Figure(game.player.node, "player", player.RADIUS, CYAN)
        self._monsters = {each: Figure(each.node, each.breed.name, each.breed.radius) for each in game.monsters}
        self._crew = {mate: Figure(mate.node, "crew", crew.RADIUS, (*GREEN, 0.7)) for mate in game.crew}
        self._cocoons = {mate: copy_model("cocoon", figure.root) for mate, figure in self._crew.items()}
        self._mite = copy_model("mite", NodePath("mites"))
        self._mite.clear_model_nodes()
        self._mite.flatten_strong()
        self._presence = dict.fromkeys((game.player, *game.crew), 1.0)  # dwindles as each leaves the ship

    def update(self, wholeness: float, dt: float) -> None:
        """Move on by dt seconds. `wholeness` is the camera's."""
        game, size = self._game, 1 + FAR_GROWTH * wholeness
        for monster, figure in self._monsters.items():
            self._pose_monster(monster, figure, size, dt)
        for mate, figure in self._crew.items():
            self._pose_crewmate(mate, figure, size, dt)
        self._pose_player(size, dt)
        self._player.mark("YOU" if wholeness > 0.5 and not game.ending else "", CYAN, 0.9)
        newest_first = map(game.swarm.node.get_child, reversed(range(game.swarm.node.get_num_children())))
        for bare in itertools.takewhile(lambda node: not node.get_num_children(), newest_first):
            self._mite.instance_to(bare)

    def _pose_player(self, size: float, dt: float) -> None:
        game, figure = self._game, self._player
        pose = Pose.CROUCHED if game.player.is_sneaking else Pose.UPRIGHT
        figure.update(Pose.FALLEN if game.ending is Ending.KILLED else pose, dt)
        self._scale(game.player, figure, size, dt if game.ending is Ending.ESCAPED else 0)
        since = game.world.time - game.hit_at
        figure.root.set_color_scale((*RED, 1) if since < GRACE_TIME and since % 0.3 < 0.15 else (1, 1, 1, 1))

    def _pose_monster(self, monster: Monster, figure: Figure, size: float, dt: float) -> None:
        pose, mark, colour = MOODS[monster.mood]
        figure.update(Pose.FORCING if monster.agent.activity is Activity.OPENING_DOOR else pose, dt)
        figure.mark(mark, colour, 1.3)
        figure.root.set_scale(size)

    def _pose_crewmate(self, mate: Crewmate, figure: Figure, size: float, dt: float) -> None:
        self._scale(mate, figure, size, dt if mate.is_gone else 0)
        if mate.is_gone:
            figure.mark("")
            return
        is_unlocking = mate.agent.activity is Activity.OPENING_DOOR
        figure.update(Pose.FORCING if is_unlocking else PLIGHTS.get(mate.plight, Pose.UPRIGHT), dt)
        if mate.plight is Plight.COCOONED:
            self._cocoons[mate].show()
            figure.mark(f"{mate.name} {max(0, mate.time_left):.0f}", PINK, 0.7)
        else:
            self._cocoons[mate].hide()
            figure.mark(mate.name if mate.plight in crew.STRAYING else "", GREEN, 0.7)

    def _scale(self, who: player.Player | Crewmate, figure: Figure, size: float, fading: float) -> None:
        """Size a figure. One that has left the ship thins to a beam, and is gone."""
        left = self._presence[who] = max(0, self._presence[who] - fading / VANISH_TIME)
        if left:
            figure.root.set_scale(size * left, size * left, size * (3 - 2 * left))
        else:
            figure.root.hide()
