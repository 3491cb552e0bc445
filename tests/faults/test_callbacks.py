"""Callbacks that do all that a game might."""

import pytest
from direct.showbase.DirectObject import DirectObject
from promises import apart, outline

from navplugin import EventKind, Outcome

pytest_plugins = ["stages"]

SQUARE = """
    1..2
    .##.
    4..3
"""
TWINS = """
    1..2
    ####
    3..4
"""


def twins(play):
    """Send two agents that arrive in the same step. They creep until both have routes, which may come a tick apart."""
    agents = [play.add_agent(play[mark], speed=1e-3) for mark in "13"]
    orders = [agent.go_to(play[mark]) for agent, mark in zip(agents, "24", strict=True)]
    assert play.run(2, lambda: all(agent.route.length > 1 for agent in agents))
    for agent in agents:
        agent.speed = 3
    return agents, orders


def test_the_arrival_callback_gives_the_next_order_four_legs_running(stage):
    play = stage(SQUARE)
    agent, legs, misses = play.add_agent(play["1"]), "2341", []
    orders = [agent.go_to(play["2"])]

    def go_on(event):
        misses.append(apart(event.agent.position, play[legs[len(misses)]]))
        if len(misses) < len(legs):
            orders.append(event.agent.go_to(play[legs[len(misses)]]))

    play.world.on(EventKind.ARRIVED, go_on)
    play.run(7)
    assert [(event.kind, event.order) for event in play.events] == [(EventKind.ARRIVED, order) for order in orders]
    assert [order.outcome for order in orders] == [Outcome.ARRIVED] * 4
    assert max(misses) < 0.01


def test_a_callback_that_orders_its_agent_to_where_it_stands_does_not_hang_the_step(stage):
    play = stage(SQUARE)
    play.add_agent(play["1"]).go_to(play["1"])
    play.world.on(EventKind.ARRIVED, lambda event: event.agent.go_to(play["1"]))
    play.run(1)
    assert 2 <= len(play.events) <= 24


def test_a_callback_removes_its_agent_and_one_whose_event_is_still_due(stage):
    play = stage(TWINS)
    agents, orders = twins(play)
    play.world.on(EventKind.ARRIVED, lambda _: [agent.remove() for agent in agents])
    for _ in range(60):
        play.advance(1 / 30)
    assert play.world.agents == []
    assert [event.order for event in play.events] == orders
    play.add_agent(play["2"]).go_to(play["1"])
    play.all_get_home(play.marks, "1", 3)


def test_a_callback_edits_the_layout_and_the_next_order_heeds_that(stage):
    play = stage(SQUARE)
    agent = play.add_agent(play["1"])
    agent.go_to(play["2"])

    def wall_off_the_way_back(_):
        unsubscribe()
        play.world.layout.add_obstacle("crate", outline(1, 0, 2, 1))
        play.walls.append((1, 0, 2, 1))
        agent.go_to(play["1"])

    unsubscribe = play.world.on(EventKind.ARRIVED, wall_off_the_way_back)
    play.run(6)
    assert play.kinds() == [EventKind.ARRIVED] * 2
    assert apart(agent.position, play["1"]) < 0.01


def test_a_callback_removes_the_whole_layout(stage):
    play = stage(TWINS)
    agents, _ = twins(play)
    layout = play.world.layout
    play.world.on(EventKind.ARRIVED, lambda _: [layout.remove(name) for name in layout])
    play.run(3)
    assert play.kinds() == [EventKind.ARRIVED] * 2 + [EventKind.FLOOR_LOST] * 2
    assert not any(agent.has_floor for agent in agents)


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_what_a_callback_raises_reaches_the_game_once_and_loses_no_event(stage, error):
    play = stage(TWINS)
    agents, orders = twins(play)

    def fail_once(_):
        unsubscribe()
        raise error("the game's own")

    unsubscribe = play.world.on(EventKind.ARRIVED, fail_once)
    with pytest.raises(error, match="the game's own"):
        play.run(3)
    play.run(0.5)
    assert [event.order for event in play.events] == orders
    for agent, mark in zip(agents, "13", strict=True):
        agent.go_to(play[mark])
    play.all_get_home(play.marks, "13", 3)


def test_what_a_messenger_handler_raises_reaches_the_game_and_the_plugin_goes_on(plugin_stage):
    play, listener = plugin_stage(TWINS), DirectObject()
    agents, orders = twins(play)
    listener.accept_once("nav-arrived", lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        play.run(3)
    agents[0].go_to(play["1"])
    play.all_get_home(play.marks, "14", 3)
    assert [event.order for event in play.events[:2]] == orders


def test_a_callback_removes_its_node(plugin_stage):
    play = plugin_stage(TWINS)
    twins(play)
    play.nav.on(EventKind.ARRIVED, lambda event: event.agent.node.remove_node())
    for _ in range(60):
        play.advance(1 / 30)
    assert (play.kinds(), play.world.agents) == ([EventKind.ARRIVED] * 2, [])
