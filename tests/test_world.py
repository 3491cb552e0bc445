"""A world with one agent in it: stepping, edits under way, and misuse."""

import gc
import itertools
import math
import random
import re
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from conftest import Scene
from hypothesis import given, settings
from hypothesis import strategies as st
from ships import Ship, box, distances, stairwell

from navplugin import Layout, NavError, Outcome, Settings, World
from navplugin.layout.layout import store_of

LOOP = """
    A.......a
    .#######.
    .........
"""


def test_the_same_calls_give_the_same_run() -> None:
    def run() -> list[tuple[float, float, float]]:
        rng = random.Random(4)
        ship = Ship.at_random(rng)
        world, spots = World(ship.layout(), Settings(seed=3, search_delay=0.2)), max(ship.regions(0.7), key=len)
        agent, track = world.add_agent(rng.choice(spots)), []
        for frame in range(300):
            if frame % 40 == 0:
                agent.go_to(rng.choice(spots))
                door = world.layout[f"door {rng.randrange(4)}"]
                door.close() if door.is_open else door.open()
            world.step(rng.uniform(0, 0.1))
            track.append(agent.position)
        return track

    assert run() == run()


@settings(max_examples=settings().max_examples // 3)
@given(seed=st.integers(0, 2**32), dt=st.sampled_from([1 / 60, 0.07, 0.25]), delay=st.sampled_from([0, 0.6]))
def test_an_agent_keeps_clear_of_walls_and_to_its_speed_and_arrives(seed: int, dt: float, delay: float) -> None:
    rng = random.Random(seed)
    ship = Ship.at_random(rng)
    world, spots = World(ship.layout(), Settings(search_delay=delay)), max(ship.regions(0.55), key=len)
    agent = world.add_agent(rng.choice(spots), radius=0.3, speed=6)
    track = [agent.position]
    for seconds in (0.7, 0.9, 30):
        order = agent.go_to(goal := rng.choice(spots))
        until = world.time + seconds
        while world.time < until and not order.outcome:
            world.step(dt)
            track.append(agent.position)
    assert order.outcome is Outcome.ARRIVED
    assert agent.position[:2] == pytest.approx(goal, abs=0.02)
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() <= 6 * dt + 1e-9
    walls = ship.walls()
    assert min(np.hypot(*(walls - each[:2]).T).min() for each in track) >= 0.3 - 0.03


def test_a_step_simulates_up_to_a_quarter_of_a_second(scene: Scene) -> None:
    world, _ = scene("A.a")
    for dt in (0, 0.01, 0.25, 9):
        world.step(dt)
    assert world.time == pytest.approx(0.51)


def test_a_goal_without_z_is_on_the_deck_nearest_the_agent() -> None:
    layout = Layout()
    for z in (0, 3):
        layout.add_room(f"deck {z}", box(0, 0, 6, 6), z)
    world = World(layout)
    low, high = world.add_agent((1, 1)), world.add_agent((1, 1, 2.9))
    orders = [low.go_to((5, 5)), high.go_to((5, 5))]
    for _ in range(12):
        world.step(0.25)
    assert [order.outcome for order in orders] == [Outcome.ARRIVED] * 2
    assert [low.position[2], high.position[2]] == [0, 3]


def test_an_agent_climbs_a_stairwell_without_a_jump() -> None:
    layout = stairwell()
    world = World(layout)
    agent = world.add_agent((1, 4, 0))
    for goal in ((1, 4, 3.3), (13, 4, 0)):
        order, heights = agent.go_to(goal), []
        while not order.outcome and world.time < 40:
            world.step(1 / 30)
            heights.append(agent.position[2])
        assert agent.position == pytest.approx(goal, abs=0.02)
        assert np.abs(np.diff(heights)).max() < 0.2


def test_an_agent_goes_round_when_a_door_shuts_ahead(scene: Scene) -> None:
    world, (agent,) = scene(LOOP)
    door, order = world.layout.add_door("door", (6, 0), (6, 1)), agent.order
    scene.run(0.5)
    door.close()
    assert scene.run(5, lambda: agent.position[1] > 2)
    assert scene.run(8, lambda: order and order.outcome is Outcome.ARRIVED)


def test_an_agent_takes_a_shortcut_that_opens(scene: Scene) -> None:
    world, (agent,) = scene("""
        A.........
        .########.
        a.........
    """)
    world.layout.add_obstacle("crate", box(0, 1.2, 1, 1.8))
    scene.run(0.7)
    world.layout.remove("crate")
    assert scene.run(3, lambda: agent.position == pytest.approx(scene["a"], abs=0.02))


@pytest.mark.parametrize(
    ("drawing", "period", "delay"),
    [
        *itertools.product([LOOP], [1, 4, 15, 50], [0, 0.5]),
        *itertools.product(["A.......a"], [1, 2, 4, 8, 15, 50], [0, 0.5]),
    ],
)
def test_a_flapping_door_does_not_starve_an_agent(scene: Scene, drawing: str, period: int, delay: float) -> None:
    world, (agent,) = scene(drawing, settings=Settings(search_delay=delay))
    door, order = world.layout.add_door("door", (5, 0), (5, 1)), agent.go_to(scene["a"], patience=math.inf)
    for frame in range(40 * 30):
        if frame % period == 0:
            door.close() if door.is_open else door.open()
        world.step(1 / 30)
    if drawing == LOOP or period >= 15:
        assert order.outcome is Outcome.ARRIVED
    else:
        assert agent.position[0] > 4.5, "the door is never open long enough to pass, but can be walked up to"


@pytest.mark.parametrize("x", [3.3, 3.7])
def test_an_agent_that_a_door_shuts_on_walks_out_on_the_nearer_side(scene: Scene, x: float) -> None:
    world, (agent,) = scene("...A...")
    world.layout.add_door("door", (x, 0), (x, 1)).close()
    scene.run(1)
    assert agent.position[0] == pytest.approx(x + math.copysign(0.4, 3.5 - x), abs=0.05)


def test_an_agent_under_a_crate_walks_out_and_carries_on(scene: Scene) -> None:
    world, (agent,) = scene("""
        ........
        ........
        ..A....a
        ........
    """)
    world.layout.add_obstacle("crate", box(2, 1, 5, 4))
    track = [agent.position]
    while agent.order and world.time < 10:
        world.step(1 / 30)
        track.append(agent.position)
    assert agent.position == pytest.approx(scene["a"], abs=0.02)
    assert min(x for x, _, _ in track) < 1.65
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() <= 3 / 30 + 1e-9


@pytest.mark.parametrize("comes_back", [False, True])
def test_an_agent_whose_floor_is_removed_waits_for_it(comes_back: bool) -> None:
    world = World(Ship([box(0, 0, 20, 4)]).layout())
    agent = world.add_agent((1, 2))
    order = agent.go_to((19, 2))
    world.step(0.25)
    world.layout.remove("room 0")
    stranded = agent.position
    for _ in range(8):
        world.step(0.25)
    assert agent.position == pytest.approx(stranded)
    if comes_back:
        world.layout.add_room("room 0", box(0, 0, 20, 4))
    for _ in range(40):
        world.step(0.25)
    assert order.outcome is (Outcome.ARRIVED if comes_back else Outcome.UNREACHABLE)


def test_a_teleported_agent_carries_on_from_there(scene: Scene) -> None:
    _, (agent,) = scene(
        """
        A.......a
        ########.
        1........
        """,
        settings=Settings(search_delay=0.5),
    )
    order, track = agent.order, []
    scene.run(0.3)
    agent.teleport(scene["1"])
    assert agent.position == scene["1"]
    while order and not order.outcome and len(track) < 300:
        scene.run(1 / 30)
        track.append(agent.position)
    assert agent.position == pytest.approx(scene["a"], abs=0.02)
    assert distances(track, [(8, 2), (8, 1)]).min() >= 0.39


def test_several_worlds_share_a_layout_and_its_doors(scene: Scene) -> None:
    first, (holder,) = scene("A...1", keys=["red"])
    first.layout.add_door("door", (2.5, 0), (2.5, 1), keys=["red"]).close()
    second = World(first.layout)
    assert second.find_path(scene["A"], scene["1"]) is None
    order = holder.go_to(scene["1"])
    assert scene.run(5, lambda: order.outcome is Outcome.ARRIVED)
    assert second.find_path(scene["A"], scene["1"])
    assert (second.agents, second.time) == ([], 0)


def test_a_layout_does_not_keep_its_worlds_alive() -> None:
    layout = Layout.from_array([[1, 1]])
    world = weakref.ref(World(layout))
    gc.collect()
    assert world() is None
    assert not list(store_of(layout).watchers.alive())


def test_an_empty_layout_has_no_paths() -> None:
    for layout in (Layout(), Layout.from_array([[0]])):
        world = World(layout)
        world.step(0.25)
        assert world.find_path((0.5, 0.5), (0.5, 0.5)) is None


def elsewhere(call: Callable[..., object], *arguments: object) -> object:
    return ThreadPoolExecutor(1).submit(call, *arguments).result()


MISUSES: list[tuple[str, Callable[[Any, Any], object]]] = [
    ("needs a Layout", lambda world, agent: World(world)),
    ("must be a Settings", lambda world, agent: World(world.layout, agent)),
    ("seed", lambda world, agent: Settings(seed=agent)),
    ("search_delay", lambda world, agent: Settings(search_delay=-1)),
    ("dt", lambda world, agent: world.step(-1)),
    ("dt", lambda world, agent: world.step(math.nan)),
    ("off the layout's floor", lambda world, agent: world.add_agent((50, 50))),
    ("off the layout's floor", lambda world, agent: agent.teleport((1e12, -1e12, 1e12))),
    ("radius", lambda world, agent: world.add_agent((2, 0.5), radius=0)),
    ("radius", lambda world, agent: world.add_body((2, 0.5), radius=-1)),
    ("radius", lambda world, agent: world.find_path((1, 0.5), (2, 0.5), radius=1e6)),
    ("speed", lambda world, agent: world.add_agent((2, 0.5), speed=math.inf)),
    ("speed", lambda world, agent: setattr(agent, "speed", 0)),
    ("team", lambda world, agent: world.add_agent((2, 0.5), team=3)),
    ("keys", lambda world, agent: setattr(agent, "keys", None)),
    ("the position", lambda world, agent: world.add_body("here")),
    ("the start", lambda world, agent: world.find_path((1, 2, 3, 4), (0, 0))),
    ("the goal", lambda world, agent: agent.go_to((math.nan, 0))),
    ("the goal", lambda world, agent: agent.go_to(None)),
    ("patience", lambda world, agent: agent.go_to((1, 0.5), patience=-1)),
    ("target", lambda world, agent: agent.chase(agent)),
    ("target", lambda world, agent: agent.chase((1, 1))),
    ("same world", lambda world, agent: agent.chase(World(world.layout).add_body((1, 1)))),
    ("no event", lambda world, agent: world.on("landed", print)),
    ("callable", lambda world, agent: world.on("nav-arrived", None)),
    ("thread", lambda world, agent: elsewhere(world.step, 0.1)),
    ("thread", lambda world, agent: elsewhere(world.add_agent, (2, 0.5))),
    ("thread", lambda world, agent: elsewhere(world.find_path, (1, 0.5), (2, 0.5))),
    ("thread", lambda world, agent: elsewhere(agent.go_to, (1, 0.5))),
    ("thread", lambda world, agent: elsewhere(agent.remove)),
    ("thread", lambda world, agent: elsewhere(World, world.layout)),
]


@pytest.mark.parametrize(("cause", "misuse"), MISUSES, ids=[cause for cause, _ in MISUSES])
def test_misuse_names_its_cause_and_changes_nothing(
    scene: Scene, cause: str, misuse: Callable[[Any, Any], object]
) -> None:
    world, (agent,) = scene("A...a")
    order = agent.order
    with pytest.raises(NavError, match=re.escape(cause)):
        misuse(world, agent)
    assert (world.agents, world.time, agent.order, agent.position) == ([agent], 0, order, scene["A"])
    assert scene.run(2, lambda: order and order.outcome is Outcome.ARRIVED)


@pytest.mark.parametrize("far", [(1e12, 1e12), (-1e12, 0.5, 1e12), (1e9, -1e9, -1e9)])
def test_points_far_off_the_ship_do_no_harm(scene: Scene, far: tuple[float, ...]) -> None:
    world, (walker, chaser) = scene("A...B")
    assert world.find_path(far, scene["A"]) is world.find_path(scene["A"], far) is None
    order = walker.go_to(far, patience=0.5)
    chaser.chase(world.add_body(far))
    scene.run(2)
    assert order.outcome is Outcome.UNREACHABLE
