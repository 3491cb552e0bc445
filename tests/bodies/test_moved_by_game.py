"""Agents whose bodies the game moves, late and not quite as it is asked to."""

import itertools
import math
import random

import numpy as np
import pytest
from conftest import Scene
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from promises import Watch, apart, outline

from navplugin import EventKind, Layout, NavError, Outcome, World

MAZE = """
    A.....#.....
    ####..#..#..
    ......#..#..
    ..#####..#..
    .........#.a
"""
DOOR = """
    AB..#..ab
    CD..#..cd
    .........
    ef..#..EF
    gh..#..GH
"""
HAIRPIN = """
    A.......
    #######.
    a.......
"""


class Physics:
    """Moves bodies with inertia and drift. They are a little thinner than their agents, and have no other limits."""

    def __init__(self, world, *, lag=0.1, drift=0.0, share=1.0, height=0.9, dt=1 / 60, seed=0):
        self.world, self.lag, self.drift, self.share, self.height, self.dt = world, lag, drift, share, height, dt
        self.rng = random.Random(seed)
        self.at = {agent: np.array(agent.position[:2]) for agent in world.agents if agent.moved_by_game}
        self.velocity = {agent: np.zeros(2) for agent in self.at}

    def move(self):
        for agent, at in self.at.items():
            velocity, wanted = self.velocity[agent], np.array(agent.desired_velocity[:2]) * self.share
            velocity += (wanted - velocity) * (1 - math.exp(-self.dt / self.lag))
            wind = np.array([self.rng.gauss(1, 1), self.rng.gauss(0, 1)]) * self.drift * np.linalg.norm(velocity)
            at += (velocity + wind) * self.dt
            agent.position = (*at, agent.position[2] + self.height)
            at[:] = at.clip(np.subtract(agent.position[:2], 0.05), np.add(agent.position[:2], 0.05))

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / self.dt)):
            if until():
                return True
            self.world.step(self.dt)
            self.move()
        return bool(until())


def decks():
    layout = Layout()
    layout.add_room("hold", outline(0, 0, 10, 6))
    layout.add_room("bridge", outline(0, 0, 6, 6), z=3)
    layout.add_link("lift", (5, 3, 0), (5, 3, 3), duration=0.5)
    return World(layout)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    lag=st.floats(0.01, 0.3),
    drift=st.floats(0, 0.1),
    share=st.floats(0.5, 1.2),
    dt=st.sampled_from([1 / 75, 1 / 45, 1 / 20, 0.1]),
)
def test_a_body_arrives_through_lag_and_drift_on_one_search(requests, lag, drift, share, dt):
    scene = Scene()
    requests.clear()
    world, (agent,) = scene(MAZE, moved_by_game=True)
    order, physics = agent.order, Physics(world, lag=lag, drift=drift, share=share, dt=dt)
    physics.run(40, lambda: order.outcome)
    assert (order.outcome, len(requests)) == (Outcome.ARRIVED, 1)
    assert apart(agent.position, scene["a"]) < agent.radius + 0.1
    physics.run(2)
    assert (agent.desired_velocity, agent.current_speed) == ((0, 0, 0), 0)
    assert apart(agent.position, scene["a"]) < 0.7


def test_a_body_that_does_as_it_is_asked_ends_close_to_its_goal_and_is_never_asked_for_too_much(scene):
    world, (agent,) = scene(MAZE, moved_by_game=True)
    order, asked = agent.order, []
    Physics(world, lag=1e-6).run(10, lambda: asked.append(math.hypot(*agent.desired_velocity)) or order.outcome)
    assert apart(agent.position, scene["a"]) <= 0.1 * agent.radius
    assert max(asked) == pytest.approx(agent.speed)


def test_a_body_with_no_collisions_of_its_own_is_steered_out_of_walls(scene):
    world, (agent,) = scene(HAIRPIN, moved_by_game=True)
    at, order, deepest = np.array(agent.position), agent.order, 0
    while not order.outcome and world.time < 20:
        world.step(1 / 60)
        at += (np.array(agent.desired_velocity) + np.array([0, 0.4, 0])) / 60
        agent.position = at
        deepest = max(deepest, apart(at, agent.position))
    assert order.outcome is Outcome.ARRIVED
    assert 0 < deepest < 0.2


def test_a_body_that_is_knocked_back_round_a_corner_keeps_its_route(requests, scene):
    world, (agent,) = scene(HAIRPIN, moved_by_game=True)
    order, physics = agent.order, Physics(world)
    assert physics.run(5, lambda: agent.position[1] > 1.6)
    physics.velocity[agent][:] = -14, -25
    assert physics.run(1, lambda: agent.position[0] < 7 and agent.position[1] < 1)
    physics.run(10, lambda: order.outcome)
    assert (order.outcome, len(requests)) == (Outcome.ARRIVED, 1)


def test_a_body_that_is_thrown_over_a_wall_searches_once_more(requests, scene):
    world, (agent,) = scene(MAZE, moved_by_game=True)
    order, physics = agent.order, Physics(world)
    physics.run(0.5)
    physics.at[agent][:] = 0.6, 3.5
    agent.position = (0.6, 3.5)
    physics.run(7, lambda: order.outcome)
    assert (order.outcome, len(requests)) == (Outcome.ARRIVED, 2)


def test_an_idle_body_stays_where_it_is_knocked_to(scene):
    world, (agent,) = scene("A.....", moved_by_game=True)
    physics = Physics(world)
    physics.run(5)
    physics.velocity[agent][0] = 25
    physics.run(3)
    assert agent.position[0] > 2.5
    assert agent.desired_velocity == (0, 0, 0)


@pytest.mark.parametrize("tremble", [0, 0.05])
def test_a_body_that_the_game_never_moves_ends_blocked_after_its_patience(requests, scene, tremble):
    world, (agent,) = scene(HAIRPIN, moved_by_game=True)
    order, rng = agent.go_to(scene["a"], patience=2), random.Random(0)
    while not order.outcome and world.time < 10:
        agent.position = (0.5 + rng.uniform(0, tremble), 0.5)
        world.step(1 / 60)
    assert (order.outcome, order.blocker, len(requests)) == (Outcome.BLOCKED, None, 1)
    assert 2 <= world.time < 2.5


def test_a_body_that_bounces_off_something_for_ever_ends_blocked(scene):
    world, (agent,) = scene(HAIRPIN, moved_by_game=True)
    order, physics = agent.go_to(scene["a"], patience=1), Physics(world, dt=1 / 30)
    while not order.outcome and world.time < 60:
        physics.run(1 / 30)
        if agent.position[0] > 3:
            physics.velocity[agent][0] = -20
    assert order.outcome is Outcome.BLOCKED


def test_a_body_in_the_air_belongs_to_the_floor_below_it_until_it_is_above_the_next():
    world = decks()
    agent = world.add_agent((2, 2, 0), moved_by_game=True)
    heights = []
    for z in (1, 2.4, 3.9, 9, 3, 1.9, -0.1):
        agent.position = (2, 2, z)
        heights.append(agent.position[2])
    assert heights == [0, 0, 3, 3, 3, 0, 0]


def test_a_body_that_leans_over_a_ledge_keeps_to_its_deck_until_it_falls():
    agent = decks().add_agent((5.5, 2, 3), moved_by_game=True)
    agent.position = (6.2, 2, 3.9)
    assert agent.position == pytest.approx((5.6, 2, 3), abs=0.01)
    agent.position = (6.4, 2, 2)
    assert agent.position == pytest.approx((6.4, 2, 0))


def test_a_body_that_falls_off_the_level_loses_its_floor_and_its_order_ends(requests):
    world, heard = decks(), []
    agent = world.add_agent((9, 2, 0), moved_by_game=True)
    world.on(EventKind.FLOOR_LOST, heard.append)
    order = agent.go_to((1, 1, 0), patience=1)
    while not order.outcome and world.time < 5:
        agent.position = (9 + 4 * world.time, 2, -5 * world.time**2)
        world.step(1 / 60)
    assert (order.outcome, len(heard), agent.has_floor) == (Outcome.UNREACHABLE, 1, False)
    assert len(requests) <= 2


def test_a_body_walks_up_a_ramp_and_through_a_door_that_it_opens():
    layout = Layout()
    layout.add_room("hold", outline(0, 0, 4, 4))
    layout.add_room("bridge", outline(12, 0, 16, 4), z=3)
    layout.add_corridor("ramp", [(4, 2, 0), (12, 2, 3)])
    layout.add_door("hatch", (12, 1, 3), (12, 3, 3), keys=["brass"], open_time=2).close()
    world = World(layout)
    agent = world.add_agent("hold", keys=["brass"], moved_by_game=True)
    order, physics = agent.go_to("bridge", patience=1), Physics(world)
    physics.run(5, lambda: agent.position[0] > 8)
    assert agent.desired_velocity[2] == pytest.approx(3 * 3 / 8, abs=0.1)
    physics.run(10, lambda: order.outcome)
    assert (order.outcome, agent.position[2]) == (Outcome.ARRIVED, 3)


@pytest.mark.parametrize(("is_carried", "outcome"), [(True, Outcome.ARRIVED), (False, Outcome.BLOCKED)])
def test_a_body_crosses_a_link_if_the_game_lets_it(is_carried, outcome):
    world = decks()
    agent = world.add_agent((1, 1, 0), moved_by_game=True)
    at, order = np.array(agent.position), agent.go_to((1, 5, 3))
    while not order.outcome and world.time < 20:
        world.step(1 / 60)
        at += np.multiply(agent.desired_velocity, (1, 1, is_carried)) / 60
        agent.position = at
    assert order.outcome is outcome


def test_a_body_chases_and_comes_to_rest_at_its_reach(scene):
    world, (agent,) = scene(HAIRPIN, moved_by_game=True)
    prey, reached, physics = world.add_body(scene["a"]), [], Physics(world, lag=0.05)
    world.on(EventKind.TARGET_REACHED, reached.append)
    agent.chase(prey, reach=0.5)
    physics.run(8)
    assert (len(reached), agent.desired_velocity) == (1, (0, 0, 0))
    assert apart(agent.position, prey.position) == pytest.approx(1.3, abs=0.2)


@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize("seed", range(2))
def test_a_team_passes_a_door_both_ways_and_ordinary_agents_never_walk_into_the_rest(scene, every, seed):
    world, agents = scene(DOOR)
    for agent in agents[::every]:
        agent.moved_by_game = True
    orders, watch = [agent.order for agent in agents], Watch.of(scene)
    physics = Physics(world, drift=0.05, dt=1 / 45, seed=seed)
    while not all(order.outcome for order in orders) and world.time < 30:
        watch.step(physics.dt)
        physics.move()
        assert min(apart(a.position, b.position) for a, b in itertools.combinations(agents, 2)) > 0.55
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


def test_an_idle_body_makes_way_and_goes_back(scene):
    world, (walker, idler) = scene("A...B....a ####.#####")
    idler.moved_by_game = True
    order, physics = walker.order, Physics(world)
    physics.run(15, lambda: order.outcome)
    physics.run(4)
    assert order.outcome is Outcome.ARRIVED
    assert apart(idler.position, scene["B"]) < 0.5


def test_a_team_goes_round_a_body_that_is_not_moved_out_of_its_way(scene):
    _, (walker, stunned) = scene("A...B...a .#######. .........")
    stunned.moved_by_game = True
    order = walker.order
    scene.run(20, lambda: order.outcome)
    assert (order.outcome, stunned.position) == (Outcome.ARRIVED, scene["B"])


def test_a_body_can_be_taken_over_and_handed_back_in_mid_walk(requests, scene):
    _, (agent,) = scene(HAIRPIN)
    order = agent.order
    scene.run(0.51, dt=0.017)
    before, agent.moved_by_game = agent.position, True
    scene.run(1)
    assert agent.position == before
    agent.moved_by_game = False
    scene.run(8)
    assert (order.outcome, len(requests)) == (Outcome.ARRIVED, 1)


def test_a_world_that_is_saved_in_mid_push_carries_on_alike(scene, tmp_path):
    world, agents = scene(DOOR)
    agents[0].moved_by_game = True
    Physics(world).run(1)
    agents[1].push((-2, 1), duration=1)
    world.step(0.1)
    world.save(tmp_path / "game")
    ends = []
    for each in (world, World.load(tmp_path / "game")):
        Physics(each).run(1.5)
        ends.append([(agent.position, agent.desired_velocity, agent.current_speed) for agent in each.agents])
    assert ends[0] == ends[1]


@pytest.mark.parametrize("position", [(1, math.nan), "hall", None, (1e300, 0)])
def test_a_bad_position_is_refused(scene, position):
    _, (agent,) = scene("A..", moved_by_game=True)
    with pytest.raises(NavError, match="the position"):
        agent.position = position
    assert agent.position == scene["A"]
