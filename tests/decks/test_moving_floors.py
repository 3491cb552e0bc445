"""Floors that move in every frame, while the planning stays on a worker."""

import itertools
import math
import random

import pytest
from baking.levels import block, ground, model, surfaces
from conftest import Scene
from ships import box
from test_worker_planning import CORRIDOR, LateWorker

from navplugin import EventKind, Layout, Outcome, World, bake
from navplugin._kernels import RouteView, first_blocked_leg, fits_at
from navplugin.grid.live import LiveGrid
from navplugin.layout.parts import map_of
from navplugin.world.world import simulation_of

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


def pillared_hall() -> Layout:
    """Return a baked floor of 24 x 24, with a pillar every 6."""
    pillars = [block(x, y, x + 1, y + 1) for x in range(5, 22, 6) for y in range(5, 22, 6)]
    layout = Layout()
    layout.dock("hall", bake(model(ground(0, 0, 24, 24), *pillars), seeds=[(1, 1, 0)]))
    return layout


@pytest.mark.parametrize("motion", MOTIONS)
def test_moving_a_baked_floor_builds_none_of_its_cells(motion: str) -> None:
    world, (by, turn) = World(pillared_hall()), MOTIONS[motion]
    idler, walker = world.add_agent((8, 2)), world.add_agent((2, 2))
    order = walker.go_to((22, 21))
    world.step(0.2)
    while not order.outcome:
        world.layout.move("hall", by, turn=turn)
        world.step(0)
        assert not any(chunk.is_built() for chunk in simulation_of(world).grid.view().snapshot.chunks)
        world.step(2 * FRAME)
        assert world.time < 15
    pose = map_of(world.layout["hall/level"]).pose
    assert order.outcome is Outcome.ARRIVED
    assert walker.position == pytest.approx(pose.of_point((22, 21, 0)), abs=1e-6)
    assert idler.position == pytest.approx(pose.of_point((8, 2, 0)), abs=1e-6)


def barge() -> tuple[World, object]:
    """Return a world of one room, and an agent that is walking the length of that."""
    layout = Layout()
    layout.add_room("barge", box(0, 0, 30, 8))
    world = World(layout)
    agent = world.add_agent((2, 4))
    agent.go_to((28, 4))
    world.step(0.2)
    return world, agent


def test_a_rider_goes_round_what_its_floor_has_moved_under() -> None:
    world, agent = barge()
    world.layout.add_obstacle("pier", box(14, 22, 16, 26))
    world.step(FRAME)
    world.layout.move("barge", (0, 20))
    world.step(0.25)
    assert max(abs(y - 24) for _, y, _ in agent.route.points) > 2


@pytest.mark.parametrize("is_before", [True, False])
def test_a_rider_goes_round_what_is_dropped_aboard_in_the_step_of_a_move(is_before: bool) -> None:
    world, agent = barge()
    if is_before:
        world.layout.add_obstacle("crate", box(14, 2, 16, 6))
    world.layout.move("barge", (0, 20))
    if not is_before:
        world.layout.add_obstacle("crate", box(14, 22, 16, 26))
    world.step(0.25)
    assert max(abs(y - 24) for _, y, _ in agent.route.points) > 2


@pytest.mark.parametrize("order", ["go_to", "partial", "paused", "patrol", "late"])
@pytest.mark.parametrize("by", [(0, 0, 0.1), (-0.1, -0.1, 0)], ids=["lift", "ferry"])
def test_a_goal_that_is_just_inside_a_wall_goes_with_the_floor_beside_it(by, order: str) -> None:
    world, agent = barge()
    goal, reached = (28, 8.1, 0), []
    world.search_delay = 1 if order == "late" else 0
    world.on(EventKind.POST_REACHED if order == "patrol" else EventKind.ARRIVED, lambda _: reached.append(world.time))
    if order == "patrol":
        agent.patrol([goal, (2, 4)], wait=60)
    else:
        agent.go_to(goal, partial=order == "partial")
    if order == "paused":
        agent.pause()
    for frame in range(1000):
        world.layout.move("barge", by)
        (left, bottom), z = world.layout["barge"].outline[0], world.layout["barge"].z
        if frame == 150:  # so that it searches again
            world.layout.add_obstacle("wall", box(left + 20, bottom + 2, left + 21, bottom + 8), z=z)
            agent.resume()
        world.step(FRAME)
    assert reached
    assert agent.position == pytest.approx((left + 28, bottom + 7.6, z), abs=0.05)


def test_a_rider_finds_its_way_cut_when_a_bridge_stays_behind() -> None:
    layout = Layout()
    layout.add_room("bow", box(0, 0, 10, 8))
    layout.add_room("stern", box(20, 0, 30, 8))
    layout.add_corridor("bridge", [(9, 4), (21, 4)], 3)
    world = World(layout)
    order = world.add_agent((2, 4)).go_to((28, 4), patience=0.5)
    world.step(0.2)
    layout.move(["bow", "stern"], (0, 20))
    for _ in range(4):
        world.step(0.25)
    assert order.outcome is Outcome.UNREACHABLE


def test_an_agent_whose_floor_has_just_gone_is_not_taken_by_one_that_surrounds_it() -> None:
    layout = Layout()
    layout.add_room("bay", [(0, 0), (20, 0), (20, 4), (4, 4), (4, 20), (0, 20)])
    layout.add_room("raft", box(12, 12, 18, 18))
    world = World(layout)
    agent = world.add_agent((15, 15))
    layout.remove("raft")
    layout.move("bay", (1, 0))
    world.step(FRAME)
    assert agent.position == (15, 15, 0)


@pytest.mark.parametrize("seed", range(4))
def test_no_rider_is_left_in_a_wall_or_on_a_cut_route_without_knowing(seed: int) -> None:
    chance, layout = random.Random(seed), pillared_hall()
    layout.add_room("quay", box(24, 0, 40, 24))
    layout.add_obstacle("bollard", box(25, 11, 27, 13))
    layout.add_obstacle("crate", box(8, 8, 9.5, 9.5))
    world = World(layout)
    sim, agents = simulation_of(world), [world.add_agent((2 + 3 * n, 2)) for n in range(7)]
    for _ in range(150):
        for agent in agents:
            if not agent.order or agent.order.outcome:
                agent.go_to(world.random_point(agent.position) or agent.position)
        world.step(2 * FRAME)
        known = [agent for agent in sim.registry.agents() if not is_obstructed(sim, agent)]
        edits = [("hall", 0.1, 1), ("crate", 0.5, 0), ("hall", 0.1, 0)]
        for name, reach, turn in chance.sample(edits, chance.randint(1, 2)):
            layout.move(name, (chance.uniform(-reach, 2 * reach), chance.uniform(-reach, reach)), turn=turn)
        sim.edits.catch_up()
        for agent in known:
            assert not is_obstructed(sim, agent) or sim.table.is_misplaced(agent.row) or agent in sim.router.needs


def is_obstructed(sim, agent) -> bool:
    view, route = sim.grid.view(), sim.table.route(agent.row)
    is_cut = first_blocked_leg(route, RouteView(view, agent.radius, agent.speed)) >= 0
    return is_cut or not fits_at(view, sim.table.position(agent.row), agent.radius)
