"""Our own format: what is saved comes back exactly, and what is written by hand is read or explained."""

import contextlib
import stat
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import SAMPLES, contents, loaded, refusal

from navplugin import Layout, NavError, World
from navplugin.layout.layout import store_of
from navplugin.layout.parts import has_z

SQUARE = [(0, 0), (8, 0), (8, 8), (0, 8)]
ROOM = 'version = 1\n[[room]]\nname = "galley"\noutline = [[0, 0], [8, 0], [8, 8]]\n'  # four lines
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions, links and limits")

names = st.text(min_size=1, max_size=8) | st.sampled_from(
    ['a "b"', "[[room]]\nname = 'x'", "\\", "'''", "艦橋", "\x7f"]
)
lengths, sizes = st.floats(-30, 30), st.floats(0.5, 9)
flat, raised = st.tuples(lengths, lengths), st.tuples(lengths, lengths, st.floats(-2, 2))
keys, places = st.lists(names, max_size=3), flat | raised
outlines = st.builds(lambda p, w, d: [p, (p[0] + w, p[1]), (p[0] + w / 3, p[1] + d)], flat, sizes, sizes)
tile_maps = st.lists(st.lists(st.booleans(), min_size=3, max_size=3), min_size=1, max_size=4)
edits = st.one_of(
    st.tuples(st.just("add_room"), names, outlines, lengths),
    st.tuples(st.just("add_corridor"), names, st.lists(places, min_size=2, max_size=12), sizes),
    st.tuples(st.just("add_door"), names, places, places, keys, sizes),
    st.tuples(st.just("add_obstacle"), names, outlines, lengths, sizes),
    st.tuples(st.just("add_area"), names, outlines, st.floats(1, 1e9), lengths),
    st.tuples(st.just("add_link"), names, places, places, sizes, st.booleans(), keys),
    st.tuples(st.just("dock"), names, st.builds(Layout.from_array, tile_maps, sizes), raised, st.floats(-720, 720)),
    st.tuples(st.sampled_from(["add_module", "move", "remove", "switch"]), names, st.integers(0, 99), raised, lengths),
)


def apply(layout, verb, name, *rest):
    if verb in ("add_module", "move", "remove", "switch"):
        if not (known := list(layout)):
            return
        part = layout[known[rest[0] % len(known)]]
        if verb == "add_module":
            layout.add_module(name, [part, known[-1]])
        elif verb == "move":
            layout.move(part, rest[1], turn=rest[2])
        elif verb == "remove":
            layout.remove(part)
        elif switch := getattr(part, "close", None) or getattr(part, "disable", None):
            switch()
    elif verb == "dock":
        layout.dock(name, rest[0], at=rest[1], turn=rest[2])
    elif verb == "add_link":
        layout.add_link(name, *rest[:-1], keys=rest[-1])
    else:
        getattr(layout, verb)(name, *rest)


def round_trip(layout, folder):
    layout.save(folder / "saved.toml")
    return Layout.load(folder / "saved.toml")


@settings(max_examples=4 * settings().max_examples)
@given(
    st.builds(Layout, st.floats(0.1, 1), sizes) | st.builds(Layout.from_array, tile_maps, sizes),
    st.lists(edits, min_size=8, max_size=30),
)
def test_any_layout_comes_back_exactly_and_saves_to_the_same_text(layout, steps):
    for step in steps:
        with contextlib.suppress(NavError):
            apply(layout, *step)
    with tempfile.TemporaryDirectory() as name:
        again = round_trip(layout, folder := Path(name))
        assert contents(again) == contents(layout)
        again.save(folder / "again.toml")
        assert (folder / "again.toml").read_bytes() == (folder / "saved.toml").read_bytes()


def test_a_file_of_version_1_opens_as_it_was_saved():
    """The sample is never written again: it stands for the files that people have."""
    layout = Layout.load(SAMPLES / "version_1.toml")
    assert (layout.cell_size, layout.headroom, store_of(layout).origin) == (0.2, 2.5, 0.1)
    galley = 'the "galley"\n厨房'
    assert list(layout) == [
        "bridge",
        galley,
        *["spine", "hatch", "flap", "crate", "spill", "fore", "ship", "yard/tiles", "yard", "pad", "lift"],
    ]
    hatch, flap, lift = layout["hatch"], layout["flap"], layout["lift"]
    assert (hatch.keys, hatch.open_time, hatch.is_open) == ({"red", "blue"}, 1.5, False)
    assert (flap.start, has_z(flap), flap.is_open) == ((18, 0, 1), False, True)
    assert (lift.keys, lift.duration, lift.two_way, lift.is_enabled) == ({"crew"}, 4, False, False)
    assert (layout["crate"].height, layout["spill"].cost, layout["ship"].parts) == (0.5, 4, ("fore", "spine"))
    world = World(layout)
    assert world.find_path((4, 4), (15, 4)) is None
    hatch.open()
    assert world.find_path((4, 4), (15, 4)).points[-1] == pytest.approx((15, 4, 1.5), abs=0.05)
    assert world.find_path((-3, 1, -1), (-7, 1, -1)).length > 9  # round the wall in the turned tiles
    assert world.find_path((2, 19, 0), (2, 12, 0)).points[-1] == pytest.approx((2, 12, 0.25))  # up the baked step
    assert world.find_path((1, 19, 3), (3, 18, 3)).points[-1] == pytest.approx((3, 18, 3))  # on the deck above it


def test_a_door_without_z_that_was_lifted_still_looks_for_its_floor(tmp_path):
    layout = Layout()
    layout.add_room("loft", SQUARE, z=9)
    layout.add_door("hatch", (4, 0), (4, 8)).close()
    layout.move("hatch", (0, 0, 3))
    again = round_trip(layout, tmp_path)
    assert contents(again) == contents(layout)
    assert World(again).find_path((1, 4, 9), (7, 4, 9)) is None


def test_what_only_moving_can_bring_about_is_loaded_too(tmp_path):
    layout = Layout(cell_size=0.25, headroom=2)
    layout.add_room("lift", SQUARE, z=5)
    layout.add_link("ladder", (1, 1, 0), (1, 1, 5))
    layout.move("lift", (0, 0, -5))
    assert layout["ladder"].start == layout["ladder"].end
    for turn in range(1, 30):
        layout.move(layout.add_corridor(f"steepest {turn}", [(20, 0, 0), (23, 0, 6)]), turn=turn)
    assert contents(round_trip(layout, tmp_path)) == contents(layout)


def test_parts_written_by_hand_may_come_in_any_order():
    layout = Layout.load(SAMPLES / "by_hand.toml")
    assert (layout["vent"].end, layout["vent"].keys) == ((21, 7, 1.5), {"rat"})
    assert (layout["ship"].parts, layout["spine"].width) == (("fore", "galley"), 2.5)
    world = World(layout)
    assert world.find_path((4, 4), (18, 4)) is None
    layout["hatch"].open()
    assert world.find_path((4, 4), (18, 4)).length == pytest.approx(14.2, abs=0.2)


def test_inline_tables_keep_their_order_and_their_lines(tmp_path):
    text = """version = 1
    door = [{name = "b", start = [0, 0], end = [0, 1]}]
    room = [
        {name = "a", outline = [[0, 0], [8, 0], [8, 8]]},  # [[room]] {
        {name = "c", outline = [[0, 0], [8, 0], [8, 8]]},
    ]"""
    assert list(loaded(tmp_path / "ship.toml", text)) == ["b", "a", "c"]
    assert refusal(tmp_path / "ship.toml", text.replace('"c", ', '"c", y = 1, ')).startswith(", line 5: room 'c'")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("cell_size = 1", 1, "has no version"),
        ("\nversion = 3\n[[portal]]", 2, "of version 3, and this navplugin reads up to version 2; upgrade"),
        ('version = "1"', 1, "whole number"),
        ("version = 1\ncellsize = 1", 2, "did you mean 'cell_size'"),
        ("version = 1\nheadroom = 0", 2, "greater than zero"),
        ("version = 1\n\n[[rooms]]", 3, "did you mean 'room'"),
        ("version = 1\n[room]", 2, "double brackets"),
        ("version = 1\n[[room]]\nz = 1", 2, "this room has no `name`"),
        (ROOM + "Z = 1", 5, "room 'galley' cannot have 'Z' (did you mean 'z'?)"),
        (ROOM + "colour = 1", 5, "it may have name, outline, z"),
        (ROOM + "headroom = 3", 5, "belongs at the top"),
        (ROOM + "z = true", 5, "must be a number, not true"),
        (ROOM + 'z = "1,5"', 5, "without quotes and with a decimal point"),
        (ROOM + "z = nan", 5, "finite number"),
        (ROOM + "z = 2024-01-01", 5, "finite number"),
        (ROOM + "z =\xa01", 5, "column 4, which is a no-break space"),
        (ROOM + "z = 1,5", 5, "not valid TOML"),
        (ROOM + "z = 1\nz = 2\n", 6, "given twice"),
        (ROOM + "z = [\n\n", 5, "at the end of the file"),
        (ROOM.replace("[8, 8]", "[8, 8, 1]"), 4, "give the height as z"),
        (ROOM.replace("[8, 8]", "[0, 8], [8, 8]"), 4, "crosses itself"),
        (ROOM.replace("8", "8e6"), 4, "too large"),
        (ROOM.replace("galley", ""), 3, "not empty"),
        (ROOM + ROOM[12:], 6, "the room on line 3 is named 'galley' too"),
        (ROOM + '[[corridor]]\nname = "spine"', 6, "either `points` or `between`"),
        (
            ROOM + '[[corridor]]\nname = "spine"\nbetween = ["galley", "gally"]',
            7,
            "corridor 'spine' leads to 'gally', but no room has that name (did you mean 'galley'?)",
        ),
        (ROOM + '[[module]]\nname = "m"\nparts = ["gally"]', 7, "did you mean 'galley'"),
        (ROOM + '[[module]]\nname = "m"\nparts = ["m"]', 7, "holds itself"),
        (ROOM + '[[door]]\nname = "d"\nstart = [0, 0]\nend = [0, 1]\nopen = "no"', 9, "true or false"),
        (ROOM + '[[door]]\nname = "d"\nstart = [0, 0, 1]\nend = [0, 1]\nnear_z = 1', 7, "`near_z` as well"),
        (ROOM + "[[baked]]\nname = 'b'\ndata = '?'", 7, "not valid base64"),
        (ROOM + "[[baked]]\nname = 'b'\ndata = 'AAAA'", 7, "bake the model again"),
        (ROOM + "[[tiles]]\nname = 't'\nrows = '''\n..\n.o\n'''", 9, "'o', in column 2, is not a tile"),
        (ROOM + "[[tiles]]\nname = 't'\nrows = '''\n..\n..\n.\n'''\n", 10, "has 1 tiles, but the map is 2 wide"),
        (ROOM + "[[tiles]]\nname = 't'\nrows = '''\n.\n'''\nturn = []", 10, "finite number"),
    ],
)
def test_a_fault_is_reported_with_its_line_and_cause(tmp_path, text, line, cause):
    message = refusal(tmp_path / "ship.toml", text)
    assert message.startswith(f", line {line}: ")
    assert cause in message


@posix_only
def test_saving_keeps_permissions_and_follows_a_link(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "link.toml"
    Layout().save(real)
    real.chmod(0o640)
    link.symlink_to(real.name)
    Layout(cell_size=3).save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert Layout.load(real).cell_size == 3
    assert set(tmp_path.iterdir()) == {link, real}


def test_saving_waits_for_a_program_that_is_reading_the_file(tmp_path):
    Layout().save(file := tmp_path / "ship.toml")
    with file.open() as reader:
        threading.Timer(0.05, reader.close).start()
        Layout(cell_size=3).save(file)
    assert Layout.load(file).cell_size == 3


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows will not replace a file that is open")
def test_saving_over_a_file_that_is_kept_open_says_so_and_leaves_it_whole(tmp_path):
    (file := tmp_path / "ship.toml").write_text(ROOM)
    with file.open(), pytest.raises(NavError, match=r"ship\.toml: cannot be saved: a program has it open"):
        Layout().save(file)
    assert (file.read_text(), list(tmp_path.iterdir())) == (ROOM, [file])


@posix_only
def test_a_save_that_runs_out_of_space_leaves_the_old_file_whole(tmp_path):
    import resource

    layout, file = Layout.from_array([[1] * 100] * 100), tmp_path / "ship.toml"
    file.write_text(ROOM)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(NavError, match=r"ship\.toml: cannot be saved: file too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            layout.save(file)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (file.read_text(), list(tmp_path.iterdir())) == (ROOM, [file])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("level.TMX", "end the name in .toml"),
        ("level.glb", "end the name"),
        ("no/ship.toml", "no such"),
        (".", "folder"),
    ],
)
def test_saving_is_refused_where_it_would_do_harm_or_cannot_be_done(tmp_path, name, cause):
    with pytest.raises(NavError, match=cause):
        Layout().save(tmp_path / name)
    assert not any(tmp_path.iterdir())


def test_a_name_that_is_not_unicode_is_refused_on_saving(tmp_path):
    layout = Layout()
    layout.add_room("half \ud800", SQUARE)
    with pytest.raises(NavError, match="not valid Unicode"):
        layout.save(tmp_path / "ship.toml")


def test_a_layout_saved_under_any_other_extension_is_told_by_its_text(tmp_path):
    layout = Layout.load(SAMPLES / "by_hand.toml")
    layout.save(tmp_path / "ship.nav")
    assert contents(Layout.load(tmp_path / "ship.nav")) == contents(layout)
