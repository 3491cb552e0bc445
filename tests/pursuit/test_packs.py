"""Many hunters of one target."""

import math
import random

import numpy as np
import pytest
from conftest import Scene
from hunts import FOUR_ROOMS, LIVELY, hall, off_by, reached, surges, walk
from hypothesis import given
from hypothesis import strategies as st
from promises import Watch, gap

from navplugin import Activity, Settings


def pack_of(world, count, target, corner, reach=0.2, **traits):
    pack = [world.add_agent((corner[0] + n % 6, corner[1] + n // 6), **traits) for n in range(count)]
    for hunter in pack:
        hunter.chase(target, reach)
    return pack


@given(
    count=st.integers(2, 20),
    place=st.sampled_from([(14, 14), (18.5, 18.5), (9.5, 5), (10.5, 15), (18.5, 5)]),
    traits=st.sampled_from([{}, LIVELY, {"acceleration": 3, "turn_rate": 120}, {"radius": 0.25, "speed": 6}]),
    reach=st.sampled_from([0, 0.2, 1.5]),
    seed=st.integers(0, 9),
)
def test_a_pack_comes_to_rest_round_a_target_anywhere_and_faces_it(count, place, traits, reach, seed):
    scene = Scene()
    world, _ = scene(FOUR_ROOMS, settings=Settings(seed=seed))
    watch = Watch.of(scene)
    player = watch.add_body(place)
    pack, events = pack_of(world, count, player, (1, 1), reach, **traits), reached(world)
    for _ in range(120):
        world.step(0.25)
    watch.all_stand_still(2)
    near = [each for each in pack if gap(each, player) < reach + 0.05 and world.can_see(each, player)]
    assert len(near) >= (1 if reach > 1 and place == (10.5, 15) else 2)  # the first may find its reach in the door
    assert all(off_by(each, player.position) < 2 and each.activity is Activity.AT_TARGET for each in near)
    assert {event.agent for event in events} >= set(near)
    assert max(world.walking_distance(each, player) for each in pack) < reach + 2.5 + count / 5


@pytest.mark.parametrize("traits", [{}, LIVELY], ids=["unlimited", "lively"])
def test_a_pack_runs_astern_without_a_surge_and_opens_out_when_the_target_stops(traits):
    watch = hall()
    player = watch.add_body((-20, 0))
    pack = pack_of(watch.world, 6, player, (-28, -2), speed=4.5, radius=0.3, **traits)
    walk(watch, player, (2.5, 0), 7)
    watch.tracks.clear()
    walk(watch, player, (2.5, 0), 8)
    assert sum(surges(watch.speeds(each), 4.5) for each in pack) == 0
    assert sum(gap(each, player) < 0.25 for each in pack) >= 4
    assert all(each.position[0] < player.position[0] for each in pack)
    watch.run(5)
    bearings = np.sort([math.atan2(y, x - player.position[0]) for x, y, _ in (each.position for each in pack)])
    assert math.degrees(np.diff([*bearings, bearings[0] + 2 * math.pi]).max()) < 100


def test_a_pack_folds_at_a_door_and_opens_out_beyond(scene):
    world, _ = scene("\n".join("." * 12 + ("." if y in (5, 6) else "#") + "." * 14 for y in range(12)))
    watch = Watch.of(scene)
    player = watch.add_body((8, 6))
    pack = pack_of(world, 6, player, (1, 6), speed=4.5, radius=0.3, **LIVELY)
    walk(watch, player, (2, 0), 1.5)
    watch.tracks.clear()
    walk(watch, player, (2, 0), 6.5)
    assert min(watch.speeds(each).min() for each in pack) > 0.5
    assert sum(gap(each, player) < 0.25 for each in pack) >= 4


@pytest.mark.parametrize("seed", range(4))
def test_one_of_higher_priority_is_let_into_a_full_ring(seed):
    watch, rng = hall(seed=seed), random.Random(seed)
    player = watch.add_body((0, 0))
    pack_of(watch.world, 6 + 5 * seed, player, (-9, -2), radius=0.3, **LIVELY)
    watch.run(8)
    angle = rng.uniform(0, 2 * math.pi)
    boss = watch.world.add_agent((7 * math.cos(angle), 7 * math.sin(angle)), 0.9, 1.8, priority=100, acceleration=3)
    boss.chase(player)
    assert watch.run(8, lambda: gap(boss, player) < 0.25)
    watch.run(10)
    watch.all_stand_still(2)


def test_archers_and_brawlers_make_a_ring_each():
    watch = hall()
    player = watch.add_body((0, 0))
    brawlers, archers = pack_of(watch.world, 4, player, (-14, 0)), pack_of(watch.world, 6, player, (-12, 2), reach=4)
    watch.run(15)
    assert [gap(each, player) for each in brawlers + archers] == pytest.approx([0.2] * 4 + [4] * 6, abs=0.2)
    watch.all_stand_still(2)


def test_a_team_mate_gets_through_a_pack_that_fills_a_corridor(scene):
    _, (*pack, porter) = scene("""
        Z....#######.....
        .ABCD.......E..z.
        .....#######.....
    """)
    watch = Watch.of(scene)
    player = watch.add_body((14, 2.5))
    for hunter in pack:
        hunter.chase(player)
    order = porter.order
    assert watch.run(20, lambda: order.outcome)
    assert porter.position == pytest.approx(scene["z"])
