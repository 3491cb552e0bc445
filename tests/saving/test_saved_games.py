"""A world that is saved in mid-move and loaded carries on as the original does."""

import functools
import math
import os
import random
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving.busy import as_of_another_release, busy_world, listen, peek, play_turn, saved, seen, ship
from ships import box

import navplugin
from navplugin import EventKind, Layout, NavError, Outcome, Settings, World
from navplugin.savegame import crowd_checks
from navplugin.savegame.codec import fields_of
from navplugin.savegame.columns import SHAPES
from navplugin.world.world import simulation_of

pytestmark = pytest.mark.filterwarnings("error")  # a warning would mean that a world had fallen back on replanning


def assert_carry_on_alike(original: World, seconds: float) -> World:
    copy = World.load(saved(original))
    heard = listen(original), listen(copy)
    for _ in range(round(seconds * 20)):
        original.step(0.05)
        copy.step(0.05)
        assert copy.checksum() == original.checksum()
    assert (seen(copy), heard[1]) == (seen(original), heard[0])
    return copy


@settings(max_examples=max(1, settings().max_examples // 6))
@given(seed=st.integers(0, 10**6), lockstep=st.booleans(), delay=st.sampled_from([0, 0.1, 0.5]))
def test_a_busy_game_that_is_saved_and_loaded_again_and_again_runs_as_one_that_never_is(seed, lockstep, delay):
    rng = random.Random(seed)
    untouched, saver, loaded = (busy_world(seed, lockstep=lockstep, search_delay=delay) for _ in range(3))
    heard = [listen(world) for world in (untouched, saver, loaded)]
    for turn in range(120):
        for world in (untouched, saver, loaded):
            play_turn(world, seed, turn)
        if rng.random() < 0.05:
            peek(saver, rng)
            saved(saver)
            loaded = World.load(saved(loaded))
            listen(loaded, heard[2])
        dt = rng.choice([1 / 60, 1 / 30, 0.05, 0.1])
        for world in (untouched, saver, loaded):
            world.step(dt)
    assert saver.checksum() == loaded.checksum() == untouched.checksum()
    assert seen(saver) == seen(loaded) == seen(untouched)
    assert heard[0] == heard[1] == heard[2]


CONTINUE = """
import sys
from navplugin import World
from navplugin.world.world import simulation_of
from saving.busy import play_turn
world = World.load(sys.argv[1])
for turn in range(40, 100):
    play_turn(world, 5, turn)
    world.step(0.04)
print(world.checksum())
"""


@pytest.mark.parametrize(("lockstep", "hash_seed"), [(False, "1"), (True, "2")])
def test_another_process_carries_on_alike(tmp_path, lockstep, hash_seed):
    world = busy_world(5, lockstep=lockstep)
    for turn in range(100):
        if turn == 40:
            world.save(tmp_path / "game.nav")
        play_turn(world, 5, turn)
        world.step(0.04)
    folders = os.pathsep.join(map(str, (Path(navplugin.__file__).parents[1], Path(__file__).parents[1])))
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": folders}
    command = [sys.executable, "-W", "error", "-c", CONTINUE, tmp_path / "game.nav"]
    assert int(subprocess.run(command, env=environment, capture_output=True, check=True).stdout) == world.checksum()


def test_searches_that_take_many_ticks_are_answered_in_the_same_ones_without_the_caches():
    rng = np.random.default_rng(0)
    walkable = rng.random((256, 256)) > 0.1
    world, tiles = World(Layout.from_array(walkable)), rng.permutation(np.argwhere(walkable)[:, ::-1] + 0.5)
    agents = [world.add_agent(tile) for tile in tiles[:80]]
    for goals in (tiles[80:160], tiles[160:240]):
        world.step(0.1)
        for agent, goal in zip(agents, goals, strict=True):
            agent.go_to(goal)
    world.step(1 / 30)
    assert 0 < world.stats.waiting < 80
    assert_carry_on_alike(world, 0.3)


@pytest.mark.parametrize("seed", range(2))
def test_every_kind_of_part_gives_the_same_run_after_it_has_been_moved_and_turned(seed):
    rng, world = random.Random(seed), World(Layout.load(Path(__file__).parents[1] / "samples" / "version_1.toml"))
    layout = world.layout
    for *point, clearance in rng.sample(simulation_of(world).grid.view().snapshot.surfaces(), 40):
        if clearance > 0.3:
            world.add_agent(point, radius=0.25).wander(wait=0)
    for _ in range(3):
        for name in rng.sample(list(layout), 3):
            world.step(0.1)
            layout.move(name, (rng.uniform(-0.3, 0.3), rng.uniform(-0.3, 0.3)), turn=rng.uniform(-5, 5))
        assert_carry_on_alike(world, 1)
    assert len(world.agents) > 10


def test_a_door_that_is_being_pried_opens_in_the_same_tick():
    world = World(ship())
    world.add_agent((3, 9), keys="crowbar").go_to("vault")
    while world.agents[0].activity.name != "OPENING_DOOR":
        world.step(0.05)
    world.step(0.2)
    assert assert_carry_on_alike(world, 1).layout["hatch"].is_open


def test_a_queue_and_a_rider_on_a_removed_link_carry_on():
    world = World(ship())
    world.send_group([world.add_agent((5, 3 + row)) for row in range(4)], "loft")
    while not any(agent.crossing for agent in world.agents):
        world.step(0.05)
    assert_carry_on_alike(World.load(saved(world)), 3)
    world.layout.remove("ladder")
    assert [agent.position[2] for agent in assert_carry_on_alike(world, 2).agents].count(3) == 1


def test_a_way_that_was_open_only_for_a_moment_is_still_searched():
    world = World(ship(), Settings(search_delay=0.3))
    world.layout["hatch"].open()
    world.layout.add_obstacle("plug", box(1, 10.2, 5, 11))
    agent = world.add_agent((8, 2))
    agent.go_to((3, 13), patience=math.inf)
    world.step(0.25)
    world.step(0.25)
    world.layout.remove("plug")
    world.step(0)
    world.layout.add_obstacle("plug", box(1, 10.2, 5, 11))
    assert assert_carry_on_alike(world, 1)[agent.id].position != (8, 2, 0)


def test_a_room_that_was_moved_just_before_the_save_takes_its_agents_along_afterwards():
    world = World(ship())
    agent = world.add_agent((31, 5))
    world.layout.move("raft", (20, 0))
    assert assert_carry_on_alike(world, 0.1)[agent.id].position == (51, 5, 0)


def test_a_save_from_a_callback_holds_the_callbacks_that_had_yet_to_be_called():
    def subscribe(world: World, calls: list) -> None:
        world.on(EventKind.ARRIVED, lambda event: (calls.append(("save", event.agent.id)), files.append(saved(world))))
        world.on(EventKind.ARRIVED, lambda event: (calls.append(("send", event.agent.id)), event.agent.go_to("east")))

    world, files, calls, later_calls = World(ship()), [], [], []
    subscribe(world, calls)
    for y in (2, 8):
        world.add_agent((2, y)).go_to((3, y))
    while not calls:
        world.step(0.05)
    subscribe(copy := World.load(files[0]), later_calls)
    for each in (world, copy):
        each.step(0.25)
    assert copy.checksum() == world.checksum()
    assert later_calls == calls[1:] == [("send", 1), ("save", 2), ("send", 2)]


def test_agents_bodies_and_orders_are_found_again_by_id():
    world = World(ship())
    gone, prey, hunter = world.add_agent((1, 1)), world.add_body((8, 8)), world.add_agent((2, 2), team="pests")
    gone.remove()
    hunter.chase(prey)
    copy = World.load(saved(world))
    assert (copy.agents, copy.bodies, copy[hunter.id].team) == ([copy[hunter.id]], [copy[prey.id]], "pests")
    order = copy[hunter.id].order
    copy[prey.id].remove()
    assert order.outcome is Outcome.LOST
    assert copy.add_body((1, 1)).id not in (gone.id, prey.id, hunter.id)
    for wrong in (gone.id, "1", None, [1]):
        with pytest.raises(NavError, match="has the id"):
            copy[wrong]


def test_the_checksum_tells_worlds_apart_that_differ_in_the_last_bit_or_only_in_intent():
    def checksum(x: float = 2, goal: str = "east", is_shut: bool = False) -> int:
        world = World(ship())
        world.add_agent((x, 2)).go_to(goal)
        world.step(1 / 30)
        if is_shut:
            world.layout["gate"].close()
        return world.checksum()

    assert checksum() == checksum()
    assert len({checksum(), checksum(x=math.nextafter(2, 3)), checksum(goal="raft"), checksum(is_shut=True)}) == 4


@pytest.mark.parametrize("lockstep", [False, True])
def test_every_attribute_of_a_saved_record_is_one_that_it_declares(lockstep):
    world, met, undeclared = busy_world(2, lockstep=lockstep, search_delay=0.1), set(), set()
    sim = simulation_of(world)

    def visit(value, visited: dict) -> None:
        if fields := fields_of(kind := type(value)):
            if id(value) not in visited:
                visited[id(value)] = value
                met.add(kind.__name__)
                derived = {name for name, each in vars(kind).items() if isinstance(each, functools.cached_property)}
                names = set(getattr(value, "__dict__", ())) - {*getattr(kind, "__dataclass_fields__", ()), *derived}
                undeclared.update(f"{kind.__name__}.{name}" for name in names)
                visit([getattr(value, name) for name in fields], visited)
        elif isinstance(value, list | tuple | Mapping):
            for each in value.items() if isinstance(value, Mapping) else value:
                visit(each, visited)

    for turn in range(100):
        play_turn(world, 2, turn)
        world.step(0.1)
        visit([sim.registry.export(), sim.router.export(), sim.orders.behaviours, sim.queues.by_link], {})
    assert not undeclared, "a saved game would lose these; make each a field"
    assert {"AgentRecord", "Record", "Transit", "Order", "Request", "Queue"} <= met


def test_every_whole_number_of_the_kernels_has_a_rule_for_loading():
    whole = {name for name, kind, _, _ in SHAPES if kind not in ("float", "Single", "bool", "list")}
    ruled = {*crowd_checks.RANGES, *crowd_checks.INDICES, *crowd_checks.ONLY_COMPARED}
    assert whole == ruled, "say what each may be in navplugin/world/saving/crowd_checks.py"


def test_a_build_outlasts_an_upgrade():
    world = World(ship())
    world.add_agent((2, 2), height=0.7, max_slope=20, costs={"mud": float("inf")})
    (agent,) = World.load(as_of_another_release(saved(world))).agents
    assert (agent.height, agent.max_slope, agent.costs) == (0.7, 20, {"mud": float("inf")})
