"""Edits that pile up in a world which is never stepped."""

import tracemalloc

import pytest
from promises import outline

from navplugin import Layout, Outcome, World


@pytest.mark.parametrize("is_asked", [True, False])
def test_a_world_that_is_never_stepped_keeps_no_record_of_each_edit(is_asked):
    layout = Layout(cell_size=1)
    layout.add_room("hall", outline(0, 0, 6, 6))
    layout.add_room("pod", outline(10, 0, 12, 2))
    door, world = layout.add_door("door", (3, 0), (3, 2)), World(layout)

    def edit(rounds):
        for count in range(rounds):
            layout.move("pod", (0, (-1) ** count * 0.1))
            door.close()
            door.open()
            assert not is_asked or world.find_path((1, 1), (5, 5))
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        settled, later = edit(100), edit(400)
    finally:
        tracemalloc.stop()
    assert later - settled < 250_000, "a record of each round would take over 800,000 bytes"


def test_an_edit_is_not_lost_among_a_thousand_others(scene):
    world, (agent,) = scene("A....a..1")
    order, door = agent.order, world.layout.add_door("far", (8, 0), (8, 1))
    world.layout.add_link("vent", (1.5, 0.5), scene["1"], duration=3)
    scene.run(0.2)
    world.layout.add_obstacle("crate", outline(3, 0, 4, 1))
    for _ in range(500):
        door.close()
        door.open()
    assert scene.run(8, lambda: order.outcome is Outcome.ARRIVED)
