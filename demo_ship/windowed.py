"""Games played by a person, in a window."""

import itertools
from contextlib import closing

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject

from demo_ship.controls import Controls, Exit
from demo_ship.generator import make_layout
from demo_ship.session import Session
from demo_ship.ship import Ship
from demo_ship.storage import ShipFile
from navplugin import Settings

MAX_FRAME_RATE = 60  # frames a second: without a limit, a software renderer takes every core


def play_in_window(base: ShowBase, ship: Ship, seed: int, file: ShipFile) -> int:
    """Play until the player quits, and return the exit status."""
    clock = ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_limited)
    clock.set_frame_rate(MAX_FRAME_RATE)
    for games in itertools.count():
        with closing(Session(base, ship, Settings(seed=seed), file)) as session:
            if not games:
                session.game.nav.pause()  # which shows the help
            controls = Controls(base, session)
            while not controls.exit:
                controls.update(clock.get_dt())
                base.taskMgr.step()
            controls.ignore_all()
        if controls.exit is Exit.QUIT:
            break
        if controls.exit is Exit.NEW_SHIP:
            seed, file = seed + 1, ShipFile(None)
        ship = Ship(make_layout(seed) if controls.exit is Exit.NEW_SHIP else session.as_built)
    return 0
