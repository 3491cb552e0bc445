"""Bullet owns the body, and the agent tells it where to walk. Space sets off a blast that throws the guard back."""

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.bullet import (
    BulletBoxShape,
    BulletCapsuleShape,
    BulletCharacterControllerNode,
    BulletRigidBodyNode,
    BulletWorld,
)
from panda3d.core import Vec3

from navplugin import NavPlugin, bake

BLAST_SPEED, BLAST_FADE = 14, 0.05  # what is left of its speed after a second

base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((0, -24, 26), (0, -48, 0))
physics, level = BulletWorld(), base.render.attach_new_node("level")
physics.set_gravity(Vec3(0, 0, -20))


def add_block(centre: Vec3, size: Vec3, shade: float) -> None:
    """Add a solid block to the level."""
    solid = BulletRigidBodyNode("block")
    solid.add_shape(BulletBoxShape(size / 2))
    physics.attach(solid)
    block = level.attach_new_node(solid)
    block.set_pos(centre)
    model = base.loader.load_model("models/box").copy_to(block)
    model.set_pos_hpr_scale(-size / 2, (0, 0, 0), size)
    model.set_texture_off(1)
    model.set_color(shade, shade, shade * 1.2, 1)


add_block(Vec3(0, 0, -0.5), Vec3(20, 14, 1), 0.25)
add_block(Vec3(0, 0, 1), Vec3(2, 7, 2), 0.7)
for side in (-1, 1):
    add_block(Vec3(10 * side, 0, 1), Vec3(0.5, 14, 2), 0.45)
    add_block(Vec3(0, 7 * side, 1), Vec3(20, 0.5, 2), 0.45)

controller = BulletCharacterControllerNode(BulletCapsuleShape(0.5, 0.8), 0.3, "guard")
guard = base.render.attach_new_node(controller)
guard.set_pos(-6, 0, 0.9)  # a capsule's origin is its middle
physics.attach(controller)
base.loader.load_model("models/smiley").copy_to(guard).set_scale(0.5, 0.5, 0.9)

nav = NavPlugin(base, bake(level))
agent = nav.add_agent(guard, radius=0.6, speed=4, forward="-y", moved_by_game=True)
agent.patrol([(6, 0), (-6, 0)], wait=0.5)
thrown = Vec3()


def blast() -> None:
    """Throw the guard up, and backwards. The agent need not be told."""
    thrown.assign(guard.get_quat().get_forward() * BLAST_SPEED)
    controller.set_jump_speed(7)
    controller.do_jump()


def simulate(task: Task) -> int:
    """Give Bullet the agent's velocity. The plugin then reads back where the node got to."""
    thrown.assign(thrown * BLAST_FADE**base.clock.dt)
    controller.set_linear_movement(nav.to_scene(agent.desired_velocity[:2]) + thrown, False)
    physics.do_physics(base.clock.dt, 10, 1 / 120)
    return task.cont


base.taskMgr.add(simulate)
base.accept("space", blast)
base.run()
