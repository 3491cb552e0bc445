"""The demo's command line and its models. Nothing here needs a display."""

import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from panda3d.core import Filename, PNMImage

from demo_ship import assets
from demo_ship.main import main

ROOT = Path(__file__).parents[2]
NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
TWO_ROOMS = """version = 1
room = [
    {name = "aft", outline = [[0, 0], [8, 0], [8, 12], [0, 12]]},
    {name = "escape pod", outline = [[8, 0], [16, 0], [16, 12], [8, 12]]},
]
door = [{name = "hatch", start = [8, 1], end = [8, 3]}]
"""


def python(*arguments, cwd=ROOT, **environment):
    command, environment = [sys.executable, *map(str, arguments)], NO_DISPLAY | environment
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120, check=False)


def figures(report):
    return {name: int(count) for name, count in re.findall(r"^([a-z ]+): (\d+)$", report, re.MULTILINE)}


def test_a_ship_that_cannot_be_played_is_explained_in_one_line(tmp_path):
    (tmp_path / "mine.toml").write_text(TWO_ROOMS.replace("escape pod", "fore"))
    run = python("-m", "demo_ship", "--headless", "--ship", tmp_path / "mine.toml")
    assert run.returncode == 1
    assert re.fullmatch("ship-chase: .*mine.toml: a ship needs a room named 'escape pod'.*\n", run.stderr)


def test_a_ship_of_two_rooms_on_one_deck_can_be_played(tmp_path):
    (tmp_path / "mine.toml").write_text(TWO_ROOMS)
    run = python("-m", "demo_ship", "--headless", "--seconds", 3, "--ship", tmp_path / "mine.toml")
    assert (run.returncode, run.stderr) == (0, "")
    assert "3 monsters and 6 crew in 2 rooms" in run.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_it_says_so_and_reports_a_headless_game():
    run = python("-m", "demo_ship")
    assert (run.returncode, run.stderr) == (0, "")
    assert "no display" in run.stdout
    assert "played 10.0 s with seed 0" in run.stdout
    assert all(figures(run.stdout)[name] > 0 for name in ("searches", "splices")), run.stdout


@pytest.mark.parametrize("drivers", [{}, {"__EGL_VENDOR_LIBRARY_FILENAMES": ""}], ids=["as installed", "no EGL"])
def test_a_screenshot_shows_the_ship(tmp_path, drivers):
    run = python("-m", "demo_ship", "--headless", "--seconds", 1, "--screenshot", tmp_path / "shot.png", **drivers)
    assert run.returncode == 0, run.stderr
    picture = PNMImage(Filename.from_os_specific(str(tmp_path / "shot.png")))
    assert (picture.get_x_size(), picture.get_y_size(), picture.has_alpha()) == (1280, 720, False)
    pixels = [picture.get_xel(x, y) for x in range(0, 1280, 8) for y in range(0, 720, 8)]
    assert 0.2 < sum(max(pixel) > 0.25 for pixel in pixels) / len(pixels) < 0.6
    for channel in range(3):  # rooms are lit in each colour
        assert sum(pixel[channel] == max(pixel) > min(pixel) + 0.15 for pixel in pixels) > 50


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *((f"--headless --seconds {bad}", "above 0") for bad in ("0", "-1", "nan", "inf", "soon")),
        ("--film .", "--film needs --headless"),
        ("--headless --film nowhere", "no folder 'nowhere'"),
        ("--headless --film . --seconds 3", "neither --seconds nor"),
        ("--seed x", "invalid int"),
        ("--seconds 3", "--seconds needs --headless"),
        ("--screenshot shot.png", "--screenshot needs --headless"),
        ("--headless --screenshot shot.txt", "must end in one of .png"),
        ("--headless --screenshot nowhere/shot.png", "no folder 'nowhere'"),
    ],
)
def test_bad_flags_are_explained(capsys, flags, message):
    with pytest.raises(SystemExit, match="2"):
        main(flags.split())
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_a_run_cleanly():
    script = (
        "import signal, sys; from direct.task.TaskManagerGlobal import taskMgr; from demo_ship.main import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "taskMgr.do_method_later(1, lambda task: print('playing', flush=True), 'tell')\n"
        "sys.exit(main(['--headless', '--seconds', '1e6']))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=NO_DISPLAY, **pipes) as run:
        try:
            assert run.stdout.readline() == "playing\n"
            run.send_signal(signal.SIGINT)
            _, errors = run.communicate(timeout=60)
        finally:
            run.kill()
    assert (run.returncode, errors) == (130, "Interrupted.\n")


def test_the_models_are_what_their_script_makes(tmp_path):
    assert python(ROOT / "models" / "make_models.py", tmp_path).returncode == 0
    made, kept = ({file.name: file.read_bytes() for file in each.glob("*.glb")} for each in (tmp_path, ROOT / "models"))
    assert made.keys() == kept.keys()
    assert [name for name in made if made[name] != kept[name]] == []


def test_models_are_found_inside_the_package_as_in_a_wheel(tmp_path):
    shutil.copytree(assets.PACKAGE, tmp_path / "demo_ship")
    shutil.copytree(ROOT / "models", tmp_path / "demo_ship" / "models", dirs_exist_ok=True)
    model_file = runpy.run_path(str(tmp_path / "demo_ship" / "assets.py"))["model_file"]
    assert model_file("crate") == tmp_path.resolve() / "demo_ship" / "models" / "crate.glb"
