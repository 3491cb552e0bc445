"""What stands before a lift's opening, or across it."""

import math
import random

import pytest
from decks import settle as settle_anywhere
from lifts.shafts import RISE, run, send, settle, tower
from ships import box

from navplugin import World
from navplugin.cli.checks import check_layout

BELOW, ABOVE = (2, 5, 0), (2, 5, RISE)


def shut_door(layout, deck, **options):
    door = layout.add_door("gate", (12, 3, deck * RISE), (12, 7, deck * RISE), **options)
    door.close()
    return door


def add_ladder(layout):
    """A way that is much slower than the lift."""
    return layout.add_link("ladder", (1, 1, 0), (1, 1, RISE), duration=20)


@pytest.mark.parametrize("deck", [0, 1])
@pytest.mark.parametrize("kind", ["crate", "fire"])
@pytest.mark.parametrize("outline", [box(9, 3, 12, 6.6), box(8.5, 3.2, 11.6, 9), box(8, 3.4, 12, 6.6)])
def test_agents_pass_beside_what_stands_before_an_opening(deck, kind, outline):
    layout, _ = tower(side=6)
    if kind == "crate":
        layout.add_obstacle(kind, outline, z=deck * RISE)
    else:
        layout.add_area(kind, outline, cost=math.inf, z=deck * RISE)
    assert not check_layout(layout, 0.4).faults
    world = World(layout)
    send(world, 3, 0, 1)
    assert settle(world, 60) == {"arrived"}


@pytest.mark.parametrize("deck", [0, 1])
@pytest.mark.parametrize("outline", [box(11.9, 2, 12, 8), box(11.4, 1, 11.5, 9), box(9, 3.6, 12, 8)])
def test_an_opening_that_is_blocked_is_no_way(deck, outline):
    layout, _ = tower()
    world = World(layout)
    assert world.find_path(BELOW, ABOVE)
    layout.add_obstacle("barrier", outline, z=deck * RISE)
    assert world.find_path(BELOW, ABOVE) is None
    layout.remove("barrier")
    assert world.find_path(BELOW, ABOVE)


@pytest.mark.parametrize("deck", [0, 1])
@pytest.mark.parametrize("kind", ["obstacle", "door"])
@pytest.mark.parametrize("x", [11.2, 11.6, 11.8, 11.95, 12])
@pytest.mark.parametrize(("gap", "is_way"), [(0.3, False), (0.7, False), (1.3, True)])
def test_bars_across_an_opening_are_a_way_only_for_one_who_fits_between_them(deck, kind, x, gap, is_way):
    layout, _ = tower()
    for n in range(math.ceil(10 / (gap + 0.1))):
        y, z = n * (gap + 0.1), deck * RISE
        if kind == "door":
            layout.add_door(f"bar {n}", (x, y, z), (x, y + 0.1, z)).close()
        else:
            layout.add_obstacle(f"bar {n}", box(x - 0.05, y, x + 0.05, y + 0.1), z=z)
    world = World(layout)
    assert bool(world.find_path(BELOW, ABOVE)) == bool(world.find_path(ABOVE, BELOW)) == is_way
    if is_way:
        send(world, 1, 0, 1)
        assert settle(world, 20) == {"arrived"}


@pytest.mark.parametrize("deck", [0, 1])
def test_a_pocket_before_the_middle_of_an_opening_does_not_hide_the_way_beside_it(deck):
    layout, _ = tower()
    for name, outline in (("back", box(10.4, 4.4, 10.5, 10)), ("side", box(10.4, 4.4, 11.95, 4.5))):
        layout.add_obstacle(name, outline, z=deck * RISE)
    world = World(layout)
    send(world, 1, 0, 1)
    assert settle(world, 20) == {"arrived"}


@pytest.mark.parametrize("turn", [0, 17, 45])
@pytest.mark.parametrize("radius", [0.4, 1])
def test_a_gangway_that_meets_the_cabin_aslant_is_a_way(turn, radius):
    layout, _ = tower(side=6)
    layout.remove("deck 1")
    half = (radius + 0.25) * math.sqrt(2)
    layout.add_room("gangway", [(4, -3 - half), (12, 5 - half), (12, 5 + half), (4, -3 + half)], z=RISE)
    layout.add_module("all", list(layout))
    layout.move("all", (0, 0), turn=turn, about=(0, 0))
    assert World(layout).find_path("deck 0", "gangway", radius=radius)


@pytest.mark.parametrize("deck", [0, 1])
def test_a_shut_door_at_a_stop_lets_only_the_holder_of_a_key_through(deck):
    layout, _ = tower()
    door, world = shut_door(layout, deck, keys=["card"], open_time=1), World(layout)
    assert world.find_path(BELOW, ABOVE) is None
    send(world, 1, 0, 1, keys=["card"])
    assert settle(world, 25) == {"arrived"}
    assert door.is_open
    assert world.find_path(BELOW, ABOVE)


@pytest.mark.parametrize("deck", [0, 1])
def test_an_agent_takes_another_way_at_once_if_a_door_shuts_at_either_stop(deck):
    layout, lift = tower()
    ladder, door, world = add_ladder(layout), shut_door(layout, deck), World(layout)
    door.open()
    agent = world.add_agent(BELOW)
    agent.go_to(ABOVE)
    run(world, 1)
    assert agent.position[0] > 3
    door.close()
    assert run(world, 5, lambda: agent.crossing)
    assert (agent.crossing.link, lift.stop) == (ladder, 0)


def test_a_rider_that_comes_to_a_shut_door_rides_back_to_another_way():
    layout, lift = tower()
    add_ladder(layout)
    world = World(layout)
    world.add_agent(BELOW).go_to(ABOVE)
    assert run(world, 10, lambda: lift.is_moving)
    shut_door(layout, 1)
    assert settle_anywhere(world, 50) == ["arrived"]


@pytest.mark.parametrize("start", [(14, 5), (12.4, 3.4)])
def test_an_agent_rides_on_from_a_stop_that_has_no_opening(start):
    layout, _ = tower(decks=3)
    layout.remove("deck 0")
    world = World(layout)
    world.add_agent((*start, 0)).go_to((2, 5, 2 * RISE))
    assert settle(world, 15) == {"arrived"}


@pytest.mark.parametrize("seed", range(6))
def test_paths_after_edits_by_an_opening_are_those_of_a_new_world(seed):
    layout, _ = tower(side=9)
    door, rng, world = shut_door(layout, 1, keys=["card"]), random.Random(seed), World(layout)
    for number in range(25):
        crates = [name for name in layout if name.startswith("crate")]
        if rng.random() < 0.3:
            door.close() if door.is_open else door.open()
        elif len(crates) > 3:
            layout.remove(rng.choice(crates))
        else:
            x, y = rng.uniform(9, 11.9), rng.uniform(-1, 8)
            layout.add_obstacle(f"crate {number}", box(x, y, 12, y + rng.uniform(1, 5)), z=rng.choice([0, RISE]))
        for keys in ([], ["card"]):
            kept, new = (each.walking_distance(BELOW, ABOVE, keys=keys) for each in (world, World(layout)))
            assert kept == pytest.approx(new)


@pytest.mark.parametrize("first", [0, 1])
def test_a_low_duct_through_the_shaft_does_not_shut_the_gate_while_the_cabin_is_away(first):
    layout, lift = tower()
    layout.add_corridor("duct", [(8, 5), (20, 5)], 3, height=0.8)
    world = World(layout)
    lift.call(1)
    run(world, 4)
    assert lift.offset == (0, 0, RISE)
    send(world, 2, first, 1 - first)
    assert settle(world, 40) == {"arrived"}
