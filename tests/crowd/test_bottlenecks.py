"""Doors and chains of links that crowds, strangers and edits contend for."""

import io
import itertools
import math
import random

import pytest
from promises import Watch, outline, walls_round

from navplugin import Layout, NavError, Outcome, Settings, World


def two_rooms(*doors, width=1.4, size=25, seed=0):
    layout = Layout()
    layout.add_room("west", outline(0, 0, size, size))
    layout.add_room("east", outline(size, 0, 2 * size, size))
    for y in doors:
        layout.add_door(f"door {y}", (size, y - width / 2), (size, y + width / 2))
    return Watch(World(layout, Settings(seed=seed)), walls_round(0, 0, 2 * size, size))


def send_through(watch, count):
    crowd = [watch.world.add_agent((3 + n // 6, 7 + n % 6)) for n in range(count)]
    watch.world.send_group(crowd, (42, 10))
    return crowd


@pytest.mark.parametrize("seed", [2])
def test_a_hundred_who_all_go_one_way_do_not_wedge_in_a_door(seed):
    watch = two_rooms(10, seed=seed)
    crowd = send_through(watch, 100)
    assert watch.run(45, lambda: all(each.position[0] > 25 for each in crowd))


def test_a_queue_spills_over_to_a_spare_door():
    watch, heights = two_rooms(10, 15), {}
    crowd = send_through(watch, 50)

    def are_through():
        heights.update({each: each.position[1] for each in crowd if each not in heights and each.position[0] > 25})
        return len(heights) == len(crowd)

    assert watch.run(20, are_through)
    assert 8 < sum(y > 12.5 for y in heights.values()) < 30


@pytest.mark.parametrize("offset", [0.5, 1, 1.5])
def test_one_of_two_strangers_in_a_door_backs_off(offset):
    watch = two_rooms(5, size=10)
    ends = (7, 5 - offset), (14, 5 + offset)
    watch.world.add_agent(ends[0], team="a").go_to(ends[1])
    watch.world.add_agent(ends[1], team="b").go_to(ends[0])
    watch.all_arrive(9)


@pytest.mark.parametrize("period", [0.5, 1, 2, 3])
def test_one_that_doors_keep_turning_round_commits_to_one_of_them(period):
    watch = two_rooms(2, 18, width=2, size=20)
    doors = [watch.world.layout[name] for name in ("door 2", "door 18")]
    order = watch.world.add_agent((12, 10)).go_to((22, 10))
    for turn in range(int(24 / period)):
        doors[turn % 2].close()
        doors[1 - turn % 2].open()
        watch.run(period)
    assert order.outcome is Outcome.ARRIVED


def test_a_committed_agent_leaves_a_door_that_stays_shut():
    watch = two_rooms(2, 18, width=2, size=20)
    doors = [watch.world.layout[name] for name in ("door 2", "door 18")]
    agent = watch.world.add_agent((12, 10), speed=1.2)
    agent.go_to((22, 10))
    for turn, seconds in enumerate([5, 5, 2.5]):  # too long for them to count as timed doors
        doors[turn % 2].close()
        doors[1 - turn % 2].open()
        watch.run(seconds)
    doors[1].close()
    doors[0].open()
    assert watch.run(20, lambda: agent.position[1] > 16)
    watch.all_arrive(50)


def before_a_timed_door(patience=5):
    """Return a walker whose door has just shut for the second time. The first was for 2 s."""
    watch = two_rooms(2, 18, width=2, size=20)
    door = watch.world.layout["door 2"]
    agent = watch.world.add_agent((14, 2))
    for switch in (door.close, door.open):
        switch()
        watch.run(2)
    agent.go_to((24, 2), patience=patience)
    watch.run(0.5)
    door.close()
    return watch, agent, door


def test_an_agent_waits_at_a_timed_door_with_no_search():
    watch, agent, door = before_a_timed_door()
    searches = watch.world.stats.searches
    watch.run(2)
    assert agent.position[0] > 19 and agent.position[1] < 3
    door.open()
    watch.all_arrive(3)
    assert watch.world.stats.searches == searches


@pytest.mark.parametrize("is_saved", [False, True])
def test_an_agent_goes_round_a_timed_door_that_is_overdue(is_saved):
    watch, agent, _ = before_a_timed_door()
    watch.run(2)
    if is_saved:
        watch.world.save(file := io.BytesIO())
        watch = Watch(World.load(file.getvalue()), walls_round(0, 0, 40, 20))
        (agent,) = watch.world.agents
    assert not watch.run(0.8, lambda: agent.position[1] > 2.5)
    assert watch.run(1.5, lambda: agent.position[1] > 4)


def test_an_impatient_agent_does_not_wait_for_a_timed_door():
    watch, agent, _ = before_a_timed_door(patience=1)
    assert watch.run(1.5, lambda: agent.position[1] > 4)


@pytest.mark.parametrize("seed", range(3))
def test_no_route_starts_by_leading_back_through_a_door(seed):
    watch, rng = two_rooms(6, width=1.2, size=12, seed=seed), random.Random(seed)
    spots = [(x, y) for x in range(1, 10) for y in range(1, 12)]
    crowd = [watch.world.add_agent(start) for start in rng.sample(spots, 30)]
    for agent, (x, y) in zip(crowd, rng.sample(spots, 30), strict=True):
        agent.go_to((24 - x, y))

    def leads_back():
        routes = (each.route.points for each in crowd if each.route and math.dist(each.position, (12, 6, 0)) < 0.3)
        return any(len(points) > 2 and points[1][0] < points[0][0] - 0.05 for points in routes)

    assert not watch.run(15, leads_back)


@pytest.mark.parametrize(("size", "pace"), [(1, 0.5), (2, 0.1), (2, 0.5), (4, 0.3)])
@pytest.mark.parametrize("lead", [-0.3, 0.3])
def test_an_agent_gets_past_a_cart_that_creeps_across_its_way(size, pace, lead):
    layout, y = Layout(), lead - size / 2 - 2 * pace
    layout.add_room("hall", outline(0, -12, 18, 12))
    layout.add_obstacle("cart", outline(7, y, 7 + size, y + size))
    world = World(layout)
    order = world.add_agent((1, 0)).go_to((15, 0))
    while order.outcome is None and world.time < 8:
        layout.move("cart", (0, pace / 60))
        world.step(1 / 60)
    assert order.outcome is Outcome.ARRIVED


def test_a_higher_top_speed_makes_no_walk_slower():
    times = []
    for speed in (1, 2, 5, 10, 30):
        watch = two_rooms(5, width=2, size=10)
        watch.world.add_agent((8, 9), speed=speed, acceleration=2, turn_rate=45).go_to((19, 9))
        watch.all_arrive(25)
        times.append(watch.world.time)
    assert all(later <= earlier + 0.2 for earlier, later in itertools.pairwise(times))


@pytest.mark.parametrize(("east", "west"), [(1, 1), (4, 4), (12, 1)])
def test_stepping_stones_run_one_way_at_a_time_and_starve_nobody(east, west):
    layout, x = Layout(), 0
    for index, side in enumerate([14, 1.4, 1.4, 14]):
        layout.add_room(f"stone {index}", outline(x, -side / 2, x + side, side / 2))
        if index:
            layout.add_link(f"hop {index}", (x - 2.5, 0), (x + 0.5, 0), duration=0.6)
        x += side + 2
    world = World(layout)
    orders = [world.add_agent((2, n - 6)).go_to((x - 4, n - 6)) for n in range(east)]
    orders += [world.add_agent((x - 6, n - 3)).go_to((4, n - 3)) for n in range(west)]
    while orders[-1].outcome is None and world.time < 60:
        world.step(1 / 30)
    assert west > 1 or world.time < 25
    while not all(each.outcome for each in orders) and world.time < 60:
        world.step(1 / 30)
    assert {each.outcome for each in orders} == {Outcome.ARRIVED}


@pytest.mark.parametrize(
    ("mass", "is_paused", "outcome"),
    [(2, False, Outcome.ARRIVED), (1.9, False, Outcome.BLOCKED), (10, True, Outcome.BLOCKED)],
)
def test_twice_the_mass_shoves_a_stranger_out_of_a_door(mass, is_paused, outcome):
    watch = two_rooms(5, size=10)
    guard, brute = watch.world.add_agent((10, 5), team="crew"), watch.world.add_agent((5, 5), mass=mass)
    if is_paused:
        guard.pause()
    brute.go_to((15, 5))
    assert watch.finish(30)[-1] is outcome
    watch.run(4)
    assert guard.position == pytest.approx((10, 5, 0), abs=0.05)
    assert (watch.walked(guard) > 0.5) == (outcome is Outcome.ARRIVED)


@pytest.mark.parametrize("mass", [0, -1, float("nan"), "heavy"])
def test_a_bad_mass_is_refused(mass):
    world = two_rooms(5, size=10).world
    agent = world.add_agent((5, 5))
    with pytest.raises(NavError, match="mass"):
        agent.mass = mass
    with pytest.raises(NavError, match="mass"):
        world.add_agent((2, 2), mass=mass)
    assert (agent.mass, world.agents) == (1, [agent])


def test_one_that_a_timed_door_catches_at_its_goal_still_arrives():
    watch = two_rooms(2, width=2, size=20)
    world, door = watch.world, watch.world.layout["door 2"]
    agent = world.add_agent((25, 2), turn_rate=90)
    for switch in (door.close, door.open):
        switch()
        watch.run(2)
    order = agent.go_to((20.3, 2), heading=-90)  # turning keeps it there
    assert watch.run(6, lambda: agent.position[0] < 20.31)
    for switch in (door.close, door.open):
        switch()
        for _ in range(10):
            world.step(0.2)
    assert watch.run(10, lambda: order.outcome is Outcome.ARRIVED)
