"""Knock-back, and the speed that drives an animation."""

import itertools
import math
import random

import pytest
from promises import Watch, apart, gap

from navplugin import NavError, Outcome

HALL = """
    ..........
    .A........
    ..........
    .....#....
"""
CROWD = """
    AB..#..ab
    CD..#..cd
    .........
    ef..#..EF
    gh..#..GH
"""


@pytest.mark.parametrize("duration", [0, 0.25, 1])
def test_an_idle_agent_is_pushed_the_whole_way_and_stays_there_facing_as_it_did(scene, duration):
    _, (agent,) = scene(HALL, acceleration=2)
    scene.run(5)
    agent.push((4, 0.5), duration=duration)
    assert not scene.run(duration + 0.1, lambda: agent.current_speed)
    assert agent.position == pytest.approx((5.5, 2, 0))
    scene.run(3)
    assert (*agent.position, agent.heading) == pytest.approx((5.5, 2, 0, 0))


def test_pushes_add_up(scene):
    _, (agent,) = scene(HALL)
    agent.push((2, 0))
    scene.run(0.1)
    agent.push((1, 1))
    scene.run(1)
    assert agent.position == pytest.approx((4.5, 2.5, 0))


def test_a_push_slides_along_a_wall(scene):
    _, (agent,) = scene(HALL)
    agent.push((4, -3))
    scene.run(1)
    assert agent.position[1] == pytest.approx(0.4, abs=0.01)
    assert agent.position[0] > 5


def test_a_push_stops_at_a_team_mate_and_does_not_move_it(scene):
    _, (agent, other) = scene("A..B....")
    agent.push((6, 0))
    scene.run(0.4)
    assert 0 <= gap(agent, other) < 0.05
    assert other.position == scene["B"]


def test_a_row_that_is_pushed_together_moves_as_one(scene):
    _, agents = scene("ABC.......")
    for agent in agents:
        agent.push((5, 0))
    scene.run(1)
    assert [agent.position[0] for agent in agents] == pytest.approx([5.5, 6.5, 7.5])


def test_a_walker_keeps_its_order_and_its_route_through_a_push(requests, scene):
    _, (agent,) = scene("A....... #######. a.......")
    order = agent.order
    scene.run(2)
    agent.push((-3, 0))
    scene.run(0.3)
    assert agent.position[0] < 4
    scene.run(6)
    assert (order.outcome, len(requests)) == (Outcome.ARRIVED, 1)


def test_a_teleport_ends_a_push(scene):
    _, (agent,) = scene(HALL)
    agent.push((4, 0), duration=1)
    scene.run(0.2)
    agent.teleport((2, 2))
    scene.run(1)
    assert agent.position == (2, 2, 0)


def test_a_push_is_offered_to_a_body_that_the_game_moves(scene):
    world, (agent,) = scene(HALL, moved_by_game=True)
    agent.push((3, 0))
    for _ in range(120):
        world.step(1 / 60)
        agent.position = [at + speed / 60 for at, speed in zip(agent.position, agent.desired_velocity, strict=True)]
    assert apart(agent.position, (4.5, 1.5)) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_that_is_knocked_about_never_overlaps_and_gets_home(scene, seed):
    world, agents = scene(CROWD)
    orders, rng, walls = [agent.order for agent in agents], random.Random(seed), Watch.of(scene).walls
    while not all(order.outcome for order in orders) and world.time < 40:
        if world.time < 6 and rng.random() < 0.2:
            rng.choice(agents).push((rng.uniform(-5, 5), rng.uniform(-5, 5)), duration=rng.choice([0, 0.1, 0.4]))
        world.step(1 / 47)
        assert min(gap(a, b) for a, b in itertools.combinations(agents, 2)) > -1e-6
        for (x, y, _), (x0, y0, x1, y1) in itertools.product([agent.position for agent in agents], walls):
            assert math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1)) > 0.39
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


@pytest.mark.parametrize(
    ("cause", "offset", "duration"),
    [("offset", 3, 1), ("offset", (1e9, 0), 1), ("duration", (1, 0), -1), ("duration", (1, 0), 1e6)],
)
def test_a_bad_push_is_refused(scene, cause, offset, duration):
    _, (agent,) = scene(HALL)
    with pytest.raises(NavError, match=cause):
        agent.push(offset, duration=duration)
    scene.run(0.5)
    assert agent.position == scene["A"]


def test_the_current_speed_is_the_real_one_on_a_steady_walk_and_exactly_zero_at_rest(scene):
    _, (agent,) = scene("A.......a", speed=2)
    assert agent.current_speed == 0
    scene.run(1)
    assert agent.current_speed == pytest.approx(2, abs=0.01)
    scene.run(3.8)
    assert (agent.order, agent.current_speed) == (None, 0)


def test_a_walk_cycle_does_not_flicker_in_a_jam(scene):
    world, agents = scene(CROWD)
    frames = []
    for _ in range(600):
        world.step(1 / 60)
        frames.append([(agent.current_speed > 0, math.hypot(*agent.velocity) > 0) for agent in agents])

    def spells(which):
        runs = (
            [len(list(run)) for _, run in itertools.groupby(each[which] for each in track)]
            for track in zip(*frames, strict=True)
        )
        return [length / 60 for lengths in runs for length in lengths[1:-1]]

    assert min(spells(0)) >= 0.2 > min(spells(1))
