"""Sight in baked levels, judged by rays against the models' own triangles."""

import itertools
import math
import random

import numpy as np
import pytest
from baking.levels import block, ground, model, node, quad, rectangle, surfaces

from navplugin import Layout, World, bake

NUDGES = [(0.001, 0.002, 0), (0.3, 0, 0), (-0.3, 0, 0), (0, 0.3, 0), (0, -0.3, 0), (0, 0, 0.25), (0, 0, -0.25)]


def terrain(height, size=30):
    squares = itertools.product(range(size), repeat=2)
    corners = (((x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)) for x, y in squares)
    return [quad(*((x, y, height(x, y)) for x, y in each)) for each in corners]


YARD = ground(0, 0, 20, 20)
WALLS = [block(5, 5, 5.3, 15), block(14.7, 5, 15, 15), block(5, 5, 15, 5.3), block(5, 14.7, 12, 15)]
ALL_FLOOR = {  # whatever is in the way has floor on top
    "hills": terrain(lambda x, y: 2 * math.sin(x / 4) * math.cos(y / 5)),
    "steep ridge": terrain(lambda x, _: max(0, 3 - 2 * abs(x - 15))),
    "gorge": terrain(lambda x, _: min(0, 2 * abs(x - 15) - 8)),
    "cliff": terrain(lambda x, _: min(6, max(0, 2 * (x - 15)))),
    "bridge": [YARD, block(8, 0, 12, 20, 2.8, 3)],
    "three decks": [YARD, block(0, 0, 12, 20, 2.8, 3), block(0, 0, 20, 8, 5.8, 6)],
    "crates": [YARD, block(4, 4, 6, 6, 0, 1), block(10, 4, 13, 9, 0, 1.3), block(4, 12, 9, 14)],
    "house": [YARD, block(5, 5, 15, 15, 3, 3.2), *WALLS],
    "stairs": [YARD, *(block(4 + 0.4 * step, 5, 14, 9, 0, 0.2 * (step + 1)) for step in range(15))],
}
ROOF = block(0, 0, 20, 20, 2.8, 3)
NO_FLOOR_ON_TOP = {
    "railing": [YARD, block(10, 0, 10.05, 20, 0, 1)],
    "railing that meets a wall": [YARD, block(10, 0, 10.05, 12, 0, 1), block(10, 12, 10.05, 20)],
    "railed balcony": [YARD, block(0, 0, 8, 20, 2.8, 3), block(7.95, 0, 8, 20, 3, 4)],
    "railings by a void": [
        *(ground(x, 0, x + 5, 9) for x in (0, 25)),
        *(block(x, 0, x + 0.05, 9, 0, 1) for x in (4.95, 25)),
        block(14, 0, 16, 3, -2, 3),
    ],
    "crates indoors": [
        YARD,
        ROOF,
        block(4, 4, 8, 16, 0, 1.1),
        block(12, 4, 15, 9, 0, 1.1),
        block(13, 5, 14, 8, 1, 2.8),
    ],
    "window": [YARD, block(10, 0, 10.1, 20, 0, 1), block(10, 0, 10.1, 20, 2.3, 4), block(10, 0, 10.1, 9, 1, 2.3)],
    "peak": terrain(lambda x, y: max(0, 12 - 2 * math.hypot(x - 15, y - 15))),
    "crags": terrain(lambda x, y: 6 * math.sin(x / 4) * math.cos(y / 5)),
    "thin wall": [YARD, block(10, 2, 10.05, 18), block(0, 0, 4, 20, 0, 6)],
    "wall before a void": [ground(0, 0, 10, 20), block(9.9, 0, 9.95, 20, 0, 9), block(14, 0, 20, 20, 0, 0.6)],
}
LEVELS = ALL_FLOOR | NO_FLOOR_ON_TOP


def is_clear(triangles, eye, target):
    first, second, way = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0], target - eye
    across, offset = np.cross(way, second), eye - triangles[:, 0]
    volume, turned = (first * across).sum(1), np.cross(offset, first)
    u, v, share = np.array([(offset * across).sum(1), turned @ way, (second * turned).sum(1)]) / np.where(
        abs(volume) < 1e-12, np.nan, volume
    )
    return not ((u >= 0) & (v >= 0) & (u + v <= 1) & (share > 0) & (share < 1)).any()


def verdicts(meshes, heights, seeds=None):
    """Yield the truth and the world's answer, for pairs of places whose line grazes nothing."""
    triangles, chance = np.concatenate(meshes), random.Random(1)
    layout = bake(model(triangles), cell_size=0.25, seeds=seeds)
    world, places = World(layout), [row[:3] for row in surfaces(layout) if row[3] > 0.4]
    for height, _ in itertools.product(heights, range(120)):
        start, end = chance.sample(places, 2)
        lifts = np.add(NUDGES, (0, 0, height or layout.headroom / 2))
        truths = {is_clear(triangles, start + lift, end + lift) for lift in lifts}
        if len(truths) == 1:
            yield truths.pop(), world.can_see(start, end, height=height)


@pytest.mark.parametrize("name", LEVELS)
def test_sight_is_a_straight_line_from_eye_to_eye(name):
    found = list(verdicts(LEVELS[name], (1.7, 0.5)))
    assert len(found) > 150
    assert [truth for truth, _ in found] == [answer for _, answer in found]


@pytest.mark.parametrize("name", ["peak", "crags", "thin wall", "wall before a void", "steep ridge", "three decks"])
def test_nobody_sees_through_anything(name):
    found = set(verdicts(LEVELS[name], (1.7, 0.5, 0)))
    assert (False, True) not in found
    assert {(False, False), (True, True)} <= found


FENCES = [block(x, 0, x + 0.05, 15, 0, 1) for x in (5, 15)] + [block(5, 15, 15.05, 15.05, 0, 1)]
FENCED_HILL = [ground(0, 0, 5, 20), ground(15, 0, 20, 20), ground(5, 15, 15, 20), *FENCES]
FENCED_HILL += [ground(5, 0, 10, 15, 0, 3), ground(10, 0, 15, 15, 3, 0)]


@pytest.mark.parametrize("meshes", [ALL_FLOOR["crates"], ALL_FLOOR["house"], FENCED_HILL])
def test_floor_that_seeds_remove_hides_what_it_did(meshes):
    found = list(verdicts(meshes, (1.7, 0.5), [(1, 1, 0)]))
    assert set(found) == {(False, False), (True, True)}


def test_a_railing_is_seen_over_wherever_its_floor_goes_and_after_a_save(tmp_path):
    layout = bake(model(*NO_FLOOR_ON_TOP["railing that meets a wall"]))
    layout.move("level", (100, 0, 5), turn=90, about=(0, 0))
    layout.save(tmp_path / "level.toml")
    world = World(Layout.load(tmp_path / "level.toml"))
    assert [world.can_see((95, 5, 5), (95, 15, 5), height=each) for each in (1.7, 0.9, 0)] == [True, False, False]
    assert not world.can_see((85, 5, 5), (85, 15, 5), height=1.7)


def test_nobody_hides_behind_a_window():
    wall = block(10, 0, 10.1, 20, 0, 1), block(10, 0, 10.1, 9.5, 1, 3), block(10, 10.5, 10.1, 20, 1, 3)
    world, viewer = World(bake(model(YARD, *wall))), (2, 10, 0)
    for start in ((12, 9.4, 0), (12, 10, 0), (12, 10.6, 0)):
        x, y, _ = world.hiding_spot(start, viewer, height=1.7)
        assert not any(world.can_see(viewer, (x, y + aside), height=1.7) for aside in (-0.39, 0, 0.39))
    assert world.can_see(viewer, (12, 10), height=1.7)


def test_a_ray_stops_on_the_near_side_of_a_hill_and_a_hider_goes_behind_it():
    world = World(bake(model(ground(0, 0, 10, 8, 0, 4), ground(10, 0, 20, 8, 4, 0))))
    hit = world.raycast((1, 4, 0.4), (19, 4, 0.4), height=1.6)
    assert (hit.point, hit.part) == (pytest.approx((5, 4, 2), abs=0.2), None)
    spot = world.hiding_spot((8, 4, 3.2), (1, 4, 0.4), height=1.6)
    assert spot[0] > 10
    assert not world.can_see((1, 4, 0.4), spot, height=1.6)


def test_low_crates_hide_nobody_even_at_their_corners():
    chance, yard = random.Random(0), model(YARD)
    for x, y in itertools.product((4, 10, 16), repeat=2):
        crate = node("crate", block(-1, -0.7, 1, 0.7, 0, chance.uniform(0.7, 1.4)), yard)
        crate.set_pos_hpr(x + chance.random(), y + chance.random(), 0, chance.choice([0, chance.uniform(0, 90)]), 0, 0)
    world = World(bake(yard))
    pairs = list(itertools.pairwise(world.random_point() for _ in range(2000)))
    assert all(world.can_see(*pair, height=1.7) for pair in pairs)
    assert not any(world.hiding_spot(*pair, height=1.7) for pair in pairs[:30])


def test_the_brow_of_a_ramp_hides_the_back_of_the_deck_above():
    layout = Layout()
    layout.add_room("hold", rectangle(-6, -4, 0, 4))
    layout.add_room("loft", rectangle(8, -4, 30, 4), z=4)
    layout.add_corridor("ramp", [(-1, 0, 0), (0, 0, 0), (8, 0, 4), (9, 0, 4)], 3)
    world = World(layout)
    for near, far, is_seen in (((-2, 0, 0), (9, 0, 4), True), ((-2, 0, 0), (28, 0, 4), False)):
        assert world.can_see(near, far, height=1.7) is world.can_see(far, near, height=1.7) is is_seen
