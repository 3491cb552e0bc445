"""Many agents with one destination, or one target."""

import math

import numpy as np
import pytest
from conftest import Scene
from promises import Watch, apart, gap, outline, walls_round

from navplugin import Layout, Settings, World

HALL = (-15, -6, 15, 6)


def hall() -> Watch:
    layout = Layout()
    layout.add_room("hall", outline(*HALL))
    return Watch(World(layout), walls_round(*HALL))


@pytest.mark.parametrize("radii", [[0.4], [0.25, 0.7, 0.4]], ids=["equal", "mixed"])
def test_many_sent_to_one_point_settle_round_it_and_stand_still(radii: list[float]) -> None:
    watch = hall()
    agents = [watch.world.add_agent((-10 + i // 4 * 2, i % 4 * 2 - 3), radii[i % len(radii)]) for i in range(12)]
    for agent in agents:
        agent.go_to((3, 0))
    watch.all_arrive(20)
    packed = math.sqrt(sum(agent.radius**2 for agent in agents))
    assert max(apart(agent.position, (3, 0)) for agent in agents) < 2 * packed
    watch.run(2)
    watch.all_stand_still(3)


def test_many_sent_through_a_door_to_a_corner_all_arrive(scene: Scene) -> None:
    _, agents = scene("""
        AB..#...1
        CD..#....
        EF.......
        GH..#....
    """)
    for agent in agents:
        agent.go_to(scene["1"])
    watch = Watch.of(scene)
    watch.all_arrive(20)
    assert all(agent.position[0] > 5 for agent in agents)
    watch.run(2)
    watch.all_stand_still(3)


@pytest.mark.parametrize("team", ["default", "crew"])
def test_a_pack_surrounds_its_target_without_shoving_and_stands_still(team: str) -> None:
    watch = hall()
    target = watch.world.add_agent((0, 0), team=team)
    pack = [watch.world.add_agent((-9 + i // 3, i % 3 - 1)) for i in range(6)]
    for chaser in pack:
        chaser.chase(target)
    watch.run(10)
    assert watch.walked(target) == 0
    assert sum(gap(chaser, target) < 0.3 for chaser in pack) >= 5
    assert max(gap(chaser, target) for chaser in pack) < 1.3
    bearings = sorted(math.degrees(math.atan2(chaser.position[1], chaser.position[0])) for chaser in pack)
    assert max((bearings[i] - bearings[i - 1]) % 360 for i in range(len(pack))) < 150
    watch.all_stand_still(3)


def test_a_pack_follows_a_target_that_jumps_away() -> None:
    watch = hall()
    target = watch.add_body((0, 0))
    pack = [watch.world.add_agent(start) for start in [(3, -2), (1, 2), (3, -1), (1, 1), (4, 2)]]
    for chaser in pack:
        chaser.chase(target)
    watch.run(2.5)
    target.position = (12, 0)
    watch.run(8)
    assert max(gap(chaser, target) for chaser in pack) < 1.3, watch.where()


@pytest.mark.parametrize("seed", [41, 64, 67, 82, 147])
def test_a_crowd_through_one_door_packs_round_the_point_and_none_stops_short(scene: Scene, seed: int) -> None:
    rows = ["." * 9 + "##" + "." * 9] * 9
    rows[4] = "." * 20
    world, _ = scene("\n".join(rows), settings=Settings(seed=seed))
    for x, y in np.ndindex(5, 6):
        world.add_agent((x + 0.5, y + 0.5)).go_to((15.5, 4.5))
    watch = Watch.of(scene)
    watch.all_arrive(30)
    watch.run(2.5)  # for those who made way to get back: the most in 120 seeds is 2.2 s
    assert max(apart(agent.position, (15.5, 4.5)) for agent in world.agents) < 3.5
    watch.all_stand_still(2)
