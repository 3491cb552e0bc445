"""Agents that are added, or put, in the air."""

import hypothesis
import pytest
from baking.levels import block, ground, model
from decks import two_decks
from hypothesis import strategies as st
from ships import box

from navplugin import Layout, Outcome, World, bake


@pytest.fixture(scope="module")
def yard():
    """Ground, a deck at 4.2 over its west half, another at 8.2 over a quarter, and a crate."""
    decks = block(0, 0, 10, 20, 4, 4.2), block(0, 0, 10, 10, 8, 8.2)
    return bake(model(ground(0, 0, 20, 20), *decks, block(14, 2, 17, 5, 0, 1)))


@hypothesis.given(
    place=st.sampled_from([(5, 5), (5, 15), (9.3, 15), (10.6, 15), (15, 15), (15.5, 3.5), (13.3, 3.5)]),
    z=st.floats(1, 3.7) | st.floats(4.2, 7.7) | st.floats(8.2, 5000),
    by_game=st.booleans(),
)
@hypothesis.settings(max_examples=200)
def test_an_agent_lands_on_the_first_floor_below_it(yard, place, z, by_game):
    floors = {(5, 5): [0, 4.2, 8.2], (5, 15): [0, 4.2], (9.3, 15): [0, 4.2], (15.5, 3.5): [1]}.get(place, [0])
    below = pytest.approx((*place, max(each for each in floors if each <= z)), abs=0.01)
    world = World(yard)
    agent = world.add_agent((*place, z), moved_by_game=by_game)
    assert agent.position == below
    agent.teleport((18, 18, 0))
    agent.teleport((*place, z))
    assert agent.position == below


@pytest.mark.parametrize(("z", "floor"), [(1.4, 0), (1.6, 0), (2.5, 0), (2.9, 3), (3, 3), (90, 3), (-0.3, 0), (-9, 0)])
def test_only_feet_that_are_slightly_sunk_or_have_nothing_below_them_go_up(z, floor):
    assert World(two_decks()).add_agent((5, 5, z)).position == (5, 5, floor)


def test_an_agent_over_a_wall_of_the_lower_deck_does_not_go_through_the_ceiling():
    layout = Layout()
    layout.add_room("cell", box(0, 0, 4, 4))
    layout.add_room("hall", box(-9, -9, 9, 9), z=3)
    world = World(layout)
    agent = world.add_agent((4.1, 2, 2.2))
    order = agent.go_to((1, 1, 0))
    while order.outcome is None:
        world.step(0.1)
    assert (order.outcome, agent.position[2]) == (Outcome.ARRIVED, 0)


def test_an_agent_lands_on_a_slope_under_a_bridge():
    world = World(bake(model(ground(0, 0, 20, 8, 0, 5), block(8, 0, 12, 8, 6, 6.2))))
    assert world.add_agent((10, 4, 5.5)).position == pytest.approx((10, 4, 2.5), abs=0.1)
