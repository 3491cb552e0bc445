"""A herd on a GeoMipTerrain, which finds the pass through a ridge. Space sends it to the other side; O shows how."""

import math

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import DirectionalLight, GeoMipTerrain, PNMImage

from navplugin import NavPlugin, bake

SIZE, HEIGHT = 65, 12  # pixels along a side, each one unit wide; and the height of a white one

picture = PNMImage(SIZE, SIZE, 1, 65535)  # a game would load this
for x in range(SIZE):
    for y in range(SIZE):
        hills = 0.1 + 0.05 * (math.sin(x / 6) + math.cos(y / 7))
        ridge = 0.7 * math.exp(-(((x - 32) / 3) ** 2)) * (1 - math.exp(-(((y - 50) / 7) ** 4)))
        picture.set_gray(x, SIZE - 1 - y, hills + ridge)

base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((32, -60, 85), (0, -44, 0))
sun = base.render.attach_new_node(DirectionalLight("sun"))
sun.set_hpr(-50, -50, 0)
base.render.set_light(sun)

terrain = GeoMipTerrain("land")
terrain.set_heightfield(picture)
terrain.set_block_size(16)
terrain.set_near_far(100, 200)
terrain.set_focal_point(base.camera)
terrain.get_root().reparent_to(base.render)
terrain.get_root().set_sz(HEIGHT)
terrain.get_root().set_color(0.4, 0.7, 0.3)
terrain.generate()

nav = NavPlugin(base, bake(terrain.get_root(), max_slope=35))  # at full detail, whatever is drawn now
herd = []
for number in range(5):
    animal = base.loader.load_model("models/smiley")
    animal.reparent_to(base.render)
    animal.set_pos(10, 8 + 3 * number, HEIGHT * terrain.get_elevation(10, 8 + 3 * number))
    herd.append(nav.add_agent(animal, radius=1, speed=8, origin_height=1))


def cross() -> None:
    """Send each animal to the other side of the ridge."""
    for number, agent in enumerate(herd):
        agent.go_to((54 if agent.position[0] < 32 else 10, 8 + 3 * number))


def refine(task: Task) -> int:
    """Draw the terrain finely near the camera."""
    terrain.update()
    return task.cont


base.taskMgr.add(refine)
base.accept("space", cross)
base.accept("o", nav.show_overlay, ["grid", "routes"])
base.run()
