"""A 2D tile game in the XZ plane. Click where the hero should go, and a bat gives chase."""

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, NodePath

from navplugin import Layout, NavPlugin

DRAWING = """
    ################
    #......#.......#
    #.####.#.#####.#
    #.#....#.....#.#
    #.#.######.#.#.#
    #.#........#...#
    #.####.###.###.#
    #......#.......#
    #.######.#####.#
    #..............#
    ################
"""
MAP = DRAWING.split()[::-1]  # the first row is the lowest

base = ShowBase()
board = base.aspect2d.attach_new_node("board")  # one unit a tile: x to the right, and z up the screen
board.set_pos_hpr_scale((-1.28, 0, -0.88), (0, 0, 0), (0.16, 0.16, 0.16))


def sprite(column: int, row: int, size: float, colour: tuple[float, float, float]) -> NodePath:
    """Put a square in the middle of a tile."""
    card = CardMaker("sprite")
    card.set_frame(-size / 2, size / 2, -size / 2, size / 2)
    node = board.attach_new_node(card.generate())
    node.set_pos(column + 0.5, 0, row + 0.5)
    node.set_color(*colour, 1)
    return node


for row, line in enumerate(MAP):
    for column, tile in enumerate(line):
        sprite(column, row, 1, (0.15, 0.15, 0.25) if tile == "#" else (0.8, 0.75, 0.6))

layout = Layout.from_array([[tile != "#" for tile in line] for line in MAP])
nav = NavPlugin(base, layout, root=board, up="-y")  # the floor faces the camera, and the layout's (x, y) is (x, z)
hero = nav.add_agent(sprite(1, 1, 0.6, (0.1, 0.4, 0.9)), radius=0.3, speed=5, turns=False)
bat = nav.add_agent(sprite(14, 9, 0.35, (0.8, 0.1, 0.1)), radius=0.18, speed=2.5)
bat.node.set_sz(1.5)  # it is longest the way that it flies
bat.chase(hero)


def go_to_mouse() -> None:
    """Send the hero to the point under the mouse."""
    x, y = base.mouseWatcherNode.get_mouse()
    hero.go_to(nav.to_layout(board.get_relative_point(base.render2d, (x, 0, y))), partial=True)


base.accept("mouse1", go_to_mouse)
base.run()
