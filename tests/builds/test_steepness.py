"""An agent's own greatest slope, and a node that leans with the floor."""

import io
import math

import pytest
from decks import run
from hypothesis import given
from hypothesis import strategies as st
from ships import box

from navplugin import Layout, NavError, NavPlugin, World

STEEP = math.degrees(math.atan(0.5))


def two_ramps():
    layout = Layout()
    layout.add_room("lower", box(0, 0, 6, 14))
    layout.add_room("upper", box(12, 0, 36, 14), z=3)
    layout.add_corridor("steep", [(5, 2, 0), (6, 2, 0), (12, 2, 3), (13, 2, 3)])
    layout.add_corridor("gentle", [(3, 13, 0), (3, 17, 0), (5, 17, 0), (31, 17, 3), (33, 17, 3), (33, 13, 3)])
    return layout


@given(st.floats(0, 90))
def test_an_agent_takes_the_shortest_ramp_that_it_can_climb(degrees):
    path = World(two_ramps()).find_path((2, 2, 0), (16, 2, 3), max_slope=degrees)
    if degrees >= STEEP:
        assert path.length < 15
    elif 6.6 < degrees < STEEP - 0.3:
        assert path.length > 50
    elif degrees < 6.2:
        assert path is None


def test_nothing_pushes_it_up_a_slope_that_is_too_steep_and_one_caught_on_it_walks_off():
    world = World(two_ramps())
    cart, other = world.add_agent((4, 2, 0), max_slope=15), world.add_agent((11, 2, 2.5))
    cart.push((5, 0))
    other.max_slope = 15
    run(world, 2)
    assert cart.position == pytest.approx((5.6, 2, 0), abs=0.01)
    assert other.position[0] > 12.39


@pytest.mark.parametrize(("up", "forward"), [("z", None), ("z", "-x"), ("y", "z")])
@pytest.mark.parametrize("heading", [-90, 0, 130])
def test_a_node_leans_with_the_ramp_and_keeps_its_heading(base, up, forward, heading):
    nav = NavPlugin(base, two_ramps(), up=up)
    node, top = base.render.attach_new_node("cart"), nav.to_scene((0, 0, 1))
    node.set_pos(nav.to_scene((3, 2, 0)))
    agent = nav.add_agent(node, forward=forward, tilts=True)
    order = agent.go_to((9, 2, 1.5), heading=heading)
    while not order.outcome:
        nav.step(0.05)
    normal = nav.to_layout(node.get_quat().xform(top))
    assert normal == pytest.approx((-math.sin(math.radians(STEEP)), 0, math.cos(math.radians(STEEP))), abs=0.01)
    front = {None: (0, 1, 0), "-x": (-1, 0, 0), "z": (0, 0, 1)}[forward]
    x, y, _ = nav.to_layout(node.get_quat().xform(front))
    assert math.degrees(math.atan2(-x, y)) == pytest.approx(heading, abs=0.1)

    nav.save(file := io.BytesIO())
    loaded = NavPlugin.load(base, file.getvalue(), up=up)
    twin = loaded.bind(agent.id, base.render.attach_new_node("twin"))
    assert twin.node.get_hpr().almost_equal(node.get_hpr(), 0.01)
    agent.tilts = False
    assert nav.to_layout(node.get_quat().xform(top)) == pytest.approx((0, 0, 1), abs=1e-4)
    nav.destroy(), loaded.destroy()


def test_a_node_that_is_not_turned_cannot_be_tilted(base):
    nav = NavPlugin(base, two_ramps())
    with pytest.raises(NavError, match="tilted"):
        nav.add_agent(base.render.attach_new_node("sprite"), turns=False, tilts=True)
    assert not nav.world.agents
    nav.destroy()
