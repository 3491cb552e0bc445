"""Ursina, where y is up. Click where the player should go, and two monsters give chase. O shows the overlay."""

from ursina import Entity, Ursina, camera, color, mouse

from navplugin import NavPlugin, bake

app = Ursina(borderless=False, size=(800, 600), editor_ui_enabled=False)
camera.position, camera.rotation_x = (0, 34, -24), 55
level = Entity()
Entity(parent=level, model="plane", scale=(20, 1, 16), color=color.gray, collider="box")
Entity(parent=level, model="cube", position=(0, 1, 2), scale=(1, 2, 12), color=color.brown)
Entity(parent=level, model="cube", position=(5, 1, -1), scale=(4, 2, 1), color=color.brown)

nav = NavPlugin(app, bake(level))  # both take y as up, since Ursina has told Panda3D so
player = Entity(model="sphere", color=color.azure, position=(6, 0.5, 5))
runner = nav.add_agent(player, radius=0.5, speed=6, team="player", origin_height=0.5)
monsters = [Entity(model="cube", color=color.red, position=(-7, 0.5, z), scale=0.8) for z in (2, 5)]
for monster in monsters:
    Entity(parent=monster, model="cube", color=color.yellow, z=0.6, scale=0.4)  # its nose
    nav.add_agent(monster, radius=0.6, speed=3, origin_height=0.4).chase(player)


def input(key: str) -> None:  # noqa: A001
    """Take a key or a button. Ursina calls this by its name."""
    if key == "left mouse down" and mouse.world_point is not None:
        runner.go_to(nav.to_layout(mouse.world_point))
    elif key == "o":
        nav.show_overlay("grid", "routes", "labels")


app.run()
