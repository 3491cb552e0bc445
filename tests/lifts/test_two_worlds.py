"""A layout holds one place for each cabin, so only one world can run its lifts."""

import pytest
from shafts import STEP, run, send, settle, tower

from navplugin import NavError, World


def test_a_world_cannot_go_on_once_another_has_moved_a_cabin():
    layout, lift = tower()
    riding, other = World(layout), World(layout)
    send(riding, 1, 0, 1)
    while not lift.is_moving:
        other.step(STEP)
        riding.step(STEP)
    with pytest.raises(NavError, match="another world has moved a lift"):
        other.step(STEP)
    assert settle(riding, 20) == {"arrived"}


def test_a_new_world_takes_over_from_one_that_was_left_in_mid_trip():
    layout, lift = tower()
    left = World(layout)
    send(left, 1, 0, 1)
    assert run(left, 20, lambda: lift.is_moving)
    send(new := World(layout), 1, 0, 1)
    assert settle(new, 20) == {"arrived"}
    with pytest.raises(NavError, match="another world has moved a lift"):
        left.step(STEP)


def test_worlds_on_copies_of_a_layout_each_run_their_own_lifts():
    layout, _ = tower()
    worlds = [World(layout), World(layout.copy())]
    agents = [send(world, 1, deck, 1 - deck)[0] for deck, world in enumerate(worlds)]
    orders = [agent.order for agent in agents]
    for world in worlds * 400:
        run(world, STEP)
    assert [order.outcome.value for order in orders] == ["arrived"] * 2
