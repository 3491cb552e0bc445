"""Builds that change in play."""

import io
import itertools
import math

import pytest
from decks import run, settle
from saving.busy import as_of_another_release
from ships import box, duct_ship

from navplugin import Layout, NavError, Outcome, Settings, World

BUILD = {
    "radius": 0.3,
    "height": 0.6,
    "mass": 4,
    "team": "infected",
    "acceleration": 9,
    "turn_rate": 250,
    "max_slope": 20,
}


def hall():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 30, 12))
    return layout


def build_of(agent):
    return {name: getattr(agent, name) for name in BUILD}


def least_gap(world):
    pairs = itertools.combinations([*world.agents, *world.bodies], 2)
    return min(math.dist(a.position, b.position) - a.radius - b.radius for a, b in pairs)


def test_what_is_set_is_read_back_and_saved():
    world = World(hall())
    agent = world.add_agent((2, 2))
    assert [agent.height, agent.acceleration, agent.turn_rate, agent.max_slope] == [2, None, None, None]
    for name, value in BUILD.items():
        setattr(agent, name, value)
    world.save(file := io.BytesIO())
    assert build_of(agent) == build_of(World.load(file.getvalue()).agents[0]) == BUILD


@pytest.mark.parametrize("name", BUILD)
@pytest.mark.parametrize("value", [-1, math.nan, [], 1e13])
def test_a_bad_value_changes_nothing(name, value):
    world = World(hall())
    agent = world.add_agent((2, 2), **BUILD)
    before = world.checksum()
    with pytest.raises(NavError, match=name):
        setattr(agent, name, value)
    assert (build_of(agent), world.checksum()) == (BUILD, before)


def test_a_new_acceleration_and_turn_rate_hold():
    world = World(hall())
    slow, stiff = world.add_agent((2, 2)), world.add_agent((20, 9))
    slow.acceleration, stiff.turn_rate = 0.5, 30
    slow.go_to((28, 2)), stiff.go_to((2, 9))
    run(world, 2)
    assert slow.velocity[0] == pytest.approx(1, abs=0.1)
    assert stiff.heading == pytest.approx(60, abs=3)


def test_one_that_has_changed_sides_is_made_way_for():
    layout = Layout()
    layout.add_room("bay", box(0, 0, 4, 4))
    layout.add_corridor("neck", [(3, 2), (12, 2)], width=1.4)
    world = World(layout)
    walker, idler = world.add_agent((1, 2)), world.add_agent((5, 2), team="crew")
    walker.go_to((11, 2), patience=1)
    assert settle(world, 20) == ["blocked"]
    idler.team = walker.team
    walker.go_to((11, 2))
    assert settle(world, 20) == ["arrived"]


@pytest.mark.parametrize("change", [{"height": 2}, {"radius": 0.9}])
def test_one_that_grows_in_the_duct_walks_out_along_it_and_takes_the_long_way(change):
    layout = duct_ship(height=0.8)
    layout.remove("long way")
    layout.add_corridor("long way", [(5, 14), (15, 14)], width=3)
    world = World(layout)
    agent = world.add_agent((2, 2), height=0.5)
    agent.go_to((18, 2))
    run(world, 5, lambda: agent.position[0] > 8)
    setattr(agent, *next(iter(change.items())))
    assert not run(world, 2, lambda: agent.position[0] > 6 and abs(agent.position[1] - 2) > 0.301)
    assert run(world, 10, lambda: agent.position[1] > 12)
    assert settle(world, 15) == ["arrived"]


def hemmed_in(team="default", settings=None):
    world = World(hall(), settings)
    grower = world.add_agent((10, 6))
    for turn in range(6):
        world.add_agent((10 + math.cos(turn * math.tau / 6), 6 + math.sin(turn * math.tau / 6)), team=team)
    run(world, 3)
    return world, grower


@pytest.mark.parametrize("team", ["default", "crew"])
@pytest.mark.parametrize("is_walking", [False, True])
def test_one_that_grows_in_a_crowd_soon_has_room_and_never_overlaps(team, is_walking):
    world, grower = hemmed_in(team)
    order = is_walking and grower.go_to((25, 6))
    grower.radius, grower.mass = 1.2, 5
    assert (grower.radius, grower.full_radius) == (0.4, 1.2)
    for _ in range(150):
        assert least_gap(world) > -1e-6
        world.step(1 / 30)
    assert grower.radius == 1.2
    assert not order or run(world, 15, lambda: order.outcome and order.outcome.value == "arrived")


def test_one_that_grows_beside_a_body_steps_away_from_it():
    world = World(hall())
    grower, _ = world.add_agent((10, 6)), world.add_body((11, 6))
    grower.radius = 1
    assert run(world, 3, lambda: grower.radius == 1)
    assert not run(world, 3, lambda: least_gap(world) < -1e-6)


def test_growth_that_is_waiting_for_room_is_saved_and_can_be_called_off():
    world, grower = hemmed_in(settings=Settings(lockstep=True))
    grower.radius = 1.2
    world.save(file := io.BytesIO())
    twin, later = World.load(file.getvalue()), World.load(as_of_another_release(file.getvalue()))
    later[grower.id].radius, was = 0.5, later[grower.id].full_radius
    for each in (world, twin, later):
        run(each, 3)
    assert (twin.checksum(), grower.radius, was, later[grower.id].radius) == (world.checksum(), 1.2, 1.2, 0.5)


def test_a_hunter_keeps_its_reach_when_its_prey_swells():
    world = World(hall())
    hunter, prey = world.add_agent((2, 6)), world.add_agent((20, 6), team="crew")
    hunter.chase(prey, reach=0.5)
    prey.radius = 2
    run(world, 9)
    assert least_gap(world) == pytest.approx(0.5, abs=0.2)


def test_a_game_that_is_saved_while_one_walks_out_carries_on_alike_in_lockstep():
    world = World(duct_ship(height=0.8), Settings(lockstep=True))
    agent = world.add_agent((9, 2), height=0.5)
    agent.go_to((18, 2))
    agent.height, agent.radius = 1.5, 0.6
    world.step(0.2)
    world.save(file := io.BytesIO())
    twin = World.load(file.getvalue())
    for _ in range(60):
        world.step(0.25)
        twin.step(0.125), twin.step(0.125)
        assert twin.checksum() == world.checksum()
    assert agent.position == pytest.approx((18, 2, 0))


def test_one_that_swells_in_every_frame_keeps_walking():
    world = World(hall())
    agent, _ = world.add_agent((2, 6)), world.add_agent((8, 6.2))
    agent.go_to((28, 6))
    for frame in range(360):
        agent.radius = 0.4 + frame / 1000
        world.step(1 / 60)
        assert least_gap(world) > -1e-6
    assert agent.position[0] > 15


@pytest.mark.parametrize("delay", [0, 0.1])
@pytest.mark.parametrize(("name", "rate"), [("radius", 0.02), ("radius", -0.02), ("height", -0.1)])
def test_one_whose_build_changes_in_every_frame_sets_out_and_arrives(name, rate, delay):
    layout = hall()
    layout.add_obstacle("screen", box(8, 0, 9, 7))
    world = World(layout, Settings(search_delay=delay))
    agent = world.add_agent((2, 2))
    order = agent.go_to((18, 2))
    while order.outcome is None and world.time < 9:
        setattr(agent, name, getattr(agent, name) + rate / 60)
        world.step(1 / 60)
    assert order.outcome is Outcome.ARRIVED
