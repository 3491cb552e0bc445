"""A game played by a person, in a window."""

from contextlib import closing
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject

from demo_ship.camera import Camera
from demo_ship.controls import Controls
from demo_ship.game import Game
from demo_ship.hud import Hud
from demo_ship.stage import Stage

MAX_FRAME_RATE = 60  # frames a second: without a limit, a software renderer takes every core


def play_in_window(base: ShowBase, seed: int, ship: Path) -> int:
    """Play until the player quits, and return the exit status."""
    clock = ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_limited)
    clock.set_frame_rate(MAX_FRAME_RATE)
    with closing(Game(base, seed, ship)) as game:
        print(f"The ship is {ship}. Edit it, and it changes as you play.", flush=True)
        stage, camera, hud = Stage(game), Camera(base, game), Hud(base, game)
        controls = Controls(base, game, camera)
        controls.accept("r", stage.routes.toggle)
        controls.accept("tab", camera.toggle)
        controls.accept("h", hud.toggle_help)
        while not controls.wants_to_quit:
            dt = clock.get_dt()
            game.update(controls.wish(), dt)
            for view in (stage, camera, hud):
                view.update(dt)
            base.taskMgr.step()
        print(f"Caught {game.tally['catches']} time(s) in {game.nav.world.time:.0f} seconds.")
    return 0
