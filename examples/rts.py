"""An RTS. Drag a box to select units, and right-click to send them. P pauses; 1, 2 and 3 set the game's speed."""

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import CardMaker, Plane, Point2, Point3, TransparencyAttrib

from navplugin import Layout, NavPlugin, NodeAgent

base = ShowBase()
base.disable_mouse()
base.camera.set_pos_hpr((0, -30, 52), (0, -61, 0))
ground = base.render.attach_new_node(CardMaker("ground").generate())
ground.set_pos_hpr_scale((-18, -13, 0), (0, -90, 0), (36, 1, 26))
ground.set_color(0.25, 0.4, 0.2, 1)
frame = base.render2d.attach_new_node(CardMaker("selection").generate())
frame.set_color(1, 1, 1, 0.25)
frame.set_transparency(TransparencyAttrib.M_alpha)
frame.hide()

layout = Layout()
layout.add_room("field", [(-18, -13), (18, -13), (18, 13), (-18, 13)])
nav = NavPlugin(base, layout)
for name, y in (("south wall", -13), ("north wall", 2)):
    wall = base.loader.load_model("models/box").copy_to(base.render)
    wall.set_pos_hpr_scale((-1, y, 0), (0, 0, 0), (2, 11, 1.5))
    wall.set_texture_off(1)
    wall.set_color(0.5, 0.45, 0.4, 1)
    nav.add_obstacle(name, wall)
units: list[NodeAgent] = []
selected: list[NodeAgent] = []
for index in range(40):
    node = base.loader.load_model("models/smiley").copy_to(base.render)
    node.set_pos_hpr_scale((index % 5 * 1.5 - 14, index // 5 * 2 - 7, 0.5), (0, 0, 0), (0.5, 0.5, 0.5))
    units.append(nav.add_agent(node, radius=0.5, speed=5, forward="-y", origin_height=0.5))


def drag(start: Point2, task: Task) -> int:
    """Select the units that are drawn between where the drag began and the mouse."""
    if base.mouseWatcherNode.has_mouse():
        low, high = start.fmin(base.mouseWatcherNode.get_mouse()), start.fmax(base.mouseWatcherNode.get_mouse())
        low, high = low - Point2(0.02), high + Point2(0.02)  # so that a click selects too
        frame.set_pos_hpr_scale((low.x, 0, low.y), (0, 0, 0), (high.x - low.x, 1, high.y - low.y))
        frame.show()
        selected.clear()
        for unit in units:
            unit.node.clear_color_scale()
            if base.camLens.project(unit.node.get_pos(base.cam), at := Point2()) and at.fmax(low).fmin(high) == at:
                unit.node.set_color_scale(0.3, 1, 1, 1)
                selected.append(unit)
    return task.cont


def end_drag() -> None:
    """Keep the selection as it is."""
    base.taskMgr.remove("drag")
    frame.hide()


def send() -> None:
    """Send the selected units to the ground under the mouse. They settle round the spot."""
    near, far, spot = Point3(), Point3(), Point3()
    base.camLens.extrude(base.mouseWatcherNode.get_mouse(), near, far)
    if Plane().intersects_line(spot, *(base.render.get_relative_point(base.cam, end) for end in (near, far))):
        nav.send_group(selected, nav.world.nearest_point(spot, radius=0.5) or spot)


base.accept(
    "mouse1",
    lambda: base.taskMgr.add(drag, "drag", extraArgs=[Point2(base.mouseWatcherNode.get_mouse())], appendTask=True),
)
base.accept("mouse1-up", end_drag)
base.accept("mouse3", send)
base.accept("p", lambda: nav.resume() if nav.is_paused else nav.pause())
for key, scale in (("1", 0.25), ("2", 1), ("3", 3)):
    base.accept(key, setattr, [nav, "time_scale", scale])
base.run()
