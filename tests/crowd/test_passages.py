"""Narrow passages run one way at a time, and priorities say who goes first."""

import itertools

import numpy as np
import pytest
from conftest import Scene
from promises import STEP, Watch, apart, outline

from navplugin import Agent, Outcome

FOUR_AGAINST_FOUR = """
    e.A...######...E.a
    f.B...######...F.b
    ..................
    g.C...######...G.c
    h.D...######...H.d
"""


def head_on_inside(watch: Watch, eastward: list[Agent], westward: list[Agent], x0: float, x1: float) -> bool:
    """Say whether agents bound each way were ever between two lines at once."""

    def is_inside(agents: list[Agent]) -> np.ndarray:
        xs = np.array([watch.tracks[agent] for agent in agents])[:, :, 0]
        return ((x0 < xs) & (xs < x1)).any(axis=0)

    return bool((is_inside(eastward) & is_inside(westward)).any())


def test_a_passage_runs_one_way_at_a_time_in_batches(scene: Scene) -> None:
    _, agents = scene(FOUR_AGAINST_FOUR)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "abcdefgh", 35)
    assert not head_on_inside(watch, agents[:4], agents[4:], 6, 12)
    batches = list(itertools.groupby(agent in agents[:4] for agent in watch.crossings(9)))
    assert len(batches) <= 3


def test_those_who_wait_stand_still_beside_the_entrance(scene: Scene) -> None:
    _, (slow, *waiters) = scene("""
        b....########.....B
        .....########......
        ......A...........a
        .....########......
        c....########.....C
    """)
    slow.speed = 0.8
    watch = Watch.of(scene)
    watch.run(4)
    watch.tracks.clear()
    assert watch.run(6, lambda: slow.position[0] > 12)
    for waiter in waiters:
        assert watch.walked(waiter) < 1e-6
        assert abs(waiter.position[1] - 2.5) >= 0.8
        assert apart(waiter.position, (13, 2.5)) < 4
    watch.all_get_home(scene, "abc", 20)


@pytest.mark.parametrize(("speed", "goes_round"), [(0.5, True), (3, False)])
def test_another_route_is_taken_only_when_quicker_than_the_wait(scene: Scene, speed: float, goes_round: bool) -> None:
    _, (inside, comer) = scene("""
        ...######...
        b...A......B
        ...######.a.
        ...######...
        ...######...
        ...######...
        ............
    """)
    inside.speed = speed
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 25)
    assert (max(y for _, y in watch.tracks[comer]) > 6) == goes_round


def test_a_passage_is_found_when_an_edit_narrows_a_corridor(scene: Scene) -> None:
    world, agents = scene("""
        c.A................C.a
        ......................
        d.B................D.b
    """)
    watch = Watch.of(scene)
    watch.run(0.5)
    for name, crate in {"south": (8, 0, 14, 0.75), "north": (8, 2.25, 14, 3)}.items():
        world.layout.add_obstacle(name, outline(*crate))
        watch.walls.append(crate)
    watch.all_get_home(scene, "abcd", 25)
    assert not head_on_inside(watch, agents[:2], agents[2:], 8, 14)


@pytest.mark.parametrize("boss", [0, 1])
@pytest.mark.parametrize(
    "drawing",
    [
        """
        b....#....a
        .....#.....
        A.........B
        .....#.....
        """,
        """
        A...#...b
        ....#....
        .........
        ....#....
        B...#...a
        """,
    ],
    ids=["head-on", "side by side"],
)
def test_the_boss_goes_first_at_a_gap(scene: Scene, drawing: str, boss: int) -> None:
    _, agents = scene(drawing)
    agents[boss].priority = 1
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 15)
    assert watch.crossings(scene.walkable.shape[1] / 2) == [agents[boss], agents[1 - boss]]


def test_a_low_priority_is_not_starved_by_bosses_that_go_to_and_fro(scene: Scene) -> None:
    _, (lowly, *bosses) = scene("""
        B...####...b
        c...####...C
        ............
        D...####...d
        a...####...A
    """)
    order, watch = lowly.order, Watch.of(scene)
    ends = {boss: itertools.cycle([scene[mark], scene[mark.lower()]]) for boss, mark in zip(bosses, "BCD", strict=True)}
    for boss in bosses:
        boss.priority = 1
    while not order.outcome and watch.world.time < 45:
        watch.run(6 * STEP)
        for boss in bosses:
            if not boss.order:
                boss.go_to(next(ends[boss]))
    assert order.outcome is Outcome.ARRIVED
    through = np.argmax(np.array(watch.tracks[lowly])[:, 0] < 6)
    assert all(np.ptp(np.array(watch.tracks[boss])[:through, 0]) > 6 for boss in bosses)


@pytest.mark.parametrize("beat_seconds", [0.5, 0.6, 0.7])
def test_a_lone_agent_gets_its_turn_against_a_steady_stream(scene: Scene, beat_seconds: float) -> None:
    world, (lone,) = scene("""
        ......#####......
        ......#####.....A
        1...............2
        a.....#####......
        ......#####......
    """)
    lone.stop()
    watch, order, passed = Watch.of(scene), None, 0
    for beat in range(round(24 / beat_seconds)):
        if all(apart(agent.position, scene["1"]) > 0.9 for agent in world.agents):
            world.add_agent(scene["1"]).go_to(scene["2"])
        if beat == 6:
            order = lone.go_to(scene["a"])
        watch.run(beat_seconds)
        for agent in world.agents[1:]:
            if agent.position[0] > 14:
                agent.remove()
                passed += 1
        if order and order.outcome:
            break
    assert order.outcome is Outcome.ARRIVED
    assert passed >= 4


def test_the_second_agent_at_a_gap_waits_and_does_not_back_away(scene: Scene) -> None:
    scene("""
        A...#...b
        ....#....
        .........
        ....#....
        B...#...a
    """)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 15)
    for track in watch.tracks.values():
        xs = np.array(track)[:, 0]
        assert (np.maximum.accumulate(xs) - xs).max() < 0.2


def test_an_agent_keeps_out_of_an_aisle_in_which_another_will_have_settled(scene: Scene) -> None:
    _, (settler, passer) = scene("""
        ...........................
        .....#################.....
        .....#################.....
        B..............a..........b
        .....#################.A...
        .....#################.....
    """)
    watch = Watch.of(scene)
    watch.all_get_home(scene, "ab", 20)
    assert max(y for x, y, *_ in watch.tracks[passer] if 6 < x < 21) < 1
    xs = np.array(watch.tracks[settler])[:, 0]
    assert (xs - np.minimum.accumulate(xs)).max() < 0.2
