"""Input that is past a limit, or too much for the machine, in a process whose memory is capped."""

import ctypes
import json
import math
import os
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from navplugin import Layout, NavError, World, _kernels
from navplugin.layout.memory import container_bytes

PRELUDE = """
import resource, sys
import numpy as np
from navplugin import Layout, NavError, Outcome, World

def cap(megabytes):
    taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + megabytes * 2**20,) * 2)

def refusal(call):
    try:
        call()
    except NavError as error:
        return str(error)
    sys.exit("it was not refused")

def square(x, y, side):
    return [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]

def pillars(side):
    tiles = np.ones((side, side))
    tiles[::2, ::2] = 0
    return Layout.from_array(tiles, cell_size=1)
"""
capped = pytest.mark.skipif(
    sys.platform != "linux" or "libasan" in Path("/proc/self/maps").read_text(),
    reason="needs RLIMIT_AS, and a build that keeps account of its memory",
)


def run(script, folder="."):
    # In a process with threads, glibc answers a failed allocation by reserving a new arena, which counts against a cap.
    env = os.environ | {"MALLOC_ARENA_MAX": "1"}
    done = subprocess.run([sys.executable, "-c", PRELUDE + script, folder], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


@capped
def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path):
    bomb = zlib.compressobj(1)
    (tmp_path / "bomb.egg.pz").write_bytes(b"".join(bomb.compress(bytes(2**24)) for _ in range(17)) + bomb.flush())
    for name in ("huge.toml", "huge.glb"):
        with (tmp_path / name).open("wb") as stream:
            stream.truncate(2**31)
    (tmp_path / "vast.map").write_text("type octile\nheight 40000\nwidth 40000\nmap\n")
    (tmp_path / "vast.tmj").write_text(json.dumps({"tilewidth": 1, "tileheight": 1, "width": 10**9, "height": 10**9}))
    told = run(
        """
from pathlib import Path
from navplugin import bake
cap(100)
print(refusal(lambda: Layout().add_room("plain", square(0, 0, 1e4))))
print(refusal(lambda: Layout().add_corridor("road", [(0, 0), (1e6, 0)])))
print(refusal(lambda: Layout().add_room("disc", ((n, n * n) for n in range(10**12)))))
print(refusal(lambda: Layout.from_array(np.broadcast_to(1, (10**6, 10**6)))))
for file in Path(sys.argv[1]).iterdir():
    print(refusal(lambda: (bake if file.suffix in (".pz", ".glb") else Layout.load)(file)))
""",
        tmp_path,
    )
    assert ["limit" in line for line in told.splitlines()] == [True] * 9, told


@capped
def test_a_grid_that_does_not_fit_is_refused_and_the_world_goes_on_without_that_floor():
    run("""
layout = Layout(cell_size=1)
layout.add_room("hut", square(-20, 0, 10))
world, forest = World(layout), pillars(1200)
order = world.add_agent((-18, 2)).go_to((-12, 8))
cap(150)
for add in (lambda: layout.add_room("more", square(0, 0, 9000)), lambda: layout.dock("more", forest)):
    add()
    assert "not enough memory for the grid" in refusal(lambda: world.step(0.25))
    layout.remove("more")
    for _ in range(8):
        world.step(0.25)
assert order.outcome is Outcome.ARRIVED
""")


@capped
def test_a_search_that_does_not_fit_is_refused():
    run("""
world = World(pillars(700))
agent = world.add_agent((1.5, 1.5))
cap(200)
assert "not enough memory for a search" in refusal(lambda: world.find_path((1.5, 1.5), (9.5, 9.5)))
order = agent.go_to((9.5, 9.5), patience=0.1)
assert "not enough memory for a search" in refusal(lambda: [world.step(0.25) for _ in range(8)])
world.step(0.25)
assert order.outcome is Outcome.UNREACHABLE
""")


@capped
def test_older_meshes_make_room_for_a_new_one():
    run("""
world = World(pillars(400))
cap(300)
for radius in (0.1, 0.2, 0.3, 0.45, 0.1, 0.2):
    assert world.find_path((1.5, 1.5), (9.5, 9.5), radius)
""")


@capped
def test_agents_that_do_not_fit_are_refused():
    run("""
layout = Layout(cell_size=1)
layout.add_room("plain", square(0, 0, 400))
world = World(layout)
cap(150)
assert "not enough memory" in refusal(lambda: [world.add_body((n % 300, n // 300)) for n in range(90_000)])
world.step(0.1)
""")


def test_a_world_takes_no_more_agents_and_bodies_than_its_limit(monkeypatch):
    monkeypatch.setattr("navplugin.sim.registry.MAX_DISCS", 3)
    world = World(Layout.from_array([[1] * 5]))
    first, *_ = world.add_agent((0.5, 0.5)), world.add_agent((1.5, 0.5)), world.add_body((2.5, 0.5))
    for add in (world.add_agent, world.add_body):
        with pytest.raises(NavError, match="room for 3 agents and bodies"):
            add((3.5, 0.5))
    first.remove()
    assert world.add_agent((3.5, 0.5)) in world.agents


def machine_bytes():
    if sys.platform != "win32":
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX, which begins with its size
    assert ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
    return status[1]


def test_kernels_never_take_more_than_half_of_what_the_machine_has():
    assert _kernels.can_have_memory(1e6)
    assert _kernels.can_have_memory(1e8)
    assert not _kernels.can_have_memory(0.51 * machine_bytes())
    assert not _kernels.can_have_memory(1e15)


@pytest.mark.parametrize(
    ("groups", "files", "limit"),
    [
        ("0::/", {"memory.max": "200000000"}, 2e8),
        ("0::/pod/game", {"pod/memory.max": "200000000", "pod/game/memory.max": "max"}, 2e8),
        ("5:cpu:/a\n4:memory:/docker/f00\n0::/", {"memory/memory.limit_in_bytes": "200000000"}, 2e8),
        ("0::/game", {"game/memory.max": "max", "other/memory.max": "200000000"}, math.inf),
        (None, {}, math.inf),
    ],
)
def test_a_containers_limit_is_found(tmp_path, groups, files, limit):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert container_bytes(tmp_path) == limit


def test_a_level_that_a_container_has_no_room_for_is_refused():
    layout = Layout()
    layout.add_room("plain", [(0, 0), (1500, 0), (1500, 1500), (0, 1500)])
    _kernels.limit_memory(2e8)
    try:
        with pytest.raises(NavError, match="not enough memory"):
            World(layout).find_path((1, 1), (9, 9))
    finally:
        _kernels.limit_memory(container_bytes(Path("/")))
