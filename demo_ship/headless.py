"""A game that plays itself with no display, and reports what happened."""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject

from demo_ship import display
from demo_ship.crew import Plight
from demo_ship.game import Game
from demo_ship.inspector import Sight
from demo_ship.session import Session
from demo_ship.ship import Ship
from demo_ship.storage import ShipFile
from navplugin import Settings

FRAME_RATE = 60  # frames in a second of game time, however fast they really run
TALLIES = ("hits", "crew caught", "doors shut", "doors pried", "duct crawls", "lift rides")


def play_headless(base: ShowBase, ship: Ship, seed: int, file: ShipFile, seconds: float, shot: Path | None) -> int:
    """Let the bot play for some seconds of game time, or until the game ends; and return the exit status."""
    if shot and not display.open_buffer(base):
        print(f"ship-chase: {display.NO_BUFFER}", file=sys.stderr)
        return 1
    with closing(bot_session(base, ship, seed, file)) as session:
        session.camera.shows_all = True
        session.game.wake()  # the bot has no screen to read, and a short run should still show a hunt
        frame_times: list[float] = []
        while len(frame_times) < seconds * FRAME_RATE and not session.game.ending:
            frame_times.append(play_frame(base, session))
        print(_report(session.game, frame_times), *[f"not reloaded: {session.fault}"] * bool(session.fault), sep="\n")
        if shot:
            session.inspector.toggle(Sight.ROUTES)
            play_frame(base, session)
            if not display.save_screenshot(base, shot):
                print(f"ship-chase: could not write {shot}", file=sys.stderr)
                return 1
            print(f"screenshot: {shot}")
    return 0


def bot_session(base: ShowBase, ship: Ship, seed: int, file: ShipFile) -> Session:
    """Start a game that the bot plays. With a fixed clock and lockstep, a seed always gives the same game."""
    clock = ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(1 / FRAME_RATE)
    clock.tick()
    session = Session(base, ship, Settings(seed=seed, lockstep=True), file)
    session.toggle_bot()
    return session


def play_frame(base: ShowBase, session: Session) -> float:
    """Play a frame, and return the seconds that it really took."""
    began = time.perf_counter()
    session.update((0, 0), False, ClockObject.get_global_clock().get_dt())
    base.taskMgr.step()
    return time.perf_counter() - began


def _report(game: Game, frame_times: list[float]) -> str:
    world, ms = game.world, sorted(seconds * 1000 for seconds in frame_times)
    return "\n".join(
        [
            f"played {world.time:.1f} s with seed {game.seed}: {len(game.monsters)} monsters and {len(game.crew)} crew"
            f" in {len(game.ship.rooms) + 1} rooms",
            f"ending: {game.ending.value if game.ending else 'none yet'}",
            f"crew saved: {game.count(Plight.SAVED)}",
            *(f"{name}: {game.tally[name]}" for name in TALLIES),
            f"searches: {world.stats.searches}",
            f"splices: {world.stats.splices}",
            f"frame time: median {statistics.median(ms):.2f} ms, 99th percentile {ms[len(ms) * 99 // 100]:.2f} ms,"
            f" worst {ms[-1]:.2f} ms ({len(ms)} frames, not drawn)",
        ]
    )
