"""Bodies that stand in the way, and targets that do not stay to be caught."""

import pytest
from promises import apart, gap

from navplugin import EventKind, NavError, Outcome

pytest_plugins = ["stages"]

CORRIDOR = """
    ...#####..4
    1....2....3
    ...#####...
"""
DECK = """
    1...#....
    ....#...2
    3........
"""


def test_an_agent_waits_for_a_body_that_blocks_a_corridor_for_three_seconds(stage):
    play = stage(CORRIDOR)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    order = agent.go_to(play["3"])
    play.run(2)
    assert gap(agent, body) < 2.5
    play.all_stand_still(1)
    play.run(2)
    assert order.outcome is None
    play.move(body, play["4"])
    play.all_get_home(play.marks, "3", 3.5)
    assert play.kinds() == [EventKind.ARRIVED]


def test_a_body_that_blocks_a_corridor_for_good_is_named(stage):
    play = stage(CORRIDOR)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    order = agent.go_to(play["3"])
    assert play.finish(12) == [Outcome.BLOCKED]
    assert play.world.time >= 5
    assert order.blocker is body
    assert [(event.kind, event.other) for event in play.events] == [(EventKind.BLOCKED, body)]


def test_a_chase_whose_target_is_removed_ends_lost(stage):
    play = stage(DECK)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    order = agent.chase(body)
    play.run(1)
    play.remove(body)
    play.run(0.2)
    assert order.outcome is Outcome.LOST
    assert [(event.kind, event.other) for event in play.events] == [(EventKind.LOST, body)]
    play.all_stand_still(0.5)


@pytest.mark.parametrize("removal", ["remove_node", "detach_node", "remove_parent", "detach_parent"])
def test_a_chase_whose_node_leaves_the_scene_ends_lost(plugin_stage, removal):
    play = plugin_stage(DECK)
    carrier = play.node((1, 1, 0))
    prey = play.node(play["2"])
    prey.wrt_reparent_to(carrier)
    order = play.add_agent(play["1"]).chase(prey)
    play.run(1)
    getattr(prey if removal.endswith("node") else carrier, removal.replace("parent", "node"))()
    play.run(0.2)
    assert (order.outcome, play.kinds()) == (Outcome.LOST, [EventKind.LOST])


def test_a_chaser_turns_after_a_target_that_teleports(stage):
    play = stage(DECK)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    order = agent.chase(body)
    play.run(1.8)
    for mark in "12":
        play.move(body, play[mark])
        play.step()
        assert play.run(4.5, lambda: gap(agent, body) < 0.25)
    assert order.outcome is None


@pytest.mark.parametrize("away", [(30, 1.5, 0), (1e6, 1.5, 0), (1e6, 1.5, -1e6), (9e11, 1.5, 0)])
def test_a_chaser_waits_at_the_hull_for_a_target_that_has_left_the_ship(stage, away):
    play = stage(DECK)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    order = agent.chase(body)
    play.run(0.5)
    play.move(body, away)
    play.run(5)
    assert agent.position[0] > 8
    searches = play.world.stats.searches
    play.all_stand_still(1)
    assert (order.outcome, play.events, play.world.stats.searches) == (None, [], searches)
    play.move(body, play["3"])
    assert play.run(5, lambda: play.kinds() == [EventKind.TARGET_REACHED])


def test_a_chased_node_that_is_put_outside_a_flying_ship_is_waited_for(plugin_stage):
    play = plugin_stage(DECK)
    agent, prey = play.add_agent(play["1"]), play.node(play["2"])
    order = agent.chase(prey)
    play.run(0.5)
    prey.wrt_reparent_to(play.base.render)
    for frame in range(120):
        play.root.set_x(-50 * frame / 24)
        play.step()
    assert order.outcome is None and agent.position[0] > 8
    play.all_stand_still(0.5)
    prey.reparent_to(play.root)
    prey.set_pos(play["3"])
    assert play.run(5, lambda: apart(agent.position, play["3"]) < 0.7)


@pytest.mark.parametrize("x", [float("inf"), 1e30])
def test_a_body_whose_node_is_nowhere_does_not_stop_the_other_agents(plugin_stage, x):
    play = plugin_stage(DECK)
    agent, body = play.add_agent(play["1"]), play.add_body(play["2"])
    agent.go_to(play["3"])
    body.node.set_x(x)
    errors = 0
    for _ in range(48):
        try:
            play.advance(1 / 24)
        except NavError:
            errors += 1
    assert errors == 1
    assert apart(agent.position, play["3"]) < 0.01
