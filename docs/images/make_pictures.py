"""Draws `splice.png` and `overlay.png` from real runs, with the overlay and Panda3D's software renderer.

python docs/images/make_pictures.py
"""

from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, NodePath, OrthographicLens, TextNode

from navplugin import Agent, Layout, NavPlugin, Settings
from navplugin.panda.overlay.pen import Heights, Pen, blank_node, lines_between, rings
from navplugin.panda.viewer.display import engine, open_buffer, save_picture
from navplugin.panda.viewer.sketch import Sketch

SIZE = (960, 540)
RATE = 30  # frames a second
FLOOR_SHADE = (0.33, 0.3, 0.32, 1)


def box(left: float, bottom: float, right: float, top: float) -> list[tuple[float, float]]:
    """Return a rectangle's outline."""
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


class Stage:
    """A plugin that is seen from above."""

    def __init__(self, base: ShowBase, layout: Layout, middle: tuple[float, float], width: float) -> None:
        assert base.camera is not None
        self.base, self.root = base, base.render.attach_new_node("stage")
        self.nav = NavPlugin(base, layout, root=self.root, settings=Settings(lockstep=True))
        lens = OrthographicLens()
        lens.set_film_size(width, width * SIZE[1] / SIZE[0])
        base.camNode.set_lens(lens)
        base.camera.set_pos_hpr((*middle, 50), (0, -90, 0))

    def disc(self, name: str, at: tuple[float, float]) -> NodePath:
        """Add a white disc."""
        node, pen, centre = blank_node(self.root, name), Pen(Heights()), (0, 0, 1)
        pen.lines(rings(lines_between(centre, centre, 0.4), 0.45), (1, 1, 1), 0.9)
        pen.put_on(node)
        node.set_two_sided(True)
        node.set_pos(*at, 0)
        return node

    def agent(self, name: str, at: tuple[float, float], keys: tuple[str, ...] = ()) -> Agent:
        """Add an agent."""
        return self.nav.add_agent(self.disc(name, at), keys=keys)

    def caption(self, words: str, x: float, y: float) -> None:
        """Write on the floor."""
        text = TextNode("caption")
        text.set_text(words)
        text.set_align(TextNode.A_center)
        self.root.attach_new_node(text).set_pos_hpr_scale((x, y, 2), (0, -90, 0), (0.5, 0.5, 0.5))

    def run(self, seconds: float) -> None:
        """Run some frames."""
        for _ in range(round(seconds * RATE)):
            ClockObject.get_global_clock().tick()
            self.base.taskMgr.step()

    def save(self, name: str) -> None:
        """Write the picture beside this file, and clear the stage."""
        save_picture(self.base, Path(__file__).with_name(name), SIZE)
        self.nav.destroy()
        self.root.remove_node()


def draw_splice(base: ShowBase) -> None:
    """Redirect a walking agent, with the answer held back."""
    layout = Layout()
    layout.add_room("hold", box(0, 0, 20, 12))
    layout.add_obstacle("racks", box(0, 6, 4, 7))
    layout.add_obstacle("tanks", box(7, 6, 20, 7))
    layout.add_obstacle("crates", box(12, 0, 14, 3))
    stage = Stage(base, layout, (12, 6), 25)
    level = stage.root.attach_new_node(Sketch(stage.nav.world).quads(0).between(0, 0).node(np.zeros(3)))
    level.set_color_scale(FLOOR_SHADE)
    level.set_two_sided(True)
    agent = stage.agent("agent", (1, 1.5))
    agent.go_to((18.5, 1))
    stage.run(0.6)
    stage.nav.show_overlay("splices")
    stage.nav.world.search_delay, asked_at = 2.4, agent.position
    agent.go_to((17, 10))
    stage.run(2.5)
    stage.caption("asked here", asked_at[0], asked_at[1] - 1.1)
    stage.caption("answered here", agent.position[0] - 0.4, agent.position[1] - 1.1)
    stage.caption("old goal", 18.5, 0.35)
    stage.caption("new goal", 18.2, 9.85)
    stage.save("splice.png")


def draw_overlay(base: ShowBase) -> None:
    """Catch several agents, each held up in its own way."""
    layout = Layout()
    layout.add_room("west", box(0, 0, 8, 14))
    layout.add_room("east", box(15, 0, 23, 14))
    for name, y in (("north", 11.5), ("middle", 7), ("south", 2)):
        layout.add_corridor(name, [(8, y), (15, y)], width=1.4)
    layout.add_door("hatch", (12, 6), (12, 8), keys=["red"], open_time=2.5).close()
    layout.add_door("gate", (14, 1), (14, 3)).close()
    layout.add_obstacle("crates", box(18, 4, 20.5, 6))
    layout.add_area("fire", box(0, 0, 3, 3))
    stage = Stage(base, layout, (13.7, 7), 29)
    stage.nav.show_overlay("grid", "reservations", "routes", "labels")
    stage.agent("cook", (6, 11.5)).go_to((21.5, 2.5))
    stage.agent("pilot", (4.5, 12)).go_to((21, 9))
    stage.agent("medic", (18.5, 12.5)).go_to((2, 9))
    stage.agent("captain", (9, 7), ("red",)).go_to((17, 2))
    stage.agent("guard", (4.5, 4.5))
    stage.agent("brute", (9, 2)).go_to((13, 2))
    stage.nav.add_body(stage.disc("player", (11, 2)))
    stage.run(1.9)
    stage.save("overlay.png")


def main() -> None:
    """Draw both."""
    with engine() as base:
        open_buffer(base, SIZE)
        base.taskMgr.remove("igLoop")  # only the last frame is drawn
        base.set_background_color(0.07, 0.08, 0.11)
        ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
        ClockObject.get_global_clock().set_dt(1 / RATE)
        draw_splice(base)
        draw_overlay(base)


if __name__ == "__main__":
    main()
