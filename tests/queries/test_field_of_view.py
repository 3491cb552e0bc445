"""Sight within a range and a field of view."""

import math

import pytest
from decks import run
from ships import box

from navplugin import Layout, NavError, World


@pytest.fixture
def world():
    layout = Layout()
    layout.add_room("hall", box(-10, -10, 10, 10))
    return World(layout)


@pytest.mark.parametrize("heading", [0, 90, 170, -135, 725])
def test_only_what_is_in_the_field_of_view_is_seen_edges_included(world, heading):
    def sees(aside, width):
        angle = math.radians(heading + aside)
        return world.can_see((0, 0), (-5 * math.sin(angle), 5 * math.cos(angle)), field_of_view=width, heading=heading)

    assert [aside for aside in (-180, -46, -45, 0, 45, 46, 90) if sees(aside, 90)] == [-45, 0, 45]
    assert (sees(134, 270), sees(136, 270), sees(180, 360)) == (True, False, True)


def test_an_agent_looks_the_way_that_it_faces_unless_a_heading_is_given(world):
    guard, player = world.add_agent((0, 0)), world.add_body((8, 0))
    guard.go_to((-2, 0))
    run(world, 2)
    assert not world.can_see(guard, player, field_of_view=120)
    assert world.can_see(guard, player, field_of_view=120, heading=-90)
    guard.go_to((2, 0))
    run(world, 3)
    assert world.can_see(guard, player, field_of_view=120)
    assert world.can_see(guard, guard.position, field_of_view=1)


def test_nothing_is_seen_beyond_the_range_or_behind_an_obstacle(world):
    assert [world.can_see((0, 0), (3, 4), within=each) for each in (4.9, 5)] == [False, True]
    world.layout.add_obstacle("crate", box(-1, 2, 1, 3))
    assert not world.can_see((0, 0), (0, 5), within=9, field_of_view=90, heading=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"field_of_view": 90}, "needs a heading"),
        ({"heading": 90}, "middle of a field_of_view"),
        ({"field_of_view": 361, "heading": 0}, "360 or less"),
        ({"field_of_view": 0, "heading": 0}, "greater than zero"),
        ({"field_of_view": 90, "heading": math.nan}, "heading"),
        ({"within": -1}, "within"),
    ],
)
def test_a_bad_field_of_view_is_refused(world, options, message):
    with pytest.raises(NavError, match=message):
        world.can_see((0, 0), (1, 1), **options)
