"""The page that explains the game."""

from panda3d.core import NodePath, TextNode

from demo_ship.game import CREW, CREW_NEEDED
from demo_ship.geometry import rectangle
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import AMBER, CYAN, GREEN, GREY, RED, VIOLET, YELLOW
from demo_ship.view.text import Label

GOAL = f"Find {CREW_NEEDED} of the {len(CREW)} crew, lead them to the escape pod, and hold out until it launches."
MONSTERS = (
    ("Skitters", "are quick, and run through ducts", RED),
    ("Stalkers", "hear all, flank, and take lifts", AMBER),
    ("Brutes", "pry doors, and shove the crew", VIOLET),
)
KEYS = {
    "PLAY": {
        "WASD": "run, which is heard",
        "Shift": "sneak",
        "E": "door, lift or crate",
        "Space": "drop a crate",
        "Click, Q": "throw a lure",
        "Tab": "see both decks",
    },
    "CHANGE": {
        "B": "build mode",
        "F5": "save the ship",
        "N": "new ship",
        "R": "restart",
        "P": "let the bot play",
        "Esc": "quit",
    },
    "LOOK INSIDE": {
        "L": "routes",
        "T": "splices",
        "Z, X": "search delay",
        "O": "the whole overlay",
        "M": "200 more units",
        "H": "this page",
    },
}
SIZE = (2.5, 1.42)  # in `aspect2d`'s units
COLUMN, LINE = 0.8, 0.078


def add_help(parent: NodePath) -> NodePath:
    """Put the page under a node, and return it."""
    page, panel = parent.attach_new_node("help"), Mesh("panel")
    panel.add_flat(rectangle((0, 0), *SIZE), 0, (0.015, 0.025, 0.06, 0.93))
    panel.add_flat(rectangle((0, SIZE[1] / 2), SIZE[0], 0.008), 0, CYAN)
    panel.attach_to(page, is_clear=True).set_p(90)
    Label(page, (0, 0.53), 0.13, TextNode.A_center, CYAN).write("SHIP CHASE")
    Label(page, (0, 0.41), 0.056, TextNode.A_center, GREEN).write(GOAL)
    for column, ((name, habit, colour), (title, keys)) in enumerate(zip(MONSTERS, KEYS.items(), strict=True)):
        left = (column - 1.42) * COLUMN
        Label(page, (left, 0.27), 0.058, TextNode.A_left, colour).write(name)
        Label(page, (left, 0.205), 0.048, TextNode.A_left).write(habit)
        Label(page, (left, 0.05), 0.044, TextNode.A_left, GREY).write(title)
        for row, (key, action) in enumerate(keys.items()):
            Label(page, (left, -0.04 - row * LINE), 0.05, TextNode.A_left, YELLOW).write(key)
            Label(page, (left + (0.16 if column else 0.24), -0.04 - row * LINE), 0.05, TextNode.A_left).write(action)
    Label(page, (0, -0.61), 0.052, TextNode.A_center, GREY).write(
        "Move to play. The monsters sleep until you leave the pod."
    )
    return page
