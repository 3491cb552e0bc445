"""Those who do not cooperate, and tasks that cannot be done."""

import pytest
from conftest import Scene
from promises import Watch, gap

from navplugin import Outcome


def test_a_swap_in_a_sealed_tube_ends_blocked_and_names_the_other(scene: Scene) -> None:
    _, (left, right) = scene("A......B")
    orders = left.go_to(scene["B"]), right.go_to(scene["A"])
    watch = Watch.of(scene)
    assert watch.finish(20) == [Outcome.BLOCKED] * 2
    assert [order.blocker for order in orders] == [right, left]


TWO_DOORS = """
    ....#....
    A...1...a
    ....#....
    ....#....
    ....2....
    ....#....
"""


def test_an_agent_takes_the_other_door_when_a_body_blocks_one(scene: Scene) -> None:
    scene(TWO_DOORS)
    watch = Watch.of(scene)
    watch.add_body(scene["1"])
    watch.all_get_home(scene, "a", 12)


def test_a_body_in_each_of_two_doors_ends_blocked(scene: Scene) -> None:
    _, (agent,) = scene(TWO_DOORS)
    watch, order = Watch.of(scene), agent.order
    bodies = [watch.add_body(scene[mark]) for mark in "12"]
    assert watch.finish(25) == [Outcome.BLOCKED]
    assert order.blocker in bodies


@pytest.mark.parametrize(
    "drawing",
    [
        """
        ####.########
        31.........24
        """,
        """
        31.........24
        #.#########.#
        #...........#
        """,
    ],
    ids=["a bay", "another route"],
)
def test_two_teams_head_on_both_get_home(scene: Scene, drawing: str) -> None:
    world, _ = scene(drawing)
    world.add_agent(scene["1"], team="red").go_to(scene["4"])
    world.add_agent(scene["2"], team="blue").go_to(scene["3"])
    Watch.of(scene).all_get_home(scene, "43", 30)


def test_another_team_in_a_doorway_is_never_pushed(scene: Scene) -> None:
    world, agents = scene("""
        A...#...a
        B...1...b
        C...#...c
    """)
    blocker = world.add_agent(scene["1"], team="others")
    watch = Watch.of(scene)
    assert watch.run(5, lambda: min(gap(agent, blocker) for agent in agents) < 0.2)
    watch.run(15)
    assert watch.walked(blocker) == 0


def test_a_crowd_goes_round_another_team_in_the_open(scene: Scene) -> None:
    world, _ = scene("""
        AD.......cf
        BE...1...be
        CF.......ad
    """)
    blocker = world.add_agent(scene["1"], team="others")
    watch = Watch.of(scene)
    watch.all_get_home(scene, "abcdef1", 20)
    assert watch.walked(blocker) == 0


def test_a_queue_at_another_team_ends_blocked(scene: Scene) -> None:
    world, agents = scene("""
        A...#...a
        B...1...b
        C...#...c
    """)
    blocker = world.add_agent(scene["1"], team="others")
    watch, orders = Watch.of(scene), [agent.order for agent in agents]
    assert watch.finish(30) == [Outcome.BLOCKED] * 3
    assert watch.walked(blocker) == 0
    assert blocker in [order.blocker for order in orders]


def test_no_patience_does_not_end_a_slow_walk(scene: Scene) -> None:
    _, (agent,) = scene("A.1", speed=0.3)
    agent.go_to(scene["1"], patience=0)
    assert Watch.of(scene).finish(15) == [Outcome.ARRIVED]


@pytest.mark.parametrize("blocker", [0.2, 0.4, 0.8])
def test_an_agent_does_not_circle_a_body_that_stands_on_its_goal(scene: Scene, blocker: float) -> None:
    world, (agent,) = scene(
        """
        .........
        .........
        ..##.1..A
        ..##.....
        .........
        .........
        """,
        radius=0.45,
    )
    watch = Watch.of(scene)
    body = watch.add_body(scene["1"], blocker)
    order = agent.go_to(scene["1"], patience=2)
    assert watch.finish(6) == [Outcome.BLOCKED]
    assert order.blocker is body
    assert world.stats.searches == 1
