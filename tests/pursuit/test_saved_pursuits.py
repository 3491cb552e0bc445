"""Pursuits in a game that another release has saved, of which only what the game said is left."""

import numpy as np
import pytest
from hunts import FOUR_ROOMS, off_by
from saving.busy import as_of_another_release, saved

from navplugin import World


def test_flanking_formations_and_facing_are_kept(scene):
    world, _ = scene(FOUR_ROOMS)
    player, leader = world.add_body((9.5, 5), 0.7), world.add_agent((4, 14))
    pack, page, guard = [world.add_agent((2, y)) for y in (4, 6)], world.add_agent((2, 12)), world.add_agent((2, 17))
    for hunter in pack:
        hunter.chase(player, flank=True)
    page.follow(leader, offset=(2, 1))
    leader.face((4, 18))
    guard.go_to((1, 16), heading=45)
    sentry = world.add_agent((7, 1))
    sentry.face(player)
    copy = World.load(as_of_another_release(saved(world)))
    while copy.time < 25:
        copy.step(0.25)
    assert sorted(copy[each.id].position[0] > 9.5 for each in pack) == [False, True]
    assert np.subtract(copy[page.id].position, copy[leader.id].position) == pytest.approx((2, 1, 0), abs=0.15)
    assert copy[guard.id].heading == pytest.approx(45)
    assert off_by(copy[sentry.id], player.position) < 1
