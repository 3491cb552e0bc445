"""Times a frame of a walking crowd with each layer of the overlay, drawn by a software renderer.

python -m benchmarks.overlay [--agents 500]
"""

import argparse
import random
import statistics
import time

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, load_prc_file_data

from navplugin import Layout, NavPlugin
from navplugin.panda.overlay.overlay import LEGENDS

SIDE, ROOM = 64, 16  # tiles
WARM_FRAMES, FRAMES = 100, 60  # the grid fills in during the first


def rooms() -> Layout:
    """Return a square of rooms, with a gap of four tiles in each wall."""
    row, column = np.indices((SIDE, SIDE)) % ROOM
    is_wall = ((row == 0) & (abs(column - 7.5) > 2)) | ((column == 0) & (abs(row - 7.5) > 2))
    return Layout.from_array(~is_wall, cell_size=0.25)


def frame_costs(base: ShowBase, agents: int, layers: tuple[str, ...] | None) -> tuple[float, float]:
    """Return this thread's mean milliseconds of CPU in a frame: for its tasks, and for drawing."""
    nav, rng = NavPlugin(base, rooms()), random.Random(0)
    tiles = [(x + 0.5, y + 0.5, 0) for x in range(SIDE) for y in range(SIDE) if x % ROOM and y % ROOM]
    if layers is not None:
        nav.show_overlay(*layers)
    for start, goal in zip(rng.sample(tiles, agents), rng.sample(tiles, agents), strict=True):
        nav.world.add_agent(start).go_to(goal)
    tasks, drawing = [], []
    for _ in range(WARM_FRAMES + FRAMES):
        began = time.thread_time()
        base.taskMgr.step()
        stepped = time.thread_time()
        base.graphicsEngine.render_frame()
        tasks.append(stepped - began)
        drawing.append(time.thread_time() - stepped)
    nav.destroy()
    return 1e3 * statistics.mean(tasks[WARM_FRAMES:]), 1e3 * statistics.mean(drawing[WARM_FRAMES:])


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=500)
    agents = parser.parse_args().agents
    settings = ["window-type offscreen", "load-display p3tinydisplay", "win-size 1280 720", "audio-library-name null"]
    load_prc_file_data("", "\n".join(settings))
    base = ShowBase()
    base.taskMgr.remove("igLoop")  # drawing is timed apart
    ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
    ClockObject.get_global_clock().set_dt(1 / 60)
    assert base.cam is not None
    base.cam.set_pos_hpr((SIDE / 2, SIDE / 2, 2 * SIDE), (0, -90, 0))
    print("| Layers | Tasks, ms | Drawing, ms |\n|---|---|---|")
    for name, layers in {"off": None, **{layer: (layer,) for layer in LEGENDS}, "all": ()}.items():
        print("| {} | {:.1f} | {:.1f} |".format(name, *frame_costs(base, agents, layers)))
    base.destroy()


if __name__ == "__main__":
    main()
