"""Knots that planning alone does not undo."""

import random

import numpy as np
import pytest
from conftest import Scene
from promises import Watch, apart

from navplugin import Layout, Outcome, Settings, World


@pytest.mark.parametrize("seed", range(3))
def test_a_long_file_of_idlers_backs_out_of_a_corridor_and_comes_home(scene: Scene, seed: int) -> None:
    drawing = """
        ....############.....
        ....############.....
        A....BCDEFGHIJK.....a
        ....############.....
        ....############.....
    """
    scene(drawing, settings=Settings(seed=seed))
    Watch.of(scene).all_get_home(scene, "aBCDEFGHIJK", 60)


@pytest.mark.parametrize("seed", range(3))
def test_two_junctions_packed_with_errands_keep_moving(seed: int) -> None:
    walkable, rng = np.zeros((18, 20), bool), random.Random(seed)
    walkable[8:10], walkable[:8, 7:9], walkable[10:, 10:12] = True, True, True
    tiles = [(x + 0.5, y + 0.5) for y, x in zip(*np.nonzero(walkable), strict=True)]
    world = World(Layout.from_array(walkable), Settings(seed=seed))
    orders = {(agent := world.add_agent(start)): agent.go_to(rng.choice(tiles)) for start in rng.sample(tiles, 30)}
    unserved = set(orders)
    while unserved and world.time < 90:
        world.step(0.1)
        for agent, order in orders.items():
            if order.outcome:
                assert order.outcome is Outcome.ARRIVED
                unserved.discard(agent)
                orders[agent] = agent.go_to(rng.choice(tiles))
    assert not unserved


@pytest.mark.parametrize("seed", range(4))
def test_one_whose_goal_is_taken_does_not_settle_on_a_stranger(seed: int) -> None:
    world = World(Layout.from_array(np.ones((9, 12), bool)), Settings(seed=seed))
    first = world.add_agent((8.5, 4.5)).go_to((8, 4.5))
    stranger = world.add_agent((7.05, 4.5), team="other")
    second = world.add_agent((1, 4.5))
    order = second.go_to((8, 4.5))
    while not order.outcome:
        world.step(0.1)
    assert first.outcome is order.outcome is Outcome.ARRIVED
    assert apart(second.position, (8, 4.5)) < 1.3
    assert stranger.position[:2] == (7.05, 4.5)
