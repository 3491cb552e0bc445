"""A game that plays itself with no display, and reports what happened."""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject

from demo_ship import display
from demo_ship.bot import Bot
from demo_ship.camera import Camera
from demo_ship.game import Game
from demo_ship.hud import Hud
from demo_ship.stage import Stage

FRAME_RATE = 60  # frames in a second of game time, however fast they really run
WORKER_TURN = 0.001  # seconds of sleep a frame, standing in for the drawing during which the worker normally runs


def play_headless(base: ShowBase, seconds: float, seed: int, ship: Path, screenshot: Path | None) -> int:
    """Let the bot play for some seconds of game time, and return the exit status."""
    if screenshot and not display.open_buffer(base):
        print("ship-chase: neither EGL nor Panda3D's software renderer can draw a screenshot here", file=sys.stderr)
        return 1
    if base.win:
        base.win.set_active(False)  # only the last frame is drawn
    with closing(Game(base, seed, ship)) as game:
        stage = Stage(game)
        frame_times = _play(base, game, stage, Bot(game, seed), seconds)
        print(_report(game, seed, frame_times))
        if screenshot:
            stage.routes.toggle()
            Camera(base, game, shows_all=True).update(0)
            Hud(base, game).update(0)
            if not display.save_screenshot(base, screenshot):
                print(f"ship-chase: could not write {screenshot}", file=sys.stderr)
                return 1
            print(f"screenshot: {screenshot}")
    return 0


def _play(base: ShowBase, game: Game, stage: Stage, bot: Bot, seconds: float) -> list[float]:
    """Run the frames, and return the seconds that each really took."""
    clock, dt = ClockObject.get_global_clock(), 1 / FRAME_RATE
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(dt)
    clock.tick()
    frame_times: list[float] = []
    while len(frame_times) < seconds * FRAME_RATE:
        began = time.perf_counter()
        game.update(bot.wish(), dt)
        base.taskMgr.step()
        stage.update(dt)
        frame_times.append(time.perf_counter() - began)
        time.sleep(WORKER_TURN)
    return frame_times


def _report(game: Game, seed: int, frame_times: list[float]) -> str:
    world, ms = game.nav.world, sorted(seconds * 1000 for seconds in frame_times)
    rooms = len(game.ship.plan.rooms)
    return "\n".join(
        [
            f"played {world.time:.1f} s with seed {seed}: {len(game.monsters)} monsters in {rooms} rooms",
            *(f"{name}: {game.tally[name]}" for name in ("catches", "doors shut", "doors pried", "crates dropped")),
            *[f"not reloaded: {game.fault}"] * bool(game.fault),
            f"searches: {world.stats.searches}",
            f"splices: {world.stats.splices}",
            f"frame time: median {statistics.median(ms):.2f} ms, 99th percentile {ms[len(ms) * 99 // 100]:.2f} ms,"
            f" worst {ms[-1]:.2f} ms ({len(ms)} frames, not drawn)",
        ]
    )
