"""Saving where a file is already: what was typed by hand stays, and what is no layout is left alone."""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import SAMPLES, contents, loaded
from test_own_format import apply, edits

from navplugin import Layout, NavError, World
from navplugin.layout.files import saving

TYPED = """\
# The ship.
version = 1  # never 2
cell_size = 0.25

# The two rooms.
[[room]]
name = 'bridge'  # fore
outline = [
    [0, 0],  # aft
    [8.0, 0],
    # the far side
    [8, 8], [0, 8],
]
# z = 3

[[corridor]]
name = "spine"
between = ["bridge", "galley"]  # laid for us

[[door]]
  name = "hatch"
  start = [11, 3, 0]
  end = [11, 5]
  keys = "red"
  open = false  # at first

[[link]]
name = "vent"
start = [1, 1]  # behind the desk
end = [21, 7]
# Just above the galley.
[[room]]
name = "galley"
outline = [[14, 0], [22, 0], [22, 8], [14, 8], [14, 0]]

[[tiles]]
name = "yard"
at = [0, 20]  # outside
rows = '''
..
#.'''
[[module]]
name = "ship"
parts = [
    "bridge",
    "galley",
    "spine"
]

# The end.
"""
INLINE = """\
version = 1  # all inline
corridor = [{name = "spine", between = ["bridge", "galley"]}]
room = [
    {name = "bridge", outline = [[0, 0], [8, 0], [8, 8], [0, 8]]},
    {name = "galley", outline = [[14, 0], [22, 0], [22, 8], [14, 8]], z = 1}
]
door = [{name = "hatch", start = [11, 3], end = [11, 5], near_z = 1}]
area = []
[[link]]
name = "vent"
start = [1, 1]
end = [21, 7, 1]"""
SQUARE = [(30, 0), (34, 0), (34, 4), (30, 4)]


def comments(text):
    return set(re.findall(r"# .*", text))


def in_any_order(layout):
    *grid, parts = contents(layout)
    return grid, sorted(parts, key=lambda part: part[1]["name"])


def saved_again(file, layout):
    """Save a layout, check that it comes back, and return the file's text."""
    layout.save(file)
    assert in_any_order(Layout.load(file)) == in_any_order(layout)
    return file.read_text(encoding="utf-8")


@pytest.mark.parametrize("text", [TYPED, INLINE + "\n", (SAMPLES / "by_hand.toml").read_text()], ids="abc")
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_that_is_saved_unchanged_stays_as_it_was(tmp_path, text, encoding, line_end):
    data = text.replace("\n", line_end).encode(encoding)
    loaded(file := tmp_path / "ship.toml", data).save(file)
    assert file.read_bytes() == data


def test_only_the_values_that_changed_are_written(tmp_path):
    layout = loaded(file := tmp_path / "ship.toml", TYPED)
    layout["hatch"].open()
    layout.move("yard", (0, 5))
    layout.add_room("hold", SQUARE)
    expected = TYPED.replace("open = false", "open = true").replace("[0, 20]", "[0, 25, 0]")
    added = '\n[[room]]\nname = "hold"\noutline = [[30, 0], [34, 0], [34, 4], [30, 4]]\n'
    assert saved_again(file, layout) == expected + added


def test_between_stays_while_it_gives_the_same_corridor(tmp_path):
    layout = loaded(file := tmp_path / "ship.toml", TYPED)
    layout.move("ship", (16, 0))
    text = saved_again(file, layout)
    assert 'between = ["bridge", "galley"]  # laid for us' in text
    assert "[16, 0],  # aft" in text
    assert "start = [17, 1]  # behind the desk" in text
    layout.move("galley", (1, 0))
    text = saved_again(file, layout)
    assert "between" not in text
    assert comments(text) == comments(TYPED)


@pytest.mark.parametrize("text", [TYPED, INLINE])
def test_keys_that_a_table_lacked_are_added_to_it(tmp_path, text):
    layout = loaded(file := tmp_path / "ship.toml", text)
    layout["hatch"].close()
    layout["vent"].disable()
    for name in ("bridge", "galley", "spine", "yard"):
        if name in layout:
            layout.move(name, (0, 0, 3), turn=1)
    assert comments(saved_again(file, layout)) == comments(text)


def test_an_edit_that_would_not_load_as_the_layout_is_never_written(tmp_path, monkeypatch):
    layout = loaded(file := tmp_path / "ship.toml", TYPED)
    for wrong in (TYPED + "[", TYPED.replace("false", "true")):
        monkeypatch.setattr(saving, "revised_text", lambda *_, wrong=wrong: wrong)
        with pytest.raises(NavError, match="cannot be saved"):
            layout.save(file)
    assert file.read_text() == TYPED


def test_a_comment_within_a_point_stays_when_the_point_moves(tmp_path):
    layout = loaded(file := tmp_path / "ship.toml", TYPED.replace("[8.0, 0],", "[8.0,  # x\n     0],"))
    layout.move("ship", (16, 0))
    assert "[24,  # x\n     0]," in saved_again(file, layout)


def test_a_part_that_is_removed_takes_only_the_comments_within_its_table(tmp_path):
    layout = loaded(file := tmp_path / "ship.toml", TYPED)
    layout.remove("bridge")
    assert comments(TYPED) - comments(saved_again(file, layout)) == {"# fore", "# aft", "# the far side"}


def test_a_part_that_is_made_anew_keeps_its_comments_and_comes_last(tmp_path):
    layout = loaded(file := tmp_path / "ship.toml", TYPED)
    layout.remove("bridge")
    layout.add_room("bridge", SQUARE, z=2)
    assert comments(saved_again(file, layout)) == comments(TYPED)
    assert [name for name in Layout.load(file) if name in ("bridge", "galley")] == ["galley", "bridge"]


def test_a_new_file_gets_the_comments_of_the_one_that_was_loaded(tmp_path):
    assert saved_again(tmp_path / "copy.toml", loaded(tmp_path / "ship.toml", TYPED).copy()) == TYPED


def test_another_layout_keeps_the_comments_of_the_file_that_it_is_saved_over(tmp_path):
    (file := tmp_path / "ship.toml").write_text(TYPED)
    text = saved_again(file, Layout.from_array([[1]], 2))
    assert comments(text) >= {"# The ship.", "# never 2", "# The two rooms.", "# The end."}


@settings(max_examples=2 * settings().max_examples)
@given(st.sampled_from([TYPED, INLINE]), st.lists(st.lists(edits, max_size=6), min_size=2, max_size=2))
def test_whatever_is_done_to_a_typed_layout_comes_back(text, sessions):
    with tempfile.TemporaryDirectory() as folder:
        layout = loaded(file := Path(folder) / "ship.toml", text)
        for steps in sessions:
            for step in steps:
                with contextlib.suppress(NavError):
                    apply(layout, *step)
            assert text.partition("\n")[0] in saved_again(file, layout)


@given(st.lists(edits, max_size=12), st.lists(edits, max_size=12))
def test_a_file_that_was_never_typed_in_keeps_the_order_of_the_parts(first, second):
    with tempfile.TemporaryDirectory() as folder:
        layout, file = Layout(), Path(folder) / "ship.toml"
        for steps in (first, second):
            for step in steps:
                with contextlib.suppress(NavError):
                    apply(layout, *step)
            layout.save(file)
        assert contents(Layout.load(file)) == contents(layout)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("yard.txt", (SAMPLES / "yard.txt").read_bytes(), "another format"),
        ("level", (SAMPLES / "vault.tmx").read_bytes(), "another format"),
        ("yard.toml", (SAMPLES / "yard.txt").read_bytes(), "has no version"),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0", "another format"),
        ("game.nav", (SAMPLES / "version_1.nav").read_bytes(), "a saved game"),
        ("tool.toml", b"version = 1\n[tool]\nname = 'x'", "line 2: a layout cannot have 'tool'"),
        ("newer.toml", b"version = 99", "upgrade navplugin"),
        ("mistyped.toml", TYPED.replace("false", "flase").encode(), "line 25: this is not valid TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_sound_layout_file_is_never_overwritten(tmp_path, name, data, cause):
    (file := tmp_path / name).write_bytes(data)
    with pytest.raises(NavError, match=cause):
        Layout().save(file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (data, [file])


def test_an_empty_file_and_a_layout_file_of_any_name_are_saved_over(tmp_path):
    (file := tmp_path / "ship.txt").touch()
    layout = Layout()
    layout.save(file)
    layout.add_room("hold", SQUARE)
    layout.save(file)
    assert World(Layout.load(file)).find_path((31, 1), (33, 1)).length == pytest.approx(2)


def test_tomlkit_is_imported_only_for_saving_a_layout():
    script = (
        "import io, sys, navplugin\n"
        "navplugin.World(navplugin.Layout.load(sys.argv[1])).save(io.BytesIO())\n"
        "assert 'tomlkit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, SAMPLES / "by_hand.toml"], cwd=SAMPLES.parents[1], check=True)
