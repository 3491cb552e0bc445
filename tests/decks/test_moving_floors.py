"""Floors that move in every frame, while the planning stays on a worker."""

import itertools
import math

import pytest
from baking.levels import block, ground, model, surfaces
from conftest import Scene
from ships import box
from test_worker_planning import CORRIDOR, LateWorker

from navplugin import EventKind, Layout, Outcome, World, bake
from navplugin.grid.live import LiveGrid
from navplugin.layout.parts import map_of

FRAME = 1 / 60
MOTIONS = {"lift": ((0, 0, 0.03), 0), "ferry": ((0.05, -0.02, 0), 0), "spin": ((0.02, 0, 0), 0.5)}


def least_gap(agents) -> float:
    return min(math.dist(a.position, b.position) - a.radius - b.radius for a, b in itertools.combinations(agents, 2))


def test_a_floor_that_moves_brings_no_planning_back_to_the_frame(scene: Scene) -> None:
    world, _ = scene(CORRIDOR, scheduler=LateWorker([10**6]))
    for _ in range(60):
        world.layout.move("tiles", (0, 0, 0.03))
        world.step(FRAME)
    assert world.stats.plans == 0


@pytest.mark.parametrize("waits", [[0], [0, 5, 1]], ids=str)
@pytest.mark.parametrize("motion", MOTIONS)
def test_two_groups_swap_through_a_corridor_that_moves(scene: Scene, motion: str, waits: list[int]) -> None:
    world, agents = scene(CORRIDOR, scheduler=LateWorker(waits))
    orders, (by, turn) = [agent.order for agent in agents], MOTIONS[motion]
    while world.time < 45 and not all(order.outcome for order in orders):
        world.layout.move("tiles", by, turn=turn)
        world.step(FRAME)
        assert least_gap(agents) > -1e-6
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}
    pose = map_of(world.layout["tiles"]).pose
    for agent, goal in zip(agents, "abcdefgh", strict=True):
        assert math.dist(agent.position, pose.of_point((*scene[goal][:2], 0))) < 1.5


def test_a_crowd_walks_off_a_floor_that_creeps_along_a_gangway(scene: Scene) -> None:
    world, _ = scene("." * 12 + "\n" + ("." * 12 + "\n") * 7, scheduler=LateWorker([0]))
    world.layout.add_room("barge", box(-9, 0, -1, 8))
    world.layout.add_corridor("gangway", [(-2, 4), (1, 4)], 3)
    agents = [world.add_agent((-8 + n % 3, 2 + n // 3 * 1.5)) for n in range(9)]
    orders = [agent.go_to((7 + n % 3 * 1.5, 2 + n // 3 * 2)) for n, agent in enumerate(agents)]
    while world.time < 20 and not all(order.outcome for order in orders):
        world.layout.move("barge", (0, 0.01 * math.sin(world.time)))
        world.step(FRAME)
        assert least_gap(agents) > -1e-6
    assert {order.outcome for order in orders} == {Outcome.ARRIVED}


def shaft() -> Layout:
    """Return a baked cabin at the lower of two baked decks, which lie east of it."""
    layout = Layout()
    deck = bake(model(ground(0, -5, 10, 5), block(4, -1, 5, 1)), seeds=[(1, 0, 0)])
    for z in (0, 4):
        layout.dock(f"deck {z}", deck, at=(0, 0, z))
    layout.dock("cabin", bake(model(ground(-4, -2, 0, 2))))
    return layout


def test_a_baked_cabin_is_open_only_at_a_deck_and_takes_its_rider_to_the_next() -> None:
    world = World(shaft())
    rider = world.add_agent((8, 3, 0))
    for start, end in ((0, 4), (4, 0)):
        order = rider.go_to((-2, 0, start))
        while not order.outcome:
            world.step(FRAME)
        for frame in range(1, 129):
            world.layout.move("cabin", (0, 0, (end - start) / 128))
            world.step(FRAME)
            assert rider.position == pytest.approx((-2, 0, start + (end - start) * frame / 128), abs=0.01)
            if frame % 32 == 0:
                ways = [world.find_path(rider.position, (8, 3, z)) is not None for z in (start, end)]
                assert ways == [False, frame == 128]
        order = rider.go_to((8, 3, end))
        while not order.outcome:
            world.step(FRAME)
        assert order.outcome is Outcome.ARRIVED


def test_a_cabin_that_has_run_leaves_the_grid_that_building_afresh_does() -> None:
    layout = shaft()
    grid, tables = LiveGrid(layout), map_of(layout["cabin/level"]).tables
    for by in [(0, 0, 0.3), (0, 0, 0.9), (0.1, 0, 0), (0, 0, 2.8), (-0.1, 0.2, 0), (0, 0, -0.2)]:
        layout.move("cabin", by)
        assert surfaces(grid).tolist() == surfaces(layout).tolist()
    assert map_of(layout["cabin/level"]).tables is tables


def test_a_room_that_moves_over_an_agent_is_entered_and_left_when_it_goes() -> None:
    layout = Layout()
    layout.add_room("hall", box(0, 0, 60, 10))
    layout.add_room("booth", box(2, 2, 8, 8))
    world, heard = World(layout), []
    agent = world.add_agent((40, 5))
    world.step(FRAME)
    for kind in (EventKind.ROOM_ENTERED, EventKind.ROOM_LEFT):
        world.on(kind, lambda event: heard.append((event.kind, event.other.name)))
    layout.move("booth", (35, 0))
    world.step(FRAME)
    assert agent.room.name == "booth"
    layout.remove("booth")
    world.step(FRAME)
    left, entered = EventKind.ROOM_LEFT, EventKind.ROOM_ENTERED
    assert heard == [(left, "hall"), (entered, "booth"), (left, "booth"), (entered, "hall")]
