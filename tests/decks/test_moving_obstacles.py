"""An obstacle that moves by itself, which takes a shorter way to the grid than other edits do."""

import copy
import pickle

import pytest
from ships import box

from navplugin import Layout, NavError, World
from navplugin.grid.live import LiveGrid
from navplugin.layout.layout import store_of
from navplugin.layout.outlines import Bounds
from navplugin.sim.layout_snapshot import LayoutSnapshot

PLUG = tuple(box(4, -1, 6, 3))


@pytest.fixture
def layout():
    made = Layout()
    made.add_room("hall", box(0, 0, 10, 2))
    made.add_obstacle("crate", PLUG)
    return made


def is_open(world):
    return bool(world.find_path((1, 1), (9, 1)))


def test_a_move_shows_at_once_and_is_taken_back_with_its_edit(layout):
    world, crate = World(layout), layout["crate"]

    def refuse():
        with layout.edit():
            layout.move(crate, (0, 10, 1))
            assert (crate.outline, crate.z, is_open(world)) == (tuple(box(4, 9, 6, 13)), 1, True)
            assert store_of(layout).near(Bounds(5, 10, 5, 10)) == [crate]
            layout.move(["crate", "hall"], turn=30)
            layout.move(crate, (1, 0))
            raise LookupError

    with pytest.raises(LookupError):
        refuse()
    assert (crate.outline, crate.z, is_open(world)) == (PLUG, 0, False)
    assert store_of(layout).near(Bounds(5, 10, 5, 10)) == []


@pytest.mark.parametrize("by", [(1e9, 0), (-1e9, 0), (0, 1e9), (0, -1e9)])
def test_a_move_too_far_from_the_origin_changes_nothing(layout, by):
    world = World(layout)
    with pytest.raises(NavError, match="obstacle 'crate' is more than 100,000,000 cells from the origin"):
        layout.move("crate", by)
    assert (layout["crate"].outline, is_open(world)) == (PLUG, False)


@pytest.mark.parametrize("make", [copy.copy, copy.deepcopy, lambda crate: pickle.loads(pickle.dumps(crate))])
def test_a_copy_of_one_that_has_moved_stays_where_that_was(layout, make):
    layout.move("crate", (1, 0))
    twin = make(layout["crate"])
    layout.move("crate", (1, 0))
    assert twin.outline == tuple(box(5, -1, 7, 3))


def test_a_snapshot_of_the_layout_keeps_it_where_it_first_was(layout):
    snapshot = LayoutSnapshot.from_now(store_of(layout))
    layout.move("crate", (1, 0, 1))
    layout.move("crate", (1, 0))
    former = snapshot.formers[layout["crate"]]
    assert (former.outline, former.z) == (PLUG, 0)


def test_agents_are_told_of_all_of_a_tall_one_when_the_floor_under_any_of_it_changes(layout):
    grid = LiveGrid(layout)
    layout.add_obstacle("mast", box(0, 20, 10, 21), height=5)
    layout.move("mast", (1, -19))
    grid.take_changes()
    layout.add_room("step", box(3, 1, 5, 5), z=0.2)
    assert grid.take_changes().everywhere == [(3, 1, 5, 5), (1, 1, 11, 2)]
