"""One hunter and a target that moves, or is off the floor."""

import math

import numpy as np
import pytest
from hunts import hall, off_by, reached, surges, walk
from hypothesis import given
from hypothesis import strategies as st
from promises import gap, outline

from navplugin import Activity, Layout, World


def settle(world, seconds):
    for _ in range(round(seconds * 30)):
        world.step(1 / 30)


@given(
    acceleration=st.sampled_from([None, 1.5, 4, 20]),
    turn_rate=st.sampled_from([None, 45, 180, 720]),
    pace=st.floats(0.3, 3.5),
    angle=st.floats(1, 5.2),
    reach=st.sampled_from([0, 0.2, 2]),
)
def test_a_faster_hunter_catches_a_walker_once_and_keeps_up_steadily(acceleration, turn_rate, pace, angle, reach):
    watch = hall(170)
    player = watch.add_body((0, 0))
    start = (6 * math.cos(angle), 6 * math.sin(angle))
    hunter = watch.world.add_agent(
        start, speed=4.5, acceleration=acceleration, turn_rate=turn_rate
    )
    hunter.chase(player, reach)
    events = reached(watch.world)
    assert walk(watch, player, (pace, 0), 40, lambda: events)
    walk(watch, player, (pace, 0), 3)
    watch.tracks.clear()
    walk(watch, player, (pace, 0), 3)
    assert len(events) == 1
    assert gap(hunter, player) < reach + 0.15
    assert watch.speeds(hunter) == pytest.approx(pace, abs=0.15)
    assert off_by(hunter, player.position) < 5


def test_a_hunter_runs_for_where_the_two_can_meet():
    watch = hall()
    player, hunter = watch.add_body((0, 20)), watch.world.add_agent((0, 0), speed=4.5)
    hunter.chase(player)
    events = reached(watch.world)
    assert walk(watch, player, (3, 0), 6.4, lambda: events)  # straight at it would take over 7 seconds


def test_a_target_is_not_led_through_a_wall():
    watch = hall(12)
    player, hunter = watch.add_body((9, 10)), watch.world.add_agent((9, -10), speed=4)
    hunter.chase(player)
    walk(watch, player, (3, 0), 0.8)
    assert hunter.position[0] < 9.5  # at its pace, the player would be 15 further on by the time that they met


@pytest.mark.parametrize("frames", [[1 / 45], [1 / 20], [1 / 144], [1 / 90, 1 / 25, 1 / 60, 1 / 33]], ids=str)
def test_a_steady_walk_looks_steady_at_any_frame_times(frames):
    world = hall().world
    player, hunter, speeds = world.add_body((-25, 0)), world.add_agent((-27, 0), speed=4.5), []
    hunter.chase(player)
    while world.time < 8:
        dt = frames[len(speeds) % len(frames)]
        player.position = (player.position[0] + 3 * dt, 0)
        world.step(dt)
        speeds.append(math.hypot(*hunter.velocity))
    assert np.ptp(speeds[len(speeds) // 2 :]) < 0.45
    assert surges(speeds[len(speeds) // 2 :], 4.5) == 0


def test_each_approach_is_reported_once():
    watch = hall()
    player, hunter = watch.add_body((0, 0)), watch.world.add_agent((-4, 0), speed=4, acceleration=6)
    hunter.chase(player)
    events = reached(watch.world)
    watch.run(3)
    for velocity in [(2, 0), (0, 0), (0, 2), (0, -2), (2, 0)]:
        walk(watch, player, velocity, 1)
    assert len(events) == 1
    walk(watch, player, (8, 0), 1)
    watch.run(4)
    assert len(events) == 2
    assert hunter.activity is Activity.AT_TARGET


def test_a_hunter_in_a_corridor_gives_no_ground(scene):
    world, (hunter,) = scene("p.....A.........")
    player = world.add_body(scene["p"])
    hunter.chase(player)
    places = []
    for _ in range(150):
        player.slide_to((player.position[0] + 0.1, 0.5))
        world.step(1 / 30)
        places.append(hunter.position[0])
    assert gap(hunter, player) < 0.01
    assert (np.diff(places) <= 0).all()


@pytest.mark.parametrize(("height", "is_reached"), [(0.6, True), (1.6, True), (3.5, False)])
def test_reach_holds_for_a_target_in_the_air_but_not_for_one_far_overhead(height, is_reached):
    world = hall().world
    world.add_agent((-5, 0)).chase(world.add_body((0, 0, height)), reach=1)
    events = reached(world)
    settle(world, 4)
    assert len(events) == is_reached


def test_a_target_on_a_crate_is_reached_but_not_one_behind_it():
    world = hall().world
    world.layout.add_obstacle("crate", outline(-0.6, -0.6, 0.6, 0.6), height=0.6)
    hunter, player, events = world.add_agent((-5, 0)), world.add_body((0, 0, 0.6)), reached(world)
    hunter.chase(player, reach=2)
    settle(world, 3)
    assert (len(events), hunter.activity) == (1, Activity.AT_TARGET)
    player.position = (1.1, 0, 0)
    hunter.teleport((-1.1, 0))
    hunter.chase(player, reach=2)
    assert not (settle(world, 0.2) or events[1:])
    settle(world, 3)
    assert len(events) == 2


@pytest.mark.parametrize(
    "other_floor", [(outline(5, 0, 10, 5), 0), (outline(5, 0, 10, 5), 0.6), (outline(0, 0, 10, 5), 2.5)]
)
def test_reach_never_holds_through_a_wall_or_a_deck(other_floor):
    layout = Layout()
    layout.add_room("here", outline(0, 0, 5, 5))
    layout.add_room("there", other_floor[0], z=other_floor[1])
    world = World(layout)
    world.add_agent((1, 2)).chase(world.add_body((5.5, 2, other_floor[1])), reach=4)
    events = reached(world)
    settle(world, 4)
    assert not events


def test_one_that_jumps_under_a_deck_is_still_on_its_own():
    layout = Layout()
    layout.add_room("hold", outline(0, 0, 10, 5))
    layout.add_room("loft", outline(0, 0, 10, 5), z=2.5)
    world = World(layout)
    below, above, player = world.add_agent((1, 2, 0)), world.add_agent((1, 2, 2.5)), world.add_body((6, 2, 1.4))
    for hunter in (below, above):
        hunter.chase(player, reach=1)
    events = reached(world)
    settle(world, 4)
    assert [event.agent for event in events] == [below]


@pytest.mark.parametrize("keys", [(), ("brass",)])
def test_a_shut_door_is_opened_before_anyone_is_reached_through_it(keys):
    layout = Layout()
    layout.add_room("west", outline(0, 0, 5, 5))
    layout.add_room("east", outline(5, 0, 10, 5))
    door = layout.add_door("door", (5, 1), (5, 3), keys=["brass"])
    door.close()
    world, was_open = World(layout), []
    world.add_agent((1, 2), keys=keys).chase(world.add_body((5.5, 2)), reach=2)
    events = reached(world)
    for _ in range(180):
        world.step(1 / 30)
        was_open += [door.is_open] * (len(events) - len(was_open))
    assert was_open == [True] * len(keys)


def test_a_target_that_stands_on_a_moving_floor_stands_still_for_its_hunter():
    world = hall(10).world
    hunter, player = world.add_agent((-3, 0)), world.add_body((0, 0))
    hunter.chase(player)
    gaps = []
    for _ in range(150):
        world.layout.move("hall", (0, 0.1))
        player.position = (0, player.position[1] + 0.1)
        world.step(1 / 30)
        gaps.append(np.subtract(player.position, hunter.position))
    assert np.ptp(gaps[-60:], axis=0).max() < 0.01
    assert gaps[-1] == pytest.approx((1, 0, 0), abs=0.15)
