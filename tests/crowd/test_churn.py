"""The promises hold, and every order ends, whatever the game does in the thick of a crowd."""

import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from conftest import Scene
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject
from promises import Watch, apart

from benchmarks.crowds import run_seed
from navplugin import Agent, NavPlugin, Order, Outcome, Settings
from navplugin.search import queue

DECK = """
    .....###.....
    .............
    .....###.....
    .....###.....
    .....###.....
    .............
    .....###.....
"""
DOORS = {"south": (6.5, 1, 6.5, 2), "north": (6.5, 5, 6.5, 6)}
FRAMES = [1 / 60, 1 / 24, 0.1, 0.25]  # seconds


class Churn:
    """A game that does one thing at random to its crowd every few frames."""

    def __init__(self, watch: Watch, seed: int, add_agent: Callable[..., Agent]) -> None:
        self.watch, self.random, self.add_agent = watch, random.Random(seed), add_agent
        self.orders: list[Order] = []
        for name, door in DOORS.items():
            watch.world.layout.add_door(name, door[:2], door[2:])
        for _ in range(8):
            self.join()

    def spot(self) -> tuple[float, float]:
        return self.random.choice([0, 8]) + self.random.uniform(0.5, 4.5), self.random.uniform(0.5, 6.5)

    def free_spot(self) -> tuple[float, float]:
        while True:
            spot = self.spot()
            if all(apart(spot, agent.position) > 0.9 for agent in self.watch.world.agents):
                return spot

    def anyone(self) -> Agent:
        return self.random.choice(self.watch.world.agents)

    def join(self) -> None:
        if len(self.watch.world.agents) < 12:
            agent = self.add_agent(self.free_spot(), self.random.uniform(0.25, 0.42), self.random.uniform(1.5, 4))
            self.orders.append(agent.go_to(self.spot()))

    def leave(self) -> None:
        if len(self.watch.world.agents) > 4:
            self.anyone().remove()

    def teleport(self) -> None:
        self.anyone().teleport(self.free_spot())

    def change_speed(self) -> None:
        self.anyone().speed = self.random.uniform(1, 5)

    def send(self) -> None:
        self.orders.append(self.anyone().go_to(self.spot()))

    def swing_door(self) -> None:
        name = self.random.choice(list(DOORS))
        door = self.watch.world.layout[name]
        if door.is_open:
            door.close()
            self.watch.walls.append(DOORS[name])
        else:
            door.open()
            self.watch.walls.remove(DOORS[name])

    def play(self, seconds: float) -> None:
        deeds = [self.join, self.leave, self.teleport, self.change_speed, self.swing_door, *[self.send] * 3]
        while self.watch.world.time < seconds:
            self.random.choice(deeds)()
            for _ in range(3):
                self.watch.step(self.random.choice(FRAMES))

    def check_that_every_order_ends(self) -> None:
        assert None not in self.watch.finish(60), self.watch.where()
        outcomes = [order.outcome for order in self.orders]
        assert None not in outcomes
        assert Outcome.ARRIVED in outcomes


@pytest.mark.parametrize("search_delay", [0, 0.5])
@pytest.mark.parametrize("seed", range(5))
def test_the_promises_hold_through_churn(scene: Scene, seed: int, search_delay: float) -> None:
    world, _ = scene(DECK, settings=Settings(seed=seed, search_delay=search_delay))
    churn = Churn(Watch.of(scene), seed, world.add_agent)
    churn.play(25)
    churn.check_that_every_order_ends()


@pytest.fixture
def base(base: ShowBase) -> ShowBase:
    """A ShowBase whose frames last as long as the test says."""
    ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
    return base


def test_the_promises_hold_for_nodes_with_a_late_worker(
    scene: Scene, base: ShowBase, monkeypatch: pytest.MonkeyPatch
) -> None:
    assess, nodes = queue.assess, {}

    def late(*arguments: Any) -> int:
        time.sleep(0.005)
        return assess(*arguments)

    def add_agent(position: tuple[float, float], radius: float, speed: float) -> Agent:
        node = base.render.attach_new_node("unit")
        node.set_pos(*position, 0)
        agent = nav.add_agent(node, radius, speed)
        nodes[agent] = node
        return agent

    def advance(dt: float) -> None:
        ClockObject.get_global_clock().set_dt(dt)
        base.taskMgr.step()
        time.sleep(0.001)
        for agent in nav.world.agents:
            assert np.allclose(nodes[agent].get_pos(), agent.position, atol=1e-4)

    monkeypatch.setattr(queue, "assess", late)
    world, _ = scene(DECK)
    nav = NavPlugin(base, world.layout)
    watch = Watch(nav.world, Watch.of(scene).walls)
    watch.advance = advance
    churn = Churn(watch, 0, add_agent)
    churn.play(10)
    churn.check_that_every_order_ends()


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_crowd_gets_home(seed: int) -> None:
    assert run_seed(seed, most_agents=25).fault == ""
