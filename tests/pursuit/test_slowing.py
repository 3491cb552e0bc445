"""A lower speed holds at once, though pursuers otherwise ease from one pace to the next."""

import math
import random

from promises import outline

from navplugin import Layout, World

STEP = 1 / 60


def test_pursuers_whose_speeds_keep_changing_never_exceed_them():
    layout, rng = Layout(), random.Random(0)
    layout.add_room("hall", outline(0, 0, 14, 14))
    layout.add_obstacle("crate", outline(6, 6, 8, 8))
    world = World(layout)
    walkers, pursuers = ([world.add_agent(world.random_point()) for _ in range(8)] for _ in range(2))
    for frame in range(3000):
        if frame % 20 == 0:
            rng.choice(walkers).go_to(world.random_point())
            rng.choice(pursuers).chase(rng.choice(walkers))
        if frame % 3 == 0:
            rng.choice(pursuers).speed = rng.choice((2, 5))
        before = [each.position for each in pursuers]
        world.step(STEP)
        for start, each in zip(before, pursuers, strict=True):
            assert math.dist(start, each.position) <= each.speed * STEP * 1.001
