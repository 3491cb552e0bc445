"""Baking on a threaded task chain, in a real ShowBase with no window."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from direct.showbase.ShowBase import ShowBase
from levels import block, ground, joins, levels, model, node, surfaces, two_yards, write_gltf

import navplugin
from navplugin import Baking, Layout, NavError, bake
from navplugin.layout.parts import levels_at
from navplugin.panda.levels import reading

HANG = 60  # seconds


@pytest.fixture
def gate(monkeypatch: pytest.MonkeyPatch) -> Iterator[threading.Event]:
    """Holds the worker at its first mesh until it is set."""
    opened, read = threading.Event(), reading.geom_triangles

    def held(*mesh: Any) -> Any:
        if threading.current_thread() is not threading.main_thread():
            opened.wait(HANG)
        return read(*mesh)

    monkeypatch.setattr(reading, "geom_triangles", held)
    yield opened
    opened.set()


def run(base: ShowBase, until: Callable[[], object]) -> None:
    deadline = time.monotonic() + HANG
    while not until():
        assert time.monotonic() < deadline
        base.taskMgr.step()
        time.sleep(0.001)


def leftovers(base: ShowBase) -> list[str]:
    manager = base.taskMgr.mgr
    return [each.name for each in (*manager.get_tasks(), *manager.get_task_chains()) if "navplugin-bak" in each.name]


def test_a_task_awaits_a_layout_that_belongs_to_the_main_thread(base: ShowBase, tmp_path: Path) -> None:
    file, got = write_gltf(tmp_path / "yards.glb", [{"mesh": np.concatenate(two_yards())}]), []

    async def load() -> None:
        got.append(await Baking(base, file, seeds=[(1, 1), (11, 1)]))

    base.taskMgr.add(load())
    run(base, lambda: got)
    assert np.array_equal(surfaces(got[0]), surfaces(bake(file, seeds=[(1, 1), (11, 1)])))
    got[0].add_door("door", (6, 2), (6, 4))
    assert joins(got[0], (1, 1), (11, 1))
    assert not leftovers(base)


def test_frames_go_on_while_it_bakes_the_model_as_it_was(base: ShowBase, gate: threading.Event) -> None:
    level = model(ground(0, 0, 200, 200), block(1, 1, 3, 3))
    baking, shares = Baking(base, level), []
    level.get_child(1).remove_node()
    for _ in range(20):
        base.taskMgr.step()
    with pytest.raises(NavError, match="not done yet"):
        baking.result()
    gate.set()
    run(base, lambda: shares.append(baking.progress) or baking.is_done)
    assert shares == sorted(shares)
    assert any(0.1 < share < 0.9 for share in shares)
    assert baking.progress == 1
    assert levels_at(baking.result()["level"], 2, 2) == [3]


def test_an_error_is_raised_in_the_task_that_awaits(base: ShowBase) -> None:
    caught = []

    async def load() -> None:
        try:
            await Baking(base, model(ground(0, 0, 9, 9)), up="y")
        except NavError as error:
            caught.append((str(error), threading.current_thread()))

    base.taskMgr.add(load())
    run(base, lambda: caught)
    assert 'try up="z"' in caught[0][0]
    assert caught[0][1] is threading.main_thread()
    assert not leftovers(base)


def test_cancelling_does_not_wait_and_changes_nothing(base: ShowBase, gate: threading.Event) -> None:
    layout = Layout()
    baking = Baking(base, model(ground(0, 0, 9, 9)), into=layout)
    base.taskMgr.step()
    baking.cancel()
    assert baking.is_done
    with pytest.raises(NavError, match="cancelled"):
        baking.result()
    gate.set()
    run(base, lambda: not leftovers(base))
    assert not list(layout)


def test_two_regions_are_baked_again_at_once_while_the_floor_moves(base: ShowBase, gate: threading.Event) -> None:
    level = model(ground(0, 0, 60, 9))
    layout = bake(level)
    for x in (3, 50):
        node("crate", block(x, 3, x + 2, 5), level)
    both = [Baking(base, level, into=layout, region=[(x, 3), (x + 2, 5)]) for x in (3, 50)]
    layout.move("level", (0, 20, 1))
    gate.set()
    run(base, lambda: all(each.is_done for each in both))
    assert [each.result() for each in both] == [layout, layout]
    assert [levels(layout, x, 24) for x in (4, 30, 51)] == [[4], [1], [4]]


def test_the_later_of_two_bakes_of_one_place_wins_whichever_ends_first(base: ShowBase, gate: threading.Event) -> None:
    level = model(ground(0, 0, 9, 9))
    layout = bake(level)
    earlier = Baking(base, level, into=layout, region=[(3, 3), (5, 5)])
    node("crate", block(3, 3, 5, 5), level)
    node("mud", block(3, 1, 5, 3), level, nav="area")
    bake(level, into=layout, region=[(3, 3), (5, 5)])
    gate.set()
    run(base, lambda: earlier.is_done)
    assert levels(earlier.result(), 4, 4) == [3]
    assert "mud" in layout


def test_a_floor_that_is_removed_meanwhile_is_reported(base: ShowBase) -> None:
    level = model(ground(0, 0, 9, 9))
    layout = bake(level)
    baking = Baking(base, level, into=layout, region=[(0, 0), (1, 1)])
    layout.remove("level")
    run(base, lambda: baking.is_done)
    with pytest.raises(NavError, match="has been removed"):
        baking.result()


@pytest.mark.parametrize("ending", ["pass", "base.destroy(); assert baking.is_done", "base.userExit()"])
def test_a_game_can_quit_in_the_middle_of_a_bake(ending: str) -> None:
    code = f"""
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, load_prc_file_data
from navplugin import Baking
load_prc_file_data("", "audio-library-name null")
base = ShowBase(windowType="none")
field = base.render.attach_new_node(CardMaker("field").generate())
field.set_hpr_scale(0, -90, 0, 1000, 1, 1000)
baking = Baking(base, field)
while baking.progress < 0.105:
    base.taskMgr.step()
{ending}
"""
    folder = Path(navplugin.__file__).parents[1]
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, timeout=HANG, check=False)
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
