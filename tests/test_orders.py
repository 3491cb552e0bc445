"""Orders, and how each of them ends."""

import math

import numpy as np
import pytest
from conftest import Scene

from navplugin import Agent, Event, EventKind, NavError, Outcome, Settings


def test_an_order_arrives_only_once_the_agent_is_there(scene: Scene) -> None:
    _, (agent,) = scene("A....1")
    order = agent.go_to(scene["1"])
    assert scene.run(3, lambda: order.outcome, dt=1 / 144)
    assert (order.outcome, agent.order) == (Outcome.ARRIVED, None)
    assert agent.position == pytest.approx(scene["1"], abs=0.02)


def test_a_goal_slightly_inside_a_wall_means_the_nearest_place_that_fits(scene: Scene) -> None:
    _, (agent,) = scene("A...###")
    order = agent.go_to((4.2, 0.5))
    assert scene.run(3, lambda: order.outcome is Outcome.ARRIVED)
    assert agent.position == pytest.approx((3.6, 0.5, 0), abs=0.02)


@pytest.mark.parametrize("end", [Agent.stop, Agent.remove, lambda agent: agent.go_to((0.5, 0.5))])
@pytest.mark.parametrize("seconds", [0, 0.2, 1])
def test_a_cancelled_order_stays_cancelled(scene: Scene, end, seconds: float) -> None:
    _, (agent,) = scene("A.....1", settings=Settings(search_delay=0.5))
    order = agent.go_to(scene["1"])
    scene.run(seconds)
    end(agent)
    assert order.outcome is Outcome.CANCELLED
    scene.run(4)
    assert order.outcome is Outcome.CANCELLED


def test_an_order_that_has_ended_is_not_cancelled(scene: Scene) -> None:
    _, (agent,) = scene("A.1")
    order = agent.go_to(scene["1"])
    scene.run(2)
    agent.remove()
    assert order.outcome is Outcome.ARRIVED


def test_a_removed_agent_refuses_orders_even_once_its_row_is_taken(scene: Scene) -> None:
    world, (agent,) = scene("A...a", settings=Settings(search_delay=0.5))
    scene.run(0.2)
    agent.remove()
    agent.remove()
    heir = world.add_agent(scene["A"])
    with pytest.raises(NavError, match="removed"):
        agent.go_to(scene["a"])
    scene.run(2)
    assert heir.position == scene["A"]


@pytest.mark.parametrize("patience", [0, 1, 5])
def test_without_a_route_an_order_ends_unreachable_when_patience_runs_out(scene: Scene, patience: float) -> None:
    world, (agent,) = scene("A.#.1")
    order = agent.go_to(scene["1"], patience=patience)
    assert scene.run(6, lambda: order.outcome is Outcome.UNREACHABLE)
    assert patience <= world.time <= patience + 0.3


def test_edits_elsewhere_do_not_keep_a_hopeless_order_alive(scene: Scene) -> None:
    world, (agent,) = scene("A.#...1", settings=Settings(search_delay=0.3))
    door, order = world.layout.add_door("door", (5, 0), (5, 1)), agent.go_to(scene["1"], patience=1)
    scene.run(3, lambda: door.close() if door.is_open else door.open())
    assert order.outcome is Outcome.UNREACHABLE


def test_a_body_in_the_way_ends_an_order_blocked(scene: Scene) -> None:
    world, (agent,) = scene("A..1..2")
    body, order = world.add_body(scene["1"]), agent.go_to(scene["2"], patience=1)
    assert scene.run(5, lambda: order.outcome is Outcome.BLOCKED)
    assert order.blocker is body


def test_an_order_given_every_frame_still_gets_there(scene: Scene) -> None:
    world, (agent,) = scene(
        """
        A......
        ######.
        1......
        """,
        settings=Settings(search_delay=0.4),
    )
    for frame in range(240):
        agent.go_to((0.5 + frame % 2, 2.5))
        world.step(1 / 30)
    assert math.dist(agent.position, scene["1"]) < 1.1


@pytest.mark.parametrize("offset", [0, 0.12, -0.12])
def test_a_key_opens_a_door_in_its_time_and_it_stays_open(scene: Scene, offset: float) -> None:
    world, (agent,) = scene("A......1", keys=["red"])
    world.layout.add_room("vault", [(4, 0), (8, 0), (8, 1), (4, 1)])
    door = world.layout.add_door("door", (4 + offset, 0), (4 + offset, 1), keys=["blue", "red"], open_time=2)
    door.close()
    order = agent.go_to(scene["1"])
    assert scene.run(6, lambda: door.is_open or agent.position[0] > 3.61)
    assert door.is_open
    assert world.time >= 2.5
    assert scene.run(3, lambda: order.outcome is Outcome.ARRIVED)
    assert door.is_open


def test_a_door_slower_than_patience_is_still_opened(scene: Scene) -> None:
    world, (agent,) = scene("A...1", keys=["red"])
    world.layout.add_door("door", (2.5, 0), (2.5, 1), keys=["red"], open_time=8).close()
    order = agent.go_to(scene["1"], patience=1)
    scene.run(12)
    assert order.outcome is Outcome.ARRIVED


@pytest.mark.parametrize(("open_time", "is_opened"), [(0.2, True), (5, False)])
def test_a_door_is_opened_only_if_that_is_quicker(scene: Scene, open_time: float, is_opened: bool) -> None:
    world, (agent,) = scene(
        """
        A.....1
        .#####.
        .......
        """,
        keys=["red"],
    )
    door = world.layout.add_door("door", (3.5, 0), (3.5, 1), keys=["red"], open_time=open_time)
    door.close()
    order = agent.go_to(scene["1"])
    assert scene.run(6, lambda: order.outcome is Outcome.ARRIVED)
    assert door.is_open == is_opened


def test_a_waiting_agent_carries_on_when_it_is_given_the_key(scene: Scene) -> None:
    world, (agent,) = scene("A...1", keys=["blue"])
    door = world.layout.add_door("door", (2.5, 0), (2.5, 1), keys=["red"])
    door.close()
    order = agent.go_to(scene["1"])
    scene.run(3)
    assert not door.is_open
    agent.keys = ["red"]
    assert scene.run(3, lambda: order.outcome is Outcome.ARRIVED)


@pytest.mark.parametrize("reach", [0, 0.2, 1.5])
def test_a_chase_closes_to_its_reach_says_so_once_and_lasts(scene: Scene, reach: float) -> None:
    world, (agent,) = scene("""
        A......
        ######.
        1......
    """)
    body, events = world.add_body(scene["1"], radius=0.3), list[Event]()
    world.on(EventKind.TARGET_REACHED, events.append)
    order = agent.chase(body, reach)
    scene.run(12)
    assert math.dist(agent.position, body.position) == pytest.approx(0.7 + reach, abs=0.05)
    assert events == [Event(EventKind.TARGET_REACHED, agent, order, body)]
    assert order.outcome is None


def test_a_chaser_gets_as_near_as_it_can_and_goes_on_when_the_way_opens(scene: Scene) -> None:
    world, (agent,) = scene("A.......1")
    door, body = world.layout.add_door("door", (5, 0), (5, 1)), world.add_body(scene["1"])
    door.close()
    order = agent.chase(body)
    scene.run(8)
    assert 4.3 < agent.position[0] <= 4.6 + 1e-6
    door.open()
    assert scene.run(3, lambda: agent.position[0] > 7.4)
    assert order.outcome is None


def test_a_target_that_moves_every_frame_does_not_starve_its_chaser(scene: Scene) -> None:
    world, (agent,) = scene(
        """
        A......
        ######.
        1......
        """,
        settings=Settings(search_delay=0.7),
    )
    body = world.add_body(scene["1"])
    agent.chase(body)
    while math.dist(agent.position, body.position) > 1.1 and world.time < 8:
        body.position = (1.5 + math.sin(3 * world.time), 2.5)
        world.step(1 / 30)
    assert world.time < 8


@pytest.mark.parametrize("seconds", [0, 0.2, 2])
def test_a_chase_whose_target_is_removed_ends_lost(scene: Scene, seconds: float) -> None:
    _, (chaser, target) = scene(
        """
        A..
        ##.
        B..
        """,
        settings=Settings(search_delay=0.5),
    )
    order = chaser.chase(target)
    scene.run(seconds)
    target.remove()
    scene.run(1)
    assert order.outcome is Outcome.LOST
    with pytest.raises(NavError, match="removed"):
        chaser.chase(target)


def test_an_array_is_refused_as_a_patience_and_as_an_event(scene: Scene) -> None:
    world, (agent,) = scene("A....a")
    order = agent.order
    with pytest.raises(NavError, match="patience"):
        agent.go_to(scene["a"], patience=np.array([1, 2]))
    with pytest.raises(NavError, match="no event"):
        world.on(np.array([1, 2]), print)
    assert agent.order is order
