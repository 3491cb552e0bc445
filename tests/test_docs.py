"""The examples in the README and the docs, each run as it is printed, in a process of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HANG = 60  # seconds

WINDOWLESS = """
from panda3d.core import ClockObject, load_prc_file_data

load_prc_file_data("", "window-type none\\naudio-library-name null")
ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
ClockObject.get_global_clock().set_dt(1 / 60)
"""

# A program that places the camera needs something to draw in.
OFFSCREEN = """
load_prc_file_data("", "window-type offscreen\\nload-display p3tinydisplay\\nwin-size 64 64")
"""

# The drop-in ends in `base.run()`, so a task watches its nodes and exits.
WATCH_THE_CHASE = """
from direct.task.TaskManagerGlobal import taskMgr

distances = []

def watch(task):
    distances.append(monster.get_distance(player))
    if distances[-1] < 2.25:  # the monster's radius, its reach, and a little
        print(distances[0], distances[-1])
        base.userExit()
    return task.cont

taskMgr.add(watch)
"""


def python_blocks(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def run(code: str, folder: Path) -> str:
    """Run a program with no window, and return what it printed."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    setup = WINDOWLESS + (OFFSCREEN if "base.cam" in code else "")
    command, env = [sys.executable, "-c", setup + code], os.environ | {"PYTHONPATH": path}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=HANG, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


EXAMPLES = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in sorted(ROOT.glob("docs/*.md"))
    for number, block in enumerate(python_blocks(page), 1)
    if "navplugin.native.dialect" not in block  # a kernel source only runs compiled
]


def test_the_readme_monster_reaches_the_player(tmp_path: Path) -> None:
    drop_in = python_blocks(ROOT / "README.md")[0]
    assert len(drop_in.splitlines()) < 15
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    at_first, at_last = map(float, run(WATCH_THE_CHASE + drop_in, tmp_path).split())
    assert at_first > 5
    assert at_last < 2.25


def test_the_first_guard_catches_the_player_in_the_galley(tmp_path: Path) -> None:
    guard = python_blocks(ROOT / "docs/getting-started.md")[0]
    assert run(guard, tmp_path) == "Caught in the galley\n"


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_in_the_docs_runs(example: str, tmp_path: Path) -> None:
    run(example, tmp_path)
