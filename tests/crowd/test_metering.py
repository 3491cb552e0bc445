"""Links and doors let nobody into a crowd, and a link's queue leaves the floor round both ends usable."""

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
