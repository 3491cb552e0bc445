"""A short tour, staged and saved as frames, from which the README's animation is made."""

import math
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from demo_ship import display
from demo_ship.decks import LOWER, UPPER
from demo_ship.geometry import Xyz, middle
from demo_ship.headless import FRAME_RATE, bot_session, play_frame
from demo_ship.inspector import Sight
from demo_ship.monsters import STALKER
from demo_ship.session import Session
from demo_ship.ship import Ship
from demo_ship.storage import ShipFile
from demo_ship.tools import Tool

FILM_RATE = 12  # frames saved in a second of game time
LEAD_IN = 0.5  # seconds played before the first
QUARRY = (11.0, -1.0, 0.0)  # where the player stands: on ship 0, a corner of a loop of corridors
MARKS = (  # for the first pack: its stalkers in the opposite corner, and its brute out of the way
    (-24.0, -9.0, 0.0),
    (2.0, -8.7, 0.0),
    (0.8, -9.5, 0.0),
)


def _pincer(session: Session) -> None:
    """Set two stalkers on a player who stands still. They choose their own ways."""
    game = session.game
    session.toggle_bot()
    game.wake()
    game.player.put(game.world.nearest_point(QUARRY, radius=game.player.radius) or game.player.position)
    for door in game.ship.doors:
        door.open()
    for monster, mark in zip(game.monsters, MARKS, strict=False):
        monster.agent.teleport(game.world.nearest_point(mark, radius=monster.breed.radius) or monster.agent.position)
        if monster.breed is STALKER:
            monster.hunt(game.player)
    session.inspector.toggle(Sight.ROUTES)
    _hold_camera(session, (6, -4, 0))


def _lift(session: Session) -> None:
    """Stand the player in a cabin, which two of the crew and a stalker then take up."""
    game, lift = session.game, session.game.ship.lifts[0]
    session.toggle_building()  # in which nobody gets hurt
    session.toolbox.tool = Tool.MODULE
    x, y = middle(lift.outline)
    game.player.put((x - 0.8, y + 0.6, LOWER))
    stalker = next(monster for monster in game.monsters if monster.breed is STALKER)
    stalker.frighten(game.player)  # so that it keeps the order that it is given
    for number, agent in enumerate([stalker.agent, *(mate.agent for mate in game.crew[:2])]):
        agent.teleport((x + 2.5 + number, y - 2.5, LOWER))
        agent.go_to((x + 4, y - 2 - number, UPPER))


def _blow_off(session: Session) -> None:
    """Blow off the module with a brute and a skitter in it."""
    annex = session.game.ship.annexes[0]
    for number, monster in enumerate(session.game.monsters[3:5]):
        monster.agent.teleport((annex.pose.at[0] - 1, annex.pose.at[1] - 1 + 2 * number, LOWER))
        monster.beat = [(*annex.pose.of((side, -0.5)), LOWER) for side in (-1.2, 1.2)]
        monster.patrol()
    session.build(session.toolbox.blow_or_dock)


def _splices(session: Session) -> None:
    session.toggle_building()
    session.toggle_bot()
    session.game.player.put(QUARRY)
    session.inspector.toggle(Sight.SPLICES)
    _hold_camera(session, (6, -2, 0))


def _hold_camera(session: Session, place: Xyz) -> None:
    """Keep the camera still: an animation in which every pixel changes is several times the size."""
    session.camera.subject = NodePath("tripod")
    session.camera.subject.set_pos(*place)


SCENES: tuple[tuple[Callable[[Session], object], float], ...] = (  # what begins each, and its seconds
    (_pincer, 6.0),
    (_lift, 4.5),
    (_blow_off, 2.75),
    (lambda session: session.build(session.toolbox.blow_or_dock), 3.0),
    (_splices, 3.5),
)


def film(base: ShowBase, ship: Ship, seed: int, file: ShipFile, folder: Path) -> int:
    """Save the tour in a folder as 000.png, 001.png and so on, and return the exit status."""
    if not display.open_buffer(base):
        print(f"ship-chase: {display.NO_BUFFER}", file=sys.stderr)
        return 1
    with closing(bot_session(base, ship, seed, file)) as session:
        for _ in range(round(LEAD_IN * FRAME_RATE)):
            play_frame(base, session)
        cues = [begin if frame == 0 else None for begin, seconds in SCENES for frame in range(int(seconds * FILM_RATE))]
        for number, cue in enumerate(cues):
            if cue:
                cue(session)
                session.camera.update(math.inf)  # a cut
            for _ in range(FRAME_RATE // FILM_RATE):
                play_frame(base, session)
            if not display.save_screenshot(base, picture := folder / f"{number:03}.png"):
                print(f"ship-chase: could not write {picture}", file=sys.stderr)
                return 1
    print(f"{len(cues)} frames, {FILM_RATE} to the second: {folder}")
    return 0
