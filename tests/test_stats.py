"""The figures that a world keeps about itself, and its sleep when there is nothing to do."""

from conftest import Scene
from ships import box

from navplugin import Settings
from navplugin.world.world import simulation_of


def test_time_is_counted_under_the_work_that_took_it(scene: Scene) -> None:
    world, _ = scene("A.#.b ..... B.#.a")
    scene.run(4)
    before = world.stats
    assert before.plans > 0
    assert min(before.seconds[work] for work in ("searches", "routes", "planning", "movement")) > 0
    assert not any(before.worker_seconds.values())
    world.layout.add_obstacle("crate", box(0, 0, 1, 1))
    world.step(0)
    assert world.stats.seconds["edits"] > before.seconds["edits"]
    assert world.stats.seconds["movement"] == before.seconds["movement"]


def test_waiting_counts_the_agents_that_have_no_answer_yet(scene: Scene) -> None:
    world, _ = scene("A...a B...b", settings=Settings(search_delay=1))
    scene.run(0.5)
    assert world.stats.waiting == 2
    scene.run(1)
    assert world.stats.waiting == 0


def test_a_sleeping_crowd_wakes_for_an_order_an_edit_and_a_newcomer(scene: Scene) -> None:
    world, (agent,) = scene("..... ..A.. ....1")
    for disturb in (
        lambda: world.add_agent(agent.position).go_to(agent.position),
        lambda: world.layout.add_obstacle("crate", box(2.2, 1.2, 2.8, 1.8)),
        lambda: agent.go_to((agent.position[0], 0.5 if agent.position[1] > 1.5 else 2.5)),
    ):
        assert scene.run(15, simulation_of(world).table.is_asleep)
        before = [each.position for each in world.agents]
        disturb()
        scene.run(3)
        assert [each.position for each in world.agents][: len(before)] != before
