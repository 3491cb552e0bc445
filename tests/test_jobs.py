"""Orders that need a mesh leave that to the scheduler, and are carried out however late it is."""

import io
import math
import sys
import threading

import pytest
from ships import box

from navplugin import Layout, Outcome, Settings, World
from navplugin.sim.behaviours import spread
from navplugin.sim.scheduler import Scheduler
from navplugin.world.world import plain_resolver, simulation_of, world_of

TICK = 1 / 30
ORDERS = {
    "wander": lambda world, agent: agent.wander(wait=0),
    "wander far": lambda world, agent: agent.wander(within=100, wait=0),
    "flee": lambda world, agent: agent.flee((4, 5)),
    "partial": lambda world, agent: agent.go_to((50, 5), partial=True),
    "group": lambda world, agent: world.send_group([agent], "bay")[0],
}


class IdleWorker(Scheduler):
    """Works only when it is told to."""

    is_threaded = True

    def run_searches(self):
        pass

    def work(self):
        super().run_searches()


def ship():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 10))
    layout.add_room("bay", box(20, 0, 30, 10))
    layout.add_door("door", (20, 4), (20, 6))
    return layout


def with_worker():
    return world_of(plain_resolver(ship(), None, worker := IdleWorker())), worker


def has_mesh(world, radius=0.4):
    meshes = simulation_of(world).meshes
    return any(slot.size == meshes.size_for(radius) and mesh.finished for slot, mesh in meshes._kept.items())


@pytest.mark.parametrize("give", ORDERS.values(), ids=ORDERS)
def test_the_first_order_for_a_size_builds_no_mesh_in_the_step(give):
    world, worker = with_worker()
    agent = world.add_agent((5, 5))
    order = give(world, agent)
    for _ in range(10):
        world.step(TICK)
    assert (has_mesh(world), agent.position, order.outcome) == (False, (5, 5, 0), None)
    for _ in range(30):
        worker.work()
        world.step(TICK)
    assert has_mesh(world)
    assert math.dist(agent.position, (5, 5, 0)) > 0.5


@pytest.mark.parametrize("give", ORDERS.values(), ids=ORDERS)
def test_an_order_that_is_given_again_in_every_step_is_still_carried_out(give):
    world, worker = with_worker()
    agent, places = world.add_agent((5, 5)), set()
    for step in range(60):
        give(world, agent)
        world.step(TICK)
        if step % 2:
            worker.work()
        places.add(simulation_of(world).registry.by_id[agent.id].goal)
    assert places - {None}


def test_a_door_that_opens_while_the_worker_is_late_counts_for_a_partial_walk():
    world, worker = with_worker()
    world.layout["door"].close()
    order = world.add_agent((19.5, 5)).go_to((25, 5), partial=True, patience=0)
    world.step(TICK)
    worker.work()
    world.layout["door"].open()
    for _ in range(120):
        world.step(TICK)
        worker.work()
    assert order.outcome is Outcome.ARRIVED


def test_a_partial_walk_leaves_it_to_the_worker_to_bring_a_mesh_up_to_date():
    world, worker = with_worker()
    assert world.find_path((5, 5), (25, 5))
    world.layout.add_room("annex", box(-40, 0, -30, 10))
    kept = dict(simulation_of(world).meshes._kept)
    order = world.add_agent((5, 5)).go_to((-35, 5), partial=True, patience=0)
    world.step(TICK)
    assert simulation_of(world).meshes._kept == kept
    for _ in range(120):
        worker.work()
        world.step(TICK)
    assert (order.outcome, world.agents[0].position[0]) == (Outcome.UNREACHABLE, pytest.approx(0.4, abs=0.1))


def test_a_group_whose_places_cannot_be_chosen_is_one_error_and_goes_to_the_room(monkeypatch):
    def fail(*_):
        raise MemoryError("in the job")

    monkeypatch.setattr(spread, "Spreading", fail)
    for world, worker in (with_worker(), (World(ship()), None)):
        orders, errors = world.send_group([world.add_agent((15, 3)), world.add_agent((15, 7))], "bay"), 0
        for _ in range(300):
            try:
                world.step(TICK)
            except MemoryError:
                errors += 1
            if worker:
                worker.work()
        assert (errors, {order.outcome for order in orders}) == (1, {Outcome.ARRIVED})


@pytest.mark.parametrize("ticks", [0, 1, 2, 5])
def test_a_game_in_lockstep_waits_as_long_for_meshes_whether_or_not_it_has_them(ticks):
    layout = Layout()
    layout.add_room("plain", box(0, 0, 90, 90))
    world = World(layout, Settings(lockstep=True))
    for number in range(4):
        world.add_agent((5 + 10 * number, 5), 0.3 + 0.1 * number).wander(wait=0)
    world.find_path((1, 1), (9, 9), 0.4)
    for _ in range(ticks):
        world.step(TICK)
    world.save(file := io.BytesIO())
    loaded = World.load(file.getvalue())
    for each in (world, loaded) * 4:
        each.step(0.25)
    assert loaded.checksum() == world.checksum()
    assert all(agent.position[1] != 5 for agent in world.agents)


def test_queries_get_the_same_answers_while_another_thread_builds_searches_and_measures():
    tiles = [[(x % 6 != 0 or y % 6 == 2) and (y % 6 != 0 or x % 6 == 3) for x in range(73)] for y in range(73)]
    layout = Layout.from_array(tiles)
    crate = layout.add_obstacle("crate", box(20, 20, 21, 21))
    world, is_over = world_of(plain_resolver(layout, None, worker := IdleWorker())), threading.Event()
    agents = [world.add_agent((3.5 + 6 * number, 3.5), 0.2 + 0.1 * (number % 3)) for number in range(6)]

    def work():
        while not is_over.is_set():
            worker.jobs.work(300)
            worker.searches.work(300)

    interval, thread = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        for turn in range(40):
            layout.move(crate, (0.3, 0.1))
            for agent in agents:
                agent.go_to((69.5 - 6 * (turn % 5), 69.5))
            world.step(TICK)
            trip = (3.5, 69.5), (69.5, 3.5 + 6 * (turn % 7)), 0.2 + 0.1 * (turn % 3)
            assert world.find_path(*trip).points.tolist() == World(layout).find_path(*trip).points.tolist()
    finally:
        is_over.set()
        thread.join()
        sys.setswitchinterval(interval)
