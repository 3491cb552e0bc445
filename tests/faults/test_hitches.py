"""Long steps, hitches and steps of no time."""

import numpy as np
import pytest
from promises import apart

from navplugin import EventKind, Outcome

pytest_plugins = ["stages"]

ZIGZAG = """
    1#...#...#...
    .#.#.#.#.#.#.
    .#.#.#.#.#.#.
    .#.#.#.#.#.#.
    ...#...#...#2
    ############.
"""
RUNWAY = "1" + "." * 40 + "2"


@pytest.mark.parametrize("limits", [{}, {"acceleration": 200, "turn_rate": 2000}], ids=["free", "limited"])
def test_a_fast_agent_in_long_steps_takes_a_zigzag_without_overshoot(stage, limits):
    play = stage(ZIGZAG)
    agent = play.add_agent(play["1"], speed=30, **limits)
    order = agent.go_to(play["2"])
    for _ in range(80 if limits else 35):
        play.step(0.1)
        if order.outcome:
            break
    assert order.outcome is Outcome.ARRIVED
    track = np.array(play.tracks[agent])
    assert np.diff(track[:, 0]).min() > -0.1, "it went back"
    assert track[track[:, 0] > 12, 1].max() < play["2"][1] + 0.01, "it went past the goal"
    assert apart(agent.position, play["2"]) < 0.01
    play.all_stand_still(0.5)


def test_a_hitch_costs_a_quarter_of_a_second_and_leaves_no_debt(stage):
    play = stage(RUNWAY)
    agent = play.add_agent(play["1"])
    agent.go_to(play["2"])
    play.run(1)
    gains = []
    for dt in (5, 0.02, 0.02, 5, 5, 0.02):
        time, x = play.world.time, agent.position[0]
        play.step(dt)
        gains.append((play.world.time - time, (agent.position[0] - x) / agent.speed))
    assert gains == [pytest.approx((each, each), rel=0.01) for each in (0.25, 0.02, 0.02, 0.25, 0.25, 0.02)]


def test_a_hitch_uses_up_no_more_patience_than_was_simulated(stage):
    play = stage("1#2")
    order = play.add_agent(play["1"]).go_to(play["2"], patience=2)
    for _ in range(4):
        play.step(5)
    assert order.outcome is None


def test_a_step_of_no_time_moves_nothing_and_the_order_carries_on(stage):
    play = stage("1....2")
    agent = play.add_agent(play["1"])
    play.advance(0)
    agent.go_to(play["2"])
    play.advance(0)
    assert agent.position == play["1"]
    play.run(0.7)
    before = agent.position, agent.heading, agent.velocity, play.world.time
    for _ in range(50):
        play.advance(0)
    assert (agent.position, agent.heading, agent.velocity, play.world.time) == before
    play.all_arrive(3)
    assert play.kinds() == [EventKind.ARRIVED]
