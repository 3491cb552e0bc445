"""Keeping to one side, and the limits on acceleration and turning."""

import numpy as np
import pytest
from conftest import Scene
from promises import STEP, Watch

from navplugin import Agent

WINDING = """
    A.....#......
    ......#......
    ####..#..##..
    ......#..#...
    ......#..#...
    ..#####..#..#
    .........#...
    .........#..a
"""
CROSSING = """
    ..C...d....
    ...........
    A.........b
    ...........
    B.........a
    ...........
    ..D...c....
"""
ACCELERATION = 4.0
TURN_RATE = 120.0


def test_two_streams_keep_to_their_right(scene: Scene) -> None:
    world, _ = scene("\n".join(["." * 30] * 5))
    eastward = [world.add_agent((1 + i, 2.5)) for i in range(6)]
    westward = [world.add_agent((29 - i, 2.5)) for i in range(6)]
    for agent in eastward:
        agent.go_to((agent.position[0] + 23, 2.5))
    for agent in westward:
        agent.go_to((agent.position[0] - 23, 2.5))
    watch = Watch.of(scene)
    watch.all_arrive(15)
    for east in eastward:
        for west in westward:
            offsets = np.subtract(watch.tracks[east], watch.tracks[west])
            assert offsets[np.argmax(offsets[:, 0] > 0), 1] < 0


def velocities(watch: Watch, agent: Agent) -> np.ndarray:
    """Return an agent's velocity in each step, as complex numbers."""
    return np.diff(np.array(watch.tracks[agent]) @ [1, 1j]) / STEP


def sharpest(changes: np.ndarray, steps: int = 12) -> float:
    """Return the greatest rate of change over half a second. Velocity changes once a tick, so a step is too short."""
    return float(np.abs(np.convolve(changes, np.ones(steps), "valid")).max() / (steps * STEP))


@pytest.mark.parametrize(("drawing", "homes"), [(WINDING, "a"), (CROSSING, "abcd")], ids=["winding", "crowd"])
def test_speeding_up_is_limited(scene: Scene, drawing: str, homes: str) -> None:
    _, agents = scene(drawing, acceleration=ACCELERATION)
    watch = Watch.of(scene)
    watch.all_get_home(scene, homes, 20)
    for agent in agents:
        assert sharpest(np.diff(watch.speeds(agent), prepend=0).clip(min=0)) <= 1.2 * ACCELERATION


@pytest.mark.parametrize(("drawing", "homes"), [(WINDING, "a"), (CROSSING, "abcd")], ids=["winding", "crowd"])
@pytest.mark.parametrize("acceleration", [None, ACCELERATION])
def test_turning_is_limited_and_agents_walk_forwards(
    scene: Scene, drawing: str, homes: str, acceleration: float | None
) -> None:
    world, agents = scene(drawing, turn_rate=TURN_RATE, acceleration=acceleration)
    watch, headings = Watch.of(scene), [[agent.heading for agent in agents]]

    def advance(dt: float) -> None:
        world.step(dt)
        headings.append([agent.heading for agent in agents])

    watch.advance = advance
    watch.all_get_home(scene, homes, 40)
    assert np.abs((np.diff(headings, axis=0) + 180) % 360 - 180).max() <= TURN_RATE * STEP * 1.001
    for agent, facing in zip(agents, 1j * np.exp(1j * np.radians(headings[1:])).T, strict=True):
        forwards = (velocities(watch, agent) / facing).real.sum() * STEP
        assert forwards > 0.9 * watch.walked(agent)


def test_acceleration_is_limited_on_a_winding_route(scene: Scene) -> None:
    _, (agent,) = scene(WINDING, acceleration=ACCELERATION)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "a", 30)
    watch.run(0.5)
    assert sharpest(np.diff(velocities(watch, agent), prepend=0)) <= 1.2 * ACCELERATION


@pytest.mark.parametrize("start", [1.5, 1.63, 1.76])
def test_one_that_finds_the_next_aisle_taken_waits_for_it_without_dithering(scene: Scene, start: float) -> None:
    world, _ = scene("""
        ...###.#################...
        ...###.#################...
        ...........................
        ...###.#################...
        ...###.#################...
    """)
    late, early = world.add_agent((start, 2.5)), world.add_agent((22.5, 2.5))
    late.go_to((25.5, 2.5))
    early.go_to((6.5, 0.5))
    watch = Watch.of(scene)
    watch.all_arrive(20)
    steps = velocities(watch, late)
    walked = steps[abs(steps) > 0.3]
    assert ((walked[2:] / walked[:-2]).real < 0).sum() <= 4  # to the side and back, each seen over two steps


def test_a_lowered_speed_holds_at_once_however_gently_the_agent_brakes(scene: Scene) -> None:
    _, (agent,) = scene("A..............a", speed=5, acceleration=4)
    watch = Watch.of(scene)
    watch.run(1.5)
    assert np.linalg.norm(agent.velocity) > 4
    agent.speed = 2
    watch.all_arrive(10)
