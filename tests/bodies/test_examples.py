"""The programs in examples/, each run as it is in a process of its own, with scripted input and no display."""

import json
import math
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
HANG = 120  # seconds

# Runs an example up to its `run()`, and then a script in its namespace. Nothing is drawn.
HARNESS = """
import json, sys, time
from direct.showbase.ShowBase import ShowBase
from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import ClockObject, Point2, load_prc_file_data

load_prc_file_data("", "window-type offscreen\\nload-display p3tinydisplay\\naudio-library-name null")
ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
ClockObject.get_global_clock().set_dt(1 / 30)
ShowBase.run = lambda self: None
from navplugin.world.world import simulation_of


class Controls:
    at, held = Point2(), None

    def has_mouse(self): return True
    def get_mouse(self): return self.at
    def is_button_down(self, button): return button.name == self.held


def play(seconds, look=lambda: None):
    seen = []
    for _ in range(round(seconds * 30)):
        taskMgr.step()
        while simulation_of(nav.world).scheduler.has_work:
            simulation_of(nav.world).scheduler.wake()
            time.sleep(0.001)
        seen.append(look())
    return seen


def point_at(*point):
    base.camLens.project(base.cam.get_relative_point(base.render, point), controls.at)


{before}
__file__, controls = sys.argv[1], Controls()
exec(compile(open(__file__, encoding="utf-8").read(), __file__, "exec"))
if base.win:
    base.win.set_active(False)
    base.mouseWatcherNode = controls
{script}
print(json.dumps(result, default=list))
"""
WINDOWLESS_URSINA = """
import ursina
from types import SimpleNamespace

real = ursina.Ursina
ursina.Ursina = lambda **options: real(**options, window_type="none")
ursina.mouse = SimpleNamespace(world_point=None)
"""


def run(*arguments, folder):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | {"PYTHONPATH": path}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=HANG, check=False)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def play(tmp_path):
    def played(example, script, before=""):
        code = HARNESS.format(before=before, script=textwrap.dedent(script))
        return json.loads(run("-c", code, EXAMPLES / example, folder=tmp_path).stdout.splitlines()[-1])

    return played


def test_the_monster_goes_round_the_pillar_to_a_player_who_runs_to_the_wall(play):
    script = """
        controls.held = "arrow_up"
        result = play(7, lambda: (monster.get_pos(), player.get_pos()))
    """
    monster, player = np.array(play("minimal.py", script)).swapaxes(0, 1)
    assert player[-1] == pytest.approx((7, 7, 1), abs=0.01)
    assert math.dist(monster[-1], player[-1]) == pytest.approx(2.2, abs=0.05)
    assert np.linalg.norm(np.maximum(abs(monster[:, :2]) - (2, 4), 0), axis=1).min() > 0.99


def test_the_panda_walks_head_first_up_the_ramp_and_its_walk_cycle_plays_once(play):
    script = """
        point_at(0, 6, 2)
        base.messenger.send("mouse1")
        look = lambda: (*panda.get_pos(), *-panda.get_quat().get_forward(), panda.get_current_anim() == "walk")
        result = play(18, look)
    """
    frames = np.array(play("baked_level.py", script))
    steps = np.diff(frames[:, :2], axis=0)
    is_brisk = np.linalg.norm(steps, axis=1) > 0.05
    assert frames[-1, :3] == pytest.approx((0, 6, 2), abs=0.05)
    assert frames[:, 0].max() > 8
    assert ((steps * frames[1:, 3:5]).sum(axis=1) / 0.05)[is_brisk].min() > 0.9
    assert (np.count_nonzero(np.diff(frames[:, 6])), frames[len(frames) // 3, 6], frames[-1, 6]) == (2, 1, 0)


def test_the_herd_keeps_to_the_terrain_and_crosses_the_ridge_at_the_pass(play):
    script = """
        base.messenger.send("space")
        ground = lambda p: (*p, HEIGHT * terrain.get_elevation(p[0], p[1]))
        result = play(18, lambda: [ground(agent.position) for agent in herd])
    """
    x, y, z, ground = np.array(play("terrain.py", script)).transpose(2, 0, 1)
    assert x[-1] == pytest.approx(54, abs=0.1)
    assert y[abs(x - 32) < 1].min() > 43
    assert abs(z - ground).max() < 0.1


def test_the_level_is_what_its_script_writes(tmp_path):
    run(EXAMPLES / "make_level.py", "level.gltf", folder=tmp_path)
    assert (tmp_path / "level.gltf").read_text() == (EXAMPLES / "level.gltf").read_text()


def test_the_bullet_guard_is_thrown_back_and_carries_on_with_its_patrol(play):
    script = """
        posts, searches, submit = [], [], simulation_of(nav.world).searches.submit
        simulation_of(nav.world).searches.submit = lambda request: searches.append(request) or submit(request)
        base.accept("nav-post-reached", lambda event: posts.append(guard.get_pos()))
        before = play(2.5, guard.get_pos)[-1]
        base.messenger.send("space")
        result = before, play(1, guard.get_pos), play(9, lambda: agent.has_floor), posts, len(searches)
    """
    before, flight, has_floor, posts, searches = play("bullet_character.py", script)
    x, _, z = np.array(flight).T
    assert x.min() < before[0] - 1
    assert z.max() > before[2] + 0.7
    assert all(has_floor)
    assert np.array(posts)[:2] == pytest.approx(np.array([(6, 0, 0.9), (-6, 0, 0.9)]), abs=0.2)
    assert searches <= len(posts) + 2


def test_the_units_in_the_box_and_no_others_go_where_they_are_sent_once_the_pause_is_over(play):
    script = """
        where = lambda: [unit.position for unit in units]
        point_at(-17, -8, 0.5)
        base.messenger.send("mouse1")
        point_at(-6, -2, 0.5)
        before = play(0.1, where)[-1]
        point_at(10, 5, 0)
        for event in ("mouse1-up", "p", "mouse3", "3"):
            base.messenger.send(event)
        paused = play(0.5, where)[-1]
        base.messenger.send("p")
        result = before, paused, play(7, where)[-1]
    """
    before, paused, after = np.array(play("rts.py", script))
    is_boxed = before[:, 1] < -2
    assert (paused == before).all()
    assert is_boxed.sum() == 15
    assert np.linalg.norm(after[is_boxed] - (10, 5, 0), axis=1).max() < 3.5
    assert after[~is_boxed] == pytest.approx(before[~is_boxed], abs=0.1)


def test_the_sprites_keep_to_the_tiles_in_the_xz_plane_and_only_the_bat_turns(play):
    script = """
        controls.at = Point2(base.render2d.get_relative_point(board, (14.5, 0, 1.5)).xz)
        base.messenger.send("mouse1")
        result = MAP, play(8, lambda: [(*each.node.get_pos(), *each.node.get_hpr()) for each in (hero, bat)])
    """
    tiles, frames = play("tiles_2d.py", script)
    hero, bat = np.array(frames).swapaxes(0, 1)
    assert hero[-1] == pytest.approx((14.5, 0, 1.5, 0, 0, 0), abs=0.01)
    assert {tiles[int(z)][int(x)] for x, _, z, *_ in [*hero, *bat]} == {"."}
    assert math.dist(bat[-1, :3], hero[-1, :3]) < 0.8
    assert bat[-1, [1, 3, 4]] == pytest.approx(0)
    assert abs(bat[-1, 5]) == pytest.approx(180, abs=15)  # it has come down the screen


def test_in_ursina_the_player_goes_round_the_wall_and_the_monsters_face_it(play):
    script = """
        mouse.world_point = ursina.Vec3(-6, 0, -6)
        input("left mouse down")
        track = play(8, lambda: player.position)
        result = track, [(each.position, each.forward.normalized(), each.scale) for each in monsters]
        ursina.destroy(monsters[0])
        play(0.1)
        result += (len(nav.world.agents),)
    """
    track, monsters, left = play("ursina_chase.py", script, WINDOWLESS_URSINA)
    track = np.array(track)
    assert track[-1] == pytest.approx((-6, 0.5, -6), abs=0.01)
    assert track[abs(track[:, 0]) < 0.5, 2].max() < -4.4
    for position, forward, scale in monsters:
        to_player = (track[-1] - position) * (1, 0, 1)
        assert np.linalg.norm(to_player) == pytest.approx(1.3, abs=0.1)
        assert np.dot(forward, to_player) / 1.3 > 0.7
        assert (position[1], *scale) == pytest.approx((0.4, 0.8, 0.8, 0.8), abs=0.002)
    assert left == 2


def test_the_server_needs_no_panda3d_and_its_guards_swap_rooms(tmp_path):
    done = run("-X", "importtime", EXAMPLES / "server.py", 12, "--fast", folder=tmp_path)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    events = {(line["event"], line["agent"], line["name"]) for line in lines if "event" in line}
    assert "navplugin" in done.stderr
    assert "panda3d" not in done.stderr
    assert {("ROOM_ENTERED", 1, "vault"), ("ROOM_ENTERED", 2, "gate")} <= events
    assert [name for kind, _, name in events if kind == "DOOR_OPENED"] == ["vault door"]
    assert [line["time"] for line in lines if "time" in line] == pytest.approx(np.arange(1, 241) / 20)
