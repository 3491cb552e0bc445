"""Obstacles, areas and goals that are in a cabin when it leaves."""

import math

import pytest
from lifts.shafts import RISE, run, send, settle, tower
from ships import box

from navplugin import EventKind, Layout, Settings, World


def test_what_is_wholly_in_the_cabin_goes_with_it_and_the_rest_stays():
    layout, lift = tower()
    crate, fire = layout.add_obstacle("crate", box(15, 3, 16, 4)), layout.add_area("fire", box(13, 6, 14, 7), cost=9)
    post = layout.add_obstacle("post", box(11.8, 3, 12.2, 3.3))
    world = World(layout)
    for stop in (1, 0):
        lift.call(stop)
        assert run(world, 4, lambda stop=stop: lift.offset[2] == stop * RISE)
        assert (crate.z, fire.z, post.z) == (stop * RISE, stop * RISE, 0)
        assert math.dist(world.nearest_point((15, 3.9, crate.z)), (15, 3.9, crate.z)) > 0.39


def test_a_ferry_takes_a_crate_across():
    layout = Layout()
    layout.add_room("near", box(0, 0, 8, 6))
    ferry = layout.add_lift("ferry", box(8, 1, 12, 5), [(0, 0, 0), (6, 0, 0)], speed=6)
    crate = layout.add_obstacle("crate", box(9, 2, 10, 3))
    ferry.call(1)
    World(layout).step(0.25)
    assert set(crate.outline) == set(box(15, 2, 16, 3))


@pytest.mark.parametrize(
    ("side", "crate"), [(4, box(13.5, 3, 16, 7)), (4, box(13, 4, 15, 6)), (2.4, box(13, 3.8, 14.4, 6.2))]
)
def test_agents_stand_round_a_crate_that_rides_with_them(side, crate):
    layout, _ = tower(side=side)
    layout.add_obstacle("crate", crate)
    world = World(layout)
    send(world, 8, 0, 1), send(world, 2, 1, 0)
    assert settle(world, 70) == {"arrived"}
    assert layout["crate"].z == layout["lift"].offset[2]


def test_a_body_under_way_is_stopped_by_a_crate():
    layout, lift = tower(speed=1)
    layout.add_obstacle("crate", box(14.5, 3, 16, 7))
    world = World(layout)
    player = world.add_body((13, 5, 0))
    lift.call(1)
    run(world, 2)
    assert player.slide_to((15.5, 5))[0] == pytest.approx(14.1, abs=0.01)


@pytest.mark.parametrize("deck", [0, 1])
@pytest.mark.parametrize("x", [12.5, 15])
def test_an_agent_gets_to_a_goal_in_a_cabin_that_leaves_without_it(deck, x):
    layout, lift = tower(speed=0.5)  # a trip outlasts its patience
    world = World(layout)
    agent = world.add_agent((2, 5, deck * RISE))
    agent.go_to((x, 6, 0))
    lift.call(1)
    assert settle(world, 30) == {"arrived"}
    assert agent.position == pytest.approx((x, 6, lift.offset[2]), abs=0.01)


def test_a_goal_just_inside_the_wall_of_a_cabin_goes_with_it():
    layout, lift = tower()
    world = World(layout)
    agent = world.add_agent((2, 5, RISE))
    agent.go_to((16.1, 5, 0))
    lift.call(1)
    assert settle(world, 15) == {"arrived"}
    assert agent.position == pytest.approx((15.6, 5, RISE), abs=0.01)


def test_a_goal_in_a_cabin_that_cannot_be_reached_ends_its_order():
    layout, lift = tower()
    layout.add_room("cell", box(-9, 0, -2, 9))
    world = World(layout)
    world.on(EventKind.LIFT_ARRIVED, lambda _: lift.call(1 - lift.stop))
    world.add_agent("cell").go_to((14, 5, 0))
    lift.call(1)
    assert settle(world, 8) == {"unreachable"}


def test_the_goal_of_a_paused_agent_goes_with_the_cabin():
    layout, lift = tower()
    world = World(layout)
    agent = world.add_agent((2, 5, RISE))
    agent.go_to((14, 5, 0))
    agent.pause()
    lift.call(1)
    run(world, 3)
    agent.resume()
    assert settle(world, 10) == {"arrived"}
    assert agent.position == pytest.approx((14, 5, RISE), abs=0.01)


def test_a_game_that_is_saved_in_mid_trip_carries_on_alike(tmp_path):
    layout, lift = tower(speed=2)
    layout.add_obstacle("crate", box(15, 3, 16, 4))
    world = World(layout, Settings(lockstep=True))
    world.add_agent((2, 5, RISE)).go_to((14, 5, 0))
    lift.call(1)
    run(world, 1)
    world.save(tmp_path / "game.nav")
    twin = World.load(tmp_path / "game.nav")
    assert settle(world, 15) == settle(twin, 15) == {"arrived"}
    assert (twin.checksum(), twin.layout["crate"].z) == (world.checksum(), RISE)
