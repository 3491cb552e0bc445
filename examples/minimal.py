"""The drop-in: a monster chases the player round a pillar. Run with the arrow keys."""

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import CardMaker, KeyboardButton

from navplugin import Layout, NavPlugin

base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((0, -24, 34), (0, -56, 0))
floor = base.render.attach_new_node(CardMaker("floor").generate())
floor.set_pos_hpr_scale((-10, -8, 0), (0, -90, 0), (20, 1, 16))
floor.set_color(0.2, 0.3, 0.35, 1)
pillar, monster, player = (base.loader.load_model(f"models/{name}") for name in ("box", "frowney", "smiley"))
pillar.set_pos_hpr_scale((-2, -4, 0), (0, 0, 0), (4, 8, 2))
pillar.set_texture_off(1)
monster.set_pos(-7, 0, 1)
player.set_pos(7, 0, 1)
for model in (pillar, monster, player):
    model.reparent_to(base.render)

layout = Layout()
layout.add_room("hall", [(-10, -8), (10, -8), (10, 8), (-10, 8)])
nav = NavPlugin(base, layout)
nav.add_obstacle("pillar", pillar)
body = nav.add_body(player, radius=1, origin_height=1)
nav.add_agent(monster, radius=1, speed=4, forward="-y", origin_height=1).chase(player)


def run_about(task: Task) -> int:
    """Move the player, who slides along walls and round the monster."""
    held, step = base.mouseWatcherNode.is_button_down, 7 * base.clock.dt
    x = player.get_x() + step * (held(KeyboardButton.right()) - held(KeyboardButton.left()))
    y = player.get_y() + step * (held(KeyboardButton.up()) - held(KeyboardButton.down()))
    body.slide_to((x, y))
    return task.cont


base.taskMgr.add(run_about)
base.run()
