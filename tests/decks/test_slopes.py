"""Areas and obstacles on ramps and on baked slopes."""

import cmath
import math
import random

import hypothesis
import pytest
from baking.levels import block, ground, model, surfaces
from hypothesis import strategies as st
from ships import box

from navplugin import Layout, World, bake
from navplugin.grid.live import LiveGrid

RISE = 0.25  # of each slope, which climbs from x = 0 to 40 and is 16 wide


def slope(kind):
    """Return a slope that has a cellar under it."""
    if kind == "ramp":
        layout = Layout()
        layout.add_corridor("ramp", [(0, 8, 0), (40, 8, 40 * RISE)], 16)
    elif kind == "stairs":
        layout = bake(model(*(block(x, 0, x + 1, 16, x * RISE - 0.5, (x + 0.5) * RISE) for x in range(40))))
    else:
        layout = bake(model(ground(0, 0, 40, 16, 0, 40 * RISE)))
    layout.add_room("cellar", box(0, 0, 40, 16), z=-3)
    return layout


def on_slope(x, y):
    return x, y, x * RISE


@pytest.mark.parametrize("kind", ["ramp", "baked", "stairs"])
@pytest.mark.parametrize("z", [None, 1, 5, 9])
def test_an_area_covers_its_whole_outline_on_a_slope_and_no_other_deck(kind, z):
    layout = slope(kind)
    world = World(layout)
    layout.add_area("mud", box(3, 6, 37, 10), cost=100, **{} if z is None else {"z": z})
    for x in range(6, 36, 4):
        assert world.walking_distance(on_slope(x, 2), on_slope(x, 14)) > 13
        assert world.walking_distance((x, 2, -3), (x, 14, -3)) == pytest.approx(12)


def test_an_area_with_no_height_lies_on_high_terrain():
    layout = bake(model(ground(0, 0, 40, 16, 20, 30)))
    layout.add_area("mud", box(3, 6, 37, 10), cost=100)
    assert all(World(layout).walking_distance((x, 2), (x, 14)) > 13 for x in (6, 20, 34))


def test_an_area_that_is_marked_in_a_model_covers_the_slope_that_it_lies_on():
    level = model(ground(0, 0, 40, 16, 0, 10), ground(3, 6, 37, 10, 0.76, 9.26))
    level.get_child(1).set_tag("nav", "area")
    level.get_child(1).set_tag("nav_cost", "100")
    world = World(bake(level))
    assert all(world.walking_distance(on_slope(x, 2), on_slope(x, 14)) > 13 for x in (6, 20, 34))


@pytest.mark.parametrize("kind", ["ramp", "baked"])
@pytest.mark.parametrize("turn", [0, 33])
@pytest.mark.parametrize(("gap", "height"), [(0, 1), (0.02, 0.3), (0.1, 1), (0.4, 1), (0.05, 4)])
def test_an_obstacle_under_a_slope_does_not_block_it(kind, turn, gap, height):
    layout, axis = slope(kind), cmath.rect(1, math.radians(turn))
    layout.add_obstacle("beam", box(20, -1, 21, 17), z=20 * RISE - gap - height, height=height)
    layout.move(list(layout), turn=turn, about=(0, 0))
    start, goal = [((p := axis * (x + 8j)).real, p.imag, x * RISE) for x in (15, 25)]
    assert World(layout).walking_distance(start, goal) < 10.5
    assert World(layout).walking_distance(goal, start) < 10.5


@pytest.mark.parametrize("kind", ["ramp", "baked", "stairs"])
def test_an_obstacle_blocks_a_slope_wherever_it_comes_out_of_it(kind):
    layout = slope(kind)
    layout.add_obstacle("wall", box(4, 7, 36, 9), z=1, height=6)  # its top meets the slope at x = 28
    world = World(layout)
    for x in (8, 14, 20, 25):
        assert world.walking_distance(on_slope(x, 4), on_slope(x, 12)) > 9
        assert world.slide(on_slope(x, 4), on_slope(x, 12))[1] == pytest.approx(6.6, abs=0.01)
    assert world.walking_distance(on_slope(30, 4), on_slope(30, 12)) == pytest.approx(8, abs=0.01)
    assert world.slide(on_slope(32, 8), on_slope(20, 8))[0] == pytest.approx(28.4, abs=0.3)
    assert world.walking_distance((14, 4, -3), (14, 12, -3)) == pytest.approx(8)


@hypothesis.given(st.integers(0, 10**6), st.sampled_from(["ramp", "baked"]))
def test_edits_on_a_slope_give_what_building_afresh_does(seed, kind):
    layout, chance = slope(kind), random.Random(seed)
    world, grid = World(layout), LiveGrid(layout)
    for number in range(6):
        x, y, z = chance.uniform(0, 30), chance.uniform(0, 12), chance.uniform(-1, 8)
        outline = box(x, y, x + chance.uniform(0.1, 15), y + chance.uniform(0.1, 6))
        match chance.randrange(4):
            case 0:
                layout.add_area(f"mud {number}", outline, 5, z)
            case 1:
                layout.add_obstacle(f"rock {number}", outline, z, chance.uniform(0.2, 6))
            case 2:
                layout.add_room(f"shed {number}", outline, z)
            case _:
                layout.move(chance.choice(list(layout)), (chance.uniform(-3, 3), 1, chance.uniform(-1, 1)))
        world.step(0.1)
        grid.view()
    fresh = World(layout.copy())
    assert surfaces(grid).tolist() == surfaces(fresh.layout).tolist()
    for x in range(2, 40, 6):
        ends = on_slope(x, 2), on_slope(40 - x, 14)
        assert world.walking_distance(*ends) == fresh.walking_distance(*ends)


def test_a_ramp_over_a_baked_slope_is_open_all_the_way_up():
    layout = slope("baked")
    foot, head = on_slope(4, 8), (16, 8, 16 * RISE + 3)
    layout.add_corridor("ramp", [foot, head])
    near_head = (15, 8, foot[2] + (head[2] - foot[2]) * 11 / 12)
    assert World(layout).walking_distance(on_slope(3, 8), near_head) == pytest.approx(12, rel=0.15)
