"""Links, doors and narrow halls let nobody into a crowd, and a link's queue leaves the floor round both ends usable."""

import math
import random

import pytest
from promises import outline

from navplugin import Layout, Outcome, Settings, World

STEP = 1 / 30
FOOT, TOP = (12, 12, 0), (12, 12, 4)


def two_halls(seed, duration):
    layout = Layout()
    layout.add_room("lower", outline(0, 0, 24, 24))
    layout.add_room("upper", outline(0, 0, 24, 24), 4)
    layout.add_link("ladder", FOOT, TOP, duration)
    return World(layout, Settings(seed=seed))


def halls_with_a_door():
    layout = Layout()
    layout.add_room("west", outline(0, 0, 12, 24))
    layout.add_room("east", outline(12, 0, 24, 24))
    layout.add_door("door", (12, 11.3), (12, 12.7))
    return World(layout)


def rim(rng, count, z):
    return rng.sample([(x, y, z) for x in range(1, 24, 2) for y in (1, 23)], count)


@pytest.mark.parametrize("seed", range(2))
def test_only_the_next_few_walk_up_to_a_link(seed):
    world, rng, most = two_halls(seed, 1), random.Random(seed), 0
    agents = [world.add_agent(start) for start in rim(rng, 20, 0)]
    orders = [agent.go_to(goal) for agent, goal in zip(agents, rim(rng, 20, 4), strict=True)]
    while not all(order.outcome for order in orders) and world.time < 70:
        world.step(STEP)
        most = max(most, sum(math.dist(each.position, FOOT) < 2.5 and not each.crossing for each in agents))
    assert [order.outcome for order in orders] == [Outcome.ARRIVED] * 20
    assert most <= 7


def test_nobody_takes_a_link_into_a_crowd_until_that_has_thinned():
    world = two_halls(0, 1)
    crowd = [world.add_agent((11 + x, 11 + y, 4), speed=0.2) for x in range(3) for y in range(3)]
    for agent in crowd:
        agent.go_to((agent.position[0] + 8, agent.position[1], 4))
    climber = world.add_agent((4, 12, 0))
    order = climber.go_to((2, 12, 4))
    while not climber.crossing and world.time < 20:
        world.step(STEP)
    assert climber.crossing and sum(math.dist(each.position, TOP) < 2.4 for each in crowd) < 8
    while not order.outcome:
        world.step(STEP)
    assert order.outcome is Outcome.ARRIVED


def test_nobody_takes_a_door_into_a_crowd_until_that_has_thinned():
    world = halls_with_a_door()
    crowd = [world.add_agent((13.5 + x, 11 + y), speed=0.2) for x in range(3) for y in range(3)]
    for agent in crowd:
        agent.go_to((agent.position[0] + 6, agent.position[1]))
    walker = world.add_agent((4, 12))
    order = walker.go_to((22, 12))
    while walker.position[0] < 12 and world.time < 20:
        world.step(STEP)
    assert walker.position[0] >= 12 and sum(math.dist(each.position, (14.5, 12, 0)) < 2.4 for each in crowd) < 8
    while not order.outcome:
        world.step(STEP)
    assert order.outcome is Outcome.ARRIVED


def test_an_old_order_that_is_stuck_beside_a_door_keeps_nobody_out():
    world = halls_with_a_door()
    world.add_body((14.5, 14))
    stuck = world.add_agent((14.5, 13)).go_to((14.5, 14), patience=math.inf)
    for _ in range(4 * 200):
        world.step(0.25)
    order = world.add_agent((4, 12)).go_to((22, 11))
    for _ in range(4 * 8):
        world.step(0.25)
    assert stuck.outcome is None and order.outcome is Outcome.ARRIVED


def walk_up_to_a_milling_crowd(hall_width, **limits):
    """Return how far a walker gets in 8 s, past a slow crowd at x = 20, and how its order ends."""
    layout = Layout()
    layout.add_room("hall", outline(0, -hall_width / 2, 40, hall_width / 2))
    world = World(layout)
    for index, (x, y) in enumerate((x, y) for x in (-1, 0, 1) for y in (-1.5, -0.5, 0.5, 1.5)):
        way = 8 if index % 2 else -8
        world.add_agent((20 + x, y), speed=0.15, **limits).go_to((20 + x + way, y))
    walker = world.add_agent((6, 0))
    order, furthest = walker.go_to((38, 0)), 0
    while not order.outcome and world.time < 90:
        world.step(STEP)
        furthest = walker.position[0] if world.time < 8 else furthest
    return furthest, order.outcome


def test_nobody_walks_into_a_throng_that_fills_a_hall():
    furthest, outcome = walk_up_to_a_milling_crowd(6, turn_rate=180)
    assert furthest < 17 and outcome is Outcome.ARRIVED


@pytest.mark.parametrize(("hall_width", "limits"), [(20, {"turn_rate": 180}), (6, {})], ids=["open floor", "nimble"])
def test_a_crowd_that_leaves_a_way_by_keeps_nobody_waiting(hall_width, limits):
    furthest, outcome = walk_up_to_a_milling_crowd(hall_width, **limits)
    assert furthest > 18.5 and outcome is Outcome.ARRIVED
