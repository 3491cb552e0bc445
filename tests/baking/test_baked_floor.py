"""What baking takes for floor, and for wall."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import block, clutter, ground, joins, leaks, levels, model, node, quad, surfaces, two_yards

from navplugin import NavError, Outcome, World, bake


def stairs(riser: float, bevel: float = 0, count: int = 5, tread: float = 0.6) -> list[np.ndarray]:
    """Steps up along x from x = 2, over ground that goes on beneath them, to a landing that ends at x = 10."""
    meshes = [ground(0, 0, 10, 3)]
    for step in range(count):
        x, low, high = 2 + step * tread, step * riser, (step + 1) * riser
        meshes.append(ground(x, 0, x + bevel, 3, low, high))
        meshes.append(ground(x + bevel, 0, 10 if step == count - 1 else x + tread, 3, high))
    return meshes


@pytest.mark.parametrize(("degrees", "climbs"), [(30, True), (40, True), (41, False), (70, False)])
@pytest.mark.parametrize("max_step", [0, 0.5])
def test_a_slope_is_floor_up_to_max_slope(degrees: float, climbs: bool, max_step: float) -> None:
    top = 3 * math.tan(math.radians(degrees))
    hill = model(ground(0, 0, 3, 3), ground(3, 0, 6, 3, 0, top), ground(6, 0, 9, 3, top))
    hill.set_h(20)
    start, goal = (hill.get_mat().xform_point(each) for each in ((1, 1.5, 0), (8, 1.5, top)))
    assert joins(bake(hill, max_slope=40, max_step=max_step), start, goal) == climbs


@pytest.mark.parametrize(("riser", "climbs"), [(0.2, True), (0.4, True), (0.42, False)])
@pytest.mark.parametrize("bevel", [0, 0.12])
def test_a_step_is_climbed_up_to_max_step_even_if_it_is_bevelled(riser: float, climbs: bool, bevel: float) -> None:
    assert joins(bake(model(*stairs(riser, bevel)), max_step=0.4), (1, 1.5, 0), (9, 1.5, 5 * riser)) == climbs


def test_a_ladder_of_tiny_treads_is_no_stair() -> None:
    layout = bake(model(*stairs(0.45, count=12, tread=0.1)))
    assert not joins(layout, (1, 1.5, 0), (9, 1.5, 5.4))
    assert not leaks(layout)


@pytest.mark.parametrize(("beam", "passes"), [(2, True), (1.95, False)])
def test_floor_needs_headroom(beam: float, passes: bool) -> None:
    assert joins(bake(model(ground(0, 0, 9, 3), block(4, -1, 4.1, 4, beam, 3))), (1, 1), (8, 1)) == passes


@pytest.mark.parametrize("height", [1.8, 2])
def test_decks_exactly_an_agents_height_apart_are_both_floor_and_do_not_meet(height: float) -> None:
    layout = bake(model(ground(0, 0, 9, 9, 0.1), ground(3, 3, 6, 6, 0.1 + height)), agent_height=height)
    assert levels(layout, 4.5, 4.5) == [0.1, round(0.1 + height, 2)]
    under = World(layout).find_path((1, 4.5, 0.1), (8, 4.5, 0.1))
    assert under
    assert under.length == pytest.approx(7)
    assert not joins(layout, (4, 4, 0.1), (5, 5, 0.1 + height))


def test_a_chaser_does_not_see_a_target_on_the_deck_above() -> None:
    world = World(bake(model(ground(0, 0, 20, 6), ground(2, 0, 8, 2, 0, 3), ground(8, 0, 16, 6, 3))))
    chaser = world.add_agent((14, 4, 0))
    chaser.chase(world.add_body((12, 4, 3)))
    for _ in range(120):
        world.step(0.1)
    assert math.dist(chaser.position, (12, 4, 3)) < 1.2


@pytest.mark.parametrize("foot", [True, False])
@pytest.mark.parametrize("sunk", [0, 1])
def test_the_inside_of_a_solid_is_not_floor(foot: bool, sunk: float) -> None:
    assert levels(bake(model(ground(0, 0, 9, 9), block(2, 2, 7, 7, -sunk, 5, foot=foot))), 4.5, 4.5) == [5]


def test_a_deck_inside_a_closed_hull_is_floor() -> None:
    assert levels(bake(model(block(0, 0, 9, 9, -1, 5), ground(1, 1, 8, 8))), 4.5, 4.5) == [0, 5]


def test_a_face_that_points_down_is_floor_only_if_it_is_two_sided() -> None:
    flipped = model(ground(0, 0, 6, 6)[:, ::-1])
    with pytest.raises(NavError, match="flip their normals"):
        bake(flipped)
    flipped.set_two_sided(True)
    assert joins(bake(flipped), (1, 1), (5, 5))


@pytest.mark.parametrize(("gap", "passes"), [(0.15, True), (0.4, False)])
def test_the_crack_between_planks_is_walked_over(gap: float, passes: bool) -> None:
    planks = [block(n, 0, n + 1 - gap, 3, -0.1, 0) for n in range(2, 6)]
    assert joins(bake(model(ground(0, 0, 2, 3), *planks, ground(6, 0, 8, 3))), (1, 1.5), (7, 1.5)) == passes


def test_a_ledge_keeps_an_agent_off_as_a_wall_does() -> None:
    layout = bake(model(ground(0, 0, 3, 3), ground(3, 1, 6, 2), ground(6, 0, 9, 3)))
    assert joins(layout, (1.5, 1.5), (7.5, 1.5), radius=0.3)
    assert not joins(layout, (1.5, 1.5), (7.5, 1.5), radius=0.65)


@pytest.mark.parametrize("x", [4, 4.04, 4.125])
def test_a_sheet_and_a_wire_are_not_missed(x: float) -> None:
    sheet = quad((x, -1, 0), (x, 7, 0), (x, 7, 3), (x, -1, 3))
    assert not joins(bake(model(ground(0, 0, 8, 6), sheet)), (1, 3), (7, 3), radius=0.02)
    path = World(bake(model(ground(0, 0, 8, 6), block(x, 3, x + 0.001, 3.001)))).find_path((1, 3), (7, 3))
    assert path
    assert np.abs(path.points[:, 1] - 3).max() > 0.35


@given(degrees=st.floats(0, 90), radius=st.sampled_from([0.25, 0.4, 0.7]))
def test_gaps_are_honest_at_any_angle(degrees: float, radius: float) -> None:
    for width, passes in ((2 * radius + 0.7, True), (2 * radius - 0.17, False)):
        yard = model(ground(-6, -4, 6, 4), block(-1, width / 2, 1, 5), block(-1, -5, 1, -width / 2))
        yard.set_h(degrees)
        start, goal = (yard.get_mat().xform_point((x, 1, 0)) for x in (-4, 4))
        assert joins(bake(yard), start, goal, radius) == passes


@pytest.mark.parametrize("degrees", [3, 20, 45, 71])
def test_a_slanted_wall_is_straight(degrees: float) -> None:
    hall = model(ground(0, 0, 30, 3), block(0, -1, 30, 0))
    hall.set_h(degrees)
    start, goal = (hall.get_mat().xform_point((x, 0.55, 0)) for x in (1, 29))
    path = World(bake(hall)).find_path(start, goal)
    assert path
    assert len(path.points) == 2


def test_a_level_far_from_the_origin_is_as_fine_as_one_near_it() -> None:
    near = model(ground(0, 0, 9, 9), block(3.1, 3.3, 5.7, 4.9))
    expected = surfaces(bake(near))
    far = model()
    near.reparent_to(far)
    far.set_pos(4_000_000, -4_000_000, 5000)
    assert surfaces(bake(far)) - (4_000_000, -4_000_000, 5000, 0) == pytest.approx(expected, abs=1e-5)


def test_a_small_agent_beside_a_low_crate_stays_on_the_ground() -> None:
    world = World(bake(model(ground(0, 0, 9, 4), block(2, 1.96, 7, 4, 0, 0.9))))
    agent, heights = world.add_agent((1, 1.77), radius=0.15), []
    order = agent.go_to((8, 1.77))
    while order.outcome is None:
        world.step(1 / 30)
        heights.append(agent.position[2])
    assert order.outcome is Outcome.ARRIVED
    assert max(heights) == 0


def test_seeds_keep_only_what_can_be_reached_from_them() -> None:
    village = model(ground(0, 0, 30, 20), block(2, 4, 6, 9), block(14, 4, 20, 9), ground(8, 5, 14, 7, 0, 3))
    assert levels(bake(village), 5, 8) == [3]
    pruned = bake(village, seeds=[(28, 18, 1)])
    assert [levels(pruned, *spot) for spot in ((5, 8), (17, 8), (1, 1))] == [[], [3], [0]]
    assert levels(bake(village, seeds=[(28, 18), (5, 8, 3)]), 5, 8) == [3]


def test_a_seed_that_misses_the_floor_is_refused() -> None:
    with pytest.raises(NavError, match=r"no floor above or below a seed, at \(50, 3, 0\)"):
        bake(model(*two_yards()), seeds=[(50, 3)])


@given(seed=st.integers(0, 2**32), cell=st.sampled_from([0.15, 0.25, 0.4]))
def test_any_clutter_bakes_to_closed_decks_whose_paths_are_clear_of_it(seed: int, cell: float) -> None:
    chance = random.Random(seed)
    level = clutter(chance, 14)
    posts = np.array([(chance.uniform(1, 13), chance.uniform(1, 13)) for _ in range(10)])
    for x, y in posts:
        node("post", block(x - 0.01, y - 0.01, x + 0.01, y + 0.01, 0, 9), level)
    layout = bake(level, cell_size=cell)
    assert not leaks(layout)
    world, roomy = World(layout), [each[:3] for each in surfaces(layout) if each[3] > 0.5]
    for _ in range(10):
        if path := world.find_path(chance.choice(roomy), chance.choice(roomy)):
            legs = np.linspace(path.points[:-1], path.points[1:], 60).reshape(-1, 3)
            assert (np.linalg.norm(legs[:, None, :2] - posts, axis=2) > 0.4 - cell / 2).all()


@given(seed=st.integers(0, 2**32))
def test_pruning_keeps_all_that_a_seed_has_a_path_to(seed: int) -> None:
    chance = random.Random(seed)
    level = clutter(chance)
    whole = bake(level)
    world, roomy = World(whole), [tuple(each[:3]) for each in surfaces(whole) if each[3] > 0.5]
    start = chance.choice(roomy)
    kept = {tuple(each[:3]) for each in surfaces(bake(level, seeds=[start]))}
    assert all(goal in kept for goal in chance.sample(roomy, 30) if joins(world, start, goal))
