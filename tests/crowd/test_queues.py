"""Queues, streams and strangers, in the numbers that a game has."""

import itertools
import random

import numpy as np
import pytest
from conftest import Scene
from promises import Watch, outline

from benchmarks.busy_ships import run_busy_seed
from navplugin import Layout, Outcome, Settings, World

STEP = 1 / 30


def joined_rooms(size, corridor, seed=0, bay=0):
    """Return a world of two square rooms and a corridor one tile wide, with a square bay half way along it."""
    walkable, middle = np.ones((size, 2 * size + corridor), bool), size // 2
    walkable[:, size : size + corridor] = False
    walkable[middle] = True
    first = size + (corridor - bay) // 2
    walkable[middle - bay // 2 : middle - bay // 2 + bay, first : first + bay] = True
    return World(Layout.from_array(walkable), Settings(seed=seed))


def places(rng, count, left, right, size):
    return rng.sample([(x + 0.5, y + 0.5) for x in range(left, right) for y in range(size)], count)


def run_until(world, seconds, is_done):
    end = world.time + seconds
    while world.time < end and not is_done():
        world.step(STEP)
    return is_done()


@pytest.mark.parametrize("seed", range(2))
def test_corridors_that_a_small_room_joins_run_one_way_as_one(seed):
    world, rng = joined_rooms(9, 15, seed, bay=3), random.Random(seed)
    west, east = places(rng, 15, 0, 7, 9), places(rng, 15, 26, 33, 9)
    agents = [world.add_agent(start) for start in west + east]
    orders = [agent.go_to(goal) for agent, goal in zip(agents, east + west, strict=True)]

    def are_home():
        inside = {index < 15 for index, agent in enumerate(agents) if 10 < agent.position[0] < 23}
        assert len(inside) < 2
        return all(order.outcome is Outcome.ARRIVED for order in orders)

    assert run_until(world, 50, are_home)


@pytest.mark.parametrize("seed", range(2))
def test_one_against_a_long_queue_waits_for_one_batch_and_not_for_all(seed):
    world = joined_rooms(12, 1, seed)
    stream = [world.add_agent(start) for start in places(random.Random(seed), 60, 0, 10, 12)]
    for agent in stream:
        agent.go_to((25 - agent.position[0], agent.position[1]))
    lone = world.add_agent((14.5, 0.5))
    lone.go_to((11, 0.5))
    assert run_until(world, 16, lambda: lone.position[0] < 11.5)
    assert sum(agent.position[0] < 12 for agent in stream) > 15


def test_those_far_back_in_a_queue_stand_until_they_are_called():
    world = joined_rooms(12, 1)
    agents = [world.add_agent(start) for start in places(random.Random(1), 50, 0, 10, 12)]
    for agent in agents:
        agent.go_to((25 - agent.position[0], agent.position[1]))
    run_until(world, 5, lambda: False)
    before = [agent.position for agent in agents]
    run_until(world, 2, lambda: False)
    assert sum(agent.position == old and old[0] < 12 for agent, old in zip(agents, before, strict=True)) >= 12
    assert run_until(world, 30, lambda: not any(agent.order for agent in agents))
    assert all(agent.position[0] > 13 for agent in agents)


@pytest.mark.parametrize("seed", range(4))
def test_two_teams_take_turns_at_a_long_corridor(seed):
    world, rng = joined_rooms(7, 10, seed), random.Random(seed)
    west, east = places(rng, 6, 0, 5, 7), places(rng, 6, 19, 24, 7)
    orders = [world.add_agent(start, team="crew").go_to(goal) for start, goal in zip(west[:3], east[:3], strict=True)]
    orders += [
        world.add_agent(start, team="robots").go_to(goal) for start, goal in zip(east[3:], west[3:], strict=True)
    ]
    assert run_until(world, 20, lambda: all(order.outcome is Outcome.ARRIVED for order in orders))


def test_an_agent_goes_round_a_pocket_of_strangers_without_walking_into_it(scene: Scene) -> None:
    world, (walker,) = scene("""
        ..............
        ..............
        ......12......
        A......3.....a
        ......45......
        ..............
        ..............
    """)
    for mark in "12345":
        world.add_agent(scene[mark], team="strangers")
    watch = Watch.of(scene)
    watch.all_get_home(scene, "a12345", 6.5)
    xs = [x for x, *_ in watch.tracks[walker]]
    assert all(later >= earlier - 1e-6 for earlier, later in itertools.pairwise(xs))


def test_one_that_a_door_has_caught_and_that_cannot_get_out_goes_on_when_it_opens():
    layout = Layout()
    layout.add_room("tube", outline(0, 0, 10, 1))
    door, world = layout.add_door("door", (5, 0), (5, 1)), World(layout)
    agent, bodies = world.add_agent((5.05, 0.5)), [world.add_body((x, 0.5), 0.4) for x in (4.24, 5.86)]
    order = agent.go_to((9, 0.5))
    door.close()
    run_until(world, 1, lambda: False)
    door.open()
    run_until(world, 0.5, lambda: False)
    assert agent.route and agent.route.length > 3
    bodies[1].remove()
    assert run_until(world, 4, lambda: order.outcome is Outcome.ARRIVED)


@pytest.mark.parametrize("seed", [1, 4, 5, 6, 1018, 2008, 2027])
def test_every_order_arrives_in_a_busy_ship(seed):
    assert run_busy_seed(seed)[0] == ""
