"""Ceilings and slopes of baked floors."""

import math
import random

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from levels import add_thing, block, clutter, ground, leaks, levels, model, node, rectangle, surfaces

from navplugin import Layout, NavError, World, bake
from navplugin.layout.parts import map_of

WEST, EAST = (2, 3, 0), (18, 3, 0)


def passes(layout, start=WEST, goal=EAST, **build):
    path = World(layout).find_path(start, goal, **build)
    return path is not None and math.dist(path.points[-1], goal) < 0.1


def yard(*meshes):
    return model(ground(0, 0, 20, 6), *meshes)


@pytest.mark.parametrize("top", [0.9, 1.5, 4])
def test_the_short_pass_under_a_slab_however_thick(top):
    layout = bake(yard(block(8, -1, 12, 7, 0.8, top)), min_height=0.5)
    assert [passes(layout, height=each) for each in (0.3, 0.8, 0.82, None)] == [True, True, False, False]
    assert not leaks(layout)


def test_floor_that_is_lower_than_min_height_is_left_out():
    assert not passes(bake(yard(block(8, -1, 12, 7, 0.4, 3)), min_height=0.5), height=0.3)
    assert not passes(bake(yard(block(8, -1, 12, 7, 0.8, 3))), height=0.3)


def test_a_plain_bake_keeps_the_ceilings_that_bar_a_giant(tmp_path):
    bake(yard(block(8, -1, 12, 7, 2.5, 3))).save(tmp_path / "yard.toml")
    assert [passes(Layout.load(tmp_path / "yard.toml"), height=each) for each in (None, 2.5, 2.6)] == [
        True,
        True,
        False,
    ]


@settings(max_examples=10)
@given(st.floats(0, 90), st.floats(0, 360))
def test_a_tall_agent_keeps_its_disc_from_under_a_table_at_any_angle(degrees, turn):
    level = model(ground(-8, -8, 8, 8))
    node("table", block(-2, -1, 2, 1, 0.7, 0.8), level).set_h(degrees)
    layout = bake(level, min_height=0.5)
    layout.move("level", turn=turn, about=(0, 0))
    table, world = shapely.affinity.rotate(shapely.box(-2, -1, 2, 1), degrees + turn), World(layout)
    assert 0.399 < shapely.LineString(world.find_path((-6, 0), (6, 0)).points[:, :2]).distance(table) < 0.95
    assert world.find_path((-6, 0), (6, 0), height=0.6).length == pytest.approx(12)


def test_open_stairs_and_a_low_bridge_stay_floor():
    steps = [block(8 + 0.4 * n, 0, 8.4 + 0.4 * n, 2, 0.25 * n + 0.2, 0.25 * n + 0.25) for n in range(6)]
    assert passes(bake(yard(*steps, block(10.4, 0, 16, 2, 1.4, 1.5)), min_height=0.5), goal=(14, 1, 1.5))
    banks = [
        block(0, 0, 8, 6, -2, 0),
        block(12, 0, 20, 6, -2, 0),
        ground(8, 0, 12, 6, -1.2),
        block(8, 2, 12, 4, -0.1, 0),
    ]
    assert passes(bake(model(*banks), min_height=0.5))


def test_a_seed_on_a_table_keeps_its_top_instead():
    level = yard(block(8, 1, 12, 5, 0.7, 0.8))
    assert levels(bake(level, min_height=0.5, seeds=[WEST, (10, 3, 0)]), 10, 3) == [0]
    assert levels(bake(level, min_height=0.5, seeds=[WEST, (10, 3, 0.8)]), 10, 3) == [0.8]


def test_sight_passes_over_and_under_a_table_but_not_through_a_bulkhead():
    table, bulkhead = (World(bake(yard(block(8, -1, 12, 7, 0.8, top)), min_height=0.5)) for top in (0.9, 4))
    assert [table.can_see(WEST, EAST, height=each) for each in (0.5, 1.6)] == [True, True]
    assert [bulkhead.can_see(WEST, EAST, height=each) for each in (0.5, 1.6)] == [True, False]


def test_marks_give_a_low_door_a_hanging_obstacle_and_forbidden_floor():
    level = yard()
    node("hatch", block(5, 0, 5.1, 6), level, nav="door", nav_height="1.2")
    node("pipe", block(9, -1, 10, 7, 0.7, 1), level, nav="obstacle")
    node("fire", block(14, -1, 15, 7), level, nav="area", nav_cost="inf")
    layout = bake(level, min_height=0.5)
    assert (layout["hatch"].height, layout["pipe"].z, layout["fire"].cost) == pytest.approx((1.2, 0.7, math.inf))
    assert passes(layout, height=0.6, costs={"fire": 1})


@settings(max_examples=6)
@given(st.integers(0, 9999))
def test_baking_a_region_again_gives_what_a_fresh_bake_does(seed):
    chance, options = random.Random(seed), {"cell_size": 0.25, "min_height": 0.5, "max_drop": 3, "max_jump": 1.5}
    layout = bake(level := clutter(chance, 30), **options)
    add_thing(level, chance, 5, 6)
    bake(level, into=layout, region=rectangle(2, 3, 8, 9))
    fresh = bake(level, **options)
    assert map_of(layout["level"]).patches == map_of(fresh["level"]).patches
    assert sorted(layout) == sorted(fresh)
    assert np.array_equal(surfaces(layout), surfaces(fresh))
    assert not leaks(layout)


@pytest.mark.parametrize("turn", [0, 30])
def test_a_baked_hill_bars_those_who_cannot_climb_it(turn):
    level = model(
        ground(0, 0, 8, 6), ground(8, 0, 12, 6, 0, 4 * math.tan(math.radians(30))), ground(12, 0, 20, 6, 2.31)
    )
    level.set_h(turn)
    layout, ends = bake(level), [tuple(level.get_mat().xform_point(each)) for each in (WEST, (18, 3, 2.31))]
    assert [passes(layout, *ends, radius=0.2, max_slope=each) for each in (None, 30, 27)] == [True, True, False]


def test_a_kerb_is_no_slope_but_stairs_are():
    assert passes(bake(yard(block(8, 0, 20, 6, 0, 0.3))), goal=(18, 3, 0.3), max_slope=5)
    stairs = bake(yard(*(block(8 + 0.3 * n, 0, 20, 6, 0, 0.2 * n + 0.2) for n in range(10))))
    assert [passes(stairs, goal=(18, 3, 2), max_slope=each) for each in (45, 15)] == [True, False]


@pytest.mark.parametrize("height", [0, 0.01, 2.5, math.nan, "low"])
def test_a_bad_min_height_is_refused(height):
    with pytest.raises(NavError, match="min_height"):
        bake(yard(), min_height=height)
