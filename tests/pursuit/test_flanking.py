"""Hunters that share out the ways to their target."""

import math

import numpy as np
import pytest
from hunts import FOUR_ROOMS, hall, reached
from promises import Watch, gap, outline

from navplugin import Layout, Settings, World

TWO_DOORS = """
    ..........#.......
    ..................
    ..........#.......
    .AB.......#.......
    .CD.......#...p...
    ..........#.......
    ..........#.......
    ..........#.......
    ..................
    ..........#.......
"""


def door_of(watch, agent):
    track = np.array(watch.tracks[agent])
    return "south" if track[np.argmax(track[:, 0] > 10.5), 1] < 5 else "north"


@pytest.mark.parametrize("delay", [0, 0.4])
@pytest.mark.parametrize(("flank", "by_north"), [(False, 0), (True, 2)])
def test_flankers_come_through_both_doors(scene, flank, by_north, delay):
    _, pack = scene(TWO_DOORS, settings=Settings(search_delay=delay), speed=2)
    watch = Watch.of(scene)
    player = watch.add_body((14.5, 2.5))
    for hunter in pack:
        hunter.chase(player, flank=flank)
    assert watch.run(20, lambda: all(gap(each, player) < 1 for each in pack))
    assert [door_of(watch, each) for each in pack].count("north") == by_north


@pytest.mark.parametrize("seed", range(3))
def test_a_player_in_a_doorway_is_pinned_from_both_sides(scene, seed):
    world, _ = scene(FOUR_ROOMS, settings=Settings(seed=seed))
    watch = Watch.of(scene)
    player = watch.add_body((9.5, 5), 0.7)
    pack = [world.add_agent((2 + n % 2, 3 + n // 2), 0.35, 4.5) for n in range(6)]
    for hunter in pack:
        hunter.chase(player, flank=True)
    watch.run(20)
    assert sum(each.position[0] > 9.5 for each in pack) == 3
    assert max(gap(each, player) for each in pack) < 1.2
    watch.all_stand_still(5)


@pytest.mark.parametrize("waver", [0, 3])
def test_flankers_keep_to_their_ways_round_a_loop_while_the_player_wavers(scene, waver):
    world, pack = scene("\n".join(["A.B" + "." * 17, *["." + "#" * 18 + "."] * 8, "." * 20]))
    player, events, angles = world.add_body((17, 9.5)), reached(world), []
    for hunter in pack:
        hunter.chase(player, flank=True)
    while len(events) < 2 and world.time < 20:
        player.slide_to((16 + waver * math.sin(2 * world.time), 9.5))
        world.step(1 / 30)
        angles.append([math.atan2(each.position[1] - 5, each.position[0] - 10) for each in pack])
    turned = np.diff(np.unwrap(angles[30:-30], axis=0), axis=0)
    assert len(events) == 2
    assert np.prod(turned.sum(axis=0)) < 0
    assert np.abs(turned).sum(axis=0) == pytest.approx(np.abs(turned.sum(axis=0)), rel=0.05)


def test_with_only_one_way_all_take_it(scene):
    _, pack = scene("A.B.#..... C.D....p.. ....#.....")
    watch = Watch.of(scene)
    player = watch.add_body(scene["p"])
    for hunter in pack:
        hunter.chase(player, flank=True)
    assert watch.run(8, lambda: all(gap(each, player) < 1.2 for each in pack))


def test_in_the_open_flankers_ask_for_no_detour(requests):
    watch = hall()
    player = watch.add_body((0, 0))
    for y in range(4):
        watch.world.add_agent((-15, y)).chase(player, flank=True)
    watch.run(8)
    assert not any(request.avoid for request in requests)


def test_flankers_take_both_lifts_to_another_deck():
    layout = Layout()
    for name, z in (("lower", 0), ("upper", 3)):
        layout.add_room(name, outline(0, 0, 24, 12), z=z)
    lifts = [layout.add_link(f"lift {x}", (x, 6, 0), (x, 6, 3)) for x in (10, 20)]
    world, used = World(layout), set()
    pack, player = [world.add_agent((2, y, 0)) for y in (5, 7)], world.add_body((13, 6, 3))
    for hunter in pack:
        hunter.chase(player, flank=True)
    for _ in range(450):
        world.step(1 / 30)
        used |= {each.crossing.link for each in pack if each.crossing}
    assert used == set(lifts)
    assert all(each.position[2] == 3 and gap(each, player) < 0.3 for each in pack)


@pytest.mark.parametrize("spot", [(12, 0), (14, 1), (10, -1)])
def test_a_small_room_is_not_taken_for_the_only_way_into_it(spot):
    layout = Layout()
    for name, x, y in (("den", 0, -9.5), ("hall", 0, 0), ("goal", 12, 0)):
        layout.add_room(name, outline(x - 4.5, y - 3.5, x + 4.5, y + 3.5))
    for name, line in (
        ("up", [(0, -6), (0, -3.5)]),
        ("west", [(4.5, 0), (7.5, 0)]),
        ("south", [(4.5, -9), (12, -9), (12, -3.5)]),
    ):
        layout.add_corridor(name, line, 2.4)
    world, went_south = World(layout), set()
    player, pack = world.add_body(spot), [world.add_agent((x, -8), radius=0.48) for x in (-1, -2.2)]
    for hunter in pack:
        hunter.chase(player, flank=True)
    while world.time < 8:
        world.step(0.1)
        went_south |= {each for each in pack if each.position[0] > 6 and each.position[1] < -6}
    assert len(went_south) == 1
