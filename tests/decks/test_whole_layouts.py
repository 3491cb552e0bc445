"""A layout as a whole: its bounds, and copies of it."""

import copy
from pathlib import Path

import numpy as np
import pytest
from panda3d.core import CardMaker, NodePath
from ships import box

from navplugin import Layout, NavError, World, bake

SAMPLE = Path(__file__).parents[1] / "samples" / "version_1.toml"  # it has every kind of part


def test_the_bounds_hold_all_floor_and_nothing_else_through_edits():
    layout = Layout()
    layout.add_obstacle("buoy", box(50, 50, 51, 51))
    assert layout.bounds is None
    layout.add_room("hold", box(0, 0, 8, 6), z=-1)
    layout.add_corridor("ramp", [(7, 5.5, -1), (20, 5.5, 3)], width=2)
    assert layout.bounds == ((0, 0, -1), (20, 6.5, 3))
    layout.remove("ramp")
    layout.move("hold", (1, 2, 3))
    assert layout.bounds == ((1, 2, 2), (9, 8, 2))


def test_the_bounds_of_a_tile_map_are_those_of_all_its_tiles():
    assert Layout.from_array([[1, 0, 0], [1, 1, 0]], tile_size=2).bounds == ((0, 0, 0), (6, 4, 0))


def test_the_bounds_of_a_baked_floor_are_right_to_a_cell_and_leave_out_what_was_pruned():
    model = NodePath("level")
    for frame, z in (((-3, 17, 2, 10), 5), ((30, 33, 0, 3), 9)):
        card = CardMaker("slab")
        card.set_frame(*frame)
        model.attach_new_node(card.generate()).set_pos_hpr(0, 0, z, 0, -90, 0)
    layout = bake(model, cell_size=0.25, seeds=[(0, 5, 5)])
    assert np.array(layout.bounds) == pytest.approx(np.array([(-3, 2, 5), (17, 10, 5)]), abs=0.25)
    layout.move(list(layout), (0, 0, 1), turn=90, about=(0, 0))
    assert np.array(layout.bounds) == pytest.approx(np.array([(-10, -3, 6), (-2, 17, 6)]), abs=0.25)


@pytest.mark.parametrize("make", [Layout.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_the_same_layout_and_shares_nothing(make, tmp_path):
    def text_of(layout):
        layout.save(tmp_path / "layout.toml")
        return (tmp_path / "layout.toml").read_text(encoding="utf-8")

    original = Layout.load(SAMPLE)
    world, text, twin = World(original), text_of(original), make(original)
    checksum = world.checksum()
    assert text_of(twin) == text
    for door in (twin[name] for name in twin if hasattr(twin[name], "is_open")):
        door.close() if door.is_open else door.open()
    assert text_of(twin) != text
    twin.move(list(twin), (3, 4), turn=30)
    twin.remove(next(iter(twin)))
    assert (text_of(original), world.checksum()) == (text, checksum)


def test_in_a_copy_a_crate_keeps_to_its_floor_where_two_overlap():
    layout = Layout()
    layout.add_room("dock", box(0, 0, 4, 4))
    layout.add_room("raft", box(10, 0, 14, 4))
    layout.add_obstacle("crate", box(11, 1, 12, 2))
    layout.move("raft", (-10, 0))
    twin = layout.copy()
    twin.move("dock", (0, 20))
    assert twin["crate"].outline == layout["crate"].outline


def test_a_deep_copy_takes_handles_along_or_says_why_not():
    layout = Layout()
    layout.add_room("hold", box(0, 0, 8, 6))
    door = layout.add_door("hatch", (4, 0), (4, 6))
    twin, handle = copy.deepcopy([layout, door])
    assert handle is twin["hatch"] is not door
    with pytest.raises(NavError, match="copy its layout"):
        copy.deepcopy(door)
    with pytest.raises(NavError, match="save it"):
        copy.deepcopy(World(layout).add_agent((1, 1)))


def test_a_door_that_is_added_before_its_floor_works_once_that_comes():
    layout = Layout()
    layout.add_door("hatch", (4, 0), (4, 6)).close()
    world = World(layout)
    layout.add_room("hold", box(0, 0, 8, 6), z=3)
    assert world.find_path((1, 1), (7, 1)) is None
    layout["hatch"].open()
    assert world.find_path((1, 1), (7, 1))
