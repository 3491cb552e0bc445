"""A slice of the soak, and proof that its referee notices each kind of broken promise."""

import pytest

from benchmarks.soak import referee, runs
from benchmarks.soak.__main__ import main
from benchmarks.soak.engine import Holdings
from benchmarks.soak.ship import square
from navplugin import Layout, NavPlugin, Settings, World

SLICE = ["--minutes", "0.25", "--agents", "20", "--cycles", "20", "--lockstep"]


def test_a_short_soak_finds_no_fault(monkeypatch, capsys):
    monkeypatch.delitem(runs.GROWTH, "megabytes")  # under AddressSanitizer, freed memory is held back
    assert main(SLICE) == 0, capsys.readouterr().out


def test_plugins_that_leak_fail_the_soak(monkeypatch, capsys):
    kept, destroy = [], NavPlugin.destroy
    monkeypatch.setattr(NavPlugin, "destroy", lambda nav: (destroy(nav), kept.extend([] for _ in range(10_000))))
    assert main(["--minutes", "0", "--cycles", "20"]) == 1
    assert "objects grew" in capsys.readouterr().out


def test_memory_that_levels_off_is_flat_and_memory_that_climbs_is_not():
    def samples(megabytes):
        return [Holdings(each, 1, 1000, 1000, 8, 2) for each in megabytes]

    assert runs.growths(samples([50, 80, *[100] * 18])) == []
    assert runs.growths(samples(range(100, 120))) == ["megabytes grew from 107 to 117"]


@pytest.fixture
def world():
    """A room from -5 to 5 with a crate, a shut door and a body, round an agent at the middle."""
    layout = Layout()
    layout.add_room("hold", square(0, 0, 10))
    layout.add_obstacle("crate", square(0, 1.5, 1))
    layout.add_door("hatch", (1, -4, 0), (1, 4, 0)).close()
    world = World(layout)
    world.add_agent((0, 0), speed=8)
    world.add_body((-1.5, 0))
    return world


@pytest.mark.parametrize(
    ("end", "fault"),
    [
        ((0, -1.9), None),
        ((0, -2.1), "where its speed allows"),
        ((0, 0.7), "entered a wall"),
        ((0.7, 0), "entered a wall"),
        ((1.5, 0), "went through a wall"),
        ((-0.8, 0), "moved into the disc"),
    ],
)
def test_the_referee_notices_a_planted_move(world, end, fault):
    faults = referee.Referee(world, lambda dt: (world.step(dt), world.agents[0].teleport(end))).step(0.25)
    assert [fault in each for each in faults] == [True] * bool(fault), faults


@pytest.mark.parametrize(
    ("opens", "end", "count"), [(True, (0.7, 0), 0), (True, (1.5, 0), 0), (True, (0, 0.7), 1), (False, (0.7, 0), 1)]
)
def test_a_door_that_opens_and_shuts_within_a_step_excuses_only_a_move_into_it(world, opens, end, count):
    world = World(world.layout, Settings(lockstep=True))
    agent, door = world.add_agent((0, 0), speed=8), world.layout["hatch"]
    world.on_tick(lambda tick: door.open() if opens and tick == 2 else door.close())
    faults = referee.Referee(world, lambda dt: (world.step(dt), agent.teleport(end))).step(0.25)
    assert ["entered a wall" in each for each in faults] == [True] * count, faults


def test_the_referee_notices_a_false_arrival_and_a_hung_order(world, monkeypatch):
    (agent,), judge = world.agents, referee.Referee(world, world.step)
    judge.watch(agent, agent.go_to((0, -2)), goal=(0, -4, 0))
    (fault,) = [fault for _ in range(60) for fault in judge.step(1 / 30)]
    assert "2.00 from its goal" in fault
    monkeypatch.setattr(referee, "HUNG", 1)
    judge.watch(agent, agent.go_to((0, 100), patience=float("inf")), must_end=True)
    (fault,) = [fault for _ in range(8) for fault in judge.step(0.25)]
    assert "has hung" in fault
