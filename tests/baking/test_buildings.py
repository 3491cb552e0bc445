"""Doorways and stairs of ordinary buildings, baked with the defaults."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import block, ground, joins, leaks, model, node, quad, two_yards
from panda3d.core import NodePath

from navplugin import Layout, NavError, Outcome, World, bake

PLACEMENTS = st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0, 360) | st.sampled_from([0, 45, 90]))


def placed(level: NodePath, placement: tuple[float, float, float], *points: tuple[float, ...]) -> list:
    """Move and turn a level, and return where some of its points then are."""
    level.set_pos_hpr(*placement[:2], 0, placement[2], 0, 0)
    return [tuple(level.get_mat().xform_point(each)) for each in points]


def doorway(width: float, thickness: float) -> NodePath:
    near, far, side = -thickness / 2, thickness / 2, width / 2
    jambs = block(near, -4, far, -side, 0, 2.1), block(near, side, far, 4, 0, 2.1)
    return model(block(-4, -4, 4, 4, -0.2, 0), *jambs, block(near, -4, far, 4, 2.1, 2.6))


def wedge(inner: float, outer: float, first: float, last: float, low: float, high: float) -> np.ndarray:
    """Return a closed piece of a ring, between two angles."""
    corners = block(inner, first, outer, last, low, high)
    radii, angles, heights = corners.transpose(2, 0, 1)
    return np.dstack([radii * np.cos(angles), radii * np.sin(angles), heights])


def spiral(inner: float, width: float, per_turn: int, riser: float, count: int, *, walled: bool) -> tuple:
    """Return winding stairs round a post, with a point at their foot and one on the last step but three."""
    outer, turn, top = inner + width, math.tau / per_turn, count * riser
    meshes = [ground(-4, -4, 4, 4), *(wedge(0, inner, n * turn, (n + 1) * turn, 0, top + 3) for n in range(per_turn))]
    for step in range(count + 3):
        high = (step + 1) * riser
        meshes.append(wedge(inner / 2, outer, step * turn, (step + 1) * turn, high - riser, high))
        if walled:
            meshes.append(wedge(outer, outer + 0.1, step * turn, (step + 1) * turn, high - riser, high + 1))
    middle, end = inner + width / 2, (count - 0.5) * turn
    return model(*meshes), (middle, -2.5, 0), (middle * math.cos(end), middle * math.sin(end), top)


def switchback(width: float, riser: float, tread: float, count: int = 8) -> tuple:
    """Return two flights side by side in a stairwell, with a point at their foot and one at their head."""
    run, half, back = count * tread, count * riser, width + 0.1
    meshes = [ground(-3, 0, 0, back + width), block(run, 0, run + width, back + width, half - 0.2, half)]
    for step in range(count):
        low = step * riser
        meshes.append(block(step * tread, 0, (step + 1) * tread, width, 0, low + riser))
        meshes.append(block(run - (step + 1) * tread, back, run - step * tread, back + width, half, half + low + riser))
    meshes.append(block(-3, 0, 0, back + width, 2 * half - 0.2, 2 * half))
    for x0, y0, x1, y1 in ((0, width, run, back), (run + width, 0, run + back, 9), (-3, -0.1, 9, 0)):
        meshes.append(block(x0, y0, x1, y1, 0, 2 * half + 3))
    meshes.append(block(-3, back + width, 9, 2 * back, 0, 2 * half + 3))
    return model(*meshes), (-2, width, 0), (-2, width, 2 * half)


def walks(layout: Layout, start: tuple, goal: tuple, radius: float = 0.4) -> bool:
    world = World(layout)
    agent = world.add_agent(start, radius=radius)
    order = agent.go_to(goal)
    for _ in range(600):
        if order.outcome is None:
            world.step(0.05)
    return order.outcome is Outcome.ARRIVED and math.dist(agent.position, goal) < 0.3


@given(PLACEMENTS, st.sampled_from([0.15, 0.25, 0.4, 0.6, 1]), st.sampled_from([0.001, 0.14, 0.4, 1.5]))
def test_a_doorway_passes_with_a_fifth_to_spare_and_never_with_none(placement, radius, thickness) -> None:
    for spare, passes in ((0.2, True), (-0.02, False)):
        level = doorway(2 * radius + spare, thickness)
        start, goal = placed(level, placement, (-2.7, 2, 0), (2.7, 2, 0))
        assert joins(bake(level), start, goal, radius) == passes


@given(PLACEMENTS)
def test_an_agent_walks_through_a_doorway_between_sheets(placement) -> None:
    sheets = [quad((0, y, 0), (0, y + 3.5, 0), (0, y + 3.5, 3), (0, y, 3)) for y in (-4, 0.5)]
    level = model(ground(-4, -4, 4, 4), *sheets)
    start, goal = placed(level, placement, (-3, 2, 0), (3, 2, 0))
    assert walks(bake(level), start, goal)


@given(PLACEMENTS, st.sampled_from([(0.18, 0.28), (0.2, 0.22), (0.22, 0.2)]))
def test_stairs_that_turn_back_connect_with_a_fifth_to_spare(placement, step) -> None:
    level, *ends = switchback(1, *step)
    start, goal = placed(level, placement, *ends)
    assert walks(bake(level), start, goal)


@given(PLACEMENTS, st.sampled_from([(0.15, 12, 0.23), (0.1, 16, 0.18), (0.6, 20, 0.17)]), st.booleans())
def test_winding_stairs_connect(placement, shape, walled) -> None:
    inner, per_turn, riser = shape
    level, *ends = spiral(inner, 1.2, per_turn, riser, 2 * per_turn, walled=walled)
    start, goal = placed(level, placement, *ends)
    layout = bake(level)
    assert not leaks(layout)
    assert walks(layout, start, goal)


@pytest.mark.parametrize("seed", range(12))
def test_skirting_boards_do_not_narrow_a_doorway(seed: int) -> None:
    level, chance = doorway(1, 0.2), random.Random(seed)
    node("boards", np.concatenate([block(-0.12, y, 0.12, y + 3.5, 0, 0.12) for y in (-4, 0.5)]), level)
    start, goal = placed(level, (chance.random(), chance.random(), 15 * seed), (-3, 2, 0), (3, 2, 0))
    assert joins(bake(level), start, goal)


@given(PLACEMENTS, st.floats(0.6, 1.1))
def test_the_gap_between_two_low_crates_keeps_its_width(placement, height) -> None:
    level = model(ground(-4, -4, 4, 4), block(-1, 0.5, 1, 5, 0, height), block(-1, -5, 1, -0.5, 0, height))
    start, goal = placed(level, placement, (-3, 2, 0), (3, 2, 0))
    assert joins(bake(level), start, goal)


def test_the_grid_is_finer_only_for_a_building_whose_cell_size_is_left_open() -> None:
    house, far_apart = model(*two_yards()), model(*two_yards(), ground(500, 500, 503, 503))
    layouts = bake(house), bake(house, cell_size=0.25), bake(model(ground(0, 0, 9, 9, 0, 2))), bake(far_apart)
    assert [each.cell_size for each in layouts] == [0.125, 0.25, 0.25, 0.125]


def test_a_doorway_needs_no_more_to_spare_in_a_large_level() -> None:
    level = doorway(1, 0.2)
    start, goal = placed(level, (0.3, 0.6, 0), (-3, 2, 0), (3, 2, 0))
    node("outpost", ground(500, 500, 503, 503), whole := NodePath("whole"))
    level.reparent_to(whole)
    assert joins(bake(whole), start, goal)


def test_a_building_that_is_too_large_for_the_finer_grid_needs_a_cell_size() -> None:
    level = model(*two_yards(), ground(1300, 1300, 1303, 1303))
    with pytest.raises(NavError, match=r"at cell_size 0\.125; use a larger cell_size"):
        bake(level)
    assert bake(level, cell_size=0.25).cell_size == 0.25


@pytest.mark.parametrize("seed", range(4))
def test_a_door_opens_a_wall_half_a_unit_thick_whenever_it_is_added(seed: int) -> None:
    shift = random.Random(seed).uniform(1.6, 2.3)  # about the edge of a chunk
    level = model(*two_yards(0.5))
    level.set_x(shift)
    world = World(bake(level))
    assert not joins(world, (3, 3), (12, 3))
    world.layout.add_door("gate", (6 + shift, 2, 0), (6 + shift, 4, 0))
    assert joins(world, (3, 3), (12, 3))
