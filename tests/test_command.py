"""The `navplugin` command, on real files. Pictures are drawn in processes of their own, as a user's are."""

import gc
import io
import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from panda3d.core import Filename, PNMImage

from demo_ship.generator import make_layout
from navplugin import Layout, World
from navplugin._kernels import RegionMesh
from navplugin.cli.checks import check_layout
from navplugin.cli.main import main
from navplugin.cli.progress import ProgressBar

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
LEVELS = ROOT.parent / "shared" / "data" / "levels"
NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def egg(*floors, scale=1):
    """Return a model of level rectangles, each given with its height."""
    corners = [(x * scale, y * scale, z * scale) for outline, z in floors for x, y in outline]
    pool = "".join(f"<Vertex> {number} {{ {x} {y} {z} }}\n" for number, (x, y, z) in enumerate(corners))
    faces = "".join(
        f"<Polygon> {{ <VertexRef> {{ {n} {n + 1} {n + 2} {n + 3} <Ref> {{ p }} }} }}\n"
        for n in range(0, len(corners), 4)
    )
    return f"<CoordinateSystem> {{ Z-up }}\n<VertexPool> p {{\n{pool}}}\n{faces}"


def meshes():
    gc.collect()
    return sum(isinstance(each, RegionMesh) for each in gc.get_objects())


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=NO_DISPLAY, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture
def command(capsys):
    """Run the command in this process, and return its status, its lines, and what it wrote to stderr."""

    def run(*words):
        try:
            status = main(list(map(str, words)))
        except SystemExit as end:
            status = end.code
        printed = capsys.readouterr()
        return status, printed.out.splitlines(), printed.err

    return run


@pytest.fixture
def ship():
    """Three rooms in a row, joined by a corridor and by a door."""
    layout = Layout()
    layout.add_room("hold", box(0, 0, 10, 8))
    layout.add_room("galley", box(14, 0, 20, 8))
    layout.add_room("pantry", box(20, 0, 24, 8))
    layout.add_corridor("spine", [(10, 4), (14, 4)], width=2)
    layout.add_door("hatch", (20, 3), (20, 5)).close()
    return layout


@pytest.fixture
def faults(command, tmp_path):
    """Check a layout, and return its faults."""

    def check(layout, *flags):
        layout.save(tmp_path / "ship.toml")
        status, lines, _ = command("check", tmp_path / "ship.toml", *flags)
        found = [line.partition("ship.toml: ")[2] for line in lines[:-1] if ": note: " not in line]
        assert status == (1 if found else 0)
        return found

    return check


def test_a_sound_ship_has_no_faults_though_a_door_is_shut(ship, faults):
    assert faults(ship, "--radius", 0.7) == []
    ship = make_layout(0)
    assert faults(ship, "--radius", 0.3) == []
    for name in [name for name in ship if name.endswith("duct")]:  # which are too narrow for a brute
        ship.remove(name)
    assert faults(ship, "--radius", 0.75) == []


def test_a_check_holds_neither_every_cell_nor_a_mesh_for_every_size():
    layout = Layout()
    layout.add_room("plain", box(0, 0, 300, 300))
    layout.add_room("hut", box(302, 0, 310, 8))
    layout.add_corridor("crack", [(299, 4), (303, 4)], width=1)
    others, counts, find_path = meshes(), [], World.find_path
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(World, "find_path", lambda *given: counts.append(meshes() - others) or find_path(*given))
        tracemalloc.start()
        try:
            (fault,) = check_layout(layout, 2).faults
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert "cuts off room 'hut'" in fault
    assert peak < 16 * (300 / layout.cell_size) ** 2
    assert counts == [1]


def test_sealed_rooms_are_named_together(ship, faults):
    ship.add_room("brig", box(0, 8, 4, 12))
    ship.add_room("loft", box(0, 0, 10, 8), z=3)
    ship.add_room("attic", box(10, 0, 14, 8), z=3)
    ship.add_door("flap", (10, 1, 3), (10, 3, 3))
    assert faults(ship) == [
        "room 'brig' is sealed: nothing joins it to room 'hold' and the 2 others with it",
        "rooms 'loft' and 'attic' are sealed: nothing joins them to room 'hold' and the 2 others with it",
    ]


def test_a_link_unseals_a_room_and_one_way_is_only_noted(ship, faults, command, tmp_path):
    ship.add_room("pit", box(0, 0, 6, 6), z=-4)
    ship.add_link("drop", (2, 2, 0), (2, 2, -4), two_way=False, keys=["red"]).disable()
    assert faults(ship, "--radius", 0.5) == []
    assert "note: one-way links leave no way out for room 'pit'" in command("check", tmp_path / "ship.toml")[1][0]


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (
            lambda ship: ship.add_door("d", (0, 3), (0, 5)),
            "door 'd', at (0, 4, 0), leads nowhere: there is floor on one",
        ),
        (lambda ship: ship.add_door("d", (40, 3), (40, 5)), "floor on neither side"),
        (lambda ship: ship.add_door("d", (5, 3, 9), (5, 5, 9)), "floor on neither side"),
        (lambda ship: ship.add_door("d", (20.2, 6), (20.2, 7)), "opens only a wall that it lies along"),
        (
            lambda ship: (ship.add_door("d", (20, 6), (20, 7)), ship.add_obstacle("o", box(20, 5.5, 21, 8))),
            "an obstacle",
        ),
        (lambda ship: ship.add_link("v", (1, 1), (12, 7)), "the end of link 'v', at (12, 7, 0), is off the floor"),
        (lambda ship: ship.add_link("v", (1, 1, 5), (2, 2)), "is off the floor; the floor there is at z = 0"),
        (lambda ship: ship.add_corridor("c", [(0, 20), (8, 20)]), "corridor 'c', at (4, 20, 0), is joined to no room"),
        (lambda ship: ship.add_room("crawl", box(1, 1, 3, 3), z=-1), "room 'crawl' has no floor to stand on"),
    ],
)
def test_a_part_that_leads_nowhere_is_named_with_its_place(ship, faults, edit, fault):
    edit(ship)
    (found,) = faults(ship)
    assert fault in found


def test_a_gap_is_found_with_its_place_its_size_and_the_rooms_behind_it(ship, faults):
    ship.add_obstacle("crate", box(11.5, 3, 12.5, 4.2))
    assert faults(ship, "--radius", 0.25) == []
    (found,) = faults(ship, "--radius", 0.6)
    pattern = (
        r"in corridor 'spine', the gap at \((.*), (.*), 0\) is too narrow for radius 0.6 \((.*) gets through\), (.*)"
    )
    x, y, passes, rest = re.fullmatch(pattern, found).groups()
    assert (float(x), float(y)) == pytest.approx((12, 4.6), abs=0.3)
    assert 0.25 <= float(passes) <= 0.4
    assert rest == "and cuts off room 'hold'"


def test_narrow_parts_are_found_though_there_is_a_way_round(ship, faults):
    ship.add_corridor("duct", [(10, 7), (14, 7)], width=0.5)
    ship.add_door("flap", (20, 6), (20, 6.6))
    ship.add_room("locker", box(0, 20, 0.7, 23))
    ship.add_link("chute", (1, 1), (0.35, 21))
    assert faults(ship, "--radius", 0.5) == [
        "room 'locker' has no place where an agent of radius 0.5 fits",
        "link 'chute' has no space at one of its ends for an agent of radius 0.5",
        "corridor 'duct' is 0.5 wide, which is too narrow for radius 0.5",
        "door 'flap' is 0.6 wide, which is too narrow for radius 0.5",
    ]
    assert faults(ship, "--radius", 9) == ["an agent of radius 9 fits nowhere"]


def test_a_link_that_is_too_narrow_is_named(ship, faults):
    ship.add_link("vent", (2, 2), (18, 2), max_radius=0.3)
    assert faults(ship, "--radius", 0.5) == ["link 'vent' has a max_radius of 0.3, which is too narrow for radius 0.5"]


def test_on_tiles_a_gap_is_a_fault_and_an_island_is_not(faults):
    walkable = np.ones((9, 20))
    walkable[:, [9, 16]], walkable[4, 9] = 0, 1
    assert faults(Layout.from_array(walkable), "--radius", 0.45) == []
    (found,) = faults(Layout.from_array(walkable), "--radius", 0.7)
    assert re.match(r"the gap at \(9\.[3-7], 4\.5, 0\) .* cuts off \d\d% of the floor", found)


def test_many_small_places_behind_gaps_add_up_to_a_fault(faults):
    cubicle = [[1, 1, 1, 0]] * 3 + [[1, 0, 0, 0]] + [[1, 1, 1, 1]] * 3
    (found,) = faults(Layout.from_array(np.tile(cubicle, 40)), "--radius", 0.6)
    assert "cut off 40 smaller places" in found


def test_a_room_on_a_tile_floor_without_a_door_is_sealed(faults):
    layout = Layout.from_array(np.ones((20, 20)))
    layout.add_room("hut", box(5, 5, 9, 9))
    assert faults(layout)[0].startswith("room 'hut' is sealed: nothing joins it to the floor at")
    assert faults(Layout()) == ["there is no floor to stand on"]


@pytest.mark.skipif(not LEVELS.is_dir(), reason="other people's levels are not part of the project")
@pytest.mark.parametrize(
    "level",
    [
        "recast_dungeon.obj --up y --cell-size 0.3 --max-step 0.6 --radius 0.6",
        "recast_nav_test.obj --up y --cell-size 0.3 --max-step 0.6 --radius 0.6",
        "godot_level_mesh.obj --up y --cell-size 0.06 --agent-height 0.6 --max-step 0.12 --max-slope 47 --radius 0.1",
        "panda_maze.egg.pz --cell-size 0.06 --agent-height 0.6 --max-step 0.1 --radius 0.2",
        "arcade_dungeon_maze.json --blocking walls_blocking --radius 0.4",
    ],
)
def test_real_levels_raise_no_false_alarms(command, level):
    name, *flags = level.split()
    status, lines, _ = command("check", LEVELS / name, *flags)
    assert status == 0, lines


def test_baking_writes_a_layout_beside_the_model_and_never_over_one_unasked(command, tmp_path):
    (model := tmp_path / "yard.egg").write_text(egg((box(-10, -10, 0, 0), 0), (box(5, 5, 9, 9), 4)))
    status, lines, progress = command("bake", model, "--cell-size", 0.5, "--seed", "-5,-5")
    assert (status, len(lines)) == (0, 1)
    assert progress.endswith("100%\n")
    world = World(Layout.load(tmp_path / "yard.toml"))
    assert world.layout.cell_size == 0.5
    assert world.find_path((-9, -9), (-1, -9)).length == pytest.approx(8)
    assert world.find_path((6, 6, 4), (8, 8, 4)) is None
    assert "there already" in command("bake", model)[2]
    assert Layout.load(tmp_path / "yard.toml").cell_size == 0.5
    assert command("bake", model, "-o", tmp_path / "yard.toml")[0] == 0
    assert World(Layout.load(tmp_path / "yard.toml")).find_path((6, 6, 4), (8, 8, 4))


def test_baking_a_map_converts_it(command, tmp_path):
    level = shutil.copy(SAMPLES / "vault.tmx", tmp_path)
    assert command("bake", level, "--tile-size", 2, "--flip-y")[0] == 0
    assert Layout.load(tmp_path / "vault.toml")["gate"].start[:2] in {(7, 6), (7, 8)}


def test_advice_on_a_bake_names_flags(command, tmp_path):
    (model := tmp_path / "tiny.egg").write_text(egg((box(0, 0, 10, 10), 0), scale=0.001))
    status, _, errors = command("check", model)
    assert status == 2
    assert "--cell-size" in errors
    assert "cell_size" not in errors


def test_on_a_terminal_the_bar_redraws_one_line():
    stream = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    bar = ProgressBar("baking", stream)
    for share in (0, 0.001, 0.5, 1):
        bar(share)
    bar.close()
    assert [line.count("#") for line in stream.getvalue().split("\r")[1:]] == [0, 15, 30]
    assert stream.getvalue().index("\n") == len(stream.getvalue()) - 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "required: command"),
        ("check nowhere.toml", "nowhere.toml: cannot be read"),
        ("check nowhere.glb", "there is no file"),
        ("check yard.txt --radius 0", "above 0"),
        ("check yard.txt --radius 99", "over the limit"),
        ("check yard.txt --up y", "--up is for models"),
        ("check a.glb --tile-size 2", "--tile-size is for maps"),
        ("check by_hand.toml --cell-size 1", "--cell-size does not apply to a layout file"),
        ("check vault.tmx --blocking walls", "did you mean 'Walls'"),
        ("bake yard.txt -o nowhere/a.toml", "no folder 'nowhere'"),
        ("bake a.glb -o a.glb", "end the name in .toml"),
        ("view yard.txt --from 1,1", "go together"),
        ("view yard.txt --from 1 --to 2,2", "2 or 3 numbers"),
        ("view yard.txt -o a.gif", "must end in .png"),
        ("view yard.txt --size 9x9", "from 64 to 4096"),
    ],
)
def test_a_mistake_gets_one_line(command, monkeypatch, words, cause):
    monkeypatch.chdir(SAMPLES)
    status, lines, errors = command(*words.split())
    assert (status, lines, errors.count("\n")) == (2, [], 1)
    assert cause in errors


def pixels_like(file, colour):
    """Count a picture's pixels that have much the hue of a colour."""
    picture = PNMImage(Filename.from_os_specific(str(file)))
    assert (picture.get_x_size(), picture.get_y_size()) == (320, 240)
    pixels = np.array([[*picture.get_xel(x, y)] for x in range(320) for y in range(240)])
    return int((abs(pixels - colour).max(axis=1) < 0.12).sum())


def test_a_picture_shows_the_path_and_the_chosen_decks_with_no_display(ship, tmp_path):
    ship.add_room("loft", box(0, 0, 24, 8), z=6)
    ship.move(list(ship), (-5000, 0))
    ship.save(level := tmp_path / "ship.toml")
    view = ("-m", "navplugin", "view", level, "--top", "--size", "320x240", "-o", picture := tmp_path / "a.png")
    lowest, path = (0.36, 0.56, 0.78), (1, 0.25, 0.1)

    run = python(*view, "--deck", 1, "--from", "-4999,4", "--to", "-4983,4")
    assert (run.returncode, run.stderr) == (0, "")
    assert "from (-4999, 4, 0) to (-4983, 4, 0): 16 long" in run.stdout
    assert pixels_like(picture, lowest) > 15_000
    assert pixels_like(picture, path) > 50

    run = python(*view, "--from", "-4999,4", "--to", "-4978,4")
    assert (run.returncode, run.stdout[:8]) == (1, "no route")
    assert pixels_like(picture, lowest) < 1000
    assert pixels_like(picture, path) == 0
    assert "the level has 2, at z = 0, 6" in python(*view, "--deck", 3).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_view_suggests_a_picture():
    run = python("-m", "navplugin", "view", SAMPLES / "yard.txt")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "--output" in run.stderr


PICKING = """
import sys
from panda3d.core import LPoint2, LPoint3
from navplugin import Layout
from navplugin.panda.viewer.viewer import Viewer
from navplugin.panda.viewer.display import engine, open_buffer

with engine() as base:
    open_buffer(base, (320, 240))
    viewer = Viewer(base, Layout.load(sys.argv[1]), "ship", None, from_above=False)
    viewer.camera.orbit(70, -20)
    viewer.camera.zoom(1.3, (0.2, 0.1))
    viewer.camera.pan((0.1, -0.1))
    seen, place = LPoint2(), LPoint3(*((5, 4, 0) - viewer._origin))
    assert base.camNode.get_lens().project(base.cam.get_relative_point(base.render, place), seen)
    print(viewer.floor_at(seen)[2])
    viewer.show_deck(1)
    print(*viewer.floor_at(seen), viewer.floor_at((9, 9)))
"""


def test_a_click_picks_the_floor_that_is_seen(ship, tmp_path):
    ship.add_room("loft", box(0, 0, 10, 8), z=3)
    ship.save(tmp_path / "ship.toml")
    run = python("-c", PICKING, tmp_path / "ship.toml")
    *numbers, outside = run.stdout.split()
    assert list(map(float, numbers)) == pytest.approx([3, 5, 4, 0], abs=1e-3), run.stderr
    assert outside == "None"


def test_a_door_without_a_height_is_checked_on_its_own_deck_beside_a_lower_one(faults):
    layout = Layout()
    layout.add_room("hold", box(0, 0, 6, 6))
    layout.add_room("loft", box(0, 0, 12, 6), z=4)
    layout.add_link("ladder", (2, 2, 0), (2, 2, 4))
    layout.add_door("hatch", (6.3, 0), (6.3, 6))
    assert faults(layout) == []


NAMING = """
import sys
from navplugin import Layout
from navplugin.panda.viewer.viewer import Viewer
from navplugin.panda.viewer.display import engine, open_buffer

with engine() as base:
    open_buffer(base, (320, 240))
    for from_above in (True, False):
        viewer = Viewer(base, Layout.load(sys.argv[1]), "ship", None, from_above=from_above)
        print(*sorted(each.node().get_text() for each in viewer._marks.find_all_matches("**/name")))
"""


def test_a_room_is_named_unless_another_hides_it_from_the_camera(ship, tmp_path):
    ship.add_room("loft", box(0, 0, 10, 8), z=30)
    ship.save(tmp_path / "ship.toml")
    run = python("-c", NAMING, tmp_path / "ship.toml")
    assert run.stdout.splitlines() == ["galley loft pantry", "galley hold loft pantry"], run.stderr
