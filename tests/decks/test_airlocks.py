"""Doors, links and lifts that are never open together."""

import contextlib

import pytest
from saving.busy import saved
from ships import box

from navplugin import Door, Layout, Outcome, Settings, World

CYCLE = 8 * 30  # ticks


def airlock(**settings):
    """The way leads off from the goal at first, so that getting as near to that as one can does not help."""
    layout = Layout()
    layout.add_room("hold", box(0, 0, 10, 5))
    layout.add_room("lock", box(10, 0, 15, 10))
    layout.add_room("dock", box(0, 5, 10, 10))
    layout.add_door("inner", (10, 1), (10, 4)).close()
    layout.add_door("outer", (10, 6), (10, 9)).close()
    return World(layout, Settings(**settings))


def stepping_stones(keys=(), **settings):
    """The same rooms, with links for doors."""
    layout = airlock().layout
    for name, ends in (("inner", [(9, 2), (11, 2)]), ("outer", [(11, 8), (9, 8)])):
        layout.remove(name)
        layout.add_link(name, *ends, duration=1, keys=keys if name == "outer" else ()).disable()
    return World(layout, Settings(**settings))


def two_lifts(**settings):
    """The lock is on the deck above."""
    layout = Layout()
    layout.add_room("hold", box(0, 0, 10, 5))
    layout.add_room("lock", box(7, 0, 10, 10), z=3)
    layout.add_room("dock", box(0, 5, 10, 10))
    for name, y in (("inner", 1), ("outer", 6)):
        layout.add_lift(name, box(10, y, 13, y + 3), [(0, 0, 0), (0, 0, 3)], speed=6, wait=0.3).disable()
    return World(layout, Settings(**settings))


def cycle(world, ticks, phase=0):
    """Open each way in turn for three seconds, with one between."""
    for _ in range(ticks):
        share = (world.tick + phase) % CYCLE / CYCLE
        for name, is_open in (("inner", share < 3 / 8), ("outer", 4 / 8 <= share < 7 / 8)):
            way = world.layout[name]
            (way.close, way.open)[is_open]() if isinstance(way, Door) else (way.disable, way.enable)[is_open]()
        world.step(1 / 30)


@pytest.mark.parametrize("phase", range(10, CYCLE, 30))
@pytest.mark.parametrize(("is_group", "delay"), [(False, 0), (False, 0.3), (True, 0)])
@pytest.mark.parametrize(("level", "group", "cycles"), [(airlock, 6, 4), (stepping_stones, 3, 5), (two_lifts, 3, 5)])
def test_agents_wait_at_each_timed_way_in_turn(phase, is_group, delay, level, group, cycles):
    world = level(search_delay=delay)
    cycle(world, 1, phase)
    goals = ["dock"] * group if is_group else [(2, 8, 0)]
    orders = [world.add_agent((1 + n, 2)).go_to(goal) for n, goal in enumerate(goals)]
    cycle(world, cycles * CYCLE, phase)
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


@pytest.mark.parametrize("level", [stepping_stones, two_lifts])
def test_an_order_ends_if_the_second_way_is_never_enabled_again(level):
    world = level()
    order = world.add_agent((1, 2)).go_to((2, 8))
    cycle(world, CYCLE - 10, phase=CYCLE // 2)
    for tick in range(3 * CYCLE):
        world.layout["inner"].enable() if tick % 60 < 30 else world.layout["inner"].disable()
        world.step(1 / 30)
    assert order.outcome is Outcome.UNREACHABLE


def test_a_timed_link_gives_no_hope_to_one_who_lacks_its_key():
    world = stepping_stones(keys=["red"])
    agent = world.add_agent((1, 2))
    order = agent.go_to((2, 8))
    cycle(world, 2 * CYCLE)
    assert (order.outcome, agent.position) == (Outcome.UNREACHABLE, (1, 2, 0))


def test_an_order_ends_if_the_first_door_never_opens_again():
    world = airlock()
    world.layout["inner"].open()
    order = world.add_agent((1, 2)).go_to((2, 8))
    world.step(0.1)
    world.layout["inner"].close()
    for tick in range(8 * 30):
        world.layout["outer"].open() if tick % 20 < 10 else world.layout["outer"].close()
        world.step(1 / 30)
    assert order.outcome is Outcome.UNREACHABLE


def test_a_door_that_was_open_only_in_an_edit_that_was_taken_back_gives_no_hope():
    world = airlock()
    world.layout["outer"].open()
    agent = world.add_agent((1, 2))
    order = agent.go_to((2, 8))
    for _ in range(6 * 30):
        with contextlib.suppress(KeyError), world.layout.edit():
            world.layout["inner"].open()
            raise KeyError
        world.step(1 / 30)
    assert (order.outcome, agent.position) == (Outcome.UNREACHABLE, (1, 2, 0))


@pytest.mark.parametrize("tick", [100, 120, 121, 122, 230])
@pytest.mark.parametrize("level", [airlock, stepping_stones, two_lifts])
def test_a_game_that_is_saved_before_an_airlock_carries_on_alike(level, tick):
    world = level(lockstep=True)
    world.add_agent((1, 2)).go_to((2, 8))
    cycle(world, tick)
    twin = World.load(saved(world))
    for each in (world, twin):
        cycle(each, 2 * CYCLE)
    assert twin.checksum() == world.checksum()
    assert twin.agents[0].position == pytest.approx((2, 8, 0), abs=0.05)
