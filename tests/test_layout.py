"""The layout: its parts, and what it refuses."""

import itertools
import math
import random
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from panda3d.core import LPoint2, LVector3
from ships import box

from navplugin import Layout, NavError, World
from navplugin._kernels import BoxIndex
from navplugin.grid.live import LiveGrid
from navplugin.layout.outlines import Bounds

SQUARE = box(0, 0, 4, 4)


def small_ship() -> Layout:
    layout = Layout()
    layout.add_room("galley", SQUARE)
    layout.add_door("hatch", (2, 0), (2, 4))
    return layout


def test_a_name_gives_the_part_that_was_added() -> None:
    layout = Layout()
    parts = [
        layout.add_room("room", SQUARE),
        layout.add_corridor("corridor", [(4, 2), (8, 2)]),
        layout.add_door("door", (4, 1), (4, 3)),
        layout.add_obstacle("crate", box(50, 50, 51, 51)),
        layout.add_area("mud", SQUARE),
    ]
    assert [layout[name] for name in layout] == parts


def test_a_removed_name_can_be_used_again() -> None:
    layout = small_ship()
    old = layout["hatch"]
    layout.remove("hatch")
    assert "hatch" not in layout
    new = layout.add_door("hatch", (1, 0), (1, 4))
    with pytest.raises(NavError, match="removed"):
        old.close()
    assert new.is_open


def test_points_may_be_any_two_or_three_numbers() -> None:
    outline = [LPoint2(0, 0), np.array([4, 0], np.int8), LVector3(4, 4, 0), [np.float32(0), 4], (0, 0)]
    assert Layout().add_room("room", iter(outline)).outline == tuple(SQUARE)


def test_a_tile_map_is_copied() -> None:
    walkable = np.ones((1, 3), bool)
    layout = Layout.from_array(walkable)
    walkable[:] = False
    assert World(layout).find_path((0.5, 0.5), (2.5, 0.5))


BAD_EDITS: list[tuple[str, Callable[[Any], object]]] = [
    ("already a part named 'galley'", lambda layout: layout.add_area("galley", SQUARE)),
    ("did you mean 'galley'", lambda layout: layout.remove("gally")),
    ("no part is named []", lambda layout: layout[[]]),
    ("name must be a string", lambda layout: layout.add_room(7, SQUARE)),
    ("point 1 of the outline of room 'x'", lambda layout: layout.add_room("x", [(0, 0), (math.nan, 0), (1, 1)])),
    ("finite", lambda layout: layout.add_room("x", [(0, 0), (10**5000, 0), (1, 1)])),
    ("finite", lambda layout: layout.add_room("x", SQUARE, z=math.inf)),
    ("headrooms from z = 0", lambda layout: layout.add_room("x", SQUARE, z=1e11)),
    ("2 or 3 numbers", lambda layout: layout.add_room("x", [0, 0, 1, 0, 1, 1])),
    ("2 or 3 numbers", lambda layout: layout.add_door("x", frozenset([1, 2]), (0, 0))),
    ("must be a list", lambda layout: layout.add_room("x", None)),
    ("must be a list", lambda layout: layout.add_room("x", np.array(3))),
    ("limit", lambda layout: layout.add_room("x", itertools.cycle(SQUARE))),
    ("3 or more", lambda layout: layout.add_room("x", [(0, 0), (1, 1)])),
    ("no area", lambda layout: layout.add_room("x", [(0, 0), (1, 1), (2, 2)])),
    ("no area", lambda layout: layout.add_room("x", [(0, 0, 0), (0, 0, 1), (0, 0, 2)])),
    ("crosses itself", lambda layout: layout.add_room("x", [(0, 0), (4, 4), (4, 0), (0, 3)])),
    ("too large", lambda layout: layout.add_room("x", box(0, 0, 1e4, 1e4))),
    ("too large", lambda layout: layout.add_room("x", box(1e6, 0, 1e6 + 4, 4))),
    ("too large", lambda layout: layout.add_corridor("x", [(0, 0), (2000, 2000)] * 100)),
    ("from the origin", lambda layout: layout.add_obstacle("x", box(0, 0, 1e11, 1e11))),
    ("width", lambda layout: layout.add_corridor("x", [(0, 0), (4, 0)], width=0)),
    ("2 or more", lambda layout: layout.add_corridor("x", [(0, 0), (1e-200, 0)])),
    ("too steep", lambda layout: layout.add_corridor("x", [(0, 0, 0), (0, 0, 3)])),
    ("length of door 'x'", lambda layout: layout.add_door("x", (1, 1), (1, 1))),
    ("open_time", lambda layout: layout.add_door("x", (1, 0), (1, 4), open_time=-1)),
    ("keys", lambda layout: layout.add_door("x", (1, 0), (1, 4), keys=[1])),
    ("keys", lambda layout: layout.add_door("x", (1, 0), (1, 4), keys=itertools.repeat("red"))),
    ("height", lambda layout: layout.add_obstacle("x", SQUARE, height=-1)),
    ("cost", lambda layout: layout.add_area("x", SQUARE, cost=0.5)),
    ("cost", lambda layout: layout.add_area("x", SQUARE, cost="3")),
    ("thread", lambda layout: ThreadPoolExecutor(1).submit(layout.add_room, "x", SQUARE).result()),
    ("thread", lambda layout: ThreadPoolExecutor(1).submit(layout.remove, "galley").result()),
    ("thread", lambda layout: ThreadPoolExecutor(1).submit(layout["hatch"].close).result()),
]


@pytest.mark.parametrize(("cause", "edit"), BAD_EDITS, ids=[cause for cause, _ in BAD_EDITS])
def test_a_bad_edit_names_its_cause_and_changes_nothing(cause: str, edit: Callable[[Any], object]) -> None:
    layout = small_ship()
    grid = LiveGrid(layout)
    grid.take_changes()
    with pytest.raises(NavError, match=re.escape(cause)):
        edit(layout)
    assert list(layout) == ["galley", "hatch"]
    assert grid.take_changes() is None
    layout.add_room("x", box(4, 0, 8, 4))


BAD_LAYOUTS: list[tuple[str, Callable[[], object]]] = [
    ("cell_size", lambda: Layout(cell_size=0)),
    ("headroom", lambda: Layout(headroom=math.nan)),
    ("tile_size", lambda: Layout.from_array([[1]], tile_size=-1)),
    ("2-D", lambda: Layout.from_array([1, 1])),
    ("2-D", lambda: Layout.from_array([[]])),
    ("2-D", lambda: Layout.from_array([["#", "."]])),
    ("equal length", lambda: Layout.from_array([[1, 1], [1]])),
    ("NaN", lambda: Layout.from_array([[1, math.nan]])),
    ("too large", lambda: Layout.from_array(np.broadcast_to(True, (10**6, 10**6)))),
    ("too large", lambda: Layout.from_array([[1]], cell_size=1e-9)),
]


@pytest.mark.parametrize(("cause", "make"), BAD_LAYOUTS, ids=[cause for cause, _ in BAD_LAYOUTS])
def test_a_bad_layout_names_its_cause(cause: str, make: Callable[[], object]) -> None:
    with pytest.raises(NavError, match=cause):
        make()


def test_a_removed_floor_no_longer_counts_towards_the_limits() -> None:
    layout = Layout()
    for left in (0, 1e6, 0):
        layout.add_room("hangar", box(left, 0, left + 2000, 2000))
        layout.remove("hangar")


@pytest.mark.parametrize(
    "edit",
    [
        lambda layout: layout.add_room("x", [(0, 0), (1e-200, 0), (9, 1), (0, 9)]),
        lambda layout: layout.add_corridor("x", [(1, 1), (9, 1), (1, 1)]),
        lambda layout: layout.add_corridor("x", [(1, 1), (9, 1), (1, 1 + 1e-8)]),
        lambda layout: layout.add_corridor("x", [(1e3, 1e3), (1e3 + 5, 1e3 + 5)], width=1e-12),
        lambda layout: layout.add_door("x", (-1e7, 0.5), (1e7, 0.5)),
        lambda layout: layout.add_area("x", box(-1e7, -1e7, 1e7, 1e7), cost=1e12),
        lambda layout: layout.add_obstacle("x", box(-1e7, -1e7, 1e7, 0.1)),
    ],
)
def test_odd_shapes_are_accepted_and_do_no_harm(edit: Callable[[Any], object]) -> None:
    world = World(small_ship())
    edit(world.layout)
    assert world.find_path((1, 2), (3, 2))


@given(seed=st.integers(0, 2**32))
def test_the_index_finds_what_looking_at_every_box_does(seed: int) -> None:
    chance, index, boxes = random.Random(seed), BoxIndex(4), {}

    def any_box() -> Bounds:
        x, y, size = chance.uniform(-60, 60), chance.uniform(-60, 60), chance.choice([0, 1, 10, 200])
        return Bounds(x, y, x + size * chance.random(), y + size * chance.random())

    for _ in range(300):
        thing = chance.randrange(100)
        if thing in boxes and chance.random() < 0.3:
            index.remove(thing)
            del boxes[thing]
        else:
            index.put(thing, boxes.setdefault(thing, any_box()), thing)
            index.put(thing, moved := any_box(), thing)
            boxes[thing] = moved
        box = any_box()
        assert index.near(box) == sorted(each for each in boxes if boxes[each].meets(box))


def test_parts_are_in_their_old_order_after_nested_edits_are_taken_back() -> None:
    layout = Layout()
    for name in "abcde":
        layout.add_obstacle(name, [(0, 0), (1, 0), (1, 1)])

    def refuse(*names: str) -> None:
        with layout.edit():
            layout.add_obstacle("new", [(0, 0), (1, 0), (1, 1)])
            for name in names:
                with layout.edit():
                    layout.remove(name)
            raise LookupError

    with layout.edit():
        layout.remove("d")
        with pytest.raises(LookupError):
            refuse("c", "new", "a")
        assert list(layout) == [*"abce"]
    with pytest.raises(LookupError):
        refuse("b")
    assert list(layout) == [*"abce"]
