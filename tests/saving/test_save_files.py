"""The file: old ones open, bad ones are refused, and a failed save does no harm."""

import io
import math
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest
from saving.busy import as_of_another_release, busy_world, listen, play_turn, saved, ship

import navplugin
from navplugin import EventKind, Layout, NavError, Outcome, World
from navplugin.savegame import container
from navplugin.savegame.container import HEADER, Packed, pack, sealed, unpack, unsealed
from navplugin.world.world import simulation_of

TESTS = Path(__file__).parents[1]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def data() -> bytes:
    world = busy_world(0, 5)
    world.step(0.25)
    return saved(world)


@pytest.mark.parametrize("is_replanned", [False, True])
@pytest.mark.parametrize("version", ["1", "3_orders"])
def test_the_sample_of_each_version_plays_to_the_end_of_its_orders(version, is_replanned):
    data = (TESTS / "samples" / f"version_{version}.nav").read_bytes()
    world = World.load(as_of_another_release(data) if is_replanned else data)
    climber, prier, guard, rover, coward, escort, hunter, sleeper, settler, puppet = world.agents
    (player,), heard = world.bodies, listen(world)
    assert (world.settings.seed, world.settings.lockstep, world.search_delay, world.tick) == (7, True, 0.1, 24)
    assert (prier.keys, hunter.team, hunter.costs, hunter.priority) == ({"crowbar"}, "pests", {"mud": 1}, 1)
    assert (sleeper.is_paused, puppet.moved_by_game, player.position) == (True, True, (20, 8, 0))
    sleeper.resume()
    walks = [agent.order for agent in (climber, prier, sleeper, settler)]
    standing, start = [agent.order for agent in (guard, rover, coward, escort, hunter)], rover.position
    for _ in range(200):
        world.step(0.1)
    assert [order.outcome for order in walks] == [Outcome.ARRIVED] * 3 + [Outcome.UNREACHABLE]
    assert [agent.room.name for agent in (climber, prier, sleeper, rover)] == ["loft", "vault", "west", "raft"]
    assert [order.outcome for order in standing] == [None] * 5
    assert {post for _, kind, _, _, post in heard if kind == "POST_REACHED"} == {0, 1}
    gaps = [math.dist(agent.position, player.position) for agent in (hunter, escort, coward)]
    assert gaps[0] < 1.5 < gaps[1] < 4 < gaps[2]
    assert rover.position != start


@pytest.mark.parametrize("seed", range(3))
def test_a_later_release_keeps_all_that_the_game_said_and_plans_afresh(seed):
    world = busy_world(seed)
    for turn in range(150):
        world.step(0.04)
        play_turn(world, seed, turn)
    copy = World.load(as_of_another_release(saved(world)))
    simulation_of(world).edits.catch_up()
    assert [(each.id, each.position, each.radius) for each in copy.bodies] == [
        (each.id, each.position, each.radius) for each in world.bodies
    ]
    for new, old in zip(copy.agents, world.agents, strict=True):
        traits = ("id", "radius", "speed", "team", "keys", "costs", "priority", "is_paused", "moved_by_game")
        assert [getattr(new, name) for name in traits] == [getattr(old, name) for name in traits]
        assert new.position == pytest.approx(old.crossing.end if old.crossing else old.position, abs=0.06)
        assert new.heading == pytest.approx(old.heading, abs=10)
        assert (bool(new.order), type(simulation_of(copy).orders.behaviours.get(new))) == (
            bool(old.order),
            type(simulation_of(world).orders.behaviours.get(old)),
        )
    assert (copy.tick, list(copy.layout)) == (world.tick, list(world.layout))


def test_a_later_release_still_reports_the_end_of_an_order_that_the_game_had_yet_to_hear_of():
    world = World(ship())
    agent, prey = world.add_agent((1, 1)), world.add_body((5, 5))
    world.on(EventKind.LOST, print)
    agent.chase(prey)
    prey.remove()
    heard = listen(copy := World.load(as_of_another_release(saved(world))))
    copy.step(0)
    assert heard == [(0, "LOST", agent.id, Outcome.LOST, None)]


def test_a_save_goes_inside_the_games_own_file(data):
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 100))

        def write(self, data):
            return super().write(data[:100])

    world, file = World.load(data), Trickle()
    file.write(b"score")
    world.save(file)
    file.write(b"inventory")
    file.seek(len(b"score"))
    assert World.load(file).checksum() == world.checksum()
    assert file.read(99) == b"inventory"


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes always block")
@pytest.mark.parametrize("buffering", [0, 2**20])
def test_a_save_that_a_pipe_does_not_take_whole_is_an_error(data, buffering):
    out, into = os.pipe()
    os.set_blocking(into, False)
    with os.fdopen(out, "rb", buffering=0) as far_end, os.fdopen(into, "wb", buffering=buffering) as stream:
        filled = os.write(into, bytes(2**22))
        with pytest.raises(NavError, match="the world cannot be saved"):
            World.load(data).save(stream)
        assert far_end.read(filled) == bytes(filled)


@pytest.mark.parametrize("answers", [[0], [10, None], [10, -1], [False]])
def test_a_file_that_stops_taking_bytes_is_an_error(data, answers):
    left = iter(answers)
    with pytest.raises(NavError, match=f"took only {10 * (len(answers) - 1)} of its"):
        World.load(data).save(SimpleNamespace(write=lambda _: next(left)))


def test_a_games_own_writer_need_not_count_and_is_flushed(data):
    world, pieces = World.load(data), []
    world.save(SimpleNamespace(write=pieces.append, flush=lambda: pieces.append("flushed")))
    assert (World.load(pieces[0]).checksum(), pieces[1:]) == (world.checksum(), ["flushed"])


def test_a_file_that_is_cut_short_anywhere_is_refused(data):
    for size in [*range(1, HEADER.size + 2), len(data) // 2, len(data) - 1]:
        with pytest.raises(NavError, match="cut short"):
            World.load(data[:size])


def test_a_file_with_any_byte_changed_is_refused(data):
    for index in [*range(HEADER.size), *range(HEADER.size, len(data), 97)]:
        with pytest.raises(NavError, match="cannot be loaded"):
            World.load(data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "it is empty"),
        (b"version = 1\n[[room]]", "not a saved world"),
        (container.MAGIC + b"\4\0\0\0 and a new header", "of version 4, and this navplugin reads up to version 3"),
        (HEADER.pack(container.MAGIC, 1, 2**32 - 1, 0, b""), "limit of 67,108,864 bytes"),
        (sealed(Packed(zlib.compress(b"[" * 100_000), b"")), "not packed JSON"),
        (sealed(Packed(pack([]), b"")), "must be a table"),
        (sealed(Packed(pack({}), b"")), "settings is missing"),
    ],
    ids=range(7),
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, contents, cause):
    (tmp_path / "slot1.nav").write_bytes(contents)
    with pytest.raises(NavError, match=f"slot1.nav cannot be loaded: .*{cause}"):
        World.load(tmp_path / "slot1.nav")


@pytest.mark.parametrize(("piece", "count", "cause"), [(b" ", 2**25, "unpacked"), (b"[],", 2**22, "values")])
def test_a_small_file_that_unpacks_to_too_much_is_refused(monkeypatch, piece, count, cause):
    monkeypatch.setattr(container, "MAX_UNPACKED", 2**24)
    monkeypatch.setattr(container, "MAX_VALUES", 10**6)
    with pytest.raises(NavError, match=f"limit of .* {cause}"):
        World.load(sealed(Packed(zlib.compress(piece * count, 1), b"")))


def test_an_unsound_working_state_is_put_aside_with_a_warning(data):
    lasting, working = unsealed(io.BytesIO(data))
    (state := unpack(working))["crowd"]["crowd.rows.view"] = bytes(3)
    with pytest.warns(RuntimeWarning, match="plan afresh.*crowd.rows.view"):
        world = World.load(sealed(Packed(lasting, pack(state))))
    assert [bool(agent.order) for agent in world.agents] == [True] * 5


def test_a_step_that_has_been_edited_to_end_far_beyond_the_level_does_not_hang(data):
    lasting, working = unsealed(io.BytesIO(data))
    columns = (state := unpack(working))["crowd"]
    for name, value in (("here.x", 50), ("left_from.x", 50), ("there.x", 9e11)):
        columns[f"crowd.rows.{name}"] = struct.pack("<6d", *[value] * 6)
    world = World.load(sealed(Packed(lasting, pack(state))))
    world.step(0.1)
    assert all(agent.position[0] > 1e11 for agent in world.agents)


def test_no_edit_with_a_mended_checksum_crashes_or_hangs():
    environment = os.environ | {"PYTHONPATH": str(Path(navplugin.__file__).parents[1])}
    command = [sys.executable, "-m", "saving.tampering", "170", "230"]
    run = subprocess.run(command, cwd=TESTS, env=environment, capture_output=True, text=True, check=False)
    counts = run.stdout.splitlines()[-1]
    assert run.returncode == 0, counts + run.stderr
    assert [each in counts for each in ("played", "replanned", "refused", "raised")] == [True, True, True, False]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, data, monkeypatch):
    def fail(_descriptor: int) -> None:
        raise OSError(28, "No space left on device")

    (file := tmp_path / "slot1.nav").write_bytes(data)
    world = World(ship())
    with world.layout.edit(), pytest.raises(NavError, match="leave the block first"):
        world.save(file)
    with monkeypatch.context() as patch, pytest.raises(NavError, match=r"slot1.nav cannot be saved: no space left"):
        patch.setattr(os, "fsync", fail)
        world.save(file)
    monkeypatch.setattr(container, "MAX_VALUES", 10)
    with pytest.raises(NavError, match="limit of 10 values"):
        world.save(file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (data, [file])


def test_what_is_no_binary_file_is_refused(tmp_path, data):
    world, closed = World(ship()), io.BytesIO(data)
    closed.close()
    (tmp_path / "game").write_bytes(data)
    with (tmp_path / "game").open("r+") as text, (tmp_path / "game").open("rb") as unwritable:
        for wrong in (text, io.StringIO("text"), closed, 7, None, tmp_path, tmp_path / "no" / "such"):
            for call in (world.save, World.load):
                with pytest.raises(NavError):
                    call(wrong)
        with pytest.raises(NavError):
            world.save(unwritable)


def test_names_in_any_script_survive():
    world, name = World(ship()), 'kra"ken\n\\ 船 🦑'
    world.layout.add_room(name, [(40, 0), (44, 0), (44, 4), (40, 4)])
    world.add_agent((41, 1), team=name, keys=[name]).wander(name)
    for data in (saved(world), as_of_another_release(saved(world))):
        (agent,) = World.load(data).agents
        assert (agent.team, agent.keys, agent.room.name) == (name, {name}, name)


def test_a_saved_game_that_is_opened_as_a_layout_says_how_to_open_it(tmp_path):
    World(Layout()).save(tmp_path / "game.nav")
    with pytest.raises(NavError, match=r"saved game.*World\.load"):
        Layout.load(tmp_path / "game.nav")
