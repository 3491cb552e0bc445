"""The demo: its ship, its player, its rules and its command line. Nothing here needs a display."""

import itertools
import math
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from direct.showbase.Messenger import Messenger
from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import ClockObject, Filename, NodePath, PNMImage

from demo_ship import assets, player
from demo_ship.game import BRUTE, SKITTER, Game
from demo_ship.geometry import between, contains, crossing, distance_to, moved, outward
from demo_ship.main import main
from demo_ship.ship import MAX_CRATES, SHIP_FILE, Ship, doorway
from demo_ship.stage import Stage
from navplugin import World

ROOT = Path(__file__).parent.parent
PLAN = Ship().plan
SPOTS = PLAN.spots
NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
DT = 1 / 30
POD = """
[[room]]
name = "pod"
outline = [[33, -3], [33, 3], [40, 3], [40, -3]]
[[corridor]]
name = "tube"
points = [[29, 0], [33, 0]]
"""
TOUCHING = """version = 1
room = [
    {name = "aft", outline = [[100, 0], [108, 0], [108, 12], [100, 12]]},
    {name = "fore", outline = [[108, 0], [116, 0], [116, 12], [108, 12]]},
]
door = [{name = "hatch", start = [108, 1], end = [108, 3]}]
corridor = [{name = "arch", points = [[107, 8], [109, 8]]}]
"""


def python(*arguments, cwd=ROOT, **environment):
    command, environment = [sys.executable, *map(str, arguments)], NO_DISPLAY | environment
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120, check=False)


def figures(report):
    return {name: int(count) for name, count in re.findall(r"^([a-z ]+): (\d+)$", report, re.MULTILINE)}


@pytest.fixture
def game(tmp_path):
    """A game on a copy of the ship and a fixed clock, with only the parts of a ShowBase that it uses."""
    clock = ClockObject.get_global_clock()
    mode = clock.get_mode()
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(DT)
    base = SimpleNamespace(render=NodePath("render"), taskMgr=taskMgr, messenger=Messenger())
    with closing(Game(base, 0, shutil.copy(SHIP_FILE, tmp_path / "ship.toml"))) as game:
        yield game
    clock.set_mode(mode)


def play(game, until, seconds=600):
    """Play with the player standing still, for long enough that a late worker does not matter."""
    for _ in range(round(seconds / DT)):
        if until():
            return True
        game.update((0, 0), DT)
        ClockObject.get_global_clock().tick()
        taskMgr.mgr.poll()
    return False


def walk(start, wish, seconds, ship, discs=(), dt=DT):
    walker = player.Player(NodePath("player"), start)
    for _ in range(round(seconds / dt)):
        walker.walk(wish, dt, [*((line, 0) for line in ship.barriers()), *(((at, at), radius) for at, radius in discs)])
    return walker.position


def test_a_brute_reaches_each_of_a_dozen_rooms_whichever_door_is_shut():
    ship = Ship()
    world = World(ship.layout)
    assert len(SPOTS) >= 12
    for door in ship.doors.values():
        door.close()
        for name, spot in SPOTS.items():
            assert world.find_path(SPOTS["bridge"], spot, BRUTE.radius), (door.name, name)
        door.open()


def test_every_door_seals_its_corridor():
    ship = Ship()
    world = World(ship.layout)
    for door in ship.doors.values():
        sides = [moved(between(*doorway(door), 0.5), outward(doorway(door)), distance) for distance in (-1, 1)]
        assert world.find_path(*sides).length == pytest.approx(2, abs=0.05)
        door.close()
        assert world.find_path(*sides).length > 20
        door.open()


def test_the_drawn_walls_are_the_walls_of_the_layout():
    world = World(Ship().layout)
    for wall in PLAN.walls:
        behind = moved(between(*wall, 0.5), outward(wall), 0.3)
        path = world.find_path(SPOTS["mess"], behind, radius=0.1)
        assert path is None or math.dist(path.points[-1, :2], behind) > 0.3, f"there is floor behind {wall}"
    for start, goal in itertools.combinations(SPOTS.values(), 2):
        points = world.find_path(start, goal, SKITTER.radius).points[:, :2].tolist()
        assert not any(crossing(leg, wall) is not None for leg in itertools.pairwise(points) for wall in PLAN.walls)
        assert min(distance_to(wall, point) for point in points for wall in PLAN.walls) > SKITTER.radius - 0.01


def test_the_player_slides_along_a_wall():
    x, y = walk((-11, 4), (1, 1), 0.4, Ship())
    assert y == pytest.approx(4.5 - player.RADIUS)
    assert x == pytest.approx(-11 + 0.4 * player.SPEED / math.sqrt(2))


@pytest.mark.parametrize("dt", [1 / 144, 0.25])
def test_a_shut_door_stops_the_player_at_any_frame_rate(dt):
    ship = Ship()
    door = ship.doors["mess-bridge door"]
    assert walk(SPOTS["mess"], (1, 0), 2, ship, dt=dt)[0] > 22
    door.close()
    assert walk(SPOTS["mess"], (1, 0), 2, ship, dt=dt)[0] == pytest.approx(door.start[0] - player.RADIUS)


def test_a_door_that_shuts_on_the_player_pushes_them_out():
    ship = Ship()
    door = ship.doors["mess-bridge door"]
    door.close()
    assert walk((door.start[0] + 0.05, 0), (0, 0), 0.3, ship)[0] == pytest.approx(door.start[0] + player.RADIUS)


def test_the_player_cannot_squeeze_past_a_crate_or_a_monster_in_a_corridor():
    ship = Ship()
    assert walk((16.6, 0.8), (1, 0), 2, ship, discs=[((19, -0.1), BRUTE.radius)])[0] < 19
    ship.add_crate((19.2, 0))
    assert walk((16.6, 0.8), (1, 0), 2, ship)[0] < 18.6


def test_random_running_never_takes_the_player_into_a_wall():
    ship, chance, here = Ship(), random.Random(0), SPOTS["mess"]
    for _ in range(150):
        here = walk(here, (chance.uniform(-1, 1), chance.uniform(-1, 1)), 1, ship, dt=0.25)
        assert any(contains(floor, here) for floor in PLAN.floors)
        assert min(distance_to(line, here) for line in ship.barriers()) >= player.RADIUS - player.SLACK


def test_a_crate_needs_clear_floor(game):
    assert game.drop_crate(SPOTS["cargo"])
    taken = [SPOTS["cargo"], game.player.position, (0, 0), (-12.5 + 3.9, 3), (18.25, 0), (6, 6), (99, 0)]
    assert not any(game.drop_crate(place) for place in taken)
    assert len(game.ship.crates) == 1


def test_one_crate_too_many_removes_the_oldest():
    ship = Ship()
    for number in range(MAX_CRATES + 1):
        ship.add_crate((-15 + 1.5 * (number % 4), -3 + 1.5 * (number // 4)))
    assert len(ship.crates) == MAX_CRATES
    assert "crate 1" not in ship.layout
    assert "crate 2" in ship.layout


def test_a_catch_counts_once_and_beams_the_player_away(game):
    assert play(game, until=lambda: game.tally["catches"])
    assert game.tally["catches"] == 1
    assert game.danger_distance(game.player.position) > 8


def test_a_brute_pries_its_way_to_a_player_who_is_shut_in(game):
    game.player.put(SPOTS["bridge"])
    for door in game.ship.doors.values():
        door.close()
    assert play(game, until=lambda: game.tally["catches"])
    assert game.tally["doors pried"] == sum(door.is_open for door in game.ship.doors.values()) > 0


def test_the_picture_follows_doors_and_crates(game):
    stage = Stage(game)
    leaves = game.root.find_all_matches("**/right")
    stage.update(1)
    wide = leaves[0].get_x()
    game.toggle_door(game.ship.doors["engines-cargo door"])
    stage.update(0.05)
    assert 0 < leaves[0].get_x() < wide == leaves[1].get_x()
    stage.update(1)
    assert leaves[0].get_x() == 0

    nodes = game.root.get_num_children()
    game.drop_crate_behind()
    stage.update(1)
    assert game.root.get_num_children() == nodes + 1
    game.ship.remove_crate(*game.ship.crates)
    stage.update(1)
    assert game.root.get_num_children() == nodes


def save(game, text):
    """Save the ship's file, and play until the game has looked at it."""
    before = game.ship.plan, game.fault
    game.ship.file.write_text(text)
    assert play(game, until=lambda: (game.ship.plan, game.fault) != before, seconds=1)


def test_a_saved_ship_changes_the_walls_the_picture_and_the_layout_while_the_chase_goes_on(game):
    stage, orders = Stage(game), [monster.agent.order for monster in game.monsters]
    game.toggle_door(game.ship.doors["medbay-lab door"])
    game.drop_crate(SPOTS["cargo"])
    stage.update(1)
    bow = game.root.find("scenery").get_tight_bounds()[1].x
    assert walk((28.5, 0), (1, 0), 2, game.ship)[0] < 30

    save(game, SHIP_FILE.read_text() + POD)
    stage.update(1)
    assert game.root.find("scenery").get_tight_bounds()[1].x > bow + 8
    assert walk((28.5, 0), (1, 0), 2, game.ship)[0] > 36
    assert [name for name, door in game.ship.doors.items() if not door.is_open] == ["medbay-lab door"]
    assert len(game.ship.crates) == 1
    game.player.put(game.ship.plan.spots["pod"])
    assert play(game, until=lambda: game.tally["catches"])
    assert [monster.agent.order for monster in game.monsters] == orders


def test_a_broken_save_keeps_the_old_ship_until_it_is_mended(game):
    plan, parts = game.ship.plan, [game.ship.layout[name] for name in game.ship.layout]
    save(game, SHIP_FILE.read_text() + POD.replace("outline", "outlin"))
    assert re.search(r"ship\.toml, line \d+: .*did you mean 'outline'", game.fault)
    assert (game.ship.plan, [game.ship.layout[name] for name in game.ship.layout]) == (plan, parts)
    save(game, SHIP_FILE.read_text() + POD)
    assert not game.fault
    assert "pod" in game.ship.plan.spots


def test_those_whose_floor_is_gone_are_put_back_on_board(game):
    game.drop_crate(SPOTS["cargo"])
    save(game, TOUCHING)
    assert not game.ship.crates
    assert all(game.ship.plan.is_clear(each.position) for each in (game.player, *game.monsters))
    assert play(game, until=lambda: game.tally["catches"])


def test_the_player_meets_the_same_walls_as_the_monsters_where_rooms_touch(tmp_path):
    (tmp_path / "ship.toml").write_text(TOUCHING)
    ship = Ship(tmp_path / "ship.toml")
    world = World(ship.layout)
    for y, is_open in ((2, True), (5, False), (8, True), (11, False)):
        assert (walk((106, y), (1, 0), 0.8, ship)[0] > 109) == is_open
        assert (world.find_path((106, y), (110, y)).length < 4.01) == is_open


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read"),
        ("version = 1\n" + POD, "two or more rooms"),
        (TOUCHING.replace('"aft"', '"aft", z = 3'), "'aft' is not at z = 0"),
        ("version = 1\n[[tiles]]\nname = 'a'\nrows = '..'", "not tiles or a baked floor"),
    ],
)
def test_a_ship_that_cannot_be_played_is_explained_in_one_line(tmp_path, text, cause):
    if text:
        (tmp_path / "mine.toml").write_text(text)
    run = python("-m", "demo_ship", "--headless", "--ship", tmp_path / "mine.toml")
    assert run.returncode == 1
    assert re.fullmatch(f"ship-chase: .*mine.toml: .*{cause}.*\n", run.stderr)


def test_another_ship_can_be_played(tmp_path):
    (tmp_path / "mine.toml").write_text(TOUCHING)
    run = python("-m", "demo_ship", "--headless", "--seconds", 5, "--ship", tmp_path / "mine.toml")
    assert (run.returncode, run.stderr) == (0, "")
    assert "6 monsters in 2 rooms" in run.stdout


def test_a_headless_run_reports_a_real_chase():
    run = python("-m", "demo_ship", "--headless", "--seconds", 30, "--seed", 1)
    assert (run.returncode, run.stderr) == (0, "")
    assert "played 30.0 s with seed 1" in run.stdout
    assert "frame time" in run.stdout
    counts = figures(run.stdout)
    assert "catches" in counts
    assert all(counts[name] > 0 for name in ("doors shut", "crates dropped", "searches", "splices")), run.stdout


def test_without_a_display_it_says_so_and_plays_headless():
    run = python("-m", "demo_ship")
    assert run.returncode == 0
    assert "no display" in run.stdout
    assert figures(run.stdout)["searches"] > 0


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
    run = python("-c", "from demo_ship.assets import model_file; print(model_file('crate'))", cwd=tmp_path)
    assert Path(run.stdout.strip()) == tmp_path.resolve() / "demo_ship" / "models" / "crate.glb"
