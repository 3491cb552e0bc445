"""Ceilings, lintels and what hangs: one layout serves agents of every height."""

import math
from pathlib import Path

import pytest
import shapely
from decks import run, settle, two_decks
from hypothesis import given
from hypothesis import strategies as st
from ships import box, duct_ship, turned

from navplugin import Layout, NavError, World

FORE, AFT = (2, 2), (18, 2)
SAMPLES = Path(__file__).parents[1] / "samples"


def length(world, **build):
    path = world.find_path(FORE, AFT, **build)
    return path and round(path.length)


def test_only_the_short_take_the_duct():
    world = World(duct_ship(height=0.8))
    assert [length(world, height=each) for each in (0.5, 0.8, 0.81, None)] == [16, 16, 32, 32]


@given(st.floats(0, 360), st.floats(0.3, 3), st.floats(0.2, 3), st.sampled_from(["room", "corridor", "door", "beam"]))
def test_a_way_lets_through_just_those_who_are_no_taller(degrees, clear, height, kind):
    layout, (start, goal, a, b, left, right) = (
        Layout(),
        turned([(2, 2), (16, 2), (5, 2), (13, 2), (9, 0), (9, 4)], degrees),
    )
    layout.add_room("fore", turned(box(0, 0, 6, 4), degrees))
    layout.add_room("aft", turned(box(12, 0, 18, 4), degrees))
    layout.add_corridor("way", [a, b], height=clear if kind == "corridor" else None)
    if kind == "room":
        layout.add_room("cubby", turned(box(8, 0, 10, 4), degrees), height=clear)
    elif kind == "door":
        layout.add_door("hatch", left, right, height=clear)
    elif kind == "beam":
        layout.add_obstacle("beam", turned(box(8, 0, 10, 4), degrees), z=clear, height=0.1)
    if abs(height - clear) > 1e-3:
        assert (World(layout).find_path(start, goal, height=height) is not None) == (height < clear)


@given(st.floats(0, 360), st.sampled_from([0.2, 0.4, 0.9]))
def test_a_tall_agent_keeps_its_whole_disc_out_of_a_low_room(degrees, radius):
    layout, low = Layout(), turned(box(-2, -2, 2, 2), degrees)
    layout.add_room("cubby", low, height=1)
    layout.add_corridor("hall", [(-9, 0), (9, 0)], width=12)
    path = World(layout).find_path((-7, 0.1), (7, 0), radius)
    assert radius - 1e-3 < shapely.LineString(path.points[:, :2]).distance(shapely.Polygon(low)) < radius + 0.3


def test_the_end_of_a_duct_within_a_room_is_as_high_as_the_room():
    world = World(duct_ship(height=0.8))
    assert world.nearest_point((9, 2), reachable_from=FORE, within=4) == pytest.approx((5.6, 2, 0), abs=0.1)


def test_the_deck_above_is_a_ceiling_but_leaves_its_stairwell_open():
    layout = two_decks()
    layout.add_room("yard", box(10, 0, 30, 10))
    layout.add_room("roof", box(20, 0, 30, 10), z=5)
    layout.add_door("gate", (10, 3), (10, 7))
    layout.add_corridor("ramp", [(13, 8, 0), (27, 8, 5), (29, 8, 5)])
    world = World(layout)
    assert world.find_path((15, 3, 0), (5, 5, 0), height=3)
    assert not world.find_path((15, 3, 0), (5, 5, 0), height=3.1)
    assert world.find_path((15, 3, 0), (25, 3, 5), height=3.1)


def test_a_short_agent_walks_under_a_table_that_a_tall_one_goes_round():
    layout = Layout()
    layout.add_room("mess", box(0, 0, 20, 10))
    layout.add_obstacle("table", box(8, 1, 12, 7), z=0.7, height=0.1)
    world = World(layout)
    mite, cook = world.add_agent((2, 3), height=0.5), world.add_agent((2, 5))
    mite.go_to((10, 3)), cook.go_to((18, 5))
    assert not run(world, 10, lambda: 8 < cook.position[0] < 12 and cook.position[1] < 7.39)
    assert mite.position == pytest.approx((10, 3, 0))
    assert cook.position == pytest.approx((18, 5, 0))


def test_a_tall_hunter_waits_at_the_mouth_of_the_duct_that_a_short_one_enters():
    world = World(duct_ship(height=0.8))
    prey, brute, mite = world.add_body((10, 2)), world.add_agent((2, 6)), world.add_agent((2, 2), height=0.5)
    brute.chase(prey), mite.chase(prey)
    assert not run(world, 8, lambda: 5.61 < brute.position[0] < 14.39 and brute.position[1] < 5)
    assert math.dist(mite.position, prey.position) < 1.1


def test_a_short_agent_that_is_caught_by_a_crate_in_the_duct_carries_on():
    world = World(duct_ship(height=0.8))
    mite = world.add_agent((9, 2), height=0.5)
    world.layout.add_obstacle("crate", box(8, 1, 9, 3))
    mite.go_to(AFT)
    assert settle(world, 6) == ["arrived"]


def test_queries_take_a_height():
    world = World(duct_ship(height=0.8))
    assert world.nearest_point((10, 2), height=0.5) == pytest.approx((10, 2, 0))
    assert world.nearest_point((10, 2), within=3) is None
    assert world.walking_distance(FORE, AFT, height=0.5) == pytest.approx(16)
    assert world.slide(FORE, (10, 2), height=0.5) == pytest.approx((10, 2, 0))
    assert world.slide(FORE, (10, 2)) == pytest.approx((5.6, 2, 0), abs=0.01)
    assert world.random_point((10, 2), within=1, height=0.5)[0] == pytest.approx(10, abs=1)
    player = world.add_body(FORE)
    assert [player.slide_to((10, 2), height=each)[0] for each in (None, 0.7)] == pytest.approx([5.6, 10], abs=0.01)


def test_a_ceiling_stops_only_sight_that_is_above_it_and_no_noise():
    world = World(duct_ship(height=0.8))
    assert [world.can_see(FORE, AFT, height=each) for each in (0, 0.5, 1.6)] == [True, True, False]
    assert world.can_see((10, 2), FORE)
    assert world.noise((10, 2), 16).loudness_at(FORE) == pytest.approx(0.5, abs=0.05)


def test_heights_go_with_a_module_and_through_a_file(tmp_path):
    layout = Layout()
    layout.dock("ship", duct_ship(height=0.8), at=(5, 5, 3), turn=30)
    world = World(layout)
    assert world.find_path("ship/fore", "ship/aft")
    layout.move("ship", (-5, -5, -3), turn=-30, about=(5, 5))
    layout.save(tmp_path / "ship.toml")
    for each in (world, World(Layout.load(tmp_path / "ship.toml"))):
        assert (length(each, height=0.8), length(each)) == (16, 32)


def test_a_file_is_raised_to_version_2_only_once_it_needs_that(tmp_path):
    layout, file = duct_ship(), tmp_path / "ship.toml"
    layout.save(file)
    assert "version = 1" in file.read_text()
    layout.add_door("hatch", (10, 1), (10, 3), height=1)
    layout.save(file)
    assert "version = 2" in file.read_text()
    assert Layout.load(file)["hatch"].height == 1


@pytest.mark.parametrize("height", [0, -1, math.nan, math.inf, "low"])
def test_a_bad_height_is_refused(height):
    world = World(layout := duct_ship())
    calls = [
        lambda: layout.add_room("new", box(0, 0, 1, 1), height=height),
        lambda: layout.add_corridor("new", [FORE, AFT], height=height),
        lambda: layout.connect("new", "fore", "aft", height=height),
        lambda: layout.add_door("new", FORE, AFT, height=height),
        lambda: world.add_agent(FORE, height=height),
        lambda: world.find_path(FORE, AFT, height=height),
        lambda: world.slide(FORE, AFT, height=height),
    ]
    for call in calls:
        with pytest.raises(NavError, match="height"):
            call()
    assert ("new" in layout, world.agents) == (False, [])


def test_a_layout_file_of_version_2_opens_as_it_was_saved():
    layout = Layout.load(SAMPLES / "version_2.toml")
    assert [layout[name].height for name in ("duct", "cubby", "flap", "fore")] == [0.8, 1.2, 1, None]
    assert (layout["mess"].has_floor, layout["fire"].cost, layout["rope"].kind) == (False, math.inf, "swing")


def test_a_saved_game_of_version_3_opens_and_plays_on():
    world = World.load(SAMPLES / "version_3.nav")
    assert [(each.height, each.max_slope) for each in world.agents] == [(0.5, 20), (2, None), (2, None)]
    assert world.layout["rope"].kind == "swing"
    assert settle(world, 15) == ["arrived", "arrived", "unreachable"]


def test_a_low_ramp_is_low_from_its_foot_within_a_room():
    layout = two_decks(20)
    layout.add_corridor("chute", [(3, 10, 0), (15, 10, 3), (17, 10, 3)], height=1)
    world = World(layout)
    assert world.find_path((1, 10, 0), (19, 10, 3), height=1)
    assert world.slide((1, 10, 0), (9, 10)) == pytest.approx((2.6, 10, 0), abs=0.01)


def test_a_short_agent_takes_a_vent_from_within_the_duct_and_back():
    layout = duct_ship(height=0.8)
    layout.add_room("far", box(30, 0, 36, 6))
    layout.add_link("vent", (10, 2), (33, 3))
    world = World(layout)
    assert not world.find_path(FORE, "far")
    mite = world.add_agent(FORE, height=0.5)
    for goal in ("far", (11, 2)):
        mite.go_to(goal)
        assert settle(world, 12) == ["arrived"]
