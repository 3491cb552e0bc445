"""A small baked level with a drop in it, which the soak and the generated ships dock below their decks."""

import functools

from panda3d.core import CardMaker, NodePath

from navplugin import Layout, bake

SIDE, LEDGE_WIDTH, LEDGE_HEIGHT = 8.0, 3.0, 1.5  # the pit is a square from the origin, with the ledge along its -x side
DEPTH = -6.0  # where it is docked
LEDGE, PIT = (-LEDGE_WIDTH / 2, SIDE / 2, DEPTH + LEDGE_HEIGHT), (SIDE - 2, SIDE / 2, DEPTH)  # a point on each, docked


@functools.cache
def annex() -> Layout:
    """Return a ledge and a pit, joined only by the drops that the bake finds."""
    model = NodePath("annex")
    for left, right, z in ((-LEDGE_WIDTH, 0, LEDGE_HEIGHT), (0, SIDE, 0)):
        card = CardMaker("floor")
        card.set_frame(left, right, 0, SIDE)
        model.attach_new_node(card.generate()).set_pos_hpr((0, 0, z), (0, -90, 0))
    return bake(model, cell_size=0.25, agent_height=2, max_drop=2)
