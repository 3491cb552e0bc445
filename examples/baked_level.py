"""An Actor on a baked glTF level. Click where the panda should go; O shows what it can walk on, and H hides that."""

from pathlib import Path

from direct.actor.Actor import Actor
from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import (
    AmbientLight,
    CollisionHandlerQueue,
    CollisionNode,
    CollisionRay,
    CollisionTraverser,
    DirectionalLight,
    Filename,
    GeomNode,
)

from navplugin import NavPlugin, bake

LEVEL = Filename.from_os_specific(str(Path(__file__).resolve().with_name("level.gltf")))  # make_level.py writes it
CYCLE_SPEED = 0.6  # at which the walk cycle, played as it is, does not slip

base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((0, -32, 30), (0, -44, 0))
sun, sky = base.render.attach_new_node(DirectionalLight("sun")), base.render.attach_new_node(AmbientLight("sky"))
sun.set_hpr(-30, -60, 0)
sky.node().set_color((0.3, 0.3, 0.3, 1))
base.render.set_light(sun)
base.render.set_light(sky)
level = base.loader.load_model(str(LEVEL))
level.reparent_to(base.render)
panda = Actor("models/panda-model", {"walk": "models/panda-walk4"})
panda.reparent_to(base.render)
panda.set_pos_hpr_scale((-8, -5, 0), (0, 0, 0), (0.0025, 0.0025, 0.0025))

nav = NavPlugin(base, bake(level, seeds=[panda.get_pos()]))
agent = nav.add_agent(panda, radius=0.9, speed=3, forward="-y", acceleration=8, turn_rate=240)


def animate(task: Task) -> int:
    """Play the walk cycle as fast as the panda walks."""
    if not agent.current_speed:
        panda.stop()
    else:
        panda.set_play_rate(agent.current_speed / CYCLE_SPEED, "walk")
        if not panda.get_current_anim():
            panda.loop("walk", restart=False)
    return task.cont


def go_to_mouse() -> None:
    """Send the panda to the point of the level that is under the mouse, or as near to it as it can get."""
    ray, hits, traverser = CollisionRay(), CollisionHandlerQueue(), CollisionTraverser()
    ray.set_from_lens(base.camNode, base.mouseWatcherNode.get_mouse())
    picker = base.cam.attach_new_node(CollisionNode("picker"))
    picker.node().add_solid(ray)
    picker.node().set_from_collide_mask(GeomNode.get_default_collide_mask())
    traverser.add_collider(picker, hits)
    traverser.traverse(level)
    if hits.get_num_entries():
        hits.sort_entries()
        agent.go_to(hits.get_entry(0).get_surface_point(base.render), partial=True)
    picker.remove_node()


base.taskMgr.add(animate)
base.accept("mouse1", go_to_mouse)
base.accept("o", nav.show_overlay, ["grid", "routes"])
base.accept("h", nav.hide_overlay)
base.run()
