"""Which floor of a model with no seeds is the level, for `random_point` and for `navplugin check`."""

import re

import numpy as np
import pytest
from baking.levels import block, ground, model

from navplugin import World, bake
from navplugin.cli.checks import check_layout


def walls(left, bottom, right, top, height=3, thick=0.3):
    sides = (left, bottom, right, bottom + thick), (left, top - thick, right, top)
    ends = (left, bottom, left + thick, top), (right - thick, bottom, right, top)
    return [block(*each, 0, height) for each in (*sides, *ends)]


def house(left, bottom, right, top, eaves=0):
    return [*walls(left, bottom, right, top), block(left - eaves, bottom - eaves, right + eaves, top + eaves, 3, 3.2)]


FLOOR = block(0, 0, 20, 20, -0.2, 0)
CELLS = [block(at, 0, at + 0.3, 20) for at in (5, 10, 15)] + [block(0, at, 20, at + 0.3) for at in (5, 10, 15)]
BASEMENT = [ground(2, 2, 28, 28, -3), *(mesh - (0, 0, 3) for mesh in walls(2, 2, 28, 28, height=2.8))]
SEWERS = [ground(x, 1, x + 2, 29, -3) for x in (3, 10, 17, 24)]
LEVELS = {  # the level proper is at z = 0 in each
    "closed house": [FLOOR, *house(0, 0, 20, 20)],
    "wide eaves": [FLOOR, *house(0, 0, 20, 20, eaves=3)],
    "very wide eaves": [block(0, 0, 8, 8, -0.2, 0), *house(0, 0, 8, 8, eaves=3)],
    "thick walls": [FLOOR, *walls(0, 0, 20, 20, thick=4), block(0, 0, 20, 20, 3, 3.2)],
    "pitched roof": [FLOOR, *walls(0, 0, 20, 20), ground(-1, -1, 10, 21, 3, 6), ground(10, -1, 21, 21, 6, 3)],
    "sealed cells": [FLOOR, *house(0, 0, 20, 20), *CELLS],
    "high hall": [FLOOR, *walls(0, 0, 20, 20, height=12), block(0, 0, 20, 20, 12, 13)],
    "double roof": [FLOOR, *house(0, 0, 20, 20), block(-1, -1, 21, 21, 4, 4.2)],
    "attic": [FLOOR, *house(0, 0, 20, 20), block(0, 0, 20, 20, 3.2, 5)],
    "maze of thick walls": [FLOOR, *walls(0, 0, 20, 20, thick=3), *(block(x, 3, x + 3, 15) for x in (5, 11))],
    "solid block in a yard": [FLOOR, block(2, 2, 18, 18, 0, 6)],
    "house in a field": [ground(-15, -15, 35, 35), *house(0, 0, 20, 20)],
    "town": [ground(0, 0, 42, 42), *(block(x, y, x + 18, y + 18, 0, 8) for x in (2, 22) for y in (2, 22))],
    "field over a cellar": [block(0, 0, 40, 40, -0.3, 0), ground(5, 5, 25, 25, -3)],
    "plateau beside a ditch": [block(0, 0, 30, 30, -3, 0), ground(30, 0, 32, 30, -3)],
    "island in a moat": [block(2, 2, 30, 30, -3, 0), ground(1, 1, 31, 31, -3)],
    "field with a hut on a basement": [block(0, 0, 30, 30, -0.3, 0), *house(4, 4, 8, 8), *BASEMENT],
    "field with a hut on sewers": [block(0, 0, 30, 30, -0.3, 0), *house(4, 4, 8, 8), *SEWERS],
    "roof under the eaves of another": [FLOOR, *house(0, 0, 20, 20), block(19, 0, 22, 20, 6, 6.2)],
    "field with a hut": [ground(0, 0, 30, 30), *house(4, 4, 8, 8)],
}


@pytest.mark.parametrize("name", LEVELS)
def test_roofs_and_the_tops_of_walls_lose_and_outdoor_ground_wins(name):
    layout = bake(model(*(mesh - (0, 0, 20) for mesh in LEVELS[name])))  # where its height gives no hint
    world = World(layout)
    assert {round(world.random_point()[2], 1) for _ in range(20)} == {-20}
    (note,) = check_layout(layout, None).notes
    assert re.search(r"the main one, which is at \([^,]+, [^,]+, -20\)", note)


@pytest.mark.parametrize("below", [BASEMENT, SEWERS], ids=["basement", "sewers"])
def test_ground_at_the_models_zero_is_no_roof_to_what_is_sealed_under_it(below):
    layout = bake(model(block(0, 0, 30, 30, -0.3, 0), *below), cell_size=0.25)
    layout.move("level", (0, 0, 7))
    world = World(layout)
    assert {round(world.random_point()[2], 1) for _ in range(20)} == {7}


def test_a_hut_does_not_make_ground_of_a_roof_over_the_models_zero():
    hut = (mesh + np.array([0, 0, 3.2]) for mesh in house(4, 4, 8, 8))
    world = World(bake(model(*LEVELS["closed house"], *hut), cell_size=0.25))
    assert {round(world.random_point()[2], 1) for _ in range(20)} == {0}


def test_hills_are_no_roof_to_the_water_that_runs_on_under_them():
    hills = ground(0, 0, 8, 30, -1, 5), ground(8, 0, 32, 30, 5), ground(32, 0, 40, 30, 5, -1)
    world = World(bake(model(*hills, ground(0, 0, 40, 30))))
    assert max(world.random_point()[2] for _ in range(20)) == pytest.approx(5, abs=0.01)


def test_a_seed_on_a_roof_is_meant():
    world = World(bake(model(*LEVELS["closed house"]), seeds=[(5, 5, 3.2)]))
    assert world.random_point()[2] == pytest.approx(3.2, abs=0.01)


def test_a_narrow_gap_is_found_under_a_roof():
    partition = block(10, 0, 10.3, 9), block(10, 10, 10.3, 20)
    (fault,) = check_layout(bake(model(*LEVELS["closed house"], *partition)), 0.8).faults
    assert re.match(r"the gap at \(10[.\d]*, 9[.\d]*, 0\) is too narrow", fault)
