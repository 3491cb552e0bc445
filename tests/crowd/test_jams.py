"""Small cases that rules of thumb get wrong."""

import math

import pytest
from conftest import Scene
from promises import Watch

from benchmarks.crowds import run_seed
from navplugin import Outcome, Settings


def all_rest_at_home(scene: Scene, homes: str, seconds: float) -> None:
    watch, agents = Watch.of(scene), scene.world.agents
    watch.run(seconds)
    assert all(math.dist(agent.position, scene[home]) < 0.05 for agent, home in zip(agents, homes, strict=True))
    watch.all_stand_still(3)


def test_one_shut_out_of_its_post_goes_round_the_ring(scene: Scene) -> None:
    scene("""
        .Ab..a
        .####.
        .....B
    """)
    all_rest_at_home(scene, "ab", 30)


def test_two_change_order_in_a_corridor_and_neither_is_shut_out(scene: Scene) -> None:
    scene("""
        ...########...
        ....Ab..aB....
        ...########...
    """)
    all_rest_at_home(scene, "ab", 20)


@pytest.mark.parametrize("seed", range(4))
def test_idlers_in_a_dead_end_do_not_send_each_other_to_and_fro(scene: Scene, seed: int) -> None:
    drawing = """
        ...#######
        ...AB.C.ba
        ...#######
    """
    scene(drawing, settings=Settings(seed=seed))
    all_rest_at_home(scene, "abC", 25)


def test_two_idlers_that_cannot_both_get_home_stay_at_rest(scene: Scene) -> None:
    _, (left, _) = scene("....A.B1...")
    left.go_to(scene["1"])
    watch = Watch.of(scene)
    watch.run(10)
    watch.all_stand_still(120)


def test_two_under_one_crate_both_walk_out_by_a_narrow_strip_and_rest(scene: Scene) -> None:
    world, _ = scene("..... .AB.. .....")
    world.layout.add_obstacle("crate", [(1.2, 0), (4.9, 0), (4.9, 3), (1.2, 3)])
    watch = Watch.of(scene)
    watch.run(6)
    assert all(agent.position[0] < 0.81 for agent in world.agents)
    watch.all_stand_still(3)


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(9, id="hemmed in by idlers round a crate"),
        pytest.param(20, id="waiting for a full room"),
        pytest.param(126, id="queuing in the way of an idler"),
        pytest.param(163, id="two wedged side by side"),
        pytest.param(428, id="waiting for one that it hems in"),
        pytest.param(444, id="two who wait for each other at a passage"),
    ],
)
def test_a_ship_that_could_lock(seed: int) -> None:
    assert run_seed(seed).fault == ""


def test_one_that_a_door_has_shut_on_finds_another_way_out_if_a_stranger_stands_in_the_nearest(scene: Scene) -> None:
    world, (walker, stranger) = scene("........ ...BA... 1.......")
    stranger.team = "strangers"
    stranger.teleport((4.1, 0.8))
    walker.teleport((4.69, 1.5))
    order = walker.go_to(scene["1"])
    world.layout.add_door("door", (4.75, 0), (4.75, 3)).close()
    for _ in range(10 * 30):
        world.step(1 / 30)
    assert order.outcome is Outcome.ARRIVED


def test_one_that_is_pushed_into_a_nook_while_a_timed_door_is_shut_finds_its_way_again(scene: Scene) -> None:
    world, (walker,) = scene("A...............1 " + "####.############ " * 5 + "####..###########")
    door = world.layout.add_door("door", (7, 0), (7, 1))

    def run(seconds: float) -> None:
        for _ in range(round(seconds * 30)):
            world.step(1 / 30)

    for switch, seconds in ((door.close, 3), (door.open, 0.5)):
        switch()
        run(seconds)
    order = walker.go_to(scene["1"])
    run(4 / 3)
    door.close()
    for offset in ((0, 6), (1.5, 0)):
        walker.push(offset)
        run(0.3)
    assert walker.position[0] > 5 and walker.position[1] > 6
    door.open()
    run(12)
    assert order.outcome is Outcome.ARRIVED
