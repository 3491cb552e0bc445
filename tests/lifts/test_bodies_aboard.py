"""The player in a lift, and the nodes that go with a cabin."""

import math

import pytest
from lifts.shafts import RISE, run, send, tower

from benchmarks.soak.engine import Engine
from navplugin import NavError, NavPlugin, Settings, World


def test_a_body_walks_in_rides_and_walks_out_but_never_into_the_shaft():
    layout, lift = tower()
    world = World(layout)
    player = world.add_body((10, 5, RISE))
    assert player.slide_to((14, 5))[0] == pytest.approx(11.6, abs=0.01)
    lift.call(1)
    run(world, 2)
    assert player.slide_to((14, 5)) == pytest.approx((14, 5, RISE))
    lift.call(0)
    run(world, 3)
    assert player.slide_to((10, 5)) == pytest.approx((10, 5, 0))


def test_under_way_a_body_walks_about_within_the_walls_and_round_the_others():
    layout, lift = tower(speed=1)
    world = World(layout)
    player, (rider,) = world.add_body((15, 4, 0)), send(world, 1, 0, 1)
    assert run(world, 10, lambda: lift.offset[2] > 1)
    assert player.slide_to((25, 4)) == pytest.approx((15.6, 4, lift.offset[2]), abs=0.01)
    run(world, 1, lambda: not player.slide_to(rider.position))
    assert math.dist(player.position, rider.position) == pytest.approx(0.8, abs=0.02)


def test_a_body_that_the_game_takes_out_is_carried_no_further():
    layout, lift = tower(speed=1)
    world = World(layout)
    player = world.add_body((14, 5, 0))
    lift.call(1)
    run(world, 1)
    player.position = (3, 3, 0)
    run(world, 4)
    assert player.position == (3, 3, 0)


@pytest.fixture(scope="module")
def engine():
    yield (made := Engine())
    made.destroy()


@pytest.mark.parametrize("lockstep", [False, True])
@pytest.mark.parametrize("is_child", [False, True])
def test_the_nodes_of_a_cabin_and_of_all_in_it_move_together(engine, lockstep, is_child):
    (layout, lift), root = tower(), engine.base.render.attach_new_node("ship")
    nav, cabin = NavPlugin(engine.base, layout, root, Settings(lockstep=lockstep)), root.attach_new_node("cabin")
    player, monster = (cabin if is_child else root).attach_new_node("player"), root.attach_new_node("monster")
    cabin.set_pos(14, 5, -0.1), player.set_pos(root, 15, 6, 0), monster.set_pos(13, 4, 0)
    unbind, _, _ = nav.bind_cabin("lift", cabin), nav.add_body(player), nav.add_agent(monster)
    nav.show_overlay("grid")
    lift.call(1)
    for _ in range(100):
        engine.run_frame(1 / 70)
        assert monster.get_z() == pytest.approx(cabin.get_z() + 0.1, abs=1e-3)
        assert player.get_z(root) == pytest.approx(monster.get_z(), abs=0.14 if lockstep else 1e-3)
    assert tuple(player.get_pos(root)) == pytest.approx((15, 6, RISE), abs=1e-3)
    layout.move(lift, turn=90, about=(0, 0))
    engine.run_frame(0.1)
    assert (*cabin.get_pos(), cabin.get_h()) == pytest.approx((-5, 14, RISE - 0.1, 90), abs=1e-3)
    unbind(), lift.call(0)
    for _ in range(10):
        engine.run_frame(0.25)
    assert (lift.offset[2], cabin.get_z()) == pytest.approx((0, RISE - 0.1))
    with pytest.raises(NavError, match="only a lift"):
        nav.bind_cabin("deck 0", cabin)
    nav.destroy()
