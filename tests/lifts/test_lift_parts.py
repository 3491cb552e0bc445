"""A lift as a part of a layout: its arguments, its files, its mark, its module and its saved state."""

import contextlib
import io
import math
from pathlib import Path

import pytest
from baking.levels import block, model, node
from decks import settle as settle_anywhere
from hypothesis import given, settings
from hypothesis import strategies as st
from lifts.shafts import RISE, run, send, settle, tower
from saving.busy import as_of_another_release, saved
from ships import box

from navplugin import Layout, NavError, Settings, World, bake

SAMPLES = Path(__file__).parents[1] / "samples"
UP = [(0, 0, 0), (0, 0, 3)]
pytestmark = pytest.mark.filterwarnings("error")


def test_a_call_sends_the_cabin_to_a_stop_though_everyone_is_at_rest():
    layout, lift = tower(3, speed=2)
    world = World(layout)
    run(world, 4)
    lift.call(2), lift.call(1), lift.call(0)
    assert lift.calls == (2, 1)
    heights = []
    run(world, 6, lambda: heights.append(lift.offset[2]))
    assert heights == sorted(heights)
    assert (heights.count(RISE), heights[-1], lift.calls) == (pytest.approx(26, abs=4), 2 * RISE, ())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stops": UP[:1]}, "two or more"),
        ({"stops": [*UP, UP[0]]}, "stops 0 and 2"),
        ({"stops": [UP[0], (0, 0, math.nan)]}, "stop 1"),
        ({"stops": [UP[0], (1e9, 0, 0)], "speed": 1e9}, "cells"),
        ({"stops": [(0, 0, z) for z in range(17)]}, "limit of 16"),
        ({"stops": 3}, "must be a list"),
        ({"speed": 0}, "speed"),
        ({"speed": 1e-7}, "over a day"),
        ({"wait": -1}, "wait"),
        ({"keys": [1]}, "keys"),
        ({"outline": [(0, 0), (1, 1)]}, "outline"),
    ],
)
def test_a_bad_lift_is_refused_and_changes_nothing(given, message):
    layout = Layout()
    with pytest.raises(NavError, match=message):
        layout.add_lift("lift", **({"outline": box(0, 0, 2, 2), "stops": UP} | given))
    assert not list(layout)


@pytest.mark.parametrize("index", [-1, 2, 0.5, True, "1", None])
def test_a_call_to_no_stop_is_refused(index):
    _, lift = tower()
    with pytest.raises(NavError, match="whole number from 0 to 1"):
        lift.call(index)
    assert not lift.calls


def test_a_call_is_taken_back_with_the_edit_that_it_was_part_of():
    layout, lift = tower(decks=3)
    lift.call(1)
    with contextlib.suppress(KeyError), layout.edit():
        lift.call(2)
        assert lift.calls == (1, 2)
        raise KeyError
    assert lift.calls == (1,)


def test_a_removed_lift_cannot_be_called():
    layout, lift = tower()
    layout.remove(lift)
    with pytest.raises(NavError, match="removed"):
        lift.call(1)


def test_a_file_keeps_a_lift_with_its_calls(tmp_path):
    layout, lift = tower(3, wait=2, keys=["pass"])
    lift.call(2), lift.disable()
    layout.save(tmp_path / "tower.toml")
    assert repr(Layout.load(tmp_path / "tower.toml")["lift"]) == repr(lift)
    assert "version = 2" in (tmp_path / "tower.toml").read_text()


def test_a_stop_is_served_once_it_has_a_floor():
    layout, _ = tower()
    layout.remove("deck 1")
    world = World(layout)
    world.add_agent((2, 2, 0)).go_to((20, 5, RISE))
    run(world, 1)
    layout.add_corridor("pier", [(16, 5, RISE), (22, 5, RISE)])
    assert settle_anywhere(world, 20) == ["arrived"]


@pytest.mark.parametrize("seconds", [1, 3, 4.5])
def test_a_module_takes_its_lift_and_its_riders_along(seconds):
    layout, _ = tower(speed=1)
    layout.add_module("tower", list(layout))
    world = World(layout)
    agents = send(world, 3, 0, 1)
    run(world, seconds)
    layout.move("tower", (5, 7, 1), turn=37)
    assert settle_anywhere(world, 25) == ["arrived"] * 3
    assert {each.room.name for each in agents} == {"deck 1"}


def test_a_docked_ferry_runs_the_way_that_it_has_been_turned():
    wing, layout = Layout(), Layout()
    wing.add_lift("ferry", box(0, 0, 2, 2), [(0, 0, 0), (6, 0, 0)])
    layout.dock("wing", wing, at=(1, 1, 3), turn=90)
    assert layout["wing/ferry"].stops == ((0, 0, 3), (0, 6, 3))


@pytest.mark.parametrize("seeds", [None, [(2, 2, 0)]])
def test_a_mark_makes_a_lift_of_a_model(seeds, tmp_path):
    level = model(block(0, 0, 16, 10, -0.2, 0), block(0, 0, 12, 10, RISE - 0.2, RISE))
    cabin = node("lift", block(0, 0, 4, 4, -0.2, 0), level)
    cabin.set_pos(12, 3, 0)
    level.attach_new_node("top").set_pos(12, 3, RISE)
    for tag, value in {"nav": "lift", "nav_to": "top", "nav_speed": "3"}.items():
        cabin.set_tag(tag, value)
    bake(level, seeds=seeds).save(tmp_path / "level.toml")
    world = World(Layout.load(tmp_path / "level.toml"))
    assert (world.layout["lift"].speed, world.layout["lift"].stops) == (3, ((0, 0, 0), (0, 0, RISE)))
    send(world, 3, 0, 1), send(world, 3, 1, 0)
    assert settle_anywhere(world, 40) == ["arrived"] * 6
    cabin.set_tag("nav_to", "top, attic")
    with pytest.raises(NavError, match="leads to 'attic'"):
        bake(level)


def busy_tower():
    world = World(tower(3, side=3, speed=3)[0], Settings(lockstep=True))
    world.add_body((14.4, 6, 0))
    send(world, 5, 0, 2), send(world, 3, 1, 0, team="crew"), send(world, 2, 2, 1)
    return world


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 150))
def test_a_game_saved_at_any_moment_carries_on_alike_at_any_frame_rate(tenths):
    world = busy_tower()
    for _ in range(tenths):
        world.step(0.1)
    twin = World.load(saved(world))
    for _ in range(60):
        world.step(0.2)
        twin.step(0.07), twin.step(0.13)
        assert (twin.checksum(), twin.layout["lift"].offset) == (world.checksum(), world.layout["lift"].offset)


def test_a_later_release_sets_a_cabin_down_with_all_who_were_in_it():
    world = busy_tower()
    assert run(world, 15, lambda: world.bodies[0].position[2] > 1)
    world.save(file := io.BytesIO())
    later = World.load(as_of_another_release(file.getvalue()))
    assert later.bodies[0].position == pytest.approx((14.4, 6, RISE))
    assert settle(later, 90) == {"arrived"}


def test_the_samples_keep_their_lifts_and_capacities():
    for layout in (Layout.load(SAMPLES / "version_2.toml"), World.load(SAMPLES / "version_3.nav").layout):
        assert (layout["hoist"].stops[1], layout["hoist"].speed, layout["rope"].capacity) == ((0, 0, 4), 3, 5)
