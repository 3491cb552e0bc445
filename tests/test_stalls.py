"""The benchmark of worst frames plays every public call."""

import re
from pathlib import Path

from benchmarks.peers.report import table_line
from benchmarks.peers.rows import LIMIT, Row
from benchmarks.stalls.__main__ import main
from benchmarks.stalls.calls import ROWS

CALLERS = ("Agent", "Body", "Door", "Layout", "Lift", "Link", "NavPlugin", "Noise", "World")


def test_every_public_method_has_a_row():
    pinned = (Path(__file__).parent / "api.txt").read_text()
    methods = set(re.findall(rf"^((?:{'|'.join(CALLERS)})\.[a-z]\w*)\(", pinned, re.MULTILINE))
    played = {name for row in ROWS for name in re.findall(r"`([\w.]+)`", row.name)}
    assert len(methods) > 50
    assert methods - played == set()


def test_the_benchmark_prints_a_line_for_each_row(capsys, monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # which is slow among all that a test run holds
    main(["--rooms", "3", "4", "--walkers", "5", "--frames", "1", "--rounds", "1"])
    lines = capsys.readouterr().out.splitlines()
    assert "9 rooms" in lines[0]
    assert [line.split(" | ")[0] for line in lines[2:]] == [f"| {row.name}" for row in ROWS]


def test_it_can_list_only_some_rows(capsys):
    main(["--rooms", "3", "4", "--walkers", "0", "--frames", "1", "--rounds", "1", "--only", "50 move", "A ramp"])
    assert [line.split(" | ")[0] for line in capsys.readouterr().out.splitlines()[2:]] == [
        "| Those 50 move",
        "| A ramp",
    ]


def test_the_scale_decides_which_frames_are_marked(capsys):
    for scale, marks in (("1e-9", 4), ("1e9", 0)):
        main(["--rooms", "3", "4", "--walkers", "0", "--rounds", "1", "--only", "A ramp", "--scale", scale])
        assert capsys.readouterr().out.count("**") == marks


def test_the_peers_scale_only_the_fixed_limits():
    fixed, relative = Row("a frame", 1.4, LIMIT, 1.0), Row("a frame", 1.4, "DetourCrowd", 1.0)
    assert [fixed.scaled(scale).is_met for scale in (1.3, 1.5)] == [False, True]
    assert "1 x 1.50" in table_line(fixed.scaled(1.5))
    assert relative.scaled(1.5) == relative
