"""Lockstep: a plugin with its real worker and a plain world agree bit for bit, and either can be saved."""

import io
import itertools
import math
import random
import threading
import time

import pytest
from panda3d.core import ClockObject
from saving.busy import busy_world, listen, peek, play_turn, populate, saved, seen, ship

from navplugin import NavError, NavPlugin, Outcome, Settings, World
from navplugin.search import queue
from navplugin.sim import planners as thinking
from navplugin.world.world import simulation_of

CLOCK = ClockObject.get_global_clock()
pytestmark = pytest.mark.filterwarnings("error:the saved world")


@pytest.fixture(scope="module")
def base(base):
    CLOCK.set_mode(ClockObject.M_non_real_time)
    return base


@pytest.fixture
def plugin(base):
    made = []

    def make(**settings) -> NavPlugin:
        CLOCK.set_dt(1 / 60)
        made.append(NavPlugin(base, ship(), settings=Settings(**settings)))
        return made[-1]

    yield make
    for nav in made:
        nav.destroy()


def record(world: World, seed: int) -> tuple[list, list]:
    """Have the busy game played at each tick. Return the lists that get its states and its events."""
    states = []
    world.on_tick(lambda tick: (states.append((world.checksum(), seen(world))), play_turn(world, seed, tick)))
    return states, listen(world)


def watch_work(monkeypatch, before) -> None:
    """Call `before(kind)` ahead of each slice of searching and of planning, on the thread that does it."""
    assess, snapshot = queue.assess, thinking.PlannerSnapshot

    class Watched:
        def __init__(self, is_merged_whole: bool) -> None:
            self.real = snapshot(is_merged_whole)
            self.copy, self.merge, self.share_steps = self.real.copy, self.real.merge, self.real.share_steps

        def think(self) -> None:
            before("planning")
            self.real.think()

    monkeypatch.setattr(queue, "assess", lambda *arguments: (before("searches"), assess(*arguments))[1])
    monkeypatch.setattr(thinking, "PlannerSnapshot", Watched)


def is_worker() -> bool:
    return threading.get_ident() != threading.main_thread().ident


def test_a_hundred_agents_run_alike_with_an_erratic_worker_and_with_none(base, plugin, monkeypatch):
    world, ticks, rng = busy_world(3, 100, lockstep=True), 150, random.Random(0)
    expected = record(world, 3)
    for _ in range(ticks):
        world.step(1 / 30)
    workers = set()

    def dawdle(kind: str) -> None:
        if is_worker():
            workers.add(kind)
            time.sleep(rng.choice([0, 0, 0.001, 0.02]))

    watch_work(monkeypatch, dawdle)
    nav = plugin(seed=3, lockstep=True)
    states, events = record(populate(nav.world, 3, 100), 3)
    for agent in nav.world.agents:
        if agent.id % 4:  # the game never moves these itself, which through a node would round their positions
            nav.bind(agent.id, base.render.attach_new_node("unit"))
    while nav.world.tick < ticks:
        CLOCK.set_dt(rng.choice([1 / 240, 1 / 60, 1 / 60, 1 / 47, 0.11]))
        base.taskMgr.step()
        peek(nav.world, rng)
        nav.show_overlay(legend=False) if 60 < nav.world.tick < 70 else nav.hide_overlay()
        time.sleep(rng.choice([0, 0.002]))
    assert states[:ticks] == expected[0]
    assert [each for each in events if each[0] <= ticks] == expected[1]
    assert workers == {"searches", "planning"}
    assert len(expected[1]) > 30


def test_a_worker_that_is_on_time_does_all_the_searching_and_planning(base, plugin, monkeypatch):
    done = []
    watch_work(monkeypatch, lambda kind: done.append((kind, is_worker())))
    nav = plugin(lockstep=True)
    populate(nav.world, 0, 20)
    while nav.world.tick < 30:
        base.taskMgr.step()
        while simulation_of(nav.world).scheduler.has_work:
            simulation_of(nav.world).scheduler.wake()
            time.sleep(0.001)
    assert set(done) == {("searches", True), ("planning", True)}


@pytest.mark.parametrize("seed", range(3))
def test_calls_between_ticks_count_as_made_at_the_last_whatever_the_frames_and_queries(seed):
    coarse, fine, rng = busy_world(seed, lockstep=True), busy_world(seed, lockstep=True), random.Random(seed)
    for turn in range(0, 300, 2):
        for each in (turn, turn + 1):
            play_turn(coarse, seed, each)
            fine.step(1 / 90)
            peek(fine, rng)
            play_turn(fine, seed, each)
        coarse.step(1 / 30)
        fine.step(1 / 90)
        assert seen(fine) == seen(coarse)


def test_a_callback_that_raises_on_one_machine_moves_nothing_to_another_tick():
    calm, troubled = busy_world(1, lockstep=True), busy_world(1, lockstep=True)
    troubled.on_tick(lambda tick: tick % 7 or 1 / 0)
    expected, found, errors = record(calm, 1), record(troubled, 1), 0
    while troubled.tick < 60:
        try:
            troubled.step(0.1)
        except ZeroDivisionError:
            errors += 1
    for _ in range(troubled.tick):
        calm.step(1 / 30)
    assert errors == 8
    assert found == expected


def test_nodes_glide_between_ticks_and_end_where_their_agents_are(base, plugin):
    nav, node = plugin(lockstep=True), base.render.attach_new_node("walker")
    node.set_pos(1, 1, 0)
    order, track = nav.add_agent(node).go_to((6, 1)), []
    while not order.outcome:
        base.taskMgr.step()
        track.append(node.get_x())
    strides = [b - a for a, b in itertools.pairwise(track) if 2 < a < 5]
    assert strides == pytest.approx([3 / 60] * len(strides), abs=1e-5)
    assert (len(strides), node.get_x()) == (pytest.approx(60, abs=1), 6)


@pytest.mark.parametrize("lockstep", [False, True])
def test_planning_that_raises_on_the_worker_is_one_error_on_this_thread(base, plugin, monkeypatch, lockstep):
    faults = [MemoryError("on the worker")]

    def fail(kind: str) -> None:
        if kind == "planning" and is_worker() and faults:
            raise faults.pop()

    watch_work(monkeypatch, fail)
    nav = plugin(lockstep=lockstep)
    orders = [nav.world.add_agent((1, 1 + row)).go_to((6, 8 - row)) for row in range(8)]

    def play() -> None:
        while not all(order.outcome for order in orders):
            base.taskMgr.step()
            time.sleep(0.0005)

    with pytest.raises(MemoryError, match="on the worker"):
        play()
    plans = nav.world.stats.plans
    play()
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert nav.world.stats.plans > plans


def test_ticks_are_reported_only_in_lockstep():
    with pytest.raises(NavError, match="lockstep=True"):
        World(ship()).on_tick(print)
    with pytest.raises(NavError, match="lockstep must be True or False"):
        Settings(lockstep="yes")


def test_a_game_steps_a_loaded_plugin_itself_and_its_nodes_keep_in_step_with_the_original(base):
    world, ticks = busy_world(4, lockstep=True), range(20, 70)
    for tick in range(ticks.start):
        world.step(1 / 30)
        play_turn(world, 4, tick)
    nav = NavPlugin.load(base, saved(world))
    try:
        nav.time_scale, agents = 0, nav.world.agents
        nodes = [base.render.attach_new_node("unit") for _ in agents]
        pairs = [(agent, node) for agent, node in zip(agents, nodes, strict=True) if not agent.moved_by_game]
        assert all(nav.bind(agent.id, node) is agent and agent.node == node for agent, node in pairs)
        for tick in ticks:
            for each in (nav, world):
                each.step(1 / 30)
            if tick % 20 == 0:  # its worker has just been given the next tick to plan
                world = World.load(saved(nav.world))
            base.taskMgr.step()
            assert (nav.world.tick, nav.world.checksum()) == (tick + 1, world.checksum())
            assert all(math.dist(node.get_pos(), agent.position) < 1e-4 for agent, node in pairs)
    finally:
        nav.destroy()


def test_a_plugin_that_is_saved_while_its_worker_is_busy_carries_on_with_new_nodes(base, plugin):
    nav, player = plugin(), base.render.attach_new_node("player")
    player.set_pos(20, 8, 0)
    for row in range(8):
        (node := base.render.attach_new_node("monster")).set_pos(1, 1 + row, 0)
        agent = nav.add_agent(node)
        agent.go_to("loft") if row else agent.chase(player)
    base.taskMgr.step()
    nav.save(file := io.BytesIO())
    nav.destroy()
    nav = NavPlugin.load(base, file.getvalue())
    try:
        nodes = [nav.bind(agent.id, base.render.attach_new_node("monster")).node for agent in nav.world.agents]
        player.set_pos(0, 0, 0)
        nav.bind(nav.world.bodies[0].id, player)
        assert player.get_pos() == (20, 8, 0)
        with pytest.raises(NavError, match="already has a node"):
            nav.bind(nav.world.agents[0].id, base.render.attach_new_node("twin"))
        player.set_pos(20, 1, 0)
        orders = [agent.order for agent in nav.world.agents[1:]]
        while nav.world.time < 60 and not (all(each.outcome for each in orders) and nodes[0].get_distance(player) < 1):
            base.taskMgr.step()
            time.sleep(0.001 * simulation_of(nav.world).searches.is_busy)
        assert [node.get_z() for node in nodes] == [0] + [3] * 7
        assert nodes[0].get_distance(player) < 1
    finally:
        nav.destroy()
