"""The kernels give back all the memory that a world took."""

import gc
import io
import random

import pytest
from saving.busy import busy_world, peek, play_turn, saved

from navplugin import World
from navplugin._kernels import memory_in_use


def test_a_busy_world_and_its_saved_copy_leave_nothing_behind():
    gc.collect()
    before, world = memory_in_use(), busy_world(1)
    for turn in range(150):
        play_turn(world, 1, turn)
        world.step(1 / 30)
        if turn % 50 == 0:
            peek(world, random.Random(turn))
            world = World.load(io.BytesIO(saved(world)))
    if memory_in_use() == 0:
        pytest.skip("the checked build keeps no account")
    assert memory_in_use() > before
    del world
    gc.collect()
    assert memory_in_use() <= before
