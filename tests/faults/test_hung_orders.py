"""Orders that others hold up must end, and must arrive where there is a way round."""

import math
import random

import pytest
from ships import box

from navplugin import Layout, Outcome, World


def play(world, order, seconds):
    """Step until an order ends, or for some seconds, and return its outcome."""
    deadline = world.time + seconds
    while order.outcome is None and world.time < deadline:
        world.step(0.1)
    return order.outcome


def two_rooms():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 6))
    layout.add_corridor("tube", [(19, 3), (31, 3)], width=1.2)
    layout.add_room("store", box(30, 0, 40, 6))
    return layout


def test_a_stranger_who_once_waited_for_a_guard_passes_on_no_hope_from_its_patrol():
    world = World(two_rooms())
    guard, idler = (world.add_agent((x, 3), team="guards", radius=0.4) for x in (35, 15))
    guard.patrol([(35, 3), (2, 3)])
    assert play(world, idler.go_to((38, 5)), 30) is Outcome.ARRIVED
    guard.patrol([(2, 1), (18, 1)])
    assert play(world, world.add_agent((33, 1), radius=0.4).go_to((38, 5)), 15) is Outcome.BLOCKED


@pytest.mark.parametrize("limits", [{}, {"acceleration": 10, "turn_rate": 540}])
def test_a_detour_is_not_pulled_back_through_the_strangers_that_it_goes_round(limits):
    outcomes = []
    for seed in range(300):
        rng, layout, places = random.Random(seed), Layout(), []
        layout.add_room("hall", box(-4, 0, 16, 12))
        world = World(layout)
        while len(places) < 12:
            place = rng.uniform(1, 11), rng.uniform(3, 9)
            if all(math.dist(place, other) > 1 for other in places):
                places.append(place)
                world.add_agent(place, team="strangers", radius=0.5)
        order = world.add_agent((6, 1), radius=0.4, speed=4, **limits).go_to((6, 11))
        outcomes.append(play(world, order, 30))
        assert world.stats.searches <= 8, f"with seed {seed} it asks for the same detour again and again"
    assert None not in outcomes
    assert outcomes.count(Outcome.ARRIVED) >= 0.97 * len(outcomes)  # docs/limits.md says why not all


def test_an_agent_that_is_cut_off_at_each_door_in_turn_gives_up():
    layout = Layout()
    layout.add_room("south", box(0, 0, 30, 6))
    layout.add_room("north", box(0, 10, 30, 16))
    for x in (2, 28):
        layout.add_corridor(f"way {x}", [(x, 5), (x, 11)], width=1.2)
    world = World(layout)
    agent, keeper = world.add_agent((10, 3), radius=0.4, speed=4), world.add_body((2, 8), 0.5)
    order = agent.go_to((15, 13))
    while play(world, order, 0.1) is None and world.time < 400:
        keeper.position = (2 if agent.position[0] < 15 else 28, 8)
    assert order.outcome is Outcome.BLOCKED


def mixed_jam(seed):
    """Return a world where two teams with orders of every kind share a corridor, and the orders that have to end."""
    rng, layout = random.Random(seed), Layout()
    layout.add_room("west", box(12, -6, 24, 6))
    layout.add_room("east", box(30, -6, 42, 6))
    layout.add_corridor("way", [(23, 0), (31, 0)], rng.choice([2, 1.4]))
    world, walks = World(layout), []

    def spot():
        return rng.choice([18, 36]) + rng.uniform(-5, 5), rng.uniform(-5, 5)

    agents = [
        world.add_agent((rng.uniform(22, 32), 0), radius=rng.choice([0.3, 0.4, 0.6]), team=rng.choice("ab"))
        for _ in range(8)
    ]
    for agent in agents:
        other = rng.choice([each for each in agents if each is not agent])
        match rng.randrange(8):
            case 0:
                agent.patrol([spot(), spot(), spot()], wait=(0, 2))
            case 1:
                agent.wander(within=12)
            case 2:
                agent.chase(other)
            case 3:
                agent.follow(other)
            case 4:
                agent.flee([other])
            case _:
                walks.append(agent.go_to(spot()))
    return world, walks


def test_every_walk_ends_in_a_jam_of_two_teams_with_standing_orders():
    lengths = []
    for seed in range(120):
        world, walks = mixed_jam(seed)
        assert all(play(world, walk, 600 - world.time) for walk in walks), f"with seed {seed} a walk has hung"
        lengths.append(world.time)
    assert sum(length > 300 for length in lengths) <= 2  # the last resort is seldom needed


def test_waiting_for_a_turn_at_a_passage_uses_up_no_patience_however_long_it_takes():
    world = World(two_rooms())
    snail = world.add_agent((29, 3), radius=0.4, speed=0.02)
    snail.go_to((10, 3))
    assert play(world, world.add_agent((10, 1), radius=0.4).go_to((38, 5)), 900) is Outcome.ARRIVED
    assert world.time > 400
