"""Team-mates that are in each other's way."""

import numpy as np
import pytest
from conftest import Scene
from promises import HOME, Watch, apart, gap


def test_the_second_agent_at_a_gap_slows_while_still_well_apart(scene: Scene) -> None:
    scene("""
        A....#...b
        .....#....
        .....#....
        ..........
        .....#....
        .....#....
        B....#...a
    """)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 15)
    first, second = watch.crossings(5.5)
    gaps = np.linalg.norm(np.subtract(watch.tracks[first], watch.tracks[second]), axis=1) - 0.8
    slows = np.flatnonzero(watch.speeds(second)[3:] < 0.9 * second.speed)[0] + 3
    assert watch.tracks[second][slows][0] < 5
    assert gaps[slows] > 0.5  # they close by 0.33 in a tick, and the move check looks no further than that
    assert watch.speeds(first)[slows : slows + 12].min() > 0.95 * first.speed


def test_two_swap_ends_of_a_tube_by_its_alcove(scene: Scene) -> None:
    _, (left, right) = scene("""
        ######.####
        A1.......2B
    """)
    left.go_to(scene["B"])
    right.go_to(scene["A"])
    Watch.of(scene).all_get_home(scene, "BA", 20)


def test_an_idler_in_a_doorway_steps_aside_and_returns_to_its_post(scene: Scene) -> None:
    _, (_, idler) = scene("""
        ....#....
        ....#....
        A...B...a
        ....#....
        ....#....
    """)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "aB", 12)
    assert max(apart(point, scene["B"]) for point in watch.tracks[idler]) > 0.8
    watch.run(1)
    watch.all_stand_still(2)


def test_an_agent_backs_out_of_a_dead_end_to_let_another_out(scene: Scene) -> None:
    scene("""
        b...#######
        .....A..B.a
        ....#######
    """)
    Watch.of(scene).all_get_home(scene, "ab", 25)


def test_three_reverse_their_order_in_a_dead_end(scene: Scene) -> None:
    _, (outer, middle, inner) = scene("""
        ....####
        ....####
        .....ABC
        ....####
        ....####
    """)
    outer.go_to(scene["C"])
    middle.go_to(scene["B"])
    inner.go_to(scene["A"])
    Watch.of(scene).all_get_home(scene, "CBA", 45)


def test_an_idler_comes_out_of_a_dead_end_for_one_that_is_going_deeper(scene: Scene) -> None:
    scene("""
        ....#####
        A.....B.a
        ....#####
    """)
    Watch.of(scene).all_get_home(scene, "aB", 30)


@pytest.mark.parametrize("goes_in_first", [True, False])
def test_two_head_on_deep_in_a_dead_end_pass_in_the_room(scene: Scene, goes_in_first: bool) -> None:
    world, _ = scene("""
        ....################
        .4.............1.2.3
        ....################
    """)
    trips = [("1", "3"), ("2", "4")][:: 1 if goes_in_first else -1]
    for start, goal in trips:
        world.add_agent(scene[start]).go_to(scene[goal])
        world.step(0.2)
    Watch.of(scene).all_get_home(scene, "".join(goal for _, goal in trips), 35)


@pytest.mark.parametrize(("radius", "speed"), [(0.85, 3), (0.85, 0.8)])
def test_small_agents_pass_one_that_fills_the_corridor(scene: Scene, radius: float, speed: float) -> None:
    world, _ = scene("""
        a....######.....
        .....######....A
        ................
        ................
        .....######....B
        b....######.....
    """)
    big = world.add_agent((3, 3), radius, speed)
    big.go_to((13, 3))
    Watch.of(scene).all_arrive(35)
    assert apart(big.position, (13, 3)) < HOME


def test_a_fast_agent_follows_a_slow_one_through_a_corridor(scene: Scene) -> None:
    _, (fast, slow) = scene("""
        ...######...a
        A...B........
        ...######.b..
    """)
    slow.speed = 0.7
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 20)
    assert watch.crossings(8) == [slow, fast]


def test_a_fast_agent_and_a_slow_one_meet_in_a_corridor(scene: Scene) -> None:
    _, (_, slow) = scene("""
        b..######..a
        ....A..B....
        ...######...
    """)
    slow.speed = 0.7
    Watch.of(scene).all_get_home(scene, "ab", 35)


def test_agents_spawned_on_one_spot_walk_apart(scene: Scene) -> None:
    world, _ = scene("""
        .......
        .......
        ...1...
        .......
        .......
    """)
    agents = [world.add_agent(scene["1"]) for _ in range(6)]
    watch = Watch.of(scene)
    watch.run(4)
    assert min(gap(agent, other) for index, agent in enumerate(agents) for other in agents[:index]) > -0.01
    watch.all_stand_still(2)
