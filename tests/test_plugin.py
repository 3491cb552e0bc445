"""The plugin, in a real ShowBase with no window and a real threaded task chain."""

import gc
import math
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from direct.showbase.DirectObject import DirectObject
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, NodePath

import navplugin
from navplugin import Event, EventKind, Layout, NavError, NavPlugin, Outcome
from navplugin.search import queue
from navplugin.world.world import simulation_of

BEND = [[1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1]]
START, GOAL = (0.5, 0.5, 0), (0.5, 2.5, 0)
HANG = 60  # seconds


@pytest.fixture(scope="module")
def base(base):
    """A ShowBase whose frames each last a sixtieth of a second, however fast they come."""
    clock = ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(1 / 60)
    return base


class Game:
    def __init__(self, base: ShowBase) -> None:
        self.base, self.root = base, base.render.attach_new_node("ship")
        self.nav = NavPlugin(base, Layout.from_array(BEND), root=self.root)

    def node(self, position: Any = START) -> NodePath:
        node = self.root.attach_new_node("unit")
        node.set_pos(position)
        return node

    def run(self, until: Callable[[], object]) -> None:
        deadline = time.monotonic() + HANG
        while not until():
            assert time.monotonic() < deadline
            self.base.taskMgr.step()
            if simulation_of(self.nav.world).searches.is_busy:
                time.sleep(0.001)

    def frames(self, count: int) -> None:
        left = iter(range(count, -1, -1))
        self.run(lambda: next(left) == 0)


@pytest.fixture
def game(base: ShowBase) -> Iterator[Game]:
    made = Game(base)
    yield made
    made.nav.destroy()
    made.root.remove_node()


def test_searches_run_on_another_thread_and_events_come_on_this(game: Game, monkeypatch: pytest.MonkeyPatch) -> None:
    searchers, heard, assess = set(), [], queue.assess

    def watched(*arguments: Any) -> int:
        searchers.add(threading.get_ident())
        return assess(*arguments)

    def hear(event: Event) -> None:
        heard.append((threading.get_ident(), event.agent, math.dist(node.get_pos(), GOAL) < 0.02))

    monkeypatch.setattr(queue, "assess", watched)
    node, listener = game.node(), DirectObject()
    listener.accept("nav-arrived", hear)
    game.nav.on(EventKind.ARRIVED, hear)
    agent = game.nav.add_agent(node)
    order = agent.go_to(GOAL)
    game.run(lambda: order.outcome)
    listener.ignore_all()
    assert heard == [(threading.get_ident(), agent, True)] * 2
    assert searchers
    assert threading.get_ident() not in searchers


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_node_moves_and_turns_smoothly_under_a_moving_root(game: Game, is_nested: bool) -> None:
    node, poses = game.node(), []
    if is_nested:
        group = game.node((3, 4, 5))
        group.set_h(70)
        node.wrt_reparent_to(group)
    node.set_scale(0.5)
    order = game.nav.add_agent(node).go_to(GOAL)

    def roll() -> object:
        game.root.set_pos_hpr(len(poses), 0, 0, len(poses), 0, 2 * len(poses))
        poses.append((*node.get_pos(game.root), node.get_h(game.root)))
        return order.outcome

    game.run(roll)
    steps = np.diff(poses, axis=0)
    assert np.linalg.norm(steps[:, :3], axis=1).max() <= 3 / 60 + 1e-4
    assert np.abs((steps[:, 3] + 180) % 360 - 180).max() < 20
    assert poses[-1] == pytest.approx((*GOAL, 90), abs=3)
    assert tuple(node.get_scale()) == pytest.approx([0.5] * 3, abs=1e-3)


def test_orders_can_be_awaited(game: Game) -> None:
    agent, outcomes = game.nav.add_agent(game.node(), speed=10), []

    async def patrol() -> None:
        outcomes.append(await agent.go_to(GOAL))
        outcomes.append(await agent.go_to((50, 50), patience=0.1))
        outcomes.append(await agent.chase(game.node()))

    game.base.taskMgr.add(patrol())
    game.run(lambda: len(outcomes) == 2)
    game.nav.destroy()
    game.run(lambda: len(outcomes) == 3)
    assert outcomes == [Outcome.ARRIVED, Outcome.UNREACHABLE, Outcome.CANCELLED]


def test_nodes_can_be_followed_and_fled_and_a_player_node_slides(game: Game) -> None:
    leader, dog, rat = game.node(GOAL), game.node(), game.node((5.5, 2.5, 0))
    following = game.nav.add_agent(dog).follow(leader, distance=1)
    game.run(lambda: dog.get_distance(leader) < 1.05)
    fleeing = game.nav.add_agent(rat).flee([leader, dog], distance=50)
    game.frames(30)
    assert math.dist(rat.get_pos(), (5.5, 2.5, 0)) > 0.1
    leader.remove_node()
    game.frames(2)
    assert (following.outcome, fleeing.outcome) == (Outcome.LOST, None)
    player = game.nav.add_body(game.node())
    player.slide_to((-9, START[1]))
    game.frames(2)
    assert (player.node.get_x(), player.position[0]) == pytest.approx((0.4, 0.4))


@pytest.mark.parametrize("is_solid", [False, True])
def test_a_chased_node_is_a_point_unless_it_has_a_body(game: Game, is_solid: bool) -> None:
    monster, player, reached = game.node(), game.node((5.5, 2.5, 0)), list[Event]()
    if is_solid:
        game.nav.add_body(player, radius=0.3)
    game.nav.on(EventKind.TARGET_REACHED, reached.append)
    game.nav.add_agent(monster).chase(NodePath(player))
    game.frames(10)
    player.set_pos(GOAL)
    game.run(lambda: reached)
    assert math.dist(monster.get_pos(), GOAL) == pytest.approx(0.9 if is_solid else 0.6, abs=0.1)


@pytest.mark.parametrize("remove", [NodePath.remove_node, NodePath.detach_node])
def test_removing_a_node_removes_its_agent_and_loses_its_chasers(game: Game, remove: Any) -> None:
    nodes = [game.node((x + 0.5, 0.5, 0)) for x in range(4)]
    runner, hunter, stalker = (game.nav.add_agent(node) for node in nodes[:3])
    orders = [runner.go_to(GOAL), hunter.chase(nodes[0]), stalker.chase(nodes[3])]
    game.frames(5)
    remove(nodes[0])
    remove(nodes[3])
    game.frames(2)
    assert [order.outcome for order in orders] == [Outcome.CANCELLED, Outcome.LOST, Outcome.LOST]
    assert game.nav.world.agents == [hunter, stalker]


def test_a_node_can_be_reparented_and_given_a_new_agent(game: Game) -> None:
    node = game.node()
    first = game.nav.add_agent(node)
    node.wrt_reparent_to(game.node((1, 1, 1)))
    with pytest.raises(NavError, match="already"):
        game.nav.add_agent(node)
    first.remove()
    game.nav.add_agent(node).teleport(GOAL)
    assert tuple(node.get_pos(game.root)) == pytest.approx(GOAL)


def test_the_plugin_sends_a_group(game: Game) -> None:
    agents = [game.nav.add_agent(game.node((x, 0.5, 0)), speed=10) for x in (0.5, 1.5)]
    orders = game.nav.send_group(agents, GOAL)
    game.run(lambda: all(order.outcome for order in orders))
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


def test_destroying_from_a_callback_leaves_nothing(base: ShowBase) -> None:
    def census() -> tuple[int, int, int]:
        manager = base.taskMgr.mgr
        return manager.get_num_tasks(), manager.get_num_task_chains(), len(base.finalExitCallbacks)

    base.taskMgr.step()
    before, game = census(), Game(base)
    near, far = (game.nav.add_agent(game.node((x, 0.5, 0))) for x in (0.5, 3.5))
    game.nav.on(EventKind.ARRIVED, lambda _: game.nav.destroy())
    near.go_to((1.5, 0.5))
    order = far.go_to(GOAL)
    game.run(lambda: order.outcome)
    game.frames(2)
    game.nav.destroy()
    assert (order.outcome, census()) == (Outcome.CANCELLED, before)
    with pytest.raises(NavError, match="destroyed"):
        game.nav.add_agent(game.node())


def test_two_plugins_do_not_disturb_each_other(game: Game) -> None:
    other = Game(game.base)
    orders = [each.nav.add_agent(each.node(), speed=10).go_to(GOAL) for each in (game, other)]
    game.frames(8)
    other.nav.destroy()
    game.run(lambda: orders[0].outcome)
    assert [order.outcome for order in orders] == [Outcome.ARRIVED, Outcome.CANCELLED]


MISUSES: list[tuple[str, Callable[[Any], object]]] = [
    ("ShowBase", lambda game: NavPlugin(None, Layout())),
    ("Layout", lambda game: NavPlugin(game.base, game.root)),
    ("root", lambda game: NavPlugin(game.base, Layout(), root=NodePath())),
    ("NodePath", lambda game: game.nav.add_agent(START)),
    ("NodePath", lambda game: game.nav.add_body([])),
    ("not empty", lambda game: game.nav.add_body(NodePath())),
    ("move the root", lambda game: game.nav.add_agent(game.root)),
    ("off the layout", lambda game: game.nav.add_agent(game.node((50, 50, 0)))),
    ("radius", lambda game: game.nav.add_body(game.node(), radius=0)),
]


@pytest.mark.parametrize(("cause", "misuse"), MISUSES, ids=[cause for cause, _ in MISUSES])
def test_misuse_names_its_cause_and_changes_nothing(game: Game, cause: str, misuse: Callable[[Any], object]) -> None:
    chains = game.base.taskMgr.mgr.get_num_task_chains()
    with pytest.raises(NavError, match=cause):
        misuse(game)
    game.frames(2)
    assert (simulation_of(game.nav.world).registry.by_row, game.base.taskMgr.mgr.get_num_task_chains()) == ({}, chains)


ENDLESS_SEARCH = """
import signal, sys, threading
import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import load_prc_file_data
from navplugin import Layout, NavPlugin, Outcome
from navplugin.world.world import simulation_of
from navplugin.search import queue

load_prc_file_data("", "audio-library-name null")
base = ShowBase(windowType="none")
nav = NavPlugin(base, Layout.from_array(np.ones((99, 99))))
node = base.render.attach_new_node("unit")
node.set_pos(1, 1, 0)
order = nav.add_agent(node).go_to((90, 90))
searching, view = threading.Event(), simulation_of(nav.world).grid.view()

def never_answer(questions, budget):
    searching.set()
    queue.Meshes(0.5).mesh_now(view, 0.4)
    return 0

def leave(task):
    if not searching.is_set():
        return task.cont
    {}
    return task.done

queue.assess = never_answer
base.taskMgr.add(leave)
base.run()
print(order.outcome)
"""


@pytest.mark.parametrize(
    ("leave", "status", "last_words"),
    [
        ("sys.exit(3)", 3, ""),
        ("raise KeyError('the game')", 1, ""),
        ("signal.raise_signal(signal.SIGINT)", 0, "* interrupt by keyboard\nNone"),
        ("base.destroy(); base.taskMgr.stop()", 0, "Outcome.CANCELLED"),
        ("nav.destroy(); base.taskMgr.stop()", 0, "Outcome.CANCELLED"),
    ],
)
def test_a_game_can_end_in_mid_search(leave: str, status: int, last_words: str) -> None:
    command, folder = [sys.executable, "-c", ENDLESS_SEARCH.format(leave)], Path(navplugin.__file__).parents[1]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=HANG, check=False)
    assert (done.returncode, done.stdout.strip()) == (status, last_words), done.stderr


def test_panda_is_imported_only_for_the_plugin() -> None:
    code = "import sys, navplugin; assert 'panda3d' not in sys.modules; navplugin.NavPlugin"
    subprocess.run([sys.executable, "-c", code], cwd=Path(navplugin.__file__).parents[1], timeout=HANG, check=True)


def test_any_name_can_be_the_first_that_a_game_imports() -> None:
    code = """if True:
        import sys, navplugin
        assert "navplugin.world" not in sys.modules and set(navplugin.__all__) <= set(dir(navplugin))
        for name in navplugin.__all__:
            for module in [each for each in sys.modules if each.startswith("navplugin") and "_kernels" not in each]:
                del sys.modules[module]
            assert getattr(__import__("navplugin"), name).__name__ == name
    """
    subprocess.run([sys.executable, "-c", code], cwd=Path(navplugin.__file__).parents[1], timeout=HANG, check=True)


def test_an_obstacle_follows_its_node_and_goes_with_it(game: Game) -> None:
    crate = game.base.loader.load_model("models/box").copy_to(game.root)
    crate.set_pos(2, 1, 0)
    obstacle, world = game.nav.add_obstacle("crate", crate), game.nav.world
    assert np.array(obstacle.outline) == pytest.approx(np.array([(2, 1), (3, 1), (3, 2), (2, 2)]), abs=0.01)
    assert world.find_path(START, GOAL)
    crate.set_h(-90)
    game.frames(1)
    assert world.find_path(START, GOAL) is None
    crate.remove_node()
    game.frames(1)
    assert world.find_path(START, GOAL)


def test_a_door_follows_its_node_until_it_is_detached(game: Game) -> None:
    door, panel = game.nav.world.layout.add_door("door", (3, 0), (3, 1)), game.node((3, 0, 0))
    door.close()
    detach = game.nav.attach("door", panel)
    panel.set_pos_hpr(4, 1.5, 0, 90, 0, 0)
    game.frames(1)
    assert (*door.start, *door.end) == pytest.approx((4, 1.5, 0, 3, 1.5, 0))
    assert game.nav.world.find_path(START, GOAL)
    detach()
    panel.set_y(0)
    game.frames(1)
    assert door.start == pytest.approx((4, 1.5, 0))


def test_a_node_at_rest_in_a_flying_ship_edits_nothing(game: Game) -> None:
    game.nav.attach(game.nav.world.layout.add_obstacle("crate", [(2, 1), (3, 1), (3, 2)]), game.node((2, 1, 0)))
    game.frames(1)
    before = simulation_of(game.nav.world).grid.view()
    for _ in range(20):
        game.root.set_pos_hpr(game.root, 30, 0, 0, 3, 2, 1)
        game.frames(1)
    assert simulation_of(game.nav.world).grid.view() is before


def test_an_agent_walks_on_in_a_room_that_follows_a_moving_node(game: Game) -> None:
    room = game.nav.world.layout.add_room("pod", [(20, 0), (28, 0), (28, 4), (20, 4)])
    hull, node = game.node((20, 0, 0)), game.node((21, 1, 0))
    game.nav.attach(room, hull)
    order = game.nav.add_agent(node).go_to((27, 3))
    game.run(lambda: order.outcome or hull.set_pos_hpr(hull, 0.2, 0, 0.01, 1, 0, 0))
    assert order.outcome is Outcome.ARRIVED
    assert tuple(node.get_pos(hull)) == pytest.approx((7, 3, 0), abs=0.01)


@pytest.mark.parametrize("animated", [False, True])
def test_the_game_may_animate_a_crossing(game: Game, animated: bool) -> None:
    game.nav.world.layout.add_link("vent", (1.5, 0.5), (1.5, 2.5), 0.5)
    node = game.node()
    agent = game.nav.add_agent(node)
    game.nav.on(EventKind.LINK_ENTERED, lambda event: setattr(event.other, "moves_node", not animated))
    agent.go_to(GOAL)
    game.run(lambda: agent.crossing and agent.crossing.progress > 0.5)
    assert (node.get_y() < 0.6) == animated
    node.set_z(9)
    game.run(lambda: not agent.crossing)
    assert tuple(node.get_pos()) == pytest.approx(agent.position)


def test_a_crowd_is_planned_for_on_the_worker(game: Game) -> None:
    game.nav.world.layout.add_room("hall", [(10, 0), (22, 0), (22, 12), (10, 12)])
    middle = np.array([16, 6, 0])
    ring = [5 * np.array([math.cos(angle), math.sin(angle), 0]) for angle in np.arange(12) * math.pi / 6]
    orders = [game.nav.add_agent(game.node(tuple(middle + p))).go_to(middle - p) for p in ring]
    game.run(lambda: all(order.outcome for order in orders))
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    assert game.nav.world.stats.plans > 0
    assert game.nav.world.stats.worker_seconds["planning"] > 0


def test_a_node_removed_from_a_large_sleeping_crowd_takes_its_agent(game: Game) -> None:
    game.nav.world.layout.add_room("hall", [(10, 0), (30, 0), (30, 20), (10, 20)])
    nodes = [game.node((11 + x, 1 + y, 0)) for x in range(15) for y in range(10)]
    for node in nodes:
        game.nav.add_agent(node)
    game.run(simulation_of(game.nav.world).table.is_asleep)
    nodes.pop().remove_node()
    game.frames(5)
    assert len(game.nav.world.agents) == len(nodes)
    for index in (0, 70, -1, -1, 127, 128):
        game.frames(index % 3)
        nodes.pop(index).remove_node()
        game.frames(8)  # a round of looks, and the three frames by which a batch can put one off
        assert len(game.nav.world.agents) == len(nodes)


def test_a_node_keeps_the_pitch_and_roll_that_the_game_gives_it(game: Game) -> None:
    node = game.node()
    node.set_hpr(0, 10, 20)
    order = game.nav.add_agent(node).go_to(GOAL)
    game.run(lambda: order.outcome)
    assert (node.get_p(), node.get_r()) == pytest.approx((10, 20))


def test_an_obstacle_whose_node_is_in_an_attached_room_moves_once(game: Game) -> None:
    room, hull = game.nav.world.layout.add_room("pod", [(20, 0), (28, 0), (28, 4), (20, 4)]), game.node((20, 0, 0))
    crate = game.base.loader.load_model("models/box").copy_to(hull)
    crate.set_pos(2, 1, 0)
    game.nav.attach(room, hull)
    obstacle = game.nav.add_obstacle("crate", crate)
    hull.set_x(23)
    game.frames(2)
    assert obstacle.outline[0] == pytest.approx((25, 1), abs=0.01)


FLAT_OUT = """
import random
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, load_prc_file_data
from navplugin import Layout, NavPlugin
from navplugin.world.world import simulation_of

load_prc_file_data("", "audio-library-name null")
base, clock, rng = ShowBase(windowType="none"), ClockObject.get_global_clock(), random.Random(0)
clock.set_mode(ClockObject.M_non_real_time)
clock.set_dt(1 / 30)
layout = Layout()
layout.add_room("hall", [(0, 0), (20, 0), (20, 20), (0, 20)])
nav, agents = NavPlugin(base, layout), []
for x in range(10):
    node = base.render.attach_new_node("unit")
    node.set_pos(1 + x, 1, 0)
    agents.append(nav.add_agent(node))
for _ in range(12_000):
    rng.choice(agents).go_to((rng.uniform(1, 19), rng.uniform(1, 19)))
    base.taskMgr.step()
nav.destroy()
"""


def test_a_worker_that_stops_and_starts_every_frame_does_not_crash_the_interpreter() -> None:
    root = Path(navplugin.__file__).parents[1]
    done = subprocess.run([sys.executable, "-c", FLAT_OUT], cwd=root, capture_output=True, timeout=HANG, check=False)
    assert done.returncode == 0, done.stderr


def test_a_destroyed_plugin_is_freed(base: ShowBase) -> None:
    game = Game(base)
    game.nav.add_agent(game.node()).go_to(GOAL)
    game.frames(3)
    game.nav.destroy()
    game.frames(1)
    world = weakref.ref(game.nav.world)
    del game
    gc.collect()
    assert world() is None
