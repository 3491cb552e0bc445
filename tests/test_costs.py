"""Routes over costly areas, against what geometry says is cheapest."""

import math

import numpy as np
import pytest
from ships import box

from navplugin import Layout, World
from navplugin._kernels import Polyline, RouteView, route_cost
from navplugin.grid.live import LiveGrid


def turned(points, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return [(x * cos - y * sin, x * sin + y * cos) for x, y in points]


def field(*areas, degrees=0):
    layout = Layout()
    layout.add_room("field", box(-20, -20, 20, 20))
    for number, (outline, cost) in enumerate(areas):
        layout.add_area(f"area {number}", turned(outline, degrees), cost)
    return layout


def cost_of(layout, points):
    return route_cost(Polyline((*each, 0)[:3] for each in points), RouteView(LiveGrid(layout).view(), 0.4, 3))


def cost_found(layout, start, goal, degrees):
    return cost_of(layout, World(layout).find_path(*turned([start, goal], degrees)).points.tolist())


@pytest.mark.parametrize("degrees", [0, 13, 45, 110])
def test_a_leg_pays_for_just_as_much_of_it_as_is_in_areas_and_for_the_dearest_of_those(degrees):
    layout = field((box(-3.1, -5, 2, 5), 3), (box(1, -5, 9.03, 5), 2), degrees=degrees)
    assert cost_of(layout, turned([(-10, 1), (10, 1)], degrees)) == pytest.approx(20 + 2 * 5.1 + 7.03)


def test_a_seam_between_two_areas_is_not_free():
    layout = field((box(0, 0, 10, 5), 2), (box(0, 5, 10, 8), 2))
    assert cost_of(layout, [(0, 5), (10, 5)]) == pytest.approx(20)


def test_an_area_costs_nothing_on_another_deck():
    layout = field((box(0, 0, 10, 5), 4))
    layout.add_room("loft", box(-5, -5, 15, 15), z=3)
    assert cost_of(layout, [(-2, 2, 3), (12, 2, 3)]) == pytest.approx(14)


@pytest.mark.parametrize("degrees", [0, 13, 45, 110])
@pytest.mark.parametrize("cost", [1.5, 4])
def test_a_route_crosses_a_dear_strip_as_light_would(cost, degrees):
    layout = field((box(-40, -1.4, 40, 1.4), cost), degrees=degrees)
    enters, leaves = np.meshgrid(*[np.linspace(-8, 8, 641)] * 2)
    best = (np.hypot(enters + 8, 3.6) + cost * np.hypot(leaves - enters, 2.8) + np.hypot(8 - leaves, 1.6)).min()
    assert cost_found(layout, (-8, -5), (8, 3), degrees) == pytest.approx(best, rel=0.005)


@pytest.mark.parametrize("degrees", [0, 13, 45, 110])
def test_a_route_keeps_to_the_very_edge_of_an_area_that_it_goes_round(degrees):
    layout = field((box(-6.1, -2.1, 6.1, 9), 10), degrees=degrees)
    assert cost_found(layout, (-8, 1), (8, 1), degrees) == pytest.approx(12.2 + 2 * math.hypot(1.9, 3.1), rel=0.005)


@pytest.mark.parametrize("degrees", [0, 13, 45])
def test_a_route_leaves_dear_floor_to_run_along_its_edge(degrees):
    layout = field((box(-40, 0, 40, 40), 2), degrees=degrees)
    assert cost_found(layout, (-8, 2), (8, 2), degrees) == pytest.approx(16 + 4 * math.sqrt(3), rel=0.005)


@pytest.mark.parametrize("degrees", [0, 13, 90])
def test_a_route_takes_a_gap_between_areas_that_is_narrower_than_a_cell(degrees):
    layout = field((box(-3, -6, 3, 0.15), 10), (box(-3, 0.22, 3, 6), 10), degrees=degrees)
    assert cost_found(layout, (-6, 1), (6, -1), degrees) == pytest.approx(12.35, rel=0.01)


def test_a_route_takes_such_a_gap_between_an_area_and_a_wall():
    layout = field((box(-19.55, -3, -10, 3), 10))
    assert cost_found(layout, (-18, -6), (-18, 6), 0) == pytest.approx(6 + 2 * math.hypot(1.55, 3), rel=0.01)


def test_a_gap_between_areas_is_not_taken_through_an_obstacle():
    layout = field((box(-3, -6, 3, 0.15), 10), (box(-3, 0.22, 3, 6), 10))
    layout.add_obstacle("plug", box(-0.5, -5, 0.5, 5))
    assert cost_found(layout, (-6, 0), (6, 0), 0) == pytest.approx(6 + 2 * math.hypot(3, 6), rel=0.01)
