"""A short version of the comparison between platforms, with what can be varied on one machine."""

import builtins
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from baking.levels import block, node
from saving import across
from saving.busy import saved
from saving.portable_levels import station, yard_model

import navplugin

pytestmark = pytest.mark.filterwarnings("error:the saved world")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A recording by another process, whose sets are in another order."""
    folder = tmp_path_factory.mktemp("recording")
    variables = {"PYTHONHASHSEED": "7", "PYTHONPATH": str(Path(navplugin.__file__).parents[1])}
    command = [sys.executable, "-m", "saving.across", "record", str(folder), "80"]
    subprocess.run(command, cwd=Path(__file__).parents[1], env=os.environ | variables, check=True)
    return folder


def test_another_process_plays_alike_and_its_saves_carry_on(recording, monkeypatch):
    plain_sum = sum

    def whole_sum(*arguments):
        """From 3.12, Python makes up for the rounding in a sum of floats."""
        found = plain_sum(*arguments)
        assert not (isinstance(found, float) and sys._getframe(1).f_globals["__name__"].startswith("navplugin"))
        return found

    monkeypatch.setattr(builtins, "sum", whole_sum)
    assert list(across.differences(recording)) == []


def test_a_difference_is_named(recording, tmp_path, monkeypatch):
    shutil.copytree(recording, tmp_path, dirs_exist_ok=True)
    traces = json.loads((tmp_path / "traces.json").read_text())
    traces["levels"][0], traces["plain"][4] = "another level", "another state"
    (tmp_path / "traces.json").write_text(json.dumps(traces))
    monkeypatch.delitem(across.GAMES, "lockstep")
    level, fresh, resumed = across.differences(tmp_path)
    assert "version_1.toml" in level
    assert "from the start" in fresh and "from its save" in resumed
    assert "tick 50:" in fresh and "tick 50:" in resumed


def test_a_loaded_layout_keeps_its_order_after_a_bake_has_added_to_a_module():
    layout = station()
    before = len(layout["yard"].parts)
    model = yard_model(0)
    node("sluice", block(5, 4, 7, 4.2), model, nav="door")
    navplugin.bake(model, into=layout, name="yard/level", region=((18, -9), (22, -7)))
    assert len(layout["yard"].parts) > before
    assert list(navplugin.World.load(saved(navplugin.World(layout))).layout) == list(layout)
