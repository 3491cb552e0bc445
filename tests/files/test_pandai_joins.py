"""A navmesh's neighbour rows decide which cells are joined."""

import itertools
import random

import pytest
from layouts import loaded, navmesh, refusal

from navplugin import Layout, World

OPEN = "... ... ..."


def middle(cell):
    return cell[0] + 0.5, cell[1] + 0.5


def length(layout, start, goal):
    path = World(layout).find_path(middle(start), middle(goal), radius=0.2)
    return path and path.length


def crosses(cell, near):
    return {cell[0], near[0]} == {0, 1}


@pytest.mark.parametrize("swapped", [False, True])
def test_cells_that_do_not_name_each_other_have_a_fence_between_them(tmp_path, swapped):
    text = navmesh(OPEN, swapped=swapped, names=lambda a, b: None if crosses(a, b) and a[1] + b[1] < 4 else b)
    layout = loaded(tmp_path / "a.csv", text)
    assert list(layout) == ["tiles", "fence 1"]
    assert 3.5 < length(layout, (0, 0), (1, 0)) < 5
    assert not World(layout).can_see(middle((0, 0)), middle((1, 0)))
    layout.save(tmp_path / "a.toml")
    assert length(Layout.load(tmp_path / "a.toml"), (0, 0), (1, 0)) == length(layout, (0, 0), (1, 0))


def test_a_cell_that_is_named_from_one_side_only_is_entered_from_that_side_only(tmp_path):
    layout = loaded(tmp_path / "a.csv", navmesh(OPEN, names=lambda a, b: None if crosses(a, b) and a[0] else b))
    assert length(layout, (0, 1), (2, 1)) == pytest.approx(2)
    assert length(layout, (2, 1), (0, 1)) is None


def test_a_neighbour_that_is_far_off_is_linked(tmp_path):
    far = {((0, 0), (1, 0)): (2, 2), ((2, 2), (1, 2)): (0, 0)}
    layout = loaded(tmp_path / "a.csv", navmesh(".#. .#. .#.", names=lambda a, b: far.get((a, b), b)))
    link = layout["link 1"]
    assert (list(layout), link.start, link.end, link.two_way) == (
        ["tiles", "link 1"],
        (0.5, 0.5, 0),
        (2.5, 2.5, 0),
        True,
    )


def test_two_cells_with_one_index_are_refused(tmp_path):
    message = refusal(tmp_path / "a.csv", navmesh(OPEN).replace("\n0,0,1,0,", "\n0,0,0,0,"))
    assert message.startswith(", line 12: this cell has the GridX and GridY of an earlier one")


@pytest.mark.parametrize("seed", range(8))
def test_an_agent_reaches_just_the_cells_that_the_rows_lead_to(tmp_path, seed):
    rng, cells = random.Random(seed), list(itertools.product(range(4), repeat=2))
    sides = [(a, b) for a, b in itertools.combinations(cells, 2) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    steps = {step for a, b in sides for step in rng.choice([[], [], [(a, b)], [(b, a)], [(a, b), (b, a)]])}
    text = navmesh(".... " * 4, names=lambda a, b: b if (a, b) in steps else None)
    world = World(loaded(tmp_path / "a.csv", text))
    for start in cells:
        reached = {start}
        for _ in cells:
            reached |= {b for a, b in steps if a in reached}
        assert {goal for goal in cells if world.find_path(middle(start), middle(goal), radius=0.2)} == reached
