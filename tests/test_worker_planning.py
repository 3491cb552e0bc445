"""Crowds whose planning is done a tick ahead on a copy, with a worker that is prompt, late or erratic."""

import itertools
import math
import random

import pytest
from conftest import Scene
from hypothesis import given
from hypothesis import strategies as st
from promises import Watch

from navplugin import Outcome, Settings
from navplugin._kernels import PlannerSnapshot
from navplugin.sim.planners import Planner, SnapshotPlanner
from navplugin.sim.scheduler import Scheduler

CORRIDOR = """
    A.B..######..b.a.
    C.D..........d.c.
    E....######....e.
    .f.g.######..G.F.
    .h...######....H.
"""


class LateWorker(Scheduler):
    """Searches at once, and finishes each snapshot's planning after the next of some numbers of steps."""

    is_threaded = True

    def __init__(self, waits: list[int], routing_seconds: float = math.inf) -> None:
        super().__init__()
        self._waits, self._routing_seconds = itertools.cycle(waits), routing_seconds
        self._left = next(self._waits)

    def wake(self) -> None:
        self._left -= self.planner.is_busy
        if self._left < 0:
            self.planner.work()
            self._left = next(self._waits)

    def routing_seconds(self, _waiting: int) -> float:
        return self._routing_seconds


class PromptWorker(LateWorker):
    is_prompt = True


@pytest.mark.parametrize("waits", [[0], [2], [0, 7, 1, 0, 3], [12]], ids=str)
def test_two_groups_swap_through_a_corridor_however_late_the_worker_is(scene: Scene, waits: list[int]) -> None:
    world, _ = scene(CORRIDOR, scheduler=LateWorker(waits))
    watch = Watch.of(scene)
    watch.all_get_home(scene, "abcdefgh", 20 + 3 * max(waits))
    assert world.stats.plans > 0


def test_agents_set_off_and_stay_apart_though_the_worker_never_answers(scene: Scene) -> None:
    world, agents = scene(CORRIDOR, scheduler=LateWorker([10**6]))
    watch = Watch.of(scene)
    watch.run(8)
    assert world.stats.plans == 0
    assert sum(watch.walked(agent) > 1 for agent in agents) >= 4


@pytest.mark.parametrize("worker", [LateWorker, PromptWorker])
@pytest.mark.parametrize("dt", [1 / 144, 1 / 60, 1 / 50, 1 / 45, 1 / 30, 1 / 10])
def test_answers_taken_as_they_come_get_everyone_home_at_any_frame_rate(scene: Scene, dt: float, worker) -> None:
    world, agents = scene(CORRIDOR, scheduler=worker([0]))
    world.search_delay, watch = 0.3, Watch.of(scene)
    for _ in range(round(1 / dt)):
        watch.step(dt)
    orders = [agent.go_to(scene[goal]) for agent, goal in zip(agents, "hgfedcba", strict=True)]
    while not all(order.outcome for order in orders) and world.time < 40:
        watch.step(dt)
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert world.stats.splices > 0


def test_a_backlog_of_answers_is_taken_in_frames_that_have_no_tick(scene: Scene) -> None:
    world, _ = scene(CORRIDOR, scheduler=LateWorker([0], routing_seconds=0.0))  # one at a time
    taken = {True: 0, False: 0}
    while world.stats.waiting:
        tick, waiting = world.tick, world.stats.waiting
        world.step(1 / 60)
        taken[world.tick > tick] += waiting - world.stats.waiting
    assert taken == {True: 1, False: 7}


def test_a_search_for_a_shortcut_waits_for_a_frame_that_has_no_tick(scene: Scene, requests) -> None:
    world, _ = scene(
        """
        A....#...a
        .....#....
        ..........
        """,
        scheduler=LateWorker([0]),
    )
    crate = world.layout.add_obstacle("crate", [(2, 0), (3, 0), (3, 2), (2, 2)])
    scene.run(0.05, dt=1 / 60)
    requests.clear()
    world.layout.remove(crate)
    for is_tick in (True, False):
        tick = world.tick
        world.step(1 / 60)
        assert (world.tick > tick, len(requests)) == (is_tick, 0 if is_tick else 1)


@pytest.mark.parametrize(
    ("worker", "rate", "in_lulls"), [(PromptWorker, 60, 30), (PromptWorker, 30, 0), (LateWorker, 60, 0)]
)
def test_the_crowd_is_copied_between_ticks_only_for_a_prompt_worker(scene: Scene, worker, rate, in_lulls) -> None:
    world, _ = scene(CORRIDOR, scheduler=(scheduler := worker([0])))
    scene.run(0.2, dt=1 / rate)
    plans, copies = scheduler.planner.work, []
    scheduler.planner.work = lambda: copies.append(world.tick == tick) or plans()
    for _ in range(rate):
        tick = world.tick
        world.step(1 / rate)
    assert (len(copies), sum(copies)) == (30, in_lulls)


@pytest.mark.parametrize("seed", range(4))
def test_routes_tethered_by_the_worker_are_those_that_the_tick_would_make(seed: int, monkeypatch) -> None:
    def play():
        rng, scene, seen = random.Random(seed), Scene(), []
        world, agents = scene(CORRIDOR, scheduler=LateWorker([0, 0, 1, 3]))
        door = world.layout.add_door("door", (8, 1), (8, 2))
        for _ in range(900):
            agent, spot = rng.choice(agents), scene[rng.choice("abcdefgh")]
            match rng.randrange(80):
                case 0:
                    agent.teleport(spot)
                case 1:
                    door.close() if door.is_open else door.open()
                case 2:
                    agent.radius, agent.speed = rng.choice([0.25, 0.4]), rng.choice([1, 3])
                case 3:
                    agent.push((0.3, 0.3), duration=0.2)
                case 4 | 5:
                    agent.go_to(spot)
            world.step(1 / 60)
            seen += [(each.position, each.route and each.route.points.tolist()) for each in agents]
        return seen

    helped = play()
    monkeypatch.setattr(SnapshotPlanner, "finish_tick", Planner.finish_tick)
    assert play() == helped


@pytest.mark.parametrize("is_plugged", [False, True])
def test_merging_only_those_whom_a_prompt_worker_has_changed_loses_nothing(is_plugged: bool, monkeypatch) -> None:
    def play():
        scene, seen = Scene(), []
        world, agents = scene(CORRIDOR, scheduler=PromptWorker([0]))
        if is_plugged:
            world.add_body((8, 1.5), radius=0.45)
        orders = [agent.go_to(scene[goal], patience=2) for agent, goal in zip(agents, "abcdefgh", strict=True)]
        while not all(order.outcome for order in orders) and world.time < 60:
            world.step(1 / 60)
            seen += [agent.position for agent in agents]
        return {order.outcome for order in orders}, seen

    outcomes, seen = play()
    assert outcomes == {Outcome.BLOCKED if is_plugged else Outcome.ARRIVED}
    monkeypatch.setattr("navplugin.sim.planners.PlannerSnapshot", lambda _: PlannerSnapshot(is_merged_whole=True))
    assert play() == (outcomes, seen)


def test_many_settle_round_one_point(scene: Scene) -> None:
    world, agents = scene(CORRIDOR, scheduler=LateWorker([1, 3]))
    watch = Watch.of(scene)
    world.send_group(agents, scene["d"])
    watch.all_arrive(25)
    watch.run(3)
    watch.all_stand_still(2)


@given(seed=st.integers(0, 10**6))
def test_whatever_the_game_does_while_the_worker_thinks_every_order_ends(seed: int) -> None:
    rng, scene = random.Random(seed), Scene()
    world, _ = scene(CORRIDOR, settings=Settings(seed=seed), scheduler=LateWorker([rng.randrange(5) for _ in range(7)]))
    watch, spots = Watch.of(scene), [scene[mark] for mark in "ABCDEFGHabcdefgh"]
    door = world.layout.add_door("door", (8, 1), (8, 2))
    for _ in range(25):
        agent, spot = rng.choice(world.agents), rng.choice(spots)
        match rng.randrange(6):
            case 0:
                agent.remove()
                world.add_agent(spot, radius=rng.choice([0.25, 0.4]))
            case 1:
                agent.teleport(spot)
            case 2:
                agent.chase(rng.choice([other for other in world.agents if other is not agent]))
            case 3:
                door.close() if door.is_open else door.open()
            case _:
                agent.go_to(spot)
        watch.run(rng.uniform(0, 0.3))
    door.open()
    goals = rng.sample(spots, len(world.agents))
    for agent, goal in zip(world.agents, goals, strict=True):
        agent.go_to(goal)
    watch.all_arrive(60)
    assert all(math.dist(agent.position, goal) < 3 for agent, goal in zip(world.agents, goals, strict=True))
