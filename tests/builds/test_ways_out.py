"""Agents that an edit has caught, and those who stand in their way."""

import numpy as np
import pytest
from decks import run, settle
from ships import box

from benchmarks.soak.walls import Walls, shapes_of
from navplugin import Layout, World


def alcove(width, height=None):
    """An alcove whose way into the hall is off to one side."""
    layout = Layout()
    layout.add_room("hall", box(0, 0, 10, 10), height=height)
    layout.add_room("alcove", box(10, 0, 14, 6))
    layout.add_door("arch", (10, 0.5), (10, 0.5 + width))
    return layout


@pytest.mark.parametrize("ceiling", [None, 1])
@pytest.mark.parametrize("is_busy", [False, True])
def test_one_that_leaves_an_obstacle_keeps_clear_of_the_walls(ceiling, is_busy):
    world = World(layout := alcove(2.5, ceiling))
    layout.add_room("yard", box(0, -4, 10, 0))
    layout.add_door("gate", (1, 0), (9, 0))
    agent, jamb = world.add_agent((13, 5), radius=0.8), np.array([10, 3, 0])
    layout.add_obstacle("rubble", box(10, 0, 14, 6))
    if is_busy:
        agent.go_to("yard")
    assert not run(world, 8, lambda: np.linalg.norm(agent.position - jamb) < 0.799)
    assert agent.position[0] < 9.201
    assert not is_busy or agent.room.name == "yard"


def test_one_under_an_obstacle_does_not_leave_by_a_gap_that_is_too_narrow():
    world = World(layout := alcove(1))
    agent = world.add_agent((12, 1), radius=0.8)
    layout.add_obstacle("rubble", box(10, 0, 14, 6))
    agent.go_to("hall")
    assert settle(world, 10) == ["unreachable"]
    assert (agent.position, agent.activity.name) == ((12, 1, 0), "STUCK")
    layout.remove("arch")
    layout.add_door("arch", (10, 0.5), (10, 3))
    assert run(world, 5, lambda: agent.position[0] < 9.201)


def test_the_order_ends_of_one_that_is_in_the_way_out_and_has_nowhere_to_go():
    layout = Layout()
    layout.add_corridor("shaft", [(0, 0), (12, 0)], width=1.2)
    world = World(layout)
    _, wedged, _ = (world.add_agent((x, 0), radius=0.5) for x in (0.5, 1.5, 2.5))
    layout.add_area("fire", box(2.7, -1, 12, 1), cost=np.inf)
    wedged.costs = {"fire": 1}
    wedged.go_to((11, 0), patience=1)
    assert settle(world, 30) == ["blocked"]


def test_the_referee_imagines_no_wall_at_a_corner_that_a_room_has_blunted():
    layout = Layout()
    layout.add_corridor("bend", [(4, 7), (4, 11), (8, 11)])
    layout.add_room("pod", [(4.986, 9.995), (1.792, 7.588), (4.199, 4.394), (7.394, 6.801)])
    walls = Walls(layout, shapes_of(layout, {}))
    assert walls.clearances(np.array([(4.6, 10.3, 0)])) == pytest.approx([0.5])
