"""The edges of ramps, and obstacles that ramps pass over."""

import cmath
import math

import pytest
from decks import run
from ships import box

from navplugin import Layout, Outcome, World


def ramp(cell_size=0.25, width=3, length=12):
    """Return two decks, and a ramp along y = 0 that climbs from x = 0 through the middle of the lower."""
    layout = Layout(cell_size)
    layout.add_room("hold", box(-6, -8, length + 2, 8))
    layout.add_room("loft", box(length, -8, length + 10, 8), z=3)
    layout.add_corridor("ramp", [(0, 0, 0), (length, 0, 3), (length + 2, 0, 3)], width)
    return layout


@pytest.mark.parametrize("way", [1, -1], ids=["up", "down"])
@pytest.mark.parametrize(("cell_size", "radius", "turn"), [(0.5, 0.05, 20), (1, 0.1, 110), (1, 0.3, 37), (1, 0.2, 0)])
def test_a_thin_agent_keeps_its_height_on_both_sides_of_the_edge_of_a_ramp(cell_size, radius, turn, way):
    layout, axis = ramp(cell_size, width=4), cmath.rect(1, math.radians(turn))
    layout.move(list(layout), turn=turn, about=(0, 0))
    start, goal = [(each.real, each.imag, z) for each, z in ((axis * (7 + 3j), 0), (axis * (14 + 5j), 3))][::way]
    world = World(layout)
    agent = world.add_agent(start, radius=radius)
    order = agent.go_to(goal)
    while order.outcome is None:
        world.step(1 / 30)
        at, z = complex(*agent.position[:2]) / axis, agent.position[2]
        if 2 + 1.5 * cell_size < at.real < 11:  # up to x = 2 the ramp is a mere step, and has no edge
            assert z == pytest.approx(at.real / 4 if abs(at.imag) < 2 else 0, abs=cell_size / 4)
    assert order.outcome is Outcome.ARRIVED


@pytest.mark.parametrize(("length", "beyond"), [(6, 0.24), (6, 0.1), (12, 0.02), (24, 0.1)])
def test_an_obstacle_just_under_a_ramp_does_not_block_it(length, beyond):
    layout, x = ramp(length=length), length / 3 + beyond
    layout.add_obstacle("beam", box(x, -4, x + 1, 4), height=1)
    world = World(layout)
    orders = [world.add_agent((-2, 0, 0)).go_to("loft"), world.add_agent((length + 4, 0, 3)).go_to((-3, 0, 0))]
    assert run(world, 20, lambda: all(order.outcome is Outcome.ARRIVED for order in orders))
    assert not world.can_see((x - 1, 3, 0), (x + 2, 3, 0))


def test_what_comes_out_of_a_ramp_stops_those_above_it_too():
    layout = ramp(width=5)
    crate = layout.add_obstacle("crate", box(2, -1, 6, 1), height=1)  # the ramp is as high as it at x = 4
    world = World(layout)
    hit = world.raycast((8, 0, 2), (0, 0), radius=0.4)
    assert (hit.point[0], hit.part) == (pytest.approx(4.4, abs=0.01), crate)
    assert world.can_see((5, -2, 1.25), (5, 2, 1.25), radius=0.4)
    agent = world.add_agent((8, 0, 2))
    order = agent.go_to((0, 0, 0))
    while order.outcome is None:
        world.step(1 / 30)
        x, y, _ = agent.position
        assert math.hypot(max(abs(x - 3) - 1, 0), max(abs(y) - 1, 0)) > 0.39
    assert order.outcome is Outcome.ARRIVED
